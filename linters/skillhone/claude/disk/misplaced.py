"""Files in a `.claude` folder or a plugin that were meant to load, and lie where nothing looks.

A reason names the change to make, so the files that need the same change have the same reason.
"""

import os
import re
from typing import Any

from skillhone.base.memo import remembered
from skillhone.base.paths import relative, resolve
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.installers import installs_itself, is_read_by_hook
from skillhone.claude.disk.left_out import NOT_LISTED, is_left_out, too_deep_in_listed
from skillhone.claude.disk.plugins import Plugin, plugin_mismatches
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.signs import is_packaged_for_another
from skillhone.claude.disk.strays import why_stray, why_unlisted
from skillhone.claude.known.plugins import COMPONENT_FIELDS, PLUGIN
from skillhone.syntax.document import Document
from skillhone.syntax.schema import as_dict

_FOLDER_KINDS = {"skills": "skill", "commands": "command", "agents": "agent"}
_FOLDER_SLIPS = {
    "skill": "skills",
    "command": "commands",
    "agent": "agents",
    "subagents": "agents",
    "slash-commands": "commands",
}
_NOTES = r"(?i)(readme|index|changelog|license|contributing|claude|agents|notes|todo|_.*|.*template.*)(\..*)?"
_MANIFEST = r"plugin\.json|\.?claude[-_]plugins?/(plugin|manifest)\.json"
_EXTENSIONS = (".md", ".markdown", ".mdx", ".mdc", ".txt", ".yaml", ".yml")
_NEEDS_FOLDER = "a skill needs a folder of its own, as in `skills/{}/SKILL.md`"
_NEEDS_NAME = "the file must be named exactly `SKILL.md`"
NEEDS_CASE = f"where case counts, as on Linux, {_NEEDS_NAME}"
_BARE_MANIFEST = "the manifest goes in `.claude-plugin/plugin.json`"

_FOR_SEARCH = ("$schema", "keywords", "homepage", "repository", "license")


class Stray(File):
    """A file that is only wrongly placed or named."""

    def __init__(self, path: str, scope: Scope, reason: str) -> None:
        super().__init__(path, "stray", scope, reason)
        # Claude Code never opens it, so a fault in its syntax is beside the point.
        self.document = Document(path, scope.workspace.files.document(path).text, "markdown")


class Overlooked(Stray):
    """One that may have another use, or that little depends on."""


def find_misplaced(scope: Scope, path: str) -> File | None:
    """The file, with its reason, if it looks meant for this scope. The scope does not load it."""
    parts = relative(path, scope.root).split("/")
    if isinstance(scope, Plugin) and not scope.manifest and re.fullmatch(_MANIFEST, "/".join(parts)):
        return _bare_manifest(scope, path)
    if reason := why_stray(scope, path, parts):
        return Stray(path, scope, reason)
    if reason := why_unlisted(scope, path, parts):
        return Overlooked(path, scope, reason)
    if reason := _outside_skills(scope, parts):
        return Component(path, "skill", scope, os.path.basename(os.path.dirname(path)), reason)
    if _is_left_without_skill(scope, parts):
        return Overlooked(path, scope, f"`skills/{parts[1]}/` has no `SKILL.md`, so it is no skill")
    found = _misplaced_component(scope, path, parts) or _plain_skill(scope, path, parts)
    return None if found and parts[0] == "skills" and _is_provided_for(scope, path, parts) else found


def _is_provided_for(scope: Scope, path: str, parts: list[str]) -> bool:
    """For a file below `skills/` that gets in by another way, or has its finding in the manifest."""
    if len(parts) == 2:
        is_listed = isinstance(scope, Plugin) and path in scope.declared("skills")
        return is_listed or is_read_by_hook(scope, path)
    return len(parts) > 3 and parts[-1] == "SKILL.md" and _links_are_made(scope)


@remembered
def _links_are_made(scope: Scope) -> bool:
    """Whether git ignores a link in `skills/`, and keeps a folder. Each user then makes the links."""
    tree, path = scope.workspace.files.tree, os.path.join(scope.root, "skills", "any-name")
    return scope.kind == "project" and tree.is_ignored(path) and not tree.is_ignored(path + "/SKILL.md")


