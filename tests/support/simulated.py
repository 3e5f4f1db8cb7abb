"""Searches for a description without Claude Code, where a function gives each verdict."""

import random

from skillhone.routing.results import Case, Result
from skillhone.routing.tune.search import Search

OWN = [Case("ours", f"query {number}", number < 10, None, "", 1) for number in range(20)]
RIVALS = [Case("rival", f"other {number}", True, None, "", 1) for number in range(30)]


class Simulated:
    def __init__(self, passes):
        self.passes = passes
        self.requests = 0

    async def run(self, description, cases, *, reuse=False):
        self.requests += len(cases)
        return [Result(case, "pass" if self.passes(description, case) else "fail") for case in cases]

    async def propose(self, best, results, tried):
        return f"candidate {len(tried)}"

    def objection(self, description):
        return None


async def search(passes, rivals=()):
    bench = Simulated(passes)
    job = Search(bench, "present", OWN, list(rivals))
    await job.run(5)
    return job.finding, bench.requests


def each_run(seed, rate):
    coin = random.Random(seed)
    return lambda description, case: coin.random() < rate


def each_wording(seed, rate):
    """Noise that more runs cannot expose: a verdict is arbitrary, but the same every time."""
    return lambda description, case: random.Random(f"{seed}{description}{case.query}").random() < rate


def half_the_queries(seed, rate):
    noise = each_wording(seed, rate)
    return lambda description, case: not case.should_trigger or noise(description, case)


def real_gain(seed, failing):
    """The present wording nearly always fails this many queries, and any other nearly never does."""
    coin = random.Random(seed)

    def passes(description, case):
        is_weak = description == "present" and case in OWN[:failing]
        return coin.random() < (0.05 if is_weak else 0.98)

    return passes
