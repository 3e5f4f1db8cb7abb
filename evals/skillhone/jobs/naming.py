"""Finds the skills and plugins that a user names."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import absolute, relative
from skillhone.base.wording import code, did_you_mean, listed
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.suggest import near_miss


def of_plugins(skills: list[Component], globs: Sequence[str]) -> list[Component]:
    """Those whose plugin matches a glob, by its name or its folder's. With no glob, all."""
    if not globs:
        return skills
    plugins = {skill.scope for skill in skills if skill.in_plugin}
    names = {plugin: (plugin.name, os.path.basename(plugin.root)) for plugin in plugins}
    chosen = {
        plugin
        for plugin in plugins
        if any(fnmatchcase(name, glob) for name in names[plugin] for glob in globs)
    }
    if not chosen:
        known = listed(sorted({plugin.name for plugin in plugins})) or "no plugin here"
        raise SkillhoneError(f"no plugin with skills matches {listed(globs, 'or')}. There is {known}.")
    return [skill for skill in skills if skill.scope in chosen]


def named_skill(wanted: str, workspace: Workspace, among: Sequence[Component]) -> Component:
    """By its name or `plugin:name` among these, or by its path. A name that several have is an error."""
    name = wanted.removeprefix("/")
    found = [component for component in among if name == component.qualified_name]
    found = found or [component for component in among if name in (component.name, component.alias)]
    if len(found) == 1:
        return found[0]
    path = absolute(wanted)
    if at_path := workspace.component(os.path.join(path, "SKILL.md")) or workspace.component(path):
        return at_path
    if not found:
        meant = near_miss(
            name, [component.qualified_name if ":" in name else component.name for component in among]
        )
        raise SkillhoneError(f"no skill here is called {code(wanted)}.{did_you_mean(meant)}")
    choices = (f"{component.qualified_name}  {relative(component.path, os.getcwd())}" for component in found)
    raise SkillhoneError("\n  ".join([f"several skills are called {code(wanted)}. Give one of:", *choices]))
