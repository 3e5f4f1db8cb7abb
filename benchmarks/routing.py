"""Routing evals beside cme, against a stand-in model that takes a second to answer.

Usage: python -m benchmarks.routing [MARKETPLACE...]

Each marketplace is copied, and 100 positive cases are spread over its skills. cme is found through $CME or
PATH, and does not work as root. Times include the Claude Code processes.

cme starts a worker's next case while the last one's second request is still open, so with 4 workers it has
more than 4 requests in flight. The run with 8 workers shows skillhone with as many.
"""

import bisect
import json
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import find_peer, generate_marketplace, print_table, time_once, verdict
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import line_of
from support.sandbox import SKILLHONE, clean_env, write
from support.standin import StandIn, call, say

CASES = 100
REPLY_SECONDS = 1


class Run(NamedTuple):
    wall: float
    cpu: float
    requests: int
    in_flight: int  # The most at one time.
    kilobytes: int


def respond(request):
    """Pick the skill that the query names. Once it has loaded, finish."""
    request.arrived = time.monotonic()
    if '"tool_result"' in json.dumps(request.body["messages"]):
        return say("Done.", delay=REPLY_SECONDS)
    name = re.search(r"Job \d+ for (\S+)", request.text)[1]
    return call("Skill", {"skill": name}, delay=REPLY_SECONDS)


def add_cases(root):
    for folder in list(root.rglob("skills/*/evals")):
        shutil.rmtree(folder)
    skills = [skill for skill in Workspace(root).skills if skill.in_plugin and line_of(skill)][:CASES]
    for index, skill in enumerate(skills):
        queries = [f"Job {number} for {skill.qualified_name}" for number in range(index, CASES, len(skills))]
        entries = [{"query": query, "should_trigger": True} for query in queries]
        write(skill.folder, {"evals/evals.json": json.dumps(entries)})


def measure(standin, program, root, home, *flags, expected=CASES):
    standin.requests = []
    command = [program, "routing", "--plugins-dir", root, "--coverage-threshold", "0", *flags]
    timing = time_once(command, cwd=root, env=clean_env(home, standin))
    requests = list(standin.requests)
    asked = {job for request in requests for job in re.findall(r"Job \d+ for", request.text)}
    if len(asked) < expected:
        raise SystemExit(f"{program} asked only {len(asked)} of {CASES} queries")
    times = sorted(request.arrived for request in requests)
    in_flight = (bisect.bisect(times, at + REPLY_SECONDS) - index for index, at in enumerate(times))
    sent = sum(int(request.headers["content-length"]) for request in requests)
    return Run(timing.wall, timing.cpu, len(requests), max(in_flight, default=0), sent // 1000)


def compare(root, home):
    with StandIn(respond) as standin:
        ours = measure(standin, SKILLHONE, root, home, "-j4")
        repeat = measure(standin, SKILLHONE, root, home, "-j4", expected=0)
        wider = measure(standin, SKILLHONE, root, home, "-j8", "--no-cache")
        theirs = (cme := find_peer("cme")) and measure(standin, cme, root, home, "-j4")
    runs = {"skillhone": ours, "skillhone, repeated": repeat, "skillhone, 8 workers": wider, "cme": theirs}
    print_table(
        ["Run", "Wall s", "CPU s", "Requests", "Most in flight", "kB sent"],
        [[name, f"{run.wall:.1f}", f"{run.cpu:.1f}", *run[2:]] for name, run in runs.items() if run],
    )
    rows = [["Requests on a repeat", repeat.requests, 0, verdict(repeat.requests == 0)]]
    targets = {"wall": ("Speed", 2), "cpu": ("Less CPU time", 3), "requests": ("Fewer requests", 2)}
    for field, (name, target) in targets.items() if theirs else []:
        ratio = getattr(theirs, field) / getattr(ours, field)
        rows.append([name, f"{ratio:.2f}x", f"{target}x", verdict(ratio >= target)])
    print_table(["Beside cme", "Measured", "Target", ""], rows)


def main():
    for source in sys.argv[1:] or [None]:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder, "marketplace")
            if source:
                shutil.copytree(source, root, ignore_dangling_symlinks=True)
            else:
                generate_marketplace(root, skills=20, per_plugin=5)
            add_cases(root)
            print(
                f"### {Path(source).name if source else 'Generated, 20 skills'}: {CASES} cases, 4 workers\n"
            )
            compare(root, Path(folder, "home"))


if __name__ == "__main__":
    main()
