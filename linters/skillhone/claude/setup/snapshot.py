"""A setup as plain, typed data. `show` prints one."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.hooks import breaks_guard
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.servers import Server, servers_in
from skillhone.claude.known.components import FRONTMATTER, IGNORED_IN_PLUGIN_AGENTS, WITHOUT_EFFECT
from skillhone.claude.known.hooks import EVENTS, TOOL
from skillhone.claude.known.kinds import KINDS, TEXTS
from skillhone.claude.known.settings import RULE_LISTS
from skillhone.claude.setup import matchers
from skillhone.claude.setup.effects import Effect, effects
from skillhone.claude.setup.entries import width
from skillhone.claude.setup.handlers import Handler, fired_as, handlers
from skillhone.claude.setup.instructions import imports, style_name, why_waiting
from skillhone.claude.setup.listing import Listing
from skillhone.claude.setup.losses import Loss, marketplace_loss, scope_loss
from skillhone.claude.setup.servers import server_loss
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.sizes import Size, size_of, text_size
from skillhone.claude.setup.tool_lists import tool_entries, tools_in_effect
from skillhone.syntax.document import as_text
from skillhone.syntax.schema import departure, is_on


class ScopeState(NamedTuple):
    path: str
    kind: str
    name: str
    reason: str | None  # Why nothing in it loads.
    marketplace_fault: str | None
    # Loose files are a catalog to choose from, so they share no budget and have none of these.
    budget: int | None
    room: int | None
    size: int | None
    dropped: list[str]
    tokens: Size


class ComponentState(NamedTuple):
    path: str
    kind: str
    name: str
    loads: bool
    listing: str | None
    reason: str | None  # Why it does not load, or is not listed.
    hidden_by: str | None  # The path of the file that holds its name.
    dropped: bool
    cut: bool
    frontmatter_fault: str | None
    fields: dict[str, Any]
    ignored_fields: list[str]
    tools: list[str] | None
    pre_approved_tools: list[str]
    listing_size: int
    body_size: int


class HookState(NamedTuple):
    path: str
    event: str
    when: str
    matcher: str | None
    subject: str | None
    matches: list[str] | None
    condition: str | None
    only_while: str | None
    type: str
    runs: str
    loads: bool
    reason: str | None


class RuleState(NamedTuple):
    path: str
    decision: str  # "allow", "ask" or "deny"
    rule: str
    loads: bool


class ServerState(NamedTuple):
    path: str
    protocol: str
    name: str
    command: list[str] | None
    url: str | None
    loads: bool
    reason: str | None


class TextState(NamedTuple):
    """A memory file, a rule or an output style."""

    path: str
    kind: str
    name: str
    waits_until: str | None
    imports: list[str]
    size: int


class Snapshot(NamedTuple):
    scope: ScopeState
    components: list[ComponentState]
    hooks: list[HookState]
    permissions: list[RuleState]
    servers: list[ServerState]
    instructions: list[TextState]
    effects: frozenset[Effect]


def snapshot(setup: Setup, scope: Scope, files: list[File], budget: int | None = None) -> Snapshot:
    """What becomes of these files of one scope in the setup."""
    listing = setup.listing(budget)
    return Snapshot(
        _scope(scope, listing, size_of(setup, listing, files)),
        [_component(setup, listing, file) for file in files if isinstance(file, Component)],
        [
            _hook(handler, setup.loss(handler))
            for file in files
            if file.kind != "marketplace"
            for handler in handlers(file)
        ],
        [rule for file in files if file.kind == "settings" for rule in _rules(setup, file)],
        [_server(server, server_loss(setup, server)) for file in files for server in servers_in(file)],
        [_text(setup, file) for file in files if file.kind in TEXTS.split()],
        effects(setup, files),
    )


def by_scope(files: Iterable[File]) -> dict[Scope, list[File]]:
    """Those that load in a session. Marketplace entries can share a folder, and so a file."""
    grouped: dict[Scope, list[File]] = {}
    for file in files:
        if KINDS[file.kind].group and file.kind != "marketplace":
            sharing = file.scope.workspace.owners(file.folder) if file.scope.kind == "plugin" else []
            for same in [scope.files[file.path] for scope in sharing if file.path in scope.files] or [file]:
                grouped.setdefault(same.scope, []).append(same)
    return grouped


def workflows_in(setup: Setup, scope: Scope) -> list[Component]:
    """They are listed with the skills, unless a setting turns them off, but are not among a scope's files."""
    return [found for found in setup.loading.components if found.kind == "workflow" and found.scope is scope]


