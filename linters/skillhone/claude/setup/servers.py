"""Which servers start, and what is filled into their fields."""

import re

from skillhone.base.memo import remembered
from skillhone.claude.disk.components import File
from skillhone.claude.disk.servers import Server, servers_in
from skillhone.claude.setup.losses import Loss
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.tools import scoped_server

# `${NAME}` and `${NAME:-default}` come from the user's environment. No other form is touched.
PLACEHOLDER = r"\$\{([A-Za-z_]\w*+)(:-[^}]*+)?\}"


def server_loss(setup: Setup, server: Server) -> Loss | None:
    """Why Claude Code never starts it. A project's server also needs each user's approval."""
    file = server.file
    if loss := setup.loss(file):
        return loss
    if file.kind == "mcp" and file.scope.kind == "plugin" and file.document.bom:
        return Loss("the file starts with a byte-order mark", "file", file.path)
    if not server.is_valid:
        return Loss("it is not a valid server", "server", file.path)
    if file.kind == "lsp" and not all(other.is_valid for other in servers_in(file)):
        return Loss("another server in the file is invalid", "file", file.path)
    if server.has_reserved_name:
        return Loss("its name is reserved", "server", file.path)
    if file.scope.kind != "project":
        return None
    for setting in setup.settings.items("disabledMcpjsonServers"):
        if setting.value == server.name and file.kind == "mcp":
            return Loss("`disabledMcpjsonServers` names it", "server", setting.file.path)
    for other in _by_name(setup).get(server.name, ()):
        if _rank(other) > _rank(server) and not server_loss(setup, other):
            return Loss("another server has the same name", "name", other.file.path)
    return None


@remembered
def _by_name(setup: Setup) -> dict[str, list[Server]]:
    """The servers that have no plugin's prefix."""
    found: dict[str, list[Server]] = {}
    for scope in setup.scopes:
        if scope.kind == "project":
            for file in (*scope.of_kind("state"), *scope.of_kind("mcp")):
                for server in servers_in(file):
                    found.setdefault(server.name, []).append(server)
    return found


def _rank(server: Server) -> int:
    """The user's own for this project beats the project's, which beats the user's for all projects."""
    if server.file.kind != "state":
        return 1
    return 2 if server.keys[0] == "projects" else 0


def mcp_servers(setup: Setup) -> dict[str, Server]:
    """By the name that stands in their tools' names, whether or not they start."""
    return {
        name_in_tools(server): server
        for scope in setup.scopes
        for file in scope.files.values()
        if file.kind in ("mcp", "plugin", "state")
        for server in servers_in(file)
        if server.protocol == "mcp"
    }


def name_in_tools(server: Server) -> str:
    scope = server.file.scope
    if scope.kind == "plugin":
        return scoped_server(scope.name, server.name)
    return re.sub(r"[^\w-]", "_", server.name)


def server_variables(file: File) -> tuple[str, ...]:
    """Claude Code's own variables that are filled in, and only when written without a default."""
    in_plugin = file.kind == "marketplace" or (file.scope.kind == "plugin" and file.kind != "agent")
    return ("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR") if in_plugin else ()
