"""The result of a run. It has the keys of cme's report, and some more."""

from __future__ import annotations

from collections import Counter
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal

import msgspec

from skillhone.base.wording import count
from skillhone.jobs.layout import spent
from skillhone.overlap.catalog import Catalog
from skillhone.overlap.index import Index
from skillhone.overlap.prompt import Severity, Verdict
from skillhone.overlap.shortlist import Pair, shortlist
from skillhone.overlap.verdicts import Verdicts

if TYPE_CHECKING:
    from skillhone.jobs.spending import Spend
    from skillhone.overlap.plan import Plan

SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")

_REASONS_SHOWN = 3
_SAME_DESCRIPTION = Verdict(
    "high",
    "The descriptions are identical.",
    "Claude has only the names to tell these skills apart.",
    "Remove one, or say in each description what only that skill does.",
)
_SIMILAR_WORDING = Verdict(
    "low",
    "The wording is similar.",
    "No model has judged whether they do the same job.",
    "Check that each description says what sets its skill apart.",
)


class Finding(msgspec.Struct):
    skill_a: str
    skill_b: str
    functional_summary: str
    shared_tools: list[str]
    severity: Severity
    recommendation: str
    explanation: str
    similarity: float
    shared_words: list[str]


class NotJudged(msgspec.Struct):
    skill_a: str
    skill_b: str
    reason: str


class LeftOut(msgspec.Struct):
    path: str
    reason: str


class OverlapReport(msgspec.Struct, kw_only=True):
    format_version: int = 1
    timestamp: str
    model_used: str = "offline"
    mode: Literal["full-scan", "pr-aware"]
    offline: bool = True
    total_skills_analyzed: int
    new_skills_checked: int
    total_findings: int
    findings: list[Finding]  # The most severe first, then the most similar.
    left_out: list[LeftOut] = []
    pairs_possible: int = 0
    pairs_judged: int = 0
    pairs_cached: int = 0
    not_judged: list[NotJudged] = []
    cost_usd: float = 0
    cost_is_estimate: bool = False

    @property
    def failures(self) -> list[Finding]:
        """Any finding fails a judged full scan. Otherwise only a high one does."""
        if self.mode == "full-scan" and not self.offline:
            return self.findings
        return [finding for finding in self.findings if finding.severity == "high"]


def offline_report(catalog: Catalog) -> OverlapReport:
    index = Index(catalog.skills)
    verdicts: Verdicts = {
        pair: _SAME_DESCRIPTION if pair.same_description else _SIMILAR_WORDING
        for pair in shortlist(catalog, index, offline=True)
    }
    return _report(catalog, index, verdicts)


def judged_report(
    plan: Plan, model: str, verdicts: Verdicts, unjudged: dict[Pair, str], spend: Spend
) -> OverlapReport:
    return msgspec.structs.replace(
        _report(plan.catalog, plan.index, verdicts),
        model_used=model,
        offline=False,
        pairs_judged=len(verdicts),
        pairs_cached=len(plan.known),
        not_judged=[NotJudged(pair.a.folder, pair.b.folder, reason) for pair, reason in unjudged.items()],
        cost_usd=round(spend.cost_usd, 6),
        cost_is_estimate=bool(spend.estimated_usd),
    )


def summary(report: OverlapReport) -> str:
    skills = count(report.total_skills_analyzed, "skill")
    if report.mode == "pr-aware":
        skills = f"{report.new_skills_checked:,} of {skills}"
    if report.left_out:
        skills += f" ({len(report.left_out):,} more could not be read)"
    totals = Counter(finding.severity for finding in report.findings)
    if report.offline:
        return (
            f"Checked {skills} by wording alone: {count(totals['high'], 'pair')} with identical "
            f"descriptions, {count(totals['low'], 'similar pair')} (advisory)."
        )
    findings = ", ".join(f"{totals[severity]:,} {severity}" for severity in SEVERITIES)
    cost = spent(report.cost_usd, report.cost_is_estimate)
    paid = f"{report.pairs_cached:,} came from the cache, and the run cost {cost}."
    return f"Checked {skills}: {findings}. {coverage(report)} {paid}"


def coverage(report: OverlapReport) -> str:
    judged = f"judged {report.pairs_judged:,} of {count(report.pairs_possible, 'possible pair')}"
    if report.pairs_judged + len(report.not_judged) < report.pairs_possible:
        judged += ", chosen by their wording"
    return f"{report.model_used} {judged}."


def not_judged(report: OverlapReport) -> list[str]:
    """A line for each of the commonest reasons."""
    reasons = Counter(pair.reason for pair in report.not_judged).most_common(_REASONS_SHOWN)
    lines = [f"{count(number, 'pair')} not judged: {reason}" for reason, number in reasons]
    if others := len(report.not_judged) - sum(number for _, number in reasons):
        lines.append(f"{count(others, 'pair')} not judged for other reasons")
    return lines


def _report(catalog: Catalog, index: Index, verdicts: Verdicts) -> OverlapReport:
    findings = [
        Finding(
            skill_a=pair.a.folder,
            skill_b=pair.b.folder,
            shared_tools=sorted({*pair.a.tools} & {*pair.b.tools}),
            similarity=pair.similarity,
            shared_words=index.shared_words(pair.a, pair.b),
            **msgspec.structs.asdict(verdict),
        )
        for pair, verdict in verdicts.items()
        if verdict
    ]
    findings.sort(key=lambda it: (SEVERITIES.index(it.severity), -it.similarity, it.skill_a, it.skill_b))
    return OverlapReport(
        timestamp=datetime.now(UTC).isoformat(timespec="seconds"),
        mode="full-scan" if catalog.new is None else "pr-aware",
        total_skills_analyzed=len(catalog.skills),
        new_skills_checked=len(catalog.new or ()),
        total_findings=len(findings),
        findings=findings,
        left_out=[LeftOut(folder, reason) for folder, reason in catalog.left_out.items()],
        pairs_possible=catalog.pairs_possible,
    )
