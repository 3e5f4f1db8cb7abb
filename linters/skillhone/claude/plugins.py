"""Plugins, and the marketplaces that list them."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from skillhone.claude.components import Component, File
from skillhone.claude.files import is_inside, resolve
from skillhone.claude.known.plugins import COMPONENT_FIELDS, PLUGIN, TOLERATED_IN_PLUGIN
from skillhone.claude.schema import Mismatch, mismatches
from skillhone.claude.scopes import Scope

if TYPE_CHECKING:
    from skillhone.claude.workspace import Workspace

MANIFEST = os.path.join(".claude-plugin", "plugin.json")
CATALOG = os.path.join(".claude-plugin", "marketplace.json")


class Marketplace:
    def __init__(self, workspace: "Workspace", root: str) -> None:
        self.root = root
        self.document = workspace.files.document(os.path.join(root, CATALOG))
        # A stray comma is one fault. It should not also turn every plugin into loose files.
        data = self.document.data or self.document.salvaged
        self.data: dict[str, Any] = data if isinstance(data, dict) else {}
        listed = self.data.get("plugins")
        self.entries: list[dict[str, Any]] = [
            entry if isinstance(entry, dict) else {} for entry in (listed if isinstance(listed, list) else [])
        ]
        self.entries_at: dict[str, list[dict[str, Any]]] = {}
        # The folder of each local plugin, by its entry's name.
        self.folders: dict[str, str] = {}
        for entry in self.entries:
            if folder := self.folder_of(entry):
                self.entries_at.setdefault(folder, []).append(entry)
                self.folders.setdefault(str(entry.get("name")), folder)

    @property
    def plugin_root(self) -> str | None:
        metadata = self.data.get("metadata")
        folder = metadata.get("pluginRoot") if isinstance(metadata, dict) else None
        return folder if isinstance(folder, str) else None

    def folder_of(self, entry: dict[str, Any]) -> str | None:
        """Where a local source points, whether or not it is written correctly."""
        source = entry.get("source")
        if not isinstance(source, str) or "\0" in source:
            return None
        base = "" if source.startswith("./") else self.plugin_root or ""
        return resolve(os.path.join(self.root, base), source)


class Plugin(Scope):
    kind = "plugin"

    def __init__(
        self, workspace: "Workspace", root: str, marketplace: Marketplace | None, entry: dict[str, Any]
    ) -> None:
        super().__init__(workspace, root)
        self.marketplace = marketplace
        self.entry = entry
        has_manifest = "plugin.json" in workspace.files.folder(os.path.join(root, ".claude-plugin")).files
        self.manifest = File(os.path.join(root, MANIFEST), "plugin", self) if has_manifest else None

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The manifest's keys, as far as they can be read."""
        document = self.manifest and self.manifest.document
        data = document and (document.data or document.salvaged)
        return data if isinstance(data, dict) else {}

    @cached_property
    def name(self) -> str:
        names = (self.fields.get("name"), self.entry.get("name"), os.path.basename(self.root))
        return next((name for name in names if name and isinstance(name, str)), "")

    @cached_property
    def prefix(self) -> str:
        return self.name + ":"

    @cached_property
    def manifest_mismatches(self) -> list[Mismatch]:
        if not self.manifest or self.manifest.document.fault:
            return []
        # The values of an inline object are commands, hooks or servers, not paths.
        inline = [key for key in COMPONENT_FIELDS if isinstance(self.fields.get(key), dict)]
        found = mismatches(PLUGIN, self.manifest.document.data)
        return [each for each in found if not (len(each.keys) > 1 and each.keys[0] in inline)]

    @cached_property
    def rejection(self) -> str | None:
        if self.manifest and (self.manifest.document.fault or any(map(is_fatal, self.manifest_mismatches))):
            return "Claude Code rejects its plugin's manifest"
        if self.conflicts_with_entry:
            return "its marketplace entry has `strict: false` and components, beside a plugin.json"
        return None

    @property
    def conflicts_with_entry(self) -> bool:
        declares = any(key in self.entry for key in COMPONENT_FIELDS if not key.endswith("Servers"))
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
        yield from self._markdown("commands", "command")
        yield from self._skills()
        yield from self._markdown("agents", "agent")
        if self.manifest:
            yield self.manifest
        for path in (os.path.join(self.root, "hooks", "hooks.json"), *self.declared("hooks")):
            if path.endswith(".json") and os.path.basename(path) in self._names_in(os.path.dirname(path)):
                yield File(path, "hooks", self)

    def _names_in(self, folder: str) -> list[str]:
        return self.workspace.files.folder(folder).files

    def _skills(self) -> Iterator[Component]:
        declared = self.declared("skills")
        # Entries that share a marketplace's root get only the skills that they list.
        picks = self.marketplace and self.marketplace.root == self.root and "skills" in self.entry
        folders = declared if picks else [self.default("skills"), *declared]
        if not declared and "skills" not in self.workspace.files.folder(self.root).folders:
            folders = [self.root] if "SKILL.md" in self._names_in(self.root) else []
        for folder in folders:
            if "SKILL.md" in self._names_in(folder):
                yield Component(folder + os.sep + "SKILL.md", "skill", self, os.path.basename(folder))
            else:
                yield from self._skills_in(folder)

    def _markdown(self, key: str, kind: str) -> Iterator[Component]:
        # A rejected manifest is one fault: the files in the default folder are not to blame.
        replaced = key in self.fields and not any(each.keys[0] == key for each in self.manifest_mismatches)
        for path in self.declared(key) + ([] if replaced else [self.default(key)]):
            folder, name = os.path.split(path)
            if name.endswith(".md") and name in self._names_in(folder):
                yield Component(path, kind, self, name.removesuffix(".md"))
            else:
                yield from self._markdown_in(path, kind)


def is_fatal(mismatch: Mismatch) -> bool:
    """Whether this fault in plugin.json makes Claude Code reject the whole plugin."""
    return mismatch.kind != "unknown" and not (mismatch.keys and mismatch.keys[0] in TOLERATED_IN_PLUGIN)
