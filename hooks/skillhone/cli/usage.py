"""Count how each skill, agent and hook was used, over all of this project's sessions.

Shows how often the model chose it, how often you typed it, what it cost, and which ones were offered
to the model and never used. Run it in the folder where you start Claude Code. Nothing leaves the machine.

Examples:
  skillhone usage
  skillhone usage --format json
  skillhone usage --export-evals changelog
  skillhone usage --export-evals changelog --pick 1,3-5
"""

import argparse
import sys
import textwrap
from collections.abc import Iterator, Sequence

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_markdown, for_terminal
from skillhone.base.wording import count
from skillhone.cli.arguments import add_format
from skillhone.cli.asking import ask_numbers, can_ask, parse_numbers
from skillhone.cli.progress import progress_bar
from skillhone.cli.project import open_project
from skillhone.jobs.encoding import indented
from skillhone.jobs.layout import aligned, as_comment, dollars, markdown_table
from skillhone.transcripts import export
from skillhone.transcripts.driver import Transcripts
from skillhone.transcripts.locate import SessionFiles
from skillhone.transcripts.project import Lookup
from skillhone.transcripts.text import HOOKS_CAVEAT, hook_table, when
from skillhone.transcripts.usage import Row, UsageReport, count_usage


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_format(add, ["text", "json", "markdown"])
    add(
        "--export-evals",
        metavar="SKILL",
        help="show the prompts that led to a skill, to add to its evals.json",
    )
    add("--pick", metavar="NUMBERS", help="the prompts to add, such as 1,3-5 or all, instead of being asked")


def run(args: argparse.Namespace) -> int:
    if args.pick is not None and args.export_evals is None:
        raise SkillhoneError("--pick goes with --export-evals SKILL")
    workspace, config = open_project()
    sessions = Transcripts(workspace, config).all_sessions()
    if args.export_evals is not None:
        _export(args, sessions, Lookup(workspace))
        return 0
    with progress_bar("Reading sessions") as progress:
        report = count_usage(sessions, workspace, config.prices, progress)
    if args.format == "json":
        print(indented(report))
    elif args.format == "markdown":
        print(as_comment(*map(str.splitlines, _paragraphs(report, args.format))))
    else:
        print("\n\n".join(_paragraphs(report, args.format)))
    return 0


def _paragraphs(report: UsageReport, form: str) -> Iterator[str]:
    escaped = for_markdown if form == "markdown" else for_terminal

    def table(rows: Sequence[Sequence[object]]) -> str:
        return "\n".join(markdown_table(rows) if form == "markdown" else aligned(rows, right=range(1, 5)))

    def cells(row: Row) -> list[str]:
        return [
            row.name,
            *map(str, (row.by_model, row.by_user, row.preloaded)),
            "unknown" if row.cost_usd is None else dollars(row.cost_usd, out_of=report.cost_usd),
            when(row.last_used),
        ]

    yield f"{count(report.sessions, 'session')}, {dollars(report.cost_usd)} in all"
    for kind, rows in (("Skill", report.skills), ("Agent", report.agents)):
        if used := [cells(row) for row in rows if row.uses or row.cost_usd]:
            header = [kind, "By model", "By user", "Preloaded", "Cost", "Last used"]
            yield table([header, *used])
        idle = [row for row in rows if row.never_used]
        for whose, names in (
            ("Your", [row.name for row in idle if row.path]),
            ("Other", [row.name for row in idle if not row.path]),
        ):
            if names:
                line = escaped(f"{whose} {kind.lower()}s, listed and never used: {', '.join(names)}")
                yield textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False)
    if report.hooks:
        yield table(hook_table(report.hooks))
        yield HOOKS_CAVEAT
    yield from (escaped(f"Note: {note}") for note in report.notes)


def _export(args: argparse.Namespace, sessions: list[SessionFiles], lookup: Lookup) -> None:
    skill = export.find_skill(args.export_evals, lookup)
    with progress_bar("Reading sessions") as progress:
        prompts = export.real_prompts(sessions, skill, progress)
    asks = args.pick is None and args.format != "json" and can_ask()
    if args.format != "json" and args.pick is None:
        print("\n".join(_prompt_lines(prompts)), file=sys.stderr if asks else sys.stdout)
    picked: list[int] = []
    if prompts and asks:
        picked = ask_numbers("Add which? (such as 1,3-5 or all; Enter for none)", len(prompts), several=True)
    elif prompts and args.pick is not None:
        picked = parse_numbers(args.pick, len(prompts))
    path, added = export.add_to_evals(skill, [prompts[index].query for index in picked])
    path = lookup.shown(path)
    if args.format == "json":
        print(indented({"skill": skill.qualified_name, "prompts": prompts, "path": path, "added": added}))
    elif picked or args.pick is not None:
        print(for_terminal(f"Added {count(len(added), 'new prompt')} to {path}"))
    elif prompts and not asks:
        print("Nothing was written. Add prompts with --pick, such as --pick 1,3-5.", file=sys.stderr)


def _prompt_lines(prompts: list[export.RealPrompt]) -> Iterator[str]:
    if not prompts:
        yield "No prompt in these sessions led to this skill."
    for number, prompt in enumerate(prompts, 1):
        how = "chosen by the model" if prompt.how == "model" else "typed after the command"
        known = ", already in its evals" if prompt.in_evals else ""
        yield f"{number:>3}. {when(prompt.date)}, {how}, {count(prompt.times, 'time')}{known}"
        # In full, because this is the text that goes into the repository.
        yield from (f"     > {for_terminal(line)}" for line in prompt.query.splitlines())
