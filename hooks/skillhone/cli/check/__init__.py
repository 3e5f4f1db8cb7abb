"""Find what Claude Code will get wrong in skills, agents, hooks, settings and plugins.

Exit 0: no error. 1: an error, or a coverage below the threshold. 2: it could not check.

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
from functools import cache, partial
from typing import TYPE_CHECKING

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import absolute
from skillhone.base.wording import count
from skillhone.claude.disk.tree import Tree
from skillhone.claude.disk.workspace import Workspace
from skillhone.cli.arguments import add_format, add_output, existing, number
from skillhone.cli.check.formats import FORMATS, CheckReport
from skillhone.cli.check.parallel import Checked, check_paths, with_scripts
from skillhone.cli.output import print_result
from skillhone.cli.project import refuse_unread_exclusions
from skillhone.cli.session import add_installed, open_session
from skillhone.lint.config import Config
from skillhone.lint.config_search import find_root, is_project_root, load_config
from skillhone.lint.folding import folded
from skillhone.lint.linter import Linter
from skillhone.lint.registry import import_common_rules, why_unknown

if TYPE_CHECKING:
    from skillhone.cli.check.staged import Commit
    from skillhone.lint.fixes import Fixed


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or folders (default: this folder)")
    add_format(add, FORMATS)
    add_output(add)
    add("--info", action="store_true", help="list the infos, which text output only counts")
    add("--all", action="store_true", help="list each file's own findings, where a few stand for the rest")
    add("--strict", action="store_true", help="fail on warnings too")
    add("--staged", action="store_true", help="check the files as they are staged, and what they break")
    add_rules = partial(add, metavar="RULES", type=_names, action="extend", default=[])
    add_rules("--select", help="only these rules: names, ids or `prefix-*`")
    add_rules("--ignore", help="not these rules")
    add_installed(parser)
    add("--statistics", action="store_true", help="count the findings by rule")
    add("--coverage-threshold", metavar="PERCENT", type=number(float, 0, 100), help="skills that need evals")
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


def run(args: argparse.Namespace) -> int:
    _refuse_mistakes(args)
    named, commit = [absolute(path) for path in args.paths], None
    if args.staged:
        from skillhone.cli.check.staged import Commit

        commit = Commit(named)
    projects = _projects(args, named, commit.tree if commit else None)
    _refuse_unknown_rules(args, [config for _, config in projects])
    if args.write_baseline or args.prune_baseline:
        from skillhone.cli.check import accepting

        for paths, config in projects:
            accepting.record(
                paths[0] if paths else config.root or os.getcwd(), config, prune=args.prune_baseline
            )
        return 0

    def check() -> list[Checked]:
        return [
            commit.check(config) if commit else _check(paths, config, args.installed)
            for paths, config in projects
        ]

    results = check()
    for result in results:
        # A container's user often cannot read the global ignore file, and should still get a report.
        refuse_unread_exclusions(result.linter.workspace, personal_too=args.fix or args.diff)

    fixed, complete = 0, True
    notes: list[str] = []
    if args.fix or args.diff:
        from skillhone.cli.check import fixing

        planned = [file for result in results for file in _plan(result, commit, args.unsafe_fixes)]
        planned, notes = fixing.set_aside_excluded(planned)
        if args.diff:
            fixing.show_diff(planned)
            return 1 if planned else 0
        fixed, complete = fixing.write(planned)
        if commit:
            commit.take_in(planned)
        if fixed:
            results = check()

    report = _report(args, results)
    report.fixed = fixed
    report.notes += notes
    if commit:
        commit.annotate(report)
    # A framework shows our output even on a pass, for the sake of the warnings.
    has_news = report.shown or report.failure
    if has_news or args.output or args.format != "text" or not (commit and commit.framework):
        print_result(partial(_render, report), args.format, args.output)
    failed = report.failure or report.failing & report.severities.keys()
    return 2 if not complete else 1 if failed else 0


def _render(report: CheckReport, format: str) -> str:
    return str(importlib.import_module(f"skillhone.cli.check.formats.{format}").render(report))


def _refuse_mistakes(args: argparse.Namespace) -> None:
    if not args.staged:
        existing(args.paths)
    if args.unsafe_fixes and not (args.fix or args.diff):
        raise SkillhoneError("--unsafe-fixes goes with --fix or --diff")
    if args.output and (args.diff or args.write_baseline or args.prune_baseline):
        raise SkillhoneError("--output is for the findings, which a patch or a baseline run does not list")
    writes = args.fix or args.diff or args.write_baseline or args.prune_baseline
    if args.installed and (writes or args.staged or len(args.paths) > 1):
        raise SkillhoneError(
            "--installed only reports on one folder. To fix your own files, name their folder."
        )
    is_partial = args.select or args.ignore or args.staged or args.fix or args.diff or len(args.paths) > 1
    if is_partial and (args.write_baseline or args.prune_baseline):
        raise SkillhoneError(
            "a baseline covers one whole project, under its config. Leave out the other options."
        )


def _refuse_unknown_rules(args: argparse.Namespace, configs: list[Config]) -> None:
    policies = [policy for config in configs for policy in config.policies]
    for option, names in (("select", args.select), ("ignore", args.ignore)):
        for name in names:
            if reason := why_unknown(name, policies, or_transcript_check=option == "ignore"):
                raise SkillhoneError(f"in --{option}, {reason}")


def _projects(
    args: argparse.Namespace, paths: list[str], tree: Tree | None
) -> list[tuple[list[str], Config]]:
    """The paths, grouped by the config that is nearest to them. A commit has that of this folder."""
    if args.staged or not paths:
        return [(paths, _config(args, os.getcwd(), tree))]
    is_root = cache(is_project_root)
    groups: dict[str, list[str]] = {}
    for path in paths:
        root = find_root(path if os.path.isdir(path) else os.path.dirname(path), is_root)
        groups.setdefault(root, []).append(path)
    return [(group, _config(args, root or group[0])) for root, group in groups.items()]


def _config(args: argparse.Namespace, folder: str, tree: Tree | None = None) -> Config:
    config = load_config(folder, with_baseline=not args.no_baseline, tree=tree)
    if args.coverage_threshold is not None:
        config = config._replace(coverage_threshold=args.coverage_threshold)
    return config.narrowed(tuple(args.select), tuple(args.ignore))


def _check(paths: list[str], config: Config, installed: bool) -> Checked:
    workspace = Workspace(config.root or os.getcwd(), excluded=config.exclusion)
    linter, named = Linter(workspace, config), set(paths or [os.getcwd()])
    candidates = workspace.candidates(named, meanwhile=import_common_rules)
    skipped = workspace.skipped
    if installed:
        # The folders themselves also hold Claude Code's own state, so only what loads is looked at.
        added = [path for scope in open_session(workspace, [], installed=True).scopes for path in scope.files]
        candidates, named = sorted({*candidates, *added}), {*named, *added}
    outcome = with_scripts(linter, check_paths(linter, candidates, named), filter(os.path.isfile, named))
    return Checked(linter, outcome, skipped)


def _plan(result: Checked, commit: "Commit | None", unsafe: bool) -> "list[Fixed]":
    """The fixes are always made to the files in the working folder."""
    from skillhone.cli.check import fixing

    linter = result.linter
    if commit:
        linter = Linter(Workspace(commit.top, excluded=linter.config.exclusion), linter.config)
    own = [finding for finding in result.outcome.findings if finding.path not in result.bystanders]
    return fixing.plan(linter, [found for found in own if linter.workspace.files.is_file(found.path)], unsafe)


def _report(args: argparse.Namespace, results: list[Checked]) -> CheckReport:
    by_project = [result.outcome.findings for result in results]
    report = CheckReport(
        results[0].linter.workspace,
        [kind for result in results for kind in result.outcome.kinds.values()],
        [found for findings in by_project for found in (findings if args.all else folded(findings))],
    )
    for result in results:
        report.judged |= result.outcome.judged
    report.skipped = sum((result.skipped for result in results), Counter())
    report.policies = {policy.name: policy for result in results for policy in result.linter.config.policies}
    report.show_infos = args.info or bool(args.select)
    report.unused = sum((result.outcome.unused for result in results), Counter())
    report.notes += [result.linter.config.notice for result in results if result.linter.config.notice]
    report.show_repeats = args.all or bool(args.select)
    report.show_statistics = args.statistics
    if args.strict:
        report.failing.add("warning")
    if hidden := sum(result.outcome.baselined for result in results):
        report.summary["baselined"] = hidden
        report.notes.append(f"The baseline hides {count(hidden, 'finding')} (--no-baseline lists them).")
    threshold = _threshold(args, [result.linter.config for result in results])
    if threshold is not None:
        _add_coverage(report, results, threshold)
    return report


def _threshold(args: argparse.Namespace, configs: list[Config]) -> float | None:
    """The config's threshold is about whole folders: one file without evals is not a coverage of 0%."""
    if args.coverage_threshold is not None:
        return float(args.coverage_threshold)
    if args.staged or not all(map(os.path.isdir, args.paths)):
        return None
    enforcing = (config for config in configs if config.may_run(config.rule("evals-missing")))
    return max(
        (config.coverage_threshold for config in enforcing if config.coverage_threshold is not None),
        default=None,
    )


def _add_coverage(report: CheckReport, results: list[Checked], threshold: float) -> None:
    from skillhone.lint.eval_queries import coverage

    components = (
        result.linter.workspace.component(path) for result in results for path in result.outcome.kinds
    )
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
