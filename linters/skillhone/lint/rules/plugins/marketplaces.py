"""marketplace.json."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from skillhone.base.paths import is_inside, relative, resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import File
from skillhone.claude.disk.hosting import is_this_repository
from skillhone.claude.disk.plugins import MANIFEST, Marketplace, Plugin, is_reserved, plugin_mismatches
from skillhone.claude.known.plugins import (
    COMPONENT_FIELDS,
    ENTRY,
    MARKETPLACE,
    OFFICIAL_MARKETPLACES,
    PAGE_OF_REPOSITORY,
)
from skillhone.lint import edits
from skillhone.lint.causes import by_cause, by_wording, one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.consequences import CANNOT_ADD
from skillhone.lint.findings import Problem, Related
from skillhone.lint.mismatch import cause_of, explain, meant_key
from skillhone.lint.registry import rule
from skillhone.lint.rules.plugins.component_paths import path_problems
from skillhone.lint.suggest import near_miss
from skillhone.syntax.document import KeyPath
from skillhone.syntax.schema import Mismatch, as_dict, mismatches

_CANNOT_INSTALL = "This plugin cannot be installed."


def local_plugins(catalog: File) -> Iterator[tuple[int, Plugin]]:
    marketplace, workspace = catalog.marketplace, catalog.scope.workspace
    folders = filter(workspace.files.is_folder, marketplace.entries_at)
    owners = (owner for folder in folders for owner in workspace.owners(folder))
    plugins = {id(owner.entry): owner for owner in owners if isinstance(owner, Plugin)}
    for index, entry in enumerate(marketplace.entries):
        if id(entry) in plugins:
            yield index, plugins[id(entry)]


def plugins_of(file: File) -> list[tuple[KeyPath, Plugin]]:
    """The plugin of a manifest or those of a marketplace, each with the key path of its fields."""
    if isinstance(file.scope, Plugin) and file.kind == "plugin":
        return [((), file.scope)]
    return [(("plugins", index), plugin) for index, plugin in local_plugins(file)]


@rule("marketplace-invalid", "error", on="marketplace")
def marketplace_invalid(catalog: File, config: Config) -> Iterator[Problem]:
    """marketplace.json lacks a field, or has a value that Claude Code does not accept.

    A fault at the top means that nobody can add the marketplace. One in an entry stops that plugin's install.

    Bad: .claude-plugin/marketplace.json
        {"name": "acme", "owner": "Acme", "plugins": []}
    Good: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": []}
    """
    document, entries = catalog.document, catalog.fields.get("plugins")
    if not isinstance(entries, list):
        yield from _explained(catalog, mismatches(MARKETPLACE, document.data), CANNOT_ADD)
        return
    yield from _explained(catalog, mismatches(MARKETPLACE, {**catalog.fields, "plugins": []}), CANNOT_ADD)
    in_entries = (plugin_mismatches(ENTRY, entry, ("plugins", index)) for index, entry in enumerate(entries))
    yield from _explained(catalog, chain.from_iterable(in_entries), _CANNOT_INSTALL)
    name = catalog.fields.get("name")
    is_official = "anthropic" in str(catalog.fields.get("owner")).lower()
    borrowed = str(name).lower() in OFFICIAL_MARKETPLACES and not is_official
    if isinstance(name, str) and (borrowed or is_reserved(name)):
        yield Problem(("name",), f"The name {code(name)} is reserved. {CANNOT_ADD} Choose another.")


def _explained(catalog: File, found: Iterable[Mismatch], consequence: str) -> Iterator[Problem]:
    """Unknown keys are harmless, unless one is a slip for a key that is missing."""
    every = list(found)
    slips = {(*slip.keys[:-1], meant_key(slip)): slip for slip in every if slip.kind == "unknown"}
    blamed = (
        slips.get(mismatch.keys, mismatch) if mismatch.kind == "missing" else mismatch
        for mismatch in every
        if mismatch.kind != "unknown"
    )
    problems = ((cause_of(mismatch), explain(catalog.document, mismatch, consequence)) for mismatch in blamed)
    return one_for_each_cause(catalog, problems)


@rule("marketplace-source", "error", on="marketplace")
def marketplace_source(catalog: File, config: Config) -> Iterator[Problem]:
    """An entry's `source` does not lead to a plugin.

    The plugin cannot be installed, or installs empty. A source starts with `./` and at the folder that holds
    `.claude-plugin/`. `metadata.pluginRoot` applies only to sources without `./`. A marketplace inside
    another that leads to no plugin at all was left behind by a copy; that is an info. Of the remote sources,
    only `git-subdir` takes a `path`. With a `url` of the form `owner/repo`, it is cloned over SSH even if it
    is public; that is a warning. So is a remote source that names this repository, and a place in it where
    no plugin is.

    With: plugins/kit/.claude-plugin/plugin.json
        {"name": "kit"}
    Bad: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "plugins/kit"}]}
    Good: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./plugins/kit"}]}
    """
    marketplace, *outer = catalog.scope.workspace.marketplaces(catalog.folder)
    yield from one_for_each_cause(catalog, _cloned_over_ssh(catalog))
    problems = list(_source_problems(catalog, marketplace))
    unmendable = [problem for _, problem in problems if not (problem.fix and problem.fix.safe)]
    is_dead = problems and len(unmendable) == len(marketplace.entries)
    if is_dead and outer:
        message = "No source in this marketplace leads to a plugin, and it lies inside another. Remove it."
        yield Problem(problems[0][1].at, message, severity="info")
    elif len(unmendable) > max(len(marketplace.entries) / 2, 2) or (is_dead and len(unmendable) > 1):
        # The file is out of date or out of place, so a folder of a similar name is no likely cure.
        yield from one_for_each_cause(
            catalog, (("most", problem._replace(fix=None)) for problem in unmendable)
        )
        yield from one_for_each_cause(
            catalog, (pair for pair in problems if pair[1].fix and pair[1].fix.safe)
        )
    else:
        yield from one_for_each_cause(catalog, problems)


def _source_problems(catalog: File, marketplace: Marketplace) -> Iterator[tuple[str, Problem]]:
    files = catalog.scope.workspace.files
    for index, entry in enumerate(marketplace.entries):
        if not (folder := marketplace.folder_of(entry)):
            yield from _remote_problems(as_dict(entry.get("source")), ("plugins", index, "source"))
            yield from _own_repository_problems(catalog, entry, ("plugins", index, "source"))
            continue
        source, keys = entry["source"], ("plugins", index, "source")
        if os.path.basename(folder) == ".claude-plugin" or folder.endswith(MANIFEST):
            cause = wrong = "points into `.claude-plugin`, so the plugin installs empty."
        elif not is_inside(folder, marketplace.root):
            cause = wrong = (
                "leaves the marketplace's root, which is the folder that holds `.claude-plugin/`. "
                f"{_CANNOT_INSTALL}"
            )
        elif ".." in source.split("/"):
            cause = wrong = f"may not hold `..`. {_CANNOT_INSTALL}"
        elif not source.startswith("./") and source != "." and not marketplace.plugin_root:
            cause = wrong = f"must start with `./`, or be an object for a remote source. {_CANNOT_INSTALL}"
        elif not files.is_folder(folder) and not files.tree.is_unfetched(folder):
            cause = wrong = f"does not exist. {_CANNOT_INSTALL}"
        else:
            continue
        meant, sure = _meant_source(catalog, marketplace, source, folder)
        fix = edits.set_value(catalog.document, keys, meant, safe=sure) if meant else None
        yield cause, Problem(keys, f"{code(source)} {wrong}{did_you_mean(meant)}", fix)


def _remote_problems(source: dict[str, object], keys: KeyPath) -> Iterator[tuple[str, Problem]]:
    if source.get("source") not in ("github", "url"):
        return
    way_out = 'For a folder in a repository, use `"source": "git-subdir"`, with its `url` and `path`.'
    if str(source.get("path") or "").strip("./"):
        message = "`path` is ignored here, so the repository's root is installed as the plugin."
        yield "path", Problem((*keys, "path"), f"{message} {way_out}")
    elif re.match(PAGE_OF_REPOSITORY, str(source.get("url"))):
        yield "page", Problem((*keys, "url"), f"This is a web page, which git cannot clone. {way_out}")


def _own_repository_problems(
    catalog: File, entry: dict[str, object], keys: KeyPath
) -> Iterator[tuple[str, Problem]]:
    """A remote source that names this very repository can be followed."""
    source, workspace = as_dict(entry.get("source")), catalog.scope.workspace
    address, path = str(source.get("repo") or source.get("url")), source.get("path")
    if "ref" in source or "sha" in source or not is_this_repository(workspace, address):
        return
    files, top = workspace.files, workspace.top
    if source.get("source") == "git-subdir" and isinstance(path, str) and "\0" not in path:
        if not files.is_folder(folder := resolve(top, path)) and not files.tree.is_unfetched(folder):
            message = f"This repository has no {code(path)}. {_CANNOT_INSTALL}"
            yield "gone", Problem((*keys, "path"), message, severity="warning")
    elif path is None and not workspace.owners(top) and entry.keys().isdisjoint(COMPONENT_FIELDS):
        places = (resolve(top, f"{parent}/{entry.get('name')}") for parent in (".", "plugins"))
        folder = next((place for place in places if "plugin.json" in workspace.manifests(place)), "")
        if folder and files.folder(top).folders.isdisjoint(COMPONENT_FIELDS):
            meant = "./" + relative(folder, catalog.marketplace.root)
            message = f"This installs the repository's root, which holds no plugin. Write {code(meant)}."
            yield "root", Problem(keys, message, severity="warning")


def _cloned_over_ssh(catalog: File) -> Iterator[tuple[str, Problem]]:
    """Unlike a `github` source, these do not fall back on HTTPS."""
    for index, entry in enumerate(catalog.marketplace.entries):
        source, keys = as_dict(entry.get("source")), ("plugins", index, "source", "url")
        if source.get("source") == "git-subdir" and re.fullmatch(r"[\w-]++/[\w.-]++", str(source.get("url"))):
            address = f"https://github.com/{source['url'].removesuffix('.git')}.git"
            message = "This is cloned over SSH, so users without a key for GitHub cannot install the plugin."
            fix = edits.set_value(catalog.document, keys, address)
            yield "ssh", Problem(keys, f"{message} Write {code(address)}.", fix, "warning")


def _meant_source(
    catalog: File, marketplace: Marketplace, source: str, folder: str
) -> tuple[str | None, bool]:
    files = catalog.scope.workspace.files
    bare = source.partition(".claude-plugin")[0].lstrip("./")
    for base in ("", marketplace.plugin_root or "plugins"):
        if files.is_folder(found := resolve(marketplace.root, os.path.join(base, bare))):
            return "./" + relative(found, marketplace.root).removesuffix("."), True
    parent, name = os.path.split(folder)
    near = near_miss(name, files.folder(parent).folders) if is_inside(parent, marketplace.root) else None
    return near and "./" + relative(os.path.join(parent, near), marketplace.root), False


@rule("marketplace-components", "error", on="marketplace")
@by_cause
def marketplace_components(catalog: File, config: Config) -> Iterator[tuple[object, Problem]]:
    """An entry's own `skills`, `agents` or `commands` do not load.

    A path leads nowhere, or the entry has `strict: false` while the plugin has a plugin.json. In that case
    the install reports success and nothing loads.

    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    Bad: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"},
         "plugins": [{"name": "kit", "source": "./kit", "strict": false, "skills": "./"}]}
    Good: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    """
    for index, plugin in local_plugins(catalog):
        if plugin.conflicts_with_entry:
            keys = ("plugins", index, "strict")
            message = (
                "With `strict: false`, components here conflict with the plugin's plugin.json, "
                "and nothing loads."
            )
            fix = edits.set_value(catalog.document, keys, True, "Set `strict` to true")
            yield "strict", Problem(keys, f"{message} Remove `strict`, or that file.", fix)
        yield from path_problems(plugin, catalog.document, ("plugins", index))


@rule("marketplace-duplicate", "error", on="marketplace")
@by_wording
def marketplace_duplicate(catalog: File, config: Config) -> Iterator[Problem]:
    """Two entries have one name.

    The first wins, and the second can never be installed. A mere copy of the first is an info.

    Bad: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [
          {"name": "kit", "source": {"source": "github", "repo": "acme/kit"}},
          {"name": "kit", "source": {"source": "github", "repo": "acme/kit-next"}}]}
    Good: .claude-plugin/marketplace.json
        {"name": "acme", "owner": {"name": "Acme"}, "plugins": [
          {"name": "kit", "source": {"source": "github", "repo": "acme/kit"}},
          {"name": "kit-next", "source": {"source": "github", "repo": "acme/kit-next"}}]}
    """
    first: dict[str, int] = {}
    for index, entry in enumerate(catalog.marketplace.entries):
        name = entry.get("name")
        if isinstance(name, str) and first.setdefault(name, index) != index:
            related = (Related(catalog, ("plugins", first[name], "name"), "the first entry"),)
            message = (
                f"An earlier entry is named {code(name)}, so this one can never be installed. Rename it."
            )
            earlier = catalog.marketplace.named[name]
            is_copy = all(entry.get(key) == earlier.get(key) for key in ("source", *COMPONENT_FIELDS))
            yield Problem(("plugins", index, "name"), message, None, "info" if is_copy else None, related)
