"""Completes keys and values from the schemas, and variables, paths and names in a body."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from skillhone.server import choices, snippets
from skillhone.server.config_completion import CONFIG_NAMES, complete_config
from skillhone.server.cursor import Cursor
from skillhone.server.json_slot import Slot, slot_at
from skillhone.server.session import Session, Spot, path_of
from skillhone.server.shapes import child, cursor_in, member, shape_at
from skillhone.syntax.document import Span
from skillhone.syntax.markdown import line_before
from skillhone.syntax.schema import Shape, as_dict

_REST_OF_WORD = re.compile(r"[\w.:-]*+")

Items = Iterator[types.CompletionItem]


def complete(session: Session, params: types.CompletionParams) -> types.CompletionList | None:
    if os.path.basename(path := path_of(params.text_document.uri) or "") in CONFIG_NAMES:
        return types.CompletionList(False, list(complete_config(session, path, params.position)))
    spot = session.spot(params.text_document, params.position)
    # These get findings, but Claude Code fills nothing into them.
    if not spot or spot.file.kind in ("readme", "script"):
        return None
    return types.CompletionList(False, list(items_at(spot)))


def items_at(spot: Spot) -> Items:
    file, offset = spot.file, spot.offset
    text = file.document.text
    if cursor := cursor_in(file.document, offset):
        if shape := shape_at(file, cursor.data, cursor.path):
            complete_in = _in_json if file.document.syntax == "json" else _in_yaml
            yield from complete_in(spot, cursor, shape)
    elif re.fullmatch(r"[\w -]{0,20}\s*", text) and offset <= len(text.partition("\n")[0]):
        for snippet in snippets.for_empty_file(file):
            yield _snippet(snippet, spot.positions.range(0, offset))
    elif offer := choices.for_body(file, line_before(text, offset)):
        where = spot.positions.range(*_replaced_by(spot, offer))
        yield from (_choice(choice, choice.text, where) for choice in offer.choices)


def _in_yaml(spot: Spot, cursor: Cursor, shape: Shape) -> Items:
    text, offset = spot.file.document.text, spot.offset
    if cursor.on_key or cursor.or_item:
        where = spot.positions.range(min(cursor.start, offset), max(cursor.end, offset))
        present = _other_keys(text, cursor)
        for key in _missing_keys(shape, present):
            yield _key(shape, key, snippets.escape(key if cursor.has_colon else f"{key}: "), where)
        if not cursor.has_colon and not cursor.flow:
            for snippet in snippets.yaml_hooks(shape, cursor.path, present):
                yield _snippet(snippet, where)
    needs_space = not cursor.flow and cursor.start == offset and text[offset - 1 : offset] in (":", "-")
    if not cursor.on_key and not needs_space:
        offer = choices.for_value(spot.file, shape, cursor.path, _typed(spot, cursor))
        where = spot.positions.range(*_replaced_by(spot, offer))
        yield from (_choice(choice, choice.text, where) for choice in offer.choices)


def _in_json(spot: Spot, cursor: Cursor, shape: Shape) -> Items:
    slot = slot_at(spot.file.document.text, cursor)
    if not slot:
        return
    for item in (_json_keys if cursor.on_key else _json_values)(spot, cursor, shape, slot):
        assert isinstance(item.text_edit, types.TextEdit)
        if slot.comma_at == slot.span.start and not cursor.quoted:
            item.text_edit.new_text = ", " + item.text_edit.new_text
        elif slot.comma_at is not None:
            item.additional_text_edits = [
                types.TextEdit(spot.positions.range(slot.comma_at, slot.comma_at), ",")
            ]
        yield item


def _json_keys(spot: Spot, cursor: Cursor, shape: Shape, slot: Slot) -> Items:
    # A key is written from just inside its opening quote, where clients start to filter.
    where = spot.positions.range(cursor.start, slot.span.end)

    def fitted(entry: str) -> str:
        entry = entry.removeprefix('"') if cursor.quoted else entry
        return entry + "," if slot.needs_comma else entry

    present = _other_keys(spot.file.document.text, cursor)
    for key, field in _missing_keys(shape, present).items():
        entry = f'"{snippets.escape(key)}"'
        if not cursor.has_colon:
            entry += f": {snippets.json_value(field)}"
        yield _key(shape, key, fitted(entry), where)
    if not cursor.has_colon:
        for snippet in snippets.json_hooks(shape, cursor.path, present):
            yield _snippet(snippet._replace(text=fitted(snippet.text)), where)


def _json_values(spot: Spot, cursor: Cursor, shape: Shape, slot: Slot) -> Items:
    text, typed = spot.file.document.text, _typed(spot, cursor)
    if (len(typed) - len(typed.rstrip("\\"))) % 2:
        return  # In the middle of an escape.
    offer = choices.for_value(spot.file, shape, cursor.path, typed)
    start, end = _replaced_by(spot, offer)
    head, tail = text[cursor.start : start], text[end : cursor.end]
    comma = "," if slot.needs_comma else ""
    for choice in offer.choices:
        inside = json.dumps(choice.text, ensure_ascii=False)[1:-1]
        if not cursor.quoted:
            written = f'"{head}{inside}"' if choice.is_string else choice.text
            item = _choice(choice, written + comma, spot.positions.range(*slot.span))
            item.filter_text = head + choice.text
            yield item
        elif choice.is_string and (cursor.quote_is_open or slot.needs_comma):
            yield _choice(choice, f'{inside}{tail}"{comma}', spot.positions.range(start, slot.span.end))
        elif choice.is_string:
            yield _choice(choice, inside, spot.positions.range(start, end))
    if not cursor.quoted:
        for snippet in snippets.json_hook_groups(cursor.path):
            yield _snippet(snippet._replace(text=snippet.text + comma), spot.positions.range(*slot.span))


def _typed(spot: Spot, cursor: Cursor) -> str:
    """The value up to the cursor."""
    return spot.file.document.text[max(cursor.start, spot.offset - 500) : spot.offset]


def _replaced_by(spot: Spot, offer: choices.Offer) -> Span:
    text, start = spot.file.document.text, spot.offset - offer.typed
    rest = _REST_OF_WORD.match(text, spot.offset)
    end = spot.offset + len(rest[0].rstrip(".:")) if rest else spot.offset
    if text.startswith("${", start) and text.startswith("}", end):
        end += 1  # The editor has closed the brace already.
    return Span(start, end)


def _other_keys(text: str, cursor: Cursor) -> set[str]:
    """Those of the mapping under the cursor, but for the one that is being changed."""
    mapping: Any = cursor.data
    for key in cursor.path:
        mapping = child(mapping, key)
    keys = set(as_dict(mapping))
    return keys - {text[cursor.start : cursor.end]} if cursor.has_colon else keys


def _missing_keys(shape: Shape, present: set[str]) -> dict[str, Shape]:
    return {key: field for key in shape.fields if key not in present and (field := member(shape, key))}


def _key(shape: Shape, key: str, written: str, where: types.Range) -> types.CompletionItem:
    item = _snippet(snippets.Snippet(key, written), where)
    item.kind = types.CompletionItemKind.Property
    item.documentation = _markdown(shape.fields[key].doc)
    item.sort_text = ("0" if key in shape.required else "1") + key
    return item


def _choice(choice: choices.Choice, written: str, where: types.Range) -> types.CompletionItem:
    return types.CompletionItem(
        choice.text,
        kind=choice.kind,
        detail=choice.detail or None,
        documentation=_markdown(choice.doc),
        text_edit=types.TextEdit(where, written),
    )


def _snippet(snippet: snippets.Snippet, where: types.Range) -> types.CompletionItem:
    return types.CompletionItem(
        snippet.label,
        kind=types.CompletionItemKind.Snippet,
        text_edit=types.TextEdit(where, snippet.text),
        insert_text_format=types.InsertTextFormat.Snippet,
    )


def _markdown(doc: str) -> types.MarkupContent | None:
    return types.MarkupContent(types.MarkupKind.Markdown, doc) if doc else None
