"""Show what Claude Code loads, and what the model is given.

It opens with the estimated size of each project and plugin. For each skill, command and agent: whether it
loads, its exact line in the listing, and the fields and tools in effect. Then hooks, permission rules,
servers, memory files and rules. A large tree gets the sizes alone, unless you add --all.

Examples:
  skillhone show                                   everything below this folder
  skillhone show plugins/ops/agents/log-reader.md  one file
  skillhone show plugins/ops --context 200k        who loses a description in a smaller context
  skillhone show plugins --together                these plugins beside the project, under one budget
  skillhone show --installed                       with your personal folder and installed plugins
  skillhone show --format json
"""

import argparse
import json
import os
import re

from skillhone.base.paths import is_inside
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known import CLAUDE_CODE_VERSION
from skillhone.claude.setup.listing import budget_under
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.snapshot import by_scope, snapshot, workflows_in
from skillhone.cli.arguments import add_format, existing
from skillhone.cli.project import warn_of_unreadable
from skillhone.cli.session import add_installed, open_session
from skillhone.cli.show.data import describe
from skillhone.cli.show.text import render
from skillhone.lint.config_search import load_config


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", default=["."], metavar="PATH", help="files or folders (default: this folder)"
    )
    add_format(parser.add_argument, ["text", "json"])
    parser.add_argument(
        "--together", action="store_true", help="load the plugins beside the project, in one session"
    )
    add_installed(parser)
    parser.add_argument("--all", action="store_true", help="list every file, also in a large tree")
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--context", type=_size, metavar="TOKENS", help="the context window (default: 1m)")
    size.add_argument("--budget", type=_size, metavar="CHARACTERS", help="the listing budget itself")


def run(args: argparse.Namespace) -> int:
    paths = existing(args.paths)
    config = load_config(paths[0], with_baseline=False)
    workspace = Workspace(config.root or os.getcwd(), excluded=config.exclusion)

    files = workspace.collect(paths)
    warn_of_unreadable(files)
    grouped = by_scope(files)
    session = None
    if args.together or args.installed:
        session = open_session(workspace, grouped if args.together else [], installed=args.installed)
        # What is not part of the session is still shown by itself, unless only the session was asked for.
        roots = {scope.root for scope in session.scopes}
        alone = {scope: own for scope, own in grouped.items() if scope.root not in roots}
        grouped = {scope: list(scope.files.values()) for scope in session.scopes if scope.files}
        grouped |= {} if args.together else alone
    personal = [scope for scope in grouped if scope.is_personal]
    snapshots = []
    for scope, own in grouped.items():
        setup = Setup.of(scope)
        if not session and personal and scope.kind == "project" and scope not in personal:
            setup = Setup([*personal, scope])  # The personal folder loads in every project.
        is_whole = session and scope in session.scopes
        for workflow in workflows_in(setup, scope):
            if is_whole or any(is_inside(workflow.path, path) for path in paths):
                own.append(workflow)
        budget = budget_under(setup.settings, args.context) if args.context else args.budget
        snapshots.append(snapshot(setup, scope, own, config.listing_budget if budget is None else budget))
    shown = describe(snapshots, session.scopes if session else ())
    if args.format == "json":
        print(json.dumps({"claude_code_version": CLAUDE_CODE_VERSION, **shown}, indent=2))
    else:
        print(render(shown, in_full=args.all))
    return 0


def _size(text: str) -> int:
    found = re.fullmatch(r"([1-9][0-9]{0,9})([km]?)", text.lower().replace(",", "").replace("_", ""))
    if not found:
        raise argparse.ArgumentTypeError("give a number above 0, such as 8000, 200k or 1m")
    return int(found[1]) * {"": 1, "k": 1000, "m": 1_000_000}[found[2]]
