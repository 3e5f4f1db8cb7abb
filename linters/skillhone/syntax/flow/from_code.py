"""Follows Python, JavaScript and TypeScript. Their syntax trees differ in little but names."""

import re
from collections.abc import Callable
from typing import Any

from tree_sitter import Node

from skillhone.syntax import code
from skillhone.syntax.document import Span
from skillhone.syntax.flow import library
from skillhone.syntax.flow.callers import is_for_another_caller
from skillhone.syntax.flow.code_calls import Calls
from skillhone.syntax.flow.code_values import MEMBERS
from skillhone.syntax.flow.steps import ATTEMPT, CHECK, MATCH, MODE, OTHER, Flow
from skillhone.syntax.flow.values import (
    FROM_INPUT,
    SETTING,
    UNKNOWN,
    Input,
    either,
    is_literal,
    made_from,
)

# The method of `CodeReader` that reads each type of node.
_METHODS = {
    "name": "identifier shorthand_property_identifier",
    "number": "integer number",
    "constant": "true false none null",
    "opaque": "comment regex type_alias_declaration interface_declaration",
    "imports": "import_statement import_from_statement",
    "items": "list tuple array",
    "statements": "module program block statement_block expression_statement lexical_declaration",
    "function": "function_definition function_declaration function_expression "
    "arrow_function method_definition lambda",
    "inner": "parenthesized_expression await await_expression as_expression "
    "non_null_expression satisfies_expression",
    "text": "string template_string concatenated_string",
    "mapping": "dictionary object",
    "member": " ".join(MEMBERS),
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


def follow_code(
    text: str,
    language: str,
    argument_count: int,
    load: Callable[[str], str] | None = None,
    flags: frozenset[str] | None = None,
) -> Flow:
    """`load` reads a module that the script imports, or gives an empty text."""
    flow = Flow()
    with flow.bounded():
        CodeReader(flow, language, Input(), argument_count, load=load, flags=flags).read(text)
    return flow


class CodeReader(Calls):
    def __init__(
        self,
        flow: Flow,
        language: str,
        stdin: Any,
        argument_count: int | None = None,
        pinned: Span | None = None,
        load: Callable[[str], str] | None = None,
        flags: frozenset[str] | None = None,
    ) -> None:
        super().__init__(library.Library(flow, stdin, argument_count), language, pinned)
        self.load, self.flags, self.script = load, flags, ""
        self.modules: dict[str, CodeReader] = {}
        self.is_imported = False
        self.readers = {kind: getattr(self, method) for kind, method in _READERS.items()}

    def read(self, text: str) -> None:
        self.flow.allow_for(text)
        self.script, self.tree = text, code.parse(text, self.language)
        if not self.tree.root.has_error:
            self.value(self.tree.root)
        else:
            self.flow.is_complete = False

    def imported(self, holder: library.Imported, method: str, span: Span) -> Any:
        """A module's code has no places of its own, so it stands at the call."""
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

    def value(self, node: Node | None) -> Any:
        return self.readers.get(node.type, self.other)(node) if node else UNKNOWN

    def statements(self, node: Node) -> str:
        nodes = node.named_children
        for child in nodes:  # A function may be called above its definition.
            if child.type == "function_declaration":
                self.function(child)
        for self.statement in nodes:
            self.value(self.statement)
        return UNKNOWN

    def condition(self, node: Node | None) -> tuple[str, bool | None]:
        """What a branch depends on, and whether it is taken, if that is known."""
        text = code.text_of(node).removeprefix("(").removesuffix(")") if node else ""
        if text.startswith(_IS_MAIN):
            return OTHER, not self.is_imported
        value = self.value(node)
        if is_literal(value):
            self.particulars += 1
            return OTHER, bool(value)
        mark = made_from(value)
        if mark != FROM_INPUT and is_for_another_caller(
            text, self.script, self.flags, is_setting=mark == SETTING
        ):
            return MODE, False
        for name in set(_NAME.findall(text)):
            # A number is a status, which its test does not change.
            if (scope := self.scope_with(name)) and not isinstance(scope[name], int):
                scope.doubt(name)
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
