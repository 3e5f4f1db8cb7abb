"""Servers that Claude Code refuses, and keys in them that it ignores."""

from collections.abc import Iterator

from skillhone.base.wording import code, count
from skillhone.claude.disk.components import File
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.servers import Server, servers_in, written_servers
from skillhone.claude.known.kinds import KINDS
from skillhone.lint import edits, restructure
from skillhone.lint.causes import by_wording
from skillhone.lint.config import Config
from skillhone.lint.findings import Fix, Problem
from skillhone.lint.mismatch import explain, meant_key
from skillhone.lint.registry import rule
from skillhone.syntax.document import Span
from skillhone.syntax.schema import Mismatch

# What other programs put around their servers.
_WRAPPERS = ("servers", "mcp", "mcp_servers", "mcp-servers", "mcpservers", "lspServers")


@rule("server-invalid", "error", on="mcp lsp")
@by_wording
def server_invalid(file: File, config: Config) -> Iterator[Problem]:
    """A server in `.mcp.json` or `.lsp.json` has a shape that Claude Code refuses.

    An MCP server is dropped. One bad language server drops all in its file. A server at a URL needs a
    `type`, every value under `args`, `env` and `headers` is a string, and a project's servers stand under
    `mcpServers`.

    Bad: .mcp.json
        {"mcpServers": {"docs": {"url": "https://docs.example.com/mcp"}}}
    Good: .mcp.json
        {"mcpServers": {"docs": {"type": "http", "url": "https://docs.example.com/mcp"}}}
    """
    if problem := _file_problem(file):
        yield problem
        return
    servers = servers_in(file)
    lost = "Claude Code drops this server."
    if file.kind == "lsp" and len(servers) > 1:
        lost = f"Claude Code drops this file's {count(len(servers), 'server')}."
    for server in servers:
        if server.has_reserved_name:
            message = f"The name {code(server.name)} is reserved. {lost} Rename it."
            yield Problem(file.document.key_span(server.keys), message)
        elif file.kind == "mcp" and isinstance(server.value, str) and not server.name[:1].isalpha():
            continue  # A note or a `$schema`, which loses nothing.
        elif "url" in server.fields and server.fields.keys().isdisjoint(("type", "command")):
            yield _without_type(server, lost)
        else:
            for mismatch in server.mismatches:
                if mismatch.kind != "unknown" or file.kind == "lsp":
                    yield _mismatch_problem(server, mismatch, lost)


def _file_problem(file: File) -> Problem | None:
    document, lost = file.document, KINDS[file.kind].lost
    in_plugin = file.scope.kind == "plugin"
    if file.kind == "mcp" and in_plugin and document.bom:
        message = f"A plugin's server file may not start with a byte-order mark. {lost} Save it without one."
        return Problem(Span(0, 0), message, Fix("Remove the byte-order mark", safe=True, drop_bom=True))
    if not isinstance(document.data, dict):
        return Problem((), f"The file must be an object. {lost}")
    if file.kind == "mcp" and "mcpServers" in file.fields:
        is_object = isinstance(file.fields["mcpServers"], dict)
        return None if is_object else Problem(("mcpServers",), f"This must be an object, by name. {lost}")
    for key in (*_WRAPPERS, "mcpServers"):
        table = file.fields.get(key)
        if isinstance(table, dict) and table.keys().isdisjoint(("command", "url")):
            if file.kind == "lsp":
                fix = restructure.fix(f"Remove {code(key)}", restructure.unwrap(document, (key,)), safe=True)
                return Problem(document.key_span((key,)), f"Servers stand at the top here. {lost}", fix)
            message = f"Servers are read from `mcpServers`, not {code(key)}. {lost}"
            return Problem(
                document.key_span((key,)), message, edits.rename_key(document, (key,), "mcpServers")
            )
    if in_plugin or not any(isinstance(value, dict) for value in file.fields.values()):
        return None
    steps = restructure.nest(document, (), list(file.fields), "mcpServers")
    fix = restructure.fix("Put them under `mcpServers`", steps)
    return Problem((), f"A project's servers must stand under `mcpServers`. {lost}", fix)


