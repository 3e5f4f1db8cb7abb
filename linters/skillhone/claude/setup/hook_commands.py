"""What a command hook runs: its command line, the scripts that it starts, and those that they start."""

import os
import re
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from skillhone.base.limits import MAX_LINE, MAX_TEXT
from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside, resolve
from skillhone.claude.disk.components import File
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.hooks import PATH_VARIABLES
from skillhone.claude.setup import variables
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.syntax import shell
from skillhone.syntax.document import Span
from skillhone.syntax.flow.steps import Flow
from skillhone.syntax.flow.values import UNKNOWN, is_literal
from skillhone.syntax.shell import SHELLS, Script, Word

if TYPE_CHECKING:
    from skillhone.syntax.flow.shell_state import Start

_MAX_RUNS = 50  # Scripts that one hook starts.
_INTERPRETERS = (
    r"python[\d.]*|node|ruby|perl|php|tsx|ts-node|bun|deno|uv|pwsh|powershell|source|\.|" + "|".join(SHELLS)
)
_WRAPPERS = ("env", "exec", "nohup", "nice", "timeout", "npx", "bunx", "xargs", "poetry", "pipenv", "pnpm")
_LANGUAGES = {
    **dict.fromkeys((".sh", ".bash", ".zsh"), "sh"),
    **dict.fromkeys((".js", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".mts"), "typescript"),
    ".py": "python",
    **dict.fromkeys((".rb", ".pl", ".php", ".ps1"), ""),
}
_TAKES_VALUE = ("--with", "--python", "--project", "--env-file", "--import", "--require", "-ExecutionPolicy")
_RUNS_NO_FILE = ("-c", "-e", "-m", "-p", "-n", "-lc", "-Command", "--check", "--directory", "--cwd")
_SOME_HOME = UNKNOWN + "~"
_STARTS_OTHERS = r"\bspawn|\bexecFile|\bsubprocess\b|\brunpy\b|\bos\.exec"
_FROM_VARIABLE = r"(?:\$\{\w++(?::-[^}]*+)?\}|\$\w++|~)(/[^$`*?]*+)?"


class Run(NamedTuple):
    """A script that a hook starts."""

    word: Word
    path: str | None  # None where that depends on the machine, or on the project that uses a plugin.
    interpreter: str  # Empty when the script is started directly.
    relative: bool  # To whichever directory Claude is in.
    arguments: tuple[str, ...]
    start: "Start"
    launcher: "Run | None"  # The script that starts it, if the command does not.

    @property
    def written(self) -> str:
        return self.word.value

    @property
    def is_copied(self) -> bool:
        """Whether what runs is a copy of this file in someone's home folder."""
        return self.start.values[-len(self.arguments) - 1].startswith(_SOME_HOME)

    @property
    def is_sourced(self) -> bool:
        return self.interpreter in ("source", ".")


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
    starts: list[Start] = []
    if language in SHELLS and not (run and run.is_sourced):  # That is read with the script around it.
        from skillhone.syntax.flow.from_shell import follow_shell
        from skillhone.syntax.flow.shell_simple import REPOSITORY

        environment = dict.fromkeys(PATH_VARIABLES, UNKNOWN) | {"HOME": _SOME_HOME} | folders(handler)
        environment[REPOSITORY] = environment["CLAUDE_PROJECT_DIR"]
        arguments = (run.path or "", *run.arguments) if run else ("sh",)

        def load(value: str) -> str:
            return _text_of(handler, _locate(handler, value, None))

        flow, starts = follow_shell(text, language, environment, arguments, load)
    elif run and language and language not in SHELLS:
        from skillhone.syntax.flow.from_code import follow_code

        flow = follow_code(text, language, len(run.arguments))
        if run.arguments and run.arguments[0].endswith(tuple(_LANGUAGES)) and re.search(_STARTS_OTHERS, text):
            # As in `node launcher.js check.js`.
            values = [UNKNOWN, *run.arguments]
            words = run.start.words[-len(values) :]
            starts = [run.start._replace(values=values, words=words, directory=UNKNOWN, span=Span(0, 0))]
    else:
        flow = Flow(is_complete=False)
    found.programs.append(Program(text, language, flow, run))
    for start in starts:
        for inner in _runs(handler, start, run):
            # A helper whose output is kept from Claude Code is read once, whatever its arguments.
            is_helper = run and not start.is_heard
            is_new = not any(
                inner.path == other.path and (is_helper or inner.arguments == other.arguments)
                for other in found.runs
            )
            if len(found.runs) < _MAX_RUNS and (is_new or not run):
                found.runs.append(inner)
                if is_new and (script := _text_of(handler, inner.path)):
                    _follow(handler, script, _language_of(inner, script), inner, found)


