"""Text as Claude Code's JavaScript trims, measures, sorts and cleans it."""

import re
import unicodedata

SPACES = (
    " \t\n\v\f\r\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)

# The order of `localeCompare`: these marks, then digits, then letters without their accents.
_MARKS = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_COLLATION = {ord(mark): rank for rank, mark in enumerate(_MARKS)} | dict.fromkeys(range(0x300, 0x370))

_TERMINAL_CODE = r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]|\x1b\][^\x07\x1b]*+(?:\x07|\x1b\\)|\x1b(?:[0-~]|$)"
# Invisible characters stay where they shape an emoji, or the letters of a script that joins them.
_SHAPING = (
    r"(?<=[#*0-9])\ufe0f(?=\u20e3)|(?<=\U0001f3f4)[\U000e0061-\U000e007a]{5}\U000e007f"
    r"|(?<=[©®‼⁉™ℹ↔-↙↩↪⌚-⏺Ⓜ▪▫▶◀◻-➿⤴⤵⬅-⭕〰〽㊗㊙\U0001f000-\U0001faff])(?:\ufe0f\u200d?|\u200d)"
    r"|(?<=[\u0600-\u0dff])[\u200c\u200d]"
)
_INVISIBLE = (
    r"[\x00-\x1f\x7f-\x9f\xad\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2028-\u202e"
    r"\u2060-\u206f\u3164\ud800-\uf8ff\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U000e0000-\U0010ffff]"
)


def trim(text: str) -> str:
    return text.strip(SPACES)


def length(text: str) -> int:
    """UTF-16 units, of which most emoji take two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def head(text: str, units: int) -> str:
    """The first UTF-16 units. A character that is cut in two leaves a lone surrogate."""
    return text[:units].encode("utf-16-le", "surrogatepass")[: 2 * units].decode("utf-16-le", "surrogatepass")


def alphabetical(name: str) -> tuple[str, str]:
    """A sort key."""
    return unicodedata.normalize("NFD", name).casefold().translate(_COLLATION), name.swapcase()


def replace_invisible(text: str, filler: str) -> str:
    """Drop terminal codes, and put `filler` for each run of control and invisible characters."""
    if text.isascii() and text.isprintable():
        return text
    if "\x1b" in text or "\x9b" in text:
        text = re.sub(_TERMINAL_CODE, "", text)
    # The first check spares most characters the others.
    return re.sub(f"(?![ -~])(?:({_SHAPING})|{_INVISIBLE}+)", lambda found: found[1] or filler, text)
