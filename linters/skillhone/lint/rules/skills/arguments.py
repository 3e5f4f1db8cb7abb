"""Placeholders and variables in a body."""

import os
import re
from collections.abc import Iterator

from skillhone.base.paths import resolve
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.known.builtins import BODY_VARIABLES
from skillhone.claude.setup import body
from skillhone.claude.setup.variables import variables
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Edit, Fix, Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills import placeholders
from skillhone.lint.rules.skills.meant import has_stand_in
from skillhone.lint.suggest import near_miss
from skillhone.syntax import markdown
from skillhone.syntax.document import Span, as_text

_VARIABLE = r"\$(?P<brace>\{)?(?P<name>CLAUDE_[A-Z_]+)(?(brace)\})(?P<path>/[\w./-]*|)"
_FOLDER_VARIABLES = ("CLAUDE_SKILL_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR")
_MISTAKEN_VARIABLES = {
    "CLAUDE_PLUGIN_DIR": "CLAUDE_PLUGIN_ROOT",
    "CLAUDE_PROJECT_ROOT": "CLAUDE_PROJECT_DIR",
    "CLAUDE_SKILL_PATH": "CLAUDE_SKILL_DIR",
    "CLAUDE_SKILL_ROOT": "CLAUDE_SKILL_DIR",
}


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
    if skill.kind != "command" and not placeholders.takes_arguments(skill):
        return
    used, _ = placeholders.numbered(skill)
    if min((each.number for each in used), default=0) == 1:
        text = skill.document.text
        shifted = (Edit(span, text[span.start : span.end].replace(str(n), str(n - 1))) for span, n in used)
        first = next(each.span for each in used if each.number == 1)
        written = code(text[first.start : first.end])
        message = f"Arguments count from zero, so {written} is the second one, not the first. Start at `$0`."
        yield Problem(first, message, Fix("Count the arguments from zero", tuple(shifted)))


@rule("argument-clash", "warning", on="skill command")
def argument_clash(skill: Component, config: Config) -> Iterator[Problem]:
    r"""A price or a script's own `$1` gets replaced by an argument.

    Claude Code replaces `$0` to `$9` everywhere, code included. Write `\$1`. Any words after the
    skill's name are arguments, declared or not. In a skill that declares none, `$0` may be meant and `$2` is
    seldom reached, so those are an info.

    Bad: .claude/commands/costs.md
        Flag the jobs in $ARGUMENTS that cost more than $1 per run.
    Good: .claude/commands/costs.md
        Flag the jobs in $ARGUMENTS that cost more than \$1 per run.
    """
    if "$" not in skill.document.text:
        return
    _, clashes = placeholders.numbered(skill)
    if clashes:
        span, number = min(clashes, key=lambda each: each.number)
        more = f" ({len(clashes) - 1} more like it)" if len(clashes) > 1 else ""
        message = (
            f"`${number}` is replaced by a word of the arguments{more}. To keep it, write `\\${number}`."
        )
        escapes = tuple(Edit(Span(start, start), "\\") for (start, _), _ in clashes)
        if number == 1 or skill.kind == "command" or placeholders.takes_arguments(skill):
            yield Problem(span, message, Fix("Escape the dollar signs", escapes))
        else:
            yield Problem(span, message, severity="info")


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
    for span, right, even_in_code in placeholders.foreign(skill):
        if document.text[span.start - 1] != "\\" and (
            even_in_code or not markdown.in_fence(document, span.start)
        ):
            wrong.setdefault(right, []).append(span)
    for right, spans in wrong.items():
        written = document.text[spans[0].start : spans[0].end]
        # In code it may be an example, and what follows may run on from the name once the braces are gone.
        doubtful = any(
            markdown.in_code(document, start) or re.match(r"\w", document.text[end : end + 1])
            for start, end in spans
        )
        safe = not doubtful and written.startswith(("${", "{{", "{baseDir"))
        fix = Fix(f"Write `{right}`", tuple(Edit(span, right) for span in spans), safe)
        message = (
            f"Claude Code does not replace {code(written)}, so the model gets it as written. Write `{right}`."
        )
        yield Problem(spans[0], message, fix, "warning" if written == "{baseDir}" else None)


