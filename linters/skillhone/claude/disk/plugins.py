"""Plugins, and the marketplaces that list them."""

import os
import re
from collections.abc import Iterable, Iterator, KeysView
from functools import cached_property
from typing import TYPE_CHECKING, Any

from skillhone.base.paths import is_inside, resolve
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.installers import installs_itself
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.servers import servers_in
from skillhone.claude.known import plugins as known
from skillhone.claude.known.kinds import Kind
from skillhone.syntax.document import KeyPath
from skillhone.syntax.js_text import alphabetical
from skillhone.syntax.schema import Mismatch, Shape, as_dict, as_list, departure, invalid, mismatches

if TYPE_CHECKING:
    from skillhone.claude.disk.workspace import Workspace

MANIFEST = os.path.join(".claude-plugin", "plugin.json")
CATALOG = os.path.join(".claude-plugin", "marketplace.json")
_SERVED = r"https://(?!(?:raw\.)?git(?:hub|lab))\S+\.json\b"
_LOADS_ROOT = r"--plugin-dir[ =](?:\./?(?![\w./])|[~/$])"


class Marketplace:
    def __init__(self, workspace: "Workspace", root: str) -> None:
        self.root = root
        self.files = workspace.files
        self.document = workspace.files.document(os.path.join(root, CATALOG))
        # A stray comma has its own finding. It should not also turn every plugin into loose files.
        self.data = as_dict(self.document.data or self.document.salvaged)
        self.entries = [as_dict(entry) for entry in as_list(self.data.get("plugins"))]
        self.entries_at: dict[str, list[dict[str, Any]]] = {}
        # The folder of each local plugin, by its entry's name.
        self.folders: dict[str, str] = {}
        self.named: dict[str, dict[str, Any]] = {}
        # The entry's name, by the folder that a `git-subdir` source would take from this repository.
        self.subfolders: dict[str, object] = {}
        for entry in self.entries:
            if isinstance(path := as_dict(entry.get("source")).get("path"), str) and "\0" not in path:
                self.subfolders.setdefault(resolve(workspace.top, path.strip("/")), entry.get("name"))
            self.named.setdefault(str(entry.get("name")), entry)
            if folder := self.folder_of(entry):
                self.entries_at.setdefault(folder, []).append(entry)
                self.folders.setdefault(str(entry.get("name")), folder)

    @cached_property
    def folders_by_name(self) -> dict[str, str]:
        """The folder of each local plugin, by the folder's own name."""
        return {os.path.basename(folder): folder for folder in self.entries_at}

    @cached_property
    def is_served(self) -> bool:
        """Whether users only add it from a web server, which has what a release makes of it."""
        readme = self.files.document(os.path.join(self.root, "README.md")).text
        added = re.findall(r"marketplace add (\S++)", readme)
        return bool(added) and all(re.match(_SERVED, address) for address in added)

    @cached_property
    def plugin_parents(self) -> set[str]:
        """The folders in which its plugins lie, or would."""
        return {self.root, os.path.join(self.root, "plugins"), *map(os.path.dirname, self.entries_at)}

    @property
    def plugin_root(self) -> str | None:
        folder = as_dict(self.data.get("metadata")).get("pluginRoot")
        return folder if isinstance(folder, str) else None

    def folder_of(self, entry: dict[str, Any]) -> str | None:
        """Where a local source points, whether or not it is written correctly."""
        source = entry.get("source")
        if not isinstance(source, str) or "\0" in source:
            return None
        base = "" if source.startswith("./") else self.plugin_root or ""
        return resolve(os.path.join(self.root, base), source)

    def offers_its_root(self, entry: dict[str, Any]) -> bool:
        return self.folder_of(entry) == self.root

    def unmet(self, dependencies: Iterable[Any]) -> Iterator[tuple[int, str]]:
        """The index and name of each that is not listed. Other marketplaces are taken on trust."""
        for index, needed in enumerate(dependencies):
            name = needed.get("name") if isinstance(needed, dict) and "marketplace" not in needed else needed
            if isinstance(name, str) and "@" not in name and name not in self.named:
                yield index, name


