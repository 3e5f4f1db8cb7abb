"""`skillhone suite`: shows the plan, asks, and runs it until it ends or a signal arrives."""

import argparse
import asyncio
import os
import signal
import sys

from skillhone.claude.errors import SkillhoneError
from skillhone.claude.workspace import Workspace
from skillhone.cli import suite_dry
from skillhone.cli.progress import progress_bar
from skillhone.jobs.extra import bundled_claude
from skillhone.lint.config import Config
from skillhone.lint.escape import for_terminal
from skillhone.suites.choose import choose_suites
from skillhone.suites.options import from_environment
from skillhone.suites.plan import Plan, describe, plan_suites
from skillhone.suites.report import Report
from skillhone.suites.run import run_suites

# Claude Code is in a session of its own, and would go on spending if one of these ended us unawares.
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def ask_and_run(workspace: Workspace, config: Config, args: argparse.Namespace) -> tuple[list[Report], int]:
    """The reports so far, and the signal that stopped the run or 0."""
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
    suites = choose_suites(workspace, args.plugins, args.case)
    plans = plan_suites(suites, options, named=bool(args.plugins))
    bundled_claude()  # Say that it is missing before asking.
    findings = suite_dry.check_suites(workspace, config, suites, args.case)
    for line in [*map(suite_dry.describe, findings), *describe(plans, os.getcwd())]:
        print(for_terminal(line), file=sys.stderr)
    if not args.yes:
        _ask()
    return asyncio.run(_run(plans))


def _ask() -> None:
    if not sys.stdin or not sys.stdin.isatty():
        raise SkillhoneError("there is no terminal to ask on, so nothing was run. Pass --yes to agree.")
    print("Run? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise SkillhoneError("nothing was run")


async def _run(plans: list[Plan]) -> tuple[list[Report], int]:
    reports: list[Report] = []
    received: list[int] = []
    with progress_bar("suite") as progress:
        task = asyncio.create_task(run_suites(plans, progress, reports.append))

        def stop(number: int, _frame: object) -> None:
            # Only once: a second cancellation would cut short the stopping of Claude Code.
            if not received:
                task.get_loop().call_soon_threadsafe(task.cancel)
            received.append(number)

        for number in _STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                signal.signal(number, stop)
        await asyncio.wait([task])
    return (reports, received[0]) if task.cancelled() else (task.result(), 0)
