"""Stops a child process when skillhone dies, even by `kill -9`.

A dead process runs no clean-up, but its pipes close. So each child gets a watcher, which is this file run
as a script, and which waits for the end of a pipe from us. It may import only the standard library.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_SECONDS_TO_FINISH_UP = 1.5


@contextmanager
def tied(pid: int) -> Iterator[None]:
    """If we die inside this block, the process is stopped, with its group if it leads one."""
    with subprocess.Popen(
        [sys.executable, "-I", "-S", __file__, str(pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # A signal to our whole group must not reach it.
    ) as watcher:
        try:
            yield
        finally:
            watcher.kill()


def _stop(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)])
        return
    with suppress(ProcessLookupError):
        target = -pid if os.getpgid(pid) == pid else pid
        os.kill(target, signal.SIGTERM)
        deadline = time.monotonic() + _SECONDS_TO_FINISH_UP
        while time.monotonic() < deadline:
            time.sleep(0.05)
            os.kill(target, 0)  # Raises once it is gone, before its id can be reused.
        os.kill(target, signal.SIGKILL)


if __name__ == "__main__":
    sys.stdin.read()
    _stop(int(sys.argv[1]))
