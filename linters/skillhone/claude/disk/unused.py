"""Which files are left alone, since nothing loads them and nobody offers them.

That takes two things: the file or a folder above it shows a sign, and no project, manifest or marketplace
entry leads to the file. So a catalog of loose skills stays checked, and so does a skill called `backup`.
"""

import os
import re
from collections.abc import Container, Iterator

from skillhone.base.memo import remembered
from skillhone.base.paths import ancestors, is_inside, relative, resolve
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.leftovers import in_use, is_added, leftover
from skillhone.claude.disk.misplaced import skill_around
from skillhone.claude.disk.overlooked import is_named
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Loose, Scope
from skillhone.claude.disk.signs import (
    BACKUP,
    CODEX_SKILLS,
    FIXTURES,
    LEFTOVER,
    OTHER_TOOL,
    PAGES,
    SUPPORTING,
    TESTS,
    TRANSLATION,
    serves_only_others,
    signs_above,
)
from skillhone.claude.disk.signs import Unused as Unused

TEMPLATE, FRAGMENT = "template", "fragment"
_SITE_CONFIGS = (".vitepress", ".vuepress", "_config.yml", "../mkdocs.yml")
_PAGE_FIELDS = frozenset({"layout", "nav_order", "permalink", "sidebar", "sidebar_label", "sidebar_position"})
_COMPONENT_FIELDS = frozenset({"name", "tools", "model", "allowed-tools", "argument-hint"})
# OpenCode's `mode`, Copilot's endings, and a model with its provider or from another maker.
_OTHER_MODES = ("primary", "subagent", "all")
_OTHER_ENDINGS = (".agent", ".prompt", ".chatmode")
_OTHER_MODEL = r"(?i)[\w-]+/|gpt|gemini"
# Pi's, Gemini's, Qwen's and Copilot's.
_OTHER_TOOLS = (
    r"find|ls|run_shell_command|read_many_files|grep_search|codebase|editFiles|runCommands|execute|\w+/.+"
)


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
    if copy := leftover(file):
        yield Unused(copy, LEFTOVER)
    if not isinstance(file, Component):
        return
    if is_loose and file.kind != "skill" and _is_page(file, site):
        yield Unused(site or file.folder, PAGES)
    if is_loose and (unused := _own_files(scope)):
        yield unused
    if is_loose and (_is_for_another_tool(scope) or _is_outside_claude(file, top)):
        yield Unused(scope.root, OTHER_TOOL)
    if is_loose and _is_fragment(file, top):
        yield Unused(file.folder, FRAGMENT)
    if file.misplaced and file.kind == "skill" and skill_around(scope, file.path):
        yield Unused(file.folder, SUPPORTING)
    if _is_blank(file, top):
        yield Unused(file.path, TEMPLATE)


@remembered
def _own_files(loose: Scope) -> Unused | None:
    """The folder around loose files, if it is part of a plugin or a project that loads others."""
    workspace = loose.workspace
    owners = workspace.owners(loose.root)
    if not owners or (root := owners[0].root) == loose.root:
        return None
    name = relative(loose.root, root).partition("/")[0]
    folder = os.path.join(root, name)
    if owners[0].kind == "project":
        is_offered = is_named(loose, name + "/")
    else:
        # A plugin that is a whole repository may offer a catalog as well, but not from inside a program.
        is_whole = root == workspace.top or "marketplace.json" in workspace.manifests(root)
        is_whole = is_whole or workspace.files.exists(os.path.join(root, ".git"))
        is_offered = is_whole and "__init__.py" not in workspace.files.folder(folder).files
    if is_offered or any(folder in in_use(owner) for owner in owners):
        return None
    reason = f"a {owners[0].kind}'s own files"
    return Unused(folder, reason) if any(owner.components for owner in owners) else None


