"""Offsets into a text, to and from LSP positions in the encoding that the client chose."""

from lsprotocol import types

from skillhone.lint.positions import Lines

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    """`bom` says that the client's text has a byte order mark before `text`."""

    def __init__(self, text: str, encoding: str, bom: bool = False) -> None:
        self._text = text
        self._lines = Lines(text)
        self._codec, self._unit = _CODECS[encoding]
        self._bom = self._width("\ufeff") if bom else 0

    def position(self, offset: int) -> types.Position:
        line, column = self._lines.position(offset)
        width = self._width(self._text[offset - column + 1 : offset].rstrip("\r"))
        return types.Position(line - 1, width + self._bom if line == 1 else width)

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the text, means that end."""
        width = max(position.character - self._bom, 0) if position.line == 0 else position.character
        # A lone surrogate becomes one character, as it was. Half a character is dropped.
        line = self._lines.text_of(position.line + 1).encode(self._codec, "replace")
        before = line[: width * self._unit].decode(self._codec, "ignore")
        return self._lines.start_of(position.line + 1) + len(before)

    def _width(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit
