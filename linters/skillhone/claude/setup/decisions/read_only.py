"""Commands that need no rule: those that only read and, where edits are accepted, those that edit files."""

import re
from functools import cache

from skillhone.claude.known import read_only as known
from skillhone.claude.setup.decisions.command_line import Part
from skillhone.syntax.shell import Word

_WORD = r"""(?![#~=])(?:[\w#%*+,./:=?@^~-]|\\[^\n]|'[^']*+'|"(?:[^"\\$`]|\\.)*+")++"""
_REDIRECT = rf"(?:\d?>&\d|\d?(?:>[>|&]?|<)[ \t]*+{_WORD})"
_COMMAND = rf"(?!\w+=|(?:time|if|while|until|for)\s){_WORD}(?:[ \t]++(?:{_REDIRECT}|{_WORD}))*+"
_PLAIN = rf"(?as){_COMMAND}(?:[ \t]*+(?:&&|\|\|?|;)[ \t]*+{_COMMAND})*+"

_SED_PRINTS = r"-n (?:\d+(?:,\d+)?p;?)+(?: [^-].*)?"
_SED_REPLACES = r"(?:-[Er] )?s/[^/;]*/[^/;]*/[gpiImM\d]*"


def is_plain(text: str) -> bool:
    """Whether the call is one line of plain words and operators."""
    return bool(re.fullmatch(_PLAIN, text))


def only_reads(part: Part) -> bool:
    words = part.core
    if part.source[: words[0].start].endswith("time "):  # A keyword, and so none of the words.
        return False
    if not all(_keeps_read_only([word.value for word in layer[:2]]) for layer in _wrappers(part)):
        return False
    program, *rest = values = [word.value for word in words]
    if program in ("echo", "[", "[["):
        return True
    for word in words:
        is_expanded = program in known.TAKE_GLOBS and re.match(r'".*(?:\$[\w(]|`)', part.raw(word))
        if re.search(r"\$(?!HOME\b)|`", word.value) and not is_expanded:
            return False
    if program not in known.TAKE_GLOBS and any(map(part.has_glob, words)):
        return False
    if program in known.ANY_WORDS or program == "find":
        return True
    if program == "sed":
        return bool(re.fullmatch(f"{_SED_PRINTS}|{_SED_REPLACES}", " ".join(rest)))
    for length in (3, 2, 1):
        if (name := " ".join(values[:length])) in known.FLAGS:
            return _has_only_safe_flags(name, values[length:])
    return bool(re.fullmatch("(?s)" + "|".join(known.FORMS), " ".join(values)))


def only_edits(part: Part) -> bool:
    """Whether acceptEdits mode takes it for an edit of its operands."""
    program, *rest = (word.value for word in part.core)
    if program == "sed":
        return bool(re.fullmatch(f"(?:-i )?{_SED_REPLACES}(?: [^-].*)?", " ".join(rest)))
    if program in ("touch", "cp"):
        return not any(value.startswith("-") for value in rest)
    return program in ("mkdir", "rm", "rmdir")


@cache
def flags_of(name: str) -> frozenset[str]:
    return frozenset(known.FLAGS.get(name, "").split())


def _wrappers(part: Part) -> list[list[Word]]:
    return part.layers[: part.layers.index(part.core)]


def _keeps_read_only(start: list[str]) -> bool:
    if start[0] == "timeout":
        return not start[1].startswith("-")
    return start[0] in ("command", "builtin", "noglob")


def _has_only_safe_flags(name: str, values: list[str]) -> bool:
    flags, rest = flags_of(name), iter(values)
    operands: list[str] = []
    for value in rest:
        flag, equals, _ = value.partition("=")
        if value == "--":
            operands += rest
        elif not value.startswith("-") or value == "-":
            operands.append(value)
        elif flag + "=" in flags:
            if not equals and next(rest, None) is None:
                return False
        elif value not in flags and not _is_short_form(name, value):
            return False
    if operands and name in known.LISTING_FLAGS:
        return any(flag in values for flag in known.LISTING_FLAGS[name])
    return bool(re.fullmatch(known.OPERANDS.get(name, "(?s).*"), " ".join(operands)))


def _is_short_form(name: str, value: str) -> bool:
    """As in `git log -5`, `grep -A3` and `sort -rn`."""
    flags = flags_of(name)
    if value[1:].isdigit():
        return name.startswith("git ")
    if name.endswith(("grep", "rg")) and value[2:].isdigit():
        return value[:2] + "=" in flags
    return all("-" + letter in flags for letter in value[1:])
