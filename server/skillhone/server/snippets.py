"""Templates for a new skill, agent, command or hook, in LSP's snippet syntax."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from skillhone.claude.disk.components import Component, File
from skillhone.claude.known.hooks import HOOKS
from skillhone.server.cursor import Cursor
from skillhone.syntax.schema import Shape

_DESCRIPTION = "description: ${1:What it does}. Use when ${2:the user asks for it}."
_FILES = {
    "skill": f"name: NAME\n{_DESCRIPTION}",
    "command": _DESCRIPTION,
    "agent": f"name: NAME\n{_DESCRIPTION}\ntools: ${{3:Read, Grep, Glob}}",
}
_EVENT = "${1|PostToolUse,PreToolUse,PostToolUseFailure,PermissionRequest|}"
_YAML_HOOK = f"""{_EVENT}:
  - matcher: ${{2:Edit|Write}}
    hooks:
      - type: command
        command: ${{3:make lint}}"""
_JSON_HOOK = f""""{_EVENT}": [
\t{{
\t\t"matcher": "${{2:Edit|Write}}",
\t\t"hooks": [{{ "type": "command", "command": "${{3:make lint}}" }}]
\t}}
]"""


class Snippet(NamedTuple):
    label: str
    text: str


def for_empty_file(file: File) -> Iterator[Snippet]:
    if isinstance(file, Component):
        name = os.path.basename(file.folder) if file.is_skill_file else file.stem.rpartition(":")[2]
        frontmatter = _FILES[file.kind].replace("NAME", escape(name))
        yield Snippet(f"new {file.kind}", f"---\n{frontmatter}\n---\n\n${{0:Instructions for Claude.}}\n")


def for_keys(shape: Shape, cursor: Cursor, present: set[str], is_json: bool) -> Iterator[Snippet]:
    hook = _JSON_HOOK if is_json else _YAML_HOOK
    if cursor.has_colon or cursor.flow != is_json:
        return
    if shape.fields is HOOKS.fields:
        yield Snippet("new hook", hook)
    elif "hooks" in shape.fields and "hooks" not in present and not cursor.path:
        inner = hook.replace("\n", "\n\t" if is_json else "\n  ")
        yield Snippet("new hook", f'"hooks": {{\n\t{inner}\n}}' if is_json else f"hooks:\n  {inner}")


def escape(text: str) -> str:
    return re.sub(r"[\\$}]", r"\\\g<0>", text)


def as_plain_text(snippet: str) -> str:
    """For a client without snippets: each placeholder becomes its default."""
    pattern = r"\\([\\$}])|\$\{\d:([^}]*)\}|\$\{\d\|([^,]*)[^}]*\}|\$\d"
    return re.sub(pattern, lambda found: found[found.lastindex] if found.lastindex else "", snippet)
