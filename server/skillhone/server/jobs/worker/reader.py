"""Keeps the editor's view of saved results in step with the text. It only reads, and never ends."""

import asyncio
import os
import traceback
from contextlib import suppress
from pathlib import Path

from skillhone.base.errors import SkillhoneError
from skillhone.base.wording import count
from skillhone.claude.disk.components import Component
from skillhone.claude.setup.entries import width
from skillhone.claude.setup.session import Setup, line_of
from skillhone.jobs import store
from skillhone.lint.config import Config
from skillhone.server.jobs import messages
from skillhone.server.jobs.messages import Lens, Mark, Results, Snapshot, Target
from skillhone.server.jobs.worker import cases, routing, suites, transcripts, trials
from skillhone.server.jobs.worker.editor import Editor
from skillhone.server.jobs.worker.overlap import Neighbours
from skillhone.server.jobs.worker.project import Project, description_of
from skillhone.suites.saved import FOLDER

# In seconds: the pause in typing after which all is read again, and how often to look for others' runs.
_PAUSE = 0.25
_POLL = 1
# Edits that come quicker than anyone types, as from a macro, are taken together.
_REST = 0.03


async def run(editor: Editor) -> None:
    views: dict[str, View] = {}
    stamps = None
    while True:
        snapshots = await editor.ask("changes", _POLL if stamps else _PAUSE)
        if snapshots is not None:
            views = {snapshot.root: views.get(snapshot.root) or View(snapshot) for snapshot in snapshots}
            for snapshot in snapshots:
                views[snapshot.root].follow(snapshot)
            editor.tell("set_hints", {root: view.hints() for root, view in views.items()})
            stamps = None
            await asyncio.sleep(_REST)
        elif (now := _stamps(list(views))) != stamps:
            stamps = now
            results = {root: view.read() for root, view in views.items()}
            editor.tell("set_results", results, {root: view.hints() for root, view in views.items()})


def _stamps(roots: list[str]) -> list[int | None]:
    """A result is saved by moving it into its folder, which changes that folder's time."""
    folders = [
        store.folder("routing"),
        store.folder("cases"),
        *(store.folder(job, "findings") for job in ("overlap", "transcripts")),
    ]
    folders += [Path(folder) for root in roots for folder, _, _ in os.walk(os.path.join(root, FOLDER))]
    return list(map(_changed_at, folders))


def _changed_at(folder: Path) -> int | None:
    with suppress(OSError):
        return folder.stat().st_mtime_ns
    return None


class View:
    """One folder's results."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._project = _open(snapshot)
        self._neighbours: Neighbours | None = None
        self._reopened = False
        self._results = Results([], [], [])

    def follow(self, snapshot: Snapshot) -> None:
        if snapshot.revision == self._project.snapshot.revision:
            self._project.edit(snapshot)
        else:
            self._project, self._reopened = _open(snapshot), True

    def hints(self) -> list[Mark]:
        project, neighbours = self._project, self._neighbours
        skills = project.open_components("skill")
        return [hint for skill in skills if neighbours and (hint := neighbours.hint(project, skill))]

    def read(self) -> Results:
        try:
            fresh = self._read()
        except Exception:  # One damaged result must not end the hints, or the other folders' results.
            traceback.print_exc()
            return self._results
        # Half-typed JSON has no queries. Its results stay until it parses again.
        files = self._project.workspace.files
        broken = {path for path in self._project.snapshot.overlay if files.document(path).fault}
        broken -= {mark.place.path for mark in fresh.marks}
        fresh.marks.extend(mark for mark in self._results.marks if mark.place.path in broken)
        self._results = fresh
        return fresh

    def _read(self) -> Results:
        project = self._project
        # Let go of the rest before reading it anew. A change on disk, such as a save, renews the index too.
        index = self._neighbours.index if self._neighbours and not self._reopened else None
        self._neighbours, self._reopened = None, False
        neighbours = self._neighbours = Neighbours(project, index)
        results = Results(neighbours.marks(), [], [])
        scores = routing.read(project, results)
        suites.read(project, results)
        transcripts.read(project, results)
        trials.read(project, results)
        cases.read(project, results)
        for skill in project.open_components("skill"):
            score, place, target = scores.get(skill.path), description_of(skill), Target(skill.path)
            similar = count(neighbours.count_similar(project, skill), "similar skill")
            title = " · ".join([score or "no routing evals", similar, _share(skill, project.config)])
            command = messages.RUN_ROUTING if score else messages.SUGGEST_QUERIES
            results.lenses.append(Lens(place, title, command, target))
            results.lenses.append(Lens(place, "Check overlap", messages.CHECK_OVERLAP, target))
        return results


def _open(snapshot: Snapshot) -> Project:
    try:
        return Project(snapshot)
    except SkillhoneError:  # The server reports the broken config.
        return Project(snapshot, Config())


def _share(skill: Component, config: Config) -> str:
    if not (line := line_of(skill)):
        return "not listed"
    budget = Setup.of(skill).listing(config.listing_budget).budget
    return f"{width(line) / max(budget, 1):.1%} of the listing"
