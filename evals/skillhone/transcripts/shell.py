"""Splits a Bash call into its commands, well enough to tell code from quoted prose."""

import re
from collections.abc import Iterator

# Every opening quote or here-document matches, closed or not, so the scan never goes back.
_TOKEN = re.compile(
    r"""
      (?<!<)<<-?[ \t]*['"\\]?(?P<end>\w+)['"]?[^\n]*(?:\n.*?(?:^\t*(?P=end)$|\Z))?
    | \#[^\n]*
    | (?P<redirect>>[>&]?)
    | (?P<separator>[;&|()`\n])
    | (?P<word>(?:'[^']*'?|"(?:\\.|[^"\\])*+"?|\\.|[^\s;&|()`<>'"\\])++)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# Words after which a command is still to come.
_PREFIXES = frozenset({"!", "{", "do", "elif", "else", "if", "sudo", "then", "time", "\\\n"})
_SHELLS = frozenset({"bash", "sh", "zsh"})


def commands(script: str, nested: bool = False) -> Iterator[list[str]]:
    """The words of each command, unquoted, without the files that its output is sent to."""
    words: list[str] = []
    previous = None
    for token in _TOKEN.finditer(script + "\n"):
        kind = token.lastgroup
        if kind == "word" and previous != "redirect" and (words or token[0] not in _PREFIXES):
            words.append(token[0].strip("'\""))
        elif kind != "word" and kind != "redirect" and words:
            if not nested and len(words) > 2 and words[0] in _SHELLS and words[1].endswith("c"):
                yield from commands(words[2], nested=True)
            yield words
            words = []
        previous = kind
    if words:
        yield words
