"""Plugins that no marketplace offers."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_SHOWN
from skillhone.base.memo import remembered
from skillhone.base.paths import ancestors, is_inside, relative
from skillhone.base.wording import code, listed
from skillhone.claude.disk.components import File
from skillhone.claude.disk.files import Folder
from skillhone.claude.disk.overlooked import is_named
from skillhone.claude.disk.plugins import Marketplace, Plugin
from skillhone.claude.disk.signs import signs_above
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.suggest import near_miss

_RETIRED = r"(?i)(^|[(\[|*_] ?)(archived|deprecated|retired)(?![a-z])"
SAMPLE = r"(?i)^(example|template)\b|\b(example|template)$"
_VENDORS = ("vendor", "vendored", "third_party", "third-party", "upstream")


@rule("plugin-unlisted", "warning", on="plugin marketplace")
def plugin_unlisted(file: File, config: Config) -> Iterator[Problem]:
    """A plugin lies beside those of a marketplace, and has no entry in it.

    Nobody can install it. That is an info for an example, a template or a plugin that is marked as retired,
    and for a plugin.json at the root of a marketplace that lists others. A plugin that is put into a
    project's `.claude/plugins/` does not load either, while one in `.claude/skills/` does. A folder without a
    manifest counts where two in three of its kind have an entry. It is an info too in a copy of someone
    else's tree, and where an entry with a dead source looks like the plugin's former self, and
    where users add the marketplace from a web server, whose copy a release may build.

    With: plugins/kit/.claude-plugin/plugin.json
        {"name": "kit"}
    Bad: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": []}
    Good: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./plugins/kit"}]}
    """
    if file.kind == "marketplace":
        yield from _forgotten_folders(file.marketplace, file.scope.workspace)
        return
    plugin = file.scope
    assert isinstance(plugin, Plugin)
    marketplace = plugin.marketplace
    if not marketplace and _is_dropped_in(plugin):
        message = "Claude Code loads no plugin from `.claude/plugins/`."
        yield Problem(("name",), f"{message} Move it to `.claude/skills/`, or offer it in a marketplace.")
    if not marketplace or not plugin.lacks_entry:
        return
    is_at_root = plugin.root == marketplace.root and marketplace.entries
    if is_at_root and len(plugin.files) == 1:
        return  # It only describes the marketplace, and has nothing to install.
    source = "./" + relative(plugin.root, marketplace.root).removesuffix(".")
    message = (
        f"marketplace.json does not list {code(plugin.name)}, so nobody can install it. "
        f"Add an entry with the source {code(source)}."
    )
    is_minor = _is_left_out(plugin, marketplace) or _is_renamed(plugin.name, plugin.fields, marketplace)
    yield Problem(("name",), message, severity="info" if is_minor else None, cause=marketplace.root)


def awaits_entry(name: str, marketplace: Marketplace, workspace: Workspace) -> bool:
    """Whether a plugin of this name is there, and another finding asks for its entry."""
    folders = (os.path.join(parent, name) for parent in marketplace.plugin_parents)
    owners = (
        owner for folder in filter(workspace.files.is_folder, folders) for owner in workspace.owners(folder)
    )
    return any(
        isinstance(owner, Plugin)
        and owner.manifest
        and owner.name == name
        and owner.lacks_entry
        and not _is_left_out(owner, marketplace)
        for owner in owners
    )


def _is_left_out(plugin: Plugin, marketplace: Marketplace) -> bool:
    """On purpose, as far as one can tell."""
    if (plugin.root == marketplace.root and marketplace.entries) or re.search(SAMPLE, plugin.name):
        return True
    return marketplace.is_served or _is_retired(plugin, marketplace) or _is_vendored(plugin.root, marketplace)


def _is_vendored(folder: str, marketplace: Marketplace) -> bool:
    """It lies in a tree with a licence of its own, from which the marketplace picks what it wants."""
    above = (tree for tree in ancestors(os.path.dirname(folder)) if len(tree) > len(marketplace.root))
    return any(
        os.path.basename(tree) in _VENDORS
        or any(name.startswith("LICENSE") for name in marketplace.files.folder(tree).files)
        for tree in above
        if tree != os.path.join(marketplace.root, "plugins")
    )


def _is_renamed(name: str, fields: dict[str, object], marketplace: Marketplace) -> bool:
    """An entry that leads nowhere has its description, or most of its name. Mending that entry lists it."""
    words, description = set(name.split("-")), fields.get("description")
    return any(
        (description and description == entry.get("description"))
        or 2 * len(words.intersection(str(entry.get("name")).split("-"))) > len(words)
        or near_miss(name, [os.path.basename(folder)])
        for folder, entry in _dead_entries(marketplace)
    )


@remembered
def _dead_entries(marketplace: Marketplace) -> list[tuple[str, dict[str, object]]]:
    """The first few whose folder is missing. Each is compared with every plugin that has no entry."""
    files = marketplace.files
    dead = (
        (folder, entries[0])
        for folder, entries in marketplace.entries_at.items()
        if not files.is_folder(folder) and not files.tree.is_unfetched(folder)
    )
    return list(islice(dead, MAX_SHOWN))


def _forgotten_folders(marketplace: Marketplace, workspace: Workspace) -> Iterator[Problem]:
    """Those without a manifest, where at least two in three of their kind have an entry."""
    files = workspace.files
    forgotten: list[str] = []
    for parent in sorted(set(map(os.path.dirname, marketplace.entries_at))):
        if not is_inside(parent, marketplace.root):
            continue
        children = (os.path.join(parent, name) for name in sorted(files.folder(parent).folders))
        alike = [child for child in children if _could_be_plugin(files.folder(child))]
        left = [child for child in alike if child not in marketplace.entries_at]
        if 3 * len(left) <= len(alike):
            forgotten += (child for child in left if _is_forgotten(child, marketplace, workspace))
    if forgotten:
        sources = listed(["./" + relative(folder, marketplace.root) for folder in forgotten], most=3)
        message = f"No entry has the source {sources}, unlike the folders around, so nobody can install that."
        at = marketplace.document.key_span(("plugins",))
        yield Problem(at, f"{message} Add one.", cause=marketplace.root)


def _could_be_plugin(folder: Folder) -> bool:
    return "SKILL.md" in folder.files or not folder.folders.isdisjoint(("skills", "commands", "agents"))


def _is_forgotten(folder: str, marketplace: Marketplace, workspace: Workspace) -> bool:
    """One with a manifest has its own finding. An entry for a folder further up may bring it."""
    name = os.path.basename(folder)
    if workspace.manifests(folder) or name[0] in "._" or re.search(SAMPLE, name):
        return False
    is_brought = not marketplace.entries_at.keys().isdisjoint(ancestors(folder))
    if is_brought or signs_above(workspace, marketplace.root, folder):
        return False
    if _is_vendored(folder, marketplace) or _is_renamed(name, {}, marketplace):
        return False
    if folder in marketplace.subfolders:
        return False
    return name not in marketplace.named and name not in _retired_words(marketplace)


def _is_dropped_in(plugin: Plugin) -> bool:
    """Whether it lies in the project's `.claude/plugins/`, and no note or setting tells how it is used."""
    config = os.path.join(plugin.workspace.top, ".claude")
    if os.path.dirname(plugin.root) != os.path.join(config, "plugins"):
        return False
    settings = plugin.workspace.files.document(os.path.join(config, "settings.json")).text
    signs = (f"plugins/{os.path.basename(plugin.root)}", "--plugin-dir", plugin.name + "@")
    return not any(sign in settings or is_named(plugin, sign) for sign in signs)


def _is_retired(plugin: Plugin, marketplace: Marketplace) -> bool:
    description = str(plugin.fields.get("description"))
    return plugin.name in _retired_words(marketplace) or bool(re.search(_RETIRED, description))


@remembered
def _retired_words(marketplace: Marketplace) -> set[str]:
    """The words on those lines of its README that mark something as retired."""
    lines = marketplace.files.document(os.path.join(marketplace.root, "README.md")).text.splitlines()
    return {word for line in lines if re.search(_RETIRED, line) for word in re.findall(r"[\w-]+", line)}
