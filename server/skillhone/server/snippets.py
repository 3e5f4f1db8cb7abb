"""Templates for a new skill, agent, command or hook, in LSP's snippet syntax."""

import os
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from skillhone.claude.disk.components import Component, File
from skillhone.claude.known.hooks import HOOKS
from skillhone.syntax.document import KeyPath
from skillhone.syntax.schema import Shape

_DESCRIPTION = "description: ${1:What it does}. Use when ${2:the user asks for it}."
_FILES = {
    "skill": f"name: NAME\n{_DESCRIPTION}",
    "command": _DESCRIPTION,
    "agent": f"name: NAME\n{_DESCRIPTION}\ntools: ${{3:Read, Grep, Glob}}",
}
_TOOL_EVENTS = ("PostToolUse", "PreToolUse", "PostToolUseFailure", "PermissionRequest")
_YAML_GROUP = """
  - matcher: ${2:Edit|Write}
    hooks:
      - type: command
        command: ${3:make lint}"""
_JSON_GROUP = """{
\t"matcher": "${2:Edit|Write}",
\t"hooks": [{ "type": "command", "command": "${3:make lint}" }]
}"""
_JSON_VALUES = {
    "list": "[$1]",
    "object": "{$1}",
    "boolean": "${1|true,false|}",
    "flag": "${1|true,false|}",
    "integer": "${1:1}",
    "number": "${1:1}",
}


class Snippet(NamedTuple):
    label: str
    text: str


def for_empty_file(file: File) -> Iterator[Snippet]:
    if isinstance(file, Component):
        name = os.path.basename(file.folder) if file.is_skill_file else file.stem.rpartition(":")[2]
        frontmatter = _FILES[file.kind].replace("NAME", escape(name))
        yield Snippet(f"new {file.kind}", f"---\n{frontmatter}\n---\n\n${{0:Instructions for Claude.}}\n")


def json_value(shape: Shape) -> str:
    """A value to start from, so that the file stays valid."""
    return _JSON_VALUES.get(shape.types.split()[0], '"$1"')


def yaml_hooks(shape: Shape, keys: KeyPath, present: set[str]) -> Iterator[Snippet]:
    if shape.fields is HOOKS.fields and (event := _event(present)):
        yield Snippet("new hook", f"{event}:{_YAML_GROUP}")
    elif _lacks_hooks(shape, keys, present):
        yield Snippet("new hook", "hooks:" + _below(f"{_event(set())}:{_YAML_GROUP}", "  "))


def json_hooks(shape: Shape, keys: KeyPath, present: set[str]) -> Iterator[Snippet]:
    groups = "[" + _below(_JSON_GROUP, "\t") + "\n]"
    if shape.fields is HOOKS.fields and (event := _event(present)):
        yield Snippet("new hook", f'"{event}": {groups}')
    elif _lacks_hooks(shape, keys, present):
        yield Snippet("new hook", '"hooks": {' + _below(f'"{_event(set())}": {groups}', "\t") + "\n}")


def json_hook_groups(keys: KeyPath) -> Iterator[Snippet]:
    """A second hook on an event goes in that event's list."""
    if len(keys) > 1 and keys[-2] in _TOOL_EVENTS and isinstance(keys[-1], int):
        yield Snippet("new hook", _JSON_GROUP)


def escape(text: str) -> str:
    return re.sub(r"[\\$}]", r"\\\g<0>", text)


def _event(present: set[str]) -> str:
    """A choice of the events that are not there yet, since a repeated key would void the earlier hooks."""
    events = ",".join(event for event in _TOOL_EVENTS if event not in present)
    return f"${{1|{events}|}}" if events else ""


def _lacks_hooks(shape: Shape, keys: KeyPath, present: set[str]) -> bool:
    return not keys and "hooks" in shape.fields and "hooks" not in present


def _below(text: str, indent: str) -> str:
    return "\n" + textwrap.indent(text, indent)
