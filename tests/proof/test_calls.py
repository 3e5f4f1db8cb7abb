"""Names, commands and settings that we say fail, in the real Claude Code."""

import json

import pytest

from support.linting import agent, faults, markdown, marketplace, rules_in, skill
from support.sandbox import clean_env, run_claude, write
from support.standin import Reply, call

from .observe import observe, trust
from .real import start

KIT = {
    "ops/.claude-plugin/plugin.json": '{"name": "kit"}',
    "ops/skills/plain/SKILL.md": markdown("description: Plain. Use it."),
    "ops/skills/named/SKILL.md": markdown("name: named", "description: Named. Use it."),
    "ops/skills/manual/SKILL.md": markdown("description: Manual.", "disable-model-invocation: true"),
    "ops/agents/judge.md": agent("judge"),
    "ops/agents/sub/deep.md": markdown("name: deep", "description: Deep. Use it."),
}
COMMAND = "ops/commands/go.md"
SETTINGS = ".claude/settings.json"


def refused(project, tool, inputs):
    blocks = [call(tool, arguments).blocks[0] for arguments in inputs]
    messages = start(project, "--plugin-dir=ops", reply=Reply(blocks)).requests[-1].body["messages"]
    sent = [
        block for message in messages if isinstance(message["content"], list) for block in message["content"]
    ]
    errors = {block["tool_use_id"] for block in sent if block.get("is_error")}
    return [block["id"] in errors for block in blocks]


def reported(project, texts):
    return [bool(faults(project, {COMMAND: markdown("description: Go.", body=text)})) for text in texts]


def test_which_names_the_skill_tool_takes(project):
    names = ["kit:plain", "plain", "named", "ops:plain", "kit:manual", "kit:judge"]
    real = refused(write(project, KIT), "Skill", [{"skill": name} for name in names])
    assert real == reported(project, [f"Skill({name})" for name in names])
    assert set(real) == {True, False}


def test_which_names_the_agent_tool_takes(project):
    names = [
        "kit:judge",
        "judge",
        "ops:judge",
        "KIT:Judge",
        "kit:deep",
        "kit:sub:deep",
        "explore",
        "kit:plain",
    ]
    inputs = [
        {"subagent_type": name, "description": "x", "prompt": "x", "run_in_background": False}
        for name in names
    ]
    real = refused(write(project, KIT), "Agent", inputs)
    assert real == reported(project, [f'subagent_type: "{name}"' for name in names])
    assert set(real) == {True, False}


@pytest.mark.parametrize("name", ["lead", "Lead", "file"])
def test_which_name_selects_the_main_agent(project, name):
    files = {".claude/agents/file.md": agent("lead", body="MARK"), SETTINGS: json.dumps({"agent": name})}
    is_reported = bool(faults(project, files))
    assert ("MARK" in json.dumps(start(project).requests[0].body)) != is_reported


def test_an_override_does_not_reach_a_plugin(project):
    settings = {"skillOverrides": {"kit:plain": "off"}, "enabledPlugins": {"kit@acme": True}}
    assert rules_in(project, KIT | {SETTINGS: json.dumps(settings)}) == ["override-not-found"]
    assert any(line.startswith("- kit:plain") for line in start(project, "--plugin-dir=ops").skill_lines)


def test_which_install_commands_work(project, home):
    write(
        project, KIT | {".claude-plugin/marketplace.json": marketplace({"name": "entry", "source": "./ops"})}
    )
    commands = [
        "marketplace add .",
        "marketplace add ./",
        "add entry@acme",
        "install ./ops",
        "install jo/entry",
    ]
    commands += [
        f"install {name}" for name in ("ops@acme", "entry@Acme", "entry@jo/acme", "entry@acme", "entry")
    ]
    for command in commands:
        fails = run_claude("plugin", *command.split(), cwd=project, env=clean_env(home)).returncode != 0
        # Claude Code has had the marketplace since the second command.
        page = f"`claude plugin marketplace add ./`\n\n`claude plugin {command}`"
        assert fails == bool(faults(project, {"README.md": page})), command


@pytest.mark.parametrize(
    "command",
    ["ls none* 2>/dev/null", "ls none* 2>/dev/null || true", "which none", "test -f none && echo y",
     "grep none /dev/null 2>/dev/null", "find none 2>/dev/null"],
)  # fmt: skip
def test_which_failures_abort_a_skill(project, home, standin, command):
    found = faults(project, {".claude/commands/go.md": markdown("allowed-tools: Bash", body=f"!`{command}`")})
    run_claude("-p", "/go", cwd=project, env=clean_env(home, standin))
    assert bool(standin.requests) != bool(found)


def test_a_plugins_command_aborts_without_a_file_that_it_reads(project, home, standin):
    files = KIT | {
        COMMAND: markdown("description: Go.", "allowed-tools: Bash", body="!`grep a package.json setup.py`")
    }
    assert rules_in(project, files) == ["shell-may-fail"]
    run_claude("-p", "/kit:go", "--plugin-dir=ops", cwd=project, env=clean_env(home, standin))
    assert not standin.requests


def test_invisible_characters_reach_the_model(project):
    hidden = "\U000e0068\U000e0069"
    assert rules_in(project, {"CLAUDE.md": f"Be brief.{hidden}"}) == ["hidden-text"]
    assert hidden in start(project).requests[0].text


