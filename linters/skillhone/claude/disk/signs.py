"""What a folder's name and surroundings say of the files below it."""

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from skillhone.base.memo import remembered
from skillhone.base.other_agents import OTHER_AGENTS
from skillhone.base.paths import resolve
from skillhone.claude.disk.files import Files, Folder
from skillhone.claude.disk.source_names import installed_name, may_be_managed

if TYPE_CHECKING:
    from skillhone.claude.disk.workspace import Workspace

BACKUP, FIXTURES, TRANSLATION = "backup", "test fixtures", "translation"
OTHER_TOOL, PAGES, SUPPORTING = "another tool's", "web pages", "a skill's own files"
DOWNLOADS, LEFTOVER = "Claude Code's downloads", "leftover copy"
# Codex puts its own skills there, also where it shares the folder with Claude Code.
CODEX_SKILLS = os.sep + os.path.join("skills", ".system")

_CATALOGS = frozenset({"skills", "agents", "commands"})
TESTS = frozenset({"test", "tests", "e2e"})
_TEST_DATA = frozenset({"fixtures", "testdata", "test-data", "test-fixtures"})
_RETIRED = frozenset({"archived", "deprecated", "disabled", "obsolete", "retired"})
_BACKUPS = frozenset(
    {"archive", "archives", "attic", "backup", "backups", "bak", "legacy", "old", "orig", "trash"}
)
_SITES = frozenset({"doc", "docs", "site", "website", "content", "i18n", "locales", "translations"})
_TOOLS = frozenset({*OTHER_AGENTS, "chatgpt", "openai"})
# These mean a tool only as a whole name.
_SHORT_TOOLS = ("amp", "crush", "goose", "hermes", "kilo", "kilocode", "openclaw", "pi", "roo", "trae")
_TOOL_NAMES = frozenset({*OTHER_AGENTS, *_SHORT_TOOLS})
_TOOL_PARTS = _CATALOGS | {"agent", "command", "extensions", "prompts"}
_LANGUAGES = frozenset("ar de es fa fr he hi id it ja ko nl pl pt ru sv th tr uk ur vi zh".split())  # noqa: SIM905
_OTHER_MANIFESTS = frozenset({"gemini-extension.json", "openclaw.plugin.json", "qwen-extension.json"})
_WITH_BARE_MANIFESTS = (".github/plugin", ".plugin")
_OTHER_CATALOGS = (*_WITH_BARE_MANIFESTS, ".agents/plugins", ".cursor-plugin", ".codex-plugin")
_FOR_CLAUDE_TOO = r"claude|agent ?skills|\bskills add\b"  # The open format and its installer serve all tools.
_DATE = r"20\d\d-?[01]\d-?[0-3]\d"
_COPY = re.compile(rf"(.+?)([-_.])(bak|backup|old|orig|{_DATE})[-_.\d]*")
_RELEASE = re.compile(r"(.+?)(?:@v?\d|[-_]v?\d+\.\d)[\w.+-]*")


class Unused(NamedTuple):
    folder: str
    reason: str


def signs_above(workspace: "Workspace", top: str, folder: str) -> list[Unused]:
    """Those of the folders from below `top` down to this one."""
    known = _known_signs(workspace)
    if (top, folder) not in known:
        if len(folder) <= len(top):
            return []
        parent, _, name = folder.rpartition(os.sep)
        above = signs_above(workspace, top, parent)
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
    is_in_skill = "SKILL.md" in beside.files and parent != top and _is_among_skills(parent, name)
    is_marked = name[0] in "._"
    if "SKILL.md" in listed.files and not (is_marked or is_in_skill or "." in name):
        return None  # A skill may be called anything.
    is_download = name in ("cache", "marketplaces") and parent.endswith(os.sep + "plugins")
    if is_download and not is_product and not _is_authored(files, parent + os.sep + name):
        return DOWNLOADS
    if name == ".claude" and parent != top and parent.endswith(os.sep + name):
        return LEFTOVER  # As `cp -r` leaves it, where the target was there already.
    if (parent + os.sep + name).endswith(CODEX_SKILLS):
        return OTHER_TOOL
    # In a catalog, `test` and `backup` are subjects like any other.
    in_catalog = not _CATALOGS.isdisjoint(parent[len(top) :].split(os.sep))
    word = name.lower().strip("._")
    if word in _RETIRED or word in _BACKUPS:
        is_subject = is_product or (in_catalog and word in _BACKUPS and not _holds_skills(files, parent))
        is_subject = is_subject or (word == "legacy" and _holds_categories(files, parent, name))
        return None if is_subject and not is_marked else BACKUP
    if word in TESTS or word in _TEST_DATA:
        is_subject = is_product or (in_catalog and not is_in_skill)
        return None if is_subject and not is_marked else FIXTURES
    # Such as `pantry.bak` or `skills-2026-03-01`, beside the original.
    copy = _COPY.fullmatch(name)
    if copy and copy[1] in beside.folders and (not is_product or copy[2] == "."):
        return BACKUP
    # In a catalog, `python-3.12` is a subject beside `python`.
    release = _RELEASE.fullmatch(name)
    if release and release[1] in beside.folders and ("@" in name or not in_catalog):
        return LEFTOVER
    if not (is_product or in_catalog) and _is_named_after_tool(files, parent, name):
        return OTHER_TOOL
    if "claude" not in word and _is_another_tools(parent, name, listed, beside, in_catalog):
        return OTHER_TOOL
    if is_in_skill:
        return SUPPORTING
    if len(word) <= len("zh-hant") and word.partition("-")[0].partition("_")[0] in _LANGUAGES:
        return TRANSLATION
    return PAGES if name in _SITES and not in_catalog else None


