"""Tries a call, with a lens on each rule and hook."""

import asyncio
from collections.abc import Iterable, Iterator
from itertools import islice

from skillhone.base.errors import SkillhoneError
from skillhone.base.limits import MAX_PLACES
from skillhone.base.paths import relative
from skillhone.base.wording import code, excerpt
from skillhone.claude.disk.components import File
from skillhone.claude.known.kinds import KINDS
from skillhone.claude.setup.decisions.in_effect import settings_rules
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.settings import Settings
from skillhone.lint.cases import Trial
from skillhone.server.jobs.messages import TRY_CALL, Lens, Outcome, Place, Results, Snapshot, Target
from skillhone.server.jobs.worker.editor import Editor
from skillhone.server.jobs.worker.project import Project
from skillhone.syntax.document import KeyPath
from skillhone.trials import examples
from skillhone.trials.bench import Bench
from skillhone.trials.report import describe
from skillhone.trials.text import render


async def run(editor: Editor, snapshot: Snapshot, target: Target) -> Outcome:
    project = Project(snapshot)
    file = project.workspace.file(target.path)
    setup = Setup.around(file) if file else Setup.at(project.workspace, project.root)
    offered = {_address(keys): trial for keys, trial in _offered(file)} if file else {}
    if not (trial := Trial(target.query) if target.query else offered.get(target.case)):
        raise SkillhoneError("give a call to try, such as `Bash(git push -f)`.")
    with Bench(setup, run_hooks=False) as bench:
        report = describe(bench, trial, project.root)
    if await agree_to_hooks(editor, project, f"Try {code(trial.title)}?", bench.in_reach):
        with Bench(setup, run_hooks=True) as bench:
            report = await asyncio.to_thread(describe, bench, trial, project.root)
    page = "".join(f"    {line}\n" for line in render(report).split("\n"))
    said = f"{report['decision']}: {code(report['title'])}. {report['reason']}"
    return Outcome("passed", said + await editor.show_page("try.md", page))


async def agree_to_hooks(editor: Editor, project: Project, question: str, hooks: Iterable[Handler]) -> bool:
    """False, without a question, if there is no command to run."""
    commands = {
        f"{relative(hook.file.path, project.root)}: "
        + excerpt(" ".join([hook.text("command"), *hook.fields.get("args", ())]), 200)
        for hook in hooks
        if hook.type == "command"
    }
    if commands:
        lead = "These hooks may run, with your rights. No tool call does."
        await editor.confirm("Hooks", [question, lead, *sorted(commands), *project.unsaved_note()])
    return bool(commands)


def read(project: Project, results: Results) -> None:
    for file in filter(None, map(project.workspace.file, project.snapshot.overlay)):
        for keys, trial in islice(_offered(file), MAX_PLACES):
            place, target = Place.of(file.document, keys), Target(file.path, case=_address(keys))
            results.lenses.append(Lens(place, f"Try {excerpt(trial.title, 60)}", TRY_CALL, target))


def _offered(file: File) -> Iterator[tuple[KeyPath, Trial]]:
    """The hooks come first, since a list of allow rules can be very long."""
    if KINDS[file.kind].holds_hooks and file.kind != "marketplace":
        yield from ((hook.keys, examples.for_hook(hook)) for hook in handlers(file) if not hook.loss)
    if file.kind == "settings":
        yield from (
            (rule.keys, examples.for_rule(rule.permission)) for rule in settings_rules(Settings([file]))
        )


def _address(keys: KeyPath) -> str:
    return "/".join(map(str, keys))
