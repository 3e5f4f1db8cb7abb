"""The files of the repository that run when a hook, a server or a skill's command starts."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from skillhone.base.paths import resolve
from skillhone.claude.disk.files import Files

_MAX_SCRIPTS = 100  # Behind one command.
_SCRIPT_PATH = r"(?<![\w./-])[\w./-]+?\.(?:sh|bash|zsh|py|[mc]?js|ts|rb|pl|php|ps1)\b"
_PYTHON_IMPORT = r"(?m)^[ \t]*+(?:from|import) ([\w.]++)"
_NODE_IMPORT = r"""["'](\.\.?/[\w./-]++)["']"""


class Script(NamedTuple):
    path: str
    is_executable: bool
    text: str


def named_in(files: Files, text: str, folders: Mapping[str, str]) -> Iterator[str]:
    """The scripts whose paths start at one of these variables."""
    for variable, rest in re.findall(r'\$\{?(\w++)\}?"?(/[\w./-]++)', text):
        path = resolve(folders[variable], "." + rest) if variable in folders else ""
        if path and files.is_file(path) and (re.search(_SCRIPT_PATH, rest) or files.is_executable(path)):
            yield path


def scripts_behind(files: Files, started: Iterable[str], folders: Mapping[str, str]) -> tuple[Script, ...]:
    """Those that are started, and those that they name or import in turn, as far as their text shows."""
    found: dict[str, Script] = {}
    pending = list(started)
    while pending and len(found) < _MAX_SCRIPTS:
        path = pending.pop(0)
        if path not in found and files.is_file(path):
            try:
                text = files.read(path)
            except OSError:
                text = ""
            found[path] = Script(path, files.is_executable(path), text)
            code = re.sub(r"(?m)^[ \t]*+(#|//|\*).*", "", text)
            pending += named_in(files, code, folders)
            pending += (resolve(os.path.dirname(path), name) for name in dict.fromkeys(_used_by(path, code)))
    return tuple(sorted(found.values()))


def _used_by(path: str, code: str) -> Iterator[str]:
    """Paths from the script's own folder, which is what a variable before one mostly holds."""
    yield from (name.lstrip("/") for name in re.findall(_SCRIPT_PATH, code))
    if path.endswith(".py"):
        for module in re.findall(_PYTHON_IMPORT, code):
            name = module.lstrip(".").replace(".", "/")
            yield from (f"{name}.py", f"{name}/__init__.py", f"../{name}.py")
    elif path.endswith(("js", ".ts")):
        for name in re.findall(_NODE_IMPORT, code):
            yield from (f"{name}.js", f"{name}.ts", name.removesuffix(".js") + ".ts", f"{name}/index.js")
