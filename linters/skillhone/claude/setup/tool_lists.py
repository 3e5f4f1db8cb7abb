"""The lists in `tools`, `disallowedTools` and `allowed-tools`."""

import re
from functools import lru_cache

from skillhone.claude.known.tools import CORE_TOOLS, FOREGROUND_TOOLS, MAIN_THREAD_TOOLS, NAMED_ONLY_TOOLS
from skillhone.claude.setup.tools import tool_name
from skillhone.syntax.document import Document, KeyPath, strings
from skillhone.syntax.js_text import trim

# Commas and spaces separate entries, except in parentheses. Newlines and semicolons do not.
_ENTRY = re.compile(r"(?:[^ ,(]++|\([^)]*+\)?)++")
DISALLOWING_KEYS = ("disallowed-tools", "disallowedTools")  # A skill may use either.


class ToolEntry:
    __slots__ = ("argument", "keys", "name", "text", "tool")

    def __init__(self, text: str, keys: KeyPath) -> None:
        self.text = text
        self.keys = keys  # The string that holds it.
        self.name = name = text.partition("(")[0] if text.endswith(")") else text
        # What stands in the parentheses.
        self.argument = text[len(name) + 1 : -1] if name != text else None
        self.tool = tool_name(name).tool


def split_tools(text: str) -> list[str]:
    return [entry for found in _ENTRY.findall(text) if (entry := trim(found))]


def tool_entries(document: Document, key: str) -> list[ToolEntry]:
    """The entries under a top-level key, which holds a string or a list of strings."""
    return [entry for keys, text in strings(document, key) for entry in _entries(text, keys)]


@lru_cache(maxsize=256)  # Several rules read each list, and many files have the same one.
def _entries(text: str, keys: KeyPath) -> list[ToolEntry]:
    return [ToolEntry(entry, keys) for entry in split_tools(text)]


def agent_lists(document: Document) -> tuple[list[ToolEntry] | None, list[ToolEntry]]:
    """What an agent asks for, which is None for everything, and what it refuses."""
    allowed, denied = tool_entries(document, "tools"), tool_entries(document, "disallowedTools")
    if any(entry.text == "*" for entry in denied):
        denied = []
    named = [entry.text for entry in allowed]
    if "*" in named or not isinstance(document.data, dict) or "tools" not in document.data:
        return None, denied
    if document.data.get("memory") in ("user", "project", "local"):
        allowed += [ToolEntry(tool, ("memory",)) for tool in ("Write", "Edit", "Read") if tool not in named]
    return allowed, denied


def tools_in_effect(document: Document) -> list[str] | None:
    """The tools that an agent gets when it is launched; None if the launch is refused for want of any.

    MCP tools and those that depend on the platform or the plan are included only if the agent names them.
    """
    allowed, denied = agent_lists(document)
    background = document.get(("background",)) in (True, "true")
    absent = {None, *MAIN_THREAD_TOOLS, *(FOREGROUND_TOOLS if background else ())}
    gone = absent | {entry.tool for entry in denied}
    if "Bash" in gone:
        gone.add("Monitor")
    if allowed is None:
        return [tool for tool in CORE_TOOLS if tool not in gone and tool not in NAMED_ONLY_TOOLS]
    named = dict.fromkeys(entry.tool for entry in allowed)
    if "Bash" in named and "Bash" not in gone:
        gone.update(["Glob", "Grep"])
    tools = [tool for tool in named if tool and tool not in gone]
    return tools if tools or absent.isdisjoint(named) else None
