"""How the findings on a folder of repositories change between two commits of skillhone.

Run it whenever a rule changes, and read what came and what went.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.common import print_table
from support.sandbox import REPOSITORY

SOURCE_FOLDERS = ("linters", "evals", "server", "hooks")


def source_at(commit, folder):
    """skillhone's source at a commit, or the working tree for None."""
    if commit is None:
        return REPOSITORY
    archive = subprocess.check_output(["git", "archive", commit, *SOURCE_FOLDERS], cwd=REPOSITORY)
    folder.mkdir()
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def findings(source, repository):
    """The message of each error and warning, by its rule, severity and place. Rewording is no change."""
    path = os.pathsep.join(str(source / name) for name in SOURCE_FOLDERS)
    run = subprocess.run(
        [sys.executable, "-P", "-m", "skillhone.cli", "check", "--format", "json"],
        cwd=repository,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    if not run.stdout:
        raise SystemExit(f"{repository}: {run.stderr}")
    found = {}
    for finding in json.loads(run.stdout)["findings"]:
        if finding["severity"] != "info":
            place = f"{repository.name}/{finding['path']}:{finding['line']}:{finding['column']}"
            found[finding["rule"], finding["severity"], place] = finding["message"]
    return found


def report(before, after):
    gone, new = before.keys() - after.keys(), after.keys() - before.keys()
    for sign, keys, messages in (("-", gone, before), ("+", new, after)):
        for rule, severity, place in sorted(keys):
            print(f"{sign} {place} {severity} {rule}: {messages[rule, severity, place]}")
    print()
    columns = [Counter(rule for rule, _, _ in keys) for keys in (before, gone, new, after)]
    changed = sorted({rule for rule, _, _ in gone | new})
    rows = [[rule, *(column[rule] for column in columns)] for rule in changed]
    total = ["All rules", *(column.total() for column in columns)]
    print_table(["Rule", "Before", "Gone", "New", "After"], [*rows, total])


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.findings", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds one folder for each repository")
    parser.add_argument("old", nargs="?", default="HEAD", help="a commit (default: HEAD)")
    parser.add_argument("new", nargs="?", help="a commit (default: the working tree)")
    args = parser.parse_args()
    before, after = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        old, new = source_at(args.old, Path(scratch, "old")), source_at(args.new, Path(scratch, "new"))
        for repository in sorted(filter(Path.is_dir, args.folder.iterdir())):
            before |= findings(old, repository)
            after |= findings(new, repository)
    report(before, after)


if __name__ == "__main__":
    main()
