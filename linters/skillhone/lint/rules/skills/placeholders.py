"""Tells the placeholders that an author meant from prices, parameters and other tools' templates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillhone.claude.disk.components import Component
from skillhone.claude.setup import body
from skillhone.claude.setup.body import Positional
from skillhone.lint.suggest import near_miss
from skillhone.syntax import markdown
from skillhone.syntax.document import Span

_PRICE_BEFORE = (
    r"(?i)([~≈]|\s[<>]|\b(costs?|prices?|pay|spen[dt]|than|under|over|budget|worth|every|fees?|charge|up to))"
    r"( is| of)?[ :*]{0,3}$"
)
_PRICE_AFTER = (
    r" ?([-–] ?\$?\d|\+|/ ?(mo|month|year|yr|day|hour|hr|user|seat|k|M|GB|\d+\w?)\b(?![./-]\w)"
    r"|(per|each|a (day|month|year)|[mb]illion|trillion|USD)\b)"
)
# A function, a script, awk, sed, SQL or a regular expression's replacement.
_OWN_PARAMETERS = (
    r"\(\) *\{|\bfunction\b|#!/|\$\{\d|\bawk\b|\bs/[^\n/]*/[^\n/]*$"
    r"|\b(WHERE|VALUES|SELECT|SET)\b|\breplace\w*[(:]"
)
_SCRIPT_NAME = r"(?i)usage|(dir|base)name|\becho\b|sh -c"  # Before a shell's own `$0`.
# Blocks in these languages are commands or templates to fill in, rather than programs.
_FILLED_IN = ("", "!", "bash", "sh", "shell", "zsh", "console", "text", "markdown", "md", "json", "yaml")


class Foreign(NamedTuple):
    """A placeholder in a syntax that Claude Code does not replace."""

    span: Span
    meant: str
    even_in_code: bool = False  # Code could mean nothing else by it.


def takes_arguments(skill: Component) -> bool:
    return (
        "argument-hint" in skill.fields or "arguments" in skill.fields or "$ARGUMENTS" in skill.document.text
    )


def numbered(skill: Component) -> tuple[list[Positional], list[Positional]]:
    """Each `$1` and the like: those that are meant as arguments, and the others."""
    every = list(body.positionals(skill.document))
    if not every:
        return [], []
    likely = {each for each in every if _reads_as_argument(skill, each.span)}
    numbers = {each.number for each in likely}
    # Nobody takes a third argument without a second, unless the frontmatter offers that many.
    offered = str(skill.fields.get("argument-hint", "")).split() or body.argument_names(skill)
    highest = max(len(offered), 1 if 1 in numbers else 0)
    while highest + 1 in numbers:
        highest += 1
    meant = {each for each in likely if each.number <= highest or _is_spelt_out(skill, each.span)}
    return [each for each in every if each in meant], [each for each in every if each not in meant]


def _is_spelt_out(skill: Component, span: Span) -> bool:
    return skill.document.text.startswith("$ARGUMENTS", span.start)


def _reads_as_argument(skill: Component, span: Span) -> bool:
    if _is_spelt_out(skill, span):
        return True
    document, text = skill.document, skill.document.text
    before = markdown.line_before(text, span.start)
    if re.search(_PRICE_BEFORE, before[-20:]) or re.match(_PRICE_AFTER, text[span.end : span.end + 12]):
        return False
    hinted, is_zero = "argument-hint" in skill.fields, text[span.start + 1] == "0"
    fence = markdown.fence_start(document, span.start)
    if fence is None:
        # In a skill that offers no arguments, a `$1` alone in backticks is being talked about.
        is_quoted = before.endswith("`") and not hinted and not is_zero
        is_used = skill.kind == "command" or (takes_arguments(skill) and not is_quoted)
        return is_used and not re.search(_OWN_PARAMETERS, before)
    block = text[max(fence, span.start - 2000) : span.start]
    if markdown.fence_language(document, fence) not in _FILLED_IN or re.search(_OWN_PARAMETERS, block):
        return False
    if is_zero:
        return not re.search(_SCRIPT_NAME, before)
    return hinted or (skill.kind == "command" and "$ARGUMENTS" not in text)


def foreign(skill: Component) -> Iterator[Foreign]:
    text, start = skill.document.text, skill.document.body_start
    names = body.argument_names(skill)[:20]
    if any(word != "ARGUMENTS" and "arg" in word.lower() for word in body.dollar_words(skill.document)):
        for found in re.compile(r"\$(?:\{(ARGUMENTS(?:\[\d\])?)\}|(ARGUMENT|ARGS|[aA]rguments)\b)").finditer(
            text, start
        ):
            if found[1]:
                yield Foreign(Span(*found.span()), "$" + found[1], "ARGUMENTS=" not in text)
            elif found[2] not in names:
                yield Foreign(Span(*found.span()), "$ARGUMENTS")
    if "{" in text:
        template = r"\{(?:\{ ?(?:args|arguments|ARGS|ARGUMENTS) ?\}\}|ARGUMENTS\}|(baseDir)\}(?=/))"
        for found in re.compile(template).finditer(text, start):
            if text[found.start() - 1] == "$":
                continue
            if not found[1]:
                yield Foreign(Span(*found.span()), "$ARGUMENTS")
            elif skill.is_skill_file:
                yield Foreign(Span(*found.span()), "${CLAUDE_SKILL_DIR}", even_in_code=True)
    if names:
        yield from _misnamed(skill, names)


def _misnamed(skill: Component, names: list[str]) -> Iterator[Foreign]:
    """A declared argument in braces, or misspelt."""
    text = skill.document.text
    pattern = re.compile(r"\$\{([\w-]++)\}|\{\{ ?([\w-]++) ?\}\}|\{([\w-]++)\}|\$([a-zA-Z]\w*+)")
    # Where the right form is used too, the other one belongs to a template or a script.
    unused = [name for name in names if "$" + name not in text]
    for found in pattern.finditer(text, skill.document.body_start):
        dollar_braces, double, single, bare = found.groups()
        if dollar_braces in names or (double or single) in unused:
            yield Foreign(Span(*found.span()), "$" + (dollar_braces or double or single))
        elif bare and (meant := near_miss(bare, unused)):
            yield Foreign(Span(*found.span()), "$" + meant)
