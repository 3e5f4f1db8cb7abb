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

if TYPE_CHECKING:
    from skillhone.claude.disk.workspace import Workspace

BACKUP, FIXTURES, TRANSLATION = "backup", "test fixtures", "translation"
OTHER_TOOL, PAGES, SUPPORTING = "another tool's", "web pages", "a skill's own files"

_CATALOGS = frozenset({"skills", "agents", "commands"})
_TESTS = frozenset({"test", "tests", "fixtures", "testdata", "test-data", "test-fixtures", "e2e"})
_RETIRED = frozenset({"archived", "deprecated", "obsolete", "retired"})
_BACKUPS = frozenset({"archive", "archives", "attic", "backup", "backups", "bak", "old", "orig", "trash"})
_SITES = frozenset({"doc", "docs", "site", "website", "content", "i18n", "locales", "translations"})
_TOOLS = frozenset(
    {"antigravity", "codex", "copilot", "cursor", "gemini", "kiro", "opencode", "qwen", "windsurf"}
)
_LANGUAGE = r"(ar|de|es|fa|fr|he|hi|id|it|ja|ko|nl|pl|pt|ru|sv|th|tr|uk|ur|vi|zh)([-_][a-z]{2,4})?"
_DATE = r"20\d\d-?[01]\d-?[0-3]\d"
_PAGE_FIELDS = frozenset({"layout", "nav_order", "permalink", "sidebar", "sidebar_label", "sidebar_position"})
_COMPONENT_FIELDS = frozenset({"name", "tools", "model", "allowed-tools", "argument-hint"})


class Unused(NamedTuple):
    folder: str
    reason: str


def why_unused(file: File, named: Container[str] = ()) -> Unused | None:
    """The folder for whose sake a file is left alone. `named` are the paths that the user asked for."""
    workspace = file.scope.workspace
    if file.kind == "evals":  # It goes with its skill.
        skill = workspace.file(os.path.join(os.path.dirname(file.folder), "SKILL.md"))
        return (
            why_unused(skill, named)
            if skill and file.path not in named and file.folder not in named
            else None
        )
    start = next((path for path in ancestors(file.path) if path in named), workspace.root)
    in_repository = workspace.repository and is_inside(start, workspace.repository)
    top = workspace.repository if workspace.repository and in_repository else start
    signs = _signs(workspace, top, file.folder)
    unused = next((sign for sign in signs if not _is_reached(file, sign)), None) or _by_content(file, top)
    if not unused or is_inside(start, unused.folder):
        return None
    is_included = workspace.excluded and workspace.excluded(file.path, False) is False
    return None if is_included else unused


def _signs(workspace: "Workspace", top: str, folder: str) -> list[Unused]:
    """Those of the folders from below `top` down to this one."""
    if folder == top or not is_inside(folder, top):
        return []
    known = _known_signs(workspace)
    if (top, folder) not in known:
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
    if word in _TESTS:
        return None if (is_product or in_catalog) and not is_marked else FIXTURES
    # Such as `pantry.bak` or `skills-2026-03-01`, beside the original.
    copy = re.fullmatch(rf"(.+?)([-_.])(bak|backup|old|orig|{_DATE})[-_.\d]*", name)
    if copy and copy[1] in siblings and (not is_product or copy[2] == "."):
        return BACKUP
    if "claude" in word:
        return None
    if os.path.basename(parent) == ".config" or (name[0] == "." and name != ".config" and not in_catalog):
        return None if any("claude" in child for child in listed.folders - {".claude-plugin"}) else OTHER_TOOL
    # A folder for each tool, of which Claude Code's is one.
    if not _TOOLS.isdisjoint(re.split(r"[-_]", word)) and not _CATALOGS.isdisjoint(listed.folders):
        is_plugin = is_product or os.path.basename(parent) == "plugins"
        return OTHER_TOOL if not is_plugin and any("claude" in other for other in siblings) else None
    return None


def _is_reached(file: File, sign: Unused) -> bool:
    """Whether something outside the folder leads to the file."""
    scope = file.scope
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
            known = settings.fields.get("extraKnownMarketplaces")
            for name in known if isinstance(known, dict) else ():
                path = settings.document.get(("extraKnownMarketplaces", name, "source", "path"))
                if isinstance(path, str) and is_inside(resolve(project.directory, path), marketplace):
                    return True
    return False


def _by_content(file: File, top: str) -> Unused | None:
    """The signs that only a loose skill, agent or command can show."""
    if file.scope.kind != "loose" or not isinstance(file, Component) or not is_inside(file.folder, top):
        return None
    files = file.scope.workspace.files
    folder, site = top, None
    for name in file.folder[len(top) :].split(os.sep)[1:]:
        parent, folder = folder, os.path.join(folder, name)
        if _is_part_of_skill(file, parent):
            return Unused(folder, SUPPORTING)
        if re.fullmatch(_LANGUAGE, name.lower()) and (
            parent == site or _has_original(files, file.path, folder, top)
        ):
            return Unused(site or folder, TRANSLATION)
        if name in _SITES and not site and _CATALOGS.isdisjoint(parent[len(top) :].split(os.sep)):
            site = folder
    if file.kind == "skill" or not _COMPONENT_FIELDS.isdisjoint(file.fields):
        return None
    if (site and file.fields) or not _PAGE_FIELDS.isdisjoint(file.fields):
        return Unused(site or file.folder, PAGES)
    return None


def _is_part_of_skill(file: Component, folder: str) -> bool:
    """A catalog may file skills below a skill, and a repository that is one skill may offer agents too."""
    workspace = file.scope.workspace
    if os.path.basename(os.path.dirname(folder)) != "skills":
        return False
    skill = workspace.file(os.path.join(folder, "SKILL.md"))
    return skill is not None and (file.kind != "skill" or skill.scope.kind != "loose")


def _has_original(files: Files, path: str, language_folder: str, top: str) -> bool:
    """Whether the same path exists further up, without the language."""
    rest = path[len(language_folder) + 1 :]
    above = [folder for folder in ancestors(os.path.dirname(language_folder)) if is_inside(folder, top)]
    originals = (os.path.join(folder, place, rest) for folder in above for place in ("", ".claude", "en"))
    return any(map(files.is_file, originals))
