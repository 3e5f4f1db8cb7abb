"""Plugins that have a second way in: a script that puts their folders into `~/.claude`."""

import os
import re

from skillhone.base.memo import remembered
from skillhone.claude.disk.components import File
from skillhone.claude.disk.scopes import Scope

_INSTALLERS = ("install.sh", "install.ps1", "setup.sh")
_INTO_HOME = r"(?i)(?:~|home|userprofile)\W{0,4}\.claude\b(?![./\\]\w*(?:json|plugins))"
_COPIES = r"\b(?:ln -s|cp -[rRa]|rsync|Copy-Item)"


def is_installed_by_script(file: File) -> bool:
    """Installed so, a plugin's file is the user's own: it has no prefix, and all its keys work."""
    if file.scope.kind != "plugin":
        return False
    folder = os.path.relpath(file.path, file.scope.root).partition(os.sep)[0]
    return folder in _installed_folders(file.scope)


@remembered
def _installed_folders(plugin: Scope) -> set[str]:
    files, folders = plugin.workspace.files, set()
    for name in files.folder(plugin.root).files & set(_INSTALLERS):
        text = files.document(os.path.join(plugin.root, name)).text
        if re.search(_INTO_HOME, text) and re.search(_COPIES, text):
            folders.update(re.findall(r"\b(?:agents|commands|skills)\b", text))
    return folders
