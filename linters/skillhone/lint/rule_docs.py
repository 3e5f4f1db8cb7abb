"""Reads a rule's docstring, and renders it as Markdown."""

import re
import textwrap
from typing import NamedTuple

from skillhone.base.escape import fenced
from skillhone.lint.registry import Rule

MARKS = (
    "executable",
    "not executable",
    "BOM",
    "CRLF",
    "UTF-16",
    "Latin-1",
    "hidden text",
    "last line 501 times",
)
_HEADER = r"(?m)^(With|Bad|Good): (\S.*?)(?: \(([^()\n]*)\))?$"
_LANGUAGES = {"md": "markdown", "json": "json", "toml": "toml", "yaml": "yaml", "yml": "yaml", "sh": "sh"}


class ExampleFile(NamedTuple):
    role: str  # "Bad", "Good", or "With" for a file in both examples.
    path: str
    text: str
    marks: tuple[str, ...]  # Of MARKS: what the text cannot show.

    @property
    def note(self) -> str:
        return f" ({', '.join(self.marks)})" if self.marks else ""


class RuleDoc(NamedTuple):
    summary: str
    consequence: str
    files: list[ExampleFile]


def parse(rule: Rule) -> RuleDoc:
    summary, _, rest = rule.doc.partition("\n\n")
    consequence, *parts = re.split(_HEADER, textwrap.dedent(rest))
    files = []
    for at in range(0, len(parts), 4):
        role, path, marks, block = parts[at : at + 4]
        # Not dedented as a whole, since an example may be about a blank or indented first line.
        text = re.sub(r"(?m)^ {1,4}", "", block[1:]).rstrip()
        files.append(ExampleFile(role, path, text and text + "\n", tuple(marks.split(", ") if marks else ())))
    return RuleDoc(" ".join(summary.split()), consequence.strip(), files)


def to_markdown(rule: Rule, level: int = 1) -> str:
    """One rule, under a heading of this level."""
    doc = parse(rule)
    aliases = f" Also known as {', '.join(rule.aliases)}." if rule.aliases else ""
    parts = [f"{'#' * level} {rule.name}", f"**{rule.severity}**: {doc.summary}{aliases}", doc.consequence]
    for file in doc.files:
        language = _LANGUAGES.get(file.path.rpartition(".")[2], "text")
        parts += [f"{file.role}: `{file.path}`{file.note}", fenced(file.text, language)]
    return "\n\n".join(parts) + "\n"
