"""What a plugin's results mean: a row for each case, and why a weak one is weak."""

from collections import Counter
from dataclasses import dataclass, field

from skillhone.suites import lost_runs
from skillhone.suites.lost_runs import Cause, LostRun
from skillhone.suites.results import CaseResult, PlannedCase, Results, Run, Verdict


@dataclass
class FailedGrader:
    name: str
    failed: int
    runs: int
    scored: bool
    explanations: list[str]  # A judge's explanation is its votes.
    evidence: str | None


@dataclass
class LostRuns:
    """Runs that are left out of a score."""

    arm: str
    count: int
    runs: int
    cause: Cause
    message: str


@dataclass
class Row:
    case: str
    folder: str  # Relative to the plugin.
    score: float | None = None  # None when no run with the plugin counts.
    score_without: float | None = None
    fired: tuple[int, int] | None = None
    previous_score: float | None = None
    failed_graders: list[FailedGrader] = field(default_factory=list)
    cut_short: list[str] = field(default_factory=list)  # Runs that used up their turns or time.
    lost: list[LostRuns] = field(default_factory=list)

    @property
    def delta(self) -> float | None:
        return None if self.score is None or self.score_without is None else self.score - self.score_without

    def is_below(self, threshold: float) -> bool:
        # The mean of three runs of 0.7 is a hair under 0.7.
        return self.score is not None and round(self.score, 9) < threshold


@dataclass
class SuiteReport:
    plugin: str
    started_at: str
    cost_usd: float
    threshold: float
    partial: bool
    partial_reason: str | None
    rows: list[Row]
    remarks: list[str] = field(default_factory=list)
    cost_is_estimate: bool = False

    @property
    def causes(self) -> set[Cause]:
        return {lost.cause for row in self.rows for lost in row.lost}

    @property
    def cost_is_known(self) -> bool:
        """Some gateways count no tokens."""
        if self.cost_is_estimate:
            return False
        return bool(self.cost_usd) or all(row.score is None for row in self.rows)

    @property
    def is_complete(self) -> bool:
        return bool(self.rows) and not self.partial and not self.causes

    @property
    def status(self) -> int:
        """0 for a pass, 1 if the plugin or its suite is at fault, 2 if the run could not tell."""
        if self.partial or not self.rows or not all(cause.suite_at_fault for cause in self.causes):
            return 2
        return int(bool(self.causes) or any(row.is_below(self.threshold) for row in self.rows))


def build(plugin: str, results: Results, previous: Results | None = None) -> SuiteReport:
    rows = [_row(case) for case in results.cases]
    started = {row.folder for row in rows}
    rows += [_missing_row(case) for case in results.skillhone.cases if case.dir not in started]
    before = {(case.dir, case.name): _score(case, "with") for case in previous.cases} if previous else {}
    for row in rows:
        row.previous_score = before.get((row.folder, row.case))
    notes = results.skillhone
    cost_usd, cost_is_estimate = _cost(results)
    return SuiteReport(
        plugin,
        results.started_at,
        cost_usd,
        results.suite.threshold,
        results.partial,
        "cost_ceiling" if results.partial and notes.hit_ceiling else results.partial_reason,
        rows,
        [notes.failure] if notes.failure else [],
        cost_is_estimate,
    )


def _cost(results: Results) -> tuple[float, bool]:
    """What was spent, and whether a part of it is a guess."""
    notes = results.skillhone
    if not notes.used_own_prices:
        return max(results.cost_usd, round(notes.counted_usd, 9)), notes.is_estimate
    # A judge leaves no transcript, so its cost is known only at Claude Code's prices. And a run's
    # transcript may be removed before its last reply is counted.
    judging = sum(run.judge_cost_usd for case in results.cases for arm in case.arms.values() for run in arm)
    return round(notes.counted_usd + judging, 9), True


def _missing_row(case: PlannedCase) -> Row:
    cause = lost_runs.LOAD_ERROR if case.load_error else lost_runs.NOT_RUN
    message = case.load_error or "the suite stopped before this case"
    return Row(case.name, case.dir, lost=[_no_runs(cause, message)])


def _no_runs(cause: Cause, message: str) -> LostRuns:
    return LostRuns("with", 0, 0, cause, message)


def _row(case: CaseResult) -> Row:
    never_ran = _no_runs(lost_runs.NOT_RUN, "it has no run with the plugin")
    worked = [run for run in case.arms.get("with", []) if not lost_runs.of_agent(run)]
    verdicts: dict[str, list[Verdict]] = {}
    for verdict in (verdict for run in worked for verdict in run.graders):
        if not lost_runs.of_grader(verdict, case):
            verdicts.setdefault(verdict.name, []).append(verdict)
    lost = [lost for arm, runs in case.arms.items() for lost in _lost(arm, runs, case)]
    fired = verdicts.get(_fired_grader(case), [])
    return Row(
        case.name,
        case.dir,
        score=_score(case, "with"),
        score_without=_score(case, "without"),
        fired=(sum(verdict.passed for verdict in fired), len(fired)) if fired else None,
        failed_graders=[failure for group in verdicts.values() if (failure := _failure(group))],
        cut_short=list(dict.fromkeys(run.error for run in worked if run.error)),
        lost=lost if case.arms.get("with") else [never_ran],
    )


def _score(case: CaseResult, arm: str) -> float | None:
    """Claude Code's own figure, unless that includes runs which measured nothing."""
    runs = case.arms.get(arm, [])
    scores = [run.score for run in runs if not lost_runs.of_run(run, case)]
    own = case.aggregates.score if arm == "with" else case.aggregates.score_without
    if not scores:
        return None
    return own if own is not None and len(scores) == len(runs) else sum(scores) / len(scores)


def _fired_grader(case: CaseResult) -> str:
    """The grader called `fired`, or else the first that expects a Skill call."""
    names = [
        grader.name
        for grader in case.graders
        if grader.type == "tool_used"
        and grader.config.get("tool") == "Skill"
        and grader.config.get("min") != 0
    ]
    return names[0] if names and all(grader.name != "fired" for grader in case.graders) else "fired"


def _failure(verdicts: list[Verdict]) -> FailedGrader | None:
    failed = [verdict for verdict in verdicts if not verdict.passed]
    if not failed:
        return None
    return FailedGrader(
        failed[0].name,
        len(failed),
        len(verdicts),
        failed[0].scored,
        list(dict.fromkeys(verdict.explanation.removeprefix("grader threw: ") for verdict in failed)),
        next((verdict.evidence for verdict in failed if verdict.evidence), None),
    )


def _lost(arm: str, runs: list[Run], case: CaseResult) -> list[LostRuns]:
    found: list[LostRun] = [lost for run in runs if (lost := lost_runs.of_run(run, case))]
    messages = {lost.cause: lost.message for lost in found}
    counts = Counter(lost.cause for lost in found)
    return [LostRuns(arm, count, len(runs), cause, messages[cause]) for cause, count in counts.items()]
