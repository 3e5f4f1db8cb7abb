"""Edits that move, add, remove and nest members, in JSON and YAML. They keep the text that they move.

Each gives no edits where the layout is unusual, or the value stands under a YAML alias.
"""

import re
from typing import Any

from skillhone.lint.edits import literal
from skillhone.lint.findings import Edit, Fix
from skillhone.syntax.document import Document, KeyPath, Span

Edits = tuple[Edit, ...]


def fix(title: str, *steps: Edits, safe: bool = False) -> Fix | None:
    """One fix from several steps; None if any of them cannot be made."""
    return Fix(title, tuple(edit for step in steps for edit in step), safe) if steps and all(steps) else None


def add(document: Document, parent: KeyPath, key: str, value: Any) -> Edits:
    """Make this the first member of an object that has members."""
    return _insert(document, parent, key, literal(document, value))


def add_after(document: Document, keys: KeyPath, key: str, value: Any) -> Edits:
    """Add a member after the one at this key path."""
    if not (span := _members(document, keys[:-1]).get(str(keys[-1]))):
        return ()
    text = f"{_between(document, keys[:-1], span.start)}{literal(document, key)}: {literal(document, value)}"
    return (Edit(Span(span.end, span.end), text),)


def remove(document: Document, keys: KeyPath) -> Edits:
    """Take a member out of an object that has others."""
    members = _members(document, keys[:-1])
    if keys[-1] not in members or len(members) < 2:
        return ()
    spans = list(members.values())
    at = list(members).index(str(keys[-1]))
    cut = Span(spans[at - 1].end, spans[at].end) if at else Span(spans[0].start, spans[1].start)
    has_comment = document.syntax != "json" and "#" in document.text[cut.start : cut.end + 3]
    return () if has_comment else (Edit(cut, ""),)


def move(document: Document, keys: KeyPath, parent: KeyPath, key: str) -> Edits:
    """Move a member into another object, which lacks that key."""
    members = _members(document, parent)
    if not members or key in members or keys not in document.places:
        return ()
    source = document.source(keys)
    if document.syntax != "json" and _is_block(document, keys[:-1]) and not _is_block(document, parent):
        source = literal(document, document.get(keys))  # Commas mean more inside braces.
    if "\n" in source and document.syntax != "json":
        return ()
    old, new = (_indent(document, at) for at in (document.key_span(keys).start, min(members.values()).start))
    steps = remove(document, keys), _insert(document, parent, key, source.replace("\n" + old, "\n" + new))
    return steps[0] + steps[1] if all(steps) else ()


def nest(document: Document, parent: KeyPath, names: list[str], key: str, *, in_list: bool = False) -> Edits:
    """Put neighbouring members of an object under a new key, as an object or as a list of one."""
    members = _members(document, parent)
    order = list(members)
    if not names or names[0] not in order or order[order.index(names[0]) :][: len(names)] != names:
        return ()
    span = Span(members[names[0]].start, members[names[-1]].end)
    head = literal(document, key) + ":"
    if _is_block(document, parent):
        inner = _shifted(document, span, "    " if in_list else "  ")
        line = document.newline + _indent(document, span.start)
        return (Edit(span, f"{head}{line}{'  - ' if in_list else '  '}{inner}"),)
    return (Edit(span, f"{head} {_bracketed(document, span, ('[]', '{}') if in_list else ('{}',))}"),)


def make_list(document: Document, keys: KeyPath) -> Edits:
    """Turn an object into a list of that object."""
    if not _members(document, keys):
        return ()
    span = _trimmed(document, keys)
    if _is_block(document, keys):
        return (Edit(span, "- " + _shifted(document, span, "  ")),)
    return (Edit(span, _bracketed(document, span, ("[]",), "\n" in document.source(keys))),)


def unwrap(document: Document, keys: KeyPath) -> Edits:
    """Put an object in the place of the object whose only member it is."""
    if list(_members(document, keys[:-1])) != [keys[-1]] or not _members(document, keys):
        return ()
    outer, inner = _trimmed(document, keys[:-1]), _trimmed(document, keys)
    if "#" in document.text[outer.start : inner.start]:
        return ()
    old, new = _indent(document, inner.start), _indent(document, outer.start)
    return (Edit(outer, document.text[inner.start : inner.end].replace("\n" + old, "\n" + new)),)


