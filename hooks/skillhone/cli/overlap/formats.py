"""An overlap plan or report, for a terminal, for CI and for a comment on GitHub."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from skillhone.base.escape import for_markdown, for_terminal
from skillhone.base.wording import count, excerpt
from skillhone.cli.style import paint
from skillhone.jobs.layout import cut, markdown_row, markdown_table
from skillhone.overlap.report import Finding, OverlapReport, coverage, not_judged, summary

if TYPE_CHECKING:
    from skillhone.overlap.plan import Plan

_CELL_LENGTH = 400
_ROWS_IN_VIEW = 10
_STYLES = {"high": "error", "medium": "warning", "low": "info"}
_TABLE_HEAD = markdown_table([("Severity", "Skill", "Conflicts With", "Recommendation")])


def plan_as_json(plan: Plan, *, with_text: bool) -> dict[str, object]:
    fields: dict[str, object] = {
        "pairs": [[pair.a.folder, pair.b.folder] for pair in plan.pairs_to_send],
        "pairs_possible": plan.catalog.pairs_possible,
        "requests": len(plan.requests),
        "input_tokens": plan.input_tokens,
        "pairs_cached": len(plan.known),
        "model": plan.model,
        "estimated_cost_usd": round(plan.estimated_cost_usd, 4),
        "max_cost_usd": plan.limit_usd,
    }
    if with_text:
        questions = [request.question for request in plan.requests]
        fields["texts"] = [{"system": question.instructions, "user": question.text} for question in questions]
    return fields


def as_text(report: OverlapReport, limit: int) -> str:
    shown = report.findings[: limit or None]
    lines = [line for finding in shown for line in _paragraph(finding, report.offline)]
    if left_out := len(report.findings) - len(shown):
        lines += [f"{left_out:,} more; --limit 0 lists them all.", ""]
    lines.append(for_terminal(summary(report)))
    if report.failures:
        lines.append("If a pair is meant to overlap, add it to `intended-overlaps` in skillhone.toml.")
    return "\n".join(lines)


def as_junit(report: OverlapReport) -> str:
    """Each pair that fails the run or was not judged. With none, the scan is the one test."""
    from skillhone.cli.junit import Test, junit

    tests = [Test(pair.skill_a, pair.skill_b, None, "error", pair.reason) for pair in report.not_judged]
    for found in report.failures:
        message = f"{found.severity}: {found.functional_summary} {found.recommendation}"
        tests.append(Test(found.skill_a, found.skill_b, None, "failure", message))
    return junit("skillhone overlap", tests or [Test("skillhone", "overlap", None)])


def as_markdown(report: OverlapReport) -> str:
    lines = [
        "## Skill Overlap Report",
        f"Skills analyzed: {report.total_skills_analyzed} | New skills: {report.new_skills_checked} | "
        f"Findings: {report.total_findings}",
        "",
    ]
    for line in not_judged(report):
        lines += [f"**Incomplete.** {for_markdown(excerpt(line, _CELL_LENGTH))}", ""]
    if report.offline:
        lines += ["Ranked by wording alone: no model has judged these skills.", ""]
    else:
        lines += [for_markdown(coverage(report)), ""]
    if report.left_out:
        lines += [f"{count(len(report.left_out), 'skill')} could not be read.", ""]
    if report.findings:
        lines += _tables(report)
    elif not report.not_judged:
        lines.append("No similar skills found." if report.offline else "No functional overlaps detected.")
    return "\n".join(lines).rstrip()


def _paragraph(finding: Finding, offline: bool) -> Iterator[str]:
    advisory = offline and finding.severity == "low"
    label = f"{finding.similarity:.2f}" if advisory else finding.severity
    details = [_shared(finding)] if advisory else [finding.functional_summary, finding.recommendation]
    yield paint(f"{label:<8}", _STYLES[finding.severity]) + for_terminal(finding.skill_a)
    yield from (f"{'':8}{for_terminal(line)}" for line in (finding.skill_b, *details))
    yield ""


def _tables(report: OverlapReport) -> list[str]:
    rows, remark = cut([_row(finding, report.offline) for finding in report.findings])
    lines = [*_TABLE_HEAD, *rows[:_ROWS_IN_VIEW], ""]
    if folded := rows[_ROWS_IN_VIEW:]:
        title = count(len(folded), "more finding")
        lines += [f"<details><summary>{title}</summary>", "", *_TABLE_HEAD, *folded, "", "</details>", ""]
    return [*lines, remark]


def _row(finding: Finding, offline: bool) -> str:
    advice = finding.recommendation
    if offline and finding.severity == "low":
        advice = f"Similarity {finding.similarity:.2f}; {_shared(finding)}"
    cells = (finding.severity.upper(), finding.skill_a, finding.skill_b, advice)
    return markdown_row(excerpt(cell, _CELL_LENGTH) for cell in cells)


def _shared(finding: Finding) -> str:
    return "shared words: " + ", ".join(finding.shared_words)
