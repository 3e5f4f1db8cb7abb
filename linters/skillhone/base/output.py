"""The two ways out for what skillhone has to say: the standard streams, and reports. Both hide secrets."""

import io
import json
import os
import sys
from functools import partial

from skillhone.base.redaction import redact, redact_data


def guard_streams() -> None:
    """Make stdout and stderr UTF-8, and redact all that is written to them."""
    # The caller may have closed one.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Left to itself, Windows would add a CR to each line of a patch.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
            # On the stream itself, so that a library which already holds it is covered too.
            stream.write = partial(_write, stream)  # type: ignore[method-assign]


def _write(stream: io.TextIOWrapper, text: str) -> int:
    io.TextIOWrapper.write(stream, redact_document(text))
    return len(text)


def write_report(path: str | os.PathLike[str], text: str, *, private: bool = False) -> None:
    """For every file but the user's own sources. Only its owner can read a `private` one."""
    from skillhone.base.atomic import write_atomically

    write_atomically(path, redact_document(text).encode(errors="replace"), private=private)


def redact_document(text: str) -> str:
    """JSON is redacted value by value, so that it stays valid."""
    hidden = redact(text)
    if hidden == text or not text.startswith(("{", "[")):
        return hidden
    try:
        data = json.loads(text)
    except ValueError:
        return hidden
    body = text.rstrip()
    indent = 2 if "\n" in body else None
    return json.dumps(redact_data(data), indent=indent, ensure_ascii=text.isascii()) + text[len(body) :]
