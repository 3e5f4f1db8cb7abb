"""What a key or a value needs around it, so that completing it leaves valid JSON."""

import re
from typing import NamedTuple

from skillhone.server.cursor import Cursor, in_json
from skillhone.syntax.document import Span

_KEY = re.compile(r'"(?:[^"\\]|\\.)*+"\s*+:')


class Slot(NamedTuple):
    span: Span  # The word under the cursor, with its quotes. It may be empty.
    comma_at: int | None  # The end of the entry before it, if that needs a comma.
    needs_comma: bool  # Another entry follows, with no comma between.


def slot_at(text: str, cursor: Cursor) -> Slot | None:
    """None where nothing fits, as between a key and its colon, or before a value that is there already."""
    start, end = cursor.start, cursor.end
    if cursor.quoted:
        if text[start - 1] != '"':
            return None
        start -= 1
        if not cursor.quote_is_open:
            end += 1
    before, after = text[:start].rstrip(), text[end:].lstrip()
    if after.startswith(":") and not cursor.has_colon:
        return None
    needs_comma = after[:1] not in ("", ",", ":", "]", "}")
    if before.endswith(":") and needs_comma and not _KEY.match(after):
        return None
    comma_at = None if before[-1:] in ("", "{", "[", ",", ":") else len(before)
    if comma_at and before.endswith('"') and in_json(text, comma_at - 1).on_key:
        return None
    return Slot(Span(start, end), comma_at, needs_comma)
