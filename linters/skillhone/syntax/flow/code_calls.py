"""Calls in Python, JavaScript and TypeScript: of the script's own functions, and of all others."""

import re
from abc import abstractmethod
from collections.abc import Hashable
from typing import Any, NamedTuple

from tree_sitter import Node

from skillhone.syntax import code
from skillhone.syntax.document import Span
from skillhone.syntax.flow import library
from skillhone.syntax.flow.code_values import MEMBERS, Expressions, Function
from skillhone.syntax.flow.steps import ATTEMPT, CHECK, Variables
from skillhone.syntax.flow.values import (
    OBJECTS,
    SETTING,
    UNKNOWN,
    Input,
    either,
    is_vague,
    kind_of,
    made_from,
)

_TALKS = re.compile(rb"print|console\.(?:log|info)|std(?:in|out)|[eE]xit|Sync\(0")
_COMPLAINS = re.compile(rb"stderr|console\.")
_CALLED = re.compile(rb"\b(\w++)\(")


class Summary(NamedTuple):
    """Of a call that took no step and changed nothing."""

    result: Any
    may_end: bool


class Calls(Expressions):
    def __init__(self, known: library.Library, language: str, pinned: Span | None) -> None:
        super().__init__(known, language, pinned)
        self.results: list[Any] = []  # What the function under way may return.
        self.talking: dict[int, bool] = {}
        self.statement: Node | None = None
        self.summaries: dict[Hashable, Summary] = {}

    @abstractmethod
    def imported(self, holder: library.Imported, method: str, span: Span) -> Any:
        """What a module has under that name."""

    def call(self, node: Node) -> Any:
        is_statement = node is self.statement
        callee, span = code.child(node, "function", "constructor"), self.span(node)
        name, is_method = code.dotted(callee), bool(callee and callee.type in MEMBERS)
        holder = self.value(code.child(callee, "object", "value") if callee and is_method else callee)
        positional, named = [], {}
        for argument in code.children(code.child(node, "arguments")):
            if argument.type == "keyword_argument":
                named[code.text_of(code.children(argument)[0])] = self.field(argument, "value")
            else:
                positional.append(self.value(argument))
        function = holder
        if isinstance(holder, library.Imported):
            function = self.imported(holder, name.rpartition(".")[2] if is_method else "", span)
        elif is_method and not library.is_standard(name):
            function = self.functions.get(name.rpartition(".")[2]) if holder == UNKNOWN else None
        if isinstance(function, Function) and function.node not in function.reader.calling:
            result = function.reader.enter(function, positional, named, span)
            # The script's own parser of its command line, whose result chooses a subcommand.
            is_parser = isinstance(result, dict) and positional == [SETTING] and ".argv" in code.text_of(node)
            return SETTING if is_parser else result
        for callback in positional:
            if isinstance(callback, Function) and callback.node not in callback.reader.calling:
                with self.flow.branch(
                    CHECK if name.endswith(".catch") or "error" in positional[:1] else ATTEMPT
                ):
                    given = holder if isinstance(holder, Input) and not holder.keys else made_from(holder)
                    result = callback.reader.enter(callback, [given, UNKNOWN, UNKNOWN], {}, span)
                if name == "Promise":
                    return self.library.stdin if "stdin" in code.text_of(node) else UNKNOWN
                return made_from(holder, result, UNKNOWN)
        return self.library.call(library.Call(name, holder, positional, named, span, is_statement))

    def enter(self, function: Function, positional: list[Any], named: dict[str, Any], span: Span) -> Any:
        """Most calls print and read nothing. One of those stands for all the others like it."""
        if self.is_beside_the_point(function, [*positional, *named.values()]):
            return made_from(*positional, *named.values(), UNKNOWN)
        occasion = self.occasion(function, positional, named)
        if summary := self.summaries.get(occasion):
            if summary.may_end:
                self.flow.may_end()
            return summary.result
        before, guards = (len(self.flow.steps), self.particulars), self.flow.guards
        result = self.follow(function, positional, named, span)
        is_quiet = before == (len(self.flow.steps), self.particulars)
        if is_quiet and is_vague(result) and occasion == self.occasion(function, positional, named):
            self.summaries[occasion] = Summary(result, self.flow.guards != guards)
        return result

    def is_beside_the_point(self, function: Function, arguments: list[Any]) -> bool:
        """A silent function may build an answer, but those that it calls in turn do the script's own work."""
        if (
            not self.flow.acts
            or not self.calling
            or self.talks(self.calling[-1])
            or self.talks(function.node)
        ):
            return False
        # It may read fields of the input, or call back.
        if any(isinstance(value, Function) or value in OBJECTS for value in arguments):
            return False
        return not _COMPLAINS.search(function.node.text or b"")

    def talks(self, function: Node) -> bool:
        """Whether its text, or that of a function that it calls, may read stdin, print or exit."""
        if function.id not in self.talking:
            self.talking[function.id] = False  # For one that calls itself.
            text = function.text or b""
            called = (self.look_up(name.decode()) for name in set(_CALLED.findall(text)))
            self.talking[function.id] = bool(_TALKS.search(text)) or any(
                isinstance(other, library.Imported)
                or (isinstance(other, Function) and self.talks(other.node))
                for other in called
            )
        return self.talking[function.id]

    def occasion(self, function: Function, positional: list[Any], named: dict[str, Any]) -> Hashable:
        """What the course of a call depends on."""
        arguments = [
            value.node.id if isinstance(value, Function) else kind_of(value)
            for value in (*positional, *named.values())
        ]
        variables = [(scope, scope.changes) for scope in function.scopes]
        return (function.node.id, self.flow.has_just_printed, *variables, *named, *arguments)

    def follow(self, function: Function, positional: list[Any], named: dict[str, Any], span: Span) -> Any:
        self.flow.work(function.node.end_byte - function.node.start_byte)
        outer = (self.scopes, self.results)
        self.scopes, self.results = [Variables(self.flow), *function.scopes], []
        self.calling.append(function.node)
        given = iter(positional)
        for target, default in code.parameters(function.node):
            value = next(given, named.get(code.text_of(target), target))
            self.bind(target, self.value(default) if value is target else value, is_new=True)
        with self.flow.call(span):
            body = code.child(function.node, "body")
            value = self.value(body)
        is_expression = body and body.type not in ("block", "statement_block")
        statements = code.children(body)
        ends_in_return = statements and statements[-1].type == "return_statement"
        result = (
            value if is_expression else either(self.results if ends_in_return else [*self.results, UNKNOWN])
        )
        self.calling.pop()
        self.scopes, self.results = outer
        return result
