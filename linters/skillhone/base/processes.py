"""Spreads work over the machine's cores."""

import gc
import os
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from skillhone.base.errors import SkillhoneError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.queues import SimpleQueue

Job = TypeVar("Job")
Result = TypeVar("Result")

# Without fork, each process has to start Python and be sent its data, which takes far longer.
CAN_FORK = sys.platform != "win32"
_MAX_PROCESSES = 8
MAX_JOBS = 128  # For `share_out`, whose pipe must hold the number of each.


def cores() -> int:
    """How many processes are worth having at work."""
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(usable, _MAX_PROCESSES)


def share_out(
    work: Callable[[Job], Result], jobs: Sequence[Job], size: int
) -> Generator[tuple[int, Result], None, None]:
    """Each job's number and result, from `size` processes, this one included. A free one takes the next."""
    if size < 2:
        yield from enumerate(map(work, jobs))
        return
    import multiprocessing  # `concurrent.futures` would take half as long again to import.

    context = multiprocessing.get_context("fork") if CAN_FORK else multiprocessing.get_context("spawn")
    numbers: SimpleQueue[int | None] = context.SimpleQueue()
    for number in [*range(len(jobs)), *[None] * size]:
        numbers.put(number)
    helpers = []
    try:
        for _ in range(size - 1):
            receiver, sender = context.Pipe(duplex=False)
            with sender:
                helper = context.Process(target=_help, args=(work, jobs, numbers, sender), daemon=True)
                helper.start()
            helpers.append((helper, receiver))
        yield from _take_turns(work, jobs, numbers)
        for _, receiver in helpers:
            try:
                answer = receiver.recv()
            except EOFError:
                raise SkillhoneError("a helper process was killed, perhaps for want of memory") from None
            if isinstance(answer, Exception):
                raise answer
            yield from answer
    finally:
        for helper, receiver in helpers:
            helper.kill()
            helper.join()
            receiver.close()


def _take_turns(
    work: Callable[[Job], Result], jobs: Sequence[Job], numbers: "SimpleQueue[int | None]"
) -> Iterator[tuple[int, Result]]:
    """The queue holds the number of each job, and then a None for each process."""
    for number in iter(numbers.get, None):
        yield number, work(jobs[number])


def _help(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    numbers: "SimpleQueue[int | None]",
    sender: "Connection[Any, Any]",
) -> None:
    """Sends its results or its error. It ends with the parent, even if that is killed."""
    import multiprocessing
    import signal
    import threading

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    gc.disable()
    try:
        sender.send(list(_take_turns(work, jobs, numbers)))
    except Exception as error:
        sender.send(error)
