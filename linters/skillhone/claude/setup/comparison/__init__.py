"""What a change to the files does to a session: it compares two snapshots, and not text."""

import os
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from skillhone.base.paths import ancestors
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.unused import why_unused
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.comparison.change import Change
from skillhone.claude.setup.comparison.component_changes import component_changes
from skillhone.claude.setup.comparison.effect_changes import effect_changes
from skillhone.claude.setup.comparison.offers import offer_changes, version_change
from skillhone.claude.setup.comparison.sides import Side, edited_files, pairs_reached, sides_below
from skillhone.claude.setup.effects import Effect


class Comparison(NamedTuple):
    """Of one project, plugin, marketplace or catalog of loose files."""

    kind: str
    name: str
    path: str
    changes: list[Change]
    tokens: tuple[int, int] = (0, 0)  # Always on, before and after.
    edited: Sequence[str] = ()  # Its files whose text differs, whether or not that shows in `changes`.


def compare(old: Workspace, new: Workspace, changed: Set[str], budget: int | None = None) -> list[Comparison]:
    """The two hold the same files, but for the `changed` paths."""
    found = []
    for before, after in pairs_reached(old, new, changed, budget):
        comparison = _compare(before, after, new.root)
        if before and after:
            comparison = comparison._replace(edited=edited_files(before, after, changed))
            comparison.changes.extend(version_change(before, after, comparison.edited))
        found.append(comparison._replace(changes=_without_plain_triggers(comparison.changes)))
    for path in sorted(changed):
        if (file := new.file(path) or old.file(path)) and file.kind == "marketplace" and not why_unused(file):
            found.append(_offers(old.file(path), new.file(path), found))
    return [part for part in found if part.changes or part.edited or part.tokens[0] != part.tokens[1]]


def against_nothing(workspace: Workspace, path: str) -> list[Comparison]:
    """All that the files at a path bring."""
    found = []
    for side in sides_below(workspace, path):
        comparison = _compare(None, side, workspace.root)
        comparison.changes.extend(
            Change("tool", state.name, state.path, None, ", ".join(state.tools))
            for state in side.components.values()
            if state.tools
        )
        found.append(comparison)
    catalogs = [file for file in workspace.collect([path]) if file.kind == "marketplace"]
    return found + [_offers(None, file, []) for file in catalogs]


def _without_plain_triggers(changes: list[Change]) -> list[Change]:
    """Drops "Claude can start it" for a skill whose new tools, commands or hooks are reported already."""
    widened = {change.path for change in changes if change.widens and change.kind != "trigger"}
    return [
        change
        for change in changes
        if change.kind != "trigger" or (change.widens and change.path not in widened)
    ]


def _offers(old: File | None, new: File | None, told: list[Comparison]) -> Comparison:
    """A plugin that comes or goes together with its entry is reported once, as a plugin."""
    file = new or old
    assert file
    whole = {
        (change.name, change.change) for part in told for change in part.changes if change.kind == "plugin"
    }
    changes = offer_changes(old, new, file.scope.workspace.root)
    news = [change for change in changes if change.note or (change.name, change.change) not in whole]
    return Comparison("marketplace", str(file.fields.get("name", "")), os.path.dirname(file.folder), news)


def _compare(old: Side | None, new: Side | None, top: str) -> Comparison:
    side = new or old
    assert side
    changes = list(_whole_changes(old, new))
    moves = _moves(old, new) if old and new else {}
    was = {_moved(path, moves): state for path, state in old.components.items()} if old else {}
    now = new.components if new else {}
    if new and not new.reason:
        for path in sorted({*was, *now}):
            changes += component_changes(was.get(path), now.get(path))
        changes += _file_changes(old, new, moves)

    before = frozenset(_moved_effect(effect, moves) for effect in old.effects) if old else frozenset()
    staying = {path for path in {*was} & {*now} if was[path].loads and now[path].loads}
    passing = {*was, *now} - staying
    for change in effect_changes(before, new.effects if new else frozenset(), top):
        # What comes and goes with a skill, an agent or a plugin is reported only if it widens.
        goes_with_it = not new or new.reason or change.path in passing
        if change.widens or not goes_with_it:
            changes.append(change)
    tokens = (old.tokens if old else 0, new.tokens if new else 0)
    return Comparison(side.kind, side.name, side.path, changes, tokens)


def _whole_changes(old: Side | None, new: Side | None) -> Iterator[Change]:
    side = new or old
    loaded, loads = (bool(state and not state.reason) for state in (old, new))
    if side and side.kind == "plugin" and (loaded != loads or not old):
        note = f"It does not load: {side.reason}." if new and side.reason else ""
        yield Change(
            "plugin", side.name, side.path, "" if loaded else None, None if loaded else "", note=note
        )


def _file_changes(old: Side | None, new: Side, moves: dict[str, str]) -> Iterator[Change]:
    """Instructions that come or go, and any other file that starts or stops loading."""
    was = {_moved(path, moves): state for path, state in old.others.items()} if old and not old.reason else {}
    for path in sorted({*was, *new.others}):
        before, after = was.get(path), new.others.get(path)
        state = after or before
        assert state
        loaded, loads = (bool(state and not state.reason) for state in (before, after))
        is_news = loaded != loads and (state.is_text or (before and after))
        if is_news or (after and after.reason and not before):
            note = f"It does not load: {after.reason}." if after and after.reason else ""
            name = os.path.basename(path)
            yield Change(state.kind, name, path, "" if loaded else None, None if loaded else "", note=note)


def _moves(old: Side, new: Side) -> dict[str, str]:
    """The new place of what was moved or renamed, so that it is not taken for something new."""
    moves = {old.path: new.path}
    kept = {_moved(path, moves) for path in old.files}
    gone = [file for path, file in old.files.items() if _moved(path, moves) not in new.files]
    come = [file for path, file in new.files.items() if path not in kept and isinstance(file, Component)]
    by_body = {(file.kind, file.body): file for file in come if file.body.strip()}
    by_name = {(file.kind, file.name): file for file in come}
    taken = set()
    for file in gone:
        if not isinstance(file, Component):
            continue
        other = by_name.get((file.kind, file.name)) or by_body.get((file.kind, file.body))
        if other and other not in taken:
            taken.add(other)
            moves |= {file.folder: other.folder} if file.is_skill_file else {file.path: other.path}
    return moves


def _moved(path: str, moves: dict[str, str]) -> str:
    return next((moves[above] + path[len(above) :] for above in ancestors(path) if above in moves), path)


def _moved_effect(effect: Effect, moves: dict[str, str]) -> Effect:
    scripts = sorted(script._replace(path=_moved(script.path, moves)) for script in effect.scripts)
    return effect._replace(path=_moved(effect.path, moves), scripts=tuple(scripts))
