"""Workflow scripts in the listing, its budget and its names, in our model and in the real Claude Code."""

import json

import pytest

from skillhone.claude.disk.workspace import Workspace
from support.linting import faults, markdown
from support.sandbox import write

from .compare import differences
from .real import UNLIMITED, start

MANIFEST = "kit/.claude-plugin/plugin.json"


def script(name, description="'Counts every shelf.'", more=""):
    return (
        f"// A note.\nexport const meta = {{ name: '{name}', description: {description}{more} }}\nreturn 1\n"
    )


def described(text):
    return markdown(f"description: {text}")


# One workflow of a plugin loads in each, since the order of several is that of the disk.
AROUND = {
    MANIFEST: '{"name": "kit"}',
    "kit/commands/tidy.md": described("Tidies."),
    "kit/skills/plan/SKILL.md": described("Plans."),
    ".claude/commands/ship.md": described("Ships."),
    ".claude/workflows/1.js": script("sweep", "'Sweeps <all>.'"),
    ".claude/workflows/2.js": script("audit", repr("long " * 400)),
    ".claude/workflows/3.js": script("ship"),
}
COUNT = {
    "kit/workflows/a.js": script("count", "`It's <b>\nbold`", ", whenToUse: 'At night.', phases: [{a: 1},]")
}
CASES = {
    "listed": COUNT,
    "not read": {
        "kit/workflows/a.mjs": script("a"),
        "kit/workflows/deep/b.js": script("b"),
        "kit/workflows/c.js": "const x = 1\n" + script("c"),
        "kit/workflows/d.js": script("d", "'a' + 'b'"),
        "kit/workflows/e.js": script("e", "''"),
    },
    "beats a command": {"kit/workflows/a.js": script("tidy")},
    "beats a skill": {"kit/workflows/a.js": script("plan")},
    "named in the manifest": COUNT
    | {MANIFEST: '{"name": "kit", "workflows": "./more"}', "kit/more/b.js": script("other")},
    "disabled": COUNT | {".claude/settings.json": json.dumps({"disableWorkflows": True})},
    "not enabled": COUNT | {".claude/settings.json": json.dumps({"enableWorkflows": False})},
}


def compare(project, files, budget=UNLIMITED):
    workspace = Workspace(write(project, AROUND | files))
    scopes = [workspace.owners(str(project / folder))[0] for folder in (".claude", "kit")]
    return list(differences(start(project, "--plugin-dir", "kit", budget=budget), scopes, budget))


@pytest.mark.parametrize("files", CASES.values(), ids=CASES)
def test_workflows_are_listed_as_predicted(files, project):
    assert compare(project, files) == []


@pytest.mark.parametrize("budget", [100, 6_500, 8_200])
def test_workflows_share_the_budget(budget, project):
    assert compare(project, COUNT, budget) == []


def test_a_command_that_a_workflow_hides_is_reported(project):
    [finding] = faults(project, AROUND | CASES["beats a command"])
    assert (finding.rule, finding.path) == ("skill-duplicate", str(project / "kit/commands/tidy.md"))
    assert finding.related[0][0].path == str(project / "kit/workflows/a.js")
