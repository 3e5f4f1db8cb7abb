"""Files around a project that look meant for Claude Code, and that it passes over.

Another program may read them, so each counts only where the right file is missing and no text names it.
"""

import os
import re

from skillhone.base.paths import is_home, relative
from skillhone.claude.disk.components import File
from skillhone.claude.disk.misplaced import Overlooked
from skillhone.claude.disk.scopes import Scope
from skillhone.syntax.document import Document

_INSTRUCTIONS = r"(?:\.claude/)?(?i:claude\.md)"
_SERVERS = r"\.claude\.json|mcp\.json|\.claude/mcp/[^/]+\.json"
_SKILL = r"(\.claude[-_]?code)/skills/[^/]+/SKILL\.md"
_HOME_SIGNS = (".zshrc", ".bashrc", ".gitconfig", ".config")


def find_overlooked(scope: Scope, path: str) -> File | None:
    workspace = scope.workspace
    where = relative(path, workspace.top)
    if re.fullmatch(_INSTRUCTIONS, where):
        reason = _instructions_reason(scope)
    elif re.fullmatch(_SERVERS, where):
        reason = _servers_reason(scope, path, where)
    elif skill := re.fullmatch(_SKILL, where):
        reason = _skill_reason(scope, skill[1])
    else:
        return None
    if not reason:
        return None
    file = Overlooked(path, "stray", scope, reason)
    file.document = Document(path, workspace.files.document(path).text, "markdown")
    return file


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
    if where == "mcp.json" and not _has(scope, ".claude", "CLAUDE.md"):
        return None
    # Several files are a catalog to choose from.
    if "/" in where and len(files.folder(os.path.dirname(path)).files) > 1:
        return None
    data = files.document(path).data
    if not isinstance(data, dict) or list(data) != ["mcpServers"] or not data["mcpServers"]:
        return None
    if _is_named(scope, where) or _is_named(scope, "--mcp-config"):
        return None
    return "a project's MCP servers are read from `.mcp.json`, at its root"


def _skill_reason(scope: Scope, folder: str) -> str | None:
    if _has(scope, ".claude/skills") or _is_named(scope, ".claude/skills"):
        return None
    return f"skills are read from `.claude/skills/`, not `{folder}/skills/`"
