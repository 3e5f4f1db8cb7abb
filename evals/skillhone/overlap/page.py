"""A report as one HTML page, with no script and nothing to fetch."""

from collections.abc import Iterable

from skillhone.base.wording import count
from skillhone.jobs.pages import render
from skillhone.overlap.catalog import Skill
from skillhone.overlap.report import Finding, Report, clusters
from skillhone.overlap.words import marked

# A browser slows down on more, and nobody reads them.
_PAIRS_SHOWN = 1000


def page(report: Report, skills: Iterable[Skill]) -> str:
    return render(
        "skillhone.overlap",
        {},
        report=report,
        skills={skill.folder: skill for skill in skills},
        clusters=[(_members(found), found) for found in clusters(report.findings[:_PAIRS_SHOWN])],
        left_out=max(len(report.findings) - _PAIRS_SHOWN, 0),
        marked=marked,
        count=count,
    )


def _members(findings: list[Finding]) -> list[str]:
    return list(dict.fromkeys(folder for it in findings for folder in (it.skill_a, it.skill_b)))
