"""`skillhone check` beside agnix and skillsaw: whole trees, ten copies of one, and one changed file.

Usage: python -m benchmarks.check [--trees-only] [MARKETPLACE...]

If $EARLIER is the executable of another version of skillhone, that is timed too.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.common import find_peer, generate_marketplace, print_table, side_by_side, verdict
from support.git import commit, git
from support.sandbox import SKILLHONE

# The speed to reach against agnix, from this many skills on. In a small tree, starting Python is most of it.
TARGETS = ((500, 2), (80, 1), (0, 0.5))
MAX_MEGABYTES = 150


def compare(work, root, ours, peer, theirs, target, runs=15):
    commands = {"skillhone": [SKILLHONE, "check", *ours]}
    if earlier := os.environ.get("EARLIER"):
        commands["earlier"] = [earlier, "check", *ours]
    if executable := find_peer(peer):
        commands[peer] = [executable, *theirs]
    timings = side_by_side(commands, runs, cwd=root)
    own = timings["skillhone"]
    before = f"{timings['earlier'].wall * 1000:.0f} ms" if earlier else ""
    row = [work, f"{own.wall * 1000:.0f} ms", f"{own.megabytes:.0f} MB", before]
    if not executable:
        return [*row, f"{peer} is not installed", "", f"{target}x"]
    speed = timings[peer].wall / own.wall
    met = speed >= target and own.megabytes < MAX_MEGABYTES
    return [*row, f"{peer} {timings[peer].wall * 1000:.0f} ms", f"{speed:.2f}x", f"{target}x: {verdict(met)}"]


def whole_tree(name, root):
    skills = len(list(root.rglob("SKILL.md")))
    target = next(speed for fewest, speed in TARGETS if skills >= fewest)
    return compare(f"{name}, {skills:,} skills", root, [], "agnix", ["."], target)


def one_file(name, root, scratch):
    copy = commit(shutil.copytree(root, scratch / "one-file" / name, symlinks=True))
    skills = sorted(copy.rglob("SKILL.md"))
    changed = skills[len(skills) // 2]
    changed.write_bytes(changed.read_bytes() + b"\nOne more line.\n")
    git(copy, "add", changed)
    path = changed.relative_to(copy)
    yield compare(f"{name}, one file", copy, [path], "skillsaw", ["lint", path], 2)
    yield compare(f"{name}, one staged file", copy, ["--staged", path], "skillsaw", ["lint", path], 2)


def ten_copies(root, scratch):
    for number in range(10):
        shutil.copytree(root, scratch / "copies" / str(number), symlinks=True)
    return whole_tree(f"ten copies of {root.name}", scratch / "copies")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.check")
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--trees-only", action="store_true", help="copy nothing, and time whole trees alone")
    arguments = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        roots = [path.resolve() for path in arguments.paths] or [generate_marketplace(scratch / "generated")]
        rows = [whole_tree(root.name, root) for root in roots]
        if not arguments.trees_only:
            rows.append(ten_copies(roots[-1], scratch))
            rows += [row for root in roots for row in one_file(root.name, root, scratch)]
    print_table(["Work", "skillhone", "Peak memory", "Earlier", "Peer", "Speed", "Target"], rows)


if __name__ == "__main__":
    main()
