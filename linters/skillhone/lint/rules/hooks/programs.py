"""Python and JavaScript that a hook runs, and that fails before it does anything."""

import os
import re
from collections.abc import Iterator

from skillhone.base.paths import ancestors, is_inside, resolve
from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.lint.config import Config
from skillhone.lint.consequences import failure
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.scripts import is_generated
from skillhone.lint.rules.hooks.sources import HOLDER_KEYS, HOLDERS, Source, sources_in

# At the start of a line, where neither a `try` nor a condition is around it.
_PYTHON_IMPORT = r"(?m)^(?:from (\.?\w*+)[\w.]*+ import |import (\w++))"
_NODE_IMPORT = (
    r"(?m)^(?:import (?!type )[^'\";]{0,500}|(?:const|let|var) [^=;]{1,500}= *+require\()"
    r"['\"]([^'\"\n]++)['\"]"
)
_NODE_ENDINGS = ("", ".js", ".mjs", ".cjs", ".json", ".ts", ".mts", ".tsx", ".node")


@rule("hook-script-syntax", "error", on=HOLDERS, keys=HOLDER_KEYS)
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


@rule("hook-import-fails", "error", on=HOLDERS, keys=HOLDER_KEYS)
def hook_import_fails(file: File, config: Config) -> Iterator[Problem]:
    """A hook's script imports a file that is not there, or in a way that cannot work.

    The hook fails, and a guard lets the call through. An installed plugin is a copy in a folder of another
    name, so it can import neither what lies beside it nor itself by its folder's name. `require` does not
    exist in an ES module.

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
        if (
            not source.run
            or not source.run.path
            or source.language not in ("python", "javascript", "typescript")
        ):
            continue
        is_python = source.language == "python"
        for found in re.finditer(_PYTHON_IMPORT if is_python else _NODE_IMPORT, source.text):
            why = (_python_fault if is_python else _node_fault)(source, source.run.path, found)
            if why:
                from skillhone.syntax.code import is_in_text

                if not is_in_text(source.text, source.language, found.start()):
                    yield source.problem(
                        found.span(found.lastindex or 0), f"{why[0]}. {failure(source.handler)} {why[1]}."
                    )
                    break


def _python_fault(source: Source, path: str, found: re.Match[str]) -> tuple[str, str] | None:
    """The cause and the way out."""
    name, scope = found[1] or found[2], source.handler.file.scope
    if name.startswith(".") and "__package__" not in source.text:
        return "A file that is run as a script cannot import with a leading dot", "Import it by its name"
    if scope.kind != "plugin" or name != os.path.basename(scope.root) or "sys.path" not in source.text:
        return None
    below = (os.path.relpath(other, scope.root) for other in scope.workspace.files.below(scope.root))
    if any({name, name + ".py"} & set(other.split(os.sep)) for other in below):
        return None
    cause = f"An installed plugin's folder is named after its version, so there is no package {code(name)}"
    return cause, "Put the plugin's own folder on `sys.path`, and import from there"


def _node_fault(source: Source, path: str, found: re.Match[str]) -> tuple[str, str] | None:
    scope, name = source.handler.file.scope, found[1]
    files = scope.workspace.files
    uses_node = source.run and (source.run.interpreter == "node" or re.match(r"#!.*\bnode", source.text))
    is_required = not found[0].startswith("import")
    if is_required and uses_node and "createRequire" not in source.text and _is_module(source, path):
        return (
            "Node runs this file as an ES module, which has no `require`",
            "Use `import`, or name it `.cjs`",
        )
    if not name.startswith(("./", "../")) or is_generated(name):
        return None
    target = resolve(os.path.dirname(files.real_path(path)), name)
    if not any(
        files.exists(stem + end) for stem in (target, os.path.splitext(target)[0]) for end in _NODE_ENDINGS
    ):
        return f"{code(name)} does not exist", "Add the file, or correct the path"
    if scope.kind == "plugin" and not is_inside(resolve(os.path.dirname(path), name), scope.root):
        return (
            f"{code(name)} lies outside the plugin, and is not installed with it",
            "Move it into the plugin",
        )
    return None


def _is_module(source: Source, path: str) -> bool:
    workspace = source.handler.file.scope.workspace
    if not path.endswith(".js"):
        return path.endswith(".mjs")
    for folder in ancestors(os.path.dirname(path)):
        if workspace.files.is_file(manifest := os.path.join(folder, "package.json")):
            return bool(workspace.files.document(manifest).get(("type",)) == "module")
        if folder in (
            workspace.repository,
            source.handler.file.scope.root if source.handler.file.scope.kind == "plugin" else None,
        ):
            break
    return False
