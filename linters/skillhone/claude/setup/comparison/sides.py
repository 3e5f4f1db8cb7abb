"""Which projects and plugins a change reaches, and what each was and is."""

import os
from collections.abc import Callable, Iterable, Iterator, Set
from typing import NamedTuple

from skillhone.base.paths import ancestors, is_inside, relative
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.suites import eval_folder
from skillhone.claude.disk.unused import why_unused
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.known.kinds import KINDS
from skillhone.claude.setup.comparison.scripts import with_scripts
from skillhone.claude.setup.effects import Effect, plugin_effects
from skillhone.claude.setup.losses import Loss, scope_loss
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.snapshot import ComponentState, by_scope, snapshot, workflows_in


class FileState(NamedTuple):
    """Of a file that is no component."""

    kind: str
    is_text: bool
    reason: str | None  # Why it does not load.


class Side:
    """One project or plugin at one time. All loose files are one catalog, as they move between folders."""

    def __init__(self, grouped: dict[Scope, list[File]], budget: int | None = None) -> None:
        self.scope = scope = next(iter(grouped))
        is_loose = scope.kind == "loose"
        self.kind, self.name = ("catalog", "") if is_loose else (scope.kind, scope.name)
        self.path = scope.workspace.root if is_loose else scope.root
        grouped = {scope: [*files, *workflows_in(Setup.of(scope), scope)] for scope, files in grouped.items()}
        self.files = {file.path: file for files in grouped.values() for file in files}
        self.components: dict[str, ComponentState] = {}
        self.others: dict[str, FileState] = {}
        self.effects: frozenset[Effect] = frozenset()
        self.tokens = 0
        for scope, files in grouped.items():
            setup = Setup.of(scope)
            taken = snapshot(setup, scope, files, budget)
            self.reason = taken.scope.reason
            self.components |= {state.path: state for state in taken.components}
            self.others |= {
                file.path: _state(setup, file) for file in files if not isinstance(file, Component)
            }
            own = set(taken.effects)
            if isinstance(scope, Plugin) and not self.reason:
                own.update(plugin_effects(scope))  # It need not have a manifest.
            self.effects |= {with_scripts(effect, scope, self.files.get(effect.path)) for effect in own}
            if not is_loose:
                self.tokens = taken.scope.tokens.always_on


def edited_files(old: Side, new: Side, changed: Set[str]) -> list[str]:
    """Those of the changed files that can make a difference to its users."""
    files = {**old.files, **new.files}
    scripts = {script.path for effect in new.effects for script in effect.scripts}
    skills = {file.folder for file in files.values() if file.kind == "skill"}
    used = (
        path
        for path in sorted(changed)
        if path in files
        or path in scripts
        or not skills.isdisjoint(ancestors(path))
        or _is_shipped(path, new.scope)
    )
    return [
        path for path in used if _content(old.scope.workspace, path) != _content(new.scope.workspace, path)
    ]


def _is_shipped(path: str, plugin: Scope) -> bool:
    """In a folder of the plugin. One that is the whole repository holds much that it never uses."""
    if not isinstance(plugin, Plugin) or plugin.root == plugin.workspace.root:
        return False
    if plugin not in plugin.workspace.owners(os.path.dirname(path)):
        return False  # It lies outside, or in a plugin inside this one.
    folder, inner, _ = relative(path, plugin.root).partition("/")
    is_for_maintainers = folder in ("docs", "test", "tests") or folder.startswith(".")
    return bool(inner) and not is_for_maintainers and not is_inside(path, eval_folder(plugin))


def _content(workspace: Workspace, path: str) -> object:
    """A file that git lists as changed may only have been touched."""
    try:
        return workspace.files.read(path).replace("\r\n", "\n"), workspace.files.is_executable(path)
    except OSError as error:
        return error.strerror


def _state(setup: Setup, file: File) -> FileState:
    is_text, fault, loss = KINDS[file.kind].group == "text", file.document.fault, setup.loss(file)
    if fault and not is_text and file.document.text.strip():
        return FileState(file.kind, is_text, "it does not parse")
    return FileState(file.kind, is_text, loss.cause if loss else None)


def sides_below(workspace: Workspace, path: str) -> Iterator[Side]:
    """A project or a plugin counts whole, whatever its own ignore files say."""
    grouped = by_scope(workspace.collect([path]))
    owners = [scope for scope in workspace.owners(path) if scope.root == path]
    for scope in dict.fromkeys([*owners, *grouped]):
        if scope.kind != "loose":
            yield Side({scope: list(scope.files.values()) if is_inside(scope.root, path) else grouped[scope]})
    if loose := {scope: files for scope, files in grouped.items() if scope.kind == "loose"}:
        yield Side(loose)


