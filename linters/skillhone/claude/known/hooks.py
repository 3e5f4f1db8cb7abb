"""Hook events, handlers, and what a hook's command is given."""

from typing import NamedTuple

from skillhone.syntax.schema import Shape

HANDLER_TYPES = ("command", "http", "mcp_tool", "prompt", "agent")
_NO_MODEL = ("command", "http", "mcp_tool")


class Event(NamedTuple):
    doc: str
    # What the matcher is compared with. Empty when the matcher is ignored.
    subject: str = ""
    values: tuple[str, ...] = ()  # The subject's values, where they are a fixed set.
    types: tuple[str, ...] = _NO_MODEL  # The handler types that run.


TOOL, AGENT, COMMAND = "tool name", "agent type", "command name"
_ALL = HANDLER_TYPES
_TRIGGERS = ("manual", "auto")

EVENTS = {
    "PreToolUse": Event("Before a tool call. Can block it.", TOOL, types=_ALL),
    "PostToolUse": Event("After a tool call succeeds.", TOOL, types=_ALL),
    "PostToolUseFailure": Event("After a tool call fails.", TOOL, types=_ALL),
    "PostToolBatch": Event("After a batch of tool calls, before the next request.", types=_ALL),
    "PermissionRequest": Event("When a tool call needs approval. Can answer.", TOOL, types=_ALL[:-1]),
    "PermissionDenied": Event("When auto mode refuses a tool call.", TOOL, types=_ALL),
    "PreSkillShellCommand": Event("Before a `!` command in a skill's body. Can block it.", TOOL),
    "UserPromptSubmit": Event("When the user sends a prompt. Can block it or add context.", types=_ALL),
    "UserPromptExpansion": Event("When a typed command expands into a prompt.", COMMAND, types=_ALL),
    "Stop": Event("When Claude finishes its turn. Can make it go on.", types=_ALL),
    "StopFailure": Event("When an API error ends the turn.", "kind of error"),
    "Interrupt": Event("When the user interrupts the turn.", "reason"),
    "SubagentStart": Event("When a subagent starts.", AGENT),
    "SubagentStop": Event("When a subagent finishes. Can make it go on.", AGENT, types=_ALL),
    "SessionStart": Event(
        "When a session starts or resumes. Its output becomes context.",
        "way the session started",
        ("startup", "resume", "clear", "compact", "fork"),
        ("command", "mcp_tool"),
    ),
    "Setup": Event("On `--init` or `--maintenance`.", "trigger", ("init", "maintenance"), ("command",)),
    "SessionEnd": Event(
        "When the session ends.",
        "reason the session ended",
        ("clear", "resume", "logout", "prompt_input_exit", "bypass_permissions_disabled", "other"),
    ),
    "PreCompact": Event("Before the conversation is compacted.", "trigger", _TRIGGERS),
    "PostCompact": Event("After the conversation is compacted.", "trigger", _TRIGGERS),
    "PreModelSwitch": Event("Before the model changes.", "model"),
    "PostModelSwitch": Event("After the model changes.", "model"),
    "Notification": Event("When Claude Code notifies the user.", "kind of notification"),
    "MessageDisplay": Event("When a reply is shown."),
    "InstructionsLoaded": Event("When a CLAUDE.md or a rules file is loaded.", "reason for loading"),
    "ConfigChange": Event("When a settings file or a skill changes during a session.", "source"),
    "CwdChanged": Event("When the working directory changes."),
    "DirectoryAdded": Event("When a working directory is added.", "source"),
    "FileChanged": Event("When a watched file changes. The matcher names the files.", "file name"),
    "TaskCreated": Event("When a task is created. Can refuse it.", types=_ALL),
    "TaskCompleted": Event("When a task is marked as done. Can refuse that.", types=_ALL),
    "TeammateIdle": Event("When a teammate is about to go idle.", types=_ALL),
    "Elicitation": Event("When an MCP server asks the user for input.", "MCP server name"),
    "ElicitationResult": Event("After the user answers an MCP server.", "MCP server name"),
    "WorktreeCreate": Event("Creates a worktree, in place of git."),
    "WorktreeRemove": Event("When a worktree is removed."),
}

# One invalid entry under these makes Claude Code drop what holds it, rather than run unguarded.
GUARD_EVENTS = ("PreToolUse", "PermissionRequest", "PreSkillShellCommand")

