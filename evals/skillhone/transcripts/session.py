"""Reads a session's files into its threads, with each reply counted and priced once."""

import os
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from msgspec import Struct

from skillhone.claude.known import prices
from skillhone.jobs.progress import Progress, no_progress
from skillhone.transcripts.locate import SessionFiles
from skillhone.transcripts.records import UNREADABLE, Meta, Record, read_meta, read_records
from skillhone.transcripts.threads import MainThread, Prompt, Reply, Spawn, Thread

Prices = Mapping[str, prices.Price]
_NEVER = datetime.max.replace(tzinfo=UTC)


class Tokens(Struct):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_5m: int = 0
    cache_write_1h: int = 0

    @property
    def billed(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    @property
    def cache_hit_ratio(self) -> float:
        """Writes count as misses: an agent that rewrites its cache on every turn gains nothing by it."""
        return self.cache_read / (self.input + self.cache_read + self.cache_write or 1)


class Spend(Struct):
    turns: int
    tokens: Tokens
    cost_usd: float


def spend(replies: Iterable[Reply]) -> Spend:
    turns = fresh = output = read = written = for_an_hour = 0
    cost = 0.0
    for reply in replies:
        usage = reply.usage
        turns += 1
        cost += reply.cost
        fresh += usage.input_tokens
        output += usage.output_tokens
        read += usage.cache_read_input_tokens or 0
        written += usage.cache_creation_input_tokens or 0
        for_an_hour += usage.cache_creation.ephemeral_1h_input_tokens if usage.cache_creation else 0
    return Spend(
        turns, Tokens(fresh, output, read, written, written - for_an_hour, for_an_hour), round(cost, 10)
    )


@dataclass
class Session:
    files: SessionFiles
    main: MainThread
    # In the order in which they started.
    agents: list[Thread] = field(default_factory=list)
    compaction: list[Reply] = field(default_factory=list)
    # Calls that Claude Code makes for itself, such as those of warm-up agents.
    overhead: list[Reply] = field(default_factory=list)
    # Replies that `--fork-session` copied from another session, which paid for them.
    inherited: set[str] = field(default_factory=set)
    unreadable_lines: int = 0
    # Claude Code's own total when it last exited, and whether anything was asked after that.
    reported_cost: float | None = None
    went_on: bool = False

    def replies(self) -> Iterator[Reply]:
        for thread in (self.main, *self.agents):
            yield from thread.replies.values()
        yield from self.compaction
        yield from self.overhead


def read_session(
    files: SessionFiles, overrides: Prices, progress: Progress = no_progress, seen: set[str] | None = None
) -> Session:
    """`seen` holds the ids of replies that are already counted, and gains this session's."""
    reader = _Reader(files, set() if seen is None else seen)
    # A fork's file opens with a copy of its parent's reply, so parents are read first.
    agents = sorted(((path, read_meta(path)) for path in files.agents), key=lambda a: a[1].spawn_depth or 0)
    progress(0, len(agents) + 1, "main thread")
    reader.read_main()
    for done, (path, meta) in enumerate(agents, 1):
        progress(done, len(agents) + 1, meta.agent_type or "")
        reader.read_agent(path, meta)
    for path in files.side_calls:
        reader.read_side_calls(path)
    session = reader.session
    session.agents.sort(key=lambda agent: min(agent.times, default=_NEVER))
    _link(session)
    _set_warmups_aside(session)
    for reply in session.replies():
        reply.cost = prices.cost(reply.model, reply.usage, overrides)
    return session


class _Reader:
    def __init__(self, files: SessionFiles, seen: set[str]) -> None:
        self._seen = seen
        self._origins: dict[str, Prompt] = {}
        self._sidechains: dict[str | None, Thread] = {}
        self.session = Session(files, MainThread(self._seen, self._origins))

    def read_main(self) -> None:
        session = self.session
        for record in read_records(session.files.main):
            if record is UNREADABLE:
                session.unreadable_lines += 1
            elif record.type == "cost-state":
                session.reported_cost, session.went_on = record.total_cost_usd, False
            elif record.is_sidechain:
                self._sidechain(record).add(record)
            elif record.message and record.request_session_id not in (None, record.session_id):
                session.inherited.add(record.message.id)
            else:
                session.went_on |= record.type == "assistant"
                session.main.add(record)

    def read_agent(self, path: str, meta: Meta) -> None:
        agent = self._new_agent(os.path.basename(path).removeprefix("agent-").removesuffix(".jsonl"), meta)
        for record in read_records(path):
            if record is UNREADABLE:
                self.session.unreadable_lines += 1
            else:
                agent.add(record)

    def read_side_calls(self, path: str) -> None:
        # Calls run at once, so a response finds its request, which names the model, by descent.
        models: dict[str | None, str] = {}
        for record in read_records(path):
            self.session.unreadable_lines += record is UNREADABLE
            call = record.attachment
            model = call.sent.model if call and call.sent else models.get(record.parent_uuid, "")
            models[record.uuid] = model
            if call and call.came and call.came.usage:
                kind = self.session.compaction if call.source == "compact" else self.session.overhead
                kind.append(Reply(model, call.came.usage, record.timestamp, None, ended=True))

    def _sidechain(self, record: Record) -> Thread:
        """Claude Code 1.0 wrote its subagents into the main file, each as one chain of records."""
        agents = self.session.agents
        agent = self._sidechains.get(record.parent_uuid)
        if agent is None:
            lost_its_parent = record.parent_uuid and agents
            agent = agents[-1] if lost_its_parent else self._new_agent(record.uuid, Meta())
        self._sidechains[record.uuid] = agent
        return agent

    def _new_agent(self, id: str, meta: Meta) -> Thread:
        agent = Thread(id, meta, self._seen, self._origins)
        self.session.agents.append(agent)
        return agent


def _link(session: Session) -> None:
    """Join each agent to the call that spawned it: by id or, in the oldest layout, by its prompt."""
    by_id: dict[str | None, tuple[Thread, Spawn]] = {}
    by_prompt: dict[str, deque[tuple[Thread, Spawn]]] = defaultdict(deque)
    for thread in (session.main, *session.agents):
        for spawn in thread.spawns.values():
            by_id[spawn.call.id] = thread, spawn
            if spawn.agent_id:
                by_id.setdefault(spawn.agent_id, (thread, spawn))
            else:
                by_prompt[spawn.prompt].append((thread, spawn))
    placed: set[Thread] = {session.main}
    for agent in session.agents:
        found = by_id.get(agent.meta.tool_use_id) or by_id.get(agent.id)
        if not found and by_prompt[agent.prompt]:
            found = by_prompt[agent.prompt].popleft()
        if found:
            parent, agent.spawn = found
            # Only an earlier thread can be a parent, so that a damaged file cannot make a cycle.
            agent.parent = parent if parent in placed else None
            agent.prompt = agent.spawn.prompt or agent.prompt
            agent.description = agent.description or agent.spawn.description
            agent.type = agent.type or agent.spawn.call.target or "general-purpose"
        placed.add(agent)


def _set_warmups_aside(session: Session) -> None:
    warmups = {agent for agent in session.agents if agent.prompt == "Warmup" and not agent.spawn}
    session.overhead += [
        reply for agent in session.agents if agent in warmups for reply in agent.replies.values()
    ]
    session.agents = [agent for agent in session.agents if agent not in warmups]
