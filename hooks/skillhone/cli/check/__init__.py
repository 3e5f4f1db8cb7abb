"""Find what Claude Code will get wrong in skills, agents, hooks, settings and plugins.

Exits 0 when there is no error, 1 when there is, and 2 when it could not check.

Examples:
  skillhone check                        everything below this folder
  skillhone check plugins/ops --info     one plugin, with advice too
  skillhone check --diff                 what --fix would change
  skillhone check --select 'hook-*'      some of the rules
  skillhone check --staged               this commit, and what it breaks elsewhere
  skillhone check --write-baseline       accept what is there, to fail only on what is new
"""

import argparse
import importlib
import os
from collections import Counter
from functools import cache
from typing import NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import absolute
from skillhone.base.wording import count
from skillhone.claude.disk.workspace import Workspace
from skillhone.cli.check.formats import FORMATS, Report
from skillhone.cli.check.parallel import Outcome, check_paths
from skillhone.lint.config import Config, find_root, is_project_root, load_config
from skillhone.lint.linter import Linter
from skillhone.lint.registry import all_rules, why_unknown


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or folders (default: this folder)")
    add("--format", choices=FORMATS, default="text")
    add("--info", action="store_true", help="list the infos, which text output only counts")
    add("--strict", action="store_true", help="fail on warnings too")
    add("--staged", action="store_true", help="check git's staged files, and what they break elsewhere")
    for name, help in (
        ("select", "only these rules: names, ids or `prefix-*`"),
        ("ignore", "not these rules"),
    ):
        add(f"--{name}", metavar="RULES", type=_names, action="extend", default=[], help=help)
    add("--statistics", action="store_true", help="count the findings by rule")
    add("--coverage-threshold", metavar="PERCENT", type=_percent, help="share of skills that must have evals")
    add("--fix", action="store_true", help="apply the safe fixes")
    add("--unsafe-fixes", action="store_true", help="with --fix or --diff: also those that guess or grant")
    add("--diff", action="store_true", help="print the fixes as a patch, and change nothing")
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--write-baseline",
        action="store_true",
        help="accept today's findings, and from now on report new ones",
    )
    add("--prune-baseline", action="store_true", help="drop the findings that are gone from the baseline")
    add("--no-baseline", action="store_true", help="report the accepted findings too")


class Checked(NamedTuple):
    """One project's part of a run."""

    linter: Linter
    outcome: Outcome
    skipped: Counter[str]


def run(args: argparse.Namespace) -> int:
    _refuse_mistakes(args)
    projects = _projects(args)
    _refuse_unknown_rules(args, [config for _, config in projects])
    if args.write_baseline or args.prune_baseline:
        from skillhone.cli.check import accepting

        for paths, config in projects:
            accepting.record(
                paths[0] if paths else config.root or os.getcwd(), config, prune=args.prune_baseline
            )
        return 0
    check = _check_staged if args.staged else _check
    results = [check(*project) for project in projects]

    fixed, complete = 0, True
    if args.fix or args.diff:
        from skillhone.cli.check import fixing

        planned = []
        for linter, (own, findings, _), _ in results:
            planned += fixing.plan(linter, [each for each in findings if each.path in own], args.unsafe_fixes)
        if args.diff:
            fixing.show_diff(planned)
            return 1 if planned else 0
        fixed, complete = fixing.write(planned)
        if fixed:
            results = [check(*project) for project in projects]

    report = _report(args, results)
    report.fixed = fixed
    print(importlib.import_module(f"skillhone.cli.check.formats.{args.format}").render(report))
    failed = report.failure or report.severities["error"] or (args.strict and report.severities["warning"])
    return 2 if not complete else 1 if failed else 0


def _refuse_mistakes(args: argparse.Namespace) -> None:
    for path in args.paths:
        if not os.path.lexists(path):
            raise SkillhoneError(f"{path}: no such file or folder")
    if args.unsafe_fixes and not (args.fix or args.diff):
        raise SkillhoneError("--unsafe-fixes goes with --fix or --diff")
    partial = args.select or args.ignore or args.staged or args.fix or args.diff or len(args.paths) > 1
    if partial and (args.write_baseline or args.prune_baseline):
        raise SkillhoneError(
            "a baseline covers one whole project, under its config. Leave out the other options."
        )


def _refuse_unknown_rules(args: argparse.Namespace, configs: list[Config]) -> None:
    policies = [policy for config in configs for policy in config.policies]
    for option, names in (("select", args.select), ("ignore", args.ignore)):
        for name in names:
            if reason := why_unknown(name, policies, or_transcript_check=option == "ignore"):
                raise SkillhoneError(f"in --{option}, {reason}")


