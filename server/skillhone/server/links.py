"""Everything in a file that names a skill, an agent, a command or another file."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillhone.base.paths import resolve
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.plugins import MANIFEST
from skillhone.claude.known import hooks
from skillhone.claude.setup import matchers, references
from skillhone.claude.setup.instructions import mentions, styles
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.variables import folders
from skillhone.server.choices import as_component, base_of_paths, event_of, runs_command
from skillhone.server.shapes import member, shape_at
from skillhone.syntax.document import KeyPath, Span
from skillhone.syntax.schema import Shape, as_dict

_IN_RULE = re.compile(r"\b(Skill|Agent|Task)\(([\w-]++(?::[\w-]++)*+)")
_IN_COMMAND = re.compile(
    r"(?:~|\$\{?(?P<variable>[A-Z_]++)\}?(?:\\?\")?)/(?P<under>[\w./@+-]++)"
    r"|(?<![^\s\"'])(?P<relative>[\w.@+-]++/[\w./@+-]++)"
)


class Link(NamedTuple):
    span: Span
    target: str  # The file to open. It may not exist.
    path: str = ""  # What a written path leads to, which may be the target's folder. Empty for a name.


def links_in(file: File) -> list[Link]:
    found = [*_in_text(file), *_in_skill_overrides(file), *_imports(file)]
    if shape := shape_at(file, None, ()):
        data = file.document.data
        found += (link for keys, field in _strings(shape, data, ()) for link in _in_field(file, keys, field))
    return sorted({link.span: link for link in reversed(found)}.values())


def link_at(file: File, offset: int) -> Link | None:
    return next((link for link in links_in(file) if link.span.start <= offset <= link.span.end), None)


def _in_text(file: File) -> Iterator[Link]:
    if isinstance(file, Component):
        names = references.name_references(file)
        yield from (_to_path(file, path.span, path.target) for path in references.path_references(file))
    else:
        stand_in = as_component(file)
        names = [*references.qualified_references(stand_in), *references.bare_references(stand_in)]
    for name in names:
        if name.target and _is_spelt_out(file, name.span, name.name):
            yield Link(name.span, name.target.path)


def _imports(file: File) -> Iterator[Link]:
    if file.kind in ("memory", "rule"):
        for mention in mentions(file.scope.workspace, file.document):
            yield Link(mention.span, mention.target, mention.target)


def _in_skill_overrides(file: File) -> Iterator[Link]:
    """The one setting whose keys are names. It does not reach a plugin's skills."""
    if file.kind != "settings":
        return
    for name in as_dict(file.fields.get("skillOverrides")):
        start, end = file.document.key_span(("skillOverrides", name))
        target = references.look_up(as_component(file), name, agent=False)
        if target and not target.in_plugin and _is_spelt_out(file, span := Span(start + 1, end - 1), name):
            yield Link(span, target.path)


def _strings(shape: Shape, value: Any, keys: KeyPath) -> Iterator[tuple[KeyPath, Shape]]:
    """Each string in the data that the schema knows."""
    if isinstance(value, str):
        yield keys, shape
    elif isinstance(value, dict | list):
        shape = shape.chosen_by(value)
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if field := member(shape, key):
                yield from _strings(field, item, (*keys, key))


def _in_field(file: File, keys: KeyPath, shape: Shape) -> Iterator[Link]:
    document = file.document
    value = document.get(keys)
    if runs_command(keys):
        yield from _in_command(file, keys)
    elif shape.names == "path" and _is_spelt_out(file, span := document.find(keys, value), value):
        yield _to_path(file, span, resolve(base_of_paths(file, keys), value))
    elif shape.names == "style" and (style := styles(Setup.around(file)).get(value)):
        yield Link(document.find(keys, value), style.path)
    elif names := _names(file, keys, shape):
        for word in re.compile(r"[\w-]++(?::[\w-]++)*+").finditer(document.text, *document.span(keys)):
            target = word[0] in names and references.look_up(
                as_component(file), word[0], agent=names[word[0]]
            )
            if target:
                yield Link(Span(*word.span()), target.path)


def _names(file: File, keys: KeyPath, shape: Shape) -> dict[str, bool]:
    """The names in a value, and whether each is an agent's."""
    value = file.document.get(keys)
    if shape.names in ("skill", "agent"):
        return {value: shape.names == "agent"}
    if shape.names in ("tool", "permission"):
        return {name: tool != "Skill" for tool, name in _IN_RULE.findall(value)}
    event = event_of(file, keys)
    if shape.names == "matcher" and event and event.subject in (hooks.AGENT, hooks.COMMAND):
        return dict.fromkeys(matchers.listed_names(value) or value.split("|"), event.subject == hooks.AGENT)
    if keys[-1] == "input_match" and file.document.get((*keys[:-1], "tool")) == "Skill":
        return dict.fromkeys(re.findall(r"[\w-]+", value), False)
    return {}


def _in_command(file: File, keys: KeyPath) -> Iterator[Link]:
    bases = {"HOME": os.path.expanduser("~")} | folders(file, keys)
    for found in _IN_COMMAND.finditer(file.document.text, *file.document.span(keys)):
        part, implied = ("under", "HOME") if found["under"] else ("relative", "CLAUDE_PROJECT_DIR")
        if base := bases.get(found["variable"] or implied):
            yield _to_path(file, Span(*found.span(part)), resolve(base, found[part]))


def _to_path(file: File, span: Span, path: str) -> Link:
    """A skill's or a plugin's folder leads to its main file."""
    mains = (os.path.join(path, name) for name in ("SKILL.md", MANIFEST))
    return Link(span, next(filter(file.scope.workspace.files.is_file, mains), path), path)


def _is_spelt_out(file: File, span: Span, text: str) -> bool:
    """False where escapes or a YAML alias stand for the text, so that the span is only roughly right."""
    return "\0" not in text and file.document.text[span.start : span.end] == text
