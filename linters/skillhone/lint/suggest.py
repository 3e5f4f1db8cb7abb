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
    return _nearest(word, tuple(islice(known, MAX_MATCHES)))


class Names:
    """For many look-ups among the same names."""

    def __init__(self, names: Iterable[str]) -> None:
        self._forms = {_plain(name): name for name in sorted(names, reverse=True)}
        # A slip leaves the first letter or the last as it is.
        self._by_end: dict[tuple[int, str], list[str]] = {}
        for form in filter(None, self._forms):
            for end in (0, -1):
                self._by_end.setdefault((end, form[end]), []).append(form)

    def nearest(self, word: str) -> str | None:
        plain = _plain(word)
        if plain in self._forms or not 2 < len(plain) < 200:
            return self._forms.get(plain)
        letters, allowed = set(plain), 1 if len(plain) < 9 else 2
        others = (other for end in (0, -1) for other in self._by_end.get((end, plain[end]), ()))
        alike = (
            other
            for other in others
            if abs(len(other) - len(plain)) <= allowed and len(letters.difference(other)) <= allowed
        )
        compared = set(islice(alike, _MAX_COMPARED))
        best = min(
            ((_distance(plain, other, allowed), self._forms[other]) for other in compared), default=None
        )
        return best[1] if best and best[0] <= allowed else None


_names = lru_cache(maxsize=32)(Names)


@lru_cache(maxsize=1024)  # A catalog repeats its slips in file after file.
def _nearest(word: str, known: tuple[str, ...]) -> str | None:
    return _names(known).nearest(word)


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