def _text_of(handler: Handler, path: str | None) -> str:
    files = handler.file.scope.workspace.files
    text = files.document(path).text if path and files.is_file(path) else ""
    return text if len(text) <= _share(handler, MAX_TEXT) else ""


def _runs(handler: Handler, start: "Start", launcher: Run | None) -> Iterator[Run]:
    for at, interpreter in _started(start.values):
        value, word = start.values[at], start.words[at]
        path = _locate(handler, value, start.directory)
        is_relative = _is_relative(value)
        if path or is_relative or re.fullmatch(_FROM_VARIABLE, word.value):
            arguments = tuple(start.values[at + 1 :])
            yield Run(
                word, path, interpreter, is_relative and not start.directory, arguments, start, launcher
            )


def _started(values: list[str]) -> Iterator[tuple[int, str]]:
    """Which word names a script to run, and its interpreter."""
    interpreter = ""
    for at, value in enumerate(values):
        name, before = os.path.basename(value).removesuffix(".exe"), values[at - 1] if at else ""
        is_script = name.endswith(tuple(_LANGUAGES))
        if interpreter and value in _RUNS_NO_FILE:
            return
        if (
            name in _WRAPPERS
            or before in _TAKES_VALUE
            or (at and re.fullmatch(r"-.*|run|\d+\w?|\w+=.*", value))
        ):
            continue
        if re.fullmatch(_INTERPRETERS, name):
            interpreter = name
        elif at == 0 and not is_literal(name) and "/" not in value:
            interpreter = UNKNOWN  # As in `"$PYTHON" check.py`.
        else:
            if interpreter:
                is_script |= interpreter in (*SHELLS, "source", ".") and "/" in value
            else:  # To `npx`, `owner/name` is a package.
                is_script = "/" in value and values[0] not in ("npx", "bunx", "pnpm")
            if is_script:
                yield at, interpreter
            return


def _is_relative(value: str) -> bool:
    return bool(re.fullmatch(r"[\w.][\w./@+-]*", value))


def _locate(handler: Handler, value: str, directory: str | None) -> str | None:
    """Only a path that starts from one of the known folders is the same on every machine."""
    known, scope = folders(handler), handler.file.scope
    if value.startswith(personal := _SOME_HOME + "/.claude/"):
        # A repository of personal settings holds the scripts that it expects there.
        path = resolve(scope.root, value.removeprefix(personal))
        return path if is_inside(path, scope.root) and scope.workspace.files.is_file(path) else None
    if _is_relative(value):
        value = os.path.join(known.get("CLAUDE_PROJECT_DIR", UNKNOWN), directory or "", value)
    folder = next((folder for folder in known.values() if is_inside(value, folder)), None)
    if not folder or not is_literal(value) or re.search(r"[\0*?]", value[len(folder) :]):
        return None
    return resolve(folder, "." + value[len(folder) :])


def _language_of(run: Run, text: str) -> str:
    name, by_ending = run.interpreter, _LANGUAGES.get(os.path.splitext(run.path or "")[1], "")
    if name in ("", UNKNOWN):
        shebang = re.match(r"#!\s*+\S*?([^\s/]++)(?!/)(?:(?<=env)(?:\s++-\S++)*+\s++(\S++))?", text[:200])
        name = shebang[2] or shebang[1] if shebang else by_ending
    if name in SHELLS or run.is_sourced:
        return "bash" if run.is_sourced else name
    if by_ending not in ("", "sh"):
        return by_ending
    return "python" if name.startswith(("python", "uv")) else "javascript" if name == "node" else ""
