"""A list of sessions to choose from."""

import contextlib
import os
from datetime import datetime

from msgspec import Struct

from skillhone.base.errors import SkillhoneError
from skillhone.base.wording import excerpt
from skillhone.jobs import store
from skillhone.jobs.progress import Progress, no_progress
from skillhone.transcripts.locate import SessionFiles
from skillhone.transcripts.session import read_session
from skillhone.transcripts.spending import Prices

# Raised when a row is worked out differently, so that the cache is written anew.
_VERSION = 2


class SessionRow(Struct):
    session_id: str
    path: str
    # Of its last message.
    date: datetime | None
    first_prompt: str
    agents: int
    cost_usd: float


def list_sessions(
    sessions: list[SessionFiles], prices: Prices, progress: Progress = no_progress
) -> list[SessionRow]:
    """Reads only the sessions that changed since the last call."""
    if not sessions:
        return []
    # One file for a project, written anew, so that an excerpt does not outlive its transcript there.
    cache = store.folder("transcripts") / f"{store.digest(os.path.dirname(sessions[0].main))}.json"
    known = store.load(cache, dict[str, SessionRow]) or {}
    rows = {}
    for done, files in enumerate(sessions):
        progress(done, len(sessions), files.id)
        stamps = [(stat.st_size, stat.st_mtime_ns) for stat in map(os.stat, files.paths)]
        key = store.digest(_VERSION, files.main, stamps, dict(prices))
        rows[key] = known.get(key) or _row(files, prices)
    if rows != known:
        with contextlib.suppress(SkillhoneError):  # Without the cache the list is only slower.
            store.save(cache, rows)
    return list(rows.values())


def _row(files: SessionFiles, prices: Prices) -> SessionRow:
    session = read_session(files, prices)
    main = session.main
    agents = len(session.agents) + len(session.spawns_without_file())
    return SessionRow(files.id, files.main, main.end, excerpt(main.prompt), agents, session.cost)