def _bare_manifest(plugin: Plugin, path: str) -> File | None:
    if installs_itself(plugin):
        return None
    fields = as_dict(plugin.workspace.files.document(path).data)
    lost = {key for key, value in fields.items() if not _holds_anyway(plugin, key, value)}
    if lost.isdisjoint(COMPONENT_FIELDS) and is_packaged_for_another(plugin.workspace, plugin.root):
        return None
    if not plugin.entry or not lost.isdisjoint(COMPONENT_FIELDS):
        return Stray(path, plugin, _BARE_MANIFEST)
    # What Claude Code would not take is no loss.
    lost -= {mismatch.keys[0] for mismatch in plugin_mismatches(PLUGIN, fields) if mismatch.keys}
    # With `strict: false`, the entry is meant to stand in for a manifest.
    if not lost or plugin.entry.get("strict") is False:
        return None
    return Overlooked(path, plugin, _BARE_MANIFEST)


def _holds_anyway(plugin: Plugin, key: str, value: Any) -> bool:
    """Whether the marketplace entry or a default place makes up for a field of an unread manifest."""
    if key not in COMPONENT_FIELDS:
        is_stale = key == "version" and value != plugin.entry.get(key)
        return (key in plugin.entry and not is_stale) or key in _FOR_SEARCH
    written = value if isinstance(value, list) else [value]
    if not all(isinstance(path, str) for path in written):
        return bool(value == plugin.entry.get(key))
    loaded = {plugin.default(key), *plugin.files, *(skill.folder for skill in plugin.of_kind("skill"))}
    return loaded.issuperset(resolve(plugin.root, path) for path in written)


def _misplaced_component(scope: Scope, path: str, parts: list[str]) -> File | None:
    inside_manifest_folder = parts[0] == ".claude-plugin"
    top, *rest = parts[1:] if inside_manifest_folder else parts
    folder = _FOLDER_SLIPS.get(top.lower(), top.lower())
    kind = _FOLDER_KINDS.get(folder)
    if not rest or not kind or not _looks_like(scope, path, kind, rest):
        return None
    if inside_manifest_folder:
        reason: str | None = f"`{top}/` belongs at the plugin's root, not inside `.claude-plugin/`"
    elif top.lower() != folder and scope.kind == "plugin" and kind in _kinds_in(scope):
        return None  # Its author knows the right folder, and keeps this one for a build or another tool.
    elif top != folder:
        reason = f"the folder must be named `{folder}`, not `{top}`"
    else:
        reason = _skill_reason(scope, rest) if kind == "skill" else _markdown_reason(scope, path, folder)
    if reason is None:
        return None
    if not path.endswith(".md"):
        return Stray(path, scope, reason)
    stem = rest[-2] if kind == "skill" and len(rest) > 1 else rest[-1].removesuffix(".md")
    return Component(path, kind, scope, stem, reason)


@remembered
def _kinds_in(scope: Scope) -> set[str]:
    return {component.kind for component in scope.components}


def _plain_skill(scope: Scope, path: str, parts: list[str]) -> File | None:
    """A file in `skills/` that has no description. It may be a page that another file has read."""
    name, files = parts[-1], scope.workspace.files
    if parts[:-1] not in (["skills"], ["skills", name.removesuffix(".md")]):
        return None
    if len(parts) == 2 and "." not in name and re.fullmatch(r"\.\./[^\n]+\n?", files.document(path).text):
        return Stray(path, scope, "this was a symbolic link, and is now a plain file; make the link again")
    if not re.fullmatch(r"[a-z0-9-]+\.md", name) or re.fullmatch(_NOTES, name):
        return None
    if any("SKILL.md" in files.folder(folder).files for folder in (scope.root, os.path.dirname(path))):
        return None
    if name in pages_named_in(scope) or (len(parts) == 2 and _are_plain_files_pages(scope)):
        return None
    return Overlooked(path, scope, _NEEDS_FOLDER.format("<name>") if len(parts) == 2 else _NEEDS_NAME)


@remembered
def _are_plain_files_pages(scope: Scope) -> bool:
    """A plugin with proper skills keeps notes beside them. A flat skill with a description speaks for all."""
    if scope.kind == "plugin" and scope.of_kind("skill"):
        return True
    files, catalog = scope.workspace.files, os.path.join(scope.root, "skills")
    names = (name for name in files.folder(catalog).files if name.endswith(".md"))
    return any(_looks_like(scope, os.path.join(catalog, name), "skill", [name]) for name in names)


