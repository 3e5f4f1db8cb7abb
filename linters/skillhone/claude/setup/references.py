"""What a skill, command or agent refers to: other components, and bundled files."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from skillhone.base.limits import MAX_MATCHES, MAX_PLACES
from skillhone.base.memo import remembered
from skillhone.base.paths import resolve
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.variables import folders
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span, occurrences, strings

_QUALIFIED_TAIL = r":[A-Za-z][\w-]*+(?::[\w-]++)*+"
_LINK_TARGET = r"\]\((?!https?:|#)(?:<([^<>\n]{1,300})>|([^\s()<>]{1,300}))(?: +\"[^\"\n]*\")?\)"
_NO_LOCAL_PATH = r"^[/~]|[:${}*\[\\\0]"
# Not where a placeholder or a wildcard goes on from it.
_PATH_TAIL = r"(?:/(?!\.\.\.)[\w.@+-]++)++(?!/?(?:[{<$\[…]|\*(?!\*(?:\s|$))|\.\.\.))"
_USUAL_FOLDERS = ("scripts", "references", "assets")
# These are as often the user's own, so they count only in a skill that has them.
_OTHER_FOLDERS = ("reference", "templates", "examples", "resources")
BUNDLE_FOLDERS = _USUAL_FOLDERS + _OTHER_FOLDERS
_OF_A_SIBLING = r"`(\.\./[\w-]++/(?:SKILL|references/[\w/-]++)\.md)`"
_SECTION = r"/[ \r]*+(?:\n(?!#).*+)++"
_LISTED_FILE = r"(?m)^[-*] (?:\*\*|`)++([\w-]++\.[a-z]{1,4})[*`]"
# What marks a `/name`, which stands at the NUL, as an address: a method on its line, a call or a link that
# takes it, a query or a status after it, or a noun or verb of the web beside it.
_ADDRESS = (
    r"\b(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|curl)\b"
    r"""|(?:[\w\]]\(|=\s*)["'`]?\0|\0[?#{]\w"""
    r"|(?i:\b(?:endpoints?|routes?|paths?|urls?)\b[\s:*`\"']*\0"
    r"|\b(?:poll|ping|probe|hit|fetch|request|visit|serve|expose)(?:e?s|e?d|ing)? [*`\"']*\0"
    r"|\0[\s*`\"']*(?:returns|responds with|->|→|:)? ?[2-5]\d\d\b"
    r"|\0[\s*`\"']*(?:endpoint|route|path|url|page|folder|directory)\b)"
)
# In prose, what marks it as a command: its verb or its noun. Or, on a line that is not about the web,
# no word before it but one that joins.
_COMMAND = (
    r"(?i)\b(?:run|runs|running|use[sd]?|using|invoke[sd]?|type[sd]?|say|try)[\s`'\"*]*\0"
    r"|\0[\s`'\"*]*(?:skill|command|slash)\b"
    r"|^(?!.*\b(?:api|https?|servers?|services?|ports?|localhost|liveness|readiness|endpoints?)\b)"
    r"(?:.*[^\w\s`'\"*]|.*\b(?:see|with|via|by|after|before|then|first|and|or))?[\s`'\"*]*\0"
)
_TYPED_LANGUAGES = ("", "text", "txt", "bash", "sh", "shell", "console")


class NameReference(NamedTuple):
    span: Span  # The whole name, with its plugin's prefix and without a leading slash.
    name: str
    agent: bool | None  # Whether it must be an agent; None when either would do.
    target: Component | None


class PathReference(NamedTuple):
    span: Span
    written: str
    target: str  # Absolute. It may not exist.
    form: str  # "link", "variable", "mention" or "entry"


def plugin_named(scope: Scope, name: str) -> Plugin | None:
    """This plugin, or a local one from a marketplace around this scope. Only that one gets loaded."""
    if isinstance(scope, Plugin) and scope.name == name:
        return scope
    for marketplace in scope.workspace.marketplaces(scope.root):
        if folder := marketplace.folders.get(name):
            for owner in scope.workspace.owners(folder):
                if isinstance(owner, Plugin) and owner.root == folder and owner.name == name:
                    return owner
    return None


def plugin_with(file: File, name: str, folder: str) -> str | None:
    """A plugin of the marketplace that has this name in its `skills` or `agents` folder."""
    workspace = file.scope.workspace
    for marketplace in workspace.marketplaces(file.scope.root):
        for plugin, root in marketplace.folders.items():
            listed = workspace.files.folder(os.path.join(root, folder))
            if name in listed.folders or name + ".md" in listed.files:
                return plugin
    return None


def look_up(component: Component, name: str, *, agent: bool) -> Component | None:
    """What a name means when this component uses it."""
    prefix, _, rest = name.partition(":")
    if rest and (plugin := plugin_named(component.scope, prefix)):
        return Setup.of(plugin).find(name, agent=agent)
    # An agent preloads its plugin's skills by their bare names. For what a call takes, see `calls.callee`.
    if agent and component.in_plugin:
        return None
    return Setup.around(component).find(component.scope.prefix + name, agent=agent)


