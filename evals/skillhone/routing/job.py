"""A routing run from start to end, for the command line and the editor: plan, confirm, run, judge."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property

from skillhone.base.wording import count
from skillhone.jobs.progress import Progress
from skillhone.jobs.spending import Spending
from skillhone.routing.cases import Group, Selection
from skillhone.routing.earlier import with_changes
from skillhone.routing.plan import Estimate, Options, Plan, make_plan, total
from skillhone.routing.results import RoutingReport, percent
from skillhone.routing.run import Run


@dataclass
class Job:
    """One that stops before its last step has an empty report. A cancelled one has what had finished."""

    selection: Selection
    options: Options
    coverage_threshold: float = 0
    threshold: float = 100  # The pass rate that is needed.
    step: str = "run"  # The last one: "coverage", "plan" or "run".
    earlier: list[Group] | None = None  # The cases on the version to compare with.
    report: RoutingReport = field(default_factory=lambda: RoutingReport([]))
    before: RoutingReport = field(default_factory=lambda: RoutingReport([]))

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self.selection.groups, self.options)

    @cached_property
    def earlier_plan(self) -> Plan:
        return make_plan(self.earlier or [], self.options)

    @cached_property
    def estimate(self) -> Estimate:
        return total([self.earlier_plan.estimate(), self.plan.estimate()])

    @cached_property
    def spending(self) -> Spending:
        return self.options.spending(self.estimate.max_cost_usd)

    async def run(self, confirm: Callable[[], Awaitable[None]], progress: Progress) -> None:
        """`confirm` is awaited before anything is paid for, and raises to decline."""
        if self.step != "run" or self._objection():
            return
        if self.estimate.requests:
            await confirm()
        before, now = (Run(plan, progress, self.spending) for plan in (self.earlier_plan, self.plan))
        try:
            # In this order, the newest saved result of a case is that of its present text.
            if not (await before.execute()).stopped:
                await now.execute()
        finally:
            self.before = before.report()
            self.report = with_changes(now.report(), self.before)

    def verdict(self) -> tuple[int, str]:
        """The exit status, and the reason."""
        if objection := self._objection():
            return objection
        if self.step != "run":
            coverage = self.selection.coverage
            met = (
                f"coverage {percent(coverage.percent)} meets {self.coverage_threshold:g}%; "
                if coverage.total
                else ""
            )
            return 0, f"{met}no case was run"
        for report, where in ((self.before, " on the earlier version"), (self.report, "")):
            if report.stopped:
                return 2, f"{count(report.not_run, 'case')} did not run{where}: {report.stopped}"
            if errors := [result.message for result in report.results if result.outcome == "error"]:
                return 2, f"{count(len(errors), 'case')} got no verdict{where}: {errors[0]}"
        if broken := self.report.changed("broken"):
            return 1, f"{count(len(broken), 'case')} broken since the earlier version"
        if not self.threshold:
            return 0, "no case was broken"
        pass_rate = self.report.pass_rate or 0
        missed = pass_rate < self.threshold
        comparison = "is below" if missed else "meets"
        return int(missed), f"pass rate {percent(pass_rate)} {comparison} {self.threshold:g}%"

    def _objection(self) -> tuple[int, str] | None:
        """What ends the job before it costs anything."""
        coverage = self.selection.coverage
        if self.selection.problems:
            return 1, f"{count(len(self.selection.problems), 'fault')} in eval files"
        if coverage.percent < self.coverage_threshold:
            return 1, f"coverage {percent(coverage.percent)} is below {self.coverage_threshold:g}%"
        if self.step != "coverage" and not self.selection.cases:
            return 2, "there is no case to run. Write evals/evals.json, or draft it with --suggest"
        return None
