"""Colour, on a terminal only."""

import os
import re
import sys

_CODES = {"error": "1;31", "warning": "1;33", "info": "1;36", "good": "32", "bold": "1", "dim": "2"}


def paint(text: str, style: str) -> str:
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if _wants_colour() else text


def plain(text: str) -> str:
    """Without what `paint` added."""
    return re.sub(r"\x1b\[[\d;]+m", "", text)


def _wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