def pairs_reached(
    old: Workspace, new: Workspace, changed: Set[str], budget: int | None
) -> Iterator[tuple[Side | None, Side | None]]:
    paths = {reached for path in changed for reached in _paths_reached(old, new, path)}
    roots = {scope.root for workspace in (old, new) for scope in _scopes_around(workspace, paths)}
    before, after = ([*_scopes_at(workspace, roots)] for workspace in (old, new))

    def side(scope: Scope | None) -> Side | None:
        return Side({scope: _wanted(scope.files.values())}, budget) if scope else None

    pairs = [(side(was), now) for was, now in _paired(before, after)]
    new.files.take_over(old.files, changed)
    yield from ((was, side(now)) for was, now in pairs)
    catalogs = [by_scope(_loose_files(workspace, paths)) for workspace in (old, new)]
    if any(catalogs):
        was, now = (Side(grouped) if grouped else None for grouped in catalogs)
        yield was, now


def _paths_reached(old: Workspace, new: Workspace, path: str) -> Iterator[str]:
    yield path
    for workspace in (old, new):
        if workspace.files.is_folder(path):  # A submodule, or a link to a folder.
            yield from workspace.candidates([path])
    file = new.file(path) or old.file(path)
    if file and file.kind == "marketplace":
        was, now = (_entries_at(workspace, path) for workspace in (old, new))
        folders = {folder for folder in {*was, *now} if was.get(folder) != now.get(folder)}
        # A plugin whose own entry stays may depend on one that comes or goes.
        folders |= {folder for folder in {*was} & {*now} if _losses(old, folder) != _losses(new, folder)}
        yield from (os.path.join(folder, ".claude-plugin") for folder in folders)


def _losses(workspace: Workspace, folder: str) -> list[Loss | None]:
    return [scope_loss(scope) for scope in workspace.owners(folder)]


def _entries_at(workspace: Workspace, path: str) -> dict[str, object]:
    file = workspace.file(path)
    return dict(file.marketplace.entries_at) if file else {}


def _scopes_around(workspace: Workspace, paths: set[str]) -> Iterator[Scope]:
    """Any file in a project or a plugin may be a script that it runs."""
    for folder in {os.path.dirname(path) for path in paths}:
        yield from workspace.projects_around(folder)
        for above in ancestors(folder):
            if is_inside(above, workspace.root):
                yield from workspace.owners(above)
    yield from (file.scope for path in paths if (file := workspace.file(path)) and file.scope.kind != "loose")


def _scopes_at(workspace: Workspace, roots: set[str]) -> Iterator[Scope]:
    for root in sorted(roots):
        for scope in workspace.owners(root):
            if scope.root == root and _wanted(scope.files.values()):
                yield scope


def _loose_files(workspace: Workspace, paths: set[str]) -> list[File]:
    skills = {os.path.join(above, "SKILL.md") for path in paths for above in ancestors(os.path.dirname(path))}
    inside = (path for path in sorted(paths | skills) if is_inside(path, workspace.root))
    return _wanted(file for file in map(workspace.file, inside) if file and file.scope.kind == "loose")


def _wanted(files: Iterable[File]) -> list[File]:
    def is_excluded(file: File) -> bool:
        excluded = file.scope.workspace.excluded
        return bool(excluded and excluded(file.path, False))

    return [file for file in files if not is_excluded(file) and not why_unused(file)]


def _paired(before: list[Scope], after: list[Scope]) -> Iterator[tuple[Scope | None, Scope | None]]:
    """A plugin is still the same if it keeps either its name or its folder."""
    signs: list[Callable[[Scope], object]] = [
        lambda scope: (
            scope.root,
            scope.name,
            scope.entry.get("name") if isinstance(scope, Plugin) else None,
        ),
        lambda scope: scope.name if isinstance(scope, Plugin) else scope.root,
        lambda scope: scope.root,
    ]
    for sign in signs:
        waiting = {repr(sign(scope)): scope for scope in reversed(after)}
        for scope in list(before):
            if other := waiting.pop(repr(sign(scope)), None):
                before.remove(scope)
                after.remove(other)
                yield scope, other
    yield from ((scope, None) for scope in before)
    yield from ((None, scope) for scope in after)
