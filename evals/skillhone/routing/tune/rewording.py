"""Tries a description on a copy of the workspace, and says what is wrong with it."""

from collections import Counter
from typing import NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import Setup, line_of, rivals
from skillhone.lint.config import Config
from skillhone.lint.description import description_edit, edited_text
from skillhone.lint.findings import Finding
from skillhone.lint.linter import Linter


def reworded(subject: Component, description: str) -> Component:
    """The subject in a workspace of its own, where it has this description."""
    old = subject.scope.workspace
    text = edited_text(subject, description_edit(subject, description))
    workspace = Workspace(old.root, {**old.files.overlay, subject.path: text}, old.excluded)
    changed = workspace.component(subject.path)
    if not changed:
        raise SkillhoneError(f"{subject.path} is gone")
    return changed


class Standing(NamedTuple):
    """What is wrong already, and so is not held against a new description."""

    dropped: set[str]  # From the listing.
    findings: Counter[tuple[str, str]]  # By rule and path.


def standing(subject: Component, config: Config) -> Standing:
    findings = Counter((finding.rule, finding.path) for finding in _findings(subject, config))
    return Standing(_dropped(subject) - {subject.qualified_name}, findings)


def objection(subject: Component, description: str, config: Config, before: Standing) -> str | None:
    if not description or not description.isprintable():
        return "it is empty, or is not plain text"
    changed = reworded(subject, description)
    same_otherwise = (
        changed.fields == subject.fields | {"description": description} and changed.body == subject.body
    )
    if not same_otherwise or not line_of(changed):
        return "Claude Code would misread the file"
    if Setup.of(changed).listing().cut_text(changed):
        return "the listing would cut it"
    if lost := _dropped(changed) - before.dropped:
        return f"the listing would have no room for the description of {min(lost)}"
    known = before.findings.copy()
    start, end = changed.document.span(("description",))
    for finding in _findings(changed, config):
        known[finding.rule, finding.location.path] -= 1
        is_in_it = finding.location.path == changed.path and start <= finding.location.span.start < end
        if is_in_it or known[finding.rule, finding.location.path] < 0:
            return f"it fails `check` ({finding.rule}): {finding.message.rstrip('.')}"
    return None


def _dropped(subject: Component) -> set[str]:
    return {skill.qualified_name for skill in Setup(rivals(subject.scope)).listing().dropped}


def _findings(subject: Component, config: Config) -> list[Finding]:
    workspace = subject.scope.workspace
    findings = Linter(workspace, config).check(workspace.collect([subject.scope.root]))
    return [finding for finding in findings if finding.severity != "info"]
