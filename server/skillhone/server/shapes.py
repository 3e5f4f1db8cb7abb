"""Finds the schema that applies at a place in a file."""

import os
import re
from typing import Any

from skillhone.claude.disk.components import File
from skillhone.claude.known import suites
from skillhone.claude.known.hooks import HOOKS
from skillhone.claude.known.kinds import KINDS
from skillhone.server import cursor
from skillhone.syntax.document import Document, KeyPath
from skillhone.syntax.schema import Shape

_QUERY = Shape(
    "object",
    fields={
        "query": Shape("string", "A request, as a user would type it."),
        "should_trigger": Shape("boolean", "Whether Claude should pick this skill for the query."),
        "max_turns": Shape("integer", "How many turns Claude gets to pick a skill."),
        "expected_skill": Shape("string", "The skill that Claude should pick.", names="skill"),
        "unexpected_skill": Shape("string", "A skill that Claude should not pick.", names="skill"),
    },
    required=("query", "should_trigger"),
)
_QUERIES = Shape("list", "The queries that `skillhone routing` runs.", items=_QUERY)
_EVALS = _QUERIES._replace(
    fields={"skill_name": Shape("string", "The skill under test.", names="skill")}
    | dict.fromkeys(("evals", "tests"), _QUERIES)
)
_ROOTS = {name: kind.shape for name, kind in KINDS.items()} | {"evals": _EVALS}
_FRONTMATTER = re.compile(r"---[^\S\n]*+\n(.*?)(?:^---|\Z)", re.DOTALL | re.MULTILINE)


def shape_at(file: File, data: Any, keys: KeyPath) -> Shape | None:
    """`data` is the file's content, which decides between variants such as the types of handler."""
    shape = suites.shape_of(os.path.basename(file.path)) if file.kind == "suite" else _ROOTS.get(file.kind)
    for key in keys:
        if shape is None:
            return None
        shape = member(shape.chosen_by(data), key)
        data = child(data, key)
    return shape and shape.chosen_by(data)


def member(shape: Shape, key: str | int) -> Shape | None:
    found = shape.fields.get(key) if shape.fields and isinstance(key, str) else shape.items
    # The hook rules check `hooks`, so the schemas around it leave its inside open.
    if key == "hooks" and found and not found.fields and found.types != "list":
        return found._replace(fields=HOOKS.fields)
    return found


def cursor_in(document: Document, offset: int) -> cursor.Cursor | None:
    """None in Markdown outside the frontmatter, which need not be closed yet."""
    text = document.text
    if document.syntax == "json":
        return cursor.in_json(text, offset)
    if document.syntax == "yaml":
        return cursor.in_yaml(text, offset, 0, len(text))
    block = _FRONTMATTER.match(text)
    inside = block and block.start(1) <= offset and (offset < block.end(1) or block.end(1) == len(text))
    return cursor.in_yaml(text, offset, *block.span(1)) if block and inside else None


def child(data: Any, key: str | int) -> Any:
    if isinstance(data, list):
        return data[key] if isinstance(key, int) and key < len(data) else None
    return data.get(key) if isinstance(data, dict) else None
