"""Hooks, servers and permission rules: one cause is one finding, and what costs nothing is no warning."""

import pytest

from skillhone.claude.setup.decisions.decide import decide
from skillhone.claude.setup.decisions.policy import Call, Policy, Rules
from support.hooks import PLUGIN, SETTINGS, as_files, command, on
from support.linting import faults


def rules_for(project, settings, more=None):
    return [finding.rule for finding in faults(project, as_files({SETTINGS: settings} | (more or {})))]


def test_rules_that_are_dead_for_one_reason_are_one_finding(project):
    deny = ["Bash(vi :*)", "Bash(sed :*)", "Write(a)", "Write(b)"]
    assert rules_for(project, {"permissions": {"deny": deny}}) == ["permission-dead-rule"] * 2


@pytest.mark.parametrize(
    "permissions",
    [
        {"deny": ["edit(.env)", "Read(.env)"]},
        {"allow": ["Read(*.{py,md})"]},
        {"allow": ["Read(/opt/notes/**)"], "additionalDirectories": ["/opt/notes"]},
        {"allow": ["Bash(npm run test:* --watch)", "Bash(lsof -ti:8080)"]},
    ],
)
def test_a_rule_that_loses_nothing_is_no_warning(project, permissions):
    assert rules_for(project, {"permissions": permissions}) == []


@pytest.mark.parametrize("rule", ["Bash(git push:*main*)", "Bash(git add:.*)"])
def test_a_colon_after_a_subcommand_is_plain_text(project, rule):
    assert rules_for(project, {"permissions": {"deny": [rule]}}) == ["permission-dead-rule"]


@pytest.mark.parametrize(
    ("tools", "found"), [("Write(docs/**)", 1), ("Write(docs/**), Edit(docs/**)", 0), ("Glob(*.md)", 0)]
)
def test_a_dead_entry_of_allowed_tools_counts_only_if_something_is_lost(project, tools, found):
    text = f"---\ndescription: Writes docs. Use when asked for docs.\nallowed-tools: {tools}\n---\nWrite.\n"
    assert len(faults(project, {".claude/skills/docs/SKILL.md": text})) == found


@pytest.mark.parametrize(("other", "found"), [("Edit", []), ("Bash", ["hook-matcher-dead"])])
def test_a_group_for_a_retired_tool_is_harmless_beside_its_successor(project, other, found):
    groups = [{"matcher": matcher, "hooks": [command("make")]} for matcher in ("MultiEdit", other)]
    assert rules_for(project, {"hooks": {"PreToolUse": groups}}) == found


@pytest.mark.parametrize(
    ("line", "rule"),
    [('"$CLAUDE_PROJECT_DIR/gone.sh"', "hook-script-missing"), ("sh tools/check.sh", "hook-relative-script")],
)
def test_one_fault_on_several_events_is_one_finding(project, line, rule):
    hooks = on("Stop", command(line)) | on("PreToolUse", command(line))
    assert rules_for(project, {"hooks": hooks}, {"tools/check.sh": "make"}) == [rule]


@pytest.mark.parametrize(("event", "found"), [("SessionStart", []), ("Stop", ["hook-ignored-key"])])
def test_once_is_missed_only_on_an_event_that_repeats(project, event, found):
    assert rules_for(project, {"hooks": on(event, command("make", once=True))}) == found


def test_a_marketplace_needs_an_object_as_its_source(project):
    offered = {"acme": {"source": "github", "repo": "acme/plugins"}}
    assert rules_for(project, {"extraKnownMarketplaces": offered}) == ["settings-invalid-value"]


def test_a_default_replaces_the_root_before_a_servers_shell_sees_it(project):
    server = {"command": "sh", "args": ["-c", 'cd "${CLAUDE_PLUGIN_ROOT:-$PWD}"; exec node "$MAIN"']}
    findings = faults(project, as_files({**PLUGIN, ".mcp.json": {"mcpServers": {"db": server}}}))
    assert [finding.rule for finding in findings] == ["server-variable"]


ROOT = "${CLAUDE_PLUGIN_ROOT}"


@pytest.mark.parametrize(
    ("words", "more", "found"),
    [
        (["bash", "-c", "export A=1; exec node main.js"], {}, 1),
        (["bash", "-c", f'cd "{ROOT}" && exec node main.js'], {}, 0),
        (["bash", "-c", f'cd "{ROOT}" && exec node gone.js'], {}, 1),
        (["bash", "-c", f'cd "{ROOT}" && make && exec node gone.js'], {}, 0),
        (["node", "dist/server.js"], {}, 1),
        (["node", "dist/other.js"], {}, 0),
        (["uv", "run", "notes"], {}, 1),
        (["uv", "run", "--project", ROOT, "notes"], {}, 0),
        (["npm", "start"], {"cwd": ROOT}, 1),
        (["npm", "start", "--prefix", ROOT], {"cwd": ROOT}, 0),
        (["npx", "tsx", f"{ROOT}/src/server.ts"], {}, 1),
    ],
)
def test_a_plugins_server_is_followed_to_its_code(project, words, more, found):
    server = {"command": words[0], "args": words[1:], **more}
    code = {"main.js": "", "src/server.ts": "import {z} from 'zod';"}
    code["pyproject.toml"] = '[project.scripts]\nnotes = "notes:main"\n'
    findings = faults(project, as_files({**PLUGIN, ".mcp.json": {"mcpServers": {"db": server}}, **code}))
    assert [finding.rule for finding in findings] == ["server-command"] * found


def test_a_reason_names_the_home_folder_as_it_is_typed(project, home):
    policy = Policy(Rules([]), str(project), str(home))
    assert "`~/notes.md`" in decide(policy, Call("Read", {"file_path": str(home / "notes.md")})).reason
