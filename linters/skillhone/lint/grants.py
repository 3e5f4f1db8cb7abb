"""What a new text for one file would start running or allow. A fix that does either is never safe."""

import copy
import json
from collections.abc import Iterable
from typing import TypeVar

from skillhone.base.memo import remembered, reset
from skillhone.base.paths import ancestors
from skillhone.base.wording import code, joined
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.files import parse
from skillhone.claude.disk.hooks import breaks_guard
from skillhone.claude.disk.plugins import CATALOG, Marketplace, Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known.settings import RULE_LISTS
from skillhone.claude.known.tools import READING_TOOLS
from skillhone.claude.setup.effects import Effect, effects, offer
from skillhone.claude.setup.loading import name_of
from skillhone.claude.setup.losses import marketplace_loss, scope_loss
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.widening import Widening, widenings
from skillhone.lint.dead_rules import why_dead

Subject = TypeVar("Subject", bound=File)

# In the order in which a title names them: what runs, then what is allowed.
_NOUNS = {
    "guard": "the {} hook",
    "hook": "the {} hook",
    "command": "the command {}",
    "server": "the server {}",
    "setting": "the setting {}",
    "allow": "the allow rule {}",
    "deny": "the deny rule {}",
    "ask": "the ask rule {}",
    "allowed-tools": "the approval of {}",
    "tool": "the agent's use of {}",
    "skill": "Claude's own use of {}",
    "plugin": "the offer of the plugin {}",
}


def widened_by(file: File, text: str) -> list[Widening]:
    file = _outside_catalog(file)
    if isinstance(file, Component):
        return _in_component(file, text)
    # A hooks file reaches the other files only by a broken guard, which unloads its plugin.
    if file.kind == "hooks" and breaks_guard(file) == breaks_guard(edited := _with_text(file, text)):
        return widenings(_working(Setup.of(file), [file]), _working(Setup.of(file), [edited]))
    changed = file.scope.workspace.copy({file.path: text}).file(file.path)
    if changed and file.kind == changed.kind == "marketplace":
        return _in_marketplace(file, changed)
    after = _of_scope_with(_outside_catalog(changed)) if changed else frozenset()
    return widenings(_of_scope_with(file), after)


def in_words(found: list[Widening]) -> str:
    """A clause that follows "which", such as "puts the Stop hook `make check` into effect"."""
    gained = [widening.effect for widening in found if not widening.lost]
    gained.sort(key=lambda effect: list(_NOUNS).index(effect.kind))
    names = list(dict.fromkeys(map(_noun, gained or [widening.effect for widening in found])))
    things = joined(names, most=3)
    return f"puts into effect {things}" if gained else f"lifts {things}"


def _noun(effect: Effect) -> str:
    if effect.kind not in ("guard", "hook"):
        return _NOUNS.get(effect.kind, "the restriction {}").format(code(effect.name))
    fields = json.loads(effect.detail)
    return f"{_NOUNS[effect.kind].format(effect.name)} {code(fields.get('command') or fields['type'])}"


def _outside_catalog(file: File) -> File:
    """A plugin that its marketplace cannot install still loads from its folder, and is judged so."""
    plugin, loss = file.scope, scope_loss(file.scope)
    if loss and isinstance(plugin, Plugin) and loss.path.endswith(CATALOG):
        return _without_entry(plugin).files.get(file.path, file)
    return file


@remembered
def _without_entry(plugin: Plugin) -> Plugin:
    return Plugin(plugin.workspace, plugin.root, None, {})


def _of_scope_with(file: File) -> frozenset[Effect]:
    """A marketplace, and settings under another name, are not among their scope's files."""
    if file.path in file.scope.files:
        return _of_scope(file.scope)
    return _working(Setup.of(file), [file])


@remembered
def _of_scope(scope: Scope) -> frozenset[Effect]:
    return _working(Setup.of(scope), scope.files.values())


def _working(setup: Setup, files: Iterable[File]) -> frozenset[Effect]:
    found = effects(setup, files)
    return frozenset(_untimed(effect) for effect in found if _works(effect))


def _untimed(effect: Effect) -> Effect:
    """A new `timeout` starts nothing."""
    if effect.kind != "guard":
        return effect
    fields = json.loads(effect.detail)
    fields.pop("timeout", None)
    return effect._replace(detail=json.dumps(fields))


def _works(effect: Effect) -> bool:
    """False for a mistyped rule, which matches only a text that nobody runs. An unknown tool may be new."""
    if effect.kind == "tool" and effect.name in READING_TOOLS:
        return False  # The main thread reads unasked too.
    kind = "allow" if effect.kind == "allowed-tools" else effect.kind
    dead = kind in RULE_LISTS and why_dead(effect.name, kind)
    return not dead or (dead.severity is not None and not dead.meant)


def _in_marketplace(old: File, new: File) -> list[Widening]:
    """While the names stay the same, only the plugins whose entries are edited have to be read."""
    was, now = (file.marketplace for file in (old, new))
    if _layout(was) == _layout(now):
        # To `==`, 1 and true are the same.
        edited = [
            pair for pair in zip(was.entries, now.entries, strict=True) if repr(pair[0]) != repr(pair[1])
        ]
        folders = {was.folder_of(entry) for pair in edited for entry in pair}
    else:
        folders = {*was.entries_at, *now.entries_at, None}

    def is_reached(folder: str | None) -> bool:
        return not folders.isdisjoint(ancestors(folder)) if folder else None in folders

    def offers(file: File, marketplace: Marketplace) -> frozenset[Effect]:
        entries = (entry for entry in marketplace.entries if is_reached(marketplace.folder_of(entry)))
        return frozenset(effect for entry in entries for effect in offer(file, marketplace, entry))

    return widenings(offers(old, was), offers(new, now))


def _layout(marketplace: Marketplace) -> object:
    """All that one plugin's fate can depend on, outside the entries at or above its folder."""
    names = [str(entry.get("name")) for entry in marketplace.entries]
    return marketplace_loss(marketplace), marketplace.plugin_root, names


def _in_component(component: Component, text: str) -> list[Widening]:
    """Only those of its old or new name can come to load or stop, which keeps a large plugin quick."""
    changed = _with_text(component, text)
    setup = Setup.of(component)
    names = {name_of(component), name_of(changed)}
    before = [other for name in names for other in setup.loading.namesakes.get(name, ())]
    if component not in before:
        before.append(component)  # It is misplaced.
    elif len(names) > 1:
        before.sort(key=setup.loading.components.index)
    after = [changed if other is component else other for other in before]
    return widenings(_working(setup, before), _working(Setup(setup.scopes, after), after))


def _with_text(file: Subject, text: str) -> Subject:
    changed = copy.copy(file)
    reset(changed)
    changed.document = parse(file.path, text)
    return changed
