"""YAML 1.2 with positions, built from libyaml's events.

Events rather than nodes, because libyaml composes recursively and crashes on deep nesting. libyaml reads
YAML 1.1 and Claude Code's parser 1.2: `mend` gets libyaml past what only 1.2 allows, and `check_layout`
refuses what only libyaml allows.
"""

import re
from collections.abc import Callable
from typing import Any

import yaml
from yaml._yaml import CParser

from skillhone.base.limits import MAX_TEXT
from skillhone.base.redaction import remember
from skillhone.syntax.document import MAX_DEPTH, Document, Fault, KeyPath, Place, Span, as_text
from skillhone.syntax.libyaml_gaps import HIDE, REVEAL, mend
from skillhone.syntax.schema import as_dict

# Counted with aliases expanded, which is what stops an alias bomb.
MAX_VALUES = 20_000
_MAX_ALIASED_CHARACTERS = 5_000_000
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"

_WORDS = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
_NUMBER = r"[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?|0x[0-9a-fA-F]++|0o[0-7]++"


class _Refused(Exception):
    def __init__(self, cause: str, message: str, at: Any) -> None:
        """`at` is an event or an offset."""
        span = Span(at, at + 1) if isinstance(at, int) else Span(at.start_mark.index, at.end_mark.index)
        self.fault = Fault(cause, message, span)


def parse_yaml(path: str, text: str) -> Document:
    document = Document(path, text, "yaml")
    load_into(document, document.text, lambda offset: offset)
    return document


def load(source: str) -> tuple[Any, Fault | None]:
    """The data of a piece of YAML, or why there is none."""
    document = parse_yaml("", source)
    return document.data, document.fault


def load_into(
    document: Document, source: str, to_offset: Callable[[int], int], split_crlf: bool = False
) -> None:
    """Set the document's data or its fault. `to_offset` maps offsets in `source` to its text.

    With `split_crlf`, a CRLF between quotes stays a line break instead of folding, as in Claude Code.
    """
    remember(source)
    try:
        builder, document.data = _build(source, split_crlf)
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


def _build(source: str, split_crlf: bool) -> tuple["_Builder", Any]:
    hidden = not source.replace("\n", "").isprintable()
    source = source.translate(HIDE) if hidden else source
    reread = 0
    while True:
        try:
            builder = _Builder(source, hidden, split_crlf)
            return builder, builder.document()
        except yaml.scanner.ScannerError as error:
            if "depth" in (error.problem or ""):
                raise _Refused(
                    "limit", _TOO_DEEP, error.problem_mark.index if error.problem_mark else 0
                ) from None
            reread += len(source)
            mended = mend(source, error)
            if mended == source or reread > MAX_TEXT:
                raise
            source, hidden = mended, True


class _Builder:
    def __init__(self, source: str, hidden: bool, split_crlf: bool) -> None:
        self.source = source
        self.hidden = hidden
        self.split_crlf = split_crlf
        self.next: Callable[[], Any] = CParser(source).get_event
        # The column of the keys or dashes around the current value. None inside brackets.
        self.indent: int | None = -1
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
        if self.values > MAX_VALUES:
            raise _Refused("limit", f"it holds more than {MAX_VALUES:,} values, aliases counted", event)
        if self.characters > _MAX_ALIASED_CHARACTERS:
            raise _Refused("limit", f"its aliases expand past {_MAX_ALIASED_CHARACTERS:,} characters", event)
        if kind is yaml.ScalarEvent:
            value = self.scalar(event)
        elif kind is yaml.AliasEvent:
            value = self.alias(event, keys)
        elif len(keys) >= MAX_DEPTH:
            raise _Refused("limit", _TOO_DEEP, event)
        else:
            value = self.collection(event, keys)
        if event.anchor and kind is not yaml.AliasEvent:
            self.anchors[event.anchor] = (value, self.values - values, self.characters - characters)
        self.events[keys] = (key_event, event, self.last)
        return value

    def scalar(self, event: Any) -> Any:
        text = event.value
        if event.style in ("'", '"'):
            written = self.check_layout(event, event)
            if "\r" in written and self.split_crlf:
                text = yaml.load(re.sub(r"\r\n((?:[ \t]*+\r\n)*+)", r"\n\n\1", written), yaml.CBaseLoader)
        text = text.translate(REVEAL) if self.hidden else text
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
            raise _Refused("limit", _TOO_DEEP, event)
        return value

    def collection(self, start: Any, keys: KeyPath) -> Any:
        outer = self.indent
        self.indent = None if start.flow_style else start.end_mark.column
        if type(start) is yaml.MappingStartEvent:
            value: Any = self.mapping(start, keys)
        else:
            # Where the dashes stand in the column of their key, the event ends after the first one.
            if self.indent and self.source[start.end_mark.index - 1] == "-":
                self.indent -= 1
            value = self.sequence(start, keys)
        self.indent = outer
        if start.flow_style:
            self.check_layout(start, self.last)
        return value

    def check_layout(self, first: Any, last: Any) -> str:
        """The source of a value in quotes or brackets, whose later lines must be indented."""
        start, end = first.start_mark.index, last.end_mark.index
        if self.source.startswith("#", end):
            raise _Refused("syntax", "a comment needs a space before its `#`", end)
        written = self.source[start:end]
        if "\n" in written and self.indent is not None and self.indent >= 0:
            exempt = "" if type(first) is yaml.ScalarEvent else r"#\]}"
            if line := re.search(rf"\n(?! {{{self.indent + 1}}})[ \t]*+[^\r\n{exempt}]", written):
                raise _Refused(
                    "syntax", "a line that continues a value must be indented", start + line.end() - 1
                )
        return written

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
                    for name, member in as_dict(part).items():
                        merged.setdefault(name, member)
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
