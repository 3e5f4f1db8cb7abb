"""The tools that a launched agent really gets, against the model."""

import json
import re

from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.tools import (
    OPTIONAL_TOOLS,
    REMOVED_TOOLS,
    RETIRED_TOOLS,
    TOOL_ALIASES,
    TOOLS,
    UNLISTED_TOOLS,
)
from skillhone.claude.setup.session import loss_of
from skillhone.claude.setup.tool_lists import tools_in_effect
from support.linting import agent, faults, skill
from support.sandbox import clean_env, run_claude, write
from support.standin import Reply, call

from . import generated
from .compare import compare
from .real import launch, start

MANIFEST = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
# Whether these are there depends on the session, not on the agent's file.
BY_SESSION = {*OPTIONAL_TOOLS, "TaskCreate", "ToolSearch"}


def test_the_tools_in_the_listing(project):
    write(project, MANIFEST | generated.tool_agents(1, 200, ".claude") | generated.tool_agents(2, 200, "kit"))
    assert compare(project) == (400, [])


def test_the_tools_at_launch(project):
    every = ", ".join([*TOOLS, *TOOL_ALIASES, *RETIRED_TOOLS])
    lines = [
        f"tools: {every}",
        f"tools: {every}\ndisallowedTools: Bash(rm *)",
        "tools: LS",
        "tools:",
        "tools: {a: b}",
    ]
    files = {
        f".claude/agents/b{n}.md": f"---\nname: b{n}\ndescription: x\n{line}\n---\n"
        for n, line in enumerate(lines)
    }
    write(
        project,
        MANIFEST | files | generated.tool_agents(3, 25, ".claude") | generated.tool_agents(4, 15, "kit"),
    )
    agents = {agent.qualified_name: agent for agent in Workspace(project).agents if not loss_of(agent)}
    predicted = {name: tools_in_effect(agent.document) for name, agent in agents.items()}
    real = launch(project, agents, "--plugin-dir=kit")
    assert {name: tools - BY_SESSION for name, tools in real.items()} == {
        name: set(tools) - BY_SESSION for name, tools in predicted.items() if tools is not None
    }
    assert 30 < len(real) < len(agents)


def test_removed_tools_do_not_come_back_with_agent_teams(project, home, standin):
    env = clean_env(home, standin, CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS="1", ENABLE_TOOL_SEARCH="false")
    run_claude("-p", "x", cwd=project, env=env)
    offered = {tool["name"] for tool in standin.requests[0].body["tools"]}
    assert "SendMessage" in offered
    assert offered.isdisjoint(REMOVED_TOOLS)


def test_only_the_main_thread_can_ask_the_user(project):
    files = {
        ".claude/skills/apart/SKILL.md": skill(
            "context: fork", "background: false", "allowed-tools: AskUserQuestion", body="[[fork]]\n"
        ),
        ".claude/agents/a.md": agent("a", "tools: Read, AskUserQuestion"),
    }
    task = {"subagent_type": "a", "description": "x", "prompt": "[[agent]]", "run_in_background": False}
    reply = Reply([*call("Skill", {"skill": "apart"}).blocks, *call("Agent", task).blocks])
    arguments = ("--permission-prompt-tool=stdio", "--allowed-tools=Skill")
    session = start(write(project, files), *arguments, reply=reply, env={"ENABLE_TOOL_SEARCH": "false"})
    can_ask = {}
    for request in session.requests:
        who = re.search(r"\[\[(\w+)\]\]", json.dumps(request.body["messages"][0]))
        can_ask[who[1] if who else "main"] = "AskUserQuestion" in {
            tool["name"] for tool in request.body["tools"]
        }
    assert can_ask == {"main": True, "fork": False, "agent": False}


def test_a_deny_rule_is_reported_where_claude_code_knows_no_such_tool(project, home, standin):
    settings = json.dumps({"permissions": {"deny": [*TOOLS, *UNLISTED_TOOLS, "Juggle"]}})
    (finding,) = faults(project, {".claude/settings.json": settings})
    done = run_claude("-p", "x", cwd=project, env=clean_env(home, standin))
    assert re.findall(r'rule "(\w+)" matches no known tool', done.stdout + done.stderr) == ["Juggle"]
    assert "`Juggle`" in finding.message
