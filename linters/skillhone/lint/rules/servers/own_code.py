"""A plugin's own server, where its code is not found behind a shell, a module's name or an import."""

import os
import re
from collections.abc import Iterator

from skillhone.base.limits import MAX_LINE
from skillhone.base.paths import ancestors, is_inside, relative, resolve
from skillhone.base.wording import code
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.servers import Server
from skillhone.claude.setup.packages import NODE_IMPORT, why_missing
from skillhone.lint.findings import Problem, Severity
from skillhone.lint.guesses import SCRIPT_ENDINGS

ROOT = "${CLAUDE_PLUGIN_ROOT}"
FAILS = "so the server does not start"
ELSEWHERE = r"--(directory|cwd|prefix|project)\b|-C$"  # Such a flag makes the program look elsewhere.
# These run what they find in the current folder.
_FROM_HERE = r"(?:p?npm|yarn|bun) (?:run|start)|(?:uv|poetry|go|cargo) run|python[\d.]* -m|node \.(?: |$)"
_INSTALL_STEP = r"\b(?:p?npm|bun|yarn) (?:install|ci|i)\b(?! -g| [\w@])"
_IMPORTS_END = 5000  # They stand at the top, and a bundle can be huge.


def problem_of(server: Server) -> Problem | None:
    if not isinstance(server.scope, Plugin):
        return None
    words = [server.fields["command"], *server.fields.get("args", [])]
    checks = (_missing_package, _behind_shell, _module_elsewhere, _project_elsewhere, _relies_on_cwd)
    return next((problem for check in checks for problem in check(server, server.scope, words)), None)


def _missing_package(server: Server, plugin: Plugin, words: list[str]) -> Iterator[Problem]:
    at = next((at for at, word in enumerate(words) if word.startswith(ROOT)), 0)
    if not re.fullmatch(r"node|(?:npx (?:-y )?)?tsx", " ".join(words[:at])):
        return
    path = resolve(plugin.root, "." + words[at].removeprefix(ROOT))
    for found in re.finditer(NODE_IMPORT, plugin.workspace.files.document(path).text[:_IMPORTS_END]):
        if cause := why_missing(plugin, path, found[1]):
            message = f"Users do not get {code(found[1])}, {FAILS}: {cause}. Add that, or bundle the package."
            severity: Severity = "info" if _is_installed_by_hand(plugin, path, found[1]) else "warning"
            yield Problem((*server.keys, "args", at - 1), message, severity=severity)


def _is_installed_by_hand(plugin: Plugin, script: str, imported: str) -> bool:
    """A `package.json` above the script names it, and a README beside or above that has users install it."""
    files = plugin.workspace.files
    package = "/".join(imported.split("/")[: 2 if imported[0] == "@" else 1])
    folders = [folder for folder in ancestors(os.path.dirname(script)) if is_inside(folder, plugin.root)]

    def says(name: str, pattern: str) -> bool:
        return any(re.search(pattern, files.document(resolve(folder, name)).text) for folder in folders)

    return says("package.json", re.escape(f'"{package}"')) and says("README.md", _INSTALL_STEP)


def _behind_shell(server: Server, plugin: Plugin, words: list[str]) -> Iterator[Problem]:
    if not re.fullmatch(r"(?:\S*/)?(?:ba|z)?sh -l?c", " ".join(words[:2])) or len(words) < 3:
        return
    from skillhone.syntax.flow.from_shell import follow_shell
    from skillhone.syntax.flow.values import is_literal

    files, keys = plugin.workspace.files, (*server.keys, "args", 1)
    environment = {"CLAUDE_PLUGIN_ROOT": plugin.root}
    _, starts = follow_shell(words[2][:MAX_LINE], "bash", environment, ["sh"], lambda path: "")
    for start in starts:
        script = next((value for value in start.values if value.endswith(SCRIPT_ENDINGS)), "")
        is_moved = any(re.match(ELSEWHERE, value) for value in start.values)
        if not script or is_moved or os.path.basename(script) in start.named_before:
            continue
        written = os.path.join(start.directory or "", script)
        if not is_literal(written) or re.search(r"[\0*?]", written):
            continue
        path = resolve(plugin.root, written)
        inner = relative(path, plugin.root)
        if not os.path.isabs(written) and files.is_file(path):
            cause = f"{code(script)} is looked for in the user's project, not the plugin"
            yield Problem(keys, f"{cause}, {FAILS}. Write {code(f'{ROOT}/{inner}')}.")
        # An earlier command may build the script.
        elif start is starts[0] and is_inside(written, plugin.root) and not files.exists(path):
            message = f"{code(inner)} does not exist, {FAILS}. Add it, or correct the path."
            yield Problem(keys, message, severity="warning")


def _module_elsewhere(server: Server, plugin: Plugin, words: list[str]) -> Iterator[Problem]:
    found = re.match(r"python[\d.]* -m ([\w.]+)", " ".join(words))
    if not found or "PYTHONPATH" in server.fields.get("env", {}):
        return
    files, module = plugin.workspace.files, resolve(plugin.root, found[1].replace(".", "/"))
    # Users may be told to install a package.
    is_package = not {"pyproject.toml", "setup.py"}.isdisjoint(files.folder(plugin.root).files)
    if not is_package and (files.is_file(module + ".py") or files.is_file(resolve(module, "__main__.py"))):
        cause = f"The module {code(found[1])} is looked for in the user's project, not the plugin"
        message = f"{cause}, {FAILS}. Set `PYTHONPATH` to `{ROOT}` in `env`."
        yield Problem((*server.keys, "args", 1), message, severity="warning")


def _project_elsewhere(server: Server, plugin: Plugin, words: list[str]) -> Iterator[Problem]:
    if words[:2] != ["uv", "run"] or len(words) < 3 or words[2].startswith("-"):
        return
    project = plugin.workspace.files.document(os.path.join(plugin.root, "pyproject.toml")).text
    if re.search(rf'(?m)^"?{re.escape(words[2])}"? *= *"[\w.]+:', project):
        message = f"`uv` looks for {code(words[2])} in the user's project, not the plugin, {FAILS}."
        yield Problem(
            (*server.keys, "args", 1), f"{message} Add `--project` and `{ROOT}`.", severity="warning"
        )


def _relies_on_cwd(server: Server, plugin: Plugin, words: list[str]) -> Iterator[Problem]:
    line = " ".join(words)
    has_root = ROOT in line or ROOT in str(server.fields.get("env"))
    if ROOT in str(server.fields.get("cwd")) and re.match(_FROM_HERE, line) and not has_root:
        message = f"`cwd` is ignored, so {code(words[0])} looks in the user's project, not the plugin."
        yield Problem((*server.keys, "cwd"), f"{message} Give it `{ROOT}` in `args`.", severity="warning")
