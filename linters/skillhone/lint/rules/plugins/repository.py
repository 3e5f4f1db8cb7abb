"""A plugin that works in its author's folder, and is spoilt by the repository around it."""

import os
import re
from collections.abc import Iterator

from skillhone.base.paths import ancestors, is_inside, relative, resolve
from skillhone.base.wording import code, listed
from skillhone.claude.disk.components import File
from skillhone.claude.disk.installers import is_copied_to_projects
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.servers import servers_in
from skillhone.claude.disk.walk import Patterns
from skillhone.claude.known.kinds import KINDS
from skillhone.claude.setup.session import Setup
from skillhone.lint.config import Config
from skillhone.lint.findings import Fix, Problem, Severity
from skillhone.lint.registry import rule
from skillhone.lint.rules.plugins.marketplaces import plugins_of
from skillhone.syntax.schema import as_list

_OWN_PATH = r'\$\{CLAUDE_PLUGIN_ROOT\}\\?"?/([\w./@-]++)'
_INSTALLED_LATER = ("node_modules", ".venv", "venv")


@rule("plugin-file-ignored", "warning", on="plugin marketplace")
def plugin_file_ignored(file: File, config: Config) -> Iterator[Problem]:
    """Git ignores a file that a plugin needs.

    The plugin works where it was written, and users get it without that file. This covers its servers and
    hooks, the scripts that they start, and a skill whose folder has an ignored name such as `build`.

    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    With: kit/.mcp.json
        {"mcpServers": {"db": {"command": "db-server"}}}
    Bad: .gitignore
        .mcp.json
    Good: .gitignore
        /.mcp.json
    """
    for keys, plugin in plugins_of(file):
        if file.kind == "marketplace" and plugin.manifest:
            continue
        if plugin.marketplace and not plugin.entry:
            continue  # It is released from elsewhere, or not at all.
        if lost := [relative(path, plugin.root) for path in _ignored_parts(plugin)]:
            message = f"Git ignores {listed(lost, most=3)}, so users install an incomplete plugin."
            yield Problem((*keys, "name"), f"{message} Add an exception to .gitignore, and commit it.")


def _ignored_parts(plugin: Plugin) -> list[str]:
    files = plugin.workspace.files
    ignored = files.tree.ignored_around(plugin.root)
    if ignored is None:
        ignored = _ignored_without_git(plugin)
    if not ignored or not ignored.isdisjoint(ancestors(plugin.root)):
        return []  # A plugin that is ignored as a whole is not meant to ship.
    lost = [path for path in _needed(plugin) if not ignored.isdisjoint(ancestors(path))]
    if skills := [skill.folder for skill in plugin.of_kind("skill") if skill.folder in ignored]:
        # A pattern that gives a skill's own path keeps it private on purpose.
        names = {line.rstrip("/ ") for patterns in _patterns(plugin) for line in patterns.lines}
        lost += (folder for folder in skills if os.path.basename(folder) in names)
    return lost


def _needed(plugin: Plugin) -> list[str]:
    """Its JSON files, and the files that they name."""
    needed = []
    for file in plugin.files.values():
        if KINDS[file.kind].group != "config":
            continue
        named = re.findall(_OWN_PATH, file.document.text)
        if named or not _is_also_projects(plugin, file):  # Otherwise it holds its author's own servers.
            needed.append(file.path)
        needed += (
            resolve(plugin.root, path) for path in named if not any(name in path for name in _INSTALLED_LATER)
        )
    return list(filter(plugin.workspace.files.is_file, dict.fromkeys(needed)))


def _patterns(plugin: Plugin) -> list[Patterns]:
    """Those of the .gitignore files from the plugin's up."""
    workspace = plugin.workspace
    folders = (folder for folder in ancestors(plugin.root) if is_inside(folder, workspace.top))
    return [
        Patterns(folder, workspace.files.document(os.path.join(folder, ".gitignore")).text.splitlines())
        for folder in folders
        if ".gitignore" in workspace.files.folder(folder).files
    ]


def _ignored_without_git(plugin: Plugin) -> set[str]:
    if not (lists := _patterns(plugin)):
        return set()
    asked = dict.fromkeys(_needed(plugin), False) | {skill.folder: True for skill in plugin.of_kind("skill")}
    ignored = set()
    for path, is_folder in asked.items():
        verdicts = (patterns.verdict(path, is_folder) for patterns in lists)
        if next((verdict for verdict in verdicts if verdict is not None), False):
            ignored.add(path)
    return ignored


def _is_also_projects(plugin: Plugin, file: File) -> bool:
    return file.path == os.path.join(plugin.workspace.top, ".mcp.json")