def field_references(component: Component) -> Iterator[NameReference]:
    """A skill's `agent`, and an agent's `skills`."""
    document = component.document
    wants_agent = component.kind != "agent"
    names = (
        (keys, name)
        for keys, text in strings(document, "agent" if wants_agent else "skills")
        for name in ([text] if wants_agent else text.replace(",", " ").split())
    )
    for keys, name in islice(names, MAX_PLACES):
        target = look_up(component, name, agent=wants_agent)
        yield NameReference(document.find(keys, name), name, wants_agent, target)


def qualified_references(component: File) -> Iterator[NameReference]:
    """Each `plugin:name` in the text whose plugin is at hand."""
    scope = component.scope
    if scope.kind != "plugin" and not any(
        marketplace.folders for marketplace in scope.workspace.marketplaces(scope.root)
    ):
        return
    for span, prefix, rest in prefixed_names(component.document):
        if plugin := plugin_named(scope, prefix):
            name, setup = f"{prefix}:{rest}", Setup.of(plugin)
            # Korean and Japanese join the next word to a name.
            if (plain := re.match(r"[\w:-]*+", name, re.ASCII)) and not _find_any(setup, name):
                name = plain[0] if _find_any(setup, plain[0]) else name
            yield NameReference(Span(span.start, span.start + len(name)), name, None, _find_any(setup, name))


def _find_any(setup: Setup, name: str) -> Component | None:
    return setup.find(name) or setup.find(name, agent=True)


@remembered
def prefixed_names(document: Document) -> list[tuple[Span, str, str]]:
    """Each `prefix:name` that stands by itself, whatever it means."""
    text, found = document.text, []
    for tail in re.finditer(_QUALIFIED_TAIL, text):
        prefix = _word_before(text, tail.start())
        start = tail.start() - len(prefix)
        if prefix and _stands_alone(text, start, tail.end()):
            found.append((Span(start, tail.end()), prefix, tail[0][1:]))
    return found


def bare_references(component: Component) -> Iterator[NameReference]:
    """`/name`, `Skill(name)`, `Agent(name)`, `subagent_type: name` and the like, where the name resolves."""
    pattern = (
        r"(?:(?<![^\s`(\"'*])(?P<slash>/)|\bSkill\("
        r"|(?P<agent>\b(?:Agent|Task)\(|\b(?:subagent_type|agentType)[\"']?[ :=]+[\"'`]?|@agent-))"
        r"(?P<name>\w[\w:-]*+)(?![/]|\.\w)"
    )
    for found in re.finditer(pattern, component.document.text):
        name, agent = found["name"].rstrip(":"), bool(found["agent"])
        target = look_up(component, name, agent=agent)
        if target and found["slash"] and not _is_command(component.document, *found.span()):
            continue
        if target and name != (target.qualified_name if target.in_plugin else None):
            yield NameReference(
                Span(found.start("name"), found.start("name") + len(name)), name, agent, target
            )


def name_references(component: Component) -> list[NameReference]:
    """Every reference to a skill, command or agent, in order. For go-to-definition and rename."""
    found = (*qualified_references(component), *bare_references(component), *field_references(component))
    return sorted({reference.span: reference for reference in found}.values(), key=attrgetter("span"))


def links(component: File) -> Iterator[PathReference]:
    """Markdown links to local files. In code, these are only examples."""
    document = component.document
    if not document.has("]("):
        return
    for link in re.compile(_LINK_TARGET).finditer(document.text, document.body_start):
        group = 1 if link[1] else 2
        written = link[group].partition("#")[0].partition("?")[0]
        if written and not re.search(_NO_LOCAL_PATH, written):
            span = Span(link.start(group), link.start(group) + len(written))
            yield PathReference(span, written, resolve(component.folder, _unescape(written)), "link")


def variable_paths(component: Component) -> Iterator[PathReference]:
    """Paths that start at `${CLAUDE_SKILL_DIR}` or `${CLAUDE_PLUGIN_ROOT}`, where those are replaced."""
    text = component.document.text
    if not component.document.has("${CLAUDE_"):
        return
    # The project's files may be made later, so only those that come with the component count.
    bases = {
        f"${{{name}}}": base for name, base in folders(component).items() if name != "CLAUDE_PROJECT_DIR"
    }
    for at in occurrences(text, "${CLAUDE_", component.document.body_start):
        for variable, base in bases.items():
            if text.startswith(variable, at) and (tail := _path_tail(text, at + len(variable))):
                span = Span(at, at + len(variable) + len(tail))
                yield PathReference(span, variable + tail, resolve(base, tail[1:]), "variable")


