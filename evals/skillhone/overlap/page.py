"""A report as one HTML page, with no script and nothing to fetch."""

from collections.abc import Iterable
from pathlib import Path

import jinja2

from skillhone.lint.wording import count
from skillhone.overlap.catalog import Skill
from skillhone.overlap.report import Finding, Report, clusters
from skillhone.overlap.words import marked

# A browser slows down on more, and nobody reads them.
_PAIRS_SHOWN = 1000


def page(report: Report, skills: Iterable[Skill]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(
        report=report,
        skills={skill.folder: skill for skill in skills},
        clusters=[(_members(found), found) for found in clusters(report.findings[:_PAIRS_SHOWN])],
        left_out=max(len(report.findings) - _PAIRS_SHOWN, 0),
        marked=marked,
        count=count,
    )


def _members(findings: list[Finding]) -> list[str]:
    return list(dict.fromkeys(folder for it in findings for folder in (it.skill_a, it.skill_b)))
