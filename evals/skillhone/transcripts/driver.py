"""The steps from a project to a report, for the command line and the editor alike."""

from __future__ import annotations

import glob
import importlib
import os
from contextlib import suppress
from typing import TYPE_CHECKING

from skillhone.base.redaction import remember
from skillhone.claude.disk.walk import config_folder
from skillhone.claude.disk.workspace import Workspace
from skillhone.jobs.progress import Progress
from skillhone.lint.config import Config
from skillhone.transcripts import locate
from skillhone.transcripts.agent_files import Ahead
from skillhone.transcripts.measures import measure
from skillhone.transcripts.session import Session, read_session

if TYPE_CHECKING:
    from skillhone.transcripts.listing import SessionRow
    from skillhone.transcripts.report import SessionReport


class Transcripts:
    def __init__(self, workspace: Workspace, config: Config) -> None:
        self.workspace = workspace
        self.config = config
        # A prompt or a command may hold a value that only these files show to be a secret.
        names = [*glob.glob(".claude/settings*.json", root_dir=workspace.root), ".mcp.json"]
        paths = [os.path.join(workspace.root, name) for name in names]
        for path in filter(os.path.isfile, [*paths, os.path.join(config_folder(), "settings.json")]):
            with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                remember(file.read())

    def sessions(self) -> list[locate.SessionFiles]:
        return locate.project_sessions(self.workspace.root)

    def all_sessions(self) -> list[locate.SessionFiles]:
        """Also those that have lost their main file. They come first, and so are read last."""
        return locate.without_main_file(locate.transcripts_folder(self.workspace.root)) + self.sessions()

    def newest(self, limit: int, progress: Progress) -> tuple[list[SessionRow], int]:
        """Up to `limit` sessions to choose from, or all for 0; and how many there are."""
        from skillhone.transcripts.listing import list_sessions

        sessions = self.sessions()
        return list_sessions(sessions[: limit or None], self.config.prices, progress), len(sessions)

    def report(
        self, name: str | None, progress: Progress, target: str = "", scan: bool = False
    ) -> SessionReport:
        """On the session of that id or path, or on the newest. Its findings are saved for the editor."""
        asked = locate.find_session(name, self.workspace.root) if name else self.sessions()[0]
        session = self._read(asked, progress)
        if scan and not session.agents:
            others = (files for files in locate.sessions_in(os.path.dirname(asked.main)) if files != asked)
            read = (self._read(files, progress) for files in others)
            session = next((other for other in read if other.agents), session)

        from skillhone.transcripts import saved
        from skillhone.transcripts.evaluate import evaluate

        report = evaluate(session, self.workspace, self.config, target)
        if session.files.id != asked.id:
            report.notes.insert(0, f"no agent ran in session {asked.id}, so --scan chose {session.files.id}")
        saved.save(report, self.workspace)
        return report

    def _read(self, files: locate.SessionFiles, progress: Progress) -> Session:
        return read_session(files, self.config.prices, progress, ahead=Ahead(measure, _import_checks))


def _import_checks() -> None:
    """They and the linter's rules are a third of a report's imports."""
    from skillhone.lint.registry import all_rules

    for module in ("evaluate", "saved"):
        importlib.import_module(f"skillhone.transcripts.{module}")
    all_rules()
