"""Permission rules, such as `Bash(git *)`, and what they match."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from skillhone.claude.known.permissions import PATH_TOOLS
from skillhone.claude.known.tools import TOOL_ALIASES

_INDEXED = 80  # Characters at the start of a rule.
_MAX_ALIKE = 50  # Rules that start alike have to be tried one by one.


class Permission(NamedTuple):
    tool: str
    argument: str | None = None  # What stands in the parentheses.

    def __str__(self) -> str:
        return self.tool if self.argument is None else f"{self.tool}({self.argument})"

    @property
    def is_whole_tool(self) -> bool:
        return self.argument in (None, "", "*")


def parse_rule(text: str) -> Permission:
    """Text that does not end in a closing parenthesis is all tool name."""
    tool, opened, rest = text.partition("(")
    return Permission(tool, rest[:-1]) if opened and rest.endswith(")") else Permission(text)


def is_valid(rule: Permission, verdict: str) -> bool:
    """Whether Claude Code keeps this rule of a settings file. One that it keeps may still match nothing."""
    tool, argument = rule
    if argument == "" or (verdict == "allow" and "*" in tool and not re.match(r"mcp__[^*]+__", tool)):
        return False
    if argument is None:
        return True
    if tool.startswith("mcp__"):
        return verdict != "allow" and ":" in argument
    return not (tool in PATH_TOOLS and argument.endswith(":*"))


def wildcard_match(pattern: str, text: str) -> bool:
    """`*` stands for any text. All else is literal."""
    first, *rest = pattern.split("*")
    if not rest:
        return pattern == text
    at = len(first)
    for part in rest[:-1]:
        if (at := text.find(part, at)) < 0:
            return False
        at += len(part)
    return text.startswith(first) and text.endswith(rest[-1]) and at <= len(text) - len(rest[-1])


def command_match(pattern: str, command: str) -> bool:
    """Whether the argument of a Bash rule matches one simple command."""
    if "*" not in pattern:
        return pattern == command
    if "  " in pattern:
        pattern = re.sub(" +", " ", pattern)
    if pattern.endswith(":*"):
        return (command + " ").startswith(pattern[:-2] + " ")
    return wildcard_match(pattern, command) or (pattern.endswith(" *") and command == pattern[:-2])


def covers(wide: Permission, narrow: Permission) -> bool:
    """Whether every call that `narrow` matches is surely matched by `wide`."""
    tool, other = (TOOL_ALIASES.get(rule.tool, rule.tool) for rule in (wide, narrow))
    if wide.argument in (None, "*"):
        return wildcard_match(tool, other) or (tool.startswith("mcp__") and other.startswith(tool + "__"))
    if tool != other or not wide.argument or not narrow.argument:
        return False
    if tool == "Bash":
        return command_match(wide.argument, re.sub(r":\*$", " *", narrow.argument))
    pattern, path = (argument.removeprefix("./") for argument in (wide.argument, narrow.argument))
    return pattern == path or (pattern.endswith("/**") and path.startswith(pattern[:-2]))


class RuleSet:
    """Finds a rule that covers another. Lists grow to thousands, so rules are filed by how they start."""

    def __init__(self, rules: Iterable[Permission]) -> None:
        self._by_start: dict[str, list[Permission]] = {}
        for rule in rules:
            alike = self._by_start.setdefault(_start(rule)[:_INDEXED], [])
            if len(alike) < _MAX_ALIKE:
                alike.append(rule)

    def covering(self, narrow: Permission) -> Permission | None:
        start = _start(narrow)[:_INDEXED]
        candidates = (rule for end in range(len(start) + 1) for rule in self._by_start.get(start[:end], ()))
        return next((rule for rule in candidates if covers(rule, narrow)), None)


def _start(rule: Permission) -> str:
    """The rule's literal beginning, with which every rule that it covers begins too."""
    text = TOOL_ALIASES.get(rule.tool, rule.tool) + "(" + (rule.argument or "").removeprefix("./")
    literal = text.partition("*")[0] if rule.tool == "Bash" or "*" in rule.tool else text
    return literal.rstrip("(:* ")
