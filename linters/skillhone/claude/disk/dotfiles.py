"""Tells a folder that gets installed as `~/.claude` from a project's own."""

import os
import re

from skillhone.base.memo import remembered
from skillhone.base.paths import resolve
from skillhone.claude.disk.files import Files
from skillhone.claude.disk.scopes import Project, Scope

_ONLY_AT_HOME = (
    ".bash_profile", ".bashrc", ".gitconfig", ".inputrc", ".profile", ".tmux.conf", ".vimrc", ".zprofile",
    ".zshenv", ".zshrc",
)  # fmt: skip
_PARTS = ("skills", "agents", "commands", "hooks")
_IN_OVERLAY = {".claude", ".gitignore", ".mcp.json", "AGENTS.md", "CLAUDE.md", "README.md"}
_HOME_PATH = r"(?:~|\$HOME|\$\{HOME\}|/(?:Users|home)/[^/]+)/\.claude/([\w./-]+)"
_CLONED_HOME = r"(?m)^[ \t$]*+git clone .{1,200} \"?(?:~|\$HOME)/\.claude/?\"?\s*$"
_SETTING = r'"(permissions|statusLine|enabledPlugins|PreToolUse|PostToolUse|SessionStart|Stop)"'


def is_laid_out_as_home(files: Files, folder: str) -> bool:
    """Whether it has Claude Code's settings beside skills or the like, whatever it is called."""
    listed = files.folder(folder)
    if "settings.json" not in listed.files or listed.folders.isdisjoint(_PARTS):
        return False
    return bool(re.search(_SETTING, files.document(os.path.join(folder, "settings.json")).text))


def is_used_as_home(files: Files, folder: str) -> bool:
    """Whether it is known to end up as `~/.claude`. That outweighs a manifest which came along in a copy."""
    listed = files.folder(folder)
    if listed.folders.isdisjoint(_PARTS):
        return False
    if "keybindings.json" in listed.files and "CLAUDE.md" in listed.files:
        return True
    if "README.md" in listed.files:
        readme = files.document(os.path.join(folder, "README.md"))
        if readme.has("git clone") and re.search(_CLONED_HOME, readme.text):
            return True
    return "settings.json" in listed.files and _reaches_itself_by_home(files, folder)


def _reaches_itself_by_home(files: Files, folder: str) -> bool:
    """Whether its settings name its own scripts by way of the home folder."""
    text = files.document(os.path.join(folder, "settings.json")).text
    paths = (resolve(folder, path) for path in re.findall(_HOME_PATH, text) if "settings" not in path)
    return any(map(files.is_file, paths))


@remembered
def is_for_home(scope: Scope) -> bool:
    """The personal folder itself, or its copy in a repository of dotfiles."""
    if scope.is_personal or not isinstance(scope, Project):
        return scope.is_personal
    files = scope.workspace.files
    beside = files.folder(scope.directory)
    if not beside.files.isdisjoint(_ONLY_AT_HOME):
        return True
    # A package for GNU Stow is a subfolder named after its program, laid out like the home folder.
    is_subfolder = scope.directory not in (scope.workspace.repository, scope.workspace.root)
    if is_subfolder and scope.name.startswith("claude") and all(name[0] == "." for name in beside.folders):
        return True
    return _reaches_itself_by_home(files, scope.root)


def is_own_project(scope: Scope) -> bool:
    """A `.claude` folder that is used where it lies, so that the files around it are the ones in use."""
    return isinstance(scope, Project) and not is_for_home(scope) and not _is_overlay(scope)


@remembered
def _is_overlay(project: Project) -> bool:
    """It is there to be copied over a project: it has nothing beside it, or a plugin ships it."""
    workspace, folder = project.workspace, project.directory
    beside = workspace.files.folder(folder)
    names = {*beside.files, *beside.folders}
    if not folder.startswith(workspace.top + os.sep) or not names.isdisjoint((".git", ".claude-plugin")):
        return False
    around = workspace.owners(os.path.dirname(folder))
    is_shipped = any(owner.kind == "plugin" and owner.root != workspace.top for owner in around)
    return is_shipped or names <= _IN_OVERLAY
