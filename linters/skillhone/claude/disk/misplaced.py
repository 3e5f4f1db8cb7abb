"""Files in a `.claude` folder or a plugin that were meant to load, and lie where nothing looks."""

import os
import re

from skillhone.base.paths import ancestors, is_inside, relative
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.workflows import workflow_scripts, workflows_of
from skillhone.syntax.document import Document

_FOLDER_KINDS = {"skills": "skill", "commands": "command", "agents": "agent"}
_FOLDER_SLIPS = {
    "skill": "skills",
    "command": "commands",
    "agent": "agents",
    "subagents": "agents",
    "slash-commands": "commands",
}
_NOTES = r"(?i)(readme|index|changelog|license|contributing|claude|agents|notes|todo|_.*|.*template.*)(\..*)?"
_EXTENSIONS = (".md", ".markdown", ".mdx", ".mdc", ".txt", ".yaml", ".yml")


class Overlooked(File):
    """A stray file that another program may have a use for."""


def find_misplaced(scope: Scope, path: str) -> File | None:
    """The file, with its reason, if it looks meant for this scope. The scope does not load it."""
    parts = relative(path, scope.root).split("/")
    if (
        reason := _misplaced_json(scope, path, parts)
        or _misplaced_text(scope, parts)
        or _lost_workflow(scope, path, parts)
    ):
        return _stray(scope, path, reason)
    if reason := _outside_skills(scope, parts):
        return Component(path, "skill", scope, os.path.basename(os.path.dirname(path)), reason)
    inside_manifest_folder = parts[0] == ".claude-plugin"
    top, *rest = parts[1:] if inside_manifest_folder else parts
    folder = _FOLDER_SLIPS.get(top.lower(), top.lower())
    kind = _FOLDER_KINDS.get(folder)
    if not rest or not kind or not _looks_like(scope, path, kind, rest):
        return None
    if inside_manifest_folder:
        reason = f"`{top}/` belongs at the plugin's root, not inside `.claude-plugin/`"
    elif top != folder:
        reason = f"the folder must be named `{folder}`, not `{top}`"
    else:
        reason = _skill_reason(scope, rest) if kind == "skill" else _markdown_reason(scope, path, folder)
    if reason is None:
        return None
    if not path.endswith(".md"):
        return _stray(scope, path, reason)
    stem = rest[-2] if kind == "skill" and len(rest) > 1 else rest[-1].removesuffix(".md")
    return Component(path, kind, scope, stem, reason)


def find_flat_skill(scope: Scope, path: str) -> File | None:
    """A skill that is a plain file, in a catalog whose other skills have their folders."""
    name = os.path.basename(path)
    if scope.components and _looks_like(scope, path, "skill", [name]):
        return Component(path, "skill", scope, name.removesuffix(".md"), _skill_reason(scope, [name]))
    return None


def skill_around(scope: Scope, path: str) -> str | None:
    """The outermost folder below `skills/` that holds this file and a SKILL.md other than it."""
    folders = [folder for folder in ancestors(os.path.dirname(path)) if is_inside(folder, scope.root)][:-2]
    for folder in reversed(folders):
        if (
            "SKILL.md" in scope.workspace.files.folder(folder).files
            and os.path.join(folder, "SKILL.md") != path
        ):
            return folder
    return None


def _stray(scope: Scope, path: str, reason: str) -> File:
    file = File(path, "stray", scope, reason)
    # Claude Code never opens it, so a fault in its syntax is beside the point.
    file.document = Document(path, scope.workspace.files.document(path).text, "markdown")
    return file


def _misplaced_json(scope: Scope, path: str, parts: list[str]) -> str | None:
    where = "/".join(parts)
    if isinstance(scope, Plugin):
        if re.fullmatch(r"(\.claude-plugin/)?(hooks?/)?hooks?\.json", where):
            # With hooks of its own, the plugin keeps this one for another tool.
            return None if scope.of_kind("hooks") else "a plugin's hooks go in `hooks/hooks.json`"
        if where == "plugin.json" and not scope.manifest:
            return "the manifest goes in `.claude-plugin/plugin.json`"
        if server_file := re.fullmatch(r"\.claude-plugin/\.?(mcp|lsp)\.json|(mcp|lsp)\.json", where):
            kind = server_file[1] or server_file[2]
            is_declared = scope.of_kind(kind) or f"{kind}Servers" in (*scope.fields, *scope.entry)
            return None if is_declared else f"a plugin's servers go in `.{kind}.json`, at its root"
    elif re.fullmatch(r"\.?mcp\.json", where):
        # Beside the real file, this one is for `--mcp-config` or another program.
        place = "`~/.claude.json`" if scope.is_personal else "`.mcp.json`, beside `.claude/`"
        return None if scope.of_kind("mcp") else f"MCP servers are read from {place}"
    elif where == ".lsp.json":
        return "language servers come only from plugins"
    elif where in ("hooks.json", "hooks/hooks.json"):
        return "only plugins have a hooks.json; a project's hooks go under `hooks` in `settings.json`"
    elif re.fullmatch(r"(?i)setting(\.local)?\.json|settings(\.local)?\.(json[c5]?|ya?ml)", where):
        return "settings are read from `settings.json` and `settings.local.json` only"
    return None


