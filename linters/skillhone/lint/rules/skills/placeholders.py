"""Tells the placeholders that an author meant from prices, parameters and other tools' templates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillhone.base.limits import MAX_PLACES
from skillhone.base.memo import remembered
from skillhone.claude.disk.components import Component
from skillhone.claude.setup import body
from skillhone.claude.setup.body import Positional
from skillhone.lint.suggest import near_miss
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span

# These only choose between two findings, and hold a fix back. They silence nothing.
_PRICE_BEFORE = (
    r"(?i)([~≈]|\s[<>]|\b(costs?|prices?|pay|spen[dt]|than|under|over|budget|worth|every|fees?|charge|up to))"
    r"( is| of)?[ :*]{0,3}$"
)
_PRICE_AFTER = (
    r" ?([-–] ?\$?\d|\+|/ ?(mo|month|year|yr|day|hour|hr|user|seat|k|M|GB|\d+\w?)\b(?![./-]\w)"
    r"|(per|each|a (day|month|year)|[mb]illion|trillion|USD)\b)"
)
_AMOUNT = r"\$(\d\d|\d[.,]\d|\d[kKM]\b)"  # One that Claude Code keeps, as in `$1.50`.
# A function, a script, awk, sed, SQL or a regular expression's replacement.
_OWN_PARAMETERS = (
    r"\(\) *\{|\bfunction\b|#!/|\$\{\d|\$#|\bawk\b|\bs/[^\n/]*/[^\n/]*$"
    r"|\b(WHERE|VALUES|SELECT|SET)\b|\breplace\w*[(:]"
)
_SCRIPT_NAME = r"(?i)usage|(dir|base)name|\becho\b|sh -c"  # Before a shell's own `$0`.
# Blocks in these languages are commands or templates to fill in, rather than programs.
_FILLED_IN = ("", "!", *markdown.SHELL_FENCES, "console", "text", "markdown", "md", "json", "yaml")


class Foreign(NamedTuple):
    """A placeholder in a syntax that Claude Code does not replace."""

    span: Span
    meant: str


def takes_arguments(skill: Component) -> bool:
    return (
        "argument-hint" in skill.fields or "arguments" in skill.fields or _has_all_arguments(skill.document)
    )


@remembered
def _has_all_arguments(document: Document) -> bool:
    return document.has("$ARGUMENTS")


def numbered(skill: Component) -> tuple[list[Positional], list[Positional]]:
    """Each `$1` and the like: those that are likely meant as arguments, and the others."""
    every = list(body.positionals(skill.document))
    if not every:
        return [], []
    # Among prices, only a hint makes it likely that one of them is an argument.
    in_prose = "argument-hint" in skill.fields or not _has_prices(skill, every)
    likely = {found for found in every if _reads_as_argument(skill, found.span, in_prose=in_prose)}
    numbers = {found.number for found in likely}
    # Nobody takes a third argument without a second, unless the frontmatter offers that many.
    offered = str(skill.fields.get("argument-hint", "")).split() or body.argument_names(skill)
    highest = max(len(offered), 1 if 1 in numbers else 0)
    while highest + 1 in numbers:
        highest += 1
    meant = {found for found in likely if found.number <= highest or _is_spelt_out(skill, found.span)}
    return [found for found in every if found in meant], [found for found in every if found not in meant]


def are_surely_arguments(skill: Component, used: list[Positional]) -> bool:
    """The hint offers arguments, nothing else takes them, and the text names no price."""
    if all(_is_spelt_out(skill, found.span) for found in used):
        return True
    if "argument-hint" not in skill.fields or "ARGUMENTS" in body.dollar_words(skill.document):
        return False
    return not _has_prices(skill, list(body.positionals(skill.document)))


def is_surely_literal(skill: Component, span: Span) -> bool:
    """A price, or a parameter of some program."""
    document, text = skill.document, skill.document.text
    fence = markdown.fence_start(document, span.start)
    if fence is None:
        before = markdown.line_before(text, span.start)
    elif markdown.fence_language(document, fence) in _FILLED_IN:
        before = text[max(fence, span.start - 2000) : span.start]
    else:
        return True
    return _is_price(text, span) or bool(re.search(_OWN_PARAMETERS, before))


def _is_spelt_out(skill: Component, span: Span) -> bool:
    return skill.document.text.startswith("$ARGUMENTS", span.start)


def _is_price(text: str, span: Span) -> bool:
    before, after = markdown.line_before(text, span.start)[-20:], text[span.end : span.end + 12]
    return bool(re.search(_PRICE_BEFORE, before) or re.match(_PRICE_AFTER, after))


def _has_prices(skill: Component, positionals: list[Positional]) -> bool:
    text = skill.document.text
    return bool(re.search(_AMOUNT, text)) or any(_is_price(text, found.span) for found in positionals)


def _reads_as_argument(skill: Component, span: Span, *, in_prose: bool) -> bool:
    if _is_spelt_out(skill, span):
        return True
    if is_surely_literal(skill, span):
        return False
    document, text = skill.document, skill.document.text
    before = markdown.line_before(text, span.start)
    hinted, is_zero = "argument-hint" in skill.fields, text[span.start + 1] == "0"
    if not markdown.in_fence(document, span.start):
        # In a skill that offers no arguments, a `$1` in backticks is being talked about.
        is_quoted = markdown.in_code(document, span.start) and not hinted and not is_zero
        return in_prose and (skill.kind == "command" or (takes_arguments(skill) and not is_quoted))
    if is_zero:
        return not re.search(_SCRIPT_NAME, before)
    return hinted or (skill.kind == "command" and not _has_all_arguments(document))


def foreign(skill: Component) -> Iterator[Foreign]:
    """Those that stand for arguments. In code, most belong to that code's own language."""
    document = skill.document
    text, start = document.text, document.body_start
    names = body.argument_names(skill)[:20]
    found: list[Foreign] = []
    if any(word != "ARGUMENTS" and "arg" in word.lower() for word in body.dollar_words(document)):
        pattern = r"\$(?<!\$\$)(?:\{(ARGUMENTS(?:\[\d\])?)\}|(ARGUMENT|ARGS|[aA]rguments)\b)"
        for match in re.compile(pattern).finditer(text, start):
            if match[1] and "ARGUMENTS=" not in text:
                yield Foreign(Span(*match.span()), "$" + match[1])  # Code could mean nothing else by it.
            elif match[2] not in names:
                found.append(Foreign(Span(*match.span()), "$" + (match[1] or "ARGUMENTS")))
    if document.has("{{", "{ARGUMENTS}"):
        pattern = r"\{(?<!\$\{)(?:\{ ?(?:args|arguments|ARGS|ARGUMENTS) ?\}\}|ARGUMENTS\})"
        matches = re.compile(pattern).finditer(text, start)
        found += [Foreign(Span(*match.span()), "$ARGUMENTS") for match in matches]
    if names:
        found += _misnamed(skill, names)
    for placeholder in found[:MAX_PLACES]:
        at = placeholder.span.start
        awaits_it = (skill.kind == "command" or takes_arguments(skill)) and placeholder.meant not in text
        if not markdown.in_code(document, at) or (awaits_it and not markdown.in_fence(document, at)):
            yield placeholder


def _misnamed(skill: Component, names: list[str]) -> Iterator[Foreign]:
    """A declared argument in braces, or misspelt."""
    text = skill.document.text
    pattern = re.compile(r"\$\{([\w-]++)\}|\{\{ ?([\w-]++) ?\}\}|\{([\w-]++)\}|\$([a-zA-Z]\w*+)")
    # Where the right form is used too, the other one belongs to a template or a script.
    unused = [name for name in names if "$" + name.removeprefix("$") not in text]
    for found in pattern.finditer(text, skill.document.body_start):
        dollar_braces, double, single, bare = found.groups()
        if dollar_braces in names or (double or single) in unused:
            yield Foreign(Span(*found.span()), "$" + (dollar_braces or double or single))
        elif bare and (meant := near_miss(bare, unused)):
            yield Foreign(Span(*found.span()), "$" + meant)
