"""A file in an odd place, or a step that fails, may be just what its author meant."""

import json

import pytest

from support.git import git
from support.linting import agent, faults, linter_at, marketplace, rules_in, skill
from support.sandbox import write

MANIFEST, CATALOG = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"
KIT = {MANIFEST: '{"name": "kit"}', "skills/sort/SKILL.md": skill()}
OFFERED = KIT | {CATALOG: marketplace({"name": "kit", "source": "./"})}
SERVERS = {
    ".mcp.json": json.dumps({"mcpServers": {"db": {"command": "db", "args": ["${CLAUDE_PLUGIN_ROOT}"]}}})
}


def manifest(**fields):
    return {MANIFEST: json.dumps({"name": "kit", **fields})}


@pytest.fixture
def hosted(project):
    git(project, "init")
    git(project, "remote", "add", "origin", "https://example.com/acme/kit.git")
    return project


@pytest.mark.parametrize(
    ("category", "readme", "severity"),
    [
        ("ideas", "A draft of a kit.", "info"),
        ("ideas", "Try `draft`.", "warning"),
        ("logs", "Try `sort`.", "info"),
        ("logs", "A kit.", "warning"),
    ],
)
def test_a_skill_that_the_list_leaves_out(project, category, readme, severity):
    files = {
        "skills/logs/sort/SKILL.md": skill(),
        f"skills/{category}/draft/SKILL.md": skill(),
        "README.md": readme,
    }
    write(project, files | manifest(skills=["./skills/logs/sort"]))
    found = [finding for finding in linter_at(project).check() if finding.rule == "file-misplaced"]
    assert [finding.severity for finding in found] == [severity]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (KIT | {"skills/tone.md": skill()}, ["file-misplaced"]),
        (KIT | {"skills/tone.md": skill(), "hooks/start": "cat $ROOT/skills/tone.md"}, []),
        (KIT | {"skills/overview.md": "# The skills"}, []),
        (KIT | {"skills/sort/older/SKILL.md": skill("model: 1")}, []),
        ({".claude/skills/a.md": skill(), ".claude/skills/b.md": "# B"}, ["file-misplaced"]),
        (manifest(skills=["./skills/tone.md"]) | {"skills/tone.md": skill()}, ["plugin-path"]),
        (manifest(commands="./commands") | {".claude-plugin/commands/go.md": skill()}, ["file-misplaced"]),
        ({"agents/a.md": agent("a", "tools: {allowed: [read]}"), "agents/b.md": skill("provider: own")}, []),
        ({".mcp.json": ""}, []),
        (KIT | SERVERS | {"CLAUDE.md": "Be brief."}, []),
        (
            KIT | SERVERS | {"CLAUDE.md": "Be brief.", "install.sh": 'cp "$FROM/.mcp.json" "$TO/.mcp.json"'},
            ["plugin-servers-in-project"],
        ),
        ({".claude/commands/go.md": "<<<<<<< a\nOne.\n=======\nTwo.\n>>>>>>> b\n" * 3}, ["merge-conflict"]),
        (OFFERED | {"README.md": "An unofficial kit.\n\n/plugin install kit@acme\n"}, ["install-command"]),
        (KIT | {"README.md": "- ❌ `claude plugin install ./kit`\n"}, []),
        (KIT | {"README.md": '> "Run `claude plugin install ./kit`", we once said.\n'}, []),
        (
            KIT | {"README.md": "git clone a/b ~/.claude/plugins/kit\n~/.claude/plugins/kit/bin/kit init\n"},
            [],
        ),
    ],
)
def test_one_finding_for_each_edit_that_is_needed(project, files, expected):
    assert rules_in(project, files) == expected


def test_a_flat_skill_is_not_mended_by_naming_its_folder(project):
    [found] = faults(project, manifest(skills=["./skills/tone.md"]) | {"skills/tone.md": skill()})
    assert not found.fix
    assert "`./skills/tone/SKILL.md`" in found.message


def test_a_marketplace_without_a_name_has_no_wrong_one(project):
    catalog = json.dumps({"owner": {"name": "A"}, "plugins": [{"name": "kit", "source": "./"}]})
    readme = "/plugin marketplace add acme/kit\n/plugin install kit@acme\n"
    assert rules_in(project, KIT | {CATALOG: catalog, "README.md": readme}) == ["marketplace-invalid"]


def test_an_unread_manifest_with_only_foreign_keys_loses_nothing(project):
    files = {CATALOG: marketplace({"name": "kit", "source": "./kit"}), "kit/SKILL.md": skill()}
    assert not rules_in(project, files | {"kit/plugin.json": '{"name": "kit", "entry": "SKILL.md"}'})


def test_links_that_each_user_makes(hosted):
    assert rules_in(hosted, {".claude/skills/logs/sort/SKILL.md": skill()}) == ["file-misplaced"]
    assert not rules_in(hosted, {".claude/.gitignore": "/skills/*\n!/skills/*/\n"})


@pytest.mark.parametrize(
    ("step", "is_empty"),
    [("marketplace add acme/kit", True), ("marketplace add acme/other", False), ('Set "statusLine".', False)],
)
def test_a_plugin_that_points_elsewhere(hosted, step, is_empty):
    readme = f"# Kit\n\n## Install\n\n{step}\n"
    files = {CATALOG: marketplace({"name": "kit", "source": "./kit"}), "kit/README.md": readme}
    assert ("plugin-empty" in rules_in(hosted, files)) == is_empty


def test_a_clone_without_a_plugin_at_its_root(hosted):
    readme = "git clone https://example.com/acme/kit.git\nclaude --plugin-dir ./kit\n"
    files = {"README.md": readme, ".claude-plugin/notes.txt": "", "src/skills/sort/SKILL.md": skill()}
    assert rules_in(hosted, files) == ["install-command"]
    assert not rules_in(hosted, manifest(skills="./src/skills"))


@pytest.mark.parametrize(("readme", "is_lost"), [("It rings by `bell.sh`.", True), ("It sorts.", False)])
def test_hooks_that_only_the_authors_get(project, readme, is_lost):
    hook = {"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR"/hooks/bell.sh'}
    settings = json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}})
    files = {".claude/settings.json": settings, "hooks/bell.sh": "true", "README.md": readme}
    assert ("plugin-leaves-out" in rules_in(project, OFFERED | files)) == is_lost
