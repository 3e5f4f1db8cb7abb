"""Which variables Claude Code fills in, in a body or for a hook, and where they lead."""

import os

from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.dotfiles import is_for_home
from skillhone.claude.disk.scopes import Project
from skillhone.claude.known.hooks import ENV_FILE_EVENTS
from skillhone.syntax.document import KeyPath

# The folder that each one names. None for any other value, and for a folder that the files do not tell.
Variables = dict[str, str | None]


def variables(file: File, hook: KeyPath | None = None) -> Variables:
    """Those of the body or, given a key path in a hook, those of its command."""
    scope = file.scope
    found: Variables = {}
    if scope.kind == "plugin" or file.kind == "marketplace":
        found = {"CLAUDE_PLUGIN_ROOT": _plugin_root(file, hook), "CLAUDE_PLUGIN_DATA": None}
    skill_folder = file.folder if isinstance(file, Component) and file.is_skill_file else None
    project = scope.directory if isinstance(scope, Project) and not is_for_home(scope) else None
    if hook is None:
        if file.kind in ("skill", "command"):
            found |= {"CLAUDE_PROJECT_DIR": project, "CLAUDE_SESSION_ID": None, "CLAUDE_EFFORT": None}
        if skill_folder:
            found["CLAUDE_SKILL_DIR"] = skill_folder
        return found
    if skill_folder:
        found.setdefault("CLAUDE_PLUGIN_ROOT", skill_folder)
    found |= {"CLAUDE_PROJECT_DIR": project, "CLAUDE_CODE_SESSION_ID": None, "CLAUDE_EFFORT": None}
    if any(key in ENV_FILE_EVENTS for key in hook):
        found["CLAUDE_ENV_FILE"] = None
    # Another person's home is not this one, so it is known only in the personal folder itself.
    in_home = scope.is_personal and os.path.basename(scope.root) == ".claude"
    found["HOME"] = os.path.dirname(scope.root) if in_home else None
    return found


def as_shipped(component: Component) -> Component:
    """A project's file as its plugin has it, where the manifest beside `.claude` names that file too."""
    scope = component.scope
    if isinstance(scope, Project):
        for owner in scope.workspace.owners(scope.directory):
            if owner.kind == "plugin" and component.path in owner.files:
                # A new one, since an edit does not reach what the plugin's own has read.
                return Component(component.path, component.kind, owner, component.stem)
    return component


def folders(file: File, hook: KeyPath | None = None) -> dict[str, str]:
    """The variables that lead to a known folder."""
    return {name: folder for name, folder in variables(file, hook).items() if folder}


def fill_folders(text: str, file: File) -> str:
    """A text from the body or the frontmatter, with the known folders in place of their `${NAME}`."""
    for name, folder in folders(file).items():
        text = text.replace(f"${{{name}}}", folder)
    return text


def _plugin_root(file: File, hook: KeyPath | None) -> str | None:
    if file.kind != "marketplace":
        return file.scope.root
    entry = file.document.get(hook[:2]) if hook else None
    marketplaces = file.scope.workspace.marketplaces(os.path.dirname(file.folder))
    return marketplaces[0].folder_of(entry) if marketplaces and isinstance(entry, dict) else None
