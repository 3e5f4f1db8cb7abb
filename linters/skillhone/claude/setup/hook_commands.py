"""What a command hook runs: its command line, the scripts that it starts, and those that they start."""

import os
import re
from collections.abc import Hashable
from typing import NamedTuple

from skillhone.base.limits import MAX_LINE, MAX_TEXT
from skillhone.base.memo import remembered
from skillhone.claude.disk.components import File
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.hooks import PATH_VARIABLES
from skillhone.claude.setup import variables
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.hook_scripts import (
    SOME_HOME,
    Run,
    handed_on,
    language_of,
    locate,
    module_of,
    original_of,
    runs_in,
)
from skillhone.syntax import shell
from skillhone.syntax.flow.steps import Flow
from skillhone.syntax.flow.values import UNKNOWN, is_literal
from skillhone.syntax.shell import SHELLS, Script

_MAX_RUNS = 50  # Scripts that one hook starts.
# Only a module that may read a hook's input, or make its output, is worth following.
_TALKS = r"stdin|stdout|console\.log|hookSpecificOutput|permissionDecision"
_LONGEST_MODULE = 30_000


class Program(NamedTuple):
    """The command, or a script that could be read."""

    text: str
    language: str  # A shell's name, "python", "javascript" or "typescript". Empty for any other.
    flow: Flow
    run: Run | None = None


class _Followed(NamedTuple):
    runs: list[Run]
    programs: list[Program]


def command_line(handler: Handler) -> str:
    """The text that goes to `/bin/sh`; empty for any other kind of handler."""
    uses_sh = "args" not in handler.fields and handler.fields.get("shell") != "powershell"
    return _as_shell(handler) if uses_sh else ""


def as_run(handler: Handler) -> str:
    """The `command_line` without the double quotes that make no difference on this machine."""
    command, known_folders = command_line(handler), folders(handler)
    if any(" " in folder for folder in known_folders.values()):
        return command
    for word in reversed([word for command in shell.parse(command).commands for word in command.words]):
        written = command[word.start : word.end]
        bare = written.replace('"', "")
        is_path = bool(word.variables) and all(variable.name in known_folders for variable in word.variables)
        if is_path and bare == word.value and not set(bare) & set(" \t\n*?[;&|<>()'`"):
            command = command[: word.start] + bare.ljust(len(written), "\0") + command[word.end :]
    return command.replace("\0", "")


def _as_shell(handler: Handler) -> str:
    """The command; with `args`, a command line that does the same."""
    text, arguments = handler.text("command"), handler.fields.get("args")
    if isinstance(arguments, list):
        special = rf'[\\"`]|\$(?!\{{(?:{"|".join(PATH_VARIABLES)})\}})'
        words = (re.sub(special, r"\\\g<0>", word) for word in (text, *arguments) if isinstance(word, str))
        text = " ".join(f'"{word}"' for word in words)
    elif handler.fields.get("shell") == "powershell":
        return ""
    return text if handler.type == "command" and len(text) <= _share(handler, MAX_LINE) else ""


