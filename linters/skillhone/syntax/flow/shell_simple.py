"""Follows one simple command: a builtin, a function, a utility that we know, or some other program."""

import os
import re
from abc import abstractmethod
from typing import Any

from skillhone.syntax.document import Span
from skillhone.syntax.flow import jq, shell_commands
from skillhone.syntax.flow.shell_state import STDIN, ShellState, Start, Streams
from skillhone.syntax.flow.steps import Flow
from skillhone.syntax.flow.values import SETTING, UNKNOWN, Input, as_json, as_text, either, joined, made_from
from skillhone.syntax.shell import SHELLS
from skillhone.syntax.shell_words import Command, Word

REPOSITORY = "git rev-parse --show-toplevel"
_DECLARING = ("local", "export", "readonly", "declare", "typeset")


class SimpleCommands(ShellState):
    @abstractmethod
    def read(self, text: str) -> None:
        """Follow a whole script."""

    @abstractmethod
    def command(self, command: Command) -> None:
        """Follow a command of any kind."""

    def simple(self, command: Command) -> None:
        declared = command.words[1:] if command.program in _DECLARING else []
        for word in command.assignments + declared:
            self.assign(word)
        if declared or not command.words:
            return
        words: list[Word] = []
        values: list[Any] = []
        for word in command.words:
            for value in self.words_from(word):
                words.append(word)
                values.append(value)
        values = values or [""]
        program, arguments = as_text(values[0]), values[1:]
        end = max(command.words[-1].end, command.redirects[-1].end if command.redirects else 0)
        span = self.pinned or Span(command.words[0].start, end)
        if program in shell_commands.TESTS:
            self.flow.compare(arguments, span)
        if program in self.functions:
            self.call(program, arguments, span)
            return
        if not self.builtin(program, arguments, span) and not self.utility(program, arguments, span):
            self.start(command, words, values, span)
        self.test(program, arguments)

    def test(self, program: str, operands: list[Any]) -> None:
        stdin = Input() if self.streams.stdin is STDIN else self.streams.stdin
        self.tested.append((program, operands, stdin))
        if program not in ("echo", "printf"):
            self.note_names(operands)

    def call(self, name: str, arguments: list[Any], span: Span) -> None:
        if self.is_deep_in_subshell() and Input() not in (*arguments, self.streams.stdin):
            self.flow.acts = True
            self.print(made_from(*arguments, UNKNOWN), span)
        elif name not in self.calling:
            outer, (body, is_elsewhere) = (self.arguments, self.pinned), self.functions[name]
            self.arguments, self.pinned = [self.arguments[0], *arguments], span if is_elsewhere else None
            self.calling.append(name)
            with self.flow.call(span):
                self.command(body)
            self.calling.pop()
            self.arguments, self.pinned = outer
        self.test("function", [])

    def is_deep_in_subshell(self) -> bool:
        """There, a function can neither end the script nor set its variables, and only works out a value."""
        if not isinstance(self.streams.stdout, list):
            return False
        inside = self.calling[self.calling.index("(") :] if "(" in self.calling else []
        return len(inside) - inside.count("(") >= 2

    def builtin(self, program: str, arguments: list[Any], span: Span) -> bool:
        first = as_text(arguments[0]) if arguments else UNKNOWN
        if program == "exit" and "(" not in self.calling:
            self.flow.exit(int(first) if re.fullmatch("[0-9]{1,3}", first) else None, span)
        elif program in ("exit", "return", "break", "continue"):
            # A subshell's status may become the script's.
            self.flow.acts |= program == "exit" and first != "0"
            self.flow.leave()
        elif program == "echo":
            self.print(shell_commands.echoed(arguments, self.shell), span)
        elif program == "printf" and first != "-v":
            self.print(shell_commands.formatted(arguments), span)
        elif program == "read":
            self.read_line(list(map(as_text, arguments)), span)
        elif program in ("printf", "mapfile", "getopts"):
            for name in map(as_text, arguments):
                self.variables[name] = UNKNOWN
        elif program == "shift":
            self.arguments[1:] = (
                self.arguments[2:] if not arguments and not self.flow.guards else [UNKNOWN] * 9
            )
        elif program in ("cd", "pushd"):
            path = as_text(arguments[-1]) if arguments else UNKNOWN
            # Off Windows, a drive is another machine's.
            if re.match(r"[A-Za-z]:[/\\]", path) and not os.path.isabs(path):
                path = UNKNOWN
            self.directory = os.path.join(self.directory or "", path)
        elif program == "pwd":
            self.print(self.directory if os.path.isabs(self.directory or "") else UNKNOWN, span)
        else:
            return False
        return True

    def read_line(self, words: list[str], span: Span) -> None:
        names = [word for word in words if word.isidentifier()]
        given: Any = made_from(self.streams.stdin)
        if self.streams.stdin is STDIN:
            self.flow.add("line", None, span)
            # JSON has no columns. Those come from another caller, such as git before a push.
            given = Input() if len(names) < 2 else SETTING
        for name in names:
            self.variables[name] = given

    def utility(self, program: str, arguments: list[Any], span: Span) -> bool:
        texts = list(map(as_text, arguments))
        if "/dev/stdin" in texts:
            self.device("/dev/stdin", span)
        if program == "cat":
            self.print(self.input(span) if texts in ([], ["-"], ["/dev/stdin"]) else self.page(texts), span)
        elif program == "jq":
            self.jq(arguments, span)
        elif program in ("dirname", "realpath", "readlink"):
            self.print(shell_commands.path_from(program, arguments), span)
        elif " ".join([program, *texts]) == REPOSITORY:
            self.print(self.environment.get(REPOSITORY, UNKNOWN), span)
        elif program in shell_commands.FILTERS:
            self.flow.acts |= "-i" in texts and program == "sed"
            self.print(made_from(Input() if self.streams.stdin is STDIN else self.streams.stdin), span)
        elif program in ("basename", "date"):
            self.print(made_from(*arguments, UNKNOWN), span)
        else:
            return program in shell_commands.HARMLESS
        return True

    def page(self, paths: list[str]) -> str:
        """A page that is taken into a variable. Other files may hold a state that changes."""
        is_page = len(paths) == 1 and paths[0].endswith(".md") and os.path.isabs(paths[0])
        return (is_page and isinstance(self.streams.stdout, list) and self.load(paths[0])) or UNKNOWN

    def jq(self, arguments: list[Any], span: Span) -> None:
        call = jq.Call.of(arguments)
        given = UNKNOWN if call.has_own_input else self.input(span)
        found = jq.Filter(call.filter, given, call.variables)
        for keys in found.fields:
            self.flow.add("field", keys, span)
        is_raw = isinstance(found.value, Input) and (call.is_raw or not found.value.keys[1:])
        self.print(found.value if is_raw else joined(as_json(found.value), "\n"), span)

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
            return
        names = frozenset(map(os.path.basename, texts))
        named = names if self.has_guessed else names & self.named
        has_stdin = self.streams.stdin is STDIN or self.streams.stdin == Input()
        is_heard = self.streams.stdout == "stdout" and command.after != "&"
        is_conditional = bool(self.flow.guards)
        self.starts.append(
            Start(command, texts, words, self.directory, is_heard, has_stdin, is_conditional, named, span)
        )
        if code := shell_commands.inline_code(program, arguments, self.streams.stdin):
            self.inline(command, *code, span)
        elif program in ("source", ".") and arguments and (text := self.load(arguments[0])):
            self.source(arguments[0], text, span)
        else:
            self.flow.acts |= program != "git" or not shell_commands.only_reads(arguments)
            self.print(made_from(self.streams.stdin, *values, UNKNOWN), span)
            self.flow.unknown_call()
            if texts[0] == "exec" and len(texts) > 1:
                self.flow.exit(None, span)

    def inline(self, command: Command, language: str, text: str, span: Span) -> None:
        from skillhone.syntax.flow.from_code import CodeReader

        self.flow.acts, stdin = True, self.streams.stdin
        is_whole_hook = self.streams == Streams() and command.after not in ("&&", "||") and not command.inside
        if is_whole_hook:
            CodeReader(self.flow, language, Input(), pinned=span).read(text)
            return
        inner, given = Flow(), Input() if stdin is STDIN or stdin is text else stdin
        CodeReader(inner, language, given, pinned=span).read(text)
        if stdin is text and inner.of_kind("stdin"):
            self.flow.add("program", None, span)
        else:
            for step in inner.of_kind("field"):
                self.flow.add("field", step.value, span)
        prints = [step.value for step in inner.of_kind("stdout") if step.value.startswith("{")]
        self.print(either([*prints, made_from(given)]), span)

    def source(self, path: str, text: str, span: Span) -> None:
        if path not in self.calling:
            outer, self.pinned, self.file = (self.pinned, self.file), span, path
            self.calling.append(path)
            with self.flow.call(span):
                self.read(text)
            self.calling.pop()
            self.pinned, self.file = outer