def _is_left_without_skill(scope: Scope, parts: list[str]) -> bool:
    """For a reference page in a folder that lacks its skill, and that no other skill shares."""
    if len(parts) != 4 or (parts[0], parts[2]) != ("skills", "references") or not parts[3].endswith(".md"):
        return False
    folder, files = os.path.join(scope.root, *parts[:2]), scope.workspace.files
    if files.folder(folder).files or not re.fullmatch(r"[a-z0-9-]+", parts[1]):
        return False
    return parts[1] in _unused_skill_folders(scope)


@remembered
def _unused_skill_folders(scope: Scope) -> set[str]:
    """Those in `skills/` that have no SKILL.md at any depth, and to which no path in its files leads."""
    files, catalog = scope.workspace.files, os.path.join(scope.root, "skills")
    paths = [path for path in files.below(catalog) if os.path.basename(path).lower() == "skill.md"]
    unused = set(files.folder(catalog).folders) - {
        relative(path, catalog).partition("/")[0] for path in paths
    }
    texts = [file.document.text for file in scope.files.values()]
    return {name for name in unused if not any(name + "/" in text for text in texts)}


@remembered
def pages_named_in(scope: Scope) -> set[str]:
    """The names of the Markdown files that its own files speak of."""
    texts = (file.document.text for file in scope.files.values())
    return {word for text in texts if ".md" in text for word in re.findall(r"(?<![\w-])[\w-]++\.md", text)}


def _bare_fields(plugin: Scope) -> dict[str, Any]:
    """Those of a plugin.json that lies outside `.claude-plugin/`."""
    return as_dict(plugin.workspace.files.document(os.path.join(plugin.root, "plugin.json")).data)


def find_flat_skill(scope: Scope, path: str) -> File | None:
    """A skill that is a plain file, in a catalog whose other skills have their folders."""
    name = os.path.basename(path)
    if scope.components and _looks_like(scope, path, "skill", [name]):
        return Component(path, "skill", scope, name.removesuffix(".md"), _skill_reason(scope, [name]))
    return None


def find_miscased_skill(scope: Scope, path: str) -> File | None:
    """A `skill.md` in a catalog, at a plugin's root, or at the top of a repository that is a skill."""
    workspace, folder = scope.workspace, os.path.dirname(path)
    has_description = workspace.files.document(path).get(("description",))
    if "SKILL.md" in workspace.files.folder(folder).files or not has_description:
        return None
    is_meant = os.path.dirname(folder).endswith(os.sep + "skills") and scope.kind == "loose"
    if folder == scope.root and scope.kind == "plugin":
        is_meant = not scope.components
    elif folder == workspace.top:
        is_meant = workspace.files.document(os.path.join(folder, "README.md")).has(".claude/skills")
    return Component(path, "skill", scope, os.path.basename(folder), NEEDS_CASE) if is_meant else None


def skill_around(scope: Scope, path: str) -> str | None:
    """The outermost folder below `skills/` that holds this file and a SKILL.md other than it."""
    top, *names = path[len(scope.root) + 1 :].split(os.sep)
    folder = scope.root + os.sep + top
    for name in names[:-1]:
        folder += os.sep + name
        if "SKILL.md" in scope.workspace.files.folder(folder).files and folder + os.sep + "SKILL.md" != path:
            return folder
    return None


def _outside_skills(scope: Scope, parts: list[str]) -> str | None:
    if parts == ["SKILL.md"] and isinstance(scope, Plugin) and scope.of_kind("skill"):
        name = scope.workspace.files.document(os.path.join(scope.root, "SKILL.md")).get(("name",))
        is_copy = name and any(name == skill.fields.get("name") for skill in scope.of_kind("skill"))
        if is_copy or _is_installed_as_skill(scope):
            return None  # It is for installers that take a whole repository as one skill.
        return "a plugin's own `SKILL.md` counts only while it has no `skills/`; move it to a folder there"
    if isinstance(scope, Plugin) and (folder := too_deep_in_listed(scope, parts)):
        return f"skills are read one folder deep; list `./{folder}` under `skills` too"
    if isinstance(scope, Plugin) and is_left_out(scope, parts) and not re.fullmatch(_NOTES, parts[-2]):
        return NOT_LISTED
    is_loose = parts[1:] == ["SKILL.md"] and not parts[0].lower().startswith(("skill", "command", "agent"))
    if is_loose and scope.kind == "project":
        return f"skills are read from `skills/`; move it to `skills/{parts[0]}/`"
    return None


