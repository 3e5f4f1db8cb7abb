"""What can be written at a place, and what each choice means. Completion and hover both read this."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol.types import CompletionItemKind as Kind

from skillhone.base.paths import resolve
from skillhone.base.wording import excerpt
from skillhone.claude.disk.components import Component, File
from skillhone.claude.known import builtins, hooks
from skillhone.claude.known.instructions import BUILTIN_STYLES
from skillhone.claude.known.tools import TOOLS
from skillhone.claude.setup import references
from skillhone.claude.setup.handlers import fired_as
from skillhone.claude.setup.instructions import styles
from skillhone.claude.setup.servers import server_variables
from skillhone.claude.setup.session import Setup, loss_of
from skillhone.claude.setup.variables import variables as provided
from skillhone.syntax.document import KeyPath
from skillhone.syntax.schema import Shape

# Where a variable, a path or a name is being typed. Each ends at the cursor.
_VARIABLE = re.compile(r"\$(?:\{[A-Z_]*+|C[A-Z_]*+)?\Z")
_VARIABLE_PATH = re.compile(r"\$\{?(CLAUDE_[A-Z_]++)\}?(?:\\?\")?/([\w./@+-]*+)\Z")
_RELATIVE_PATH = re.compile(r"(?:\]\(|(?<![^\s`\"'])(?=[\w.-]++/))([\w./@+-]*+)\Z")
_IMPORT = re.compile(r"(?<!\S)@([\w./+-]*+)\Z")
_SKILL_NAME = re.compile(r"(?:(?<![^\s`(\"'*])/|\bSkill\()([\w:-]*+)\Z")
_AGENT_NAME = re.compile(r"(?:\b(?:Agent|Task)\(|\bsubagent_type[\"']?[ :=]++[\"'`]?|@agent-)([\w:-]*+)\Z")
_QUALIFIED_NAME = re.compile(r"(?<![\w:-])(([\w-]++):[\w:-]*+)\Z")
_LAST_ENTRY = re.compile(r"[^ ,|(^]*+\Z")


class Choice(NamedTuple):
    text: str
    kind: Kind
    doc: str = ""  # Markdown, written by us.
    detail: str = ""  # Plain text, which may come from the user's files.
    is_string: bool = True


class Offer(NamedTuple):
    typed: int  # How many characters before the cursor a choice replaces.
    choices: list[Choice]


def for_value(file: File, shape: Shape, keys: KeyPath, before: str) -> Offer:
    """`before` is the value up to the cursor."""
    if shape.names == "path":
        root = base_of_paths(file, keys)
        lead = "./" if not before and file.kind in ("plugin", "marketplace") else ""
        offer = _paths(file, root, before)
        return offer._replace(choices=[choice._replace(text=lead + choice.text) for choice in offer.choices])
    if shape.names in ("tool", "permission") and (names := _names_in_text(file, before)):
        return names
    if runs_command(keys) or (in_server(file, keys) and "$" in before):
        return _variables_or_paths(file, before, keys) or Offer(0, [])
    if before.count("(") > before.count(")") and shape.names != "matcher":
        return Offer(0, [])  # The argument of a tool, as in `Bash(git `.
    is_list = shape.names in ("tool", "skill", "matcher")
    last = _LAST_ENTRY.search(before) if is_list else None
    return Offer(len(last[0] if last else before), list(values(file, shape, keys)))


def for_body(file: File, before: str) -> Offer | None:
    """`before` is the line up to the cursor."""
    if offer := _variables_or_paths(file, before, None) or _names_in_text(file, before):
        return offer
    found = _RELATIVE_PATH.search(before)
    if file.kind in ("memory", "rule"):
        found = _IMPORT.search(before) or found
    return _paths(file, file.folder, found[1]) if found else None


def values(file: File, shape: Shape, keys: KeyPath) -> Iterator[Choice]:
    for value in shape.values:
        yield Choice(value, Kind.EnumMember, shape.variants[value].doc if value in shape.variants else "")
    if shape.types.split()[0] in ("boolean", "flag"):
        yield from (Choice(word, Kind.Keyword, is_string=False) for word in ("true", "false"))
    names = shape.names
    if names == "matcher" and (event := event_of(file, keys)):
        yield from (Choice(value, Kind.EnumMember) for value in event.values)
        names = {hooks.TOOL: "tool", hooks.AGENT: "agent", hooks.COMMAND: "skill"}.get(event.subject, "")
    if names in ("tool", "permission"):
        yield from (Choice(name, Kind.Function, doc) for name, doc in TOOLS.items())
    elif names == "model":
        yield from (Choice(name, Kind.EnumMember, doc) for name, doc in builtins.MODEL_ALIASES.items())
    elif names == "style":
        yield from (Choice(name, Kind.EnumMember) for name in (*styles(Setup.around(file)), *BUILTIN_STYLES))
    elif names in ("skill", "agent"):
        yield from _components(file, agent=names == "agent")


def variables(file: File, keys: KeyPath | None = None) -> dict[str, str]:
    """The variables that have a value in the body, or the hook or server at these keys, explained."""
    names = server_variables(file) if keys and in_server(file, keys) else provided(file, keys)
    return {name: builtins.VARIABLES[name] for name in names if name in builtins.VARIABLES}


def in_server(file: File, keys: KeyPath) -> bool:
    return file.kind in ("mcp", "lsp") or "mcpServers" in keys or "lspServers" in keys


def event_of(file: File, keys: KeyPath) -> hooks.Event | None:
    return next((hooks.EVENTS[fired_as(file, str(key))] for key in keys if key in hooks.EVENTS), None)


def runs_command(keys: KeyPath) -> bool:
    return keys[-1:] == ("command",) or keys[-2:-1] == ("args",)


def base_of_paths(file: File, keys: KeyPath) -> str:
    """The folder that a field's path starts from."""
    if file.kind not in ("plugin", "marketplace", "settings"):
        return file.folder
    root = os.path.dirname(file.folder)
    entry = file.document.get(keys[:2])
    if file.kind == "marketplace" and isinstance(entry, dict) and keys[2:] != ("source",):
        return file.scope.workspace.marketplaces(root)[0].folder_of(entry) or root
    return root


