"""What authors write in place of Claude Code's names, and what they mean by it."""

import re

from skillhone.claude.known.settings import RULE_LISTS
from skillhone.claude.known.tools import TOOL_ALIASES, TOOLS
from skillhone.claude.setup.tools import tool_name
from skillhone.lint.suggest import is_parked, near_miss
from skillhone.syntax.markdown import line_after, line_before
from skillhone.syntax.schema import Shape

TOOL_NAMES = (*TOOLS, *TOOL_ALIASES)
# A path with one of these is taken for a script.
SCRIPT_ENDINGS = (".sh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb")
ENTRY = r"\s*(?:[-*|]|#+) [*`]*"  # What stands before the first word of an item, a row or a heading.
READS_A_LINK = r"(?i)\b(?:read|load|follow)\b"  # Somewhere before the link, on its line.
_LABEL = r"[-–—:：|(→][ *`]*$"
_NOTHING_MORE = r"[*`.]* *(?:[|)]|\r?$)"
_SENTENCE_END = r"\.\s|\n\s*[\n#|*-]"
_SENDS_TO = (
    r"(?i)\b(?:read|see|load|open|follow|apply|consult|refer|check|use|using|copy|cp|cat)\b[^'\"]*\Z"
    r"|\b(?:from|(?:are|is|all|written|[a-z]{4,}ed) in)\s[*`]*\Z"
)
_SENDS_TO_IN_CJK = r"参[照考见見阅]|[详詳][见見]|读取|참[고조]"
# Other programs' names for the tools.
_FOREIGN_TOOLS = {
    **dict.fromkeys(("Shell", "Terminal", "Exec", "Execute", "Run", "Command", "RunCommand"), "Bash"),
    **dict.fromkeys(("ReadFile", "FileRead", "View"), "Read"),
    **dict.fromkeys(("WriteFile", "FileWrite", "Create", "CreateFile"), "Write"),
    **dict.fromkeys(("EditFile", "FileEdit", "Update", "Replace", "StrReplace"), "Edit"),
    "Ask": "AskUserQuestion",
    "Fetch": "WebFetch",
    "Subagent": "Agent",
}
MISTAKEN_EVENTS = {
    **dict.fromkeys(
        ("PreToolCall", "PreTool", "BeforeTool", "BeforeToolUse", "BeforeToolCall", "BeforeShellExecution"),
        "PreToolUse",
    ),
    **dict.fromkeys(("PreEdit", "PreWrite", "PreBash", "PreCommit", "PreToolExecution"), "PreToolUse"),
    **dict.fromkeys(
        ("PostToolCall", "PostTool", "AfterTool", "AfterToolUse", "AfterToolCall"), "PostToolUse"
    ),
    **dict.fromkeys(("AfterFileEdit", "AfterEdit", "PostEdit", "PostWrite", "PostCommit"), "PostToolUse"),
    **dict.fromkeys(("PostToolUseError", "ToolError", "OnError"), "PostToolUseFailure"),
    **dict.fromkeys(("PromptSubmit", "UserPrompt", "PrePrompt", "BeforeSubmitPrompt"), "UserPromptSubmit"),
    **dict.fromkeys(("Start", "Startup", "OnStart", "SessionBegin"), "SessionStart"),
    **dict.fromkeys(("SessionStop", "Exit", "OnExit"), "SessionEnd"),
    **dict.fromkeys(("AgentStop", "SubagentEnd"), "SubagentStop"),
}
MISTAKEN_PROJECT_DIRS = (
    "CLAUDE_PROJECT_ROOT",
    "CLAUDE_PROJECT_PATH",
    "CLAUDE_WORKING_DIR",
    "CLAUDE_WORKSPACE",
)
MISTAKEN_PLUGIN_ROOTS = ("CLAUDE_PLUGIN_DIR", "CLAUDE_PLUGIN_PATH", "CLAUDE_SKILL_ROOT")
# Top-level fields that the input lacks, and the real ones.
MISTAKEN_INPUTS = {
    "file_path": "tool_input.file_path",
    "command": "tool_input.command",
    **dict.fromkeys(("toolInput", "input", "params", "parameters", "arguments", "tool_args"), "tool_input"),
    **dict.fromkeys(("toolName", "tool"), "tool_name"),
    **dict.fromkeys(("tool_output", "tool_result", "toolResponse", "result", "output"), "tool_response"),
    **dict.fromkeys(
        ("user_prompt", "userPrompt", "user_message", "user_input", "message", "content"), "prompt"
    ),
    **dict.fromkeys(("agent_name", "subagent_name", "subagent_type"), "agent_type"),
    **dict.fromkeys(("event", "event_name", "hook_event", "hook_type", "hookEventName"), "hook_event_name"),
    "working_directory": "cwd",
    "transcript": "transcript_path",
}
MISTAKEN_MODES = {
    **dict.fromkeys(("ask", "prompt", "normal"), "default"),
    **dict.fromkeys(("allowEdits", "autoEdit", "autoAccept"), "acceptEdits"),
}
# Keys in a hook's output, and the field that does their job.
MISTAKEN_OUTPUTS = {
    **dict.fromkeys(("context", "contextModification"), "additionalContext"),
    **dict.fromkeys(("message", "warning", "feedback"), "systemMessage"),
    **dict.fromkeys(("modifiedInput", "modifiedToolInput", "tool_input"), "updatedInput"),
}
MISTAKEN_BODY_VARIABLES = {
    "CLAUDE_PLUGIN_DIR": "CLAUDE_PLUGIN_ROOT",
    "CLAUDE_PROJECT_ROOT": "CLAUDE_PROJECT_DIR",
    **dict.fromkeys(("CLAUDE_SKILL_PATH", "CLAUDE_SKILL_ROOT"), "CLAUDE_SKILL_DIR"),
}
# Top-level settings that belong in `permissions`, and their name there.
PERMISSION_KEYS = {
    **{key: key for key in (*RULE_LISTS, "defaultMode", "additionalDirectories")},
    "disableBypassPermissionsMode": "disableBypassPermissionsMode",
    "allowedTools": "allow",
    **dict.fromkeys(("disallowedTools", "deniedTools"), "deny"),
    "permissionMode": "defaultMode",
}
# Other settings that do nothing, with the way out.
DEAD_KEYS = {
    "ignorePatterns": "To keep Claude from files, add rules such as `Read(./.env)` to `permissions.deny`.",
    "mcpServers": "Servers go in `.mcp.json`, at the project's root.",
    "lspServers": "Language servers come only from a plugin's `.lsp.json`.",
    "marketplaces": "Marketplaces go in `extraKnownMarketplaces`, by name.",
    "agents": "Agents go in `.claude/agents/`.",
    **dict.fromkeys(("customInstructions", "systemPrompt"), "Instructions go in CLAUDE.md."),
}
# For each key, what is written in its place. These count only in an object that has that key.
_MISTAKEN_KEYS = {
    "allowed-tools": ("tools",),
    "paths": ("globs",),
    "description": ("desc",),
    "arguments": ("args",),
    "agent": ("subagent", "subagent_type"),
    "tools": ("allowed-tools", "allowedTools"),
    "color": ("colour",),
    "background": ("run_in_background",),
    "url": ("endpoint", "uri", "serverUrl", "httpUrl"),
    "target": ("focus",),
    "pattern": ("regex",),
    "input_match": ("pattern", "match", "input"),
    "path": ("file",),
    "focus": ("target",),
    "criteria": ("rubric", "prompt"),
    "timeout_seconds": ("timeout",),
    "allowed_tools": ("tools",),
    "scaffold_script": ("scaffold",),
    "history_file": ("history",),
    "if": ("condition", "when"),
    "timeout": ("timeoutSec", "timeoutSeconds"),
    "command": ("cmd", "script", "run"),
    "args": ("arguments",),
    "async": ("background",),
    "input": ("arguments", "args"),
    "matcher": ("match", "pattern", "tool", "tools", "toolName"),
    "hooks": ("handlers",),
    "allow": ("allowed", "allowedTools", "allowList"),
    "deny": ("denied", "deniedTools", "disallowedTools", "disallow", "denyList", "block"),
    "defaultMode": ("mode", "permissionMode"),
    "env": ("environment", "envVars"),
    "model": ("defaultModel",),
    "enabledPlugins": ("plugins",),
}