def _is_authored(files: Files, folder: str) -> bool:
    """Whether it is a plugin, a category of them or source code. Downloads have a folder per marketplace."""
    listed = files.folder(folder)
    if not _CATALOGS.isdisjoint(listed.folders):
        return True
    home = os.path.dirname(os.path.dirname(folder))
    if home.endswith(os.sep + ".claude") or "settings.json" in files.folder(home).files:
        return False
    if any(name[0] != "." for name in listed.files):
        return True
    for name in listed.folders:
        child = os.path.join(folder, name)
        manifests = files.folder(os.path.join(child, ".claude-plugin")).files
        is_plugin = "plugin.json" in manifests or not _CATALOGS.isdisjoint(files.folder(child).folders)
        if is_plugin and "marketplace.json" not in manifests:
            return True
    return False


def _is_among_skills(skill: str, child: str) -> bool:
    """Below a category, only its `agents/` is taken for its own: other folders may be more skills."""
    parent = os.path.dirname(skill)
    in_category = child == "agents" and os.path.dirname(parent).endswith(os.sep + "skills")
    return in_category or parent.endswith(os.sep + "skills")


def _holds_skills(files: Files, folder: str) -> bool:
    """Whether its own folders are skills, and so no categories."""
    children = files.folder(folder).folders
    return any("SKILL.md" in files.folder(os.path.join(folder, name)).files for name in children)


def _holds_categories(files: Files, folder: str, one: str) -> bool:
    """Whether it files its skills by subject, as in `web/` and `legacy/`, with no `skills/` for live ones."""
    children = files.folder(folder).folders
    if "skills" in children or _holds_skills(files, folder):
        return False
    return any(_holds_skills(files, os.path.join(folder, name)) for name in children - {one})


def _is_named_after_tool(files: Files, parent: str, name: str) -> bool:
    """Such as `opencode/commands/`, or `dot_agents/` where Claude Code's folder has no link to its skills."""
    if may_be_managed(name) and (hidden := installed_name(name))[:1] == ".":
        is_linked = files.is_out_of_sight(os.path.join(parent, "dot_claude", "skills", "any-name"))
        return hidden[1:] in _TOOL_NAMES or (hidden == ".agents" and not is_linked)
    if name.removeprefix("private_") not in _TOOL_NAMES or parent.endswith(os.sep + "plugins"):
        return False
    return not _TOOL_PARTS.isdisjoint(files.folder(os.path.join(parent, name)).folders)


def is_packaged_for_another(workspace: "Workspace", folder: str) -> bool:
    """Whether another tool's catalog, manifest or agents explain a plugin.json right in the folder."""
    files = workspace.files
    agents = files.folder(os.path.join(folder, "agents")).files
    return (
        any(name.endswith(".agent.md") for name in agents)
        or not _OTHER_MANIFESTS.isdisjoint(files.folder(folder).files)
        or any(files.is_folder(resolve(workspace.top, place)) for place in _WITH_BARE_MANIFESTS)
    )


@remembered
def serves_only_others(workspace: "Workspace") -> bool:
    """Whether the repository is set up for another tool, and neither its top nor its README names Claude."""
    files, top = workspace.files, workspace.top
    names = (*files.folder(top).files, *files.folder(top).folders)
    if not workspace.repository or any("claude" in name.lower() for name in names):
        return False
    has_other = (
        not _OTHER_MANIFESTS.isdisjoint(names)
        or any(name.lstrip(".").partition(".")[0].lower() in _TOOL_NAMES and "." in name for name in names)
        or any(files.is_folder(resolve(top, place)) for place in _OTHER_CATALOGS)
    )
    readme = files.document(os.path.join(top, "README.md")).text.lower() if has_other else ""
    return bool(readme) and not re.search(_FOR_CLAUDE_TOO, readme)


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