def as_component(file: File) -> Component:
    """Names resolve alike from any file of a scope."""
    return file if isinstance(file, Component) else Component(file.path, file.kind, file.scope, "")


def _variables_or_paths(file: File, before: str, keys: KeyPath | None) -> Offer | None:
    if found := _VARIABLE.search(before):
        known = variables(file, keys)
        offered = [Choice(f"${{{name}}}", Kind.Variable, doc) for name, doc in known.items()]
        if "CLAUDE_SESSION_ID" in known:
            offered.append(Choice("$ARGUMENTS", Kind.Variable, "All that the user typed after the name."))
        return Offer(len(found[0]), offered)
    found = _VARIABLE_PATH.search(before)
    base = provided(file, keys).get(found[1]) if found and found[1] in variables(file, keys) else None
    return _paths(file, base, found[2]) if found and base else None


def _paths(file: File, base: str, written: str) -> Offer:
    parent, _, typed = written.rpartition("/")
    folder = file.scope.workspace.files.folder(resolve(base, parent))
    names = [
        Choice(name + "/", Kind.Folder) for name in folder.folders if name not in (".git", "__pycache__")
    ]
    return Offer(len(typed), names + [Choice(name, Kind.File) for name in folder.files])


def _names_in_text(file: File, before: str) -> Offer | None:
    qualified = _QUALIFIED_NAME.search(before)
    if qualified and (plugin := references.plugin_named(file.scope, qualified[2])):
        return Offer(
            len(qualified[1]),
            [_choice(component) for component in plugin.components if not loss_of(component)],
        )
    for pattern, agent in ((_SKILL_NAME, False), (_AGENT_NAME, True)):
        if found := pattern.search(before):
            return Offer(len(found[1]), list(_components(file, agent=agent)))
    return None


def _components(file: File, *, agent: bool) -> Iterator[Choice]:
    for (is_agent, _), component in Setup.around(file).loading.winners.items():
        if is_agent == agent and component is not file:
            yield _choice(component)
    if agent:
        yield from (Choice(name, Kind.Class, "Built into Claude Code.") for name in builtins.BUILTIN_AGENTS)


def _choice(component: Component) -> Choice:
    kind = Kind.Class if component.kind == "agent" else Kind.Function
    return Choice(component.qualified_name, kind, detail=excerpt(component.description, 200))
