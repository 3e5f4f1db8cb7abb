"""What Claude Code replaces and runs in the body of a skill or a command."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from skillhone.base.limits import MAX_PLACES, MAX_TEXT
from skillhone.base.memo import remembered
from skillhone.claude.disk.components import Component
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span, occurrences, strings

_DOLLAR_WORD = re.compile(r"\$(\{?\w++\[?)")
# Amounts such as $1.50, $1,000 and $1k are kept.
_POSITIONAL = r"\$(?<!\\\$)(?:ARGUMENTS\[(\d{1,3})\]|(\d)(?![A-Za-z0-9_]|\.\d|,\d{3}))"
_CURRENCY = r"\b[A-Z]{1,2}$"  # As in US$1.
# The text on either side of the `$1` in `awk '{print $1}'`. Any longer program is not spared.
_AWK_BEFORE = r"""awk(?: +-F ?(?:'[^']*'|"[^"]*"|\S+))? +'\{ *print [$\d, ]*$"""
_AWK_AFTER = r"[$\d, ]*\}'"


class Command(NamedTuple):
    span: Span
    text: str


@remembered
def dollar_words(document: Document) -> frozenset[str]:
    """The word after each `$`, with any `{` before it and `[` after it. This one pass saves many."""
    text = document.text
    return frozenset(_DOLLAR_WORD.findall(text, document.body_start) if "$" in text else ())


def positionals(document: Document) -> Iterator[tuple[Span, int]]:
    """Each `$1` or `$ARGUMENTS[1]` that an argument replaces, in code or not, with its number."""
    text = document.text
    if not any(word[0].isdigit() or word == "ARGUMENTS[" for word in dollar_words(document)):
        return
    for found in islice(re.compile(_POSITIONAL).finditer(text, document.body_start), MAX_PLACES):
        if found[1] or not _is_spared(text, *found.span()):
            yield Span(*found.span()), int(found[1] or found[2])


def _is_spared(text: str, start: int, end: int) -> bool:
    before = markdown.line_before(text, start)
    if "awk" in before and re.search(_AWK_BEFORE, before):
        return bool(re.match(_AWK_AFTER, markdown.line_after(text, end)))
    return before[-1:].isupper() and bool(re.search(_CURRENCY, before[-3:]))


def argument_names(skill: Component) -> list[str]:
    return [name for _, text in strings(skill.document, "arguments") for name in text.split()]


@remembered
def commands(document: Document) -> list[Command]:
    """Each !`command` and ```! block. They run before the model sees the text, even inside a fence."""
    found, room = [], MAX_TEXT
    for command in islice(_commands(document), MAX_PLACES):
        if (room := room - len(command.text)) < 0:
            break
        found.append(command)
    return found


def _commands(document: Document) -> Iterator[Command]:
    if not document.has("!`", "```!"):
        return
    text, done = document.text, 0
    for at in occurrences(text, "!", document.body_start):
        if at < done:
            continue
        if text.endswith("```", 0, at) and (end := text.find("```", at)) > 0:
            yield Command(Span(at - 3, at + 1), text[at + 1 : end].strip())
            done = end
        elif text.startswith("`", at + 1) and text[at - 1 : at].strip() == "":
            end = text.find("`", at + 2)
            if end > at + 2 and not _closes_code_span(text, at):
                yield Command(Span(at, end + 1), text[at + 2 : end].strip())
                done = end


def _closes_code_span(text: str, at: int) -> bool:
    return re.findall("`+", markdown.line_before(text, at)).count("`") % 2 == 1


def is_inline(document: Document, offset: int) -> bool:
    """In a command that Claude Code runs before the model sees the text."""
    in_line = any(start <= offset < end for (start, end), _ in commands(document))
    return in_line or markdown.fence_language(document, offset) == "!"
