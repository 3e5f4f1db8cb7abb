"""What the project's files declare about the agents that ran in it."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from skillhone.base.paths import relative
from skillhone.claude.disk import scopes
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.walk import config_folder
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.references import look_up
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.tool_lists import split_tools
from skillhone.lint.config import Config
from skillhone.lint.findings import Finding
from skillhone.lint.linter import Linter
from skillhone.syntax.document import strings
from skillhone.transcripts import contracts, dag

_INDICATORS = {
    "web": r"package\.json|.*\.[jt]s",
    "docker": "Dockerfile",
    "python": r"requirements\.txt|.*\.py",
}


class Declared(NamedTuple):
    component: Component
    # As reports show it.
    path: str
    role: str
    handoffs: list[contracts.Handoff]
    artifacts: list[str]
    preloads: list[str]
    links: dag.Links
    # Whether it keeps a log, or its file shows a header such as `## [title]`.
    needs_header: bool


def _is_for_people(file: File) -> bool:
    """A template or a page of notes that is kept among the agents."""
    name = os.path.basename(file.path).removesuffix(".md")
    is_template = name.endswith(".template") or name.startswith("_template")
    return file.kind == "agent" and (is_template or (name.isupper() and not file.fields))


class Lookup:
    """Finds a skill's or an agent's file by the name that a transcript uses."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.projects = workspace.projects_around(workspace.root)
        self._session = Setup([scopes.Project(workspace, config_folder()), *self.projects])

    def find(self, name: str, *, agent: bool = False) -> Component | None:
        found = self._session.find(name, agent=agent)
        # Only now, as finding the plugins walks the whole tree.
        return found or (self._plugins.find(name, agent=agent) if ":" in name else None)

    def shown(self, path: str) -> str:
        return relative(path, self.workspace.root)

    @cached_property
    def _plugins(self) -> Setup:
        return Setup(self.workspace.plugins)


class Project:
    """The pipeline is made of the project's own agents, and of those of any plugin whose agents ran."""

    def __init__(self, workspace: Workspace, config: Config, spawned: Iterable[str]) -> None:
        self.root = workspace.root
        self.config = config
        self.lookup = Lookup(workspace)
        ran = [agent for name in sorted(set(spawned)) if (agent := self.lookup.find(name, agent=True))]
        pipeline = [*self.lookup.projects, *dict.fromkeys(agent.scope for agent in ran if agent.in_plugin)]
        self.files = [file for scope in pipeline for file in scope.files.values() if not _is_for_people(file)]
        self.agent_files = [
            file for file in self.files if isinstance(file, Component) and file.kind == "agent"
        ]
        agents = {agent.qualified_name: agent for agent in [*reversed(self.agent_files), *ran]}
        # Inside a plugin, an agent may be named without the prefix.
        spellings = {agent.name: name for name, agent in agents.items()} | {name: name for name in agents}
        self.agents = {name: self._discover(agents[name], spellings) for name in sorted(agents)}
        self.dag_shape = dag.shape({name: agent.links for name, agent in self.agents.items()})
        names = workspace.files.folder(self.root).files
        self.types = [
            kind
            for kind, pattern in _INDICATORS.items()
            if any(re.fullmatch(pattern, name) for name in names)
        ]

    @cached_property
    def findings(self) -> list[Finding]:
        return Linter(self.lookup.workspace, self.config).check(self.files)

    def _discover(self, agent: Component, spellings: dict[str, str]) -> Declared:
        preloads = [name for _, text in strings(agent.document, "skills") for name in split_tools(text)]
        artifacts = contracts.declared_artifacts(agent.body)
        needs_header = "## [" in agent.body
        for name in dict.fromkeys([*preloads, *re.findall(r"(?<![\w:-])[\w:-]*-log(?![\w-])", agent.body)]):
            if name.endswith("-log") and (
                skill := look_up(agent, name, agent=False) or self.lookup.find(name)
            ):
                artifacts += contracts.log_artifacts(skill.body)
                needs_header = True
        handoffs = contracts.handoffs(agent.body)
        links = dag.links(agent.qualified_name, agent.description, agent.body, spellings)
        role = contracts.role(agent.name, handoffs)
        return Declared(
            agent,
            self.lookup.shown(agent.path),
            role,
            handoffs,
            [*dict.fromkeys(artifacts)],
            preloads,
            links,
            needs_header,
        )
