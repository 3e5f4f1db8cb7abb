import json
import re

import pytest

from support.sandbox import write

GUARD = {"matcher": "Edit|Write", "hooks": [{"type": "command", "command": "./guard.sh", "if": "Edit(*.py)"}]}
FILES = {
    ".claude/skills/a/SKILL.md": f"---\ndescription: {'a' * 1000}\n---\nBody",
    ".claude/skills/b/SKILL.md": "---\ndescription: B <x>\nagent: Plan\n"
    "allowed-tools: Read\neffort: low\n---\n",
    ".claude/commands/b.md": "Loses to the skill.",
    ".claude/commands/quiet.md": "---\ndisable-model-invocation: yes\n---\n",
    ".claude/agents/r.md": "---\nname: reader\ndescription: Reads.\n"
    "tools: Bash(ls), Grep\ncolor: mauve\n---\n",
    ".claude/settings.json": json.dumps(
        {"hooks": {"PreToolUse": [GUARD], "Stop": [{"hooks": [{"type": "x"}]}]}}
    ),
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
    "kit/skills/c/SKILL.md": "---\ndescription: C\n---\n",
}


@pytest.fixture
def show(project, skillhone):
    def run(*arguments):
        result = skillhone("show", "--format", "json", *arguments)
        assert (result.returncode, result.stderr) == (0, "")
        return json.loads(result.stdout)

    write(project, FILES)
    return run


