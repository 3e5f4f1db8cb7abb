"""What Claude Code has in effect when it starts in one place. Files only parse; this judges."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside
from skillhone.claude.disk import hooks
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Project, Scope
from skillhone.claude.disk.workflows import workflows_of
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.handlers import Handler
from skillhone.claude.setup.listing import Listing, budget_under
from skillhone.claude.setup.loading import Loading
from skillhone.claude.setup.losses import Loss, scope_loss
from skillhone.claude.setup.settings import Settings, is_skipped
from skillhone.claude.setup.tools import ToolName, scoped_server, server_of, tool_name

if TYPE_CHECKING:
    from skillhone.claude.setup.decisions.policy import Policy


class Setup:
    """Everything is worked out on first use. After an edit, ask for a new one."""

    def __init__(self, scopes: Sequence[Scope], components: Sequence[Component] | None = None) -> None:
        """The personal folder comes first, then the projects from the nearest up, then the plugins.

        `components` stand in for those of the scopes, to tell what would be if they were others.
        """
        self.scopes = scopes
        self._components = components
        self._listings: dict[int, Listing] = {}

    @staticmethod
    def of(subject: File | Scope) -> "Setup":
        """The project, the plugin or the loose folder by itself, unless a command has put it with others."""
        scope = subject.scope if isinstance(subject, File) else subject
        together = scope.workspace.together
        return _shared(scope.workspace, together) if together and scope in together else _alone(scope)

    @staticmethod
    def around(subject: File | Scope) -> "Setup":
        """A session in which it is used: a project loads with the projects above it."""
        scope = subject.scope if isinstance(subject, File) else subject
        if not isinstance(scope, Project) or scope in scope.workspace.together:
            return Setup.of(scope)
        above = scope.workspace.projects_around(os.path.dirname(scope.directory))
        return _shared(scope.workspace, (scope, *above))

    @staticmethod
    def at(workspace: Workspace, folder: str) -> "Setup":
        """A session that is started in this folder."""
        return _shared(workspace, workspace.together or tuple(workspace.projects_around(folder)))

    @cached_property
    def components(self) -> Sequence[Component]:
        if self._components is not None:
            return self._components
        return [component for scope in self.scopes for component in scope.components]

    @cached_property
    def settings(self) -> Settings:
        personal = [scope for scope in self.scopes if scope.is_personal]
        projects = [scope for scope in self.scopes if isinstance(scope, Project) and not scope.is_personal]
        files = [file for scope in (*personal, *projects[:1]) for file in scope.of_kind("settings")]
        # Of the projects further up, only the local file at the repository's top counts.
        for project in projects[1:]:
            if project.directory == project.workspace.repository:
                files += [file for file in project.of_kind("settings") if file.path.endswith(".local.json")]
        files += [
            file for scope in self.scopes if scope.kind == "managed" for file in scope.of_kind("settings")
        ]
        return Settings(files)

    @cached_property
    def loading(self) -> Loading:
        settings = self.settings
        are_off = settings.get("disableWorkflows") or settings.get("enableWorkflows") is False
        if are_off or self._components is not None:
            return Loading(self.components, settings)
        workflows = [workflow for scope in self.scopes for workflow in workflows_of(scope)]
        return Loading([*self.components, *workflows], settings)

    def listing(self, budget: int | None = None) -> Listing:
        """Under this budget, or else the one that the settings give."""
        budget = self._budget if budget is None else budget
        if budget not in self._listings:
            self._listings[budget] = Listing(self.loading, self.settings, budget)
        return self._listings[budget]

    def loss(self, subject: File | Handler) -> Loss | None:
        """Why a file does not load, or a hook never runs."""
        if isinstance(subject, Handler):
            return self._hooks_loss(subject.file) or subject.loss
        if isinstance(subject, Component):
            return self.loading.loss(subject)
        if subject.kind == "settings" and is_skipped(subject):
            return Loss("Claude Code skips this settings file", "file", subject.path)
        return scope_loss(subject.scope)

    def find(self, name: str, *, agent: bool = False) -> Component | None:
        """The agent, or else the skill or command, of that name with its prefix. It may fail to load."""
        return self.loading.find(name, agent=agent)

    def tool(self, name: str) -> ToolName:
        found = tool_name(name)
        if found.kind == "mcp" and (scoped := self._servers.get(server := server_of(name))):
            return ToolName("unscoped", successors=(name.replace(f"mcp__{server}", f"mcp__{scoped}", 1),))
        return found

    def policy(self, mode: str | None = None, inside: Component | None = None) -> "Policy":
        """Under this mode, or else that of the settings; in the main thread, a skill or an agent."""
        from skillhone.claude.setup.decisions.in_effect import policy_of

        return policy_of(self.settings, self.loading, self.directory, mode, inside)

    @cached_property
    def directory(self) -> str:
        """Where Claude Code is started: in the nearest project or, without one, where skillhone is."""
        for scope in self.scopes:
            if isinstance(scope, Project) and not scope.is_personal:
                return scope.directory
        return self.scopes[0].workspace.root if self.scopes else os.getcwd()

    def hook_files(self, inside: Component | None = None) -> list[File]:
        """The files that can bring hooks. A skill or an agent counts only `inside` it."""
        files = [*self.settings.files]
        for scope in self.scopes:
            files += [file for file in scope.files.values() if file.kind in ("plugin", "hooks")]
        return [*files, inside] if inside else files

    def _hooks_loss(self, file: File) -> Loss | None:
        """Why none of the file's hooks load."""
        if file.kind == "settings" and (loss := self.loss(file)):
            return loss
        if file.kind == "hooks" and file.document.bom:
            return Loss("the file starts with a byte-order mark", "hooks", file.path)
        if file.kind == "hooks" and not isinstance(file.fields.get("description", ""), str):
            return Loss("the file's `description` is not a string", "hooks", file.path)
        if file.kind != "marketplace" and hooks.breaks_guard(file):
            return Loss("a hook for a guard event in this file is invalid", "hooks", file.path)
        switches = self.settings.all("disableAllHooks")
        if file.scope.kind == "managed":
            switches = [switch for switch in switches if switch.file.scope is file.scope]
        elif self.settings.is_locked("allowManagedHooksOnly"):
            return Loss("managed settings allow only their own hooks", "hooks", self.settings.files[-1].path)
        if switches and switches[-1].value:
            return self.loss(file) or Loss("`disableAllHooks` is on", "hooks", switches[-1].file.path)
        return self.loss(file)

    @cached_property
    def _budget(self) -> int:
        return budget_under(self.settings)

    @cached_property
    def _servers(self) -> dict[str, str]:
        """From the bare name of each plugin's server to the name in its tools."""
        plugins = (scope for scope in self.scopes if isinstance(scope, Plugin))
        return {server: scoped_server(plugin.name, server) for plugin in plugins for server in plugin.servers}


