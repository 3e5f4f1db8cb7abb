"""Which word of a hook's command names a script, where that script lies, and in what language it is."""

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from skillhone.base.paths import is_inside, resolve
from skillhone.claude.setup import variables
from skillhone.claude.setup.handlers import Handler
from skillhone.syntax.document import Span
from skillhone.syntax.flow.values import UNKNOWN, is_literal
from skillhone.syntax.shell import SHELLS, Word

if TYPE_CHECKING:
    from skillhone.syntax.flow.shell_state import Start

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
_RUNS_NO_FILE = ("-c", "-e", "-m", "-p", "-n", "-lc", "-Command", "--check")
_MOVES = ("--directory", "--cwd")  # After these, a relative path starts somewhere else.
NODE_ENDINGS = ("", ".js", ".mjs", ".cjs", ".json", ".ts", ".mts", ".tsx", ".node")
_DEEPEST = 10  # Folders in a path that is looked for by its end.
SOME_HOME = UNKNOWN + "~"
_STARTS_OTHERS = r"spawn|execFile|subprocess|runpy|os\.exec|require\(\w++\)"
_FROM_VARIABLE = r"(?:\$\{\w++(?::-[^}]*+)?\}|\$\w++|~)(/[^$`*?]*+)?"


class Run(NamedTuple):
    """A script that a hook starts."""

    word: Word
    path: str | None  # None where that depends on the machine, or on the project that uses a plugin.
    interpreter: str  # Empty when the script is started directly, and "import" for a module.
    relative: bool  # To whichever directory Claude is in.
    arguments: tuple[str, ...]
    start: "Start"
    launcher: "Run | None"  # The script that starts it, if the command does not.
    is_copied: bool = False  # What runs is a copy of this file in someone's home folder.

    @property
    def written(self) -> str:
        return self.word.value

    @property
    def is_sourced(self) -> bool:
        """Whether it runs as a part of its launcher."""
        return self.interpreter in ("source", ".", "import")


def runs_in(handler: Handler, start: "Start", launcher: Run | None) -> Iterator[Run]:
    """The scripts that one command starts."""
    if start.values[1:2] in (["-e"], ["-c"]) and start.values[3:]:
        yield from handed_on(handler, start, len(start.values) - 3, start.values[2], launcher)
    for at, interpreter in _started(start.values):
        value, word = start.values[at], start.words[at]
        directory = start.directory if set(_MOVES).isdisjoint(start.values[:at]) else UNKNOWN
        path = locate(handler, value, directory)
        original = None if path else original_of(handler, value)
        if path or original or _is_relative(value) or re.fullmatch(_FROM_VARIABLE, word.value):
            is_relative, arguments = _is_relative(value) and not directory, tuple(start.values[at + 1 :])
            yield Run(
                word, path or original, interpreter, is_relative, arguments, start, launcher, bool(original)
            )


def handed_on(handler: Handler, start: "Start", count: int, code: str, launcher: Run | None) -> Iterator[Run]:
    """As in `node launcher.js check.js`: the script among the last words, if the code can start others."""
    places = range(len(start.values) - count, len(start.values))
    at = next((at for at in places if start.values[at].endswith(tuple(_LANGUAGES))), None)
    if at is None or not re.search(_STARTS_OTHERS, code):
        return
    values, words = [UNKNOWN, *start.values[at:]], start.words[at - 1 :]
    # Only the launcher knows where a relative path starts, so it counts only if the plugin has that file.
    if root := _folders(handler).get("CLAUDE_PLUGIN_ROOT"):
        bundled = resolve(root, values[1]) if _is_relative(values[1]) else ""
        if bundled and handler.file.scope.workspace.files.is_file(bundled):
            values[1] = bundled
    span = Span(0, 0) if launcher and launcher.start is start else start.span
    yield from runs_in(
        handler, start._replace(values=values, words=words, directory=UNKNOWN, span=span), launcher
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
            or before in (*_TAKES_VALUE, *_MOVES)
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


def _folders(handler: Handler) -> dict[str, str]:
    return variables.folders(handler.file, handler.keys)


def locate(handler: Handler, value: str, directory: str | None = None) -> str | None:
    """Only a path that starts from one of the known folders is the same on every machine."""
    known = _folders(handler)
    if _is_relative(value):
        value = os.path.join(known.get("CLAUDE_PROJECT_DIR", UNKNOWN), directory or "", value)
    folder = next((folder for folder in known.values() if is_inside(value, folder)), None)
    rest = value[len(folder or "") :]
    if not folder or not is_literal(rest) or not rest.isprintable() or "*" in rest or "?" in rest:
        return None
    return resolve(folder, "." + rest)


def original_of(handler: Handler, value: str) -> str | None:
    """For a path into someone's home folder, the file here that it ends in."""
    scope = handler.file.scope
    home = re.match(rf"(?:{SOME_HOME}|/(?:Users|home)/[^/]++)/", value)
    if not home or not is_literal(rest := value[home.end() :]):
        return None
    # A repository of personal settings holds the scripts that it expects in `~/.claude`.
    paths = [resolve(scope.workspace.top, tail) for tail in tails(rest)]
    if paths and rest.startswith(".claude/"):
        paths.insert(0, resolve(scope.root, rest.removeprefix(".claude/")))
    return next((path for path in paths if scope.workspace.files.is_file(path)), None)


def tails(path: str) -> list[str]:
    """The relative paths that it ends in, longest first. A bare name would match by chance."""
    parts = path.split("/")
    if ".." in parts or "" in parts or "\0" in path:
        return []
    return ["/".join(parts[at:]) for at in range(len(parts) - 1)][-_DEEPEST:]


def module_of(handler: Handler, run: Run, name: str, language: str) -> str | None:
    """The file that a script imports by this name, if that lies with it."""
    scope, folder = handler.file.scope, os.path.dirname(run.path or "")
    if not is_literal(name) or "\0" in name:
        return None
    if language == "python":
        # Scripts put these on `sys.path` in more ways than can be followed.
        stems = [
            resolve(folder, place + name.replace(".", "/").lstrip("/"))
            for place in ("", "lib/", "../", "../lib/")
        ]
        paths = [stem + ending for stem in stems for ending in (".py", "/__init__.py")]
    else:
        stem = resolve(folder, name)
        paths = [start + ending for start in (stem, os.path.splitext(stem)[0]) for ending in NODE_ENDINGS]
    top = scope.root if scope.kind == "plugin" else scope.workspace.top
    return next(
        (path for path in paths if is_inside(path, top) and scope.workspace.files.is_file(path)), None
    )


def language_of(run: Run, text: str) -> str:
    name, by_ending = run.interpreter, _LANGUAGES.get(os.path.splitext(run.path or "")[1], "")
    if name in ("", UNKNOWN):
        shebang = re.match(r"#!\s*+\S*?([^\s/]++)(?!/)(?:(?<=env)(?:\s++-\S++)*+\s++(\S++))?", text[:200])
        name = shebang[2] or shebang[1] if shebang else by_ending
    if name in (*SHELLS, "source", "."):
        return name if name in SHELLS else "bash"
    if by_ending not in ("", "sh"):
        return by_ending
    return "python" if name.startswith(("python", "uv")) else "javascript" if name == "node" else ""