def test_a_page_is_read_with_its_variables_unfilled(project):
    page = "```sh\nsh ${CLAUDE_SKILL_DIR}/a.sh\n```"
    files = {"SKILL.md": skill(body="Read steps.md."), "steps.md": page, "a.sh": "date"}
    assert rules_in(project, {f".claude/skills/a/{name}": text for name, text in files.items()}) == [
        "page-reference"
    ]
    read = call("Read", {"file_path": str(project / ".claude/skills/a/steps.md")})
    session = start(project, reply=Reply([*call("Skill", {"skill": "a"}).blocks, *read.blocks]))
    assert "sh ${CLAUDE_SKILL_DIR}/a.sh" in json.dumps(session.requests[-1].body)


def test_allow_rules_without_effect(project, home):
    rules = ["Edit(**)", "Edit(!vendor/**)", "Edit(.claude/**)"]
    found = rules_in(project, {SETTINGS: json.dumps({"permissions": {"allow": rules}})})
    assert found == ["permission-no-effect"] * 2
    calls = [
        ("Write", {"file_path": str(project / path), "content": ""}) for path in ("vendor/a", ".claude/a")
    ]
    assert [seen.decision for seen in observe(project, calls, home=home)] == ["allow", "ask"]


def test_a_plugin_cannot_deny_a_tool(project):
    files = KIT | {"ops/settings.json": '{"permissions": {"deny": ["Write"]}}'}
    assert rules_in(project, files) == ["plugin-settings-ignored"]
    assert "Write" in start(project, "--plugin-dir=ops").init["tools"]


@pytest.mark.parametrize("script", ["#!/bin/sh\ntouch ran\necho key\n", "touch ran\necho key\n"])
def test_a_setting_runs_its_script_only_with_the_run_bit(project, home, standin, script):
    found = faults(project, {".claude/key.sh": script, SETTINGS: '{"apiKeyHelper": ".claude/key.sh"}'})
    trust(project, home)
    run_claude("-p", "x", cwd=project, env=clean_env(home, standin))
    assert (project / "ran").exists() != bool(found)


TOUCH = {"command": "touch", "args": ["started"]}


@pytest.mark.parametrize("servers", [[{"db": TOUCH}], {"db": TOUCH}, [{"name": "db", **TOUCH}]], ids=str)
def test_which_of_an_agents_servers_start(project, home, standin, servers):
    found = faults(project, {".claude/agents/a.md": agent("a", f"mcpServers: {json.dumps(servers)}")})
    trust(project, home)
    run_claude("-p", "x", "--agent=a", cwd=project, env=clean_env(home, standin))
    assert (project / "started").exists() != bool(found)


@pytest.mark.parametrize("manifest", [{}, {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}], ids=len)
def test_an_entrys_servers_count_only_without_a_manifest(project, home, manifest):
    catalog = marketplace({"name": "kit", "source": "./kit", "mcpServers": {"db": {"command": "true"}}})
    found = faults(project, manifest | {".claude-plugin/marketplace.json": catalog, "kit/notes": ""})
    for command in ("plugin marketplace add ./", "plugin install kit@acme", "mcp list"):
        done = run_claude(*command.split(), cwd=project, env=clean_env(home))
    assert ("plugin:kit:db" in done.stdout) != bool(found)


@pytest.mark.parametrize(
    "files",
    [
        {"a.js": "export const meta = { name: 'a', description: 'A.' }"},
        {"a.js": "export const meta = { name: 'a' }"},
        {"a.js": "const x = 1\nexport const meta = { name: 'a', description: 'A.' }"},
        {"a.mjs": "export const meta = { name: 'a', description: 'A.' }"},
        {"deep/a.js": "export const meta = { name: 'a', description: 'A.' }"},
    ],
    ids=str,
)
def test_a_workflow_that_does_not_load_is_reported(project, files):
    found = faults(project, KIT | {f"ops/workflows/{name}": text for name, text in files.items()})
    lines = start(project, "--plugin-dir=ops").skill_lines
    assert any(line.startswith("- kit:a:") for line in lines) != bool(found)


@pytest.mark.parametrize("listed", [["./"], ["./", "./below"]], ids=len)
def test_a_folders_own_skill_hides_those_below(project, listed):
    manifest = {"kit/.claude-plugin/plugin.json": json.dumps({"name": "kit", "skills": listed})}
    found = faults(
        project, manifest | {"kit/SKILL.md": skill(), "kit/below/SKILL.md": markdown("description: B.")}
    )
    assert ("kit:below" in start(project, "--plugin-dir=kit").init["skills"]) != bool(found)


@pytest.mark.parametrize("fields", [[], ["disable-model-invocation: true"]], ids=len)
def test_whether_claude_gets_a_skill_that_has_a_commands_name(project, fields):
    files = {
        COMMAND: markdown("description: Go.", *fields, body="Invoke the `go` skill."),
        "ops/skills/go/SKILL.md": skill(body="MARK"),
    }
    found = faults(project, KIT | files)
    session = start(project, "--plugin-dir=ops", reply=call("Skill", {"skill": "kit:go"}))
    assert ("MARK" in json.dumps(session.requests[-1].body)) != bool(found)
