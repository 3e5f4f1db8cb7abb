"""Shares work between forked copies of this process.

A `multiprocessing` pool would take longer to import and start than most runs take in all.
"""

import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_ITEMS_WORTH_A_PROCESS = 120
_MAX_PROCESSES = 8
_BATCHES_A_PROCESS = 8


def map_batches(work: Callable[[Sequence[T]], R], items: Sequence[T]) -> list[R]:
    """`work` on consecutive batches of the items, in order. Its results must pickle."""
    processes = min(_processors(), len(items) // _ITEMS_WORTH_A_PROCESS, _MAX_PROCESSES)
    if processes < 2:
        return [work(items)]
    import pickle

    # Each byte in this pipe is one batch, for whichever process is free first.
    batches = processes * _BATCHES_A_PROCESS
    queue, feed = os.pipe()
    os.write(feed, bytes(range(batches)))
    os.close(feed)

    def do(batch: int) -> R:
        return work(items[len(items) * batch // batches : len(items) * (batch + 1) // batches])

    def drain() -> dict[int, R]:
        return {ticket[0]: do(ticket[0]) for ticket in iter(lambda: os.read(queue, 1), b"")}

    def serve(pipe: int) -> NoReturn:
        try:
            with open(pipe, "wb") as file:
                file.write(pickle.dumps(drain()))
        finally:
            os._exit(0)

    children = {}
    for _ in range(processes - 1):
        results, pipe = os.pipe()
        if not (child := os.fork()):
            os.close(results)
            serve(pipe)
        os.close(pipe)
        children[child] = results
    done = drain()
    os.close(queue)
    for child, results in children.items():
        with open(results, "rb") as file:
            done |= pickle.loads(reply) if (reply := file.read()) else {}
        os.waitpid(child, 0)
    # What a child failed at is done again here, so that its error is raised here.
    return [done[batch] if batch in done else do(batch) for batch in range(batches)]


def _processors() -> int:
    if sys.platform == "win32":
        return 1  # It cannot fork.
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
