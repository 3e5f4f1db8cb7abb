"""Comments that silence findings: `# skillhone: ignore[rule]` and `<!-- skillhone: ignore-file[rule] -->`."""

import bisect
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from skillhone.base.limits import MAX_PLACES
from skillhone.claude.disk.files import parse
from skillhone.lint import edits
from skillhone.lint.findings import Edit, Finding, Fix
from skillhone.lint.positions import Lines
from skillhone.lint.registry import rules_matching, selects
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span
from skillhone.syntax.schema import as_dict

_MAX_NAMES = 20  # In one comment. Each is tried on every rule.

_IN_YAML = re.compile(r"(?<!\S)#[ \t]*+skillhone:(?P<order>[^\r\n]*+)")
_IN_MARKDOWN = re.compile(r"<!--[ \t]*+skillhone:(?P<order>(?:(?!-->|<!--)[^\r\n])*+)-->")
_ORDER = re.compile(r"[ \t]*+ignore(?P<file>-file)?[ \t]*+\[(?P<names>[^\]]*+)\]")
# The first character of a line that is neither blank nor only a comment.
_YAML_CONTENT = re.compile(r"(?m)^[ \t]*+()[^\s#]")
_MARKDOWN_CONTENT = re.compile(r"(?m)^[ \t]*+()(?!<!--[^\n]*-->[ \t\r]*+$)\S")


class Comment(NamedTuple):
    span: Span
    removal: Span  # With the space before it, or its whole line if nothing else is there.
    names: list[tuple[str, Span]]  # Empty when it is malformed.
    covers: Span  # A finding that starts in here is silenced.


class Suppressions:
    """A file's comments, applied to its findings, which must be in order."""

    def __init__(self, document: Document, findings: list[Finding]) -> None:
        self.document = document
        self.comments = list(islice(_Reader(document).comments(), MAX_PLACES))
        self.used: set[Span] = set()  # Of the names that silenced something.
        starts = [finding.location.span.start for finding in findings]
        silenced: set[int] = set()
        orders = {
            (name, comment.covers): span
            for comment in reversed(self.comments)
            for name, span in comment.names
        }
        for (name, covers), span in orders.items():
            rules = {rule.name for rule in rules_matching(name)}
            for at in range(bisect.bisect_left(starts, covers.start), bisect.bisect_left(starts, covers.end)):
                if findings[at].rule in rules or selects(name, findings[at].rule):
                    silenced.add(at)
                    self.used.add(span)
        self.kept = [finding for at, finding in enumerate(findings) if at not in silenced]


def suppress(document: Document, finding: Finding) -> Fix | None:
    """The comment that silences this finding, as near to it as it can stand without changing a value.

    None for JSON, which has no comments, and where no place is harmless.
    """
    unreadable = document.fault and document.fault.cause == "unreadable"
    if document.syntax == "json" or unreadable or finding.rule.startswith("suppression-"):
        return None
    start = finding.location.span.start
    for edit in _Writer(document, finding.rule).candidates(start):
        changed = parse(document.path, edits.apply(document.text, [edit]))
        moved = start + len(edit.text) if edit.span.start <= start else start
        probe = finding._replace(location=finding.location._replace(span=Span(moved, moved)))
        if _meaning(changed) == _meaning(document) and not Suppressions(changed, [probe]).kept:
            where = "in this file" if "ignore-file" in edit.text else "here"
            return Fix(f"Ignore `{finding.rule}` {where}", (edit,))
    return None


def _meaning(document: Document) -> tuple[object, ...]:
    """Without a description, Claude Code shows the first line of the body in its place."""
    first_line = ""
    if document.syntax == "markdown" and not as_dict(document.data).get("description"):
        first_line = document.text[document.body_start :].lstrip().partition("\n")[0].strip()
    return (document.data, document.rescued, document.fault and document.fault.cause, first_line)


class _Layout:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.text = document.text
        self.lines = Lines(self.text)
        self.is_yaml = document.syntax == "yaml"
        self.yaml = Span(0, len(self.text)) if self.is_yaml else document.frontmatter or Span(0, 0)

    def line_at(self, offset: int) -> Span:
        """With its line ending."""
        number = self.lines.position(offset)[0]
        return Span(self.lines.start_of(number), self.lines.start_of(number + 1))


