"""The files that a command other than `check` works on, and how it names them."""

import os
import sys
from collections.abc import Iterable

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.base.paths import is_inside, relative
from skillhone.claude.disk.components import File
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.config import Config
from skillhone.lint.config_search import load_config


def open_project(root: str = ".") -> tuple[Workspace, Config]:
    """Without the baseline: an accepted finding still spoils a run."""
    config = load_config(root, with_baseline=False)
    return Workspace(root, excluded=config.exclusion), config


def shown(path: str) -> str:
    return relative(os.path.abspath(path), os.getcwd())


def refuse_unread_exclusions(workspace: Workspace, *, personal_too: bool = True) -> None:
    """After a walk. Going on would take in files that the user has excluded."""
    for path in workspace.unread_ignore_files:
        if personal_too or is_inside(path, workspace.top):
            raise SkillhoneError(f"{shown(path)} cannot be read, so it is not known which files it excludes.")


def warn_of_unreadable(files: Iterable[File]) -> None:
    """What such a folder holds is missing from the result."""
    for file in files:
        if file.kind == "unreadable" and (fault := file.document.fault):
            print(for_terminal(f"{shown(file.path)} is left out: {fault.message}"), file=sys.stderr)
