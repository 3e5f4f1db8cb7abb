"""`--installed`, for the commands that take it."""

import argparse
import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from skillhone.base.escape import for_terminal
from skillhone.base.wording import listed

if TYPE_CHECKING:
    from skillhone.claude.disk.scopes import Scope
    from skillhone.claude.disk.workspace import Workspace
    from skillhone.claude.setup.session import Setup


def add_installed(parser: argparse.ArgumentParser) -> None:
    help = "add your personal folder, enabled plugins and managed settings"
    parser.add_argument("--installed", action="store_true", help=help)


def open_session(
    workspace: "Workspace", scopes: "Iterable[Scope]", *, installed: bool, folder: str | None = None
) -> "Setup":
    """Started in the folder, or else the working one, with the plugins among these scopes."""
    from skillhone.claude.setup.together import load_together, missing_plugins

    plugins = [scope for scope in scopes if scope.kind == "plugin"]
    setup = load_together(workspace, folder or os.getcwd(), plugins, installed=installed)
    if installed and (missing := missing_plugins(setup)):
        print(for_terminal(f"Enabled, but not on this machine: {listed(missing)}."), file=sys.stderr)
    return setup
