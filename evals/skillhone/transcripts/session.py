"""Reads a session's files into its threads, with each reply counted and priced once."""

import itertools
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec import Struct

from skillhone.jobs.progress import Progress, no_progress
from skillhone.transcripts.agent_files import Ahead, Context, read_agents
from skillhone.transcripts.hooks import Fires
from skillhone.transcripts.locate import SessionFiles
from skillhone.transcripts.records import UNREADABLE, Meta, Record, read_header, read_meta, read_records
from skillhone.transcripts.spending import Prices, Reply, Spend, settle, total
from skillhone.transcripts.threads import MainThread, Spawn, Thread

_NEVER = datetime.max.replace(tzinfo=UTC)
# The id of an agent that was asked for has no such label.
_HOUSEKEEPING = re.compile(r"a[a-z_]+-[0-9a-f]+$")


class Session(Struct):
    files: SessionFiles
    main: MainThread
    # In the order in which they started.
    agents: list[Thread] = []
    compaction: list[Reply] = []
    # Calls that Claude Code makes for itself, such as those of warm-up agents.
    overhead: list[Reply] = []
    # Replies that `--fork-session` copied from another session, which paid for them.
    inherited: set[str] = set()
    unreadable_lines: int = 0
    # Claude Code's own total when it last exited, and whether anything was asked after that.
    reported_cost: float | None = None
    went_on: bool = False

    # Of `main`, `subagents`, `compaction`, `overhead` and the whole `session`.
    totals: dict[str, Spend] = {}

    @property
    def cost(self) -> float:
        return self.totals["session"].cost_usd

    @property
    def agrees_with_claude_code(self) -> bool:
        return self.reported_cost is not None and abs(self.reported_cost - self.cost) <= 1e-6

    def spawns_without_file(self) -> list[Spawn]:
        """The agents that ran, and of which only the call is left."""
        linked = {agent.spawn.call.id for agent in self.agents if agent.spawn}
        known = {agent.id for agent in self.agents}  # A resumed agent has two calls.
        spawns = (spawn for thread in (self.main, *self.agents) for spawn in thread.spawns.values())
        return [
            spawn
            for spawn in spawns
            if spawn.call.succeeded and spawn.call.id not in linked and spawn.agent_id not in known
        ]

    def hook_fires(self) -> Fires:
        return {key: fire for thread in (self.main, *self.agents) for key, fire in thread.hook_fires.items()}

    def replies(self) -> Iterator[Reply]:
        threads = (thread.replies.values() for thread in (self.main, *self.agents))
        return itertools.chain(*threads, self.compaction, self.overhead)


def read_session(
    files: SessionFiles,
    prices: Prices,
    progress: Progress = no_progress,
    seen: set[str] | None = None,
    ahead: Ahead | None = None,
) -> Session:
    """`seen` holds the ids of replies that are already counted, and gains this session's.

    `progress` is called between files, and may raise to cancel.
    """
    reader = _Reader(files, Context(prices, set() if seen is None else seen, {}, ahead))
    # A fork's file opens with a copy of its parent's reply, so parents are read first.
    agents = sorted(((path, read_meta(path)) for path in files.agents), key=lambda a: a[1].spawn_depth or 0)
    progress(0, len(agents) + 1, "main thread")
    reader.read_main()
    for agent in read_agents(agents, reader.context, progress):
        reader.session.agents.append(agent)
        reader.session.unreadable_lines += agent.unreadable_lines
    for path in files.side_calls:
        reader.read_side_calls(path)
    session = reader.session
    session.agents.sort(key=lambda agent: agent.start or _NEVER)
    _link(session)
    _set_housekeeping_aside(session)
    session.totals = {
        "main": session.main.spend,
        "subagents": total(agent.spend for agent in session.agents),
        "compaction": settle(session.compaction, prices),
        "overhead": settle(session.overhead, prices),
    }
    session.totals["session"] = total(session.totals.values())
    return session


class _Reader:
    def __init__(self, files: SessionFiles, context: Context) -> None:
        self.context = context
        self._sidechains: dict[str | None, Thread] = {}
        self.session = Session(files, MainThread(context.seen, context.origins))

    def read_main(self) -> None:
        session = self.session
        own = (None, read_header(session.files.main).session_id, session.files.id)
        for record in read_records(session.files.main):
            if record is UNREADABLE:
                session.unreadable_lines += 1
            elif record.type == "cost-state":
                session.reported_cost, session.went_on = record.total_cost_usd, False
            elif record.is_sidechain:
                self._sidechain(record).add(record)
            elif record.message and record.request_session_id not in own:
                session.inherited.add(record.message.id)
                session.main.hook_fires.clear()  # The hooks so far ran in the original session, too.
            else:
                session.went_on |= record.type == "assistant"
                session.main.add(record)
                if record.subtype == "stop_hook_summary" and session.inherited and not session.main.replies:
                    session.main.hook_fires.clear()
        for thread in (session.main, *session.agents):
            thread.close(self.context.prices)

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
            agent = agents[-1] if lost_its_parent else self._new_agent(record.uuid)
        self._sidechains[record.uuid] = agent
        return agent

    def _new_agent(self, id: str) -> Thread:
        agent = Thread(id, Meta(), self.context.seen, self.context.origins)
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


def _set_housekeeping_aside(session: Session) -> None:
    """Claude Code runs agents of its own to warm the cache, to compact and to suggest prompts."""
    agents = []
    for agent in session.agents:
        is_warmup = agent.prompt == "Warmup" or (agent.replies and not agent.prompt and not agent.calls)
        if agent.spawn or agent.type or not (is_warmup or _HOUSEKEEPING.match(agent.id)):
            agents.append(agent)
        elif agent.id.startswith("acompact-"):
            session.compaction += agent.replies.values()
        else:
            session.overhead += agent.replies.values()
    session.agents = agents
