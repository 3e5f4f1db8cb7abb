"""Reads shell source into its commands. One pass, bounded in depth, and nothing is run."""

from functools import lru_cache

from skillhone.syntax.shell_words import Command, Script, Variable, Word, WordReader, matcher

__all__ = ["SHELLS", "Command", "Script", "Variable", "Word", "parse"]

SHELLS = ("sh", "bash", "dash", "zsh", "ksh")

_ENDS = r"(?=[ \t\r\n;&|()<>]|\Z)"
_BLANK = r"(?:[ \t\r]++|\\\r?\n|#[^\n]*+)*+"
_BLANK_LINES = r"(?:[ \t\r\n]++|\\\r?\n|#[^\n]*+)*+"
_OPENER = rf"(?:if|while|until|for|select|case|function|\{{|\[\[){_ENDS}|\(\(?"
_PREFIX = rf"(?:(?:!|time(?: ++-p)?)(?:[ \t]++|(?=\())|coproc ++(?:\w++ ++(?={_OPENER}))?)*+"
_CLOSER = rf"(?:then|elif|else|fi|do|done|esac|\}}){_ENDS}|;;&?|;&|\)|\Z"
_REDIRECT = r"&>>?|(?:\d{1,9}|\{\w++\})?(?:<<<|<<-?|>>|[<>]&|<>|>\||[<>](?!\())"
_ASSIGNMENT = r"[A-Za-z_]\w*+(?:\[(?:[^][\n]|\[[^][\n]{0,80}\]){0,80}+\])?\+?="
_NAME = r"[^\s;&|()<>\\'\"`$=]++"
_PARENTHESES = r"[ \t]*+\([ \t]*+\)"
# These two always match: where a command starts, and before each of its words.
_HEAD = rf"({_PREFIX}){_BLANK}(?:({_OPENER})|(?=({_NAME}){_PARENTHESES}))?"
_AHEAD = rf"{_BLANK}(?=({_REDIRECT})|({_ASSIGNMENT})|([\n;&|)]|\Z)|)"
_OPERATOR = r"&&|\|[|&]?|;(?![;&])|&"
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


class _Parser(WordReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.awaiting_body: list[tuple[Command, str, Word]] = []  # Each here-document's operator and word.

    def syntax(self, pattern: str) -> str:
        """Take an operator or a keyword, after any blanks."""
        self.take(_BLANK)
        found = self.take(pattern)
        if found in _BASH_ONLY:
            self.script.bashisms.append(found)
        return found

    def skip_lines(self) -> None:
        while self.awaiting_body and self.syntax(r"\n"):
            awaiting, self.awaiting_body = self.awaiting_body, []
            for command, operator, delimiter in awaiting:
                self.here_document(command, operator, delimiter)
        self.take(_BLANK_LINES)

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
            operator = command.after = self.take(_OPERATOR)
            if operator == "|&":
                self.script.bashisms.append(operator)
            if not operator and not self.text.startswith("\n", self.at) and self.peek(_CLOSER) is None:
                raise self.unexpected()
            block.append(command)

    def block(self, head: Command, *closers: str) -> str:
        head.blocks.append([])
        return self.sequence(head.blocks[-1], *closers)

    def command(self) -> Command:
        command = Command(self.inside)
        head = matcher(_HEAD)(self.text, self.at, self.end)
        prefix, opener, function = head.groups()
        self.at, command.is_negated = head.end(), "!" in prefix
        if opener in _BASH_ONLY:
            self.script.bashisms.append(opener)
        if opener or function:
            command.opener = opener or "function"
            with self.within(command.opener):
                self.compound(command)
        if function:
            return command
        while self.item(command, takes_words=not opener):
            pass
        if command.words:
            command.program = command.words[0].value
        elif not (opener or prefix or command.assignments or command.redirects):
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

    def item(self, command: Command, *, takes_words: bool) -> bool:
        """Take a redirection or a word, if one follows."""
        ahead = matcher(_AHEAD)(self.text, self.at, self.end)
        self.at, (operator, assigns, end) = ahead.end(), ahead.groups()
        if operator:
            self.redirect(command, operator)
            return True
        if takes_words and assigns and " " in assigns and not command.words:
            # A subscript goes on through its blanks.
            start, self.at = self.at, self.at + len(assigns)
            rest = self.word() or Word("", self.at, self.at, (), ())
            return self.add_word(command, rest._replace(value=assigns + rest.value, start=start), assigns)
        return takes_words and end is None and self.add_word(command, self.word(), assigns)

    def redirect(self, command: Command, operator: str) -> None:
        self.at += len(operator)
        if operator in _BASH_ONLY:
            self.script.bashisms.append(operator)
        self.take(_BLANK)
        if not (target := self.word()):
            raise self.unexpected()
        command.redirects.append(target)
        command.operators.append(operator)
        if operator.lstrip("0123456789") in ("<<", "<<-"):
            self.awaiting_body.append((command, operator, target))

    def argument(self, head: Command, *, is_regex: bool = False) -> bool:
        """Take a word of a compound command, if one follows."""
        self.take(_BLANK)
        return self.add_word(head, self.word(is_regex=is_regex), None)

    def add_word(self, command: Command, word: Word | None, assigns: str | None) -> bool:
        if not word:
            return False
        (command.assignments if assigns and not command.words else command.words).append(word)
        if word.value == assigns and self.take(r"\("):
            self.script.bashisms.append(word.value + "(")
            self.skip_lines()
            while self.word():
                self.skip_lines()
            if not self.take(r"\)"):
                raise self.unexpected(")")
        return True
