"""Reads the plain object that a JavaScript module exports first. It runs nothing."""

import json
import re
from typing import Any

from skillhone.syntax.document import MAX_DEPTH

_GAP = r"(?:\s|//[^\r\n]*+|/\*.*?\*/)*+"
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`(?:[^`\\$]|\\.|\$(?!\{))*+`"""
_TOKEN = rf"(?s){_GAP}(?:(?P<string>{_STRING})|(?P<word>[\w$.-]++)|(?P<mark>[][{{}}:,]))"
_ESCAPE = r"(?s)\\(?:u\{(0*[\da-fA-F]{1,5})\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|(\r\n|.))"
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "\n": "", "\r\n": ""}


def exported_object(text: str, name: str) -> dict[str, Any] | None:
    """None unless the module starts with `export const NAME = {…}`, and that holds only literals."""
    start = re.match(rf"(?s)(?:#![^\n]*+)?{_GAP}export\s+const\s+{name}\s*={_GAP}(?=\{{)", text)
    if not start:
        return None
    # Each token is written as JSON, which then checks the grammar.
    tokens: list[str] = []
    at, depth = start.end(), 0
    while depth <= MAX_DEPTH and (found := re.compile(_TOKEN).match(text, at)):
        at, mark = found.end(), found["mark"]
        if mark in ("}", "]") and tokens[-1] == ",":
            tokens.pop()
        elif mark == ":" and not tokens[-1].startswith('"'):
            tokens[-1] = json.dumps(tokens[-1])
        tokens.append(mark or found["word"] or json.dumps(re.sub(_ESCAPE, _unescaped, found["string"][1:-1])))
        depth += (mark in ("{", "[")) - (mark in ("}", "]"))
        if depth == 0:
            try:
                return dict(json.loads(" ".join(tokens)))
            except ValueError:
                break
    return None


def _unescaped(found: re.Match[str]) -> str:
    digits = found[1] or found[2] or found[3]
    return chr(int(digits, 16)) if digits else _CONTROLS.get(found[4], found[4])
