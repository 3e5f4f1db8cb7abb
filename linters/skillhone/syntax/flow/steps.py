"""The record of a script's steps, each with the conditions under which it is taken."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, Self

from skillhone.syntax.document import Span
from skillhone.syntax.flow.values import UNKNOWN, Input, as_text, either, is_literal, options_of

# Functions are read anew at each call, so the work needs a bound of its own.
_MOST_WORK = 600_000  # In characters of code.
_TIMES_OVER = 60
_MOST_STEPS = 1_000
_MOST_GUARDS = 300

DEVICES = ("/dev/stdin", "/dev/stdout", "/dev/stderr")

# What a branch depends on.
MATCH = "match"  # What the input holds.
CHECK = "check"  # Whether the script can work at all: an error was caught, or something is absent.
MODE = "mode"  # A setting, an argument, or anything else that tells who is calling.
ATTEMPT = "attempt"  # Nothing: it is the body of a `try`, or a callback.
OTHER = "other"


class Step(NamedTuple):
    # "stdout" and "stderr" have text, and "exit" a status or None. "stdin" reads all of stdin, and "line"
    # a line of it. "field" has the keys of a field in it, and "argument" is the use of one that was not
    # given. "program" reads stdin from a program that was itself read from there. "device" opens a stream
    # by its path, and "terminal" opens /dev/tty. "relative" holds the input's path against a relative one.
    kind: str
    value: Any
    spans: tuple[Span, ...]  # The calls that lead to it, and then its own place.
    # A step is certain to be taken with another if its guards are among the other's.
    guards: frozenset[int]
    branches: tuple[str, ...]  # Those around it, outermost first.
    is_filtered: bool  # Whether it is taken only for some input.


class CannotFollow(Exception):
    """The script is too large to follow to its end, or turns its own stdout elsewhere."""


class Flow:
    def __init__(self, *, is_complete: bool = True) -> None:
        self.steps: list[Step] = []
        self.acts = False  # Whether it may do more than read and print.
        self.is_complete = is_complete
        self.settings: set[str] = set()  # The environment variables that it reads.
        self.tools: dict[str, Span] = {}  # The names that it compares `tool_name` with.
        self.spans: tuple[Span, ...] = ()
        self.guards: frozenset[int] = frozenset()
        self.branches: tuple[str, ...] = ()
        self._added_fields: set[tuple[str, ...]] = set()
        self._is_filtered = False
        self._returned: set[int] = set()
        self._texts: set[str] = set()
        self._allowed = self._work = 0
        self._numbers = count()
        self._open: list[int] = []  # The guard of each of `branches`.

    @contextmanager
    def bounded(self) -> Iterator[None]:
        """Keep the steps so far, if the script proves too much."""
        try:
            yield
        except (CannotFollow, RecursionError):
            self.is_complete = False

    def allow_for(self, text: str) -> None:
        if text not in self._texts:
            self._texts.add(text)
            self._allowed = min(_MOST_WORK, self._allowed + _TIMES_OVER * len(text))

    def work(self, characters: int) -> None:
        """Call this before following code that may have been followed already."""
        self._work += characters
        if self._work > self._allowed:
            raise CannotFollow

    def add(self, kind: str, value: Any, span: Span) -> None:
        if len(self.steps) > _MOST_STEPS:
            raise CannotFollow
        is_filtered = self._is_filtered or MATCH in self.branches
        self.steps.append(Step(kind, value, (*self.spans, span), self.guards, self.branches, is_filtered))

    def print(self, stream: str, value: Any, span: Span) -> None:
        options = options_of(value)
        if len(options) == 1:
            self.add(stream, as_text(value), span)
            return
        for option in options:
            with self.branch(OTHER):
                self.add(stream, as_text(option), span)

    def field(self, holder: Input, key: str, span: Span) -> Input:
        keys = (*holder.keys, key)
        if self._added_fields.isdisjoint(((), keys[:1], keys[:2])):
            self.add("field", keys, span)
        return Input(keys)

    def add_field(self, holder: Input, key: Any = UNKNOWN) -> None:
        """The script puts a field into its input itself. With an unknown key, that may be any field."""
        self._added_fields.add((*holder.keys, key) if is_literal(key) else holder.keys)

    def compare(self, operands: list[Any], span: Span) -> None:
        if Input(("tool_name",)) in operands:
            for operand in operands:
                for name in operand if isinstance(operand, list) else [operand]:
                    if isinstance(name, str) and name.isidentifier():
                        self.tools.setdefault(name, span)
        self.compare_path(operands, span)

    def compare_path(self, operands: list[Any], span: Span) -> None:
        """Note it if the input's path is held against relative ones alone, from their start."""
        if Input(("tool_input", "file_path")) not in operands or "=~" in operands:
            return
        texts = [as_text(operand) for operand in operands if not isinstance(operand, Input)]
        relative = [text for text in texts if re.match(r"[\w.][\w.-]*+/", text)]
        if relative and all(re.match(r"[\w.=!\]]|\*?$", text) for text in texts):
            self.add("relative", relative[0], span)

    def exit(self, status: Any, span: Span) -> None:
        self.add("exit", status if isinstance(status, int) else None, span)
        self.may_end()

    def may_end(self) -> int:
        """What follows is no longer certain to follow."""
        if len(self.guards) > _MOST_GUARDS:
            raise CannotFollow
        self._is_filtered |= MATCH in self.branches
        self.guards |= {guard := next(self._numbers)}
        return guard

    def leave(self) -> None:
        """Like `may_end`, but only up to the end of the function."""
        self._returned.add(self.may_end())

    @property
    def has_just_printed(self) -> bool:
        return bool(self.branches and self.steps and self.steps[-1].guards == self.guards)

    def unknown_call(self) -> None:
        """After printing, a branch often ends the script through a function from elsewhere."""
        if self.has_just_printed:
            self.may_end()

    def branch(self, kind: str) -> Self:
        """It lasts until `end_branch`, or through a `with` statement."""
        if len(self._open) > _MOST_GUARDS:
            raise CannotFollow
        self._open.append(guard := next(self._numbers))
        self.guards, self.branches = self.guards | {guard}, (*self.branches, kind)
        return self

    def end_branch(self) -> None:
        self.guards, self.branches = self.guards - {self._open.pop()}, self.branches[:-1]

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        self.end_branch()

    @contextmanager
    def call(self, span: Span) -> Iterator[None]:
        outer = (self.spans, self._returned)
        self.spans, self._returned = (*self.spans, span), set()
        yield
        self.guards -= self._returned
        self.spans, self._returned = outer

    def of_kind(self, *kinds: str) -> list[Step]:
        return [step for step in self.steps if step.kind in kinds]

    @cached_property
    def paths(self) -> list["Path"]:
        """For each branch, the prints that are certain to go with it, and how the script then ends."""
        steps = self.of_kind("stdout", "stderr", "exit")
        last_failure = max(
            (at for at, step in enumerate(steps) if step.kind == "exit" and step.value != 0), default=-1
        )
        paths = []
        for guards, last in {step.guards: at for at, step in enumerate(steps)}.items():
            taken = [step for step in steps if step.guards <= guards]
            end = next((step for step in taken if step.kind == "exit"), None)
            if not end:
                paths.append(Path(taken, 0 if self.is_complete and last > last_failure else None, None))
            elif taken.index(end) >= taken.index(steps[last]):  # Or else this branch is never reached.
                paths.append(Path(taken[: taken.index(end)], end.value, end))
        return paths


class Path(NamedTuple):
    prints: list[Step]
    status: int | None
    exit: Step | None


class Variables:
    """Each keeps the values that it was given, since one from a branch may not have replaced the last."""

    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self.given: dict[str, list[tuple[frozenset[int], Any]]] = {}
        self.changes = 0

    def __setitem__(self, name: str, value: Any) -> None:
        self.changes += 1
        self.given.setdefault(name, []).append((self._flow.guards, value))

    def __getitem__(self, name: str) -> Any:
        given, now = self.given[name], self._flow.guards
        first = len(given) - 1
        while first and len(given) - first < 64 and not given[first][0] <= now:
            first -= 1
        if first == len(given) - 1:
            return given[first][1]
        return either([value for _, value in reversed(given[first:])])

    def doubt(self, name: str) -> None:
        """A condition that could not be worked out may rule out a known value in its branch."""
        if name in self.given and is_literal(self[name]):
            self[name] = UNKNOWN
