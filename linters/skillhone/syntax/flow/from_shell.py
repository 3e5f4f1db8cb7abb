"""Follows shell code through its variables, pipes, functions and branches."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from skillhone.syntax.document import Span
from skillhone.syntax.flow import jq, shell_commands
from skillhone.syntax.flow.steps import CHECK, MATCH, MODE, OTHER, Flow, Variables
from skillhone.syntax.flow.values import (
    SETTING,
    UNKNOWN,
    Input,
    as_json,
    as_text,
    either,
    is_literal,
    joined,
    made_from,
)
from skillhone.syntax.shell import parse
from skillhone.syntax.shell_words import Command, Part, Substitution, Variable, Word

SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
_STDIN = object()  # The script's own, as long as nothing has taken its place.
_DECLARING = ("local", "export", "readonly", "declare", "typeset")
REPOSITORY = "git rev-parse --show-toplevel"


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


class Streams(NamedTuple):
    """Where output goes: to "stdout" or "stderr", nowhere, or into a list that a caller reads."""

    stdin: Any = _STDIN
    stdout: str | list[Any] | None = "stdout"
    stderr: str | list[Any] | None = "stderr"


def follow_shell(
    text: str,
    shell: str,
    environment: Mapping[str, str],
    arguments: Sequence[str],
    load: Callable[[str], str],
) -> tuple[Flow, list[Start]]:
    """`arguments` start with `$0`. The environment may say what REPOSITORY prints. `load` reads a file."""
    reader = _Reader(shell, environment, arguments, load)
    with reader.flow.bounded():
        reader.read(text)
    return reader.flow, reader.starts


class _Reader:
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
        self.calling: list[str] = []  # The functions and subshells that are under way.
        self.tested: list[tuple[str, bool | None]] = []  # Each test's kind, and its outcome if known.
        self.pinned: Span | None = None  # Code in a string has no places of its own.

    def read(self, text: str) -> None:
        script = parse(text)
        self.flow.is_complete &= not script.fault
        self.block(script.top)

    def block(self, commands: Sequence[Command]) -> None:
        at = 0
        with ExitStack() as chain:
            while at < len(commands):
                first, tests = at, len(self.tested)
                while commands[at].after in ("|", "|&") and at + 1 < len(commands):
                    at += 1
                self.pipeline(commands[first : at + 1])
                if commands[at].after not in ("&&", "||"):
                    chain.close()
                else:
                    kind, holds = self.condition(commands[first : at + 1], tests)
                    is_last = at + 1 < len(commands) and commands[at + 1].after not in ("&&", "||", "|")
                    if is_last and holds == (commands[at].after == "||"):
                        at += 1
                        chain.close()
                    else:
                        chain.enter_context(self.flow.branch(kind))
                at += 1

    def condition(self, commands: Sequence[Command], since: int) -> tuple[str, bool | None]:
        kinds = [kind for kind, _ in self.tested[since:]]
        holds = self.tested[-1][1] if kinds and len(commands) == 1 and not commands[0].is_negated else None
        if holds is None:
            for command in commands:
                if command.program in (*shell_commands.TESTS, "case"):
                    self.doubt(command.words)
        return next((kind for kind in (MODE, MATCH) if kind in kinds), kinds[-1] if kinds else CHECK), holds

    def doubt(self, words: list[Word]) -> None:
        for name in {variable.name for word in words for variable in word.variables}:
            if name in self.variables and not os.path.isabs(as_text(self.variables[name])):
                self.variables.doubt(name)
            elif name.isdigit() and self.calling and int(name) < len(self.arguments):
                self.arguments[int(name)] = made_from(self.arguments[int(name)])

    def pipeline(self, commands: Sequence[Command]) -> None:
        outer, stdin = self.streams, self.streams.stdin
        for command in commands[:-1]:
            stdin = self.captured([command], stdin, is_piped=True)
        if len(commands) == 1:
            self.command(commands[0])
        else:
            with self.subshell(outer._replace(stdin=stdin)):
                self.command(commands[-1])

    def captured(self, commands: Sequence[Command], stdin: Any, *, is_piped: bool = False) -> Any:
        pieces: list[Any] = []
        guards = self.flow.guards
        with self.subshell(self.streams._replace(stdin=stdin, stdout=pieces)):
            if is_piped:
                self.command(commands[0])
            else:
                self.block(commands)
        values = [value for _, value in pieces]
        if len(pieces) > 1 and any(under != guards for under, _ in pieces):
            # As in `jq .a || echo none`.
            return either(values) if isinstance(values[0], Input) else made_from(*values)
        value = joined(*values) if values else UNKNOWN
        return value.rstrip("\n") if isinstance(value, str) else value

    @contextmanager
    def subshell(self, streams: Streams) -> Iterator[None]:
        outer = (self.streams, self.directory, self.flow.guards)
        self.streams = streams
        self.calling.append("(")
        yield
        self.calling.pop()
        self.streams, self.directory, self.flow.guards = outer

    def command(self, command: Command) -> None:
        self.flow.work()
        outer, self.streams = self.streams, self.redirected(command)
        if command.opener:
            self.compound(command)
        else:
            self.simple(command)
        if command.text != "exec":
            self.streams = outer

    def redirected(self, command: Command) -> Streams:
        stdin, stdout, stderr = self.streams
        for operator, word in zip(command.operators, command.redirects, strict=True):
            target = self.expand(word.parts)
            self.named.add(os.path.basename(as_text(target)))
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

    def compound(self, head: Command) -> None:
        values = [self.expand(word.parts) for word in head.words[1:]]
        if head.opener == "function":
            self.functions[head.name] = (head.blocks[0][0], self.pinned is not None)
        elif head.opener == "[[":
            self.test("[[", values)
        elif head.opener == "{":
            self.block(head.blocks[0])
        elif head.opener == "(":
            with self.subshell(self.streams):
                self.block(head.blocks[0])
        elif head.opener == "if":
            self.choice(head.blocks)
        elif head.opener == "((":
            self.tested.append((OTHER, None))
        elif head.opener == "case" and values and all(map(is_literal, values)):
            for patterns, block in zip(head.patterns, head.blocks, strict=True):
                if any(fnmatchcase(values[0], as_text(self.expand(word.parts))) for word in patterns):
                    self.block(block)
                    break
        else:
            kind = shell_commands.kind_of_test("case", values[:1], None) if head.opener == "case" else OTHER
            self.doubt(head.words[:2])
            if head.opener in ("for", "select") and values:
                self.variables[as_text(values[0])] = made_from(*values[1:], UNKNOWN)
            for block in head.blocks:
                with self.flow.branch(kind):
                    self.block(block)

    def choice(self, blocks: list[list[Command]]) -> None:
        if len(blocks) == 1:
            self.block(blocks[0])
        if len(blocks) < 2:
            return
        tests = len(self.tested)
        self.block(blocks[0])
        kind, holds = self.condition(blocks[0], tests)
        for taken, rest in ((True, blocks[1:2]), (False, blocks[2:])):
            if holds is None:
                with self.flow.branch(kind):
                    self.choice(rest)
            elif holds == taken:
                self.choice(rest)

    def test(self, program: str, operands: list[Any]) -> None:
        holds = shell_commands.outcome_of_test(operands) if program in shell_commands.TESTS else None
        stdin = Input() if self.streams.stdin is _STDIN else self.streams.stdin
        self.tested.append((shell_commands.kind_of_test(program, operands, stdin), holds))
        if program not in ("echo", "printf"):
            self.named.update(os.path.basename(as_text(operand)) for operand in operands)

    def simple(self, command: Command) -> None:
        declared = command.words[1:] if command.program in _DECLARING else []
        for word in command.assignments + declared:
            self.assign(word)
        if declared or not command.words:
            return
        expanded = [(word, value) for word in command.words for value in self.words_from(word)]
        values = [value for _, value in expanded] or [""]
        program, arguments = as_text(values[0]), values[1:]
        span = self.pinned or Span(
            command.words[0].start, max(word.end for word in command.words + command.redirects)
        )
        if program in self.functions:
            self.call(program, arguments, span)
            return
        if not self.builtin(program, arguments, span) and not self.utility(program, arguments, span):
            self.start(command, [word for word, _ in expanded], values, span)
        self.test(program, arguments)

    def assign(self, word: Word) -> None:
        if not (named := re.match(r"(\w++)(\+?=|\[|$)", word.value)) or not word.parts:
            return
        rest = str(word.parts[0])[named.end() :]
        value = self.expand((rest, *word.parts[1:]))
        # Arithmetic, arrays and `+=` are not followed.
        is_followed = named[2] == "=" and not as_text(value).isdigit() and word.end > word.start + named.end()
        self.variables[named[1]] = value if is_followed else made_from(value)

    def call(self, name: str, arguments: list[Any], span: Span) -> None:
        if name not in self.calling:
            outer, (body, is_elsewhere) = (self.arguments, self.pinned), self.functions[name]
            self.arguments, self.pinned = [self.arguments[0], *arguments], span if is_elsewhere else None
            self.calling.append(name)
            with self.flow.call(span):
                self.command(body)
            self.calling.pop()
            self.arguments, self.pinned = outer
        self.tested.append((OTHER, None))

    def builtin(self, program: str, arguments: list[Any], span: Span) -> bool:
        first = as_text(arguments[0]) if arguments else UNKNOWN
        if program == "exit" and "(" not in self.calling:
            self.flow.exit(int(first) if re.fullmatch("[0-9]{1,3}", first) else None, span)
        elif program in ("exit", "return", "break", "continue"):
            self.flow.leave()
        elif program == "echo":
            self.print(shell_commands.echoed(arguments, self.shell), span)
        elif program == "printf" and first != "-v":
            self.print(shell_commands.formatted(arguments), span)
        elif program in ("read", "printf", "mapfile", "getopts"):
            given = Input() if self.streams.stdin is _STDIN else made_from(self.streams.stdin)
            for name in map(as_text, arguments):
                self.variables[name] = given if program == "read" else UNKNOWN
        elif program == "shift":
            self.arguments[1:] = (
                self.arguments[2:] if not arguments and not self.flow.guards else [UNKNOWN] * 9
            )
        elif program in ("cd", "pushd"):
            path = as_text(arguments[-1]) if arguments else UNKNOWN
            self.directory = os.path.join(self.directory or "", path)
        elif program == "pwd":
            self.print(self.directory if os.path.isabs(self.directory or "") else UNKNOWN, span)
        else:
            return False
        return True

    def utility(self, program: str, arguments: list[Any], span: Span) -> bool:
        texts = list(map(as_text, arguments))
        if program == "cat":
            self.print(self.input(span) if texts in ([], ["-"], ["/dev/stdin"]) else UNKNOWN, span)
        elif program == "jq":
            self.jq(arguments, span)
        elif program in ("dirname", "realpath", "readlink"):
            self.print(shell_commands.path_from(program, arguments), span)
        elif " ".join([program, *texts]) == REPOSITORY:
            self.print(self.environment.get(REPOSITORY, UNKNOWN), span)
        elif program in shell_commands.FILTERS:
            self.flow.acts |= "-i" in texts and program == "sed"
            self.print(made_from(Input() if self.streams.stdin is _STDIN else self.streams.stdin), span)
        elif program in ("basename", "date"):
            self.print(made_from(*arguments, UNKNOWN), span)
        else:
            return program in shell_commands.HARMLESS
        return True

    def jq(self, arguments: list[Any], span: Span) -> None:
        call = jq.Call.of(arguments)
        given = UNKNOWN if call.has_own_input else self.input(span)
        found = jq.Filter(call.filter, given, call.variables)
        for keys in found.fields:
            self.flow.add("field", keys, span)
        self.print(joined(as_json(found.value), "\n"), span)

    def start(self, command: Command, words: list[Word], values: list[Any], span: Span) -> None:
        texts = list(map(as_text, values))
        program, *arguments = texts[1:] if texts[0] == "exec" and len(texts) > 1 else texts
        program = os.path.basename(program)
        if program in SHELLS and len(arguments) > 1 and re.fullmatch(r"-\w*c", arguments[0]):
            outer = (self.pinned, self.shell, self.arguments)
            self.pinned, self.shell, self.arguments = span, program, [*arguments[2:]] or [program]
            with self.flow.call(span):
                self.read(arguments[1])
            self.pinned, self.shell, self.arguments = outer
        elif code := shell_commands.inline_code(program, arguments, self.streams.stdin):
            from skillhone.syntax.flow.from_code import CodeReader

            self.flow.acts = True
            stdin = Input() if self.streams.stdin is _STDIN else self.streams.stdin
            if (
                self.streams.stdout == "stdout"
                and command.after not in ("&&", "||")
                and not command.inside
                and self.streams.stdin is _STDIN
            ):
                CodeReader(self.flow, code[0], stdin, pinned=span).read(code[1])
            else:
                inner = Flow()
                CodeReader(inner, code[0], stdin, pinned=span).read(code[1])
                for step in inner.of_kind("field"):
                    self.flow.add("field", step.value, span)
                self.print(made_from(stdin), span)
        else:
            named = frozenset(self.named.intersection(map(os.path.basename, texts)))
            has_stdin = self.streams.stdin is _STDIN or self.streams.stdin == Input()
            is_heard = self.streams.stdout == "stdout" and command.after != "&"
            is_conditional = bool(self.flow.guards)
            self.starts.append(
                Start(command, texts, words, self.directory, is_heard, has_stdin, is_conditional, named, span)
            )
            if program in ("source", ".") and arguments and (text := self.load(arguments[0])):
                self.source(arguments[0], text, span)
                return
            self.flow.acts |= program != "git" or not shell_commands.only_reads(arguments)
            self.print(made_from(self.streams.stdin, *values, UNKNOWN), span)
            self.flow.unknown_call()
            if texts[0] == "exec" and len(texts) > 1:
                self.flow.exit(None, span)

    def source(self, path: str, text: str, span: Span) -> None:
        if path not in self.calling:
            outer, self.pinned, self.file = (self.pinned, self.file), span, path
            self.calling.append(path)
            with self.flow.call(span):
                self.read(text)
            self.calling.pop()
            self.pinned, self.file = outer

    def input(self, span: Span) -> Any:
        if self.streams.stdin is not _STDIN:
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
            if isinstance(part, Substitution):
                values.append(self.captured(part.commands, self.streams.stdin))
            else:
                values.append(part if isinstance(part, str) else self.variable(part))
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
        if re.match(":?[-=]", modifier):
            if value == "":
                return self.expand(variable.default)
            return value
        if modifier == "%/*":
            return shell_commands.path_from("dirname", [value])
        return made_from(value, UNKNOWN) if modifier else value

    def value_of(self, name: str) -> Any:
        """None for an argument that was not given."""
        if name.isdigit():
            return self.arguments[int(name)] if int(name[:4]) < len(self.arguments) else None
        if name in ("@", "*"):
            return joined(*[piece for value in self.arguments[1:] for piece in (" ", value)][1:])
        if name in self.variables:
            return self.variables[name]
        return self.environment.get(name, SETTING if name.isupper() else UNKNOWN)
