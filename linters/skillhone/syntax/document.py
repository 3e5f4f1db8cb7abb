"""A parsed file that remembers where each key and value stands."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from skillhone.base.search import contains

KeyPath = tuple[str | int, ...]

# Far above real use. Deeper input is refused, so that nothing downstream can overflow the stack.
MAX_DEPTH = 64


class Span(NamedTuple):
    """Character offsets into a document's text."""

    start: int
    end: int


class Place(NamedTuple):
    key: Span | None
    value: Span


class Fault(NamedTuple):
    """Why a document has no data."""

    cause: str  # "unreadable", "limit", "syntax", or for frontmatter "fence"
    message: str
    span: Span = Span(0, 0)


class Document:
    """JSON, YAML or Markdown with frontmatter. `text` never includes the BOM."""

    def __init__(self, path: str, text: str, syntax: str) -> None:
        self.path = path
        self.bom = text.startswith("\ufeff")
        self.text = text[1:] if self.bom else text
        self.syntax = syntax  # "json", "yaml" or "markdown"
        self.data: Any = None
        self.fault: Fault | None = None
        # What the author meant, when only comments or trailing commas break the JSON.
        self.salvaged: Any = None
        # Key paths that occur twice. The last value wins, and has the place.
        self.duplicates: list[KeyPath] = []
        # The YAML between the fences, and whether it took Claude Code's second, lenient attempt.
        self.frontmatter: Span | None = None
        self.rescued = False
        self.body_start = 0
        self.locate: Callable[[], dict[KeyPath, Place]] = dict

    @cached_property
    def places(self) -> dict[KeyPath, Place]:
        """Worked out on first use, since most files have no finding."""
        return self.locate()

    def has(self, *words: str) -> bool:
        """Whether any is in the text. It costs a tenth of `in` or a pattern, so rules ask this first."""
        text = encoded(self)
        for word in words:  # noqa: SIM110 - a generator would cost more than the search.
            if contains(text, word.encode()):
                return True
        return False

    @property
    def newline(self) -> str:
        return "\r\n" if self.text[: self.text.find("\n") + 1].endswith("\r\n") else "\n"

    def with_bom(self, text: str) -> str:
        """A new text for this file, as it is to be saved."""
        return "\ufeff" + text if self.bom else text

    def get(self, keys: KeyPath) -> Any:
        value = self.data
        for key in keys:
            try:
                value = value[key] if isinstance(value, dict | list) else None  # type: ignore[index]
            except (LookupError, TypeError):
                return None
        return value

    def span(self, keys: KeyPath) -> Span:
        """The value as written, quotes included."""
        return self._nearest(keys).value

    def key_span(self, keys: KeyPath) -> Span:
        place = self._nearest(keys)
        return place.key or place.value

    def source(self, keys: KeyPath) -> str:
        start, end = self.span(keys)
        return self.text[start:end]

    def find(self, keys: KeyPath, part: str) -> Span:
        """Where `part` stands inside a value, as a whole word if possible; else the whole value."""
        start, end = self.span(keys)
        found = [Span(at, at + len(part)) for at in islice(occurrences(self.text, part, start, end), 100)]
        for span in found:
            around = self.text[span.start - 1 : span.start] + self.text[span.end : span.end + 1]
            if not any(character.isalnum() or character in "_(" for character in around):
                return span
        return found[0] if found else Span(start, end)

    def pinpoint(self, keys: KeyPath) -> Span:
        """What to underline: a value that fits on a line, otherwise its key or its first line."""
        key, (start, end) = self._nearest(keys)
        line_end = self.text.find("\n", start, end)
        if line_end < 0 and start < end:
            return Span(start, end)
        return key or Span(start, start + len(self.text[start : max(start, line_end)].rstrip()))

    def _nearest(self, keys: KeyPath) -> Place:
        while keys and keys not in self.places:
            keys = keys[:-1]
        return self.places.get(keys) or Place(None, Span(0, 0))


@lru_cache(maxsize=8)
def encoded(document: Document) -> bytes:
    """The text in UTF-8. Rules take one file after another, so a copy of each would only fill memory."""
    return document.text.encode(errors="replace")


def occurrences(text: str, part: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    """Each offset of `part`. On long bodies this is several times quicker than a pattern."""
    while part and (start := text.find(part, start, end)) >= 0:
        yield start
        start += len(part)


def strings(document: Document, key: str) -> list[tuple[KeyPath, str]]:
    """The string under a top-level key, or each string of the list there."""
    value: Any = document.data.get(key) if isinstance(document.data, dict) else None
    if isinstance(value, list):
        return [((key, index), item) for index, item in enumerate(value) if isinstance(item, str)]
    return [((key,), value)] if isinstance(value, str) else []


def as_text(value: Any) -> str:
    """JavaScript's `String(value)`, which Claude Code applies to many fields."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return ",".join("" if item is None else as_text(item) for item in value)
    if isinstance(value, dict):
        return "[object Object]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "null" if value is None else str(value).lower()
