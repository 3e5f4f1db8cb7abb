"""A scope is a set of files that load together. Here: a project's `.claude`, and loose folders."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from skillhone.base.cached import cached_property, forget_cached
from skillhone.base.paths import ancestors, relative
from skillhone.claude.disk.components import Component, File
from skillhone.claude.known.builtins import BUILTIN_COMMANDS, BUILTIN_SKILLS
from skillhone.syntax.js_text import alphabetical

if TYPE_CHECKING:
    from skillhone.claude.disk.workspace import Workspace


class Scope:
    kind = ""  # "project", "plugin" or "loose"

    def __init__(self, workspace: "Workspace", root: str) -> None:
        self.workspace = workspace
        self.root = root
        self._bundled: dict[str, dict[str, list[str]]] = {}
        self._files: dict[str, File] | None = None

    def discover(self) -> Iterator[File]:
        """The files that Claude Code finds here, in its order."""
        raise NotImplementedError

    @property
    def files(self) -> dict[str, File]:
        if self._files is None:
            self._files = {}
            for file in self.discover():
                self._files.setdefault(file.path, file)
        return self._files

    @cached_property
    def name(self) -> str:
        return os.path.basename(self.root)

    @cached_property
    def prefix(self) -> str:
        """What stands before the names of its components."""
        return ""

    @cached_property
    def rejection(self) -> str | None:
        """Why nothing in the scope loads."""
        return None

    @cached_property
    def components(self) -> list[Component]:
        return [file for file in self.files.values() if isinstance(file, Component)]

    @cached_property
    def winners(self) -> dict[tuple[bool, str], Component]:
        """Who holds each name. Agents (True) have names of their own; skills and commands share theirs."""
        winners: dict[tuple[bool, str], Component] = {}
        for component in self.components:
            key = (component.kind == "agent", component.name)
            # The first one wins, except among a project's agents.
            if not component.defect and (key not in winners or (key[0] and not component.in_plugin)):
                winners[key] = component
        return winners

    @cached_property
    def repeats(self) -> dict[Component, Component]:
        """For each later path that leads to one file, the first, which is the one that loads."""
        folders = {each.folder for each in self.components}
        folders |= set(map(os.path.dirname, folders))
        if not any(self.workspace.files.folder(folder).links for folder in folders):
            return {}
        first: dict[tuple[bool, str], Component] = {}
        return {
            each: original
            for each in self.components
            if (original := first.setdefault((each.kind == "agent", os.path.realpath(each.path)), each))
            is not each
        }

    @cached_property
    def aliases(self) -> dict[str, Component]:
        """Who holds each second name: the first to ask for it, unless it is somebody's real name."""
        aliases: dict[str, Component] = {}
        for skill in self.winners.values():
            if skill.alias and (False, skill.alias) not in self.winners and not skill.conditional:
                typed = self.prefix + skill.alias
                if typed not in BUILTIN_SKILLS and typed not in BUILTIN_COMMANDS:
                    aliases.setdefault(skill.alias, skill)
        return aliases

    @cached_property
    def _declared(self) -> dict[tuple[bool, str], Component]:
        return {(each.kind == "agent", each.alias or each.name): each for each in reversed(self.components)}

    def find(self, name: str, *, agent: bool = False) -> Component | None:
        """The agent, or else the skill or command, of that name without a prefix. It may fail to load."""
        return self.winners.get((agent, name)) or self._declared.get((agent, name))

    def of_kind(self, kind: str) -> list[File]:
        return [file for file in self.files.values() if file.kind == kind]

    def bundles(self, written: str) -> bool:
        """Whether this relative path exists in any skill's folder. Each level is indexed when first asked."""
        paths, above = self._skill_folders, ""
        for name in os.path.normpath(written).split(os.sep):
            if above not in self._bundled:
                index = self._bundled[above] = {}
                for path in paths:
                    folder = self.workspace.files.folder(path)
                    for each in (*folder.files, *folder.folders):
                        index.setdefault(each, []).append(path + os.sep + each)
            if not (paths := self._bundled[above].get(name, [])):
                return False
            above += name + "/"
        return True

    @cached_property
    def _skill_folders(self) -> list[str]:
        return [each.folder for each in self.components if each.kind == "skill"]

    def refresh(self) -> None:
        """Forget what was worked out from the files' names and fields."""
        forget_cached(self)
        for component in self.components:
            vars(component).pop("entry", None)  # It shows an alias only while nobody else holds it.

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
    """A `.claude` folder, or the personal config folder."""

    kind = "project"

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
        for name in ("settings.json", "settings.local.json"):
            if name in self.workspace.files.folder(self.root).files:
                yield File(self.root + os.sep + name, "settings", self)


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
