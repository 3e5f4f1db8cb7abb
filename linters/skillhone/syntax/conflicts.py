"""The markers that git leaves in a file when a merge fails."""

import re

from skillhone.syntax.document import Document, Span


def conflicts(document: Document) -> list[Span]:
    """The first line of each run of `<<<<<<<`, `=======` and `>>>>>>>` lines."""
    if not document.has("<<<<<<<"):
        return []
    found: list[Span] = []
    opening, is_divided = None, False
    for marker in re.finditer(r"(?m)^(?:<{7} [^\r\n]*|={7}(?=[ \t\r]*$)|>{7} )", document.text):
        if marker[0][0] == "<":
            opening, is_divided = Span(*marker.span()), False
        elif marker[0][0] == "=":
            is_divided = True
        elif opening and is_divided:
            found.append(opening)
            opening = None
    return found
