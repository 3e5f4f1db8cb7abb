"""Which files are left alone, since nothing loads them and nobody offers them.

That takes two things: the file or a folder above it shows a sign, and no project, manifest or marketplace
entry leads to the file. So a catalog of loose skills stays checked, and so does a skill called `backup`.
"""

import os
import re
from collections.abc import Container, Iterator
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from skillhone.base.memo import remembered
from skillhone.base.paths import ancestors, is_inside, relative, resolve
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.files import Files, Folder
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.syntax.schema import as_dict

if TYPE_CHECKING:
    from skillhone.claude.disk.workspace import Workspace

BACKUP, FIXTURES, TRANSLATION = "backup", "test fixtures", "translation"
OTHER_TOOL, PAGES, SUPPORTING = "another tool's", "web pages", "a skill's own files"
TEMPLATE, LEFTOVER, PLUGIN_DATA = "template", "leftover copy", "a plugin's own files"

_CATALOGS = frozenset({"skills", "agents", "commands"})
_TESTS = frozenset({"test", "tests", "e2e"})
_TEST_DATA = frozenset({"fixtures", "testdata", "test-data", "test-fixtures"})
_RETIRED = frozenset({"archived", "deprecated", "disabled", "obsolete", "retired"})
_BACKUPS = frozenset({"archive", "archives", "attic", "backup", "backups", "bak", "old", "orig", "trash"})
_SITES = frozenset({"doc", "docs", "site", "website", "content", "i18n", "locales", "translations"})
_TOOLS = frozenset({
    "antigravity", "chatgpt", "cline", "codex", "copilot", "cursor", "droid", "gemini", "kiro", "openai",
    "opencode", "qwen", "windsurf",
})  # fmt: skip
_LANGUAGES = frozenset("ar de es fa fr he hi id it ja ko nl pl pt ru sv th tr uk ur vi zh".split())  # noqa: SIM905
_OTHER_MANIFESTS = frozenset({"gemini-extension.json", "openclaw.plugin.json"})
_SITE_CONFIGS = (".vitepress", ".vuepress", "_config.yml", "../mkdocs.yml")
_DATE = r"20\d\d-?[01]\d-?[0-3]\d"
_COPY = re.compile(rf"(.+?)([-_.])(bak|backup|old|orig|{_DATE})[-_.\d]*")
_PAGE_FIELDS = frozenset({"layout", "nav_order", "permalink", "sidebar", "sidebar_label", "sidebar_position"})
_COMPONENT_FIELDS = frozenset({"name", "tools", "model", "allowed-tools", "argument-hint"})


class Unused(NamedTuple):
    folder: str
    reason: str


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
    for sign in _signs(scope.workspace, top, file.folder):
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
    if file.misplaced and _loads_from_elsewhere(file):
        yield Unused(_idle_part(file), LEFTOVER)
    if _is_blank(file, top):
        yield Unused(file.path, TEMPLATE)


def _idle_part(file: File) -> str:
    """The outermost folder around it from which its scope loads nothing, or else the file."""
    loaded = file.scope.files
    places = takewhile(lambda place: not any(is_inside(path, place) for path in loaded), ancestors(file.path))
    return list(places)[-1]


@remembered
def _plugin_data(loose: Scope) -> str | None:
    """The folder around loose files, if it is part of a plugin that takes its components from others."""
    workspace = loose.workspace
    owners = workspace.owners(loose.root)
    if not owners or owners[0].kind != "plugin" or owners[0].root == loose.root:
        return None
    folder = os.path.join(owners[0].root, relative(loose.root, owners[0].root).partition("/")[0])
    # A plugin that is a whole repository may offer a catalog as well, but not from inside a program.
    if owners[0].root == workspace.top and "__init__.py" not in workspace.files.folder(folder).files:
        return None
    loaded = [component.path for plugin in owners for component in plugin.components]
    return folder if loaded and not any(path.startswith(folder + os.sep) for path in loaded) else None


def _loads_from_elsewhere(misplaced: Component) -> bool:
    return any(
        other.stem == misplaced.stem and other.description == misplaced.description
        for other in misplaced.scope.components
        if other.kind == misplaced.kind
    )


def _is_blank(file: Component, top: str) -> bool:
    """A form to copy and fill in. Its path says so, and YAML reads its `[name]` or `{{name}}` as no text."""
    path = file.path[len(top) :].lower()
    is_marked = "template" in path or "skeleton" in path or os.sep + "_" in path
    return is_marked and isinstance(file.fields.get("name"), list | dict)


