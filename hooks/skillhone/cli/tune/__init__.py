"""Look for a better description of a skill or an agent, and test it in a real Claude Code among its rivals.

A model proposes descriptions from the queries that fail. The best is proposed only if it beats the present
one by more than chance on queries that the search never saw, and breaks none of its rivals' cases. This
costs money, and needs the `evals` extra and a key, a token or a login.

Exit 0: a description is proposed, or no query fails. 1: none is proposed. 2: the search could not finish.

Examples:
  skillhone tune ops:log-triage --dry-run    what it would cost
  skillhone tune ops:log-triage              print a diff, with the scores
  skillhone tune ops:log-triage --write      also change the file
"""

import argparse
import sys

from skillhone.base.atomic import write_atomically
from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.claude.disk.components import Component
from skillhone.cli.arguments import add_format, number
from skillhone.cli.asking import agree
from skillhone.cli.interrupts import Interrupted, run_job
from skillhone.cli.progress import progress_bar
from skillhone.cli.project import open_project
from skillhone.cli.routing.arguments import add_run_arguments
from skillhone.cli.routing.input import named_subject
from skillhone.cli.tune import output
from skillhone.jobs.output import check_output
from skillhone.lint.description import description_edit, edited_text
from skillhone.routing.cases import subjects_at
from skillhone.routing.plan import Options
from skillhone.routing.tune.job import ROUNDS, Tuning

_STATUS = {"improved": 0, "no-failures": 0, "too-thin": 1, "no-better": 1, "incomplete": 2}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("skill", metavar="SKILL", help="the name or path of a skill or an agent")
    add("--write", action="store_true", help="put the proposed description into the file")
    add(
        "--rounds", type=number(int, 1, 50), default=ROUNDS, metavar="N", help="proposals to try (default: 5)"
    )
    add_run_arguments(add)
    add("--no-cache", action="store_true", help="do not start from saved verdicts")
    add("--dry-run", action="store_true", help="only estimate the cost")
    add("-y", "--yes", action="store_true", help="do not ask")
    add_format(add, ["text", "json", "markdown"])


def run(args: argparse.Namespace) -> int:
    workspace, config = open_project()
    subject = named_subject(args.skill, workspace, subjects_at(workspace, workspace.root))
    options = Options(
        args.model,
        args.workers,
        args.timeout,
        reuse=not args.no_cache,
        max_cost_usd=args.max_cost_usd,
        prices=config.prices,
    )
    job = Tuning(subject, options, config, args.rounds)
    if args.write:
        check_output(subject.path)
    status = None
    if job.is_pending:
        print("\n".join(map(for_terminal, job.quote)), file=sys.stderr)
        if args.dry_run:
            job.finding.reason = "this is a dry run"
            print(output.as_json(job, "") if args.format == "json" else "DRY RUN: nothing was sent")
            return 0
        if not args.yes:
            agree()
        try:
            with progress_bar("Tuning") as progress:
                run_job(job.tune(progress))
        except Interrupted as interrupt:
            status = interrupt.status
    after = job.finding.after
    diff = output.diff(subject, after.description) if after else ""
    try:
        if args.format == "text":
            print(output.as_text(job, diff, args.write))
        else:
            print(output.as_json(job, diff) if args.format == "json" else output.as_markdown(job))
    finally:  # Also after `| head`.
        if after and args.write:
            _write(subject, after.description)
    if job.is_pending:
        print(for_terminal(f"skillhone: {job.finding.reason}"), file=sys.stderr)
    return status or _STATUS[job.finding.outcome]


def _write(subject: Component, description: str) -> None:
    """The author may have gone on typing meanwhile, so the edit is worked out from the present text."""
    tested, workspace = subject.description, subject.scope.workspace
    workspace.reload([subject.path])
    present = workspace.component(subject.path)
    if not present or present.description != tested:
        raise SkillhoneError("the description was changed during the search, so it is left as it is")
    write_atomically(present.path, edited_text(present, description_edit(present, description)).encode())
