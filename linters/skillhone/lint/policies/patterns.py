"""A policy's regular expressions. RE2 never backtracks, so no pattern can hang a run."""

import time
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import Any

from skillhone.syntax.document import Span, occurrences

# One pass takes time in proportion to the text and to the pattern's size. Each match may take another pass.
_MAX_PROGRAM_SIZE = 5000
_MAX_SECONDS = 2


class TooSlow(Exception):
    """Its argument is the pattern."""


def why_unusable(pattern: str, is_searched_for: bool) -> str | None:
    import re2

    try:
        size = _compiled(pattern).programsize
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        return f"is not valid in RE2, which has no look-around or back-references ({reason})"
    if size > _MAX_PROGRAM_SIZE:
        return "is too large. Use smaller counts in braces"
    return "matches empty text, and so every file" if is_searched_for and matches(pattern, "") else None


def matches(pattern: str, value: str) -> bool:
    return _compiled(pattern).fullmatch(_encodable(value)) is not None


def find(pattern: str, text: str) -> Iterator[Span]:
    """`^` and `$` match at each line, however it ends."""
    plain = _encodable(text).replace("\r\n", "\n")
    # Where in `plain` a carriage return was taken out.
    cuts = [offset - number for number, offset in enumerate(occurrences(text, "\r\n"))]
    deadline = time.process_time() + _MAX_SECONDS
    for found in _compiled(f"(?m){pattern}").finditer(plain):
        if time.process_time() > deadline:
            raise TooSlow(pattern)
        yield Span(*(offset + bisect_left(cuts, offset) for offset in found.span()))


@cache
def _compiled(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    return re2.compile(pattern, options)


def _encodable(text: str) -> str:
    """JSON can spell half of a character, which RE2 cannot take."""
    return text.encode(errors="replace").decode()
