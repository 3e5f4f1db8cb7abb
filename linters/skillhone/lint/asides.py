"""Places where a text speaks of a name or a path, and does not count on it.

The signs are mostly words, so they only ever make a finding an info. The rules that read a body share them.
"""

import bisect
import re
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.memo import remembered
from skillhone.claude.setup import body
from skillhone.lint.findings import Problem
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span

# In these, a NUL stands for the name or the path.
_ABSENT = r"\b(?:planned|coming soon|(?:re)?moved|renamed|deprecated|no longer|formerly|previously|gone)\b"
# The word must be said of the name, and not of what the step works on, as in "find deprecated calls".
_IS_ABSENT = (
    r"\0(?: (?!(?:if|when|once|after|to|that|whether) )\S++){0,4}"
    rf"(?: (?:is|are|was|were|has|have|be|been)(?: now| since)? {_ABSENT}| no longer\b)"
    rf"|{_ABSENT}(?: (?:the(?: \w++)?|from|as|at|in|called|named|known|uses?|needs?|skill|command))*+"
    r"[^\w\0]*+\0"
    rf"|(?:^|[(\[|:;,—–]|[ \0]-|\0)\W{{0,4}}{_ABSENT}(?: *+(?:[^\w ]|$)| (?:in|for|since|to|from|as) )"
)
_PLANS = (
    r"^[\W\d]*(?:(?:possible|potential|project|development) )?"
    r"(?:future|planned|roadmap|coming soon|not yet)\b|今後|将来|计划中|향후"
)
_NOT_THERE = r"\bthere (?:is|are) no (?:\w+ )?(?:/\S+,? (?:or )?)*+\0"
_MARKED_WRONG = r"^\W*(?:[❌✗🚫]|(?:wrong|bad|incorrect)\W*(?:[:：]|$))"
_BANNED = r"(?:\bnot|\bnever|n't|\bunlike|\binstead of|\brather than)(?: use| write| run| call| read)? \0"
_IS_THERE = r"(?:exists?|present|available|installed)\b"
_IF_THERE = (
    rf"\b(?:if|when) (?:the )?\0(?: or \S+| \w+)?(?: is| are)? {_IS_THERE}|\b(?:attempt|try) to read \0"
    rf"|\0[ ,(]+(?:if|when) (?:it |(?:the )?(?:file|command|skill|agent) )?(?:is )?{_IS_THERE}"
    rf"|\0(?: (?!to |and |on )\w++){{1,4}} if it exists\b"
    rf"|\bif (?:it )?(?:is )?{_IS_THERE}[,;] (?:otherwise|else) .{{0,60}}\0"
)
_EXAMPLE = r"\(e\.g\.,? \0\)|^\W*Examples?: (?:/\S++ ){0,5}\0(?:,|$)"
_MAY_BE_MADE = r"\bmay (?:also )?be \w+ed (?:in|to|at|into) .{0,100}\0|\0[ ,(]+optional\)"
_SIGNS = (_IS_ABSENT, _NOT_THERE, _MARKED_WRONG, _BANNED, _IF_THERE, _MAY_BE_MADE, _EXAMPLE)
_IN_SENTENCE = "(?i)" + "|".join(_SIGNS)
_FORBIDDEN = r"(?i)\b(?:must not|do not|don't|never)\W*$"
# "Do and don't" and "If you don't" bring in steps too.
_NOT_ONLY_BANS = r"(?i)\b(?:dos?|do's|always|must) ?(?:[/&]|(?:and|or|vs)\b)|\bif \w++ do(?: not|n't)\W*$"
_FURTHER_READING = r"(?i)^\W*(?:see also|related(?: \w++)?|(?:相关|相關|関連|관련) ?\w{0,6})\W*$"
_STEP = (
    r"(?i)(?:\b(?:read|load|open|follow|consult|run|execute|copy|use|invoke|call)\b|读取|讀取|执行|執行)[^\0]*+\0"
    r"|\b(?:read|load|run|follow) (?:it |this )?(?:first|before)\b"
)
_IN_LEAD = rf"(?i){_PLANS}|{_MARKED_WRONG}|^\W*if not found\b"
_IN_HEADING = rf"(?i){_PLANS}|^\W*(?:changelog|version history)\W*$"
_TESTED = r"""(?:\[|\btest) (?:! )?-[defrsx] ["']?\0"""
_ITEM = r"\s*(?:[-*+|]|\d+\.)"
_SENTENCE_END = r"[.!?](?<!e\.g\.)(?=\s)|。|\n(?=\s*+(?:[-*+|#>]|\d+\.|```)|\r?\n)"