def loss_of(subject: File | Handler) -> Loss | None:
    """Why it does not load in its own project or plugin."""
    return Setup.of(subject.file if isinstance(subject, Handler) else subject).loss(subject)


def unlisted(component: Component) -> Loss | None:
    """Why the model is not told of it there, although it loads."""
    return Setup.of(component).loading.unlisted(component)


def line_of(component: Component) -> str | None:
    """The line that the model is given for it there, budget aside."""
    return Setup.of(component).listing().full_line(component)


def rivals(scope: Scope, within: str | None = None) -> tuple[Scope, ...]:
    """The scopes that load with this one: a plugin meets the rest of its marketplace, `within` a folder."""
    if not isinstance(scope, Plugin):
        return (scope,)
    workspace, marketplace = scope.workspace, scope.marketplace
    found: list[Scope] = [plugin for plugin in workspace.plugins if plugin.marketplace is marketplace]
    if marketplace:
        # One that is not listed yet counts if it lies beside this one; elsewhere it is a fixture.
        found = [plugin for plugin in found if os.path.dirname(plugin.root) == os.path.dirname(scope.root)]
        found += [owner for folder in marketplace.entries_at for owner in workspace.owners(folder)]
    by_name = {
        plugin.name: plugin
        for plugin in found
        if plugin.kind == "plugin" and (within is None or is_inside(plugin.root, within))
    }
    return tuple(plugin for _, plugin in sorted((by_name | {scope.name: scope}).items()))


@remembered
def _alone(scope: Scope) -> Setup:
    return Setup([scope])


def _shared(workspace: Workspace, scopes: tuple[Scope, ...]) -> Setup:
    if len(scopes) == 1:
        return _alone(scopes[0])
    known = _setups(workspace)
    if scopes not in known:
        known[scopes] = Setup(scopes)
    return known[scopes]


@remembered
def _setups(workspace: Workspace) -> dict[tuple[Scope, ...], Setup]:
    return {}
