"""A scope is a set of files that load together. Here: a project's `.claude`, and loose folders."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from skillhone.base.paths import ancestors, is_home, relative
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.source_names import installed_name, may_be_managed
from skillhone.claude.known.kinds import KINDS, Kind
from skillhone.syntax.js_text import alphabetical

if TYPE_CHECKING:
    from skillhone.claude.disk.workspace import Workspace

# The kinds that have fixed places, each with the ending of its files.
_PLACED = [
    (name, kind, {"config": ".json", "text": ".md"}.get(kind.group, ""))
    for name, kind in KINDS.items()
    if kind.group != "component" and (kind.in_project or kind.in_plugin)
]


class Scope:
    kind = ""  # "project", "plugin" or "loose"
    is_personal = False
    is_copy = False  # Of the personal folder, as a repository publishes it.

    def __init__(self, workspace: "Workspace", root: str) -> None:
        self.workspace = workspace
        self.root = root
        self._bundled: dict[str, dict[str, list[str]]] = {}
        self._files: dict[str, File] | None = None
        self._by_kind: dict[str, list[File]] = {}

    def discover(self) -> Iterator[File]:
        """The files that Claude Code finds here, in its order."""
        raise NotImplementedError

    @property
    def files(self) -> dict[str, File]:
        if self._files is None:
            self._files = {}
            for file in self.discover():
                if file.path not in self._files:
                    self._files[file.path] = file
                    self._by_kind.setdefault(file.kind, []).append(file)
        return self._files

    @cached_property
    def name(self) -> str:
        return os.path.basename(self.root)

    @cached_property
    def prefix(self) -> str:
        """What stands before the names of its components."""
        return ""

    @cached_property
    def components(self) -> list[Component]:
        return [file for file in self.files.values() if isinstance(file, Component)]

    def of_kind(self, kind: str) -> list[File]:
        return self._by_kind.get(kind, []) if self.files else []

    def bundles(self, written: str) -> bool:
        """Whether this relative path exists in any skill's folder. Each level is indexed when first asked."""
        paths, above = self._skill_folders, ""
        for name in os.path.normpath(written).split(os.sep):
            if above not in self._bundled:
                index = self._bundled[above] = {}
                for path in paths:
                    folder = self.workspace.files.folder(path)
                    for child in (*folder.files, *folder.folders):
                        known_as = installed_name(child) if may_be_managed(path) else child
                        for alias in {child, known_as}:
                            index.setdefault(alias, []).append(path + os.sep + child)
            if not (paths := self._bundled[above].get(name, [])):
                return False
            above += name + "/"
        return True

    @cached_property
    def _skill_folders(self) -> list[str]:
        return [skill.folder for skill in self.of_kind("skill")]

    def _other_files(self) -> Iterator[File]:
        """The files that are no components, at the places that their kinds give."""
        files = self.workspace.files
        for name, kind, ending in _PLACED:
            for folder, last in self._places(kind):
                listed = files.folder(folder)
                if last in listed.files:
                    found: Iterable[str] = [os.path.join(folder, last)]
                elif last in listed.folders and kind.group == "text":
                    found = files.below(os.path.join(folder, last))
                else:
                    continue
                yield from (File(path, name, self) for path in found if path.endswith(ending))

    def _places(self, kind: Kind) -> list[tuple[str, str]]:
        """Each as its folder and its name."""
        # What lies beside the personal folder belongs to a project that is started there.
        return [
            self._split(place) for place in kind.in_project if not (self.is_personal and place[:3] == "../")
        ]

    def _split(self, place: str) -> tuple[str, str]:
        folder, _, name = place.rstrip("/").rpartition("/")
        if folder == "..":
            return os.path.dirname(self.root), name
        return self.root + os.sep + folder if folder else self.root, name

    def _skills_in(self, parent: str) -> Iterator[Component]:
        files = self.workspace.files
        for name in sorted(files.folder(parent).folders, key=alphabetical):
            folder = parent + os.sep + name
            if "SKILL.md" in files.folder(folder).files:
                yield Component(folder + os.sep + "SKILL.md", "skill", self, name)

    def _markdown_in(self, folder: str, kind: str) -> Iterator[Component]:
        """By path. Under `commands`, a folder with a SKILL.md is one command."""
        files = self.workspace.files
        in_plugin = self.kind == "plugin"
        paths = [
            path for path in files.below(folder) if (path.lower() if in_plugin else path).endswith(".md")
        ]
        skills = {
            os.path.dirname(path): path
            for path in reversed(paths)
            if kind == "command" and os.path.basename(path).lower() == "skill.md"
        }
        for path in sorted(paths, key=lambda path: alphabetical(path[len(folder) :])):
            parent = os.path.dirname(path)
            if skills.get(parent, path) != path:
                continue
            if in_plugin and skills and not skills.keys().isdisjoint(ancestors(os.path.dirname(parent))):
                continue
            stem = relative(parent if parent in skills else path.removesuffix(".md"), folder)
            yield Component(
                path, kind, self, os.path.basename(folder) if stem == "." else stem.replace("/", ":")
            )


class Project(Scope):
    """A `.claude` folder, the personal config folder, or a copy of that under another name."""

    kind = "project"

    def __init__(self, workspace: "Workspace", root: str, *, is_copy: bool = False) -> None:
        super().__init__(workspace, root)
        self.is_copy = is_copy
        self.is_personal = os.path.basename(root) != ".claude" or is_home(self.directory)

    @property
    def directory(self) -> str:
        """The folder that Claude Code is started in."""
        return os.path.dirname(self.root)

    @cached_property
    def name(self) -> str:
        return os.path.basename(self.directory)

    def discover(self) -> Iterator[File]:
        yield from (
            skill
            for skill in self._skills_in(self.root + os.sep + "skills")
            if skill.stem.lower() != "synced"
        )
        commands = self._markdown_in(self.root + os.sep + "commands", "command")
        yield from sorted(commands, key=lambda command: alphabetical(command.stem))
        yield from self._markdown_in(self.root + os.sep + "agents", "agent")
        yield from self._other_files()


class Loose(Scope):
    """Files that nothing here loads, such as a catalog to copy from. They are checked as a project's."""

    kind = "loose"

    def __init__(self, workspace: "Workspace", root: str, holds: str) -> None:
        super().__init__(workspace, root)
        self.holds = holds

    def discover(self) -> Iterator[File]:
        files = self.workspace.files
        if self.holds == "skill":
            yield from self._skills_in(self.root)
        elif self.holds in ("agent", "command"):
            for name in files.folder(self.root).files:
                path = self.root + os.sep + name
                document = files.document(path) if name.endswith(".md") and name != "SKILL.md" else None
                if document and (document.frontmatter or document.fault):
                    yield Component(path, self.holds, self, name.removesuffix(".md"))
