"""Where a file holds hooks, and which entries Claude Code rejects."""

from collections.abc import Iterator
from typing import Any

from skillhone.base.memo import remembered
from skillhone.claude.disk.components import Component, File
from skillhone.claude.known.hooks import EVENTS, GUARD_EVENTS, HOOKS
from skillhone.syntax.document import KeyPath
from skillhone.syntax.schema import Mismatch, as_dict, as_list, invalid


def blocks(file: File) -> list[tuple[KeyPath, Any]]:
    """Each value that Claude Code reads as a map from events to groups, with its key path."""
    if file.kind == "marketplace":
        listed = enumerate(as_list(file.fields.get("plugins")))
        return [block for at, entry in listed for block in _inline(entry, ("plugins", at))]
    if file.kind == "plugin":
        return _inline(file.fields, ())
    is_read = "hooks" in file.fields and not _ignores_hooks(file)
    return [(("hooks",), file.fields["hooks"])] if is_read else []


def _ignores_hooks(file: File) -> bool:
    return file.kind == "agent" and file.scope.kind == "plugin"


def _inline(manifest: Any, keys: KeyPath) -> list[tuple[KeyPath, Any]]:
    value = as_dict(manifest).get("hooks")
    if isinstance(value, list):
        return [((*keys, "hooks", at), item) for at, item in enumerate(value) if isinstance(item, dict)]
    return [((*keys, "hooks"), value)] if isinstance(value, dict) else []


def events(file: File) -> Iterator[tuple[KeyPath, str, Any]]:
    """Each key that stands where an event belongs, known or not, with its value."""
    for keys, block in blocks(file):
        for name, value in as_dict(block).items():
            yield (*keys, name), name, value


def invalid_entries(file: File) -> Iterator[tuple[str, Mismatch]]:
    """What Claude Code rejects under each known event."""
    for keys, name, value in events(file):
        if name in EVENTS and value is not None:
            yield from ((name, mismatch) for mismatch in invalid(HOOKS.fields[name], value, keys))


def is_valid(event: str, groups: Any) -> bool:
    return not invalid(HOOKS.fields[event], groups)


def stray_guards(file: File) -> list[KeyPath]:
    """Where hooks for a guard event stand out of place. Claude Code looks for them at any depth."""
    roots = blocks(file)
    if file.kind in ("settings", "hooks"):
        roots = [((), file.document.data)]
    elif isinstance(file, Component) and not _ignores_hooks(file):
        roots.append(((), {event: file.fields.get(event) for event in GUARD_EVENTS}))
    found = [keys for root, value in roots for keys in _guard_keys(value, root)]
    proper = {keys for keys, _, _ in events(file)}
    return [keys for keys in found if keys not in proper]


def _guard_keys(value: Any, keys: KeyPath) -> Iterator[KeyPath]:
    members = value.items() if isinstance(value, dict) else enumerate(as_list(value))
    for key, member in members:
        if member and isinstance(member, dict | list):
            if key in GUARD_EVENTS:
                yield (*keys, key)
            else:
                yield from _guard_keys(member, (*keys, key))


def is_group(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("hooks"), list) and bool(value["hooks"])


def is_fatal_block(file: File, block: Any) -> bool:
    """Whether the block is so misshapen that Claude Code treats it as a broken guard."""
    if isinstance(block, dict):
        return is_group(block) or any(is_group(block[key]) for key in block if key not in EVENTS)
    if file.kind == "settings":
        return any(isinstance(item, dict) for item in as_list(block))
    return block not in (None, "", False)


@remembered
def breaks_guard(file: File) -> bool:
    """Whether the hooks cost the whole settings file, plugin or agent, or a skill's `allowed-tools`."""
    if file.kind == "hooks" and file.document.bom:
        return False
    data = file.document.data
    return (
        any(is_fatal_block(file, block) for _, block in blocks(file))
        or any(event in GUARD_EVENTS for event, _ in invalid_entries(file))
        or bool(stray_guards(file))
        or (file.kind == "hooks" and isinstance(data, list) and any(map(is_group, data)))
    )
