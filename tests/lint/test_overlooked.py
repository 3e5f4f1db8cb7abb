"""Files and steps around a project that Claude Code passes over, each with a correct twin."""

import json

import pytest

from support.git import git
from support.linting import faults, markdown, marketplace, skill
from support.sandbox import ON_WINDOWS, write

SERVERS = json.dumps({"mcpServers": {"db": {"command": "db-server"}}})
MEMORY = {"CLAUDE.md": "Be brief.\n"}
DESKTOP, FLAT = "claude_desktop_config.json", ".claude/skills/sort.md"
DENY = json.dumps({"permissions": {"deny": ["Read(./.env)"]}})
HOOKS = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}})
KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
PAGE = {".claude/skills/sort/references/keys.md": "# Keys\n"}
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
        (MEMORY | {DESKTOP: SERVERS}, MEMORY | {DESKTOP: SERVERS, "README.md": "For Claude Desktop."}),
        ({".claudeignore": ".env\n"}, {".claudeignore": "\ufeff# Nothing yet.\r\n"}),
        (
            {".claude-plugin/plugin.json": '{"name": "kit"}', ".claudeignore": "\ufeff.env\r\n"},
            {".claudeignore": ".env\n", ".claude/hooks/guard.sh": "grep -f .claudeignore"},
        ),
        ({".claude.md": "Be brief.\n"}, MEMORY | {".claude.md": "Notes.\n"}),
        ({"marketplace.json": marketplace()}, {"marketplace.json": '{"name": "shop", "plugins": []}'}),
        ({".claude_plugin/plugin.json": '{"name": "kit"}'}, {"plugin.json": '{"name": "kit"}'}),
        (
            {".claude-plugin/manifest.json": '{"name": "kit"}'},
            KIT | CATALOG | {".claude-plugin/manifest.json": '{"name": "kit"}'},
        ),
        ({".claude/config.json": DENY}, {".claude/config.json": DENY, ".claude/settings.json": DENY}),
        ({".claude.json": "// Ours.\n" + DENY}, {".claude/settings.example.json": DENY}),
        ({".claude/hooks/stop.json": HOOKS}, {".claude/hooks/stop.json": '{"hooks": {"lint": true}}'}),
        ({".claude/mcp-servers.json": SERVERS}, {".claude/mcp-config.json": SERVERS}),
        ({".claude-code/commands/go.md": "Go."}, {".claude-code/skills/a/notes.md": "Go."}),
        ({".claude/skills/sort/sort.md": "# Sort\n"}, {".claude/skills/sort/notes.md": "# Sort\n"}),
        ({FLAT: "# Sort\n"}, {FLAT: "# Sort\n", "CLAUDE.md": f"To sort, read {FLAT}."}),
        ({FLAT: "# Sort\n"}, {".claude/skills/PLANNED.md": "# Sort\n"}),
        (
            {".claude/RULES.md": "Be brief.\n"},
            {".claude/RULES.md": "Be brief.\n", ".claude/CLAUDE.md": "@RULES.md\n"},
        ),
        (PAGE, PAGE | {".claude/skills/tag/SKILL.md": skill(body="Read ../sort/references/keys.md.\n")}),
        (PAGE, PAGE | {".claude/skills/sort/SKILL.md": skill(body="Read references/keys.md.\n")}),
        (
            CATALOG | {"kit/plugin.json": '{"name": "kit", "version": "1.0.0"}', "kit/.mcp.json": SERVERS},
            CATALOG
            | {"kit/plugin.json": '{"name": "kit", "mcpServers": "./.mcp.json"}', "kit/.mcp.json": SERVERS},
        ),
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


def test_a_marketplace_below_the_root_cannot_be_added(tmp_path):
    files = KIT | {"kit/.claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./"})}
    assert found_in(tmp_path / "own", files | {"kit/README.md": STEPS}) == [("install-command", "warning")]
    assert found_in(tmp_path / "copy", files | {"kit/README.md": STEPS.replace("tools", "kit")}) == []


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ({"kit/hooks.json": HOOKS}, {"kit/hooks.json": "{}"}),
        (
            {"kit/.claude-plugin/mcp.json": SERVERS, "kit/.mcp.json": '{"mcpServers": {}}'},
            {"kit/.claude-plugin/mcp.json": SERVERS, "kit/.mcp.json": SERVERS},
        ),
    ],
)
def test_an_empty_file_is_neither_a_loss_nor_an_excuse(tmp_path, wrong, right):
    assert found_in(tmp_path / "wrong", KIT | wrong) == [("file-misplaced", "error")]
    assert found_in(tmp_path / "right", KIT | right) == []


@pytest.mark.parametrize("other", [{"kit/bin/sort": "Notes.\n"}, {"kit/package.json": '{"bin": "bin/sort"}'}])
def test_a_program_in_bin_needs_its_run_bit(project, other):
    def rules(more):
        write(project, KIT | {"kit/bin/sort": "#!/bin/sh\n", "kit/bin/shared.sh": "#!/bin/sh\n"} | more)
        for path in (project / "kit/bin").iterdir():
            path.chmod(0o644)
        return [finding.rule for finding in faults(project)]

    assert rules({}) == ([] if ON_WINDOWS else ["plugin-bin-not-executable"])
    assert rules(other) == []


