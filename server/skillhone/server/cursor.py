"""Where the cursor stands in YAML or JSON that may be half typed.

The linter's parsers read a file as Claude Code does, and give up where it does. Completion is wanted
just then, so this module follows only indentation and brackets, and accepts anything.
"""

import re
from dataclasses import dataclass
from typing import Any

from skillhone.syntax.document import KeyPath

_FLOW_TOKEN = re.compile(
    r"""
      "(?P<double>(?:[^"\\\r\n]|\\.)*+)"?
    | '(?P<single>[^'\r\n]*+)'?
    | (?P<mark>[][{},:])
    | (?P<bare>(?:[^][{},:"\s]|:(?=[^\s"]))++)
    """,
    re.VERBOSE,
)
_LINE_END = re.compile(r"[\r\n]")
_COLON = re.compile(r"\s*+:")
_LINE = re.compile(r"(?<![^\r\n])[^\r\n]*+(?:\r\n?|\n|\Z)")
_YAML_LINE = re.compile(r"([ \t]*+(?:-(?: ++|$))*+)(?:([\w.$-]++):(?:[ \t]++|$))?")


@dataclass
class Cursor:
    path: KeyPath  # Of the value under the cursor or, on a key, of the mapping that holds it.
    start: int  # The key or value under the cursor, without its quotes. It may be empty.
    end: int
    on_key: bool = False
    quoted: bool = False
    quote_is_open: bool = False
    has_colon: bool = False  # The key is complete, and only its name is being changed.
    or_item: bool = False  # After `- `, a word may begin a key or be the whole item.
    flow: bool = False  # Inside brackets or braces.
    data: Any = None  # What could be made of the whole text. Every scalar is a string.


@dataclass
class _Open:
    """A mapping or list that is being read, and the key or index that was read last."""

    value: Any
    key: Any = None
    indent: int = 0

    def put(self, item: Any) -> None:
        if isinstance(self.value, list):
            self.key = len(self.value)
            self.value.append(item)
        elif self.key is not None:
            self.value[self.key] = item


def _path(stack: list[_Open]) -> KeyPath:
    return tuple(level.key for level in stack if level.key is not None)


def in_json(text: str, offset: int) -> Cursor:
    line_start = max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1
    rest_of_line = _LINE_END.split(text[offset:], maxsplit=1)[0]
    if (
        _count_quotes(text[line_start:offset]) % 2
        and _count_quotes(text[line_start:offset] + rest_of_line) % 2
    ):
        # A quote has just been typed, and must not be paired with the next one on its line.
        closed = f'{text[:offset]}"{text[offset:]}'
        cursor = _in_flow(closed, offset, 0, len(closed))
        cursor.quote_is_open = True
        return cursor
    return _in_flow(text, offset, 0, len(text))


def _count_quotes(text: str) -> int:
    return re.sub(r"\\.", "", text).count('"')


def _in_flow(text: str, offset: int, start: int, end: int) -> Cursor:
    top = _Open([])
    stack: list[_Open] = []
    cursor = None
    after_colon = False

    def here(start: int, end: int, quoted: bool = False) -> Cursor:
        if stack and isinstance(stack[-1].value, list):
            return Cursor((*_path(stack[:-1]), len(stack[-1].value)), start, end, quoted=quoted)
        on_key = bool(stack) and not after_colon
        return Cursor(_path(stack[:-1] if on_key else stack), start, end, on_key, quoted)

    for token in _FLOW_TOKEN.finditer(text, start, end):
        kind = token.lastgroup or ""
        first, last = token.span(kind)
        word = token[kind]
        if not cursor and (offset < first or (offset == first and kind == "mark")):
            cursor = here(offset, offset)
        elif not cursor and offset <= last and kind != "mark":
            cursor = here(first, last, quoted=kind != "bare")
            cursor.has_colon = bool(_COLON.match(text, token.end(), end))
            if cursor.quoted and last == token.end():
                # The rest of the line is not part of it.
                cursor.end, cursor.quote_is_open = offset, True
        level = stack[-1] if stack else top
        if kind != "mark" and isinstance(level.value, dict) and not after_colon:
            level.key = word
        elif kind != "mark":
            level.put(word)
        elif word in "{[":
            stack.append(_Open({} if word == "{" else []))
            level.put(stack[-1].value)
        elif word in "}]" and stack:
            stack.pop()
        after_colon = kind == "mark" and word == ":"
    cursor = cursor or here(offset, offset)
    cursor.flow = True
    cursor.data = top.value[0] if top.value else None
    return cursor


def in_yaml(text: str, offset: int, start: int, end: int) -> Cursor:
    """The YAML is `text[start:end]`."""
    stack = [_Open({})]
    cursor = Cursor((), offset, offset, on_key=True)
    for line in _LINE.finditer(text, start, end):
        first = line.start()
        last = first + len(line[0].rstrip("\r\n"))
        is_here = first <= offset <= last
        head = _YAML_LINE.match(text, first, last)
        assert head
        lead, key = head.groups()
        rest = text[head.end() : last]
        if not is_here and not key and "-" not in lead and rest[:1] in ("", "#"):
            continue
        level = stack[-1]
        if len(lead) - len(lead.lstrip()) > level.indent and _holds_text(level):
            if is_here:
                cursor = Cursor(_path(stack), min(offset, head.end(1)), last)
            continue
        _descend(stack, lead)
        is_item = "-" in lead and not key
        if not is_item:
            _enter(stack, dict, len(lead))
            stack[-1].key = key
        if key or is_item:
            _fill(stack[-1], rest or None)
        if not is_here:
            continue
        if key and offset <= head.end(2):
            cursor = Cursor(_path(stack[:-1]), *head.span(2), on_key=True, has_colon=True)
        elif key or is_item:
            cursor = _in_value(text, offset, head.end(), last)
            cursor.path = _path(stack) + cursor.path
            cursor.or_item = is_item and not (cursor.quoted or cursor.flow)
        else:
            cursor = Cursor(_path(stack), min(offset, head.end()), last, on_key=True)
    cursor.data = stack[0].value
    return cursor


def _in_value(text: str, offset: int, start: int, end: int) -> Cursor:
    opener = text[start : min(start + 1, end)]
    if offset > start and opener in ("[", "{"):
        return _in_flow(text, offset, start, end)
    if offset > start and opener in ("'", '"'):
        inner_end = end - 1 if text[end - 1] == opener else end
        return Cursor((), start + 1, max(offset, inner_end), quoted=True)
    return Cursor((), min(start, offset), end)


def _holds_text(level: _Open) -> bool:
    """Whether deeper lines go on with a value, as in a wrapped description or a block scalar."""
    return level.key is not None and isinstance(level.value[level.key], str)


def _descend(stack: list[_Open], lead: str) -> None:
    for column, character in enumerate(lead):
        if character == "-":
            _enter(stack, list, column)
            stack[-1].put(None)


def _enter(stack: list[_Open], kind: type, indent: int) -> None:
    """Make the mapping or list at this indentation the innermost one."""
    # A list may stand at the indentation of its key, so a key there ends it.
    while len(stack) > 1 and (
        stack[-1].indent > indent
        or (stack[-1].indent == indent and type(stack[-1].value) is list is not kind)
    ):
        stack.pop()
    level = stack[-1]
    if level.indent < indent or type(level.value) is not kind:
        stack.append(_Open(kind(), indent=indent))
        _fill(level, stack[-1].value)


def _fill(level: _Open, value: Any) -> None:
    if level.key is not None:
        level.value[level.key] = value.strip("'\" ") if isinstance(value, str) else value
