"""What the real Claude Code makes of the mistakes in tests/lint/test_sampled_mistakes.py."""

import json

import pytest

from support.linting import agent, faults, skill
from support.sandbox import clean_env, run_claude
from support.standin import call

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
