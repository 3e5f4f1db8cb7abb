"""What shell source is read into, and the reading of single words: quotes, variables and substitutions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple, Self

from skillhone.syntax.document import MAX_DEPTH

# By what encloses it: text without a special meaning, and then the character that has one, if any.
_PIECE = {
    "": r"""([^ \t\r\n;&|()<>\\'"`$]*+)([\\'"`$]?)""",
    '"': r'([^\\"`$]*+)(.?)',
    "}": r"""([^}\\'"`$]*+)(.?)""",
    '"}': r'([^}\\"`$]*+)(.?)',
    ")": r"""([^()\\'"`$]*+)([^()]?)""",
    "<<": r"([^\\`$]*+)(.?)",
}
_CLOSERS = {'"': '"', "}": "}", '"}': "}"}
_MODIFIER = r"(?=(?P<bash>[/^,\[]|:[\d ])?)(?:(?P<default>:?[-=])|(?P<pattern>(?:\[[^\]]{0,80}\])?[/#%]))?"
_EXPANSION = r"\$(?:\(\(?|\{[#!]?\w*+|[A-Za-z_]\w*+|[\d$#?@*!])?"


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
        self.program = ""  # Its first word.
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
    def branches(self) -> "list[list[Command]]":
        """Of an `if` or a `case`, without the conditions."""
        if self.opener == "if":
            return [*self.blocks[1:-1:2], *self.blocks[-1:]]
        return self.blocks if self.opener == "case" else []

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
def matcher(pattern: str) -> Callable[[str, int, int], Any]:
    return re.compile(pattern, re.ASCII).match


class WordReader(ABC):
    def __init__(self, text: str) -> None:
        self.text, self.at, self.end = text, 0, len(text)
        self.script = Script([], [], [])
        self.inside: tuple[str, ...] = ()

    @abstractmethod
    def sequence(self, block: list[Command], *closers: str) -> str:
        """Read commands into the block, up to one of the closers, which is returned."""

    def peek(self, pattern: str) -> str | None:
        found = matcher(pattern)(self.text, self.at, self.end)
        return found[0] if found else None

    def take(self, pattern: str) -> str:
        if not (found := matcher(pattern)(self.text, self.at, self.end)):
            return ""
        text: str = found[0]
        self.at += len(text)
        return text

    def within(self, opener: str) -> Self:
        """For a `with` statement."""
        if len(self.inside) >= MAX_DEPTH:
            raise RecursionError
        self.inside += (opener,)
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.inside = self.inside[:-1]

    @contextmanager
    def apart(self, start: int, end: int) -> Iterator[None]:
        """Read a stretch that the shell parses only when it gets there, so a fault in it ends nothing."""
        resume = (self.at, self.end)
        self.at, self.end = start, end
        with suppress(SyntaxError):
            yield
        self.at, self.end = resume

    def word(self, context: str = "", *, is_regex: bool = False) -> Word | None:
        start, value = self.at, ""
        variables: list[Variable] = []
        parts: list[Part] = []
        if not context and self.text.startswith(("<(", ">("), start, self.end):
            opener = self.take("..")
            self.script.bashisms.append(opener)
            parts.append(self.substitution(opener))
            value = self.text[start : self.at]
        value += self.pieces(context, variables, parts)
        # A pattern such as `@(a|b)` goes on through its brackets, and so does what follows `=~`.
        while self.text.startswith(("(", "|"), self.at) and (
            mark := self.take(r"[(|]" if is_regex else r"(?<=[?*+@!])\(")
        ):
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
        value, next_piece = "", matcher(_PIECE[context])
        quote = '"' if context in ('"', '"}', "<<") else ""
        while True:
            text, mark = next_piece(self.text, self.at, self.end).groups()
            if text:
                self.at += len(text)
                parts.append(text)
                value += text
            if mark == _CLOSERS.get(context, ""):
                self.at += len(mark)
                return value
            start = self.at
            if mark == '"':
                self.at += 1
                value += self.pieces('"', variables, parts)
            elif mark == "\\":
                escaped = self.take(r"(?s)\\.?")
                is_kept = quote and escaped[1:] not in ("$`\\\n" if context == "<<" else '$`"\\\n')
                parts.append(text := escaped if is_kept else escaped[1:].strip("\n"))
                value += text
            elif not quote and self.text.startswith(("'", "$'"), start, self.end):
                value += self.single_quoted(variables, parts)
            elif mark:
                parts.append(self.backticks() if mark == "`" else self.expansion(quote, variables))
                value += self.text[start : self.at]
            else:
                raise SyntaxError(f"a closing `{_CLOSERS[context]}` is missing")

    def single_quoted(self, variables: list[Variable], parts: list[Part]) -> str:
        start = self.at
        if not (quoted := self.take(r"(?s)'[^']*+'|\$'(?:[^'\\]|\\.)*+'")):
            raise SyntaxError("a closing `'` is missing")
        if "$" in quoted:
            for found in re.finditer(r"(?a)\$(?:\{(\w++)\}|(\w++))", quoted):
                variables.append(
                    Variable(found[1] or found[2], start + found.start(), start + found.end(), "'")
                )
        text = quoted.removeprefix("$")[1:-1]
        parts.append(unescape(text) if quoted[0] == "$" else text)
        return text

    def expansion(self, quote: str, variables: list[Variable]) -> Part:
        start, head = self.at, self.take(_EXPANSION)
        if head == "$((":
            self.at -= 1
            self.brackets(variables, [])
            return Substitution(())
        if head == "$(":
            return self.substitution(head)
        if head == "$":
            return head
        if head[1] == "{":
            variables.append(self.in_braces(head, quote, variables))
        else:
            variables.append(Variable(head[1:], start, self.at, quote))
        return variables[-1]

    def in_braces(self, head: str, quote: str, variables: list[Variable]) -> Variable:
        start = self.at - len(head)
        inner: list[Part] = []
        has_default, is_pattern, is_bash = matcher(_MODIFIER)(self.text, self.at, self.end).group(
            "default", "pattern", "bash"
        )
        self.at += len(has_default or "")
        # Single quotes count in a pattern, even between double quotes.
        with self.within("${"):
            self.pieces("}" if is_pattern else quote + "}", variables, inner)
        modifier = self.text[start + len(head) : self.at - 1]
        if is_bash:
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
    return re.sub(r"\\([ntr\\])", lambda found: meanings[found[1]], text) if "\\" in text else text
