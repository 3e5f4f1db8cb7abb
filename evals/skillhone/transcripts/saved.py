"""The findings of a project's latest report, kept outside it so that an editor can show them."""

import contextlib
import functools
import os
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import resolve
from skillhone.claude.disk.workspace import Workspace
from skillhone.jobs import store

if TYPE_CHECKING:
    from skillhone.transcripts.report import SessionReport


class SavedFinding(Struct):
    path: str  # As the report gives it.
    check: str
    message: str
    fingerprint: str  # Of the file, when the report was made.

    def absolute_path(self, workspace: Workspace) -> str:
        return _absolute(workspace, self.path)

    def is_stale(self, workspace: Workspace) -> bool:
        return self.fingerprint != _fingerprint(workspace, self.path)


def save(report: "SessionReport", workspace: Workspace) -> None:
    """Replaces the earlier findings. Those with a line come from the linter, which shows them itself."""
    found = []
    fingerprint = functools.cache(functools.partial(_fingerprint, workspace))
    for check in report.recommendations():
        for finding in check.findings:
            if (path := finding.path) and not finding.line:
                where = f"{finding.agent} in session" if finding.agent else "session"
                message = f"{check.name} ({where} {report.session_id[:8]}): {finding.detail.rstrip('.')}."
                message += f" {check.recommendation}"
                found.append(SavedFinding(path, check.id, message, fingerprint(path)))
    with contextlib.suppress(SkillhoneError, UnicodeError):  # The report is whole without these.
        store.save(_file(workspace), found)


def load(workspace: Workspace) -> list[SavedFinding]:
    return store.load(_file(workspace), list[SavedFinding]) or []


def _absolute(workspace: Workspace, path: str) -> str:
    return resolve(workspace.root, os.path.expanduser(path))


def _fingerprint(workspace: Workspace, path: str) -> str:
    return store.digest(workspace.files.document(_absolute(workspace, path)).text.split())


def _file(workspace: Workspace) -> Path:
    return store.folder("transcripts", "findings", store.digest(os.path.realpath(workspace.root)) + ".json")
