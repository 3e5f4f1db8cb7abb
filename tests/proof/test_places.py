"""What the real Claude Code makes of the files in tests/lint/test_places.py and test_overlooked.py."""

import json

import pytest

from support.linting import faults, marketplace, rules_in, skill
from support.sandbox import clean_env, run_claude

from .observe import in_terminal, trust
from .real import start


@pytest.mark.parametrize("place", [".claude/skills", ".agents/skills", ".github/skills", "skills"])
def test_where_a_projects_skills_are_read(project, place):
    found = faults(project, {"CLAUDE.md": "Be brief.", "go.mod": "", f"{place}/sort/SKILL.md": skill()})
    assert ("sort" in start(project).init["skills"]) != bool(found)


def test_a_lower_case_skill_file_hides_a_plugins_commands(project):
    files = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/commands/go.md": skill()}
    assert "file-misplaced" in rules_in(project, files | {"kit/commands/skill.md": skill()})
    assert "kit:go" not in start(project, "--plugin-dir", "kit").init["slash_commands"]


def test_an_ignore_file_hides_nothing(project, home):
    assert faults(project, {".claudeignore": "notes.txt\n", "notes.txt": "swordfish"})
    requests, _ = in_terminal(
        project, "x", home=home, calls=[("Read", {"file_path": f"{project}/notes.txt"})]
    )
    assert "swordfish" in json.dumps(requests[-1].body)


SERVERS = {"db": {"command": "true", "args": ["${CLAUDE_PLUGIN_ROOT}"]}}
PLUGIN = {".claude-plugin/plugin.json": '{"name": "kit"}'}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"claude_desktop_config.json": json.dumps({"mcpServers": SERVERS})}, "No MCP servers configured"),
        (PLUGIN | {".mcp.json": json.dumps({"mcpServers": SERVERS})}, "variables: CLAUDE_PLUGIN_ROOT"),
        (PLUGIN | {".mcp.json": json.dumps(SERVERS)}, "mcpServers: Invalid input"),
    ],
)
def test_servers_that_do_not_work_as_the_projects(project, home, files, said):
    assert faults(project, files | {"CLAUDE.md": "Be brief."})
    trust(project, home)
    assert said in run_claude("mcp", "list", cwd=project, env=clean_env(home)).stdout


def test_a_plugin_may_lie_inside_the_manifests_folder(project, home):
    catalog = marketplace({"name": "kit", "source": "./.claude-plugin/kit"})
    files = {".claude-plugin/marketplace.json": catalog, ".claude-plugin/kit/skills/a/SKILL.md": skill()}
    assert faults(project, files) == []
    for command in ("plugin marketplace add ./", "plugin install kit@acme", "plugin details kit@acme"):
        done = run_claude(*command.split(), cwd=project, env=clean_env(home))
    assert "Skills (1)" in done.stdout
