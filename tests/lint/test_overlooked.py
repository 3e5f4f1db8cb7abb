"""Files and steps around a project that Claude Code passes over, each with a correct twin."""

import json

import pytest

from support.git import git
from support.linting import faults, marketplace, skill

SERVERS = json.dumps({"mcpServers": {"db": {"command": "db-server"}}})
MEMORY = {"CLAUDE.md": "Be brief.\n"}
KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
STEPS = "```\n/plugin marketplace add acme/tools\n```\n"
CATALOG = {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"})}


def found_in(parent, files):
    folder = parent / "tools"
    folder.mkdir(parents=True)
    git(folder, "init", "-q")
    return [(finding.rule, finding.severity) for finding in faults(folder, files)]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ({"claude.md": "Be brief.\n"}, {"docs/claude.md": "About Claude.\n"}),
        ({".claude/Claude.md": "Be brief.\n"}, {".claude/CLAUDE.md": "Be brief.\n"}),
        ({".claude.json": SERVERS}, {".claude.json": SERVERS, ".zshrc": ""}),
        (MEMORY | {"mcp.json": SERVERS}, {"mcp.json": SERVERS}),
        (MEMORY | {"mcp.json": SERVERS}, MEMORY | {"mcp.json": SERVERS, ".mcp.json": SERVERS}),
        (
            {".claude/mcp/db.json": SERVERS},
            {".claude/mcp/db.json": SERVERS, "Makefile": "claude --mcp-config $(DB)"},
        ),
        ({".claude-code/skills/sort/SKILL.md": skill()}, {".claude/skills/sort/SKILL.md": skill()}),
    ],
    ids=min,
)
def test_a_file_that_is_passed_over(tmp_path, wrong, right):
    assert found_in(tmp_path / "wrong", wrong) == [("file-misplaced", "warning")]
    assert found_in(tmp_path / "right", right) == []


@pytest.mark.parametrize("page", ["README.md", "kit/README.md", "plugins/tag/PLUGIN.md"])
def test_install_steps_need_a_marketplace_at_the_root(tmp_path, page):
    assert found_in(tmp_path / "wrong", KIT | {page: STEPS}) == [("install-command", "warning")]
    assert found_in(tmp_path / "right", KIT | CATALOG | {page: STEPS}) == []
    assert found_in(tmp_path / "other", KIT | {page: STEPS.replace("tools", "catalog")}) == []


def test_the_page_of_a_category_is_left_alone(tmp_path):
    page = STEPS + "Soon: `/plugin install bundle@acme`\n"
    assert found_in(tmp_path, KIT | CATALOG | {"plugins/security/README.md": page}) == []
