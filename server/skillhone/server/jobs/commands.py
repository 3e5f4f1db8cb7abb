"""Carries out a command: starts its worker, and puts the worker's questions and progress to the user."""

import asyncio
import os
import uuid
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.lint import eval_queries
from skillhone.server.actions import adding
from skillhone.server.folder import Folder
from skillhone.server.jobs.child import Child
from skillhone.server.jobs.messages import CANCEL_JOBS, JOBS, Outcome, Snapshot, Target
from skillhone.server.jobs.offers import query_on
from skillhone.server.jobs.results import Shown
from skillhone.server.session import Session, path_of

_SHOWN_AS = {"error": types.MessageType.Error, "failed": types.MessageType.Warning}
# By command and root.
_jobs: dict[tuple[str, str], "Job"] = {}


async def execute(shown: Shown, command: str, argument: Any) -> dict[str, Any]:
    try:
        if command == CANCEL_JOBS:
            outcome = _cancel_all()
        else:
            outcome = await _run(shown, command, argument)
    except SkillhoneError as error:
        outcome = Outcome("error", str(error))
    if outcome.message:
        kind = _SHOWN_AS.get(outcome.status, types.MessageType.Info)
        message = _as_text(f"skillhone: {outcome.message}")
        shown.session.server.window_show_message(types.ShowMessageParams(kind, message))
    return outcome._asdict() | {"verdicts": [verdict._asdict() for verdict in outcome.verdicts]}


def _cancel_all() -> Outcome:
    for job in _jobs.values():
        job.child.stopping.set()
    return Outcome("passed", "" if _jobs else "no job is running.")


async def _run(shown: Shown, command: str, argument: Any) -> Outcome:
    if not shown.session.trusted:
        raise SkillhoneError("no job runs in an untrusted workspace. Trust it first.")
    folder, target = _read_argument(shown.session, argument)
    key = (command, folder.root)
    if earlier := _jobs.get(key):
        if earlier.agreed:
            raise SkillhoneError("this job is already running. Wait for it, or cancel it.")
        earlier.child.stopping.set()  # Its question was left unanswered.
    job = _jobs[key] = Job(shown.session, folder.root)
    snapshot = Snapshot(folder.root, folder.walks, folder.revision, dict(folder.workspace.files.overlay))
    working = asyncio.create_task(job.child.run(JOBS[command], snapshot, target))
    try:
        outcome: Outcome | None = await asyncio.shield(working)
    except asyncio.CancelledError:  # The client has withdrawn the request. The worker says what it kept.
        job.child.stopping.set()
        outcome = await working
    finally:
        job.end()
        if _jobs.get(key) is job:
            del _jobs[key]
    if outcome is None:
        raise SkillhoneError("the job ended unexpectedly. The server's log has the details.")
    if outcome.status != "cancelled":
        await shown.catch_up(reread=True)
    return outcome


def _read_argument(session: Session, argument: Any) -> tuple[Folder, Target]:
    """Without a `uri`, a command is about the first folder."""
    fields = {"uri": argument} if isinstance(argument, str) else argument or {}
    names = ("uri", *Target._fields[1:])
    if not isinstance(fields, dict) or not all(isinstance(fields.get(name, ""), str) for name in names):
        raise SkillhoneError(f"a command takes one object, with text under {', '.join(names)}.")
    path = path_of(fields["uri"]) if fields.get("uri") else min(session.folders, default=None)
    if not path or not (folder := session.folder_of(path)):
        raise SkillhoneError("open a skill, or a folder that holds some, first.")
    target = Target(path, *(fields.get(name, "") for name in names[1:]))
    if isinstance(line := fields.get("line"), int):
        file = folder.file(path)
        if not (query := file and query_on(file, line)):
            raise SkillhoneError("put the cursor on a query in a skill's evals.json first.")
        target = target._replace(query=query)
    return folder, target


def _as_text(message: str) -> str:
    """VS Code would turn `[text](command:…)` in a query or a name into a link."""
    return "\n".join(map(for_terminal, message.replace("](", "] (").split("\n")))


class Job:
    """The other end of `worker.editor.Editor`."""

    def __init__(self, session: Session, root: str) -> None:
        self.session = session
        self.server = session.server
        self.child = Child(self)
        self.agreed = False
        self._root = root
        self._token: str | None = None

    async def confirm(self, question: str) -> bool:
        self.agreed = await self._ask(types.MessageType.Warning, question, ["Run", "Cancel"]) == 0
        return self.agreed

    async def choose(self, question: str, options: list[str]) -> int | None:
        return await self._ask(types.MessageType.Info, question, options)

    async def begin(self, title: str) -> None:
        if not self.session.supports("window.work_done_progress"):
            return
        token, progress = str(uuid.uuid4()), self.server.work_done_progress
        with suppress(JsonRpcException):
            await progress.create_async(token)
            self._token = token
            progress.tokens[token].add_done_callback(lambda _: self.child.stopping.set())
            progress.begin(token, types.WorkDoneProgressBegin(title, cancellable=True, percentage=0))

    def progress(self, done: int, total: int, message: str) -> None:
        if self._token:
            text, percentage = _as_text(f"{done}/{total} {message}"), min(100 * done // (total or 1), 100)
            report = types.WorkDoneProgressReport(cancellable=True, message=text, percentage=percentage)
            self.server.work_done_progress.report(self._token, report)

    def end(self) -> None:
        if self._token:
            self.server.work_done_progress.end(self._token, types.WorkDoneProgressEnd())
        self._token = None

    async def show(self, path: str, take_focus: bool) -> bool:
        if self.session.supports("window.show_document.support"):
            params = types.ShowDocumentParams(self.session.uri(path), take_focus=take_focus)
            with suppress(JsonRpcException):
                return (await self.server.window_show_document_async(params)).success
        return False

    async def add_queries(self, skill_path: str, drafts: list[tuple[str, bool]]) -> tuple[str, int] | None:
        """The author may have typed meanwhile, so the edit is worked out here, from the present text."""
        folder = self.session.folders.get(self._root)
        skill = folder and folder.workspace.component(skill_path)
        with suppress(SkillhoneError, JsonRpcException):
            if skill and self.session.supports("workspace.apply_edit"):
                addition = eval_queries.add_queries(skill, drafts)
                path = addition.document.path
                if os.path.lexists(path) or self.session.can("create"):
                    edit = types.ApplyWorkspaceEditParams(adding(self.session, addition), "Suggest queries")
                    if (await self.server.workspace_apply_edit_async(edit)).applied:
                        return path, len(addition.added)
        return None

    async def _ask(self, kind: types.MessageType, question: str, options: list[str]) -> int | None:
        titles = list(map(for_terminal, options))
        actions = [types.MessageActionItem(title) for title in titles]
        try:
            answer = await self.server.window_show_message_request_async(
                types.ShowMessageRequestParams(kind, _as_text(question), actions)
            )
        except JsonRpcException:
            self.session.complain("skillhone: this editor cannot ask questions. Use the command line.")
            return None
        return titles.index(answer.title) if answer and answer.title in titles else None
