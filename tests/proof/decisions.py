"""Compares `decide` with the real Claude Code on generated projects.

python -m tests.proof.decisions FIRST_SEED PROJECTS
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

from proof import generated_calls
from proof.observe import observe
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.decisions.policy import Call
from skillhone.claude.setup.session import Setup
from support.sandbox import write


def compare(files, calls):
    """Yields each call with our decision and Claude Code's."""
    with tempfile.TemporaryDirectory() as folder:
        project, home = Path(folder).resolve() / "project", Path(folder).resolve() / "home"
        project.mkdir()
        write(project, files)
        calls = [(tool, absolute(project, arguments)) for tool, arguments in calls]
        with mock.patch.dict(os.environ, HOME=str(home)):
            setup = Setup.at(Workspace(project), str(project))
            ours = [setup.decide(Call(*call)) for call in calls]
        real = observe(project, calls, setup.policy().mode, home=home)
    for call, our, observed in zip(calls, ours, real, strict=True):
        # Such an edit is turned down before permissions are looked at.
        if "has not been read yet" not in observed.reason:
            yield call, our, observed


def absolute(project, arguments):
    if "file_path" not in arguments:
        return arguments
    return arguments | {"file_path": os.path.normpath(project / arguments["file_path"])}


def main(first, projects):
    tally = Counter()
    for seed in range(first, first + projects):
        for call, ours, real in compare(*generated_calls.project(seed)):
            outcome = "agree" if ours.verdict == real.decision else f"{ours.verdict} for {real.decision}"
            tally["unknown" if ours.verdict == "unknown" else outcome] += 1
            if ours.verdict not in (real.decision, "unknown"):
                print(f"seed {seed}: {outcome}: {call}\n    we: {ours.reason}\n    it: {real.reason[:160]}")
    print(f"{tally.total()} calls: {dict(tally.most_common())}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
