"""Publishes findings: at once for the file being edited, and between keystrokes for all the others."""

import asyncio
import time
from collections.abc import Iterable

from lsprotocol import types

from skillhone.base.errors import SkillhoneError
from skillhone.base.limits import MAX_SHOWN
from skillhone.claude.setup.indirect import reached_from
from skillhone.lint.findings import Finding, Location
from skillhone.server import rule_pages
from skillhone.server.capabilities import fit_diagnostic
from skillhone.server.folder import Folder
from skillhone.server.jobs.results import ResultsView
from skillhone.server.protocol import SOURCE
from skillhone.server.session import Session

# Other files wait for this much quiet, and are then checked a slice at a time. In seconds.
_QUIET = 0.05
_SLICE = 0.002
_AT_ONCE = 5
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}


def findings_in(session: Session, folder: Folder, path: str) -> list[Finding]:
    file = folder.file(path)
    try:
        if file:
            return [finding for finding in folder.linter.check_file(file) if finding.path == path]
        return folder.linter.check_script(path)
    except SkillhoneError as error:
        session.complain(str(error))
        return []


def as_diagnostics(session: Session, folder: Folder, findings: list[Finding]) -> list[types.Diagnostic]:
    """The findings are all in one file."""
    if not findings:
        return []
    path = findings[0].path
    positions = session.positions(folder.workspace.files.document(path))
    # Editors keep hints out of their list of problems, which advice on a thousand files would flood.
    is_open = path in session.buffers
    severities = _SEVERITIES if is_open else _SEVERITIES | {"info": types.DiagnosticSeverity.Hint}
    rules = folder.config.rules
    pages = {name: rule_pages.link(rules[name]) for name in {finding.rule for finding in findings}}

    def locate(place: Location) -> types.Location:
        if place.path == path:  # Its lines are counted already.
            return types.Location(session.uri(path), positions.range(*place.span))
        return session.location(folder.workspace.files.document(place.path), place.span)

    def related(finding: Finding) -> list[types.DiagnosticRelatedInformation]:
        places = finding.related[:MAX_SHOWN]
        return [types.DiagnosticRelatedInformation(locate(place), message) for place, message in places]

    diagnostics = [
        types.Diagnostic(
            range=positions.range(*finding.location.span),
            message=finding.message,
            severity=severities[finding.severity],
            code=finding.rule,
            code_description=pages[finding.rule],
            source=SOURCE,
            related_information=related(finding) or None,
        )
        for finding in findings
    ]
    return [fit_diagnostic(session, diagnostic) for diagnostic in diagnostics]


class Publisher:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.results = ResultsView(session, self._republish)
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._waiting: dict[str, None] = {}
        self._all_waiting = False
        self._timer: asyncio.TimerHandle | None = None

    def publish(self, path: str, always: bool = False) -> None:
        """Check one file now. The client hears only of a change, unless `always`."""
        self._waiting.pop(path, None)
        folder = self.session.folder_of(path)
        diagnostics = []
        if folder:
            diagnostics = as_diagnostics(self.session, folder, findings_in(self.session, folder, path))
            diagnostics += self.results.diagnostics(folder, path)
        if diagnostics != self._published.get(path, []) or (always and folder and folder.file(path)):
            self._send(path, diagnostics)

    def later(self, paths: Iterable[str] | None = None) -> None:
        """Check these files, or all of them, once the typing pauses."""
        if paths is None:
            self._all_waiting = True
        else:
            self._waiting.update(dict.fromkeys(paths))
        self._resume_in(_QUIET)
        self.results.follow()

    def _republish(self, paths: Iterable[str]) -> None:
        """For files whose results have changed. The first few go out at once, open ones first."""
        ordered = sorted(paths, key=lambda path: path not in self.session.buffers)
        for path in ordered[:_AT_ONCE]:
            self.publish(path)
        if ordered[_AT_ONCE:]:
            self.later(ordered[_AT_ONCE:])

    def _send(self, path: str, diagnostics: list[types.Diagnostic]) -> None:
        if diagnostics:
            self._published[path] = diagnostics
        else:
            self._published.pop(path, None)
        buffer = self.session.buffers.get(path)
        self.session.server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(self.session.uri(path), diagnostics, buffer and buffer.version)
        )

    def _resume_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        if self._waiting or self._all_waiting:
            self._timer = asyncio.get_running_loop().call_later(seconds, self._work)

    def _work(self) -> None:
        deadline = time.perf_counter() + _SLICE
        try:
            if self._all_waiting:
                self._all_waiting = False
                self._queue_all()
            while self._waiting and time.perf_counter() < deadline:
                self.publish(next(iter(self._waiting)))
        finally:
            self._resume_in(0)

    def _queue_all(self) -> None:
        # The walk can take a while, so what is on the screen goes first.
        for path in self.session.buffers:
            self.publish(path)
        paths = (path for file in self.session.files() for path in (file.path, *reached_from(file)))
        self._waiting = dict.fromkeys([*paths, *self.results.paths()])
        for gone in self._published.keys() - self._waiting.keys():
            self._send(gone, [])
