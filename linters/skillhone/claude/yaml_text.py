"""YAML 1.2 with positions, built from libyaml's events.

Events rather than nodes, because libyaml composes recursively and crashes on deep nesting.
"""

import re
from collections.abc import Callable
from typing import Any

import yaml

from skillhone.claude.document import MAX_DEPTH, Document, Fault, KeyPath, Place, Span, as_text

# Counted with aliases expanded, which is what stops an alias bomb.
MAX_VALUES = 50_000
_MAX_ALIASED_CHARACTERS = 5_000_000

_WORDS = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
_NUMBER = r"[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?|0x[0-9a-fA-F]++|0o[0-7]++"

# libyaml reads YAML 1.1, which breaks lines at these or refuses them. It gets private-use twins instead.
_AWKWARD = [*range(1, 9), 11, 12, *range(14, 32), *range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF]
_HIDE = {code: 0x100000 + index for index, code in enumerate(_AWKWARD)}
_REVEAL = {twin: code for code, twin in _HIDE.items()}


class _Refused(Exception):
    def __init__(self, cause: str, message: str, event: Any) -> None:
        self.fault = Fault(cause, message, Span(event.start_mark.index, event.end_mark.index))


def parse_yaml(path: str, text: str) -> Document:
    document = Document(path, text, "yaml")
    load_into(document, document.text, lambda offset: offset)
    return document


def load(source: str) -> tuple[Any, Fault | None]:
    """The data of a piece of YAML, or why there is none."""
    document = parse_yaml("", source)
    return document.data, document.fault


def load_into(document: Document, source: str, to_offset: Callable[[int], int]) -> None:
    """Set the document's data or its fault. `to_offset` maps offsets in `source` to its text."""
    try:
        builder = _Builder(source)
        document.data = builder.document()
    except _Refused as refused:
        fault = refused.fault
    except yaml.MarkedYAMLError as error:
        at = error.problem_mark.index if error.problem_mark else 0
        fault = Fault("syntax", error.problem or "invalid YAML", Span(at, at + 1))
    except (yaml.YAMLError, UnicodeError):
        fault = Fault("syntax", "it holds a character that YAML does not allow")
    else:
        document.fault = None
        document.duplicates = builder.duplicates
        document.locate = lambda: builder.places(to_offset)
        return
    start, end = (min(to_offset(offset), len(document.text)) for offset in fault.span)
    document.fault = fault._replace(span=Span(start, end))


class _Builder:
    def __init__(self, source: str) -> None:
        self.hidden = not source.replace("\n", "").isprintable()
        self.next: Callable[[], Any] = yaml.CBaseLoader(
            source.translate(_HIDE) if self.hidden else source
        ).get_event
        self.duplicates: list[KeyPath] = []
        # For each key path: the event of its key, and the first and last events of its value.
        self.events: dict[KeyPath, tuple[Any, Any, Any]] = {}
        self.last: Any = None
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.values = self.characters = 0

    def document(self) -> Any:
        self.next()
        if type(self.next()) is yaml.StreamEndEvent:
            return None
        data = self.value(self.next(), (), None)
        self.next()
        if type(event := self.next()) is not yaml.StreamEndEvent:
            raise _Refused("syntax", "it holds more than one YAML document", event)
        del self.next  # Frees libyaml's buffers, as the builder is kept for its positions.
        return data

    def places(self, to_offset: Callable[[int], int]) -> dict[KeyPath, Place]:
        def span(first: Any, last: Any) -> Span:
            return Span(to_offset(first.start_mark.index), to_offset(last.end_mark.index))

        return {
            keys: Place(key and span(key, key), span(first, last))
            for keys, (key, first, last) in self.events.items()
        }

    def value(self, event: Any, keys: KeyPath, key_event: Any) -> Any:
        kind = type(event)
        values, characters = self.values, self.characters
        self.values += 1
        self.last = event
        if self.values > MAX_VALUES or self.characters > _MAX_ALIASED_CHARACTERS:
            raise _Refused("limit", f"it holds more than {MAX_VALUES:,} values, aliases counted", event)
        if kind is yaml.ScalarEvent:
            value = self.scalar(event)
        elif kind is yaml.AliasEvent:
            value = self.alias(event, keys)
        elif len(keys) >= MAX_DEPTH:
            raise _Refused("limit", f"it is nested more than {MAX_DEPTH} levels deep", event)
        else:
            value = (
                self.mapping(event, keys) if kind is yaml.MappingStartEvent else self.sequence(event, keys)
            )
        if event.anchor and kind is not yaml.AliasEvent:
            self.anchors[event.anchor] = (value, self.values - values, self.characters - characters)
        self.events[keys] = (key_event, event, self.last)
        return value

    def scalar(self, event: Any) -> Any:
        text = event.value.translate(_REVEAL) if self.hidden else event.value
        self.characters += len(text)
        if event.style or event.tag in ("!", "tag:yaml.org,2002:str"):
            return text
        if text in _WORDS:
            return _WORDS[text]
        if text[0] in "0123456789+-." and len(text) < 300 and re.fullmatch(_NUMBER, text):
            if text[:2] in ("0x", "0o"):
                return int(text, 0)
            return int(text) if text.lstrip("+-").isdigit() else float(text)
        return text

    def alias(self, event: Any, keys: KeyPath) -> Any:
        if event.anchor not in self.anchors:
            raise _Refused("syntax", f"`*{event.anchor}` names no anchor", event)
        value, values, characters = self.anchors[event.anchor]
        self.values += values
        self.characters += characters
        if len(keys) + _depth(value) > MAX_DEPTH:
            raise _Refused("limit", f"it is nested more than {MAX_DEPTH} levels deep", event)
        return value

    def sequence(self, start: Any, keys: KeyPath) -> list[Any]:
        items: list[Any] = []
        while type(event := self.next()) is not yaml.SequenceEndEvent:
            items.append(self.value(event, (*keys, len(items)), None))
        if start.flow_style:
            self.last = event
        return items

    def mapping(self, start: Any, keys: KeyPath) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        while type(event := self.next()) is not yaml.MappingEndEvent:
            simple = type(event) is yaml.ScalarEvent and not self.hidden
            key = event.value if simple else as_text(self.value(event, (*keys, -1), None))
            value = self.value(self.next(), (*keys, key), event)
            if key == "<<" and isinstance(value, dict | list):
                for part in value if isinstance(value, list) else [value]:
                    merged = {**part, **merged} if isinstance(part, dict) else merged
                continue
            if key in own:
                self.duplicates.append((*keys, key))
            own[key] = value
        self.events.pop((*keys, -1), None)
        if start.flow_style:
            self.last = event
        return {**merged, **own} if merged else own


def _depth(value: Any) -> int:
    if isinstance(value, dict | list):
        return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
    return 0
