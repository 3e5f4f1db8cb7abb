"""Placeholders and variables in a body."""

import os
import re
from collections.abc import Iterator

from skillhone.claude import body, markdown
from skillhone.claude.components import Component
from skillhone.claude.document import Span, occurrences
from skillhone.claude.files import resolve
from skillhone.claude.known.builtins import BODY_VARIABLES
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Edit, Fix, Problem
from skillhone.lint.registry import rule
from skillhone.lint.wording import code

_PRICE_BEFORE = (
    r"(?i)([~≈]|\s[<>]|\b(costs?|prices?|pay|spen[dt]|than|under|over|budget|worth|every))[ :*]{0,3}$"
)
_PRICE_AFTER = (
    r" ?([-–] ?\$?\d|\+|/ ?(mo|month|year|yr|day|hour|hr|user|seat|k|M|GB|\d+\w?)\b(?![./-]\w)"
    r"|(per|each|a (day|month|year)|[mb]illion|trillion|USD)\b)"
)
_OWN_PARAMETERS = (
    r"\(\) *\{|\bfunction\b|#!/|\bawk\b|\bs/[^\n/]*/[^\n/]*$|\b(WHERE|VALUES|SELECT|SET)\b|\breplace\w*\("
)
_SHELLS = ("", "!", "bash", "sh", "shell", "zsh", "console", "text", "markdown", "md", "json", "yaml")


def _takes_arguments(skill: Component) -> bool:
    return (
        "argument-hint" in skill.fields or "arguments" in skill.fields or "$ARGUMENTS" in skill.document.text
    )


def _is_placeholder(skill: Component, span: Span) -> bool:
    """Whether the author meant an argument, and not a price or a parameter of some other language."""
    text = skill.document.text
    if text[span.start + 1] == "A":
        return True
    before = markdown.line_before(text, span.start)
    if re.search(_PRICE_BEFORE, before[-20:]) or re.match(_PRICE_AFTER, text[span.end : span.end + 12]):
        return False
    fence = markdown.fence_start(skill.document, span.start)
    if fence is None:
        meant = skill.kind == "command" or _takes_arguments(skill)
        return meant and not re.search(_OWN_PARAMETERS, before)
    language = markdown.line_after(text, fence).strip("`~ \r")
    if language not in _SHELLS or re.search(
        _OWN_PARAMETERS, text[max(fence, span.start - 2000) : span.start]
    ):
        return False
    return "argument-hint" in skill.fields or (skill.kind == "command" and "$ARGUMENTS" not in text)


@rule("argument-index", "error", on="skill command")
def argument_index(skill: Component, config: Config) -> Iterator[Problem]:
    """Numbered arguments start at `$1`.

    Claude Code counts from zero. `$1` is the second argument, and stays as it is when there is only one.

    Bad: .claude/commands/explain.md
        Explain issue $1 to $2.
    Good: .claude/commands/explain.md
        Explain issue $0 to $1.
    """
    if "$" not in skill.document.text or "arguments" in skill.fields:
        return
    if skill.kind != "command" and not _takes_arguments(skill):
        return
    used = [each for each in body.positionals(skill.document) if _is_placeholder(skill, each.span)]
    if min((each.number for each in used), default=0) == 1:
        text = skill.document.text
        shifted = (Edit(span, text[span.start : span.end].replace(str(n), str(n - 1))) for span, n in used)
        first = next(each.span for each in used if each.number == 1)
        message = (
            f"Arguments count from zero, so {code(text[first.start : first.end])} is the second one, "
            "and the first is never used."
        )
        yield Problem(
            first, f"{message} Start at `$0`.", Fix("Count the arguments from zero", tuple(shifted))
        )


@rule("argument-clash", "warning", on="skill command")
def argument_clash(skill: Component, config: Config) -> Iterator[Problem]:
    r"""A price or a script's own `$1` gets replaced by an argument.

    Claude Code replaces `$0` to `$9` everywhere, code included. Write `\$1`. In a skill that declares no
    arguments this is an info, though Claude may pass some all the same.

    Bad: .claude/commands/costs.md
        Flag the jobs in $ARGUMENTS that cost more than $1 per run.
    Good: .claude/commands/costs.md
        Flag the jobs in $ARGUMENTS that cost more than \$1 per run.
    """
    if "$" not in skill.document.text:
        return
    spans = [each.span for each in body.positionals(skill.document) if not _is_placeholder(skill, each.span)]
    if spans:
        written = skill.document.text[spans[0].start : spans[0].end]
        more = f", as are {len(spans) - 1} more like it" if len(spans) > 1 else ""
        message = (
            f"{code(written)} is replaced by one of the arguments{more}. To keep it, write `\\{written}`."
        )
        fix = Fix("Escape the dollar signs", tuple(Edit(Span(start, start), "\\") for start, _ in spans))
        yield Problem(spans[0], message, fix, None if _takes_arguments(skill) else "info")


