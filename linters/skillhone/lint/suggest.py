"""Finds the name that a misspelt one was meant to be."""

from collections.abc import Iterable


def same_word(one: str, other: str) -> bool:
    """Equal but for case and separators, so that there is no doubt about what was meant."""
    return _plain(one) == _plain(other)


def near_miss(word: str, known: Iterable[str]) -> str | None:
    """The one known name that differs in case, separators or a slip of the hand."""
    plain = _plain(word)
    allowed = 0 if len(plain) < 3 else 1 if len(plain) < 9 else 2
    scored = sorted(
        (_distance(plain, other, allowed), name)
        for name in known
        if abs(len(other := _plain(name)) - len(plain)) <= allowed
    )
    return scored[0][1] if scored and scored[0][0] <= allowed and len(plain) < 200 else None


def _plain(word: str) -> str:
    return word.lower().replace("-", "").replace("_", "").replace(" ", "")


def _distance(one: str, other: str, limit: int) -> int:
    """Insertions, deletions, changes and swaps between two words, counted up to limit + 1."""
    if one == other:
        return 0
    if limit == 0:
        return 1
    at = next(
        (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
    )
    one, other = one[at:], other[at:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return 1 + min(_distance(a, b, limit - 1) for a, b in rests)
