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
from skillhone.claude.disk.dotfiles import is_for_home
from skillhone.claude.disk.installers import installs_itself, is_put_in_home
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.setup import references
from skillhone.claude.setup.variables import as_shipped
from skillhone.lint.asides import softened
from skillhone.lint.causes import one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Severity
from skillhone.lint.guesses import READS_A_LINK
from skillhone.lint.registry import rule
from skillhone.lint.rules.shipping.own_files import CONFIG_FOLDERS, OWN_FOLDER, gives_its_folder, wrong_path
from skillhone.lint.rules.shipping.relative_paths import from_the_project, in_a_skill
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span

# From the home folder, the marketplace, where claude.ai keeps skills, or a project's config folder.
_FROM_ELSEWHERE = (
    r"""(?:~|\$HOME|\$\{HOME\}|\{baseDir\}(?=/plugins/)|/mnt(?=/skills/)|\.(?<![^\s`"'(]\.)(?:claude|agents|codex))"""
    r"/[\w./@{}<>*-]{0,200}\w"
)
_WRITES_TO = (
    r"""(?:\b(?:cp|ln|mv)(?: -\w++)*+ \S++ |\bmkdir(?: -p)? (?:"?\$\(dirname )?|[\w"'] >>? )"""
    r"""["']?([^\s"'`]++)"""
)
_GOES_TO = ("cd ", 'cd "', "=", '="')
_OWN_DOCUMENTS = ("/AGENTS.md", "/CONTRIBUTING.md", "/CHANGELOG.md")
_IN_QUOTES = "has its `~` in quotes, where no shell expands it"
_FROM_SOURCE = r"(?m)^ *+(\w++)=.{0,80}dirname.{0,80}BASH_SOURCE"
_ATTACHMENT = r"\n@(~/\.claude/[\w-]++/[\w/-]++\.md)"


@rule("path-not-installed", "warning", on="skill command agent")
def path_not_installed(component: Component, config: Config) -> Iterator[Problem]:
    """A file that comes with a skill or a plugin is named by a path that users do not have.

    Claude cannot read or run it. A plugin is copied by itself into a cache, not into `~/.claude/skills` or
    the project, and commands run in the user's project. A project's skills are not in the home folder. It is
    an info where Claude may not need the path: in a quotation or a sample of data, in a sentence that only
    names a page or that hands over to a skill, under "See also", and where the text gives the right path too
    or a skill says that its paths start at the plugin.
    So it is where the text works on a checkout of plugins, for `src/` in a text that runs the project's
    tests, and for a link into another plugin or to the repository's own documents. Paths after a
    `cd` to the plugin's root are left alone, as are those that the text or a script of the plugin makes.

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
        for find in (from_the_project, in_a_skill, _outside, _beside_no_script, _attached_from_home):
            problems += find(shipped, scope)
    return one_for_each_cause(component, softened(component.document, problems))


def _from_elsewhere(component: Component) -> Iterator[tuple[str, Problem]]:
    """Paths that start in another place, and end as one of the skill's or the plugin's own does."""
    document, text = component.document, component.document.text
    if not document.has("~/", "HOME", "}/plugins/", "/mnt/", *CONFIG_FOLDERS):
        return
    for found in islice(re.compile(_FROM_ELSEWHERE).finditer(text, document.body_start), MAX_MATCHES):
        start, parts = found.start(), found[0].split("/")
        # A plugin that lies in a `.claude` folder serves that project too.
        if parts[0] in CONFIG_FOLDERS and ".claude" in component.path.split(os.sep):
            continue
        if parts[1].startswith(".") and parts[1] not in CONFIG_FOLDERS:
            continue  # A program's own folder, which the plugin may fill or link to itself.
        own, is_quoted = _own_path(component, parts), text.startswith('!"~', start - 2)
        if not own or (_is_installed_there(component, parts) and not is_quoted):
            continue
        if _is_made(component, found):
            continue
        # A folder counts where the text goes there, or keeps it in a variable.
        if own == component.folder and not (component.in_plugin and text.endswith(_GOES_TO, 0, start)):
            continue
        # It may be one of several places to try, with the right one among them.
        right = OWN_FOLDER
        if not component.in_plugin:
            right += rf"|(?<!~/)(?<!HOME/)\.claude/{re.escape(relative(own, component.scope.root))}"
        if not re.search(right, markdown.around(document, start)):
            cause = _IN_QUOTES if is_quoted else f"is not where a {component.scope.kind}'s files are"
            yield "elsewhere", wrong_path(component, Span(*found.span()), own, cause)


def _is_made(component: Component, path: re.Match[str]) -> bool:
    """The text or one of the plugin's scripts links, copies or writes a file to there."""
    home, _, below = path[0].partition("/.claude/")
    if below and home != "/mnt" and is_put_in_home(component.scope, below):
        return True
    return any(path[0] in made for made in _made_paths(component.document))


