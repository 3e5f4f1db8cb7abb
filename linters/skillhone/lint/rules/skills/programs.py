"""Commands in a body that name a plugin's script as if it were installed."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.paths import relative
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.setup import body
from skillhone.lint import edits
from skillhone.lint.causes import by_cause_in_text
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.guesses import SCRIPT_ENDINGS, says_to_run
from skillhone.lint.registry import rule
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span, occurrences

_MOVES = r"\bcd |PATH\b|\balias |\bln -s|\bcp |\b[Cc]opy `"  # After these, a bare name may be enough.


@rule("script-not-on-path", "warning", on="skill command agent")
@by_cause_in_text
def script_not_on_path(component: Component, config: Config) -> Iterator[tuple[str, Problem]]:
    """A plugin's text runs one of its scripts by the file's name alone.

    Commands run in the user's project, and of a plugin only `bin/` is on the PATH. The command fails, and
    Claude has to search for the script. A text that gives the folder anywhere is left alone. It is an
    info outside a shell block, and in a skill, since Claude is told where that lies, but never in an inline
    command.

    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    With: kit/scripts/group.py
        print("3 groups")
    Bad: kit/commands/triage.md
        ---
        description: Groups log errors.
        ---
        ```sh
        python3 group.py
        ```
    Good: kit/commands/triage.md
        ---
        description: Groups log errors.
        ---
        ```sh
        python3 ${CLAUDE_PLUGIN_ROOT}/scripts/group.py
        ```
    """
    document, root, files = component.document, component.scope.root, component.scope.workspace.files
    if not component.in_plugin or not document.has(*SCRIPT_ENDINGS) or document.has("scripts/", "/scripts"):
        return
    for base in (component.folder, root) if component.is_skill_file else (root,):
        if "scripts" not in files.folder(base).folders:
            continue
        folder = os.path.join(base, "scripts")
        names = sorted(name for name in files.folder(folder).files if name.endswith(SCRIPT_ENDINGS))
        for name in filter(document.has, names[:MAX_MATCHES]):
            others = (os.path.join(root, "bin", name), os.path.join(component.folder, name))
            if any(map(files.exists, others)) or not (span := _first_run(document, name)):
                continue
            meant = "${CLAUDE_PLUGIN_ROOT}/" + relative(os.path.join(folder, name), root)
            message = (
                f"{code(name)} is neither in the project nor on the PATH, so this fails. Write `{meant}`."
            )
            is_lost = not component.is_skill_file and markdown.in_fence(document, span.start)
            is_lost = is_lost or body.is_inline(document, span.start)
            fix = edits.replace_text(span, meant)
            yield "bare", Problem(span, message, fix, None if is_lost else "info")


def _first_run(document: Document, name: str) -> Span | None:
    text = document.text
    for at in islice(occurrences(text, name, document.body_start), MAX_MATCHES):
        start, end = at - 2 if text.endswith("./", 0, at) else at, at + len(name)
        before = markdown.line_before(text, start)
        if text[end : end + 1] not in ' \r\n`"' or markdown.in_sample(document, start):
            continue
        is_code = markdown.in_code(document, start)
        if markdown.starts_a_command(document, start) or (is_code and says_to_run(before)):
            return None if re.search(_MOVES, text) else Span(start, end)
    return None
