"""A Bash call as Claude Code takes it apart: its simple commands, and the spellings that rules see."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillhone.claude.known.commands import HARMLESS_VARIABLES, WRAPPERS
from skillhone.syntax import shell
from skillhone.syntax.shell import Word

_QUOTED = re.compile(r"""(?s)\\.|'[^']*+'|"(?:[^"\\]|\\.)*+\"""")


class Redirect(NamedTuple):
    operator: str
    target: Word


class Part:
    """One simple command."""

    def __init__(self, command: shell.Command, source: str) -> None:
        self.command, self.source = command, source
        self.words = command.words
        self.text = self._written([*command.assignments, *self.words])  # Without its redirects.
        # The command, then what each wrapper runs. Allow rules see the first `_harmless` of them.
        self.layers = [self.words]
        self.changes_environment = not all(map(self._is_harmless, command.assignments))
        self._harmless = 0 if self.changes_environment else 1
        while inner := _wrapped(self.layers[-1]):
            outer = self.layers[-1]
            own = " ".join(word.value for word in outer[1 : len(outer) - len(inner)])
            wrapper = WRAPPERS.get(outer[0].value)
            is_harmless = wrapper and wrapper.harmless is not None and re.fullmatch(wrapper.harmless, own)
            if is_harmless and self._harmless == len(self.layers):
                self._harmless += 1
            self.layers.append(inner)
        operators = (operator.lstrip("0123456789") for operator in command.operators)
        self.redirects = list(map(Redirect, operators, command.redirects))

    @property
    def core(self) -> list[Word]:
        """The words behind the harmless wrappers."""
        return self.layers[max(self._harmless - 1, 0)]

    def raw(self, word: Word) -> str:
        return self.source[word.start : word.end] or word.value

    def unquoted(self, word: Word) -> str:
        """The characters of a word that stand outside quotes."""
        return _QUOTED.sub("_", self.raw(word))

    def has_glob(self, word: Word) -> bool:
        return not {"*", "?", "["}.isdisjoint(self.unquoted(word))

    def allow_spellings(self) -> list[str]:
        spellings = [self.text]
        for words in self.layers[: self._harmless]:
            if words:
                spellings.append(f"{words[0].value} {self._written(words[1:])}".rstrip())
        return spellings

    def deny_spellings(self, *, by_any_path: bool = True) -> Iterator[str]:
        yield self.text
        for words in self.layers:
            if words:
                # Outside quotes, an expansion may come to nothing.
                values = [word.value for word in words[1:] if word.value and self.raw(word)[0] not in "$`"]
                yield self._written(words)
                yield " ".join([words[0].value, *values])
                if by_any_path:
                    yield " ".join([words[0].value.rpartition("/")[2].removesuffix(".exe"), *values])

    def _written(self, words: Sequence[Word]) -> str:
        return " ".join(map(self.raw, words))

    def _is_harmless(self, assignment: Word) -> bool:
        name, _, value = self.raw(assignment).partition("=")
        return name in HARMLESS_VARIABLES and bool(re.fullmatch(r"[\w./:-]+", value))


class CommandLine:
    def __init__(self, text: str) -> None:
        self.text = text.strip()
        script = shell.parse(self.text)
        self.fault = script.fault
        self.parts = [Part(command, self.text) for command in script.commands]

    def pipelines(self) -> Iterator[str]:
        """A deny or ask rule may also match the call as a whole, if that is one command or one pipeline."""
        top = [part for part in self.parts if not part.command.inside]
        if len(top) == 1 and "#" not in self.text:
            yield self.text
        elif all(part.command.after == "|" for part in top[:-1]):
            yield " | ".join(part.text for part in top)


def _wrapped(words: list[Word]) -> list[Word]:
    """The command that a wrapper runs; nothing if the words start with no wrapper."""
    name = words[0].value.rpartition("/")[2] if words else ""
    if not (wrapper := WRAPPERS.get(name)):
        return []
    at, operands = 1, wrapper.operands
    while at < len(words):
        value = words[at].value
        if name == "command" and value in ("-v", "-V"):
            return []
        if value.startswith("-") or re.match(r"\w+=", value):
            at += 2 if value in wrapper.valued else 1
        elif operands:
            at, operands = at + 1, operands - 1
        else:
            break
    return words[at:]
