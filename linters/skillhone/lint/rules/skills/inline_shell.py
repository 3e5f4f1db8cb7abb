"""The !`command` lines that Claude Code runs before the model sees a body."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.paths import relative, resolve
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.dotfiles import is_for_home, is_own_project
from skillhone.claude.setup import body
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.variables import folders
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Edit, Fix, Problem, Severity
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.meant import has_stand_in
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span, occurrences

_PROGRAM = (
    r"(?:git|gh|pwd|ls|cat|date|echo|find|grep|head|tail|wc|tree|whoami|npm|node|python3?|bash|sh|jq|uname)\b"
)
# After punctuation any command counts. After a word, the `!` may just end a sentence.
_GLUED = rf"(?:(?<=[:=(\"'*\[|])!`[\w./$]|(?<=\w)!`{_PROGRAM})[^`\n]*`"
_READERS = ("cat", "head", "tail", "wc", "ls")


def running(skill: Component) -> list[body.Command]:
    """With `disableSkillShellExecution` a note takes the place of each command, and nothing can fail."""
    commands = body.commands(skill.document)
    return [] if commands and Setup.around(skill).settings.get("disableSkillShellExecution") else commands


def is_example(document: Document, offset: int) -> bool:
    """In a comment, a code span, or a block that shows a skill's source. In another, the output is meant."""
    fence = markdown.fence_start(document, offset)
    if fence is None or fence == offset:
        return document.text.endswith("`` ", 0, offset) or markdown.in_comment(document, offset)
    language = markdown.fence_language(document, fence)
    return language in ("markdown", "md", "yaml") or markdown.shows_a_file(document, fence, offset)


@rule("shell-example-runs", "error", on="skill command")
def shell_example_runs(skill: Component, config: Config) -> Iterator[Problem]:
    r"""An example of !`command`, in a comment, a code span or a block of Markdown, really runs.

    Claude Code runs it on every use, and aborts the skill if it fails or needs permission. Write `\!`.

    Bad: .claude/commands/teach.md
        <!-- Errors: !`tail example.log` -->
    Good: .claude/commands/teach.md
        <!-- Errors: \!`tail example.log` -->
    """
    document = skill.document
    examples = [command for command in running(skill) if is_example(document, command.span.start)]
    if examples:
        more = f", like {len(examples) - 1} more here" if len(examples) > 1 else ""
        message = (
            f"Even in an example, {code(examples[0].text)} runs on every use{more}, "
            "and a failure aborts the skill."
        )
        escapes = tuple(Edit(Span(span.start, span.start), "\\") for span, _ in examples)
        inline = all(document.text[span.start] == "!" for span, _ in examples)
        yield Problem(
            examples[0].span, f"{message} Write `\\!`.", Fix("Escape the `!`", escapes) if inline else None
        )


@rule("shell-not-allowed", "error", on="skill command")
def shell_not_allowed(skill: Component, config: Config) -> Iterator[Problem]:
    """A !`command` would need approval, or is denied, under `allowed-tools` and the project's settings.

    There is no prompt at this stage: the permission check fails and the skill is aborted, unless the user's
    own settings allow the command. `skillhone try --skill` explains the decision. In a repository of
    dotfiles, whose owner's home folder and mode are not known here, it is an info, and so it is in a project
    that asks for `bypassPermissions`.

    Bad: .claude/commands/report.md
        Setup: !`mkdir reports`
    Good: .claude/commands/report.md
        ---
        allowed-tools: Bash(mkdir *)
        ---
        Setup: !`mkdir reports`
    """
    commands = [found for found in running(skill) if not is_example(skill.document, found.span.start)]
    if not commands or skill.fields.get("shell") == "powershell" or has_stand_in(skill, "allowed-tools"):
        return
    from skillhone.claude.setup.inline_commands import decide_inline

    # Other rules have the braces, so this judges the command as it will be once those are right.
    texts = [command.text.replace("${ARGUMENTS}", "$ARGUMENTS") for command in commands]
    texts = [re.sub(r"\$(CLAUDE_PLUGIN_ROOT|CLAUDE_SKILL_DIR)\b", r"${\1}", text) for text in texts]
    decisions = decide_inline(skill, texts)
    refused = [
        (command, decision)
        for command, decision in zip(commands, decisions, strict=True)
        if decision.verdict in ("ask", "deny") and not decision.may_run
    ]
    if not refused:
        return
    (span, text), decision = refused[0]
    more = f" (and {len(refused) - 1} more)" if len(refused) > 1 else ""
    message = f"{code(text)}{more} is not pre-approved, so Claude Code aborts the {skill.kind}."
    if decision.firm:
        way_out = "No entry of `allowed-tools` overrides that."
    elif decision.lacks_rule:
        way_out = "Add a `Bash(…)` rule for it to `allowed-tools`."
    else:
        way_out = "Move it into a script, and name that in `allowed-tools`."
    is_dotfiles = is_for_home(skill.scope) and not skill.scope.is_personal
    # A project cannot set this mode, but one that tries shows how its owner works.
    modes = Setup.around(skill).settings.all("permissions", "defaultMode")
    is_bypassed = not skill.in_plugin and any(mode == "bypassPermissions" for mode, _, _ in modes)
    yield Problem(
        span,
        f"{message} {decision.reason} {way_out}",
        severity="info" if is_dotfiles or (is_bypassed and decision.verdict == "ask") else None,
    )


