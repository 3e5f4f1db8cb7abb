"""Paths that work where the author keeps the files, and not where Claude Code loads them."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES, MAX_PLACES
from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside, relative, resolve
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.dotfiles import installs_itself, is_for_home
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.setup import references
from skillhone.claude.setup.variables import as_shipped
from skillhone.lint import edits
from skillhone.lint.causes import one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Severity
from skillhone.lint.guesses import SCRIPT_ENDINGS, says_to_run
from skillhone.lint.registry import rule
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span, occurrences

_CONFIG_FOLDERS = (".claude", ".agents", ".codex")
# From the home folder, the marketplace, where claude.ai keeps skills, or a project's config folder.
_FROM_ELSEWHERE = (
    r"""(?:~|\$HOME|\$\{HOME\}|\{baseDir\}(?=/plugins/)|/mnt(?=/skills/)|\.(?<![^\s`"'(]\.)(?:claude|agents|codex))"""
    r"/[\w./@{}<>*-]{0,200}\w"
)
# These are matched against the text before a path.
_READS = (
    r"""(?i)\b(?:read|load|cat|cp|copy|follow|use|using)(?:(?: the \w+(?: \w+)?)?:?\s++|\((?:\w+=)?)[`"]?\Z"""
    r"|\b(?:read|load)(?: [\w-]+){1,4} from `\Z"
)
_POINTS_TO = r"(?i)\b(?:see|consult|per|refer to) `?\Z"
_GOES_TO = ("cd ", 'cd "', "=", '="')
_IN_QUOTES = "has its `~` in quotes, where no shell expands it"
_SELF_TESTS = ("test/", "tests/", "evals/")
_MANIFESTS = ("plugin.json", "marketplace.json")
_FOR_CLAUDE = ("skills", "agents", "commands", "references", "templates", "scripts")  # Folders in a plugin.
# Folders that the user's project may have too, with the same files in them.
_OF_ANY_PROJECT = (
    r"(?i)\.|(?:docs?|src|lib|app|tests?|specs?|config|data|examples?|plans?|tasks|packages)(?:/|$)"
)
_PAGE_WITH_GAP = r"/[{<][\w./{}<>-]*\.md\b"  # After the folder, as in `agents/{name}.md`.
_FROM_SOURCE = r"(?m)^ *+(\w++)=.{0,80}dirname.{0,80}BASH_SOURCE"
_ATTACHMENT = r"\n@(~/\.claude/[\w-]++/[\w/-]++\.md)"
_FILE_IN_CODE = r"`(\w[\w-]*+/[\w./-]++)`"
_OF_A_SKILL = r"`(references/[\w/-]++\.md)"
_OWN_FOLDER = r"CLAUDE_(?:PLUGIN_ROOT|SKILL_DIR)"


@rule("path-not-installed", "warning", on="skill command agent")
def path_not_installed(component: Component, config: Config) -> Iterator[Problem]:
    """A file that comes with a skill or a plugin is named by a path that users do not have.

    Claude cannot read or run it. A plugin is copied by itself into a cache, not into `~/.claude/skills` or
    the project, and commands run in the user's project. A project's skills are not in the home folder. It is
    an info where the text works on a checkout of plugins, and for a link to another plugin's skill or to the
    repository's own documents.

    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    With: kit/skills/triage/scripts/group.py
        print("3 groups")
    Bad: kit/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Run `python3 ~/.claude/skills/triage/scripts/group.py`.
    Good: kit/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Run `python3 ${CLAUDE_SKILL_DIR}/scripts/group.py`.
    """
    shipped = as_shipped(component)
    scope = shipped.scope
    if scope.kind == "loose" or is_for_home(scope) or installs_itself(scope):
        return iter(())
    problems = [*_from_elsewhere(shipped)]
    if isinstance(scope, Plugin):
        for find in (_from_the_project, _in_a_skill, _outside, _beside_no_script, _attached_from_home):
            problems += find(shipped, scope)
    return one_for_each_cause(component, problems)


def _from_elsewhere(component: Component) -> Iterator[tuple[str, Problem]]:
    """Paths that start in another place, and end as one of the skill's or the plugin's own does."""
    document, text = component.document, component.document.text
    if not document.has("~/", "HOME", "}/plugins/", "/mnt/", *_CONFIG_FOLDERS):
        return
    for found in islice(re.compile(_FROM_ELSEWHERE).finditer(text, document.body_start), MAX_MATCHES):
        start, parts = found.start(), found[0].split("/")
        # A plugin that lies in a `.claude` folder serves that project too.
        if parts[0] in _CONFIG_FOLDERS and ".claude" in component.path.split(os.sep):
            continue
        if parts[1].startswith(".") and parts[1] not in _CONFIG_FOLDERS:
            continue  # A program's own folder, which the plugin may fill or link to itself.
        own, is_quoted = _own_path(component, parts), text.startswith('!"~', start - 2)
        if not own or (_is_installed_there(component, parts) and not is_quoted):
            continue
        # A folder counts where the text goes there, or keeps it in a variable.
        if own == component.folder and not (component.in_plugin and text.endswith(_GOES_TO, 0, start)):
            continue
        # It may be one of several places to try, with the right one among them.
        right = _OWN_FOLDER
        if not component.in_plugin:
            right += rf"|(?<!~/)(?<!HOME/)\.claude/{re.escape(relative(own, component.scope.root))}"
        if not re.search(right, markdown.around(document, start)):
            cause = _IN_QUOTES if is_quoted else f"is not where a {component.scope.kind}'s files are"
            yield "elsewhere", _problem(component, Span(*found.span()), own, cause)


def _own_path(component: Component, parts: list[str]) -> str | None:
    if parts[-1] == "SKILL.md" and "skills" in parts[:3]:
        return None  # Texts on writing skills speak of such files all the time.
    for index in range(len(parts)):
        if base := _folder_meant(component, parts, index):
            path = resolve(base, "/".join(parts[index + 1 :]))
            # Elsewhere, what is missing may be written later.
            is_ours = path == component.folder or parts[1] == "mnt"
            if (is_ours or component.scope.workspace.files.is_file(path)) and is_inside(
                path, component.scope.root
            ):
                return path
    return None


def _folder_meant(component: Component, parts: list[str], index: int) -> str | None:
    """The folder of the skill, the scope or the marketplace, if this part of a path stands for it."""
    scope, part = component.scope, parts[index]
    above, below = parts[max(index - 2, 0) : index], parts[index + 1 :]
    # The skill's name may be a gap that an installer fills.
    if component.is_skill_file and "skills" in above and (part == component.name or not part[:1].isalnum()):
        return component.folder
    if part in _CONFIG_FOLDERS and len(below) > 1:
        is_own = below[0] == "skills" or (component.in_plugin and below[0] in ("scripts", "bin"))
        return scope.root if is_own else None
    if not isinstance(scope, Plugin):
        return None
    if above[-1:] == ["marketplaces"] and scope.marketplace:
        return scope.marketplace.root
    # One file in a folder of the plugin's name may be the user's own copy.
    is_named = scope.name in part or above == ["~", ".claude"]
    return scope.root if is_named and (len(below) > 1 or "plugins" in above) else None


def _is_installed_there(component: Component, parts: list[str]) -> bool:
    """The cache holds a plugin's files, and so does the clone that has its marketplace's `name`."""
    if parts[1:4] != [".claude", "plugins", "marketplaces"]:
        return "cache" in parts
    marketplace = isinstance(component.scope, Plugin) and component.scope.marketplace
    return not marketplace or parts[4:5] == [marketplace.data.get("name")]


def _from_the_project(component: Component, plugin: Plugin) -> Iterator[tuple[str, Problem]]:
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
        if re.search(rf"\bcd |{_OWN_FOLDER}", text[max(start - 300, 0) : start]):
            continue
        if root != plugin.root and "https://github.com/" in markdown.around(document, start):
            continue  # It is the file's path in that repository.
        span = Span(start, start + len(written))
        is_script = path.endswith(SCRIPT_ENDINGS) or "." not in os.path.basename(path)
        is_run = is_script and _is_run(document, start) and files.is_file(path)
        is_ours = root != plugin.root or _is_for_claude(plugin, written.removeprefix("./"))
        if is_run or (is_ours and _is_read(component, span, path, is_named=root != plugin.root)):
            problem = _problem(component, span, path, "is not looked for in the plugin's folder")
            is_for_authors = written.startswith(_SELF_TESTS) or document.has(*_MANIFESTS)
            is_for_authors = is_for_authors or (root != plugin.root and _names_other_files(component))
            yield "project", problem._replace(severity="info") if is_for_authors else problem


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
    folders = plugin.workspace.files.folder(plugin.root).folders - set(_CONFIG_FOLDERS)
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
    if not is_whole or _gives_its_folder(document) or markdown.in_shown_output(document, start):
        return False
    before = document.text[max(start - 60, 0) : start]
    # A command or an agent is told no folder, so it cannot find a page, whatever the sentence says.
    is_for_reading = path not in component.scope.files or (
        component.kind == "command" and path.endswith("SKILL.md")
    )
    if not component.is_skill_file and is_for_reading and _is_quoted_page(document, span, is_named=is_named):
        return True
    if document.text.startswith("references/", start) and before.endswith(("- `", "| `", "- **`")):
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


def _in_a_skill(component: Component, plugin: Plugin) -> Iterator[tuple[str, Problem]]:
    """A command or an agent names a page as the one skill that bundles it does."""
    document, files = component.document, plugin.workspace.files
    if component.is_skill_file or not document.has("`references/") or _gives_its_folder(document):
        return
    for found in islice(re.compile(_OF_A_SKILL).finditer(document.text, document.body_start), MAX_MATCHES):
        span = Span(*found.span(1))
        if (
            plugin.bundles(found[1])
            and _is_quoted_page(document, span)
            and not files.exists(resolve(plugin.root, found[1]))
        ):
            paths = (resolve(skill.folder, found[1]) for skill in plugin.of_kind("skill"))
            path, *others = filter(files.exists, paths)
            if not others:
                yield "project", _problem(component, span, path, "is not looked for in the plugin's folder")


@remembered
def _gives_its_folder(document: Document) -> bool:
    """Then Claude can work out the other paths, and the text may know of several ways to install it."""
    return document.has("CLAUDE_PLUGIN_ROOT", "CLAUDE_SKILL_DIR")


def _beside_no_script(component: Component, plugin: Plugin) -> Iterator[tuple[str, Problem]]:
    """A block that looks for the plugin's files beside itself, as if it were a script on disk."""
    document = component.document
    if not document.has("BASH_SOURCE") or _gives_its_folder(document):
        return
    for found in islice(re.compile(_FROM_SOURCE).finditer(document.text, document.body_start), MAX_MATCHES):
        fence = markdown.fence_start(document, found.end())
        if fence is None or re.search("#!|<<", document.text[fence : found.start()]):
            continue
        rest = document.text[found.end() : found.end() + 1000].partition("```")[0]
        use = re.search(rf"\$\{{?{found[1]}\}}?/([\w/-]++\.\w++)", rest)
        if use and plugin.workspace.files.is_file(path := resolve(plugin.root, use[1])):
            span = Span(found.end() + use.start(), found.end() + use.end())
            yield "source", _problem(component, span, path, "rests on `BASH_SOURCE`, which only a script has")


def _attached_from_home(component: Component, plugin: Plugin) -> Iterator[tuple[str, Problem]]:
    document = component.document
    if component.kind == "agent" or not document.has("\n@~/.claude/"):
        return
    for found in islice(re.finditer(_ATTACHMENT, document.text), MAX_MATCHES):
        if not markdown.in_fence(document, found.start()) and not _own_path(component, found[1].split("/")):
            message = (
                f"Installing the plugin puts nothing at {code(found[1])}, so it is not attached. "
                "Ship the file in the plugin, and start its path at `${CLAUDE_PLUGIN_ROOT}`."
            )
            yield "attached", Problem(Span(*found.span(1)), message)


def _outside(component: Component, plugin: Plugin) -> Iterator[tuple[str, Problem]]:
    if not component.document.has("../"):
        return
    files = plugin.workspace.files
    for reference in references.path_references(component):
        if not is_inside(reference.target, plugin.root) and files.is_file(reference.target):
            message = (
                f"{code(reference.written)} leaves the plugin, and only the plugin is installed, "
                "so Claude cannot read it. Move or copy the file into the plugin."
            )
            # A skill loads by its name, and the rest of these are there for people.
            is_aside = plugin.workspace.file(reference.target) or "/docs/" in reference.written
            severity: Severity | None = "info" if is_aside and reference.form == "link" else None
            yield "outside", Problem(reference.span, message, severity=severity)


def _problem(component: Component, span: Span, path: str, cause: str) -> Problem:
    if component.is_skill_file and is_inside(path, component.folder):
        meant = ("${CLAUDE_SKILL_DIR}/" + relative(path, component.folder)).removesuffix("/.")
    else:
        start = "${CLAUDE_PLUGIN_ROOT}/" if component.in_plugin else ".claude/"
        meant = start + relative(path, component.scope.root)
    written = component.document.text[span.start : span.end]
    message = f"{code(written)} {cause}, so Claude does not find it. Write {code(meant)}."
    # A plugin's author who does this once does it throughout.
    habit = component.scope.root + cause if component.in_plugin else ""
    return Problem(span, message, edits.replace_text(span, meant), cause=habit)
