"""JSON as `JSON.parse` reads it, with positions."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import Any

from skillhone.base.redaction import remember
from skillhone.syntax.document import MAX_DEPTH, Document, Fault, KeyPath, Place, Span

_TOKEN = r"""(?x)
    "(?:[^"\\\n]++|\\.)*+"?          # a string, which may be half typed
  | //[^\r\n]* | /\*(?s:.*?)(?:\*/|\Z)
  | [{}\[\],:]
  | [^\s{}\[\],:"/]+ | /
"""
_TOO_DEEP = Fault("limit", f"it is nested more than {MAX_DEPTH} levels deep")
# The rules spend time on each value. A marketplace may list thousands of plugins.
_MAX_TOKENS, _MAX_CATALOG_TOKENS = 30_000, 400_000


def parse_json(path: str, text: str) -> Document:
    document = Document(path, text, "json")
    text = document.text
    if fault := _past_limit(path, text):
        document.fault = fault
        return document
    remember(text)
    document.locate = lambda: dict(_places(text))
    repeats = False

    def build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats
        built = dict(pairs)
        repeats = repeats or len(built) < len(pairs)
        return built

    try:
        document.data = _load(text, object_pairs_hook=build_object)
    except RecursionError:
        document.fault = _TOO_DEEP
    except ValueError as error:
        document.fault = _describe(text, error)
        document.salvaged = _salvage(text)
    else:
        document.duplicates = _duplicates(text) if repeats else []
    return document


def tokens(text: str) -> Iterator[re.Match[str]]:
    """Strings, comments, punctuation and bare words. Accepts anything."""
    return re.finditer(_TOKEN, text)


def extras(text: str) -> list[Span]:
    """The comments and trailing commas, which editors allow and Claude Code does not."""
    found = []
    comma = None
    for token in tokens(text):
        if token[0].startswith(("//", "/*")):
            found.append(Span(*token.span()))
            continue
        if comma and token[0] in "]}":
            found.append(comma)
        comma = Span(*token.span()) if token[0] == "," else None
    return sorted(found)


def _past_limit(path: str, text: str) -> Fault | None:
    """Told from the tokens, so that it holds for invalid JSON too."""
    most = _MAX_CATALOG_TOKENS if path.endswith("marketplace.json") else _MAX_TOKENS
    if len(text) <= most or not next(islice(tokens(text), most, None), None):
        return None
    steps = ((token[0] in "[{") - (token[0] in "]}") for token in islice(tokens(text), _MAX_TOKENS))
    if max(accumulate(steps)) > MAX_DEPTH:
        return _TOO_DEEP
    return Fault("limit", f"it holds more than {most:,} keys, values and punctuation marks")


def _load(text: str, **options: Any) -> Any:
    data = json.loads(text, parse_constant=_refuse_constant, **options)
    level = [data]
    for _ in range(MAX_DEPTH):
        groups = (
            item.values() if type(item) is dict else item for item in level if type(item) in (dict, list)
        )
        if not (level := [child for group in groups for child in group]):
            return data
    raise RecursionError


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")


def _describe(text: str, error: ValueError) -> Fault:
    if not isinstance(error, json.JSONDecodeError):
        return Fault("syntax", str(error).partition(";")[0])
    if not text.strip():
        return Fault("syntax", "the file is empty")
    for span in extras(text)[:1]:
        if span.start <= error.pos:
            what = "a trailing comma" if text[span.start] == "," else "comments"
            return Fault("syntax", f"JSON does not allow {what}", span)
    if text[error.pos : error.pos + 1] in ("“", "”", "'"):
        reason = 'strings need straight double quotes (")'
    else:
        reason = error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
    return Fault("syntax", reason, Span(error.pos, min(error.pos + 1, len(text))))


def _salvage(text: str) -> Any:
    cuts = extras(text)
    kept = zip([0, *(cut.end for cut in cuts)], [*(cut.start for cut in cuts), len(text)], strict=True)
    try:
        return _load(" ".join(text[start:end] for start, end in kept))
    except (ValueError, RecursionError):
        return None


def _duplicates(text: str) -> list[KeyPath]:
    seen: set[KeyPath] = set()
    repeated: dict[KeyPath, None] = {}
    for keys, _ in _places(text):
        if keys in seen:
            repeated[keys] = None
        seen.add(keys)
    # The members of a repeated object repeat too, for the same cause.
    return [keys for keys in repeated if keys[:-1] not in repeated]


class _Container:
    def __init__(self, keys: KeyPath, key: Span | None, start: int, is_object: bool) -> None:
        self.keys, self.key, self.start, self.is_object = keys, key, start, is_object
        self.length = 0


def _places(text: str) -> Iterator[tuple[KeyPath, Place]]:
    stack: list[_Container] = []
    key: Span | None = None
    for token in tokens(text):
        word, span = token[0], Span(*token.span())
        if word == ",":
            key = None
        elif word in "]}":
            if stack:
                closed, key = stack.pop(), None
                yield closed.keys, Place(closed.key, Span(closed.start, span.end))
        elif word == ":" or word[0] == "/":
            continue
        elif stack and stack[-1].is_object and key is None:
            key = span
        elif len(stack) > MAX_DEPTH:
            return
        else:
            keys: KeyPath = ()
            if stack:
                keys = (*stack[-1].keys, _key_name(text[key.start : key.end]) if key else stack[-1].length)
                stack[-1].length += 1
            if word in "[{":
                stack.append(_Container(keys, key, span.start, word == "{"))
            else:
                yield keys, Place(key, span)
            key = None


def _key_name(token: str) -> str:
    try:
        return str(json.loads(token))
    except ValueError:
        return token.strip('"')
