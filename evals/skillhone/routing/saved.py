"""Saved results, as an editor shows them beside each query. It needs neither a key nor the SDK."""

from typing import NamedTuple

import msgspec

from skillhone.claude.disk.components import Component
from skillhone.routing import history
from skillhone.routing.cases import select
from skillhone.routing.results import Result


class Saved(NamedTuple):
    result: Result  # Its case has the query's present path and line.
    stale: bool  # The listing or the case's `max_turns` has changed since.
    model: str
    time: float


def saved_results(skills: list[Component]) -> list[Saved]:
    """The latest result of each of the skills' queries that has ever run."""
    found = []
    for stage, cases in select(skills).groups:
        for case in cases:
            if entry := history.latest(case, stage.digest):
                stale = entry.listing != stage.digest or entry.result.case.max_turns != case.max_turns
                found.append(
                    Saved(msgspec.structs.replace(entry.result, case=case), stale, entry.model, entry.time)
                )
    return found
