"""What the users of a marketplace get: which plugins are on offer, and whether an update reaches them."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from skillhone.base.wording import count
from skillhone.claude.disk.components import File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.setup.comparison.change import Change
from skillhone.claude.setup.comparison.effect_changes import effect_changes
from skillhone.claude.setup.comparison.sides import Side
from skillhone.claude.setup.effects import Effect, offer
from skillhone.claude.setup.losses import entry_loss, marketplace_loss

_DECIDING_FIELDS = ("source", "hooks", "mcpServers", "lspServers")


def offer_changes(old: File | None, new: File | None, top: str) -> Iterator[Change]:
    file = new or old
    assert file
    before, after = _installable(old), _installable(new)
    if new and (loss := marketplace_loss(new.marketplace)):
        if before or not old:
            note = f"Nobody can add it: {loss.cause}."
            yield Change("marketplace", os.path.basename(file.path), file.path, "", None, note=note)
        return
    for name in sorted({*before, *after}):
        was, now = before.get(name), after.get(name)
        if was and now and all(was.get(key) == now.get(key) for key in _DECIDING_FIELDS):
            continue
        changes = list(effect_changes(_offer(old, was), _offer(new, now), top))
        if not changes and not (was and now):
            changes = [Change("offer", name, file.path, "" if was else None, "" if now else None)]
        is_local = isinstance((now or {}).get("source"), str)
        if now and (not is_local or now.keys() & _DECIDING_FIELDS[1:]):
            note = (
                "Its entry has hooks or servers." if is_local else "What it holds cannot be seen from here."
            )
            changes = [change._replace(note=note) for change in changes]
        yield from changes


def _installable(file: File | None) -> dict[str, dict[str, Any]]:
    if not file or marketplace_loss(marketplace := file.marketplace):
        return {}
    return {entry["name"]: entry for entry in marketplace.entries if not entry_loss(marketplace, entry)}


def _offer(file: File | None, entry: dict[str, Any] | None) -> frozenset[Effect]:
    if not file or not entry:
        return frozenset()
    return frozenset(offer(file, file.marketplace, entry))


def version_change(old: Side, new: Side, edited: Sequence[str]) -> Iterator[Change]:
    """An installed plugin is updated only when its version differs. Without one, each commit counts."""
    was, now = old.scope, new.scope
    if not isinstance(was, Plugin) or not isinstance(now, Plugin) or was.root != now.root:
        return
    version = _version(now)
    if not version or version != _version(was):
        return
    if edited:
        note = f"{count(len(edited), 'file')} changed, and those who installed {version} will not get that."
        path = now.manifest.path if now.manifest else now.root
        yield Change("version", now.name, path, version, version, note=note)


def _version(plugin: Plugin) -> str | None:
    version = plugin.fields.get("version") or plugin.entry.get("version")
    return version if isinstance(version, str) else None