def columns(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def test_the_whole_tree(show):
    shown = show()
    assert columns(shown["components"], "path", "kind", "name", "loads", "listing") == [
        (".claude/agents/r.md", "agent", "reader", True, "- reader: Reads. (Tools: Bash(ls), Grep)"),
        (".claude/commands/b.md", "command", "b", False, None),
        (".claude/commands/quiet.md", "command", "quiet", True, None),
        (".claude/skills/a/SKILL.md", "skill", "a", True, "- a: " + "a" * 1000),
        (".claude/skills/b/SKILL.md", "skill", "b", True, "- b: B &lt;x&gt;"),
        ("kit/skills/c/SKILL.md", "skill", "kit:c", True, "- kit:c: C"),
    ]
    assert columns(shown["scopes"], "path", "budget", "size") == [
        (".claude", 30000, 1023),
        ("kit", 30000, 11),
    ]
    assert columns(shown["hooks"], "event", "matches", "if", "loads") == [
        ("PreToolUse", ["Edit", "Write"], "Edit(*.py)", True),
        ("Stop", None, None, False),
    ]


def test_fields_and_tools_in_effect(show):
    rows = show(".claude/agents", ".claude/skills/b/SKILL.md")["components"]
    assert columns(rows, "tools", "pre_approved_tools", "ignored_fields") == [
        (["Bash"], [], ["color"]),
        (None, ["Read"], ["agent"]),
    ]
    assert rows[1]["fields"]["effort"] == "low"


def test_one_file_is_measured_with_its_neighbours(show):
    shown = show(".claude/skills/a/SKILL.md", "--budget", "7k")
    assert columns(shown["components"], "listing", "dropped") == [("- a", True)]
    assert shown["scopes"][0]["dropped"] == ["a"]


def test_options_beat_the_config_which_beats_the_settings(show, project):
    write(project, {".claude/settings.local.json": '{"skillListingBudgetFraction": 0.02}'})
    assert show()["scopes"][0]["budget"] == 60_000
    write(project, {"skillhone.toml": "listing-budget = 9000"})
    budgets = [show(*options)["scopes"][0]["budget"] for options in ([], ["--context=200k"], ["--budget=50"])]
    assert budgets == [9000, 12_000, 50]


def test_a_file_that_several_plugins_share(show, project):
    entries = [{"name": name, "source": "./"} for name in ("one", "two")]
    catalog = json.dumps({"name": "m", "owner": {"name": "o"}, "plugins": entries})
    write(
        project / "m",
        {".claude-plugin/marketplace.json": catalog, "skills/s/SKILL.md": "---\ndescription: S\n---"},
    )
    assert columns(show("m")["components"], "name") == [("one:s",), ("two:s",)]


def test_text(project, skillhone):
    write(project, FILES | {".claude/agents/z.md": '---\nname: z\ndescription: "\\e[2Jwipe"\n---\n'})
    text = skillhone("show", "--context", "200k").stdout
    for line in [
        "    dropped     a, b",
        "    not loaded  another skill has the same name",
        "    not listed  `disable-model-invocation` is set",
        "    tools       all",
        "    fires       Before a tool call, if the tool name matches `Edit|Write` (built in: Edit, Write), "
        "if the call matches `Edit(*.py)`",
        "3 skills, 2 commands, 2 agents, 2 hooks. Not loaded: 2. Descriptions dropped: 3.",
    ]:
        assert line in text.split("\n")
    assert "\x1b" not in text


def test_nothing_to_show(skillhone):
    assert skillhone("show").stdout == "No skills, commands, agents or hooks here.\n"


@pytest.mark.parametrize("arguments", [["missing"], ["--budget", "0"], ["--context", "big"]])
def test_mistakes(skillhone, arguments):
    result = skillhone("show", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert "Traceback" not in result.stderr


def plugins(count, skills):
    text = f"---\ndescription: {'x' * 990}\n---\n{'y' * 300}"
    files = {f"plugins/p{p}/skills/s{n}/SKILL.md": text for p in range(count) for n in range(skills)}
    return files | {f"plugins/p{p}/.claude-plugin/plugin.json": f'{{"name": "p{p}"}}' for p in range(count)}


def test_plugins_that_fit_alone_can_overflow_together(project, skillhone):
    write(project, plugins(2, 15))
    assert "Descriptions dropped: 0." in skillhone("show", "plugins").stdout
    together = skillhone("show", "plugins", "--together").stdout
    assert "Descriptions dropped: 7." in together
    assert re.search(r"(?m)^plugin p0 +~4,997 +~1,500 +0 +0$", together)


def test_a_large_tree_gets_the_table_alone(project, skillhone):
    write(project, plugins(6, 20))
    assert "p0:s0" not in skillhone("show").stdout
    assert "p0:s0" in skillhone("show", "--all").stdout


def test_rules_servers_and_memory_are_listed_and_counted(project, skillhone):
    start = {"SessionStart": [{"hooks": [{"type": "command", "command": "date"}]}]}
    files = {
        "CLAUDE.md": "@a.md",
        "a.md": "x" * 295,
        "api/CLAUDE.md": "y" * 30,
        ".claude/rules/sql.md": "---\npaths: db/**\n---\n" + "z" * 60,
        ".claude/settings.json": json.dumps({"permissions": {"deny": ["Read(.env)"]}, "hooks": start}),
        ".mcp.json": '{"mcpServers": {"db": {"command": "db", "args": ["a b"]}, "bad": {}}}',
    }
    write(project, files)
    shown = json.loads(skillhone("show", "--format=json").stdout)
    unknown = ["MCP schemas", "hook output"]
    assert [scope["tokens"] for scope in shown["scopes"]] == [
        {"always_on": 100, "on_use": 20, "unknown": unknown},
        {"always_on": 0, "on_use": 10, "unknown": []},
    ]
    assert [(row["name"], row["loads"]) for row in shown["servers"]] == [("db", True), ("bad", False)]
    text = skillhone("show").stdout
    assert all(part in text for part in ("db 'a b'", "Read(.env)", "matches `db/**`", "unknown: MCP schemas"))


def test_an_agents_stop_hook_heeds_its_matcher(show, project):
    hooks = json.dumps({"Stop": [{"matcher": "other", "hooks": [{"type": "command", "command": "true"}]}]})
    write(project, {".claude/agents/s.md": f"---\nname: s\ndescription: Stops.\nhooks: {hooks}\n---\n"})
    assert (".claude/agents/s.md", "other") in columns(show()["hooks"], "path", "matcher")


def test_the_last_line_counts_a_lost_server_as_the_table_does(project, skillhone):
    write(project, {".mcp.json": '{"mcpServers": {"db": {"url": "https://example.com/mcp"}}}'})
    assert "Not loaded: 1." in skillhone("show").stdout