@rule("argument-undeclared", "warning", on="skill command", keys="argument-hint")
def argument_undeclared(skill: Component, config: Config) -> Iterator[Problem]:
    """The body uses a name from `argument-hint` as a placeholder.

    The hint is only shown in the menu. `$name` is replaced only if `arguments` declares it.

    Bad: .claude/commands/explain.md
        ---
        argument-hint: <issue>
        ---
        Explain issue $issue.
    Good: .claude/commands/explain.md
        ---
        argument-hint: <issue>
        arguments: [issue]
        ---
        Explain issue $issue.
    """
    document = skill.document
    if "$" not in document.text or "arguments" in skill.fields or has_stand_in(skill, "arguments"):
        return
    for name in re.findall(r"\w++", as_text(skill.fields["argument-hint"]))[:20]:
        if name not in body.dollar_words(document):
            continue
        at = document.text.find(f" ${name}", document.body_start) + 1
        span = Span(at, at + len(name) + 1)
        is_word = at and name[0].isalpha() and not re.match(r"\w", document.text[span.end : span.end + 1])
        if is_word and name != "ARGUMENTS" and not markdown.in_code(document, at):
            message = f"`${name}` is not replaced, since the hint declares nothing. List it in `arguments`."
            yield Problem(span, message)
            return


@rule("agent-placeholder", "warning", on="agent")
def agent_placeholder(agent: Component, config: Config) -> Iterator[Problem]:
    """An agent's text holds `$ARGUMENTS`.

    Only skills and commands have arguments, so the agent reads the placeholder itself. Its task comes as
    its first message.

    Bad: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        ---
        Audit $ARGUMENTS.
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        ---
        Audit the change that you are given.
    """
    document = agent.document
    at = document.text.find("$ARGUMENTS", document.body_start) if "$" in document.text else -1
    if at >= 0 and not markdown.in_code(document, at):
        message = "Agents have no arguments, so `$ARGUMENTS` is not replaced. Speak of the task instead."
        yield Problem(Span(at, at + len("$ARGUMENTS")), message)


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
    if not any("CLAUDE_" in word for word in body.dollar_words(document)):
        return
    replaced = variables(component)
    reported = set()
    for found in re.compile(_VARIABLE).finditer(document.text, document.body_start):
        written = found["name"]
        name = _MISTAKEN_VARIABLES.get(written) or near_miss(written, BODY_VARIABLES)
        works = found["brace"] and written in replaced
        if not name or works or not _is_in_use(component, found):
            continue
        span, right = Span(found.start(), found.start("path")), f"${{{name}}}"
        if name in replaced:
            safe = name == written and not markdown.in_fence(document, span.start)
            fault = f"Without braces, `${name}`" if name == written else code(written)
            fix = edits.replace_text(span, right, f"Write `{right}`", safe=safe)
            yield Problem(span, f"{fault} is not replaced. Write `{right}`.", fix)
        # A loose file may well end up in a plugin.
        elif name not in reported and not (component.scope.kind == "loose" and "PLUGIN" in name):
            reported.add(name)
            where = f"a {'plugin' if component.in_plugin else 'project'}'s {component.kind}"
            other = next((each for each in _FOLDER_VARIABLES if each in replaced), None)
            way_out = f"Start from `${{{other}}}`." if other else "Give the path from the project's root."
            message = f"`{written}` is not replaced in {where}, so the model gets it as written. {way_out}"
            yield Problem(span, message)


def _is_in_use(component: Component, found: re.Match[str]) -> bool:
    """As opposed to a text about the variable, or an example of a hook, where the shell expands it."""
    document, name, path, at = component.document, found["name"], found["path"].rstrip("."), found.start()
    if document.text[at - 1] == "\\":
        return False
    if not markdown.in_code(document, at):
        return bool(path) or name in ("CLAUDE_SESSION_ID", "CLAUDE_EFFORT")
    is_hook = "hook" in path or "command" in markdown.line_before(document.text, at)
    if is_hook or not path.strip("/"):
        return False
    if name == "CLAUDE_SKILL_DIR" or not markdown.in_fence(document, at):
        return True
    bases = (component.folder, component.scope.root, os.path.dirname(component.scope.root))
    return any(component.scope.workspace.files.is_file(resolve(base, path[1:])) for base in bases)
