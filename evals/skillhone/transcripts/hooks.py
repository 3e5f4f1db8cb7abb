"""What a transcript shows of the hooks that ran.

Claude Code records one run in up to three places, and may not record a run that succeeds in silence.
"""

import re
from collections.abc import Mapping

from msgspec import Struct

from skillhone.base.wording import excerpt
from skillhone.transcripts.records import HookRun, Record, as_text

# How Claude Code words a block for the model or the user. The command follows only after exit code 2.
_BLOCK = re.compile(
    r"(?:Error: )?([A-Z]\w+)(?::\S+)? (?:hook error: |hook feedback:\n|operation blocked by hook:\n)"
    r"(?:\[(.*?)\]: )?",
    re.DOTALL,
)
_FAILURES = frozenset({"hook_cancelled", "hook_non_blocking_error", "hook_error_during_execution"})


class Fire(Struct, gc=False):
    blocked: bool = False
    failed: bool = False
    milliseconds: float | None = None


# By the event, the command, and the id of the occasion.
Fires = dict[tuple[str, str, str], Fire]


class HookRow(Struct):
    event: str
    # None where Claude Code does not say which hook it was.
    command: str | None
    fires: int = 0
    blocks: int = 0
    errors: int = 0
    # Of the fires whose time was recorded.
    duration_s: float | None = None


def add_record(fires: Fires, record: Record) -> None:
    """For any record that is not a message."""
    attachment = record.attachment
    if attachment and attachment.hook_event:
        is_block = attachment.type == "hook_blocking_error"
        is_failure = attachment.type in _FAILURES
        run = attachment.blocking_error if isinstance(attachment.blocking_error, HookRun) else attachment
        if run.command or is_block or is_failure:
            fire = _fire(fires, attachment.hook_event, run, attachment.tool_use_id or record.uuid)
            fire.blocked |= is_block
            fire.failed |= is_failure
    elif record.data and record.data.type == "hook_progress":
        _fire(fires, record.data.hook_event, record.data, record.tool_use_id or record.uuid)
    elif record.subtype == "stop_hook_summary":
        for run in record.hook_infos:
            fire = _fire(fires, "Stop", run, record.tool_use_id or record.uuid)
            is_quoted = any(error.startswith(f"[{run.command}]: ") for error in record.hook_errors)
            fire.blocked |= is_quoted and not fire.failed
    elif record.subtype == "informational":
        add_block(fires, as_text(record.content), record.uuid)


def add_block(fires: Fires, text: str, occasion: str) -> None:
    """If the text says that a hook blocked a tool call or a prompt."""
    if found := _BLOCK.match(text):
        _fire(fires, found[1], HookRun(command=found[2] or ""), occasion).blocked = True


def add_subagent_feedback(fires: Fires, text: str, occasion: str) -> None:
    """A subagent's file has no summary of its stop hooks, only their feedback."""
    found = _BLOCK.match(text)
    if found and found[1].endswith("Stop") and found[2]:
        _fire(fires, "SubagentStop", HookRun(command=found[2]), occasion).blocked = True


def _fire(fires: Fires, event: str, run: HookRun, occasion: str) -> Fire:
    fire = fires.setdefault((event, run.command, occasion), Fire())
    if run.duration_ms is not None:
        fire.milliseconds = run.duration_ms
    return fire


def hook_rows(fires: Mapping[tuple[str, str, str], Fire]) -> list[HookRow]:
    """The slowest first."""
    rows: dict[tuple[str, str], HookRow] = {}
    for (event, command, _), fire in fires.items():
        if command == "callback":  # One of Claude Code's own.
            continue
        if (event, command) not in rows:
            rows[event, command] = HookRow(event, excerpt(command) or None)
        row = rows[event, command]
        row.fires += 1
        row.blocks += fire.blocked
        row.errors += fire.failed
        if fire.milliseconds is not None:
            row.duration_s = round((row.duration_s or 0) + fire.milliseconds / 1000, 3)
    return sorted(rows.values(), key=lambda row: (-(row.duration_s or 0), -row.fires))
