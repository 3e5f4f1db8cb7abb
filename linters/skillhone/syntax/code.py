"""Syntax trees of Python, JavaScript and TypeScript. Import this only once there is such a script to read."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

from skillhone.syntax.document import Span

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\\": "\\", '"': '"', "'": "'", "`": "`"}


class Tree(NamedTuple):
    root: Node
    extra_bytes: list[int]  # The offsets of those that continue a character.

    def span(self, node: Node) -> Span:
        """In characters, where the parser counts bytes."""
        start, end = node.byte_range
        return Span(start - bisect_left(self.extra_bytes, start), end - bisect_left(self.extra_bytes, end))


@cache
def _parser(language: str) -> Parser:
    # The grammar's package adds a tenth to a small run, so its binding is loaded alone where it has one.
    name = f"tree_sitter_{language}"
    package = find_spec(name)
    binding = package and PathFinder.find_spec(f"{name}._binding", package.submodule_search_locations)
    grammar = module_from_spec(binding) if binding else import_module(name)
    return Parser(Language(grammar.language_typescript() if language == "typescript" else grammar.language()))


@lru_cache(maxsize=64)
def parse(text: str, language: str) -> Tree:
    source = text.encode(errors="replace").replace(b"\0", b" ")  # The parser takes a NUL for the end.
    extra_bytes = [found.start() for found in re.finditer(rb"[\x80-\xbf]", source)]
    return Tree(_parser(language).parse(source).root_node, extra_bytes)


def text_of(node: Node) -> str:
    return (node.text or b"").decode()


def child(node: Node, *fields: str) -> Node | None:
    """The first of these fields that it has."""
    for field in fields:
        if found := node.child_by_field_name(field):
            return found
    return None


def children(node: Node | None) -> list[Node]:
    return [inner for inner in node.named_children if not inner.is_extra] if node else []


def dotted(node: Node | None) -> str:
    """A name such as `sys.stdin.read`. Any other expression in front of a dot is left out."""
    if not node:
        return ""
    kind = node.type
    if kind in ("attribute", "member_expression"):
        return f"{dotted(node.child_by_field_name('object'))}.{dotted(child(node, 'property', 'attribute'))}"
    return text_of(node) if kind.endswith("identifier") else ""


def parameters(function: Node) -> list[tuple[Node, Node | None]]:
    """Each one's name or pattern, and its default."""
    only = child(function, "parameter")
    found = []
    for node in [only] if only else children(child(function, "parameters")):
        target = child(node, "name", "left", "pattern") or (
            children(node)[0] if node.type == "typed_parameter" else node
        )
        if text_of(target) not in ("self", "cls", "*", "/"):
            found.append((target, child(node, "value", "right")))
    return found


def imports(node: Node) -> Iterator[tuple[str, str, str]]:
    """For each name that a statement imports: that name, its module, and its name there, if it has one."""
    if source := child(node, "source"):
        for item in (item for clause in children(node) for item in children(clause)):
            if item.type in ("namespace_import", "identifier"):
                yield text_of(item).rpartition(" ")[2], text_of(source)[1:-1], ""
            elif item.type == "named_imports":
                for words in (text_of(one).split() for one in children(item)):
                    yield words[-1], text_of(source)[1:-1], words[0]
        return
    module = child(node, "module_name")
    for words in (text_of(one).split() for one in node.children_by_field_name("name")):
        yield (words[-1], text_of(module), words[0]) if module else (words[-1], words[0], "")


def string_pieces(node: Node) -> list[str | Node]:
    """A string's text, and the expressions inside it."""
    pieces: list[str | Node] = []
    opening = ""
    for part in children(node):
        kind = part.type
        if kind == "string_start":
            opening = text_of(part).lower()
        elif kind in ("string_content", "string_fragment", "escape_sequence"):
            text = text_of(part)
            if "f" in opening:
                text = text.replace("{{", "{").replace("}}", "}")
            if "\\" in text and "r" not in opening:
                text = re.sub(r"(?s)\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text)
            pieces.append(text)
        elif kind != "string_end":
            pieces.append(part if kind == "string" else children(part)[0])
    return pieces


def is_in_text(text: str, language: str, at: int) -> bool:
    """Whether an offset lies in a string or a comment."""
    offset = len(text[:at].encode(errors="replace"))
    node = parse(text, language).root.descendant_for_byte_range(offset, offset + 1)
    return bool(node and re.search("string|comment", node.type))


@lru_cache(maxsize=64)
def fault(text: str, language: str) -> tuple[str, int] | None:
    """A syntax error, and where it stands."""
    if language == "python":
        return _python_fault(text)
    tree = parse(text, language)
    node = tree.root
    if not node.has_error:
        return None
    while inner := next((inner for inner in node.children if inner.has_error), None):
        node = inner
    what = f"`{node.type}` is missing" if node.is_missing else "the code from here on is not valid"
    return what, tree.span(node).start


def _python_fault(text: str) -> tuple[str, int] | None:
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except SyntaxError as error:
        # The script may be for a newer Python than this one. The grammar knows those, but not indentation.
        if isinstance(error, IndentationError) or parse(text, "python").root.has_error:
            return error.msg, sum(len(line) + 1 for line in text.split("\n")[: (error.lineno or 1) - 1])
    except (ValueError, RecursionError, MemoryError):
        pass
    return None
