"""Plugins that no marketplace offers."""

import os
import re
from collections.abc import Iterator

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

_RETIRED = r"(?i)(^|[(\[|*_] ?)(archived|deprecated|retired)(?![a-z])"
_SAMPLE = r"(?i)^(example|template)\b|\b(example|template)$"


@rule("plugin-unlisted", "warning", on="plugin marketplace")
def plugin_unlisted(file: File, config: Config) -> Iterator[Problem]:
    """A plugin lies beside those of a marketplace, and has no entry in it.

    Nobody can install it. That is an info for an example, a template or a plugin that is marked as retired,
    and for a plugin.json at the root of a marketplace that lists others. A plugin that is put into a
    project's `.claude/plugins/` does not load either, while one in `.claude/skills/` does. A folder without a
    manifest counts where two in three of its kind have an entry.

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
    is_meant = is_at_root or re.search(_SAMPLE, plugin.name) or _is_retired(plugin, marketplace)
    yield Problem(("name",), message, severity="info" if is_meant else None, cause=marketplace.root)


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
        yield Problem(marketplace.document.key_span(("plugins",)), f"{message} Add one.")


def _could_be_plugin(folder: Folder) -> bool:
    return "SKILL.md" in folder.files or not folder.folders.isdisjoint(("skills", "commands", "agents"))


def _is_forgotten(folder: str, marketplace: Marketplace, workspace: Workspace) -> bool:
    """One with a manifest has its own finding. An entry for a folder further up may bring it."""
    name = os.path.basename(folder)
    if workspace.manifests(folder) or name[0] in "._" or re.search(_SAMPLE, name):
        return False
    is_brought = not marketplace.entries_at.keys().isdisjoint(ancestors(folder))
    if is_brought or signs_above(workspace, marketplace.root, folder):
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
