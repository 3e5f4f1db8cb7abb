"""The `@path` attachments of a skill or a command."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.paths import relative, resolve
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.lint import edits
from skillhone.lint.causes import by_cause_in_text
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Severity
from skillhone.lint.guesses import SCRIPT_ENDINGS, says_to_read
from skillhone.lint.registry import rule
from skillhone.syntax import markdown
from skillhone.syntax.document import Span

_ATTACHMENT = r"@(?<=\s@)((?:\.\.?/)*+\w[\w./-]*\.[a-z]{1,5})\b"


@rule("attachment-not-found", "error", on="skill command")
@by_cause_in_text
def attachment_not_found(skill: Component, config: Config) -> Iterator[tuple[str, Problem]]:
    """An `@path` starts at the folder of its skill or command.

    Claude Code looks for it from the project's root, so nothing is attached. Where a skill tells Claude to
    read a file right beside it, names a script there, or lists a file in a table, Claude finds it, so that is
    an info.

    With: .claude/skills/triage/codes.md
        E1 is a timeout.
    Bad: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Use the codes in @codes.md.
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Use the codes in @${CLAUDE_SKILL_DIR}/codes.md.
    """
    document, files = skill.document, skill.scope.workspace.files
    if not (document.has(" @", "\n@") if skill.is_skill_file else document.has("@../")):
        return
    for found in islice(re.compile(_ATTACHMENT).finditer(document.text, document.body_start), MAX_MATCHES):
        span, target = Span(*found.span()), resolve(skill.folder, found[1])
        if not files.is_file(target) or files.is_file(resolve(os.path.dirname(skill.scope.root), found[1])):
            continue
        message = (
            f"`@` paths start at the project, not the {skill.kind}, so {code(found[1])} is not attached."
        )
        if skill.is_skill_file:
            better = "@${CLAUDE_SKILL_DIR}/" + relative(target, skill.folder)
            fix = edits.replace_text(span, better, "Start the path at `${CLAUDE_SKILL_DIR}`")
            before = markdown.line_before(document.text, span.start)
            is_listed = ".." not in found[1] and before.lstrip().startswith("|")
            is_used = says_to_read(before) or target.endswith(SCRIPT_ENDINGS)
            is_read = is_listed or ("/" not in found[1] and is_used)
            severity: Severity | None = "info" if is_read else None
            yield "@", Problem(span, f"{message} Write `{better}`.", fix, severity)
        elif found[1].startswith("../"):
            start = "`${CLAUDE_PLUGIN_ROOT}`" if skill.in_plugin else "the project"
            yield "@", Problem(span, f"{message} Start the path at {start}.")