class Plugin(Scope):
    kind = "plugin"

    def __init__(
        self, workspace: "Workspace", root: str, marketplace: Marketplace | None, entry: dict[str, Any]
    ) -> None:
        super().__init__(workspace, root)
        self.marketplace = marketplace
        self.entry = entry
        path = workspace.files.source(os.path.join(root, MANIFEST))
        self.manifest = File(path, "plugin", self) if "plugin.json" in workspace.manifests(root) else None

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The manifest's keys, as far as they can be read."""
        document = self.manifest and self.manifest.document
        return as_dict(document and (document.data or document.salvaged))

    @cached_property
    def name(self) -> str:
        fetched_as = self.marketplace and self.marketplace.subfolders.get(self.root)
        names = (self.fields.get("name"), self.entry.get("name"), fetched_as, os.path.basename(self.root))
        return next((name for name in names if name and isinstance(name, str)), "")

    @cached_property
    def prefix(self) -> str:
        return self.name + ":"

    @cached_property
    def manifest_mismatches(self) -> list[Mismatch]:
        if not self.manifest or self.manifest.document.fault:
            return []
        return list(plugin_mismatches(known.PLUGIN, self.manifest.document.data))

    @cached_property
    def servers(self) -> list[str]:
        """The bare names of the MCP servers that it brings."""
        files = (file for file in self.files.values() if file.kind in ("mcp", "plugin"))
        return [server.name for file in files for server in servers_in(file) if server.protocol == "mcp"]

    @property
    def lacks_entry(self) -> bool:
        """Whether it lies among a marketplace's plugins, and no entry has its folder or its name."""
        marketplace = self.marketplace
        if not marketplace or self.entry or self.name in marketplace.named:
            return False
        if self.root in marketplace.subfolders or not isinstance(marketplace.data.get("plugins"), list):
            return False
        if marketplace.entries and not any("source" in entry for entry in marketplace.entries):
            return False  # The file has a format of its own, and that is the finding.
        return self.root == marketplace.root or os.path.dirname(self.root) in marketplace.plugin_parents

    @cached_property
    def has_moved_out(self) -> bool:
        """Whether its marketplace installs it from a repository of its own, and not from this folder."""
        if self.entry or not self.marketplace or self.root == self.marketplace.root:
            return False
        source = as_dict(self.marketplace.named.get(self.name, {}).get("source"))
        repository = repository_name(str(source.get("repo") or source.get("url")))
        is_checkout = self.workspace.files.exists(os.path.join(self.root, ".git"))
        return bool(source) and self.name in repository and "path" not in source and not is_checkout

    @cached_property
    def is_twin(self) -> bool:
        """Whether its marketplace installs it from another folder: this is a mirror, or another tool's."""
        if self.entry or not self.marketplace or self.root == self.marketplace.root:
            return False
        listed = self.marketplace.folders.get(self.name)
        if not listed or os.path.basename(listed) != os.path.basename(self.root):
            return False
        # Where the entry leads to a stub, this is the only real one.
        inside = self.workspace.files.folder(listed)
        has_parts = inside.folders - {".claude-plugin"} or any(
            not name.endswith(".md") for name in inside.files
        )
        return not is_inside(listed, self.root) and bool(has_parts or "SKILL.md" in inside.files)

    @property
    def is_passed_over(self) -> bool:
        """Whether it is the root of a marketplace that offers only others, and its README does so too."""
        marketplace = self.marketplace
        if not (marketplace and marketplace.folders and self.root == marketplace.root and self.lacks_entry):
            return False
        readme = self.workspace.files.document(self.default("README.md"))
        return not readme.has(f"install {self.name}@") and not re.search(_LOADS_ROOT, readme.text)

    @property
    def conflicts_with_entry(self) -> bool:
        declares = any(key in self.entry for key in known.COMPONENT_FIELDS if not key.endswith("Servers"))
        return bool(self.manifest) and self.entry.get("strict") is False and declares

    def declared(self, key: str) -> list[str]:
        """The paths that the manifest and the marketplace entry give under a component key."""
        paths = []
        for value in (self.fields.get(key), self.entry.get(key)):
            if key == "commands" and isinstance(value, dict):
                value = [command.get("source") for command in value.values() if isinstance(command, dict)]
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, str) and is_inside(path := resolve(self.root, item), self.root):
                    paths.append(path)
        return paths

    def default(self, name: str) -> str:
        return self.root + os.sep + name

    def discover(self) -> Iterator[File]:
        # Both keys may name one folder.
        skills = {skill.path: skill for skill in self._skills()}
        yield from (
            command for command in self._markdown("commands", "command") if command.path not in skills
        )
        yield from skills.values()
        yield from self._markdown("agents", "agent")
        if self.manifest:
            yield self.manifest
        yield from self._other_files()

    def _places(self, kind: Kind) -> list[tuple[str, str]]:
        defaults = list(map(self._split, kind.in_plugin))
        if kind.manifest_key not in self.fields and kind.manifest_key not in self.entry:
            return defaults
        declared = list(map(os.path.split, self.declared(kind.manifest_key))) if kind.manifest_key else []
        # A manifest's list takes the place of a default folder, and adds to a default file.
        return declared if declared and kind.group == "text" else defaults + declared

    def _names_in(self, folder: str) -> KeysView[str]:
        return self.workspace.files.folder(folder).files

    def _skills(self) -> Iterator[Component]:
        files = self.workspace.files
        declared = self.declared("skills")
        folders = [self.default("skills"), *declared]
        # An entry at its marketplace's root gets only the skills that it lists, if it lists any.
        at_root = "skills" in self.entry and self.marketplace and self.marketplace.offers_its_root(self.entry)
        if at_root and self.root not in declared and any(map(files.exists, declared)):
            folders = declared
        elif "skills" not in (*self.fields, *self.entry, *files.folder(self.root).folders):
            folders = [self.root] if "SKILL.md" in self._names_in(self.root) else []
        for folder in folders:
            if "SKILL.md" in self._names_in(folder):
                skill = Component(folder + os.sep + "SKILL.md", "skill", self, os.path.basename(folder))
                skill.names_itself = True
                yield skill
            else:
                yield from sorted(self._skills_in(folder), key=lambda skill: alphabetical(skill.name))

    def _markdown(self, key: str, kind: str) -> Iterator[Component]:
        # Where the key is invalid, the manifest gets the finding, and the default folder's files do not.
        replaced = key in self.fields and all(found.keys[0] != key for found in self.manifest_mismatches)
        replaced = replaced and not installs_itself(self)
        mapped = self._mapped_commands() if kind == "command" else {}
        paths = self.declared(key)
        if not replaced and key in self.workspace.files.folder(self.root).folders:
            paths.insert(0, self.default(key))
        for path in paths:
            folder, name = os.path.split(path)
            if name.endswith(".md") and name in self._names_in(folder):
                stem, description = mapped.get(path, (name.removesuffix(".md"), None))
                component = Component(path, kind, self, stem)
                component.given_description = description if isinstance(description, str) else None
                yield component
            else:
                # A folder's files stay together, where the first of them stands.
                groups: dict[str, list[Component]] = {}
                for component in self._markdown_in(path, kind):
                    groups.setdefault(component.folder, []).append(component)
                yield from (component for group in groups.values() for component in group)

    def _mapped_commands(self) -> dict[str, tuple[str, Any]]:
        """The name and the description that a map under `commands` gives to each file."""
        return {
            resolve(self.root, command["source"]): (name, command.get("description"))
            for commands in (self.entry.get("commands"), self.fields.get("commands"))
            for name, command in as_dict(commands).items()
            if isinstance(as_dict(command).get("source"), str)
        }


