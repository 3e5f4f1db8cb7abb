"""What runs and what is allowed because of a file, and whether a change lets more happen."""

import json
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.hooks import breaks_guard
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.servers import servers_in
from skillhone.claude.known import settings as known
from skillhone.claude.known.hooks import GUARD_EVENTS
from skillhone.claude.known.tools import READING_TOOLS
from skillhone.claude.setup import body, hook_commands
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.losses import entry_loss, marketplace_loss
from skillhone.claude.setup.permissions import RuleSet, parse_rule
from skillhone.claude.setup.servers import server_loss
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.tool_lists import tool_entries, tools_in_effect
from skillhone.syntax import shell

_RULE_KINDS = (*known.RULE_LISTS, "allowed-tools", "disallowed-tools")
_RESTRICTING = ("deny", "ask", "disallowed-tools", "restriction")
# These change what a user sees of a hook, and not what it does.
_COSMETIC_FIELDS = ("statusMessage", "description")
# Beside hooks and servers, these make a plugin run something, or change the session.
_ACTIVE_IN_PLUGIN = ("bin", "monitors", "settings.json")
_ACTIVE_IN_MANIFEST = ("channels", "defaultEnabled", "dependencies", "experimental", "monitors", "settings")


class Effect(NamedTuple):
    # One of _RULE_KINDS, or: hook, guard, command, server, plugin, setting, restriction, agent, tool, skill.
    kind: str
    name: str  # The rule, the event, the setting's key, and so on.
    path: str  # Of the file that brings it.
    detail: str = ""  # All else that decides what it does.


class Widening(NamedTuple):
    effect: Effect
    lost: bool  # A restriction that is gone, rather than something that is new.


def effects(setup: Setup, files: Iterable[File]) -> frozenset[Effect]:
    """Of these files, as far as they load in the setup."""
    return frozenset(effect for file in files for effect in _of_file(setup, file))


def widenings(before: frozenset[Effect], after: frozenset[Effect]) -> list[Widening]:
    """Each way in which more can happen. A rule that is only respelled, narrowed or moved is none."""
    agents = {effect.path for effect in before if effect.kind == "agent"}
    gained = [
        effect
        for effect in _uncovered(after - before, before)
        if effect.kind not in (*_RESTRICTING, "agent")
        # A new agent can do nothing that the main thread cannot.
        and (effect.kind != "tool" or effect.path in agents)
    ]
    lost = [effect for effect in _uncovered(before - after, after) if effect.kind in (*_RESTRICTING, "guard")]
    return sorted(
        [Widening(effect, False) for effect in gained] + [Widening(effect, True) for effect in lost]
    )


def _uncovered(changed: frozenset[Effect], others: frozenset[Effect]) -> Iterator[Effect]:
    """Leaves out the permission rules that lie inside one of the others."""
    rules: dict[tuple[str, str], RuleSet] = {}
    for effect in changed:
        if effect.kind in _RULE_KINDS:
            key = (effect.kind, effect.path)
            if key not in rules:
                rules[key] = RuleSet(
                    parse_rule(each.name) for each in others if (each.kind, each.path) == key
                )
            if rules[key].covering(parse_rule(effect.name)):
                continue
        yield effect


def _of_file(setup: Setup, file: File) -> Iterator[Effect]:
    if file.kind == "marketplace":
        yield from _of_marketplace(file)
    elif not setup.loss(file):
        yield from (_of_handler(handler) for handler in handlers(file) if not setup.loss(handler))
        for server in servers_in(file):
            if not server_loss(setup, server):
                yield Effect("server", server.name, file.path, _text(server.value))
        if isinstance(file, Component):
            yield from _of_agent(file) if file.kind == "agent" else _of_skill(setup, file)
        elif file.kind == "settings":
            yield from _of_settings(file)
        elif isinstance(file.scope, Plugin) and file.kind != "style":
            yield from _of_plugin(file.scope)


def _of_handler(handler: Handler) -> Effect:
    fields = {key: value for key, value in handler.fields.items() if key not in _COSMETIC_FIELDS}
    if command := hook_commands.command_line(handler):
        fields["command"] = _as_run(handler, command)
    files = handler.file.scope.workspace.files
    scripts = [
        (files.is_executable(run.path), zlib.crc32(files.document(run.path).text.encode(errors="replace")))
        for run in hook_commands.runs(handler)
        if run.path and files.is_file(run.path)
    ]
    kind = "guard" if handler.event in GUARD_EVENTS else "hook"
    return Effect(kind, handler.event, handler.file.path, _text([handler.matcher, fields, scripts]))


def _as_run(handler: Handler, command: str) -> str:
    """The command without the double quotes that make no difference on this machine."""
    known_folders = hook_commands.folders(handler)
    if any(" " in folder for folder in known_folders.values()):
        return command
    for word in reversed([word for each in shell.parse(command).commands for word in each.words]):
        written = command[word.start : word.end]
        bare = written.replace('"', "")
        is_path = bool(word.variables) and all(each.name in known_folders for each in word.variables)
        if is_path and bare == word.value and not set(bare) & set(" \t\n*?[;&|<>()'`"):
            command = command[: word.start] + bare.ljust(len(written), "\0") + command[word.end :]
    return command.replace("\0", "")


