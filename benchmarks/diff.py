"""`skillhone diff` on a change to one skill's description.

Usage: python -m benchmarks.diff [MARKETPLACE...]
"""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.common import generate_marketplace, print_table, side_by_side, verdict
from support.git import commit
from support.sandbox import SKILLHONE

TARGET = 0.3  # Seconds, for 900 skills.


def measure(root):
    skills = sorted(commit(root).rglob("SKILL.md"))
    changed = skills[len(skills) // 2]
    changed.write_bytes(changed.read_bytes().replace(b"description: ", b"description: Now ", 1))
    timing = side_by_side({"diff": [SKILLHONE, "diff"]}, cwd=root)["diff"]
    times = [f"{seconds * 1000:.0f} ms" for seconds in (timing.wall, timing.cpu)]
    return [f"{root.name}, {len(skills):,} skills", *times, f"{TARGET} s: {verdict(timing.wall < TARGET)}"]


def main(paths):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        roots = [shutil.copytree(path, scratch / Path(path).resolve().name, symlinks=True) for path in paths]
        roots.append(generate_marketplace(scratch / "90 plugins", skills=900))
        roots.append(generate_marketplace(scratch / "one plugin", skills=900, per_plugin=900))
        rows = [measure(root) for root in roots]
    print_table(["Work", "Wall time", "CPU time", "Target"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
