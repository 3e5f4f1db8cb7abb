"""The settings and the layers that shape the listing, in the real Claude Code and in the model."""

import json

import pytest

from skillhone.claude.disk.scopes import Project
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import Setup
from support.linting import markdown
from support.sandbox import write

from .real import UNLIMITED, start

FILES = {
    ".git/HEAD": "",
    ".claude/skills/a/SKILL.md": markdown("description: " + "a" * 1999),
    ".claude/skills/b/SKILL.md": markdown("name: bee", "description: " + "b" * 300),
    ".claude/skills/e/SKILL.md": markdown("name: loop", "description: " + "e" * 300),
    ".claude/commands/c.md": markdown("description: " + "c" * 300),
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
    "kit/skills/p/SKILL.md": markdown("description: " + "p" * 300),
}


def agrees(folder, scopes, budget=UNLIMITED, **options):
    setup = Setup(scopes)
    listing = setup.listing(budget)
    plugins = [f"--plugin-dir={scope.root}" for scope in scopes if scope.kind == "plugin"]
    session = start(folder, *plugins, budget=budget, **options)
    names = {f"- {component.qualified_name}" for component in setup.components}
    sent = [line for line in session.skill_lines if " ".join(line.split()[:2]).rstrip(":") in names]
    assert sent == list(filter(None, map(listing.line, listing.skills)))
    for agent in (component for component in setup.components if component.kind == "agent"):
        assert (listing.entry(agent) in session.agent_text) == (not setup.loss(agent))
    return listing


def each_name(value):
    return {"skillOverrides": dict.fromkeys(("a", "b", "c", "loop", "dataviz", "init", "p", "kit:p"), value)}


@pytest.mark.parametrize(
    "settings",
    [
        each_name("off"),
        each_name("name-only"),
        each_name("user-invocable-only"),
        {"skillOverrides": {"a": "off", "b": False}, "skillListingMaxDescChars": 100},
        {"skillOverrides": {"bee": "off", "dataviz": "name-only"}},
        {"skillListingMaxDescChars": 3000},
        {"skillListingMaxDescChars": 200},
        {"disableBundledSkills": True},
    ],
    ids=str,
)
def test_the_lines_and_the_room_that_settings_give(project, settings):
    write(project, FILES | {".claude/settings.json": json.dumps(settings)})
    scopes = Workspace(project).scopes
    whole = Setup(scopes).listing(UNLIMITED)
    # One column less than all that is needed, and then somebody's line has to give.
    needed = UNLIMITED - whole.room + whole.size
    assert not agrees(project, scopes, needed).dropped
    assert agrees(project, scopes, needed - 200).dropped


def test_the_local_file_overrides_skill_by_skill(project):
    settings = {
        ".claude/settings.json": json.dumps({"skillOverrides": {"a": "off", "c": "off"}}),
        ".claude/settings.local.json": json.dumps({"skillOverrides": {"b": "off", "c": "on"}}),
    }
    listing = agrees(project, Workspace(write(project, FILES | settings)).scopes)
    assert [skill.name for skill in listing.skills] == ["e", "c", "p"]


def test_the_personal_folder_and_the_projects_above(project, tmp_path):
    def layer(top, word, skills, commands):
        files = {f"{top}/skills/{name}/SKILL.md": markdown(f"description: {word}") for name in skills}
        files |= {f"{top}/commands/{name}.md": markdown(f"description: {word}") for name in commands}
        return files | {f"{top}/agents/z.md": markdown("name: z", f"description: {word}")}

    write(tmp_path, layer("personal", "mine", "by", "ach"))
    write(project, layer(".claude", "top", "abx", "cd") | layer("sub/.claude", "near", "bdxw", "ac"))
    settings = {
        ".git/HEAD": "",
        ".claude/settings.json": '{"skillOverrides": {"a": "off"}}',
        ".claude/settings.local.json": '{"skillOverrides": {"w": "name-only"}}',
    }
    workspace = Workspace(write(project, settings))
    personal = Project(workspace, str(tmp_path / "personal"))
    scopes = [personal, *Setup.at(workspace, str(project / "sub")).scopes]
    agrees(project / "sub", scopes, env={"CLAUDE_CONFIG_DIR": personal.root})