def _of_skill(setup: Setup, skill: Component) -> Iterator[Effect]:
    found = list(_while_in_use(setup, skill))
    yield from found
    has_powers = handlers(skill) or any(effect.kind not in _RESTRICTING for effect in found)
    # All that waits for the user, unless Claude is told of the skill or will be.
    if has_powers and skill.model_invocable and (skill.conditional or not setup.loading.unlisted(skill)):
        paths = skill.fields["paths"] if skill.conditional else None
        yield Effect("skill", skill.qualified_name, skill.path, _text(paths))


def _while_in_use(setup: Setup, skill: Component) -> Iterator[Effect]:
    if not breaks_guard(skill):
        for entry in tool_entries(skill.document, "allowed-tools"):
            if entry.tool:
                yield Effect("allowed-tools", entry.text, skill.path)
    for key in ("disallowed-tools", "disallowedTools"):
        for entry in tool_entries(skill.document, key):
            if entry.tool:
                yield Effect("disallowed-tools", entry.text, skill.path)
    if not setup.settings.get("disableSkillShellExecution"):
        yield from (Effect("command", command.text, skill.path) for command in body.commands(skill.document))


def _of_agent(agent: Component) -> Iterator[Effect]:
    yield Effect("agent", agent.qualified_name, agent.path)
    for tool in tools_in_effect(agent.document) or ():
        if tool not in READING_TOOLS:
            yield Effect("tool", tool, agent.path)
    if not agent.in_plugin:
        yield from _of_mode("permissionMode", agent.fields.get("permissionMode"), agent.path)
        if servers := agent.fields.get("mcpServers"):
            yield Effect("server", "mcpServers", agent.path, _text(servers))


def _of_mode(name: str, mode: Any, path: str) -> Iterator[Effect]:
    if mode in known.WIDER_MODES:
        yield Effect("setting", name, path, _text(mode))
    elif mode == "plan":
        yield Effect("restriction", name, path, _text(mode))


def _of_settings(file: File) -> Iterator[Effect]:
    """Whatever is not known to be harmless counts, since it may be newer than skillhone."""
    permissions = file.fields.get("permissions", {})
    values = file.fields | {f"permissions.{key}": value for key, value in permissions.items()}
    for key, value in values.items():
        place = key.removeprefix("permissions.")
        if key != place and place in known.RULE_LISTS:
            yield from (Effect(place, rule, file.path) for rule in value if isinstance(rule, str))
        elif key == "permissions.defaultMode":
            yield from _of_mode(key, value, file.path)
        elif key not in ("permissions", "hooks", *known.HARMLESS) and not place.startswith("_"):
            kind = "restriction" if key in known.RESTRICTING else "setting"
            yield from (Effect(kind, name, file.path, _text(leaf)) for name, leaf in _leaves(key, value))


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The single values in a setting. Inside an object, `false` may switch a protection off."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(f"{name}.{key}", member)
    elif isinstance(value, list):
        yield from ((name, item) for item in value)
    elif value is not False or ("." in name and not name.startswith("enabledPlugins.")):
        yield name, value


def _of_plugin(plugin: Plugin) -> Iterator[Effect]:
    """What a plugin starts by itself. It stands on each of its JSON files, as any of them can unload it."""
    for name in _ACTIVE_IN_PLUGIN:
        if plugin.workspace.files.exists(plugin.default(name)):
            yield Effect("setting", name, plugin.root)
    for key, value in plugin.fields.items():
        if key in _ACTIVE_IN_MANIFEST:
            yield Effect("setting", key, plugin.root, _text(value))


def _of_marketplace(file: File) -> Iterator[Effect]:
    """The plugins on offer that run or allow something. What a remote one holds cannot be seen from here."""
    workspace = file.scope.workspace
    marketplace = workspace.marketplaces(file.folder)[0]
    if marketplace_loss(marketplace):
        return
    for entry in marketplace.entries:
        if entry_loss(marketplace, entry):
            continue
        folder = marketplace.folder_of(entry)
        owners = workspace.owners(folder) if folder else []
        kinds = {effect.kind for scope in owners for effect in effects(Setup.of(scope), scope.files.values())}
        if any(isinstance(scope, Plugin) and any(_of_plugin(scope)) for scope in owners):
            kinds.add("plugin")  # Without a manifest, no file stands for them.
        inline = {key: entry[key] for key in ("hooks", "mcpServers", "lspServers") if key in entry}
        if not folder or inline or kinds - {*_RESTRICTING, "agent", "tool"}:
            yield Effect("plugin", entry["name"], file.path, _text([folder or entry["source"], inline]))


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)
