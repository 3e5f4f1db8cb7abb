"""A copy of a plugin where an install would put it, so that a hook finds only what users get."""

import os
import re
import shutil

from skillhone.base.git import git, repository_around
from skillhone.base.paths import is_inside
from skillhone.claude.disk.plugins import Plugin


def install(plugin: Plugin, folder: str) -> str:
    """Leaves out what git ignores, and what a link reaches outside the marketplace."""
    catalog = plugin.marketplace.document.get(("name",)) if plugin.marketplace else None
    names = (catalog or "marketplace", plugin.name, plugin.fields.get("version") or "unknown")
    root = os.path.join(
        folder, "plugins", "cache", *(re.sub(r"^\.|[^\w.-]", "-", str(name)) for name in names)
    )
    source = os.path.realpath(plugin.root)
    top = os.path.realpath(plugin.marketplace.root) if plugin.marketplace else source
    ignored = _ignored(source)

    def left_out(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if name == ".git" or not is_shipped(os.path.join(parent, name))]

    def is_shipped(path: str) -> bool:
        target = os.path.realpath(path)
        is_loop = os.path.islink(path) and is_inside(os.path.realpath(os.path.dirname(path)), target)
        is_regular = os.path.isfile(path) or os.path.isdir(path)
        return path not in ignored and is_regular and is_inside(target, top) and not is_loop

    shutil.copytree(source, root, ignore=left_out, dirs_exist_ok=True)
    return root


def _ignored(folder: str) -> set[str]:
    if not repository_around(folder) or not shutil.which("git"):
        return set()
    listed = git(
        "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", folder=folder
    )
    return {os.path.normpath(os.path.join(folder, name)) for name in os.fsdecode(listed).split("\0")}
