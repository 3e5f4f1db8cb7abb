"""What `skillhone routing` has to say, and its text format."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from skillhone.base.escape import for_terminal
from skillhone.base.wording import count
from skillhone.cli.project import shown
from skillhone.cli.style import paint
from skillhone.jobs.layout import aligned, dollars
from skillhone.lint.eval_queries import Addition
from skillhone.routing.cases import Selection
from skillhone.routing.plan import Plan
from skillhone.routing.results import Case, Report, Result

_STYLES = {"PASSED": "good", "FAIL": "error", "FAILED": "error", "ERROR": "warning", "FLAKY": "warning"}
_VERDICTS = ("PASSED", "FAILED", "INCOMPLETE")


@dataclass
class Summary:
    """All that there is to show. A run that stops before its last step has an empty report."""

    selection: Selection
    coverage_threshold: float
    threshold: float
    plan: Plan | None = None
    dry_run: bool = False
    report: Report = field(default_factory=lambda: Report([]))

    def verdict(self) -> tuple[int, str]:
        """The exit status, and the reason."""
        report, coverage = self.report, self.selection.coverage
        if self.selection.faults:
            return 1, f"{count(len(self.selection.faults), 'fault')} in eval files"
        if coverage.percent < self.coverage_threshold:
            return 1, f"coverage {_percent(coverage.percent)} is below {self.coverage_threshold:g}%"
        if report.stopped:
            return 2, f"{count(report.not_run, 'case')} did not run: {report.stopped}"
        if not report.complete:
            return 2, f"{count(report.count('error'), 'case')} got no verdict"
        if report.pass_rate is None:
            return (
                0,
                f"coverage {_percent(coverage.percent)} meets {self.coverage_threshold:g}%; no case was run",
            )
        missed = report.pass_rate < self.threshold
        comparison = "is below" if missed else "meets"
        return int(missed), f"pass rate {_percent(report.pass_rate)} {comparison} {self.threshold:g}%"


def describe_addition(addition: Addition, cost_usd: float, format: str) -> str:
    path = shown(addition.document.path)
    if format == "json":
        added = [{"query": text, "should_trigger": wanted} for text, wanted in addition.added]
        return json.dumps({"path": path, "added": added, "cost_usd": cost_usd}, indent=2)
    lines = [f"{'should trigger' if wanted else 'should not':14}  {text}" for text, wanted in addition.added]
    lines.append(
        f"Added {len(lines)} to {path} for {dollars(cost_usd)}. A model wrote them: review each one."
    )
    return "\n".join(map(for_terminal, lines))


def as_text(summary: Summary, colour: bool = False) -> str:
    def painted(line: str) -> str:
        word = line.partition(" ")[0].rstrip(":")
        return paint(word, _STYLES[word]) + line[len(word) :] if word in _STYLES else line

    lines = map(for_terminal, _text_lines(summary))
    return "\n".join(map(painted, lines) if colour else lines)


def _text_lines(summary: Summary) -> Iterator[str]:
    selection, report = summary.selection, summary.report
    coverage = selection.coverage
    for fault in selection.faults:
        yield f"ERROR  {_where(fault.path, fault.line)}: {fault.message}"
    yield from (f"Note: {note}" for note in selection.notes)
    yield f"Cases: {len(selection.cases)} for {count(len({c.skill for c in selection.cases}), 'skill')}"
    if coverage.total:
        share = _percent(coverage.percent)
        yield f"Coverage: {coverage.covered}/{coverage.total} skills have evals ({share})"
    if coverage.percent < summary.coverage_threshold:
        yield from (f"  no evals: {shown(skill.folder)}" for skill in coverage.missing)
        yield "Draft queries with --suggest SKILL, or lower --coverage-threshold to run the cases that exist."
    yield ""
    if summary.dry_run and summary.plan and summary.plan.cases:
        yield from _plan_lines(summary.plan)
    for result in report.results:
        if result.outcome != "pass" or result.flaky:
            yield f"{'FLAKY' if result.outcome == 'pass' else result.outcome.upper()}  {title(result.case)}"
            yield f"  {_where(result.case.path, result.case.line)}: {explain(result)}"
            yield ""
    if rows := score_rows(report):
        yield from aligned(rows)
        yield ""
    yield from totals(summary)


def _plan_lines(plan: Plan) -> Iterator[str]:
    yield from (f"{'reuse' if case in plan.reused else 'run':5}  {title(case)}" for case in plan.cases)
    estimate = plan.estimate()
    yield ""
    yield (
        f"Estimated cost: ${estimate.cost_usd:.2f} for {count(estimate.requests, 'request')} to "
        f"{plan.options.model}, or up to ${estimate.max_cost_usd:.2f} if every case takes all its turns"
    )


def totals(summary: Summary) -> Iterator[str]:
    report, spend = summary.report, summary.report.spend
    for taken in report.taken():
        yield f"{taken.by} takes {count(taken.count, 'prompt')} from {taken.skill}"
    if report.results:
        yield (
            f"Results: {report.count('pass')} passed ({sum(r.cached for r in report.results)} reused), "
            f"{report.count('fail')} failed, {count(report.count('error'), 'error')}, "
            f"{sum(r.flaky for r in report.results)} flaky"
        )
        yield (
            f"Tokens: {spend.input_tokens:,} in, {spend.cache_write_tokens:,} cache write, "
            f"{spend.cache_read_tokens:,} cache read, {spend.output_tokens:,} out. "
            f"Cost: {spend}"
        )
    status, reason = summary.verdict()
    yield f"{_VERDICTS[status]}: {reason}"


def score_rows(report: Report) -> list[list[str]]:
    rows = [
        [
            score.skill,
            "-"
            if score.recall is None
            else f"{score.triggered}/{score.positives} ({_percent(score.recall)})",
            f"{score.false_triggers}/{score.negatives}" if score.negatives else "-",
        ]
        for score in report.scores()
    ]
    return rows and [["Skill", "Recall", "False triggers"], *rows]


def title(case: Case) -> str:
    return f'{case.skill} should {"" if case.should_trigger else "not "}trigger on "{case.query}"'


def explain(result: Result) -> str:
    runs = f"{result.passes} of {result.runs} runs passed." if result.runs > 1 else ""
    flaky = "Flaky: it has both passed and failed on the same inputs." if result.flaky else ""
    return " ".join(filter(None, [result.message, runs, flaky]))


def _where(path: str, line: int) -> str:
    return f"{shown(path)}:{line}"


def _percent(value: float) -> str:
    # Rounded down, so that 94.99 never reads as "95% is below 95%".
    return f"{int(round(value * 10, 6)) / 10:g}%"
