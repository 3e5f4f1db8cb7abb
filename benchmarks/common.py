"""Timing, tables and generated input."""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from support.sandbox import write


class Timing(NamedTuple):
    wall: float  # seconds
    cpu: float
    megabytes: float


def time_once(command, cwd=None, env=None):
    """Wall time, CPU time and peak memory. Exit codes 0 and 1 both count as having done the job."""
    start = time.perf_counter()
    null = subprocess.DEVNULL
    process = subprocess.Popen(
        list(map(str, command)), cwd=cwd, env=env, stdin=null, stdout=null, stderr=null
    )
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise SystemExit(f"{command} exited with {process.returncode}")
    return Timing(
        wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    )


def side_by_side(commands, runs=9, **options):
    """The median Timing of each of {name: command}. They take turns, after one run to warm the disk."""
    rounds = [
        {name: time_once(command, **options) for name, command in commands.items()} for _ in range(runs + 1)
    ]
    return {
        name: Timing(*map(statistics.median, zip(*(timings[name] for timings in rounds[1:]), strict=True)))
        for name in commands
    }


def find_peer(name):
    """A peer's executable, from $AGNIX and the like or from PATH; None if it is not installed."""
    return os.environ.get(name.upper()) or shutil.which(name)


def verdict(met):
    return "met" if met else "**missed**"


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()


def generate_marketplace(root, skills=200, per_plugin=10, lines=150, seed=1):
    """A marketplace of made-up skills, with an agent and a manifest for each plugin."""
    rng = random.Random(seed)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(5000)]

    def prose(length):
        return " ".join(words[int(len(words) * rng.random() ** 3)] for _ in range(length))

    files, entries = {}, []
    for number in range(skills):
        plugin = f"kit-{number // per_plugin}"
        if number % per_plugin == 0:
            entries.append({"name": plugin, "source": f"./plugins/{plugin}"})
            files[f"plugins/{plugin}/.claude-plugin/plugin.json"] = json.dumps(
                {"name": plugin, "version": "1.0.0"}
            )
            files[f"plugins/{plugin}/agents/helper.md"] = (
                f"---\nname: helper\ndescription: Use when {prose(12)}.\ntools: Read, Grep\n---\n\n"
                f"{prose(200)}\n"
            )
        folder = f"plugins/{plugin}/skills/skill-{number}"
        body = "\n".join(prose(8) for _ in range(lines))
        files[f"{folder}/SKILL.md"] = (
            f"---\nname: skill-{number}\ndescription: {prose(20)}. Use when {prose(10)}.\n---\n\n"
            f"# {prose(3)}\n\nRead [the notes](references/notes.md), then ask {plugin}:helper.\n\n{body}\n"
        )
        files[f"{folder}/references/notes.md"] = prose(50)
    catalog = {"name": "generated", "owner": {"name": "Benchmark"}, "plugins": entries}
    return write(Path(root), files | {".claude-plugin/marketplace.json": json.dumps(catalog, indent=2)})
