"""`skillhone suite`: shows the plan, asks, and runs it until it ends or a signal arrives."""

import argparse
import os
import sys

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.claude.disk.workspace import Workspace
from skillhone.cli.asking import ask
from skillhone.cli.interrupts import Interrupted, run_job
from skillhone.cli.progress import progress_bar
from skillhone.cli.suite import dry as suite_dry
from skillhone.jobs.extra import bundled_claude
from skillhone.lint.config import Config
from skillhone.suites.options import from_environment
from skillhone.suites.plan import describe, plan_suites
from skillhone.suites.report import Report
from skillhone.suites.run import run_suites


def ask_and_run(workspace: Workspace, config: Config, args: argparse.Namespace) -> tuple[list[Report], int]:
    """The reports so far, and the exit status."""
    options = from_environment(
        os.environ,
        max_cost_usd=args.max_cost_usd,
        concurrency=args.concurrency,
        allow_bash=args.bash,
        threshold=args.threshold,
        case=args.case,
        runs=args.runs,
        model=args.model,
        judge_model=args.judge_model,
        more_tools=tuple(args.allow_tool or ()),
    )
    suites = suite_dry.chosen_suites(workspace, args)
    plans = plan_suites(suites, options, named=bool(args.plugins))
    bundled_claude()  # Say that it is missing before asking.
    findings = suite_dry.check_suites(workspace, config, suites, args.case)
    for line in [*map(suite_dry.describe, findings), *describe(plans, os.getcwd())]:
        print(for_terminal(line), file=sys.stderr)
    if not args.yes:
        _ask()
    reports: list[Report] = []
    try:
        with progress_bar("Running cases") as progress:
            run_job(run_suites(plans, progress, reports.append))
    except Interrupted as interrupt:
        return reports, interrupt.status
    return reports, max(report.status for report in reports)


def _ask() -> None:
    if not sys.stdin or not sys.stdin.isatty():
        raise SkillhoneError("there is no terminal to ask on, so nothing was run. Pass --yes to agree.")
    if ask("Run? [y/N]").lower() not in ("y", "yes"):
        raise SkillhoneError("nothing was run")
