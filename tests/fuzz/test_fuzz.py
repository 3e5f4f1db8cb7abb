"""A short seeded run of each target, and the inputs that longer runs have found."""

from random import Random

import pytest

from fuzz import large, properties
from fuzz.runner import Runner
from fuzz.targets import TARGETS, Seed
from support.linting import skill
from support.sandbox import write

SKILL = ".claude/skills/s/SKILL.md"


@pytest.mark.parametrize("target", TARGETS)
def test_a_short_run(target, tmp_path):
    runner, random = Runner(target, tmp_path), Random(1)
    for _ in range(30 if target in ("transcripts", "config", "baseline") else 120):
        runner.try_random(random)
    assert runner.failures == {}


def test_a_crash_and_a_hang_are_noticed(tmp_path, monkeypatch):
    def spin(root):
        while True:
            pass

    monkeypatch.setattr("fuzz.runner.MAX_CPU_SECONDS", 0.05)
    runner = Runner("matchers", tmp_path)
    for holds in (spin, lambda root: 1 / 0):
        runner.try_text(Seed("", lambda text: {}, holds), "")
    assert len(runner.failures) == len(list(tmp_path.glob("failure-*.json"))) == 2


@pytest.mark.parametrize(
    ("target", "text"),
    [
        ("tools", "\ufffdBash (git status)"),
        ("tools", "\ufeffBash (git$(($((atus)Ba](](then ash (git status)\nRead, Bash\n[Skill*a"),
        ("permissions", "Bash(" + "{a,b}" * 60 + " *)"),
        ("matchers", "mcp__notes@@"),
    ],
)
def test_found_texts(target, text, project):
    properties.lints(write(project, TARGETS[target]()[0].project(text)))


@pytest.mark.parametrize(
    "files",
    [
        {SKILL: skill("name: \x85")},
        large.BASE | large.case(fields="type: [x]"),
    ],
)
def test_found_files(files, project):
    properties.lints(write(project, files))
