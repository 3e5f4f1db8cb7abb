"""Test whether Claude picks the right skill for the queries in each skill's evals/evals.json.

It makes the cases, checks that every skill has some, and puts them to a real Claude Code in which nothing
can run. The last step costs money, and needs the `evals` extra and a key, a token or a login.

Exit 0: passed. 1: a threshold was missed, a case broke, or an eval file is faulty. 2: some case got no
verdict, or there is none.

Examples:
  skillhone routing --dry-run                    the cases and what they would cost
  skillhone routing --threshold 0                coverage only: free, and needs no key
  skillhone routing --plugin 'ops*' --runs 3     some plugins, three times, to find flaky cases
  skillhone routing --skill ops:log-triage --query 'why did the job fail?'
  skillhone routing --query 'what shipped?'      say what Claude picks
  skillhone routing --suggest                    draft queries for every skill that has none
  skillhone routing --suggest ops:log-triage     draft more for one skill or agent
  skillhone routing --against HEAD               list the cases that your edits fix and break
"""

import argparse
import gc
import importlib
import os
import sys

from skillhone.base.errors import SkillhoneError
from skillhone.base.output import write_report
from skillhone.cli.arguments import add_format, add_output, number, output_file
from skillhone.cli.interrupts import Interrupted, run_job
from skillhone.cli.progress import progress_bar
from skillhone.cli.routing import formats as routing_formats
from skillhone.cli.routing import input as routing_input
from skillhone.cli.routing.arguments import add_run_arguments
from skillhone.lint.config import Config
from skillhone.routing import cases
from skillhone.routing.job import Job
from skillhone.routing.plan import Options


def configure(parser: argparse.ArgumentParser) -> None:
    percent, from_one = number(float, 0, 100), number(int, 1)
    add = parser.add_argument_group("what to test").add_argument
    add("paths", nargs="*", metavar="PATH", help="a marketplace, plugin, project, skill or eval file")
    add(
        "--plugins-dir",
        metavar="DIR",
        help="load and test only what is in DIR (default: plugins/ if it has skills, or else .)",
    )
    add(
        "--plugin",
        action="append",
        default=[],
        metavar="GLOB",
        help="test these plugins; the others stay loaded",
    )
    add(
        "--skill",
        "--agent",
        action="append",
        default=[],
        metavar="GLOB",
        help="test these skills or agents; the others stay loaded",
    )
    add("--query", metavar="TEXT", help="test one query or, with no skill, say what Claude picks")
    add("--should-not-trigger", action="store_true", help="with --query: it must not trigger the skill")
    add = parser.add_argument_group("what passes").add_argument
    add("--coverage-threshold", type=percent, metavar="PERCENT", help="skills that need evals (default: 100)")
    add(
        "--threshold",
        type=percent,
        default=95,
        metavar="PERCENT",
        help="cases that must pass; 0 runs none (default: 95)",
    )
    add(
        "--against", metavar="REF", help="also run the cases on this commit, and fail if one has broken since"
    )
    add("--fail-on", choices=["broken"], help="with --against: ignore the coverage and the pass rate")
    add = parser.add_argument_group("how to run").add_argument
    add_run_arguments(add)
    add(
        "--max-retries",
        type=number(int, 0, 100),
        default=Options.max_retries,
        metavar="N",
        help="new attempts after a rate limit or a crash (default: 1)",
    )
    add(
        "--max-turns",
        type=from_one,
        default=Options.max_turns,
        metavar="N",
        help="turns to choose in (default: 5)",
    )
    add(
        "--runs",
        type=number(int, 1, 1000),
        default=1,
        metavar="N",
        help="run each case N times; all must pass",
    )
    add("--no-cache", action="store_true", help="also run the cases that passed before")
    add(
        "--primed",
        action="store_true",
        help="cache the listing behind a greeting: cheaper for large listings",
    )
    add("--dry-run", action="store_true", help="list the cases and estimate the cost")
    add(
        "--suggest",
        nargs="?",
        const="*",
        metavar="SKILL",
        help="draft queries for a skill or agent, or for each skill without any in a glob, a plugin or all",
    )
    add("-y", "--yes", action="store_true", help="with --suggest: do not ask")
    add = parser.add_argument_group("output").add_argument
    add_format(add, routing_formats.FORMATS)
    add_output(add)
    add("--write-cases", type=output_file, metavar="FILE", help="also write the cases as YAML")
    add("--debug", action="store_true", help="log the SDK's traffic to stderr (also CME_DEBUG=1)")


def run(args: argparse.Namespace) -> int:
    if args.should_not_trigger and args.query is None:
        raise SkillhoneError("--should-not-trigger goes with --query")
    if args.fail_on and not args.against:
        raise SkillhoneError("--fail-on goes with --against")
    if args.against and not (args.threshold or args.fail_on):
        raise SkillhoneError(
            "--threshold 0 runs no case. To fail on regressions alone, pass --fail-on broken."
        )
    if args.debug or os.environ.get("CME_DEBUG", "") not in ("", "0"):
        _log_traffic()
    workspace, config = routing_input.open_workspace(args)
    if args.suggest is not None:
        from skillhone.cli.routing import suggest

        return suggest.run(workspace, args, _options(args, config))
    selection = routing_input.select(workspace, args)
    if args.write_cases and not selection.problems:
        write_report(args.write_cases, cases.as_yaml(selection.cases))
    job = Job(
        selection, _options(args, config), earlier=routing_input.earlier_groups(workspace, selection, args)
    )
    job.step = "plan" if args.dry_run else "run" if args.threshold or args.fail_on else "coverage"
    job.threshold = 0 if args.fail_on else args.threshold
    if not args.fail_on:
        # One file of cases need not cover the project.
        usual = (0,) if routing_input.source_of(workspace, args) else (config.coverage_threshold, 100)
        job.coverage_threshold = next(
            value for value in (args.coverage_threshold, *usual) if value is not None
        )
    try:
        with progress_bar("Running cases") as progress:
            run_job(job.run(_import_sdk, progress))
        status = job.verdict()[0]
    except Interrupted as interrupt:
        status = interrupt.status
    routing_formats.show(job, args.format, args.output)
    return status


def _options(args: argparse.Namespace, config: Config) -> Options:
    same_name = ("model", "workers", "timeout", "max_retries", "max_turns", "runs", "primed", "max_cost_usd")
    return Options(
        **{name: getattr(args, name) for name in same_name},
        reuse=not args.no_cache,
        reuse_failures=bool(args.against),
        prices=config.prices,
    )


async def _import_sdk() -> None:
    """Half the cost of the SDK is the garbage collector going over its modules, now and at exit."""
    gc.disable()
    importlib.import_module("claude_agent_sdk")
    gc.freeze()
    gc.enable()


def _log_traffic() -> None:
    import logging

    from skillhone.jobs.agent_sdk import log

    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
