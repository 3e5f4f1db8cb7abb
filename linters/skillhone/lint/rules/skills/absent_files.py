"""Why a text may name a file that is not there, and lose nothing by it."""

import os
import re

from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside, resolve
from skillhone.claude.disk.checkout import is_ignored
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.dotfiles import is_own_project
from skillhone.claude.setup import references
from skillhone.claude.setup.references import BUNDLE_FOLDERS, PathReference
from skillhone.lint.asides import is_aside, lead_in
from skillhone.lint.guesses import (
    ENTRY,
    READS_A_LINK,
    SCRIPT_ENDINGS,
    points_at,
    says_to_read,
    says_to_run,
)
from skillhone.syntax import markdown
from skillhone.syntax.document import Document

_MENTIONS_IN_A_GUIDE = 5
_FALLBACK = r"""\|\| \w+=["']?$"""
# Before a link on its line, an open quotation. After it, a gap to fill in.
_IN_A_TEMPLATE = r"""^[^"]*(?:"[^"]*"[^"]*)*"[^"]*\0|\0.*\[\w[\w ]+\](?![(\[])"""
# Before a path: a change of folder, or the name of whatever the file belongs to.
_OTHER_OWNER = r"\bcd \S+ &&.*$|(?:`|\*\*)\w+(?:[-:]\w+)+(?:`|\*\*)[^.|:`\n]{0,60}`?$|\bits\s+`?$"
_LEAVES = r"(?m)^ *cd (?!.*(?i:skill|plugin))"
_ENTRY_END = r"[*`]*(?: *(?:[-–—:：|(→]|\r?$)| [A-Z])"  # No sentence goes on from it.
_STAND_IN = r"(?:foo|xxx|my_\w+|script_name)\."
_GAP_IN_CAPITALS = r"(?:[A-Z]+[_-])?(?:NAME|FILE|TYPE|ID|SLUG|TOPIC|LANG|LANGUAGE)|(?:[a-z-]+-)?[XN]+|YYYY.*"
_SAMPLE = r"\.(?:example|sample|template)\b"
_IN_HOME = r"(?:~|\$HOME)/(?!\.claude/(?:skills|plugins)/)([\w./-]++)"
_JOINED_WORD = r"\w++(?:-\w++)++"
_A_SKILL = r"`/?([\w-]++)` [Ss]kill\b"
_AFTER_A_SCRIPT = r"\w\.(?:sh|py|[mc]?js|ts)(?: [\w-]++)* \Z"
_MAKES_A_SKILL = r"\bmkdir .{0,200}[/{,]references\b"


def may_be_fine(component: Component, reference: PathReference) -> bool:
    doubts = (_may_be_anothers, _may_be_an_example, _may_come_later, _is_only_cited)
    return _is_packed(component) or any(doubt(component, reference) for doubt in doubts)


def _is_packed(skill: Component) -> bool:
    """Users install the archive beside it, and this is only a preview."""
    names = skill.scope.workspace.files.folder(skill.folder).files
    return skill.scope.kind == "loose" and any(skill.stem + ending in names for ending in (".zip", ".skill"))


def _may_be_anothers(component: Component, reference: PathReference) -> bool:
    """The line names another owner first, or a project's skill is about one that the project publishes."""
    document, start = component.document, reference.span.start
    if reference.written.startswith("../") and reference.written.endswith("/SKILL.md"):
        # A skill that was taken from a set still points to the rest of it.
        return any(document.get(("metadata", key)) or document.get((key,)) for key in ("source", "origin"))
    if reference.form != "mention":
        return False
    if re.search(_OTHER_OWNER, document.text[max(start - 200, 0) : start]):
        return True
    if _is_in_another_place(component, reference):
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


def _is_in_another_place(component: Component, reference: PathReference) -> bool:
    """The text gives the file another folder too, or lists it as a part of another skill."""
    document, start = component.document, reference.span.start
    near, name = markdown.around(document, start), os.path.basename(reference.written)
    if any("/" + name in path for path in re.findall(_IN_HOME, near)):
        return True
    if set(re.findall(_A_SKILL, lead_in(document, start))) - {component.name, component.stem}:
        return True
    workspace = component.scope.workspace
    files, words = workspace.files, {*re.findall(_JOINED_WORD, near), *_folders_in_paths(document)}
    plugins = (
        root for found in workspace.marketplaces(component.scope.root) for root in found.folders.values()
    )
    return any(
        files.exists(resolve(parent, f"{folder}/{reference.written}"))
        for parent in (component.scope.root, *(os.path.join(root, "skills") for root in plugins))
        for folder in files.folder(parent).folders & words
    )


@remembered
def _folders_in_paths(document: Document) -> set[str]:
    """The last parts of the paths that lead to a folder, as `runner` in `kit/runner/`."""
    return set(re.findall(r"/([\w-]++)/(?![\w.*<{$])", document.text))


def is_plainly_bundled(component: Component, reference: PathReference, *, lacks_pages: bool) -> bool:
    """Projects have a `scripts/` too, and only a project's own skill can be held against its project."""
    document, start = component.document, reference.span.start
    top = reference.written.partition("/")[0]
    if reference.form != "mention" or top == "..":
        return True
    has_folder = component.scope.workspace.files.exists(os.path.dirname(reference.target))
    if top == "examples" and not has_folder:
        return says_to_read(markdown.line_before(document.text, start)) or markdown.in_fence(document, start)
    if top in BUNDLE_FOLDERS and top != "scripts":
        return lacks_pages or markdown.in_fence(document, start) or points_at(document.text, *reference.span)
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
    if re.fullmatch(_GAP_IN_CAPITALS, name.partition(".")[0]):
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


def _is_only_cited(component: Component, link: PathReference) -> bool:
    """A link to one of the project's documents, in a sentence that does not send Claude there."""
    if link.form != "link" or not link.written.startswith("../"):
        return False
    scope, before = component.scope, markdown.line_before(component.document.text, link.span.start)
    is_outside = scope.kind == "project" and not is_inside(link.target, scope.root)
    is_loaded = bool(re.fullmatch(r"(?:\.\./)++(?:\.claude/)?CLAUDE\.md", link.written))
    return is_loaded or ((is_outside or "/docs/" in link.written) and not re.search(READS_A_LINK, before))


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
    files, (folder, name) = component.scope.workspace.files, os.path.split(reference.target)
    samples = {re.sub(_SAMPLE, "", other) for other in files.folder(folder).files}
    if ".local." in reference.written or name in samples:
        return True  # Each user writes their own.
    if is_own_project(component.scope) and not is_inside(reference.target, component.scope.root):
        return is_ignored(reference.target)
    is_nested = reference.form == "variable" or reference.written.count("/") > 1
    if name.endswith(".md") or not is_nested:
        return False
    has_folder = files.exists(folder) or os.path.basename(folder) in BUNDLE_FOLDERS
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
