"""A worker's own copy of one of the editor's folders."""

import os
from collections.abc import Callable

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import ancestors, is_inside
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.files import Files
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.config import Config
from skillhone.lint.config_search import load_config
from skillhone.lint.eval_queries import eval_files
from skillhone.routing.cases import skills_at
from skillhone.server.jobs.messages import Place, Snapshot, Target


class Project:
    def __init__(self, snapshot: Snapshot, config: Config | None = None) -> None:
        self.snapshot = snapshot
        self.root = snapshot.root
        self.config = config or load_config(self.root, with_baseline=False)
        self.workspace = Workspace(self.root, snapshot.overlay, self.config.exclusion)

    def edit(self, snapshot: Snapshot) -> None:
        """Takes the buffers of a later snapshot."""
        before, self.snapshot = self.snapshot.overlay, snapshot
        for path in before.keys() | snapshot.overlay.keys():
            if before.get(path) != snapshot.overlay.get(path):
                self.workspace.edit(path, snapshot.overlay.get(path))

    def is_open(self, path: str) -> bool:
        return path in self.snapshot.overlay

    def open_components(self, kind: str) -> list[Component]:
        found = map(self.workspace.component, self.snapshot.overlay)
        return [
            component
            for component in found
            if component and component.kind == kind and not component.misplaced
        ]

    def skills(self) -> list[Component]:
        if self.snapshot.walks:
            for other in (*self.workspace.agents, *self.workspace.commands):
                other.release()  # Discovery read them, and the long-lived reader has no use for their text.
            return [skill for skill in self.workspace.skills if not skill.misplaced]
        found = (skills_at(self.workspace, path) for path in self.snapshot.overlay)
        return list(dict.fromkeys(skill for skills in found for skill in skills))

    def agents_with_evals(self) -> list[Component]:
        agents = self.workspace.agents if self.snapshot.walks else self.open_components("agent")
        return [agent for agent in agents if not agent.misplaced and eval_files(agent)]

    def skills_of(self, target: Target) -> list[Component]:
        if skills := self._among(self.skills, target):
            return skills
        raise SkillhoneError("there is no skill here. Open a SKILL.md or its evals first.")

    def subjects_of(self, target: Target) -> list[Component]:
        """The skills and agents whose routing is meant."""
        agent = self.workspace.component(target.path)
        if agent and agent.kind == "agent" and not target.scope:
            return [agent]
        subjects = self._among(lambda: self.skills() + self.agents_with_evals(), target)
        return subjects or self.skills_of(target)

    def subject_of(self, target: Target) -> Component:
        subject, *others = self.subjects_of(target)
        if others:
            raise SkillhoneError("open the skill or the agent that this is for first.")
        return subject

    def _among(self, everyone: Callable[[], list[Component]], target: Target) -> list[Component]:
        """From any file in a skill's folder, that skill. From an eval file elsewhere, those it is about."""
        if target.scope == "workspace" or target.path == self.root:
            return everyone()
        if target.scope == "plugin":
            owners = self.workspace.owners(os.path.dirname(target.path))
            return [subject for subject in everyone() if subject.scope in owners]
        if os.path.isdir(target.path):
            return skills_at(self.workspace, target.path)
        for folder in ancestors(target.path):
            skill = self.workspace.component(os.path.join(folder, "SKILL.md"))
            if is_inside(folder, self.root) and skill and skill.kind == "skill" and not skill.misplaced:
                return [skill]
        document = self.workspace.files.document(target.path)
        return [subject for subject in everyone() if document in eval_files(subject)]

    def unsaved_note(self) -> list[str]:
        disk, files = Files(), self.workspace.files
        paths = filter(self.workspace.file, self.snapshot.overlay)
        differs = any(disk.document(path).text.split() != files.document(path).text.split() for path in paths)
        return ["Unsaved text is used."] if differs else []


def description_of(component: Component) -> Place:
    return Place.of(component.document, ("description",))
