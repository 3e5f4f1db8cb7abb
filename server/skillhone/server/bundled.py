"""The files that no rule checks and that can still name a skill: references, scripts, workflows, a README."""

import os
from collections.abc import Iterator

from skillhone.base.paths import is_inside
from skillhone.claude.disk.components import File
from skillhone.claude.disk.files import Files
from skillhone.claude.disk.scopes import Scope
from skillhone.server.folder import NOT_SOURCES, Folder

# Beside the skills, these folders of a plugin or of `.claude` hold what Claude Code reads or runs.
_IN_USE = ("workflows", "hooks", "scripts", "references", "rules", "evals", "output-styles")


def bundled_files(folder: Folder) -> list[File]:
    """Those that come with a skill, a plugin or a project, so that names in them resolve."""
    homes: dict[str, Scope] = {}
    for file in folder.files():
        if file.kind == "skill":
            homes[file.folder] = file.scope
        if file.scope.kind != "loose":
            homes |= {os.path.join(file.scope.root, name): file.scope for name in _IN_USE}
    # The innermost home comes last, and wins.
    scopes = {path: homes[home] for home in sorted(homes) for path in _below(folder, home)}
    return [
        File(path, _kind(path), scope) for path, scope in scopes.items() if not folder.workspace.file(path)
    ]


def nearby_paths(folder: Folder) -> list[str]:
    """Every file of the plugins and projects, and those at the top of the folder and in its `docs`."""
    files = folder.workspace.files
    homes = {file.folder if file.scope.kind == "loose" else file.scope.root for file in folder.files()}
    paths = {path for home in {*homes, os.path.join(folder.root, "docs")} for path in _below(folder, home)}
    paths.update(os.path.join(folder.root, name) for name in files.folder(folder.root).files)
    return sorted(paths.union(file.path for file in folder.files()))


def text_of(files: Files, path: str) -> str:
    """Without parsing or keeping it. Empty if it cannot be read."""
    try:
        return files.read(path)
    except OSError:
        return ""


def _kind(path: str) -> str:
    return "evals" if path.endswith(".json") and "evals" in path.split(os.sep) else "page"


def _below(folder: Folder, top: str) -> Iterator[str]:
    """Links are not followed, so that no file is met twice, and none outside the folder."""
    if not is_inside(top, folder.root):
        return
    listing = folder.workspace.files.folder(top)
    for name in listing.files:
        if name not in listing.links and not folder.config.excluded(path := os.path.join(top, name), False):
            yield path
    for name in listing.folders:
        if name not in listing.links and name not in NOT_SOURCES:
            yield from _below(folder, os.path.join(top, name))
