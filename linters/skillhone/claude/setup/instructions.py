"""What CLAUDE.md imports, when a rule loads, and which output styles there are."""

import os
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside, relative, resolve
from skillhone.claude.disk.components import File
from skillhone.claude.disk.scopes import Project
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.instructions import MAX_IMPORT_HOPS, SKIPPED_ENDINGS
from skillhone.claude.setup.session import Setup
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, KeyPath, Span, as_text, strings

_IMPORT = r"@(?<![^\s*\[]@)((?:[A-Za-z0-9._-]|~/|/)(?:[^\s\\*\]]|\\ )*+)"


class Mention(NamedTuple):
    """An `@path` that Claude Code tries to import."""

    document: Document
    span: Span  # Of the path.
    written: str
    folder: str  # Where the path starts.
    target: str


class Import(NamedTuple):
    mention: Mention
    first: Mention  # The one in the file that loads, through which this one is reached.
    # "loads", "repeated", "cycle", "missing", "folder", "outside", "ending", "unreadable" or "deep".
    outcome: str


def mentions(workspace: Workspace, document: Document) -> list[Mention]:
    """Claude Code follows links first, so a path starts beside the real file."""
    if not (paths := _paths(document)):
        return []
    real, top = workspace.files.real_path(document.path), workspace.files.real_path(workspace.top)
    folder = os.path.dirname(resolve(workspace.top, relative(real, top)) if is_inside(real, top) else real)
    found = []
    for span, written in paths:
        path = os.path.expanduser(written) if written.startswith("~/") else written
        found.append(Mention(document, span, written, folder, resolve(folder, path.replace("\\ ", " "))))
    return found


@remembered
def _paths(document: Document) -> list[tuple[Span, str]]:
    """In prose only: not in code, a comment or an HTML block."""
    found = []
    text = document.text
    if "@" not in text:
        return []
    for match in islice(re.compile(_IMPORT).finditer(text, document.body_start), MAX_MATCHES):
        at = match.start()
        if markdown.in_code(document, at) or markdown.in_comment(document, at) or _in_plain_block(text, at):
            continue
        written = match[1].partition("#")[0].rstrip(".,;:!?)}")
        if written.strip("/") and "\0" not in written:
            found.append((Span(at + 1, at + 1 + len(written)), written))
    return found


def _in_plain_block(text: str, at: int) -> bool:
    """Whether the paragraph is an HTML block, or is indented as code."""
    paragraph = re.split(r"\n\s*?\n", text[max(at - 2000, 0) : at])[-1]
    return bool(re.match(r"</?[a-z][^<>\n]*>\s*?\n|(?: {4}|\t)(?!\s*+(?:[-*+]|\d+\.) )", paragraph))


def imports(file: File) -> Iterator[Import]:
    """Every import of a memory file or a rule, nearest first. Nothing outside the repository is read."""
    if not _paths(file.document):
        return
    scope, workspace = file.scope, file.scope.workspace
    files = workspace.files
    top = files.real_path(scope.root if scope.is_personal else workspace.top)
    start = files.real_path(file.path)
    seen = {start}
    first_hop = [] if file.kind == "style" else mentions(workspace, file.document)
    pending = deque((mention, mention, [start]) for mention in first_hop)
    while pending:
        mention, first, chain = pending.popleft()
        path, real = mention.target, files.real_path(mention.target)
        if not is_inside(real, top):
            outcome = "outside"
        elif not files.is_file(path):
            outcome = "folder" if files.is_folder(path) else "missing"
        elif real in seen:
            outcome = "cycle" if real in chain else "repeated"
        elif path.lower().endswith(SKIPPED_ENDINGS):
            outcome = "ending"
        elif len(chain) > MAX_IMPORT_HOPS:
            outcome = "deep"
        elif (fault := files.document(path).fault) and fault.cause == "unreadable":
            outcome = "unreadable"
        else:
            outcome = "loads"
            seen.add(real)
            # In a program, `@` is a decorator or a package, and nearly never leads to a file.
            if path.endswith(".md"):
                further = mentions(workspace, files.document(path))
                pending += ((inner, first, [*chain, real]) for inner in further)
        yield Import(mention, first, outcome)


def rule_globs(rule: File, key: str = "paths") -> list[tuple[KeyPath, str]]:
    """The globs that a rule waits for. With none, or one that matches everything, it always loads."""
    globs = [
        (keys, glob.strip())
        for keys, text in strings(rule.document, key)
        for glob in re.findall(r"(?:[^,{]|\{[^}]*+\}?)++", text)
        if glob.strip()
    ]
    return globs if any(glob.removesuffix("/**") != "**" for _, glob in globs) else []


def why_waiting(file: File) -> str | None:
    """What a memory file or a rule waits for, if it is not in a session from the start."""
    if file.kind == "rule" and (globs := rule_globs(file)):
        return "Claude reads a file that matches " + ", ".join(f"`{glob}`" for _, glob in globs)
    scope = file.scope
    if isinstance(scope, Project) and not scope.is_personal:
        workspace = scope.workspace
        is_in_session = scope in workspace.together or is_inside(workspace.root, scope.directory)
        return None if is_in_session else "Claude works in its folder"
    return None


def style_name(style: File) -> str:
    """What `outputStyle` must say to select it."""
    name = as_text(style.fields.get("name") or os.path.basename(style.path).removesuffix(".md"))
    return style.scope.prefix + name


def styles(setup: Setup) -> dict[str, File]:
    return {style_name(style): style for scope in setup.scopes for style in scope.of_kind("style")}
