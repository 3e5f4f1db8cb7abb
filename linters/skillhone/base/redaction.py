"""Hides secrets in whatever skillhone prints, saves or sends to an editor.

`output` applies this to the standard streams and to reports. Call `redact` yourself only before text is
cut short, wrapped or escaped, since a part of a secret can no longer be recognised.
"""

import json
import os
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from skillhone.base.credentials import (
    Secret,
    find_secrets,
    is_words,
    may_be_secret,
    merged,
    names_a_credential,
)

HIDDEN = "[hidden]"
# To redact a part of a long text, this much on each side of it is enough.
LONGEST_SECRET = 2000

# These read the text and not the data, because the line that breaks a file is the one that gets quoted.
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_BLOCK = (
    r"(?<![\w-])(?:env|headers)\"?\s*+:"
    rf"(?:\s*+\{{((?:{_STRING}|[^}}])*+)"  # In braces.
    r"|[ \t\r]*+\n(( ++).*+(?:\s*?\n\3.*+)*+))"  # Indented.
)
_PAIR = rf"(?<![\w.-])([\w.-]++)[\"']?[ \t]*+:\s*+({_STRING}|'[^'\n]*+'|[^\s,]++(?: [^\s,#]++)*+)"
_GENERATED = r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[^\s/.]{12,}$|(?=.*\d)[\w+=-]*?[A-Za-z\d]{16}[\w+=-]*$"

# What the files that were read hold under `env` and `headers`, in each spelling. A value with names is
# hidden only after one of them, and a value with none is hidden everywhere.
_remembered: dict[str, set[str]] = {}


def redact(text: str) -> str:
    pieces, at = [], 0
    for secret in secrets_in(text):
        pieces += [text[at : secret.start], HIDDEN]
        at = secret.end
    return "".join([*pieces, text[at:]])


def redact_data(data: Any) -> Any:
    """A copy of JSON data, in which each string is redacted."""
    # A large report has the same names, and many of the same values, in each of its rows.
    redact_text, is_given_away = cache(redact), cache(_is_given_away)

    def copy(value: Any, name: str | None = None) -> Any:
        if isinstance(value, dict):
            return {redact_text(str(key)): copy(item, str(key)) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [copy(item) for item in value]
        if isinstance(value, str) and (hidden := redact_text(value)) != value:
            return hidden
        if name is None or isinstance(value, bool | None):
            return value
        return HIDDEN if is_given_away(name, str(value), '"' if isinstance(value, str) else "") else value

    return copy(data)


def redact_address(url: str) -> str:
    """Up to the host. To know the rest of a webhook's address is to be allowed to call it."""
    return re.sub(r"(://[^/?#]*+[/?#]).+", rf"\1{HIDDEN}", redact(url))


def secrets_in(text: str) -> list[Secret]:
    """What `redact` hides: `find_secrets`, and the values that the environment and the files hold."""
    found = find_secrets(text)
    for known in (_of_the_environment(), _remembered):
        for value in [value for value in known if value in text]:
            found += _places(text, value, known[value])
    return merged(found)


def remember(text: str) -> None:
    """From now on, hide what this JSON or YAML has under `env` and `headers`, or after `"--token"`."""
    if '"--' in text:
        for flag, written in re.findall(rf'"(--[\w-]++)",\s*+(?!"-)({_STRING})', text):
            if names_a_credential(flag):
                _learn(_remembered, flag, _unquoted(written))
    if 'env"' not in text and "env:" not in text and 'headers"' not in text and "headers:" not in text:
        return
    for block in re.finditer(_BLOCK, text):
        for name, written in re.findall(_PAIR, block[1] or block[2] or ""):
            _learn(_remembered, name, _unquoted(written))


@cache
def _of_the_environment() -> dict[str, set[str]]:
    known: dict[str, set[str]] = {}
    for name, value in os.environ.items():
        if names_a_credential(name):
            _learn(known, name, value)
        elif "://" in value:
            for secret in find_secrets(value):
                _learn(known, "password", value[secret.start : secret.end])
    for header in os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines():
        _learn(known, "authorization", header.partition(":")[2])
    return known


def _learn(known: dict[str, set[str]], name: str, value: str) -> None:
    value = re.sub(r"^(?:Bearer|Basic|[Tt]oken) +|^(?:\w+ )?\$\{\w+:-(.*)\}$", r"\1", value.strip())
    if not may_be_secret(value):
        return
    if names_a_credential(name):
        is_passphrase = (" " in value or len(value) >= 16) and bool(re.search("(?i)pass|secret", name))
        everywhere = len(value) >= 6 and (is_passphrase or not is_words(value))
    else:
        everywhere = bool(re.match(_GENERATED, value[:200])) and not name.endswith("MODEL")
    for spelling in _spellings(value):
        if everywhere:
            known[spelling] = set()
        elif known.setdefault(spelling, {name}):
            known[spelling].add(name)


def _spellings(value: str) -> set[str]:
    """As it is, and as JSON, XML and Python's `repr` write it."""
    in_xml = value.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    in_json = [json.dumps(value, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)]
    return {value, in_xml, in_xml.replace('"', "&quot;"), repr(value)[1:-1], *in_json}


def _unquoted(written: str) -> str:
    try:
        return str(json.loads(written)) if written.startswith('"') else written.strip("'")
    except ValueError:
        return written.strip('"')


def _places(text: str, value: str, names: set[str]) -> Iterator[Secret]:
    at = 0
    while (at := text.find(value, at)) >= 0:
        before = text[max(at - 200, 0) : at].rstrip("\\\"' ").removesuffix("Bearer").rstrip("\\\"' ")
        if not names or (before.endswith((":", "=")) and before[:-1].rstrip("\\\"' ").endswith(tuple(names))):
            yield Secret(at, at + len(value), "a value from `env` or `headers`")
        at += len(value)


def _is_given_away(name: str, value: str, quote: str) -> bool:
    """A name can show that its value is a secret."""
    start = f"{json.dumps(name)}: {quote}"
    return any(secret.start >= len(start) for secret in secrets_in(start + value + quote))
