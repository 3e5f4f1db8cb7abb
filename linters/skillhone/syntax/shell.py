"""Reads shell source into its commands. One pass, bounded in depth, and nothing is run."""

import re
from functools import cache, lru_cache

from skillhone.syntax.shell_words import Command, Script, Variable, Word, WordReader

__all__ = ["SHELLS", "Command", "Script", "Variable", "Word", "parse"]

SHELLS = ("sh", "bash", "dash", "zsh", "ksh")

_ENDS = r"(?=[ \t\r\n;&|()<>]|\Z)"
_BLANK = r"(?:[ \t\r]++|\\\r?\n|#[^\n]*+)*+"
_OPENER = rf"(?:if|while|until|for|select|case|function|\{{|\[\[){_ENDS}|\(\(?"
_PREFIX = rf"(?:(?:!|time(?: ++-p)?)(?:[ \t]++|(?=\())|coproc ++(?:\w++ ++(?={_OPENER}))?)++"
_CLOSER = rf"(?:then|elif|else|fi|do|done|esac|\}}){_ENDS}|;;&?|;&|\)|\Z"
_REDIRECT = r"&>>?|(?:\d{1,9}|\{\w++\})?(?:<<<|<<-?|>>|[<>]&|<>|>\||[<>](?!\())"
_ASSIGNMENT = r"[A-Za-z_]\w*+(?:\[[^\]\s]{0,80}\])?\+?="
_NAME = r"[^\s;&|()<>\\'\"`$=]++"
_PARENTHESES = r"[ \t]*+\([ \t]*+\)"
_BASH_ONLY = ("[[", "((", "function", "select", "<<<", "&>", "&>>", "|&")
_BASH_BUILTINS = ("source", "declare", "shopt", "mapfile", "readarray", "pushd", "popd", "let", "disown")


@lru_cache(maxsize=4096)
def parse(text: str) -> Script:
    """Nesting beyond MAX_DEPTH ends the reading, without a fault."""
    parser = _Parser(text)
    top: list[Command] = []
    try:
        parser.sequence(top, "")
    except SyntaxError as error:
        if not _has_left(top):
            return parser.script._replace(
                fault=error.msg, fault_at=min(parser.at, len(text.rstrip())), top=tuple(top)
            )
    except RecursionError:
        pass
    return parser.script._replace(top=tuple(top))


def _has_left(commands: list[Command]) -> bool:
    """The shell reads line by line, so data or another language may follow its last command."""
    before = ""
    for command in commands:
        leaves = command.program == "exit" or (command.program == "exec" and len(command.words) > 1)
        if leaves and before in ("", ";") and not command.after:
            return True
        before = command.after
    return False


@cache
def _after_blanks(pattern: str) -> re.Pattern[str]:
    """Always matches. Its first group is empty if the pattern does not follow."""
    return re.compile(f"{_BLANK}({pattern}|)", re.ASCII)