def _in_folders(skill: Component) -> Iterator[PathReference]:
    """Paths into a folder that the skill has, or in which skills often bundle files."""
    if not skill.is_skill_file:
        return
    document, files = skill.document, skill.scope.workspace.files
    own = files.folder(skill.folder).folders
    for name in {*_USUAL_FOLDERS, *sorted(own)[:MAX_PLACES]}:
        if not document.has(name + "/"):
            continue
        if name == "assets" and name not in own:
            # A project's own are mostly pictures and styles.
            yield from (path for path in _mentioned(skill, name) if path.written.endswith((".md", ".txt")))
        elif name in BUNDLE_FOLDERS:
            yield from _mentioned(skill, name)
        elif any(file.endswith(".md") for file in files.folder(os.path.join(skill.folder, name)).files):
            yield from (page for page in _mentioned(skill, name) if _is_quoted_page(document, page))


def _in_siblings(skill: Component) -> Iterator[PathReference]:
    """Such as `../deploy/SKILL.md`, which only another skill can have."""
    document = skill.document
    if skill.is_skill_file and document.has("`../"):
        for found in re.compile(_OF_A_SIBLING).finditer(document.text, document.body_start):
            if not document.text.startswith("](", found.end()):
                yield PathReference(
                    Span(*found.span(1)), found[1], resolve(skill.folder, found[1]), "mention"
                )


def _mentioned(skill: Component, folder: str) -> Iterator[PathReference]:
    """Such as `scripts/run.py`, or the files in a list under `### scripts/`."""
    text = skill.document.text
    for at in islice(occurrences(text, folder + "/", skill.document.body_start), MAX_MATCHES):
        start, slash = at - 2 if text.endswith("./", 0, at) else at, at + len(folder)
        if text[start - 1] in " \t\n`\"'*" and (tail := _path_tail(text, slash)):
            span = Span(start, slash + len(tail))
            yield PathReference(span, folder + tail, resolve(skill.folder, folder + tail), "mention")
        elif text.endswith("# ", 0, at) and (section := re.compile(_SECTION).match(text, slash)):
            for entry in re.compile(_LISTED_FILE).finditer(text, *section.span()):
                written = f"{folder}/{entry[1]}"
                yield PathReference(Span(*entry.span(1)), written, resolve(skill.folder, written), "entry")


def _is_quoted_page(document: Document, path: PathReference) -> bool:
    """In a folder of the author's own naming, only such a one as `modules/setup.md` counts."""
    is_page = path.written.endswith(".md") and path.written.count("/") == 1
    return is_page and document.text[path.span.start - 1 : path.span.end + 1] == f"`{path.written}`"


@remembered
def path_references(component: Component) -> list[PathReference]:
    """In order."""
    found: list[PathReference] = []
    for find in (links, variable_paths, _in_folders, _in_siblings):
        found += islice(find(component), MAX_MATCHES)
    return sorted(found)[:MAX_MATCHES]


def _is_command(document: Document, start: int, end: int) -> bool:
    """Whether a `/name` is one that a user types, and not an address or a path. In doubt, it is not."""
    before, after = markdown.line_before(document.text, start), markdown.line_after(document.text, end)
    if document.syntax != "markdown":
        return before.endswith('"') and before.rstrip('" ').endswith(('"query":', '"prompt":'))
    if not document.path.lower().endswith(".md") or re.search(_ADDRESS, f"{before}\0{after}"):
        return False
    language = markdown.fence_language(document, start)
    if language is None or language in ("markdown", "md"):
        # Addresses are mostly one word, so a longer name needs no further sign.
        is_marked = re.search(r"[-:]\w", document.text[start:end]) or re.search(
            _COMMAND, f"{before}\0{after}"
        )
        return bool(is_marked) and (before.endswith("`") or before.count("`") % 2 == 0)
    starts_line = not re.sub(r"^\s*(?:[$>*-]|\d+\.|\w+:)?\s*", "", before)
    return starts_line and language in _TYPED_LANGUAGES and not document.text.startswith(":", end - 1, end)


def _word_before(text: str, end: int) -> str:
    before = text[max(end - 80, 0) : end]
    return before[len(before.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")) :]


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Not part of a path, an address, a file name, a tag or a pattern."""
    before = text[max(start - 2, 0) : start]
    glued = re.search(r"[.:$@<]$|[\w./}<]/$", before) or re.match(
        r"[/*<{\[=]|\.\w|:[<{\[$]", text[end : end + 2]
    )
    return not glued or text.startswith("**", end)


def _path_tail(text: str, start: int) -> str | None:
    """The `/a/b.py` at this offset, without the full stop after it."""
    tail = re.compile(_PATH_TAIL).match(text, start)
    return tail and (tail[0] if tail[0].endswith("/..") else tail[0].rstrip("."))


def _unescape(target: str) -> str:
    if "%" not in target:
        return target
    from urllib.parse import unquote

    return unquote(target).replace("\0", "")
