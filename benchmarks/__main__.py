"""Runs every benchmark, and prints the tables of docs/benchmarks.md.

Each takes its inputs from the option of its name, and generates one when given none.
"""

import argparse
import compileall
import shlex
import subprocess
import sys

from support.sandbox import REPOSITORY

TOPICS = ("check", "trials", "diff", "server", "routing", "tune", "overlap", "suites", "transcripts")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    for topic in TOPICS:
        parser.add_argument(f"--{topic}", default="", metavar="'ARGS'", help=f"for benchmarks.{topic}")
    arguments = vars(parser.parse_args())
    # An installed package has its bytecode, and a checkout may not.
    for folder in ("linters", "evals", "server", "hooks"):
        compileall.compile_dir(REPOSITORY / folder, quiet=1)
    failed = False
    for topic in TOPICS:
        print(f"## {topic}\n", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{topic}", *shlex.split(arguments[topic])]
        failed |= subprocess.run(command).returncode != 0
    return failed


sys.exit(main())
