"""Runs a job until it ends or a signal arrives."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

# Unhandled, each of these would end skillhone and leave Claude Code running, and spending.
_SIGNALS = [getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]


class Interrupted(SystemExit):
    """The job has been cancelled. Uncaught, this ends the command as a shell expects of the signal."""

    def __init__(self, number: int) -> None:
        self.status = 128 + number
        super().__init__(self.status)


def run_job(job: Coroutine[Any, Any, T]) -> T:
    task, received = asyncio.run(_watch(job))
    if task.cancelled():
        raise Interrupted(received[0])
    return task.result()


async def _watch(job: Coroutine[Any, Any, T]) -> tuple[asyncio.Task[T], list[int]]:
    task = asyncio.create_task(job)
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        # Only once: a second cancellation would cut short the stopping of Claude Code.
        if not received:
            task.get_loop().call_soon_threadsafe(task.cancel)
        received.append(number)

    # nohup ignores SIGHUP on purpose. A shell ignores SIGINT for every background job.
    wanted = (
        number
        for number in _SIGNALS
        if number and (number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN)
    )
    before = {number: signal.signal(number, stop) for number in wanted}
    await asyncio.wait([task])
    for number, handler in before.items():
        signal.signal(number, handler)
    return task, received
