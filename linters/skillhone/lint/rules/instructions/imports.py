"""The `@path` imports of CLAUDE.md and of rules."""

import os
import re
from collections.abc import Iterator

from skillhone.base.paths import ancestors, is_inside, relative, resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import File
from skillhone.claude.known.instructions import IMPORTED_ENDINGS, MAX_IMPORT_HOPS
from skillhone.claude.setup.instructions import Import, Mention, imports
from skillhone.lint import edits
from skillhone.lint.causes import by_cause, wording
from skillhone.lint.config import Config
from skillhone.lint.findings import Fix, Problem, Related, Severity
from skillhone.lint.registry import rule
from skillhone.lint.suggest import near_miss
from skillhone.syntax import markdown
from skillhone.syntax.document import Span

_LOST = "so it is not imported"
_SAMPLES = r"(?:^|/)(?:example|sample|skeleton|template)s?$"
_POINTER_LENGTH = 500  # A longer text has instructions of its own.


@rule("import-not-found", "error", on="memory rule")
@by_cause
def import_not_found(file: File, config: Config) -> Iterator[tuple[str, Problem]]:
    """An `@path` import leads to no file.

    Claude does not get that text, and nothing says so. The path starts at the file that holds it, not at
    the project, nor at a link to that file. It is an error when the file is there under another path, and
    otherwise a warning. A rule that always loads needs no import, so that is an info, as is a file that git
    ignores or that another import brings in, and an import in a sample for other projects.

    With: docs/release.md
        Tag from main only.
    Bad: .claude/CLAUDE.md
        Release rules: @docs/release.md
    Good: .claude/CLAUDE.md
        Release rules: @../docs/release.md
    """
    # A sample is copied to where its imports are. A rule loads whatever its folder is called.
    is_sample = file.kind == "memory" and re.search(_SAMPLES, relative(file.folder, file.scope.workspace.top))
    for cause, problem in _not_found(file):
        yield cause, problem._replace(severity="info") if is_sample else problem


def _not_found(file: File) -> Iterator[tuple[str, Problem]]:
    reported, every = set(), list(imports(file))
    loaded = {found.mention.target for found in every if found.outcome == "loads"}
    for found in every:
        mention = found.mention
        if found.outcome in ("missing", "outside") and (whole := _cut_at_a_space(file, mention)):
            message = f"The path ends at the space, {_LOST}. Put a backslash before each space."
            span = Span(mention.span.start, mention.span.start + len(whole))
            escaped = edits.replace_text(span, whole.replace(" ", "\\ "))
            yield "space", _problem(file, found, message, escaped, "warning")
            continue
        if found.outcome != "missing" or mention.target in reported:
            continue
        reported.add(mention.target)
        if mention is not found.first and mention.document.path in file.scope.files:
            continue  # That file has the finding itself.
        if meant := _meant(file, mention):
            cause, written = meant
            fix = edits.replace_text(mention.span, written, safe=True)
            path = resolve(mention.folder, re.split(r"(?<!\\) ", written)[0])
            target = file.scope.workspace.file(path)
            if target and target.kind == "rule" and "paths" not in target.fields:
                message = f"{cause}, and that rule loads without an import. Remove the `@`."
                yield "rule", _problem(file, found, message, severity="info")
            elif path in loaded:
                message = f"{cause}, and another import brings that file in. Remove the `@`."
                yield path, _problem(file, found, message, severity="info")
            else:
                message = f"{cause}, {_LOST}.{did_you_mean(written)}"
                yield wording(cause), _problem(file, found, message, fix)
        elif _is_meant_as_file(file, mention):
            message = f"{code(mention.written)} does not exist, {_LOST}. Add it, or correct the path."
            is_local = file.scope.workspace.files.tree.is_ignored(mention.target)
            # A missing folder is one cause for all that was to be in it.
            folder = os.path.dirname(mention.target)
            cause = mention.target if file.scope.workspace.files.is_folder(folder) else folder
            yield cause, _problem(file, found, message, severity="info" if is_local else "warning")


def _cut_at_a_space(file: File, mention: Mention) -> str | None:
    """The whole path, where the rest of the line completes it. One in the home folder is taken on trust."""
    rest = markdown.line_after(mention.document.text, mention.span.end).rstrip()
    if not rest.startswith(" ") or not rest.endswith(".md") or os.path.splitext(mention.written)[1]:
        return None
    is_real = file.scope.workspace.files.is_file(mention.target + rest)
    return mention.written + rest if is_real or (mention.written.startswith("~/") and "/" in rest) else None


def _meant(file: File, mention: Mention) -> tuple[str, str] | None:
    """Why the path misses a file that is there, and the path that finds it."""
    workspace = file.scope.workspace
    files, folder = workspace.files, mention.folder
    written = mention.written.replace("\\ ", " ")
    # Claude Code takes all up to the next space, and then drops only ASCII's closing marks.
    if (glued := re.match(r"[\w./-]*\.[A-Za-z]++(?=[^./-])", written)) and files.is_file(
        resolve(folder, glued[0])
    ):
        return (
            f"Without a space, {code(written[glued.end() :])} is part of the path",
            f"{glued[0]} {written[glued.end() :]}",
        )
    if not written.endswith(IMPORTED_ENDINGS):
        return None
    top = workspace.top
    for base in ancestors(folder):
        path = resolve(base, written.lstrip("/"))
        if is_inside(path, top) and path != mention.document.path and files.is_file(path):
            cause = f"{code(mention.written)} is looked for from the folder of the file that holds it"
            return cause, relative(path, folder).replace(" ", "\\ ")
    parent, name = os.path.split(mention.target)
    if alike := near_miss(name, files.folder(parent).files):
        return f"{code(mention.written)} does not exist", mention.written.removesuffix(name) + alike
    return None


