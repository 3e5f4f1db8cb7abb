"""Colour, on a terminal only."""

import os
import sys

_CODES = {"error": "1;31", "warning": "1;33", "info": "1;36", "good": "32", "bold": "1", "dim": "2"}


def paint(text: str, style: str) -> str:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m"
