"""Small pieces of messages."""

import json
from collections.abc import Iterable
from typing import Any


def code(value: Any) -> str:
    """A user's value in backticks, on one line and cut to a readable length."""
    text = " ".join(value[:200].split()) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"`{text[:59]}…`" if len(text) > 60 else f"`{text}`" if text else '`""`'


def listed(values: Iterable[Any], joiner: str = "and", most: int = 8) -> str:
    """`a`, `b` and `c`; or the first few and a count of the rest."""
    every = list(values)
    words = [code(value) for value in every[:most]]
    if len(every) > most:
        words.append(f"{len(every) - most} more")
    return f" {joiner} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def did_you_mean(name: str | None) -> str:
    return f" Did you mean {code(name)}?" if name else ""