def _share(handler: Handler, most: int) -> int:
    """A hook gets `most` characters, and all the hooks of a file ten times as many."""
    return min(most, 10 * most // len(handlers(handler.file)))


def scripts_inline(handler: Handler) -> list[Script]:
    """The command, parsed, and then what it passes to `sh -c` and the like."""
    found = [shell.parse(_as_shell(handler))]
    for command in found[0].commands:
        values = [word.value for word in command.words]
        if len(values) > 2 and os.path.basename(values[0]) in SHELLS and re.fullmatch(r"-\w*c", values[1]):
            found.append(shell.parse(values[2]))
    return found


def folders(handler: Handler) -> dict[str, str]:
    """Where each path variable, and `HOME`, leads, as far as the files at hand tell."""
    return variables.folders(handler.file, handler.keys)


def runs(handler: Handler) -> list[Run]:
    """The scripts that the handler starts, itself or through others."""
    return _followed(handler).runs


def programs(handler: Handler) -> list[Program]:
    """The command, then each of those scripts that can be read."""
    return _followed(handler).programs


def hooks_running(workspace: Workspace, path: str) -> list[File]:
    """The files with a hook that starts this script, in the plugin and the projects around it."""
    folder = os.path.dirname(path)
    scopes = dict.fromkeys((*workspace.owners(folder), *workspace.projects_around(folder)))
    return [file for scope in scopes for file in scope.files.values() if path in script_paths(file)]


def script_paths(file: File) -> set[str]:
    """Every script that the file's hooks start, whether or not it exists."""
    return {run.path for handler in handlers(file) for run in runs(handler) if run.path}


@remembered
def _followed_in(file: File) -> dict[Hashable, _Followed]:
    """By a handler's key path, and by its command and folders, which several events often share."""
    return {}


def _followed(handler: Handler) -> _Followed:
    known = _followed_in(handler.file)
    if handler.keys not in known:
        command = _as_shell(handler)
        if (alike := (command, frozenset(folders(handler).items()))) not in known:
            known[alike] = _Followed([], [])
            if command:
                _follow(handler, command, "sh", None, known[alike])
        known[handler.keys] = known[alike]
    return known[handler.keys]


def _follow(handler: Handler, text: str, language: str, run: Run | None, found: _Followed) -> None:
    started: list[Run] = []
    if run and run.is_sourced:  # That is read with the script around it.
        flow = Flow(is_complete=False)
    elif language in SHELLS:
        flow, started = _follow_shell(handler, text, language, run)
    elif run and language:
        flow, started = _follow_code(handler, text, language, run)
    else:
        flow = Flow(is_complete=False)
    found.programs.append(Program(text, language, flow, run))
    for inner in started:
        # A helper whose output is kept from Claude Code is read once, whatever its arguments.
        is_helper = run and not inner.start.is_heard
        is_new = not any(
            inner.path == other.path and (is_helper or inner.arguments == other.arguments)
            for other in found.runs
        )
        if len(found.runs) < _MAX_RUNS and (is_new or not run):
            found.runs.append(inner)
            if is_new and (script := _text_of(handler, inner.path)):
                _follow(handler, script, language_of(inner, script), inner, found)


def _follow_shell(handler: Handler, text: str, language: str, run: Run | None) -> tuple[Flow, list[Run]]:
    from skillhone.syntax.flow.from_shell import follow_shell
    from skillhone.syntax.flow.shell_simple import REPOSITORY

    environment = dict.fromkeys(PATH_VARIABLES, UNKNOWN) | {"HOME": SOME_HOME} | folders(handler)
    environment[REPOSITORY] = environment["CLAUDE_PROJECT_DIR"]
    arguments = (run.path or "", *run.arguments) if run else ("sh",)

    def load(value: str) -> str:
        return _text_of(handler, locate(handler, value) or original_of(handler, value))

    flow, starts = follow_shell(text, language, environment, arguments, load)
    return flow, [inner for start in starts for inner in runs_in(handler, start, run)]


def _follow_code(handler: Handler, text: str, language: str, run: Run) -> tuple[Flow, list[Run]]:
    from skillhone.syntax.flow.from_code import follow_code

    # Only the flags and the number of arguments matter, so a launcher is read once for all that it starts.
    flags = None
    if all(map(is_literal, run.arguments)):
        flags = frozenset(word.partition("=")[0] if word[:1] == "-" else "" for word in run.arguments)
    known, alike = _code_in(handler.file), (run.path, len(run.arguments), flags)
    if alike not in known:
        modules: list[str] = []

        def load(name: str) -> str:
            path = module_of(handler, run, name, language)
            module = _text_of(handler, path)
            if not path or len(module) > _LONGEST_MODULE or not re.search(_TALKS, module):
                return ""
            modules.append(path)
            return module

        known[alike] = follow_code(text, language, len(run.arguments), load, flags), modules
    flow, modules = known[alike]
    imported = [run._replace(path=path, interpreter="import", arguments=(), launcher=run) for path in modules]
    return flow, [*imported, *handed_on(handler, run.start, len(run.arguments), text, run)]


@remembered
def _code_in(file: File) -> dict[Hashable, tuple[Flow, list[str]]]:
    """Each script's flow, and the modules that went into it."""
    return {}


def _text_of(handler: Handler, path: str | None) -> str:
    files = handler.file.scope.workspace.files
    text = files.document(path).text if path and files.is_file(path) else ""
    return text if len(text) <= _share(handler, MAX_TEXT) else ""
