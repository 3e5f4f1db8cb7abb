"""What to say of a wrong path to a file that comes with a skill or a plugin, and how loudly."""

import os
import re

from skillhone.base.memo import remembered
from skillhone.base.paths import is_inside, relative, resolve
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.setup import body, references
from skillhone.lint import edits
from skillhone.lint.findings import Problem
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span

CONFIG_FOLDERS = (".claude", ".agents", ".codex")
_DATA = ("json", "jsonc", "yaml", "yml", "toml")
OWN_FOLDER = r"CLAUDE_(?:PLUGIN_ROOT|SKILL_DIR)"
_FROM_A_GAP = r'(?i:root|dir|directory|folder|path|plugin|skill)[}>]"?/([\w./@-]++)'
_SAYS_WHERE = (
    r"(?i)\b(?:relative to|resolved? (?:against|from)|(?:live|located|are|is) (?:in|at|under))"
    r" (?:the|this) [^.\n]{0,40}\bplugin(?:'s)?[*` ]+(?:root|dir|folder)|プラグイン(?:の)?ルート|插件根目录"
)


@remembered
def gives_its_folder(document: Document) -> bool:
    """Then Claude can work out the other paths, and the text may know of several ways to install it."""
    return document.has("CLAUDE_PLUGIN_ROOT", "CLAUDE_SKILL_DIR")


def _is_shown(document: Document, start: int) -> bool:
    """In what Claude is to say or to write. A quotation that opens with a label is a note to Claude."""
    before = markdown.line_before(document.text, start).lstrip()
    is_quotation = before.startswith(">") and not before.startswith("> **")
    return is_quotation or markdown.fence_language(document, start) in _DATA


@remembered
def _right_paths(document: Document) -> set[str]:
    """Those that start at a variable or a gap for a folder."""
    return {path.rstrip("./") for path in re.findall(_FROM_A_GAP, document.text)}


@remembered
def _says_where(document: Document) -> bool:
    return bool(re.search(_SAYS_WHERE, document.text))


def _is_found_anyway(component: Component, span: Span, path: str) -> bool:
    """The text has the right path too, or Claude gets a skill, which comes with its folder."""
    document = component.document
    base = (
        component.folder
        if component.is_skill_file and is_inside(path, component.folder)
        else component.scope.root
    )
    if relative(path, base) in _right_paths(document):
        return True
    if component.is_skill_file:
        return _says_where(document)  # Its own folder tells Claude where the plugin is.
    preloaded = (found.target for found in references.field_references(component) if not found.agent)
    if any(skill and is_inside(path, skill.folder) for skill in preloaded):
        return True
    agent = component.scope.workspace.file(path)
    if isinstance(agent, Component) and agent.kind == "agent" and document.has(agent.qualified_name):
        return True  # The agent is started by its name, and has its text.
    before = markdown.line_before(document.text, span.start)
    written = document.text[span.start : span.end]
    found = component.scope.of_kind("skill") if component.in_plugin else ()
    return any(
        skill.qualified_name in before
        or (path in (skill.path, resolve(skill.folder, written)) and _is_loaded_by(component, skill))
        for skill in found
        if isinstance(skill, Component)
    )


def _is_loaded_by(command: Component, skill: Component) -> bool:
    """A command can load a skill, unless it hides it by its own name. An agent may lack the tool for that."""
    named = rf"(?<![\w-]){re.escape(skill.name)}[`*]*+ skill\b|{re.escape(skill.qualified_name)}(?![\w-])"
    return command.kind == "command" and command.name != skill.name and bool(re.search(named, command.body))


def wrong_path(component: Component, span: Span, path: str, cause: str) -> Problem:
    if component.is_skill_file and is_inside(path, component.folder):
        meant = ("${CLAUDE_SKILL_DIR}/" + relative(path, component.folder)).removesuffix("/.")
    else:
        start = "${CLAUDE_PLUGIN_ROOT}/" if component.in_plugin else ".claude/"
        meant = start + relative(path, component.scope.root)
    written = component.document.text[span.start : span.end]
    message = f"{code(written)} {cause}, so Claude does not find it. Write {code(meant)}."
    # An inline command runs before Claude can put it right.
    is_harmless = not body.is_inline(component.document, span.start) and (
        _is_shown(component.document, span.start)
        or _is_found_anyway(component, span, path)
        or any(page.lower().endswith(os.sep + "readme.md") for page in (path, component.path))  # For people.
    )
    return Problem(span, message, edits.replace_text(span, meant), "info" if is_harmless else None)
