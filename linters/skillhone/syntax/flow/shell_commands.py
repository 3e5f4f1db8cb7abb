"""What the shell's own commands, and a few programs that scripts lean on, make of their arguments."""

import os
import re
from collections.abc import Callable
from typing import Any

from skillhone.syntax.flow.callers import OTHER_AGENT
from skillhone.syntax.flow.steps import CHECK, MATCH, MODE, OTHER
from skillhone.syntax.flow.values import (
    FROM_INPUT,
    SETTING,
    UNKNOWN,
    Input,
    as_text,
    either,
    is_literal,
    joined,
    made_from,
    options_of,
)
from skillhone.syntax.shell_words import unescape

TESTS = ("[", "[[", "test")
# These change nothing, and print nothing but what they were given.
FILTERS = ("grep", "egrep", "rg", "head", "tail", "tr", "cut", "wc", "sort", "uniq", "sed", "awk")
HARMLESS = (*TESTS, *FILTERS, "true", "false", ":", "set", "basename", "date", "command", "which", "type")
_ASK_PRESENCE = {"-z", "-n", "-f", "-d", "-x", "-e", "-r", "-s"}
_SCRIPTS = ("sh", "js", ".py", ".ts")
_FINDS_OUT = ("cd", "command", "which", "type", "hash", "mkdir", "source", ".")


def echoed(arguments: list[Any], shell: str) -> Any:
    flags = ""
    while arguments and arguments[0] in ("-n", "-e", "-E", "-ne", "-en"):
        flags, arguments = flags + arguments[0], arguments[1:]
    if len(arguments) == 1 and len(options := options_of(arguments[0])) > 1:
        return either(echoed([option], shell) for option in options)
    text = joined(
        *[piece for argument in arguments for piece in (" ", argument)][1:], "" if "n" in flags else "\n"
    )
    return unescape(text) if isinstance(text, str) and ("e" in flags or shell != "bash") else text


def formatted(arguments: list[Any]) -> Any:
    """What `printf` prints, for one round of its format."""
    if arguments[:1] == ["--"]:
        arguments = arguments[1:]
    if not arguments or not isinstance(arguments[0], str):
        return made_from(*arguments)
    values, pieces = iter(arguments[1:]), []
    for at, piece in enumerate(re.split(r"(%[-+ #\d.*]*+[a-zA-Z%])", arguments[0])):
        if at % 2 == 0:
            pieces.append(unescape(piece.replace('\\"', '"')))
        elif piece == "%%":
            pieces.append("%")
        else:
            value = next(values, UNKNOWN)
            pieces.append(value if piece == "%s" else made_from(value))
    return joined(*pieces)


def path_from(program: str, arguments: list[Any]) -> Any:
    """What `dirname`, `realpath` and `readlink -f` print."""
    path = as_text(arguments[-1]) if arguments else UNKNOWN
    if not is_literal(path) or not os.path.isabs(path) or (program == "readlink" and len(arguments) == 1):
        return made_from(*arguments)
    return os.path.dirname(path) if program == "dirname" else path


def outcome_of_test(program: str, operands: list[Any], load: Callable[[str], str]) -> bool | None:
    """For the simplest tests, on known values."""
    if program not in TESTS:
        return None
    if operands[-1:] == ["]"]:
        operands = operands[:-1]
    if len(operands) == 3 and operands[1] in ("=", "==", "!=") and is_other_agent(operands[0], operands[2]):
        return bool(operands[1] == "!=")
    if not all(isinstance(operand, str) and is_literal(operand) for operand in operands):
        return None
    if len(operands) == 2 and operands[0] in ("-z", "-n"):
        return (operands[1] != "") is (operands[0] == "-n")
    if len(operands) == 2 and operands[0] == "-t":
        return False  # A hook has no terminal.
    if len(operands) == 2 and operands[0] in ("-f", "-e", "-r") and operands[1].endswith(_SCRIPTS):
        return True if os.path.isabs(operands[1]) and load(operands[1]) else None
    if len(operands) == 3 and operands[1] in ("=", "==", "!=") and not re.search(r"[*?[(]", operands[2]):
        return (operands[0] == operands[2]) is (operands[1] != "!=")
    return None


def is_other_agent(value: Any, name: Any) -> bool:
    """Whether comparing these asks if the script serves another agent."""
    is_open = not is_literal(value) and made_from(value) != FROM_INPUT
    return is_open and bool(re.fullmatch(OTHER_AGENT, as_text(name)))


def kind_of_test(program: str, operands: list[Any], stdin: Any) -> str:
    """What a branch on this command's status depends on."""
    texts = list(map(as_text, operands))
    if program in TESTS or program == "case":
        if Input(("hook_event_name",)) in operands:
            return MODE
        asks_presence = not _ASK_PRESENCE.isdisjoint(texts)
        if SETTING in texts and made_from(*operands) != FROM_INPUT:
            return MODE
        if asks_presence:
            return CHECK
        return MATCH if made_from(*operands) == FROM_INPUT else OTHER
    # With a bare path, `jq -e` asks only whether the field is there.
    asks_jq = program == "jq" and any(re.fullmatch(r"-\w*e\w*", text) for text in texts)
    if program in ("grep", "egrep", "rg") or (asks_jq and not re.fullmatch(r"[\w.]+", texts[-1])):
        return MATCH if made_from(stdin, *operands) == FROM_INPUT else OTHER
    return CHECK if program in (*_FINDS_OUT, "jq", "cat", "echo", "printf", "tee", "") else OTHER


def inline_code(program: str, arguments: list[str], stdin: Any) -> tuple[str, str] | None:
    """The language and the text of a program that stands in the command itself."""
    language = "python" if re.fullmatch(r"python[\d.]*", program) else "javascript"
    if language != "python" and program not in ("node", "bun"):
        return None
    if len(arguments) > 1 and arguments[0] == ("-c" if language == "python" else "-e"):
        return language, arguments[1]
    return (language, stdin) if arguments[:1] in ([], ["-"]) and isinstance(stdin, str) else None


def only_reads(git_arguments: list[str]) -> bool:
    return any(
        word in ("status", "diff", "log", "rev-parse", "ls-files", "--show-current") for word in git_arguments
    )
