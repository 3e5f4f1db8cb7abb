"""Tells code from prose in a Markdown body."""

import bisect
import re
from collections.abc import Iterator

from skillhone.base.memo import remembered
from skillhone.syntax.document import Document, Span, occurrences

SHELL_FENCES = ("bash", "sh", "shell", "zsh")


def in_fence(document: Document, offset: int) -> bool:
    return fence_start(document, offset) is not None


def fence_start(document: Document, offset: int) -> int | None:
    """Where the fenced block around this offset opens."""
    edges = _fence_edges(document)
    passed = bisect.bisect_right(edges, offset)
    return edges[passed - 1] if passed % 2 else None


def fence_language(document: Document, offset: int) -> str | None:
    """What the fenced block around this offset says that it holds. None outside one."""
    fence = fence_start(document, offset)
    return None if fence is None else line_after(document.text, fence).strip("`~ \r")


def in_sample(document: Document, offset: int) -> bool:
    """In a fenced block that holds no shell commands."""
    return fence_language(document, offset) not in (None, "!", *SHELL_FENCES)


def in_shown_output(document: Document, offset: int) -> bool:
    """In a sample that the line above it brings in as output."""
    fence = fence_start(document, offset)
    if fence is None or not in_sample(document, offset):
        return False
    above = document.text[max(fence - 200, 0) : fence].rstrip().rpartition("\n")[2]
    return bool(re.search(r"(?i)\b(?:example|expected|sample)\b.*\boutput\b", above))


def shows_a_file(document: Document, fence: int, offset: int) -> bool:
    """Whether the block that opens here has frontmatter before the offset, as the source of a skill does."""
    before = document.text[max(fence, offset - 5000) : offset]
    return "---" in before and bool(re.search(r"\n *---\r?\n *[\w-]+:", before))


def in_code(document: Document, offset: int) -> bool:
    """Inside a fenced block, or between backticks on its line."""
    if in_fence(document, offset):
        return True
    before = line_before(document.text, offset)
    return "`" in before and len(re.findall("`+", before)) % 2 == 1


def may_be_in_a_sample(document: Document, offset: int) -> bool:
    """After a sample of Markdown that a nested block ends early. From there on, fences tell nothing."""
    return offset > _first_nested_block(document)


@remembered
def _first_nested_block(document: Document) -> int:
    text, edges = document.text, _fence_edges(document)
    for start, end in zip(edges[::2], edges[1::2], strict=False):
        if (
            text.startswith(("```markdown", "```md"), start)
            and (inner := text.find("```", start + 3, end)) > 0
        ):
            return inner
    return len(text)


def in_comment(document: Document, offset: int) -> bool:
    start = max(offset - 5000, 0)
    return document.text.rfind("<!--", start, offset) > document.text.rfind("-->", start, offset)


def headings(document: Document) -> Iterator[tuple[str, str, Span]]:
    """The `#` marks and the title of each, outside fenced blocks."""
    for line in re.compile(r"(?m)^ {0,3}(#{1,6})[ \t]++(\S[^\r\n]*)").finditer(
        document.text, document.body_start
    ):
        if not in_fence(document, line.start(1)):
            yield line[1], line[2].rstrip(), Span(*line.span())


def starts_a_command(document: Document, offset: int) -> bool:
    """First on its line in a shell block, where the line above does not run on into it."""
    before = line_before(document.text, offset)
    if before.strip(" \t$\"'") or fence_language(document, offset) not in ("!", *SHELL_FENCES):
        return False
    return not document.text.endswith(("\\\n", "\\\r\n"), 0, offset - len(before))


def around(document: Document, offset: int) -> str:
    """About a paragraph on either side."""
    return document.text[max(offset - 300, 0) : offset + 300]


def line_at(document: Document, offset: int) -> str:
    return line_before(document.text, offset) + line_after(document.text, offset)


def line_before(text: str, offset: int) -> str:
    """The line up to the offset. Bounded, so that many matches on one huge line stay linear."""
    return text[max(offset - 500, 0) : offset].rpartition("\n")[2]


def line_after(text: str, offset: int) -> str:
    return text[offset : offset + 500].partition("\n")[0]


@remembered
def _fence_edges(document: Document) -> list[int]:
    """The offsets at which fenced blocks open and close, in turn."""
    text = document.text
    edges = []
    opener = ""
    marks = [*occurrences(text, "```", document.body_start)]
    if "~" in text:
        marks = sorted([*marks, *occurrences(text, "~~~", document.body_start)])
    for at in marks:
        if text[at - 1] != "\n" and line_before(text, at).strip(" \t>-*.0123456789"):
            continue
        line = line_after(text, at)
        info = line.lstrip(text[at])
        if not opener and "`" not in info:
            opener = line[: len(line) - len(info)]
            edges.append(at)
        elif opener and line.startswith(opener) and not info.strip():
            opener = ""
            edges.append(at)
    return edges
