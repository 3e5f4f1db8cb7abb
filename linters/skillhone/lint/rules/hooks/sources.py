"""Where hooks stand, the code that they run, inline or in scripts, and how a finding points into it."""

import os
import re
from functools import lru_cache
from typing import NamedTuple

from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.known.kinds import HOOK_HOLDERS
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.hook_commands import SHELLS, Run, is_short_enough, runs, scripts_inline
from skillhone.lint.findings import Fix, Problem, Related, Severity
from skillhone.syntax.document import Span
from skillhone.syntax.shell import Script, parse

# The kinds of file that hold hooks, and the top-level keys that they stand under.
HOLDERS = HOOK_HOLDERS
HOLDER_KEYS = "hooks plugins"

# Larger scripts are bundles, in which nothing can be told from a pattern.
_MAX_CHARACTERS = 200_000
MAX_MATCHES = 1_000  # That a rule looks at, in one command or script.
_MAX_IN_ALL = 2_000_000  # Shared equally by the hooks of one file, each of which scans its scripts.


class Source(NamedTuple):
    handler: Handler
    text: str  # With its comment lines blanked.
    run: Run | None = None  # None for the command itself.
    shell: str = ""  # The shell that reads it, if it is shell code.

    @property
    def scripts(self) -> list[Script]:
        if not self.run:
            return scripts_inline(self.handler)
        return [parse(self.text)] if self.shell else []

    def around(self, at: int, lines: int) -> str:
        """The line at an offset, and that many before it."""
        before = self.text[max(0, at - 600) : at].split("\n")[-lines - 1 :]
        return "\n".join(before) + self.text[at : at + 200].partition("\n")[0]

    def problem(
        self, span: tuple[int, int], message: str, fix: Fix | None = None, severity: Severity | None = None
    ) -> Problem:
        """A finding stands on the hook's command, and names the line of a script."""
        file, keys = self.handler.file, (*self.handler.keys, "command")
        if not self.run or not self.run.path:
            part = self.text[span[0] : span[1]]
            at = file.document.find(keys, part) if part and part in file.document.source(keys) else keys
            return Problem(at, message, fix, severity)
        line = self.text.count("\n", 0, span[0]) + 1
        related = Related(File(self.run.path, "stray", file.scope), Span(*span), "In the script")
        where = f"{code(os.path.basename(self.run.path))}, line {line}"
        return Problem(keys, f"{where}: {message}", fix, severity, (related,))


def sources(handler: Handler) -> list[Source]:
    """The command, then each script that it starts and that can be read."""
    if handler.type != "command":
        return []
    arguments = handler.fields.get("args")
    words = [handler.text("command"), *map(str, arguments if isinstance(arguments, list) else ())]
    if not is_short_enough(handler, command := " ".join(words)):
        return []
    found = [Source(handler, command, shell="sh")]
    most = min(_MAX_CHARACTERS, _MAX_IN_ALL // len(handlers(handler.file)))
    files = handler.file.scope.workspace.files
    for run in {run.path: run for run in runs(handler)}.values():
        document = files.document(run.path) if run.path and files.is_file(run.path) else None
        if document and 0 < len(document.text) <= most:
            found.append(
                Source(handler, _without_comments(document.text), run, _shell_of(run, document.text))
            )
    return found


def is_complete(found: list[Source]) -> bool:
    """Whether every script that the hook starts was read."""
    return {run.path for run in runs(found[0].handler)} == {each.run.path for each in found if each.run}


def _shell_of(run: Run, text: str) -> str:
    name = run.interpreter
    if not name:
        shebang = re.match(r"#!\s*+\S*?([^\s/]++)(?!/)(?:(?<=env)\s++(\S++))?", text[:200])
        name = shebang[2] or shebang[1] if shebang else "sh" * run.written.endswith(".sh")
    return name if name in SHELLS else "bash" * (name in ("source", "."))


@lru_cache(maxsize=64)
def _without_comments(text: str) -> str:
    # The marks stay, and so do quotes, in case the line is really part of a string.
    return re.sub(r"(?m)^([ \t]*+(?:#|// ))(.*)", lambda line: line[1] + re.sub(r"\w", "_", line[2]), text)