class _Reader(_Layout):
    def comments(self) -> Iterator[Comment]:
        for found in _IN_YAML.finditer(self.text, *self.yaml):
            if not self._in_value(found.start()):
                yield self._comment(found, in_yaml=True)
        if self.is_yaml:
            return
        for found in _IN_MARKDOWN.finditer(self.text, self.document.body_start):
            if not self._in_example(found.start()):
                yield self._comment(found, in_yaml=False)

    def _comment(self, found: re.Match[str], in_yaml: bool) -> Comment:
        line = self.line_at(found.start())
        before = markdown.line_before(self.text, found.start())
        after = markdown.line_after(self.text, found.end())
        alone = not (before + after).strip()
        removal = line if alone else Span(found.start() - len(before) + len(before.rstrip()), found.end())
        order = _ORDER.match(self.text, *found.span("order"))
        words = re.compile(r"[^\s,]+").finditer(self.text, *order.span("names")) if order else ()
        if order and order["file"]:
            covers = Span(0, len(self.text) + 1)
        elif in_yaml:
            target = self._next_line(self._yaml_content, found.end()) if alone else line
            covers = Span(target.start, max(target.end, self._entry_ends.get(target.start, 0)))
        else:
            covers = self._with_fence(self._next_line(self._markdown_content, found.end())) if alone else line
        names = [(word[0], Span(*word.span())) for word in islice(words, _MAX_NAMES)]
        return Comment(Span(*found.span()), removal, names, covers)

    def _in_example(self, offset: int) -> bool:
        """In a fence, between backticks, or in a block that is indented after a blank line."""
        if markdown.in_code(self.document, offset):
            return True
        if not self.text.startswith(("    ", "\t"), self.text.rfind("\n", 0, offset) + 1):
            return False
        at = bisect.bisect_right(self._indented_blocks, offset, key=lambda block: block[0])
        return at > 0 and offset < self._indented_blocks[at - 1][1]

    @cached_property
    def _indented_blocks(self) -> list[tuple[int, int]]:
        blocks, in_list, after_blank, in_block = [], False, True, False
        for line in re.compile(r"[^\n]*+\n?").finditer(self.text, self.document.body_start):
            blank = not line[0].strip()
            if line[0].startswith(("    ", "\t")) and not in_list and (after_blank or in_block):
                blocks.append(line.span())
                in_block = True
            elif not blank:
                in_block = False
                continues = in_list and (line[0][0] in " \t" or not after_blank)
                in_list = continues or bool(re.match(r" {0,3}([-*+]|\d++[.)])\s", line[0]))
            after_blank = blank
        return blocks

    def _with_fence(self, line: Span) -> Span:
        """A line that opens a fenced block stands for the block."""
        if not markdown.in_fence(self.document, line.end - 1):
            return line
        return Span(line.start, self._next_line(self._outside_fences, line.end).end or len(self.text))

    @cached_property
    def _outside_fences(self) -> list[int]:
        """Starts of lines. One that closes a fence counts as outside."""
        return [at for at in self._markdown_content if not markdown.in_fence(self.document, at)]

    def _next_line(self, content: list[int], offset: int) -> Span:
        at = bisect.bisect_left(content, offset)
        return self.line_at(content[at]) if at < len(content) else Span(0, 0)

    @cached_property
    def _yaml_content(self) -> list[int]:
        return [found.start(1) for found in _YAML_CONTENT.finditer(self.text, *self.yaml)]

    @cached_property
    def _markdown_content(self) -> list[int]:
        return [found.start(1) for found in _MARKDOWN_CONTENT.finditer(self.text, self.document.body_start)]

    @cached_property
    def _entry_ends(self) -> dict[int, int]:
        """For the start of a line, where the keys and list items that begin on it end."""
        ends: dict[int, int] = {}
        for keys, (key, value) in self.document.places.items():
            if keys:
                start = self.line_at((key or value).start).start
                ends[start] = max(ends.get(start, 0), value.end)
        return ends

    @cached_property
    def _strings(self) -> list[Span]:
        places = self.document.places.items()
        return sorted(place.value for keys, place in places if isinstance(self.document.get(keys), str))

    def _in_value(self, offset: int) -> bool:
        """In quotes or a block, or at the end of a line that the lenient retry took whole."""
        at = bisect.bisect_right(self._strings, offset, key=lambda span: span.start)
        return at > 0 and offset < self._strings[at - 1].end


class _Writer(_Layout):
    def __init__(self, document: Document, rule: str) -> None:
        super().__init__(document)
        self.rule = rule

    def candidates(self, offset: int) -> Iterator[Edit]:
        """The nearest place first. The first line of Markdown stands for the whole file."""
        here, everywhere = (f"skillhone: {verb}[{self.rule}]" for verb in ("ignore", "ignore-file"))
        line, newline = self.line_at(offset), self.document.newline
        if self.yaml.start <= offset < self.yaml.end:
            entries = [((key or value).start, value.end) for key, value in self.document.places.values()]
            around = sorted({start for start, end in entries if start <= offset <= end}, reverse=True)
            yield from (self._above(start, f"# {here}") for start in around or [offset])
        elif line.start > 0 and not self.is_yaml and offset >= self.document.body_start:
            end = line.start + len(self.text[line.start : line.end].rstrip())
            fence = markdown.fence_start(self.document, offset)
            if fence is None:
                yield Edit(Span(end, end), f" <!-- {here} -->")
            yield self._above(offset if fence is None else fence, f"<!-- {here} -->")
        if self.is_yaml or self.document.frontmatter:
            yield self._above(self.yaml.start, f"# {everywhere}")
        else:
            gap = newline * (1 if self.text.endswith("\n") else 2)
            yield Edit(Span(len(self.text), len(self.text)), f"{gap}<!-- {everywhere} -->{newline}")

    def _above(self, offset: int, comment: str) -> Edit:
        start, end = self.line_at(offset)
        line = self.text[start:end]
        indent = line[: len(line) - len(line.lstrip(" "))]
        return Edit(Span(start, start), indent + comment + self.document.newline)
