"""One cause gives one finding, however many places in a file show it."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import wraps
from itertools import islice, repeat
from typing import Any, TypeVar

from skillhone.base.limits import MAX_PLACES
from skillhone.claude.disk.components import File
from skillhone.lint.asides import softened
from skillhone.lint.findings import Fix, Problem, Related

Subject = TypeVar("Subject", bound=File)


def by_cause(
    check: Callable[[Subject, Any], Iterable[tuple[Hashable, Problem]]],
) -> Callable[[Subject, Any], Iterator[Problem]]:
    """For a rule that yields (cause, problem) pairs."""
    return wraps(check)(lambda file, config: one_for_each_cause(file, check(file, config)))


def by_cause_in_text(
    check: Callable[[Subject, Any], Iterable[tuple[Hashable, Problem]]],
) -> Callable[[Subject, Any], Iterator[Problem]]:
    """The same, for a rule about the names or paths that a text counts on. One in an aside is an info."""
    return by_cause(wraps(check)(lambda file, config: softened(file.document, check(file, config))))


def by_wording(
    check: Callable[[Subject, Any], Iterable[Problem]],
) -> Callable[[Subject, Any], Iterator[Problem]]:
    """The same, where messages that differ only in the names which they quote have one cause."""
    return by_cause(
        wraps(check)(lambda file, config: ((wording(found.message), found) for found in check(file, config)))
    )


def wording(message: str) -> str:
    return re.sub(r"`[^`]*+`", "", message)


def one_for_each_cause(file: File, problems: Iterable[tuple[Hashable, Problem]]) -> Iterator[Problem]:
    """Takes (cause, problem) pairs. The first of each cause stands for the others, and its fix mends all."""
    groups: dict[Hashable, list[Problem]] = {}
    for cause, problem in islice(problems, MAX_PLACES):
        # A fix must clear its whole finding, and a safe one may hold no guess.
        kind_of_fix = problem.fix and problem.fix.safe
        groups.setdefault((cause, problem.severity, kind_of_fix), []).append(problem)
    return map(_as_one, repeat(file), groups.values())


def _as_one(file: File, group: list[Problem]) -> Problem:
    first, *others = group
    if not others:
        return first
    return first._replace(
        message=f"{first.message} ({len(others):,} more like it in this file.)",
        fix=_joined([problem.fix for problem in group if problem.fix]),
        related=first.related + tuple(Related(file, other.at, "the same here") for other in others),
    )


def _joined(fixes: list[Fix]) -> Fix | None:
    if not fixes:
        return None
    title = fixes[0].title
    if any(fix.title != title for fix in fixes):
        title += ", and mend the others likewise"
    edits = dict.fromkeys(edit for fix in fixes for edit in fix.edits)
    return fixes[0]._replace(title=title, edits=tuple(edits))
