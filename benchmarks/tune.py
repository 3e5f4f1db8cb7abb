"""The requests that `tune` takes on 20 queries and 5 rounds, with 30 cases of rivals.

Usage: python -m benchmarks.tune

The stand-in routes by the words of the listing, and its proposals are scripted so that all five rounds are
used. Nothing is saved beforehand, so every verdict is paid for.
"""

import json
import tempfile
from pathlib import Path

from benchmarks.common import print_table, verdict
from support import tuning
from support.sandbox import SKILLHONE, clean_env, run
from support.standin import StandIn
from support.tuning import GOOD, GREEDY

TARGET = 150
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


def main():
    rows = [[name, *measure(proposals)] for name, proposals in SEARCHES.items()]
    print_table(["Proposals", "Rounds", "Outcome", "Routing requests", "Target", ""], rows)


if __name__ == "__main__":
    main()
