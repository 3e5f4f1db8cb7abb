"""Which skills, commands and agents load together, and under which names."""

import os
from collections.abc import Sequence
from functools import cached_property

from skillhone.claude.disk.components import Component
from skillhone.claude.known import builtins
from skillhone.claude.setup.losses import UNSAFE_NAME, Loss, has_unsafe_name, own_loss, scope_loss
from skillhone.claude.setup.settings import Settings

# Whether it is an agent's, and the name with its prefix. Skills and commands share their names.
Name = tuple[bool, str]


def name_of(component: Component) -> Name:
    return component.kind == "agent", component.qualified_name


class Loading:
    def __init__(self, components: Sequence[Component], settings: Settings) -> None:
        """The components come scope by scope, the strongest first."""
        self.components = components
        self._overrides = settings.members("skillOverrides")
        self.has_bundled_skills = not settings.get("disableBundledSkills")
        self._known_winners: dict[Name, Component | None] = {}

    def loss(self, component: Component) -> Loss | None:
        """Why it does not load. For a loose file: why it would not, once copied into a project."""
        if loss := own_loss(component) or scope_loss(component.scope):
            return loss
        if original := self._repeats.get(component):
            return Loss(f"the same file loads as `{original.qualified_name}`", "file", original.path)
        winner = self._winner(name_of(component)) or component
        # The model gets the first of a name among those that are listed.
        if winner is not component and (self.unlisted(component) or not self.unlisted(winner)):
            return Loss(f"another {winner.kind} has the same name", "name", winner.path)
        if self.override(component) == "off":
            return Loss("`skillOverrides` turns it off", "file", self._overrides[component.name].file.path)
        return None

    def unlisted(self, component: Component) -> Loss | None:
        """Why the model is not told of it, although it loads."""
        if component.kind == "agent":
            cause = UNSAFE_NAME if component.in_plugin and has_unsafe_name(component) else None
        elif not component.model_invocable:
            cause = "`disable-model-invocation` is set"
        elif self.override(component) == "user-invocable-only":
            path = self._overrides[component.name].file.path
            return Loss("`skillOverrides` keeps it for the user", "listing", path)
        elif component.in_plugin:
            described = component.declared_description or component.fields.get("when_to_use")
            cause = None if described else "it has no description"
        else:
            cause = "no file that matches `paths` has been read" if component.conditional else None
        return Loss(cause, "listing", component.path) if cause else None

    def override(self, component: Component) -> str:
        """What `skillOverrides` says. It reaches neither agents nor plugins."""
        return "on" if component.kind == "agent" or component.in_plugin else self.override_of(component.name)

    def override_of(self, name: str) -> str:
        return str(self._overrides[name].value) if name in self._overrides else "on"

    def find(self, name: str, *, agent: bool = False) -> Component | None:
        """The agent, or else the skill or command, of that name with its prefix. It may fail to load."""
        return self._winner((agent, name)) or self._declared.get((agent, name))

    def alias(self, skill: Component) -> str | None:
        """Its second name with its prefix, unless another skill holds that."""
        alias = skill.alias and skill.scope.prefix + skill.alias
        return alias if alias and self._aliases.get(alias) is skill else None

    @cached_property
    def namesakes(self) -> dict[Name, list[Component]]:
        groups: dict[Name, list[Component]] = {}
        for component in self.components:
            groups.setdefault(name_of(component), []).append(component)
        return groups

    @cached_property
    def winners(self) -> dict[Name, Component]:
        """Who holds each name."""
        names = (name_of(component) for component in self.components if not own_loss(component))
        return {name: winner for name in names if (winner := self._winner(name))}

    def _winner(self, name: Name) -> Component | None:
        """Who holds one name. Only the skills of that name have to be read."""
        if name not in self._known_winners:
            winner = None
            for component in self.namesakes.get(name, ()):
                if not own_loss(component) and (not winner or _displaces(component, winner)):
                    winner = component
            self._known_winners[name] = winner
        return self._known_winners[name]

    @cached_property
    def _declared(self) -> dict[Name, Component]:
        """By the name that each gives itself, whether or not it loads."""
        return {
            (found.kind == "agent", found.scope.prefix + (found.alias or found.name)): found
            for found in reversed(self.components)
        }

    @cached_property
    def _aliases(self) -> dict[str, Component]:
        """Who holds each second name: the first to ask for it, unless it is somebody's real name."""
        taken = builtins.BUILTIN_COMMANDS
        if self.has_bundled_skills:
            taken |= builtins.BUILTIN_SKILLS
        aliases: dict[str, Component] = {}
        for skill in self.winners.values():
            if skill.alias and not skill.conditional:
                alias = skill.scope.prefix + skill.alias
                if (False, alias) not in self.winners and alias not in taken:
                    aliases.setdefault(alias, skill)
        return aliases

    @cached_property
    def _repeats(self) -> dict[Component, Component]:
        """For each later path that leads to one file, the first, which is the one that loads."""
        folders = {(component.scope.workspace.files, component.folder) for component in self.components}
        folders |= {(files, os.path.dirname(folder)) for files, folder in folders}
        if not any(files.folder(folder).links for files, folder in folders):
            return {}
        first: dict[tuple[bool, str, str], Component] = {}
        repeats = {}
        for component in self.components:
            real_path = component.scope.workspace.files.real_path(component.path)
            key = (component.kind == "agent", component.scope.prefix, real_path)
            if (original := first.setdefault(key, component)) is not component:
                repeats[component] = original
        return repeats


def _displaces(later: Component, first: Component) -> bool:
    """Whether a component takes the name from one that was found before it."""
    if later.in_plugin:
        return later.kind == "workflow" and first.kind != "workflow"
    if later.kind == "agent":
        return later.scope is first.scope or first.scope.is_personal
    return later.kind == "skill" and first.kind == "command"
