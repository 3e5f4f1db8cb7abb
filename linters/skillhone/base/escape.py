"""Keeps users' text as text in terminals, Markdown and GitHub workflow commands."""

import re

from skillhone.base.redaction import redact

# Controls, bidirectional overrides and lone surrogates.
_UNPRINTABLE = "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
# A comment on GitHub takes 65,536 characters. This leaves room for the lines around a table's rows.
COMMENT_BYTES = 58_000


def for_terminal(text: str) -> str:
    """One line, of the same length, that cannot move the cursor or change colours."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: " " if found[0].isspace() else "\ufffd", text)


def for_markdown(text: str) -> str:
    """One line that is safe in a table cell, with no markup, link or mention."""
    line = for_terminal(" ".join(redact(text).split()))
    line = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", line)
    line = line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # GitHub links @name, #1 and bare URLs even when they are escaped; a zero-width space stops it.
    return re.sub(r"@|#|:(?=//)|www(?=\.)", "\\g<0>\u200b", line)


def fenced(lines: str, language: str = "text") -> str:
    """A Markdown block that nothing in these lines can close. They end in a line break."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", lines))])
    return f"{fence}{language}\n{lines}{fence}"


def workflow_command(name: str, message: str, **properties: object) -> str:
    """A line such as `::error file=a.md,line=3::message` for GitHub Actions."""

    def data(text: str) -> str:
        return for_terminal(redact(text).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    pairs = (
        f"{key}={data(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{name} {','.join(pairs)}::{data(message)}"
