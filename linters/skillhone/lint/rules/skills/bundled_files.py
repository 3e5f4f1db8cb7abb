"""Paths in a body that lead to no file."""

import os
import re
from collections.abc import Iterator

from skillhone.base.limits import MAX_PLACES
from skillhone.base.memo import remembered
from skillhone.base.paths import resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.checkout import is_ignored
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.dotfiles import is_own_project
from skillhone.claude.setup import references
from skillhone.claude.setup.references import BUNDLE_FOLDERS, PathReference
from skillhone.lint import edits
from skillhone.lint.asides import is_aside
from skillhone.lint.causes import one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.guesses import (
    ENTRY,
    SCRIPT_ENDINGS,
    points_at,
    says_to_read,
    says_to_run,
)
from skillhone.lint.registry import rule
from skillhone.lint.suggest import near_miss
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span

_MENTIONS_IN_A_GUIDE = 5
_SHELLS = ("!", *markdown.SHELL_FENCES, "console")
# Each of these is what stands before a path on its line.
_REDIRECTION = r"""([\w"'] >>?|\btee( -a)?|\bcp [^\s-]\S+(?= )| -o| --output)[ =]?["']?$"""
_IF_THERE = r"""(\brm -r?f [^;&|]*|(\[|\btest) (! )?-[efs] ["']?)$"""
# A line of the user's code, whose paths start at its own file.
_IMPORT = r"""`import [^`]{1,80} from ["'](\./)?$"""
_FALLBACK = r"""\|\| \w+=["']?$"""
# Before a link on its line, an open quotation. After it, a gap to fill in.
_IN_A_TEMPLATE = r"""^[^"]*(?:"[^"]*"[^"]*)*"[^"]*\0|\0.*\[\w[\w ]+\](?![(\[])"""
# Before a path: a change of folder, or the name of whatever the file belongs to.
_OTHER_OWNER = r"\bcd \S+ &&.*$|(?:`|\*\*)\w+(?:[-:]\w+)+(?:`|\*\*)[^.|:`\n]{0,60}`?$|\bits\s+`?$"
_LEAVES = r"(?m)^ *cd (?!.*(?i:skill|plugin))"
_ENTRY_END = r"[*`]*(?: *(?:[-–—:：|(→]|\r?$)| [A-Z])"  # No sentence goes on from it.
_WORD = r"[\w-]+"
_STAND_IN = r"(?:foo|xxx|my_\w+|script_name)\."
_AFTER_A_SCRIPT = r"\w\.(?:sh|py|[mc]?js|ts)(?: [\w-]++)* \Z"
_MAKES_A_SKILL = r"\bmkdir .{0,200}[/{,]references\b"
_CAPTION = r"^\s*(#|//|--|/\*|<!--)\s*(\w+: )?$"


@rule("file-not-found", "warning", on="skill command agent")
def file_not_found(component: Component, config: Config) -> Iterator[Problem]:
    """A link or a bundled file does not exist.

    Claude tries to read or run it, fails, and goes on without it. Paths in sample code and output, and
    files that the text supplies or writes, are left alone. It is an info where the path may not be a bundled
    file's: in a template, a guide to writing skills or a drawing of some other folder; after a `cd`; in a
    sentence that only names it, unless more of the skill's pages are missing; and in a `scripts/` that the
    skill lacks and the user's project may have, unless the text lists the file. So it is for a file that git
    ignores, data that may be written later, a script that is another's argument, and the siblings of a
    skill that names its `source`.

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
        # The text was written or copied without its files, and seldom is it the only one.
        problems = [found._replace(cause="no files") if found in absent else found for found in problems]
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
    doubts = (_may_be_anothers, _may_be_an_example, _may_come_later)
    is_doubtful = any(doubt(component, reference) for doubt in doubts)
    is_doubtful = is_doubtful or not (
        meant or _is_plainly_bundled(component, reference, lacks_pages=lacks_pages)
    )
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
        # Such links break all at once, when a catalog is split into plugins.
        cause = component.scope.workspace.marketplaces(component.scope.root)[0].root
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


def _may_be_anothers(component: Component, reference: PathReference) -> bool:
    """The line names another owner first, or a project's skill is about one that the project publishes."""
    document, start = component.document, reference.span.start
    if reference.written.startswith("../") and reference.written.endswith("/SKILL.md"):
        # A skill that was taken from a set still points to the rest of it.
        return bool(document.get(("metadata", "source")) or document.get(("source",)))
    if reference.form != "mention":
        return False
    if re.search(_OTHER_OWNER, document.text[max(start - 200, 0) : start]):
        return True
    fence = markdown.fence_start(document, start)
    if fence is not None and re.search(_LEAVES, document.text[max(fence, start - 2000) : start]):
        return True
    scope = component.scope
    if scope.kind != "project":
        return False
    names = (name for marketplace in scope.workspace.marketplaces(scope.root) for name in marketplace.folders)
    plugins = (references.plugin_named(scope, name) for name in names)
    return any(plugin and plugin.bundles(reference.written) for plugin in plugins)