def nearest_key(shape: Shape, key: str) -> str | None:
    """The key of this object that an unknown one stands for."""
    if is_parked(key):
        return None
    mistaken = {wrong: right for wrong, right in MISTAKEN_EVENTS.items() if right in shape.fields}
    mistaken |= {wrong: right for right in shape.fields for wrong in _MISTAKEN_KEYS.get(right, ())}
    found = near_miss(key, [*shape.fields, *mistaken])
    return found if found in shape.fields else mistaken.get(found or "")


def says_to_run(before: str) -> bool:
    """Whether this text, which stands before a path on its line, ends in an interpreter or the verb."""
    runner = r"(?:python3?|(?:ba|z)?sh|node|bun|tsx|ruby|perl|pwsh|source|(?:uv|bun|deno) run)(?: -\S+)* "
    return bool(re.search(rf"""(?:\b{runner}|!`|\bRun )["']?\Z|\b(?i:run|execute):? `\Z""", before))


def says_to_read(before: str) -> bool:
    """Whether this text, which stands before a path on its line, sends Claude to the file."""
    return bool(re.search(r"(?i)\b(?:read|see|load|follow|consult|refer to):? [`*]*\Z", before))


def points_at(text: str, start: int, end: int) -> bool:
    """Whether the path here is for Claude to open: a sentence sends it there, or the path stands by itself.

    One that a sentence only names is as often an example, an output or a file of somebody else's.
    """
    before, after = line_before(text, start), line_after(text, end)
    if re.search(r"(?i)(?:\bnot|\bnever|n't) \w+ [`*]*\Z", before):
        return False
    if re.fullmatch(ENTRY, before) or (re.search(_LABEL, before) and re.match(_NOTHING_MORE, after)):
        return True
    sentence = re.split(_SENTENCE_END, text[max(start - 200, 0) : start])[-1]
    return bool(re.search(_SENDS_TO, sentence) or re.search(_SENDS_TO_IN_CJK, before + after))


def meant_tool(name: str) -> str | None:
    """The tool that a dead name stands for. With none, the name may be newer than skillhone."""
    if successors := tool_name(name).successors:
        return successors[0]
    nearest = near_miss(name, (*TOOL_NAMES, *_FOREIGN_TOOLS))
    return _FOREIGN_TOOLS.get(nearest or "", nearest)
