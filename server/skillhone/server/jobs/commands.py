"""Carries out a command: finds the folders that it is about, and runs its job in each."""

import asyncio
import os
import time
from typing import Any

from lsprotocol import types

from skillhone.base.errors import SkillhoneError
from skillhone.server.folder import Folder
from skillhone.server.jobs.job import Job
from skillhone.server.jobs.messages import CANCEL_JOBS, COVERS, JOBS, Outcome, Snapshot, Target
from skillhone.server.jobs.offers import query_on
from skillhone.server.jobs.results import ResultsView
from skillhone.server.session import Session, path_of

Running = dict[tuple[str, str], Job]  # By command and root.

_SHOWN_AS = {"error": types.MessageType.Error, "failed": types.MessageType.Warning}
_WORST_FIRST = ("cancelled", "error", "failed", "passed")
_DOUBLE_CLICK_SECONDS = 2
_OPEN_FIRST = "open a skill, or a folder that holds some, first."


async def execute(
    results: ResultsView, running: Running, command: str, argument: Any = None
) -> dict[str, Any]:
    try:
        outcome = (
            _cancel_all(running)
            if command == CANCEL_JOBS
            else await _run(results, running, command, argument)
        )
    except SkillhoneError as error:
        outcome = Outcome("error", str(error))
    if outcome.message:
        results.session.tell(outcome.message, _SHOWN_AS.get(outcome.status, types.MessageType.Info))
    return outcome._asdict() | {"verdicts": [verdict._asdict() for verdict in outcome.verdicts]}


def _cancel_all(running: Running) -> Outcome:
    for job in running.values():
        job.child.stopping.set()
    return Outcome("passed", "" if running else "no job is running.")


async def _run(results: ResultsView, running: Running, command: str, argument: Any) -> Outcome:
    session = results.session
    if not session.trusted:
        raise SkillhoneError("no job runs in an untrusted workspace. Trust it first.")
    target = _read_argument(session, argument)
    folders = await _folders(session, command, target)
    if len(folders) == 1:
        return await _run_in(results, running, command, folders[0], target)
    outcomes = []
    for folder in folders:
        outcome = await _run_in(results, running, command, folder, target)
        if outcome.message:
            outcome = outcome._replace(message=f"{os.path.basename(folder.root)}: {outcome.message}")
        outcomes.append(outcome)
        if outcome.status == "cancelled":
            break
    return Outcome(
        min((outcome.status for outcome in outcomes), key=_WORST_FIRST.index, default="cancelled"),
        "\n".join(outcome.message for outcome in outcomes if outcome.message),
        tuple(verdict for outcome in outcomes for verdict in outcome.verdicts),
    )


async def _folders(session: Session, command: str, target: Target) -> list[Folder]:
    """Empty if the user was asked to choose one, and did not."""
    own = session.folder_of(target.path)
    if own and (target.scope != "workspace" or command not in COVERS or own.root not in session.roots):
        return [own]
    folders = [session.folders[root] for root in sorted(session.roots or session.folders)]
    if not folders:
        raise SkillhoneError(_OPEN_FIRST)
    if len(folders) == 1:
        return folders
    if command in COVERS:
        with_work = [
            folder for folder in folders if any(file.kind == COVERS[command] for file in folder.files())
        ]
        return with_work or [own or folders[0]]  # The job then says what is missing.
    chosen = await session.ask(
        types.MessageType.Info, "In which folder?", [folder.root for folder in folders]
    )
    return [] if chosen is None else [folders[chosen]]


async def _run_in(
    results: ResultsView, running: Running, command: str, folder: Folder, target: Target
) -> Outcome:
    if results.session.folder_of(target.path) is not folder:
        target = target._replace(path=folder.root)
    key = (command, folder.root)
    if earlier := running.get(key):
        if earlier.agreed:
            return Outcome("error", "this job is already running. Wait for it, or cancel it.")
        if earlier.target == target and time.monotonic() - earlier.started < _DOUBLE_CLICK_SECONDS:
            return Outcome("cancelled")
        earlier.child.stopping.set()  # Its question was left unanswered.
    job = running[key] = Job(results.session, folder.root, target)
    snapshot = Snapshot(folder.root, folder.walks, folder.revision, dict(folder.workspace.files.overlay))
    working = asyncio.create_task(job.child.run(JOBS[command], snapshot, target))
    try:
        outcome: Outcome | None = await asyncio.shield(working)
    except asyncio.CancelledError:  # The client has withdrawn the request. The worker says what it kept.
        job.child.stopping.set()
        outcome = (await working or Outcome("cancelled"))._replace(status="cancelled")
    finally:
        job.end()
        if running.get(key) is job:
            del running[key]
    if outcome is None:
        return Outcome("error", "the job ended unexpectedly. The server's log has the details.")
    if outcome.status != "cancelled":
        await results.catch_up(reread=True)
    return outcome


def _read_argument(session: Session, argument: Any) -> Target:
    """Without a `uri`, the target has no path."""
    fields = {"uri": argument} if isinstance(argument, str) else argument or {}
    names = ("uri", *Target._fields[1:])
    if not isinstance(fields, dict) or not all(isinstance(fields.get(name, ""), str) for name in names):
        raise SkillhoneError(f"a command takes one object, with text under {', '.join(names)}.")
    path = path_of(fields.get("uri", "")) if fields.get("uri") else ""
    folder = session.folder_of(path or "")
    if fields.get("uri") and not folder:
        raise SkillhoneError(_OPEN_FIRST)
    target = Target(path or "", *(fields.get(name, "") for name in names[1:]))
    if isinstance(line := fields.get("line"), int):
        file = folder and folder.file(target.path)
        if not (query := file and query_on(file, line)):
            raise SkillhoneError("put the cursor on a query in a skill's evals.json first.")
        target = target._replace(query=query)
    return target
