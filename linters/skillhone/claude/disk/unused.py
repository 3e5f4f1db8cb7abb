"""Which files are left alone, since nothing loads them and nobody offers them.

That takes two things: the file or a folder above it shows a sign, and no project, manifest or marketplace
entry leads to the file. So a catalog of loose skills stays checked, and so does a skill called `backup`.
"""

import os
from collections.abc import Container, Iterator

from skillhone.base.memo import remembered
from skillhone.base.paths import ancestors, is_inside, relative, resolve
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.signs import (
    BACKUP,
    FIXTURES,
    OTHER_TOOL,
    PAGES,
    SUPPORTING,
    TESTS,
    TRANSLATION,
    signs_above,
)
from skillhone.claude.disk.signs import Unused as Unused
from skillhone.syntax.schema import as_dict

TEMPLATE, LEFTOVER, PLUGIN_DATA = "template", "leftover copy", "a plugin's own files"
_SITE_CONFIGS = (".vitepress", ".vuepress", "_config.yml", "../mkdocs.yml")
_PAGE_FIELDS = frozenset({"layout", "nav_order", "permalink", "sidebar", "sidebar_label", "sidebar_position"})
_COMPONENT_FIELDS = frozenset({"name", "tools", "model", "allowed-tools", "argument-hint"})


def why_unused(file: File, named: Container[str] = ()) -> Unused | None:
    """The folder that makes a file count as unused. `named` are the paths that the user asked for."""
    workspace = file.scope.workspace
    top = workspace.top if file.path.startswith(workspace.top + os.sep) else _start(file, named)
    # An eval file goes with its skill.
    skill = file.kind == "evals" and workspace.file(os.path.join(os.path.dirname(file.folder), "SKILL.md"))
    for unused in _reasons(skill or file, top):
        if not _is_asked_for(file, unused.folder, named):
            is_included = workspace.excluded and workspace.excluded(file.path, False) is False
            return None if is_included else unused
    return None


def _is_asked_for(file: File, folder: str, named: Container[str]) -> bool:
    """Whether the user named the folder, or a path from there to the file, or started inside it."""
    path = file.path
    while len(path) >= len(folder):
        if path in named:
            return True
        path = path.rpartition(os.sep)[0]
    return is_inside(file.scope.workspace.root, folder)


def _start(file: File, named: Container[str]) -> str:
    return next((path for path in ancestors(file.path) if path in named), file.scope.workspace.root)


def _reasons(file: File, top: str) -> Iterator[Unused]:
    """The outermost first."""
    scope = file.scope
    is_loose = scope.kind == "loose" and isinstance(file, Component)
    site = None
    for sign in signs_above(scope.workspace, top, file.folder):
        if sign.reason == PAGES:
            site = site or sign.folder
        elif sign.reason == TRANSLATION:
            if is_loose and _is_translated(file, sign.folder, site, top):
                yield Unused(site or sign.folder, TRANSLATION)
        elif sign.reason == SUPPORTING and scope.kind == "loose" and file.kind != "marketplace":
            if is_loose and _is_part_of_skill(file, os.path.dirname(sign.folder)):
                yield sign
        elif not _is_reached(file, sign):
            yield sign
    if isinstance(scope, Plugin) and scope.has_moved_out:
        yield Unused(scope.root, LEFTOVER)
    if not isinstance(file, Component):
        return
    if is_loose and file.kind != "skill" and _is_page(file, site):
        yield Unused(site or file.folder, PAGES)
    if is_loose and (folder := _plugin_data(scope)):
        yield Unused(folder, PLUGIN_DATA)
    if file.misplaced and _identity(file) in _identities(scope):
        yield Unused(_idle_part(file), LEFTOVER)
    if _is_blank(file, top):
        yield Unused(file.path, TEMPLATE)


@remembered
def _in_use(scope: Scope) -> set[str]:
    """The files that it loads, and the folders around them."""
    return {
        *scope.files,
        *(place for folder in {file.folder for file in scope.files.values()} for place in ancestors(folder)),
    }


def _idle_part(file: File) -> str:
    """The outermost folder around it from which its scope loads nothing, or else the file."""
    return [place for place in ancestors(file.path) if place not in _in_use(file.scope)][-1]


