"""One cause gives one finding in a report, however many files show it.

Each file keeps its own finding until then, for the editor, the baseline and the fixes.
"""

import os

from skillhone.base.wording import count
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.findings import Finding


def folded(workspace: Workspace, findings: list[Finding]) -> list[Finding]:
    """In the same order. The finding that stands for others names their places."""
    stands_for = _by_cause(findings) | _by_original(workspace, findings)
    hidden = {other for others in stands_for.values() for other in others}
    return [
        _with_others(finding, stands_for[finding]) if finding in stands_for else finding
        for finding in findings
        if finding not in hidden
    ]


def _by_cause(findings: list[Finding]) -> dict[Finding, list[Finding]]:
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        if finding.cause:
            groups.setdefault((finding.rule, finding.severity, finding.cause), []).append(finding)
    return {first: others for first, *others in groups.values() if others}


def _by_original(workspace: Workspace, findings: list[Finding]) -> dict[Finding, list[Finding]]:
    """A file that loads stands for its loose copies, which have its name and the very same finding."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        if not finding.cause and finding.severity != "info" and finding.path.endswith(".md"):
            name = tuple(finding.path.rsplit(os.sep, 2)[1:])
            groups.setdefault((name, finding.location.span, finding.message), []).append(finding)
    stands_for = {}
    for same in groups.values():
        if len(same) > 1:
            copies = [finding for finding in same if _is_loose(workspace, finding.on_hook.path)]
            if 0 < len(copies) < len(same):
                stands_for[min(set(same) - set(copies), key=lambda finding: finding.order)] = copies
    return stands_for


def _is_loose(workspace: Workspace, path: str) -> bool:
    component = workspace.component(path)
    return component is not None and component.scope.kind == "loose"


def _with_others(first: Finding, others: list[Finding]) -> Finding:
    more = count(len({other.path for other in others}), "more file")
    return first._replace(
        message=f"{first.message} (The same in {more}.)",
        related=first.related + tuple((other.location, "the same here") for other in others),
    )
