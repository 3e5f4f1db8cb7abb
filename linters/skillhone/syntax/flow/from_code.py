"""Follows Python, JavaScript and TypeScript. Their syntax trees differ in little but names."""

import re
import sys
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from tree_sitter import Node

from skillhone.syntax import code
from skillhone.syntax.document import Span
from skillhone.syntax.flow import library
from skillhone.syntax.flow.steps import ATTEMPT, CHECK, MATCH, MODE, OTHER, Flow, Variables
from skillhone.syntax.flow.values import (
    FROM_INPUT,
    SETTING,
    UNKNOWN,
    Input,
    as_text,
    either,
    is_literal,
    is_vague,
    joined,
    kind_of,
    made_from,
)

_CONSTANTS: dict[str, bool | None] = {"true": True, "false": False, "none": None, "null": None}
# The method of `CodeReader` that reads each type of node.
_METHODS = {
    "name": "identifier shorthand_property_identifier",
    "number": "integer number",
    "constant": "true false none null",
    "opaque": "comment regex type_alias_declaration interface_declaration",
    "imports": "import_statement import_from_statement",
    "items": "list array",
    "statements": "module program block statement_block expression_statement lexical_declaration",
    "function": "function_definition function_declaration function_expression "
    "arrow_function method_definition lambda",
    "inner": "parenthesized_expression await await_expression as_expression "
    "non_null_expression satisfies_expression",
    "text": "string template_string concatenated_string",
    "mapping": "dictionary object",
    "member": "attribute member_expression subscript subscript_expression",
    "call": "call call_expression new_expression",
    "assignment": "assignment assignment_expression variable_declarator named_expression "
    "augmented_assignment augmented_assignment_expression",
    "operation": "binary_operator boolean_operator comparison_operator "
    "binary_expression not_operator unary_expression",
    "ternary": "conditional_expression ternary_expression",
    "choice": "if_statement",
    "cases": "match_statement switch_statement",
    "loop": "for_statement for_in_statement while_statement do_statement",
    "attempt": "try_statement",
    "leaving": "return_statement raise_statement throw_statement break_statement continue_statement",
}
_READERS = {kind: method for method, kinds in _METHODS.items() for kind in kinds.split()}
_IS_MAIN = ("__name__ ==", "require.main", "import.meta.main", "import.meta.url")
_IS_ABSENT = re.compile(
    r"(?:not |!)[\w.?]++|[\w.?]++ (?:is None|===? (?:null|undefined))|.*(?:exists|which|isinstance).*"
)
_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")


class Function(NamedTuple):
    node: Node
    scopes: list[Variables]
    reader: Any  # The `CodeReader` of its file.


class Summary(NamedTuple):
    """Of a call that took no step and changed nothing."""

    result: Any
    may_end: bool


def follow_code(
    text: str, language: str, argument_count: int, load: Callable[[str], str] | None = None
) -> Flow:
    """`load` reads a module that the script imports, or gives an empty text."""
    flow = Flow()
    with flow.bounded():
        CodeReader(flow, language, Input(), argument_count, load=load).read(text)
    return flow


