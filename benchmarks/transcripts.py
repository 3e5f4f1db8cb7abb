"""All 46 checks, beside a bare `json.loads` of every line and beside ccusage.

    python -m benchmarks.transcripts [PATH...]

A PATH is a Claude Code config folder whose `projects/` holds one session. The session's project files are
taken from `project/` beside it, if there is one. With no PATH, sessions of 200 MB and 2 GB are generated.
"""

import hashlib
import json
import os
import random
import re
import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.common import find_peer, print_table, side_by_side, verdict
from support.sandbox import REPOSITORY, SKILLHONE

BARE = """
import glob, json, sys
for path in glob.glob("projects/**/*.jsonl", root_dir=sys.argv[1], recursive=True):
    for line in open(f"{sys.argv[1]}/{path}", "rb"):
        json.loads(line)
"""
IDS = re.compile(r"(?:msg_|toolu_|\ba)[0-9a-f]{16,24}\b")


def generate(folder, megabytes):
    """Replays a sample under fresh ids, with long-tailed tool results. All the replays overlap in time."""
    with tarfile.open(REPOSITORY / "tests/transcripts/samples.tar.xz") as samples:
        samples.extractall(folder, filter="data")
    root = Path(folder, "messy")
    (main,) = root.glob("projects/*/*.jsonl")
    rng = random.Random(1)
    code = "".join(f'{n}\t    total = basket["cents"] * {rng.random():.2f}  # naïve\n' for n in range(2000))

    def pad(found):
        return found[0] + json.dumps(code[: int(rng.lognormvariate(8.6, 1.2))], ensure_ascii=False)[1:-1]

    originals = {}
    for path in [main, *main.with_suffix("").glob("subagents/*")]:
        originals[path] = re.sub('"type":"tool_result","content":"', pad, path.read_text("utf-8"))
        path.unlink()
    written = 0
    while written < megabytes * 1e6:

        def fresh(found, salt=written):
            return found[0][:-16] + hashlib.sha256(f"{salt}{found[0]}".encode()).hexdigest()[:16]

        for path, text in originals.items():
            with open(path.with_name(IDS.sub(fresh, path.name)), "ab") as file:
                written += file.write(IDS.sub(fresh, text).encode())
    return root


def measure(root):
    (session,) = root.glob("projects/*/*.jsonl")
    size = sum(path.stat().st_size for path in root.glob("projects/**/*.jsonl")) / 1e6
    commands = {
        "skillhone": [SKILLHONE, "transcript", session],
        "json.loads": [sys.executable, "-c", BARE, root],
    }
    if ccusage := find_peer("ccusage"):
        commands["ccusage"] = [ccusage, "claude", "session", "--offline", "--json"]
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"CLAUDE_CONFIG_DIR": str(root), "HOME": home}
        # An installed package has its bytecode, and a checkout may not.
        env |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": home}
        cwd = root / "project" if (root / "project").is_dir() else home
        return size, side_by_side(commands, runs=15 if size < 500 else 3, cwd=cwd, env=env)


def report(results):
    print_table(
        ["Input", "Tool", "Wall s", "CPU s", "Peak MB"],
        [
            [f"{size:,.0f} MB", name, f"{timing.wall:.2f}", f"{timing.cpu:.2f}", f"{timing.megabytes:.0f}"]
            for size, timings in results
            for name, timing in timings.items()
        ],
    )
    (size, timings), (larger, later) = results[0], results[-1]
    ours = timings["skillhone"]
    targets = [["Under 150 MB", f"{ours.megabytes:.0f} MB", verdict(ours.megabytes < 150)]]
    for name, least in (("json.loads", 2), ("ccusage", 1)):
        speed = timings[name].wall / ours.wall if name in timings else None
        result = [f"{speed:.2f}x", verdict(speed >= least)] if speed else ["not installed", ""]
        targets.append([f"{least}x the speed of {name}", *result])
    if larger > size:
        growth, allowed = later["skillhone"].wall / ours.wall, 1.2 * larger / size
        name = f"{larger / size:.0f}x the size in {allowed:.0f}x the time"
        targets.append([name, f"{growth:.1f}x", verdict(growth <= allowed)])
    print_table([f"Target, at {size:,.0f} MB", "Measured", ""], targets)


def main(paths):
    results = [measure(Path(path).resolve()) for path in paths]
    for megabytes in () if paths else (200, 2000):
        with tempfile.TemporaryDirectory() as folder:
            results.append(measure(generate(folder, megabytes)))
    report(sorted(results, key=lambda result: result[0]))


if __name__ == "__main__":
    main(sys.argv[1:])
