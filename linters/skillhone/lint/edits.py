"""Builds span edits for JSON and YAML, so that a fix changes only what it names."""

import json
import re
from collections.abc import Iterable
from typing import Any

from skillhone.base.wording import code
from skillhone.lint.findings import Edit, Fix
from skillhone.lint.suggest import is_parked
from skillhone.syntax import yaml_text
from skillhone.syntax.document import Document, KeyPath, Span


def literal(document: Document, value: Any) -> str:
    """The value on one line, in the document's syntax."""
    simple = isinstance(value, str) and re.fullmatch(r"[\w./][\w./:-]*+(?<!:)", value)
    if simple and document.syntax != "json" and yaml_text.load(value)[0] == value:
        return str(value)
    return json.dumps(value, ensure_ascii=False)


def set_value(
    document: Document, keys: KeyPath, value: Any, title: str = "", *, safe: bool = False
) -> Fix | None:
    """None where the value is not written out here, as under a YAML alias, or a comment would be lost."""
    if keys not in document.places:
        return None
    title, source = title or f"Write {code(value)}", document.source(keys).rstrip(" \t\r\n")
    start = document.span(keys).start
    end = start + len(source)
    if document.syntax != "json" and "\n" in source:
        if block := _refilled_block(source, value, document.newline):
            return Fix(title, (Edit(Span(start, end), block),), safe)
        if not source.startswith(("'", '"')) and re.search(r"\s#", source):
            return None
    key = document.places[keys].key
    if key and document.syntax != "json" and document.text[key.end : start].strip() == ":":
        start = key.end + 1  # A list may start at its key's own indent, where a scalar may not.
    space = " " if document.syntax != "json" and document.text[start - 1] == ":" else ""
    return Fix(title, (Edit(Span(start, end), space + literal(document, value)),), safe)


def _refilled_block(source: str, value: Any, newline: str) -> str | None:
    """A YAML `|` or `>` block with its header line as it is, and this text below it."""
    found = re.match(r"([|>][^\n]*\n)\s*?([ ]*)\S", source)
    if not found or not isinstance(value, str):
        return None
    header, indent = found.groups()
    text = value.rstrip("\n")
    block = header + newline.join(indent + line if line else "" for line in text.split("\n"))
    return block if yaml_text.load(f"key: {block}")[0] == {"key": text} else None


def rename_key(document: Document, keys: KeyPath, name: str, *, safe: bool = False) -> Fix | None:
    """None where that key is taken already, or this one is parked."""
    if keys not in document.places or (*keys[:-1], name) in document.places or is_parked(str(keys[-1])):
        return None
    return Fix(f"Rename to `{name}`", (Edit(document.key_span(keys), literal(document, name)),), safe)


def replace_in_value(
    document: Document, keys: KeyPath, old: str, new: str, title: str = "", *, safe: bool = False
) -> Fix | None:
    """Change part of a string. The whole string is written anew if quoting could be affected."""
    value = document.get(keys)
    if keys not in document.places or not isinstance(value, str) or old not in value:
        return None
    title, span = title or f"Write {code(new)}", document.find(keys, old)
    harmless = re.fullmatch(r"[\w./(][\w ./(),*-]*", new) and not re.search(r"[\"'\\]", old)
    if harmless and document.text[span.start : span.end] == old:
        return Fix(title, (Edit(span, new),), safe)
    return set_value(document, keys, value.replace(old, new, 1), title, safe=safe)


def replace_text(span: Span, text: str, title: str = "", *, safe: bool = False) -> Fix:
    return Fix(title or f"Write {code(text)}", (Edit(span, text),), safe)


def apply(text: str, edits: Iterable[Edit]) -> str:
    """An edit that starts inside an earlier one is left out."""
    parts, done = [], 0
    for (start, end), new in sorted(edits):
        if start >= done:
            parts += [text[done:start], new]
            done = end
    return "".join([*parts, text[done:]])
