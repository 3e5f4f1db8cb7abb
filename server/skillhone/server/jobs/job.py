"""A running job: puts its worker's questions and progress to the user."""

import os
import time
import uuid
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from skillhone.base.errors import SkillhoneError
from skillhone.lint import eval_queries
from skillhone.lint.description import description_edit
from skillhone.server.additions import adding
from skillhone.server.jobs.child import Child
from skillhone.server.jobs.messages import Target
from skillhone.server.session import Session, as_text


class Job:
    """The other end of `worker.editor.Editor`."""

    def __init__(self, session: Session, root: str, target: Target) -> None:
        self.session = session
        self.server = session.server
        self.child = Child(self)
        self.target = target
        self.started = time.monotonic()
        self.agreed = False
        self._root = root
        self._token: str | None = None

    async def confirm(self, question: str) -> bool:
        self.agreed = await self.session.ask(types.MessageType.Warning, question, ["Run", "Cancel"]) == 0
        return self.agreed

    async def choose(self, question: str, options: list[str]) -> int | None:
        return await self.session.ask(types.MessageType.Info, question, options)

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
            text = as_text(f"{done} of {total} done · {message}" if total else message)
            percentage = min(100 * done // (total or 1), 100)
            report = types.WorkDoneProgressReport(cancellable=True, message=text, percentage=percentage)
            self.server.work_done_progress.report(self._token, report)

    def end(self) -> None:
        if self._token:
            self.server.work_done_progress.end(self._token, types.WorkDoneProgressEnd())
        self._token = None

    async def show(self, path: str, take_focus: bool) -> bool:
        return await self.session.show(path, take_focus)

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

    async def set_description(self, path: str, tested: str, description: str) -> bool:
        """Refused if the author has reworded it meanwhile."""
        folder = self.session.folders.get(self._root)
        subject = folder and folder.workspace.component(path)
        with suppress(SkillhoneError, JsonRpcException):
            if subject and subject.description == tested and self.session.supports("workspace.apply_edit"):
                changes = self.session.changes(subject.document, [description_edit(subject, description)])
                edit = types.ApplyWorkspaceEditParams(
                    self.session.edit([changes]), "Improve this description"
                )
                return (await self.server.workspace_apply_edit_async(edit)).applied
        return False
