"""What Claude Code replaces and runs in the body of a skill or a command."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillhone.claude import markdown
from skillhone.claude.components import Component
from skillhone.claude.document import Document, Span, occurrences
from skillhone.claude.tool_lists import strings

# Amounts such as $1.50, $1,000, $1k and US$1 are kept.
_POSITIONAL = re.compile(r"\$(?<!\\\$)(?<!US\$)(?:ARGUMENTS\[(\d{1,3})\]|(\d)(?![A-Za-z0-9_]|\.\d|,\d{3}))")
_PLAIN_AWK = r"\bawk(?: +-F ?\S+)? +'\{ *print [$\d, ]*$"


class Positional(NamedTuple):
    span: Span
    number: int  # From zero.


class Command(NamedTuple):
    span: Span
    text: str


def positionals(document: Document) -> Iterator[Positional]:
    """Each `$1` or `$ARGUMENTS[1]` that an argument replaces, in code or not."""
    text = document.text
    for found in _POSITIONAL.finditer(text, document.body_start):
        before = markdown.line_before(text, found.start())
        if not ("awk" in before and re.search(_PLAIN_AWK, before)):
            yield Positional(Span(*found.span()), int(found[1] or found[2]))


def argument_names(skill: Component) -> list[str]:
    return [name for _, text in strings(skill.document, "arguments") for name in text.split()]


def commands(document: Document) -> Iterator[Command]:
    """Each !`command` and ```! block. They run before the model sees the text, even inside a fence."""
    text = document.text
    done = 0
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


def variables_of(component: Component) -> set[str]:
    """The `${CLAUDE_…}` variables that are replaced in this body."""
    names = {"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"} if component.in_plugin else set()
    if component.kind != "agent":
        names |= {"CLAUDE_PROJECT_DIR", "CLAUDE_SESSION_ID", "CLAUDE_EFFORT"}
    return names | ({"CLAUDE_SKILL_DIR"} if component.is_skill_file else set())


def _closes_code_span(text: str, at: int) -> bool:
    return re.findall("`+", markdown.line_before(text, at)).count("`") % 2 == 1
