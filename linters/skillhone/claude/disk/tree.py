"""Where files come from. This is the working folder; `git_tree` has a commit and the index."""

import errno
import os
import stat
from collections.abc import Iterable
from typing import Literal

from skillhone.base.paths import ancestors
from skillhone.claude.disk import checkout

Kind = Literal["file", "folder", "other"]

# Without O_NONBLOCK, opening a FIFO waits for a writer.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Tree:
    """Paths are absolute and normalised. Links are followed."""

    def __init__(self) -> None:
        self._ignored: dict[str, set[str] | None] = {}  # What git said of each folder that was asked about.

    def read(self, path: str, limit: int) -> bytes:
        """Raises OSError, also for more bytes than the limit."""
        try:
            descriptor = os.open(path, _READ_FLAGS)
        except ValueError:  # No file can have such a name.
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path) from None
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise OSError(errno.EINVAL, "Not a regular file", path)
            check_size(path, status.st_size, limit)
            return os.read(descriptor, status.st_size)
        finally:
            os.close(descriptor)

    def entries(self, folder: str) -> tuple[list[str], list[str], set[str]]:
        """The names of the files, of the folders, and of the links among both. Raises OSError."""
        files: list[str] = []
        folders: list[str] = []
        links = set()
        with os.scandir(folder) as entries:
            for entry in entries:
                if is_link := entry.is_symlink():
                    links.add(entry.name)
                is_folder = os.path.isdir(entry) if is_link else entry.is_dir()
                (folders if is_folder else files).append(entry.name)
        return files, folders, links

    def kind(self, path: str) -> Kind | None:
        try:
            mode = os.stat(path).st_mode
        except (OSError, ValueError):
            return None
        return "folder" if stat.S_ISDIR(mode) else "file" if stat.S_ISREG(mode) else "other"

    def is_executable(self, path: str) -> bool:
        return self.kind(path) is not None and os.access(path, os.X_OK)

    def link_target(self, path: str) -> str | None:
        return os.readlink(path) if os.path.islink(path) else None

    def real_path(self, path: str) -> str:
        try:
            return os.path.realpath(path)
        except ValueError:  # No file can have such a name.
            return path

    def is_unfetched(self, path: str) -> bool:
        """Whether a commit may hold the path in a submodule that is not checked out."""
        return checkout.is_unfetched(self.real_path(path))

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores the path, so that a fresh clone lacks it until it is built or installed."""
        return checkout.is_ignored(self.real_path(path))

    def got_crlf_from_git(self, path: str) -> bool:
        """Whether the file is committed with LF, and only checkouts set up as on Windows have CRLF."""
        return checkout.converts_to_crlf(self.real_path(path))

    def ignored_below(self, folder: str, meanwhile: Iterable[object] = ()) -> set[str] | None:
        """The untracked files and folders that git ignores, or None if git cannot say.

        Raises PermissionError if a list of them cannot be read. Until git answers, it steps through
        `meanwhile`.
        """
        self._ignored[folder] = checkout.ignored_below(folder, meanwhile)
        return self._ignored[folder]

    def ignored_around(self, folder: str) -> set[str] | None:
        """At least those below the folder. After a walk, git need not be asked again."""
        for above in ancestors(folder):
            if above in self._ignored:
                return self._ignored[above]
        try:
            return self.ignored_below(folder)
        except PermissionError:
            return None

    def forget(self) -> None:
        """Drop what git said."""
        self._ignored.clear()

    def close(self) -> None:
        """Let go of what is open. The tree can still be used."""


def check_size(path: str, size: int, limit: int) -> None:
    if size > limit:
        raise OSError(errno.EFBIG, f"It has {size:,} bytes, over the limit of {limit:,}", path)
