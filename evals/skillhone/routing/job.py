"""A routing run from start to end, for the command line and the editor: plan, confirm, run, judge."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from skillhone.base.wording import count
from skillhone.jobs.progress import Progress
from skillhone.routing.cases import Selection
from skillhone.routing.plan import Options, Plan, make_plan
from skillhone.routing.results import Report, percent
from skillhone.routing.run import Run


@dataclass
class Job:
    """One that stops before its last step has an empty report. A cancelled one has what had finished."""

    selection: Selection
    options: Options
    coverage_threshold: float = 0
    threshold: float = 100
    dry_run: bool = False
    plan: Plan | None = None
    report: Report = field(default_factory=lambda: Report([]))

    async def run(self, confirm: Callable[[Plan], Awaitable[None]], progress: Progress) -> None:
        """`confirm` is awaited before anything is paid for, and raises to decline."""
        if self.dry_run or (self.threshold and self.selection.cases and self.verdict()[0] == 0):
            self.plan = make_plan(self.selection.groups, self.options)
        if self.plan and not self.dry_run:
            if self.plan.batches:
                await confirm(self.plan)
            run = Run(self.plan, progress)
            try:
                await run.execute()
            finally:
                self.report = run.report()

    def verdict(self) -> tuple[int, str]:
        """The exit status, and the reason."""
        report, coverage = self.report, self.selection.coverage
        if self.selection.faults:
            return 1, f"{count(len(self.selection.faults), 'fault')} in eval files"
        if coverage.percent < self.coverage_threshold:
            return 1, f"coverage {percent(coverage.percent)} is below {self.coverage_threshold:g}%"
        if report.stopped:
            return 2, f"{count(report.not_run, 'case')} did not run: {report.stopped}"
        if errors := [result.message for result in report.results if result.outcome == "error"]:
            return 2, f"{count(len(errors), 'case')} got no verdict: {errors[0]}"
        if report.pass_rate is None:
            return (
                0,
                f"coverage {percent(coverage.percent)} meets {self.coverage_threshold:g}%; no case was run",
            )
        missed = report.pass_rate < self.threshold
        comparison = "is below" if missed else "meets"
        return int(missed), f"pass rate {percent(report.pass_rate)} {comparison} {self.threshold:g}%"