def softened(
    document: Document, problems: Iterable[tuple[Hashable, Problem]]
) -> Iterator[tuple[Hashable, Problem]]:
    """Takes and gives (cause, problem) pairs. Those in an aside become infos."""
    for cause, problem in problems:
        is_open = problem.severity != "info"
        is_harmless = is_open and isinstance(problem.at, Span) and is_aside(document, problem.at)
        yield cause, problem._replace(severity="info") if is_harmless else problem


def is_aside(document: Document, span: Span) -> bool:
    """It is a plan, a thing of the past, a ban, further reading, or a thing that the text can do without."""
    text = document.text
    if span.start < document.body_start:
        return False
    line = f"{markdown.line_before(text, span.start)}\0{markdown.line_after(text, span.end)}"
    # A test makes up for a missing file. With a variable that is never set, it just always fails.
    if re.search(_TESTED, line) and not re.fullmatch(r"\$\{?\w++\}?", text[span.start : span.end]):
        return True
    if body.is_inline(document, span.start):
        return False  # It runs, whatever the words around it say.
    lead, title = lead_in(document, span.start), heading(document, span.start)
    if markdown.in_fence(document, span.start):
        is_comment = (
            line.lstrip().startswith("# ")
            and markdown.fence_language(document, span.start) in markdown.SHELL_FENCES
        )
        is_marked = is_comment or bool(re.search(_MARKED_WRONG, line))
    else:
        is_marked = bool(re.search(_IN_SENTENCE, _sentence(document, span))) or any(
            _is_further_reading(above, line) for above in (lead, title)
        )
    return bool(
        is_marked
        or markdown.in_comment(document, span.start)
        or any(map(_brings_in_bans, (lead, title)))
        or re.search(_IN_LEAD, lead)
        or re.search(_IN_HEADING, title)
    )


def _is_further_reading(above: str, line: str) -> bool:
    """Under a heading such as "See also", a name or a path is no step unless its line makes it one."""
    return bool(re.search(_FURTHER_READING, above)) and not re.search(_STEP, line)


def _brings_in_bans(above: str) -> bool:
    return bool(re.search(_FORBIDDEN, above)) and not re.search(_NOT_ONLY_BANS, above)


def _sentence(document: Document, span: Span) -> str:
    """On one line, without its marks, and with a NUL for the span."""
    text = document.text
    before = re.split(_SENTENCE_END, text[max(span.start - 300, document.body_start) : span.start])[-1]
    after = re.split(_SENTENCE_END, text[span.end : span.end + 300])[0]
    return " ".join(re.sub(r"[`*]|/(?=\0)", "", f"{before}\0{after}").split())


def lead_in(document: Document, at: int) -> str:
    """The line that brings in the list or the block around this place, if it ends in a colon."""
    fence = markdown.fence_start(document, at)
    start = at if fence is None else fence
    *above, own = document.text[max(start - 2000, document.body_start) : start].split("\n")
    if fence is None and not re.match(_ITEM, own):
        return ""
    for line in reversed(above):
        if line.rstrip(" *\r").endswith((":", "：")):
            return line.rstrip()
        if line.strip() and not (fence is None and re.match(_ITEM, line)):
            break
    return ""


def heading(document: Document, at: int) -> str:
    """That of the section. The title says what the whole text is about, and does not count."""
    starts, titles = _sections(document)
    passed = bisect.bisect_right(starts, at)
    return titles[passed - 1] if passed else ""


@remembered
def _sections(document: Document) -> tuple[list[int], list[str]]:
    found = list(islice(markdown.headings(document), MAX_MATCHES))
    return [span.start for _, _, span in found], [title if marks[1:] else "" for marks, title, _ in found]
