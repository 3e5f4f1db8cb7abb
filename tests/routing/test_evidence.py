"""The statistics of `tune`, on a simulated bench, where thousands of searches are cheap."""

import pytest

from skillhone.routing.results import Result
from skillhone.routing.tune import evidence
from support.simulated import OWN, RIVALS, each_run, each_wording, half_the_queries, real_gain, search


@pytest.mark.parametrize("noise", [each_run, each_wording, half_the_queries])
@pytest.mark.parametrize("rate", [0.3, 0.5, 0.7])
async def test_noise_is_proposed_less_often_than_the_significance_level(noise, rate):
    proposed = [(await search(noise(seed, rate)))[0].after is not None for seed in range(300)]
    assert sum(proposed) / len(proposed) < evidence.SIGNIFICANCE


async def test_a_real_gain_is_found_through_some_noise_within_the_request_target():
    runs = [await search(real_gain(seed, 10), RIVALS) for seed in range(200)]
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
