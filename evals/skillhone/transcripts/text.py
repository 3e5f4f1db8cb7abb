"""Wording that the checks and the reports share."""

from collections.abc import Callable, Collection
from datetime import datetime
from itertools import islice
from typing import TypeVar

from skillhone.transcripts.hooks import HookRow

T = TypeVar("T")


def some(items: Collection[T], show: Callable[[T], str] = str, most: int = 3, separator: str = ", ") -> str:
    more = f"{separator}and {len(items) - most:,} more" if len(items) > most else ""
    return separator.join(map(show, islice(items, most))) + more


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds:.2g} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def when(moment: datetime | None) -> str:
    """In the reader's time zone."""
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment else "-"


HOOKS_CAVEAT = "Claude Code does not record every run that succeeds in silence, so these are lower bounds."


def hook_table(hooks: list[HookRow]) -> list[list[str]]:
    rows = [["Event", "Fires", "Blocks", "Errors", "Time", "Hook"]]
    for hook in hooks:
        counts = (f"{number:,}" for number in (hook.fires, hook.blocks, hook.errors))
        time = "-" if hook.duration_s is None else duration(hook.duration_s)
        rows.append([hook.event, *counts, time, hook.command or "(not recorded)"])
    return rows
