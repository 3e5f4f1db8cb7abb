"""Finds the rivals and queries that have the most words in common with a skill."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeVar

from skillhone.claude.disk.components import Component
from skillhone.claude.setup.session import Setup, line_of, rivals

T = TypeVar("T")

_RIVALS = 15


def entry_of(subject: Component) -> str:
    return Setup.of(subject).listing().entry(subject)


def nearest_first(text: str, candidates: Iterable[T], text_of: Callable[[T], str]) -> list[T]:
    own = _words(text)

    def likeness(candidate: T) -> float:
        words = _words(text_of(candidate))
        return len(own & words) / (len(own | words) or 1)

    return sorted(candidates, key=likeness, reverse=True)


def rival_lines(subject: Component) -> list[str]:
    """The listing's lines for its nearest rivals."""
    others = (other for scope in rivals(subject.scope) for other in scope.components if other is not subject)
    return nearest_first(entry_of(subject), filter(None, map(line_of, others)), str)[:_RIVALS]


@lru_cache(maxsize=10_000)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w{4,}", text.lower()))