_STRINGS = Shape("list", items=Shape("string"))
_FILLED = Shape("string", pattern="(?s).+", expects="some text")
_ON_FAILURE = Shape("string", "`block` makes a failing hook block the action.", values=("continue", "block"))
_PROMPT = Shape("string", "What the model is asked. `$ARGUMENTS` stands for the hook's input.")
_MODEL = Shape("string", "The model that answers. A fast one by default.", names="model")

HANDLER = Shape(
    "object",
    fields={
        "type": Shape("string", "What the hook does.", values=HANDLER_TYPES),
        "if": Shape(
            "string", "One permission rule, such as `Bash(git *)`. Tool events only.", names="permission"
        ),
        "timeout": Shape("number", "Seconds until the hook is cancelled.", above=0),
        "statusMessage": Shape("string", "Shown beside the spinner while the hook runs."),
        "once": Shape("boolean", "Runs the hook once a session. Works in skills only."),
    },
    required=("type",),
    tag="type",
    variants={
        "command": Shape(
            doc="Runs a program, with the event as JSON on stdin.",
            fields={
                "command": Shape(
                    "string", "A command line for `/bin/sh`; with `args`, just the program.", names="command"
                ),
                "args": _STRINGS._replace(doc="Arguments. With this key, no shell is involved."),
                "async": Shape("boolean", "Runs in the background, and so cannot block."),
                "asyncRewake": Shape("boolean", "Runs in the background, and wakes Claude on exit 2."),
                "rewakeMessage": _FILLED._replace(doc="What Claude is told when `asyncRewake` wakes it."),
                "rewakeSummary": _FILLED._replace(
                    doc="What the user is shown when `asyncRewake` wakes Claude."
                ),
                "shell": Shape(
                    "string",
                    "The kind of shell. `bash` still means `/bin/sh`.",
                    values=("bash", "powershell"),
                ),
                "onFailure": _ON_FAILURE,
            },
            required=("command",),
        ),
        "http": Shape(
            doc="Posts the event as JSON.",
            fields={
                "url": Shape(
                    "string",
                    "Where to post. Variables are not expanded.",
                    pattern=r"(?s)\s*[A-Za-z][A-Za-z0-9+.-]*:(?!//[^/]*:\$).+",
                    expects="a full URL, written out without variables",
                ),
                "headers": Shape(
                    "object", "Request headers. `$NAME` needs `allowedEnvVars`.", items=Shape("string")
                ),
                "allowedEnvVars": _STRINGS._replace(doc="The variables that `headers` may use."),
                "onFailure": _ON_FAILURE,
            },
            required=("url",),
        ),
        "mcp_tool": Shape(
            doc="Calls a tool of a connected MCP server.",
            fields={
                "server": Shape("string", "The server. A plugin's own is `plugin:<plugin>:<server>`."),
                "tool": Shape("string", "The tool's name on that server."),
                "input": Shape(
                    "object", "The arguments. `${tool_input.file_path}` and the like are filled in."
                ),
            },
            required=("server", "tool"),
        ),
        "prompt": Shape(
            doc="Asks a model to decide.",
            fields={
                "prompt": _PROMPT,
                "model": _MODEL,
                "continueOnBlock": Shape("boolean", "Gives Claude the reason for a refusal, and goes on."),
            },
            required=("prompt",),
        ),
        "agent": Shape(
            doc="Asks a subagent, which can use tools, to decide.",
            fields={"prompt": _PROMPT, "model": _MODEL},
            required=("prompt",),
        ),
    },
)

GROUP = Shape(
    "object",
    fields={
        "matcher": Shape(
            "string",
            "Names such as `Edit|Write`, or a JavaScript regular expression. Empty or `*` matches all.",
            names="matcher",
        ),
        "hooks": Shape("list", "The handlers, which run in parallel.", items=HANDLER),
    },
    required=("hooks",),
)

HOOKS = Shape(
    "object",
    "Commands, requests and prompts to run at events, by event name.",
    fields={name: Shape("list", event.doc, items=GROUP) for name, event in EVENTS.items()},
)

HOOKS_FILE = Shape(
    "object",
    fields={
        "$schema": Shape("any", "A JSON schema, for editors."),
        "description": Shape("string", "What these hooks are for."),
        "hooks": HOOKS,
        "modules": Shape("any", "Recognised by Claude Code, and undocumented."),
    },
)