class CodeReader:
    def __init__(
        self,
        flow: Flow,
        language: str,
        stdin: Any,
        argument_count: int | None = None,
        pinned: Span | None = None,
        load: Callable[[str], str] | None = None,
    ) -> None:
        self.flow, self.language, self.pinned = flow, language, pinned
        self.library = library.Library(flow, stdin, argument_count)
        self.scopes = [Variables(flow)]
        self.functions: dict[str, Function] = {}  # By name, methods included.
        self.calling: list[Node] = []
        self.results: list[Any] = []
        self.load = load
        self.modules: dict[str, CodeReader] = {}
        self.is_imported = False
        self.statement: Node | None = None
        self.readers = {kind: getattr(self, method) for kind, method in _READERS.items()}
        self.summaries: dict[Hashable, Summary] = {}
        self.particulars = 0  # Counts what may go otherwise in another call with values of the same kinds.

    def read(self, text: str) -> None:
        self.flow.allow_for(text)
        self.tree = code.parse(text, self.language)
        if not self.tree.root.has_error:
            self.value(self.tree.root)
        else:
            self.flow.is_complete = False

    def span(self, node: Node) -> Span:
        return self.pinned or self.tree.span(node)

    def value(self, node: Node | None) -> Any:
        return self.readers.get(node.type, self.other)(node) if node else UNKNOWN

    def field(self, node: Node, *names: str) -> Any:
        return self.value(code.child(node, *names))

    def name(self, node: Node) -> Any:
        return self.look_up(code.text_of(node))

    def number(self, node: Node) -> Any:
        digits = code.text_of(node)
        return int(digits) if digits.isdecimal() and len(digits) < 10 else UNKNOWN

    def constant(self, node: Node) -> bool | None:
        return _CONSTANTS[node.type]

    def opaque(self, node: Node) -> str:
        return UNKNOWN

    def imports(self, node: Node) -> str:
        for name, module, original in code.imports(node):
            is_own = (
                module.startswith(".") if self.language != "python" else module not in sys.stdlib_module_names
            )
            if is_own:
                self.scopes[0][name] = library.Imported(module, original)
        return UNKNOWN

    def items(self, node: Node) -> list[Any]:
        return [self.value(child) for child in code.children(node)]

    def other(self, node: Node) -> str:
        return made_from(*self.items(node), UNKNOWN)

    def statements(self, node: Node) -> str:
        nodes = node.named_children
        for child in nodes:  # A function may be called above its definition.
            if child.type == "function_declaration":
                self.function(child)
        for self.statement in nodes:
            self.value(self.statement)
        return UNKNOWN

    def inner(self, node: Node) -> Any:
        return self.value(code.children(node)[0])

    def scope_with(self, name: str) -> Variables | None:
        for scope in self.scopes:
            if name in scope.given:
                return scope
        return None

    def look_up(self, name: str) -> Any:
        scope = self.scope_with(name)
        return scope[name] if scope else self.functions.get(name, UNKNOWN)

    def function(self, node: Node) -> Function:
        function = Function(node, self.scopes, self)
        if name := code.child(node, "name"):
            self.functions[code.text_of(name)] = function
        return function

    def text(self, node: Node) -> Any:
        pieces = code.string_pieces(node)
        return as_text(joined(*[piece if isinstance(piece, str) else self.value(piece) for piece in pieces]))

    def mapping(self, node: Node) -> dict[str, Any]:
        members: dict[str, Any] = {}
        for member in code.children(node):
            if key := code.child(member, "key"):
                name = code.text_of(key) if key.type == "property_identifier" else as_text(self.value(key))
                members[name if is_literal(name) else UNKNOWN] = self.field(member, "value")
            else:
                is_shorthand = member.type == "shorthand_property_identifier"
                members[code.text_of(member) if is_shorthand else UNKNOWN] = self.value(member)
        return members

    def key_of(self, node: Node) -> Any:
        name = code.child(node, "attribute", "property")
        return code.text_of(name) if name else self.field(node, "subscript", "index")

    def member(self, node: Node) -> Any:
        holder, key = code.child(node, "object", "value"), self.key_of(node)
        span = self.span(node)
        if (known := self.library.member(code.dotted(holder), key, span)) is not None:
            return known
        return self.library.item(self.value(holder), key, span)

    def assignment(self, node: Node) -> Any:
        target, value = code.child(node, "left", "name"), self.field(node, "right", "value")
        if node.type.startswith("augmented"):
            before = self.value(target)
            value = (
                value
                if isinstance(value, Input) and before in ("", value)
                else made_from(before, value, UNKNOWN)
            )
        if target:
            self.bind(target, value, is_new=node.type == "variable_declarator")
        return value

    def bind(self, target: Node, value: Any, *, is_new: bool) -> None:
        name = code.text_of(target)
        if target.type in ("identifier", "shorthand_property_identifier_pattern"):
            is_local = is_new or (self.language == "python" and not self.is_global(name))
            scope = self.scopes[0] if is_local else self.scope_with(name) or self.scopes[-1]
            scope[name] = value
        elif _READERS.get(target.type) == "member":
            holder = code.child(target, "object", "value")
            if code.dotted(target) == "process.exitCode":
                self.flow.may_end()
            elif isinstance(members := self.value(holder), dict):
                self.particulars += 1
                key = as_text(self.key_of(target))
                members[key if is_literal(key) else UNKNOWN] = UNKNOWN if key in members else value
        else:  # A pattern.
            for part in code.children(target):
                name = code.text_of(code.child(part, "key", "left") or part)
                found = made_from(value, UNKNOWN)
                if target.type == "object_pattern" and name.isidentifier():
                    found = self.library.item(value, name, self.span(part))
                self.bind(code.child(part, "value", "left") or part, found, is_new=is_new)

    def is_global(self, name: str) -> bool:
        if not self.calling or name not in self.scopes[-1].given:
            return False
        declared = re.findall(r"\b(?:global|nonlocal) ([\w, ]*)", code.text_of(self.calling[-1]))
        return name in " ".join(declared).replace(",", " ").split()

    def operation(self, node: Node) -> Any:
        operator = " ".join([child.type for child in node.children if not child.is_named])
        first, *others = code.children(node)
        left = self.value(first)
        if operator in ("and", "or", "&&", "||", "??"):
            if is_literal(left):
                self.particulars += 1
                goes_on = left is None if operator == "??" else bool(left) == (operator in ("and", "&&"))
                return self.value(others[0]) if goes_on else left
            with self.flow.branch(OTHER):
                right = self.value(others[0])
            return either([left, right])
        return library.operated(operator, [left, *map(self.value, others)])

    def condition(self, node: Node | None) -> tuple[str, bool | None]:
        """What a branch depends on, and whether it is taken, if that is known."""
        text = code.text_of(node).removeprefix("(").removesuffix(")") if node else ""
        if text.startswith(_IS_MAIN):
            return OTHER, not self.is_imported
        value = self.value(node)
        if is_literal(value):
            self.particulars += 1
            return OTHER, bool(value)
        for name in set(_NAME.findall(text)):
            # A number is a status, which its test does not change.
            if (scope := self.scope_with(name)) and not isinstance(scope[name], int):
                scope.doubt(name)
        mark = made_from(value)
        if mark == SETTING:
            return MODE, None
        if _IS_ABSENT.fullmatch(text):
            return CHECK, None
        return MATCH if mark == FROM_INPUT else OTHER, None

    def branches(self, test: Node | None, then: Node | None, others: list[Node]) -> Any:
        kind, holds = self.condition(test)
        if holds is not None:
            return self.value(then) if holds else self.otherwise(others)
        with self.flow.branch(kind):
            first = self.value(then)
        if not others:
            return UNKNOWN
        with self.flow.branch(kind):
            return either([first, self.otherwise(others)])

    def otherwise(self, others: list[Node]) -> Any:
        if others and others[0].type == "elif_clause":
            return self.branches(
                code.child(others[0], "condition"), code.child(others[0], "consequence"), others[1:]
            )
        return self.value(others[0]) if others else UNKNOWN

    def choice(self, node: Node) -> Any:
        others = node.children_by_field_name("alternative")
        return self.branches(code.child(node, "condition"), code.child(node, "consequence"), others)

    def ternary(self, node: Node) -> Any:
        first, second, *last = code.children(node)
        return (
            self.branches(second, first, last)
            if self.language == "python"
            else self.branches(first, second, last)
        )

    def cases(self, node: Node) -> Any:
        kind, holds = self.condition(code.child(node, "subject", "value"))
        for case in code.children(code.child(node, "body") or node):
            with self.flow.branch(kind if holds is None else MODE):
                self.value(case)
        return UNKNOWN

    def loop(self, node: Node) -> Any:
        self.field(node, "initializer")
        items = self.field(node, "right", "condition")
        with self.flow.branch(MATCH if made_from(items) == FROM_INPUT else OTHER):
            if target := code.child(node, "left"):
                self.bind(target, items if items == Input() else made_from(items, UNKNOWN), is_new=True)
            self.field(node, "increment")
            self.field(node, "body")
        return UNKNOWN

    def attempt(self, node: Node) -> Any:
        body, *clauses = code.children(node)
        with self.flow.branch(ATTEMPT):
            self.value(body)
        for clause in clauses:
            with self.flow.branch(ATTEMPT if clause.type in ("finally_clause", "else_clause") else CHECK):
                self.value(clause)
        return UNKNOWN

    def leaving(self, node: Node) -> Any:
        values = self.items(node)
        if node.type == "return_statement":
            self.results.append(values[0] if values else None)
        if node.type in ("raise_statement", "throw_statement"):
            self.flow.may_end()
        else:
            self.flow.leave()
        return UNKNOWN

    def call(self, node: Node) -> Any:
        is_statement = node is self.statement
        callee, span = code.child(node, "function", "constructor"), self.span(node)
        name, is_method = code.dotted(callee), bool(callee and _READERS.get(callee.type) == "member")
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

    def imported(self, holder: library.Imported, method: str, span: Span) -> Any:
        """What a module has under that name. Its code has no places of its own, so it stands at the call."""
        module = f"{holder.module}.{holder.name}" if holder.name and method else holder.module
        if module not in self.modules:
            reader = self.modules[module] = CodeReader(
                self.flow, self.language, self.library.stdin, pinned=span
            )
            reader.is_imported = True
            if self.load and (text := self.load(module)):
                with self.flow.branch(MODE):
                    reader.read(text)
        self.modules[module].pinned = span
        return self.modules[module].look_up(method or holder.name)

    def enter(self, function: Function, positional: list[Any], named: dict[str, Any], span: Span) -> Any:
        """Most calls print and read nothing. One of those stands for all the others like it."""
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
