"""Find skills that do the same job.

An offline index shortlists similar pairs, and a model judges them, which costs money. --dry-run says
how much. --offline asks no model: it lists similar pairs, and fails only on identical descriptions.

Exit 0: passed. 1: any finding in a judged full scan; otherwise a high one. 2: a pair was not judged.

Examples:
  skillhone overlap --offline
  skillhone overlap --dry-run
  skillhone overlap --max-cost-usd 5 --output overlap.html
  skillhone overlap --since origin/main --format github
  skillhone overlap --new-skill plugins/ops/skills/log-triage
"""

import argparse
import gc
import json
import sys

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.cli.arguments import add_format, number, output_file
from skillhone.cli.overlap import formats as overlap_formats
from skillhone.cli.overlap import input as overlap_input
from skillhone.cli.overlap import output as overlap_output
from skillhone.cli.progress import progress_bar
from skillhone.jobs.encoding import indented
from skillhone.jobs.output import check_output
from skillhone.overlap.catalog import Catalog, load_catalog
from skillhone.overlap.report import OverlapReport, not_judged, offline_report, summary

_REPORT_FILE = "overlap-report.json"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="check only the skills here against the rest")
    overlap_input.add_catalog_options(parser)
    add("--new-skill", action="append", default=[], metavar="DIR", help="check this skill against the rest")
    add("--since", metavar="REF", help="check the skills added or changed since then against the rest")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--offline", action="store_true", help="rank pairs by wording, with no model")
    mode.add_argument("--dry-run", action="store_true", help="print what a judged run would send, as JSON")
    add("--show-text", action="store_true", help="with --dry-run: add the text of each request")
    add("--model", help="the judge (default: ANTHROPIC_MODEL, or else the current Sonnet)")
    add("--max-cost-usd", type=number(float, 0), metavar="USD", help="send nothing that could pass this")
    add(
        "-j", "--workers", type=number(int, 1), default=4, metavar="N", help="requests at a time (default: 4)"
    )
    add("--no-cache", action="store_true", help="judge every pair anew")
    add_format(add, ["text", "json", "markdown", "junit", "github", "html"])
    add(
        "--limit",
        type=number(int, 0),
        default=20,
        metavar="N",
        help="pairs to list as text (default: 20; 0 for all)",
    )
    add(
        "-o",
        "--output",
        type=output_file,
        metavar="FILE",
        help=f"the JSON report, or the page if it ends in .html (default: {_REPORT_FILE}; none with PATH)",
    )


def run(args: argparse.Namespace) -> int:
    if args.show_text and not args.dry_run:
        raise SkillhoneError("--show-text goes with --dry-run")
    if args.offline:
        gc.disable()  # As in `check`: nearly all that the run allocates is needed to the end.
    # A git hook passes paths, and must leave the working tree as it is.
    if not (args.output or args.paths or args.dry_run):
        args.output = _REPORT_FILE
        check_output(args.output)
    workspace, config, skills = overlap_input.open_catalog(args, whole=bool(args.paths))
    new = overlap_input.new_skills(args, workspace, skills)
    overlap_input.warn_of_faults(skills if new is None else new, for_judge=not args.offline)
    catalog = load_catalog(skills, config, workspace.root, new=new, for_judge=not args.offline)
    if args.offline:
        with progress_bar("Comparing skills"):
            report = offline_report(catalog)
        return _present(args, catalog, report)

    from skillhone.cli.interrupts import Interrupted, run_job
    from skillhone.overlap import driver
    from skillhone.overlap.plan import make_plan

    with progress_bar("Comparing skills"):
        plan = make_plan(catalog, args.model, use_cache=not args.no_cache, max_cost_usd=args.max_cost_usd)
    print(for_terminal(driver.describe(plan)), file=sys.stderr)
    if args.dry_run:
        print(json.dumps(overlap_formats.plan_as_json(plan, with_text=args.show_text)))
        return 0
    try:
        with progress_bar("Judging pairs") as progress:
            report = run_job(driver.run(plan, progress, args.workers))
    except Interrupted:
        print("Interrupted. The verdicts so far are kept for the next run.", file=sys.stderr)
        raise
    return _present(args, catalog, report)


def _present(args: argparse.Namespace, catalog: Catalog, report: OverlapReport) -> int:
    output = args.output or ""
    wants_page = output.endswith(".html")
    try:
        if not (wants_page and args.format == "html"):
            print(_render(args.format, catalog, report, args.limit), flush=True)
        if args.format != "text":
            print(for_terminal(summary(report)), file=sys.stderr)
    finally:  # Also after `| head`.
        if output:
            overlap_output.write(
                output, report, _render("html" if wants_page else "json", catalog, report, args.limit)
            )
    if report.not_judged:
        kept = ["The other verdicts are kept for the next run."] if report.pairs_judged else []
        raise SkillhoneError("\n".join(not_judged(report) + kept))
    return int(bool(report.failures))


def _render(form: str, catalog: Catalog, report: OverlapReport, limit: int) -> str:
    if form == "html":
        from skillhone.overlap.page import page

        return page(report, catalog.skills)
    if form == "json":
        return indented(report)
    if form == "junit":
        return overlap_formats.as_junit(report)
    return overlap_formats.as_text(report, limit) if form == "text" else overlap_formats.as_markdown(report)