# Handler keys that look as if they worked, with what happens instead.
DEAD_HANDLER_KEYS = {
    "enabled": "the hook runs whatever it says. Remove the handler to turn it off",
    "disabled": "the hook runs whatever it says. Remove the handler to turn it off",
    "env": "the command does not get these variables. Set them in the command, as in `NAME=value program`",
    "cwd": "the command runs in the current directory. Start it with `cd`",
    "timeoutMs": "the default timeout applies. Set `timeout`, in seconds",
}

# Placeholders for folders. They are also exported to the command.
PATH_VARIABLES = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")

# Variables that are never set, and the field of the JSON on stdin that holds the value.
UNSET_VARIABLES = {
    **dict.fromkeys(
        ("CLAUDE_FILE_PATH", "CLAUDE_FILE_PATHS", "CLAUDE_FILE", "CLAUDE_TOOL_FILE_PATH"),
        "tool_input.file_path",
    ),
    **dict.fromkeys(("CLAUDE_TOOL_INPUT_FILE_PATH", "TOOL_INPUT_FILE_PATH"), "tool_input.file_path"),
    **dict.fromkeys(
        ("CLAUDE_COMMAND", "CLAUDE_BASH_COMMAND", "CLAUDE_TOOL_COMMAND", "CLAUDE_TOOL_INPUT_COMMAND"),
        "tool_input.command",
    ),
    **dict.fromkeys(("CLAUDE_TOOL_INPUT", "TOOL_INPUT", "CLAUDE_TOOL_ARGS"), "tool_input"),
    **dict.fromkeys(("CLAUDE_TOOL_NAME", "TOOL_NAME"), "tool_name"),
    **dict.fromkeys(
        ("CLAUDE_TOOL_OUTPUT", "CLAUDE_TOOL_RESULT", "TOOL_OUTPUT", "TOOL_RESULT"), "tool_response"
    ),
    **dict.fromkeys(("CLAUDE_USER_PROMPT", "CLAUDE_PROMPT"), "prompt"),
    **dict.fromkeys(("CLAUDE_SUBAGENT_TYPE", "CLAUDE_AGENT_TYPE"), "agent_type"),
    **dict.fromkeys(("CLAUDE_NOTIFICATION", "CLAUDE_MESSAGE"), "message"),
    **dict.fromkeys(("CLAUDE_HOOK_INPUT", "STDIN_JSON"), ""),
    "CLAUDE_SESSION_ID": "session_id",
    "CLAUDE_TRANSCRIPT_PATH": "transcript_path",
    **dict.fromkeys(("CLAUDE_HOOK_EVENT", "CLAUDE_HOOK_EVENT_NAME", "CLAUDE_HOOK_TYPE"), "hook_event_name"),
}
# Likewise, in the command itself. In a script they may come from whatever starts it.
UNSET_IN_COMMAND = {
    **dict.fromkeys(("FILE_PATH", "FILEPATH", "FILE"), "tool_input.file_path"),
    **dict.fromkeys(("USER_PROMPT", "PROMPT"), "prompt"),
    "SESSION_ID": "session_id",
    "TRANSCRIPT_PATH": "transcript_path",
}
UNSET_PREFIXES = ("CLAUDE_TOOL_", "TOOL_INPUT_")
SOMETIMES_SET = ("CLAUDE_CODE_REMOTE", "CLAUDE_CONFIG_DIR", "CLAUDE_ENV_FILE")
ENV_FILE_EVENTS = ("SessionStart", "Setup", "CwdChanged", "FileChanged")

# The top-level fields of the JSON on stdin that any event may have.
COMMON_INPUT = (
    *("session_id", "transcript_path", "cwd", "hook_event_name", "permission_mode", "prompt_id"),
    *("effort", "model", "context_window", "agent_id", "agent_type"),
)
# The fields of `tool_input`, for the tools that hooks mostly watch.
TOOL_INPUTS = {
    "Bash": ("command", "description", "timeout", "run_in_background", "dangerouslyDisableSandbox"),
    "Edit": ("file_path", "old_string", "new_string", "replace_all"),
    "Write": ("file_path", "content"),
    "Read": ("file_path", "offset", "limit", "pages", "allow_large"),
    "NotebookEdit": ("notebook_path", "cell_id", "new_source", "cell_type", "edit_mode"),
    "WebFetch": ("url", "prompt"),
    "WebSearch": ("query", "allowed_domains", "blocked_domains"),
    "Skill": ("skill", "args"),
}
