"""A call that a rule is meant to match."""

import re
from typing import Any

from skillhone.claude.known.hooks import TOOL_INPUTS
from skillhone.claude.known.permissions import MAIN_FIELDS, PATH_TOOLS
from skillhone.claude.known.tools import TOOL_ALIASES, TOOLS
from skillhone.claude.setup.permissions import Permission, wildcard_match
from skillhone.syntax.schema import unquoted

_HARMLESS = {"Bash": "echo hello", "WebFetch": "https://example.com", "Skill": "example", "Agent": "Explore"}


def example_for(rule: Permission) -> tuple[str, dict[str, Any]]:
    """As a user would write the call, and its further fields."""
    tool, pattern = _tool(rule.tool), rule.argument or ""
    field, colon, value = pattern.partition(":")
    if rule.is_whole_tool:
        return _harmless(tool), {}
    if colon and (tool not in MAIN_FIELDS or field in (*TOOL_INPUTS.get(tool, ())[1:], "model", "isolation")):
        return _harmless(tool), {field: unquoted(value.strip().replace("*", "example"))}
    if tool in PATH_TOOLS:
        example = path_for(pattern)
    elif tool == "WebFetch":
        example = "https://" + value.replace("*", "example")
    else:
        example = re.sub(r"[ :]\*$", " example", pattern).removesuffix("*").replace("*", "example")
    return f"{tool}({example})" if tool in MAIN_FIELDS else tool, {}


def path_for(pattern: str) -> str:
    path = re.sub(r"^\./|^/|\*\*/", "", pattern)
    path = re.sub(r"\[(\w)[^]]*\]", r"\1", path)
    return re.sub(r"\*+|(?<=/)$", "example", path).replace("?", "x")


def _tool(name: str) -> str:
    if not name.startswith("mcp__"):
        return next((tool for tool in TOOLS if wildcard_match(name, tool)), TOOL_ALIASES.get(name, name))
    name = name.replace("*", "example")
    return name if name.count("__") > 1 else f"{name}__example"


def _harmless(tool: str) -> str:
    return f"{tool}({_HARMLESS.get(tool, 'README.md')})" if tool in MAIN_FIELDS else tool
