"""One folder that is being checked, with the editor's unsaved text laid over it."""

import codecs
import itertools
import os
from collections.abc import Iterable, Mapping

from skillhone.base.paths import is_inside
from skillhone.claude.disk.components import File
from skillhone.claude.disk.unused import why_unused
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.indirect import leading_to, reached_from
from skillhone.lint.config import Config
from skillhone.lint.eval_queries import is_named_like_evals
from skillhone.lint.linter import Linter

NOT_SOURCES = frozenset({".git", "node_modules", "__pycache__", ".venv"})
_READ = (".md", ".json", ".yaml", ".yml", ".toml", ".gitignore")
_MANY_CHANGES = 20  # Reloading then costs less than looking at each.
_revisions = itertools.count()


class Folder:
    """Without `walks`, the folder may be anything, such as Downloads, and only open files count."""

    def __init__(self, root: str, config: Config, buffers: Mapping[str, str], walks: bool = True) -> None:
        self.root = root
        self.config = config
        self.walks = walks
        self.revision = next(_revisions)
        overlay = {
            path: saved for path, text in buffers.items() if (saved := as_saved(path, text)) is not None
        }
        self.workspace = Workspace(root, overlay, config.exclusion)
        self.linter = Linter(self.workspace, config)

    def file(self, path: str) -> File | None:
        """A file that is left alone counts only while it is open."""
        file = None if self.config.excluded(path, False) else self.workspace.file(path)
        return None if file and path not in self.workspace.files.overlay and why_unused(file) else file

    def files(self) -> list[File]:
        """What `skillhone check` would check here, and any other open file. The first call walks the tree."""
        found = self.workspace.all_files if self.walks else []
        return list(dict.fromkeys([*found, *filter(None, map(self.file, self.workspace.files.overlay))]))

    def edit(self, path: str, buffer: str | None) -> set[str] | None:
        """Take a buffer's text, or None once it closes. Returns the paths to check again; None means all."""
        text = None if buffer is None else as_saved(path, buffer)
        if self._can_change_findings(path, text):
            return self.linter.edit(path, text)
        files = self.workspace.files
        if text is None:
            files.overlay.pop(path, None)
        else:
            files.overlay[path] = text
        if not self.workspace.file(path):
            files.forget(path)
        return {path}

    def reload(self, changed: Iterable[str]) -> None:
        self.revision = next(_revisions)
        self.linter.reload(changed)

    def is_affected_by(self, changed: list[str]) -> bool:
        """False for ordinary source files, so that saving one does not cost a walk of a large repository."""
        return len(changed) > _MANY_CHANGES or any(map(self._may_be_read, changed))

    def _may_be_read(self, path: str) -> bool:
        parent, name = os.path.split(path)
        if name.lower().endswith(_READ) or os.path.isdir(path) or self.workspace.owners(parent):
            return True
        return any(
            is_inside(file.path, path)
            or is_inside(path, file.folder)
            or name in file.document.text
            or path in reached_from(file)
            for file in self.files()
        )

    def _can_change_findings(self, path: str, text: str | None) -> bool:
        """Opening a file changes nothing, and neither does typing in a file that no rule reads."""
        if file := self.workspace.file(path):
            return not text or text != file.document.with_bom(file.document.text)
        if is_named_like_evals(path, self.root) or leading_to(self.workspace, path):
            return text != self.workspace.files.read(path) if self.workspace.files.is_file(path) else True
        # A file becomes ours when it is new, or when it gains frontmatter.
        probe = Workspace(self.root, self.workspace.files.overlay | {path: text})
        return text is not None and probe.file(path) is not None


def as_saved(path: str, text: str) -> str | None:
    """A buffer as Claude Code will read it. Editors hide the byte order mark, and write it back on saving.

    None for UTF-16, which is unreadable whatever is typed.
    """
    start = b""
    if os.path.isfile(path) and os.access(path, os.R_OK):
        with open(path, "rb") as file:
            start = file.read(3)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None
    return "\ufeff" + text.removeprefix("\ufeff") if start == codecs.BOM_UTF8 else text
