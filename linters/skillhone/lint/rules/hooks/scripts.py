"""Scripts that a hook starts, and that cannot be found or cannot run."""

import os
import re
from collections.abc import Callable, Iterator

from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside, relative, resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.hook_commands import command_line, folders, runs
from skillhone.claude.setup.hook_scripts import Run, tails
from skillhone.claude.setup.packages import is_generated, may_be_built
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.consequences import failure
from skillhone.lint.findings import Fix, InScript, Problem, Severity
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.sources import Source, folded, once_a_file, sources
from skillhone.lint.suggest import near_miss
from skillhone.syntax.document import KeyPath
from skillhone.syntax.shell import SHELLS, parse

_WRONG_INTERPRETER = r"(?:ba)?sh \.(?:py|[mc]?js|ts)|node \.py|python[\d.]* \.[mc]?js"
_FROM_PROJECT = r"\$\{?CLAUDE_PROJECT_DIR\}?/"
_FOR_WINDOWS = (".exe", ".bat", ".ps1")
_USUAL_FOLDERS = (".claude/hooks", ".claude/scripts", "hooks", "scripts", "hooks/scripts", "bin", "")


def _is_built(file: File, path: str) -> bool:
    """A project's git-ignored script. One in `.claude` is more likely to be ignored by accident."""
    scope = file.scope
    is_outside = scope.kind == "project" and not is_inside(path, scope.root)
    return is_outside and scope.workspace.files.tree.is_ignored(path)


def _is_optional(run: Run) -> bool:
    """It is tested for, or is the program for one system among several."""
    name = os.path.basename(run.path or run.written)
    return name in run.start.named_before or (run.start.is_conditional and name.endswith(_FOR_WINDOWS))


def _problem(handler: Handler, run: Run, message: str, fix: Fix | None = None) -> Problem:
    is_placed = run.launcher and run.start.command is not run.launcher.start.command
    launcher = run.launcher.path if run.launcher and is_placed else None
    return Problem(
        _where(handler, run), message, fix, in_script=InScript(launcher, run.start.span) if launcher else None
    )


def _where(handler: Handler, run: Run) -> KeyPath:
    arguments = handler.fields.get("args")
    if isinstance(arguments, list) and run.written in arguments:
        return (*handler.keys, "args", arguments.index(run.written))
    return (*handler.keys, "command")


def _exits_2(run: Run) -> bool:
    """Whether the hook ends with the status that blocks when the script is not there."""
    is_last = run.start.command.after in ("", "&&")
    return is_last and bool(re.fullmatch(r"python[\d.]*|sh|dash|uv", run.interpreter))


def _bundled(handler: Handler, run: Run) -> str | None:
    """The file in the plugin or the skill that a path in the project was meant for."""
    file = handler.file
    files, root = file.scope.workspace.files, folders(handler).get("CLAUDE_PLUGIN_ROOT")
    from_project = re.fullmatch(_FROM_PROJECT + "(.+)", run.written)
    if not root or not (run.relative or from_project) or (run.path and files.exists(run.path)):
        return None
    written = from_project[1] if from_project else run.written
    near = os.path.dirname(run.launcher.path or "") if run.launcher else file.folder
    paths = [resolve(folder, written) for folder in (near, root)]
    if file.scope.kind == "plugin" and not run.launcher:
        paths += [resolve(root, tail) for tail in tails(written)]  # As in `PLUGIN_ROOT/hooks/check.sh`.
    return next((path for path in paths if files.is_file(path) and is_inside(path, root)), None)


def _anchored(handler: Handler, run: Run, variable: str, path: str, *, safe: bool = True) -> Fix | None:
    """Write the script's path from a variable."""
    if run.launcher:
        return None
    keys, text = _where(handler, run), command_line(handler)
    new = f"${{{variable}}}/{path}"
    if text:
        if run.start.command not in parse(text).commands or re.search(r'["`$\\]', path):
            return None
        new = f'{text[: run.word.start]}"{new}"{text[run.word.end :]}'
    elif handler.file.document.get(keys) != run.written:
        return None
    return edits.set_value(handler.file.document, keys, new, f"Start the path at `${variable}`", safe=safe)


