"""A copy of the skills, commands and agents that compete, for Claude Code to load.

The copy has the editor's unsaved text. It has no hooks, servers or scripts, and only the settings that
shape the listing, so a repository can neither run anything nor choose the endpoint or the credentials.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skillhone.base.paths import is_inside
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known.builtins import BUDGET_VARIABLE
from skillhone.claude.known.settings import LISTING_SETTINGS
from skillhone.claude.setup.loading import name_of
from skillhone.claude.setup.session import Setup, line_of, loss_of, unlisted
from skillhone.claude.setup.settings import Settings
from skillhone.jobs import agent_sdk, store

if TYPE_CHECKING:
    from claude_agent_sdk import ClaudeAgentOptions


class Stage:
    """The text is taken at once: later edits do not reach a run that has been planned."""

    def __init__(self, scopes: Sequence[Scope]) -> None:
        self.scopes = scopes
        self._files: dict[str, str] = {}
        self._plugins: list[str] = []
        self._components: list[Component] = []
        for scope in scopes:
            self._add(scope)
        # Claude Code lists the commands of all plugins before their skills.
        self._components.sort(key=lambda item: item.in_plugin and item.kind != "command")
        skills = [item for item in self._components if item.kind != "agent"]
        # From each name that a Skill call may use to the name in the listing.
        self.aliases = {name: item.qualified_name for item in skills for name in _other_names(item)}
        self.aliases |= {item.qualified_name: item.qualified_name for item in skills}
        self.agents = {agent.qualified_name for agent in self._components if agent.kind == "agent"}
        self._named = {name_of(component): component for component in self._components}
        self._setup = Setup(scopes, self._components)
        lines = [(item.qualified_name, line_of(item)) for item in self._components]
        # It changes with what the model is told, and not with a skill's body.
        self.digest = store.digest(lines, self._files.get("project/.claude/settings.json"))

    def _add(self, scope: Scope) -> None:
        if scope.kind == "plugin":
            folder = f"plugins/{len(self._plugins)}"
            self._plugins.append(folder)
            self._files[f"{folder}/.claude-plugin/plugin.json"] = json.dumps({"name": scope.name})
        else:
            folder = "project/.claude"
            self._files[f"{folder}/settings.json"] = json.dumps(_listing_settings(Setup.of(scope).settings))
            # Claude Code would also load every `.claude` above, up to the top of a repository.
            self._files["project/.git"] = ""
        for component in scope.components:
            # What lies beside a loose folder, outside the workspace, may be anything.
            ours = scope.kind != "loose" or is_inside(component.path, scope.workspace.root)
            if not loss_of(component) and ours and (path := _path_of(component)):
                self._files[f"{folder}/{path}"] = component.document.text
                self._components.append(component)

    @property
    def listing_size(self) -> int:
        """Characters, under the default budget."""
        return sum(len(self._setup.listing().line(item) or "") for item in self._components)

    def has(self, name: str, agent: bool) -> bool:
        return (agent, name) in self._named

    def line(self, name: str, agent: bool, budget: int | None) -> str | None:
        """What the model is told of a skill or an agent. `budget` is set when the listing overflowed."""
        component = self._named.get((agent, name))
        if not component:
            return None
        listing = self._setup.listing(budget)
        return listing.line(component) if budget else listing.full_line(component)

    def why_hard_to_choose(self, name: str, budget: int | None) -> str | None:
        """What in the listing works against this skill."""
        skill, listing = self._named.get((False, name)), self._setup.listing(budget)
        if not skill:
            return None
        if loss := unlisted(skill):
            return f"{name} is not in the listing: {loss.cause}."
        if budget and skill in listing.dropped:
            return (
                f"The description of {name} was dropped from the listing, which is over its budget of "
                f"{budget:,} characters, so Claude saw only the name."
            )
        if cut := listing.cut_text(skill):
            longest = f"{listing.longest_text:,} characters"
            return f"The description of {name} was cut at {longest}, so Claude never saw {code(cut)}."
        return None

    def set_up(self, folder: Path, model: str) -> ClaudeAgentOptions:
        """Write the copy into a scratch folder, and return the options that load it."""
        for name, text in self._files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode(errors="replace"))
        options = agent_sdk.locked_options(folder, model)
        options.system_prompt = {"type": "preset", "preset": "claude_code"}
        options.plugins = [{"type": "local", "path": str(folder / plugin)} for plugin in self._plugins]
        if not self._plugins:
            options.setting_sources = ["project"]
        return options


def _path_of(component: Component) -> str | None:
    """The default place that gives it the same name, wherever its manifest found it."""
    if component.kind == "skill":
        return f"skills/{component.stem}/SKILL.md"
    parts = component.stem.split(":")
    return None if {"", ".", ".."} & set(parts) else f"{component.kind}s/{'/'.join(parts)}.md"


def _other_names(skill: Component) -> list[str]:
    name = skill.alias or skill.name
    return [name, skill.scope.prefix + name]


def _listing_settings(settings: Settings) -> dict[str, Any]:
    kept = {key: settings.get(key) for key in LISTING_SETTINGS if settings.all(key)}
    if overrides := settings.members("skillOverrides"):
        kept["skillOverrides"] = {name: setting.value for name, setting in overrides.items()}
    if budget := settings.get("env", BUDGET_VARIABLE):
        kept["env"] = {BUDGET_VARIABLE: str(budget)}
    return kept