def plugin_mismatches(shape: Shape, data: Any, keys: KeyPath = ()) -> Iterator[Mismatch]:
    """Where a manifest departs from PLUGIN, or a marketplace entry from ENTRY."""
    objects = {key: value for key, value in as_dict(data).items() if isinstance(value, dict)}
    # The members of these objects are commands, hooks or servers, not paths.
    emptied: dict[str, Any] = {key: {} for key in objects if key in known.COMPONENT_FIELDS}
    yield from mismatches(shape, {**data, **emptied} if emptied else data, keys)
    for key, member_shape in known.INLINE_MEMBERS.items():
        for name, member in objects.get(key, {}).items():
            wanted = member_shape
            if isinstance(member, dict) and key == "commands" and "content" not in member:
                wanted = member_shape._replace(required=("source",))
            yield from invalid(wanted, member, (*keys, key, name))
    for name in objects.get("userConfig", ()):
        if departure(known.OPTION_NAME, name):
            yield Mismatch("value", (*keys, "userConfig", name), known.OPTION_NAME, name)


def is_fatal(mismatch: Mismatch) -> bool:
    """Whether this mismatch in plugin.json makes Claude Code reject the whole plugin."""
    top = mismatch.keys[0] if mismatch.keys else None
    return top == "userConfig" or (mismatch.kind != "unknown" and top not in known.TOLERATED_IN_PLUGIN)


def is_reserved(marketplace_name: str) -> bool:
    """Whether nobody may use the name. Anthropic alone may use those in OFFICIAL_MARKETPLACES."""
    name = marketplace_name.lower()
    imitates = name not in known.OFFICIAL_MARKETPLACES and re.search(known.IMITATION, name)
    return name in known.RESERVED_MARKETPLACES or bool(imitates)


def repository_name(source: str) -> str:
    """`tools`, for `acme/Tools#main` or a URL that ends in `/tools.git`."""
    return re.split(r"[#@]", source.rstrip("/").rpartition("/")[2])[0].removesuffix(".git").lower()