@remembered
def _is_for_another_tool(loose: Scope) -> bool:
    """Whether most agents or commands in the folder have a model, a field or a name that is not Claude's."""
    if not isinstance(loose, Loose) or loose.holds == "skill":
        return False
    foreign = [
        file
        for file in loose.components
        if file.fields.get("mode") in _OTHER_MODES
        or "provider" in file.fields
        or "subtask" in file.fields
        or file.fields.get("agent") in ("build", "plan")
        or _has_other_tools(file)
        or isinstance(file.fields.get("tools"), dict)
        or file.stem.endswith(_OTHER_ENDINGS)
        or re.match(_OTHER_MODEL, str(file.fields.get("model")))
    ]
    return 2 * len(foreign) > len(loose.components)


def _has_other_tools(file: File) -> bool:
    """In lower case alone, Claude Code's own names may be a slip."""
    names = re.findall(r"[\w/-]++", str(file.fields.get("tools", "")))
    is_foreign = all(name[0].islower() for name in names) and any(
        re.fullmatch(_OTHER_TOOLS, n) for n in names
    )
    return is_foreign and not is_named(file.scope, ".claude/agents")


def _is_outside_claude(file: File, top: str) -> bool:
    """For a loose file: Copilot's twin of an agent, or one in a repository that serves only other tools."""
    workspace = file.scope.workspace
    if file.path.endswith(".agent.md") and workspace.files.is_file(file.path.removesuffix("agent.md") + "md"):
        return True
    return (
        serves_only_others(workspace) and "claude" not in (file.path[len(top) :] + file.document.text).lower()
    )


def _is_fragment(file: Component, top: str) -> bool:
    """A SKILL.md without frontmatter, which a build adds to the whole skill of that name further up."""
    if file.kind != "skill" or file.document.frontmatter or file.document.fault:
        return False
    files = file.scope.workspace.files
    above = (folder for folder in ancestors(file.scope.root) if is_inside(folder, top))
    places = (os.path.join(folder, place) for folder in above for place in ("skills", ".claude/skills"))
    paths = (resolve(place, f"{file.stem}/SKILL.md") for place in places)
    return any(files.is_file(path) and files.document(path).frontmatter for path in paths)


def _is_blank(file: Component, top: str) -> bool:
    """A form to copy and fill in. Its path says so, and YAML reads its `[name]` or `{{name}}` as no text."""
    path = file.path[len(top) :].lower()
    is_marked = "template" in path or "skeleton" in path or os.sep + "_" in path
    # A skill that makes templates may have a faulty description, but then it lies where it loads.
    keys = ("name", "description") if file.scope.kind == "loose" else ("name",)
    return is_marked and any(isinstance(file.fields.get(key), list | dict) for key in keys)


def _is_reached(file: File, sign: Unused) -> bool:
    """Whether something outside the folder leads to the file."""
    scope = file.scope
    if file.kind == "memory" and os.path.basename(sign.folder) == "legacy":
        return True  # People still work on legacy code.
    if file.kind == "memory" and sign.reason != BACKUP:
        # It loads whenever Claude works in its folder, as it does among tests but not among their data.
        return sign.reason == OTHER_TOOL or os.path.basename(sign.folder).strip("._") in TESTS
    if file.kind == "marketplace":
        return is_added(file, os.path.dirname(file.folder), sign.folder)
    if scope.kind != "loose" and not is_inside(scope.root, sign.folder):
        is_idle = sign.reason in (BACKUP, FIXTURES) or sign.folder.endswith(CODEX_SKILLS)
        return file.kind != "unreadable" and not (file.misplaced and is_idle)
    if isinstance(scope, Plugin) and scope.entry and scope.marketplace:
        root = scope.marketplace.root
        return not is_inside(root, sign.folder) or is_added(file, root, sign.folder)
    return False


def _is_part_of_skill(file: File, skill_folder: str) -> bool:
    """A catalog may file skills below another skill. One without frontmatter is a page of that skill."""
    skill = file.scope.workspace.file(os.path.join(skill_folder, "SKILL.md"))
    if skill is None or file.kind != "skill" or skill.scope.kind != "loose":
        return skill is not None
    return not (file.document.frontmatter or file.document.fault)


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