class _Parser(WordReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.awaiting_body: list[tuple[Command, str, Word]] = []  # Each here-document's operator and word.

    def syntax(self, pattern: str) -> str:
        """Take an operator or a keyword, after any blanks."""
        match = _after_blanks(pattern).match(self.text, self.at, self.end)
        assert match
        self.at, found = match.end(), match[1]
        if found in _BASH_ONLY:
            self.script.bashisms.append(found)
        return found

    def skip_lines(self) -> None:
        while self.syntax(r"\n"):
            awaiting, self.awaiting_body = self.awaiting_body, []
            for command, operator, delimiter in awaiting:
                self.here_document(command, operator, delimiter)

    def here_document(self, command: Command, operator: str, delimiter: Word) -> None:
        start = end = self.at
        while line := self.take(r"[^\n]*+\n?"):
            bare = line.lstrip("\t") if operator.endswith("-") else line
            if bare.rstrip("\r\n") == delimiter.value:
                break
            if "$(" in self.inside and bare.startswith(delimiter.value + ")"):
                self.at -= len(bare) - len(delimiter.value)
                break
            end = self.at
        body = self.text[start:end]
        if delimiter.end - delimiter.start > len(delimiter.value):  # It is quoted.
            command.here_document = Word(body, start, end, parts=(body,))
        else:
            with self.apart(start, end), self.within("<<"):
                command.here_document = self.word("<<")

    def unexpected(self, wanted: str = "") -> SyntaxError:
        if found := self.peek(r"\w{1,20}|\S"):
            return SyntaxError(f"`{found}` is out of place")
        return SyntaxError(f"`{wanted}` is missing" if wanted else "it ends too early")

    def sequence(self, block: list[Command], *closers: str) -> str:
        operator = ""
        while True:
            self.skip_lines()
            if (closer := self.peek(_CLOSER)) is not None:
                needs_command = not block and closer in ("then", "elif", "else", "fi", "do", "done", "}")
                if closer not in closers or needs_command or operator in ("&&", "||", "|"):
                    raise self.unexpected(closers[-1])
                self.at += len(closer)
                return closer
            command = self.command()
            command.after = operator = self.syntax(r"&&|\|[|&]?|;(?![;&])|&")
            if not operator and self.peek(r"\n|" + _CLOSER) is None:
                raise self.unexpected()
            block.append(command)

    def block(self, head: Command, *closers: str) -> str:
        head.blocks.append([])
        return self.sequence(head.blocks[-1], *closers)

    def command(self) -> Command:
        command = Command(self.inside)
        prefix = self.syntax(_PREFIX)
        command.is_negated = "!" in prefix
        if opener := self.syntax(_OPENER):
            command.opener = opener
            with self.within(opener):
                self.compound(command)
        elif self.peek(_NAME + _PARENTHESES):
            command.opener = "function"
            with self.within("function"):
                self.compound(command)
            return command
        start = self.at
        while self.redirect(command) or (not opener and self.argument(command)):
            pass
        if not opener and not prefix and self.at == start:
            raise self.unexpected()
        if command.program in _BASH_BUILTINS:
            self.script.bashisms.append(command.program)
        elif command.program in ("[", "test", "set"):
            self.script.bashisms.extend(
                word.value for word in command.words if word.value in ("==", "pipefail")
            )
        self.script.commands.append(command)
        return command

    def compound(self, head: Command) -> None:
        opener = head.opener
        if opener in ("for", "select", "case", "[["):
            head.words.append(Word(opener))
        if opener == "if":
            while self.block(head, "then") and (closer := self.block(head, "elif", "else", "fi")) == "elif":
                pass
            if closer == "else":
                self.block(head, "fi")
        elif opener in ("while", "until"):
            self.block(head, "do")
            self.block(head, "done")
        elif opener in ("for", "select"):
            self.loop(head)
        elif opener == "case":
            self.case(head)
        elif opener == "[[":
            while not self.syntax(r"\]\]" + _ENDS):
                is_regex = head.words[-1].value == "=~"
                if not self.argument(head, is_regex=is_regex) and not self.take(r"[&|()<>\n]"):
                    raise self.unexpected("]]")
        elif opener == "function":
            head.name = self.syntax(_NAME)
            self.take(_PARENTHESES)
            self.skip_lines()
            head.blocks.append([self.command()])
        elif opener == "((":
            self.arithmetic()
            if not self.text.endswith("))", 0, self.at):
                self.script.bashisms.pop()  # Two subshells, as in `((a; b) | c)`.
        else:
            self.block(head, "}" if opener == "{" else ")")

    def arithmetic(self) -> None:
        self.brackets(self.script.variables, [])
        self.brackets(self.script.variables, [])

    def loop(self, head: Command) -> None:
        if self.syntax(r"\(\("):
            self.arithmetic()
        else:
            self.argument(head)
        self.skip_lines()
        if self.take("in" + _ENDS):
            while self.argument(head):
                pass
        self.syntax(";")
        self.skip_lines()
        if not (start := self.take(r"(?:do|\{)" + _ENDS)):
            raise self.unexpected("do")
        self.block(head, "done" if start == "do" else "}")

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
            first = len(head.words)
            while self.argument(head) and self.syntax(r"\|"):
                pass
            head.patterns.append(head.words[first:])
            if not self.take(r"\)"):
                raise self.unexpected("esac")
            if self.block(head, ";;", ";&", ";;&", "esac") == "esac":
                return

    def redirect(self, command: Command) -> bool:
        if not (operator := self.syntax(_REDIRECT)):
            return False
        self.take(_BLANK)
        if not (target := self.word()):
            raise self.unexpected()
        command.redirects.append(target)
        command.operators.append(operator)
        if re.fullmatch(r"\d*<<-?", operator):
            self.awaiting_body.append((command, operator, target))
        return True

    def argument(self, command: Command, *, is_regex: bool = False) -> bool:
        self.take(_BLANK)
        assigns = self.peek(_ASSIGNMENT)
        if not (word := self.word(is_regex=is_regex)):
            return False
        (command.assignments if assigns and not command.words else command.words).append(word)
        if word.value == assigns and not command.opener and self.take(r"\("):
            self.script.bashisms.append(assigns + "(")
            self.skip_lines()
            while self.word():
                self.skip_lines()
            if not self.take(r"\)"):
                raise self.unexpected(")")
        return True
