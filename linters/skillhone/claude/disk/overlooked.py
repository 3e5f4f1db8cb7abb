"""Files around a project that look meant for Claude Code, and that it passes over.

Another program may read them, so each counts only where the right file is missing and no text names it.
"""

import os
import re
from itertools import islice
from typing import Any

from skillhone.base.limits import MAX_PLACES
from skillhone.base.paths import is_home, relative, resolve
from skillhone.claude.disk.components import File
from skillhone.claude.disk.misplaced import Overlooked, pages_named_in
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known.hooks import EVENTS
from skillhone.syntax.schema import as_dict

_INSTRUCTIONS = r"(\.claude/|\.)?(?i:claude\.md)"
_RULES = r"\.claude/(?i:rules|instructions)\.md"
_MANIFEST = (
    r"(\.claude/|\.?claude[-_]plugins?/)?(plugin|marketplace)\.json"
    r"|\.claude-plugin/(manifest\.json|plugin\.ya?ml)"
)
_CONFIG = r"(\.claude([-_]?code)?/((hooks|mcp)/)?[^/]+|\.claude[^/]*|\.?mcp[^/]*|claude_desktop_config)\.json"
_OF_OTHER_USE = r"(?i)mcp.?config|example|sample|template|schema|disabled|backup|\b(bak|old|dist|copy)\b| \d"
_COMPONENT = r"(\.claude[-_]?code)/(skills(?=/[^/]+/SKILL\.md$)|commands|agents)/.+\.md"
HOME_SIGNS = (".zshrc", ".bashrc", ".gitconfig", ".config")


def find_overlooked(scope: Scope, path: str) -> File | None:
    """For a file at the repository's top, or below a folder there that is named after Claude Code's."""
    where = relative(path, scope.workspace.top)
    if where in (".claudeignore", ".claude/.claudeignore"):
        reason = _ignore_file_reason(scope, path)
    elif where.endswith((".json", ".yaml", ".yml")) and re.fullmatch(_MANIFEST, where):
        reason = None if scope.is_copy else _manifest_reason(scope, path)
    elif scope.kind == "plugin" or scope.is_copy or not re.search("(?i)claude|mcp", where):
        return None
    elif where.endswith(".json"):
        reason = _config_reason(scope, path, where) if re.fullmatch(_CONFIG, where) else None
    elif re.fullmatch(_INSTRUCTIONS, where):
        reason = _instructions_reason(scope, where)
    elif re.fullmatch(_RULES, where):
        reason = _rules_reason(scope, os.path.basename(path))
    elif component := re.fullmatch(_COMPONENT, where):
        reason = _component_reason(scope, component[1], component[2])
    else:
        return None
    return Overlooked(path, scope, reason) if reason else None


def has_at_top(scope: Scope, *places: str) -> bool:
    """Whether the repository holds one of these, in this very case."""
    for place in places:
        folder, name = os.path.split(os.path.join(scope.workspace.top, *place.split("/")))
        listed = scope.workspace.files.folder(folder)
        if name in listed.files or name in listed.folders:
            return True
    return False


def is_named(scope: Scope, text: str) -> bool:
    files, top = scope.workspace.files, scope.workspace.top
    notes = ("README.md", "CLAUDE.md", "AGENTS.md", "package.json", "Makefile")
    return any(text in files.document(os.path.join(top, name)).text for name in notes)


def _fields(scope: Scope, path: str) -> dict[str, Any]:
    document = scope.workspace.files.document(path)
    return as_dict(document.data or document.salvaged)


def _instructions_reason(scope: Scope, where: str) -> str | None:
    # In a loose folder it may as well be a page about Claude.
    if not scope.workspace.repository or has_at_top(scope, "CLAUDE.md", ".claude/CLAUDE.md"):
        return None
    if not scope.workspace.files.document(resolve(scope.workspace.top, where)).text.strip():
        return None
    if where.lower() == ".claude.md":
        return "the name must be `CLAUDE.md`, without the dot"
    return "where case counts, as on Linux, the name must be exactly `CLAUDE.md`"


def _rules_reason(scope: Scope, name: str) -> str | None:
    if is_named(scope, name) or name in pages_named_in(scope):
        return None
    return "move it into `.claude/rules/`, or import it in `CLAUDE.md`"


def _manifest_reason(scope: Scope, path: str) -> str | None:
    fields = _fields(scope, path)
    if "name" not in fields or "claude" not in str(fields.get("$schema", "claude")):
        return None
    if isinstance(fields.get("plugins"), list):
        name, is_ours = "marketplace.json", "owner" in fields
    else:  # At the top, it may be that of any program's plugin.
        name, is_ours = "plugin.json", os.path.dirname(path) != scope.workspace.top
    if not is_ours or has_at_top(scope, ".claude-plugin/marketplace.json", f".claude-plugin/{name}"):
        return None
    return f"it goes in `.claude-plugin/{name}`, as JSON"


def _config_reason(scope: Scope, path: str, where: str) -> str | None:
    """For servers, hooks or permissions in a file of a likely name, where the real file has none."""
    files, top = scope.workspace.files, scope.workspace.top
    if is_home(top) or has_at_top(scope, *HOME_SIGNS) or re.search(_OF_OTHER_USE, where):
        return None
    if not where.startswith(".claude") and not has_at_top(scope, ".claude", "CLAUDE.md"):
        return None
    if is_named(scope, where) or ("desktop" in where and is_named(scope, "Desktop")):
        return None
    fields = _fields(scope, path)
    if list(fields) == ["mcpServers"] and fields["mcpServers"]:
        # Several files are a catalog to choose from.
        is_catalog = "/mcp/" in where and len(files.folder(os.path.dirname(path)).files) > 1
        if is_catalog or has_at_top(scope, ".mcp.json") or is_named(scope, "--mcp-config"):
            return None
        return "a project's MCP servers are read from `.mcp.json`, at its root"
    settings = _fields(scope, os.path.join(top, ".claude", "settings.json"))
    for key, members in (("hooks", EVENTS), ("permissions", ("allow", "ask", "deny"))):
        is_lost = key not in settings and not as_dict(fields.get(key)).keys().isdisjoint(members)
        if is_lost and where.startswith(".claude") and not is_named(scope, "--settings"):
            return f"`{key}` are read from `.claude/settings.json`"
    return None


def _ignore_file_reason(scope: Scope, path: str) -> str | None:
    files, config = scope.workspace.files, os.path.join(scope.workspace.top, ".claude")
    if all(line.lstrip()[:1] in ("", "#") for line in files.document(path).text.splitlines()):
        return None
    # A hook can enforce it.
    hooks = [os.path.join(config, "hooks"), os.path.join(scope.workspace.top, "hooks")]
    readers = [os.path.join(config, name) for name in ("settings.json", "settings.local.json")]
    readers += (script for folder in hooks for script in islice(files.below(folder), MAX_PLACES))
    if any(re.search(r"claude[-_]?ignore", files.document(reader).text) for reader in readers):
        return None
    return "it hides nothing. Deny these paths with `Read(…)` rules in `.claude/settings.json`"


def _component_reason(scope: Scope, folder: str, kind: str) -> str | None:
    if has_at_top(scope, f".claude/{kind}") or is_named(scope, f".claude/{kind}"):
        return None
    return f"{kind} are read from `.claude/{kind}/`, not `{folder}/{kind}/`"
