"""Where a file holds hooks, and which entries Claude Code rejects."""

from collections.abc import Iterator
from typing import Any

from skillhone.claude.components import File
from skillhone.claude.document import KeyPath
from skillhone.claude.known.hooks import EVENTS, GUARD_EVENTS, HOOKS
from skillhone.claude.schema import Mismatch, mismatches


def blocks(file: File) -> list[tuple[KeyPath, Any]]:
    """Each value that Claude Code reads as a map from events to groups, with its key path."""
    if file.kind == "marketplace":
        entries = file.fields.get("plugins")
        listed = enumerate(entries) if isinstance(entries, list) else ()
        return [block for at, entry in listed for block in _inline(entry, ("plugins", at))]
    if file.kind == "plugin":
        return _inline(file.fields, ())
    ignored = file.kind == "agent" and file.scope.kind == "plugin"
    return [(("hooks",), file.fields["hooks"])] if "hooks" in file.fields and not ignored else []


def _inline(manifest: Any, keys: KeyPath) -> list[tuple[KeyPath, Any]]:
    value = manifest.get("hooks") if isinstance(manifest, dict) else None
    if isinstance(value, list):
        return [((*keys, "hooks", at), item) for at, item in enumerate(value) if isinstance(item, dict)]
    return [((*keys, "hooks"), value)] if isinstance(value, dict) else []


def events(file: File) -> Iterator[tuple[KeyPath, str, Any]]:
    """Each key that stands where an event belongs, known or not, with its value."""
    for keys, block in blocks(file):
        for name, value in block.items() if isinstance(block, dict) else ():
            yield (*keys, name), name, value


def invalid_entries(file: File) -> Iterator[tuple[str, Mismatch]]:
    """What Claude Code rejects under each known event."""
    for keys, name, value in events(file):
        if name in EVENTS and value is not None:
            found = mismatches(HOOKS.fields[name], value, keys)
            yield from ((name, each) for each in found if each.kind != "unknown")


def stray_guards(file: File) -> list[KeyPath]:
    """Where hooks for a guard event stand out of place. Claude Code looks for them at any depth."""
    roots = [((), file.fields)] if file.kind in ("settings", "hooks") else blocks(file)
    proper = {keys for keys, _, _ in events(file)}
    return [keys for root, value in roots for keys in _guard_keys(value, root) if keys not in proper]


def _guard_keys(value: Any, keys: KeyPath) -> Iterator[KeyPath]:
    members: Any = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, member in members:
        if member and isinstance(member, dict | list):
            if key in GUARD_EVENTS:
                yield (*keys, key)
            else:
                yield from _guard_keys(member, (*keys, key))


def lacks_events(file: File, block: Any) -> bool:
    """Whether hooks stand there without an event, so that Claude Code takes them for lost guards."""
    if isinstance(block, dict):
        return bool(block.get("hooks")) and isinstance(block["hooks"], list)
    return isinstance(block, list) and (file.kind == "hooks" or any(isinstance(each, dict) for each in block))


def breaks_guard(file: File) -> bool:
    """Whether the hooks cost the whole settings file, plugin or agent, or a skill's `allowed-tools`."""
    if file.kind not in ("settings", "hooks") and not blocks(file):
        return False
    return (
        any(lacks_events(file, block) for _, block in blocks(file))
        or any(event in GUARD_EVENTS for event, _ in invalid_entries(file))
        or bool(stray_guards(file))
    )
