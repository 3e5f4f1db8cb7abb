"""Reads what a skill promises to produce, mainly from its `## Output` section."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from skillhone.claude.disk.components import Component
from skillhone.syntax.markdown import in_fence, line_before

# What a skill leaves open in a path or a heading.
PLACEHOLDER = r"\$\{[^{}]*+\}|\$\w++|<[^<>]*+>|\{++[^{}]*+\}++|\[[^][]*+\]|YYYY[-MD]*+|\*++"

_HEADING = r"(?m)^[ \t]*+(#{1,6})[ \t]++(.*)"
_ITEM = r"(?m)^([ \t]*+)(?:[-*+]|\d++\.)[ \t]++(.*)"
# How the words before a path end, outside `## Output`, when the skill writes there.
_WRITES = (
    r"(?i)\b(?:write|written|saved?|append(?:ed)?|create|store)\b(?:[^.]{0,50}\b(?:to|as|in|at))?\W{0,4}\Z"
)
_READS = r"(?i)(?:\b(?:read|see|from|using|template)\W{0,3}|\]\(|\[)\Z"
_NOT_IN_WORKSPACE = r"[/~]|\.\./|\$\{?CLAUDE_|(?:references?|templates?|assets|examples)/|SKILL"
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
    steps = [(path, at) for path, at, before in _paths(body) if re.search(_WRITES, before)]
    path = next((found[0] for found in _paths(text)), steps[-1][0] if steps else None)
    # The step that writes the file may list the sections, where `## Output` only sums them up.
    step = next((body[at:] for name, at in steps if name == path), "")
    sections = _headings(text) or _listed_sections(text) or _listed_sections(step) or _bold_items(text)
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


def _paths(text: str) -> Iterator[tuple[str, int, str]]:
    """Each path of a document that the skill does not merely read, its offset and the words before it."""
    for found in re.finditer(r"`([^`\n]++)`|[^\s`\"'()]++", text):
        path = (found[1] or found[0].rstrip(".,:;").strip("*")).removeprefix("./")
        path = re.sub(r"\A\$\{?CLAUDE_PROJECT_DIR\}?/", "", path)
        if not path.endswith(_EXTENSIONS) or path in _EXTENSIONS or len(path) > 200:
            continue
        before = line_before(text, found.start())[-80:]
        is_plain = re.fullmatch(r"[\w./-]++", re.sub(PLACEHOLDER, "x", path))
        if is_plain and not re.match(_NOT_IN_WORKSPACE, path) and not re.search(_READS, before):
            yield path, found.start(), before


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
