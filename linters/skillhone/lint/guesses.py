"""What authors write in place of Claude Code's names, and what they mean by it."""

from skillhone.claude.known.tools import TOOL_ALIASES, TOOLS
from skillhone.claude.setup.tools import tool_name
from skillhone.lint.suggest import near_miss

TOOL_NAMES = (*TOOLS, *TOOL_ALIASES)
# Other programs' names for the tools.
_FOREIGN_TOOLS = {
    **dict.fromkeys(("Shell", "Terminal", "Exec", "Execute", "Run", "Command", "RunCommand"), "Bash"),
    **dict.fromkeys(("ReadFile", "FileRead", "View"), "Read"),
    **dict.fromkeys(("WriteFile", "FileWrite", "Create", "CreateFile"), "Write"),
    **dict.fromkeys(("EditFile", "FileEdit", "Update", "Replace", "StrReplace"), "Edit"),
    "Fetch": "WebFetch",
    "Subagent": "Agent",
}


def meant_tool(name: str) -> str | None:
    """The tool that a dead name stands for. With none, the name may be newer than skillhone."""
    if successors := tool_name(name).successors:
        return successors[0]
    return near_miss(name, TOOL_NAMES) or _FOREIGN_TOOLS.get(near_miss(name, _FOREIGN_TOOLS) or "")
