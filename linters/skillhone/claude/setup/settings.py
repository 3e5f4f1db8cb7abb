"""Whether Claude Code applies a settings file. One bad value makes it skip the whole file."""

from typing import Any

from skillhone.claude.disk import hooks
from skillhone.claude.disk.components import File
from skillhone.claude.known.settings import SETTINGS, TOLERATED
from skillhone.syntax.schema import Mismatch, mismatches


def settings_mismatches(file: File) -> list[Mismatch]:
    """Where the file departs from the schema. Hooks have rules of their own."""
    data = file.document.data
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if key != "hooks"}
    return [] if file.document.fault else list(mismatches(SETTINGS, data))


def is_fatal(mismatch: Mismatch) -> bool:
    return mismatch.kind != "unknown" and not (mismatch.keys and mismatch.keys[0] in TOLERATED)


def is_skipped(file: File) -> bool:
    fatal = any(map(is_fatal, settings_mismatches(file)))
    fault = file.document.fault
    # An empty file counts as `{}`.
    unparsed = fault is not None and (fault.cause != "syntax" or bool(file.document.text.strip()))
    return fatal or unparsed or hooks.breaks_guard(file)


def skip_consequence(file: File) -> str:
    """A sentence that says what is lost with the file."""
    data = file.document.data or file.document.salvaged
    permissions, events = _member(data, "permissions"), _member(data, "hooks")
    groups = (
        [group for value in events.values() for group in _items(value)] if isinstance(events, dict) else []
    )
    counts = {
        "deny rule": len(_items(_member(permissions, "deny"))),
        "ask rule": len(_items(_member(permissions, "ask"))),
        "hook": sum(len(_items(_member(group, "hooks"))) for group in groups),
        "allow rule": len(_items(_member(permissions, "allow"))),
    }
    # The two that matter most.
    lost = [(number, noun) for noun, number in counts.items() if number][:2]
    if not lost:
        return "Claude Code skips this whole file, so none of its settings apply."
    what = " and ".join(f"{number} {noun}{'s' * (number > 1)}" for number, noun in lost)
    verb = "stops" if sum(number for number, _ in lost) == 1 else "stop"
    return f"Claude Code skips this whole file, so its {what} {verb} applying."


def _member(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
