"""Checks a large tree in forked copies of this process.

A `multiprocessing` pool would take longer to import and start than most runs take in all.
"""

import os
import sys
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple, TypeVar

from skillhone.claude.disk.components import Component
from skillhone.lint.findings import Finding
from skillhone.lint.linter import Linter

R = TypeVar("R")

_PATHS_WORTH_A_PROCESS = 140
_MAX_PROCESSES = 8
_BATCHES_A_PROCESS = 24


class Outcome(NamedTuple):
    kinds: dict[str, str]  # Of each path that was checked.
    findings: list[Finding]
    baselined: int


def check_paths(linter: Linter, paths: list[str]) -> Outcome:
    """`paths` are a workspace's candidates."""
    processes = min(_processors(), len(paths) // _PATHS_WORTH_A_PROCESS, _MAX_PROCESSES)
    if processes < 2:
        return _check(linter, paths)
    batches = _batches(paths, processes)
    outcomes = _map(lambda at: _check(linter, batches[at]), len(batches), processes)
    return Outcome(
        dict(sorted(item for each in outcomes for item in each.kinds.items())),
        sorted((finding for each in outcomes for finding in each.findings), key=lambda each: each.path),
        sum(each.baselined for each in outcomes),
    )


def _check(linter: Linter, paths: list[str]) -> Outcome:
    files = list(filter(None, map(linter.workspace.file, paths)))
    findings = linter.check(files)
    for file in files:
        if isinstance(file, Component):
            file.release()  # Memory that is used again costs less time than new memory.
    baselined = sum(linter.baselined.get(file.path, 0) for file in files)
    return Outcome({file.path: file.kind for file in files}, findings, baselined)


def _batches(paths: list[str], processes: int) -> list[list[str]]:
    """Largest first. A folder stays whole if it can, since each process would parse all of its scope."""
    share = len(paths) // processes
    batches: list[list[str]] = [[]]
    start = len(os.path.commonpath([paths[0], paths[-1]])) + 1
    for folder in _folders(paths, start, max(share // 4, _PATHS_WORTH_A_PROCESS)):
        if len(batches[-1]) > share / _BATCHES_A_PROCESS:
            batches.append([])
        batches[-1] += folder
    return sorted(batches, key=len, reverse=True)


def _folders(paths: list[str], start: int, most: int) -> Iterator[list[str]]:
    """The largest subtrees of at most so many paths. The paths are alike up to `start`."""
    if len(paths) <= most:
        yield paths
        return
    for name, group in groupby(paths, lambda path: path[start:].partition(os.sep)[0]):
        yield from _folders(list(group), start + len(name) + 1, most)


def _map(work: Callable[[int], R], count: int, processes: int) -> list[R]:
    """`work` on each number below `count`, which is at most 256."""
    import pickle

    # Each byte in this pipe is one number, for whichever process is free first.
    queue, feed = os.pipe()
    os.write(feed, bytes(range(count)))
    os.close(feed)

    def drain() -> dict[int, R]:
        return {ticket[0]: work(ticket[0]) for ticket in iter(lambda: os.read(queue, 1), b"")}

    children = {}
    for _ in range(processes - 1):
        results, pipe = os.pipe()
        if not (child := os.fork()):
            try:
                os.close(results)
                with open(pipe, "wb") as file:
                    file.write(pickle.dumps(drain()))
            finally:
                os._exit(0)
        os.close(pipe)
        children[child] = results
    done = drain()
    os.close(queue)
    for results in children.values():
        with open(results, "rb") as reader:
            done |= pickle.loads(reply) if (reply := reader.read()) else {}
    for child in children:
        os.waitpid(child, 0)
    # What a child failed at is done again here, so that its error is raised here.
    return [done[number] if number in done else work(number) for number in range(count)]


def _processors() -> int:
    if sys.platform == "win32":
        return 1  # It cannot fork.
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
