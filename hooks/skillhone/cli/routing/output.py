"""What `skillhone routing` has to say, and its text format."""

from collections.abc import Iterator

from skillhone.base.escape import for_terminal
from skillhone.base.wording import count, excerpt
from skillhone.cli.project import shown
from skillhone.cli.style import paint
from skillhone.jobs.layout import aligned, budget
from skillhone.routing.job import Job
from skillhone.routing.results import Case, Result, RoutingReport, percent

_STYLES = {
    "PASSED": "good",
    "FAIL": "error",
    "FAILED": "error",
    "ERROR": "warning",
    "FLAKY": "warning",
    "FIXED": "good",
    "BROKEN": "error",
}
_LINE_CHARACTERS = 400  # The JSON has the whole line.
_VERDICTS = ("PASSED", "FAILED", "INCOMPLETE")


def as_text(job: Job, colour: bool = False) -> str:
    def painted(line: str) -> str:
        word = line.partition(" ")[0].rstrip(":")
        return paint(word, _STYLES[word]) + line[len(word) :] if word in _STYLES else line

    lines = map(for_terminal, _text_lines(job))
    return "\n".join(map(painted, lines) if colour else lines)


def _text_lines(job: Job) -> Iterator[str]:
    selection, report = job.selection, job.report
    if is_open(job) and report.complete and report.results:
        for result in report.results:
            yield result.message
            yield from evidence(result)
        yield f"Cost: {report.spend}"
        return
    coverage = selection.coverage
    for problem in selection.problems:
        yield f"ERROR  {_where(problem.path, problem.line)}: {problem.message}"
    yield from (f"Note: {note}" for note in selection.notes)
    yield f"Cases: {len(selection.cases)} for {count(len({case.skill for case in selection.cases}), 'skill')}"
    if coverage.total:
        share = percent(coverage.percent)
        yield f"Coverage: {coverage.covered}/{coverage.total} skills have evals ({share})"
    if coverage.percent < job.coverage_threshold:
        yield from (f"  no evals: {shown(skill.folder)}" for skill in coverage.missing)
        yield "Draft queries with --suggest, or lower --coverage-threshold to run the cases that exist."
    yield ""
    if job.step == "plan" and selection.cases:
        yield from _plan_lines(job)
    for result in filter(is_notable, report.results):
        yield f"{_label(result)}  {title(result.case)}"
        if result.change != "fixed":
            yield f"  {_where(result.case.path, result.case.line)}: {explain(result)}"
        yield from evidence(result)
        yield ""
    if rows := score_rows(report):
        yield from aligned(rows)
        yield ""
    yield from prompts_taken(report)
    yield from totals(job)


def is_open(job: Job) -> bool:
    """Whether it only asks what Claude picks."""
    return any(not case.skill for case in job.selection.cases)


def is_notable(result: Result) -> bool:
    return result.outcome != "pass" or result.flaky or bool(result.change)


def evidence(result: Result) -> list[str]:
    reply = [f"  Reply:   {result.reply}"] if result.reply else []
    return reply + [
        f"  Listed:  {excerpt(line.removeprefix('- '), _LINE_CHARACTERS)}" for line in result.listed
    ]


def _label(result: Result) -> str:
    return (result.change or ("flaky" if result.outcome == "pass" else result.outcome)).upper()


def _plan_lines(job: Job) -> Iterator[str]:
    plan = job.plan
    yield from (f"{'reuse' if case in plan.reused else 'run':5}  {title(case)}" for case in plan.cases)
    yield ""
    yield from estimate_lines(job)


def estimate_lines(job: Job) -> Iterator[str]:
    plan, estimate = job.plan, job.estimate
    yield (
        f"Estimated cost: {budget(estimate.cost_usd)} for {count(estimate.requests, 'request')} to "
        f"{plan.options.model}, or up to {budget(estimate.max_cost_usd)} if every case takes all its turns"
    )
    if not plan.options.has_price:
        yield "That model has no known price, so it is counted as Sonnet. Set `prices` in skillhone.toml."
    yield f"The run would stop at {budget(job.spending.limit_usd)}"


def prompts_taken(report: RoutingReport) -> list[str]:
    return [f"{taken.by} takes {count(taken.count, 'prompt')} from {taken.skill}" for taken in report.taken()]


def totals(job: Job) -> Iterator[str]:
    report, spend = job.report, job.report.spend
    if job.earlier is not None and report.results:
        yield f"Changes: {len(report.changed('fixed'))} fixed, {len(report.changed('broken'))} broken"
    if report.results:
        reused = sum(result.cached for result in report.results)
        yield (
            f"Results: {report.count('pass')} passed ({reused} reused), "
            f"{report.count('fail')} failed, {count(report.count('error'), 'error')}, "
            f"{sum(result.flaky for result in report.results)} flaky"
        )
    if report.results or spend.cost_usd:
        yield (
            f"Tokens: {spend.input_tokens:,} in, {spend.cache_write_tokens:,} cache write, "
            f"{spend.cache_read_tokens:,} cache read, {spend.output_tokens:,} out. "
            f"Cost: {spend}"
        )
    status, reason = job.verdict()
    yield f"{'DRY RUN' if job.step == 'plan' and not status else _VERDICTS[status]}: {reason}"


def score_rows(report: RoutingReport) -> list[list[str]]:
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
    if not case.skill:
        return f'"{case.query}"'
    return f'{case.skill} should {"" if case.should_trigger else "not "}trigger on "{case.query}"'


def explain(result: Result) -> str:
    runs = f"{result.passes} of {result.runs} runs passed." if result.runs > 1 else ""
    flaky = "Flaky: it has both passed and failed on the same inputs." if result.flaky else ""
    return " ".join(filter(None, [result.message, runs, flaky]))


def _where(path: str, line: int) -> str:
    return f"{shown(path)}:{line}"