@remembered
def _made_paths(document: Document) -> set[str]:
    """Those that a command writes to. For a variable, that is its value."""
    made = set(re.findall(_WRITES_TO, document.text)[:MAX_PLACES])
    variables = {name for path in made for name in re.findall(r"\$\{?(\w++)", path)}
    values = re.findall(r"""(?m)^ *+(\w++)=["']?([^\s"']++)""", document.text)[:MAX_PLACES]
    return made | {value for name, value in values if name in variables}


def _own_path(component: Component, parts: list[str]) -> str | None:
    if parts[-1] == "SKILL.md" and ("skills" in parts[:3] or parts[-2].startswith(("<", "{"))):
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
    if part in CONFIG_FOLDERS and len(below) > 1:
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
    """The cache holds a plugin's files, and so does the clone that has its marketplace's `name`, or a gap."""
    marketplace = isinstance(component.scope, Plugin) and component.scope.marketplace
    if parts[1:4] != [".claude", "plugins", "marketplaces"]:
        # A marketplace that is a folder is used where it lies, and dotfiles keep that place.
        is_local = marketplace and parts[1:4] == [".claude", *marketplace.root.split(os.sep)[-2:]]
        return "cache" in parts or bool(is_local)
    name = "".join(parts[4:5])
    return not marketplace or name == marketplace.data.get("name") or name.startswith(("<", "{", "*"))


def _beside_no_script(component: Component, plugin: Plugin) -> Iterator[tuple[str, Problem]]:
    """A block that looks for the plugin's files beside itself, as if it were a script on disk."""
    document = component.document
    if not document.has("BASH_SOURCE") or gives_its_folder(document):
        return
    for found in islice(re.compile(_FROM_SOURCE).finditer(document.text, document.body_start), MAX_MATCHES):
        fence = markdown.fence_start(document, found.end())
        if fence is None or re.search("#!|<<", document.text[fence : found.start()]):
            continue
        rest = document.text[found.end() : found.end() + 1000].partition("```")[0]
        use = re.search(rf"\$\{{?{found[1]}\}}?/([\w/-]++\.\w++)", rest)
        if use and plugin.workspace.files.is_file(path := resolve(plugin.root, use[1])):
            span = Span(found.end() + use.start(), found.end() + use.end())
            yield (
                "source",
                wrong_path(component, span, path, "rests on `BASH_SOURCE`, which only a script has"),
            )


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
            is_aside = reference.form == "link" and (
                plugin.workspace.file(reference.target)
                or "/docs/" in reference.written
                or _is_a_credit(component, reference)
            )
            severity: Severity | None = "info" if is_aside else None
            yield "outside", Problem(reference.span, message, severity=severity, cause=reference.target)


def _is_a_credit(component: Component, link: references.PathReference) -> bool:
    """It leads into another plugin or to a page for contributors, and nothing says to read it."""
    owners = component.scope.workspace.owners(os.path.dirname(link.target))
    is_anothers = any(
        isinstance(owner, Plugin) and not is_inside(component.path, owner.root) for owner in owners
    )
    return (is_anothers or link.written.endswith(_OWN_DOCUMENTS)) and not re.search(
        READS_A_LINK, markdown.line_before(component.document.text, link.span.start)
    )
