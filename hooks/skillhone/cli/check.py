"""Find what Claude Code will get wrong in skills, agents, hooks, settings and plugins.

Exits 0 when there is no error, 1 when there is, and 2 when it could not check.

Examples:
  skillhone check                        everything below this folder
  skillhone check plugins/ops --info     one plugin, with advice too
  skillhone check --diff                 what --fix would change
  skillhone check --select 'hook-*'      some of the rules
  skillhone check --staged               this commit, and what it breaks elsewhere
"""

import argparse
import gc
import importlib
import os

from skillhone.claude.components import File
from skillhone.claude.errors import SkillhoneError
from skillhone.claude.workspace import Workspace
from skillhone.cli.formats import FORMATS, Report
from skillhone.lint.config import Config, load_config
from skillhone.lint.findings import Finding
from skillhone.lint.linter import Linter


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or folders (default: this folder)")
    add("--format", choices=FORMATS, default="text")
    add("--info", action="store_true", help="list the infos, which text output only counts")
    add("--strict", action="store_true", help="fail on warnings too")
    add("--staged", action="store_true", help="check git's staged files, and what they break elsewhere")
    add("--select", metavar="RULES", action="append", help="only these rules: names, ids or `prefix-*`")
    add("--ignore", metavar="RULES", action="append", help="not these rules")
    add("--coverage-threshold", metavar="PERCENT", type=_percent, help="share of skills that must have evals")
    add("--fix", action="store_true", help="apply the safe fixes")
    add("--unsafe-fixes", action="store_true", help="with --fix or --diff: also those that guess or grant")
    add("--diff", action="store_true", help="print the fixes as a patch, and change nothing")


def run(args: argparse.Namespace) -> int:
    gc.disable()  # The run is short, and nearly all that it allocates is needed to the end.
    paths = [os.path.abspath(path) for path in args.paths]
    for path, given in zip(paths, args.paths, strict=True):
        if not os.path.lexists(path):
            raise SkillhoneError(f"{given}: no such file or folder")
    if args.unsafe_fixes and not (args.fix or args.diff):
        raise SkillhoneError("--unsafe-fixes goes with --fix or --diff")
    config = _config(args, paths)
    check = _check_staged if args.staged else _check
    linter, files, findings = check(paths, config)

    fixed, complete = 0, True
    if args.fix or args.diff:
        from skillhone.cli import fixing

        own = {file.path for file in files}
        planned = fixing.plan(linter, [each for each in findings if each.path in own], args.unsafe_fixes)
        if args.diff:
            fixing.show_diff(planned)
            return 1 if planned else 0
        fixed, complete = fixing.write(planned)
        if fixed:
            linter, files, findings = check(paths, config)

    report = Report(linter.workspace, files, findings)
    report.fixed, report.show_infos = fixed, args.info
    print(importlib.import_module(f"skillhone.cli.formats.{args.format}").render(report))
    failed = report.severities["error"] or (args.strict and report.severities["warning"])
    return 2 if not complete else 1 if failed else 0


def _check(paths: list[str], config: Config) -> tuple[Linter, list[File], list[Finding]]:
    linter = Linter(Workspace(os.getcwd(), excluded=config.excluded), config)
    files = linter.workspace.collect(paths or [os.getcwd()])
    return linter, files, linter.check(files)


def _check_staged(paths: list[str], config: Config) -> tuple[Linter, list[File], list[Finding]]:
    from skillhone.cli.git import top_folder
    from skillhone.cli.staged import staged_changes
    from skillhone.lint.changes import caused_elsewhere

    top = top_folder()
    changes, deleted = staged_changes(top)
    linter = Linter(Workspace(top, dict.fromkeys(deleted), config.excluded), config)
    elsewhere = caused_elsewhere(linter, changes)
    files = linter.workspace.collect(paths or filter(os.path.isfile, changes))
    return linter, files, sorted({*linter.check(files), *elsewhere}, key=lambda finding: finding.order)


def _config(args: argparse.Namespace, paths: list[str]) -> Config:
    def names(values: list[str] | None) -> tuple[str, ...]:
        return tuple(name for value in values or () for name in value.replace(",", " ").split())

    config = load_config(os.getcwd())
    if args.coverage_threshold is not None:
        config = config._replace(coverage_threshold=args.coverage_threshold)
    return config._replace(
        select=names(args.select) or config.select, ignore=config.ignore + names(args.ignore)
    )


def _percent(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or float(text) > 100:
        raise argparse.ArgumentTypeError("give a number from 0 to 100")
    return float(text)
