"""What a policy can ask of a file. Each check takes the file and the value of its key in the config."""

import os
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from skillhone.base.paths import resolve
from skillhone.base.wording import code, count
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.setup.tool_lists import ToolEntry, agent_lists, tool_entries
from skillhone.lint.policies import patterns
from skillhone.syntax import markdown
from skillhone.syntax.document import KeyPath, Span, as_text
from skillhone.syntax.schema import Shape, departure

Problems = Iterator[tuple[KeyPath | Span, str]]


def require_fields(file: File, names: list[str]) -> Problems:
    for name in names:
        for keys, value in _values(file.fields, name.split(".")):
            if value is None or (isinstance(value, str) and not value.strip()):
                yield _around(file, keys), f"{code(name)} is missing."


def forbid_fields(file: File, names: list[str]) -> Problems:
    for name in names:
        for keys, value in _values(file.fields, name.split(".")):
            if value is not None:
                yield file.document.key_span(keys), f"{code(name)} is not allowed."


def fields(file: File, limits_by_name: dict[str, dict[str, Any]]) -> Problems:
    for name, limits in limits_by_name.items():
        for keys, value in _values(file.fields, name.split(".")):
            if value is not None and (problem := _field_problem(file, keys, value, limits)):
                yield keys, f"{code(name)} {problem}."


def name_pattern(file: File, pattern: str) -> Problems:
    declared = file.fields.get("name")
    if isinstance(declared, str) and not patterns.matches(pattern, declared):
        yield ("name",), f"The name {code(declared)} does not match {code(pattern)}."
    elif not patterns.matches(pattern, name := _name_on_disk(file)):
        yield (), f"The name {code(name)} does not match {code(pattern)}."


def require_files(file: File, paths: list[str]) -> Problems:
    for path in paths:
        if not _exists(file, path):
            yield (), f"{code(path)} is missing."


def forbid_files(file: File, paths: list[str]) -> Problems:
    for path in paths:
        if _exists(file, path):
            yield (), f"{code(path)} is not allowed."


def require_headings(file: File, titles: list[str]) -> Problems:
    headings = [(marks, title.casefold()) for marks, title, _ in markdown.headings(file.document)]
    for wanted in titles:
        title = wanted.lstrip("#")
        level, title = wanted.removesuffix(title), title.strip().casefold()
        if not any(found == title and level in ("", marks) for marks, found in headings):
            yield (), f"The heading {code(wanted)} is missing."


def require_text(file: File, wanted: list[str]) -> Problems:
    for pattern in wanted:
        if not any(patterns.find(pattern, file.document.text)):
            yield (), f"No text matches {code(pattern)}."


def forbid_text(file: File, forbidden: list[str], allowed: Sequence[str] = ()) -> Problems:
    text = file.document.text
    excused = {
        offset for pattern in allowed for span in patterns.find(pattern, text) for offset in range(*span)
    }
    for pattern in forbidden:
        for span in patterns.find(pattern, text):
            if excused.isdisjoint(range(*span)):
                yield span, f"{code(text[span.start : span.end])} is not allowed."


def forbid_tools(file: File, tools: list[str]) -> Problems:
    forbidden = [ToolEntry(tool, ()) for tool in tools]
    granted = _granted(file)
    if granted is None:
        refused = agent_lists(file.document)[1]
        for tool in forbidden:
            if not any(fnmatchcase(_tool(tool), _tool(entry)) for entry in refused):
                yield ("tools",), f"This agent gets every tool, and so {code(tool.text)}."
    for entry in granted or ():
        if any(_overlap(entry, tool) for tool in forbidden):
            yield file.document.find(entry.keys, entry.text), f"{code(entry.text)} is not allowed."


def max_lines(file: File, most: int) -> Problems:
    text = file.document.text
    if (lines := text.removesuffix("\n").count("\n") + 1) > most:
        yield (), f"The file has {lines:,} lines, more than {most:,}."


def max_body_length(file: File, most: int) -> Problems:
    if (length := _body_length(file)) > most:
        yield (), f"The body has {count(length, 'character')}, more than {most:,}."


def min_body_length(file: File, least: int) -> Problems:
    if (length := _body_length(file)) < least:
        yield (), f"The body has {count(length, 'character')}, fewer than {least:,}."


