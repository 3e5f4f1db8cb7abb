"""What Claude Code reads in a hook's exit status and output, for each event."""

from typing import NamedTuple

from skillhone.syntax.schema import Shape

_TEXT, _FLAG, _OBJECT = Shape("string"), Shape("boolean"), Shape("object")
_PATHS = Shape("list", items=_TEXT)

# The fields that may stand at the top level on any event. One wrong value voids the whole output.
OUTPUT = Shape(
    "object",
    fields={
        "continue": _FLAG,
        "stopReason": _TEXT,
        "suppressOutput": _FLAG,
        "systemMessage": _TEXT,
        "terminalSequence": _TEXT,
        "decision": Shape("string", values=("approve", "block")),
        "reason": _TEXT,
        "async": _FLAG,
        "asyncTimeout": Shape("number"),
        "hookSpecificOutput": _OBJECT,
    },
)


class Protocol(NamedTuple):
    # What exit 2 and `"decision": "block"` do, in words for a message. Empty where they do nothing.
    block: str = ""
    # The fields of `hookSpecificOutput`. None where the event takes no such object.
    fields: dict[str, Shape] | None = None
    required: tuple[str, ...] = ()
    prevents: bool = True  # False where the action is over, and a block only gives Claude its reason.
    reads_text: bool = False  # Plain stdout is given to the model.
    can_stop: bool = False  # `"continue": false` ends the turn.
    shows_message: bool = True  # `systemMessage` is shown to the user.


_CONTEXT = {"additionalContext": _TEXT}
_PERMISSION = {
    "permissionDecision": Shape("string", values=("allow", "deny", "ask", "defer")),
    "permissionDecisionReason": _TEXT,
    "updatedInput": _OBJECT,
}
_BEHAVIOR = Shape(
    "object",
    fields={
        "behavior": Shape("string", values=("allow", "deny")),
        "updatedInput": _OBJECT,
        "updatedPermissions": Shape("list"),
        "message": _TEXT,
        "interrupt": _FLAG,
    },
    required=("behavior",),
)
_PROMPT = _CONTEXT | {"suppressOriginalPrompt": _FLAG}
_ANSWER = {"action": Shape("string", values=("accept", "decline", "cancel")), "content": _OBJECT}
_FEEDBACK = "Claude is told of an error after every matching call"
_DISCARDED = Protocol(shows_message=False)

PROTOCOLS = {
    "PreToolUse": Protocol("every matching tool call is blocked", _PERMISSION | _CONTEXT, can_stop=True),
    "PostToolUse": Protocol(
        _FEEDBACK,
        _CONTEXT
        | {"updatedToolOutput": Shape(), "updatedMCPToolOutput": Shape(), "classifierContext": _TEXT},
        prevents=False,
        can_stop=True,
    ),
    "PostToolUseFailure": Protocol(_FEEDBACK, _CONTEXT, prevents=False),
    "PostToolBatch": Protocol("the turn ends after its first tool calls", _CONTEXT, can_stop=True),
    "PermissionRequest": Protocol("", {"decision": _BEHAVIOR}, required=("decision",)),
    "PermissionDenied": Protocol("", {"retry": _FLAG}),
    "PreSkillShellCommand": Protocol("every matching command is blocked", _PERMISSION),
    "UserPromptSubmit": Protocol(
        "every prompt is blocked", _PROMPT | {"sessionTitle": _TEXT}, reads_text=True, can_stop=True
    ),
    "UserPromptExpansion": Protocol(
        "every matching command is blocked", _PROMPT, reads_text=True, can_stop=True
    ),
    "Stop": Protocol("Claude is sent back to work each time that it stops", _CONTEXT, can_stop=True),
    "StopFailure": _DISCARDED,
    "Interrupt": Protocol(),
    "SubagentStart": Protocol("", _CONTEXT),
    "SubagentStop": Protocol(
        "the subagent is sent back to work each time that it stops", _CONTEXT, can_stop=True
    ),
    "SessionStart": Protocol(
        "",
        _CONTEXT
        | {"initialUserMessage": _TEXT, "sessionTitle": _TEXT, "watchPaths": _PATHS, "reloadSkills": _FLAG},
        reads_text=True,
    ),
    "Setup": Protocol("", _CONTEXT),
    "SessionEnd": _DISCARDED,
    "PreCompact": Protocol("the conversation is never compacted", reads_text=True, shows_message=False),
    "PostCompact": Protocol(reads_text=True, shows_message=False),
    "PreModelSwitch": Protocol(
        "the model cannot be changed",
        {
            "permissionDecision": Shape("string", values=("allow", "deny", "ask")),
            "permissionDecisionReason": _TEXT,
        },
    ),
    "PostModelSwitch": Protocol("", _CONTEXT),
    "Notification": Protocol("", _CONTEXT, shows_message=False),
    "MessageDisplay": Protocol("", {"displayContent": _TEXT}, shows_message=False),
    "InstructionsLoaded": _DISCARDED,
    "ConfigChange": Protocol("no change of settings takes effect", shows_message=False),
    "CwdChanged": Protocol("", {"watchPaths": _PATHS}),
    "DirectoryAdded": Protocol(),
    "FileChanged": Protocol("", {"watchPaths": _PATHS}),
    "TaskCreated": Protocol("no task can be created"),
    "TaskCompleted": Protocol("no task can be completed", can_stop=True),
    "TeammateIdle": Protocol("the teammate never goes idle", can_stop=True),
    "Elicitation": Protocol("every request for input is declined", _ANSWER, shows_message=False),
    "ElicitationResult": Protocol("every answer is declined", _ANSWER, shows_message=False),
    "WorktreeCreate": Protocol(
        "no worktree can be created", {"worktreePath": _TEXT}, ("worktreePath",), shows_message=False
    ),
    "WorktreeRemove": _DISCARDED,
}
