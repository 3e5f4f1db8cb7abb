"""Decisions that Claude Code was seen to make, through the Agent SDK."""

import json
from pathlib import Path

import pytest

from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import Setup
from skillhone.lint.cases import Trial
from skillhone.trials.bench import Bench
from support.sandbox import write

PROJECTS = list(map(json.loads, Path(__file__).with_name("decisions.jsonl").read_text().splitlines()))


def decided(project, recorded, run_hooks):
    write(project, recorded["files"])
    with Bench(Setup.at(Workspace(project), str(project)), run_hooks=run_hooks) as bench:
        trials = (Trial(call["tool"], input=call["input"]) for call in recorded["calls"])
        return [bench.run(trial).decision.verdict for trial in trials]


@pytest.mark.parametrize("recorded", PROJECTS, ids=lambda recorded: recorded["id"])
def test_each_recorded_decision_is_made(project, recorded):
    expected = [call["decision"] for call in recorded["calls"]]
    assert decided(project, recorded, run_hooks=True) == expected
    unheard = decided(project, recorded, run_hooks=False)
    assert all(ours in (real, "unknown") for ours, real in zip(unheard, expected, strict=True))
