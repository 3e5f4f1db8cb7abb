"""Completes keys and values from the schemas, and variables, paths and names in a body."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from skillhone.server import choices, snippets
from skillhone.server.cursor import Cursor
from skillhone.server.session import Session, Spot
from skillhone.server.shapes import child, cursor_in, member, shape_at
from skillhone.syntax.markdown import line_before
from skillhone.syntax.schema import Shape

_EMPTY_JSON = {"string": '"$1"', "list": "[$1]", "object": "{$1}"}
_REST_OF_WORD = re.compile(r"[\w.:-]*+")

Items = Iterator[types.CompletionItem]


def complete(session: Session, params: types.CompletionParams) -> types.CompletionList | None:
    spot = session.spot(params.text_document, params.position)
    if not spot:
        return None
    items = list(_items(spot))
    if not session.supports("text_document.completion.completion_item.snippet_support"):
        for item in items:
            if item.insert_text_format and item.text_edit:
                item.text_edit.new_text = snippets.as_plain_text(item.text_edit.new_text)
                item.insert_text_format = None
    return types.CompletionList(False, items)


def _items(spot: Spot) -> Items:
    file, offset = spot.file, spot.offset
    text = file.document.text
    if cursor := cursor_in(file.document, offset):
        shape = shape_at(file, cursor.data, cursor.path)
        if shape and (cursor.on_key or cursor.or_item):
            yield from _keys(spot, cursor, shape)
        if shape and not cursor.on_key:
            yield from _values(spot, cursor, shape)
    elif re.fullmatch(r"[\w -]{0,20}\s*", text) and offset <= len(text.partition("\n")[0]):
        for label, snippet in snippets.for_empty_file(file):
            yield _snippet(label, snippet, spot.positions.range(0, offset))
    elif offer := choices.for_body(file, line_before(text, offset)):
        yield from _offered(spot, offer)


def _keys(spot: Spot, cursor: Cursor, shape: Shape) -> Items:
    text = spot.file.document.text
    is_json = spot.file.document.syntax == "json"
    present = _keys_at(cursor.data, cursor.path) - {text[cursor.start : cursor.end]}
    # A key is written from just inside its opening quote, where clients start to filter.
    closed = cursor.quoted and not cursor.has_colon and text.startswith('"', cursor.end)
    where = spot.positions.range(min(cursor.start, spot.offset), max(cursor.end + closed, spot.offset))

    def unquote(snippet: str) -> str:
        return snippet.removeprefix('"') if cursor.quoted else snippet

    for key in shape.fields:
        if key not in present and (field := member(shape, key)):
            written = snippets.escape(key)
            if not cursor.has_colon:
                value = "" if field.names == "path" else _EMPTY_JSON.get(field.types.split()[0], "")
                written = unquote(f'"{written}": {value}') if is_json else f"{written}: "
            item = _snippet(key, written, where, types.CompletionItemKind.Property)
            item.documentation = _markdown(field.doc)
            item.sort_text = ("0" if key in shape.required else "1") + key
            yield item
    for label, snippet in snippets.for_keys(shape, cursor, present, is_json):
        yield _snippet(label, unquote(snippet), where)


def _values(spot: Spot, cursor: Cursor, shape: Shape) -> Items:
    document = spot.file.document
    if not cursor.flow and document.text[spot.offset - 1] in ":-" and cursor.start == spot.offset:
        return  # YAML needs a space first.
    before = document.text[max(cursor.start, spot.offset - 500) : spot.offset]
    offer = choices.for_value(spot.file, shape, cursor.path, before)
    if document.syntax == "json":
        fitting = [each for each in offer.choices if each.is_string or not cursor.quoted]
        yield from _offered(spot, offer._replace(choices=fitting), quote=not cursor.quoted)
    else:
        yield from _offered(spot, offer)


def _offered(spot: Spot, offer: choices.Offer, quote: bool = False) -> Items:
    text, start = spot.file.document.text, spot.offset - offer.typed
    rest = _REST_OF_WORD.match(text, spot.offset)
    end = spot.offset + len(rest[0].rstrip(".:")) if rest else spot.offset
    # The editor has closed the brace of `${` already.
    end += text.startswith("${", start) and text.startswith("}", end)
    where = spot.positions.range(start, end)
    for choice in offer.choices:
        written = json.dumps(choice.text, ensure_ascii=False) if quote and choice.is_string else choice.text
        yield types.CompletionItem(
            choice.text,
            kind=choice.kind,
            detail=choice.detail or None,
            documentation=_markdown(choice.doc),
            text_edit=types.TextEdit(where, written),
        )


def _snippet(
    label: str,
    text: str,
    where: types.Range,
    kind: types.CompletionItemKind = types.CompletionItemKind.Snippet,
) -> types.CompletionItem:
    return types.CompletionItem(
        label,
        kind=kind,
        text_edit=types.TextEdit(where, text),
        insert_text_format=types.InsertTextFormat.Snippet,
    )


def _markdown(doc: str) -> types.MarkupContent | None:
    return types.MarkupContent(types.MarkupKind.Markdown, doc) if doc else None


def _keys_at(data: Any, keys: tuple[str | int, ...]) -> set[str]:
    for key in keys:
        data = child(data, key)
    return set(data) if isinstance(data, dict) else set()
