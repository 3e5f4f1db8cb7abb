"""Checks the component paths of a plugin.json or a marketplace entry."""

import os
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.paths import is_inside, resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.known.plugins import COMPONENT_FIELDS
from skillhone.claude.setup.packages import names_in
from skillhone.lint import edits
from skillhone.lint.findings import Problem
from skillhone.lint.suggest import near_miss
from skillhone.syntax.document import Document, KeyPath


def path_problems(plugin: Plugin, document: Document, owner: KeyPath) -> Iterator[tuple[object, Problem]]:
    """Each with its cause. `owner` is the key path of the object that holds the component keys."""
    for key in (*COMPONENT_FIELDS, "workflows", "themes", "monitors"):
        for keys, path in _values(document, (*owner, key)):
            if isinstance(path, str) and path.startswith("./") and "\0" not in path:
                yield from _check(plugin, document, keys, key, path)


def _values(document: Document, keys: KeyPath) -> list[tuple[KeyPath, object]]:
    value = document.get(keys)
    if isinstance(value, list):
        return [((*keys, index), item) for index, item in enumerate(value)]
    if isinstance(value, dict) and keys[-1] == "commands":
        return [((*keys, name, "source"), document.get((*keys, name, "source"))) for name in value]
    return [(keys, value)]


def _check(
    plugin: Plugin, document: Document, keys: KeyPath, key: str, path: str
) -> Iterator[tuple[object, Problem]]:
    files, target = plugin.workspace.files, resolve(plugin.root, path)
    lost = "Claude Code loads nothing from it"
    if key in ("agents", "commands") and files.is_folder(plugin.default(key)):
        lost += f", and does not fall back on `{key}/`"
    if not is_inside(target, plugin.root):
        yield (
            "outside",
            Problem(keys, f"{code(path)} leaves the plugin, and only the plugin is installed. {lost}."),
        )
    elif "*" in path:
        yield "glob", Problem(keys, f"{code(path)} is taken as a name, not a glob. {lost}. List each path.")
    elif not files.exists(target):
        if _is_reported_as_misplaced(plugin, resolve(plugin.default(".claude-plugin"), path)):
            return
        folder, name = os.path.split(target)
        meant = near_miss(name, [*files.folder(folder).files, *files.folder(folder).folders])
        fix = edits.replace_in_value(document, keys, name, meant) if meant else None
        cause, hint = "missing", did_you_mean(meant) or " Correct the path, or remove it."
        if plugin.marketplace and files.exists(resolve(plugin.marketplace.root, path)):
            cause, hint = "root", " Start the path at the plugin's folder, not at the marketplace's."
        is_idle = cause == "missing" and not meant and _is_leftover(plugin, key, target)
        message = f"{code(path)} does not exist. {lost}.{hint}"
        yield cause, Problem(keys, message, fix, "info" if is_idle else None)
    elif key == "skills" and files.is_file(target) and os.path.basename(target) != "SKILL.md":
        way_out = f"Move it to {code(os.path.splitext(path)[0] + '/SKILL.md')}, and name that folder."
        if os.path.basename(target).lower() == "skill.md":
            way_out = "Call it `SKILL.md`, and name its folder."
        message = f"`skills` takes folders, and this is a file. {lost}. {way_out}"
        yield "flat", Problem(keys, message)
    elif key == "skills" and files.is_file(target):
        folder = path.rpartition("/")[0]
        fix = edits.set_value(document, keys, folder if folder != "." else "./", "Name its folder", safe=True)
        message = f"`skills` takes folders, and this is a file. {lost}. Name its folder."
        yield "file", Problem(keys, message, fix)
    elif key == "skills" and _holds_skills_unread(plugin, target):
        way_out = "A skill is the folder's `SKILL.md`, or one that lies exactly one folder below."
        yield "empty", Problem(keys, f"{code(path)} has no skill in the right place. {lost}. {way_out}")


def _is_leftover(plugin: Plugin, key: str, target: str) -> bool:
    """The usual folder for a kind of which the plugin has none anywhere, while it does have others."""
    if target != plugin.default(key) or all(file.kind == "plugin" for file in plugin.files.values()):
        return False
    return names_in(plugin).isdisjoint((key, "SKILL.md") if key == "skills" else (key,))


def _is_reported_as_misplaced(plugin: Plugin, path: str) -> bool:
    workspace = plugin.workspace
    paths = [path, *islice(workspace.files.below(path), MAX_MATCHES)]
    return any(file and file.misplaced for file in map(workspace.file, paths))


def _holds_skills_unread(plugin: Plugin, folder: str) -> bool:
    """Those in `skills/` have findings of their own."""
    files = plugin.workspace.files
    if is_inside(folder, plugin.default("skills")) or is_inside(plugin.default("skills"), folder):
        return False
    if any(is_inside(skill.path, folder) for skill in plugin.of_kind("skill")):
        return False
    return any(path.endswith(".md") and files.document(path).frontmatter for path in files.below(folder))