def _is_plainly_bundled(component: Component, reference: PathReference, *, lacks_pages: bool) -> bool:
    """Projects have a `scripts/` too, and only a project's own skill can be held against its project."""
    document, start = component.document, reference.span.start
    top = reference.written.partition("/")[0]
    if reference.form != "mention" or top == "..":
        return True
    if top in BUNDLE_FOLDERS and top != "scripts":
        return lacks_pages or markdown.in_fence(document, start) or points_at(document.text, *reference.span)
    has_folder = component.scope.workspace.files.exists(os.path.dirname(reference.target))
    if not has_folder and document.has("git clone", " clone "):
        return False  # It may be in the repository that the text fetches.
    is_checkable = has_folder or is_own_project(component.scope)
    if markdown.in_fence(document, start):
        return is_checkable
    before = markdown.line_before(document.text, start)
    after = markdown.line_after(document.text, reference.span.end)
    has_options = after.startswith(" --")
    is_listed = before.strip(" `*") in "-" and not has_options and re.match(_ENTRY_END, after)
    if re.fullmatch(ENTRY, before) and (has_folder or is_listed):
        return True
    is_used = (
        (has_folder and has_options)
        or says_to_read(before)
        or re.search(r"(?i)\b(use|using|with) `?$", before)
    )
    return is_checkable and bool(says_to_run(before) or is_used)


def _may_be_an_example(component: Component, reference: PathReference) -> bool:
    """`SCRIPT.py` stands for any script, and a guide to writing skills names files that others would have."""
    document, (start, end) = component.document, reference.span
    folder, name = os.path.split(reference.target)
    if re.match(_STAND_IN, name) or (name.partition(".")[0].isupper() and name.endswith(SCRIPT_ENDINGS)):
        return True
    if name.endswith(SCRIPT_ENDINGS) and _is_an_argument(document, reference):
        return True
    if name in _drawn_elsewhere(document):
        return True
    if reference.form != "link":
        return _is_guide(document)
    line = f"{markdown.line_before(document.text, start)}\0{markdown.line_after(document.text, end)}"
    if re.search(_IN_A_TEMPLATE, line):
        return True
    if component.misplaced and reference.written.startswith("../"):
        return True  # The file has to move first, and then the link leads elsewhere.
    if not component.is_skill_file:
        return not component.scope.workspace.files.exists(folder)
    listed = component.scope.workspace.files.folder(component.folder)
    if line.count("|") > 1 and "/" not in reference.written and len(listed.files) == 1:
        return True  # Where no page lies beside the skill, such a table is one to write.
    return markdown.may_be_in_a_sample(document, start) and os.path.basename(folder) not in BUNDLE_FOLDERS


def _is_an_argument(document: Document, script: PathReference) -> bool:
    """A script that is handed to another one is what the user wants run or checked."""
    before = markdown.line_before(document.text, script.span.start)
    is_handed = re.search(_AFTER_A_SCRIPT, before) and not says_to_run(before)
    return script.form == "mention" and bool(is_handed) and markdown.in_code(document, script.span.start)


def _may_come_later(component: Component, reference: PathReference) -> bool:
    """A fallback, what is only planned, what a build makes, or data that gets a folder of its own."""
    document, start = component.document, reference.span.start
    before = markdown.line_before(document.text, start)
    if re.search(_FALLBACK, before) or is_aside(document, reference.span):
        return True
    if ".local." in reference.written:
        return True  # Each user writes their own.
    is_nested = reference.form == "variable" or reference.written.count("/") > 1
    if reference.target.endswith(".md") or not is_nested:
        return False
    folder = os.path.dirname(reference.target)
    has_folder = component.scope.workspace.files.exists(folder) or os.path.basename(folder) in BUNDLE_FOLDERS
    is_data = reference.form == "variable" and not reference.target.endswith(SCRIPT_ENDINGS)
    return (is_data and not has_folder) or is_ignored(reference.target)


@remembered
def _drawn_elsewhere(document: Document) -> set[str]:
    """The names in drawings of a folder that is not the skill's, such as the one that it writes."""
    names: set[str] = set()
    if not document.has("── "):
        return names
    for drawing in re.findall(r"[├└].*(?:\n[ │]*+(?:[├└].*|(?<=│)))*+", document.text):
        if "SKILL.md" not in drawing:
            names.update(re.findall(r"── ([\w.-]+)", drawing))
    return names


@remembered
def _is_guide(document: Document) -> bool:
    """It speaks of SKILL.md throughout, or makes a skill's folders."""
    mentions = document.text.count("SKILL.md", document.body_start)
    return mentions >= _MENTIONS_IN_A_GUIDE or bool(mentions and re.search(_MAKES_A_SKILL, document.text))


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
