"""Describes what a field accepts, and finds where a value departs from that."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from skillhone.syntax.document import KeyPath, as_text

TRUE_WORDS = ("true", "yes", "on", "1")
FALSE_WORDS = ("false", "no", "off", "0")


class Shape(NamedTuple):
    # Any of: string number integer boolean null list object any, and flag (a boolean or a word for one).
    types: str = "any"
    doc: str = ""
    # For strings: the accepted values, or a pattern to match in full and what it means in words.
    values: tuple[str, ...] = ()
    any_case: bool = False
    pattern: str = ""
    expects: str = ""
    # For numbers. With `quoted`, a number or boolean inside a string counts too.
    above: float | None = None
    at_most: float | None = None
    quoted: bool = False
    # For objects: known keys and needed keys.
    fields: Mapping[str, "Shape"] = {}
    required: tuple[str, ...] = ()
    # For objects whose `tag` field chooses further fields.
    tag: str = ""
    variants: Mapping[str, "Shape"] = {}
    default_variant: str = ""
    # The items of a list, and the values of an object that has no `fields`.
    items: "Shape | None" = None
    # What a string names, for completion: tool, model, skill, agent, path, matcher or permission.
    names: str = ""

    def chosen_by(self, value: Any) -> "Shape":
        """This shape together with the variant that the value's tag picks."""
        tag = value.get(self.tag, self.default_variant) if isinstance(value, dict) else None
        variant = self.variants.get(tag) if isinstance(tag, str) else None
        if variant is None:
            return self
        return self._replace(
            fields={**self.fields, **variant.fields}, required=self.required + variant.required, variants={}
        )


class Mismatch(NamedTuple):
    # "type", "value", "missing" or "unknown". For the last two, `keys` ends in that key and `shape`
    # is the object's.
    kind: str
    keys: KeyPath
    shape: Shape
    value: Any = None


def mismatches(shape: Shape, value: Any, keys: KeyPath = ()) -> Iterator[Mismatch]:
    if kind := departure(shape, value):
        yield Mismatch(kind, keys, shape, value)
    elif isinstance(value, dict):
        shape = shape.chosen_by(value)
        for key in shape.required:
            if key not in value:
                yield Mismatch("missing", (*keys, key), shape)
        for key, member in value.items():
            if member_shape := (shape.fields.get(key) if shape.fields else shape.items):
                yield from mismatches(member_shape, member, (*keys, key))
            # While the variant is unknown, so are its keys.
            elif shape.fields and not shape.variants:
                yield Mismatch("unknown", (*keys, key), shape, member)
    elif isinstance(value, list) and shape.items:
        for index, item in enumerate(value):
            yield from mismatches(shape.items, item, (*keys, index))


def invalid(shape: Shape, value: Any, keys: KeyPath = ()) -> list[Mismatch]:
    """The mismatches other than unknown keys, which Claude Code mostly ignores."""
    return [mismatch for mismatch in mismatches(shape, value, keys) if mismatch.kind != "unknown"]


def departure(shape: Shape, value: Any) -> str | None:
    """How the value itself is wrong, "type" or "value", leaving its members aside."""
    types = shape.types  # No type's name holds another's.
    if "flag" in types:
        return None if is_on(value) or as_text(value).strip().lower() in FALSE_WORDS else "type"
    if shape.quoted and isinstance(value, str):
        value = unquoted(value)
    kind = "string" if type(value) is str else type_of(value)
    if kind not in types and "any" not in types and not (kind == "integer" and "number" in types):
        return "type"
    if kind == "string":
        if shape.values and (value.lower() if shape.any_case else value) not in shape.values:
            return "value"
        if shape.pattern and not re.fullmatch(shape.pattern, value):
            return "value"
    elif kind in ("number", "integer"):
        too_low = shape.above is not None and value <= shape.above
        if too_low or (shape.at_most is not None and value > shape.at_most):
            return "value"
    return None


def type_of(value: Any) -> str:
    if isinstance(value, float):
        return "integer" if value.is_integer() else "number"
    return _TYPE_NAMES.get(type(value), "null")


_TYPE_NAMES = {str: "string", bool: "boolean", int: "integer", list: "list", dict: "object"}


def as_list(value: Any) -> list[Any]:
    """Empty for a value of any other type, which has its own finding."""
    return value if isinstance(value, list) else []


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def unquoted(text: str) -> Any:
    """The number or boolean that a string spells, or the string."""
    if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,15})?", text):
        return float(text) if "." in text else int(text)
    return {"true": True, "false": False}.get(text, text)


def is_on(value: Any) -> bool:
    """How Claude Code reads a skill's flag: anything but a word for true is false."""
    return value is True or (not isinstance(value, list) and as_text(value).strip().lower() in TRUE_WORDS)
