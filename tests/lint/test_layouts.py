"""Repositories whose files are installed under other names, in other ways, or for other tools."""

import json

import pytest

from support.git import git
from support.hooks import command, on
from support.linting import agent, faults, markdown, marketplace, rules_in, skill

CUT = markdown("name: cook", "description: Reads #ops. Use when asked.")
MANIFEST, CATALOG = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"
KIT = {MANIFEST: '{"name": "kit"}'}
MEMORY = {"CLAUDE.md": "Be brief.\n"}
RUNS = skill(body="```\nbash ${CLAUDE_SKILL_DIR}/scripts/sort.sh\n```\n")
HOME = {"dot_claude/settings.json": '{"permissions": {}}', "dot_claude/skills/a/SKILL.md": RUNS}
INNER = HOME | {"dot_claude/skills/a/SKILL.md": skill(), "dot_claude/skills/kit/skills/b/SKILL.md": skill()}
CALLS = KIT | {
    "agents/cook.md": agent("cook"),
    "commands/go.md": skill(body='Use the Agent tool with `subagent_type: "cook"`.\n'),
}
COPIES = "```\ncp -r agents commands ~/.claude/\n```\n"
LISTS = {MANIFEST: '{"name": "kit", "commands": ["./commands/go.md"]}', "commands/step.md": skill()}
BARE = {"kit/plugin.json": '{"name": "kit"}', "kit/skills/a/SKILL.md": skill()}
SPLIT = {
    CATALOG: marketplace({"name": "part", "source": "./part"}),
    "part/skills/a/SKILL.md": skill(),
    "hooks/hooks.json": "{,}",
    **KIT,
}
VENDORED = {
    f"tools/kit/{MANIFEST}": '{"name": "kit", "repository": "https://example.com/acme/kit"}',
    "tools/kit/agents/cook.md": CUT,
}
OWN = {".claude/commands/go.md": skill()}
NEEDS = skill(body="```\npython3 scripts/sort.py\n```\n")
DENIES = '{"permissions": {"deny": ["Read(./.env)"]}}'
ADD = "/plugin marketplace add "
BUILT = {
    CATALOG: marketplace({"name": "kit", "source": "./kit"}),
    "kit/.mcp.json": '{"mcpServers": {"db": {"command": "${CLAUDE_PLUGIN_ROOT}/build/db"}}}',
}


def hooks(script):
    return json.dumps({"hooks": on("Stop", command(f"lint {script}"))})


def repository(folder):
    folder.mkdir()
    git(folder, "init", "-q")
    git(folder, "remote", "add", "origin", "https://example.com/acme/shop.git")
    return folder


