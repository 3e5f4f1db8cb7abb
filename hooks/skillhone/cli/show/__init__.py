"""Show what Claude Code loads, and what the model is given.

For each skill, command and agent: whether it loads, its name, its exact line in the listing, the fields
and tools in effect, and its size. For each hook: when it fires. For each project and plugin: its share of
the listing budget, and the descriptions that do not fit.

Examples:
  skillhone show                                  everything below this folder
  skillhone show plugins/ops/agents/log-reader.md  one file
  skillhone show plugins/ops --context 200k       who loses a description in a smaller context
  skillhone show --format json
"""

import argparse
import json
import os
import re

from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known import CLAUDE_CODE_VERSION
from skillhone.claude.setup.listing import budget_under
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.snapshot import by_scope, snapshot
from skillhone.cli.arguments import existing
from skillhone.cli.project import warn_of_unreadable
from skillhone.cli.show.data import describe
from skillhone.cli.show.text import render
from skillhone.lint.config import load_config


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", default=["."], metavar="PATH", help="a file or a folder")
    parser.add_argument("--format", choices=["text", "json"], default="text")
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
    personal = [scope for scope in grouped if scope.is_personal]
    snapshots = []
    for scope, own in grouped.items():
        # The personal folder loads in every project, and its skills win.
        setup = Setup([*personal, scope] if scope.kind == "project" and scope not in personal else [scope])
        budget = budget_under(setup.settings, args.context) if args.context else args.budget
        snapshots.append(snapshot(setup, scope, own, config.listing_budget if budget is None else budget))
    shown = describe(snapshots)
    if args.format == "json":
        print(json.dumps({"claude_code_version": CLAUDE_CODE_VERSION, **shown}, indent=2))
    else:
        print(render(shown))
    return 0


def _size(text: str) -> int:
    found = re.fullmatch(r"([1-9][0-9]{0,9})([km]?)", text.lower().replace(",", "").replace("_", ""))
    if not found:
        raise argparse.ArgumentTypeError("give a number above 0, such as 8000, 200k or 1m")
    return int(found[1]) * {"": 1, "k": 1000, "m": 1_000_000}[found[2]]
