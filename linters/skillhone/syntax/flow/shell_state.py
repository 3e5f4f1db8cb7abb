"""What a shell knows at one point in a script, and how it expands words and redirections."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from skillhone.syntax.document import Span
from skillhone.syntax.flow import shell_commands
from skillhone.syntax.flow.steps import DEVICES, Flow, Variables
from skillhone.syntax.flow.values import SETTING, UNKNOWN, Input, as_text, joined, made_from
from skillhone.syntax.shell_words import Command, Part, Variable, Word

_ASSIGNMENT = re.compile(r"(\w++)(\+?=|\[|$)")
STDIN = object()  # The script's own, as long as nothing has taken its place.


class Streams(NamedTuple):
    """Where output goes: to "stdout" or "stderr", nowhere, or into a list that a caller reads."""

    stdin: Any = STDIN
    stdout: str | list[Any] | None = "stdout"
    stderr: str | list[Any] | None = "stderr"


class Start(NamedTuple):
    """A command that is not the shell's own."""

    command: Command
    values: list[str]  # Its words, expanded.
    words: list[Word]  # The one that each value comes from.
    directory: str | None  # None until the script changes it.
    is_heard: bool  # Whether its stdout is the script's.
    has_stdin: bool
    is_conditional: bool
    named_before: frozenset[str]  # The names among its words that an earlier command tests for, or makes.
    span: Span


class ShellState(ABC):
    def __init__(
        self, shell: str, environment: Mapping[str, str], arguments: Sequence[Any], load: Callable[[str], str]
    ) -> None:
        self.flow, self.shell, self.environment, self.load = Flow(), shell, environment, load
        self.arguments, self.file = list(arguments), arguments[0]
        self.starts: list[Start] = []
        self.variables = Variables(self.flow)
        self.functions: dict[str, tuple[Command, bool]] = {}  # And whether it stands in other text.
        self.streams = Streams()
        self.directory: str | None = None
        self.named: set[str] = set()
        self.has_guessed = False  # Whether one of several paths was taken for the right one.
        self.calling: list[str] = []  # The functions and subshells that are under way.
        self.tested: list[tuple[str, list[Any], Any]] = []  # Each command's program, operands and stdin.
        self.pinned: Span | None = None  # Code in a string has no places of its own.

    @abstractmethod
    def captured(self, commands: Sequence[Command], stdin: Any) -> Any:
        """What these commands print."""

    def redirected(self, command: Command) -> Streams:
        stdin, stdout, stderr = self.streams
        for operator, word in zip(command.operators, command.redirects, strict=True):
            target = self.expand(word.parts)
            self.note_names([target])
            if target in DEVICES:
                self.device(target, self.pinned or Span(word.start, word.end))
            elif target == "/dev/tty":
                self.flow.add("terminal", None, self.pinned or Span(word.start, word.end))
            if operator == "<<<":
                stdin = target
            elif operator.startswith("<<"):
                stdin = self.expand(command.here_document.parts) if command.here_document else ""
            elif operator == "<":
                stdin = stdin if target == "/dev/stdin" else UNKNOWN
            else:
                streams = {"1": stdout, "/dev/stdout": stdout, "2": stderr, "/dev/stderr": stderr}
                goes_to = streams.get(as_text(target))
                self.flow.acts |= target not in (*streams, "/dev/null")
                if operator[0] in "&>1":
                    stdout = goes_to
                if operator[0] in "&2":
                    stderr = goes_to
        return Streams(stdin, stdout, stderr)

    def note_names(self, paths: list[Any]) -> None:
        self.named.update([path.rpartition("/")[2] for path in paths if isinstance(path, str)])

    def device(self, path: str, span: Span) -> None:
        """Note it if this opens one of the script's own streams by its path."""
        if self.streams[DEVICES.index(path)] in (STDIN, "stdout", "stderr"):
            self.flow.add("device", path, span)

    def assign(self, word: Word) -> None:
        if not (named := _ASSIGNMENT.match(word.value)) or not word.parts:
            return
        rest = str(word.parts[0])[named.end() :]
        value = self.expand((rest, *word.parts[1:]))
        # Arithmetic, arrays and `+=` are not followed.
        is_followed = named[2] == "=" and not as_text(value).isdigit() and word.end > word.start + named.end()
        self.variables[named[1]] = value if is_followed else made_from(value)

    def input(self, span: Span) -> Any:
        if self.streams.stdin is not STDIN:
            return self.streams.stdin
        self.flow.add("stdin", None, span)
        return Input()

    def print(self, value: Any, span: Span) -> None:
        stream = self.streams.stdout
        if isinstance(stream, list):
            stream.append((self.flow.guards, value))
        elif stream:
            self.flow.print(stream, value, span)

    def words_from(self, word: Word) -> list[Any]:
        if word.value in ("$@", "${@}"):
            return self.arguments[1:]
        value = self.expand(word.parts)
        if word.value.startswith("~/") and isinstance(value, str):
            return [self.environment.get("HOME", UNKNOWN) + value[1:]]
        return [value]

    def expand(self, parts: Sequence[Part]) -> Any:
        values = []
        for part in parts:
            if isinstance(part, str):
                values.append(part)
            elif isinstance(part, Variable):
                values.append(self.variable(part))
            else:
                values.append(self.captured(part.commands, self.streams.stdin))
        return joined(*values)

    def variable(self, variable: Variable) -> Any:
        name, modifier = variable.name, variable.modifier
        if name == "BASH_SOURCE":
            modifier = modifier.removeprefix("[0]")
        value = self.file if name == "BASH_SOURCE" else self.value_of(name)
        if value is None:
            if not self.calling and not variable.default:
                self.flow.add("argument", name, self.pinned or Span(variable.start, variable.end))
            value = ""
        if modifier.startswith((":-", ":=", "-", "=")):
            if value == "":
                return self.expand(variable.default)
            return value
        if modifier in ("%/", "//\\\\//", "//\\//") and isinstance(value, str) and os.path.isabs(value):
            return value  # These only tidy a path.
        if modifier == "%/*":
            return shell_commands.path_from("dirname", [value])
        return made_from(value, UNKNOWN) if modifier else value

    def value_of(self, name: str) -> Any:
        """None for an argument that was not given."""
        if name.isdigit():
            return self.arguments[int(name)] if int(name[:4]) < len(self.arguments) else None
        if name in ("@", "*"):
            return joined(*[piece for value in self.arguments[1:] for piece in (" ", value)][1:])
        if name in self.variables.given:
            return self.variables[name]
        self.flow.settings.add(name)
        return self.environment.get(name, SETTING if name.isupper() else UNKNOWN)
