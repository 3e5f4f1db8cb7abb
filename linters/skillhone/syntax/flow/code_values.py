"""The expressions and variables of Python, JavaScript and TypeScript."""

import re
import sys
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from tree_sitter import Node

from skillhone.syntax import code
from skillhone.syntax.document import Span
from skillhone.syntax.flow import library
from skillhone.syntax.flow.steps import OTHER, CannotFollow, Variables
from skillhone.syntax.flow.values import (
    UNKNOWN,
    Input,
    as_text,
    either,
    is_literal,
    joined,
    made_from,
)

MEMBERS = ("attribute", "member_expression", "subscript", "subscript_expression")
_CONSTANTS: dict[str, bool | None] = {"true": True, "false": False, "none": None, "null": None}


class Function(NamedTuple):
    node: Node
    scopes: list[Variables]
    reader: Any  # The `CodeReader` of its file.


class Expressions(ABC):
    tree: code.Tree

    def __init__(self, known: library.Library, language: str, pinned: Span | None) -> None:
        self.flow, self.library, self.language, self.pinned = known.flow, known, language, pinned
        self.scopes = [Variables(self.flow)]
        self.functions: dict[str, Function] = {}  # By name, methods included.
        self.calling: list[Node] = []
        self.particulars = 0  # Counts what may go otherwise in another call with values of the same kinds.

    @abstractmethod
    def value(self, node: Node | None) -> Any:
        """Follow a node of any type."""

    def span(self, node: Node) -> Span:
        return self.pinned or self.tree.span(node)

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
            elif member.type == "shorthand_property_identifier":
                members[code.text_of(member)] = self.value(member)
            else:  # One of perhaps several objects that are spread into it.
                members[UNKNOWN] = made_from(members.get(UNKNOWN), self.value(member))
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
        if value == library.Stream("stderr") and code.dotted(target) == "sys.stdout":
            raise CannotFollow
        if target:
            self.bind(target, value, is_new=node.type == "variable_declarator")
        return value

    def bind(self, target: Node, value: Any, *, is_new: bool) -> None:
        name = code.text_of(target)
        if target.type in ("identifier", "shorthand_property_identifier_pattern"):
            is_local = is_new or (self.language == "python" and not self.is_global(name))
            scope = self.scopes[0] if is_local else self.scope_with(name) or self.scopes[-1]
            scope[name] = value
        elif target.type in MEMBERS:
            holder = code.child(target, "object", "value")
            members, key = self.value(holder), as_text(self.key_of(target))
            if code.dotted(target) == "process.exitCode":
                # Outside a branch, it may be a default that is changed later.
                self.flow.exit(value if self.flow.branches else None, self.span(target))
            elif isinstance(members, Input):
                self.flow.add_field(members, key)
            elif isinstance(members, dict):
                self.particulars += 1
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
        operands = [left, *map(self.value, others)]
        # `"read" in name` looks for a part of it.
        if operator != "+" and not (operator.endswith("in") and isinstance(left, str)):
            self.flow.compare(operands, self.span(node))
        return library.operated(operator, operands)
