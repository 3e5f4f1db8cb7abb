"""Test whether Claude picks the right skill for the queries in each skill's evals/evals.json.

It makes the cases, checks that every skill has some, and puts them to a real Claude Code in which nothing
can run. The last step costs money, and needs the `evals` extra and a key, a token or a login.

Exit 0: passed. 1: a threshold was missed, or an eval file is faulty. 2: some case got no verdict.

Examples:
  skillhone routing --dry-run                    the cases and what they would cost
  skillhone routing --threshold 0                coverage only: free, and needs no key
  skillhone routing --plugin 'ops*' --runs 3     some plugins, three times, to find flaky cases
  skillhone routing --skill ops:log-triage --query 'why did the job fail?'
  skillhone routing --suggest ops:log-triage     draft queries for a skill
"""

import argparse
import gc
import importlib
import math
import os
import sys
from collections.abc import Callable

from skillhone.claude.components import Component
from skillhone.claude.errors import SkillhoneError
from skillhone.claude.files import is_inside
from skillhone.claude.workspace import Workspace
from skillhone.cli import routing_output as output
from skillhone.lint import eval_queries
from skillhone.lint.atomic import write_atomically
from skillhone.lint.config import Config, load_config
from skillhone.lint.wording import count, listed
from skillhone.routing import cases
from skillhone.routing.plan import Options, Plan, default_model, make_plan
from skillhone.routing.results import Report


def configure(parser: argparse.ArgumentParser) -> None:
    percent, from_one = _number(float, 0, 100), _number(int, 1)
    add = parser.add_argument_group("what to test").add_argument
    add("paths", nargs="*", metavar="PATH", help="a marketplace, plugin, project, skill or eval file")
    add(
        "--plugins-dir",
        metavar="DIR",
        help="load and test only what is in DIR (default: test plugins/, or .)",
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
        action="append",
        default=[],
        metavar="GLOB",
        help="test these skills; the others stay loaded",
    )
    add("--query", metavar="TEXT", help="test one query, from an eval file or new")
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
    add = parser.add_argument_group("how to run").add_argument
    add("--model", default=default_model(), help="default: $ANTHROPIC_MODEL, or opus")
    add("-j", "--workers", type=from_one, default=Options.workers, metavar="N", help="processes (default: 4)")
    add(
        "--timeout",
        type=_number(float, 0.1),
        default=Options.timeout,
        metavar="SECONDS",
        help="per case (default: 30)",
    )
    add(
        "--max-retries",
        type=_number(int, 0, 100),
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
        type=_number(int, 1, 1000),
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
    add("--max-cost-usd", type=_number(float, 0), metavar="USD", help="start no case once this much is spent")
    add("--dry-run", action="store_true", help="list the cases and estimate the cost")
    add("--suggest", metavar="SKILL", help="add model-drafted queries to a skill's evals, and run nothing")
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=output.FORMATS, default="text")
    add("-o", "--output", metavar="FILE", help="write that format to FILE, and text to stdout")
    add("--write-cases", metavar="FILE", help="also write the cases as YAML")
    add("--debug", action="store_true", help="log the SDK's traffic to stderr (also CME_DEBUG=1)")


def run(args: argparse.Namespace) -> int:
    if args.should_not_trigger and args.query is None:
        raise SkillhoneError("--should-not-trigger goes with --query")
    if args.suggest and args.dry_run:
        raise SkillhoneError("--suggest asks the model, so it cannot be a --dry-run")
    if args.debug or os.environ.get("CME_DEBUG", "") not in ("", "0"):
        _log_traffic()
    workspace, config = _open(args)
    if args.suggest:
        return _suggest(workspace, config, args)
    selection = _select(workspace, args)
    if args.write_cases and not selection.faults:
        write_atomically(args.write_cases, cases.as_yaml(selection.cases).encode())
    thresholds = (args.coverage_threshold, config.coverage_threshold, 100)
    summary = output.Summary(selection, next(each for each in thresholds if each is not None), args.threshold)
    interrupted = False
    if args.dry_run or (args.threshold and selection.cases and summary.verdict()[0] == 0):
        summary.plan, summary.dry_run = make_plan(selection.groups, _options(args, config)), args.dry_run
        if not args.dry_run:
            summary.report, interrupted = _execute(summary.plan)
    output.show(summary, args.format, args.output)
    return 130 if interrupted else summary.verdict()[0]


