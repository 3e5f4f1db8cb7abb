"""How each skill and agent was used, over many sessions."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import Struct

from skillhone.claude.disk.workspace import Workspace
from skillhone.jobs.progress import Progress, no_progress
from skillhone.transcripts.hooks import Fires, HookRow, hook_rows
from skillhone.transcripts.locate import SessionFiles
from skillhone.transcripts.notes import Doubts
from skillhone.transcripts.project import Lookup
from skillhone.transcripts.session import Session, read_session
from skillhone.transcripts.spending import Prices
from skillhone.transcripts.threads import Prompt, Thread

Kind = Literal["skill", "agent"]


class Use(NamedTuple):
    # The same in a forked session's copy.
    id: str
    kind: Kind
    name: str
    how: Literal["model", "user", "preload"]
    at: datetime | None
    origin: Prompt | None


class Row(Struct):
    name: str
    # None for those that are built in, or installed elsewhere.
    path: str | None = None
    by_model: int = 0
    by_user: int = 0
    preloaded: int = 0
    # None when it was used, and the transcripts do not say what that cost.
    cost_usd: float | None = 0
    # In how many sessions the model was offered it.
    listed_in: int = 0
    last_used: datetime | None = None
    # Listed, and yet not used.
    never_used: bool = False

    @property
    def uses(self) -> int:
        return self.by_model + self.by_user + self.preloaded


class UsageReport(Struct):
    sessions: int
    cost_usd: float
    skills: list[Row]
    agents: list[Row]
    hooks: list[HookRow]
    notes: list[str]


def uses_in(session: Session) -> Iterator[Use]:
    for prompt in session.main.commands:
        yield Use(prompt.id, "skill", _command(prompt), "user", prompt.at, prompt)
    for thread in (session.main, *session.agents):
        for call in thread.calls.values():
            if call.tool == "Skill" and call.succeeded is not False:
                yield Use(call.id, "skill", call.target.lstrip("/"), "model", call.at, call.origin)
        for name in thread.preloaded:
            yield Use(
                f"{thread.id} {name}", "skill", _in_full(name, thread, session), "preload", thread.start, None
            )
    for spawn in session.spawns_without_file():
        call = spawn.call
        yield Use(call.id, "agent", call.target or "general-purpose", "model", call.at, call.origin)
    for agent in session.agents:
        origin = agent.origin
        typed = origin is not None and agent.type in origin.mentions
        if (
            not agent.spawn
            and origin
            and any(reply.skill == _command(origin) for reply in agent.replies.values())
        ):
            # The command of a skill with `context: fork` leaves nothing but its agent.
            yield Use(origin.id, "skill", _command(origin), "user", origin.at, origin)
            typed = True
        yield Use(
            agent.id, "agent", agent.type or "unknown", "user" if typed else "model", agent.start, origin
        )


def _in_full(name: str, agent: Thread, session: Session) -> str:
    """An agent may preload a plugin's skill without its prefix. Its own plugin comes first."""
    listed = session.main.listed_skills
    if name in listed:
        return name
    candidates = [f"{agent.type.partition(':')[0]}:{name}", *sorted(listed)]
    return next((full for full in candidates if full in listed and full.endswith(f":{name}")), name)


def _command(prompt: Prompt) -> str:
    return prompt.text.split(maxsplit=1)[0][1:] if prompt.text.startswith("/") else ""


def read_uses(
    sessions: list[SessionFiles], prices: Prices, progress: Progress
) -> Iterator[tuple[Session, list[Use]]]:
    """Oldest first, each with the replies and uses that no earlier session holds."""
    replies: set[str] = set()
    counted: set[str] = set()
    for done, files in enumerate(reversed(sessions)):
        progress(done, len(sessions), files.id)
        session = read_session(files, prices, seen=replies)
        uses = {use.id: use for use in uses_in(session) if use.id not in counted}
        counted.update(uses)
        yield session, list(uses.values())


class _Table:
    """Rows by name. The spellings that lead to one file share a row."""

    def __init__(self, lookup: Lookup, kind: Kind) -> None:
        self._lookup = lookup
        self._is_agent = kind == "agent"
        self._rows: dict[str, Row] = {}

    def __getitem__(self, name: str) -> Row:
        if name not in self._rows:
            file = self._lookup.find(name, agent=self._is_agent)
            row = Row(file.qualified_name, self._lookup.shown(file.path)) if file else Row(name)
            self._rows[name] = self._rows.setdefault(row.name, row)
        return self._rows[name]

    def charge(self, name: str, cost: float) -> None:
        row = self[name]
        row.cost_usd = (row.cost_usd or 0) + cost

    def rows(self) -> list[Row]:
        rows = [row for name, row in self._rows.items() if name == row.name]
        for row in rows:
            row.cost_usd = round(row.cost_usd or 0, 10)
            if row.uses and not row.cost_usd:
                row.cost_usd = None
            row.never_used = bool(row.listed_in) and not row.uses
        return sorted(rows, key=lambda row: (-row.uses, -(row.cost_usd or 0), row.name))


def count_usage(
    sessions: list[SessionFiles], workspace: Workspace, prices: Prices, progress: Progress = no_progress
) -> UsageReport:
    lookup = Lookup(workspace)
    skills, agents = _Table(lookup, "skill"), _Table(lookup, "agent")
    cost, doubts = 0.0, Doubts(prices)
    fires: Fires = {}
    for session, uses in read_uses(sessions, prices, progress):
        cost += session.cost
        doubts.add(session)
        fires |= session.hook_fires()
        for use in uses:
            _add((agents if use.kind == "agent" else skills)[use.name], use)
        for reply in session.replies():
            if reply.skill:
                skills.charge(reply.skill, reply.cost)
        for agent in session.agents:
            agents.charge(agent.type or "unknown", agent.spend.cost_usd)
        for table, names in ((skills, session.main.listed_skills), (agents, session.main.listed_agents)):
            for name in names:
                table[name].listed_in += 1
    hooks, notes = hook_rows(fires), list(doubts.notes())
    return UsageReport(len(sessions), round(cost, 10), skills.rows(), agents.rows(), hooks, notes)


def _add(row: Row, use: Use) -> None:
    row.by_model += use.how == "model"
    row.by_user += use.how == "user"
    row.preloaded += use.how == "preload"
    row.last_used = max(filter(None, [row.last_used, use.at]), default=None)