# What both have, what only the quiet one has, and what only the one with a finding has.
CASES = {
    "attribute": (HOME, {"dot_claude/skills/a/exact_scripts/executable_sort.sh.tmpl": ""}, {}),
    "link": (HOME, {"dot_claude/skills/a/symlink_scripts": "../b/scripts"}, {}),
    "attribute outside dotfiles": (
        {},
        {"dot_claude/skills/a/SKILL.md": RUNS, "dot_claude/skills/a/scripts/executable_sort.sh": ""},
        {".claude/skills/a/SKILL.md": RUNS, ".claude/skills/a/scripts/executable_sort.sh": ""},
    ),
    "hidden manifest": (INNER, {"dot_claude/skills/kit/dot_claude-plugin/plugin.json": KIT[MANIFEST]}, {}),
    "one folder for two keys": (
        {"parts/a/SKILL.md": skill()},
        {MANIFEST: '{"name": "kit", "skills": "./parts", "commands": "./parts"}'},
        {MANIFEST: '{"name": "kit", "skills": "./gone", "commands": "./parts"}'},
    ),
    "tool's folder": ({}, {"pi/extensions/x/agents/a.md": CUT}, {"pie/extensions/x/agents/a.md": CUT}),
    "tool's dot-folder": ({}, {"dot-agents/skills/a/SKILL.md": CUT}, {"dot-files/skills/a/SKILL.md": CUT}),
    "linked dot-folder": ({"dot_agents/skills/a/SKILL.md": CUT}, {}, {"dot_claude/symlink_skills": "x"}),
    "tool names": (
        {},
        {"agents/a.md": agent("a", "tools: read, find, ls")},
        {"agents/a.md": agent("a", "tools: read, grep")},
    ),
    "command keys": ({}, {"commands/a.md": skill("agent: build")}, {"commands/a.md": skill("agent: Plan")}),
    "another catalog": (BARE, {".github/plugin/marketplace.json": "{}"}, {}),
    "another manifest": (BARE, {"kit/openclaw.plugin.json": "{}"}, {}),
    "no sign": (
        {"agents/a.md": CUT, "opencode.json": "{}"},
        {"README.md": "Agents."},
        {"README.md": "Agents, for Claude Code too."},
    ),
    "release": ({"kit/agents/a.md": agent("a")}, {"kit@1.2.0/agents/a.md": CUT}, {"kit-2/agents/a.md": CUT}),
    "version as a subject": (
        {"skills/lua/SKILL.md": markdown("description: Writes Lua. Use when asked to.")},
        {"skills/lua@5.4/SKILL.md": CUT},
        {"skills/lua-5.4/SKILL.md": CUT},
    ),
    "catalog for all tools": (
        {"skills/cook/SKILL.md": CUT, "GEMINI.md": "Be brief."},
        {"README.md": "Skills."},
        {"README.md": "npx skills add acme/shop"},
    ),
    "dot inside a word": (
        {},
        {"private_dot_x/skills/a/SKILL.md": RUNS, "private_dot_x/skills/a/scripts/create_sort.sh": ""},
        {"godot-x/skills/a/SKILL.md": RUNS, "godot-x/skills/a/scripts/create_sort.sh": ""},
    ),
    "wired under a longer name": (
        {".claude/hooks/hooks.json": hooks("a.py")},
        {".claude/settings.json": hooks("a.py")},
        {".claude/settings.json": hooks("data.py")},
    ),
    "vendored": (VENDORED, {".claude/settings.json": '{"enabledPlugins": {"kit@acme": true}}'}, {}),
    "split up": (SPLIT, {}, {"README.md": "claude --plugin-dir ."}),
    "collected": (OWN, {"research/other/agents/a.md": CUT}, {"research/agents/a.md": CUT}),
    "overlay": ({"starter/.claude/skills/a/SKILL.md": NEEDS}, {}, {"starter/main.py": ""}),
    "copied home": (CALLS, {"README.md": COPIES}, {"README.md": "Agents."}),
    "installer": (
        CALLS | {"install.sh": 'node copy.js "$HOME/.claude"'},
        {"README.md": "It puts the agents into `~/.claude`."},
        {"README.md": "It puts a status line into `~/.claude`."},
    ),
    "flat twin": ({".claude/skills/a.md": CUT}, {".claude/skills/a/SKILL.md": skill()}, {}),
    "step": (LISTS, {"commands/go.md": skill(body="Follow step.md.\n")}, {"commands/go.md": skill()}),
    "wired hooks": (
        {".claude/settings.json": hooks("a.py")},
        {".claude/hooks/hooks.json": hooks("a.py")},
        {".claude/hooks/hooks.json": hooks("b.py")},
    ),
    "case": (
        HOME | {"dot_claude/skills/a/SKILL.md": skill(), "dot_claude/skills/b/skill.md": skill()},
        {"Brewfile": ""},
        {},
    ),
    "imported anyway": (
        {"NOTES.md": "Notes.\n"},
        {".claude/CLAUDE.md": "See @NOTES.md below.\n\n@../NOTES.md\n"},
        {".claude/CLAUDE.md": "See @NOTES.md below.\n"},
    ),
    "served": (BUILT, {"README.md": ADD + "https://example.com/m.json"}, {"README.md": ADD + "acme/shop"}),
    "sample notes": ({}, {"examples/CLAUDE.md": "@STYLE.md\n"}, {"api/CLAUDE.md": "@STYLE.md\n"}),
    "empty notes": (OWN, {"claude.md": "\n"}, {"claude.md": "Be brief.\n"}),
    "notes at the top": ({"SKILL.md": "# Shop\n"}, {"README.md": "A shop."}, {"README.md": "A skill."}),
    "link to the notes": (
        {},
        {"skills/a/SKILL.md": skill(body="It is in [the notes](../../../CLAUDE.md).\n")},
        {"skills/a/SKILL.md": skill(body="It is in [the notes](../../NOTES.md).\n")},
    ),
    "legacy": ({}, {"legacy/agents/a.md": CUT}, {"agents/legacy/a.md": CUT}),
    "legacy as a category": (
        {"legacy/a/SKILL.md": CUT},
        {"skills/b/SKILL.md": skill()},
        {"web/b/SKILL.md": skill()},
    ),
    "legacy code": (MEMORY, {"backup/CLAUDE.md": "@STYLE.md\n"}, {"legacy/CLAUDE.md": "@STYLE.md\n"}),
    "rule on templates": (
        {},
        {"templates/CLAUDE.md": "@STYLE.md\n"},
        {".claude/rules/templates/a.md": "@STYLE.md\n"},
    ),
    "Codex's skills": (
        OWN,
        {".claude/skills/.system/a/SKILL.md": CUT},
        {".claude/skills/system/a/SKILL.md": CUT},
    ),
    "saved twice": (OWN, {".claude/settings 2.json": DENIES}, {".claude/setting.json": DENIES}),
    "own form": (MEMORY | {".agents/skills/a/SKILL.md": skill()}, {".claude/commands/a/go.md": skill()}, OWN),
}


