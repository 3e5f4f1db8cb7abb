"""The lists in `tools`, `disallowedTools` and `allowed-tools`."""

import re
from typing import Any, NamedTuple

from skillhone.claude.document import Document, KeyPath
from skillhone.claude.known.tools import TOOL_ALIASES, TOOLS

# Commas and spaces separate entries, except in parentheses. Newlines and semicolons do not.
_ENTRY = re.compile(r"(?:[^ ,(]++|\([^)]*+\)?)++")


class ToolEntry(NamedTuple):
    text: str
    keys: KeyPath  # The string that holds it.

    @property
    def name(self) -> str:
        return self.text.partition("(")[0] if self.text.endswith(")") else self.text

    @property
    def argument(self) -> str | None:
        """What stands in the parentheses."""
        return self.text[len(self.name) + 1 : -1] if self.name != self.text else None

    @property
    def tool(self) -> str | None:
        """The tool that the entry resolves to. MCP names are taken on trust."""
        name = self.name
        return name if name in TOOLS or name.startswith("mcp__") else TOOL_ALIASES.get(name)


def split_tools(text: str) -> list[str]:
    return [entry for found in _ENTRY.findall(text) if (entry := found.strip())]


def tool_entries(document: Document, key: str) -> list[ToolEntry]:
    """The entries under a top-level key, which holds a string or a list of strings."""
    return [ToolEntry(entry, keys) for keys, text in strings(document, key) for entry in split_tools(text)]


def strings(document: Document, key: str) -> list[tuple[KeyPath, str]]:
    """The string under a top-level key, or each string of the list there."""
    value: Any = document.data.get(key) if isinstance(document.data, dict) else None
    if isinstance(value, list):
        return [((key, index), item) for index, item in enumerate(value) if isinstance(item, str)]
    return [((key,), value)] if isinstance(value, str) else []
