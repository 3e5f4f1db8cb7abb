"""The requests that `tune` takes on 20 queries and 5 rounds, with 30 cases of rivals.

Usage: python -m benchmarks.tune

The stand-in routes by the words of the listing, and its proposals are scripted so that all five rounds are
used. Nothing is saved beforehand, so every verdict is paid for.
"""

import asyncio
import json
import tempfile
from pathlib import Path

from benchmarks.common import print_table, verdict
from support import simulated, tuning
from support.sandbox import SKILLHONE, clean_env, run
from support.standin import StandIn
from support.tuning import GOOD, GREEDY

TARGET = 150
SEEDS = 1000
SEARCHES = {
    "Four that fix nothing, then the winner": [
        *(f"Looks at logs, take {number}." for number in range(4)),
        GOOD,
    ],
    "Four that break near misses, then the winner": [
        *(f"{GOOD} Typos {number}." for number in range(4)),
        GOOD,
    ],
    "Four that steal, then the winner": [*(f"{GREEDY} Take {number}." for number in range(4)), GOOD],
}
NEAR_MISSES = [f"Q fix the typos, no. {number}" for number in range(10)]


def measure(proposals):
    with (
        tempfile.TemporaryDirectory() as folder,
        StandIn(tuning.model(tuning.in_turn(*proposals))) as standin,
    ):
        root = tuning.plugin(Path(folder, "project"), rival_cases=10, negatives=NEAR_MISSES)
        env = clean_env(Path(folder, "home"), standin)
        done = run(SKILLHONE, "tune", "triage", "--yes", "--format=json", cwd=root, env=env, timeout=900)
    found = json.loads(done.stdout)
    routing = sum(tuning.material_of(request) is None for request in standin.requests)
    met = routing <= TARGET and found["outcome"] == "improved"
    return [len(found["candidates"]), found["outcome"], routing, TARGET, verdict(met)]


async def proposed(verdicts, setting, rivals=()):
    searches = [await simulated.search(verdicts(seed, setting), rivals) for seed in range(SEEDS)]
    return f"{sum(found.after is not None for found, _ in searches) / SEEDS:.1%}"


async def simulate():
    """With noise there are no rivals, whose cases would refuse still more."""
    rows = []
    for noise in (simulated.each_run, simulated.each_wording, simulated.half_the_queries):
        for rate in (0.3, 0.5, 0.7):
            rows.append([f"Noise in {noise.__name__}, passing {rate:.0%}", await proposed(noise, rate)])
    for failing in (10, 8, 6):
        rows.append(
            [f"Fixes {failing} failures", await proposed(simulated.real_gain, failing, simulated.RIVALS)]
        )
    return rows


def main():
    rows = [[name, *measure(proposals)] for name, proposals in SEARCHES.items()]
    print_table(["Proposals", "Rounds", "Outcome", "Routing requests", "Target", ""], rows)
    print_table(["Simulated", f"Proposed in {SEEDS:,} searches"], asyncio.run(simulate()))


if __name__ == "__main__":
    main()
