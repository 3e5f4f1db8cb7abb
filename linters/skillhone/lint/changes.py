"""The findings that a change causes in files that it does not touch."""

from collections import Counter
from collections.abc import Iterable

from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.outline import outline, reach
from skillhone.lint.eval_queries import is_named_like_evals
from skillhone.lint.findings import Finding
from skillhone.lint.linter import Linter


def suspects(linter: Linter, then: Workspace, changed: Iterable[str]) -> set[str]:
    """The files and folders that the change may affect. Most commits have few, and need no walk."""
    now = linter.workspace
    found: set[str] = set()
    for path in changed:
        reached = reach(now, path, outline(then.file(path)))
        # An eval file that skills share can be about any of them.
        if reached is None or (not now.file(path) and is_named_like_evals(path, now.root)):
            return {now.root}
        found |= reached
        if file := now.file(path):
            found.update(other.path for other in linter.flagged_in(file.scope))
    return found


def new_among(findings: list[Finding], linter: Linter, then: Workspace) -> list[Finding]:
    """Those that the earlier workspace did not have."""
    if not findings:
        return []
    # A finding about a whole scope, such as an overflow, can move from file to file and still be old.
    earlier = Linter(then, linter.config)
    files = list(filter(None, map(then.file, {finding.on_hook.path for finding in findings})))
    files += [other for scope in {file.scope for file in files} for other in earlier.flagged_in(scope)]
    old = Counter(_identity(earlier, finding) for finding in earlier.check(set(files)))
    new = []
    for finding in findings:
        identity = _identity(linter, finding)
        old[identity] -= 1
        if old[identity] < 0:
            new.append(finding)
    return new


def _identity(linter: Linter, finding: Finding) -> tuple[str, ...]:
    file = linter.workspace.file(finding.on_hook.path)
    assert file
    if "scope" in linter.config.rule(finding.rule).on:
        return (finding.rule, file.scope.root)
    start, end = finding.location.span
    return (finding.rule, finding.path, linter.workspace.files.document(finding.path).text[start:end])
