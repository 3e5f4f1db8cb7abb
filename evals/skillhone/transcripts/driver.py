"""The steps from a project to a report, for the command line and the editor alike."""

import os
from pathlib import Path

from skillhone.base.redaction import remember
from skillhone.claude.disk.walk import config_folder
from skillhone.claude.disk.workspace import Workspace
from skillhone.jobs.progress import Progress
from skillhone.lint.config import Config
from skillhone.transcripts import locate, saved
from skillhone.transcripts.evaluate import evaluate
from skillhone.transcripts.listing import SessionRow, list_sessions
from skillhone.transcripts.report import SessionReport
from skillhone.transcripts.session import read_session


class Transcripts:
    def __init__(self, workspace: Workspace, config: Config) -> None:
        self.workspace = workspace
        self.config = config
        # A prompt or a command may hold a value that only these files show to be a secret.
        root, personal = Path(workspace.root), Path(config_folder())
        for path in [*root.glob(".claude/settings*.json"), root / ".mcp.json", personal / "settings.json"]:
            if path.is_file() and os.access(path, os.R_OK):
                remember(path.read_text(encoding="utf-8", errors="replace"))

    def sessions(self) -> list[locate.SessionFiles]:
        return locate.project_sessions(self.workspace.root)

    def all_sessions(self) -> list[locate.SessionFiles]:
        """Also those that have lost their main file. They come first, and so are read last."""
        return locate.without_main_file(locate.transcripts_folder(self.workspace.root)) + self.sessions()

    def newest(self, limit: int, progress: Progress) -> tuple[list[SessionRow], int]:
        """Up to `limit` sessions to choose from, or all for 0; and how many there are."""
        sessions = self.sessions()
        return list_sessions(sessions[: limit or None], self.config.prices, progress), len(sessions)

    def report(
        self, name: str | None, progress: Progress, target: str = "", scan: bool = False
    ) -> SessionReport:
        """On the session of that id or path, or on the newest. Its findings are saved for the editor."""
        files = asked = locate.find_session(name, self.workspace.root) if name else self.sessions()[0]
        if scan:
            candidates = [asked, *locate.sessions_in(os.path.dirname(asked.main))]
            files = next((found for found in candidates if read_session(found, {}).agents), asked)
        report = evaluate(files, self.workspace, self.config, target, progress)
        if files.id != asked.id:
            report.notes.insert(0, f"no agent ran in session {asked.id}, so --scan chose {files.id}")
        saved.save(report, self.workspace)
        return report
