"""Files in a project's `.claude` folder that a text sends Claude to."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.paths import resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.checkout import is_ignored
from skillhone.claude.disk.components import File
from skillhone.claude.disk.dotfiles import is_for_home
from skillhone.claude.setup.session import Setup
from skillhone.lint.causes import by_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.suggest import near_miss
from skillhone.syntax import markdown
from skillhone.syntax.document import Span

_TOPS = "skills|agents|commands|rules|scripts|hooks"
_AUTHORED = rf"\.claude/(?P<inner>(?P<top>{_TOPS})/[\w./-]{{0,200}}\.(?:md|py|sh|js|ts))\b"
_SENDS_TO = r"(?i)\b(?:read|see|follow|load|per|run|cat|bash|sh|python3?|node|source):? [`\"*(\[]*"
_MADE_UP = r"(?i)\b(?:my|your|name|example|foo|x+|local)(?![a-z\d])"


@rule("config-path-not-found", "warning", on="skill command agent memory rule")
@by_cause
def config_path_not_found(file: File, config: Config) -> Iterator[tuple[str, Problem]]:
    """A project's text sends Claude to a file in its `.claude` folder that is not there.

    Claude cannot read or run it. Only a path after a word such as "read", "see" or "run" counts, into a
    folder that exists. In a copy of the personal folder, the path starts at `~/.claude`.

    With: .claude/rules/testing.md
        Test behaviour, not structure.
    Bad: CLAUDE.md
        Before you write a test, read `.claude/rules/tests.md`.
    Good: CLAUDE.md
        Before you write a test, read `.claude/rules/testing.md`.
    """
    if file.scope.kind != "project" or not file.document.has(".claude/"):
        return
    sends_to = _SENDS_TO + (r"(?:~|\$HOME)/\Z" if is_for_home(file.scope) else r"(?:\./)?\Z")
    document, files = file.document, file.scope.workspace.files
    for found in islice(re.compile(_AUTHORED).finditer(document.text, document.body_start), MAX_MATCHES):
        before = markdown.line_before(document.text, found.start())
        is_sample = markdown.in_sample(document, found.start()) or re.search(_MADE_UP, found["inner"])
        if is_sample or not re.search(sends_to, before):
            continue
        roots = [scope.root for scope in Setup.around(file).scopes]
        is_missing = not any(files.exists(resolve(root, found["inner"])) for root in roots)
        if is_missing and files.is_folder(resolve(file.scope.root, found["top"])):
            folder, name = os.path.split(resolve(file.scope.root, found["inner"]))
            if is_ignored(os.path.join(folder, name)):
                continue  # Its owner keeps it out of the repository.
            hint = (
                did_you_mean(near_miss(name, files.folder(folder).files)) or " Add it, or correct the path."
            )
            message = f"{code(found[0])} does not exist, so Claude cannot read or run it.{hint}"
            yield folder, Problem(Span(*found.span()), message)
