"""Which plugins and cases a command is about."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import relative, resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk import suites
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.suites import Case
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.suggest import near_miss


class Suite(NamedTuple):
    name: str  # Unique in the workspace, and safe as a file's name.
    plugin: Plugin
    target: str  # The folder to give Claude Code.
    cases: list[Case]


def choose_suites(
    workspace: Workspace, wanted: Sequence[str] = (), pattern: str | None = None
) -> list[Suite]:
    """The suites of these plugins, given by name or path, or of all. A suite may have no cases."""
    # Marketplace entries can share a folder, and Claude Code runs a folder.
    known = {plugin.root: plugin for plugin in reversed(workspace.plugins)}
    chosen = [plugin for name in wanted for plugin in _find(workspace, list(known.values()), name)]
    plugins = {plugin.root: plugin for plugin in chosen} or dict(sorted(known.items()))
    uses = Counter(plugin.name.lower() for plugin in (known | plugins).values())
    found = []
    for plugin in plugins.values():
        name = plugin.name if uses[plugin.name.lower()] == 1 else relative(plugin.root, workspace.root)
        target, cases = _own_cases(plugin)
        if pattern:
            cases = [case for case in cases if fnmatchcase(case.name, pattern.replace("[", "[[]"))]
        found.append(Suite(re.sub(r"[^\w.@+-]", "-", name).strip(".-") or "plugin", plugin, target, cases))
    return found


def _find(workspace: Workspace, plugins: list[Plugin], wanted: str) -> list[Plugin]:
    if named := [plugin for plugin in plugins if wanted in (plugin.name, os.path.basename(plugin.root))]:
        return named
    path = resolve(workspace.root, wanted)
    owners = workspace.owners(path) if os.path.isdir(path) else []
    if owners and isinstance(owners[0], Plugin) and owners[0].root == path:
        return [owners[0]]
    if below := [plugin for plugin in plugins if plugin.root.startswith(path + os.sep)]:
        return below[::-1]
    meant = near_miss(wanted, [plugin.name for plugin in plugins])
    raise SkillhoneError(f"{code(wanted)} is not a plugin's name or folder.{did_you_mean(meant)}")


def _own_cases(plugin: Plugin) -> tuple[str, list[Case]]:
    """Given a plugin's folder, Claude Code also runs the suites of the plugins inside it."""
    cases = list(suites.cases(plugin))
    if all(owner.root == plugin.root for case in cases for owner in plugin.workspace.owners(case.folder)):
        return plugin.root, cases
    folder = suites.eval_folder(plugin)
    return folder, list(suites.cases(plugin, folder))
