"""Runs one hook's process within bounds, and leaves nothing of it running."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from glob import glob
from typing import NamedTuple

from skillhone.jobs.lifeline import tied

MOST_OUTPUT = 1_000_000  # Bytes, on each stream.
# Claude Code waits about this long for output from the children of a hook that has exited.
_SECONDS_FOR_CHILDREN = 0.5
# Children inherit this variable, which gives away those that leave the process group.
_MARK = "SKILLHONE_HOOK_RUN"


class Finished(NamedTuple):
    status: int | None  # None if we stopped it.
    seconds: float
    stdout: str
    stderr: str
    flooded: bool
    left_children: bool


class Process:
    """It starts at once, so that several run side by side. Leaving `stack` stops it."""

    def __init__(
        self,
        stack: ExitStack,
        command: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        payload: bytes,
        limit: float,
    ) -> None:
        self._mark = uuid.uuid4().hex
        self._output = (bytearray(), bytearray())
        self._status: int | None = None
        self._left_children = False
        self._done = threading.Event()
        (stdin, feed), (out, stdout), (err, stderr) = _channel(), _channel(), _channel()
        self._started = time.monotonic()
        try:
            self._process = subprocess.Popen(
                command,
                cwd=cwd,
                env={**env, _MARK: self._mark},
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except (OSError, ValueError):
            for ours in (feed, out, err):
                os.close(ours)
            raise
        finally:
            for theirs in (stdin, stdout, stderr):
                os.close(theirs)
        self._readers = [_thread(self._read, *pair) for pair in zip((out, err), self._output, strict=True)]
        _thread(_write, feed, payload)
        _thread(self._watch, limit)
        stack.enter_context(tied(self._process.pid))
        stack.callback(self._interrupt)

    def finish(self) -> Finished:
        self._done.wait()
        stdout, stderr = (bytes(data[:MOST_OUTPUT]).decode(errors="replace") for data in self._output)
        flooded = any(len(data) > MOST_OUTPUT for data in self._output)
        status = None if flooded else self._status
        return Finished(status, self._seconds, stdout, stderr, flooded, self._left_children)

    def _watch(self, limit: float) -> None:
        timer = threading.Timer(limit, self._stop_all)
        timer.daemon = True
        timer.start()
        status = self._process.wait()
        self._seconds = time.monotonic() - self._started
        if self._seconds < limit:
            timer.cancel()
            deadline = time.monotonic() + _SECONDS_FOR_CHILDREN
            for reader in self._readers:
                reader.join(max(deadline - time.monotonic(), 0))
            self._status, self._left_children = status, self._stop_all()
        else:
            timer.join()
        self._done.set()

    def _read(self, source: int, data: bytearray) -> None:
        with open(source, "rb", buffering=0) as stream, suppress(OSError):
            while len(data) <= MOST_OUTPUT and (chunk := stream.read(65_536)):
                data += chunk
        if len(data) > MOST_OUTPUT:
            self._stop_all()

    def _interrupt(self) -> None:
        if not self._done.is_set():
            self._stop_all()

    def _stop_all(self) -> bool:
        """Whether anything was still running."""
        pid = self._process.pid
        if sys.platform == "win32":
            return not subprocess.run(
                ["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True
            ).returncode
        found = False
        # The group comes first, since what is in it could go on starting others.
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
            found = True
        for path in glob("/proc/[0-9]*/environ"):
            with suppress(OSError), open(path, "rb") as environment:
                if f"{_MARK}={self._mark}".encode() in environment.read():
                    os.kill(int(path.split("/")[2]), signal.SIGKILL)
                    found = True
        return found


def _channel() -> tuple[int, int]:
    """The ends to read and write. Claude Code uses sockets, on which Linux cannot open /dev/stdin."""
    if sys.platform == "win32":
        return os.pipe()
    reading, writing = socket.socketpair()
    return reading.detach(), writing.detach()


def _write(target: int, data: bytes) -> None:
    with suppress(OSError), open(target, "wb") as stream:  # A hook need not read its input.
        stream.write(data)


def _thread(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