def _projects(args: argparse.Namespace) -> list[tuple[list[str], Config]]:
    """The paths, grouped by the config that is nearest to them. A commit has that of this folder."""
    paths = [absolute(path) for path in args.paths]
    if args.staged or not paths:
        return [(paths, _config(args, os.getcwd()))]
    is_root = cache(is_project_root)
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(
            find_root(path if os.path.isdir(path) else os.path.dirname(path), is_root), []
        ).append(path)
    return [(group, _config(args, root or group[0])) for root, group in groups.items()]


def _config(args: argparse.Namespace, folder: str) -> Config:
    config = load_config(folder, with_baseline=not args.no_baseline)
    if args.coverage_threshold is not None:
        config = config._replace(coverage_threshold=args.coverage_threshold)
    return config.narrowed(tuple(args.select), tuple(args.ignore))


def _check(paths: list[str], config: Config) -> Checked:
    workspace = Workspace(config.root or os.getcwd(), excluded=config.exclusion)
    linter = Linter(workspace, config)
    candidates, skipped = workspace.candidates(paths or [os.getcwd()]), workspace.skipped
    return Checked(linter, check_paths(linter, candidates), skipped)


def _check_staged(paths: list[str], config: Config) -> Checked:
    from skillhone.base.git import top_folder
    from skillhone.cli.check.staged import staged_changes
    from skillhone.lint.changes import caused_elsewhere

    top = top_folder()
    changes, deleted = staged_changes(top)
    linter = Linter(Workspace(top, dict.fromkeys(deleted), config.exclusion), config)
    elsewhere = caused_elsewhere(linter, changes)
    candidates = linter.workspace.candidates(paths or filter(os.path.isfile, changes))
    skipped, outcome = linter.workspace.skipped, check_paths(linter, candidates)
    findings = sorted({*outcome.findings, *elsewhere}, key=lambda finding: finding.order)
    return Checked(linter, outcome._replace(findings=findings), skipped)


def _report(args: argparse.Namespace, results: list[Checked]) -> Report:
    report = Report(
        results[0].linter.workspace,
        [kind for each in results for kind in each.outcome.kinds.values()],
        [finding for each in results for finding in each.outcome.findings],
    )
    report.skipped = sum((each.skipped for each in results), Counter())
    report.rules = {name: rule for result in results for name, rule in result.linter.config.rules.items()}
    report.show_infos = args.info or bool(args.select)
    report.show_statistics = args.statistics
    if hidden := sum(each.outcome.baselined for each in results):
        report.summary["baselined"] = hidden
        report.notes.append(f"The baseline hides {count(hidden, 'finding')} (--no-baseline lists them).")
    threshold = _threshold(args, [each.linter.config for each in results])
    if threshold is not None:
        _add_coverage(report, results, threshold)
    return report


def _threshold(args: argparse.Namespace, configs: list[Config]) -> float | None:
    """The config's threshold is about whole folders: one file without evals is not a coverage of 0%."""
    if args.coverage_threshold is not None:
        return float(args.coverage_threshold)
    if args.staged or not all(map(os.path.isdir, args.paths)):
        return None
    enforcing = (config for config in configs if config.may_run(all_rules()["evals-missing"]))
    return max(
        (each.coverage_threshold for each in enforcing if each.coverage_threshold is not None), default=None
    )


def _add_coverage(report: Report, results: list[Checked], threshold: float) -> None:
    from skillhone.lint.eval_queries import coverage

    components = (each.linter.workspace.component(path) for each in results for path in each.outcome.kinds)
    found = coverage(filter(None, components))
    # Rounded down, so that a miss never reads as 100%.
    percent = 1000 * found.covered // found.total / 10 if found.total else 100.0
    passed = found.percent >= threshold
    report.summary["coverage"] = {
        "percent": percent,
        "threshold": threshold,
        "covered": found.covered,
        "total": found.total,
        "passed": passed,
        "missing": [report.path(skill.path) for skill in found.missing],
    }
    report.notes.append(f"Eval coverage: {percent:g}% ({found.covered} of {count(found.total, 'skill')}).")
    if not passed:
        names = ", ".join(skill.qualified_name for skill in found.missing)
        report.failure = f"Eval coverage is below the threshold of {threshold:g}%. Without evals: {names}."


def _names(text: str) -> list[str]:
    if not (names := text.replace(",", " ").split()):
        raise argparse.ArgumentTypeError("give the name of a rule")
    return names


def _percent(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or float(text) > 100:
        raise argparse.ArgumentTypeError("give a number from 0 to 100")
    return float(text)
