"""What `skillhone routing` has to say, and its text format."""

import json
from collections.abc import Iterator

from skillhone.base.escape import for_terminal
from skillhone.base.wording import count
from skillhone.cli.project import shown
from skillhone.cli.style import paint
from skillhone.jobs.layout import aligned, dollars
from skillhone.lint.eval_queries import Addition
from skillhone.routing.job import Job
from skillhone.routing.plan import Plan
from skillhone.routing.results import Case, Report, Result, percent

_STYLES = {"PASSED": "good", "FAIL": "error", "FAILED": "error", "ERROR": "warning", "FLAKY": "warning"}
_VERDICTS = ("PASSED", "FAILED", "INCOMPLETE")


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


def as_text(job: Job, colour: bool = False) -> str:
    def painted(line: str) -> str:
        word = line.partition(" ")[0].rstrip(":")
        return paint(word, _STYLES[word]) + line[len(word) :] if word in _STYLES else line

    lines = map(for_terminal, _text_lines(job))
    return "\n".join(map(painted, lines) if colour else lines)


def _text_lines(job: Job) -> Iterator[str]:
    selection, report = job.selection, job.report
    coverage = selection.coverage
    for fault in selection.faults:
        yield f"ERROR  {_where(fault.path, fault.line)}: {fault.message}"
    yield from (f"Note: {note}" for note in selection.notes)
    yield f"Cases: {len(selection.cases)} for {count(len({c.skill for c in selection.cases}), 'skill')}"
    if coverage.total:
        share = percent(coverage.percent)
        yield f"Coverage: {coverage.covered}/{coverage.total} skills have evals ({share})"
    if coverage.percent < job.coverage_threshold:
        yield from (f"  no evals: {shown(skill.folder)}" for skill in coverage.missing)
        yield "Draft queries with --suggest SKILL, or lower --coverage-threshold to run the cases that exist."
    yield ""
    if job.dry_run and job.plan and job.plan.cases:
        yield from _plan_lines(job.plan)
    for result in report.results:
        if result.outcome != "pass" or result.flaky:
            yield f"{'FLAKY' if result.outcome == 'pass' else result.outcome.upper()}  {title(result.case)}"
            yield f"  {_where(result.case.path, result.case.line)}: {explain(result)}"
            yield ""
    if rows := score_rows(report):
        yield from aligned(rows)
        yield ""
    yield from totals(job)


def _plan_lines(plan: Plan) -> Iterator[str]:
    yield from (f"{'reuse' if case in plan.reused else 'run':5}  {title(case)}" for case in plan.cases)
    estimate = plan.estimate()
    yield ""
    yield (
        f"Estimated cost: ${estimate.cost_usd:.2f} for {count(estimate.requests, 'request')} to "
        f"{plan.options.model}, or up to ${estimate.max_cost_usd:.2f} if every case takes all its turns"
    )


def totals(job: Job) -> Iterator[str]:
    report, spend = job.report, job.report.spend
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
    status, reason = job.verdict()
    yield f"{_VERDICTS[status]}: {reason}"


def score_rows(report: Report) -> list[list[str]]:
    rows = [
        [
            score.skill,
            "-" if score.recall is None else f"{score.triggered}/{score.positives} ({percent(score.recall)})",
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