@pytest.mark.parametrize(("both", "quiet", "loud"), CASES.values(), ids=CASES)
def test_only_the_twin_has_a_finding(tmp_path, both, quiet, loud):
    assert rules_in(repository(tmp_path / "quiet"), both | quiet) == []
    assert rules_in(repository(tmp_path / "loud"), both | loud)


def test_imports_that_miss_alike_give_one_finding(tmp_path):
    files = {"A.md": "A.\n", "B.md": "B.\n", ".claude/CLAUDE.md": "@A.md and @B.md\n"}
    assert rules_in(repository(tmp_path / "shop"), files) == ["import-not-found"]


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        ("kit", {CATALOG: marketplace({"name": "kit", "source": "./kit", "skills": ["./skills/a"]})}),
        ("notes", {"CLAUDE.md": "@notes/style.md\n"}),
        (".claude/skills/a/scripts", {".claude/skills/a/SKILL.md": RUNS}),
    ],
)
def test_what_lies_in_a_submodule_is_not_missing(tmp_path, folder, files):
    top = repository(tmp_path / "shop")
    (top / folder).mkdir(parents=True)
    assert faults(top, files)
    git(top, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},{folder}")
    assert rules_in(top) == []


def test_a_licence_for_the_marketplaces_own_plugins_marks_no_copy(project):
    files = {
        CATALOG: marketplace({"name": "part", "source": "./plugins/part"}),
        "plugins/LICENSE": "MIT",
        "plugins/part/skills/a/SKILL.md": skill(),
        f"plugins/kit/{MANIFEST}": KIT[MANIFEST],
        "plugins/kit/skills/b/SKILL.md": skill(),
    }
    assert rules_in(project, files) == ["plugin-unlisted"]


def test_a_listed_plugin_about_templates_is_no_template(project):
    files = {
        CATALOG: marketplace({"name": "pr-templates", "source": "./pr-templates"}),
        "pr-templates/skills/a/SKILL.md": skill(),
        f"pr-templates/{MANIFEST}": '{"name": "pr-templates"}',
        "pr-templates/README.md": "/plugin marketplace add ./\n/plugin install pr-templates@acmee\n",
    }
    assert rules_in(project, files) == ["install-command"]
