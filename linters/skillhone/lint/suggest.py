"""Finds the name that a misspelt one was meant to be."""

import os
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from skillhone.base.limits import MAX_MATCHES

_MAX_COMPARED = 20  # Or a thousand slips among a thousand similar names would cost a million comparisons.


def same_word(one: str, other: str) -> bool:
    """Equal but for case and separators, so that there is no doubt about what was meant."""
    return _plain(one) == _plain(other)


def is_parked(key: str) -> bool:
    """JSON has no comments, so people switch a key off by writing `_hooks`, `hooks_` or `//hooks`."""
    return key.startswith(("_", "#", "/", "-", "!", "~", ";")) or key.endswith("_")


def near_miss(word: str, known: Iterable[str]) -> str | None:
    """The one known name that differs in case, separators or a slip of the hand."""
    return _nearest(word, tuple(islice(known, MAX_MATCHES))) if len(word) < 200 else None


@lru_cache(maxsize=1024)  # A catalog repeats its slips in file after file.
def _nearest(word: str, known: tuple[str, ...]) -> str | None:
    plain, forms = _plain(word), _plain_forms(known)
    if plain in forms:
        return forms[plain]
    letters = set(plain)
    allowed = 0 if len(plain) < 3 else 1 if len(plain) < 9 else 2
    alike = (
        (name, other)
        for other, name in forms.items()
        if abs(len(other) - len(plain)) <= allowed and len(letters.difference(other)) <= allowed
    )
    distances = ((_distance(plain, other, allowed), name) for name, other in islice(alike, _MAX_COMPARED))
    best = min(distances, default=None)
    return best[1] if best and best[0] <= allowed else None


@lru_cache(maxsize=32)
def _plain_forms(names: tuple[str, ...]) -> dict[str, str]:
    return {_plain(name): name for name in sorted(names, reverse=True)}


def _plain(word: str) -> str:
    return word.lower().replace("-", "").replace("_", "").replace(" ", "")


def _distance(one: str, other: str, limit: int) -> int:
    """Insertions, deletions, changes and swaps between two words, counted up to limit + 1."""
    if one == other:
        return 0
    if limit == 0:
        return 1
    at = len(os.path.commonprefix([one, other]))  # noqa: RUF071
    one, other = one[at:], other[at:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return 1 + min(_distance(a, b, limit - 1) for a, b in rests)