@rule("plugin-bin-not-executable", "warning", on="plugin marketplace")
def plugin_bin_not_executable(file: File, config: Config) -> Iterator[Problem]:
    """A program in a plugin's `bin/` lacks its run bit.

    That folder is on the `PATH` of Claude's shell, where a call by the program's name then fails. A file with
    an extension is left alone, and so is the `bin/` of an npm package, since npm sets the bit. One that is
    only ever handed to an interpreter is an info.

    With: .claude-plugin/plugin.json
        {"name": "kit"}
    Bad: bin/sort-logs (not executable)
        #!/bin/sh
    Good: bin/sort-logs (executable)
        #!/bin/sh
    """
    for keys, plugin in plugins_of(file):
        if file.kind == "marketplace" and plugin.manifest:
            continue
        for path in _programs_without_run_bit(plugin):
            message = f"{code(relative(path, plugin.root))} is not executable, so a call by its name fails."
            fix = Fix("Set the run bit", safe=True, make_executable=path)
            severity: Severity | None = "info" if _is_run_by_interpreter(plugin, path) else None
            message += " Run `chmod +x` on it, and commit that."
            yield Problem((*keys, "name"), message, fix, severity, cause=os.path.dirname(path))


def _is_run_by_interpreter(plugin: Plugin, path: str) -> bool:
    """Whether it is shown behind one, and nothing that the plugin loads calls it otherwise."""
    name = re.escape(os.path.basename(path))
    behind = rf"\b(?:python[\d.]*+|node|bun|ruby|perl|(?:ba|z)?sh) \S{{0,200}}bin/{name}\b"
    loaded = [file.document.text for file in plugin.files.values() if file.kind != "plugin"]
    readme = plugin.workspace.files.document(plugin.default("README.md")).text
    if not any(re.search(behind, text) for text in (readme, *loaded)):
        return False
    return not any(re.search(rf"(?<![\w-]){name}(?![\w-])", re.sub(behind, "", text)) for text in loaded)


def _programs_without_run_bit(plugin: Plugin) -> Iterator[str]:
    files, folder = plugin.workspace.files, plugin.default("bin")
    for name in files.folder(folder).files:
        path = os.path.join(folder, name)
        if "." in name or files.is_executable(path) or not files.document(path).text.startswith("#!"):
            continue
        if not files.document(plugin.default("package.json")).get(("bin",)):
            yield path


@rule("plugin-servers-in-project", "warning", on="mcp")
def plugin_servers_in_project(file: File, config: Config) -> Iterator[Problem]:
    """A plugin's `.mcp.json` is also that of the project in which it is developed.

    Whoever starts Claude Code in the repository gets the same servers as the project's. There,
    `${CLAUDE_PLUGIN_ROOT}` is not filled in, and the key `mcpServers` may not be left out. Put the servers in
    plugin.json. This is the usual place for a plugin's servers, so it is an info unless the project's
    settings turn them on, or an installer copies the file into other projects.

    With: .claude/settings.json
        {"enabledMcpjsonServers": ["db"]}
    With: server.js
        // The server.
    Bad: .claude-plugin/plugin.json
        {"name": "kit"}
    Bad: .mcp.json
        {"mcpServers": {"db": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.js"]}}}
    Good: .claude-plugin/plugin.json
        {"name": "kit",
         "mcpServers": {"db": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.js"]}}}
    """
    plugin, workspace = file.scope, file.scope.workspace
    if not isinstance(plugin, Plugin) or not _is_also_projects(plugin, file):
        return
    beside = workspace.files.folder(file.folder)
    if "CLAUDE.md" not in beside.files and ".claude" not in beside.folders:
        return
    settings = Setup.at(workspace, file.folder).settings
    turned_on = as_list(settings.get("enabledMcpjsonServers"))
    is_wanted = settings.get("enableAllProjectMcpServers") is True or is_copied_to_projects(file)

    def severity(*names: str) -> Severity | None:
        return None if is_wanted or any(name in turned_on for name in names) else "info"

    if "mcpServers" not in file.fields and servers_in(file):
        message = "In this repository, Claude Code also reads this as the project's file, and refuses it."
        yield Problem((), f"{message} Put the servers under `mcpServers`.", severity=severity(*file.fields))
        return
    turned_off = as_list(settings.get("disabledMcpjsonServers"))
    for server in servers_in(file):
        if "${CLAUDE_PLUGIN_ROOT}" in str(server.value) and server.name not in turned_off:
            message = (
                f"In this repository, {code(server.name)} also starts as the project's server, where "
                "`${CLAUDE_PLUGIN_ROOT}` is not set and it fails. Move it to `mcpServers` in plugin.json."
            )
            yield Problem(file.document.key_span(server.keys), message, severity=severity(server.name))
            return
