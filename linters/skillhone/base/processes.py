"""Spreads work over the machine's cores."""

import gc
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import Executor

# Without fork, each process has to start Python and be sent its data, which takes far longer.
CAN_FORK = sys.platform != "win32"
_MAX_PROCESSES = 8


def cores() -> int:
    """How many processes are worth having at work."""
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(usable, _MAX_PROCESSES)


def process_pool(size: int, prepare: Callable[[], None] | None = None) -> "Executor":
    """Each process calls `prepare` once, and ends with this one, even if this one is killed."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    return ProcessPoolExecutor(size, get_context("fork" if CAN_FORK else "spawn"), _start, (prepare,))


def _start(prepare: Callable[[], None] | None) -> None:
    import multiprocessing
    import threading

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    gc.disable()
    if prepare:
        prepare()