def _is_installed_as_skill(plugin: Plugin) -> bool:
    texts = (
        plugin.workspace.files.document(plugin.default(name)).text for name in ("README.md", "install.sh")
    )
    return any(".claude/skills" in text or "skills add" in text for text in texts)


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
        # No skill is called `RULES` or `GUIDE`, unless it says so.
        if name.removesuffix(".md").isupper() and not files.document(path).get(("name",)):
            return False
    if not name.lower().endswith(_EXTENSIONS) or re.fullmatch(_NOTES, name):
        return False
    if kind == "agent" and (name == "SKILL.md" or rest[0] == "skills"):
        return False  # Another tool's skills.
    document = files.document(path)
    if name.endswith((".yaml", ".yml")):
        if _is_program(scope):
            return False
        # By its text, since a renamed Markdown file does not parse as what its name says.
        # Codex keeps its own notes on a skill in `agents/openai.yaml`.
        return name != "openai.yaml" and "\ndescription:" in "\n" + document.text
    if kind == "command":
        return not name.endswith(".txt") or bool(document.data) or "$ARGUMENTS" in document.text
    return isinstance(document.data, dict) and "description" in document.data


def _is_program(scope: Scope) -> bool:
    """A plugin that works, and is a package of code as well, may read YAML itself."""
    names = scope.workspace.files.folder(scope.root).files
    is_package = "package.json" in names or "pyproject.toml" in names
    return scope.kind == "plugin" and is_package and bool(scope.components)


def _skill_reason(scope: Scope, rest: list[str]) -> str | None:
    if len(rest) == 1:
        name = "<name>" if rest[0].lower() == "skill.md" else rest[0].removesuffix(".md")
        return _NEEDS_FOLDER.format(name)
    if rest[-1].endswith((".json", ".yaml", ".yml")):
        return "a skill is one `SKILL.md`, with these fields as its frontmatter"
    if rest[-1] != "SKILL.md":
        return NEEDS_CASE if rest[-1].lower() == "skill.md" else _NEEDS_NAME
    if scope.kind == "project" and rest[0] == "synced":
        return "`skills/synced` is reserved; rename the folder"
    if len(rest) > 2 and isinstance(scope, Plugin) and not scope.manifest and "skills" in _bare_fields(scope):
        return _BARE_MANIFEST
    if len(rest) > 2:
        way_out = ", or list them under `skills` in plugin.json" if scope.kind == "plugin" else ""
        return f"skills are read one folder deep; move those in `skills/{rest[0]}/` up to `skills/`{way_out}"
    if os.path.join(scope.root, "skills", "SKILL.md") in scope.files:
        return "`skills/SKILL.md` hides every skill folder beside it; give that file a folder too"
    return NOT_LISTED


def _markdown_reason(scope: Scope, path: str, folder: str) -> str | None:
    files, parent = scope.workspace.files, os.path.dirname(path)
    # In a plugin, its case does not count.
    names = (
        ("SKILL.md", "skill.md", "Skill.md")
        if scope.kind == "plugin" and folder == "commands"
        else ("SKILL.md",)
    )
    if name := next((name for name in names if name in files.folder(parent).files), None):
        hider = relative(os.path.join(parent, name), scope.root)
        is_hidden = folder == "commands" and "description" in as_dict(files.document(path).data)
        return f"`{hider}` hides the other commands in its folder; move one" if is_hidden else None
    if not path.endswith(".md"):
        return f"{folder} must end in `.md`, in lower case"
    # A listed path that is missing has its own finding, and is likely this very file.
    if not isinstance(scope, Plugin) or folder in _keys_with_a_dead_path(scope):
        return None
    if parent != scope.default(folder) and not files.document(path).data:
        return None  # A page that a listed file has read.
    if folder == "commands" and os.path.basename(path) in pages_named_in(scope):
        return None  # A step that a listed command reads.
    return f"`{folder}` in plugin.json replaces the default folder and leaves this file out; list it there"


@remembered
def _keys_with_a_dead_path(plugin: Plugin) -> set[str]:
    exists = plugin.workspace.files.exists
    return {key for key in ("commands", "agents") if not all(map(exists, plugin.declared(key)))}
