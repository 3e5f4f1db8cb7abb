"""What is on this machine beside a project: the personal folder, installed plugins and managed settings."""

import os
import sys
from collections.abc import Iterator
from typing import Any

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.components import File
from skillhone.claude.disk.plugins import Marketplace, Plugin
from skillhone.claude.disk.scopes import Project, Scope
from skillhone.claude.disk.walk import personal_folder
from skillhone.claude.disk.workspace import Workspace
from skillhone.syntax.schema import as_dict, as_list

_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}


class Managed(Scope):
    """What an administrator has put on the machine."""

    kind = "managed"

    def discover(self) -> Iterator[File]:
        files = self.workspace.files
        more = os.path.join(self.root, "managed-settings.d")
        settings = [os.path.join(more, name) for name in files.folder(more).files if name.endswith(".json")]
        for path in (os.path.join(self.root, "managed-settings.json"), *settings):
            if files.is_file(path):
                yield File(path, "settings", self)
        if files.is_file(memory := os.path.join(self.root, "CLAUDE.md")):
            yield File(memory, "memory", self)


class Personal(Project):
    """The personal folder, with the servers that `claude mcp add` has stored."""

    def discover(self) -> Iterator[File]:
        yield from super().discover()
        state = os.path.join(personal_folder() or self.directory, ".claude.json")
        if self.workspace.files.is_file(state):
            yield File(state, "state", self)


def managed_scope(workspace: Workspace) -> Managed:
    return Managed(workspace, _MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"))


def installed_plugin(workspace: Workspace, personal: str, key: str) -> Plugin | None:
    """The plugin that a key of `enabledPlugins` stands for, if it is on this machine."""
    name, _, catalog = key.rpartition("@")
    folder = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or os.path.join(personal, "plugins")
    known = as_dict(_record(workspace, os.path.join(folder, "known_marketplaces.json"), catalog))
    location = known.get("installLocation")
    if not isinstance(location, str):
        return None
    marketplace = Marketplace(workspace, os.path.abspath(location))
    if name not in marketplace.named:
        return None
    entry = marketplace.named[name]
    # A marketplace in a local folder is used in place, whatever was copied at the install.
    is_local = as_dict(known.get("source")).get("source") == "directory"
    root = marketplace.folder_of(entry) if is_local else None
    if not root:
        installs = _record(workspace, os.path.join(folder, "installed_plugins.json"), "plugins", key)
        root = _install_path(installs, workspace.root) or marketplace.folder_of(entry)
    return Plugin(workspace, root, marketplace, entry) if root and workspace.files.is_folder(root) else None


def _install_path(installs: Any, project: str) -> str | None:
    """Each project may have a version of its own."""
    usable = [
        install for install in as_list(installs) if isinstance(as_dict(install).get("installPath"), str)
    ]
    usable.sort(key=lambda install: (install.get("projectPath") != project, "projectPath" in install))
    return os.path.abspath(usable[0]["installPath"]) if usable else None


def _record(workspace: Workspace, path: str, *keys: str) -> Any:
    if not workspace.files.exists(path):
        return None
    document = workspace.files.document(path)
    if document.fault:
        raise SkillhoneError(f"{path}: cannot tell which plugins are installed: {document.fault.message}")
    return document.get(keys)
