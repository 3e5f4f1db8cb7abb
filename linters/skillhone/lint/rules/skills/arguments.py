"""The placeholders for arguments in a body."""

import re
from collections.abc import Iterator

from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.setup import body
from skillhone.lint import edits
from skillhone.lint.causes import one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Edit, Fix, Problem, Related, Severity
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills import placeholders
from skillhone.lint.rules.skills.meant import has_stand_in
from skillhone.lint.rules.skills.variables import base_dir_problems
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span, as_text

_BLANK_LINE = r"\n\r?\n"
_SLOT = r"\[[^\]]{0,200}\]|<[^>]{0,200}>|(?<![\w-])--?\w+"  # In an `argument-hint`.
# `$ARGUMENTS`, a colon or a dash, and the rest of that paragraph.
_CHOICES = r"\$ARGUMENTS`?\**(?::| [-–—] )((?:[^\n]|\n(?!\r?\n)){1,600})"
_OF_CODE = r"(?i)\b(?:scripts?|functions?|shell|awk|sed|regexp?|capture|backreferences?|SQL|placeholders?)\b"
_MANY_WORDS = r"(?i)\.\.\.|…|(?<!-)\b(?:prompt|message|description|question)\b"


@rule("argument-index", "error", on="skill command")
def argument_index(skill: Component, config: Config) -> Iterator[Problem]:
    """Numbered arguments start at `$1`.

    Claude Code counts from zero. `$1` is the second argument, and stays as it is when there is only one.
    Where it could be a price, as without an `argument-hint`, this is a warning and has no fix. It is an
    info where the text only quotes it, in lines about a script, a pattern or a query.

    Bad: .claude/commands/explain.md
        ---
        argument-hint: <issue> <reader>
        ---
        Explain issue $1 to $2.
    Good: .claude/commands/explain.md
        ---
        argument-hint: <issue> <reader>
        ---
        Explain issue $0 to $1.
    """
    if "$" not in skill.document.text or "arguments" in skill.fields:
        return
    if skill.kind != "command" and not placeholders.takes_arguments(skill):
        return
    used, _ = placeholders.numbered(skill)
    if min((found.number for found in used), default=0) != 1:
        return
    text = skill.document.text
    ones = (span for span, number, _ in used if number == 1)
    first = min(ones, key=lambda span: markdown.in_comment(skill.document, span.start))
    written = code(text[first.start : first.end])
    message = f"Arguments count from zero, so {written} is the second one, not the first. Start at `$0`."
    if placeholders.are_surely_arguments(skill):
        shifted = (Edit(span, text[span.start : span.end].replace(str(n), str(n - 1))) for span, n, _ in used)
        yield Problem(first, message, Fix("Count the arguments from zero", tuple(shifted)))
    else:
        message += " If it is no argument, write `\\$1`."
        is_quoted = all(_is_spoken_of(skill.document, found.span.start) for found in used)
        yield Problem(first, message, severity="info" if is_quoted else "warning")


def _is_spoken_of(document: Document, at: int) -> bool:
    is_quoted = markdown.in_code(document, at) and not markdown.in_fence(document, at)
    is_of_code = is_quoted and re.search(_OF_CODE, markdown.line_at(document, at))
    return bool(is_of_code) and not body.is_inline(document, at) and document.text[at - 1] in '`"'


@rule("argument-clash", "warning", on="skill command")
def argument_clash(skill: Component, config: Config) -> Iterator[Problem]:
    r"""A price or a script's own `$1` gets replaced by an argument.

    Claude Code replaces `$0` to `$9` everywhere, code included. Write `\$1`. Any words after the skill's name
    are arguments, and a number beyond them is kept. It is a warning where the skill takes that many, and
    Claude acts on the result: in an inline command, in a one-liner such as awk's, or in the step that has
    `$ARGUMENTS`. Elsewhere it is an info.

    Bad: .claude/commands/costs.md
        Flag the jobs in $ARGUMENTS that cost more than $1 per run.
    Good: .claude/commands/costs.md
        Flag the jobs in $ARGUMENTS that cost more than \$1 per run.
    """
    if "$" not in skill.document.text:
        return
    _, clashes = placeholders.numbered(skill)
    if not clashes:
        return
    harmful = {clash for clash in clashes if _does_harm(skill, clash)}
    if any(clash[1:] == (0, "free") and clash not in harmful for clash in clashes):
        harmful = {clash for clash in harmful if clash.role != "free"}  # Its author counts from zero.
    (span, number, _), *others = sorted(clashes, key=lambda clash: (clash not in harmful, clash.number))
    more = f" ({len(others)} more like it)" if others else ""
    message = f"`${number}` is replaced by a word of the arguments{more}. To keep it, write `\\${number}`."
    related = tuple(Related(skill, other.span, "replaced too") for other in others)
    if not harmful:
        yield Problem(span, message, severity="info", related=related)
    elif all(clash.number > 1 or clash.role != "free" for clash in clashes):
        escapes = tuple(Edit(Span(start, start), "\\") for (start, _), _, _ in clashes)
        yield Problem(span, message, Fix("Escape the dollar signs", escapes), related=related)
    else:
        yield Problem(span, f"{message} The first argument is `$0`." if number else message, related=related)


