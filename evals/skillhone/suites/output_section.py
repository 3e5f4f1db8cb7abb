"""Reads what a skill promises to produce, mainly from its `## Output` section."""

import re
from dataclasses import dataclass

from skillhone.claude.components import Component
from skillhone.claude.markdown import in_fence

# What a skill leaves open in a path or a heading.
PLACEHOLDER = r"\$\{[^{}]*+\}|\$\w++|<[^<>]*+>|\{++[^{}]*+\}++|\[[^][]*+\]|YYYY[-MD]*+|\*++"

_HEADING = r"(?m)^[ \t]*+(#{1,6})[ \t]++(.*)"
_ITEM = r"(?m)^([ \t]*+)(?:[-*+]|\d++\.)[ \t]++(.*)"
_WRITES = r"(?i)\b(writ|sav|creat|append|stor|produc|output|generat)"
_EXTENSIONS = (".md", ".txt", ".json", ".csv", ".html", ".yaml", ".yml")
# The judge is unreliable from about 20,000 characters, which a document of this many sections reaches.
_MANY_SECTIONS = 6


@dataclass(frozen=True)
class Output:
    text: str  # The section itself; empty if the skill has none.
    path: str | None
    sections: list[str]
    is_long: bool
    has_disclaimer: bool


def read_output(skill: Component) -> Output:
    text = _output_section(skill).replace("\r\n", "\n").strip()
    body = skill.body.replace("\r\n", "\n")
    writing = [line for line in body.splitlines() if re.search(_WRITES, line)]
    paths = (path for line in [*text.splitlines(), *reversed(writing)] if (path := _written_path(line)))
    path = next(paths, None)
    # The step that writes the file may list the sections, where `## Output` only sums them up.
    sections = _headings(text) or _listed_sections(text) or _listed_sections(body) or _bold_items(text)
    says_long = re.search(r"(?i)\b\d{1,3}(,?\d{3}|k)\+? (words|characters)|\b\d\d\+? pages", text)
    is_long = len(sections) >= _MANY_SECTIONS or bool(says_long)
    return Output(text, path, sections, is_long, "disclaimer" in body.lower())


def _output_section(skill: Component) -> str:
    document = skill.document
    start, level = None, 0
    for heading in re.compile(_HEADING).finditer(document.text, document.body_start):
        if in_fence(document, heading.start(1)):
            continue
        if start is not None and len(heading[1]) <= level:
            return document.text[start : heading.start()]
        if start is None and re.fullmatch(r"(?i)(expected )?outputs?( \w+)?:?", heading[2].strip()):
            start, level = heading.end(), len(heading[1])
    return "" if start is None else document.text[start:]


def _written_path(line: str) -> str | None:
    """The first path on the line that is not something the skill reads, such as one of its own files."""
    for found in re.finditer(r"`([^`\n]++)`|[^\s`\"'()]++", line):
        path = (found[1] or found[0].rstrip(".,:;").strip("*")).removeprefix("./")
        path = re.sub(r"\A\$\{?CLAUDE_PROJECT_DIR\}?/", "", path)
        is_own = re.match(
            r"[/~]|\.\./|\w++://|\$\{?CLAUDE_|(references?|templates?|assets|examples)/|SKILL", path
        )
        is_read = re.search(r"(?i)\b(read|see|from|using|template)\W{0,3}\Z", line[: found.start()][-20:])
        plain = re.sub(PLACEHOLDER, "x", path)
        is_path = plain.endswith(_EXTENSIONS) and re.fullmatch(r"[\w./-]++", plain)
        if is_path and plain not in _EXTENSIONS and not is_own and not is_read:
            return path
    return None


def _headings(text: str) -> list[str]:
    """Those of the level that has the most, which leaves out a title."""
    levels: dict[str, list[str]] = {}
    for marks, title in re.findall(_HEADING, text):
        levels.setdefault(marks, []).append(title)
    return _names(next((titles for _, titles in sorted(levels.items()) if len(titles) > 1), []))


def _listed_sections(text: str) -> list[str]:
    """The list that follows a line such as "Write it with these sections:"."""
    lead = re.search(r"(?i)\bsections\b[^\n:]{0,40}:\**+([^\n]*+)", text)
    if not lead:
        return []
    if lead[1].strip():
        return _names(re.split(r",|\band\b", lead[1].partition(". ")[0]))
    items: list[tuple[int, str]] = []
    for line in text[lead.end() :].splitlines():
        if item := re.match(_ITEM, line):
            if items and len(item[1]) < items[0][0]:
                break
            items.append((len(item[1]), item[2]))
        elif line[:1].strip():
            break
    return _names([title for indent, title in items if indent == items[0][0]])


def _bold_items(text: str) -> list[str]:
    return _names(
        [title for indent, title in re.findall(_ITEM, text) if not indent and title.startswith("**")]
    )


def _names(titles: list[str]) -> list[str]:
    """Each title up to its first explanation or placeholder."""
    names = []
    for title in titles:
        bare = re.sub(r"\A[\W\d_]{0,8}?(?=[^\W\d_]|[\[<{$])", "", title.strip())
        name = re.split(r"\*\*|[`:(\[<{$]| [-—–]++ ", bare, maxsplit=1)[0].strip(" .*_#-—–")
        if name and len(name) <= 60:
            names.append(name)
    return list(dict.fromkeys(names))
