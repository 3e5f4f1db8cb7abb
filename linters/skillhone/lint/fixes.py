"""Decides which fixes are safe, and applies them until a file settles."""

import os
import stat
from collections.abc import Iterable
from typing import NamedTuple

from skillhone.base.atomic import write_atomically
from skillhone.base.errors import SkillhoneError
from skillhone.base.limits import MAX_TEXT
from skillhone.claude.disk.files import parse
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.effects import Effect
from skillhone.claude.setup.widening import Widening
from skillhone.lint import edits, grants
from skillhone.lint.findings import Edit, Finding, Fix
from skillhone.lint.linter import Linter

# One fix can uncover the next, as when a file starts to parse.
_MAX_ROUNDS = 25
_MAX_JUDGED = 10 * MAX_TEXT  # Characters. Judging a fix parses the whole file again.


class Fixed(NamedTuple):
    path: str
    before: str  # Both texts include the BOM, if there is one.
    after: str
    findings: list[Finding]  # With their fixes as judged.

    @property
    def executables(self) -> list[str]:
        return _executables(self.findings)


def judged(workspace: Workspace, findings: list[Finding]) -> dict[Finding, Fix]:
    """The fixes in one file as users get them: one that lets more happen is unsafe, and its title says what.

    Very many in a large file are judged together.
    """
    fixable = [finding for finding in findings if finding.fix]
    if not fixable or len(fixable) * len(workspace.files.document(fixable[0].path).text) <= _MAX_JUDGED:
        return {finding: _labelled(finding, _widenings(workspace, [finding])) for finding in fixable}
    together = _compatible([finding for finding in fixable if finding.fix and finding.fix.safe])
    cleared = set() if together and _widenings(workspace, together) else set(together)
    return {finding: _labelled(finding, [])._replace(safe=finding in cleared) for finding in fixable}


def may_apply(finding: Finding, unsafe: bool) -> bool:
    """Before it is judged, which never makes a fix safe."""
    return finding.fix is not None and (unsafe or finding.fix.safe)


def fix_file(linter: Linter, path: str, *, unsafe: bool = False) -> Fixed:
    return fix_files(linter, [path], unsafe=unsafe)[0]


def fix_files(linter: Linter, paths: Iterable[str], *, unsafe: bool = False) -> list[Fixed]:
    """The files with their fixes applied. Neither the disk nor the linter is changed.

    They go through each round together, so that a scope is loaded once a round and not once a file.
    Each is checked anew: earlier findings would edit the wrong places in a file that was saved since.
    """
    workspace = linter.workspace
    fixed = {path: Fixed(path, text := workspace.files.read(path), text, []) for path in paths}
    pending, turns = list(fixed), dict.fromkeys(fixed, 0)
    texts: dict[str, str] = {}
    while pending:
        workspace = workspace.copy(texts)
        for path in texts:
            workspace.files.run_bits |= dict.fromkeys(fixed[path].executables, True)
        scratch, texts = Linter(workspace, linter.config), {}
        for path in _whose_turn(workspace, pending):
            turns[path] += 1
            if batch := _next_batch(scratch, path, unsafe):
                texts[path] = _applied(workspace, batch)
                fixed[path] = fixed[path]._replace(after=texts[path], findings=fixed[path].findings + batch)
            if not batch or turns[path] * len(fixed[path].before) > MAX_TEXT:
                turns[path] = _MAX_ROUNDS
        pending = [path for path in pending if turns[path] < _MAX_ROUNDS]
    return list(fixed.values())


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


def _whose_turn(workspace: Workspace, paths: list[str]) -> list[str]:
    """Files that decide whether others load are fixed in turn, to tell which fix starts something.

    First the manifests, hooks and settings, one of each scope at a time. Then the marketplaces, which offer
    what those have become. Then all the rest.
    """
    files = list(filter(None, map(workspace.file, sorted(paths, reverse=True))))
    configs = {file.scope: file.path for file in files if file.kind in ("plugin", "hooks", "settings")}
    return list(configs.values()) or [file.path for file in files if file.kind == "marketplace"] or paths


def _next_batch(linter: Linter, path: str, unsafe: bool) -> list[Finding]:
    workspace = linter.workspace
    file = workspace.file(path)
    findings = linter.check_file(file) if file else []
    verdicts = judged(workspace, [found for found in findings if may_apply(found, unsafe)])
    batch = _compatible(
        [finding._replace(fix=fix) for finding, fix in verdicts.items() if unsafe or fix.safe]
    )
    if not batch:
        return []
    # Fixes that are each harmless can together break a file, or revive one. Then they go one by one, so
    # that the last is judged as the one that does it. Many unsafe ones would run out of rounds that way.
    can_wait = not unsafe or len(batch) <= _MAX_ROUNDS // 5
    if _breaks(workspace, batch) or (len(batch) > 1 and can_wait and _widenings(workspace, batch)):
        return next(([finding] for finding in batch[:_MAX_ROUNDS] if not _breaks(workspace, [finding])), [])
    return batch


def _labelled(finding: Finding, found: list[Widening]) -> Fix:
    assert finding.fix
    if not found:
        return finding.fix
    return finding.fix._replace(title=f"{finding.fix.title}, which {grants.in_words(found)}", safe=False)


def _widenings(workspace: Workspace, findings: list[Finding]) -> list[Widening]:
    file = workspace.file(findings[0].path)
    found = grants.widened_by(file, _applied(workspace, findings)) if file else []
    scripts = [Effect("command", os.path.basename(path), path) for path in _executables(findings)]
    return found + [Widening(script, lost=False) for script in scripts]


def _executables(findings: list[Finding]) -> list[str]:
    paths = (finding.fix.make_executable for finding in findings if finding.fix)
    return sorted({path for path in paths if path})


def _edits_of(findings: list[Finding]) -> list[Edit]:
    return list({edit: None for finding in findings if finding.fix for edit in finding.fix.edits})


def _compatible(findings: list[Finding]) -> list[Finding]:
    """As many as can be applied together: those that touch another wait for the next round."""

    def extent(finding: Finding) -> tuple[int, int]:
        spans = [edit.span for edit in _edits_of([finding])]
        return min(span.start for span in spans), max(span.end for span in spans)

    chosen = [finding for finding in findings if not _edits_of([finding])]
    end = -1
    for finding in sorted((finding for finding in findings if _edits_of([finding])), key=extent):
        if extent(finding)[0] > end:
            chosen.append(finding)
            end = extent(finding)[1]
    return chosen


def _applied(workspace: Workspace, findings: list[Finding]) -> str:
    document = workspace.files.document(findings[0].path)
    text = edits.apply(document.text, _edits_of(findings))
    drops_bom = any(finding.fix and finding.fix.drop_bom for finding in findings)
    return text if drops_bom else document.with_bom(text)


def _breaks(workspace: Workspace, findings: list[Finding]) -> bool:
    path = findings[0].path
    parsed = workspace.files.document(path).fault is None
    return parsed and parse(path, _applied(workspace, findings)).fault is not None
