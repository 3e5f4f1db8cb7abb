"""Reads the subagents' files, on several cores when they are large."""

import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import NamedTuple

from skillhone.base.processes import CAN_FORK, MAX_JOBS, cores, share_out
from skillhone.jobs.progress import Progress
from skillhone.transcripts.records import UNREADABLE, Meta, read_records
from skillhone.transcripts.spending import Prices
from skillhone.transcripts.threads import Prompt, Thread

_BYTES_WORTH_A_PROCESS = 30_000_000 if CAN_FORK else 300_000_000


class Ahead(NamedTuple):
    """Work that follows the reading, but can share the cores with it."""

    for_each_agent: Callable[[Thread], object]  # In the process that read it.
    once: Callable[[], object]  # In this process, while the others read.


class Context(NamedTuple):
    prices: Prices
    seen: set[str]  # The ids of the replies that are already counted.
    origins: dict[str, Prompt]
    ahead: Ahead | None


def read_agents(files: list[tuple[str, Meta]], context: Context, progress: Progress) -> list[Thread]:
    """In the order given, in which an earlier file owns a reply that two of them hold."""
    size = sum(os.path.getsize(path) for path, _ in files)
    processes = min(cores(), size // _BYTES_WORTH_A_PROCESS, len(files))
    step = len(files) // MAX_JOBS + 1
    batches = [files[start : start + step] for start in range(0, len(files), step)]
    read: dict[int, list[Thread]] = {}
    read_batch = partial(_read_all, context=context._replace(seen=set(context.seen)))
    with closing(share_out(read_batch, batches, processes)) as results:
        for number, threads in results:
            if context.ahead and not read:
                context.ahead.once()
            if number > max(read, default=-1):
                progress(number * step + 1, len(files) + 1, threads[0].type)
            read[number] = threads
    agents = []
    for number, file in enumerate(files):
        agent = read[number // step][number % step]
        if not context.seen.isdisjoint(agent.replies):  # A fork, whose parent another process read.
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
    if context.ahead:
        context.ahead.for_each_agent(agent)
    return agent
