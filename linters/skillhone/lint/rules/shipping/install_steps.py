"""Reads the install commands in a README, and finds those that fail in any repository."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.wording import code
from skillhone.claude.known.plugins import NO_COMMANDS, NO_INSTALL_OPTIONS, PAGE_OF_REPOSITORY
from skillhone.lint import edits
from skillhone.lint.findings import Problem
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span

# Chinese and Japanese have no space before their punctuation.
_STEP = (
    r"plugins? (?P<verb>install|add|marketplace add)"
    r"(?: (?:--scope|-s)[ =]\w++)? (?P<operand>[\w.~][^\s`'\"|;&)>\u3000-\u303f\uff00-\uff20]*+)"
)
_PROGRAM = r"(?:(claude) |(?<![\w/.])/)$"  # What stands before it.
_NO_COMMAND = "claude ({})(?![\\w-])".format(
    "|".join([*NO_COMMANDS, *(f"plugin install {option}" for option in NO_INSTALL_OPTIONS)]).replace(
        "plugin ", "plugins? "
    )
)
_COPY = (
    r"(?m)^[ \t$]*+(?:git clone|cp -\w++|ln -s\w*+) .{1,300} (~/\.claude/plugins/(?!cache|marketplaces)\S*+)"
)
# The block that follows the file's name, with no other file named between them.
_PLUGINS_SETTING = r'\.claude/settings(?:\.local)?\.json(?:(?!\.json)[^{#]){0,200}+\{\s*+("plugins"): *+[\[{]'
_CITED = r'[❌✗✘🚫]|~~`?$|^> *+["“]'
_MARKED_WRONG = (
    r"(?i)[❌✗✘🚫]|^\W*(?:this )?(?:wrong|bad|incorrect|(?:will )?fails?|(?:won't|does ?n.t) work)\b"
    r"|^\W*do(?:n't| not)(?: do| use| run|\W*$)"
)
PLACEHOLDER = r"(?i)name|^(my|your|some|example)\b|^plugin$"
_WAY_TO_INSTALL = "Write `plugin marketplace add`, and then `plugin install`."


class Step(NamedTuple):
    in_shell: bool  # Or else typed in a session.
    verb: str
    operand: str
    span: Span  # Of the operand.


def steps_in(document: Document) -> Iterator[Step]:
    """Those that have no gap to fill in."""
    for found in islice(re.finditer(_STEP, document.text), MAX_MATCHES):
        before = document.text[max(found.start() - len(" claude "), 0) : found.start()]
        program = re.search(_PROGRAM, before)
        if not program or re.search(r"[<{\[$*…]|\.\.\.", found["operand"]):
            continue
        if _is_command(document, found.start() - len(program[0])):
            yield Step(bool(program[1]), found["verb"], found["operand"], Span(*found.span("operand")))


def _is_command(document: Document, start: int) -> bool:
    """Whether it starts a line or is in code, and is neither crossed out nor part of a quotation."""
    before = markdown.line_before(document.text, start)
    return not before.strip() or (not re.search(_CITED, before) and markdown.in_code(document, start))


def is_counter_example(document: Document, span: Span) -> bool:
    """A comment on its line, or the last one above it in its paragraph of a block, says that it fails."""
    fence = markdown.fence_start(document, span.start)
    if fence is None:
        return False
    above = re.split(r"\n\s*\n", document.text[max(fence, span.start - 500) : span.start])[-1]
    comments = re.findall(r"(?m)^\s*+#(.*)", above)[-1:]
    comments.append(markdown.line_after(document.text, span.end).partition(" #")[2])
    return any(re.search(_MARKED_WRONG, comment) for comment in comments)


def unknown_commands(document: Document) -> Iterator[tuple[str, Problem]]:
    text = document.text
    for found in islice(re.finditer(_NO_COMMAND, text), MAX_MATCHES):
        if not re.match(r"[\w-]", text[found.start() - 1 : found.start()]) and _is_command(
            document, found.start()
        ):
            way_out = "Write `--plugin-dir`." if found[1] == "--plugin" else _WAY_TO_INSTALL
            if "skill" in found[1]:
                way_out = "Copy the skill's folder into `~/.claude/skills/`, or offer it in a plugin."
            yield "command", Problem(Span(*found.span(1)), f"There is no {code(found[0])}. {way_out}")


def idle_copies(document: Document) -> Iterator[tuple[str, Problem]]:
    """A plugin that is put into `~/.claude/plugins/`, and that no later step uses."""
    text = document.text
    if "~/.claude/plugins/" not in text:
        return
    for found in islice(re.finditer(_COPY, text), MAX_MATCHES):
        after = text[found.end() : found.end() + 600]
        if found[1].rstrip("/") + "/bin/" in after:
            continue  # It holds a program, which the next step runs.
        if not re.search(
            r"--plugin-dir|marketplace add|extraKnown|\.claude/plugins/.*\.(sh|json)|\bcd ", after
        ):
            message = (
                "Claude Code does not load a plugin from there. Use `~/.claude/skills/`, or a marketplace."
            )
            has_other_way = document.has("plugin install", "--plugin-dir")
            yield "copy", Problem(Span(*found.span(1)), message, severity="info" if has_other_way else None)


def unread_setting(document: Document) -> Iterator[tuple[str, Problem]]:
    if found := re.search(_PLUGINS_SETTING, document.text):
        message = (
            "Settings have no `plugins` key, so this loads nothing. Use `--plugin-dir`, or a marketplace."
        )
        yield "setting", Problem(Span(*found.span(1)), message)


def refused_source(source: str, span: Span) -> Problem | None:
    """For what `marketplace add` is given."""
    if source == ".":
        meant = "./"
    elif short := re.fullmatch(r"(?:github:|gh:|github\.com/)([\w-]++/[\w.-]++)", source):
        meant = short[1]
    elif re.match(PAGE_OF_REPOSITORY, source) or re.fullmatch(r"(?!path/)[\w-]++(/[\w.-]++){2,}", source):
        message = f"{code(source)} is refused, since a marketplace is a whole repository. Write `owner/repo`."
        return Problem(span, message)
    else:
        return None
    fix = edits.replace_text(span, meant, f"Write {code(meant)}", safe=True)
    return Problem(span, f"{code(source)} is refused as a marketplace's source. Write {code(meant)}.", fix)
