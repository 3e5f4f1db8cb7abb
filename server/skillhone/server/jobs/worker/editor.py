"""A worker's line to the server, and through it to the user."""

import asyncio
import os
import pickle
import signal
import threading
from contextlib import suppress
from typing import Any

from skillhone.jobs import store
from skillhone.server.jobs.messages import LENGTH, Outcome, framed


class Declined(Exception):
    """The user said no, or gave no answer."""


class Editor:
    """Cancels the task that made it when the server closes the line."""

    def __init__(self) -> None:
        # Nothing that is printed, and no child process, may reach the line.
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._loop, self._task = asyncio.get_running_loop(), asyncio.current_task()
        self._inbox: asyncio.Queue[Any] = asyncio.Queue()
        self._stopped = False
        self.has_begun = False
        signal.signal(signal.SIGTERM, lambda *_: self._stop())
        threading.Thread(target=self._listen, daemon=True).start()

    async def confirm(self, title: str, lines: list[str]) -> None:
        """Asks before money is spent or a script is run, and then shows progress under `title`."""
        if not await self.ask("confirm", "\n".join(lines)):
            raise Declined
        await self.begin(title)

    async def choose(self, question: str, options: list[str]) -> int | None:
        chosen: int | None = await self.ask("choose", question, options)
        return chosen

    async def begin(self, title: str) -> None:
        self.has_begun = True
        await self.ask("begin", title)

    def progress(self, done: int, total: int, message: str) -> None:
        self.tell("progress", done, total, message)

    def progress_or_stop(self, done: int, total: int, message: str) -> None:
        """For a job that never awaits, and so would not notice being cancelled."""
        if self._stopped:
            raise asyncio.CancelledError
        self.progress(done, total, message)

    async def show_page(self, name: str, markdown: str) -> str:
        """Opens a page beside the user's file. Returns a sentence to add if the editor could not."""
        page = store.folder("pages", name).absolute()
        store.write(page, markdown)
        return "" if await self.ask("show", str(page), False) else f" See {page}"

    async def ask(self, method: str, *arguments: object) -> Any:
        self._send("ask", method, arguments)
        return await self.receive()

    def tell(self, method: str, *arguments: object) -> None:
        self._send("tell", method, arguments)

    def finish(self, outcome: Outcome) -> None:
        self._stopped = True
        self._send("return", "", (outcome,))

    async def receive(self) -> Any:
        return await self._inbox.get()

    def _send(self, *message: object) -> None:
        with suppress(OSError):  # The server is gone, and the job still has to stop its children.
            self._output.write(framed(message))
            self._output.flush()

    def _listen(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while self._input.read(LENGTH.size):
                self._loop.call_soon_threadsafe(self._inbox.put_nowait, pickle.load(self._input))
        self._stop()

    def _stop(self) -> None:
        # Only once: a second cancellation would cut short the stopping of Claude Code.
        if self._task and not self._stopped:
            self._stopped = True
            self._loop.call_soon_threadsafe(self._task.cancel)
