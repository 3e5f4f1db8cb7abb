"""Hooks that wait for a tool's name, or a path, that never comes."""

import re
from collections.abc import Iterator

from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.known.hooks import EVENTS, TOOL
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.known.tools import TOOL_ALIASES, TOOLS
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.sources import Source, once_a_message, sources, sources_in

_REAL_NAMES = {name.lower(): name for name in TOOLS} | TOOL_ALIASES


@rule("hook-tool-name", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_message
def hook_tool_name(file: File, config: Config) -> Iterator[Problem]:
    """A hook compares `tool_name` with an old or miscased name.

    The test is never true, so the hook skips the calls that it is for. A matcher takes `Task` for `Agent`,
    but the input says `Agent`. Code that also knows the real name is left alone.

    Bad: .claude/settings.json
        {"hooks": {"PostToolUse": [{"hooks": [
          {"type": "command", "command": "if [ $(jq -r .tool_name) = Task ]; then make; fi"}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"PostToolUse": [{"hooks": [
          {"type": "command", "command": "if [ $(jq -r .tool_name) = Agent ]; then make; fi"}
        ]}]}}
    """
    for source in sources_in(file):
        if EVENTS[source.handler.event].subject != TOOL or not source.has_stdin:
            continue
        for name, span in source.flow.tools.items():
            real = _REAL_NAMES.get(name)
            if real and not any(_knows(other, real) for other in sources(source.handler)):
                message = f"The input calls this tool {code(real)}, so it never equals {code(name)}."
                yield source.problem(span, f"{message} Write {code(real)}.")
                break


def _knows(source: Source, tool: str) -> bool:
    return tool in source.flow.tools or bool(source.search(rf"[\"'|(\s]{tool}[\"'|)]"))


@rule("hook-relative-pattern", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_message
def hook_relative_pattern(file: File, config: Config) -> Iterator[Problem]:
    """A hook compares `tool_input.file_path` with a relative path.

    The test is never true, since the input's path is absolute, whatever Claude wrote. Code that also looks
    for that folder after a `/` is left alone.

    Bad: .claude/settings.json
        {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [
          {"type": "command", "command": "case $(jq -r .tool_input.file_path) in src/*) make;; esac"}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [
          {"type": "command", "command": "case $(jq -r .tool_input.file_path) in */src/*) make;; esac"}
        ]}]}}
    """
    for source in sources_in(file):
        # An MCP tool's input comes as Claude wrote it.
        if not source.has_stdin or any("mcp" in user.matcher for user in source.users):
            continue
        for step in source.flow.of_kind("relative")[:1]:
            folder = step.value.partition("/")[0]
            if folder.strip(".") and not source.search(rf"[/*][\"']?{re.escape(folder)}[/*]"):
                message = f"`file_path` is absolute, so it never starts with {code(folder + '/')}."
                yield source.problem(
                    step.spans[-1], f"{message} Look for {code(f'/{folder}/')} anywhere in it."
                )
