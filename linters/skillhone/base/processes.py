"""Spreads work over the machine's cores."""

import gc
import os
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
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
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context("fork") if CAN_FORK else get_context("spawn")
    turns = _Turns(work, jobs, context.SimpleQueue())
    for number in [*range(len(jobs)), *[None] * size]:
        turns.numbers.put(number)
    # A forked helper inherits what it is started with. What is submitted would have to be pickled.
    with ProcessPoolExecutor(size - 1, context, _start_helper, (turns,)) as pool:
        helpers = [pool.submit(_help) for _ in range(size - 1)]
        try:
            yield from turns.take()
        except BaseException:
            turns.skip_the_rest()
            raise
        for helper in helpers:
            yield from helper.result()


class _Turns(Generic[Job, Result]):
    """The queue holds the number of each job, and then a None for each process."""

    def __init__(
        self, work: Callable[[Job], Result], jobs: Sequence[Job], numbers: "SimpleQueue[int | None]"
    ) -> None:
        self.work, self.jobs, self.numbers = work, jobs, numbers

    def take(self) -> Iterator[tuple[int, Result]]:
        while (number := self.numbers.get()) is not None:
            yield number, self.work(self.jobs[number])

    def skip_the_rest(self) -> None:
        """Each helper then stops after the job that it has in hand."""
        self.numbers.put(None)  # In case this process has had its own.
        while self.numbers.get() is not None:
            pass


_turns: _Turns[Any, Any]  # Set in each helper.


def _start_helper(turns: _Turns[Any, Any]) -> None:
    """It ends with the parent, even if that is killed."""
    import multiprocessing
    import signal
    import threading

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    global _turns
    _turns = turns
    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    gc.disable()


def _help() -> list[tuple[int, Any]]:
    return list(_turns.take())
