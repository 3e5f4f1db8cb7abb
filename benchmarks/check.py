"""`skillhone check` beside agnix and skillsaw: whole trees, ten copies of one, and one changed file.

Usage: python -m benchmarks.check [MARKETPLACE...]
"""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.common import find_peer, generate_marketplace, print_table, side_by_side, verdict
from support.git import commit, git
from support.sandbox import SKILLHONE

# Below this many skills, starting Python is most of the run, and the target is to be level with agnix.
LARGE = 500
MAX_MEGABYTES = 150


def compare(work, root, ours, peer, theirs, target, runs=15):
    commands = {"skillhone": [SKILLHONE, "check", *ours]}
    if executable := find_peer(peer):
        commands[peer] = [executable, *theirs]
    timings = side_by_side(commands, runs, cwd=root)
    own = timings["skillhone"]
    row = [work, f"{own.wall * 1000:.0f} ms", f"{own.megabytes:.0f} MB"]
    if not executable:
        return [*row, f"{peer} is not installed", "", f"{target}x"]
    speed = timings[peer].wall / own.wall
    met = speed >= target and own.megabytes < MAX_MEGABYTES
    return [*row, f"{peer} {timings[peer].wall * 1000:.0f} ms", f"{speed:.2f}x", f"{target}x: {verdict(met)}"]


def whole_tree(name, root):
    skills = len(list(root.rglob("SKILL.md")))
    return compare(f"{name}, {skills:,} skills", root, [], "agnix", ["."], 2 if skills > LARGE else 1)


def one_file(name, root, scratch):
    copy = commit(shutil.copytree(root, scratch / "one-file" / name, symlinks=True))
    skills = sorted(copy.rglob("SKILL.md"))
    changed = skills[len(skills) // 2]
    changed.write_bytes(changed.read_bytes() + b"\nOne more line.\n")
    git(copy, "add", changed)
    path = changed.relative_to(copy)
    yield compare(f"{name}, one file", copy, [path], "skillsaw", ["lint", path], 2)
    yield compare(f"{name}, one staged file", copy, ["--staged", path], "skillsaw", ["lint", path], 2)


def main(paths):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        roots = [Path(path).resolve() for path in paths] or [generate_marketplace(scratch / "generated")]
        rows = [whole_tree(root.name, root) for root in roots]
        for number in range(10):
            shutil.copytree(roots[-1], scratch / "copies" / str(number), symlinks=True)
        rows.append(whole_tree(f"ten copies of {roots[-1].name}", scratch / "copies"))
        rows += [row for root in roots for row in one_file(root.name, root, scratch)]
    print_table(["Work", "skillhone", "Peak memory", "Peer", "Speed", "Target"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
