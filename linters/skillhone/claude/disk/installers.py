"""What a repository's own scripts do with its files: put them into `~/.claude`, or read them."""

import os
import re
from itertools import islice

from skillhone.base.limits import MAX_PLACES
from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside, relative
from skillhone.claude.disk.components import File
from skillhone.claude.disk.scopes import Project, Scope

_SCRIPT = r"install.*|.*\.(sh|ps1)|Makefile"
_INSTALLER = r"(?i)install|setup|link|makefile"
_INTO_HOME = r"(?i)(~|home|userprofile).{0,12}\.claude\b(?!\.json|[/\\](projects|plugins|\.cred))"
_COPIES = r"\b(?:ln -s|cp -[rRa]|rsync|Copy-Item)"
_PARTS = r"\b(?:agents|commands|skills)\b"
_COPIES_PARTS = (
    rf"\b(?:ln|cp|rsync|Copy-Item) .{{0,80}}{_PARTS}.{{0,80}} \S{{0,20}}(?:~|HOME\}}?\"?)/\.claude\b"
)
_AS_PLUGIN = (
    r"(?i)(?<![\w.])/plugins?\b|claude plugin|--plugin-dir|marketplace|\.claude/plugins|enabledPlugins"
)


@remembered
def _scripts(scope: Scope) -> list[tuple[str, str]]:
    """The name and text of each, at the top of a project or a plugin, or in `scripts/` there."""
    files = scope.workspace.files
    top = scope.directory if isinstance(scope, Project) else scope.root
    return [
        (name, files.document(os.path.join(folder, name)).text)
        for folder in (top, os.path.join(top, "scripts"))
        for name in files.folder(folder).files
        if re.fullmatch(_SCRIPT, name)
    ]


def _installers(scope: Scope) -> list[str]:
    return [text for name, text in _scripts(scope) if re.match(_INSTALLER, name) and not name.endswith(".md")]


@remembered
def installs_itself(scope: Scope) -> bool:
    """Whether its files get into `~/.claude` as the user's own, so that bare names and paths to there work.

    For a plugin, that must be the only way on offer.
    """
    if scope.kind != "plugin":
        return scope.kind == "project" and any(re.search(_INTO_HOME, text) for _, text in _scripts(scope))
    workspace = scope.workspace
    if workspace.marketplaces(scope.root) or not is_inside(scope.root, workspace.top):
        return False
    folders = {scope.root, workspace.top}
    readme = "\n".join(workspace.files.document(os.path.join(folder, "README.md")).text for folder in folders)
    lines = [line for line in readme.splitlines() if "/.claude" in line]
    if not lines or re.search(_AS_PLUGIN, readme):
        return False
    if any(re.search(_COPIES_PARTS, line) for line in lines):
        return True
    has_installer = any(re.search(_INTO_HOME, text) for text in _installers(scope))
    return has_installer and any(re.search(_PARTS, line) for line in lines)


def is_installed_by_script(file: File) -> bool:
    """Installed so, a plugin's file is the user's own: it has no prefix, and all its keys work."""
    if file.scope.kind != "plugin":
        return False
    folder = relative(file.path, file.scope.root).partition("/")[0]
    return installs_itself(file.scope) or folder in _installed_folders(file.scope)


@remembered
def _installed_folders(plugin: Scope) -> set[str]:
    texts = (text for text in _installers(plugin) if re.search(_INTO_HOME, text) and re.search(_COPIES, text))
    return {folder for text in texts for folder in re.findall(_PARTS, text)}


def is_copied_to_projects(file: File) -> bool:
    """Whether a line of an installer copies it under its own name."""
    ending = "/" + os.path.basename(file.path)
    lines = (line for text in _installers(file.scope) for line in text.splitlines())
    return any(line.count(ending) > 1 and re.match(r"\s*+(cp|copy)", line) for line in lines)


def is_read_by_hook(scope: Scope, path: str) -> bool:
    """Whether a file in `hooks/` has its path."""
    written = relative(path, scope.root)
    return any(written in text for text in _hook_texts(scope))


@remembered
def _hook_texts(scope: Scope) -> list[str]:
    files = scope.workspace.files
    paths = islice(files.below(os.path.join(scope.root, "hooks")), MAX_PLACES)
    return [files.document(path).text for path in paths if not path.endswith(".md")]


def is_put_in_home(plugin: Scope, path: str) -> bool:
    """Whether one of the plugin's scripts links or copies a file to this path below `~/.claude`."""
    whole = rf"{re.escape(path)}(?![\w.-])"
    return plugin.kind == "plugin" and any(re.search(whole, line) for line in _lines_that_copy(plugin))


@remembered
def _lines_that_copy(plugin: Scope) -> list[str]:
    files = plugin.workspace.files
    folders = (os.path.join(plugin.root, name) for name in ("hooks", "bin", "scripts"))
    paths = (path for folder in folders for path in islice(files.below(folder), MAX_PLACES))
    scripts = (path for path in paths if os.path.splitext(path)[1] in ("", ".sh", ".json"))
    lines = (line for path in scripts for line in files.document(path).text.splitlines())
    return [line for line in lines if ".claude" in line and re.search(r"\b(?:ln|cp|install) ", line)]
