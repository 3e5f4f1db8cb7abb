"""What a file lets Claude do without asking. A fix that adds to this is never safe."""

from collections.abc import Iterator

from skillhone.claude import hooks, settings
from skillhone.claude.components import Component, File
from skillhone.claude.document import Span, as_text
from skillhone.claude.plugins import Marketplace
from skillhone.claude.tool_lists import tool_entries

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


def offers_grants(catalog: File, changed: Span) -> bool:
    """Whether a plugin that this part of a marketplace.json may make installable holds a grant."""
    workspace = catalog.scope.workspace
    marketplace: Marketplace = workspace.marketplaces(catalog.folder)[0]
    spans = [catalog.document.span(("plugins", index)) for index in range(len(marketplace.entries))]
    touched = [
        entry
        for entry, span in zip(marketplace.entries, spans, strict=True)
        if not catalog.document.fault and span.start <= changed.start and changed.end <= span.end
    ]
    folders = filter(None, map(marketplace.folder_of, touched or marketplace.entries))
    scopes = [scope for folder in folders for scope in workspace.owners(folder)]
    return any(any(_of_component(component)) for scope in scopes for component in scope.components)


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
    if file.fields.get("enableAllProjectMcpServers") is True:
        yield "enableAllProjectMcpServers"
