"""`skillhone suite`: shows the plan, asks, and runs it until it ends or a signal arrives."""

import argparse
import os
import sys

from skillhone.base.escape import for_terminal
from skillhone.claude.disk.workspace import Workspace
from skillhone.cli.asking import agree
from skillhone.cli.interrupts import Interrupted, run_job
from skillhone.cli.progress import progress_bar
from skillhone.lint.config import Config
from skillhone.suites import driver
from skillhone.suites.options import from_environment
from skillhone.suites.report import SuiteReport
from skillhone.suites.run import run_suites


def ask_and_run(
    workspace: Workspace, config: Config, args: argparse.Namespace
) -> tuple[list[SuiteReport], int]:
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
    plans, lines = driver.prepare(workspace, config, args.plugins, options)
    for line in lines:
        print(for_terminal(line), file=sys.stderr)
    if not args.yes:
        agree()
    reports: list[SuiteReport] = []
    try:
        with progress_bar("Running cases") as progress:
            run_job(run_suites(plans, progress, reports.append))
    except Interrupted as interrupt:
        return reports, interrupt.status
    return reports, max(report.status for report in reports)
