"""What a command hook runs: its shell commands, and the scripts that those start."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from skillhone.base.memo import remembered
from skillhone.base.paths import resolve
from skillhone.claude.disk.components import File
from skillhone.claude.setup import variables
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.syntax import shell
from skillhone.syntax.document import KeyPath
from skillhone.syntax.shell import Command, Script, Word

# Far above real use. Longer commands are not looked into.
_MAX_COMMAND = 20_000
_MAX_COMMANDS = 100_000  # Shared equally by the hooks of one file.
SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
_INTERPRETERS = r"python[\d.]*|node|ruby|perl|php|tsx|ts-node|bun|deno|uv|pwsh|source|\.|" + "|".join(SHELLS)
_WRAPPERS = ("env", "exec", "nohup", "nice", "timeout", "npx", "bunx", "xargs")
_SCRIPT_ENDINGS = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".ps1")
_FROM_VARIABLE = r"(?:\$\{(\w++)(?::-[^}]*+)?\}|\$(\w++)|~)(/[^$`*?]*+)?"


class Run(NamedTuple):
    """A script that a hook starts."""

    written: str  # As in the command, without quotes.
    path: str | None  # None where that depends on the machine, or on the project that uses a plugin.
    interpreter: str  # Empty when the script is started directly.
    relative: bool  # To whichever directory Claude is in.
    optional: bool  # An earlier command tests for it, or makes it.
    word: Word
    command: Command


def command_line(handler: Handler) -> str:
    """The text that goes to `/bin/sh`; empty for any other kind of handler."""
    uses_sh = "args" not in handler.fields and handler.fields.get("shell") != "powershell"
    text = handler.text("command")
    return text if handler.type == "command" and uses_sh and is_short_enough(handler, text) else ""


def is_short_enough(handler: Handler, command: str) -> bool:
    return len(command) <= _MAX_COMMAND and len(command) * len(handlers(handler.file)) <= _MAX_COMMANDS


def scripts_inline(handler: Handler) -> list[Script]:
    """The command, parsed, and then what it passes to `sh -c` and the like."""
    arguments = handler.fields.get("args")
    if handler.type == "command" and isinstance(arguments, list):
        command = Command()
        command.words = [
            Word(each) for each in (handler.text("command"), *arguments) if isinstance(each, str)
        ]
        outer = Script([command], [], [])
    else:
        outer = shell.parse(command_line(handler))
    inner = filter(None, map(_shell_argument, outer.commands))
    return [outer, *(shell.parse(text) for text in inner if is_short_enough(handler, text))]


def _shell_argument(command: Command) -> str | None:
    values = [word.value for word in command.words]
    runs_text = (
        len(values) > 2 and os.path.basename(values[0]) in SHELLS and re.fullmatch(r"-\w*c", values[1])
    )
    return values[2] if runs_text else None


def folders(handler: Handler) -> dict[str, str]:
    """Where each path variable, and `HOME`, leads, as far as the files at hand tell."""
    return variables.folders(handler.file, handler.keys)


def runs(handler: Handler) -> list[Run]:
    """The scripts that the handler starts, in order."""
    found = _runs_in(handler.file)
    if handler.keys not in found:
        known = folders(handler)
        found[handler.keys] = [run for script in scripts_inline(handler) for run in _runs(script, known)]
    return found[handler.keys]


@remembered
def _runs_in(file: File) -> dict[KeyPath, list[Run]]:
    return {}


def script_paths(file: File) -> list[str]:
    """Every script that the file's hooks start, whether or not it exists."""
    return [run.path for handler in handlers(file) for run in runs(handler) if run.path]


def _runs(script: Script, known: dict[str, str]) -> Iterator[Run]:
    directory, moved = known.get("CLAUDE_PROJECT_DIR"), False
    mentioned: set[str] = set()
    for command in script.commands:
        if command.program in ("cd", "pushd"):
            directory, moved = _locate(command.words[-1].value, known, directory), True
        for word, interpreter in _started(command.words):
            relative = _is_relative(word.value)
            if relative or re.fullmatch(_FROM_VARIABLE, word.value):
                path = _locate(word.value, known, directory)
                optional = os.path.basename(word.value) in mentioned
                yield Run(word.value, path, interpreter, relative and not moved, optional, word, command)
        if command.program not in ("echo", "printf") or command.redirects:
            mentioned.update(os.path.basename(word.value) for word in command.words + command.redirects)


def _started(words: list[Word]) -> Iterator[tuple[Word, str]]:
    """The words that name a script to run, each with its interpreter."""
    interpreter = ""
    for at, word in enumerate(words):
        name = os.path.basename(word.value)
        if interpreter and word.value in ("-c", "-e", "-m", "-p", "-lc", "--directory", "--cwd"):
            return
        if name in _WRAPPERS or (at and re.fullmatch(r"-.*|run|\d+\w?|\w+=.*", word.value)):
            continue
        if re.fullmatch(_INTERPRETERS, name):
            interpreter = name
        elif interpreter:
            if name.endswith(_SCRIPT_ENDINGS) or (interpreter in SHELLS and "/" in word.value):
                yield word, interpreter
            return
        else:
            # To `npx`, `owner/name` is a package.
            if "/" in word.value and words[0].value not in ("npx", "bunx"):
                yield word, ""
            return


def _is_relative(written: str) -> bool:
    return bool(re.fullmatch(r"[\w.][\w./@+-]*", written))


def _locate(written: str, known: dict[str, str], directory: str | None) -> str | None:
    if "\0" in written:
        return None
    if found := re.fullmatch(_FROM_VARIABLE, written):
        base = known.get(found[1] or found[2] or "HOME")
        return base and resolve(base, "." + (found[3] or ""))
    return resolve(directory, written) if directory and _is_relative(written) else None
