"""What `skillhone show` says, as the plain data of its JSON format."""

import json
from collections.abc import Callable
from typing import Any

from skillhone.base.redaction import redact_address
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known.hooks import EVENTS, TOOL
from skillhone.claude.setup import handlers, listing, matchers
from skillhone.claude.setup.tool_lists import tool_entries, tools_in_effect
from skillhone.cli import project

Row = dict[str, Any]

_HOLD_HOOKS = ("skill", "command", "agent", "settings", "hooks", "plugin")


def describe(files: list[File], budget_of: Callable[[Scope], int]) -> dict[str, list[Row]]:
    """Each component and hook has the index of its row in `scopes`."""
    shown: dict[str, list[Row]] = {"scopes": [], "components": [], "hooks": []}
    for scope, own in _by_scope(files).items():
        # Loose files are a catalog to choose from, so they share no budget.
        fit = None if scope.kind == "loose" else listing.fit(scope.components, budget_of(scope))
        index = {"scope": len(shown["scopes"])}
        shown["scopes"].append(_scope(scope, fit))
        for file in own:
            if isinstance(file, Component):
                shown["components"].append(_component(file, fit) | index)
            shown["hooks"] += [row | index for row in _hooks(file)]
    return shown


def _by_scope(files: list[File]) -> dict[Scope, list[File]]:
    """Marketplace entries can share a folder, and then one file belongs to several plugins."""
    grouped: dict[Scope, list[File]] = {}
    for file in files:
        if file.kind in _HOLD_HOOKS:
            sharing = file.scope.workspace.owners(file.folder) if file.scope.kind == "plugin" else []
            for each in [scope.files[file.path] for scope in sharing if file.path in scope.files] or [file]:
                grouped.setdefault(each.scope, []).append(each)
    return grouped


def _scope(scope: Scope, fit: listing.Fit | None) -> Row:
    marketplace = scope.marketplace if isinstance(scope, Plugin) and scope.entry else None
    return {
        "path": project.shown(scope.root),
        "kind": scope.kind,
        "name": scope.name,
        "reason": scope.rejection,
        "marketplace_fault": marketplace and marketplace.rejection,
        "budget": fit and fit.budget,
        "room": fit and fit.room,
        "size": fit and fit.size,
        "dropped": [each.qualified_name for each in fit.dropped] if fit else [],
    }


def _component(component: Component, fit: listing.Fit | None) -> Row:
    loads, is_agent = component.loads, component.kind == "agent"
    fault = component.document.fault
    in_effect = component.fields_in_effect if loads else {}
    pre_approved = tool_entries(component.document, "allowed-tools") if "allowed-tools" in in_effect else []
    return {
        "path": project.shown(component.path),
        "kind": component.kind,
        "name": component.qualified_name,
        "loads": loads,
        "listing": fit.line(component) if fit else component.listing,
        "reason": component.obstacle or component.unlisted,
        "dropped": bool(fit and component in fit.dropped),
        "cut": bool(component.listing) and not is_agent and listing.is_cut(component),
        "frontmatter_fault": fault.message if fault and fault.cause != "unreadable" else None,
        # YAML can spell infinity, which JSON cannot.
        "fields": json.loads(json.dumps(in_effect), parse_constant=str),
        "ignored_fields": [key for key in component.fields if loads and key not in in_effect],
        "tools": tools_in_effect(component.document) if is_agent and loads else None,
        "pre_approved_tools": [entry.text for entry in pre_approved],
        "listing_size": listing.width(component.listing or ""),
        "body_size": len(component.body.strip()),
    }


def _hooks(file: File) -> list[Row]:
    found = handlers.handlers(file)
    off = handlers.why_off(file) if found else None
    return [_hook(handler, off or handler.defect) for handler in found]


def _hook(handler: handlers.Handler, reason: str | None) -> Row:
    event = EVENTS[handler.event]
    narrowed = bool(event.subject) and not matchers.matches_all(handler.matcher)
    known = matchers.matched_tools(handler.matcher) if event.subject == TOOL else None
    if event.values:
        known = matchers.matching(handler.matcher, event.values)
    runs = next(filter(None, map(handler.text, ("command", "url", "prompt", "tool"))), "")
    return {
        "path": project.shown(handler.file.path),
        "event": handler.event,
        "when": event.doc.partition(". ")[0].rstrip("."),
        "matcher": handler.matcher if narrowed else None,
        "subject": event.subject or None,
        "matches": known if narrowed else None,
        "if": handler.text("if") or None,
        "only_while": handler.file.qualified_name if isinstance(handler.file, Component) else None,
        "type": handler.type,
        "runs": redact_address(runs) if handler.type == "http" else runs,
        "loads": reason is None,
        "reason": reason,
    }
