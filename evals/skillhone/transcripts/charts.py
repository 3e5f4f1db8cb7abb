"""The geometry of the HTML page's charts. Positions run from 0 to 100."""

import bisect
import itertools
import math
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from skillhone.transcripts.text import duration

_LONGEST_PAUSE = 300  # seconds

Ticks = list[tuple[float, str]]


class Line(NamedTuple):
    label: str
    colour: int | str
    points: list[tuple[float, float]]


class Chart(NamedTuple):
    title: str
    x_ticks: Ticks
    y_ticks: Ticks
    lines: list[Line]


class Clock:
    """A time axis without the long pauses, which would leave no room for the work."""

    def __init__(self, moments: Iterable[datetime | None]) -> None:
        self._moments = sorted(set(filter(None, moments)))
        gaps = [(after - before).total_seconds() for before, after in itertools.pairwise(self._moments)]
        drawn = (0 if gap > _LONGEST_PAUSE else gap for gap in gaps)
        self._offsets = [0.0, *itertools.accumulate(drawn)]
        self._length = self._offsets[-1] or 1
        self.pauses = [
            (self.position(moment), duration(gap))
            for moment, gap in zip(self._moments, gaps, strict=False)
            if gap > _LONGEST_PAUSE
        ]

    def position(self, moment: datetime) -> float:
        return round(100 * self._offsets[bisect.bisect_left(self._moments, moment)] / self._length, 3)

    def ticks(self) -> Ticks:
        return [(share, duration(self._length * share / 100)) for share in (0, 25, 50, 75, 100)]


def axis(largest: float, label: Callable[[float], str], least_step: float = 0) -> tuple[float, Ticks]:
    """A round top at or above `largest`, and up to six ticks."""
    unit = 10 ** math.floor(math.log10((largest or 1) / 5))
    step = max(next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 5 >= largest), least_step)
    steps = math.ceil(largest / step) or 1
    return step * steps, [(100 * n / steps, label(step * n)) for n in range(steps + 1)]


def chart(title: str, x_ticks: Ticks, lines: list[Line], label: Callable[[float], str]) -> Chart:
    """Scales the lines' heights. Their x is a position already."""
    top, y_ticks = axis(max((y for line in lines for _, y in line.points), default=0), label)
    scaled = [
        line._replace(points=[(round(x, 2), round(100 - 100 * y / top, 2)) for x, y in line.points])
        for line in lines
        if line.points
    ]
    return Chart(title, x_ticks, y_ticks, scaled)