def _is_meant_as_file(file: File, mention: Mention) -> bool:
    """As opposed to a person, a package, a decorator, or a personal file that each user may add."""
    written = mention.written
    if not written.endswith(IMPORTED_ENDINGS) or ".local." in written or re.search(r"[{<$\[]", written):
        return False
    if file.scope.workspace.files.is_out_of_sight(mention.target):
        return False
    in_own_folder = "/" in written and file.scope.workspace.files.is_folder(os.path.dirname(mention.target))
    return written.endswith(".md") or in_own_folder


@rule("import-omitted", "warning", on="memory")
def import_omitted(file: File, config: Config) -> Iterator[Problem]:
    """A short CLAUDE.md points to AGENTS.md, and does not import it.

    Claude Code loads AGENTS.md only where CLAUDE.md has no text. So Claude starts without those instructions,
    and has them only if it chooses to read the file. A symbolic link that was saved as text looks like this.

    With: AGENTS.md
        Run the tests before each commit.
    Bad: CLAUDE.md
        See AGENTS.md.
    Good: CLAUDE.md
        See @AGENTS.md.
    """
    text, other = file.document.text, os.path.join(file.folder, "AGENTS.md")
    if len(text) > _POINTER_LENGTH or (at := text.find("AGENTS.md")) < 0:
        return
    files = file.scope.workspace.files
    if not files.is_file(other) or files.real_path(other) == files.real_path(file.path):
        return
    if all(found.mention.target != other for found in imports(file)):
        message = "AGENTS.md is not loaded beside a CLAUDE.md that has text. Import it with `@AGENTS.md`."
        yield Problem(Span(at, at + len("AGENTS.md")), message)


@rule("import-skipped", "error", on="memory rule")
def import_skipped(file: File, config: Config) -> Iterator[Problem]:
    """An `@path` import names a file that Claude Code does not take in.

    It skips folders, binary files, endings such as `.mdx` and `.mdc`, and whatever lies more than four
    imports away. A cycle does no harm and is an info, as is a file outside the repository, which skillhone
    does not read.

    With: docs/style.mdx
        Prefer short functions.
    Bad: CLAUDE.md
        Style: @docs/style.mdx
    Good: CLAUDE.md
        Before you write code, read docs/style.mdx.
    """
    files = file.scope.workspace.files
    for found in imports(file):
        mention, outcome = found.mention, found.outcome
        shown = code(mention.written)
        if outcome == "ending":
            ending = code(os.path.splitext(mention.target)[1])
            way_out = "Rename it, or drop the `@` and ask Claude to read it."
            yield _problem(
                file,
                found,
                f"Claude Code imports no {ending} file, so Claude does not get {shown}. {way_out}",
            )
        elif outcome == "deep":
            message = f"{shown} is over {MAX_IMPORT_HOPS} imports away, {_LOST}. Import it higher up."
            yield _problem(file, found, message)
        elif outcome == "unreadable" and (fault := files.document(mention.target).fault):
            yield _problem(
                file, found, f"The import {shown} cannot be read: {fault.message}.", severity="warning"
            )
        elif outcome == "folder" and "/" in mention.written:
            yield _problem(file, found, f"{shown} is a folder, {_LOST}. Name each file.", severity="info")
        elif outcome == "cycle" and mention.target != mention.document.path:
            message = f"{shown} closes a cycle of imports. Claude Code takes each file in once."
            yield _problem(file, found, message, severity="info")
        elif outcome == "outside" and mention.written.endswith(".md"):
            yield _outside(file, found)


def _outside(file: File, found: Import) -> Problem:
    mention = found.mention
    if mention.written.startswith("/") and (meant := _meant(file, mention)):
        fix = edits.replace_text(mention.span, meant[1], safe=True)
        message = f"{code(mention.written)} starts at the root of the disk, {_LOST}.{did_you_mean(meant[1])}"
        return _problem(file, found, message, fix)
    message = (
        f"{code(mention.written)} lies outside the repository, so it was not read. Each user must have it."
    )
    return _problem(file, found, message, severity="info")


def _problem(
    file: File, found: Import, message: str, fix: Fix | None = None, severity: Severity | None = None
) -> Problem:
    """A fault in an imported file stands on the import that leads there."""
    if found.mention is found.first:
        return Problem(found.first.span, message, fix, severity)
    path = found.mention.document.path
    related = (Related(File(path, "stray", file.scope), found.mention.span, "The import"),)
    return Problem(
        found.first.span, f"In {code(relative(path, file.folder))}: {message}", None, severity, related
    )
