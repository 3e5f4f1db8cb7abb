"""Reports as text for a terminal, as Markdown for a CI summary, and as JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from skillhone.base.escape import for_markdown, for_terminal
from skillhone.base.redaction import redact
from skillhone.base.wording import count
from skillhone.jobs.layout import aligned, as_comment, bullets, markdown_table, spent
from skillhone.suites.report import FailedGrader, Row, SuiteReport

_HEADER = ("plugin", "case", "with", "without", "delta", "fired")
_EXCERPT_CHARACTERS = 300
_PARTIAL_REASONS = {
    "cost_ceiling": "stopped at the cost ceiling",
    "auth_failed": "stopped: authentication failed",
}


def as_text(reports: list[SuiteReport]) -> str:
    lines = aligned([_HEADER, *_cells(reports)])
    lines += [for_terminal(_cost(report)) for report in reports]
    for title, details in _sections(reports):
        lines += ["", for_terminal(title), *(f"  {for_terminal(detail)}" for detail in details)]
    return "\n".join(lines)


def as_markdown(reports: list[SuiteReport]) -> str:
    return as_comment(*markdown_parts(reports))


def markdown_parts(reports: list[SuiteReport]) -> list[list[str]]:
    """The table, the costs, and what went wrong."""
    lines = []
    for title, details in _sections(reports):
        lines += ["", f"**{for_markdown(title)}**", ""]
        lines += [f"{'  ' if detail.startswith(' ') else ''}- {for_markdown(detail)}" for detail in details]
    return [markdown_table([_HEADER, *_cells(reports)]), bullets(map(_cost, reports)), lines[1:]]


def as_json(reports: list[SuiteReport]) -> str:
    plugins = [
        asdict(report)
        | {"status": report.status, "cost_is_known": report.cost_is_known}
        | {"rows": [asdict(row) | {"delta": row.delta} for row in report.rows]}
        for report in reports
    ]
    return json.dumps({"plugins": plugins}, indent=2)


def describe(grader: FailedGrader) -> list[str]:
    """A line on the failure, and one on its evidence if there is any."""
    aside = "" if grader.scored else " (not scored)"
    why = _excerpt("; ".join(grader.explanations))
    lines = [f"{grader.name}{aside} failed in {grader.failed} of {count(grader.runs, 'run')}: {why}"]
    return [*lines, f"  evidence: {_excerpt(grader.evidence)}"] if grader.evidence else lines


def _cells(reports: list[SuiteReport]) -> Iterator[tuple[str, ...]]:
    for report in reports:
        for row in report.rows:
            yield (
                report.plugin,
                row.case,
                _score(row.score, row, "with"),
                _score(row.score_without, row, "without"),
                "-" if row.delta is None else _number(row.delta),
                "{}/{}".format(*row.fired) if row.fired else "-",
            )


def _score(score: float | None, row: Row, arm: str) -> str:
    if score is None:
        return next((lost.cause.label for lost in row.lost if lost.arm == arm), "-")
    return _number(score)


def _cost(report: SuiteReport) -> str:
    marker = " (partial: cost ceiling or abort)" if report.partial else ""
    cost = f"${_number(report.cost_usd, 6)}" if report.cost_is_known else "unknown"
    if report.cost_is_estimate:
        cost = spent(report.cost_usd, is_estimate=True)
    return f"{report.plugin}: cost {cost}{marker}"


def _sections(reports: list[SuiteReport]) -> Iterator[tuple[str, list[str]]]:
    for report in reports:
        for row in report.rows:
            details = [line for grader in row.failed_graders for line in describe(grader)]
            details += [f"a run was cut short: {_excerpt(error)}" for error in row.cut_short]
            details += describe_lost(row)
            below = (
                f" is below the threshold of {report.threshold:g}" if row.is_below(report.threshold) else ""
            )
            if details or below:
                yield f"{report.plugin}/{row.case}{below}", details
        reason = report.partial_reason
        remarks = [_PARTIAL_REASONS.get(reason, reason)] if reason else []
        if remarks := remarks + report.remarks:
            yield report.plugin, remarks
    if changes := _changes(reports):
        yield "Since the previous results", changes


def describe_lost(row: Row) -> list[str]:
    """A line for each reason that runs of the case were not counted."""
    lines = []
    for cause, lost in {lost.cause: lost for lost in row.lost}.items():
        counts = [
            f"{group.count} of {count(group.runs, 'run')} {group.arm} the plugin"
            for group in row.lost
            if group.cause == cause and group.runs
        ]
        runs = f", {' and '.join(counts)} not counted" if counts else ""
        advice = f" → {cause.advice}" if cause.advice else ""
        lines.append(f"{cause.label}{runs}: {_excerpt(lost.message)}{advice}")
    return lines


def _changes(reports: list[SuiteReport]) -> list[str]:
    compared = [
        (f"{report.plugin}/{row.case}", row.previous_score, row.score)
        for report in reports
        for row in report.rows
        if row.previous_score is not None and row.score is not None
    ]
    changes = [
        f"{name}: {_number(old)} → {_number(new)} ({'+' if new > old else ''}{_number(new - old)})"
        for name, old, new in compared
        if _number(old) != _number(new)
    ]
    return changes or ["no score changed"] if compared else []


def _number(value: float, places: int = 2) -> str:
    """No trailing zeros, and halves go away from zero: 0.125 is 0.13."""
    rounded = round(value * (1 + 1e-12), places) or 0.0
    return f"{rounded:.{places}f}".rstrip("0").rstrip(".")


def _excerpt(text: str) -> str:
    line = " ".join(redact(text).split())
    if len(line) <= _EXCERPT_CHARACTERS:
        return line
    return f"{line[:_EXCERPT_CHARACTERS]}… ({len(text):,} characters)"
