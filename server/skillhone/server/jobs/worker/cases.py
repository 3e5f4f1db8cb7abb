"""The cases of `skillhone test`: runs them, and puts their last results on their lines."""

import asyncio

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import is_inside
from skillhone.base.wording import count
from skillhone.claude.disk.components import File
from skillhone.claude.known.cases import CASES_FILE
from skillhone.claude.setup.session import Setup
from skillhone.lint.cases import Case, cases_in, problems_in
from skillhone.server.jobs import messages
from skillhone.server.jobs.messages import RUN_CASES, Last, Mark, Outcome, Place, Results, Snapshot, Target
from skillhone.server.jobs.worker.editor import Editor
from skillhone.server.jobs.worker.project import Project
from skillhone.server.jobs.worker.trials import agree_to_hooks
from skillhone.trials import saved
from skillhone.trials.bench import Bench
from skillhone.trials.testing import Judged, judge


async def run(editor: Editor, snapshot: Snapshot, target: Target) -> Outcome:
    project = Project(snapshot)
    chosen = {file: _cases(file, target) for file in _files_for(project, target)}
    if not (total := sum(map(len, chosen.values()))):
        raise SkillhoneError(f"there is no case here. `skillhone test --init` drafts a {CASES_FILE}.")
    hooks = []
    for file, cases in chosen.items():
        with Bench(Setup.around(file), run_hooks=False) as bench:
            for case in cases:
                bench.run(case.trial)
        hooks += bench.in_reach
    agreed = await agree_to_hooks(editor, project, f"Run {count(total, 'case')}?", hooks)
    verdicts = []
    for file, cases in chosen.items():
        judged: list[Judged] = []
        try:
            with Bench(Setup.around(file), run_hooks=agreed) as bench:
                for case in cases:
                    judged.append(ran := await asyncio.to_thread(judge, bench, case))
                    verdicts.append(messages.Verdict(file.scope.name, case.name, ran.outcome, ran.message))
                    editor.progress(len(verdicts), total, case.name)
        finally:
            saved.save(file, judged)
    passed = sum(verdict.outcome == "pass" for verdict in verdicts)
    return Outcome("passed" if passed == total else "failed", f"cases {passed}/{total}.", tuple(verdicts))


def _files(project: Project) -> list[File]:
    workspace = project.workspace
    found = workspace.all_files if project.snapshot.walks else map(workspace.file, project.snapshot.overlay)
    return [file for file in found if file and file.kind == "cases"]


def _files_for(project: Project, target: Target) -> list[File]:
    if target.scope != "workspace" and (file := project.workspace.file(target.path)):
        return file.scope.of_kind("cases")
    folder = project.root if target.scope == "workspace" else target.path
    return [file for file in _files(project) if is_inside(file.path, folder)]


def _cases(file: File, target: Target) -> list[Case]:
    if problem := next(problems_in(file), None):
        raise SkillhoneError(f"mend {CASES_FILE} first. {problem.message}")
    return [case for case in cases_in(file) if target.case in ("", case.name)]


def read(project: Project, results: Results) -> None:
    for file in _files(project):
        kept = saved.load(file)
        now = saved.fingerprint(file) if kept else ""
        for case in cases_in(file):
            place, last = Place.of(file.document, case.keys), None
            if found := kept.get(saved.key_of(case)):
                last = Last("pass" if found.passed else "fail", found.message, found.setup != now)
                if not found.passed:
                    results.marks.append(
                        Mark(place, "test", "case-failed", "Warning", last.message, last.stale)
                    )
            target = Target(file.path, case=case.name)
            results.tests.append(messages.Test(place, file.scope.name, RUN_CASES, target, last))
        if project.is_open(file.path) and cases_in(file):
            title = f"Run {count(len(cases_in(file)), 'case')}"
            results.lenses.append(messages.Lens(Place(file.path, 0, ""), title, RUN_CASES, Target(file.path)))
