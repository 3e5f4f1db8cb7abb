"""What a jq filter reads from its input, and the objects that it builds."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from skillhone.syntax.flow.values import UNKNOWN, Input, as_text, either, made_from

_TOKEN = r'(?s)#[^\n]*+|"(?:\\\([^)]*+\)|[^"\\]|\\.)*+"|(?:\.(?:[A-Za-z_]\w*+|"\w++")\??)++|\$?\w++|//|\S'
_CONSTANTS = {"true": True, "false": False, "null": None}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "if": "end"}
_LONG_FLAGS = {
    "--raw-output": "r",
    "--null-input": "n",
    "--slurp": "s",
    "--raw-input": "R",
    "--from-file": "f",
    "--version": "n",
}
# Their argument is given the same input as they are.
_SAME_INPUT = ("select", "if", "then", "else", "and", "or")

Item = str | tuple[str, list["Item"]]  # A token, or an opener with what it encloses.


class Call(NamedTuple):
    filter: str
    variables: dict[str, Any]
    is_raw: bool  # It prints a string without its quotes.
    has_own_input: bool  # It is given files or none, or does not take stdin for one JSON value.

    @staticmethod
    def of(arguments: list[Any]) -> "Call":
        variables, flags, plain = {}, "", []
        rest = iter(arguments)
        for argument in map(as_text, rest):
            if argument in ("--arg", "--argjson", "--slurpfile", "--rawfile"):
                name, value = as_text(next(rest, "")), next(rest, UNKNOWN)
                variables[name] = as_text(value) if argument == "--arg" else UNKNOWN
            elif argument.startswith("-"):
                flags += _LONG_FLAGS.get(argument, "") if argument.startswith("--") else argument
            else:
                plain.append(argument)
        return Call(
            plain[0] if plain else ".",
            variables,
            "r" in flags,
            len(plain) > 1 or bool(re.search("[nsRf]", flags)),
        )


class Filter:
    def __init__(self, text: str, given: Any, variables: Mapping[str, Any]) -> None:
        self.fields: list[tuple[str, ...]] = []  # Those of stdin that it reads.
        self._variables = variables
        tokens = [token for token in re.findall(_TOKEN, text) if token[0] != "#"]
        self.value = self._pipeline(_nested(tokens[::-1], ""), given)

    def _pipeline(self, items: list[Item], given: Any) -> Any:
        for stage in _split(items, "|"):
            if stage[:1] == ["select"] or "as" in stage:
                self._stage(stage, given)
            else:
                given = self._stage(stage, given)
        return given

    def _stage(self, items: list[Item], given: Any) -> Any:
        if len(alternatives := _split(items, "//")) > 1:
            return either([*(self._stage(part, given) for part in alternatives), UNKNOWN])
        values, before = [], ""
        for item in items:
            if isinstance(item, str):
                continues = before in ("]", ")", "?", "env") or before.startswith("$")
                values.append(self._token(item, UNKNOWN if continues else given))
            elif item[0] == "{":
                values.append(self._object(item[1], given))
            else:
                is_call = before.isidentifier() and before not in _SAME_INPUT
                inner = self._pipeline(item[1], UNKNOWN if is_call else given)
                values.append(inner if item[0] == "(" else made_from(inner))
            before = item if isinstance(item, str) else _CLOSERS[item[0]]
        return values[0] if len(values) == 1 else made_from(given, *values)

    def _token(self, token: str, given: Any) -> Any:
        if token == ".":
            return given
        if token.startswith(".") and isinstance(given, Input):
            self.fields.append(keys := (*given.keys, *re.findall(r"\w+", token)))
            return Input(keys)
        if token.startswith('"'):
            try:
                return json.loads(re.sub(r"\\\([^)]*+\)", UNKNOWN, token), strict=False)
            except ValueError:
                return UNKNOWN
        if token.startswith("$"):
            return self._variables.get(token[1:], UNKNOWN)
        return _CONSTANTS.get(token, made_from(given))

    def _object(self, items: list[Item], given: Any) -> dict[str, Any]:
        members = {}
        for member in filter(None, _split(items, ",")):
            key = member[0].strip('"$') if isinstance(member[0], str) else UNKNOWN
            members[key] = self._pipeline(member[2:], given) if member[2:] else UNKNOWN
        return members


def _nested(tokens: list[str], closer: str) -> list[Item]:
    """Takes the tokens from the end of the list."""
    items: list[Item] = []
    while tokens and (token := tokens.pop()) != closer:
        items.append((token, _nested(tokens, _CLOSERS[token])) if token in _CLOSERS else token)
    return items


def _split(items: list[Item], separator: str) -> list[list[Item]]:
    parts: list[list[Item]] = [[]]
    for item in items:
        if item == separator:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts
