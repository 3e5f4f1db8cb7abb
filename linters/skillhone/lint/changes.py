"""The findings that a change causes in files that it does not touch."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from skillhone.base.paths import is_inside
from skillhone.claude.disk.components import COMPONENT_KINDS, Component, File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.suites import eval_folder
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.findings import Finding
from skillhone.lint.linter import Linter
from skillhone.lint.registry import all_rules

# Files anywhere in the tree may refer to the names that these give.
_NAMING = (*COMPONENT_KINDS, "plugin", "marketplace")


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
    if file and "scope" in all_rules()[finding.rule].on:
        return (finding.rule, file.scope.root)
    return (finding.rule, finding.path, finding.location.span)


def _suspects(linter: Linter, then: Workspace, changes: Mapping[str, Before]) -> list[File]:
    """The files that the change may affect. Most commits have few, and need no walk."""
    now = linter.workspace
    suspects: set[str] = set()
    for path in changes:
        file, earlier = now.file(path), then.file(path)
        if isinstance(file, Component) and isinstance(earlier, Component) and file.outline == earlier.outline:
            suspects.update(other.path for other in linter.flagged_in(file.scope))
        elif not now.files.is_file(path) or (earlier and earlier.kind in _NAMING):
            return now.all_files
        else:
            suspects.update(_users_of(now, path))
    return now.collect(suspects)


def _users_of(workspace: Workspace, path: str) -> Iterator[str]:
    """What a new file, or a change to settings, a script or a part of an eval suite, can reach."""
    folder, name = os.path.split(path)
    file = workspace.file(path)
    for scope in {*workspace.owners(folder), *workspace.projects_around(folder)}:
        if isinstance(scope, Plugin) and is_inside(path, suite := eval_folder(scope)):
            yield suite
        for other in scope.files.values():
            if (file and file.scope is scope) or name in other.document.text:
                yield other.path
