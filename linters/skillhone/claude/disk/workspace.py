"""The files below a folder, and who owns them. Everything is loaded on first use, so one file stays cheap."""

import os
import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from functools import cached_property

from skillhone.base.git import repository_around
from skillhone.base.memo import forget, reset
from skillhone.base.paths import ancestors, is_home, relative
from skillhone.claude.disk.classify import Classifier
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.dotfiles import is_laid_out_as_home, is_used_as_home
from skillhone.claude.disk.files import Files
from skillhone.claude.disk.plugins import Marketplace, Plugin
from skillhone.claude.disk.scopes import Project, Scope
from skillhone.claude.disk.signs import is_packaged_for_another
from skillhone.claude.disk.source_names import may_be_managed
from skillhone.claude.disk.tree import Tree
from skillhone.claude.disk.unused import why_unused
from skillhone.claude.disk.walk import Exclusion, Task, Walk, is_config_folder, personal_folder
from skillhone.claude.known.kinds import KINDS


class Workspace:
    """`root` is the folder to walk. What loads a file may lie above it."""

    def __init__(
        self,
        root: str | os.PathLike[str],
        overlay: Mapping[str, str | None] | None = None,
        excluded: Exclusion | None = None,
        tree: Tree | None = None,
    ) -> None:
        self.root = os.path.abspath(root)
        self.files = Files(overlay, tree)
        self.excluded = excluded
        self.plugins_dir: str | None = None  # A folder of plugins that is not called `plugins`.
        self.together: tuple[Scope, ...] = ()  # Those that a command was told to load in one session.
        self.skipped: Counter[str] = Counter()
        self.unread_ignore_files: list[str] = []
        self._personal = personal_folder()
        self._classified: dict[str, File | None] = {}
        self._owners: dict[str, list[Scope]] = {}
        self._marketplaces: dict[str, list[Marketplace]] = {}

    def copy(self, texts: Mapping[str, str]) -> "Workspace":
        """What this would be if some of its files held these texts."""
        copy = Workspace(self.root, excluded=self.excluded)
        copy.files, copy.plugins_dir = self.files.copy(texts), self.plugins_dir
        return copy

    @cached_property
    def all_files(self) -> list[File]:
        return self.collect([self.root])

    @cached_property
    def components(self) -> list[Component]:
        """Every skill, command and agent under the root, loading or not, by path."""
        return [file for file in self.all_files if isinstance(file, Component)]

    @property
    def skills(self) -> list[Component]:
        return [component for component in self.components if component.kind == "skill"]

    @property
    def commands(self) -> list[Component]:
        return [component for component in self.components if component.kind == "command"]

    @property
    def agents(self) -> list[Component]:
        return [component for component in self.components if component.kind == "agent"]

    @cached_property
    def scopes(self) -> list[Scope]:
        return list(dict.fromkeys(file.scope for file in self.all_files))

    @property
    def plugins(self) -> list[Plugin]:
        return [scope for scope in self.scopes if isinstance(scope, Plugin)]

    def collect(self, paths: Iterable[str]) -> list[File]:
        """Claude Code's files among these files and below these folders, each once, but for unused ones."""
        named = set(paths)
        files = filter(None, map(self.file, self.candidates(named)))
        return [file for file in files if not why_unused(file, named)]

    def candidates(self, paths: Iterable[str], meanwhile: Task | None = None) -> list[str]:
        """The sorted paths that `collect` asks `file` about. `meanwhile` is called while git is awaited."""
        walk = Walk(self.files, self.excluded, meanwhile)
        candidates: list[str] = []
        for path in paths:
            if self.files.is_folder(path):
                candidates += walk.paths(path)
            elif self.excluded and self.excluded(path, False):
                walk.skipped["excluded"] += 1
            else:
                candidates.append(path)
        self.skipped, self.unread_ignore_files = walk.skipped, walk.unread_ignore_files
        found = set(candidates)
        return sorted(self.without_copies(found) if walk.saw_link else found)

    def without_copies(self, paths: set[str]) -> set[str]:
        """Of the paths that lead to one file, keep one that Claude Code loads, or else the real one."""
        by_target: dict[str, list[str]] = {}
        for path in paths:
            by_target.setdefault(self.files.real_path(path), []).append(path)
        return {path for target, same in by_target.items() for path in self._best_way(target, same)}

    def _best_way(self, target: str, paths: list[str]) -> list[str]:
        """One of them, or all if none is anything to Claude Code."""
        if len(paths) == 1:
            return paths
        ranks: dict[str, tuple[bool, bool]] = {}
        for file in filter(None, map(self.file, sorted(paths, key=lambda path: (path != target, path)))):
            never_loads = file.scope.kind == "loose" or bool(file.misplaced)
            ranks[file.path] = bool(why_unused(file)), never_loads
            if not any(ranks[file.path]):
                break
        return [min(ranks, key=ranks.__getitem__)] if ranks else paths

    def file(self, path: str) -> File | None:
        """What the file at this path is, or None if it is nothing to Claude Code."""
        if path not in self._classified:
            self._classified[path] = self._classifier.classify(path)
        return self._classified[path]

    def component(self, path: str) -> Component | None:
        file = self.file(path)
        return file if isinstance(file, Component) else None

    def owners(self, folder: str) -> list[Scope]:
        """The nearest project or plugin around a folder. Marketplace entries can share one folder."""
        if folder not in self._owners:
            found = self._scopes_at(folder)
            self._owners[folder] = (
                found if found or self.is_top(folder) else self.owners(os.path.dirname(folder))
            )
        return self._owners[folder]

    def adopt(self, scopes: Iterable[Scope]) -> None:
        """Make these the owners of their folders, whatever those look like from here."""
        adopted: dict[str, list[Scope]] = {}
        for scope in scopes:
            adopted.setdefault(scope.root, []).append(scope)
        self._owners = {
            folder: owners
            for folder, owners in self._owners.items()
            if adopted.keys().isdisjoint(ancestors(folder)) or (owners and owners[0].root == folder)
        } | adopted
        self._classified.clear()

    def marketplaces(self, folder: str) -> list[Marketplace]:
        """Those at or above a folder, nearest first."""
        if folder not in self._marketplaces:
            above = [] if self.is_top(folder) else self.marketplaces(os.path.dirname(folder))
            here = "marketplace.json" in self.manifests(folder)
            self._marketplaces[folder] = [Marketplace(self, folder), *above] if here else above
        return self._marketplaces[folder]

    def projects_around(self, folder: str) -> list[Project]:
        """The `.claude` folders that a session started in this folder reads, nearest first."""
        found = []
        for parent in ancestors(folder):
            if ".claude" in self.files.folder(parent).folders and not is_home(parent):
                found += self.owners(os.path.join(parent, ".claude"))
            if self.is_top(parent):
                break
        return [scope for scope in found if isinstance(scope, Project)]

    def edit(self, path: str, text: str | None) -> None:
        """Lay unsaved text over a file, or lift it with None. All that was worked out from it is dropped."""
        file = self.file(path)
        kept_its_kind = file and self._keeps_its_kind(file)
        if text is None:
            self.files.overlay.pop(path, None)
        else:
            self.files.overlay[path] = text
        self.files.forget(path)
        if file:
            reset(file)
            forget(file.scope)
            forget(self)
        if not (file and kept_its_kind and self._keeps_its_kind(file)):
            self.reload()

    def _keeps_its_kind(self, file: File) -> bool:
        """Whether an edit to its text cannot change the kind or the scope of any file."""
        if isinstance(file, Component):
            return bool(file.document.frontmatter) and len(self.owners(file.folder)) < 2
        is_placed = file.kind not in ("stray", "unreadable") and not KINDS[file.kind].shapes_plugins
        return is_placed and self.files.tree.kind(file.path) is not None

    def reload(self, changed: Iterable[str] = ()) -> None:
        """Discover everything anew, after these files or folders changed on disk. Other parses are kept."""
        for path in changed:
            self.files.forget(path)
        self.files.forget_folders()
        for cache in (self._classified, self._owners, self._marketplaces):
            cache.clear()
        reset(self)

    @cached_property
    def _classifier(self) -> Classifier:
        return Classifier(self)

    @cached_property
    def repository(self) -> str | None:
        return repository_around(self.root)

    @cached_property
    def top(self) -> str:
        """The repository around the root or, without one, the root."""
        return self.repository or self.root

    @cached_property
    def _below_top(self) -> str:
        return self.top + os.sep

    def is_top(self, folder: str) -> bool:
        """Whether a search upwards ends here."""
        return not folder.startswith(self._below_top) and (
            folder == self.repository or os.path.dirname(folder) == folder
        )

    def manifests(self, folder: str) -> Container[str]:
        """The names of the files in its `.claude-plugin`."""
        if ".claude-plugin" not in self.files.folder(folder).folders and not may_be_managed(folder):
            return []
        return self.files.folder(self.files.source(os.path.join(folder, ".claude-plugin"))).files

    def _scopes_at(self, folder: str) -> list[Scope]:
        if is_config_folder(folder, self._personal):
            return [Project(self, folder)]
        marketplaces = self.marketplaces(folder)
        for marketplace in marketplaces:
            entries = marketplace.entries_at.get(folder)
            if entries and not folder.endswith(".claude-plugin"):
                return [Plugin(self, folder, marketplace, entry) for entry in entries]
        is_home_copy = is_used_as_home(self.files, folder)
        if "plugin.json" in self.manifests(folder) or (not is_home_copy and self._has_bare_manifest(folder)):
            return [Plugin(self, folder, next(iter(marketplaces), None), {})]
        if not marketplaces and self._is_laid_out_as_plugin(folder):
            return [Plugin(self, folder, None, {})]
        if (is_home_copy or is_laid_out_as_home(self.files, folder)) and (
            self.is_top(folder) or not self.owners(os.path.dirname(folder))
        ):
            return [Project(self, folder, is_copy=True)]
        return []

    def _is_laid_out_as_plugin(self, folder: str) -> bool:
        """`plugins/<name>/skills` needs no manifest to load with `claude --plugin-dir`."""
        if "skills" not in self.files.folder(folder).folders or self.is_top(folder):
            return False
        parent = os.path.dirname(folder)
        return (parent.endswith(os.sep + "plugins") or parent == self.plugins_dir) and not self.owners(parent)

    def _has_bare_manifest(self, folder: str) -> bool:
        """A plugin.json beside components, which was meant for `.claude-plugin/`.

        Another tool's names its schema, lies in that tool's dot-folder, or lies in a plugin that has its own.
        """
        listed = self.files.folder(folder)
        if "plugin.json" not in listed.files or {"skills", "agents", "commands"}.isdisjoint(listed.folders):
            return False
        if not self.is_top(folder):
            is_hidden = re.search(r"(^|/)\.[^./]", relative(folder, self.top))
            if is_hidden or any(owner.kind == "plugin" for owner in self.owners(os.path.dirname(folder))):
                return False
        document = self.files.document(os.path.join(folder, "plugin.json"))
        is_ours = document.get(("name",)) and not document.get(("$schema",))
        return bool(is_ours) and not is_packaged_for_another(self, folder)
