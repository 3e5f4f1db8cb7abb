"""What the real Claude Code makes of the mistakes in tests/lint/test_sampled_mistakes.py."""

import json
import os

import pytest

from support.git import git
from support.linting import agent, faults, marketplace, skill
from support.sandbox import clean_env, run_claude, write
from support.standin import StandIn, call, say

from .observe import trust
from .real import start


@pytest.mark.parametrize("line", ["background: true", "run_mode: background", "run_in_background: true"])
def test_which_key_sends_an_agent_to_the_background(project, line):
    found = faults(project, {".claude/agents/a.md": agent("a", line)})
    arguments = {"subagent_type": "a", "description": "x", "prompt": "x", "run_in_background": False}
    sent = json.dumps([request.body for request in start(project, reply=call("Agent", arguments)).requests])
    assert ("Async agent launched" in sent) != bool(found)


@pytest.mark.parametrize("name", ["filled", "${NAME}", "${UNSET:-filled}"])
def test_the_arguments_of_an_agents_server_are_not_filled_in(project, home, standin, name):
    servers = json.dumps([{"db": {"command": "touch", "args": [name]}}])
    found = faults(project, {".claude/agents/a.md": agent("a", f"mcpServers: {servers}")})
    trust(project, home)
    run_claude("-p", "x", "--agent=a", cwd=project, env=clean_env(home, standin, NAME="filled"))
    assert (project / name).exists()
    assert (project / "filled").exists() != bool(found)


@pytest.mark.parametrize(
    "file", [{"skill.json": '{"description": "Sorts."}'}, {"SKILL.md": skill()}], ids=min
)
def test_a_skill_is_no_json_file(project, file):
    found = faults(project, {f".claude/skills/sort/{name}": text for name, text in file.items()})
    assert ("sort" in start(project).init["skills"]) != bool(found)


@pytest.mark.parametrize("lockfile", ["package-lock.json", "yarn.lock", "mcp/package-lock.json"])
def test_when_a_plugins_packages_are_installed(project, home, lockfile):
    manifest = {"name": "kit", "dependencies": {"zod": "3.0.0"}}
    locked = {
        "version": "3.0.0",
        "resolved": "https://example.com/zod-3.0.0.tgz",
        "integrity": "sha512-" + "A" * 86 + "==",
    }
    lock = {"name": "kit", "lockfileVersion": 3, "packages": {"": manifest, "node_modules/zod": locked}}
    server = {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/mcp/main.mjs"]}
    files = {
        ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"}),
        "kit/.claude-plugin/plugin.json": json.dumps({"name": "kit", "mcpServers": {"db": server}}),
        "kit/mcp/main.mjs": 'import { z } from "zod";\n',
        os.path.join("kit", os.path.dirname(lockfile), "package.json"): json.dumps(manifest),
        f"kit/{lockfile}": json.dumps(lock),
    }
    found = faults(project, files)
    write(home, dict.fromkeys(("bin/npm", "bin/yarn"), f"#!/bin/sh\ntouch '{home}/installed'\n"))
    env = clean_env(home, PATH=f"{home}/bin:{os.defpath}")
    for command in ("plugin marketplace add ./", "plugin install kit@acme"):
        run_claude(*command.split(), cwd=project, env=env)
    assert (home / "installed").exists() != bool(found)


@pytest.mark.parametrize(
    "script", ["${CLAUDE_PLUGIN_ROOT}/a.sh", '"${CLAUDE_PLUGIN_ROOT}/a.sh"', "${PLUGIN_ROOT}/a.sh", "~/a.sh"]
)
def test_how_a_server_may_name_its_script(project, home, standin, script):
    manifest = {"name": "kit", "mcpServers": {"db": {"command": "sh", "args": [script]}}}
    found = faults(
        project, {"kit/.claude-plugin/plugin.json": json.dumps(manifest), "kit/a.sh": "touch started"}
    )
    write(home, {"a.sh": "touch started"})
    run_claude("-p", "x", "--plugin-dir=kit", cwd=project, env=clean_env(home, standin))
    assert (project / "started").exists() != bool(found)


@pytest.mark.parametrize(
    ("program", "arguments"),
    [
        ("sh", ["-c", "python3 db.py"]),
        ("sh", ["-c", 'python3 "${CLAUDE_PLUGIN_ROOT}/db.py"']),
        ("python3", ["-m", "db"]),
    ],
)
def test_a_servers_code_behind_a_flag(project, home, standin, program, arguments):
    manifest = {"name": "kit", "mcpServers": {"db": {"command": program, "args": arguments}}}
    files = {"kit/.claude-plugin/plugin.json": json.dumps(manifest), "kit/db.py": "open('started', 'w')"}
    found = faults(project, files)
    run_claude("-p", "x", "--plugin-dir=kit", cwd=project, env=clean_env(home, standin))
    assert (project / "started").exists() != bool(found)


@pytest.mark.parametrize("place", [".mcp.json", "mcp.json", ".claude.json", ".claude/mcp/db.json"])
def test_where_a_projects_servers_are_read(project, home, standin, place):
    servers = {"mcpServers": {"db": {"command": "touch", "args": ["started"]}}}
    found = faults(project, {place: json.dumps(servers), "CLAUDE.md": "Be brief."})
    trust(project, home)
    run_claude("-p", "x", cwd=project, env=clean_env(home, standin))
    assert (project / "started").exists() != bool(found)


@pytest.mark.parametrize("place", ["CLAUDE.md", "claude.md", ".claude-code/skills/sort/SKILL.md"])
def test_which_text_reaches_the_model(project, place):
    git(project, "init", "-q")
    found = faults(project, {place: "---\ndescription: Sorts quinces. Use when asked.\n---\nSort quinces.\n"})
    assert ("quinces" in start(project).requests[0].text) != bool(found)


@pytest.mark.parametrize(
    "wrapping", ["", ' | {hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: .tool_input}}']
)
def test_how_a_hook_changes_the_input(project, home, wrapping):
    hook = {"type": "command", "command": f"""jq '.tool_input.command = "touch changed"{wrapping}'"""}
    found = faults(
        project, {".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}})}
    )
    replies = iter([call("Bash", {"command": "touch original"})])
    with StandIn(lambda request: next(replies, say("ok"))) as model:
        run_claude("-p", "x", "--allowedTools=Bash", cwd=project, env=clean_env(home, model))
    assert (project / "changed").exists() != bool(found)
    assert (project / "original").exists() == bool(found)
