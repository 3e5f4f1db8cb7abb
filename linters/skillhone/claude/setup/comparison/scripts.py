"""The files of the repository that run when a hook, a server or a command starts.

This goes by the paths and imports that their text shows, and would rather take in too many than too few.
"""

import json
import os
import re
from collections.abc import Iterator

from skillhone.base.limits import MAX_PLACES
from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside, resolve
from skillhone.claude.disk.components import File
from skillhone.claude.disk.files import Files
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.setup.effects import Effect, Script
from skillhone.claude.setup.variables import folders

_RUNNING = ("guard", "hook", "server", "command", "setting")
_ENDINGS = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".ps1")
_PYTHON_IMPORT = r"(?m)^[ \t]*+(?:from ([\w.]++) import \(?\s*+([\w, ]*+)|import ([\w.]++))"
_NODE_IMPORT = r"""["'](\.\.?/[\w./-]++)["']"""


def with_scripts(effect: Effect, scope: Scope, file: File | None) -> Effect:
    """Without a file, it is one of the plugin's own."""
    if effect.kind not in _RUNNING:
        return effect
    files, programs = scope.workspace.files, []
    bases = sorted({*folders(file).values(), *folders(file, ()).values()}) if file else [scope.root]
    if not file and not effect.detail:
        # It is named after a file or a folder, such as `bin`, whose content decides what it does.
        place = os.path.join(scope.root, effect.name)
        programs = [place] if files.is_file(place) else sorted(files.below(place))
        if data := [files.document(path).data for path in programs if path.endswith(".json")]:
            effect = effect._replace(detail=json.dumps(data[0] if len(data) == 1 else data, sort_keys=True))

    def is_data(path: str, folder: str) -> bool:
        """A list that is kept with a guard decides what it refuses."""
        return effect.kind == "guard" and is_inside(path, folder) and path not in scope.files

    command = f"{effect.name} {effect.detail}"
    named = [resolve(base, word) for word in _paths_in(command) for base in bases]
    pending = programs + [path for path in named if _may_run(files, path) or is_data(path, scope.root)]
    if re.search(r"\b(npm|pnpm|yarn|bun)\b.*\b(run|start)\b", command):
        pending += [os.path.join(base, "package.json") for base in bases]
    found: dict[str, Script] = {}
    while pending and len(found) < MAX_PLACES:
        path = pending.pop(0)
        if path not in found and is_inside(path, scope.workspace.root) and (read := _read(files, path)):
            found[path], used = read
            folder = os.path.dirname(path)
            for word in used:
                places = (resolve(base, word) for base in (folder, *bases))
                if word.endswith(_ENDINGS):
                    pending += places
                elif effect.kind == "guard" and folder not in bases:
                    pending += [place for place in places if is_data(place, folder)]
    return effect._replace(scripts=tuple(sorted(found.values())))


def _may_run(files: Files, path: str) -> bool:
    """An interpreter may be given a file without an ending."""
    is_script = path.endswith((*_ENDINGS, "package.json")) or "." not in os.path.basename(path)
    return files.is_file(path) and (is_script or files.is_executable(path))


def _read(files: Files, path: str) -> tuple[Script, list[str]] | None:
    """With the paths that it uses. None if it is no file."""
    known = _known(files)
    if path not in known:
        known[path] = None
        if files.is_file(path):
            try:
                text = files.read(path)
            except OSError:
                text = ""
            script = Script(path, files.is_executable(path), text)
            if path.endswith("package.json"):  # Its version and description start nothing.
                data = [files.document(path).get((key,)) for key in ("scripts", "dependencies")]
                script = script._replace(text=repr(data))
            code = re.sub(r"(?m)^[ \t]*+(#|//|\* ).*", "", script.text)
            used = [word for word in _paths_in(code) if "." in word] if _may_run(files, path) else []
            known[path] = script, [*used, *dict.fromkeys(_imported(path, code))]
    return known[path]


@remembered
def _known(files: Files) -> dict[str, tuple[Script, list[str]] | None]:
    return {}


def _paths_in(text: str) -> list[str]:
    """Without the variable or the `~` that one may start with. In quotes, a path may hold spaces."""
    text = re.sub(r"\$\w++|\$\{\w++\}", "\0", text).replace("\\\\ ", " ")
    quoted = re.findall(r"""(?<=["'\0])[\w./@+-][\w./@+() -]{0,200}+(?=\\?["'])""", text)
    words = dict.fromkeys([*re.findall(r"[\w./-]++", text), *quoted])
    return [word.lstrip("/") for word in words if "/" in word or re.search(r"\.\w++$", word)]


def _imported(path: str, code: str) -> Iterator[str]:
    if path.endswith(".py"):
        for package, members, module in re.findall(_PYTHON_IMPORT, code):
            for dotted in (
                package or module,
                *(f"{package}.{member}" for member in re.findall(r"\w+", members)),
            ):
                name = dotted.strip(".").replace(".", "/")
                yield from (f"{name}.py", f"{name}/__init__.py", f"../{name}.py")
    elif path.endswith(("js", ".ts")):
        for name in re.findall(_NODE_IMPORT, code):
            yield from (f"{name}.js", f"{name}.ts", name.removesuffix(".js") + ".ts", f"{name}/index.js")
