"""Which tools, or other subjects, a hook's matcher selects."""

import re
from collections.abc import Collection

from skillhone.base.limits import MAX_LINE
from skillhone.claude.known.hooks import EVENTS
from skillhone.claude.known.tools import TOOL_ALIASES, TOOLS
from skillhone.syntax import jsregex

_TOKEN = r"(?s)\\.|\[(?:\\.|[^\]\\])*+\]?|\((?:\?(?:<[=!]|[=!]|<\w*+>|[a-z-]*+:))?|[*+?]\??|\{[\d,]++\}\??|."
# The engine backtracks, so a pattern that could try more paths than this is not run.
_MAX_PATHS = 10_000
_MAX_SUBJECT = 128


def matches_all(matcher: str) -> bool:
    return matcher in ("", "*", ".*", "^.*$", ".+")


def listed_names(matcher: str) -> list[str] | None:
    """The exact names in a matcher such as `Edit|Write`; None for a regular expression."""
    if not re.fullmatch(r"[A-Za-z0-9_ ,|-]+", matcher):
        return None
    return [name for part in re.split("[,|]", matcher) if (name := part.strip())]


def matching(matcher: str, subjects: Collection[str]) -> list[str] | None:
    """The subjects that the matcher selects; None if the pattern is too costly to try."""
    if matches_all(matcher):
        return list(subjects)
    if len(matcher) > MAX_LINE:
        return None
    if (names := listed_names(matcher)) is not None:
        return [subject for subject in subjects if any(name in names for name in _spellings(subject))]
    # No real name is long or holds half a character, which regress refuses.
    if _paths(matcher) > _MAX_PATHS or any(
        len(subject) > _MAX_SUBJECT or not subject.isprintable() for subject in subjects
    ):
        return None
    if jsregex.syntax_error(matcher):
        return []
    import regress

    pattern = regress.Regex(matcher)
    return [subject for subject in subjects if any(pattern.find(name) for name in _spellings(subject))]


def matched_tools(matcher: str) -> list[str] | None:
    """The built-in tools that the matcher selects; None if the pattern is too costly to try."""
    return matching(matcher, TOOLS)


def fires(event: str, matcher: str, subject: str) -> bool:
    """Whether a group applies to this tool, agent or other subject. True when that cannot be told."""
    return not EVENTS[event].subject or matching(matcher, [subject]) != []


def alternatives(pattern: str) -> list[str]:
    """The parts between the bars that stand outside any group."""
    parts: list[list[str]] = [[]]
    depth = 0
    for token in re.findall(_TOKEN, pattern):
        depth += (token[0] == "(") - (token == ")")
        if token == "|" and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return ["".join(part) for part in parts]


def needed_characters(alternative: str) -> str:
    """The literal characters, outside any group, that every match holds."""
    needed, depth = [], 0
    tokens = re.findall(_TOKEN, alternative)
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        depth += (token[0] == "(") - (token == ")")
        escaped = token[0] == "\\" and not token[-1].isalnum()
        literal = escaped or (len(token) == 1 and token not in ".^$*+?)")
        if literal and not depth and not following.startswith(("*", "?", "{")):
            needed.append(token[-1])
    return "".join(needed)


def _spellings(subject: str) -> list[str]:
    return [subject, *(old for old, new in TOOL_ALIASES.items() if new == subject)]


def _paths(pattern: str) -> float:
    """Roughly the most ways in which the pattern can be tried at one place in a name."""
    # For each open group: the ways through its finished alternatives, and through the current one.
    groups = [[0.0, 1.0]]
    previous = ""
    for token in re.findall(_TOKEN, pattern):
        if token[0] == "(":
            groups.append([0.0, 1.0])
        elif token == ")" and len(groups) > 1:
            ways = sum(groups.pop())
            groups[-1][1] *= ways
        elif token == "|":
            groups[-1] = [sum(groups[-1]), 1.0]
        elif token[0] == "?":
            groups[-1][1] *= 2
        elif token[0] in "*+{":
            if previous == ")" or len(token) > 8:
                return float("inf")
            groups[-1][1] *= 20
        previous = token
    return sum(groups[0])
