"""Checks a large tree in forked copies of this process.

A `multiprocessing` pool would take longer to import and start than most runs take in all.
"""

import os
import sys
from collections.abc import Callable
from typing import TypeVar

from skillhone.claude.components import Component, File
from skillhone.claude.scopes import Scope
from skillhone.lint.findings import Finding
from skillhone.lint.linter import Linter

R = TypeVar("R")

_FILES_WORTH_A_PROCESS = 120
_MAX_PROCESSES = 8
_BATCHES_A_PROCESS = 24


def check_files(linter: Linter, files: list[File]) -> list[Finding]:
    processes = min(_processors(), len(files) // _FILES_WORTH_A_PROCESS, _MAX_PROCESSES)
    if processes < 2:
        return linter.check(files)
    batches = _batches(files, processes)

    def check(batch: int) -> tuple[list[Finding], dict[str, int]]:
        found = linter.check(batches[batch])
        for file in batches[batch]:
            if isinstance(file, Component):
                file.release()  # Memory that is used again costs less time than new memory.
        return found, linter.baselined

    findings = []
    for found, baselined in _map(check, len(batches), processes):
        findings += found
        linter.baselined |= baselined
    return sorted(findings, key=lambda finding: finding.path)


def _batches(files: list[File], processes: int) -> list[list[File]]:
    """Largest first. A scope stays in one batch if it can, since each process would parse all of it."""
    by_scope: dict[Scope, list[File]] = {}
    for file in files:
        by_scope.setdefault(file.scope, []).append(file)
    share = len(files) // processes + 1
    batches: list[list[File]] = [[]]
    for group in by_scope.values():
        for start in range(0, len(group), share):
            if len(batches[-1]) > share / _BATCHES_A_PROCESS:
                batches.append([])
            batches[-1] += group[start : start + share]
    return sorted(batches, key=len, reverse=True)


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
