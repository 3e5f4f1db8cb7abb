"""Findings in one file that differ only in the names which they quote come from one habit."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import Any

from skillhone.claude.disk.components import File
from skillhone.lint.causes import by_cause
from skillhone.lint.findings import Problem


def by_habit(check: Callable[[File, Any], Iterable[Problem]]) -> Callable[[File, Any], Iterator[Problem]]:
    """`by_cause`, where the wording tells the cause."""

    @wraps(check)
    def with_causes(file: File, config: Any) -> Iterator[tuple[str, Problem]]:
        return ((wording(problem.message), problem) for problem in check(file, config))

    return by_cause(with_causes)


def wording(message: str) -> str:
    return re.sub(r"`[^`]*+`", "", message)
