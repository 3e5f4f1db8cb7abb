"""Run plugins' eval suites with and without the plugin, through `claude plugin eval`.

A run spends money and runs the cases' scaffold scripts, so it says what it will do and asks first.
--dry, --report and --init are free. Results go to evals-results/<plugin>.json.

Exit 0: every case reaches the threshold. 1: one does not, or is broken. 2: the run could not
tell, as after a rate limit or at the cost ceiling.

Examples:
  skillhone suite --init changelog            draft a case for a skill
  skillhone suite --dry                       list and check every case
  skillhone suite                             run every plugin's suite
  skillhone suite release --max-cost-usd 3    one plugin, with a lower ceiling
  skillhone suite release --case 'new-*'      some of its cases
  skillhone suite --report --format markdown  the last results, for a CI summary
"""

import argparse
import gc
import os
from pathlib import Path
from typing import TYPE_CHECKING

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.base.paths import absolute
from skillhone.cli.arguments import add_format, add_output
from skillhone.cli.output import print_result
from skillhone.cli.project import open_project, shown, warn_of_unreadable

if TYPE_CHECKING:
    from skillhone.suites.report import SuiteReport


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("plugins", nargs="*", metavar="PLUGIN", help="names or folders (default: every plugin)")
    add_format(add, ["text", "json", "markdown", "junit"])
    add_output(add)
    add("--case", metavar="GLOB", help="only the cases whose names match")
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--dry",
        "--dry-run",
        action="store_true",
        help="list and check the cases; exit 1 if a prompt names its skill",
    )
    add("--report", action="store_true", help="print the last results again")
    add("--init", metavar="SKILL", help="draft a case for a skill, given by name, plugin:name or path")
    parser.add_argument(
        "--long", action=argparse.BooleanOptionalAction, help="with --init: the artifact is too long to judge"
    )
    add = parser.add_argument_group("running").add_argument
    add("-y", "--yes", action="store_true", help="do not ask")
    add("--max-cost-usd", type=float, metavar="USD", help="for each plugin (EVALS_MAX_COST_USD, default: 10)")
    add(
        "-j",
        "--concurrency",
        "--workers",
        type=int,
        metavar="N",
        help="1 to 8 (EVALS_CONCURRENCY, default: 2)",
    )
    add("--bash", action=argparse.BooleanOptionalAction, help="grant Bash (EVALS_ALLOW_BASH, default: 1)")
    add("--allow-tool", action="append", metavar="TOOL", help="grant another tool, such as WebFetch")
    add("--threshold", type=float, metavar="SCORE", help="the lowest score that passes (default: 0.7)")
    add("--runs", type=int, metavar="N", help="runs in each arm (default: what each case says)")
    add("--model", help="the model that works on the prompts (default: what each case says)")
    add("--judge-model", metavar="MODEL", help="the model that grades (default: haiku)")


def run(args: argparse.Namespace) -> int:
    if (args.dry or args.init) and (args.output or args.format == "junit"):
        raise SkillhoneError("--output and --format junit are for results: a run, or --report")
    if args.init is not None:
        return _init(args)
    args.plugins = [absolute(name) if os.path.isabs(name) else name for name in args.plugins]
    if args.report:
        _show(_saved_reports(args), args.format, args.output)
        return 0
    if args.dry:
        gc.disable()  # As in `check`: it is short, and needs nearly all that it allocates.
    workspace, config = open_project()
    warn_of_unreadable(workspace.all_files)
    if args.dry:
        from skillhone.cli.suite.dry import list_cases

        return list_cases(workspace, config, args)

    from skillhone.cli.suite.running import ask_and_run

    reports, status = ask_and_run(workspace, config, args)
    if reports:
        _show(reports, args.format, args.output)
    return status


def _show(reports: "list[SuiteReport]", form: str, path: str | None) -> None:
    from skillhone.cli.suite.junit import as_junit
    from skillhone.suites import table

    formats = {"text": table.as_text, "json": table.as_json, "markdown": table.as_markdown, "junit": as_junit}
    print_result(lambda name: formats[name](reports), form, path)


def _saved_reports(args: argparse.Namespace) -> "list[SuiteReport]":
    from skillhone.suites import saved

    if args.case:
        raise SkillhoneError("--report shows whole suites, and does not go with --case")
    folder = Path(saved.FOLDER)
    have = saved.plugins(folder)
    names = [name for name in args.plugins if name in have]
    if others := [name for name in args.plugins if name not in have]:
        from skillhone.suites.choose import choose_suites

        found = [suite.name for suite in choose_suites(open_project()[0], others) if suite.name in have]
        if len(found) < len(others):
            missing = [name for name in others if name not in found]
            raise SkillhoneError(
                f"{folder} lacks results for {', '.join(missing)}. Run `skillhone suite` first."
            )
        names += found
    if not have:
        raise SkillhoneError(f"there are no results in {folder}. Run `skillhone suite` first.")
    reports = [saved.last_report(folder, name) for name in dict.fromkeys(names or have)]
    if args.threshold is not None:
        for report in reports:
            report.threshold = args.threshold
    return reports


def _init(args: argparse.Namespace) -> int:
    from skillhone.suites import starter

    if args.plugins:
        raise SkillhoneError("--init takes one skill. To say which plugin's, write `plugin:skill`.")
    draft = starter.draft_case(starter.find_skill(open_project()[0], args.init), long=args.long)
    starter.write_case(draft)
    folder = shown(draft.folder)
    lines = [f"Wrote {folder}/{name}" for name in draft.files]
    lines += ["", "Before you run it:", *(f"  {step}" for step in draft.to_do)]
    print("\n".join(map(for_terminal, lines)))
    return 0
