"""Show what a change does to what Claude Code loads, runs and allows.

Each change says whether it widens: more is allowed, something new or different runs, or a guard is lost
or altered. Nothing is run.

Exit 0: it compared them. 1: a change widens, with --fail-on. 2: it could not compare.

Examples:
  skillhone diff                                   the working folder against HEAD
  skillhone diff origin/main... --fail-on widened  this branch; exit 1 if it widens
  skillhone diff origin/main..HEAD                 two commits
  skillhone diff --new plugins/ops                 all that a plugin can do
"""

import argparse
import os
import re

from skillhone.base import git
from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk import git_tree
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.comparison import Comparison, against_nothing, compare
from skillhone.cli.arguments import add_format, add_output, existing
from skillhone.cli.diff.formats import FORMATS
from skillhone.cli.output import print_result
from skillhone.cli.project import shown, warn_of_unreadable
from skillhone.lint.config import Config
from skillhone.lint.config_search import load_config


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("ref", nargs="?", metavar="REF", help="a commit, A..B, or A... for where HEAD left A (default: HEAD)")
    add("--new", metavar="PATH", help="compare this folder with nothing; needs no repository")
    add_format(add, FORMATS)
    add_output(add)
    add("--fail-on", choices=["widened"], help="exit 1 if a change widens")


def run(args: argparse.Namespace) -> int:
    if args.new is not None and args.ref:
        raise SkillhoneError("--new compares with nothing, so it takes no REF")
    found = _since(args.ref or "HEAD") if args.new is None else _all_of(args.new)
    print_result(lambda name: FORMATS[name](found, args.new is not None), args.format, args.output)
    return int(bool(args.fail_on) and any(change.widens for part in found for change in part.changes))


def _all_of(typed: str) -> list[Comparison]:
    """Without its config, since that is the author's and could exclude what matters."""
    [path] = existing([typed])
    workspace = Workspace(path if os.path.isdir(path) else os.path.dirname(path))
    warn_of_unreadable(workspace.collect([path]))
    if not (found := against_nothing(workspace, path)):
        raise SkillhoneError(f"{typed} holds no plugin, project, skill, command or agent")
    return found


def _since(ref: str) -> list[Comparison]:
    top = git.top_folder()
    tree = _tree(ref, top)
    changed = tree.with_aliases(tree.changes)
    # A change cannot hide itself by adding to `exclude`.
    edits_config = any(os.path.basename(path) in ("skillhone.toml", "pyproject.toml") for path in changed)
    config = Config() if edits_config else load_config(top, with_baseline=False, tree=tree)
    old, new = (
        Workspace(top, excluded=config.exclusion, tree=side) for side in (tree.without_changes(), tree)
    )
    found = compare(old, new, changed, config.listing_budget)
    if tree.unfetched:
        raise SkillhoneError(
            f"this clone lacks a version of {shown(tree.unfetched[0])}, and skillhone fetches nothing. Run "
            "`git fetch --refetch --no-filter` or, for a submodule, `git fetch` inside it."
        )
    return found


def _tree(ref: str, top: str) -> git_tree.GitTree:
    """The newer side, as the older commit with changes."""
    old, dots, new = [*re.split(r"(\.\.\.?)", ref, maxsplit=1), "", ""][:3]
    old = old or "HEAD"
    base = git.branch_point(old, top, new or "HEAD") if dots == "..." else git.find_commit(old, top)
    return (
        git_tree.between(top, base, git.find_commit(new, top)) if new else git_tree.working_folder(top, base)
    )
