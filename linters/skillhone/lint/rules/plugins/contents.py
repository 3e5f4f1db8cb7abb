"""Plugins that install, and lack what lies in their folder."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.paths import relative, resolve
from skillhone.base.wording import code, listed
from skillhone.claude.disk.components import File
from skillhone.claude.disk.hosting import is_this_repository
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.signs import signs_above
from skillhone.claude.known.plugins import COMPONENT_FIELDS, OTHER_PARTS
from skillhone.claude.setup.packages import names_in
from skillhone.lint.causes import by_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Severity
from skillhone.lint.guesses import SCRIPT_ENDINGS
from skillhone.lint.registry import rule
from skillhone.lint.rules.plugins.marketplaces import plugins_of

_UNWRITTEN = (
    r"(?im)\bnot (?:yet )?implemented|\b(?:placeholder|coming soon|work in progress|wip)\b|^#+ planned"
)


@rule("plugin-empty", "error", on="plugin marketplace")
@by_cause
def plugin_empty(file: File, config: Config) -> Iterator[tuple[str, Problem]]:
    """A plugin's folder holds skills, agents or whole plugins, and none is where it is looked for.

    The install reports success, and nothing loads. A plugin's skills lie in `skills/` below its `source`, or
    are listed under `skills`. It is a warning if an entry's folder holds nothing to load, and is
    documented as if it did, unless its README sends users to another marketplace or to `statusLine`.
    One that only delivers scripts, or says that it is not written yet, is an info.

    With: skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    Bad: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./skills"}]}
    Good: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./"}]}
    """
    for keys, plugin in plugins_of(file):
        # In a marketplace, the entry gets the finding.
        if (keys or not plugin.marketplace) and _is_empty(plugin):
            at, message = (*keys, "source") if keys else ("name",), "This plugin installs with nothing in it."
            if way_out := _way_to_fill(plugin):
                yield way_out, Problem(at, f"{message} {way_out}")
            elif keys and _promises_more(plugin):
                way_out = "It needs `skills/`, `commands/`, `agents/`, hooks or servers in its own folder."
                severity: Severity = "info" if _is_empty_on_purpose(plugin) else "warning"
                yield way_out, Problem(at, f"{message} {way_out}", severity=severity)


def _is_empty(plugin: Plugin) -> bool:
    if any(file.kind != "plugin" for file in plugin.files.values()):
        return False
    # Files below `skills/`, and listed paths, have findings of their own.
    has_skills = "skills" in plugin.workspace.files.folder(plugin.root).folders
    keys = {*COMPONENT_FIELDS, "dependencies"}
    return not has_skills and keys.isdisjoint(plugin.fields) and keys.isdisjoint(plugin.entry)


def _way_to_fill(plugin: Plugin) -> str | None:
    workspace, files = plugin.workspace, plugin.workspace.files
    for place in (".", "./.claude/skills", "./.agents/skills"):
        if any("SKILL.md" in files.folder(folder).files for folder in _folders_in(plugin, place)):
            return _listing(place)
    for folder in (*_folders_in(plugin, "."), *_folders_in(plugin, "plugins")):
        if plugin.marketplace and "plugin.json" in workspace.manifests(folder):
            source = "./" + relative(folder, plugin.marketplace.root)
            return f"The source must be a plugin's own folder, such as {code(source)}."
    return next(_ways_to_load(plugin), None)


def _promises_more(plugin: Plugin) -> bool:
    """Whether a page of it is past a stub, and it has no part of a rarer kind and no misplaced file."""
    workspace = plugin.workspace
    inside = workspace.files.folder(plugin.root)
    if not {*inside.files, *inside.folders, *plugin.fields, *plugin.entry}.isdisjoint(OTHER_PARTS):
        return False
    if _is_signpost(plugin):
        return False
    pages = (workspace.files.document(plugin.default(name)) for name in inside.files if name.endswith(".md"))
    if not any(page.has("\n## ") for page in pages):
        return False
    files = map(workspace.file, islice(workspace.files.below(plugin.root), MAX_MATCHES))
    return not any(file and (file.misplaced or file.document.fault) for file in files)


def _is_empty_on_purpose(plugin: Plugin) -> bool:
    """It is a way to deliver scripts, or holds the place for a plugin to come."""
    readme = plugin.workspace.files.document(plugin.default("README.md"))
    if re.search(_UNWRITTEN, f"{plugin.entry.get('description')}\n{readme.text[:500]}"):
        return True
    # Scripts in `hooks/` were meant to run by themselves.
    return "hooks" not in (names := names_in(plugin)) and any(name.endswith(SCRIPT_ENDINGS) for name in names)


def _is_signpost(plugin: Plugin) -> bool:
    """Whether it is only a README that has users add another repository, or set up a status line."""
    workspace = plugin.workspace
    inside = workspace.files.folder(plugin.root)
    if inside.folders - {".claude-plugin"}:
        return False
    readme = workspace.files.document(plugin.default("README.md"))
    if readme.has('"statusLine"'):
        return True
    added = re.findall(r"marketplace add (\S++)", readme.text)
    return bool(added) and not any(is_this_repository(workspace, source) for source in added)


@rule("plugin-leaves-out", "warning", on="marketplace")
@by_cause
def plugin_leaves_out(catalog: File, config: Config) -> Iterator[tuple[str, Problem]]:
    """A plugin loads no skill, command, agent or hook, and has some where only a project would.

    Users get the rest of the plugin without them. A plugin has no `.claude/` folder, and its skills lie in
    `skills/`. What lies in `.claude/` counts if the plugin's README names it. A plugin that is a whole
    repository is left alone, since it may keep those for its own work. That does not go for scripts in
    its `hooks/` that its README names, and that only the repository's own settings run.

    With: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    With: kit/commands/explain.md
        ---
        description: Explains an issue. Use when the user names one.
        ---
    Bad: kit/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    Good: kit/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    """
    workspace = catalog.scope.workspace
    for keys, plugin in plugins_of(catalog):
        is_whole = plugin.root == catalog.marketplace.root or workspace.files.exists(plugin.default(".git"))
        if is_whole and (scripts := _hooks_for_its_authors(plugin)):
            message = (
                f"Only `.claude/settings.json` runs {listed(scripts, most=3)}, so the plugin's users "
                "get no hooks. Add them to `hooks/hooks.json`."
            )
            yield "hooks", Problem((*keys, "source"), message)
        if is_whole or len(workspace.owners(plugin.root)) > 1 or _is_empty(plugin):
            continue
        for way_out in _ways_to_load(plugin):
            message = f"Users get {code(plugin.name)} without some of what is in its folder. {way_out}"
            yield way_out, Problem((*keys, "source"), message)


def _hooks_for_its_authors(plugin: Plugin) -> list[str]:
    """The scripts in `hooks/` that the README names, where only the project has hooks."""
    files = plugin.workspace.files
    names = files.folder(plugin.default("hooks")).files
    if "hooks" in (*plugin.fields, *plugin.entry) or any(name.endswith(".json") for name in names):
        return []
    hooks = str(files.document(resolve(plugin.root, ".claude/settings.json")).get(("hooks",)))
    readme = files.document(plugin.default("README.md"))
    run = (name for name in sorted(names) if re.search(rf"(?<!claude/)hooks/{re.escape(name)}", hooks))
    return [f"hooks/{name}" for name in run if readme.has(name)]


def _ways_to_load(plugin: Plugin) -> Iterator[str]:
    """One for each kind of which it loads none, and has some that are meant for its users."""
    files = plugin.workspace.files
    declared = {*plugin.fields, *plugin.entry, *files.folder(plugin.root).folders}
    if "skills" not in declared and not plugin.of_kind("skill"):
        meant = (folder for folder in _skill_folders(plugin) if _is_for_users(plugin, folder))
        if folder := next(meant, None):
            yield _listing("./" + relative(os.path.dirname(folder), plugin.root))
    for name in ("commands", "agents"):
        paths = files.below(resolve(plugin.root, f".claude/{name}"))
        if name not in declared and any(_is_for_users(plugin, path) for path in paths):
            yield f"Move `.claude/{name}/` to `{name}/`."
    hooks = str(files.document(resolve(plugin.root, ".claude/settings.json")).get(("hooks",)))
    if not plugin.of_kind("hooks") and "hooks" not in declared and "CLAUDE_PLUGIN_ROOT" in hooks:
        yield "Move the hooks in `.claude/settings.json` to `hooks/hooks.json`."


def _is_for_users(plugin: Plugin, path: str) -> bool:
    """Not if its own files have it read by its path. One in `.claude/` may serve the plugin's authors."""
    written = relative(path, plugin.root)
    if any(written + "/" in file.document.text for file in plugin.components):
        return False
    readme = plugin.workspace.files.document(plugin.default("README.md"))
    name = os.path.basename(path).removesuffix(".md")
    return not written.startswith(".claude/") or not plugin.components or readme.has(name)


def _skill_folders(plugin: Plugin) -> Iterator[str]:
    """At its root, or in a `skills/` one folder further down. Misplaced ones have findings of their own."""
    workspace = plugin.workspace
    for child in _folders_in(plugin, "."):
        if not signs_above(workspace, plugin.root, child) and not workspace.manifests(child):
            for folder in (child, *_folders_in(plugin, os.path.join(child, "skills"))):
                skill = workspace.file(os.path.join(folder, "SKILL.md"))
                if skill and not skill.misplaced:
                    yield folder


def _folders_in(plugin: Plugin, place: str) -> list[str]:
    folder = resolve(plugin.root, place)
    return [os.path.join(folder, name) for name in sorted(plugin.workspace.files.folder(folder).folders)]


def _listing(place: str) -> str:
    return f'Add `"skills": "{place if place.strip("./") else "./"}"`.'