def _does_harm(skill: Component, clash: placeholders.Numbered) -> bool:
    """Whether an argument is likely to reach it, and Claude then acts on the result."""
    document, (start, end) = skill.document, clash.span
    language = markdown.fence_language(document, start)
    is_inline = body.is_inline(document, start)
    if not placeholders.takes_arguments(skill):
        # Any word at all reaches `$0`.
        return clash[1:] == (0, "one-liner") and is_inline
    if not _is_offered(skill, clash.number):
        return False
    before = markdown.line_before(document.text, start)
    if markdown.in_fence(document, start):
        is_aside = " # " in f" {before}"
    else:
        is_aside = before.endswith("`") and document.text.startswith("`", end)
    if is_aside or clash.role == "sample":
        return False
    in_shell = language in markdown.SHELL_FENCES
    step = markdown.around(document, start) if in_shell else _paragraph(document, start)
    return is_inline or clash.role == "one-liner" or "$ARGUMENTS" in step


def _is_offered(skill: Component, number: int) -> bool:
    """Whether the frontmatter offers an argument of that number. Any may come if it asks for a sentence."""
    hint = skill.document.source(("argument-hint",)) if "argument-hint" in skill.fields else ""
    slots = max(len(re.findall(_SLOT, hint)), len(body.argument_names(skill)), 1 if hint else 0)
    if not slots:
        return number == 0 or not _takes_one_word(skill.document)
    return number < slots or bool(re.search(_MANY_WORDS, hint))


def _takes_one_word(document: Document) -> bool:
    """The text lists what `$ARGUMENTS` can be, and each choice is one word and no flag."""
    found = re.compile(_CHOICES).search(document.text, document.body_start)
    choices = re.findall(r"`([^`]+)`", found[1]) if found else []
    return len(choices) > 1 and all(re.fullmatch(r"[<{]?\w[\w-]*[>}]?", choice) for choice in choices)


def _paragraph(document: Document, at: int) -> str:
    before, after = document.text[max(at - 300, 0) : at], document.text[at : at + 300]
    return re.split(_BLANK_LINE, before)[-1] + re.split(_BLANK_LINE, after)[0]


@rule("placeholder-unknown", "error", on="skill command")
def placeholder_unknown(skill: Component, config: Config) -> Iterator[Problem]:
    """A placeholder is in a syntax that Claude Code does not replace.

    The model gets it as written. Arguments are `$ARGUMENTS`, `$0` or `$name`, without braces. A form that
    may belong to another tool, such as `{{args}}`, is a warning, and its fix is unsafe. The model is told a
    skill's folder and can work out `{baseDir}`, so that is an info, except in an inline command. So is a
    wrong form in a text that has the right one too. A variable that the text assigns is left alone.

    Bad: .claude/commands/explain.md
        Explain issue ${ARGUMENTS}.
    Good: .claude/commands/explain.md
        Explain issue $ARGUMENTS.
    """
    document = skill.document
    problems = []
    tags = list(placeholders.template_tags(skill))
    for span, right in placeholders.foreign(skill):
        if document.text[span.start - 1] == "\\" or (tags and document.text.startswith("{{", span.start)):
            continue
        written = document.text[span.start : span.end]
        is_ours = written == "${" + right[1:] + "}"
        # With the right form too, the text may be about the difference. A shell block is to be run.
        is_run = markdown.fence_language(document, span.start) in markdown.SHELL_FENCES
        is_known = right[1:] in body.dollar_words(document) and not is_run
        # In code it may be an example, and what follows may run on from the name once the braces are gone.
        stands_clear = not markdown.in_code(document, span.start) and not re.match(
            r"[\w\[]", document.text[span.end : span.end + 1]
        )
        fix = edits.replace_text(span, right, safe=is_ours and stands_clear and not is_known)
        message = (
            f"Claude Code does not replace {code(written)}, so the model gets it as written. Write `{right}`."
        )
        severity: Severity | None = None if is_ours else "warning"
        if is_known and not body.is_inline(document, span.start):
            severity = "info"  # The model has the value from there.
        problems.append((right, Problem(span, message, fix, severity)))
    for span in tags:
        message = (
            f"Claude Code has no templates, so the model gets {code(document.text[span.start : span.end])} "
            "as written. Make `arguments` a list of names, and write each as `$name`."
        )
        problems.append(("template", Problem(span, message, severity="warning")))
    return one_for_each_cause(skill, [*problems, *base_dir_problems(skill)])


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
    for name in re.findall(r"[\w-]++", as_text(skill.fields["argument-hint"]))[:20]:
        if name not in body.dollar_words(document) or placeholders.is_assigned(document, name):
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
    if at < 0 or markdown.in_code(document, at):
        return
    # In parentheses or in a list, it is being talked about.
    if re.match(r"\$ARGUMENTS(?:,| and| or) \$\d", markdown.line_after(document.text, at)):
        return
    if not re.search(r"""\([^)]*$|, "?$""", markdown.line_before(document.text, at)):
        message = "Agents have no arguments, so `$ARGUMENTS` is not replaced. Speak of the task instead."
        yield Problem(Span(at, at + len("$ARGUMENTS")), message)
