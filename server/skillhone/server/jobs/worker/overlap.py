"""Overlap: has the model judge it, marks its saved findings, and hints at it while a description is typed."""

import os
from collections.abc import Iterator

from skillhone.base.limits import MAX_SHOWN
from skillhone.base.wording import listed
from skillhone.claude.disk.components import Component
from skillhone.jobs import extra
from skillhone.overlap import saved
from skillhone.overlap.catalog import Skill, load_catalog, read_skill
from skillhone.overlap.index import Index
from skillhone.overlap.plan import make_plan
from skillhone.overlap.report import not_judged, summary
from skillhone.server.jobs.messages import Mark, Outcome, Place, Snapshot, Target
from skillhone.server.jobs.worker.editor import Editor
from skillhone.server.jobs.worker.project import Project, description_of

# Between one skill's name and description, and all of another skill.
_VERY_SIMILAR = 0.4


async def run(editor: Editor, snapshot: Snapshot, target: Target) -> Outcome:
    from skillhone.overlap import driver

    project = Project(snapshot)
    skills, chosen = project.skills(), project.skills_of(target)
    new = None if chosen == skills else chosen
    plan = make_plan(load_catalog(skills, project.config, project.root, new=new, for_judge=True))
    if plan.requests:
        extra.bundled_claude()
        await editor.confirm("Overlap", [driver.describe(plan), *project.unsaved_note()])
    report = await driver.run(plan, editor.progress)
    if report.not_judged:
        return Outcome("error", not_judged(report)[0])
    return Outcome("failed" if report.failures else "passed", summary(report))


class Neighbours:
    """A folder's skills as they were at a pause in the typing. It answers for later text too."""

    def __init__(self, project: Project, index: Index | None) -> None:
        """An index is slow to build, so an earlier one is kept if it lacks only the edits to one skill."""
        skills = project.skills()
        self._scopes: dict[str, str] = {}
        self._places: dict[str, Place] = {}
        self._catalog = load_catalog(self._visit(project, skills), project.config, project.root)
        # What the judge saw takes longer to read, and is needed only to tell whether a finding is stale.
        paths = saved.paths_with_findings(self._catalog.skills)
        with_findings = self._visit(project, [skill for skill in skills if skill.path in paths])
        judged = load_catalog(with_findings, project.config, project.root, for_judge=True)
        self._judged = {skill.path: saved.load(skill, judged) for skill in judged.skills}
        if not index or len({skill.path for skill in {*index.skills} ^ {*self._catalog.skills}}) > 1:
            index = Index(self._catalog.skills)
        self.index = index

    def _visit(self, project: Project, skills: list[Component]) -> Iterator[Component]:
        """Each skill's text is let go before the next is read, since the server holds them all already."""
        for skill in skills:
            yield skill
            self._scopes[skill.path], self._places[skill.path] = skill.scope.root, description_of(skill)
            if not project.is_open(skill.path):
                skill.release()

    def marks(self) -> list[Mark]:
        return [
            Mark(
                self._places[path],
                "overlap",
                f"overlap-{finding.severity}",
                "Information" if finding.severity == "low" else "Warning",
                f"Overlaps with {other.qualified_name}. "
                f"{finding.functional_summary} {finding.recommendation}",
                stale,
                (self._places[other.path], f"{other.qualified_name}: {finding.explanation}"),
            )
            for path, findings in self._judged.items()
            for other, finding, _, _, stale in findings
        ]

    def count_similar(self, project: Project, component: Component) -> int:
        """Those with similar words, and those that the model found to overlap."""
        similar = self._similar(read_skill(component, project.root), self.index.worth_a_look)
        return len({other.path for other in similar} | self._overlapping(component))

    def hint(self, project: Project, component: Component) -> Mark | None:
        skill = read_skill(component, project.root)._replace(body="")
        if not skill.description:
            return None
        judged = self._overlapping(component)
        for other in self._similar(skill, _VERY_SIMILAR):
            if self._scopes[other.path] != component.scope.root and other.path not in judged:
                words = listed(self.index.shared_words(skill, other, 4))
                message = f"Very similar to {other.qualified_name}: both have {words}."
                link = (self._places[other.path], other.qualified_name)
                return Mark(
                    description_of(component), "overlap", "similar-skill", "Hint", message, related=link
                )
        return None

    def _overlapping(self, component: Component) -> set[str]:
        return {found.other.path for found in self._judged.get(component.path, ()) if not found.stale}

    def _similar(self, skill: Skill, at_least: float) -> list[Skill]:
        """The index may be behind on one of them, so each is tried again as it is now."""
        return [
            other
            for other, _ in self.index.similar(skill, MAX_SHOWN, at_least)
            if (now := self._catalog.by_path.get(other.path)) and not self._catalog.is_intended(skill, now)
            if now == other or self.index.similarity(skill, now) >= at_least
            if os.path.realpath(other.path) != os.path.realpath(skill.path)
        ]
