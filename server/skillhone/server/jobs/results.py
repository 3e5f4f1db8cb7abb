"""Shows what the reader finds: saved results and live hints as diagnostics, lenses, and the list of tests."""

import asyncio
import itertools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from lsprotocol import types

from skillhone.base.escape import for_terminal
from skillhone.base.limits import MAX_PLACES
from skillhone.server.capabilities import fit_diagnostic
from skillhone.server.folder import Folder
from skillhone.server.jobs.child import Child
from skillhone.server.jobs.messages import TEST_KINDS, Mark, Place, Results, Snapshot, Target, Test
from skillhone.server.protocol import SOURCE
from skillhone.server.session import Session, path_of

# In seconds. The first findings go out before the reader is started.
_HEAD_START = 0.2
_LONGEST_WAIT = 10
_NOTHING = Results([], [], [])


def argument_for(session: Session, target: Target) -> dict[str, str]:
    """The argument of a command. `commands` reads it back."""
    fields = target._asdict()
    return {"uri": session.uri(fields.pop("path"))} | {key: text for key, text in fields.items() if text}


def _titles(results: Results) -> list[tuple[str, str]]:
    """Where a lens has only moved, the client has seen the edit and asks by itself."""
    return [(lens.place.path, lens.title) for lens in results.lenses]


class ResultsView:
    def __init__(self, session: Session, republish: Callable[[Iterable[str]], None]) -> None:
        self.session = session
        self._republish = republish
        self._results: dict[str, Results] = {}  # By root, as are the next.
        self._hints: dict[str, list[Mark]] = {}
        self._marks: dict[tuple[str, str], list[Mark]] = {}  # By root and path.
        self._changed = asyncio.Event()
        self._arrived = asyncio.Event()
        self._reader: asyncio.Task[None] | None = None
        self._sent: list[Snapshot] | None = None
        self._shown_for: list[Snapshot] | None = None

    def follow(self) -> None:
        """Call this after any change to a buffer, a folder or the disk."""
        self._changed.set()
        if not self._reader or self._reader.done():
            self._reader = asyncio.create_task(self._read())

    async def catch_up(self, reread: bool = False) -> None:
        """Returns once the results are those of the present text. `reread` says that a job saved some."""
        if reread:
            self._sent = self._shown_for = None
        self.follow()
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT):
                while self._shown_for != self._snapshots():
                    self._arrived.clear()
                    await self._arrived.wait()

    def paths(self) -> list[str]:
        return [path for _, path in self._marks]

    def diagnostics(self, folder: Folder, path: str) -> list[types.Diagnostic]:
        marks = self._marks.get((folder.root, path), [])
        return [fit_diagnostic(self.session, self._diagnostic(folder, mark)) for mark in marks[:MAX_PLACES]]

    async def lenses(self, params: types.CodeLensParams) -> list[types.CodeLens]:
        path = path_of(params.text_document.uri) or ""
        await self.catch_up()
        if not (folder := self.session.folder_of(path)):
            return []
        trusted = self.session.trusted
        return [
            types.CodeLens(
                self._locate(folder, lens.place).range,
                types.Command(
                    for_terminal(lens.title),
                    # With no command, a lens is plain text.
                    command=lens.command if trusted else "",
                    arguments=[argument_for(self.session, lens.target)] if trusted else None,
                ),
            )
            for lens in self._results.get(folder.root, _NOTHING).lenses
            if lens.place.path == path
        ]

    async def changes(self, seconds: float) -> list[Snapshot] | None:
        """For the reader: the folders as soon as they change, or None after this long without a change."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while (now := self._snapshots()) == self._sent:
                    self._changed.clear()
                    await self._changed.wait()
                self._sent = now
                return now
        return None

    def set_hints(self, hints: dict[str, list[Mark]]) -> None:
        self._hints = hints
        self._group_marks()

    def set_results(self, results: dict[str, Results], hints: dict[str, list[Mark]]) -> None:
        before, self._results = self._results, results
        self.set_hints(hints)
        self._shown_for = self._sent
        self._arrived.set()

        def differ(part: Callable[[Results], object]) -> bool:
            roots = before.keys() | results.keys()
            return any(
                part(before.get(root, _NOTHING)) != part(results.get(root, _NOTHING)) for root in roots
            )

        if self.session.supports("workspace.code_lens.refresh_support") and differ(_titles):
            self.session.server.workspace_code_lens_refresh(None)
        if self.session.options.get("tests") and differ(lambda part: part.tests):
            self.session.server.protocol.notify("skillhone/tests", {"tests": self._tests()})

    async def _read(self) -> None:
        await asyncio.sleep(_HEAD_START)
        self._sent = None
        await Child(self, seconds_to_stop=0).run("reader")

    def _snapshots(self) -> list[Snapshot]:
        """Without the buffers that no result depends on, such as a README."""
        return [
            Snapshot(
                root,
                folder.walks,
                folder.revision,
                {
                    path: text
                    for path, text in folder.workspace.files.overlay.items()
                    if f"{os.sep}evals{os.sep}" in path or folder.file(path)
                },
            )
            for root, folder in self.session.folders.items()
        ]

    def _group_marks(self) -> None:
        marks = defaultdict(list)
        for root, results in self._results.items():
            for mark in itertools.chain(results.marks, self._hints.get(root, ())):
                marks[root, mark.place.path].append(mark)
        before, self._marks = self._marks, dict(marks)
        self._republish({key[1] for key in before.keys() | marks.keys() if before.get(key) != marks.get(key)})

    def _tests(self) -> list[dict[str, Any]]:
        def describe(folder: Folder, test: Test) -> dict[str, Any]:
            location = self._locate(folder, test.place)
            kind, group_scope = TEST_KINDS[test.command]
            group = Target(test.target.path, group_scope)
            return {
                "root": self.session.uri(folder.root),
                "kind": kind,
                "group": test.group,
                "name": test.target.query or test.target.case,
                "uri": location.uri,
                "line": location.range.start.line,
                "command": test.command,
                "argument": argument_for(self.session, test.target),
                "groupArgument": argument_for(self.session, group),
                "last": test.last._asdict() if test.last else None,
            }

        return [
            describe(folder, test)
            for root, results in self._results.items()
            for test in results.tests
            if (folder := self.session.folder_of(test.place.path)) and folder.root == root
        ]

    def _locate(self, folder: Folder, place: Place) -> types.Location:
        document = folder.workspace.files.document(place.path)
        return self.session.location(document, place.span_in(document.text))

    def _diagnostic(self, folder: Folder, mark: Mark) -> types.Diagnostic:
        related = mark.related and [
            types.DiagnosticRelatedInformation(self._locate(folder, mark.related[0]), mark.related[1])
        ]
        message = "\n".join(map(for_terminal, mark.message.split("\n")))
        return types.Diagnostic(
            range=self._locate(folder, mark.place).range,
            message=f"Stale: {message}" if mark.stale else message,
            severity=types.DiagnosticSeverity["Information" if mark.stale else mark.severity],
            code=mark.code,
            source=f"{SOURCE} {mark.job}",
            related_information=related,
        )
