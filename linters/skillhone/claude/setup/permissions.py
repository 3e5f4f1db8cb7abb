"""Permission rules, such as `Bash(git *)`, and what they match."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from skillhone.claude.known.permissions import PATH_TOOLS
from skillhone.claude.known.tools import TOOL_ALIASES, TOOLS
from skillhone.claude.setup.path_patterns import PathIndex, PathPattern, path_pattern

_INDEXED = 80  # Characters at the start of a rule.
_MAX_ALIKE = 50  # Rules that start alike have to be tried one by one.
_MISCASED = {name.lower() for name in TOOLS}

Flaw = Literal["name", "empty", "tool glob", "mcp pattern", "path prefix", "unconsulted", "domain"]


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


def flaw_of(rule: Permission, verdict: str) -> Flaw | None:
    """Why this rule of a settings file matches no call at all, whether or not Claude Code keeps it."""
    tool, argument = rule
    if not re.fullmatch(r"[\w*-]+", tool) or tool in _MISCASED:
        return "name"
    if verdict == "allow" and "*" in tool and not re.match(r"mcp__[^*]+__", tool):
        return "tool glob"
    if argument is None:
        return None
    may_test_field = verdict != "allow" and re.match(r"\w[\w-]+ *:", argument)
    if tool.startswith("mcp__"):
        return None if verdict != "allow" and ":" in argument else "mcp pattern"
    if not argument:
        return "empty"
    if argument == "*":
        return None
    if tool in PATH_TOOLS and ":*" in argument:
        return "path prefix"
    if PATH_TOOLS.get(tool, tool) != tool and not may_test_field:
        return "unconsulted"
    if tool == "WebFetch" and not re.fullmatch(r"domain:[^/]+", argument):
        return "domain"
    return None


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


def domain_match(pattern: str, host: str) -> bool:
    """A leading `*.` is any subdomain. Any other `*` stays between two dots."""
    if not pattern.startswith("domain:"):
        return False
    wanted, labels = pattern.removeprefix("domain:").lower().rstrip(".").split("."), host.split(".")
    if wanted[0] == "*":
        labels = labels[-len(wanted) :]
    return len(wanted) == len(labels) and all(map(wildcard_match, wanted, labels))


def covers(wide: Permission, narrow: Permission, restricts: bool = False) -> bool:
    """Whether every call that `narrow` matches is surely matched by `wide`.

    With `restricts`, both are deny or ask rules.
    """
    tool, other = (TOOL_ALIASES.get(rule.tool, rule.tool) for rule in (wide, narrow))
    if wide.argument in (None, "*"):
        return wildcard_match(tool, other) or (tool.startswith("mcp__") and other.startswith(tool + "__"))
    if tool != other or not wide.argument or narrow.is_whole_tool or not narrow.argument:
        return False
    if tool == "Bash":
        return command_match(wide.argument, re.sub(r":\*$", " *", narrow.argument))
    if (outer := _path(wide, restricts)) and (inner := _path(narrow, restricts)):
        return outer.covers(inner, restricts)
    if tool == "WebFetch" and narrow.argument.startswith("domain:"):
        return domain_match(wide.argument, narrow.argument.removeprefix("domain:").lower().rstrip("."))
    return wide.argument == narrow.argument


def _path(rule: Permission, restricts: bool) -> PathPattern | None:
    """None for an exception, and for what may test another field, such as `Read(limit:1)`."""
    if rule.tool not in PATH_TOOLS or rule.is_whole_tool or re.match(r"!|\w+ *:", rule.argument or ""):
        return None
    return path_pattern(rule.argument, restricts)


class RuleSet:
    """Finds a rule that covers another. Lists grow to thousands, so rules are filed by how they start."""

    def __init__(self, rules: Iterable[Permission], restricts: bool = False) -> None:
        self._restricts = restricts
        self._by_start: dict[str, list[Permission]] = {}
        self._for_paths: list[Permission] = []
        patterns = []
        for rule in rules:
            if pattern := _path(rule, restricts):
                self._for_paths.append(rule)
                patterns.append(pattern)
            elif len(alike := self._by_start.setdefault(_start(rule)[:_INDEXED], [])) < _MAX_ALIKE:
                alike.append(rule)
        self._index = PathIndex(patterns)

    def covering(self, narrow: Permission) -> Permission | None:
        start = _start(narrow)[:_INDEXED]
        candidates = [rule for end in range(len(start) + 1) for rule in self._by_start.get(start[:end], ())]
        if pattern := _path(narrow, self._restricts):
            positions = self._index.candidates("/".join(pattern.segments))
            candidates += [self._for_paths[position] for position in positions[:_MAX_ALIKE]]
        return next((rule for rule in candidates if covers(rule, narrow, self._restricts)), None)


def _start(rule: Permission) -> str:
    """The rule's literal beginning, with which every rule that it covers begins too."""
    text = TOOL_ALIASES.get(rule.tool, rule.tool) + "(" + (rule.argument or "")
    return text.partition("*")[0].rstrip("(: ")
