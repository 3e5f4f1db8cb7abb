"""Says what a path is to Claude Code."""

import os
import re
from typing import TYPE_CHECKING

from skillhone.base.paths import ancestors
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.files import unreadable
from skillhone.claude.disk.misplaced import find_flat_skill, find_miscased_skill, find_misplaced
from skillhone.claude.disk.overlooked import find_overlooked
from skillhone.claude.disk.plugins import CATALOG, Plugin
from skillhone.claude.disk.scopes import Loose, Scope
from skillhone.claude.known.instructions import MEMORY_NAMES
from skillhone.claude.known.kinds import BESIDE_PROJECT

if TYPE_CHECKING:
    from skillhone.claude.disk.workspace import Workspace

_EVAL_FILE = r"(?i).*(eval|trigger|routing|tests).*\.(json|ya?ml)"
# All that can matter outside a project, a plugin and a folder of evals.
_UNOWNED = (".md", ".json", ".claudeignore")
# Their agents have other fields.
_OF_ANOTHER_TOOL = r"[/\\]\.(github|opencode|cursor|gemini|codex|kiro)[/\\]\w+$"
_PROJECT_SIGNS = (".claude", ".git", "CLAUDE.md")
_CLAUDE_FOLDERS = (".claude", "claude-plugin")  # How their names start.
_README = r"(?i)(readme|plugin|install(ation)?)([._-][a-z_-]{2,7})?\.md"
_README_STARTS = ("readme", "plugin", "install")
_INSTALL_WORDS = ("plugin marketplace add", "claude plugin", "claude skill", "claude install-", "~/.claude/")
_CASE_FILES = ("prompt.md", "case.yaml", "case.yml")


