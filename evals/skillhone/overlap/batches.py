"""Spreads the work on a large catalog over the machine's cores."""

from collections.abc import Callable
from typing import TypeVar

from skillhone.base.processes import CAN_FORK, MAX_JOBS, cores, share_out

T = TypeVar("T")

_SKILLS_WORTH_A_PROCESS = 1000
_SMALLEST_BATCH = 128


def in_batches(work: Callable[[range], T], skill_count: int) -> list[T]:
    """What `work` returns for each run of positions, in order. Nothing that it changes is kept."""
    step = max(skill_count // MAX_JOBS + 1, _SMALLEST_BATCH)
    batches = [range(start, min(start + step, skill_count)) for start in range(0, skill_count or 1, step)]
    # Without fork, to send the catalog would take longer than the work.
    processes = min(cores(), skill_count // _SKILLS_WORTH_A_PROCESS) if CAN_FORK else 1
    results = dict(share_out(work, batches, processes))
    return [results[number] for number in range(len(batches))]
