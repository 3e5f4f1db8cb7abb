"""Reads the subagents' files, on several cores when they are large."""

import contextlib
import os
from typing import NamedTuple

from skillhone.base.processes import CAN_FORK, cores, process_pool
from skillhone.jobs.progress import Progress
from skillhone.transcripts.records import UNREADABLE, Meta, read_records
from skillhone.transcripts.spending import Prices
from skillhone.transcripts.threads import Prompt, Thread

_BYTES_WORTH_A_PROCESS = 30_000_000 if CAN_FORK else 300_000_000


class Context(NamedTuple):
    prices: Prices
    seen: set[str]  # The ids of the replies that are already counted.
    origins: dict[str, Prompt]


def read_agents(files: list[tuple[str, Meta]], context: Context, progress: Progress) -> list[Thread]:
    """In the order given, in which an earlier file owns a reply that two of them hold."""
    size = sum(os.path.getsize(path) for path, _ in files)
    shares = max(min(cores(), size // _BYTES_WORTH_A_PROCESS, len(files)), 1)
    before = context._replace(seen=set(context.seen))
    with contextlib.ExitStack() as stack:
        elsewhere = []
        if shares > 1:
            pool = stack.enter_context(process_pool(shares - 1))
            elsewhere = [pool.submit(_read_all, files[share::shares], before) for share in range(1, shares)]
        own: list[Thread] = []
        here = context._replace(seen=set(context.seen))
        for path, meta in files[::shares]:
            progress(len(own) * shares + 1, len(files) + 1, meta.agent_type or "")
            own.append(_read(path, meta, here))
        read = [own, *(future.result() for future in elsewhere)]
    agents = []
    for number, file in enumerate(files):
        agent = read[number % shares][number // shares]
        if not context.seen.isdisjoint(agent.replies):  # A fork, whose parent was in another share.
            agent = _read(*file, context)
        context.seen.update(agent.replies)
        agents.append(agent)
    return agents


def _read_all(files: list[tuple[str, Meta]], context: Context) -> list[Thread]:
    return [_read(path, meta, context) for path, meta in files]


def _read(path: str, meta: Meta, context: Context) -> Thread:
    name = os.path.basename(path).removeprefix("agent-").removesuffix(".jsonl")
    agent = Thread(name, meta, context.seen, context.origins)
    for record in read_records(path):
        if record is UNREADABLE:
            agent.unreadable_lines += 1
        else:
            agent.add(record)
    agent.close(context.prices)
    return agent
