"""Completes keys and values in skillhone.toml, and under `[tool.skillhone]` of pyproject.toml."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from skillhone.claude.known.tools import TOOLS
from skillhone.lint import rule_docs
from skillhone.lint.config import Config
from skillhone.lint.config_shape import CONFIG
from skillhone.server.session import Session
from skillhone.syntax.document import Document
from skillhone.syntax.schema import Shape

CONFIG_NAMES = ("skillhone.toml", "pyproject.toml")

_TOKEN = re.compile(
    r"""\#[^\n]*+ | \"{3}(?s:.*?)(?:\"{3}|\Z) | '{3}(?s:.*?)(?:'{3}|\Z)
    | "(?:[^"\\\n]|\\.)*+"? | '[^'\n]*+'? | [\w*-]++ | [][{}=,\n]""",
    re.VERBOSE,
)
_WORD = re.compile(r"[\w*-]*+")
_FIRST_VALUES = {"list": "[$1]", "object": "{ $1 }", "string": '"$1"', "boolean": "${1|true,false|}"}


class Place(NamedTuple):
    keys: list[str]  # Of the value under the cursor or, on a key, of the table that holds it.
    on: str  # "header", "key", "value" or "item"
    typed: str  # The word up to the cursor, with its opening quote.


def complete_config(session: Session, path: str, at: types.Position) -> Iterator[types.CompletionItem]:
    if path not in session.buffers:
        return
    folder, document = session.folder_of(path), Document(path, session.buffers[path].text, "toml")
    config = folder.config if folder else Config()
    text, positions = document.text, session.positions(document)
    offset = positions.offset(at)
    place = _place(text[:offset])
    shape = place and _shape_at(os.path.basename(path), place.keys)
    if not place or not shape:
        return
    word = place.typed.lstrip("\"'")
    is_quoted = word != place.typed
    rest = _WORD.match(text, offset)
    end = rest.end() if rest else offset
    where = positions.range(offset - len(word), end)
    is_only_name = place.on == "header" or is_quoted or text[end:].lstrip(" ")[:1] in ("=", ".")
    for label, doc, field in _choices(shape, place.on, config):
        if field and not is_only_name:
            written = f"{label} = {_FIRST_VALUES.get(field.types, '${1:1}')}"
        else:
            written = label if field or is_quoted or shape.types == "boolean" else f'"{label}"'
        yield types.CompletionItem(
            label,
            kind=types.CompletionItemKind.Property if field else types.CompletionItemKind.Value,
            documentation=types.MarkupContent(types.MarkupKind.Markdown, doc) if doc else None,
            text_edit=types.TextEdit(where, written),
            insert_text_format=types.InsertTextFormat.Snippet,
        )


def _choices(shape: Shape, on: str, config: Config) -> Iterator[tuple[str, str, Shape | None]]:
    """A label, its documentation and, for a key, the shape of its value."""
    if on != "value" and shape.types == "list" and shape.items:
        shape = shape.items
    is_key = on in ("header", "key")
    if is_key != (shape.types == "object"):
        return
    for key, field in shape.fields.items():
        if on != "header" or "object" in (field.types, field.items and field.items.types):
            yield key, field.doc, field
    for value in ("true", "false") if shape.types == "boolean" else shape.values:
        yield value, "", None
    if shape.names == "rule" and on != "header":
        for name, rule in config.rules.items():
            yield name, rule_docs.parse(rule).summary, shape.items
    elif shape.names == "tool":
        yield from ((name, doc, None) for name, doc in TOOLS.items())


def _shape_at(file_name: str, keys: list[str]) -> Shape | None:
    if keys[:2] == ["tool", "skillhone"]:
        keys = keys[2:]
    elif file_name == "pyproject.toml":
        return None
    shape: Shape | None = CONFIG
    for key in keys:
        if shape and shape.types == "list":
            shape = shape.items
        if shape:
            shape = shape.fields.get(key.replace("_", "-")) if shape.fields else shape.items
    return shape


def _place(before: str) -> Place | None:
    """Follows the brackets of TOML that may be half typed. None in a comment, or after a finished value."""
    tokens = list(_TOKEN.finditer(before))
    typed = ""
    if tokens and tokens[-1].end() == len(before) and tokens[-1][0] not in "[]{}=,\n":
        typed = tokens.pop()[0]
    if typed.startswith(("#", '"""', "'''")) or (
        len(typed) > 1 and typed[0] == typed[-1] and typed[0] in "\"'"
    ):
        return None
    table: list[str] = []
    keys: list[str] = []
    opened: list[tuple[str, list[str]]] = []  # Each open bracket, and the keys that lead to it.
    on = "key"
    for word in (token[0] for token in tokens if not token[0].startswith("#")):
        if word == "\n" and not opened:
            keys, on = table, "key"
        elif word == "[" and not opened and on in ("key", "header"):
            keys, on = [], "header"
        elif word == "]" and on == "header":
            table, on = keys, "done"
        elif word in "[{":
            opened.append((word, keys))
            on = "item" if word == "[" else "key"
        elif word == "," and opened:
            keys, on = opened[-1][1], "item" if opened[-1][0] == "[" else "key"
        elif word in "]}":
            opened, on = opened[:-1], "done"
        elif word == "=":
            on = "value"
        elif word != "\n" and on in ("key", "header"):
            keys = [*keys, word.strip("\"'")]
        elif word != "\n":
            on = "done"
    return None if on == "done" else Place(keys, on, typed)
