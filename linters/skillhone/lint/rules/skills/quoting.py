"""Finds the frontmatter entries that strict YAML refuses, says why, and quotes them."""

import json
import re
from typing import NamedTuple

from skillhone.base.limits import MAX_PLACES
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.frontmatter import parse_markdown
from skillhone.claude.known.components import AGENT, SKILL
from skillhone.lint import edits
from skillhone.lint.findings import Edit, Fix
from skillhone.syntax import yaml_text
from skillhone.syntax.document import Document, Span

PROSE_KEYS = ("description", "when_to_use", "argument-hint")
# Unindented lines of an example in a description, which only look like keys.
_DIALOGUE = ("Context", "user", "assistant", "User", "Assistant", "Example", "Examples", "commentary")


class Entry(NamedTuple):
    """A top-level key and everything up to the next one."""

    key: str
    start: int
    value: Span  # From just after the colon.
    text: str


class Repair(NamedTuple):
    cause: str
    edits: list[Edit]
    safe: bool = True


def invalid_entries(document: Document) -> list[Entry]:
    if not document.frontmatter:
        return []
    start, end = document.frontmatter
    found = re.compile(r"(?m)^([A-Za-z][\w-]*):(?!//)").finditer(document.text, start, end)
    keys = [key for key in found if key[1] not in _DIALOGUE][:MAX_PLACES]
    entries = []
    for key, stop in zip(keys, [*(key.start() for key in keys[1:]), end], strict=False):
        lines = document.text[key.end() : stop].split("\n")
        while len(lines) > 1 and (not lines[-1].strip() or lines[-1].startswith("#")):
            lines.pop()
        text = "\n".join(lines).rstrip()
        data, fault = yaml_text.load(key[0] + text)
        if (fault and "anchor" not in fault.message) or (
            not isinstance(data, dict) and "&" not in document.text[start:end]
        ):
            entries.append(Entry(key[1], key.start(), Span(key.end(), key.end() + len(text)), text))
    return entries


def quote_invalid(document: Document) -> Fix | None:
    """A fix after which the frontmatter is strict YAML, with every word kept."""
    repairs = [repair(document, entry) for entry in invalid_entries(document)]
    changes = tuple(edit for repaired in repairs for edit in repaired.edits)
    after = parse_markdown(document.path, edits.apply(document.text, changes))
    if not changes or after.fault or after.rescued:
        return None
    return Fix(
        "Make the value valid YAML, keeping its text", changes, all(repaired.safe for repaired in repairs)
    )


def repair(document: Document, entry: Entry) -> Repair:
    value = entry.text.strip()
    first, _, rest = entry.text.partition("\n")

    def rewrite(text: str) -> list[Edit]:
        return [Edit(entry.value, text)]

    if not entry.text[:1].isspace():
        return Repair(
            "a space must follow the colon", rewrite(" " + entry.text) if is_known(entry.key) else []
        )
    if re.search(r"\n *\t", entry.text):
        spaced = re.sub(r"(?<=\n)[ \t]+", lambda indent: indent[0].replace("\t", "  "), entry.text)
        return Repair("it is indented with a tab", rewrite(spaced))
    if re.fullmatch(r"[|>][-+]?", first.strip()):
        return Repair(
            "every line of a block must be indented alike", rewrite(first + "\n" + _indented(rest)), False
        )
    if not first.strip() and (entry.key not in PROSE_KEYS or value.startswith("- ")):
        return Repair("a nested value needs quotes", _quote_nested(entry))
    if (
        re.fullmatch(r"""("[^"]*"|'[^']*')(\s*,\s*("[^"]*"|'[^']*'))+""", value)
        and entry.key not in PROSE_KEYS
    ):
        return Repair("a list of quoted items needs `[` and `]`", rewrite(f" [{value}]"))
    cause, text, safe = _read_as_text(value)
    if re.search(r"\n\S", entry.text):
        cause, safe = "a line that continues the value must be indented", safe and "<" in rest
    if "\n" not in text:
        return Repair(cause, rewrite(" " + json.dumps(text, ensure_ascii=False)), safe)
    style = "|-" if "<example" in text or re.search(r"\n\s*\n|\n\s*- ", text) else ">-"
    return Repair(cause, rewrite(f" {style}{document.newline}{_indented(text)}"), safe)


def is_known(key: str) -> bool:
    return key in SKILL.fields or key in AGENT.fields


def swallowed_comment(component: Component, key: str) -> bool:
    """Whether the lenient retry made this key's trailing comment part of its value."""
    document = component.document
    value = component.fields.get(key)
    if not document.rescued or key in PROSE_KEYS or not isinstance(value, str):
        return False
    return " #" in value and not document.source((key,)).startswith(("'", '"'))


def _read_as_text(value: str) -> tuple[str, str, bool]:
    """Why a value is invalid, the text that was meant, and whether that is beyond doubt."""
    quote = value[:1]
    if quote not in ("'", '"'):
        if re.search(r":(\s|$)", value):
            return "a colon before a space or a line's end needs the value in quotes", value, True
        return f"a value that starts with `{quote}` needs quotes", value, True
    if value.count(quote) == 1:
        return "its quote is never closed", value[1:], False
    if not value.endswith(quote) or re.match(r"""(["'])[^"']*\w\1 .* \1\w[^"']*\1$""", value[:2000]):
        return "it starts with a quote, so YAML expects it to end at the next one", value, True
    inner = value[1:-1]
    if quote == "'":
        return "an apostrophe ends the quoted value early", inner.replace("''", "'"), True
    if '"' in inner.replace('\\"', ""):
        return (
            "an inner quote ends the value early",
            inner.replace('\\"', '"'),
            "\\" not in inner.replace('\\"', ""),
        )
    return "a backslash in double quotes starts an escape", inner.replace('\\"', '"'), "\\\\" not in inner


def _indented(text: str) -> str:
    lines = text.split("\n")
    margin = min((len(line) - len(line.lstrip()) for line in lines[1:] if line.strip()), default=0)
    stripped = [lines[0].lstrip(" "), *(line[margin:] if line.strip() else line for line in lines[1:])]
    return "\n".join("  " + line if line.strip() else line for line in stripped)


def _quote_nested(entry: Entry) -> list[Edit]:
    changes = []
    for line in re.finditer(r"(?m)^ *+(?:- ++)?+(?:[\w-]++: ++)?+(\S[^\r\n]*+)", entry.text):
        value = line[1].rstrip()
        block = value.endswith(":") or re.fullmatch(r"[|>][-+]?", value)
        if line[0].strip() != value and not block and yaml_text.load("key: " + value)[1]:
            start = entry.value.start + line.start(1)
            changes.append(Edit(Span(start, start + len(value)), json.dumps(value, ensure_ascii=False)))
    return changes