def _without_type(server: Server, lost: str) -> Problem:
    transport = "sse" if str(server.fields["url"]).rstrip("/").endswith("/sse") else "http"
    way_out = f'Add `"type": "{transport}"`'
    fix = restructure.fix(way_out, restructure.add(server.file.document, server.keys, "type", transport))
    return Problem((*server.keys, "url"), f"A server at a URL needs a `type`. {lost} {way_out}.", fix)


def _mismatch_problem(server: Server, mismatch: Mismatch, lost: str) -> Problem:
    document = server.file.document
    if mismatch.keys[-1] == mismatch.value and mismatch.keys[-2:-1] == ("extensionToLanguage",):
        fix = edits.rename_key(document, mismatch.keys, "." + mismatch.value.lstrip("*."), safe=True)
        return Problem(document.key_span(mismatch.keys), f"A file ending must start with a dot. {lost}", fix)
    return explain(document, mismatch, lost)


@rule("server-ignored-key", "warning", on="mcp plugin")
@by_wording
def server_ignored_key(file: File, config: Config) -> Iterator[Problem]:
    """An MCP server has a key that Claude Code ignores.

    `"disabled": true` is another program's: Claude Code starts the server all the same. Keys that resemble
    no known one are left alone.

    Bad: .mcp.json
        {"mcpServers": {"db": {"command": "db-server", "disabled": true}}}
    Good: .mcp.json
        {"mcpServers": {"db": {"command": "db-server"}}}
    Good: .claude/settings.json
        {"disabledMcpjsonServers": ["db"]}
    """
    way_out = "Remove the server." if file.scope.kind == "plugin" else "List it in `disabledMcpjsonServers`."
    for server in servers_in(file):
        if server.protocol != "mcp" or not server.is_valid:
            continue
        for mismatch in server.mismatches:
            key = mismatch.keys[-1]
            if (key, mismatch.value) in (("disabled", True), ("enabled", False)):
                message = f"Claude Code ignores {code(key)}, so the server is still offered. {way_out}"
                yield Problem(file.document.key_span(mismatch.keys), message)
            elif mismatch.value and key == "envFile":
                message = (
                    "Claude Code ignores `envFile`, so the server lacks its variables. Name them in `env`."
                )
                yield Problem(file.document.key_span(mismatch.keys), message)
            elif mismatch.value and key != "cwd" and meant_key(mismatch):
                yield explain(file.document, mismatch, "Claude Code ignores it.")


@rule("server-not-started", "error", on="agent marketplace", keys="mcpServers plugins")
@by_wording
def server_not_started(file: File, config: Config) -> Iterator[Problem]:
    """A server that is written into an agent or a marketplace entry never starts.

    An agent's `mcpServers` is a list, of names and of `name: server` pairs. An entry's `mcpServers` counts
    only for a plugin without a plugin.json.

    Bad: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        mcpServers:
          db: {command: db-server}
        ---
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        mcpServers:
          - db: {command: db-server}
        ---
    """
    lost = "The agent starts without this server."
    if (
        file.kind == "agent"
        and file.scope.kind != "plugin"
        and isinstance(file.fields.get("mcpServers"), dict)
    ):
        if file.fields["mcpServers"]:
            yield Problem(("mcpServers",), f"This must be a list. {lost} Put `- ` before each name.")
        return
    reported = set()
    for server in written_servers(file):
        holder, plugin = server.keys[:-1], server.scope
        if holder in reported or server.protocol != "mcp":
            continue
        problem = None
        if file.kind == "marketplace":
            if isinstance(plugin, Plugin) and plugin.manifest and server.name not in plugin.servers:
                message = "With a plugin.json, an entry's servers do not start. Move them to `.mcp.json`."
                problem = Problem(holder, message)
        elif not isinstance(server.value, dict):
            problem = Problem(holder, f"This must be a name, or `name: server`. {lost}")
        elif "url" in server.fields and server.fields.keys().isdisjoint(("type", "command")):
            problem = Problem((*server.keys, "url"), f"A server at a URL needs a `type`. {lost}")
        elif mismatch := next((found for found in server.mismatches if found.kind != "unknown"), None):
            problem = explain(file.document, mismatch, lost)
        if problem:
            reported.add(holder)
            yield problem
