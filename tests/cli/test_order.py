"""A first run on a large repository shows what matters most, and stays short."""

import json

import pytest

from support.adoption import DEAD_LINK, NEEDS_FORK, skill
from support.sandbox import write


@pytest.fixture(autouse=True)
def faults(project):
    files = {
        f"a/skills/s{number:02}/SKILL.md": skill(NEEDS_FORK, description=f"description: Maps {number}.\n")
        for number in range(12)
    }
    files["a/skills/a-link/SKILL.md"] = skill(body=DEAD_LINK)
    write(project, files | {"y/.claude/settings.json": "{,}", "z/.claude-plugin/plugin.json": "{,}"})


def test_text_starts_with_the_costliest_and_counts_repeats(skillhone):
    lines = skillhone("check").stdout.splitlines()
    assert [line.partition(":")[0] for line in lines if ": error[" in line or ": warning[" in line] == [
        "z/.claude-plugin/plugin.json",
        "y/.claude/settings.json",
        *(f"a/skills/{name}/SKILL.md" for name in ("s00", "s01", "s02", "a-link")),
    ]
    assert "error[agent-needs-fork] 9 more, in 9 other files (--all lists them)." in lines


@pytest.mark.parametrize("options", [["--all"], ["--select", "agent-needs-fork"]])
def test_all_can_be_listed(skillhone, options):
    assert skillhone("check", *options).stdout.count("[agent-needs-fork]") == 12


def test_the_other_formats_keep_all(skillhone):
    assert json.loads(skillhone("check", "--format", "json").stdout)["summary"]["errors"] == 14
    output = skillhone("check", "--format", "github").stdout
    assert output.startswith("::error file=z/")
    assert (output.count("::error "), "annotates only the first 10" in output) == (14, True)
