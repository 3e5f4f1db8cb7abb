"""What the users of a marketplace get: which plugins are on offer, and whether an update reaches them."""

import os
from collections.abc import Iterator, Set
from typing import Any

from skillhone.base.paths import is_inside, relative
from skillhone.base.wording import code, count
from skillhone.claude.disk.components import File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.suites import eval_folder
from skillhone.claude.setup.comparison.change import Change
from skillhone.claude.setup.comparison.effect_changes import effect_changes
from skillhone.claude.setup.comparison.sides import Side
from skillhone.claude.setup.effects import Effect, offer
from skillhone.claude.setup.losses import entry_loss, marketplace_loss

_DECIDING_FIELDS = ("source", "hooks", "mcpServers", "lspServers")
# At a plugin's top, these are for its maintainers. So are hidden names, and files that it does not load.
_FOR_MAINTAINERS = ("docs", "test", "tests")


def offer_changes(old: File | None, new: File | None, top: str) -> Iterator[Change]:
    file = new or old
    assert file
    before, after = _installable(old), _installable(new)
    if new and (loss := marketplace_loss(new.scope.workspace.marketplaces(new.folder)[0])):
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
        yield from changes


def _installable(file: File | None) -> dict[str, dict[str, Any]]:
    if not file or marketplace_loss(marketplace := file.scope.workspace.marketplaces(file.folder)[0]):
        return {}
    return {entry["name"]: entry for entry in marketplace.entries if not entry_loss(marketplace, entry)}


def _offer(file: File | None, entry: dict[str, Any] | None) -> frozenset[Effect]:
    if not file or not entry:
        return frozenset()
    return frozenset(offer(file, file.scope.workspace.marketplaces(file.folder)[0], entry))


def version_change(old: Side, new: Side, changed: Set[str]) -> Iterator[Change]:
    """An installed plugin is updated only when its version differs. Without one, each commit counts."""
    was, now = old.scope, new.scope
    if not isinstance(was, Plugin) or not isinstance(now, Plugin) or was.root != now.root:
        return
    version = _version(now)
    if not version or version != _version(was):
        return
    edited = [path for path in sorted(changed) if _is_shipped(path, old, new) and _differs(path, was, now)]
    if edited:
        first = code(relative(edited[0], now.root))
        what = first if len(edited) == 1 else f"{first} and {count(len(edited) - 1, 'other file')}"
        note = f"{what} changed, but the version is still {version}, so those who installed it get nothing."
        path = now.manifest.path if now.manifest else now.root
        yield Change("version", now.name, path, version, version, note=note)


def _version(plugin: Plugin) -> str | None:
    version = plugin.fields.get("version") or plugin.entry.get("version")
    return version if isinstance(version, str) else None


def _is_shipped(path: str, old: Side, new: Side) -> bool:
    """Whether it can make a difference to the plugin's users."""
    plugin = new.scope
    assert isinstance(plugin, Plugin)
    files = {**old.files, **new.files}
    if path in files:
        return True
    if not is_inside(path, plugin.root) or is_inside(path, eval_folder(plugin)):
        return False
    scripts = (script.path for effect in new.effects for script in effect.scripts)
    if path in scripts or any(
        is_inside(path, file.folder) for file in files.values() if file.kind == "skill"
    ):
        return True
    # A plugin that is the whole repository ships much that it never uses.
    top, inner, _ = relative(path, plugin.root).partition("/")
    is_own_folder = plugin.root != plugin.workspace.root
    return is_own_folder and bool(inner) and top not in _FOR_MAINTAINERS and not top.startswith(".")


def _differs(path: str, old: Plugin, new: Plugin) -> bool:
    """A file may only have been touched."""

    def state(plugin: Plugin) -> object:
        files = plugin.workspace.files
        try:
            return files.read(path).replace("\r\n", "\n"), files.is_executable(path)
        except OSError as error:
            return error.strerror

    return state(old) != state(new)
