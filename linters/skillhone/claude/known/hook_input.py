"""What a hook is given on stdin for each event, with likely values, and how long it may take."""

from typing import Any, NamedTuple


class Input(NamedTuple):
    fields: dict[str, Any]
    subject: str = ""  # The field that a matcher is compared with.


# A text that starts with `./` is a path in the project.
_CALL = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": "toolu_01A09q90qw90lq917835lq9"}
_STOP = {"stop_hook_active": False, "last_assistant_message": "Done.", "background_tasks": []}
_AGENT = {"agent_id": "a4d2c8f1e0b3a297", "agent_type": "general-purpose"}
_TASK = {"task_id": "1", "task_subject": "Add a test", "task_description": "Cover the new option."}
_MODELS = {"from_model": "claude-opus-5-6", "to_model": "claude-sonnet-5"}
_FORM = {"mcp_server_name": "tracker", "mode": "form"}

INPUTS = {
    "PreToolUse": Input(_CALL, "tool_name"),
    "PostToolUse": Input(_CALL | {"tool_response": {}, "duration_ms": 40}, "tool_name"),
    "PostToolUseFailure": Input(
        _CALL | {"error": "Exit code 1\nNo such file or directory", "is_interrupt": False, "duration_ms": 40},
        "tool_name",
    ),
    "PostToolBatch": Input({"tool_calls": [_CALL | {"tool_response": "README.md"}]}),
    "PermissionRequest": Input(
        {"tool_name": "Bash", "tool_input": {"command": "make"}, "permission_suggestions": []}, "tool_name"
    ),
    "PermissionDenied": Input(_CALL | {"reason": "Blocked by classifier"}, "tool_name"),
    "PreSkillShellCommand": Input(
        _CALL | {"command_name": "report", "command_source": "projectSettings", "invoked_by": "user"},
        "tool_name",
    ),
    "UserPromptSubmit": Input({"prompt": "Add a test for the new option."}),
    "UserPromptExpansion": Input(
        {"expansion_type": "slash_command", "command_name": "report", "command_args": ""}
        | {"command_source": "projectSettings", "prompt": "/report"},
        "command_name",
    ),
    "Stop": Input(_STOP | {"session_crons": []}),
    "StopFailure": Input({"error": "rate_limit", "last_assistant_message": "API Error: 429"}, "error"),
    "Interrupt": Input({"reason": "user"}, "reason"),
    "SubagentStart": Input(_AGENT, "agent_type"),
    "SubagentStop": Input(_AGENT | _STOP | {"session_crons": [], "agent_transcript_path": ""}, "agent_type"),
    "SessionStart": Input({"source": "startup"}, "source"),
    "Setup": Input({"trigger": "init"}, "trigger"),
    "SessionEnd": Input({"reason": "other"}, "reason"),
    "PreCompact": Input({"trigger": "manual", "custom_instructions": None}, "trigger"),
    "PostCompact": Input({"trigger": "manual", "compact_summary": "A test was added."}, "trigger"),
    "PreModelSwitch": Input(_MODELS, "to_model"),
    "PostModelSwitch": Input(_MODELS, "to_model"),
    "Notification": Input(
        {"message": "Claude needs your permission", "title": "Claude Code"}
        | {"notification_type": "permission_prompt"},
        "notification_type",
    ),
    "MessageDisplay": Input({"turn_id": "1", "message_id": "1", "index": 0, "final": True, "delta": "Done."}),
    "InstructionsLoaded": Input(
        {"file_path": "./CLAUDE.md", "memory_type": "Project", "load_reason": "session_start"}, "load_reason"
    ),
    "ConfigChange": Input({"source": "project_settings", "file_path": "./.claude/settings.json"}, "source"),
    "CwdChanged": Input({"old_cwd": "./", "new_cwd": "./src"}),
    "DirectoryAdded": Input({"directory": "./../other", "source": "slash_command"}, "source"),
    "FileChanged": Input({"file_path": "./.envrc", "event": "change"}, "file_path"),
    "TaskCreated": Input(_TASK),
    "TaskCompleted": Input(_TASK),
    "TeammateIdle": Input({"teammate_name": "researcher", "team_name": "team"}),
    "Elicitation": Input(_FORM | {"message": "Which project?", "requested_schema": {}}, "mcp_server_name"),
    "ElicitationResult": Input(_FORM | {"action": "accept", "content": {}}, "mcp_server_name"),
    "WorktreeCreate": Input({"name": "topic"}),
    "WorktreeRemove": Input({"worktree_path": "./.claude/worktrees/topic"}),
}

# On the others, the input may have more fields than those above.
FULLY_KNOWN = (
    "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionRequest",
    "PermissionDenied", "UserPromptSubmit", "UserPromptExpansion", "Stop", "SubagentStart", "SubagentStop",
    "SessionStart", "SessionEnd", "PreCompact", "PostCompact", "Notification",
)  # fmt: skip

# Which events lack or gain the fields that are no event's own.
BEFORE_A_PROMPT = ("SessionStart", "Setup", "InstructionsLoaded")
WITHOUT_MODE = (
    *BEFORE_A_PROMPT,
    "SessionEnd",
    "SubagentStart",
    "MessageDisplay",
    "PreCompact",
    "PostCompact",
)
WITH_MODEL = (
    "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionRequest",
    "PreSkillShellCommand", "Stop", "SubagentStop",
)  # fmt: skip
MODEL_FIELDS = {
    "effort": {"level": "medium"},
    "model": "claude-opus-5-6",
    "context_window": {"context_window_size": 1_000_000},
}

# The other fields that a call must have, for one that is given by its main field alone.
CALL_FILLERS: dict[str, dict[str, Any]] = {
    "Write": {"content": ""},
    "Edit": {"old_string": "old", "new_string": "new", "replace_all": False},
    "NotebookEdit": {"new_source": ""},
    "WebFetch": {"prompt": "Sum up this page."},
    "Agent": {"description": "Look around", "prompt": "Look around."},
    **dict.fromkeys(("Glob", "Grep"), {"pattern": "*"}),  # noqa: RUF024
}
BASH_RESPONSE = {
    "stdout": "",
    "stderr": "",
    "interrupted": False,
    "isImage": False,
    "noOutputExpected": False,
}

# In seconds, for a command hook without a `timeout`.
DEFAULT_TIMEOUT = 600.0
SHORTER_TIMEOUTS = {"UserPromptSubmit": 30.0, "MessageDisplay": 10.0, "SessionEnd": 1.5}
