"""Print the JSON schema of skillhone.toml, for editors and tools that check TOML.

Examples:
  skillhone schema > skillhone.schema.json
"""

import argparse
import json
from typing import Any

from skillhone.lint.config_shape import CONFIG
from skillhone.syntax.schema import Shape


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no options."""


def run(args: argparse.Namespace) -> int:
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "skillhone.toml"}
    print(json.dumps(head | _schema(CONFIG), indent=2))
    return 0


def _schema(shape: Shape) -> dict[str, Any]:
    schema: dict[str, Any] = {
        "description": shape.doc or None,
        "type": shape.types.replace("list", "array"),
        "enum": shape.values or None,
        "pattern": f"^(?:{shape.pattern})$" if shape.pattern else None,
        "exclusiveMinimum": shape.above,
        "maximum": shape.at_most,
        "required": shape.required or None,
    }
    if shape.fields:
        schema["properties"] = {key: _schema(field) for key, field in shape.fields.items()}
        schema["additionalProperties"] = False
    elif shape.items:
        schema["items" if shape.types == "list" else "additionalProperties"] = _schema(shape.items)
    return {keyword: value for keyword, value in schema.items() if value is not None}
