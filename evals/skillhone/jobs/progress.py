"""How a job says how far it is."""

from collections.abc import Callable

# Steps done, steps in all (0 when unknown), and what is going on.
Progress = Callable[[int, int, str], None]


def no_progress(done: int, total: int, message: str) -> None:
    """For callers that show none."""
