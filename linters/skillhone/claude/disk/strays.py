"""Config files, rules, styles and workflows that lie where nothing looks. `misplaced` has the components."""

import os
import re

from skillhone.base.paths import resolve
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.workflows import workflow_scripts, workflows_of
from skillhone.claude.known.hooks import EVENTS

# With no second ending, as in `hooks.example.json`.
_HOOKS_OR_SERVERS = r"(?=.*(hook|mcp|server))((hooks|mcp|servers|\.claude-plugin)/)?\.?[\w-]+\.json"


def why_stray(scope: Scope, path: str, parts: list[str]) -> str | None:
    """The change that would make the scope load it. `parts` are those of its path from the scope's root."""
    if reason := _misplaced_json(scope, parts):
        is_idle = _is_empty(scope.workspace.files.document(path).data) or _has_other_use(scope, path)
        return None if is_idle else reason
    return _misplaced_text(scope, parts) or _lost_workflow(scope, path, parts)


def _is_empty(data: object) -> bool:
    """Such as `{}` or `{"mcpServers": {}}`."""
    return isinstance(data, dict) and all(value in ({}, []) for value in data.values())


def _has_other_use(scope: Scope, path: str) -> bool:
    if scope.kind != "project" or os.path.basename(path) != "hooks.json":
        return False
    document = scope.workspace.files.document(path)
    if isinstance(document.data, dict) and not document.has(*EVENTS) and "hooks" not in document.data:
        return True  # The config of a program of one's own.
    # It came along with a plugin's files, and the settings have the hooks that are wanted.
    wired = [settings.document.text for settings in scope.of_kind("settings") if settings.fields.get("hooks")]
    if wired and document.has("CLAUDE_PLUGIN_ROOT"):
        return True
    # Or it is a copy of them.
    scripts = _scripts_in(document.text)
    return bool(scripts) and scripts <= _scripts_in("\n".join(wired))


def _scripts_in(text: str) -> set[str]:
    return set(re.findall(r"(?<![\w-])[\w-]++\.(?:sh|py|[cm]?js|ts|ps1)\b", text))


def _misplaced_json(scope: Scope, parts: list[str]) -> str | None:
    if not parts[-1].lower().endswith((".json", ".jsonc", ".json5", ".yaml", ".yml")):
        return None
    where = "/".join(parts)
    if isinstance(scope, Plugin):
        if re.fullmatch(r"(\.claude-plugin/)?(hooks?/)?(claude[-_.])?hooks?\.(json|ya?ml)", where):
            # With hooks of its own, the plugin keeps this one for another tool.
            return None if scope.of_kind("hooks") else "a plugin's hooks go in `hooks/hooks.json`"
        if server_file := re.fullmatch(r"\.claude-plugin/\.?(mcp|lsp)\.json|(mcp|lsp)\.json", where):
            kind = server_file[1] or server_file[2]
            loaded = scope.of_kind(kind)
            if server_file[1]:  # No other tool looks here, so an empty file at the root is no excuse.
                loaded = [file for file in loaded if not _is_empty(file.document.data)]
            is_declared = loaded or f"{kind}Servers" in (*scope.fields, *scope.entry)
            return None if is_declared else f"a plugin's servers go in `.{kind}.json`, at its root"
    elif re.fullmatch(r"\.?mcp\.json", where):
        # Beside the real file, this one is for `--mcp-config` or another program.
        place = "`~/.claude.json`" if scope.is_personal else "`.mcp.json`, beside `.claude/`"
        return None if scope.of_kind("mcp") or scope.is_copy else f"MCP servers are read from {place}"
    elif where == ".lsp.json":
        return "language servers come only from plugins"
    elif where in ("hooks.json", "hooks/hooks.json"):
        return "only plugins have a hooks.json; a project's hooks go under `hooks` in `settings.json`"
    elif re.fullmatch(
        r"(?i)(setting(\.local)?|settings[-_]local|local[-_.]settings)\.json|settings(\.local)?\.(json[c5]?|ya?ml)",
        where,
    ):
        return "settings are read from `settings.json` and `settings.local.json` only"
    return None


def why_unlisted(scope: Scope, path: str, parts: list[str]) -> str | None:
    """Hooks or servers that were written for a plugin, under any name, where it loads none."""
    if not isinstance(scope, Plugin) or not re.fullmatch(_HOOKS_OR_SERVERS, "/".join(parts)):
        return None
    document = scope.workspace.files.document(path)
    if not document.has("CLAUDE_PLUGIN_ROOT"):
        return None
    for key, kind, place in (("hooks", "hooks", "hooks/hooks.json"), ("mcpServers", "mcp", ".mcp.json")):
        is_declared = scope.of_kind(kind) or key in (*scope.fields, *scope.entry)
        if document.get((key,)) and not is_declared and not _is_spoken_of(scope, parts[-1]):
            return f"move it to `{place}`, or name it under `{key}` in plugin.json"
    return None


def _is_spoken_of(plugin: Plugin, name: str) -> bool:
    """By its README, its own files, or its manifest for another tool."""
    files = plugin.workspace.files
    others = (f"{folder}/plugin.json" for folder in files.folder(plugin.root).folders if folder[0] == ".")
    paths = (*plugin.files, *(resolve(plugin.root, path) for path in ("README.md", *others)))
    return any(name in files.document(path).text for path in paths)


def _misplaced_text(scope: Scope, parts: list[str]) -> str | None:
    top, name = parts[0], parts[-1]
    if scope.kind != "project":
        return None
    if len(parts) == 1 and top in ("skills", "commands", "agents", "rules"):
        return f"`{top}` must be a folder or a symbolic link to one, and this is a plain file"
    if parts == ["CLAUDE.local.md"] and not scope.is_personal:
        reason = "`CLAUDE.local.md` goes beside `.claude/`, not in it"
    elif len(parts) > 1 and top in ("rule", "output-style", "output_styles") and name.endswith(".md"):
        reason = f"the folder must be named `{'rules' if top == 'rule' else 'output-styles'}`, not `{top}`"
    elif top in ("rules", "output-styles") and name.lower().endswith((".md", ".mdc", ".mdx", ".markdown")):
        reason = f"files in `{top}/` must end in `.md`, in lower case"
    else:
        return None
    # A file that loads may import one from anywhere.
    return None if any(name in file.document.text for file in scope.of_kind("memory")) else reason


def _lost_workflow(scope: Scope, path: str, parts: list[str]) -> str | None:
    if parts[0] != "workflows" or not path.endswith((".js", ".mjs", ".cjs", ".ts")):
        return None
    if not re.search(r"(?m)^export const meta\b", scope.workspace.files.document(path).text):
        return None  # A helper.
    if any(workflow.path == path for workflow in workflows_of(scope)):
        return None
    if path in workflow_scripts(scope):
        return (
            "a workflow must start with `export const meta = {…}`, which needs a `name` and a `description` "
            "and may hold only literals"
        )
    # A skill may start it by its path.
    if any(parts[-1] in component.document.text for component in scope.components):
        return None
    if not path.endswith(".js"):
        return "a workflow must end in `.js`"
    return "workflows are read one folder deep; move it up" if len(parts) > 2 else None