class Classifier:
    def __init__(self, workspace: "Workspace") -> None:
        self.workspace, self.files = workspace, workspace.files
        self._claude_folders = tuple(os.path.join(workspace.top, start) for start in _CLAUDE_FOLDERS)
        self._loose: dict[tuple[str, str], Loose] = {}
        self._holds: dict[str, str | None] = {}  # The kind of each folder's loose Markdown.

    def classify(self, path: str) -> File | None:
        folder, name = os.path.dirname(path), path.rpartition(os.sep)[2]
        listed = self.files.folder(folder)
        owners = self.workspace.owners(folder)
        if name not in listed.files:
            error = self.files.folder(path).error if name in listed.folders else None
            return self._unreadable(path, owners, error) if error else None
        if not (owners or name.endswith(_UNOWNED) or name in listed.links or folder.endswith("evals")):
            return None
        for scope in owners:
            if path in scope.files:
                return scope.files[path]
        if owners and owners[0].root.endswith(os.sep + ".claude"):
            # The manifest of a plugin around the project may name it.
            for scope in self.workspace.owners(os.path.dirname(owners[0].root)):
                if scope.kind == "plugin" and path in scope.files:
                    return scope.files[path]
        if name in BESIDE_PROJECT and self._could_start_in(folder, name, owners):
            return self.workspace.owners(os.path.join(folder, ".claude"))[0].files.get(path)
        if kind := self._supporting_kind(path, folder, name, owners):
            return File(path, kind, owners[0] if owners else self._loose_scope(folder))
        if name in listed.links and not self.files.exists(path) and name != "SKILL.md":
            fault = self.files.document(path).fault
            near = os.path.basename(folder) in ("skills", "agents", "commands", ".claude", ".claude-plugin")
            return self._unreadable(path, owners, fault.message) if near and fault else None
        if owners and (misplaced := find_misplaced(owners[0], path)):
            return misplaced
        if owners and owners[0].kind == "plugin" and self._is_agents_data(owners[0], path):
            return None
        if name.lower() == "skill.md" and name != "SKILL.md":
            scope = owners[0] if owners else self._loose_scope(os.path.dirname(folder), "skill")
            if miscased := find_miscased_skill(scope, path):
                return miscased
        if folder == self.workspace.top or folder.startswith(self._claude_folders):
            scope = owners[0] if owners else self._loose_scope(folder)
            if overlooked := find_overlooked(scope, path):
                return overlooked
        return self._loose_file(path, folder, name)

    def _gives_install_steps(self, path: str, folder: str) -> bool:
        """For a page in a repository that has no marketplace."""
        top = self.workspace.top
        if folder != top and os.path.dirname(folder) != os.path.join(top, "plugins"):
            return False
        return not self.workspace.marketplaces(folder) and self.files.document(path).has(*_INSTALL_WORDS)

    def _could_start_in(self, folder: str, name: str, owners: list[Scope]) -> bool:
        """Whether a file of this name is a project's here, and not a template or part of something else."""
        if owners and owners[0].is_copy and owners[0].root == self.workspace.top:
            owners = []  # Its author starts Claude Code in it, as in any repository.
        if name not in MEMORY_NAMES:
            listed = self.files.folder(folder)
            has_sign = any(sign in listed.folders or sign in listed.files for sign in _PROJECT_SIGNS)
            return not owners and (has_sign or folder == self.workspace.root)
        if owners and owners[0].kind == "project":
            return False
        for above in ancestors(folder):
            if above == self.workspace.root or self.workspace.is_top(above):
                return True
            if "SKILL.md" in self.files.folder(above).files:
                break
        return False

    def _supporting_kind(self, path: str, folder: str, name: str, owners: list[Scope]) -> str | None:
        if path.endswith(os.sep + CATALOG):
            return "marketplace"
        if (
            name.lower().startswith(_README_STARTS)
            and re.fullmatch(_README, name)
            and (
                self.workspace.manifests(folder)
                or (owners and owners[0].kind == "plugin" and owners[0].root == folder)
                or self._gives_install_steps(path, folder)
            )
        ):
            return "readme"
        in_evals = folder.endswith(os.sep + "evals") and re.fullmatch(_EVAL_FILE, name)
        if in_evals and "SKILL.md" in self.files.folder(os.path.dirname(folder)).files:
            return "evals"
        in_case = name.lower() in _CASE_FILES or folder.endswith(os.sep + "graders")
        if in_case and owners and isinstance(owners[0], Plugin):
            from skillhone.claude.disk.suites import is_suite_file

            if is_suite_file(owners[0], path):
                return "suite"
        return None

    def _is_agents_data(self, plugin: Scope, path: str) -> bool:
        """A file in `agents/` that the manifest leaves out and that has no description is only read."""
        in_agents = path.startswith(f"{plugin.root}{os.sep}agents{os.sep}") and path.endswith(".md")
        return in_agents and not self.files.document(path).get(("description",))

    def _loose_file(self, path: str, folder: str, name: str) -> File | None:
        if name == "SKILL.md":
            scope = self._loose_scope(os.path.dirname(folder), "skill")
            return scope.files.get(path) or Component(path, "skill", scope, os.path.basename(folder))
        if not name.endswith(".md"):
            return None
        is_catalog = folder.endswith(os.sep + "skills") and not re.search(_OF_ANOTHER_TOOL, folder)
        owners = self.workspace.owners(folder)
        is_catalog = is_catalog and not (owners and owners[0].root == os.path.dirname(folder))
        if is_catalog and (flat := find_flat_skill(self._loose_scope(folder, "skill"), path)):
            return flat
        holds = self._loose_kind(folder)
        return self._loose_scope(folder, holds).files.get(path) if holds else None

    def _loose_kind(self, folder: str) -> str | None:
        """What the Markdown in a folder is, going by an `agents` or `commands` folder around it."""
        if folder not in self._holds:
            name = folder.rpartition(os.sep)[2]
            if name in ("agents", "commands"):
                self._holds[folder] = None if re.search(_OF_ANOTHER_TOOL, folder) else name.removesuffix("s")
            elif self.workspace.is_top(folder) or "SKILL.md" in self.files.folder(folder).files:
                self._holds[folder] = None
            else:
                self._holds[folder] = self._loose_kind(os.path.dirname(folder))
        return self._holds[folder]

    def _unreadable(self, path: str, owners: list[Scope], reason: str) -> File:
        file = File(path, "unreadable", owners[0] if owners else self._loose_scope(os.path.dirname(path)))
        file.document = unreadable(path, reason)
        return file

    def _loose_scope(self, root: str, holds: str = "") -> Loose:
        if (root, holds) not in self._loose:
            self._loose[root, holds] = Loose(self.workspace, root, holds)
        return self._loose[root, holds]