@rule("shell-fails", "error", on="skill command")
def shell_fails(skill: Component, config: Config) -> Iterator[Problem]:
    """A !`command` is bound to fail.

    Claude Code then aborts the skill. The command runs in the project's folder, not the skill's. A project
    file that is missing may be made later, so that is a warning.

    With: .claude/skills/triage/codes.md
        E1 is a timeout.
    Bad: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Codes: !`cat codes.md`
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Codes: !`cat ${CLAUDE_SKILL_DIR}/codes.md`
    """
    for span, text in running(skill):
        if not is_example(skill.document, span.start) and (found := failure(skill, text)):
            cause, way_out, severity = found
            yield Problem(
                span, f"{cause}, so Claude Code aborts the {skill.kind}. {way_out}.", None, severity
            )


def failure(skill: Component, text: str) -> tuple[str, str, Severity | None] | None:
    """The cause, the way out, and the severity if that is lower."""
    # What follows the first command may make up for its failure.
    if re.search(r"[|;\n]|&&", text) or skill.fields.get("shell") == "powershell":
        return None
    if not re.search(r"/|\.[a-z]", text):
        return None  # It names no file, which spares the parser.
    from skillhone.syntax import shell

    script = shell.parse(text)
    if script.fault or len(script.commands) != 1:
        return None
    files, command = skill.scope.workspace.files, script.commands[0]
    bases = {f"${{{name}}}": folder for name, folder in folders(skill).items()}
    variable, _, inner = command.program.partition("/")
    if variable in bases and files.is_file(path := resolve(bases[variable], inner)):
        runs = files.is_executable(path)
        return None if runs else (f"{code(inner)} is not executable", "Run `chmod +x` on it", None)
    project = os.path.dirname(skill.scope.root)
    for previous, word in zip([None, *command.words], command.words, strict=False):
        if previous and previous.value.startswith("-") and command.program not in _READERS:
            continue  # It may be that option's value, as in `find -name SKILL.md`.
        is_path = re.fullmatch(r"[\w.][\w./-]*+", word.value) and re.search(r"/|\.[a-z]", word.value)
        if not is_path or (skill.scope.kind == "project" and files.exists(resolve(project, word.value))):
            continue
        if skill.is_skill_file and files.is_file(path := resolve(skill.folder, word.value)):
            cause = f"{code(word.value)} is looked for in the project, not the skill"
            return cause, f"Write `${{CLAUDE_SKILL_DIR}}/{relative(path, skill.folder)}`", None
        is_shared = not is_own_project(skill.scope)
        if command.program in _READERS and not is_shared:
            return f"{code(word.value)} does not exist", "Correct the path, or add `|| true`", "warning"
    return None


@rule("shell-not-run", "error", on="skill command")
def shell_not_run(skill: Component, config: Config) -> Iterator[Problem]:
    """A command that was meant to run stays text.

    The `!` goes before the backticks, at the start of a line or after a space.

    Bad: .claude/commands/where.md
        Folder:!`pwd`
    Good: .claude/commands/where.md
        Folder: !`pwd`
    """
    document, text = skill.document, skill.document.text
    if not document.has("`!", "!`", "! `"):
        return
    for at in islice(occurrences(text, "!", document.body_start), MAX_MATCHES):
        if text[at - 1 : at] == "`":
            inside = re.compile(rf"!({_PROGRAM}[^`\n]*)`").match(text, at)
            lead = markdown.line_before(text, at - 1).strip(" -*")
            stands_alone = inside and not markdown.line_after(text, inside.end()).strip()
            if inside and stands_alone and lead[-1:] in ":" and not markdown.in_code(document, at - 1):
                span = Span(at - 1, inside.end())
                fix = edits.replace_text(span, f"!`{inside[1]}`", "Move the `!` before the backticks")
                message = "With the `!` inside the backticks, the command is not run. Put it before them."
                yield Problem(span, message, fix)
        elif text.startswith("`", at + 1):
            glued = re.compile(_GLUED).match(text, at)
            if glued and not markdown.in_code(document, at):
                fix = edits.replace_text(Span(at, at), " ", "Add a space before the `!`")
                message = "Without a space before the `!`, the command is not run. Add one."
                yield Problem(Span(*glued.span()), message, fix)
        elif text.startswith(" `", at + 1) and text[at - 1 : at].isspace():
            apart = re.compile(rf"! `{_PROGRAM}[^`\n]*`").match(text, at)
            if apart and not markdown.in_code(document, at):
                fix = edits.replace_text(Span(at + 1, at + 2), "", "Remove the space after the `!`")
                message = "With a space after the `!`, the command is not run. Remove it."
                yield Problem(Span(*apart.span()), message, fix)