def fields_in_effect(component: Component) -> dict[str, Any]:
    """The fields that Claude Code knows, accepts and applies in a file of this kind and place."""
    if component.kind == "workflow":
        return component.fields
    ignored = {*WITHOUT_EFFECT}
    if component.kind == "agent":
        ignored.update(IGNORED_IN_PLUGIN_AGENTS if component.in_plugin else ["when_to_use"])
    else:
        if component.fields.get("context") != "fork":
            ignored.update(["agent", "background"])
        if not component.conditional:
            ignored.add("paths")
        if component.kind == "command" and not component.in_plugin:
            ignored.add("name")
        if breaks_guard(component):
            ignored.update(["hooks", "allowed-tools"])
    shapes = FRONTMATTER[component.kind].fields
    # A flag is always read: anything but a word for true turns it off.
    return {
        key: is_on(value) if shapes[key].types == "flag" else value
        for key, value in component.fields.items()
        if key in shapes and key not in ignored
        if shapes[key].types == "flag" or not departure(shapes[key], value)
    }


def _cause(loss: Loss | None) -> str | None:
    return loss.cause if loss else None


def _scope(scope: Scope, listing: Listing, size: Size) -> ScopeState:
    marketplace = scope.marketplace if isinstance(scope, Plugin) and scope.entry else None
    reasons = _cause(scope_loss(scope)), _cause(marketplace_loss(marketplace) if marketplace else None)
    if scope.kind == "loose":
        return ScopeState(scope.root, scope.kind, scope.name, *reasons, None, None, None, [], size)
    dropped = [skill.qualified_name for skill in listing.dropped if skill.scope is scope]
    return ScopeState(
        scope.root,
        scope.kind,
        scope.name,
        *reasons,
        listing.budget,
        listing.room,
        listing.size,
        dropped,
        size,
    )


def _component(setup: Setup, listing: Listing, component: Component) -> ComponentState:
    loss, fault = setup.loss(component), component.document.fault
    fields = {} if loss else fields_in_effect(component)
    approved = tool_entries(component.document, "allowed-tools") if "allowed-tools" in fields else []
    full_line = listing.full_line(component)
    dropped = component.scope.kind != "loose" and component in listing.dropped
    return ComponentState(
        path=component.path,
        kind=component.kind,
        name=component.qualified_name,
        loads=not loss,
        listing=listing.line(component) if dropped else full_line,
        reason=_cause(loss or setup.loading.unlisted(component)),
        hidden_by=loss.path if loss and loss.extent == "name" else None,
        dropped=dropped,
        cut=bool(full_line and listing.cut_text(component)),
        frontmatter_fault=fault.message if fault and fault.cause != "unreadable" else None,
        fields=fields,
        ignored_fields=[key for key in component.fields if not loss and key not in fields],
        tools=tools_in_effect(component.document) if component.kind == "agent" and not loss else None,
        pre_approved_tools=[entry.text for entry in approved],
        listing_size=width(full_line or ""),
        body_size=len(component.body.strip()),
    )


def _hook(handler: Handler, loss: Loss | None) -> HookState:
    event = EVENTS[fired_as(handler.file, handler.event)]
    narrowed = bool(event.subject) and not matchers.matches_all(handler.matcher)
    matches = None
    if narrowed and event.values:
        matches = matchers.matching(handler.matcher, event.values)
    elif narrowed and event.subject == TOOL:
        matches = matchers.matched_tools(handler.matcher)
    return HookState(
        path=handler.file.path,
        event=handler.event,
        when=event.doc.partition(". ")[0].rstrip("."),
        matcher=handler.matcher if narrowed else None,
        subject=event.subject or None,
        matches=matches,
        condition=handler.text("if") or None,
        only_while=handler.file.qualified_name if isinstance(handler.file, Component) else None,
        type=handler.type,
        runs=next(filter(None, map(handler.text, ("command", "url", "prompt", "tool"))), ""),
        loads=not loss,
        reason=_cause(loss),
    )


def _rules(setup: Setup, file: File) -> Iterator[RuleState]:
    for decision in RULE_LISTS:
        applies = any(setting.file is file for setting in setup.settings.all("permissions", decision))
        if isinstance(rules := file.document.get(("permissions", decision)), list):
            yield from (RuleState(file.path, decision, as_text(rule), applies) for rule in rules)


def _server(server: Server, loss: Loss | None) -> ServerState:
    fields = server.fields if server.is_valid else {}
    is_remote = fields.get("type", "stdio") != "stdio"
    command = [fields["command"], *fields.get("args", [])] if fields and not is_remote else None
    url = fields["url"] if is_remote else None
    return ServerState(server.file.path, server.protocol, server.name, command, url, not loss, _cause(loss))


def _text(setup: Setup, file: File) -> TextState:
    name, waits_until = os.path.basename(file.path), why_waiting(file)
    if file.kind == "style":
        name = style_name(file)
        waits_until = None if name == setup.settings.get("outputStyle") else "it is selected"
    imported = [found.mention.target for found in imports(file) if found.outcome == "loads"]
    return TextState(file.path, file.kind, name, waits_until, imported, text_size(file))