def _signs(workspace: "Workspace", top: str, folder: str) -> list[Unused]:
    """Those of the folders from below `top` down to this one."""
    known = _known_signs(workspace)
    if (top, folder) not in known:
        if len(folder) <= len(top):
            return []
        parent, _, name = folder.rpartition(os.sep)
        above = _signs(workspace, top, parent)
        reason = _sign(workspace.files, top, parent, name)
        known[top, folder] = [*above, Unused(folder, reason)] if reason else above
    return known[top, folder]


@remembered
def _known_signs(workspace: "Workspace") -> dict[tuple[str, str], list[Unused]]:
    return {}


def _sign(files: Files, top: str, parent: str, name: str) -> str | None:
    listed, beside = files.folder(parent + os.sep + name), files.folder(parent)
    is_product = (
        "SKILL.md" in listed.files or ".claude" in listed.folders or ".claude-plugin" in listed.folders
    )
    is_in_skill = "SKILL.md" in beside.files and os.path.dirname(parent).endswith(os.sep + "skills")
    is_marked = name[0] in "._"
    if "SKILL.md" in listed.files and not (is_marked or is_in_skill or "." in name):
        return None  # A skill may be called anything.
    # In a catalog, `test` and `backup` are subjects like any other.
    in_catalog = not _CATALOGS.isdisjoint(parent[len(top) :].split(os.sep))
    word = name.lower().strip("._")
    if word in _RETIRED or word in _BACKUPS:
        is_subject = is_product or (in_catalog and word in _BACKUPS and not _holds_skills(files, parent))
        return None if is_subject and not is_marked else BACKUP
    if word in _TESTS or word in _TEST_DATA:
        is_subject = is_product or (in_catalog and not is_in_skill)
        return None if is_subject and not is_marked else FIXTURES
    # Such as `pantry.bak` or `skills-2026-03-01`, beside the original.
    copy = _COPY.fullmatch(name)
    if copy and copy[1] in beside.folders and (not is_product or copy[2] == "."):
        return BACKUP
    if "claude" not in word and _is_another_tools(parent, name, listed, beside, in_catalog):
        return OTHER_TOOL
    if is_in_skill:
        return SUPPORTING
    if len(word) <= len("zh-hant") and word.partition("-")[0].partition("_")[0] in _LANGUAGES:
        return TRANSLATION
    return PAGES if name in _SITES and not in_catalog else None


def _holds_skills(files: Files, folder: str) -> bool:
    """Whether its own folders are skills, and so no categories."""
    children = files.folder(folder).folders
    return any("SKILL.md" in files.folder(os.path.join(folder, name)).files for name in children)


def _is_another_tools(parent: str, name: str, listed: Folder, beside: Folder, in_catalog: bool) -> bool:
    children = listed.folders
    if parent.endswith(os.sep + ".config") or (name[0] == "." and name != ".config" and not in_catalog):
        return not any("claude" in child for child in children - {".claude-plugin"})
    if _CATALOGS.isdisjoint(children) or ".claude-plugin" in children:
        return False
    # It has a manifest, such as `.codex-plugin/`, and none for Claude Code.
    manifests = (child for child in children if child[0] == "." and child.endswith("-plugin"))
    if ".claude" not in children and (any(manifests) or not _OTHER_MANIFESTS.isdisjoint(listed.files)):
        return True
    # A folder for each tool, of which Claude Code's is one.
    if parent.endswith(os.sep + "plugins") or _TOOLS.isdisjoint(re.split(r"[-_]", name.lower())):
        return False
    return any("claude" in sibling for sibling in beside.folders)


def _is_reached(file: File, sign: Unused) -> bool:
    """Whether something outside the folder leads to the file."""
    scope = file.scope
    if file.kind == "memory" and sign.reason != BACKUP:
        # It loads whenever Claude works in its folder, as it does among tests but not among their data.
        return sign.reason == OTHER_TOOL or os.path.basename(sign.folder).strip("._") in _TESTS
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
    originals = (os.path.join(folder, place, rest) for folder in above for place in ("", ".claude", "en"))
    return any(map(file.scope.workspace.files.is_file, originals))


def _is_page(file: File, site: str | None) -> bool:
    if site and any(file.scope.workspace.files.exists(resolve(site, name)) for name in _SITE_CONFIGS):
        return True
    if not file.fields or not _COMPONENT_FIELDS.isdisjoint(file.fields):
        return False
    return site is not None or not _PAGE_FIELDS.isdisjoint(file.fields)
