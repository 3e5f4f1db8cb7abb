"""Report on one session: what each subagent cost, and 46 checks of how the agents worked.

Run it in the folder where you start Claude Code. With no session, it lists them for you to choose.
Nothing leaves the machine.

Exit 0: no check fails. 1: one does. 2: there is no report.

Examples:
  skillhone transcript
  skillhone transcript --last
  skillhone transcript fb6f03fb checkout-run --output-dir ~/reports
  skillhone transcript path/to/session.jsonl --format html > report.html
"""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.cli.arguments import number
from skillhone.cli.asking import ask_numbers, can_ask
from skillhone.cli.progress import progress_bar
from skillhone.cli.project import open_project, shown
from skillhone.jobs.encoding import indented
from skillhone.transcripts.driver import Transcripts

if TYPE_CHECKING:
    from skillhone.transcripts.report import SessionReport


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("session", nargs="?", metavar="SESSION", help="a session's id, the start of one, or a .jsonl file")
    add("target", nargs="?", metavar="TARGET", help="a label for the report (default: the session's id)")
    add("--last", action="store_true", help="take the project's newest session")
    add(
        "--scan", action="store_true", help="if no agent ran in the session, take the newest in which one did"
    )
    add("--output-dir", metavar="DIR", help="also save the report there as JSON, Markdown and HTML")
    add(
        "--format",
        choices=["text", "json", "markdown", "junit", "html"],
        help="what to print (default: text on a terminal, else json)",
    )
    add("--strict", action="store_true", help="fail on warnings too")
    add(
        "--limit",
        type=number(int, 0),
        default=20,
        metavar="N",
        help="how many sessions to list (default: 20; 0 for all)",
    )


def run(args: argparse.Namespace) -> int:
    transcripts = Transcripts(*open_project())
    args.format = args.format or ("text" if sys.stdout.isatty() else "json")
    if args.last and args.target:
        raise SkillhoneError("give either a session or --last")
    if args.last:
        # The one word that is left is the label.
        args.target, args.session = args.session, None
    elif not (args.session or args.scan):
        args.session = _choose(args, transcripts)
        if not args.session:
            return 0
    with progress_bar("Reading the session") as progress:
        report = transcripts.report(args.session, progress, args.target or "", args.scan)
    if args.output_dir:
        from skillhone.transcripts.saving import save_report

        for path in save_report(report, args.output_dir).values():
            print(f"Wrote {for_terminal(shown(path))}", file=sys.stderr)
    sys.stdout.write(_render(report, args.format, args.strict))
    counts = report.summary.check_counts
    return int(bool(counts["FAIL"] or (args.strict and counts["WARN"])))


def _choose(args: argparse.Namespace, transcripts: Transcripts) -> str | None:
    """A session's path, or None when there is only a list to show."""
    from skillhone.cli.transcript.text import session_table

    with progress_bar("Reading sessions") as progress:
        rows, total = transcripts.newest(args.limit, progress)
    table = session_table(rows, total)
    if can_ask():
        print(table, file=sys.stderr)
        picked = ask_numbers("Which session? (Enter to quit)", len(rows), several=False)
        return rows[picked[0]].path if picked else None
    if args.output_dir or args.format not in ("text", "json"):
        raise SkillhoneError("name a session, or pass --last. `skillhone transcript` lists them.")
    print(indented({"sessions": rows}) if args.format == "json" else table)
    print("For a report, name one of these sessions or pass --last.", file=sys.stderr)
    return None


def _render(report: SessionReport, format: str, strict: bool) -> str:
    if format == "junit":
        from skillhone.cli.junit import Test, junit

        kinds = {"FAIL": "failure", "WARN": "failure" if strict else "", "SKIP": "skipped"}
        tests = (
            Test(check.group, f"{check.id} {check.name}", None, kinds.get(check.status, ""), check.detail)
            for check in report.checks
        )
        return junit("skillhone transcript", tests) + "\n"
    if format == "markdown":
        from skillhone.transcripts.markdown import to_markdown

        return to_markdown(report)
    if format == "html":
        from skillhone.transcripts.page import to_html

        return to_html(report)
    from skillhone.cli.transcript.text import summary
    from skillhone.transcripts.report import to_json

    return to_json(report) if format == "json" else summary(report)
