"""Turns key paths and offsets into lines and columns."""

import itertools
from functools import cached_property

from skillhone.base.memo import remembered
from skillhone.lint.findings import Location
from skillhone.syntax.document import Document, KeyPath, Span


def locate(document: Document, at: KeyPath | Span) -> Location:
    """The empty key path stands for the whole file, and is shown on its first line."""
    lines = _lines_of(document)
    span = at if isinstance(at, Span) else document.pinpoint(at) if at else Span(0, len(lines.text_from(0)))
    return Location(document.path, span, *lines.position(span.start), *lines.position(span.end))


class Lines:
    """Lines end as in LSP: at LF, CRLF or CR, and not at U+2028 or a form feed."""

    def __init__(self, text: str) -> None:
        self._text = text
        # The same offsets, with one kind of line break.
        self._breaks = text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text
        self._offset, self._line = 0, 1

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, from 1. It counts on from the last answer, as findings come in order."""
        self._line += self._breaks.count("\n", self._offset, offset)
        self._line -= self._breaks.count("\n", offset, self._offset)
        self._offset = offset
        return self._line, offset - self._breaks.rfind("\n", 0, offset)

    def start_of(self, line: int) -> int:
        """The offset of a line; past the last one, the end of the text."""
        return min(self._starts[min(line, len(self._starts)) - 1], len(self._text))

    def text_of(self, line: int) -> str:
        return self.text_from(self.start_of(line))

    def text_from(self, offset: int) -> str:
        """Up to the end of the line."""
        end = self._breaks.find("\n", offset)
        return self._text[offset : end if end >= 0 else None].removesuffix("\r")

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *itertools.accumulate(len(line) + 1 for line in self._breaks.split("\n"))]


@remembered
def _lines_of(document: Document) -> Lines:
    return Lines(document.text)
