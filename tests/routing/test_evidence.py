"""The statistics of `tune`, on a simulated bench, where thousands of searches are cheap."""

import random

import pytest

from skillhone.routing.results import Case, Result
from skillhone.routing.tune import evidence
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


@pytest.mark.parametrize("noise", [each_run, each_wording, half_the_queries])
@pytest.mark.parametrize("rate", [0.3, 0.5, 0.7])
async def test_noise_is_proposed_less_often_than_the_significance_level(noise, rate):
    proposed = [(await search(noise(seed, rate)))[0].after is not None for seed in range(300)]
    assert sum(proposed) / len(proposed) < evidence.SIGNIFICANCE


async def test_a_real_gain_is_found_through_some_noise_within_the_request_target():
    def passes(description, case):
        is_weak = description == "present" and case in OWN[:10]
        return coin.random() < (0.05 if is_weak else 0.98)

    coin = random.Random(0)
    runs = [await search(passes, RIVALS) for _ in range(200)]
    assert sum(found.after is not None for found, _ in runs) > 130
    assert max(requests for _, requests in runs) <= 150


@pytest.mark.parametrize(
    ("fixed", "broken", "chance"), [(0, 0, 1), (4, 0, 1 / 16), (5, 0, 1 / 32), (7, 1, 9 / 256)]
)
def test_the_sign_test(fixed, broken, chance):
    assert evidence.chance(fixed, broken) == chance


@pytest.mark.parametrize("failures", range(evidence.FEWEST_FAILURES, 21))
def test_the_split_leaves_a_failure_to_learn_from_and_enough_to_prove_a_gain(failures):
    results = [Result(case, "fail" if number < failures else "pass") for number, case in enumerate(OWN)]
    seen, unseen = evidence.split(results)
    assert sorted(result.case.query for result in seen + unseen) == sorted(case.query for case in OWN)
    assert any(result.outcome == "fail" for result in seen)
    assert sum(result.outcome == "fail" for result in unseen) >= evidence.FEWEST_FIXED
    assert evidence.split(results[::-1]).search == seen
