"""Follows shell code through its variables, pipes, functions and branches."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import Any

from skillhone.syntax.document import Span
from skillhone.syntax.flow import shell_commands
from skillhone.syntax.flow.shell_simple import SimpleCommands
from skillhone.syntax.flow.shell_state import Start, Streams
from skillhone.syntax.flow.steps import ATTEMPT, CHECK, MATCH, MODE, OTHER, Flow
from skillhone.syntax.flow.values import UNKNOWN, Input, as_text, either, is_literal, joined, made_from
from skillhone.syntax.shell import parse
from skillhone.syntax.shell_words import Command, Word

_A_COMMAND = 12  # Its work, in characters.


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


class _Reader(SimpleCommands):
    def read(self, text: str) -> None:
        self.flow.allow_for(text)
        script = parse(text)
        self.flow.is_complete &= not script.fault
        self.block(script.top)

    def block(self, commands: Sequence[Command]) -> None:
        at = branches = 0
        while at < len(commands):
            first, tests = at, len(self.tested)
            while commands[at].after in ("|", "|&") and at + 1 < len(commands):
                at += 1
            pipeline, after = commands[first : at + 1], commands[at].after
            if after == "||" and commands[at].program in ("echo", "printf", "jq", "cat"):
                with self.flow.branch(ATTEMPT):  # What follows runs only if this printed nothing.
                    self.pipeline(pipeline)
            else:
                self.pipeline(pipeline)
            at += 1
            if after in ("&&", "||") and at < len(commands):
                kind, holds = self.condition(pipeline, tests)
                if commands[at].after in ("&&", "||", "|") or holds != (after == "||"):
                    self.flow.branch(kind)
                    branches += 1
                    continue
                at += 1
            while branches:
                self.flow.end_branch()
                branches -= 1

    def condition(self, commands: Sequence[Command], since: int) -> tuple[str, bool | None]:
        kinds = [shell_commands.kind_of_test(*test) for test in self.tested[since:]]
        holds = None
        if kinds and len(commands) == 1 and not commands[0].is_negated:
            program, operands, _ = self.tested[-1]
            holds = shell_commands.outcome_of_test(program, operands, self.load)
        if holds is None:
            for command in commands:
                if command.program in (*shell_commands.TESTS, "case"):
                    self.doubt(command.words)
        return next((kind for kind in (MODE, MATCH) if kind in kinds), kinds[-1] if kinds else CHECK), holds

    def doubt(self, words: list[Word]) -> None:
        for name in {variable.name for word in words for variable in word.variables}:
            if name in self.variables.given and not os.path.isabs(as_text(self.variables[name])):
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
            with self.subshell(Streams(stdin, outer.stdout, outer.stderr)):
                self.command(commands[-1])

    def captured(self, commands: Sequence[Command], stdin: Any, *, is_piped: bool = False) -> Any:
        pieces: list[Any] = []
        guards = self.flow.guards
        with self.subshell(Streams(stdin, pieces, self.streams.stderr)):
            if is_piped:
                self.command(commands[0])
            else:
                self.block(commands)
        values = [value for _, value in pieces]
        if len(pieces) > 1 and any(under != guards for under, _ in pieces):
            # As in `jq .a || echo none`.
            return either(values) if isinstance(values[0], Input) else made_from(*values)
        value = joined(*values) if values else UNKNOWN
        return value.rstrip("\n") if isinstance(value, str) and not is_piped else value

    @contextmanager
    def subshell(self, streams: Streams) -> Iterator[None]:
        outer = (self.streams, self.directory, self.flow.guards)
        self.streams = streams
        self.calling.append("(")
        yield
        self.calling.pop()
        self.streams, self.directory, self.flow.guards = outer

    def command(self, command: Command) -> None:
        self.flow.work(_A_COMMAND)
        outer = self.streams
        if command.redirects:
            self.streams = self.redirected(command)
        if command.opener:
            self.compound(command)
        else:
            self.simple(command)
        if command.program != "exec" or len(command.words) > 1:
            self.streams = outer

    def compound(self, head: Command) -> None:
        values = [self.expand(word.parts) for word in head.words[1:]]
        if head.opener in ("[[", "case") and values:
            self.flow.compare(values, self.pinned or Span(head.words[1].start, head.words[-1].end))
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
            self.test("((", [])
        elif head.opener == "case" and values and all(map(is_literal, values)):
            for patterns, block in zip(head.patterns, head.blocks, strict=True):
                if any(fnmatchcase(values[0], as_text(self.expand(word.parts))) for word in patterns):
                    self.block(block)
                    break
        else:
            kind = shell_commands.kind_of_test("case", values[:1], None) if head.opener == "case" else OTHER
            self.doubt(head.words[:2])
            if head.opener in ("for", "select") and values:
                self.has_guessed |= len(values) > 2 and any(os.path.isabs(as_text(value)) for value in values)
                # Of the places in which a script is looked for, the first that is known stands for all.
                known = (value for value in values[1:] if os.path.isabs(as_text(value)) and is_literal(value))
                self.variables[as_text(values[0])] = next(known, made_from(*values[1:], UNKNOWN))
            for block, patterns in zip_longest(head.blocks, head.patterns if values else ()):
                if patterns and all(
                    shell_commands.is_other_agent(values[0], word.value) for word in patterns
                ):
                    continue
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
