"""Copies of what loads from another place, and what is left of a plugin that nobody installs from here."""

import os
import re

from skillhone.base.memo import remembered
from skillhone.base.paths import ancestors, is_inside, resolve
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.hosting import hosted_as, owner_and_name
from skillhone.claude.disk.plugins import Plugin, repository_name
from skillhone.claude.disk.scopes import Scope
from skillhone.syntax.schema import as_dict

# A folder for each project that was copied in to be read.
_COLLECTED = (
    r"(?:/(?!(?:skills|agents|commands)/)[^/]+)*?/[._]?(?:research|references?|vendor|third[-_]party|upstream)"
    r"(?=/[^/]+/(?:.*/)?(?:skills|agents|commands)/)"
)


def leftover(file: File) -> str | None:
    """The file, or the folder around it that is left over as a whole."""
    scope = file.scope
    if isinstance(scope, Plugin):
        if scope.has_moved_out or scope.is_twin or _is_vendored(scope):
            return scope.root
        if (file.kind == "plugin" and _is_in_a_bundle(scope)) or _was_split_up(scope, file):
            return file.path
    if file.kind == "marketplace" and _is_in_a_listed_plugin(file):
        return file.path
    if file.misplaced and _lies_beside_its_twin(file):
        return file.path
    if not isinstance(file, Component):
        return None
    if file.misplaced and (_identity(file) in _identities(scope) or _is_among_variants(file)):
        return _idle_part(file)
    return _collection_around(file) if scope.kind == "loose" else None


def _lies_beside_its_twin(file: File) -> bool:
    """As `menu.md` does beside `menu/SKILL.md`, or `cook.agent.md` beside `cook.md`."""
    stem = os.path.splitext(file.path)[0].removesuffix(".agent")
    twins = {stem + ".md", stem + os.sep + "SKILL.md"} - {file.path}
    return not twins.isdisjoint(file.scope.files)


def _collection_around(file: File) -> str | None:
    """The folder of other projects' files, in a repository that has a setup of its own."""
    workspace, top = file.scope.workspace, file.scope.workspace.top
    found = file.path.startswith(top) and re.match(_COLLECTED, file.path[len(top) :].replace(os.sep, "/"))
    if not found or {".claude", ".claude-plugin"}.isdisjoint(workspace.files.folder(top).folders):
        return None
    return resolve(top, found[0][1:])


@remembered
def _is_vendored(plugin: Plugin) -> bool:
    """The project around it enables it, and installs it from the repository that it was copied from."""
    workspace, marketplace = plugin.workspace, plugin.marketplace
    if (
        plugin.root == workspace.top
        or not plugin.manifest
        or (marketplace and marketplace.root != plugin.root)
    ):
        return False
    home = owner_and_name(str(plugin.fields.get("repository") or plugin.fields.get("homepage")))
    if not home or workspace.files.exists(plugin.default(".git")):
        return False
    is_enabled = any(
        name.startswith(plugin.name + "@")
        for project in workspace.projects_around(os.path.dirname(plugin.root))
        for settings in project.of_kind("settings")
        for name in as_dict(settings.fields.get("enabledPlugins"))
    )
    if not is_enabled or is_added(plugin.manifest, plugin.root, plugin.root):
        return False
    names = set(map(repository_name, hosted_as(workspace)))
    return bool(names) and repository_name(home) not in names


def _was_split_up(plugin: Plugin, file: File) -> bool:
    """For a root that its marketplace passes over: its hooks, and what a listed plugin has too."""
    if plugin.entry or not plugin.marketplace or plugin.root != plugin.marketplace.root:
        return False
    is_stale = file.kind == "hooks" or (isinstance(file, Component) and _identity(file) in _on_offer(plugin))
    return is_stale and plugin.is_passed_over


@remembered
def _on_offer(root: Plugin) -> set[tuple[str, str, str]]:
    folders = root.marketplace.entries_at if root.marketplace else ()
    listed = (owner for folder in folders for owner in root.workspace.owners(folder) if owner is not root)
    return {identity for owner in listed for identity in _identities(owner)}


@remembered
def in_use(scope: Scope) -> set[str]:
    """The files that it loads, and the folders around them."""
    return {
        *scope.files,
        *(place for folder in {file.folder for file in scope.files.values()} for place in ancestors(folder)),
    }


def _idle_part(file: File) -> str:
    """The outermost folder around it from which its scope loads nothing, or else the file."""
    return [place for place in ancestors(file.path) if place not in in_use(file.scope)][-1]


def _is_among_variants(file: Component) -> bool:
    """Whether most of the skills in its folder have the name of one that loads."""
    if file.kind != "skill" or os.path.basename(file.path) != "SKILL.md":
        return False
    parent = os.path.dirname(file.folder)
    if parent in in_use(file.scope):
        return False
    names = file.scope.workspace.files.folder(parent).folders
    shared = len(_stems(file.scope).intersection(names))
    return shared > 1 and 2 * shared >= len(names)


@remembered
def _stems(scope: Scope) -> set[str]:
    return {component.stem for component in scope.components}


def _is_in_a_bundle(plugin: Plugin) -> bool:
    """It has no entry, and a listed plugin around it takes its skills, without reading its manifest."""
    if plugin.entry or not plugin.marketplace or plugin.lacks_entry:
        return False
    around = plugin.workspace.owners(os.path.dirname(plugin.root))
    listed = (owner for owner in around if isinstance(owner, Plugin) and owner.entry)
    return any(plugin.root in _around_skills(owner) for owner in listed)


@remembered
def _around_skills(scope: Scope) -> set[str]:
    return {place for skill in scope.of_kind("skill") for place in ancestors(skill.folder)}


def _is_in_a_listed_plugin(catalog: File) -> bool:
    """Users add the outer marketplace, and a plugin's own counts only in a repository of its own."""
    workspace = catalog.scope.workspace
    own, *outer = workspace.marketplaces(catalog.folder)
    is_listed = any(own.root in marketplace.entries_at for marketplace in outer)
    return is_listed and not workspace.files.exists(os.path.join(own.root, ".git"))


@remembered
def _identities(scope: Scope) -> set[tuple[str, str, str]]:
    return set(map(_identity, scope.components))


def _identity(component: Component) -> tuple[str, str, str]:
    """What a copy has in common with its original, even after an edit to its body."""
    return component.kind, component.stem, component.description


def is_added(file: File, marketplace: str, folder: str) -> bool:
    """Whether the settings of a project around the folder name the marketplace."""
    for project in file.scope.workspace.projects_around(os.path.dirname(folder)):
        for settings in project.of_kind("settings"):
            for name in as_dict(settings.fields.get("extraKnownMarketplaces")):
                path = settings.document.get(("extraKnownMarketplaces", name, "source", "path"))
                if isinstance(path, str) and is_inside(resolve(project.directory, path), marketplace):
                    return True
    return False