def replace_item(document: Document, keys: KeyPath, values: tuple[str, ...]) -> Edits:
    """Put several strings in the place of one item of a JSON list."""
    span = document.span(keys)
    return (Edit(span, _separator(document, span.start).join(literal(document, value) for value in values)),)


def repeat(document: Document, keys: KeyPath, values: tuple[str, ...]) -> Edits:
    """Copy the list item that holds this member, once for each value of the member."""
    if not _members(document, keys[:-1]):
        return ()
    item, member, text = _trimmed(document, keys[:-1]), _trimmed(document, keys), document.text
    before = _before(document, item.start)
    separator = document.newline + before if before.strip() == "-" else _separator(document, item.start)
    if _is_block(document, keys[:-2]) != (before.strip() == "-"):
        return ()
    copies = (
        text[item.start : member.start] + literal(document, value) + text[member.end : item.end]
        for value in values
    )
    return (Edit(item, separator.join(copies)),)


def _members(document: Document, parent: KeyPath) -> dict[str, Span]:
    """Each member from its key to the end of its value; none unless all are written out once."""
    value = document.get(parent)
    if not isinstance(value, dict) or any(keys[:-1] == parent for keys in document.duplicates):
        return {}
    if any((*parent, key) not in document.places for key in value) or document.source(parent)[:1] in "&!":
        return {}
    return {
        key: Span(document.key_span((*parent, key)).start, _trimmed(document, (*parent, key)).end)
        for key in value
    }


def _insert(document: Document, parent: KeyPath, key: str, source: str) -> Edits:
    if not (members := _members(document, parent)):
        return ()
    at = min(members.values()).start
    return (Edit(Span(at, at), f"{literal(document, key)}: {source}{_between(document, parent, at)}"),)


def _between(document: Document, parent: KeyPath, at: int) -> str:
    """What separates the member at this offset from its neighbours."""
    return (
        document.newline + _indent(document, at) if _is_block(document, parent) else _separator(document, at)
    )


def _trimmed(document: Document, keys: KeyPath) -> Span:
    start = document.span(keys).start
    return Span(start, start + len(document.source(keys).rstrip()))


def _is_block(document: Document, keys: KeyPath) -> bool:
    return not document.text.startswith(("{", "["), document.span(keys).start)


def _before(document: Document, at: int) -> str:
    """The line up to an offset; only its last part where a whole file is on one line."""
    return document.text[max(0, at - 200) : at].rpartition("\n")[2]


def _indent(document: Document, at: int) -> str:
    """The indentation of a line, in which a YAML list's dashes count as spaces."""
    before = _before(document, at)
    return before[: len(before) - len(before.lstrip(" \t-"))].replace("-", " ")


def _separator(document: Document, at: int) -> str:
    return ", " if _before(document, at).strip() else "," + document.newline + _indent(document, at)


def _shifted(document: Document, span: Span, by: str) -> str:
    return re.sub(r"\n(?![\r\n])", "\n" + by, document.text[span.start : span.end])


def _bracketed(document: Document, span: Span, pairs: tuple[str, ...], spread: bool = False) -> str:
    """The text inside brackets, outermost first, each on its own line if the text has one."""
    if not spread and _before(document, span.start).strip():
        inner = document.text[span.start : span.end]
        return "".join(pair[0] for pair in pairs) + inner + "".join(pair[1] for pair in reversed(pairs))
    first = re.search(r"\n([ \t]+)", document.text)
    step, line = first[1] if first else "  ", document.newline + _indent(document, span.start)
    text = _shifted(document, span, step * len(pairs))
    for depth, (opening, closing) in reversed(list(enumerate(map(tuple, pairs)))):
        text = f"{opening}{line}{step * (depth + 1)}{text}{line}{step * depth}{closing}"
    return text
