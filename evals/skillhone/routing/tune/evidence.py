"""Splits the queries, and says when an improvement on the held-out ones is more than chance.

The unit of evidence is a query, not a run: more runs of one lucky query say nothing about the next prompt.
"""

import math
from typing import NamedTuple

from skillhone.jobs import store
from skillhone.lint.eval_queries import plain
from skillhone.routing.results import Result

SIGNIFICANCE = 0.05
# With fewer, even a clean sweep could be chance: four fair coins all fall heads one time in 16.
FEWEST_FIXED = math.ceil(-math.log2(SIGNIFICANCE))
# The search needs one to learn from.
FEWEST_FAILURES = FEWEST_FIXED + 1
_HELD_OUT_SHARE = 2 / 3


class Split(NamedTuple):
    search: list[Result]
    held_out: list[Result]


def chance(fixed: int, broken: int) -> float:
    """How often two equally good descriptions would differ this much in the new one's favour.

    This is the exact one-sided sign test. A query on which the two agree favours neither.
    """
    differing = fixed + broken
    return sum(math.comb(differing, wins) for wins in range(fixed, differing + 1)) / (1 << differing)


def split(results: list[Result]) -> Split:
    """Each part gets its share of the failures and of the passes, the same on every run."""
    failures = [result for result in results if result.outcome == "fail"]
    passes = [result for result in results if result.outcome == "pass"]
    search = _spread(failures, len(failures) - max(FEWEST_FIXED, round(_HELD_OUT_SHARE * len(failures))))
    search += _spread(passes, len(passes) - round(_HELD_OUT_SHARE * len(passes)))
    chosen = {result.case for result in search}
    return Split(search, [result for result in results if result.case not in chosen])


def _spread(results: list[Result], number: int) -> list[Result]:
    """Picks positives and negatives in proportion. The order in the file has no say."""
    ordered = sorted(
        results, key=lambda result: (result.case.should_trigger, store.digest(plain(result.case.query)))
    )
    return [ordered[(2 * index + 1) * len(ordered) // (2 * number)] for index in range(number)]
