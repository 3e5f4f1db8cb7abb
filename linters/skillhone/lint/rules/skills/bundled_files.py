"""Paths in a body that lead to no file."""

import os
import re
from collections.abc import Iterator

from skillhone.base.limits import MAX_PLACES
from skillhone.base.memo import remembered
from skillhone.base.paths import resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import Component
from skillhone.claude.setup import references
from skillhone.claude.setup.references import PathReference
from skillhone.lint import edits
from skillhone.lint.causes import one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.guesses import (
    says_to_run,
)
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.absent_files import is_plainly_bundled, may_be_fine
from skillhone.lint.suggest import near_miss
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span

_SHELLS = ("!", *markdown.SHELL_FENCES, "console")
# Each of these is what stands before a path on its line.
_REDIRECTION = r"""([\w"'] >>?|\btee( -a)?|\bcp [^\s-]\S+(?= )| -o| --output)[ =]?["']?$"""
_IF_THERE = r"""(\brm -r?f [^;&|]*|(\[|\btest) (! )?-[efs] ["']?)$"""
# A line of the user's code, whose paths start at its own file.
_IMPORT = r"""`import [^`]{1,80} from ["'](\./)?$"""
_WORD = r"[\w-]+"
_CAPTION = r"^\s*(#|//|--|/\*|<!--)\s*(\w+: )?$"


@rule("file-not-found", "warning", on="skill command agent")
def file_not_found(component: Component, config: Config) -> Iterator[Problem]:
    """A link or a bundled file does not exist.

    Claude tries to read or run it, fails, and goes on without it. Paths in sample code and output, and
    files that the text supplies or writes, are left alone. It is an info where the path may not be a bundled
    file's: in a template, a guide to writing skills or a drawing of some other folder; after a `cd`; in a
    sentence that only names it, unless more of the skill's pages are missing; and in a `scripts/` that the
    skill lacks and the user's project may have, unless the text lists the file. So it is for a file that git
    ignores, data that may be written later, one that users make from a sample, one that the text places in
    another skill or in the home folder, an example that is only listed, a script that is another's
    argument, a document of the project's that a link only cites, and the siblings of a skill that names its
    `source`.

    With: .claude/skills/triage/references/codes.md
        E1 is a timeout.
    Bad: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Look each one up in [the table](references/code.md).
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Look each one up in [the table](references/codes.md).
    """
    exists = component.scope.workspace.files.exists
    missing = [found for found in references.path_references(component) if not exists(found.target)]
    del missing[MAX_PLACES:]
    if not missing:
        return iter(())
    supplied = {reference.target for reference in missing if _is_supplied(component, reference)}
    needed: dict[str, PathReference] = {}
    for reference in missing:
        if reference.target in supplied or reference.target in needed:
            continue
        if _is_needed(component, reference) and not _is_elsewhere(component, reference):
            needed[reference.target] = reference
    # One such name may be anybody's. Several are pages that were left behind.
    lacks_pages = sum(found.written.startswith("references/") for found in needed.values()) > 1
    problems = [_not_found(component, reference, lacks_pages=lacks_pages) for reference in needed.values()]
    absent = [problem for problem in problems if not problem.fix and not problem.severity]
    if len(absent) > 1:
        # The text was written or copied without its files.
        problems = [found._replace(cause=component.path) if found in absent else found for found in problems]
    return one_for_each_cause(component, ((problem.cause, problem) for problem in problems))


def _not_found(component: Component, reference: PathReference, *, lacks_pages: bool) -> Problem:
    """Its cause is the file, or the folder where that is missing too."""
    files = component.scope.workspace.files
    folder, name = os.path.split(reference.target)
    meant = near_miss(name, files.folder(folder).files)
    fix = None
    if meant and reference.written.endswith(name) and " " not in meant:
        span = Span(reference.span.end - len(name), reference.span.end)
        fix = edits.replace_text(span, meant, safe=name.lower() == meant.lower())
    message = f"{code(reference.written)} does not exist, so Claude cannot read or run it."
    hint = did_you_mean(meant) or " Add the file, or correct the path."
    is_ours = meant or is_plainly_bundled(component, reference, lacks_pages=lacks_pages)
    is_doubtful = not is_ours or may_be_fine(component, reference)
    cause = reference.target if files.exists(folder) else folder
    if not component.is_skill_file and reference.form == "link":
        cause = reference.written  # Copies of a text have the same link, from whatever depth.
    skill = os.path.basename(folder)
    is_sibling = component.in_plugin and reference.written == f"../{skill}/SKILL.md"
    if (
        is_sibling
        and not files.exists(folder)
        and (owner := references.plugin_with(component, skill, "skills"))
    ):
        hint = f" That skill is in another plugin: name it as {code(f'{owner}:{skill}')}."
    return Problem(reference.span, message + hint, fix, "info" if is_doubtful else None, cause=cause)


def _is_supplied(component: Component, reference: PathReference) -> bool:
    """The path heads a listing of the file, or a command writes it, tests for it or removes it."""
    before = markdown.line_before(component.document.text, reference.span.start)
    return bool(re.search(f"{_CAPTION}|{_REDIRECTION}|{_IF_THERE}", before))


def _is_needed(component: Component, reference: PathReference) -> bool:
    """Whether the text counts on this very file, going by where the path stands."""
    document, start = component.document, reference.span.start
    if not re.search(r"[^/\\]\.[A-Za-z]\w{0,4}$", reference.target) or markdown.in_comment(document, start):
        return False
    if reference.form == "link":
        return _leads_inside(component, reference) and not markdown.in_code(document, start)
    if reference.form == "variable" and '"command": "' in document.text:
        return False  # It shows hooks or servers, so it is a guide to writing plugins.
    language = markdown.fence_language(document, start)
    before = markdown.line_before(document.text, start)
    if language is None:
        return not re.search(_IMPORT, before)
    if language in _SHELLS:
        return "#" not in before
    return not language and says_to_run(before)


def _leads_inside(component: Component, link: PathReference) -> bool:
    """Not `path/to/file.md` or `.github/ci.yml`, where no part of the way is the skill's."""
    first, *rest = link.written.removeprefix("./").split("/")
    if first == ".." or not component.is_skill_file:
        return first == ".." and "/path/to/" not in link.written
    has_folder = first in component.scope.workspace.files.folder(component.folder).folders
    return has_folder or (len(rest) < 2 and not first.startswith("."))


def _is_elsewhere(component: Component, reference: PathReference) -> bool:
    """The model resolves a plain path against the project, the plugin or another skill just as readily."""
    scope, document, files = component.scope, component.document, component.scope.workspace.files
    project = os.path.dirname(scope.root)
    roots = [scope.root, project, scope.workspace.root]
    if reference.form == "mention":
        words = set(re.findall(_WORD, markdown.around(document, reference.span.start)))
        if scope.kind != "loose" and scope.bundles(reference.written):
            if not component.in_plugin or not reference.written.startswith("references/"):
                return True
            words = _words(document)  # In the cache, it finds such a page only if the text names its skill.
        parent, parts = os.path.dirname(component.folder), files.folder(project).folders
        roots += [resolve(parent, name) for name in files.folder(parent).folders & words]
        roots += [resolve(project, name) for name in (parts if scope.kind == "project" else parts & words)]
    return any(files.exists(resolve(root, reference.written)) for root in roots)


@remembered
def _words(document: Document) -> set[str]:
    return set(re.findall(_WORD, document.text))
