"""Which files are left alone, since nothing loads them and nobody offers them.

That takes two things: a folder above the file shows a sign, and no project, manifest or marketplace entry
leads to the file. So a catalog of loose skills stays checked, and so does a skill that is called `backup`.
"""

import os
import re
from collections.abc import Container
from typing import TYPE_CHECKING, NamedTuple

from skillhone.base.memo import remembered
from skillhone.base.paths import ancestors, is_inside, resolve
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.files import Files
from skillhone.claude.disk.plugins import Plugin
from skillhone.syntax.schema import as_dict

if TYPE_CHECKING:
    from skillhone.claude.disk.workspace import Workspace

BACKUP, FIXTURES, TRANSLATION = "backup", "test fixtures", "translation"
OTHER_TOOL, PAGES, SUPPORTING = "another tool's", "web pages", "a skill's own files"
TEMPLATE = "template"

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
    start = next((path for path in ancestors(file.path) if path in named), workspace.root)
    top = workspace.repository if workspace.repository and is_inside(start, workspace.repository) else start
    # An eval file goes with its skill.
    subject = file.kind == "evals" and workspace.file(os.path.join(os.path.dirname(file.folder), "SKILL.md"))
    unused = _first_sign_for(subject or file, top)
    if not unused or is_inside(start, unused.folder):
        return None
    is_included = workspace.excluded and workspace.excluded(file.path, False) is False
    return None if is_included else unused


def _first_sign_for(file: File, top: str) -> Unused | None:
    signs = _signs(file.scope.workspace, top, file.folder)
    is_loose = file.scope.kind == "loose" and isinstance(file, Component)
    site = next((sign.folder for sign in signs if sign.reason == PAGES), None)
    for sign in signs:
        if sign.reason in (BACKUP, FIXTURES, OTHER_TOOL) and not _is_reached(file, sign):
            return sign
        if is_loose and sign.reason == SUPPORTING and _is_part_of_skill(file, os.path.dirname(sign.folder)):
            return sign
        if is_loose and sign.reason == TRANSLATION and _is_translated(file, sign.folder, site, top):
            return Unused(site or sign.folder, TRANSLATION)
    if is_loose and file.kind != "skill" and _is_page(file, in_site=site is not None):
        return Unused(site or file.folder, PAGES)
    return Unused(file.path, TEMPLATE) if _is_blank(file, top) else None


def _is_blank(file: File, top: str) -> bool:
    """A form to copy and fill in. Its path says so, and YAML reads its `[name]` or `{{name}}` as no text."""
    path = file.path[len(top) :].lower()
    is_marked = "template" in path or "skeleton" in path or os.sep + "_" in path
    return is_marked and isinstance(file, Component) and isinstance(file.fields.get("name"), list | dict)


def _signs(workspace: "Workspace", top: str, folder: str) -> list[Unused]:
    """Those of the folders from below `top` down to this one."""
    known = _known_signs(workspace)
    if (top, folder) not in known:
        if folder == top or not is_inside(folder, top):
            return []
        above = _signs(workspace, top, os.path.dirname(folder))
        reason = _sign(workspace.files, top, folder)
        known[top, folder] = [*above, Unused(folder, reason)] if reason else above
    return known[top, folder]


@remembered
def _known_signs(workspace: "Workspace") -> dict[tuple[str, str], list[Unused]]:
    return {}


def _sign(files: Files, top: str, folder: str) -> str | None:
    parent, name = os.path.split(folder)
    listed, siblings = files.folder(folder), files.folder(parent).folders
    is_product = "SKILL.md" in listed.files or not {".claude", ".claude-plugin"}.isdisjoint(listed.folders)
    # In a catalog, `test` and `backup` are subjects like any other.
    in_catalog = not _CATALOGS.isdisjoint(parent[len(top) :].split(os.sep))
    word = name.lower().strip("._")
    is_marked = name[0] in "._"
    if word in _RETIRED or word in _BACKUPS:
        is_subject = is_product or (in_catalog and word in _BACKUPS)
        return None if is_subject and not is_marked else BACKUP
    if word in _TESTS or word in _TEST_DATA:
        return None if (is_product or in_catalog) and not is_marked else FIXTURES
    # Such as `pantry.bak` or `skills-2026-03-01`, beside the original.
    copy = _COPY.fullmatch(name)
    if copy and copy[1] in siblings and (not is_product or copy[2] == "."):
        return BACKUP
    if "claude" not in word and _is_another_tools(files, folder, in_catalog):
        return OTHER_TOOL
    if os.path.basename(os.path.dirname(parent)) == "skills" and "SKILL.md" in files.folder(parent).files:
        return SUPPORTING
    if word.partition("-")[0].partition("_")[0] in _LANGUAGES and len(word) <= len("zh-hant"):
        return TRANSLATION
    return PAGES if name in _SITES and not in_catalog else None


def _is_another_tools(files: Files, folder: str, in_catalog: bool) -> bool:
    parent, name = os.path.split(folder)
    children = files.folder(folder).folders
    if os.path.basename(parent) == ".config" or (name[0] == "." and name != ".config" and not in_catalog):
        return not any("claude" in child for child in children - {".claude-plugin"})
    # A folder for each tool, of which Claude Code's is one.
    if _CATALOGS.isdisjoint(children) or _TOOLS.isdisjoint(re.split(r"[-_]", name.lower())):
        return False
    is_plugin = ".claude-plugin" in children or os.path.basename(parent) == "plugins"
    return not is_plugin and any("claude" in sibling for sibling in files.folder(parent).folders)


def _is_reached(file: File, sign: Unused) -> bool:
    """Whether something outside the folder leads to the file."""
    scope = file.scope
    if file.kind == "memory" and sign.reason != BACKUP:
        # It loads whenever Claude works in its folder, as it does among tests but not among their data.
        return sign.reason == OTHER_TOOL or os.path.basename(sign.folder).strip("._") in _TESTS
    if file.kind == "marketplace":
        return _is_added(file, os.path.dirname(file.folder), sign.folder)
    if scope.kind != "loose" and not is_inside(scope.root, sign.folder):
        return not (file.misplaced and sign.reason == BACKUP)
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
    above = [folder for folder in ancestors(parent) if is_inside(folder, top)]
    originals = (os.path.join(folder, place, rest) for folder in above for place in ("", ".claude", "en"))
    return parent == site or any(map(file.scope.workspace.files.is_file, originals))


def _is_page(file: File, in_site: bool) -> bool:
    if not file.fields or not _COMPONENT_FIELDS.isdisjoint(file.fields):
        return False
    return in_site or not _PAGE_FIELDS.isdisjoint(file.fields)
