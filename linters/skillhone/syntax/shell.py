"""Reads shell source into its simple commands. One pass, bounded in depth, and nothing is run."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

from skillhone.syntax.document import MAX_DEPTH

_ENDS = r"(?=[\s;&|()<>]|\Z)"
_BLANK = r"(?:[ \t\r]++|\\\r?\n|#[^\n]*+)*+"
_OPENER = rf"(?:if|while|until|for|select|case|function|\{{|\[\[){_ENDS}|\(\(?"
_CLOSER = rf"(?:then|elif|else|fi|do|done|esac|\}}){_ENDS}|;;&?|;&|\)|\Z"
_REDIRECT = r"&>>?|\d{0,2}(?:<<<|<<-?|>>|[<>]&|<>|>\||[<>](?!\())"
_ASSIGNMENT = r"[A-Za-z_]\w*+(?:\[[^\]\s]{0,80}\])?\+?="
_PLAIN = {"": r"[^\s;&|()<>\\'\"`$]++", '"': r'[^\\"`$]++', "}": r"[^}\\'\"`$]++", '"}': r'[^}\\"`$]++'}
_BASH_ONLY = ("[[", "((", "function", "select", "<<<", "&>", "&>>", "|&", "<(", ">(")
_BASH_BUILTINS = ("source", "declare", "shopt", "mapfile", "readarray", "pushd", "popd", "let", "disown")


class Variable(NamedTuple):
    name: str
    start: int
    end: int
    quote: str  # The quote around it, if any. Inside `'` it is only text.
    modifier: str = ""  # What follows the name in braces, such as `:-default`.


class Word(NamedTuple):
    value: str  # Without its quotes. Expansions stay as written.
    start: int = 0
    end: int = 0
    variables: tuple[Variable, ...] = ()


class Command:
    """A simple command, or the head of a `for`, a `case` or a `[[`."""

    def __init__(self, inside: tuple[str, ...] = ()) -> None:
        self.inside = inside  # What encloses it, outermost first: `if`, `(`, `$(` and so on.
        self.assignments: list[Word] = []
        self.words: list[Word] = []
        self.redirects: list[Word] = []
        self.after = ""  # The operator that follows it.

    @property
    def program(self) -> str:
        return self.words[0].value if self.words else ""

    @property
    def text(self) -> str:
        return " ".join(word.value for word in self.words)


class Script(NamedTuple):
    commands: list[Command]  # Each comes after those that are substituted into it.
    variables: list[Variable]
    bashisms: list[str]  # What bash accepts and a POSIX shell does not.
    fault: str | None = None  # A syntax error in any shell.
    fault_at: int = 0


@lru_cache(maxsize=4096)
def parse(text: str) -> Script:
    """Nesting beyond MAX_DEPTH ends the reading, without a fault."""
    parser = _Parser(text)
    try:
        parser.sequence("")
    except SyntaxError as error:
        return parser.script._replace(fault=error.msg, fault_at=parser.at)
    except RecursionError:
        pass
    return parser.script


_compiled = cache(re.compile)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.end = text, 0, len(text)
        self.script = Script([], [], [])
        self.inside: tuple[str, ...] = ()
        self.here_documents: list[str] = []

    def peek(self, pattern: str) -> str | None:
        found = _compiled(pattern).match(self.text, self.at, self.end)
        return found[0] if found else None

    def take(self, pattern: str) -> str:
        found = self.peek(pattern) or ""
        self.at += len(found)
        return found

    def syntax(self, pattern: str) -> str:
        """Take an operator or a keyword, after any blanks."""
        self.take(_BLANK)
        if (found := self.take(pattern)) in _BASH_ONLY:
            self.script.bashisms.append(found)
        return found

    def skip_lines(self) -> None:
        while self.syntax(r"\n"):
            for delimiter in self.here_documents:
                while (line := self.take(r"[^\n]*+\n?")) and line.strip() != delimiter:
                    pass
            self.here_documents.clear()

    def enter(self, opener: str) -> None:
        if len(self.inside) >= MAX_DEPTH:
            raise RecursionError
        self.inside += (opener,)

    def unexpected(self, wanted: str = "") -> SyntaxError:
        if found := self.peek(r"\w{1,20}|\S"):
            return SyntaxError(f"`{found}` is out of place")
        return SyntaxError(f"`{wanted}` is missing" if wanted else "it ends too early")

    def sequence(self, *closers: str) -> str:
        """Read commands up to one of the closers, which is returned."""
        operator, empty = "", True
        while True:
            self.skip_lines()
            if (closer := self.peek(_CLOSER)) is not None:
                needs_command = empty and closer in ("then", "elif", "else", "fi", "do", "done", "}")
                if closer not in closers or needs_command or operator in ("&&", "||", "|"):
                    raise self.unexpected(closers[-1])
                self.at += len(closer)
                return closer
            command, empty = self.command(), False
            command.after = operator = self.syntax(r"&&|\|[|&]?|;(?![;&])|&")
            if not operator and self.peek(r"\n|" + _CLOSER) is None:
                raise self.unexpected()

    def command(self) -> Command:
        command = Command(self.inside)
        self.syntax(r"(?:(?:!|time)[ \t]++)++")
        if opener := self.syntax(_OPENER):
            self.enter(opener)
            self.compound(opener, command)
            self.inside = self.inside[:-1]
        elif self.syntax(r"[\w.:-]++[ \t]*+\([ \t]*+\)"):
            self.enter("function")
            self.skip_lines()
            self.command()
            self.inside = self.inside[:-1]
            return command
        start = self.at
        while self.redirect(command) or (not opener and self.argument(command)):
            pass
        if not opener and self.at == start:
            raise self.unexpected()
        values = [word.value for word in command.words]
        if command.program in _BASH_BUILTINS:
            self.script.bashisms.append(command.program)
        elif command.program in ("[", "test", "set"):
            self.script.bashisms.extend(value for value in values if value in ("==", "pipefail"))
        self.script.commands.append(command)
        return command

    def compound(self, opener: str, head: Command) -> None:
        if opener == "if":
            while self.sequence("then") and (closer := self.sequence("elif", "else", "fi")) == "elif":
                pass
            if closer == "else":
                self.sequence("fi")
        elif opener in ("while", "until"):
            self.sequence("do")
            self.sequence("done")
        elif opener in ("for", "select"):
            head.words.append(Word(opener))
            if self.syntax(r"\(\("):
                self.arithmetic()
            else:
                self.argument(head)
            if self.syntax("in" + _ENDS):
                while self.argument(head):
                    pass
            self.syntax(";")
            self.skip_lines()
            if not self.take("do" + _ENDS):
                raise self.unexpected("do")
            self.sequence("done")
        elif opener == "case":
            head.words.append(Word(opener))
            self.case(head)
        elif opener == "[[":
            head.words.append(Word(opener))
            while not self.syntax(r"\]\]" + _ENDS):
                if not self.take(r"[&|()<>\n]") and not self.argument(head):
                    raise self.unexpected("]]")
        elif opener == "function":
            self.syntax(r"[\w.:-]++[ \t]*+(?:\([ \t]*+\))?")
            self.skip_lines()
            self.command()
        elif opener == "((":
            self.arithmetic()
            if not self.text.endswith("))", 0, self.at):
                self.script.bashisms.pop()  # Two subshells, as in `((a; b) | c)`.
        else:
            self.sequence("}" if opener == "{" else ")")

    def case(self, head: Command) -> None:
        self.argument(head)
        self.skip_lines()
        if not self.take("in" + _ENDS):
            raise self.unexpected("in")
        while True:
            self.skip_lines()
            if self.take("esac" + _ENDS):
                return
            self.take(r"\(")
            while self.argument(head) and self.syntax(r"\|"):
                pass
            if not self.take(r"\)"):
                raise self.unexpected("esac")
            if self.sequence(";;", ";&", ";;&", "esac") == "esac":
                return

    def arithmetic(self) -> None:
        depth = 2
        while depth:
            self.take(r"[^()]*+")
            if not (bracket := self.take(r"[()]")):
                raise self.unexpected("))")
            depth += 1 if bracket == "(" else -1

    def redirect(self, command: Command) -> bool:
        if not (operator := self.syntax(_REDIRECT)):
            return False
        self.take(_BLANK)
        if not (target := self.word()):
            raise self.unexpected()
        command.redirects.append(target)
        if operator.lstrip("0123456789") in ("<<", "<<-"):
            self.here_documents.append(target.value)
        return True

    def argument(self, command: Command) -> bool:
        self.take(_BLANK)
        assigns = self.peek(_ASSIGNMENT)
        if not (word := self.word()):
            return False
        (command.assignments if assigns and not command.words else command.words).append(word)
        if word.value == assigns and self.take(r"\("):
            self.script.bashisms.append(assigns + "(")
            self.skip_lines()
            while self.word():
                self.skip_lines()
            if not self.take(r"\)"):
                raise self.unexpected(")")
        return True

    def word(self) -> Word | None:
        start = self.at
        variables: list[Variable] = []
        if self.peek(r"[<>]\("):
            self.substitution(self.syntax(r"[<>]\("))
        value = self.text[start : self.at] + self.pieces("", variables)
        self.script.variables.extend(variables)
        return Word(value, start, self.at, tuple(variables)) if self.at > start else None

    def pieces(self, context: str, variables: list[Variable]) -> str:
        """Read to the end of a word, or to the `"` or `}` that the context ends in."""
        parts = []
        quote = '"' if '"' in context else ""
        while True:
            parts.append(self.take(_PLAIN[context]))
            start = self.at
            if escaped := self.take(r"(?s)\\.?"):
                kept = quote and escaped[1:] not in '$`"\\\n'
                parts.append(escaped if kept else escaped[1:].strip("\n"))
            elif not quote and self.peek(r"\$?'"):
                parts.append(self.single_quoted(variables))
            elif context != '"' and self.take('"'):
                parts.append(self.pieces('"', variables))
            elif self.peek("[$`]"):
                self.expansion(quote, variables)
                parts.append(self.text[start : self.at])
            elif context and not self.take(re.escape(context[-1])):
                raise SyntaxError(f"a closing `{context[-1]}` is missing")
            else:
                return "".join(parts)

    def single_quoted(self, variables: list[Variable]) -> str:
        start = self.at
        if not (quoted := self.take(r"(?s)'[^']*+'|\$'(?:[^'\\]|\\.)*+'")):
            raise SyntaxError("a closing `'` is missing")
        for found in _compiled(r"\$(?:\{(\w++)\}|(\w++))").finditer(self.text, start, self.at):
            variables.append(Variable(found[1] or found[2], *found.span(), "'"))
        return quoted.removeprefix("$")[1:-1]

    def expansion(self, quote: str, variables: list[Variable]) -> None:
        start = self.at
        if self.take(r"\$\(\("):
            self.arithmetic()
        elif self.take(r"\$\("):
            self.substitution("$(")
        elif self.peek("`"):
            self.backticks()
        elif head := self.take(r"\$\{[#!]?\w*+"):
            self.enter("${")
            self.pieces(quote + "}", variables)
            self.inside = self.inside[:-1]
            modifier = self.text[start + len(head) : self.at - 1]
            variables.append(Variable(head.lstrip("${#!"), start, self.at, quote, modifier))
            if re.match(r"[/^,\[]|:[\d ]", modifier):
                self.script.bashisms.append(self.text[start : self.at])
        elif name := self.take(r"\$(?:[A-Za-z_]\w*+|[\d$#?])?")[1:]:
            variables.append(Variable(name, start, self.at, quote))

    def substitution(self, opener: str) -> None:
        self.enter(opener)
        self.sequence(")")
        self.inside = self.inside[:-1]

    def backticks(self) -> None:
        if not (quoted := self.peek(r"(?s)`(?:[^`\\]|\\.)*+`")):
            raise SyntaxError("a closing backtick is missing")
        resume = (self.at + len(quoted), self.end, self.inside)
        self.at, self.end = self.at + 1, self.at + len(quoted) - 1
        self.enter("$(")
        # The shell first removes one level of backslashes here, so a fault of ours may be none.
        with suppress(SyntaxError):
            self.sequence("")
        self.at, self.end, self.inside = resume
