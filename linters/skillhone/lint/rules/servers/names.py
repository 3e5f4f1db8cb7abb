"""Servers and plugins that are named in one place, and called otherwise where they are declared."""

import re
from collections.abc import Iterator

from skillhone.base.paths import is_inside, resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.dotfiles import is_own_project
from skillhone.claude.disk.plugins import Marketplace
from skillhone.claude.disk.scopes import Project
from skillhone.claude.setup.servers import mcp_servers
from skillhone.claude.setup.session import Setup
from skillhone.lint import edits
from skillhone.lint.causes import by_wording
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Related, Severity
from skillhone.lint.registry import rule
from skillhone.lint.suggest import near_miss
from skillhone.syntax.document import KeyPath, Span
from skillhone.syntax.schema import as_dict


@rule("server-not-found", "warning", on="settings hooks skill command agent")
def server_not_found(file: File, config: Config) -> Iterator[Problem]:
    """A rule, a matcher, a tool list or an approval misspells the name of a server that is declared here.

    It applies to no tool. In a tool's name, each character of the server's name other than a letter, a
    digit or `-` becomes `_`. Names that resemble no server here may be the user's own, and are left alone.

    With: .mcp.json
        {"mcpServers": {"issue-tracker": {"command": "tracker"}}}
    Bad: .claude/settings.json
        {"permissions": {"deny": ["mcp__issue_tracker__delete"]}}
    Good: .claude/settings.json
        {"permissions": {"deny": ["mcp__issue-tracker__delete"]}}
    """
    document = file.document
    head = document.text[: document.body_start] if isinstance(file, Component) else document.text
    if "mcp__" not in head and "Mcpjson" not in head:
        return
    servers = mcp_servers(Setup.around(file))
    starts = {f"{name}__".partition("__")[0] for name in servers}  # A name may hold `__`, or end in `_`.
    used: dict[str, list[Span]] = {}
    for found in re.finditer(r"\bmcp__(\w[\w.-]*?)(?=__|[\"',\s|)]|\Z)", head):
        used.setdefault(found[1], []).append(Span(*found.span(1)))
    for name, spans in used.items():
        # With both spellings, the other one is for users who add the server themselves.
        meant = None if name in starts else near_miss(name, servers)
        if meant and meant not in used:
            message = (
                f"No server here is called {code(name)}, so this applies to no tool.{did_you_mean(meant)}"
            )
            fix = edits.replace_text(spans[0], meant)
            fix = fix._replace(edits=tuple(fix.edits[0]._replace(span=span) for span in spans))
            related = (Related(servers[meant].file, servers[meant].keys, "The server"),)
            yield Problem(spans[0], message, fix, related=related)
    names = [server.name for server in servers.values()]
    for key in ("enabledMcpjsonServers", "disabledMcpjsonServers"):
        for name, source, keys in Setup.of(file).settings.items(key):
            if source is file and name not in names and (meant := near_miss(name, names)):
                message = (
                    f"`.mcp.json` has no server {code(name)}, so this has no effect.{did_you_mean(meant)}"
                )
                yield Problem(keys, message, edits.set_value(document, keys, meant))


@rule("plugin-not-found", "error", on="settings", keys="enabledPlugins")
@by_wording
def plugin_not_found(file: File, config: Config) -> Iterator[Problem]:
    """A key of `enabledPlugins` leads to no plugin.

    Nothing is turned on. The key is `plugin@marketplace`, with the `name` that each has in marketplace.json.
    Marketplaces that lie elsewhere are taken on trust.

    With: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    Bad: .claude/settings.json
        {"enabledPlugins": {"kit": true}}
    Good: .claude/settings.json
        {"enabledPlugins": {"kit@acme": true}}
    """
    local = _local_marketplaces(file)
    known = [*local, *Setup.of(file).settings.members("extraKnownMarketplaces")]
    for key, enabled in as_dict(file.fields["enabledPlugins"]).items():
        if not enabled or not key[:1].isalnum():
            continue
        name, _, catalog = key.partition("@")
        severity: Severity | None = None
        if not catalog:
            cause = f"{code(key)} lacks `@` and its marketplace"
            meant = next((f"{name}@{other}" for other in local if name in local[other].named), None)
        elif catalog in local and name not in local[catalog].named:
            cause = f"The marketplace {code(catalog)} lists no plugin {code(name)}"
            meant = (alike := near_miss(name, local[catalog].named)) and f"{alike}@{catalog}"
        elif catalog not in known and (alike := near_miss(catalog, known)):
            cause = f"No marketplace here is called {code(catalog)}"
            meant, severity = f"{name}@{alike}", "warning"
        else:
            continue
        keys = ("enabledPlugins", key)
        fix = edits.rename_key(file.document, keys, meant) if meant else None
        message = f"{cause}, so nothing is turned on.{did_you_mean(meant)}"
        yield Problem(file.document.key_span(keys), message, fix, severity)


def _local_marketplaces(file: File) -> dict[str, Marketplace]:
    """Those around the project, and those in folders that its settings name."""
    folders = [file.folder]
    for setting in Setup.of(file).settings.members("extraKnownMarketplaces").values():
        if folder := _folder_of(setting.file, setting.keys):
            folders.append(folder)
    found = (catalog for folder in folders for catalog in file.scope.workspace.marketplaces(folder))
    return {str(catalog.data.get("name")): catalog for catalog in found if catalog.entries}


def _folder_of(file: File, keys: KeyPath) -> str | None:
    """For an entry of `extraKnownMarketplaces` that has a relative path."""
    source = as_dict(file.document.get((*keys, "source")))
    path = source.get("path")
    if (
        source.get("source") != "directory"
        or not isinstance(path, str)
        or not isinstance(file.scope, Project)
    ):
        return None
    return resolve(file.scope.directory, path) if path.startswith(".") and path.isprintable() else None


@rule("marketplace-not-found", "error", on="settings", keys="extraKnownMarketplaces")
@by_wording
def marketplace_not_found(file: File, config: Config) -> Iterator[Problem]:
    """A folder under `extraKnownMarketplaces` holds no marketplace.

    None of its plugins load. The path starts at the project, and names the folder that holds
    `.claude-plugin`. One that leaves the project, or that git ignores, is taken on trust.

    With: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    Bad: .claude/settings.json
        {"extraKnownMarketplaces": {"acme": {"source": {"source": "directory", "path": "./.claude-plugin"}}}}
    Good: .claude/settings.json
        {"extraKnownMarketplaces": {"acme": {"source": {"source": "directory", "path": "."}}}}
    """
    project, files = file.scope, file.scope.workspace.files
    if not isinstance(project, Project) or not is_own_project(project):
        return
    for name in as_dict(file.fields["extraKnownMarketplaces"]):
        folder = _folder_of(file, ("extraKnownMarketplaces", name))
        if not folder or not is_inside(folder, project.directory):
            continue
        catalog = resolve(folder, ".claude-plugin/marketplace.json")
        if files.is_file(catalog) or files.tree.is_unfetched(catalog) or files.tree.is_ignored(catalog):
            continue
        keys = ("extraKnownMarketplaces", name, "source", "path")
        message = "There is no `.claude-plugin/marketplace.json` in this folder, so none of its plugins load."
        yield Problem(keys, f"{message} Name the folder that holds `.claude-plugin`.")