@remembered
def _plugin_data(loose: Scope) -> str | None:
    """The folder around loose files, if it is part of a plugin that takes its components from others."""
    workspace = loose.workspace
    plugins = workspace.owners(loose.root)
    if not plugins or plugins[0].kind != "plugin" or (root := plugins[0].root) == loose.root:
        return None
    folder = os.path.join(root, relative(loose.root, root).partition("/")[0])
    # A plugin that is a whole repository may offer a catalog as well, but not from inside a program.
    is_whole = root == workspace.top or "marketplace.json" in workspace.manifests(root)
    is_whole = is_whole or workspace.files.exists(os.path.join(root, ".git"))
    if is_whole and "__init__.py" not in workspace.files.folder(folder).files:
        return None
    is_idle = all(folder not in _in_use(plugin) for plugin in plugins)
    return folder if is_idle and any(plugin.components for plugin in plugins) else None


@remembered
def _identities(scope: Scope) -> set[tuple[str, str, str]]:
    return set(map(_identity, scope.components))


def _identity(component: Component) -> tuple[str, str, str]:
    """What a copy has in common with its original, even after an edit to its body."""
    return component.kind, component.stem, component.description


def _is_blank(file: Component, top: str) -> bool:
    """A form to copy and fill in. Its path says so, and YAML reads its `[name]` or `{{name}}` as no text."""
    path = file.path[len(top) :].lower()
    is_marked = "template" in path or "skeleton" in path or os.sep + "_" in path
    return is_marked and isinstance(file.fields.get("name"), list | dict)


def _is_reached(file: File, sign: Unused) -> bool:
    """Whether something outside the folder leads to the file."""
    scope = file.scope
    if file.kind == "memory" and sign.reason != BACKUP:
        # It loads whenever Claude works in its folder, as it does among tests but not among their data.
        return sign.reason == OTHER_TOOL or os.path.basename(sign.folder).strip("._") in TESTS
    if file.kind == "marketplace":
        return _is_added(file, os.path.dirname(file.folder), sign.folder)
    if scope.kind != "loose" and not is_inside(scope.root, sign.folder):
        return not (file.misplaced and sign.reason in (BACKUP, FIXTURES))
    if isinstance(scope, Plugin) and scope.entry and scope.marketplace:
        root = scope.marketplace.root
        return not is_inside(root, sign.folder) or _is_added(file, root, sign.folder)
    return False


def _is_added(file: File, marketplace: str, folder: str) -> bool:
    """Whether the settings of a project around the folder name the marketplace."""
    for project in file.scope.workspace.projects_around(os.path.dirname(folder)):
        for settings in project.of_kind("settings"):
            for name in as_dict(settings.fields.get("extraKnownMarketplaces")):
                path = settings.document.get(("extraKnownMarketplaces", name, "source", "path"))
                if isinstance(path, str) and is_inside(resolve(project.directory, path), marketplace):
                    return True
    return False


def _is_part_of_skill(file: File, skill_folder: str) -> bool:
    """A catalog may file skills below another skill."""
    skill = file.scope.workspace.file(os.path.join(skill_folder, "SKILL.md"))
    return skill is not None and (file.kind != "skill" or skill.scope.kind != "loose")


def _is_translated(file: File, language_folder: str, site: str | None, top: str) -> bool:
    """Whether it is in a site's folder for a language, or the same path exists without the language."""
    parent, rest = os.path.dirname(language_folder), file.path[len(language_folder) + 1 :]
    if parent == site:
        return True
    above = [folder for folder in ancestors(parent) if is_inside(folder, top)]
    places = ("", ".claude", "en", "skills")
    originals = (os.path.join(folder, place, rest) for folder in above for place in places)
    return any(map(file.scope.workspace.files.is_file, originals))


def _is_page(file: File, site: str | None) -> bool:
    if site and any(file.scope.workspace.files.exists(resolve(site, name)) for name in _SITE_CONFIGS):
        return True
    if not file.fields or not _COMPONENT_FIELDS.isdisjoint(file.fields):
        return False
    return site is not None or not _PAGE_FIELDS.isdisjoint(file.fields)
