"""Tells the placeholders that an author meant from prices, parameters and other tools' templates."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from skillhone.base.limits import MAX_PLACES, MAX_TEXT
from skillhone.base.memo import remembered
from skillhone.claude.disk.components import Component
from skillhone.claude.setup import body
from skillhone.lint.suggest import near_miss
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span

_PRICE_BEFORE = (
    r"(?i)([~≈]|[\s(][<>]|\b(costs?|prices?|pay|spen[dt]|than|under|over|budget|worth|fees?|charge|up to))"
    r"( is| of)?[ :*]{0,3}$"
)
_PRICE_AFTER = (
    r" ?([-–] ?\$?\d|/ ?(mo|month|year|yr|day|hour|hr|user|seat|k|M|GB|\d+\w?)\b(?![./-]\w)"
    r"|(per|each|a (day|month|year)|[mb]illion|trillion|USD)\b)"
)
_AMOUNT = r"\$(\d\d|\d[.,]\d|\d[kKM]\b)"  # One that Claude Code keeps, as in `$1.50`.
# These are matched against the code before the placeholder.
_ONE_LINER = r"\b(?:(?:[gm]?awk|sed|perl|sh -c)\b[^'\n]*(?:'[^'\n]*'[^'\n]*)?'[^']*|(?:awk|sh -c)\b[^|\n]*)\Z"
_SCRIPT = r"\(\)\s*\{|\bset -- |\bgetopts\b|\bshift;|\bfunction\b|\blocal \w+=|#!/|\$#|\bawk\b"
_QUERY = r"""(?:\b(?:WHERE|VALUES|AND|SET|LIMIT)\b.*(?<!["'])|\breplace\w*[(: ].*)\Z"""
_SCRIPT_NAME = r"(?i)usage|(dir|base)name|\becho\b|BASH_SOURCE"  # Before a shell's own `$0`.
# A list of placeholders, in which this one stands at the NUL.
_LISTED = r"\$(?:\d`|ARGUMENTS`?)(?:, | ?/ ?| or )`?\0|`\0`(?:, | ?/ ?)`\$(?:\d|ARGUMENTS)"
_SET_OFF = ("`", '"', "'", "**", "=", ">", "/", ": ")  # What stands before a value that is filled in.
_TEMPLATE_TAG = r"\{\{ ?(?:#\w+ )?([\w-]++) ?\}\}"
_INTRODUCTION = 2_000  # The characters in which a text says what its arguments are.
# Blocks in these languages are commands or templates to fill in, rather than programs.
_FILLED_IN = ("", "!", *markdown.SHELL_FENCES, "console", "text", "markdown", "md", "json", "yaml")

# What else a `$1` can be. A sample is read, and never run as it stands. "free" is none of these.
Role = Literal["sample", "one-liner", "script", "price", "free"]


class Numbered(NamedTuple):
    span: Span
    number: int
    role: Role


def takes_arguments(skill: Component) -> bool:
    fields = skill.fields
    return "argument-hint" in fields or "arguments" in fields or takes_all(skill.document)


def takes_all(document: Document) -> bool:
    return not body.dollar_words(document).isdisjoint(("ARGUMENTS", "ARGUMENTS["))


@remembered
def numbered(skill: Component) -> tuple[list[Numbered], list[Numbered]]:
    """Each `$1` and the like: those that are likely meant as arguments, and the others."""
    document = skill.document
    every = [Numbered(span, number, _role(document, span)) for span, number in body.positionals(document)]
    if not every:
        return [], []
    has_prices = _has_prices(document, every)
    # Among prices, only a hint makes it likely that one of them is an argument.
    in_prose = "argument-hint" in skill.fields or not has_prices
    likely = {found for found in every if _reads_as_argument(skill, found, in_prose=in_prose)}
    # A text brings in an argument near its top, or sets it off.
    top = 0 if has_prices else document.body_start + _INTRODUCTION
    if not any(found.span.start < top or _is_set_off(document, found.span) for found in likely):
        return [], every
    numbers = {found.number for found in likely}
    # Nobody takes a third argument without a second, unless the frontmatter offers that many.
    offered = str(skill.fields.get("argument-hint", "")).split() or body.argument_names(skill)
    highest = max(len(offered), 1 if 1 in numbers else 0)
    while highest + 1 in numbers:
        highest += 1
    meant = {found for found in likely if found.number <= highest or _is_spelt_out(document, found.span)}
    return [found for found in every if found in meant], [found for found in every if found not in meant]


def are_surely_arguments(skill: Component) -> bool:
    """The hint offers arguments, nothing else takes them, and the text names no price."""
    document, (used, others) = skill.document, numbered(skill)
    if all(_is_spelt_out(document, found.span) for found in used):
        return True
    if "argument-hint" not in skill.fields or "ARGUMENTS" in body.dollar_words(document):
        return False
    return not _has_prices(document, others)


def _role(document: Document, span: Span) -> Role:
    text = document.text
    if _is_spelt_out(document, span):
        return "free"
    line, after = markdown.line_before(text, span.start), markdown.line_after(text, span.end)
    fence = markdown.fence_start(document, span.start)
    if fence is None:
        before = line
    elif markdown.fence_language(document, fence) in _FILLED_IN and not markdown.shows_a_file(
        document, fence, span.start
    ):
        before = text[max(fence, span.start - 2000) : span.start]
    else:
        return "sample"
    if re.search(_ONE_LINER, before):
        return "one-liner"
    if re.search(_QUERY, line) or re.search(_LISTED, f"{line[-20:]}\0{after[:20]}"):
        return "sample"
    if re.search(_PRICE_BEFORE, line[-20:]) or re.match(_PRICE_AFTER, after):
        return "price"
    return "script" if re.search(_SCRIPT, before) else "free"


def _is_set_off(document: Document, span: Span) -> bool:
    in_shell = markdown.fence_language(document, span.start) in markdown.SHELL_FENCES
    return in_shell or document.text.endswith(_SET_OFF, 0, span.start) or _is_spelt_out(document, span)


def _is_spelt_out(document: Document, span: Span) -> bool:
    return document.text.startswith("$ARGUMENTS", span.start)


def _has_prices(document: Document, places: list[Numbered]) -> bool:
    return any(found.role == "price" for found in places) or bool(
        re.search(_AMOUNT, document.text[:MAX_TEXT])
    )


def _reads_as_argument(skill: Component, found: Numbered, *, in_prose: bool) -> bool:
    document, start = skill.document, found.span.start
    if found.role != "free" or _is_spelt_out(document, found.span):
        return found.role == "free"
    hinted = "argument-hint" in skill.fields
    if not markdown.in_fence(document, start):
        # In a skill that offers no arguments, a `$1` in backticks is being talked about.
        is_quoted = markdown.in_code(document, start) and not hinted and found.number > 0
        return in_prose and (skill.kind == "command" or (takes_arguments(skill) and not is_quoted))
    if found.number == 0:
        return not re.search(_SCRIPT_NAME, markdown.line_before(document.text, start))
    return hinted or (skill.kind == "command" and not takes_all(document))


def foreign(skill: Component) -> Iterator[tuple[Span, str]]:
    """Those that Claude Code does not replace, with the right form. In code, most belong to its language."""
    document = skill.document
    text, start = document.text, document.body_start
    names = body.argument_names(skill)[:20]
    found: list[tuple[Span, str]] = []
    if "arg" in " ".join(body.dollar_words(document) - {"ARGUMENTS"}).lower():
        pattern = r"\$(?<!\$\$)(?:\{(ARGUMENTS(?:\[\d\])?)\}|(ARGUMENT|ARGS|[aA]rguments)\b)"
        for match in re.compile(pattern).finditer(text, start):
            if match[1] and "ARGUMENTS=" not in text:
                yield Span(*match.span()), "$" + match[1]  # Code could mean nothing else by it.
            elif match[2] not in names:
                found.append((Span(*match.span()), "$" + (match[1] or "ARGUMENTS")))
    if document.has("{{", "{ARGUMENTS}"):
        pattern = r"\{(?<!\$\{)(?:\{ ?(?:args|arguments|ARGS|ARGUMENTS) ?\}\}|ARGUMENTS\})"
        matches = re.compile(pattern).finditer(text, start)
        found += [(Span(*match.span()), "$ARGUMENTS") for match in matches]
    if names:
        found += _misnamed(skill, names)
    for span, meant in found[:MAX_PLACES]:
        at, end = span
        if text.endswith(", ", 0, at) and text.startswith(",", end):
            continue  # One of a list of terms.
        if text[at] == "$" and is_assigned(document, text[at:end].strip("${}")):
            continue
        awaits_it = (skill.kind == "command" or takes_arguments(skill)) and meant not in text
        if not markdown.in_code(document, at) or (awaits_it and not markdown.in_fence(document, at)):
            yield span, meant


def is_assigned(document: Document, name: str) -> bool:
    """Whether the text makes a variable of this name, in a shell or in pseudo-code."""
    name = re.escape(name)
    pattern = (
        rf'(?<![\w?&-]){name}=(?!=|"?\${name}\b)'
        rf"|\${name}`? +:?= |\b(?:for|read(?: -r)?) \$?{name}(?: in\b|;| <)"
        rf"|\b(?i:store|save|capture|record)\b[^.\n]{{0,60}} (?:as|in) [`*]*\${name}\b"
        rf"|\b[Ss]et `?\${name}`? to\b"
    )
    return bool(re.compile(pattern).search(document.text, document.body_start, MAX_TEXT))


def template_tags(skill: Component) -> Iterator[Span]:
    """Each `{{ name }}` or `{{#if name}}` in prose, where `arguments` has a record with that name."""
    document, declared = skill.document, skill.fields.get("arguments")
    if not isinstance(declared, list) or not document.has("{{"):
        return
    names = [record.get("name") for record in declared[:MAX_PLACES] if isinstance(record, dict)]
    for tag in islice(re.compile(_TEMPLATE_TAG).finditer(document.text, document.body_start), MAX_PLACES):
        if tag[1] in names and not markdown.in_code(document, tag.start()):
            yield Span(*tag.span())


def _misnamed(skill: Component, names: list[str]) -> Iterator[tuple[Span, str]]:
    """A declared argument in braces, or misspelt."""
    text = skill.document.text
    pattern = re.compile(r"\$\{([\w-]++)\}|\{\{ ?([\w-]++) ?\}\}|\{([\w-]++)\}|\$([a-zA-Z]\w*+)")
    # Where the right form is used too, the other one belongs to a template or a script.
    unused = [name for name in names if "$" + name.removeprefix("$") not in text]
    for found in pattern.finditer(text, skill.document.body_start):
        dollar_braces, double, single, bare = found.groups()
        if dollar_braces in names or (double or single) in unused:
            yield Span(*found.span()), "$" + (dollar_braces or double or single)
        elif bare and (meant := near_miss(bare, unused)):
            yield Span(*found.span()), "$" + meant
