"""One cause gives one finding in a report, however many files show it.

Each file keeps its own finding until then, for the editor, the baseline and the fixes.
"""

import os
from collections.abc import Iterator

from skillhone.base.wording import count
from skillhone.lint.findings import Finding

Group = list[Finding]  # The first stands for the others.


def folded(findings: list[Finding]) -> list[Finding]:
    """In the same order. A group has one rule and one severity, so the run's outcome stays the same."""
    shown = {id(finding): finding for finding in findings}
    for first, *others in (*_by_cause(findings), *_by_original(findings)):
        shown[id(first)] = _with_others(first, others)
        for other in others:
            del shown[id(other)]
    return list(shown.values())


def _by_cause(findings: list[Finding]) -> Iterator[Group]:
    groups: dict[object, Group] = {}
    for finding in findings:
        if finding.cause:
            groups.setdefault((finding.rule, finding.severity, finding.cause), []).append(finding)
    return (group for group in groups.values() if len(group) > 1)


def _by_original(findings: list[Finding]) -> Iterator[Group]:
    """A file that loads stands for its loose or built copies, which have its name and its finding."""
    groups: dict[object, Group] = {}
    for finding in findings:
        if not finding.cause and finding.severity != "info":
            name = tuple(finding.path.rsplit(os.sep, 2)[1:])
            key = (name, finding.rule, finding.severity, finding.location.span, finding.message)
            groups.setdefault(key, []).append(finding)
    for group in groups.values():
        original = next((finding for finding in group if not _may_be_copy(finding)), None)
        if original and (copies := list(filter(_may_be_copy, group))):
            yield [original, *copies]


def _may_be_copy(finding: Finding) -> bool:
    return finding.is_loose or f"{os.sep}dist{os.sep}" in finding.path


def _with_others(first: Finding, others: list[Finding]) -> Finding:
    paths = {other.path for other in others}
    more = count(len(others), "more place") if first.path in paths else count(len(paths), "more file")
    return first._replace(
        message=f"{first.message} (The same in {more}, which --all lists.)",
        related=first.related + tuple((other.location, "the same here") for other in others),
    )
