"""Files around a project that look meant for Claude Code, and that it passes over.

Another program may read them, so each counts only where the right file is missing and no text names it.
"""

import os
import re
from itertools import islice

from skillhone.base.limits import MAX_PLACES
from skillhone.base.paths import is_home, relative, resolve
from skillhone.claude.disk.components import File
from skillhone.claude.disk.misplaced import Overlooked
from skillhone.claude.disk.scopes import Scope

_INSTRUCTIONS = r"(?:\.claude/)?(?i:claude\.md)"
_SERVERS = r"\.claude\.json|mcp\.json|(\.claude/)?claude_desktop_config\.json|\.claude/mcp/[^/]+\.json"
_SKILL = r"(\.claude[-_]?code)/skills/[^/]+/SKILL\.md"
_PROGRAM_SIGNS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "Gemfile")
_SHARED_SKILLS = (".agents/skills", ".github/skills", "skills")
_HOME_SIGNS = (".zshrc", ".bashrc", ".gitconfig", ".config")


def find_overlooked(scope: Scope, path: str) -> File | None:
    workspace = scope.workspace
    where = relative(path, workspace.top)
    if re.fullmatch(_INSTRUCTIONS, where):
        reason = _instructions_reason(scope)
    elif re.fullmatch(_SERVERS, where):
        reason = _servers_reason(scope, path, where)
    elif where in (".claudeignore", ".claude/.claudeignore"):
        reason = _ignore_file_reason(scope, path)
    elif skill := re.fullmatch(_SKILL, where):
        reason = _skill_reason(scope, skill[1])
    else:
        return None
    return Overlooked(path, scope, reason) if reason else None


def _has(scope: Scope, *places: str) -> bool:
    """Whether the repository holds one of these, in this very case."""
    for place in places:
        folder, name = os.path.split(os.path.join(scope.workspace.top, *place.split("/")))
        listed = scope.workspace.files.folder(folder)
        if name in listed.files or name in listed.folders:
            return True
    return False


def _is_named(scope: Scope, text: str) -> bool:
    files, top = scope.workspace.files, scope.workspace.top
    notes = ("README.md", "CLAUDE.md", "AGENTS.md", "package.json", "Makefile")
    return any(text in files.document(os.path.join(top, name)).text for name in notes)


def _instructions_reason(scope: Scope) -> str | None:
    # In a loose folder it may as well be a page about Claude.
    if not scope.workspace.repository or _has(scope, "CLAUDE.md", ".claude/CLAUDE.md"):
        return None
    return "where case counts, as on Linux, the name must be exactly `CLAUDE.md`"


def _servers_reason(scope: Scope, path: str, where: str) -> str | None:
    files = scope.workspace.files
    if is_home(scope.workspace.top) or _has(scope, ".mcp.json", *_HOME_SIGNS):
        return None
    if not where.startswith(".claude") and not _has(scope, ".claude", "CLAUDE.md"):
        return None
    if "desktop" in where and _is_named(scope, "Desktop"):
        return None
    # Several files are a catalog to choose from.
    if "/mcp/" in where and len(files.folder(os.path.dirname(path)).files) > 1:
        return None
    data = files.document(path).data
    if not isinstance(data, dict) or list(data) != ["mcpServers"] or not data["mcpServers"]:
        return None
    if _is_named(scope, where) or _is_named(scope, "--mcp-config"):
        return None
    return "a project's MCP servers are read from `.mcp.json`, at its root"


def _ignore_file_reason(scope: Scope, path: str) -> str | None:
    files, config = scope.workspace.files, os.path.join(scope.workspace.top, ".claude")
    if not re.search(r"(?m)^[^#\s]", files.document(path).text.removeprefix("\ufeff")):
        return None
    # A hook can enforce it.
    hooks = [os.path.join(config, "hooks"), os.path.join(scope.workspace.top, "hooks")]
    readers = [os.path.join(config, name) for name in ("settings.json", "settings.local.json")]
    readers += (script for folder in hooks for script in islice(files.below(folder), MAX_PLACES))
    if any(re.search(r"claude[-_]?ignore", files.document(reader).text) for reader in readers):
        return None
    return "it hides nothing. Deny these paths with `Read(…)` rules in `.claude/settings.json`"


def _skill_reason(scope: Scope, folder: str) -> str | None:
    if _has(scope, ".claude/skills") or _is_named(scope, ".claude/skills"):
        return None
    return f"skills are read from `.claude/skills/`, not `{folder}/skills/`"


def unread_skills(project: Scope) -> list[str]:
    """The folders of the skills that a repository keeps for work in it, and that Claude Code does not get."""
    workspace, top = project.workspace, project.workspace.top
    if project.root != os.path.join(top, ".claude") or project.is_personal:
        return []
    files = workspace.files
    for place in _SHARED_SKILLS:
        if not _has(project, place):
            continue
        folder = resolve(top, place)
        children = (os.path.join(folder, name) for name in files.folder(folder).folders)
        skills = [child for child in children if "SKILL.md" in files.folder(child).files]
        if _has(project, ".claude/skills"):
            unread = _not_linked(project, skills)
        else:
            unread = skills if _are_for_claude(project, place) else []
        # Links in an ignored folder are made by each user.
        if unread and not files.tree.is_ignored(
            os.path.join(project.root, "skills", os.path.basename(unread[0]))
        ):
            return unread
    return []


def _not_linked(project: Scope, skills: list[str]) -> list[str]:
    """Those that were forgotten, where most have a link in `.claude/skills/`."""
    files, folder = project.workspace.files, os.path.join(project.root, "skills")
    listed = files.folder(folder)
    targets = {files.real_path(os.path.join(folder, name)) for name in listed.links}
    if not targets or 2 * len(targets.intersection(map(files.real_path, skills))) < len(skills):
        return []
    taken = {*listed.folders, *(component.name for component in project.components)}
    return [
        skill
        for skill in skills
        if os.path.basename(skill) not in taken and files.real_path(skill) not in targets
    ]


def _are_for_claude(project: Scope, place: str) -> bool:
    """Whether they are neither on offer to others, nor installed for another tool, nor read by their path."""
    top = project.workspace.top
    if _has(project, ".claude-plugin", "skills-lock.json", *_HOME_SIGNS) or project.workspace.owners(top):
        return False
    if not (project.of_kind("memory") or project.of_kind("settings")) or _is_named(project, ".claude/skills"):
        return False
    if place == "skills":
        return _has(project, *_PROGRAM_SIGNS) and not (
            _is_named(project, "skill") or _is_named(project, "Skill")
        )
    return not any(place in file.document.text for file in project.of_kind("memory"))
