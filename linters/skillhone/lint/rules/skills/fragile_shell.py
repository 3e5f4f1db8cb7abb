"""!`command` lines that abort a skill in a state that its users are often in."""

import os
import re
from collections.abc import Iterator

from skillhone.base.paths import is_inside, resolve
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.dotfiles import is_own_project
from skillhone.claude.setup.variables import fill_folders
from skillhone.lint.causes import by_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Edit, Fix, Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.inline_shell import failure, is_example, running
from skillhone.syntax.document import Span, as_text

# Commands that ask whether something is so, and fail to say no.
_QUESTIONS = {
    r"(?:which|command -v|type) ": "the program is not installed",
    r"(?:test|\[) .*&&": "the test is false",
    r"git describe\b(?!.*--always)": "there is no tag",
    r"git .*@\{u(?:pstream)?\}": "the branch has no upstream",
    r"git config (?:--get )?[\w.]++$": "the key is not set",
    r"gh pr (?:view|diff|checks)(?: -.*)?$": "the branch has no pull request",
}
_FREE_TEXT = r"(?i)(?<!-)\b(?:prompt|message|description|question)\b(?!-)"  # In a hint.
_READS_FILE = r"(?:cat|head|tail|wc|ls|grep|jq)(?: [^$<>&]{1,300})? ([\w.][\w./*-]{0,200})"
# Claude Code takes the exit code 1 of these for an answer.
_ANSWERS_WITH_ONE = ("grep", "rg", "find", "diff", "test", "[")
# The text that follows plans for a failure, or for no output.
_IF = r"(?i)\b(?:if|when|unless)\b[^.\n]{0,80}\b"
_FAILED = _IF + r"(?:(?:that|this|it|command|above) fail(?:s|ed)|not (?:in|inside|a) [\w ]{0,12}repo)"
_EMPTY = _IF + r"(?:empty|blank|unavailable|missing|there is no|(?:does not|doesn't) exist)\b"
# These print something whenever they succeed.
_ALWAYS_PRINTS = r"git (?:rev-parse|remote get-url|symbolic-ref|merge-base)|gh \w+ view|cat "


@rule("shell-may-fail", "warning", on="skill command")
@by_cause
def shell_may_fail(skill: Component, config: Config) -> Iterator[tuple[str, Problem]]:
    """A !`command` is expected to fail at times, and nothing catches that.

    A failure aborts the skill before Claude sees any of it. `2>/dev/null` hides the message and not the
    exit code, and a fallback in the text is never read. Nor will each project have the files that a
    plugin reads, and a sentence in an unquoted `$ARGUMENTS` is read as shell code.

    Bad: .claude/commands/design.md
        Designs so far: !`ls designs/*.md 2>/dev/null`
    Good: .claude/commands/design.md
        Designs so far: !`ls designs/*.md 2>/dev/null || true`
    """
    if skill.fields.get("shell") == "powershell":
        return
    document = skill.document
    for span, text in running(skill):
        if is_example(document, span.start):
            continue
        is_unquoted = "$ARGUMENTS" in re.sub(r'"[^"]*"', "", text.replace('\\"', "")) and "<<" not in text
        if is_unquoted and re.search(_FREE_TEXT, as_text(skill.fields.get("argument-hint"))):
            message = f"The arguments are read as shell code, so an `&` or a `'` aborts the {skill.kind}."
            yield "text", Problem(span, f"{message} Put `$ARGUMENTS` in double quotes.")
        # The last command gives the exit code, and these hand over to another.
        if re.search(r"[|;\n]", text):
            continue
        when = _when_it_fails(skill, text, document.text[span.end : span.end + 300])
        if when and not failure(skill, text):
            message = f"{code(text)} fails {when}, and Claude Code then aborts the {skill.kind}."
            fix = None
            if document.text[span.start] == "!":
                fix = Fix("Add `|| true`", (Edit(Span(span.end - 1, span.end - 1), " || true"),))
            yield "", Problem(span, f"{message} Add `|| true`.", fix)


def _reads_own_file(skill: Component, command: str) -> bool:
    """Whether it only reads a file that comes with the project or the plugin."""
    read = re.fullmatch(
        r'(?:cat|head|tail|wc|ls)(?: -\w++| \d++)*+ "?([^\s"]++)"?(?: 2> ?/dev/null)?', command
    )
    if not read:
        return False
    files, path = skill.scope.workspace.files, fill_folders(read[1], skill)
    if path == read[1] and not is_own_project(skill.scope):
        return False
    path = resolve(os.path.dirname(skill.scope.root), path)
    return (
        is_inside(path, skill.scope.workspace.top) and files.exists(path) and not files.tree.is_ignored(path)
    )


def _when_it_fails(skill: Component, command: str, after: str) -> str | None:
    for question, state in _QUESTIONS.items():
        if re.match(question, command):
            return f"when {state}"
    program = command.partition(" ")[0]
    read = re.fullmatch(_READS_FILE, re.sub(r" 2> ?/dev/null$", "", command)) if skill.in_plugin else None
    if read and re.search(r"\.[a-z]", read[1]):
        return "in a project that lacks a file that it names"
    # The author's own script may only be noisy.
    if program in _ANSWERS_WITH_ONE or "/" in program:
        return None
    if program == "cat" and ("${CLAUDE_SKILL_DIR}" in command or "~/.claude/" in command):
        return None  # That file comes along with the skill.
    if _reads_own_file(skill, command):
        return None
    # A project's own skill is always in that project's repository.
    if program == "git" and is_own_project(skill.scope):
        return None
    if re.search(r"2> ?/dev/null$", command):
        return "whenever `2>/dev/null` has an error to hide"
    if re.search(_FAILED, after) or (re.match(_ALWAYS_PRINTS, command) and re.search(_EMPTY, after)):
        return "in the case that the text after it plans for"
    return None
