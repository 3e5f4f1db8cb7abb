"""Gets libyaml, which reads YAML 1.1, past what only 1.2 allows. No offset moves."""

import re

import yaml

# libyaml breaks lines at these or refuses them. It gets private-use twins instead.
_AWKWARD = [*range(1, 9), 11, 12, *range(14, 32), *range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF]
HIDE = {code: 0x100000 + index for index, code in enumerate(_AWKWARD)}
# These stand for a tab or a colon that libyaml refused, and for nothing at all.
_TAB, _COLON, _PADDING = "\U00100100", "\U00100101", "\U00100102"
REVEAL = {twin: chr(code) for code, twin in HIDE.items()}
REVEAL |= {ord(_TAB): "\t", ord(_COLON): ":", ord(_PADDING): ""}
# How JSON escapes an emoji.
_ESCAPED_PAIR = r"\\u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})"


def mend(source: str, error: yaml.MarkedYAMLError) -> str:
    """If YAML 1.2 allows what libyaml stopped at, a text of the same length that libyaml accepts."""
    at = error.problem_mark.index if error.problem_mark else 0
    new = ""
    if source.startswith("\t", at):
        before = source[source.rfind("\n", 0, at) + 1 : at]
        after = source[at:].lstrip(" \t")[:1]
        if before and error.context == "while scanning a block scalar":
            new = _TAB
        elif before or after in "\r\n":
            new = " "
        elif after == "#":
            new = "#"
    elif error.problem == "found unexpected ':'":
        new = _COLON
    elif error.problem == "found invalid Unicode character escape code":
        at -= 2
        new = re.sub(_ESCAPED_PAIR, _joined, source[at:].partition("\n")[0])
    return source[:at] + new + source[at + len(new) :]


def _joined(pair: re.Match[str]) -> str:
    character = bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be")
    return f"\\U{ord(character):08x}{_PADDING * 2}"
