"""Finds the one skill that a user names."""

import os
from collections.abc import Sequence

from skillhone.claude.components import Component
from skillhone.claude.errors import SkillhoneError
from skillhone.claude.files import absolute, relative
from skillhone.claude.workspace import Workspace
from skillhone.lint.suggest import near_miss
from skillhone.lint.wording import code, did_you_mean


def named_skill(wanted: str, workspace: Workspace, among: Sequence[Component]) -> Component:
    """By its name or `plugin:name` among these, or by its path. Of namesakes, none is guessed."""
    name = wanted.removeprefix("/")
    found = [each for each in among if name == each.qualified_name]
    found = found or [each for each in among if name in (each.name, each.alias)]
    if len(found) == 1:
        return found[0]
    path = absolute(wanted)
    if at_path := workspace.component(os.path.join(path, "SKILL.md")) or workspace.component(path):
        return at_path
    if not found:
        meant = near_miss(name, [each.qualified_name if ":" in name else each.name for each in among])
        raise SkillhoneError(f"no skill here is called {code(wanted)}.{did_you_mean(meant)}")
    choices = (f"{each.qualified_name}  {relative(each.path, os.getcwd())}" for each in found)
    raise SkillhoneError("\n  ".join([f"several skills are called {code(wanted)}. Give one of:", *choices]))