def test_the_page_of_a_category_is_left_alone(tmp_path):
    page = STEPS + "Soon: `/plugin install bundle@acme`\n"
    assert found_in(tmp_path, KIT | CATALOG | {"plugins/security/README.md": page}) == []


def test_a_repository_may_be_named_after_its_only_plugin(tmp_path):
    page = {"README.md": STEPS.replace("tools", "kit")}
    assert found_in(tmp_path / "one", KIT | page) == [("install-command", "warning")]
    assert (
        found_in(tmp_path / "two", KIT | page | {"tag/.claude-plugin/plugin.json": '{"name": "tag"}'}) == []
    )


def test_a_page_that_installs_everything_from_another_name(tmp_path):
    plugins = KIT | {"tag/.claude-plugin/plugin.json": '{"name": "tag"}'}
    plugins[min(CATALOG)] = marketplace(*({"name": name, "source": f"./{name}"} for name in ("kit", "tag")))
    one = "/plugin marketplace add acme/shelf\n/plugin install kit@shelf\n"
    both = one + "/plugin install tag@shelf\n"
    assert found_in(tmp_path / "both", plugins | {"README.md": both}) == [("install-command", "warning")]
    assert found_in(tmp_path / "one", plugins | {"README.md": one}) == []
    assert found_in(tmp_path / "also", plugins | {"README.md": both + "/plugin install kit@acme\n"}) == []


@pytest.mark.parametrize(
    ("wrong", "excuse"),
    [
        (MEMORY | {".agents/skills/a/SKILL.md": skill()}, {"CLAUDE.md": "Read .agents/skills/ first."}),
        (MEMORY | {".agents/skills/a/SKILL.md": skill()}, {".gitignore": ".claude/skills/\n"}),
        (MEMORY | {".agents/skills/a/SKILL.md": skill()}, {"skills-lock.json": "{}"}),
        (
            {".claude/settings.json": "{}", ".github/skills/a/SKILL.md": skill()},
            {".claude/skills/b/SKILL.md": skill()},
        ),
        (MEMORY | {"skills/a/SKILL.md": skill(), "go.mod": ""}, {"README.md": "Copy our skill."}),
    ],
)
def test_skills_that_a_project_keeps_elsewhere(tmp_path, wrong, excuse):
    assert found_in(tmp_path / "wrong", wrong) == [("skills-unread", "warning")]
    assert found_in(tmp_path / "right", wrong | excuse) == []


@pytest.mark.parametrize(("linked", "lacks"), [("abc", None), ("ab", "`c`"), ("a", None)])
def test_a_skill_whose_link_was_forgotten(project, linked, lacks):
    (project / ".claude/skills").mkdir(parents=True)
    for name in linked:
        (project / ".claude/skills" / name).symlink_to(f"../../.agents/skills/{name}")
    files = {f".agents/skills/{name}/SKILL.md": markdown(f"description: Does {name}.") for name in "abc"}
    assert [lacks in finding.message for finding in faults(project, files)] == ([True] if lacks else [])


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("/plugin install acme@tag", STEPS + "/plugin install tag@acme"),
        ("/plugin install kit", "/plugin install tag"),
        ("Run `claude plugins link ./kit`.", "A claude plugin link is below. Or `superclaude plugin link`."),
        (
            'Add to `~/.claude/settings.json`:\n```json\n{"plugins": ["/opt/kit"]}\n```',
            'Leave `.claude/settings.json`, and add to `opencode.json`:\n```json\n{"plugins": ["kit"]}\n```',
        ),
        ("claude --plugin ./kit", "claude --plugin-dir ./kit"),
        (
            "\ufeff/plugin marketplace add github:acme/tools\r\n",
            "/plugin marketplace add git@github.com:acme/tools.git",
        ),
        ("/plugin marketplace add acme/tools/kit", "/plugin marketplace add path/to/tools"),
        (
            "/plugin marketplace add https://github.com/acme/tools/tree/main",
            "/plugin marketplace add acme/tools#main",
        ),
        (
            "$ cp -r kit ~/.claude/plugins/",
            "cp -r kit ~/.claude/plugins/\nclaude --plugin-dir ~/.claude/plugins/kit",
        ),
    ],
)
def test_a_step_that_cannot_work(tmp_path, wrong, right):
    files = KIT | {min(CATALOG): marketplace({"name": "tag", "source": "./kit"})}
    assert found_in(tmp_path / "wrong", files | {"README.md": wrong}) == [("install-command", "warning")]
    assert found_in(tmp_path / "right", files | {"README.md": right}) == []


def test_a_plugin_may_have_its_marketplaces_name(tmp_path):
    files = KIT | {min(CATALOG): marketplace({"name": "acme", "source": "./kit"})}
    assert found_in(tmp_path, files | {"README.md": STEPS + "/plugin install acme@acme"}) == []
