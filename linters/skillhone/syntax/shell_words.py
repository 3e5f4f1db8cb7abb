"""What shell source is read into, and the reading of single words: quotes, variables and substitutions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

from skillhone.syntax.document import MAX_DEPTH

# Text without a special meaning, by what encloses it.
_PLAIN = {
    "": r"[^ \t\r\n;&|()<>\\'\"`$]++",
    '"': r'[^\\"`$]++',
    "}": r"[^}\\'\"`$]++",
    '"}': r'[^}\\"`$]++',
    ")": r"[^()\\'\"`$]++",
    "<<": r"[^\\`$]++",
}


class Variable(NamedTuple):
    name: str
    start: int
    end: int
    quote: str  # The quote around it, if any. Inside `'` it is only text.
    modifier: str = ""  # What follows the name in braces, such as `:-default`.
    default: "tuple[Part, ...]" = ()  # What follows `:-` or `:=`.


class Substitution(NamedTuple):
    commands: "tuple[Command, ...]"  # Empty for arithmetic.


Part = str | Variable | Substitution


class Word(NamedTuple):
    value: str  # Without its quotes. Expansions stay as written.
    start: int = 0
    end: int = 0
    variables: tuple[Variable, ...] = ()
    parts: tuple[Part, ...] = ()


class Command:
    """A simple command, or a compound one with its `blocks`. A `for`, a `case` and a `[[` have words too."""

    def __init__(self, inside: tuple[str, ...] = ()) -> None:
        self.inside = inside  # What encloses it, outermost first: `if`, `(`, `$(` and so on.
        self.assignments: list[Word] = []
        self.words: list[Word] = []
        self.redirects: list[Word] = []
        self.operators: list[str] = []  # One for each of `redirects`, such as `2>`.
        self.here_document: Word | None = None
        self.after = ""  # The operator that follows it.
        self.is_negated = False
        self.opener = ""  # For a compound command: `if`, `{`, `function` and so on.
        self.name = ""  # Of a function.
        self.blocks: list[list[Command]] = []  # For an `if`, conditions and branches take turns.
        self.patterns: list[list[Word]] = []  # Of each block of a `case`.

    @property
    def program(self) -> str:
        return self.words[0].value if self.words else ""

    @property
    def text(self) -> str:
        return " ".join(word.value for word in self.words)


class Script(NamedTuple):
    commands: list[Command]  # Each comes after those that are substituted into its words.
    variables: list[Variable]
    bashisms: list[str]  # What bash accepts and a POSIX shell does not.
    fault: str | None = None  # A syntax error in any shell.
    fault_at: int = 0
    top: tuple[Command, ...] = ()  # The outermost commands, from which `blocks` and `parts` lead to the rest.


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


class WordReader(ABC):
    def __init__(self, text: str) -> None:
        self.text, self.at, self.end = text, 0, len(text)
        self.script = Script([], [], [])
        self.inside: tuple[str, ...] = ()

    @abstractmethod
    def sequence(self, block: list[Command], *closers: str) -> str:
        """Read commands into the block, up to one of the closers, which is returned."""

    def peek(self, pattern: str) -> str | None:
        found = _compiled(pattern).match(self.text, self.at, self.end)
        return found[0] if found else None

    def take(self, pattern: str) -> str:
        if not (found := _compiled(pattern).match(self.text, self.at, self.end)):
            return ""
        self.at = found.end()
        return found[0]

    @contextmanager
    def within(self, opener: str) -> Iterator[None]:
        outer = self.inside
        if len(outer) >= MAX_DEPTH:
            raise RecursionError
        self.inside += (opener,)
        try:
            yield
        finally:
            self.inside = outer

    @contextmanager
    def apart(self, start: int, end: int) -> Iterator[None]:
        """Read a stretch that the shell parses only when it gets there, so a fault in it ends nothing."""
        resume = (self.at, self.end)
        self.at, self.end = start, end
        with suppress(SyntaxError):
            yield
        self.at, self.end = resume

    def word(self, context: str = "", *, is_regex: bool = False) -> Word | None:
        start = self.at
        variables: list[Variable] = []
        parts: list[Part] = []
        if not context and self.text.startswith(("<(", ">("), start, self.end):
            opener = self.take("..")
            self.script.bashisms.append(opener)
            parts.append(self.substitution(opener))
        value = self.text[start : self.at] + self.pieces(context, variables, parts)
        # A pattern such as `@(a|b)` goes on through its brackets, and so does what follows `=~`.
        while mark := self.take(r"[(|]" if is_regex else r"(?<=[?*+@!])\("):
            value += mark
            if mark == "(":
                value += self.brackets(variables, parts)
            value += self.pieces(context, variables, parts)
        self.script.variables.extend(variables)
        return Word(value, start, self.at, tuple(variables), tuple(parts)) if self.at > start else None

    def brackets(self, variables: list[Variable], parts: list[Part]) -> str:
        """Read through the `)` that closes the `(` just taken."""
        start, depth = self.at, 1
        while depth:
            self.pieces(")", variables, parts)
            if not (bracket := self.take(r"[()]")):
                raise SyntaxError("`)` is missing")
            depth += 1 if bracket == "(" else -1
        return self.text[start : self.at]

    def pieces(self, context: str, variables: list[Variable], parts: list[Part]) -> str:
        """Read to the end of a word, or through the `"` or `}` that the context ends in."""
        value: list[str] = []
        quote = '"' if context in ('"', '"}', "<<") else ""
        while True:
            if text := self.take(_PLAIN[context]):
                parts.append(text)
                value.append(text)
            start = self.at
            mark = self.text[start] if start < self.end else ""
            if mark == "\\":
                escaped = self.take(r"(?s)\\.?")
                is_kept = quote and escaped[1:] not in ("$`\\\n" if context == "<<" else '$`"\\\n')
                parts.append(text := escaped if is_kept else escaped[1:].strip("\n"))
            elif not quote and self.text.startswith(("'", "$'"), start, self.end):
                text = self.single_quoted(variables, parts)
            elif mark == '"' and context != '"':
                self.at += 1
                text = self.pieces('"', variables, parts)
            elif mark in ("$", "`"):
                parts.append(self.expansion(quote, variables))
                text = self.text[start : self.at]
            elif context.endswith(('"', "}")) and not self.take(re.escape(context[-1])):
                raise SyntaxError(f"a closing `{context[-1]}` is missing")
            else:
                return "".join(value)
            value.append(text)

    def single_quoted(self, variables: list[Variable], parts: list[Part]) -> str:
        start = self.at
        if not (quoted := self.take(r"(?s)'[^']*+'|\$'(?:[^'\\]|\\.)*+'")):
            raise SyntaxError("a closing `'` is missing")
        for found in _compiled(r"\$(?:\{(\w++)\}|(\w++))").finditer(self.text, start, self.at):
            variables.append(Variable(found[1] or found[2], *found.span(), "'"))
        text = quoted.removeprefix("$")[1:-1]
        parts.append(unescape(text) if quoted[0] == "$" else text)
        return text

    def expansion(self, quote: str, variables: list[Variable]) -> Part:
        start = self.at
        if self.take(r"\$\((?=\()"):
            self.brackets(variables, [])
            return Substitution(())
        if self.take(r"\$\("):
            return self.substitution("$(")
        if self.peek("`"):
            return self.backticks()
        if head := self.take(r"\$\{[#!]?\w*+"):
            variables.append(self.in_braces(head, quote, variables))
        elif name := self.take(r"\$(?:[A-Za-z_]\w*+|[\d$#?@*!])?")[1:]:
            variables.append(Variable(name, start, self.at, quote))
        else:
            return "$"
        return variables[-1]

    def in_braces(self, head: str, quote: str, variables: list[Variable]) -> Variable:
        start = self.at - len(head)
        inner: list[Part] = []
        has_default = self.take(r":?[-=]")
        # Single quotes count in a pattern, even between double quotes.
        is_pattern = not has_default and self.peek(r"(?:\[[^\]]{0,80}\])?[/#%]")
        with self.within("${"):
            self.pieces("}" if is_pattern else quote + "}", variables, inner)
        modifier = self.text[start + len(head) : self.at - 1]
        if re.match(r"[/^,\[]|:[\d ]", modifier):
            self.script.bashisms.append(self.text[start : self.at])
        if head[2:3] in ("#", "!"):  # A length, or the variable that this one names.
            modifier = head[2] + modifier
        return Variable(
            head.lstrip("${#!"), start, self.at, quote, modifier, tuple(inner) if has_default else ()
        )

    def substitution(self, opener: str) -> Substitution:
        block: list[Command] = []
        with self.within(opener):
            self.sequence(block, ")")
        return Substitution(tuple(block))

    def backticks(self) -> Substitution:
        if not (quoted := self.take(r"(?s)`(?:[^`\\]|\\.)*+`")):
            raise SyntaxError("a closing backtick is missing")
        block: list[Command] = []
        with self.apart(self.at - len(quoted) + 1, self.at - 1), self.within("$("):
            self.sequence(block, "")
        return Substitution(tuple(block))


def unescape(text: str) -> str:
    """Backslashes as `printf`, `echo -e` and `$'…'` read them. One that names a character code stays."""
    meanings = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\"}
    return re.sub(r"\\([ntr\\])", lambda found: meanings[found[1]], text)
