"""Turns text in any script into the terms that the index compares."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

import snowballstemmer  # type: ignore[import-untyped]

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: no spaces between words, or endings glued onto them.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
)
# Listed because \W would also cut words at their vowel signs, as in Hindi.
_SEPARATORS = (
    r"\x00-/:-@\[-`{-\xbf\xd7\xf7\u060c\u061b\u061f\u0964\u0965\u2000-\u30ff"
    r"\ud800-\uf8ff\ufe00-\ufe6f\ufeff-\uffff\U0001f000-\U0001ffff"
)
_WORD = re.compile(rf"c\+\+|[cf]#|[^{_SEPARATORS}{_UNSPACED}]+")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_SEPARATORS_TO_SPACES = re.sub(rb"[^\w#+\x80-\xff]", b" ", bytes(range(256)))
_FOREIGN_STEM_LENGTH = 6

_FILLER_TEXT = """
    a about after all also am an and any are as at be been before being but by can could d did do does doing
    don for from had has have he help her here him his how i if in into is it its just ll m me more my need
    no not of on or our out please re s she should so some t than that the their them then there these they
    this those to too up us use used user users using ve very want wants was we were what when where which
    while who why will with would you your
"""
_FILLER = frozenset(_FILLER_TEXT.split())


def pieces(text: str) -> list[bytes]:
    """The text cut at ASCII's separators, which is quick. Pieces repeat, so each needs `words` only once."""
    return text.encode(errors="replace").translate(_SEPARATORS_TO_SPACES).lower().split()


def words(text: str) -> list[str]:
    """The words that carry meaning. In a script without spaces, each two characters count as a word."""
    text = unicodedata.normalize("NFKC", text).casefold()
    found = [word for word in _WORD.findall(text) if word not in _FILLER]
    for run in _UNSPACED_RUN.findall(text):
        found += (run[start : start + 2] for start in range(max(1, len(run) - 1)))
    return found


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """What the forms of a word have in common. Outside English, its first letters do well enough."""
    if not word.isascii():
        return word[:_FOREIGN_STEM_LENGTH]
    # A stemmer may not be shared between threads, and is cheap to make.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def marked(text: str, wanted: Iterable[str]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is a form of a wanted word."""
    stems = set(map(stem, wanted))
    spans = [found.span() for found in _WORD.finditer(text)]
    for run in _UNSPACED_RUN.finditer(text):
        spans += ((start, start + 2) for start in range(run.start(), run.end() - 1))
    hits = {
        at for start, end in spans if stem(text[start:end].casefold()) in stems for at in range(start, end)
    }
    return [
        ("".join(text[at] for at in run), hit) for hit, run in groupby(range(len(text)), hits.__contains__)
    ]