def _open(args: argparse.Namespace) -> tuple[Workspace, Config]:
    for path in filter(None, [args.plugins_dir, *args.paths]):
        if not os.path.exists(path):
            raise SkillhoneError(f"{path} does not exist")
    paths = [os.path.abspath(path) for path in args.paths]
    root = os.path.abspath(args.plugins_dir or ".")
    folders = [path if os.path.isdir(path) else os.path.dirname(path) for path in paths if not _is_yaml(path)]
    if not args.plugins_dir and not all(is_inside(folder, root) for folder in folders):
        root = os.path.commonpath(folders)
    config = load_config(root)
    return Workspace(root, excluded=config.excluded), config


def _skills(workspace: Workspace, paths: list[str]) -> list[Component]:
    found = [skill for path in paths for skill in cases.skills_at(workspace, os.path.abspath(path))]
    if not found:
        raise SkillhoneError(f"there is no SKILL.md in {', '.join(map(output.shown_path, paths))}")
    return list(dict.fromkeys(found))


def _select(workspace: Workspace, args: argparse.Namespace) -> cases.Selection:
    within = workspace.root if args.plugins_dir else None
    paths, source = args.paths, None
    if len(paths) == 1 and _is_yaml(paths[0]):
        paths, source = [], workspace.files.document(os.path.abspath(paths[0]))
    skills = cases.narrow(_skills(workspace, paths or [workspace.root]), args.plugin, args.skill)
    if args.query is not None:
        return cases.select_query(skills, args.query, False if args.should_not_trigger else None, within)
    left_out = 0
    # cme's default. It keeps a marketplace's own tooling and fixtures out of its coverage.
    usual = [each for each in skills if is_inside(each.path, os.path.abspath("plugins"))]
    if usual and not (args.paths or args.plugins_dir or args.plugin or args.skill):
        left_out, skills = len(skills) - len(usual), usual
    selection = cases.select(skills, within, source)
    if left_out:
        selection.notes.append(
            f"Not tested: {count(left_out, 'skill')} outside plugins/. Pass `.` to test all."
        )
    return selection


def _is_yaml(path: str) -> bool:
    return path.endswith((".yaml", ".yml"))


def _options(args: argparse.Namespace, config: Config) -> Options:
    same_name = ("model", "workers", "timeout", "max_retries", "max_turns", "runs", "primed", "max_cost_usd")
    return Options(
        **{name: getattr(args, name) for name in same_name}, reuse=not args.no_cache, prices=config.prices
    )


def _execute(plan: Plan) -> tuple[Report, bool]:
    """The report, and whether the run was interrupted."""
    import asyncio
    import signal

    from skillhone.cli.progress import progress_bar
    from skillhone.routing.run import Run

    if plan.batches:
        _import_sdk()
    # asyncio turns Ctrl-C into a cancel, which stops the workers. CI cancels a job with SIGTERM.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with progress_bar("routing") as progress:
        job = Run(plan, progress)
        try:
            return asyncio.run(job.execute()), False
        except KeyboardInterrupt:
            return job.report(), True


def _import_sdk() -> None:
    """Half the cost of the SDK is the garbage collector going over its modules, now and at exit."""
    gc.disable()
    importlib.import_module("claude_agent_sdk")
    gc.freeze()
    gc.enable()


def _suggest(workspace: Workspace, config: Config, args: argparse.Namespace) -> int:
    import asyncio

    from skillhone.claude.known import prices
    from skillhone.routing.suggest import draft

    skills = _skills(workspace, args.paths or [workspace.root])
    at_path = (
        cases.skills_at(workspace, os.path.abspath(args.suggest)) if os.path.exists(args.suggest) else []
    )
    skill, *others = at_path or cases.narrow(skills, args.plugin, [args.suggest])
    if others:
        raise SkillhoneError(
            f"name one skill: {listed((each.qualified_name for each in [skill, *others]), 'or')}"
        )
    eval_queries.add_queries(skill, [])  # Refuses a faulty file before any money is spent.
    drafts, answer = asyncio.run(draft(skill, args.model))
    # The author may have gone on typing meanwhile.
    workspace.reload([os.path.join(skill.folder, "evals")])
    addition = eval_queries.add_queries(skill, drafts)
    if addition.added:
        write_atomically(addition.document.path, addition.text.encode())
    cost = prices.cost(args.model, prices.as_usage(answer.usage), config.prices)
    print(output.describe_addition(addition, cost, args.format))
    return 0


def _log_traffic() -> None:
    import logging

    from skillhone.jobs.agent_sdk import log

    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)


def _number(kind: type, least: float, most: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        value: float = kind(text)
        if not least <= value <= most or value == math.inf:
            raise argparse.ArgumentTypeError(
                f"must be from {least} " + (f"to {most}" if most < math.inf else "up")
            )
        return value

    return number
