"""A report as one HTML page, with no script and nothing to fetch."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from skillhone.base.wording import count, excerpt
from skillhone.jobs.pages import render
from skillhone.overlap.catalog import Skill
from skillhone.overlap.clusters import clusters
from skillhone.overlap.report import OverlapReport, not_judged, summary
from skillhone.overlap.words import marked

# A browser slows down on more, and nobody reads them.
_PAIRS_SHOWN = 1000


def page(report: OverlapReport, skills: Sequence[Skill]) -> str:
    shown = report.findings[:_PAIRS_SHOWN]
    uses = Counter(skill.qualified_name for skill in skills)
    return render(
        "skillhone.overlap",
        {},
        report=report,
        title=_title(report),
        summary=summary(report),
        not_judged=not_judged(report),
        skills={skill.folder: skill for skill in skills},
        # Namesakes go by their folders.
        names={skill.folder: skill.qualified_name for skill in skills if uses[skill.qualified_name] == 1},
        by_plugin=_by_plugin,
        shown=len(shown),
        clusters=clusters(shown),
        marked=marked,
        count=count,
        excerpt=excerpt,
    )


def _title(report: OverlapReport) -> str:
    kind = "similar pair" if report.offline else "overlapping pair"
    found = f"{count(report.total_findings, kind)} among {count(report.total_skills_analyzed, 'skill')}"
    return f"Incomplete: {found} so far" if report.not_judged else found


def _by_plugin(members: list[str], skills: dict[str, Skill]) -> dict[str, list[str]]:
    """The members' names under their plugins' prefixes, which are long and often the same."""
    names = defaultdict(list)
    for folder in members:
        plugin, colon, name = skills[folder].qualified_name.rpartition(":")
        names[plugin + colon].append(name)
    return names
