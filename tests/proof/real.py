"""Starts the real Claude Code against the stand-in, and reads what it loaded and sent."""

import json
import re
import tempfile
from dataclasses import dataclass
from functools import cache

from skillhone.jobs.extra import bundled_claude
from support.sandbox import clean_env, run
from support.standin import Reply, StandIn, call, say

UNLIMITED = 10**9
_PROMPT = "The proof's own prompt."


@dataclass
class Session:
    init: dict  # Claude Code's own account of what it loaded.
    requests: list

    @property
    def skill_lines(self):
        text = self.requests[0].text.partition("available for use with the Skill tool:\n\n")[2]
        return text.partition("\n\n")[0].split("\n")

    @property
    def agent_text(self):
        """Not split, since an agent's entry can have many lines."""
        text = self.requests[0].text.partition("Available agent types for the Agent tool:\n")[2]
        return text.rpartition("\n\nWhen you launch multiple agents")[0]


def start(folder, *arguments, claude=None, budget=UNLIMITED, settings=None, env=None, reply=None):
    """One turn in `folder`, with hooks, MCP servers and the shell commands of skills switched off."""
    settings = {**(settings or {}), "disableAllHooks": True, "disableSkillShellExecution": True}

    def respond(request):
        return reply if reply and len(standin.requests) == 1 else say("ok")

    with tempfile.TemporaryDirectory() as home, StandIn(respond) as standin:
        limit = {"SLASH_COMMAND_TOOL_CHAR_BUDGET": str(budget)} if budget else {}
        result = run(
            claude or bundled_claude(),
            *("-p", _PROMPT, "--output-format", "stream-json", "--verbose", "--strict-mcp-config"),
            *("--settings", json.dumps(settings), *arguments),
            cwd=folder,
            env=clean_env(home, standin, **limit, **(env or {})),
        )
    messages = [json.loads(line) for line in result.stdout.split("\n") if line.startswith("{")]
    init = next((message for message in messages if message.get("subtype") == "init"), None)
    if not init or not standin.requests:
        raise RuntimeError(f"Claude Code sent no request:\n{result.stderr}{result.stdout[-2000:]}")
    return Session(init, standin.requests)


@cache
def empty_session(claude=None):
    """What Claude Code brings along."""
    with tempfile.TemporaryDirectory() as folder:
        return start(folder, claude=claude)


def launch(folder, names, *arguments, claude=None):
    """The tools that each of these agents really gets. One that is refused is left out."""
    inputs = (
        {"subagent_type": name, "description": "x", "prompt": f"[[{name}]]", "run_in_background": False}
        for name in names
    )
    reply = Reply([call("Agent", each).blocks[0] for each in inputs])
    # Without tool search every tool is in the request, rather than some in a note.
    session = start(folder, *arguments, claude=claude, reply=reply, env={"ENABLE_TOOL_SEARCH": "false"})
    return {
        re.search(r"\[\[(.+)\]\]", request.text)[1]: {tool["name"] for tool in request.body.get("tools", [])}
        for request in session.requests
        if _PROMPT not in request.text
    }
