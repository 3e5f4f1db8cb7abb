"""Skills that lie near those which a plugin lists under `skills`, and are not among them."""

import os
import re
from collections import Counter

from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside
from skillhone.claude.disk.components import File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope

NOT_LISTED = "the plugin lists its skills under `skills`, and this one is not among them; list it too"


def is_left_out(plugin: Plugin, parts: list[str]) -> bool:
    """For a file that the plugin does not load. `parts` are those of its path from the plugin's root."""
    if len(parts) < 2 or parts[-1] != "SKILL.md" or parts[-2][0] in "._":
        return False
    if parts[0] == "skills":
        # Whoever lists some of the skills in its categories knows that they need it.
        return (
            _picks_from_catalog(plugin)
            and len(parts) > 2
            and plugin.default("skills" + os.sep + "SKILL.md") not in plugin.files
        )
    return os.path.join(plugin.root, *parts[:-2]) in _listed_one_by_one(plugin)


@remembered
def _picks_from_catalog(plugin: Plugin) -> bool:
    catalog = plugin.default("skills")
    return any(is_inside(os.path.dirname(path), catalog) for path in plugin.declared("skills"))


def looks_forgotten(skill: File) -> bool:
    """The README tells, if it names skills. Otherwise it must lie right beside those that load."""
    if os.path.basename(skill.folder) in _in_readme(skill.scope):
        return True
    return os.path.dirname(skill.folder) in _expected_whole(skill.scope)


@remembered
def _expected_whole(plugin: Scope) -> set[str]:
    """The folders around the skills that load, or none if the README names any of those."""
    folders = [os.path.split(skill.folder) for skill in plugin.of_kind("skill")]
    if any(name in _in_readme(plugin) for _, name in folders):
        return set()
    return {parent for parent, _ in folders}


@remembered
def _in_readme(plugin: Scope) -> set[str]:
    """The words that it sets off: in code, in bold, in a link, a path or a table."""
    text = plugin.workspace.files.document(os.path.join(plugin.root, "README.md")).text
    return set(re.findall(r"[`*/\[|:] ?([\w-]++)", text))


@remembered
def _listed_one_by_one(plugin: Plugin) -> set[str]:
    """The folders of which the entries for this plugin name at least two skills in three."""
    files, owners = plugin.workspace.files, plugin.workspace.owners(plugin.root)
    listed = {skill.folder for owner in owners for skill in owner.components if skill.names_itself}

    def skills_in(parent: str) -> int:
        children = (os.path.join(parent, name) for name in files.folder(parent).folders)
        return sum("SKILL.md" in files.folder(child).files for child in children)

    numbers = Counter(map(os.path.dirname, listed))
    return {parent for parent, number in numbers.items() if 3 * number >= 2 * skills_in(parent)}


def too_deep_in_listed(plugin: Plugin, parts: list[str]) -> str | None:
    """The category around a skill, where that lies beside the skills of a folder that the plugin lists."""
    if len(parts) < 3 or parts[-1] != "SKILL.md" or parts[0] == "skills" or parts[-3] == "skills":
        return None
    category = os.path.join(plugin.root, *parts[:-2])
    if parts[-3][0] in "._" or "SKILL.md" in plugin.workspace.files.folder(category).files:
        return None
    return "/".join(parts[:-2]) if os.path.dirname(category) in _listed_catalogs(plugin) else None


@remembered
def _listed_catalogs(plugin: Plugin) -> set[str]:
    skills = (component for component in plugin.components if component.kind == "skill")
    return {os.path.dirname(skill.folder) for skill in skills if not skill.names_itself}
