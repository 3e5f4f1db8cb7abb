"""The same cases on an earlier version, and which of them have changed since."""

import msgspec

from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import rivals
from skillhone.routing.cases import Group
from skillhone.routing.results import RoutingReport
from skillhone.routing.stage import Stage


def groups_in(earlier: Workspace, groups: list[Group], within: str | None) -> list[Group]:
    """Leaves out the cases that cannot have changed, and those of a skill that was not there yet."""
    old_scopes = {_identity(scope): scope for scope in earlier.scopes}
    found = []
    for stage, cases in groups:
        same = (old_scopes[key] for key in map(_identity, stage.scopes) if key in old_scopes)
        if scope := next(same, None):
            old_stage = Stage(rivals(scope, within))
            if old_stage.digest != stage.digest:
                found.append(
                    Group(old_stage, [case for case in cases if old_stage.has(case.skill, case.agent)])
                )
    return found


def with_changes(now: RoutingReport, before: RoutingReport) -> RoutingReport:
    """Only two verdicts make a change: an outage on either side does not."""
    outcomes = {result.case: result.outcome for result in before.results}
    changes = {("fail", "pass"): "fixed", ("pass", "fail"): "broken"}
    results = [
        msgspec.structs.replace(result, change=changes.get((outcomes.get(result.case, ""), result.outcome)))
        for result in now.results
    ]
    return msgspec.structs.replace(now, results=results)


def _identity(scope: Scope) -> tuple[str, str]:
    """A plugin is the same wherever it has been moved to."""
    return scope.kind, scope.name if scope.kind == "plugin" else scope.root
