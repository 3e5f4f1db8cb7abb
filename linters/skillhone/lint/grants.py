"""What a file lets Claude do without asking. A fix that adds to this is never safe."""

import copy
from collections.abc import Iterator
from typing import Any

from skillhone.claude.disk import hooks
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.plugins import Marketplace
from skillhone.claude.setup import settings
from skillhone.claude.setup.tool_lists import tool_entries
from skillhone.syntax.document import Document, as_text

_WIDER_MODES = ("acceptEdits", "auto", "dontAsk", "bypassPermissions")


def grants(file: File) -> set[tuple[str, str]]:
    """The grants in effect that depend on this file."""
    if isinstance(file, Component):
        return {(file.path, grant) for grant in _of_component(file)} if file.loads else set()
    if file.kind == "settings":
        return set() if settings.is_skipped(file) else {(file.path, grant) for grant in _of_settings(file)}
    if file.kind in ("plugin", "hooks"):
        return {grant for component in file.scope.components for grant in grants(component)}
    return set()


def gains_grants(component: Component, changed: Document) -> bool:
    """Told from the file alone, which is quick in a large plugin, and holds if others are fixed with it."""
    after = copy.copy(component)
    after.refresh()
    after.document = changed
    if after.defect or not (granted := set(_of_component(after))):
        return False
    # Under another name, or once it is listed, it may step out of another's shadow.
    stands_as_before = (after.name, after.unlisted) == (component.name, component.unlisted)
    if component.defect or not (stands_as_before or component.loads):
        return True
    return not granted <= set(_of_component(component))


def offers_grants(catalog: File, changed: list[int]) -> bool:
    """Whether marketplace.json, changed at these offsets, may newly offer a plugin that holds a grant."""
    workspace = catalog.scope.workspace
    marketplace: Marketplace = workspace.marketplaces(catalog.folder)[0]
    spans = [catalog.document.span(("plugins", index)) for index in range(len(marketplace.entries))]
    touched = [
        [
            entry
            for entry, span in zip(marketplace.entries, spans, strict=True)
            if span.start <= at <= span.end
        ]
        for at in changed
    ]
    entries = [entry for each in touched for entry in each] if all(touched) else marketplace.entries
    folders = [marketplace.folder_of(entry) for entry in entries]
    scopes = [scope for folder in filter(None, folders) for scope in workspace.owners(folder)]
    # What a remote plugin holds cannot be seen from here.
    return None in folders or any(any(_of_component(each)) for scope in scopes for each in scope.components)


def _of_component(component: Component) -> Iterator[str]:
    if component.kind != "agent":
        if not hooks.breaks_guard(component):
            yield from (entry.text for entry in tool_entries(component.document, "allowed-tools"))
    elif (mode := component.fields.get("permissionMode")) in _WIDER_MODES and not component.in_plugin:
        yield mode


def _of_settings(file: File) -> Iterator[str]:
    for key in ("allow", "additionalDirectories"):
        rules = file.document.get(("permissions", key))
        yield from (f"{key} {as_text(rule)}" for rule in (rules if isinstance(rules, list) else ()))
    if (mode := file.document.get(("permissions", "defaultMode"))) in _WIDER_MODES:
        yield mode
    plugins: Any = file.fields.get("enabledPlugins")
    yield from (f"plugin {name}" for name in (plugins if isinstance(plugins, dict) else ()) if plugins[name])
    if file.fields.get("enableAllProjectMcpServers") is True:
        yield "enableAllProjectMcpServers"
