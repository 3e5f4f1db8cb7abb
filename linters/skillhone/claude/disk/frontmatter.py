"""Claude Code's frontmatter parser: strict YAML first, then lenient retries."""

import bisect
import re

from skillhone.syntax import yaml_text
from skillhone.syntax.document import Document, Fault, Span

_OPENING = re.compile(r"---[^\S\n]*\n")
_RETRIED = r"(?m)^(?:(?P<tabs>\t+)|[a-zA-Z_-]++:[ \t]++(?P<value>[^\r\n\u2028\u2029]++)(?=(?P<cr>\r?)$))"
_NEEDS_QUOTES = r"[{}\[\]*&#!|>%@`]|: "
# What may have been meant as YAML: a comment, an anchor, an alias, a block, a tag or an open bracket.
_LIKE_SYNTAX = r"""(?a)\s#|^(["'&|>!]|\*[\w-]++(\s|$)|\[(?!.*\]\s*+$)|\{(?!.*\}))"""
_FIRST_KEYS = ("name:", "description:", "allowed-tools:", "argument-hint:", "tools:", "model:", "paths:")
_FENCE = (
    rf"(?<![^\r\n\ufeff])([ \t]*+)([-—–]{{2,}}+|—)[^\r\n]{{0,20}}+[\r\n]++[ \t]*+(?i:{'|'.join(_FIRST_KEYS)})"
)


def parse_markdown(path: str, text: str) -> Document:
    document = Document(path, text, "markdown")
    text = document.text
    opening = _OPENING.match(text)
    # The block ends at the next three hyphens anywhere, even inside a value.
    end = text.find("---", opening.end()) if opening else -1
    if not opening or end < 0:
        document.fault = _broken_fence(text, opened=bool(opening))
        return document
    start = opening.end()
    document.frontmatter = Span(start, end)
    document.body_start = end + 3
    block = text[start:end]
    yaml_text.load_into(document, block, lambda offset: start + offset, split_crlf=True)
    if document.fault and document.fault.cause == "syntax":
        first_fault = document.fault
        retry = _Retry(block, quote_crlf=False)
        yaml_text.load_into(
            document, retry.text, lambda offset: start + retry.original(offset), split_crlf=True
        )
        if document.fault and "\r" in block:
            last = _Retry(block, quote_crlf=True)
            yaml_text.load_into(document, last.text, lambda offset: start + last.original(offset))
            # Claude Code is stricter with CRLF: it gives up rather than quote what looks like syntax.
            if not document.fault and any(map(_looks_like_syntax, last.quoted)):
                document.data, document.duplicates, document.locate = None, [], dict
                hint = " (Claude Code would forgive this with LF line endings, but not with CRLF)"
                document.fault = first_fault = first_fault._replace(message=first_fault.message + hint)
        document.rescued = document.fault is None
        document.fault = document.fault and first_fault
    if document.data is not None and not isinstance(document.data, dict):
        document.data = None
        document.fault = Fault("syntax", "it is not a set of `key: value` lines", Span(start, start + 1))
    return document


class _Retry:
    """The block with risky one-line values quoted and leading tabs turned into spaces."""

    def __init__(self, block: str, quote_crlf: bool) -> None:
        self.quote_crlf = quote_crlf
        self.quoted: list[str] = []
        # Pairs of an offset in the new text and the same point in the block.
        self.anchors = [(0, 0)]
        self.text = re.sub(_RETRIED, self._rewrite, block)

    def original(self, offset: int) -> int:
        new, old = self.anchors[bisect.bisect_right(self.anchors, offset, key=lambda pair: pair[0]) - 1]
        return old + offset - new

    def _rewrite(self, line: re.Match[str]) -> str:
        if line["tabs"]:
            rewritten = "  " * len(line[0])
        elif (line["cr"] and not self.quote_crlf) or _is_left_alone(line["value"]):
            return line[0]
        else:
            self.quoted.append(line["value"])
            escaped = line["value"].replace("\\", "\\\\").replace('"', '\\"')
            rewritten = f'{line[0].removesuffix(line["value"])}"{escaped}"'
        new, old = self.anchors[-1]
        self.anchors.append((new + line.start() - old + len(rewritten), line.end()))
        return rewritten


def _is_left_alone(value: str) -> bool:
    if (value[0] in "\"'" and value[-1] == value[0]) or not re.search(_NEEDS_QUOTES, value):
        return True
    if value[0] in "\"'":
        return isinstance(yaml_text.load(value)[0], str)
    return value[0] == "[" and value[-1] == "]" and isinstance(yaml_text.load(value)[0], list)


def _looks_like_syntax(value: str) -> bool:
    if value[0] == "{" and value.rstrip().endswith("}"):
        return isinstance(yaml_text.load(value)[0], dict)
    return bool(re.search(_LIKE_SYNTAX, value))


def _broken_fence(text: str, opened: bool) -> Fault | None:
    """Why text that was meant as frontmatter is not read as such. None when there is no such text."""
    if opened:
        meant = re.match(r"---\s*+[\w-]+:", text)
        return meant and Fault("fence", "the frontmatter has no closing `---`", Span(0, 3))
    head = text[:600]
    fence = any(map(head.lower().__contains__, _FIRST_KEYS)) and re.search(_FENCE, head)
    if not fence:
        return None
    before = text[: fence.start()]
    if before.count("\n") > 5 or ("```" in before and not before.startswith("```")):
        return None  # An example in the body.
    if "\n" not in head:
        reason = "the lines end in a bare CR; save the file with LF or CRLF"
    elif before or fence[1]:
        reason = "the opening `---` must be the very first thing in the file"
    else:
        reason = "the opening line must be exactly `---`"
    return Fault("fence", reason, Span(0, fence.end(2)))
