"""Turns key paths and offsets into lines and columns."""

import bisect
import re
from functools import lru_cache

from skillhone.claude.document import Document, KeyPath, Span
from skillhone.lint.findings import Location

# As in LSP. U+2028 and form feeds do not end a line.
_LINE_BREAK = re.compile(r"\r\n?|\n")


def locate(document: Document, at: KeyPath | Span) -> Location:
    """The empty key path stands for the whole file, and is shown on its first line."""
    lines = _lines_of(document)
    span = at if isinstance(at, Span) else document.pinpoint(at) if at else Span(0, len(lines.text_of(1)))
    return Location(document.path, span, *lines.position(span.start), *lines.position(span.end))


def source_line(document: Document, line: int) -> str:
    return _lines_of(document).text_of(line)


class Lines:
    """Indexes a text only as far as it is asked, since most findings are near the top."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts = [0]
        self._breaks = _LINE_BREAK.finditer(text)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, from 1."""
        while self._starts[-1] <= offset and self._advance():
            pass
        line = bisect.bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def start_of(self, line: int) -> int:
        """The offset of a line; past the last one, the end of the text."""
        while len(self._starts) < line and self._advance():
            pass
        return self._starts[line - 1] if line <= len(self._starts) else len(self._text)

    def text_of(self, line: int) -> str:
        return self._text[self.start_of(line) : self.start_of(line + 1)].rstrip("\r\n")

    def _advance(self) -> bool:
        found = next(self._breaks, None)
        if found:
            self._starts.append(found.end())
        return found is not None


@lru_cache(maxsize=8)
def _lines_of(document: Document) -> Lines:
    return Lines(document.text)
