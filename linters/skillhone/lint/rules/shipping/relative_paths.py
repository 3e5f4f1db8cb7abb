"""Paths that start in a plugin's folder, while Claude starts in the user's project."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES, MAX_PLACES
from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside, relative, resolve
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.plugins import Plugin
from skillhone.lint.findings import Problem
from skillhone.lint.guesses import SCRIPT_ENDINGS, points_at, says_to_run
from skillhone.lint.rules.shipping.own_files import CONFIG_FOLDERS, OWN_FOLDER, gives_its_folder, wrong_path
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span, occurrences

# These are matched against the text before a path.
_READS = (
    r"""(?i)\b(?:read|load|cat|cp|copy|follow|use|using)(?:(?: the \w+(?: \w+)?)?:?\s++|\((?:\w+=)?)[`"]?\Z"""
    r"|\b(?:read|load)(?: [\w-]+){1,4} from `\Z"
)
_POINTS_TO = r"(?i)\b(?:see|consult|refer to) `?\Z"
_NOT_LOOKED_FOR = "is not looked for in the plugin's folder"  # Findings are folded by these words.
_ENTRIES = ("- `", "| `", "- **`")
_SELF_TESTS = ("test/", "tests/", "evals/")
_MANIFESTS = ("plugin.json", "marketplace.json")
_FOR_CLAUDE = ("skills", "agents", "commands", "references", "templates", "scripts")  # Folders in a plugin.
# Folders that the user's project may have too, with the same files in them.
_OF_ANY_PROJECT = (
    r"(?i)\.|(?:docs?|src|lib|app|tests?|specs?|config|data|examples?|plans?|tasks|packages)(?:/|$)"
)
_SOURCES = ("src/", "app/", "lib/", "packages/")
_PROJECT_TASK = r"\b(?:npm|pnpm|yarn|bun)(?: run)? (?:test|lint|typecheck)\b"
_PAGE_WITH_GAP = r"/[{<][\w./{}<>-]*\.md\b"  # After the folder, as in `agents/{name}.md`.
_FILE_IN_CODE = r"`(\w[\w-]*+/[\w./-]++)`"
_OF_A_SKILL = r"`(references/[\w/-]++\.md)"


def from_the_project(component: Component, plugin: Plugin) -> Iterator[tuple[str, Problem]]:
    """Files that are run or read by their path in the plugin's folder or in its marketplace's."""
    document, files = component.document, plugin.workspace.files
    text = document.text
    for start, root in islice(_paths_from_checkout(document, plugin), MAX_MATCHES):
        written = re.split(r"[^\w./-]", text[start : start + 300], maxsplit=1)[0].rstrip("./")
        path = resolve(root, written)
        if not files.exists(path) or not is_inside(path, plugin.root):
            continue
        # Claude is told a skill's own folder, and a `cd` may lead to the right one.
        if component.is_skill_file and files.exists(resolve(component.folder, written)):
            continue
        if _goes_to_its_root(document) < start or re.search(
            rf"\bcd |{OWN_FOLDER}", text[max(start - 300, 0) : start]
        ):
            continue
        if root != plugin.root and "https://github.com/" in markdown.around(document, start):
            continue  # It is the file's path in that repository.
        span = Span(start, start + len(written))
        is_script = path.endswith(SCRIPT_ENDINGS) or "." not in os.path.basename(path)
        is_run = is_script and _is_run(document, start) and files.is_file(path)
        is_ours = root != plugin.root or _is_for_claude(plugin, written.removeprefix("./"))
        if is_run or (is_ours and _is_read(component, span, path, is_named=root != plugin.root)):
            problem = wrong_path(component, span, path, _NOT_LOOKED_FOR)
            is_for_authors = written.startswith(_SELF_TESTS) or document.has(*_MANIFESTS)
            if root != plugin.root:
                is_for_authors = is_for_authors or "/tests/" in written or _names_other_files(component)
            elif written.removeprefix("./").startswith("src/" if is_run else _SOURCES):
                is_for_authors = is_for_authors or _runs_project_tasks(document)
            is_aside = is_for_authors or not (is_run or points_at(document.text, *span))
            yield "project", problem._replace(severity="info") if is_aside else problem


@remembered
def _goes_to_its_root(document: Document) -> int:
    """Where it first does so outside a subshell, or else its end."""
    found = re.search(r'(?<![(\w])cd "?\$\{CLAUDE_PLUGIN_ROOT\}"?(?![/\w"])', document.text)
    return found.start() if found else len(document.text)


@remembered
def _runs_project_tasks(document: Document) -> bool:
    """A text that lints or tests the package where it stands means that package's sources too."""
    return bool(re.search(_PROJECT_TASK, document.text))


@remembered
def _names_other_files(component: Component) -> bool:
    """A text that also counts on the marketplace's files outside its plugin is meant for a checkout."""
    plugin = component.scope
    assert isinstance(plugin, Plugin) and plugin.marketplace
    root, written = plugin.marketplace.root, re.findall(_FILE_IN_CODE, component.document.text)[:MAX_PLACES]
    paths = (resolve(root, path) for path in written if not path.startswith("plugins/"))
    return any(not is_inside(path, plugin.root) and plugin.workspace.files.is_file(path) for path in paths)


def _is_for_claude(plugin: Plugin, written: str) -> bool:
    """A plugin that is a whole repository has folders for all sorts of other ends."""
    if written.startswith(_FOR_CLAUDE):
        return True
    return plugin.root != plugin.workspace.repository and not re.match(_OF_ANY_PROJECT, written)


def _paths_from_checkout(document: Document, plugin: Plugin) -> Iterator[tuple[int, str]]:
    """Where a path starts with a folder of the plugin or with the way to it, and what it is relative to."""
    text = document.text
    ways = _ways_in(plugin)
    if not document.has(*ways):
        return
    for way in filter(document.has, ways):
        for start in occurrences(text, way, document.body_start):
            start -= 2 if text.endswith("./", 0, start) else 0
            if start == 0 or text[start - 1] in " \t\n`\"'(":
                yield start, ways[way]


@remembered
def _ways_in(plugin: Plugin) -> dict[str, str]:
    folders = plugin.workspace.files.folder(plugin.root).folders - set(CONFIG_FOLDERS)
    usual_first = sorted(folders, key=lambda name: (name not in _FOR_CLAUDE, name))
    ways = {name + "/": plugin.root for name in usual_first[:MAX_PLACES]}
    if plugin.marketplace and plugin.marketplace.root != plugin.root:
        ways[relative(plugin.root, plugin.marketplace.root) + "/"] = plugin.marketplace.root
    return ways


def _is_run(document: Document, start: int) -> bool:
    if markdown.starts_a_command(document, start):
        return True
    is_sample = markdown.in_sample(document, start) and markdown.fence_language(document, start)
    is_told = says_to_run(markdown.line_before(document.text, start))
    return is_told and not is_sample and markdown.in_code(document, start)


def _is_read(component: Component, span: Span, path: str, *, is_named: bool) -> bool:
    """A bare folder counts only where the path names the plugin, since projects have the same ones."""
    document, workspace = component.document, component.scope.workspace
    start, end = span
    is_whole = workspace.files.is_file(path) or (is_named and document.text.startswith("/", end))
    # A plugin that is a whole repository holds so much that any layout which a text describes may match.
    if not is_whole and component.scope.root != workspace.repository:
        is_whole = bool(re.match(_PAGE_WITH_GAP, markdown.line_after(document.text, end)))
    if not is_whole or gives_its_folder(document) or markdown.in_shown_output(document, start):
        return False
    before = document.text[max(start - 60, 0) : start]
    # A command or an agent is told no folder, so it cannot find a page, whatever the sentence says.
    is_for_reading = path not in component.scope.files or (
        component.kind == "command" and path.endswith("SKILL.md")
    )
    if not component.is_skill_file and is_for_reading and _is_quoted_page(document, span, is_named=is_named):
        return True
    if document.text.startswith("references/", start) and before.endswith(_ENTRIES):
        return True
    if component.is_skill_file and re.search(r"(?i)\bplugin\b(?!/)", markdown.line_at(document, start)):
        return False  # It says where to look, and a skill's own folder tells where that is.
    # Claude has a skill or an agent by its name, so to point to its file is only a remark.
    is_page = path.endswith(".md") and path not in component.scope.files
    return bool(re.search(_READS, before) or (is_page and re.search(_POINTS_TO, before)))


def _is_quoted_page(document: Document, span: Span, *, is_named: bool = False) -> bool:
    """Outside a block, and not the text of a link. One that names the plugin needs no backticks."""
    written, after = document.text[span.start : span.end], document.text[span.end : span.end + 2]
    is_set_off = is_named or (after[:1] == "`" and after != "`]")
    return (
        written.endswith(".md")
        and "README" not in written
        and is_set_off
        and not markdown.in_fence(document, span.start)
    )


def in_a_skill(component: Component, plugin: Plugin) -> Iterator[tuple[str, Problem]]:
    """A command or an agent names a page as the one skill that bundles it does."""
    document, files = component.document, plugin.workspace.files
    if component.is_skill_file or not document.has("`references/") or gives_its_folder(document):
        return
    for found in islice(re.compile(_OF_A_SKILL).finditer(document.text, document.body_start), MAX_MATCHES):
        span = Span(*found.span(1))
        if (
            plugin.bundles(found[1])
            and _is_quoted_page(document, span)
            and not files.exists(resolve(plugin.root, found[1]))
        ):
            paths = (resolve(skill.folder, found[1]) for skill in plugin.of_kind("skill"))
            bundled = list(filter(files.exists, paths))
            if len(bundled) == 1:
                problem = wrong_path(component, span, bundled[0], _NOT_LOOKED_FOR)
                yield (
                    "project",
                    problem if points_at(document.text, *span) else problem._replace(severity="info"),
                )
