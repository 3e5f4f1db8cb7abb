"""Where hooks stand, the code that they run, inline or in scripts, and how a finding points into it."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache, wraps
from itertools import repeat
from typing import NamedTuple

from skillhone.base.memo import remembered
from skillhone.claude.disk.components import File
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.hook_commands import programs, runs, scripts_inline
from skillhone.claude.setup.hook_scripts import Run
from skillhone.lint.causes import one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Fix, InScript, Problem, Severity
from skillhone.syntax.document import Span
from skillhone.syntax.flow.steps import Flow
from skillhone.syntax.flow.values import UNKNOWN
from skillhone.syntax.shell import SHELLS, Command, Script, parse

ENDS_AT_FAILURE = r"(?m)^set -[a-zE]*e"
# Not through `make`, whose failure is exit 2.
_CHECK = (
    r"(?!test )(?:(?:p?npm|yarn|bunx?|npx|uv|cargo|go|python3? -m)(?: run| exec)? )?[a-z-]*(?:test|lint)\b"
)
_READS_STDIN = r"stdin|Stdin|STDIN|\(cat\b|(?:[rR]ead|[oO]pen|[fF]ile)\w{0,12}\(0\b"


class Source(NamedTuple):
    handler: Handler
    text: str
    language: str
    flow: Flow
    run: Run | None  # None for the command itself.

    @property
    def code(self) -> str:
        """The text with its comment lines blanked."""
        return _without_comments(self.text)

    def search(self, pattern: str) -> re.Match[str] | None:
        """In its `code`."""
        return _search(pattern, self.code)

    @property
    def scripts(self) -> list[Script]:
        if not self.run:
            return scripts_inline(self.handler)
        return [parse(self.text)] if self.language in SHELLS else []

    @property
    def chain(self) -> Iterator[Run]:
        """Its own run, then that of each launcher."""
        run = self.run
        while run:
            yield run
            run = run.launcher

    @property
    def is_imported(self) -> bool:
        return bool(self.run and self.run.interpreter == "import")

    @property
    def is_heard(self) -> bool:
        """Whether Claude Code gets its stdout."""
        return all(run.start.is_heard for run in self.chain)

    @property
    def ends_hook(self) -> bool:
        """Whether its exit status is the hook's. A launcher may act on it, unless it uses `exec`."""
        return all(not run.launcher or run.start.values[0] in ("exec", UNKNOWN) for run in self.chain)

    @property
    def has_stdin(self) -> bool:
        return all(run.start.has_stdin for run in self.chain)

    @property
    def reads_stdin(self) -> bool:
        """Or may, since not all code can be followed."""
        return bool(self.flow.of_kind("stdin", "line", "field") or self.search(_READS_STDIN))

    @property
    def users(self) -> list[Handler]:
        """All the hooks in the file that run this code."""
        return _users(self.handler.file)[self.run.path] if self.run else [self.handler]

    def problem(
        self, span: tuple[int, int], message: str, fix: Fix | None = None, severity: Severity | None = None
    ) -> Problem:
        document, keys = self.handler.file.document, (*self.handler.keys, "command")
        if self.run and self.run.path:
            return Problem(keys, message, fix, severity, in_script=InScript(self.run.path, Span(*span)))
        part = self.text[span[0] : span[1]]
        at = document.find(keys, part) if part and part in document.source(keys) else keys
        return Problem(at, message, fix, severity)


def once_a_file(
    check: Callable[[File, Config], Iterator[Problem]],
) -> Callable[[File, Config], Iterator[Problem]]:
    """For a rule about one habit, which tends to show in many hooks of a file."""

    return wraps(check)(lambda file, config: folded(file, zip(repeat(None), check(file, config))))


def once_a_message(
    check: Callable[[File, Config], Iterator[Problem]],
) -> Callable[[File, Config], Iterator[Problem]]:
    """For a rule about several mistakes, each of which may show in many hooks of a file."""
    return wraps(check)(
        lambda file, config: folded(file, ((problem.message, problem) for problem in check(file, config)))
    )


def folded(file: File, problems: Iterable[tuple[Hashable, Problem]]) -> Iterator[Problem]:
    """One for each cause, of those that stand in the file itself. The linter folds those in scripts."""
    own = []
    for cause, problem in problems:
        if problem.in_script:
            yield problem
        else:
            own.append((cause, problem))
    yield from one_for_each_cause(file, own)


def sources(handler: Handler) -> list[Source]:
    return [Source(handler, *program) for program in programs(handler)]


def sources_in(file: File) -> Iterator[Source]:
    for handler in handlers(file):
        yield from sources(handler)


def is_complete(found: list[Source]) -> bool:
    """Whether every script that the hook starts was read."""
    return {run.path for run in runs(found[0].handler)} == {source.run.path for source in found if source.run}


def is_check(command: Command) -> bool:
    """Whether it runs tests or a linter. This is a guess, so it gives no error."""
    return bool(re.match(_CHECK, command.text))


@remembered
def _users(file: File) -> dict[str | None, list[Handler]]:
    users: dict[str | None, list[Handler]] = {}
    for handler in handlers(file):
        for run in runs(handler):
            users.setdefault(run.path, []).append(handler)
    return users


@lru_cache(maxsize=4096)
def _search(pattern: str, text: str) -> re.Match[str] | None:
    """Many hooks may start with one launcher."""
    return re.search(pattern, text)


@lru_cache(maxsize=256)
def _without_comments(text: str) -> str:
    lines = text.split("\n")
    return "\n".join([" " * len(line) if line.lstrip().startswith(("#", "// ")) else line for line in lines])
