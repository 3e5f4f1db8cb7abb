"""What a tool's name means."""

import re
from typing import Literal, NamedTuple

from skillhone.claude.known.tools import RETIRED_TOOLS, TOOL_ALIASES, TOOLS, UNLISTED_TOOLS


class ToolName(NamedTuple):
    # An unscoped name is that of a plugin's own MCP tool, without the plugin's part.
    kind: Literal["built-in", "alias", "mcp", "retired", "unscoped", "unknown"]
    tool: str | None = None  # What it resolves to.
    successors: tuple[str, ...] = ()  # The names that do its work, best first.


def tool_name(name: str) -> ToolName:
    """MCP names are taken on trust here. `Setup.tool` knows the servers."""
    if name in TOOLS or name in UNLISTED_TOOLS:
        return ToolName("built-in", name)
    if name in TOOL_ALIASES:
        return ToolName("alias", TOOL_ALIASES[name])
    if name.startswith("mcp__"):
        return ToolName("mcp", name)
    if name in RETIRED_TOOLS:
        return ToolName("retired", successors=RETIRED_TOOLS[name])
    return ToolName("unknown")


def server_of(name: str) -> str:
    """The server in `mcp__server__tool`."""
    return name.removeprefix("mcp__").partition("__")[0]


def scoped_server(plugin: str, server: str) -> str:
    """How a plugin's server is spelt in the names of its tools."""
    return re.sub(r"[^\w-]", "_", f"plugin_{plugin}_{server}")