@rule("placeholder-unknown", "error", on="skill command")
def placeholder_unknown(skill: Component, config: Config) -> Iterator[Problem]:
    """A placeholder is in a syntax that Claude Code does not replace.

    The model gets it as written. Arguments are `$ARGUMENTS`, `$0` or `$name`, without braces.

    Bad: .claude/commands/explain.md
        Explain issue ${ARGUMENTS}.
    Good: .claude/commands/explain.md
        Explain issue $ARGUMENTS.
    """
    document = skill.document
    wrong: dict[str, list[Span]] = {}
    for span, right, even_in_code in _foreign_placeholders(skill):
        if document.text[span.start - 1] != "\\" and (
            even_in_code or not markdown.in_fence(document, span.start)
        ):
            wrong.setdefault(right, []).append(span)
    for right, spans in wrong.items():
        written = document.text[spans[0].start : spans[0].end]
        # In code, what follows may run on from the name once the braces are gone.
        safe = not any(
            markdown.in_fence(document, s.start) or document.text[s.end : s.end + 1].isalnum() for s in spans
        )
        fix = Fix(f"Write `{right}`", tuple(Edit(span, right) for span in spans), safe)
        message = (
            f"Claude Code does not replace {code(written)}, so the model gets it as written. Write `{right}`."
        )
        yield Problem(spans[0], message, fix, "warning" if written == "{baseDir}" else None)


def _foreign_placeholders(skill: Component) -> Iterator[tuple[Span, str, bool]]:
    """Each with what it should be, and whether code could not mean anything else by it."""
    text, start = skill.document.text, skill.document.body_start
    if "$" in text:
        for found in re.compile(r"\$(?:\{ARGUMENTS\}|(?:ARGUMENT|ARGS|[aA]rguments)\b)").finditer(
            text, start
        ):
            if found[0][1:] not in body.argument_names(skill):
                yield (
                    Span(*found.span()),
                    "$ARGUMENTS",
                    found[0] == "${ARGUMENTS}" and "ARGUMENTS=" not in text,
                )
        for name in body.argument_names(skill)[:20]:
            for at in occurrences(text, f"${{{name}}}", start):
                yield Span(at, at + len(name) + 3), f"${name}", False
    if "{" in text:
        for found in re.compile(r"\{(?:\{ ?(?:args|arguments|ARGS|ARGUMENTS) ?\}\}|baseDir\}(?=/))").finditer(
            text, start
        ):
            if found[0] != "{baseDir}":
                yield Span(*found.span()), "$ARGUMENTS", False
            elif skill.is_skill_file and text[found.start() - 1] != "$":
                yield Span(*found.span()), "${CLAUDE_SKILL_DIR}", True


@rule("variable-unset", "error", on="skill command agent")
def variable_unset(component: Component, config: Config) -> Iterator[Problem]:
    """A `${CLAUDE_…}` variable is not replaced in this body.

    It needs its braces. `CLAUDE_SKILL_DIR` is for skills, `CLAUDE_PLUGIN_ROOT` for plugins, and a project's
    agents get none. The model is left with a path that leads nowhere.

    With: .claude/skills/triage/codes.md
        E1 is a timeout.
    Bad: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Read $CLAUDE_SKILL_DIR/codes.md first.
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Read ${CLAUDE_SKILL_DIR}/codes.md first.
    """
    document = component.document
    if "$" not in document.text:
        return
    replaced = body.variables_of(component)
    reported = set()
    for found in re.compile(r"\$(\{)?(CLAUDE_[A-Z_]+)(?(1)\})(/[\w./-]*)?").finditer(
        document.text, document.body_start
    ):
        braced, name, path = found.groups()
        if name not in BODY_VARIABLES or (braced and name in replaced) or not _is_in_use(component, found):
            continue
        span = Span(found.start(), found.end() - len(path or ""))
        if name in replaced:
            fix = edits.replace_text(
                span, f"${{{name}}}", "Add the braces", safe=not markdown.in_fence(document, span.start)
            )
            yield Problem(span, f"Without braces, `${name}` is not replaced. Write `${{{name}}}`.", fix)
        # A loose file may well end up in a plugin.
        elif name not in reported and not (component.scope.kind == "loose" and "PLUGIN" in name):
            reported.add(name)
            where = f"a {'plugin' if component.in_plugin else 'project'}'s {component.kind}"
            others = [
                each
                for each in ("CLAUDE_SKILL_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR")
                if each in replaced
            ]
            way_out = (
                f"Start from `${{{others[0]}}}`." if others else "Give the path from the project's root."
            )
            yield Problem(
                span, f"`{name}` is not replaced in {where}, so the model gets it as written. {way_out}"
            )


def _is_in_use(component: Component, found: re.Match[str]) -> bool:
    """As opposed to a text about the variable, or an example of a hook, where the shell expands it."""
    document, name, path = component.document, found[2], (found[3] or "").rstrip(".")
    if document.text[found.start() - 1] == "\\":
        return False
    if not markdown.in_code(document, found.start()):
        return bool(path) or name in ("CLAUDE_SESSION_ID", "CLAUDE_EFFORT")
    if (
        not path.strip("/")
        or "hook" in path
        or "command" in markdown.line_before(document.text, found.start())
    ):
        return False
    if name == "CLAUDE_SKILL_DIR" or not markdown.in_fence(document, found.start()):
        return True
    bases = (component.folder, component.scope.root, os.path.dirname(component.scope.root))
    return any(component.scope.workspace.files.is_file(resolve(base, path[1:])) for base in bases)
