"""`skillhone routing --suggest`: chooses the skills, writes their drafts and says what was added."""

import argparse
import json
import os
import sys

from skillhone.base.atomic import write_atomically
from skillhone.base.escape import for_terminal
from skillhone.base.wording import count
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import line_of
from skillhone.cli.asking import agree, can_ask
from skillhone.cli.interrupts import Interrupted, run_job
from skillhone.cli.progress import progress_bar
from skillhone.cli.project import shown
from skillhone.cli.routing.input import in_usual_folder, named_subject, subjects_in
from skillhone.jobs.layout import budget
from skillhone.jobs.output import check_output
from skillhone.lint import eval_queries
from skillhone.lint.eval_queries import Addition
from skillhone.routing import cases
from skillhone.routing.plan import Options
from skillhone.routing.suggest import Drafting, Drafts


def run(workspace: Workspace, args: argparse.Namespace, options: Options) -> int:
    job = Drafting(_chosen(workspace, args), options)
    additions: list[Addition] = []

    async def keep(subject: Component, drafts: Drafts) -> None:
        # The author may have gone on typing meanwhile.
        workspace.files.forget(eval_queries.add_queries(subject, []).document.path)
        addition = eval_queries.add_queries(subject, drafts)
        if addition.added:
            write_atomically(addition.document.path, addition.text.encode())
        additions.append(addition)

    status = 0
    if job.subjects and not args.dry_run:
        for subject in job.subjects:
            if subject not in job.problems:
                check_output(eval_queries.add_queries(subject, []).document.path)
        print(_quote(job, options), file=sys.stderr)
        if len(job.subjects) > 1 and can_ask() and not args.yes:
            agree()
        try:
            with progress_bar("Drafting queries") as progress:
                run_job(job.run(keep, progress))
            status = 2 if job.shortfall else 0
        except Interrupted as interrupt:
            status, job.stopped = interrupt.status, "interrupted"
    if args.format == "json":
        print(_as_json(job, additions))
    else:
        print("\n".join(map(for_terminal, _lines(job, additions, options, args.dry_run))))
    if status:
        left = count(len(job.subjects) - len(job.done), "skill")
        message = f"skillhone: {left} got no queries: {job.shortfall.rstrip('.')}. Run this again to go on."
        print(for_terminal(message), file=sys.stderr)
    return status


def _chosen(workspace: Workspace, args: argparse.Namespace) -> list[Component]:
    """The one that is named or, of several, those without evals. So a second run goes on from the first."""
    wanted = args.suggest
    among = cases.narrow(subjects_in(workspace, args.paths or [workspace.root]), args.plugin, args.skill)
    names = {name for subject in among for name in (subject.name, subject.qualified_name)}
    if wanted not in names and wanted in {subject.scope.name for subject in among if subject.in_plugin}:
        several = cases.narrow(among, [wanted], [])
    elif wanted == "*":
        several = in_usual_folder(among, args)
        if left_out := eval_queries.coverage(set(among) - set(several)).missing:
            print(
                f"Left out: {count(len(left_out), 'skill')} outside plugins/. `--suggest .` takes all.",
                file=sys.stderr,
            )
    elif set(wanted) & set("*?["):
        several = cases.narrow(among, [], [wanted])
    elif wanted not in names and os.path.isdir(wanted) and not os.path.isfile(f"{wanted}/SKILL.md"):
        several = subjects_in(workspace, [wanted])
    else:
        return [named_subject(wanted, workspace, among)]
    missing = eval_queries.coverage(several).missing
    listed = [skill for skill in missing if line_of(skill)]
    if len(listed) < len(missing):
        unlisted = count(len(missing) - len(listed), "skill")
        print(
            f"Left out: {unlisted} that Claude Code does not list. `skillhone check` says why.",
            file=sys.stderr,
        )
    return listed


def _quote(job: Drafting, options: Options) -> str:
    return (
        f"Drafting for {count(len(job.subjects), 'skill')} with {options.model} costs about "
        f"{budget(job.estimate_usd)}, and stops at {budget(job.spending.limit_usd)}."
    )


def _lines(job: Drafting, additions: list[Addition], options: Options, dry_run: bool) -> list[str]:
    if not job.subjects:
        return ["No listed skill here is without evals. Name one to draft more for it."]
    lines = [f"{subject.qualified_name}: {problem}" for subject, problem in job.problems.items()]
    if dry_run:
        return [
            *lines,
            *(f"draft  {subject.qualified_name}" for subject in job.subjects),
            _quote(job, options),
        ]
    for addition in additions:
        if len(job.subjects) == 1:
            lines += [
                f"{'should trigger' if wanted else 'should not':14}  {text}"
                for text, wanted in addition.added
            ]
        lines.append(f"Added {len(addition.added)} to {shown(addition.document.path)}")
    review = " A model wrote the queries: review each one." if additions else ""
    return [*lines, f"Cost: {job.spending.spend}.{review}"]


def _as_json(job: Drafting, additions: list[Addition]) -> str:
    files = [
        {
            "path": shown(addition.document.path),
            "added": [{"query": text, "should_trigger": wanted} for text, wanted in addition.added],
        }
        for addition in additions
    ]
    data = {
        "files": files,
        "not_drafted": [subject.qualified_name for subject in job.subjects if subject not in job.done],
        "estimate_usd": job.estimate_usd,
        "cost_usd": job.spending.spend.cost_usd,
    }
    return json.dumps(files[0] | data if len(job.subjects) == len(files) == 1 else data, indent=2)
