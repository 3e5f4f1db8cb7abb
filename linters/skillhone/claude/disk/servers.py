"""The MCP servers and language servers that a file declares, and which of them Claude Code accepts."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from skillhone.base.memo import remembered
from skillhone.claude.disk.components import File
from skillhone.claude.known.servers import LSP_SERVER, MCP_SERVER, RESERVED_SERVERS
from skillhone.syntax.document import KeyPath
from skillhone.syntax.schema import Mismatch, Shape, as_dict, as_list, mismatches

if TYPE_CHECKING:
    from skillhone.claude.disk.scopes import Scope

_ENDING = Shape("string", pattern=r"(?s)\..+", expects="a file ending that starts with a dot")


class Server(NamedTuple):
    file: File
    keys: KeyPath
    protocol: str  # "mcp" or "lsp"
    value: Any

    @property
    def name(self) -> str:
        return str(self.keys[-1])

    @property
    def fields(self) -> dict[str, Any]:
        return as_dict(self.value)

    @property
    def fields_in_effect(self) -> dict[str, Any]:
        """Those that its transport takes. In a valid server, each has its right type."""
        known = (MCP_SERVER if self.protocol == "mcp" else LSP_SERVER).chosen_by(self.value).fields
        return {key: value for key, value in self.fields.items() if key in known}

    @property
    def scope(self) -> "Scope":
        """For a marketplace entry's server, the entry's plugin."""
        if self.file.kind == "marketplace":
            return _entry_scope(self.file, int(self.keys[1])) or self.file.scope
        return self.file.scope

    @property
    def mismatches(self) -> list[Mismatch]:
        return list(server_mismatches(self.protocol, self.value, self.keys))

    @property
    def is_valid(self) -> bool:
        """Only a language server is refused for a key that Claude Code does not know."""
        return all(found.kind == "unknown" and self.protocol == "mcp" for found in self.mismatches)

    @property
    def has_reserved_name(self) -> bool:
        return self.protocol == "mcp" and self.name in RESERVED_SERVERS and self.file.scope.kind == "project"


def server_mismatches(protocol: str, value: Any, keys: KeyPath) -> Iterator[Mismatch]:
    yield from mismatches(MCP_SERVER if protocol == "mcp" else LSP_SERVER, value, keys)
    endings = value.get("extensionToLanguage") if protocol == "lsp" and isinstance(value, dict) else None
    if endings == {}:
        yield Mismatch("missing", (*keys, "extensionToLanguage", ".ending"), _ENDING)
    if isinstance(endings, dict):
        for ending in endings:
            yield from mismatches(_ENDING, ending, (*keys, "extensionToLanguage", ending))


@remembered
def servers_in(file: File) -> list[Server]:
    """Valid or not."""
    return _members(file, _tables(file))


def written_servers(file: File) -> list[Server]:
    """Also those of a project's agent, and of the entries of a marketplace's local plugins."""
    tables: list[tuple[str, KeyPath]] = []
    if file.kind == "agent" and file.scope.kind != "plugin":
        listed = as_list(file.fields.get("mcpServers"))
        tables = [("mcp", ("mcpServers", index)) for index in range(len(listed))]
    elif file.kind == "marketplace":
        for index, entry in enumerate(file.marketplace.entries):
            for protocol in ("mcp", "lsp"):
                if f"{protocol}Servers" in entry and _entry_scope(file, index):
                    tables.append((protocol, ("plugins", index, f"{protocol}Servers")))
    return servers_in(file) + _members(file, tables)


def _entry_scope(catalog: File, index: int) -> "Scope | None":
    marketplace = catalog.marketplace
    if not (folder := marketplace.folder_of(marketplace.entries[index])):
        return None
    return next((owner for owner in catalog.scope.workspace.owners(folder) if owner.root == folder), None)


def _members(file: File, tables: list[tuple[str, KeyPath]]) -> list[Server]:
    return [
        Server(file, (*keys, name), protocol, value)
        for protocol, keys in tables
        if isinstance(table := file.document.get(keys), dict)
        for name, value in table.items()
    ]


def _tables(file: File) -> list[tuple[str, KeyPath]]:
    if file.kind == "plugin":
        return [("mcp", ("mcpServers",)), ("lsp", ("lspServers",))]
    if file.kind == "state":
        project = file.scope.workspace.repository or file.scope.workspace.root
        return [("mcp", ("mcpServers",)), ("mcp", ("projects", project.replace(os.sep, "/"), "mcpServers"))]
    if file.kind == "mcp":
        # A plugin may leave the wrapper out.
        is_bare = file.scope.kind == "plugin" and "mcpServers" not in file.fields
        return [("mcp", () if is_bare else ("mcpServers",))]
    return [("lsp", ())] if file.kind == "lsp" else []