CHECKS: dict[str, Callable[[File, Any], Problems]] = {
    "require-fields": require_fields,
    "forbid-fields": forbid_fields,
    "fields": fields,
    "name-pattern": name_pattern,
    "require-files": require_files,
    "forbid-files": forbid_files,
    "require-headings": require_headings,
    "require-text": require_text,
    "forbid-text": forbid_text,
    "forbid-tools": forbid_tools,
    "max-lines": max_lines,
    "max-body-length": max_body_length,
    "min-body-length": min_body_length,
}


def _values(data: Any, steps: list[str], keys: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """What a dotted name leads to, or None where it is absent. `*` stands for each item or key there is."""
    if not steps:
        yield keys, data
    elif steps[0] != "*":
        value = data.get(steps[0]) if isinstance(data, dict) else None
        yield from _values(value, steps[1:], (*keys, steps[0]))
    elif isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _values(value, steps[1:], (*keys, key))


def _around(file: File, keys: KeyPath) -> KeyPath:
    """Where a missing field would stand. At the top that is the first line, which no edit makes new."""
    return keys if keys[0] in file.fields else ()


def _field_problem(file: File, keys: KeyPath, value: Any, limits: dict[str, Any]) -> str | None:
    if "type" in limits and departure(Shape(limits["type"]), value):
        return f"must be of the type {code(limits['type'])}"
    if isinstance(value, list | dict):
        length, unit = len(value), "item"
    else:
        length, unit = len(as_text(value).strip()), "character"
    if length > limits.get("max-length", length):
        return f"has {count(length, unit)}, more than {limits['max-length']:,}"
    if length < limits.get("min-length", length):
        return f"has {count(length, unit)}, fewer than {limits['min-length']:,}"
    if "pattern" in limits:
        for text in map(as_text, value if isinstance(value, list) else [value]):
            if not patterns.matches(limits["pattern"], text.strip()):
                return f"has {code(text)}, which does not match {code(limits['pattern'])}"
    if limits.get("same-as") == "path" and value != _name_on_disk(file):
        return f"differs from the name in the path, {code(_name_on_disk(file))}"
    if limits.get("same-as") == "marketplace" and isinstance(file.scope, Plugin) and file.scope.entry:
        [(_, listed)] = _values(file.scope.entry, list(map(str, keys)))
        if listed != value:
            return f"is {'missing' if listed is None else code(listed)} in the marketplace's entry"
    return None


def _home(file: File) -> str:
    """A skill's folder. For a plugin's or a marketplace's JSON, the top of that."""
    if file.kind == "marketplace":
        return os.path.dirname(file.folder)
    return file.scope.root if file.kind in ("plugin", "hooks") else file.folder


def _name_on_disk(file: File) -> str:
    if isinstance(file, Component) and not file.is_skill_file:
        return os.path.splitext(os.path.basename(file.path))[0]
    return os.path.basename(_home(file))


def _exists(file: File, path: str) -> bool:
    return file.scope.workspace.files.exists(resolve(_home(file), path))


def _body_length(file: File) -> int:
    return len(file.document.text[file.document.body_start :].replace("\r\n", "\n").strip())


def _granted(file: File) -> list[ToolEntry] | None:
    """None for an agent that has no list, and so every tool."""
    if file.kind == "agent":
        return agent_lists(file.document)[0]
    if file.kind == "settings":
        rules = _values(file.fields, ["permissions", "allow", "*"])
        return [ToolEntry(rule, keys) for keys, rule in rules if isinstance(rule, str)]
    return tool_entries(file.document, "allowed-tools")


def _overlap(granted: ToolEntry, forbidden: ToolEntry) -> bool:
    """`Bash` forbids any use, `Bash(*)` only unlimited use, and `Bash(rm *)` anything wider or narrower."""
    if not _either_matches(_tool(granted), _tool(forbidden)):
        return False
    if forbidden.argument is None or granted.argument in (None, "*"):
        return True
    arguments = [str(entry.argument).replace(":*", " *") for entry in (granted, forbidden)]
    return forbidden.argument != "*" and _either_matches(*arguments)


def _tool(entry: ToolEntry) -> str:
    """An MCP server's name stands for all its tools."""
    name = entry.tool or entry.name
    return name + "__*" if name.startswith("mcp__") and name.count("__") == 1 else name


def _either_matches(one: str, other: str) -> bool:
    return fnmatchcase(one, other) or fnmatchcase(other, one)