@rule("hook-script-missing", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
def hook_script_missing(file: File, config: Config) -> Iterator[Problem]:
    """A hook runs a script that does not exist.

    The hook fails, and a guard lets the call through. `python3` and `sh` exit 2 for a missing file, which
    instead blocks every matching call. A script that the command first tests for is left alone, and so
    is a project's script outside `.claude` that git ignores. A plugin is installed without the files
    around it, and without a build.

    With: .claude/hooks/check.sh (executable)
        #!/bin/sh
    Bad: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "${CLAUDE_PROJECT_DIR}/scripts/check.sh", "args": []}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "${CLAUDE_PROJECT_DIR}/.claude/hooks/check.sh", "args": []}
        ]}]}}
    """
    return _once_a_script(file, _missing)


def _once_a_script(file: File, check: Callable[[Handler, Run, str], Problem | None]) -> Iterator[Problem]:
    """Several hooks may run one script."""
    found = (
        (run.path, problem)
        for handler in handlers(file)
        for run in runs(handler)
        if run.path and (problem := check(handler, run, run.path))
    )
    return folded(file, found)


def _missing(handler: Handler, run: Run, path: str) -> Problem | None:
    scope = handler.file.scope
    files = scope.workspace.files
    if run.is_copied or _is_optional(run) or _bundled(handler, run):
        return None
    is_caught = run.start.command.after == "||"
    loss = "That step is skipped." if is_caught else failure(handler, exits_2=_exits_2(run))
    if scope.kind == "plugin" and not is_inside(path, scope.root):
        message = f"{code(run.written)} lies outside the plugin, and is not installed with it."
        return _problem(handler, run, f"{message} {loss}")
    if files.exists(path) or files.tree.is_unfetched(path):
        return None
    roots = [pair for pair in folders(handler).items() if is_inside(path, pair[1])]
    if not roots or _is_built(handler.file, path):
        return None
    variable, root = roots[0]
    if is_generated(relative(path, root)):
        if scope.kind != "plugin" or re.search("node_modules|venv", path) or may_be_built(scope):
            return None
        message = (
            f"{code(relative(path, root))} does not exist, and a plugin is installed without a build. {loss}"
        )
        problem = _problem(handler, run, f"{message} Commit the file.")._replace(severity="warning")
        # In a branch, a launcher may be trying one of several places.
        return None if run.launcher and run.start.is_conditional else problem
    # A loose skill may lie in a plugin that has no manifest.
    if scope.kind == "loose" and files.exists(resolve(os.path.dirname(scope.root), relative(path, root))):
        return None
    meant = _nearby(handler, path, root)
    fix = _anchored(handler, run, variable, meant, safe=False) if meant and variable != "HOME" else None
    message = f"{code(relative(path, root))} does not exist. {loss}{did_you_mean(meant)}"
    # A folder that is gone takes all its scripts along.
    folder = os.path.dirname(path)
    return _problem(handler, run, message, fix)._replace(cause=path if files.exists(folder) else folder)


def _nearby(handler: Handler, path: str, root: str) -> str | None:
    """A file of that name in one of the usual folders, or one of nearly that name beside it."""
    files = handler.file.scope.workspace.files
    folder, name = os.path.split(path)
    candidates = [resolve(root, os.path.join(usual, name)) for usual in _USUAL_FOLDERS]
    if isinstance(handler.file, Component):
        candidates.append(resolve(handler.file.folder, relative(path, root)))
    if similar := near_miss(name, files.folder(folder).files):
        candidates.append(os.path.join(folder, similar))
    return next(
        (relative(other, root) for other in candidates if other != path and files.is_file(other)), None
    )


@rule("hook-relative-script", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_file
def hook_relative_script(file: File, config: Config) -> Iterator[Problem]:
    """A hook names its script by a relative path.

    The path is resolved from wherever Claude last went with `cd`, so the hook stops working mid-session. A
    script that comes with a plugin or a skill is never found this way, which is an error.

    With: .claude/hooks/check.sh (executable)
        #!/bin/sh
    Bad: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": ".claude/hooks/check.sh"}]}]}}
    Good: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "\\"${CLAUDE_PROJECT_DIR}/.claude/hooks/check.sh\\""}
        ]}]}}
    """
    for handler in handlers(file):
        for run in runs(handler):
            if problem := _not_from_plugin(handler, run):
                yield problem
            if run.launcher:
                continue
            known, keys = folders(handler), _where(handler, run)
            loss = failure(handler, exits_2=_exits_2(run))
            if not _is_optional(run) and (path := _bundled(handler, run)):
                owner = "skill" if file.scope.kind != "plugin" and file.kind != "marketplace" else "plugin"
                inner = relative(path, known["CLAUDE_PLUGIN_ROOT"])
                is_exact = inner.endswith(re.sub(_FROM_PROJECT, "", os.path.normpath(run.written)))
                fix = _anchored(handler, run, "CLAUDE_PLUGIN_ROOT", inner, safe=run.relative and is_exact)
                message = (
                    f"{code(run.written)} is looked for in the user's project, not in the {owner}. "
                    f"{loss} Start the path with `${{CLAUDE_PLUGIN_ROOT}}`."
                )
                yield Problem(keys, message, fix, "error" if is_exact else None)
            elif (
                run.relative
                and run.path
                and not _is_optional(run)
                and file.scope.workspace.files.is_file(run.path)
            ):
                fix = _anchored(
                    handler, run, "CLAUDE_PROJECT_DIR", relative(run.path, known["CLAUDE_PROJECT_DIR"])
                )
                message = (
                    f"{code(run.written)} is not found once Claude changes directory. Then "
                    f"{loss[0].lower()}{loss[1:]} Start the path with `${{CLAUDE_PROJECT_DIR}}`."
                )
                # These fire before Claude can have moved.
                is_early = handler.event in ("SessionStart", "Setup")
                yield Problem(keys, message, fix, "info" if is_early else None)


def _not_from_plugin(handler: Handler, run: Run) -> Problem | None:
    """A plugin's own script, looked for in the home folder, or by another script from the current one."""
    scope = handler.file.scope
    if scope.kind != "plugin" or _is_optional(run):
        return None
    way_out = "Start the path with `${CLAUDE_PLUGIN_ROOT}`."
    if run.launcher and run.relative and run.start.directory is None and _bundled(handler, run):
        return _problem(handler, run, f"{code(run.written)} is looked for in the user's project. {way_out}")
    # A marketplace's own checkout does lie in the home folder.
    is_in_home = run.is_copied and re.match(
        r"(?:~|\$\{?HOME\}?)/(?!\.claude/plugins/marketplaces/)", run.written
    )
    if is_in_home and not run.launcher and run.path and is_inside(run.path, scope.root):
        if _is_put_there(scope, run.written[is_in_home.end() :], run.path):
            return None
        message = f"A plugin is not installed at {code(run.written)}. {failure(handler)} {way_out}"
        return Problem(_where(handler, run), message)
    return None


def _is_put_there(plugin: Scope, in_home: str, path: str) -> bool:
    """Whether a README has its readers clone or link the plugin to that place in their home folder."""
    for root in (plugin.root, plugin.workspace.top):
        folder = re.escape(in_home.removesuffix("/" + relative(path, root)))
        readme = plugin.workspace.files.document(os.path.join(root, "README.md")).text
        if re.search(
            rf"(?:clone|ln -s|cp -[rRa]).{{0,200}}(?:\\\n.{{0,200}})?/{folder}/?(?![\w./-])", readme
        ):
            return True
    return False


@rule("hook-script-cannot-start", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
def hook_script_cannot_start(file: File, config: Config) -> Iterator[Problem]:
    """A hook's script lacks its run bit or a usable `#!` line, or is shell code with CRLF line endings.

    The hook fails, and a guard lets the call through. A script that is passed to an interpreter needs
    neither the bit nor the line.

    With: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "${CLAUDE_PROJECT_DIR}/check.sh", "args": []}
        ]}]}}
    Bad: check.sh (not executable)
        #!/bin/sh
    Good: check.sh (executable)
        #!/bin/sh
    """
    yield from _once_a_script(file, _without_run_bit)
    for handler in handlers(file):
        for source in sources(handler):
            if source.run and (found := _why_not_starting(source, source.run)):
                cause, way_out = found
                yield source.problem((0, 0), f"{cause}. {failure(handler)} {way_out}.")


def _without_run_bit(handler: Handler, run: Run, path: str) -> Problem | None:
    files = handler.file.scope.workspace.files
    if run.interpreter or not files.is_file(path) or files.is_executable(path):
        return None
    if run.start.is_conditional and path.endswith((*_FOR_WINDOWS, ".cmd")):
        return None
    if run.is_copied and not _keeps_run_bits(handler.file):
        return None
    message = f"{code(os.path.basename(path))} is not executable. {failure(handler)}"
    fix = Fix("Set the run bit", safe=True, make_executable=path)
    way_out = "Run `chmod +x` on it, and commit that."
    severity: Severity | None = "warning" if run.is_copied else None
    return Problem(_where(handler, run), f"{message} {way_out}", fix, severity, cause=handler.file.path)


@remembered
def _keeps_run_bits(file: File) -> bool:
    """An installer may set the bit on a copy, but then the other scripts would lack it too."""
    paths = {run.path for handler in handlers(file) for run in runs(handler) if run.is_copied}
    return any(path and file.scope.workspace.files.is_executable(path) for path in paths)


def _why_not_starting(source: Source, run: Run) -> tuple[str, str] | None:
    """The cause and the way out."""
    text = source.text
    direct, has_shebang = not run.interpreter, text.startswith("#!")
    if text.partition("\n")[0].endswith("\r") and ((direct and has_shebang) or source.language in SHELLS):
        if run.path and source.handler.file.scope.workspace.files.tree.got_crlf_from_git(run.path):
            return None
        return "The lines end in CRLF, and the carriage return is read as text", "Save the script with LF"
    ending = os.path.splitext(run.written)[1]
    if re.fullmatch(_WRONG_INTERPRETER, f"{run.interpreter} {ending}") and not re.match(r"#!.*sh\b", text):
        return f"{code(run.interpreter)} cannot run a {code(ending)} file", "Name its own interpreter"
    if not direct:
        return None
    if has_shebang and run.path and source.handler.file.scope.workspace.files.document(run.path).bom:
        return "A byte-order mark hides the `#!` line", "Save the script without one"
    if not has_shebang and run.written.endswith((".py", ".js", ".mjs", ".cjs", ".ts", ".rb")):
        return "There is no `#!` line, so this is run as shell code", "Add one, or name the interpreter"
    if not has_shebang and "args" in source.handler.fields:
        return "With `args`, a script needs a `#!` line", "Add one"
    return None