def _misplaced_text(scope: Scope, parts: list[str]) -> str | None:
    top, name = parts[0], parts[-1]
    if scope.kind != "project":
        return None
    if len(parts) == 1 and top in (*_FOLDER_KINDS, "rules"):
        return f"`{top}` must be a folder or a symbolic link to one, and this is a plain file"
    # A file that loads may import one from anywhere.
    if any(name in file.document.text for file in scope.of_kind("memory")):
        return None
    if parts == ["CLAUDE.local.md"] and not scope.is_personal:
        return "`CLAUDE.local.md` goes beside `.claude/`, not in it"
    if len(parts) > 1 and top in ("rule", "output-style", "output_styles") and name.endswith(".md"):
        return f"the folder must be named `{'rules' if top == 'rule' else 'output-styles'}`, not `{top}`"
    if top in ("rules", "output-styles") and name.lower().endswith((".md", ".mdc", ".mdx", ".markdown")):
        return f"files in `{top}/` must end in `.md`, in lower case"
    return None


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


def _outside_skills(scope: Scope, parts: list[str]) -> str | None:
    if parts == ["SKILL.md"] and isinstance(scope, Plugin) and scope.of_kind("skill"):
        name = scope.workspace.files.document(os.path.join(scope.root, "SKILL.md")).get(("name",))
        if name and any(name == skill.fields.get("name") for skill in scope.of_kind("skill")):
            return None  # A copy for installers that take a whole repository as one skill.
        return "a plugin's own `SKILL.md` counts only while it has no `skills/`; move it to a folder there"
    is_loose = parts[1:] == ["SKILL.md"] and not parts[0].lower().startswith(("skill", "command", "agent"))
    if is_loose and scope.kind == "project":
        return f"skills are read from `skills/`; move it to `skills/{parts[0]}/`"
    return None


def _looks_like(scope: Scope, path: str, kind: str, rest: list[str]) -> bool:
    name = rest[-1]
    files = scope.workspace.files
    if kind == "skill":
        if name != "SKILL.md" and skill_around(scope, path):
            return False  # A supporting file.
        if re.fullmatch(r"(?i)skills?(\.md)?\.(md|markdown|mdx|txt)|skill", name):
            return True
        if len(rest) == 2 and re.fullmatch(r"(?i)skill\.(json|ya?ml)", name):
            return bool(files.document(path).get(("description",)))
        if len(rest) > 2 or not name.endswith(".md"):
            return False
        if len(rest) == 2 and name == "README.md":
            return bool(files.document(path).get(("description",)))
    if re.fullmatch(_NOTES, name) or not name.lower().endswith(_EXTENSIONS):
        return False
    document = files.document(path)
    if name.endswith((".yaml", ".yml")):
        # By its text, since a renamed Markdown file does not parse as what its name says.
        # Codex keeps its own notes on a skill in `agents/openai.yaml`.
        return name != "openai.yaml" and "\ndescription:" in "\n" + document.text
    if kind == "command":
        return not name.endswith(".txt") or bool(document.data) or "$ARGUMENTS" in document.text
    return isinstance(document.data, dict) and "description" in document.data


def _skill_reason(scope: Scope, rest: list[str]) -> str | None:
    if len(rest) == 1:
        name = "<name>" if rest[0].lower() == "skill.md" else rest[0].removesuffix(".md")
        return f"a skill needs a folder of its own, as in `skills/{name}/SKILL.md`"
    if rest[-1].endswith((".json", ".yaml", ".yml")):
        return "a skill is one `SKILL.md`, with these fields as its frontmatter"
    if rest[-1] != "SKILL.md":
        return "the file must be named exactly `SKILL.md`"
    if scope.kind == "project" and rest[0] == "synced":
        return "`skills/synced` is reserved; rename the folder"
    if len(rest) > 2:
        way_out = ", or list its folder under `skills` in plugin.json" if scope.kind == "plugin" else ""
        return f"skills are read one folder deep; move it to `skills/{rest[-2]}/`{way_out}"
    if os.path.join(scope.root, "skills", "SKILL.md") in scope.files:
        return "`skills/SKILL.md` hides every skill folder beside it; give that file a folder too"
    return "no marketplace entry lists it under `skills`"


def _markdown_reason(scope: Scope, path: str, folder: str) -> str | None:
    files = scope.workspace.files
    if "SKILL.md" in files.folder(os.path.dirname(path)).files:
        # Without a description it is a supporting file.
        hidden = folder == "commands" and files.document(path).get(("description",))
        return "the `SKILL.md` beside it hides the folder's other commands; move one" if hidden else None
    if not path.endswith(".md"):
        return f"{folder} must end in `.md`, in lower case"
    # A listed path that is missing has its own finding, and is likely this very file.
    if isinstance(scope, Plugin) and all(map(files.exists, scope.declared(folder))):
        return (
            f"`{folder}` in plugin.json replaces the default folder and leaves this file out; list it there"
        )
    return None
