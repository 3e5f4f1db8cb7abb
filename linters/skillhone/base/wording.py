"""Small pieces of messages."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from skillhone.base.redaction import LONGEST_SECRET, redact


def excerpt(text: str, length: int = 80) -> str:
    """The start of a text, on one line. Secrets are hidden first, since half of one is not recognised."""
    start = text[: length + LONGEST_SECRET]
    line = " ".join(redact(start).split())
    return line if len(line) <= length and start == text else line[: length - 1] + "…"


def code(value: Any) -> str:
    """A user's value in backticks, on one line and cut to a readable length."""
    text = excerpt(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), 60)
    return f"`{text}`" if text else '`""`'


def listed(values: Iterable[Any], joiner: str = "and", most: int = 8) -> str:
    """`a`, `b` and `c`; or the first few and a count of the rest."""
    return joined(list(values), joiner, most, code)


def joined(values: list[Any], joiner: str = "and", most: int = 8, word: Callable[[Any], str] = str) -> str:
    words = [word(value) for value in values[:most]]
    if len(values) > most:
        words.append(f"{len(values) - most} more")
    return f" {joiner} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def did_you_mean(name: str | None) -> str:
    return f" Did you mean {code(name)}?" if name else ""
