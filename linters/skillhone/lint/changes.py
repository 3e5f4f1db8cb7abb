"""The findings that a change causes in files that it does not touch."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from skillhone.claude.disk.components import File
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.outline import outline, reach
from skillhone.lint.findings import Finding
from skillhone.lint.linter import Linter
from skillhone.lint.registry import all_rules


class Before(NamedTuple):
    text: str | None  # None for a file that is new.
    executable: bool


def caused_elsewhere(linter: Linter, changes: Mapping[str, Before]) -> list[Finding]:
    now = linter.workspace
    then = Workspace(now.root, {path: before.text for path, before in changes.items()}, now.excluded)
    then.files.run_bits = {path: before.executable for path, before in changes.items()}
    suspects = [file for file in _suspects(linter, then, changes) if file.path not in changes]
    found = linter.check(suspects)
    if not found:
        return []

    # A finding about a whole scope, such as an overflow, can move from file to file and still be old.
    earlier = Linter(then, linter.config)
    files = list(filter(None, map(then.file, {finding.path for finding in found})))
    files += [other for scope in {file.scope for file in files} for other in earlier.flagged_in(scope)]
    old = Counter(_identity(then, finding) for finding in earlier.check(set(files)))
    new = []
    for finding in found:
        identity = _identity(now, finding)
        old[identity] -= 1
        if old[identity] < 0:
            new.append(finding)
    return new


def _identity(workspace: Workspace, finding: Finding) -> tuple[object, ...]:
    file = workspace.file(finding.path)
    if file and (rule := all_rules().get(finding.rule)) and "scope" in rule.on:
        return (finding.rule, file.scope.root)
    return (finding.rule, finding.path, finding.location.span)


def _suspects(linter: Linter, then: Workspace, changes: Mapping[str, Before]) -> list[File]:
    """The files that the change may affect. Most commits have few, and need no walk."""
    now = linter.workspace
    suspects: set[str] = set()
    for path in changes:
        reached = reach(now, path, outline(then.file(path)))
        if reached is None:
            return now.all_files
        suspects |= reached
        if file := now.file(path):
            suspects.update(other.path for other in linter.flagged_in(file.scope))
    return now.collect(suspects)
