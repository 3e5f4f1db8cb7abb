"""Offsets into a text, to and from LSP positions in the encoding that the client chose."""

import re
from bisect import bisect_right

from lsprotocol import types

# Not `str.splitlines`: editors do not break lines at U+2028, U+0085 or a form feed.
_LINE_BREAK = re.compile(r"\r\n?|\n")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    def __init__(self, text: str, encoding: str) -> None:
        self.text = text
        self._codec, self._unit = _CODECS[encoding]
        self._starts = [0, *(match.end() for match in _LINE_BREAK.finditer(text))]

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        before = self.text[self._starts[line] : offset].rstrip("\r")
        return types.Position(line, len(before.encode(self._codec, "surrogatepass")) // self._unit)

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the text, means that end."""
        if position.line >= len(self._starts):
            return len(self.text)
        start = self._starts[position.line]
        end = _LINE_BREAK.search(self.text, start)
        line = self.text[start : end.start() if end else None]
        # A lone surrogate becomes one character, as it was. Half a character is dropped.
        before = line.encode(self._codec, "replace")[: position.character * self._unit]
        return start + len(before.decode(self._codec, "ignore"))
