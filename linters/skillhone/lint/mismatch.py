"""Words a schema mismatch as a Problem, with a suggestion and a fix where there is one."""

from typing import Any

from skillhone.base.wording import code, did_you_mean, listed
from skillhone.lint import edits
from skillhone.lint.findings import Fix, Problem, Severity
from skillhone.lint.guesses import nearest_key
from skillhone.lint.suggest import near_miss, same_word
from skillhone.syntax import schema
from skillhone.syntax.document import Document, KeyPath
from skillhone.syntax.schema import Mismatch, Shape

_TYPE_WORDS = {
    "string": "a string",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "`true` or `false`",
    "flag": "`true` or `false`",
    "list": "a list",
    "object": "an object",
}


def meant_key(mismatch: Mismatch) -> str | None:
    """The known key that an unknown one was meant to be. Without one, it may be newer than skillhone."""
    key = str(mismatch.keys[-1])
    meant = nearest_key(mismatch.shape, key)
    if meant and isinstance(mismatch.value, dict) and not same_word(key, meant):
        # Nobody writes an object by a slip, so a like name that takes none is another key.
        return None if schema.departure(mismatch.shape.fields[meant], mismatch.value) == "type" else meant
    return meant


def cause_of(mismatch: Mismatch) -> object:
    """Equal for one habit that shows in many places: paths without `./`, or one key in each entry."""
    value = mismatch.value
    if mismatch.shape.names == "path" and isinstance(value, str) and not value.startswith("./"):
        return "path"
    return mismatch.kind, *(key for key in mismatch.keys if isinstance(key, str))


def explain(
    document: Document, mismatch: Mismatch, consequence: str, severity: Severity | None = None
) -> Problem:
    """`consequence` is a full sentence that says what Claude Code does about it."""
    kind, keys, shape, value = mismatch
    if kind == "missing":
        owner = f"{label(keys[:-1])} needs" if keys[:-1] else "The file needs"
        return Problem(keys[:-1], f"{owner} {code(keys[-1])}. {consequence}", None, severity)
    if kind == "unknown":
        meant = meant_key(mismatch)
        fix = edits.rename_key(document, keys, meant, safe=same_word(str(keys[-1]), meant)) if meant else None
        message = f"{code(keys[-1])} is not a key here. {consequence}{did_you_mean(meant)}"
        return Problem(document.key_span(keys), message, fix, severity)
    fix, hint = _repair(document, mismatch)
    if value is None:
        actual = "empty"
    elif isinstance(value, list | dict):
        actual = _TYPE_WORDS[schema.type_of(value)]
    elif kind == "type" and isinstance(value, str):
        actual = f"the string {code(value)}"
    else:
        actual = code(value if isinstance(value, str) else document.source(keys) or value)
    if kind == "value" and shape.expects:
        shape = shape._replace(types="string")
    message = f"{label(keys)} must be {expectation(shape)}, not {actual}. {consequence}{hint}"
    return Problem(keys, message, fix, severity)


def label(keys: KeyPath) -> str:
    names = [key for key in keys if isinstance(key, str)]
    if not names:
        return "Each entry" if keys else "The file"
    return f"This entry of {code(names[-1])}" if isinstance(keys[-1], int) else code(names[-1])


def expectation(shape: Shape) -> str:
    words = []
    for name in shape.types.split():
        if name == "string" and (shape.values or shape.expects):
            words.append(shape.expects or listed(shape.values, "or", most=12))
        elif name in ("number", "integer"):
            low = "" if shape.above is None else f" above {shape.above:g}"
            high = "" if shape.at_most is None else f" up to {shape.at_most:g}"
            words.append(_TYPE_WORDS[name] + low + high)
        elif name in _TYPE_WORDS:
            words.append(_TYPE_WORDS[name])
    return " or ".join(words)


def _repair(document: Document, mismatch: Mismatch) -> tuple[Fix | None, str]:
    _, keys, shape, _ = mismatch
    for candidate, safe, hint in _readings(document, mismatch):
        if not any(schema.mismatches(shape, candidate)):
            title = f"Write {code(edits.literal(document, candidate))}"
            return edits.set_value(document, keys, candidate, title, safe=safe), hint or f" {title}."
    return None, ""


def _readings(document: Document, mismatch: Mismatch) -> list[tuple[Any, bool, str]]:
    """What the value may have been meant as, and whether that is beyond doubt."""
    _, keys, shape, value = mismatch
    types = shape.types.split()
    if isinstance(value, int | float) and not isinstance(value, bool):
        readings: list[tuple[Any, bool, str]] = [(document.source(keys), True, "")]
        return readings + ([(bool(value), False, "")] if value in (0, 1) and "boolean" in types else [])
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        return [(value[0], True, "")] if document.source(keys).startswith("[") else []
    if not isinstance(value, str):
        return []
    readings = []
    word = value.lower().strip(" ,;.")
    if word in schema.TRUE_WORDS + schema.FALSE_WORDS and ("boolean" in types or "flag" in types):
        readings.append((word in schema.TRUE_WORDS, True, ""))
    if schema.unquoted(value) != value:
        readings.append((schema.unquoted(value), True, ""))
    started = [
        choice
        for choice in shape.values
        if len(word) > 2 and (word.startswith(choice) or choice.startswith(word))
    ]
    if meant := near_miss(value, shape.values) or (started[0] if len(started) == 1 else None):
        readings.append((meant, same_word(value, meant), did_you_mean(meant)))
    if shape.names == "path" and not value.startswith(("..", "/", "~")):
        path = "./" + value.replace("\\", "/").removeprefix("${CLAUDE_PLUGIN_ROOT}/").removeprefix("./")
        readings += [] if "$" in path else [(path, True, "")]
    if "list" in types and "string" not in types:
        readings.append(([value], "," not in value, ""))
    if shape.required == ("name",):
        readings.append(({"name": value}, "<" not in value, ""))
    return readings
