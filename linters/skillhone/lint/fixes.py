"""Decides which fixes are safe, and applies them until a file settles."""

import os
import stat
from collections.abc import Iterable
from typing import NamedTuple

from skillhone.base.atomic import write_atomically
from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.files import parse
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint import edits
from skillhone.lint.findings import Edit, Finding
from skillhone.lint.linter import Linter

# One fix can uncover the next, as when a file starts to parse.
_MAX_ROUNDS = 25
# A round checks the whole file, and judging a fix parses it. These bound the characters read for each.
_MAX_CHECKED = 250_000
_MAX_JUDGED = 2_000_000


class Fixed(NamedTuple):
    path: str
    before: str  # Both texts include the BOM, if there is one.
    after: str
    findings: list[Finding]

    @property
    def executables(self) -> list[str]:
        paths = (finding.fix.make_executable for finding in self.findings if finding.fix)
        return sorted({path for path in paths if path})


def is_safe(workspace: Workspace, finding: Finding) -> bool:
    """The fix has one plain reading, and starts nothing running and approves nothing."""
    return finding.fix is not None and finding.fix.safe and not _widens(workspace, finding.path, [finding])


def safe_among(workspace: Workspace, findings: list[Finding]) -> list[Finding]:
    """Of the findings in one file. Very many in a large file are judged together: all are safe, or none."""
    plain = [finding for finding in findings if finding.fix and finding.fix.safe]
    if not plain or len(plain) * len(workspace.files.document(plain[0].path).text) <= _MAX_JUDGED:
        return [finding for finding in plain if is_safe(workspace, finding)]
    together = _compatible(plain)
    return [] if _widens(workspace, plain[0].path, together) else together


def fix_file(linter: Linter, path: str, *, unsafe: bool = False) -> Fixed:
    return fix_files(linter, [path], unsafe=unsafe)[0]


def fix_files(linter: Linter, paths: Iterable[str], *, unsafe: bool = False) -> list[Fixed]:
    """The files with their fixes applied. Neither the disk nor the linter is changed.

    They go through each round together, so that a scope is loaded once a round and not once a file.
    """
    workspace = linter.workspace
    fixed = {path: Fixed(path, text := workspace.files.read(path), text, []) for path in paths}
    pending = list(fixed.values())
    for done in range(1, _MAX_ROUNDS + 1):
        scratch = Linter(workspace := _copy(workspace), linter.config)
        steps = [(each, batch) for each in pending if (batch := _next_batch(scratch, each.path, unsafe))]
        waiting = [] if unsafe else _waiting(workspace, [each for each, _ in steps])
        changed = [
            each._replace(after=_applied(workspace, each.path, batch), findings=each.findings + batch)
            for each, batch in steps
            if each not in waiting
        ]
        for each in changed:
            fixed[each.path], workspace.files.overlay[each.path] = each, each.after
            workspace.files.run_bits |= dict.fromkeys(each.executables, True)
        if not (pending := [each for each in changed + waiting if done * len(each.before) <= _MAX_CHECKED]):
            break
    return list(fixed.values())


def _waiting(workspace: Workspace, fixable: list[Fixed]) -> list[Fixed]:
    """A plugin's manifest and hooks take turns, so that the fix that would revive it is judged as such."""
    first: dict[object, Fixed] = {}
    files = ((each, workspace.file(each.path)) for each in fixable)
    return [
        each
        for each, file in files
        if file and file.kind in ("plugin", "hooks") and first.setdefault(file.scope, each) is not each
    ]


def _next_batch(linter: Linter, path: str, unsafe: bool) -> list[Finding]:
    workspace = linter.workspace

    def harms(batch: list[Finding]) -> bool:
        return _breaks(workspace, path, batch) or (not unsafe and _widens(workspace, path, batch))

    file = workspace.file(path)
    findings = [finding for finding in (linter.check_file(file) if file else ()) if finding.fix]
    batch = _compatible(findings if unsafe else safe_among(workspace, findings))
    # Fixes that are each harmless can together revive a file, or break one.
    if batch and harms(batch):
        return next(([each] for each in batch[:_MAX_ROUNDS] if not harms([each])), [])
    return batch


def write(fixed: Fixed) -> None:
    if fixed.after != fixed.before:
        with open(fixed.path, "rb") as file:
            if file.read() != fixed.before.encode():
                raise SkillhoneError("it is not valid UTF-8, or it changed while it was being checked")
        if not os.access(fixed.path, os.W_OK):
            raise SkillhoneError("it is read-only")
        write_atomically(fixed.path, fixed.after.encode(errors="backslashreplace"))
    for path in fixed.executables:
        mode = stat.S_IMODE(os.stat(path).st_mode)
        os.chmod(path, mode | (mode & 0o444) >> 2)  # Whoever may read it may run it.


def _edits_of(findings: list[Finding]) -> list[Edit]:
    return list({edit: None for finding in findings if finding.fix for edit in finding.fix.edits})


def _compatible(findings: list[Finding]) -> list[Finding]:
    """As many as can be applied together: those that touch another wait for the next round."""

    def extent(finding: Finding) -> tuple[int, int]:
        spans = [edit.span for edit in _edits_of([finding])]
        return min(span.start for span in spans), max(span.end for span in spans)

    chosen = [finding for finding in findings if not _edits_of([finding])]
    end = -1
    for finding in sorted((each for each in findings if _edits_of([each])), key=extent):
        if extent(finding)[0] > end:
            chosen.append(finding)
            end = extent(finding)[1]
    return chosen


def _applied(workspace: Workspace, path: str, findings: list[Finding]) -> str:
    document = workspace.files.document(path)
    keeps_bom = document.bom and not any(finding.fix and finding.fix.drop_bom for finding in findings)
    return "\ufeff" * keeps_bom + edits.apply(document.text, _edits_of(findings))


def _breaks(workspace: Workspace, path: str, findings: list[Finding]) -> bool:
    parsed = workspace.files.document(path).fault is None
    return parsed and parse(path, _applied(workspace, path, findings)).fault is not None


def _widens(workspace: Workspace, path: str, findings: list[Finding]) -> bool:
    file = workspace.file(path)
    if not file:
        return False
    text = _applied(workspace, path, findings)
    from skillhone.lint.grants import widened_by

    scripts = [finding.fix.make_executable for finding in findings if finding.fix]
    return any(scripts) or bool(widened_by(file, text, lambda: _copy(workspace)))


def _copy(workspace: Workspace) -> Workspace:
    copy = Workspace(workspace.root, workspace.files.overlay, workspace.excluded)
    copy.files.run_bits |= workspace.files.run_bits
    return copy
