"""Finds a skill's steps and its result, which seldom stand at the start of its body."""

import re

from skillhone.syntax.document import Document
from skillhone.syntax.markdown import in_fence

# In characters.
_STEP = 60
_STEPS = 300
_OUTPUT = 180

_HEADING = r"(?m)^#{1,6}[ \t]++(.*)"
_STEP_HEADING = r"(?im)^#{1,6}[ \t]++(?:\d++[.):]|(?:step|phase|stage) \d++:?)(.*)"
_NUMBERED_ITEM = r"(?m)^\d++[.)][ \t]++(.*)"
_ABOUT_STEPS = r"(?i)\b(?:steps|workflow|process|procedure|instructions)\b"
_ABOUT_OUTPUT = r"(?i)^\W*+(?:\w++ )?(?:outputs?|deliverables?|results?)\b"


def steps(document: Document) -> str:
    """The start of each: its numbered headings, or else its numbered list."""
    found = _lines(_STEP_HEADING, document, document.body_start)
    if len(found) < 2:
        start = _after_heading(document, _ABOUT_STEPS) or document.body_start
        found = _lines(_NUMBERED_ITEM, document, start)
    return "; ".join(_plain(line[1])[:_STEP] for line in found[:20])[:_STEPS]


def output(document: Document) -> str:
    start = _after_heading(document, _ABOUT_OUTPUT)
    return _plain(document.text[start : start + 10 * _OUTPUT])[:_OUTPUT] if start else ""


def _after_heading(document: Document, words: str) -> int | None:
    headings = _lines(_HEADING, document, document.body_start)
    return next((heading.end() for heading in headings if re.search(words, heading[1])), None)


def _lines(pattern: str, document: Document, start: int) -> list[re.Match[str]]:
    found = re.compile(pattern).finditer(document.text, start)
    return [line for line in found if not in_fence(document, line.start())]


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[*`#|]+|-{3,}", "", text).split())
