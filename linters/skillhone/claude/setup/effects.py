"""What runs and what is allowed because of a file."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.hooks import breaks_guard
from skillhone.claude.disk.plugins import Marketplace, Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.servers import servers_in
from skillhone.claude.known import settings as known
from skillhone.claude.known.hooks import GUARD_EVENTS
from skillhone.claude.setup import body, matchers
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.losses import entry_loss, marketplace_loss, scope_loss
from skillhone.claude.setup.permissions import flaw_of, parse_rule
from skillhone.claude.setup.servers import server_loss
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.tool_lists import DISALLOWING_KEYS, agent_lists, tool_entries, tools_in_effect

RULE_KINDS = (*known.RULE_LISTS, "allowed-tools", "disallowed-tools", "tool")
RESTRICTING = ("deny", "ask", "disallowed-tools", "restriction")
_NARROW_MODES = ("plan", "dontAsk")
PRESENCES = ("agent", "present")
EVERY_MCP_TOOL = "mcp__*"
_TURNED_OFF, _USER_ONLY = "it is turned off", "only the user can start it"
# These do not change what a handler does. Only its group's `matcher` counts.
_COSMETIC_FIELDS = ("statusMessage", "description", "matcher")
# Beside hooks and servers, these make a plugin run something, or change the session.
_ACTIVE_IN_PLUGIN = ("bin", "monitors", "settings.json")
_ACTIVE_IN_MANIFEST = ("channels", "defaultEnabled", "dependencies", "experimental", "monitors", "settings")


class Script(NamedTuple):
    path: str
    is_executable: bool
    text: str


class Effect(NamedTuple):
    # One of RULE_KINDS, or: hook, guard, command, server, plugin, setting, restriction, or skill for one
    # that Claude may start. "agent" and "present" only say that an agent, or a skill, is there.
    kind: str
    name: str  # The rule, the event, the setting's key, and so on.
    path: str  # Of the file that brings it.
    detail: str = ""  # As JSON, all else that decides what it does.
    scripts: tuple[Script, ...] = ()  # Filled in only to compare two trees, where they can differ.


def effects(setup: Setup, files: Iterable[File]) -> frozenset[Effect]:
    """Of these files, as far as they load in the setup."""
    return frozenset(effect for file in files for effect in _of_file(setup, file))


def _of_file(setup: Setup, file: File) -> Iterator[Effect]:
    if file.kind == "marketplace":
        marketplace = file.marketplace
        for entry in marketplace.entries:
            yield from offer(file, marketplace, entry)
    elif isinstance(file, Component) and setup.loading.override(file) == "off":
        yield Effect("present", "", file.path)
        yield from (Effect("restriction", name, file.path) for name in (_TURNED_OFF, _USER_ONLY))
    elif not setup.loss(file):
        yield from (_of_handler(handler) for handler in handlers(file) if not setup.loss(handler))
        for server in servers_in(file):
            if not server_loss(setup, server):
                yield Effect("server", server.name, file.path, _text(server.value))
        if isinstance(file, Component):
            yield from _of_agent(setup, file) if file.kind == "agent" else _of_skill(setup, file)
        elif file.kind == "settings":
            yield from _of_settings(setup, file)
        elif isinstance(file.scope, Plugin) and file.kind != "style":
            yield from plugin_effects(file.scope)


def _of_handler(handler: Handler) -> Effect:
    from skillhone.claude.setup.hook_commands import as_run

    fields = {key: value for key, value in handler.fields.items() if key not in _COSMETIC_FIELDS}
    if command := as_run(handler):
        fields["command"] = command
    kind = "guard" if handler.event in GUARD_EVENTS else "hook"
    if kind == "hook":
        fields.pop("timeout", None)  # A guard that runs out of time lets the call through.
    if not matchers.matches_all(handler.matcher):
        fields["matcher"] = handler.matcher
    return Effect(kind, handler.event, handler.file.path, _text(fields))


def _of_skill(setup: Setup, skill: Component) -> Iterator[Effect]:
    found = list(_while_in_use(setup, skill))
    yield from found
    yield Effect("present", "", skill.path)
    if not skill.model_invocable or setup.loading.override(skill) == "user-invocable-only":
        yield Effect("restriction", _USER_ONLY, skill.path)
    has_powers = handlers(skill) or any(effect.kind not in RESTRICTING for effect in found)
    # Only the user can set these off, unless the skill is listed to Claude, now or once its `paths` match.
    if has_powers and skill.model_invocable and (skill.conditional or not setup.loading.unlisted(skill)):
        paths = skill.fields["paths"] if skill.conditional else None
        yield Effect("skill", skill.qualified_name, skill.path, _text(paths))


def _while_in_use(setup: Setup, skill: Component) -> Iterator[Effect]:
    if not breaks_guard(skill):
        for entry in tool_entries(skill.document, "allowed-tools"):
            if entry.tool:
                yield Effect("allowed-tools", entry.text, skill.path)
    for key in DISALLOWING_KEYS:
        for entry in tool_entries(skill.document, key):
            if entry.tool:
                yield Effect("disallowed-tools", entry.text, skill.path)
    if not setup.settings.get("disableSkillShellExecution"):
        for command in body.commands(skill.document):
            yield Effect("command", command.text, skill.path)


def _of_agent(setup: Setup, agent: Component) -> Iterator[Effect]:
    yield Effect("agent", agent.qualified_name, agent.path)
    allowed, denied = agent_lists(agent.document)
    refused = {entry.tool for entry in denied}
    # Beside Bash, an agent is not given Glob and Grep, and searches with Bash instead.
    searches = {"Glob", "Grep"}
    if allowed is not None:
        searches.intersection_update(entry.tool for entry in allowed)
    tools = [*(tools_in_effect(agent.document) or ()), *(searches - refused)]
    if allowed is None:
        tools.append(EVERY_MCP_TOOL)
    yield from (Effect("tool", tool, agent.path) for tool in tools)
    for entry in denied:
        if entry.name.startswith("mcp__"):
            yield Effect("disallowed-tools", entry.name, agent.path)
    if not agent.in_plugin:
        mode = agent.fields.get("permissionMode")
        yield from _of_mode("permissionMode", mode, agent.path)
        if mode in ("default", "manual", *_NARROW_MODES) and setup.policy().mode in _NARROW_MODES:
            yield Effect("setting", "permissionMode", agent.path, _text(mode))  # It replaces the session's.
        if servers := agent.fields.get("mcpServers"):
            yield Effect("server", "mcpServers", agent.path, _text(servers))


def _of_mode(name: str, mode: Any, path: str) -> Iterator[Effect]:
    if mode in known.WIDER_MODES:
        yield Effect("setting", name, path, _text(mode))
    elif mode in _NARROW_MODES:
        yield Effect("restriction", name, path, _text(mode))


def _of_settings(setup: Setup, file: File) -> Iterator[Effect]:
    """Whatever is not known to be harmless counts, since it may be newer than skillhone."""
    permissions = file.fields.get("permissions", {})
    values = file.fields | {f"permissions.{key}": value for key, value in permissions.items()}
    for key, value in values.items():
        place = key.removeprefix("permissions.")
        if key != place and place in known.RULE_LISTS:
            for rule in value:
                if isinstance(rule, str) and not flaw_of(parse_rule(rule), place):
                    yield Effect(place, rule, file.path)
        elif key == "permissions.defaultMode":
            is_overridden = file in setup.settings.files and setup.policy().mode != value
            if value in known.WIDER_MODES or not is_overridden:
                yield from _of_mode(key, value, file.path)
        elif key not in ("permissions", "hooks", *known.HARMLESS) and not place.startswith("_"):
            if value is False and key in known.OFF_WHEN_FALSE:
                continue
            # `false` lifts a restriction that another settings file sets.
            kind = "restriction" if key in known.RESTRICTING and value is not False else "setting"
            yield from (Effect(kind, name, file.path, _text(leaf)) for name, leaf in _leaves(key, value))


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The single values in a setting. `false` counts too, as it may switch a protection off."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(f"{name}.{key}", member)
    elif isinstance(value, list):
        yield from ((name, item) for item in value)
    elif value is not False or not name.startswith("enabledPlugins."):
        yield name, value


def plugin_effects(plugin: Plugin) -> Iterator[Effect]:
    """What a plugin starts by itself. It stands on each of its JSON files, as any of them can unload it."""
    for name in _ACTIVE_IN_PLUGIN:
        if plugin.workspace.files.exists(plugin.default(name)):
            yield Effect("setting", name, plugin.root)
    for key, value in plugin.fields.items():
        if key in _ACTIVE_IN_MANIFEST:
            yield Effect("setting", key, plugin.root, _text(value))


def offer(file: File, marketplace: Marketplace, entry: dict[str, Any]) -> Iterator[Effect]:
    """A plugin on offer that runs or allows something. What a remote one holds cannot be seen from here."""
    if marketplace_loss(marketplace) or entry_loss(marketplace, entry):
        return
    folder = marketplace.folder_of(entry)
    inline = {key: entry[key] for key in ("hooks", "mcpServers", "lspServers") if key in entry}
    owners = file.scope.workspace.owners(folder) if folder else []
    if owners and all(map(scope_loss, owners)):
        return
    if not folder or inline or any(map(_is_active, owners)):
        yield Effect(
            "plugin", entry["name"], file.path, _text({"source": folder or entry["source"], **inline})
        )


def _is_active(scope: Scope) -> bool:
    kinds = {effect.kind for effect in effects(Setup.of(scope), scope.files.values())}
    # Without a manifest, no file stands for what a plugin starts by itself.
    starts = isinstance(scope, Plugin) and any(plugin_effects(scope))
    return starts or bool(kinds - {*RESTRICTING, *PRESENCES, "tool"})


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)
