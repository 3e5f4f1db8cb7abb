"""Shell that Claude Code does not try to follow. Such a call needs approval, whatever its commands are."""

import re

from skillhone.base.wording import code
from skillhone.claude.known.commands import LONGEST_COMMAND, RUN_UNCHECKED, SHELL_VARIABLES
from skillhone.claude.known.read_only import FIND_ACTIONS
from skillhone.claude.setup.decisions.command_line import CommandLine, Part
from skillhone.syntax.shell import Word

_BLOCKS = {
    "((": "double parentheses",
    "{": "a group in braces",
    "function": "a function",
    "case": "a `case`",
    "<(": "a command that stands for a file",
    ">(": "a command that stands for a file",
}
# The way in which Claude passes a commit message.
_MESSAGE = r"""(?s)"\$\(cat <<-?'(\w+)'\n.*\n\s*\1\n\s*\)\""""
_EXPANSION = r"(?s)\$\(.*\)|`.*`|\$(?:\w+|[?$])"


def unreadable(line: CommandLine) -> str | None:
    """What keeps Claude Code from telling the words of the call. It then looks at none of its files."""
    if len(line.text) > LONGEST_COMMAND:
        return f"more than {LONGEST_COMMAND:,} characters"
    if line.fault:
        return f"a syntax error ({line.fault})"
    return next(filter(None, map(_in_part, line.parts)), None)


def unchecked(part: Part) -> str | None:
    """What it is in a readable command that only a rule for the exact call can allow."""
    if "(" in part.command.inside:
        return "a group in parentheses"
    if part.command.after == "&":
        return "`&`, which leaves a command running"
    for words in filter(None, part.layers):
        program = words[0].value
        if program in RUN_UNCHECKED:
            return f"{code(program)}, which runs other commands"
        if program == "find" and any(word.value in FIND_ACTIONS or part.has_glob(word) for word in words):
            return "a `find` that could run commands or change files"
        if program == "awk" and any("system(" in word.value for word in words):
            return "an `awk` program that runs commands"
    return None


def is_message(part: Part) -> bool:
    """Whether it is the `cat` in `-m "$(cat <<'EOF' … EOF)"`, which counts as plain text."""
    return part.command.inside[-1:] == ("$(",) and part.text == "cat" and bool(part.redirects)


def _in_part(part: Part) -> str | None:
    command = part.command
    for opener in (*command.inside, command.opener):
        if opener in _BLOCKS:
            return _BLOCKS[opener]
    for operator, target in part.redirects:
        if operator in ("<<", "<<-") and (part.raw(target) == target.value or command.after == "|"):
            return "a here-document that the shell expands or pipes"
        if operator == "<>" or target.value == "-" or (operator.startswith("<") and not part.words):
            return "an unusual redirect"
    flag = ""
    for word in (*command.assignments, *command.words, *command.redirects):
        is_text = (flag == "-m" or flag.startswith("--")) and re.fullmatch(_MESSAGE, part.raw(word))
        if not is_text and (found := _in_word(part, word, is_assigned=word in command.assignments)):
            return found
        flag = word.value
    return None


def _in_word(part: Part, word: Word, is_assigned: bool) -> str | None:
    raw, bare = part.raw(word), part.unquoted(word)
    if not re.search(r"[$`{\\=#]", raw):
        return None
    for variable in word.variables:
        is_known = variable.name == "HOME" or (variable.quote and variable.name in SHELL_VARIABLES)
        if variable.quote != "'" and (not is_known or part.source[variable.start + 1] == "{"):
            return f"the variable {code(part.source[variable.start : variable.end])}"
    if re.search(r"\$(?!HOME\b|\(\()|`", bare) and not is_assigned:
        return f"{code(raw)}, whose value only a run can tell"
    if re.search(r"\{[^{}]*(?:,|\.\.)[^{}]*\}", bare):
        return f"the braces in {code(raw)}"
    if re.match(r"=\w", bare) or "\n#" in raw or ("\\ " in raw and raw[0] not in "'\""):
        return f"the word {code(raw)}, which shells read differently"
    # In quotes an expansion passes, if there is enough fixed text beside it.
    if raw.endswith('"') and not is_assigned:
        quoted = re.sub(r"\\.", "__", raw[raw.index('"') + 1 : -1]).replace("$HOME", "__")
        if "$@" in quoted or (len(re.sub(_EXPANSION, "", quoted)) < 2 and re.search(_EXPANSION, quoted)):
            return f"{code(raw)}, whose value only a run can tell"
    return None
