"""The values of a script that is read and not run: JSON's own, with marks for what only a run can tell."""

import json
import re
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

# Each stands, in a string, for any text.
UNKNOWN = "\ufffc"
FROM_INPUT = "\ufffb"  # Text that was made from stdin.
VERBATIM = "\ufff9"  # A field of stdin, as it is, that is likely to hold quotes or line breaks.
SETTING = "\ufffa"  # An environment variable or an argument, by which a script may serve several callers.
_FREE_TEXT = ("command", "prompt", "content", "new_string", "stdout", "stderr")
_LONGEST = 50_000  # A script can double a value on each line.


class Input(NamedTuple):
    """The JSON on stdin, as text or parsed, or one field of it."""

    keys: tuple[str, ...] = ()


# The parts of the input that have fields.
OBJECTS = (Input(), Input(("tool_input",)), Input(("tool_response",)))


class Either(NamedTuple):
    options: tuple[Any, ...]


def either(options: Iterable[Any]) -> Any:
    flat: list[Any] = []
    inputs: list[Input] = []
    for option in options:
        if isinstance(option, Either):
            flat += option.options  # These hold no Input.
        else:
            (inputs if isinstance(option, Input) else flat).append(option)
    if inputs:  # The others are what a script falls back on, unless it built one from the input.
        parts = (part for other in flat for part in (other.values() if isinstance(other, dict) else [other]))
        is_rebuilt = made_from(*parts) == FROM_INPUT
        return inputs[0] if len(set(inputs)) == 1 and not is_rebuilt else FROM_INPUT
    if len(flat) == 1:
        return flat[0]
    return Either(tuple(flat)) if 0 < len(flat) <= 32 else UNKNOWN


def options_of(value: Any) -> tuple[Any, ...]:
    return value.options if isinstance(value, Either) else (value,)


def is_literal(value: Any) -> bool:
    """A string, a number, a boolean or null that is known in full."""
    if isinstance(value, str):
        return not (UNKNOWN in value or FROM_INPUT in value or VERBATIM in value or SETTING in value)
    return value is None or isinstance(value, int)


def made_from(*values: Any) -> str:
    """The mark for whatever is computed from these."""
    has_setting = has_unknown = False
    for value in values:
        if isinstance(value, Either):
            value = made_from(*value.options) if not all(map(is_literal, value.options)) else None
        if isinstance(value, str):
            if FROM_INPUT in value or VERBATIM in value:
                return FROM_INPUT
            if value == SETTING:
                has_setting = True
            elif UNKNOWN in value or SETTING in value:
                has_unknown = True
        elif isinstance(value, Input):
            return FROM_INPUT
        elif value is not None and not isinstance(value, int):
            has_unknown = True
    return SETTING if has_setting and not has_unknown else UNKNOWN


def is_vague(value: Any) -> bool:
    """Whether it holds no text and no object that the script wrote."""
    if isinstance(value, str):
        return value in ("", UNKNOWN, FROM_INPUT, SETTING)
    if isinstance(value, Either):
        return all(map(is_vague, value.options))
    return value is None or isinstance(value, bool)


def kind_of(value: Any) -> Hashable:
    """The same for values that differ only in their text."""
    if isinstance(value, dict):
        return frozenset((key, made_from(member)) for key, member in value.items())
    if isinstance(value, list):
        return (Input() in value,)
    return made_from(value) if value and isinstance(value, str | Either) else value


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    is_free = isinstance(value, Input) and value.keys and value.keys[-1] in _FREE_TEXT
    return VERBATIM if is_free else made_from(value)


def joined(*values: Any) -> Any:
    """Text put end to end. Blanks around one value leave it what it is."""
    try:
        text = "".join(values)
    except TypeError:  # Some are not text.
        filled = [value for value in values if not isinstance(value, str) or value.strip()]
        if len(filled) == 1:
            return filled[0]
        text = "".join(map(as_text, values))
    return text if len(text) <= _LONGEST else UNKNOWN


def as_json(value: Any) -> Any:
    if isinstance(value, Either):
        return either(map(as_json, value.options))
    if isinstance(value, dict):
        return json.dumps(_plain(value, 0), ensure_ascii=False).replace(VERBATIM, FROM_INPUT)
    return made_from(value)


def _plain(value: Any, depth: int) -> Any:
    if isinstance(value, dict) and depth < 3:
        return {key: _plain(member, depth + 1) for key, member in value.items()}
    if isinstance(value, dict | list):
        return type(value)()
    return value if isinstance(value, str) or is_literal(value) else UNKNOWN


def printed(text: str) -> str:
    """With one mark for all that is unknown, in quotes where it stands for a value in JSON."""
    text = text.replace(FROM_INPUT, UNKNOWN).replace(VERBATIM, UNKNOWN).replace(SETTING, UNKNOWN)
    if not text.lstrip().startswith("{"):
        return text
    string_or_value = rf'(?s)("(?:[^"\\]|\\.)*+")|(?<=[:\[])\s*+{UNKNOWN}++'
    return re.sub(string_or_value, lambda found: found[1] or f'"{UNKNOWN}"', text)
