"""Variables that Claude Code replaces in a body, and that code reads from the environment in vain."""

import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES, MAX_PLACES, MAX_TEXT
from skillhone.base.paths import resolve
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.setup import body, references
from skillhone.claude.setup.variables import variables
from skillhone.lint.findings import InScript, Problem
from skillhone.lint.guesses import SCRIPT_ENDINGS, says_to_run
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span

_ROOT = "CLAUDE_PLUGIN_ROOT"
_FOLDER = rf"(?P<name>{_ROOT}|CLAUDE_SKILL_DIR)"
_PATH = r"(?P<path>[\w./-]++)"
# In Python or JavaScript, with no default that could lead anywhere, and then the next part of the path.
_IN_A_PROGRAM = (
    rf"""(?:environ(?:\.get)?|getenv|process\.env)[.(\[]["']?{_FOLDER}["']?"""
    rf"""(?:, ?["']\.?["'])?[)\]]*+ ?[/+,] ?["']{_PATH}"""
)
_BEFORE_A_PATH = (_IN_A_PROGRAM, rf'\$\{{{_FOLDER}:?-\}}"?/{_PATH}')
# These need no path to show that the value is used. A default with a `$` or a `~` may find the folder.
_BY_ITSELF = (
    rf"\$\{{{_FOLDER}(?::?\?|:?-[^}}$~`\n]{{1,200}}\}})",
    rf'(?:\b(?:cd|echo) |\w=)"?\${_FOLDER}\b(?!"?/)',
    rf"\$env:{_FOLDER}\b",
    r"\$(?<!\\\$)(?P<name>CLAUDE_SESSION_ID)\b",
)
_IN_A_SCRIPT = (
    rf"""(?m)^[^#'\\\n]{{0,200}}?(\$\{{?{_ROOT}\}}?)"?/{_PATH}"""
    rf"""|^[^#\n]{{0,200}}?(os\.environ\[["']{_ROOT}["']\])"""
)
# After a here-document it may be mere text, and a sourced file may set it.
_OUT_OF_SIGHT = r"(?m)<<|^[ \t]*+(?:\.|source) "
# The script sets it, tests for it or has a default.
_PROVIDED_FOR = (
    rf"""{_ROOT}(?::?[-=+?]|["'](?:[,)]| (?:not )?in )|["']\] ?=)|-[nzv] "?\$?\{{?{_ROOT}|KeyError"""
)
_SHELLS = ("!", *markdown.SHELL_FENCES, "powershell", "pwsh")


def leads_somewhere(component: Component, base: str, path: str) -> bool:
    """Whether the path names something below the folder. A full stop after it ends the sentence."""
    inner = path.rstrip(".").strip("/")
    return bool(inner) and component.scope.workspace.files.exists(resolve(base, inner))


def is_a_step(document: Document, at: int, name: str) -> bool:
    """In a block for Claude's shell, which is no script's source and is not handed the variable."""
    if markdown.fence_language(document, at) not in _SHELLS:
        return False
    before = document.text[max(markdown.fence_start(document, at) or 0, at - 5000) : at]
    return not re.search(r"#!/|\bcat\b.*<<", before) and not document.has(f"{name}=")


def reads_in_text(component: Component) -> Iterator[tuple[str, Problem]]:
    """For a plugin. A project's skill may well have its own folder for a default."""
    document, replaced = component.document, variables(component)
    for pattern in (*_BEFORE_A_PATH, *_BY_ITSELF):
        for found in islice(re.compile(pattern).finditer(document.text, document.body_start), MAX_PLACES):
            name = found["name"]
            if name not in replaced:
                continue
            if pattern in _BEFORE_A_PATH:
                is_used = leads_somewhere(component, replaced[name] or "", found["path"])
            else:
                # With the right form too, Claude sees the value, and the text may be about the difference.
                is_used = not document.has(f"${{{name}}}")
            at = found.start("name")
            if is_used and _is_run(document, at, name) and not _has_fallback(document, at, name):
                message = (
                    f"`{name}` is not in the environment of Claude's shell, so it is empty here. "
                    f"Write exactly `${{{name}}}`, which is replaced in the text."
                )
                # Without a path to a file here, or outside a block, it is a guess that the value is needed.
                is_certain = pattern in _BEFORE_A_PATH and markdown.in_fence(document, at)
                problem = Problem(Span(*found.span("name")), message)
                yield message, problem if is_certain else problem._replace(severity="warning")


def is_one_try(document: Document, at: int, name: str) -> bool:
    """Whether its block tests the variable, or a path from it, and has another place to look."""
    fence = markdown.fence_start(document, at)
    if fence is None:
        return False
    block = document.text[max(fence, at - 500) : at] + document.text[at : at + 500].partition("```")[0]
    tested = rf'-[defnrsx] "?\$\{{?{name}\b.*?(?:\belif\b|(?:\belse|\|\|)\s++\w++=)'
    return bool(
        re.search(rf'(?s){tested}|\bfor \w++ in[\s\\]++"?\$\{{?{name}\b[^\s*;]*+[\s\\]++["$~.]', block)
    )


def _has_fallback(document: Document, at: int, name: str) -> bool:
    """Whether it is only the default of the right variable, or its value is then tested for being empty."""
    if document.text.endswith("${CLAUDE_CODE_SESSION_ID:-$", 0, at) or is_one_try(document, at, name):
        return True
    kept = re.search(r'(\w{1,60})="?\$\{?\Z', markdown.line_before(document.text, at))
    return bool(kept and re.search(rf'-[nz] "?\$\{{?{kept[1]}\b', document.text[at : at + 500]))


def _is_run(document: Document, at: int, name: str) -> bool:
    """In a step, in an inline command, or in a span that the sentence says to run."""
    before = markdown.line_before(document.text, at)
    if markdown.in_fence(document, at):
        return " # " not in f" {before}" and is_a_step(document, at, name)
    lead, tick, _ = before.rpartition("`")
    return says_to_run(lead + tick) and not document.has(f"{name}=")


def reads_in_scripts(component: Component) -> Iterator[tuple[str, Problem]]:
    """A plugin's scripts that the text runs. Only as hooks and servers do they get the variable."""
    document, files = component.document, component.scope.workspace.files
    if document.has(f"{_ROOT}="):
        return
    runs = (path for path in references.path_references(component) if _runs_script(document, path))
    for path, span in islice({run.target: run.span for run in runs}.items(), MAX_MATCHES):
        text = files.document(path).text[:MAX_TEXT] if files.is_file(path) else ""
        if _ROOT not in text or re.search(_PROVIDED_FOR, text):
            continue
        read = re.search(_IN_A_SCRIPT, text)
        if not read:
            continue
        is_shell = read[1] and path.endswith(".sh") and not re.search(_OUT_OF_SIGHT, text[: read.start()])
        is_shell = is_shell and not _is_quoted(text, read.start(1))
        if read[3] or (is_shell and leads_somewhere(component, component.scope.root, read["path"])):
            message = (
                f"A script that Claude runs does not get {code(_ROOT)}, so this fails. "
                "Find the folder from the script's own path."
            )
            place = InScript(path, Span(*read.span(1 if read[1] else 3)), "run here")
            yield path, Problem(span, message, severity="warning", in_script=place, cause=path)


def _is_quoted(script: str, at: int) -> bool:
    """In single quotes, which may have opened on an earlier line."""
    from skillhone.syntax import shell

    return any(use.start == at and use.quote == "'" for use in shell.parse(script).variables)


def _runs_script(document: Document, path: references.PathReference) -> bool:
    start = path.span.start
    if not path.target.endswith(SCRIPT_ENDINGS):
        return False
    is_inline = any(at <= start < to for (at, to), _ in body.commands(document))
    is_told = says_to_run(markdown.line_before(document.text, start))
    return is_inline or is_told or markdown.starts_a_command(document, start)
