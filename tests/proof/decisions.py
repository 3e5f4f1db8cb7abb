"""Compares `try` with the real Claude Code on generated projects.

python -m tests.proof.decisions calls|hooks FIRST_SEED PROJECTS
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

from proof import generated_calls, generated_hooks
from proof.observe import observe
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import Setup
from skillhone.lint.cases import Trial
from skillhone.trials.bench import Bench
from support.sandbox import write


def compare(files, calls, trial=None, **options):
    """Yields each call with our decision and Claude Code's."""
    with tempfile.TemporaryDirectory() as folder:
        project, home = Path(folder).resolve() / "project", Path(folder).resolve() / "home"
        project.mkdir()
        write(project, files)
        with mock.patch.dict(os.environ, HOME=str(home)):
            setup = Setup.at(Workspace(project), str(project))
            with Bench(setup, run_hooks=True) as bench:
                trials = ((trial or Trial())._replace(call=tool, input=fields) for tool, fields in calls)
                ours = list(map(bench.run, trials))
        calls = [result.occasion.call for result in ours]
        real = observe(project, calls, setup.policy().mode, home=home, **options)
    for call, result, observed in zip(calls, ours, real, strict=True):
        # Such an edit is turned down before permissions are looked at.
        if "has not been read yet" not in observed.reason:
            yield call, result.decision, observed


def main(subject, first, projects):
    generator, tally = {"calls": generated_calls, "hooks": generated_hooks}[subject], Counter()
    for seed in range(int(first), int(first) + int(projects)):
        for call, ours, real in compare(*generator.project(seed)):
            outcome = "agree" if ours.verdict == real.decision else f"{ours.verdict} for {real.decision}"
            tally["unknown" if ours.verdict == "unknown" else outcome] += 1
            if ours.verdict not in (real.decision, "unknown"):
                print(f"seed {seed}: {outcome}: {call}\n    we: {ours.reason}\n    it: {real.reason[:160]}")
    print(f"{tally.total()} calls: {dict(tally.most_common())}")


if __name__ == "__main__":
    main(*sys.argv[1:])
