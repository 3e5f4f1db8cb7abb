"""Watches the real Claude Code decide on tool calls, harmlessly.

Its shell is a script that does nothing, requests of the call's own go to the stand-in, and files are written
only in a temporary folder. Hooks do run, so give it only hooks that you wrote.
"""

import asyncio
import json
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    HookMatcher,
    PermissionResultAllow,
    PermissionResultDeny,
    ToolResultBlock,
    UserMessage,
)

from support.sandbox import clean_env, run_claude, write
from support.standin import Reply, StandIn, call, say

_PROMPT = "The proof's own prompt."
_IDLE_SHELL = {"bash": "#!/bin/sh\nexit 0\n"}
_MCP_SERVER = """
import json, sys
tools = [{"name": name, "inputSchema": {"type": "object"}} for name in ("query", "drop_table")]
about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "db", "version": "1"}}
results = {"initialize": {"protocolVersion": "2025-06-18", **about}, "tools/list": {"tools": tools}}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = results.get(request["method"], {"content": []})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


@dataclass
class Observed:
    decision: str = "deny"
    reason: str = ""  # Why it asked, or what the model was told.


def observe(project, calls, mode="default", *, home, first=None, patience=0, env=None, **options):
    """What becomes of each (tool, input), through the Agent SDK.

    The call `first` enters a skill or an agent. `patience` gives a PermissionRequest hook time to answer.
    """
    blocks = [call(tool, arguments).blocks[0] for tool, arguments in calls]
    seen = {block["id"]: Observed() for block in blocks}
    replies = [call(*first), Reply(blocks)] if first else [Reply(blocks)]

    async def asked(tool, arguments, context):
        if context.tool_use_id not in seen:
            return PermissionResultAllow()
        seen[context.tool_use_id] = Observed("ask", context.decision_reason or context.blocked_path or "")
        await asyncio.sleep(patience)  # Cut short when a hook answers.
        return PermissionResultDeny(message="The user said no.")

    async def ran(payload, tool_use_id, context):
        # The Agent tool starts, and then refuses an agent that a rule denies.
        if tool_use_id in seen and "denied by permission rule" not in payload.get("error", ""):
            seen[tool_use_id] = Observed("allow")
        return {}

    async def session(settings):
        async with ClaudeSDKClient(settings) as client:
            await client.query(_PROMPT)
            async for message in client.receive_response():
                if isinstance(message, UserMessage) and isinstance(message.content, list):
                    for block in message.content:
                        if isinstance(block, ToolResultBlock) and block.tool_use_id in seen:
                            note_result(seen[block.tool_use_id], str(block.content))

    def note_result(observed, text):
        if observed.decision == "ask" and "The user said no." not in text:
            observed.decision = "deny"  # A PermissionRequest hook was quicker.
        if observed.decision == "deny":
            observed.reason = text

    with tempfile.TemporaryDirectory() as tools, StandIn(in_turn(replies)) as standin:
        write(tools, _IDLE_SHELL | {"server.py": _MCP_SERVER})
        trust(project, home)
        variables = clean_env(home, standin, CLAUDE_CODE_SHELL=f"{tools}/bash", ENABLE_TOOL_SEARCH="false")
        variables |= {"HTTPS_PROXY": standin.url, "NO_PROXY": "127.0.0.1"}
        server = {"command": sys.executable, "args": ["-IS", f"{tools}/server.py"]}
        settings = ClaudeAgentOptions(
            cwd=project,
            env=dict.fromkeys(os.environ, "") | variables | (env or {}),
            permission_mode=mode,
            setting_sources=["project", "local"],
            settings=json.dumps({"skipWebFetchPreflight": True}),
            can_use_tool=asked,
            hooks={event: [HookMatcher(hooks=[ran])] for event in ("PostToolUse", "PostToolUseFailure")},
            mcp_servers={"db": server} if any(tool.startswith("mcp__") for tool, _ in calls) else {},
            **options,
        )
        asyncio.run(session(settings))
    return list(seen.values())


def in_terminal(project, *arguments, home, calls=()):
    """Runs `claude -p`, in which nobody can be asked. Gives the requests, and whether each call ran."""
    blocks = [call(tool, fields).blocks[0] for tool, fields in calls]
    replies = [Reply(blocks)] if blocks else []
    with tempfile.TemporaryDirectory() as tools, StandIn(in_turn(replies)) as standin:
        write(tools, _IDLE_SHELL)
        trust(project, home)
        env = clean_env(home, standin, CLAUDE_CODE_SHELL=f"{tools}/bash")
        done = run_claude("-p", *arguments, "--output-format", "json", cwd=project, env=env)
    refused = {denial["tool_use_id"] for denial in json.loads(done.stdout)["permission_denials"]}
    return standin.requests, [block["id"] not in refused for block in blocks]


def in_turn(replies):
    return lambda request: replies.pop(0) if replies and request.body.get("tools") else say("ok")


def trust(project, home):
    projects = {str(Path(project)): {"hasTrustDialogAccepted": True}}
    write(home, {".claude.json": json.dumps({"projects": projects})})
