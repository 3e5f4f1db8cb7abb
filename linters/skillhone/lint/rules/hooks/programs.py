"""Python and JavaScript that a hook runs, and that fails before it does anything."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from skillhone.base.paths import is_inside, resolve
from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup.hook_scripts import NODE_ENDINGS
from skillhone.claude.setup.packages import (
    NODE_IMPORT,
    commonjs_in_module,
    is_generated,
    lacks_module,
    names_in,
    why_missing,
)
from skillhone.lint.config import Config
from skillhone.lint.consequences import failure
from skillhone.lint.findings import Problem, Severity
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.sources import Source, sources_in

_PYTHON_IMPORT = r"(?m)^[ \t]*+(?:from|import) (\.?\w*+)(?:\.(\w++))?"


class BadImport(NamedTuple):
    cause: str
    way_out: str
    severity: Severity | None = None


@rule("hook-script-syntax", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
def hook_script_syntax(file: File, config: Config) -> Iterator[Problem]:
    """A Python or JavaScript file that a hook runs has a syntax error.

    The hook fails, and a guard lets the call through.

    With: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "python3", "args": ["${CLAUDE_PROJECT_DIR}/check.py"]}
        ]}]}}
    Bad: check.py
        if True
            pass
    Good: check.py
        if True:
            pass
    """
    for source in sources_in(file):
        if source.language in ("python", "javascript"):
            from skillhone.syntax.code import fault

            if found := fault(source.text, source.language):
                message = f"This script cannot be parsed: {found[0]}. {failure(source.handler)}"
                yield source.problem((found[1], found[1]), message)


@rule("hook-import-fails", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
def hook_import_fails(file: File, config: Config) -> Iterator[Problem]:
    """A hook's script imports a file that is not there, or in a way that cannot work.

    The hook fails, and a guard lets the call through. An installed plugin is a copy in a folder of another
    name, so it can import neither what lies beside it nor itself by its folder's name. `require` does not
    exist in an ES module. A plugin's npm packages are installed only from a `package.json` and a lockfile
    at its root, and its Python packages never.

    With: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "node", "args": ["${CLAUDE_PROJECT_DIR}/check.mjs"]}
        ]}]}}
    Bad: check.mjs
        const fs = require("node:fs");
    Good: check.mjs
        import fs from "node:fs";
    """
    for source in sources_in(file):
        if source.run and source.run.path and source.language in ("python", "javascript", "typescript"):
            yield from islice(_failing_imports(source, source.run.path), 1)


def _failing_imports(source: Source, path: str) -> Iterator[Problem]:
    from skillhone.syntax.code import is_in_text

    if _uses_node(source) and (used := commonjs_in_module(source.handler.file.scope, path)):
        cause = f"Node runs this file as an ES module, which has no {code(used[0])}"
        yield source.problem(used[1], f"{cause}. {failure(source.handler)} Name it `.cjs`.")
    is_python = source.language == "python"
    for found in re.finditer(_PYTHON_IMPORT if is_python else NODE_IMPORT, source.text):
        bad = _bad_python_import(source, found) if is_python else _bad_node_import(source, path, found)
        start = found.end() - len(found[0].lstrip())
        if bad and not is_in_text(source.text, source.language, start):
            message = f"{bad.cause}. {failure(source.handler)} {bad.way_out}."
            cause = f"{source.handler.file.scope.root}:{bad.cause}"
            yield source.problem(found.span(1), message, severity=bad.severity)._replace(cause=cause)


def _bad_python_import(source: Source, found: re.Match[str]) -> BadImport | None:
    name, scope = found[1], source.handler.file.scope
    if source.is_imported:
        return None
    if name.startswith(".") and not found[0][0].isspace() and "__package__" not in source.text:
        return BadImport(
            "A file that is run as a script cannot import with a leading dot", "Import it by its name"
        )
    if missing := _missing_submodule(source, found):
        return missing
    is_sure = not found[0][0].isspace() and "sys.path" not in source.text and _runs_on_plain_python(source)
    if scope.kind == "plugin" and is_sure and lacks_module(scope, name):
        way_out = "Use the standard library, or `uv run` with the dependency declared"
        return BadImport(f"Most users' Python has no {code(name)}", way_out, "warning")
    if (
        scope.kind != "plugin"
        or name not in (scope.name, os.path.basename(scope.root))
        or "sys.path" not in source.text
    ):
        return None
    if re.search(rf"sys\.modules|(?:from|import) {found[2]}\b", source.code):
        return None  # It makes up such a package, or tries the import without it too.
    if not names_in(scope).isdisjoint((name, name + ".py")):
        return None
    cause = f"An installed plugin's folder is named after its version, so there is no package {code(name)}"
    return BadImport(cause, "Put the plugin's own folder on `sys.path`, and import from there")


def _runs_on_plain_python(source: Source) -> bool:
    """And not in an environment that the hook chooses."""
    if not source.run or source.run.launcher or "PYTHONPATH" in source.handler.text("command"):
        return False
    program = source.run.start.values[0] if source.run.interpreter else source.text.partition("\n")[0]
    return bool(re.fullmatch(r"(?:#!)?(?:/usr/bin/(?:env )?)?python[\d.]*\s*", program))


def _missing_submodule(source: Source, found: re.Match[str]) -> BadImport | None:
    """As in `from lib.gone import run`, where `lib` is a package beside the script."""
    if (
        not source.run
        or not source.run.path
        or not found[2]
        or found[0][0].isspace()
        or "sys.path" in source.text
    ):
        return None
    package = source.handler.file.scope.workspace.files.folder(
        resolve(os.path.dirname(source.run.path), found[1])
    )
    names = {name.partition(".")[0] for name in (*package.files, *package.folders)}
    if "__init__" not in names or found[2] in names:
        return None
    return BadImport(f"{code(found[1])} has no module {code(found[2])}", "Add the file, or correct the name")


def _bad_node_import(source: Source, path: str, found: re.Match[str]) -> BadImport | None:
    scope, name = source.handler.file.scope, found[1]
    files = scope.workspace.files
    uses_node = _uses_node(source)
    if uses_node and path.endswith(".cjs") and found[0].startswith("import"):
        return BadImport("Node runs a `.cjs` file as CommonJS, which has no `import`", "Name it `.mjs`")
    if not name.startswith(("./", "../")):
        # A launcher that Node runs may hand the script to any runtime, so this is only a warning.
        is_under_node = any(run.interpreter == "node" for run in source.chain) or uses_node
        cause = why_missing(scope, path, name) if is_under_node and scope.kind == "plugin" else None
        if not cause:
            return None
        way_out = "Add that, or bundle the package"
        return BadImport(f"Users do not get {code(name)}, since {cause}", way_out, "warning")
    if is_generated(name):
        return None
    target = resolve(os.path.dirname(files.real_path(path)), name)
    stems = (target, os.path.splitext(target)[0])
    if not any(files.exists(stem + ending) for stem in stems for ending in NODE_ENDINGS):
        return BadImport(f"{code(name)} does not exist", "Add the file, or correct the path")
    if scope.kind == "plugin" and not is_inside(resolve(os.path.dirname(path), name), scope.root):
        return BadImport(
            f"{code(name)} lies outside the plugin, and is not installed with it", "Move it inside"
        )
    return None


def _uses_node(source: Source) -> bool:
    runner = next(run.interpreter for run in source.chain if not run.is_sourced)
    return runner == "node" or bool(re.match(r"#!.*\bnode", source.text))
