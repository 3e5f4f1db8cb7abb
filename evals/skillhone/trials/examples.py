"""A call or an event that meets a given rule or hook."""

import re

from skillhone.claude.disk.components import Component
from skillhone.claude.known.hook_input import INPUTS
from skillhone.claude.known.hooks import EVENTS, TOOL_INPUTS
from skillhone.claude.known.permissions import MAIN_FIELDS, PATH_TOOLS
from skillhone.claude.known.tools import TOOL_ALIASES, TOOLS
from skillhone.claude.setup import matchers
from skillhone.claude.setup.handlers import Handler
from skillhone.claude.setup.occasions import event_of
from skillhone.claude.setup.permissions import Permission, parse_rule, wildcard_match
from skillhone.lint.cases import Trial
from skillhone.syntax.schema import unquoted

_HARMLESS = {"Bash": "echo hello", "WebFetch": "https://example.com", "Skill": "example", "Agent": "Explore"}


def for_rule(rule: Permission) -> Trial:
    tool, pattern = _tool(rule.tool), rule.argument or ""
    field, colon, value = pattern.partition(":")
    if rule.is_whole_tool:
        return Trial(_harmless(tool))
    if colon and (tool not in MAIN_FIELDS or field in (*TOOL_INPUTS.get(tool, ())[1:], "model", "isolation")):
        return Trial(_harmless(tool), input={field: unquoted(value.strip().replace("*", "example"))})
    if tool in PATH_TOOLS:
        path = re.sub(r"^\./|^/|\*\*/", "", pattern)
        example = re.sub(r"\*+|(?<=/)$", "example", path).replace("?", "x")
    elif tool == "WebFetch":
        example = "https://" + value.replace("*", "example")
    else:
        example = re.sub(r"[ :]\*$", " example", pattern).removesuffix("*").replace("*", "example")
    return Trial(f"{tool}({example})" if tool in MAIN_FIELDS else tool)


def for_hook(handler: Handler) -> Trial:
    event, file = event_of(handler), handler.file
    subject, values = INPUTS[event].subject, EVENTS[event].values
    if subject == "tool_name" and handler.text("if"):
        trial = for_rule(parse_rule(handler.text("if")))
    elif subject == "tool_name":
        tools = matchers.matched_tools(handler.matcher) or [_first_name(handler.matcher)]
        trial = Trial(_harmless("Bash" if "Bash" in tools else tools[0]))
    elif subject and not matchers.matches_all(handler.matcher):
        matching = matchers.matching(handler.matcher, values) or [_first_name(handler.matcher)]
        trial = Trial(input={subject: matching[0]})
    else:
        trial = Trial()
    if isinstance(file, Component) and file.kind == "agent":
        trial = trial._replace(agent=file.qualified_name)
    elif isinstance(file, Component):
        trial = trial._replace(skill=file.qualified_name)
    return trial._replace(event=None if event == "PreToolUse" else event)


def _tool(name: str) -> str:
    if not name.startswith("mcp__"):
        return next((tool for tool in TOOLS if wildcard_match(name, tool)), TOOL_ALIASES.get(name, name))
    name = name.replace("*", "example")
    return name if name.count("__") > 1 else f"{name}__example"


def _first_name(matcher: str) -> str:
    return re.sub(r"[^\w.:-]", "", re.sub(r"\.?\*|\.\+", "example", matchers.alternatives(matcher)[0]))


def _harmless(tool: str) -> str:
    return f"{tool}({_HARMLESS.get(tool, 'README.md')})" if tool in MAIN_FIELDS else tool
