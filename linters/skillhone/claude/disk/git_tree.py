"""A commit, or the one that is being made, read as if it were checked out. Nothing is written."""

import errno
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from skillhone.base import git
from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import ancestors, is_inside, resolve
from skillhone.claude.disk.git_objects import Entry, Objects
from skillhone.claude.disk.tree import Kind, Tree

FILE, EXECUTABLE, LINK, FOLDER, SUBMODULE = "100644", "100755", "120000", "40000", "160000"
_MAX_LINKS = 40  # In one path, as on Linux.
# How git-lfs and git-crypt store a file. Only their filters can give its content, and we run none.
_FILTERED = (b"version https://git-lfs.", b"\0GITCRYPT\0")


class GitTree(Tree):
    """A commit with changes laid over it, where None deletes a path. Without a commit, only the changes.

    Folders are read when they are first asked for, so the size of the repository does not matter. What
    lies outside it, or in a submodule that lacks the commit, is read from the disk.
    """

    def __init__(self, top: str, commit: str | None, changes: Mapping[str, Entry | None] = {}) -> None:
        super().__init__()
        self.top = top
        self.commit = commit
        self.changes = changes
        self._changed: dict[str, set[str]] = {}  # The names in each folder that are or hold a change.
        for path in changes:
            for changed in ancestors(path):
                if changed == top:
                    break
                self._changed.setdefault(os.path.dirname(changed), set()).add(os.path.basename(changed))
        self._stores = {top: Objects(top)}  # By the top of a repository or submodule.
        self._committed: dict[str, dict[str, Entry] | None] = {}
        self._listings: dict[str, dict[str, Entry] | None] = {}
        self._real_paths: dict[str, str] = {}

    @property
    def unfetched(self) -> list[str]:
        """The files that were asked for, and that a partial clone does not have."""
        return [path for store in self._stores.values() for path in store.unfetched]

    def without_changes(self) -> "GitTree":
        return self._with({})

    def with_working_files(self, paths: Iterable[str]) -> "GitTree":
        """As it would be if the text of these files were staged."""
        changes = dict(self.changes)
        for path in filter(os.path.isfile, map(os.path.realpath, paths)):
            if is_inside(path, self.top):
                changes[path] = (self._entry(path) or _working_file(path))._replace(id=None)
        return self._with(changes)

    def with_aliases(self, paths: Iterable[str]) -> set[str]:
        """These paths, and those that lead to the same files through a link."""
        found = set(paths)
        for path in list(found):
            for target in ancestors(path):
                found.update(link + path[len(target) :] for link in self._links_by_target.get(target, ()))
        return found

    @cached_property
    def _links_by_target(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for link in links(self.top):
            if not is_inside(link, target := self.real_path(link)):
                found.setdefault(target, []).append(link)
        return found

    def _with(self, changes: Mapping[str, Entry | None]) -> "GitTree":
        tree = GitTree(self.top, self.commit, changes)
        tree._stores = self._stores
        return tree

    def read(self, path: str, limit: int) -> bytes:
        real = self.real_path(path)
        entry = self._entry(real)
        if not entry or entry.mode == LINK:
            number = errno.ELOOP if entry else errno.ENOENT
            raise OSError(number, os.strerror(number), path)
        if entry.mode in (FOLDER, SUBMODULE):
            raise OSError(errno.EINVAL, "Not a regular file", path)
        if entry.id and not (content := self._store(real).read(entry.id, path, limit)).startswith(_FILTERED):
            return content
        content = super().read(real, limit)
        # Line endings make no difference to Markdown, and asking git takes time.
        if b"\r\n" in content and not real.endswith(".md") and super().got_crlf_from_git(real):
            return content.replace(b"\r\n", b"\n")
        return content

    def entries(self, folder: str) -> tuple[list[str], list[str], set[str]]:
        real = self.real_path(folder)
        listing = self._listing(real)
        if listing is None:
            return super().entries(real)
        links = {name for name, entry in listing.items() if entry.mode == LINK}
        folders = {name for name, entry in listing.items() if entry.mode in (FOLDER, SUBMODULE)}
        folders |= {name for name in links if self.kind(os.path.join(real, name)) == "folder"}
        return list(listing.keys() - folders), list(folders), links

    def kind(self, path: str) -> Kind | None:
        entry = self._entry(self.real_path(path))
        if not entry or entry.mode == LINK:
            return None
        return "folder" if entry.mode in (FOLDER, SUBMODULE) else "file"

    def is_executable(self, path: str) -> bool:
        entry = self._entry(self.real_path(path))
        return entry is not None and entry.mode not in (FILE, LINK)

    def link_target(self, path: str) -> str | None:
        folder, name = os.path.split(path)
        return self._link_target(os.path.join(self.real_path(folder), name))

    def real_path(self, path: str, links: int = 0) -> str:
        """A link that loops stays in the path."""
        folder, name = os.path.split(path)
        if is_inside(self.top, path):
            return path
        if path not in self._real_paths:
            real = resolve(self.real_path(folder, links), name) if name else folder
            if links < _MAX_LINKS and (target := self._link_target(real)):
                self._real_paths[path] = real
                real = self.real_path(os.path.join(os.path.dirname(real), target), links + 1)
            self._real_paths[path] = real
        return self._real_paths[path]

    def is_unfetched(self, path: str) -> bool:
        for folder in ancestors(self.real_path(path)):
            if (entry := self._entry(folder)) and entry.mode == SUBMODULE:
                return not os.path.exists(os.path.join(folder, ".git"))
        return False

    def got_crlf_from_git(self, path: str) -> bool:
        return False

    def ignored_below(self, folder: str, meanwhile: Iterable[object] = ()) -> set[str] | None:
        return set()  # What is committed is not ignored.

    def close(self) -> None:
        for store in self._stores.values():
            store.close()

    def _link_target(self, path: str) -> str | None:
        """The folder around the path is real."""
        entry = self._entry(path)
        if not entry or entry.mode != LINK:
            return None
        if not entry.id:
            return super().link_target(path)
        with suppress(OSError):
            return os.fsdecode(self._store(path).read(entry.id, path))
        return None

    def _entry(self, path: str) -> Entry | None:
        """The folder around the path is real."""
        folder, name = os.path.split(path)
        listing = self._listing(folder)
        if listing is not None and name != ".git":
            return listing.get(name)
        if os.path.islink(path) and not is_inside(self.top, path):
            return Entry(LINK, None)
        if kind := super().kind(path):
            return Entry(FOLDER, None) if kind == "folder" else _working_file(path)
        return None

    def _listing(self, folder: str) -> dict[str, Entry] | None:
        """None where the disk has to answer."""
        if folder not in self._listings:
            listing = self._committed_in(folder)
            if listing is not None and folder in self._changed:
                listing = self._with_changes(folder, listing)
            self._listings[folder] = listing
        return self._listings[folder]

    def _with_changes(self, folder: str, committed: dict[str, Entry]) -> dict[str, Entry]:
        listing = dict(committed)
        for name in self._changed[folder]:
            path = os.path.join(folder, name)
            if entry := self.changes.get(path):
                listing[name] = entry
            elif path in self._changed and self._listing(path) != {}:
                listing[name] = Entry(FOLDER, None)
            else:
                listing.pop(name, None)  # Git keeps no empty folder.
        return listing

    def _committed_in(self, folder: str) -> dict[str, Entry] | None:
        if folder not in self._committed:
            self._committed[folder] = self._read_folder(folder) if is_inside(folder, self.top) else None
        return self._committed[folder]

    def _read_folder(self, folder: str) -> dict[str, Entry] | None:
        if folder == self.top:
            return self._stores[folder].listing(self.commit, folder) if self.commit else {}
        parent, name = os.path.split(folder)
        around = self._committed_in(parent)
        if around is None:
            return None
        entry = self.changes.get(folder, around.get(name))
        if not entry or entry.mode not in (FOLDER, SUBMODULE):
            return {}
        if not entry.id:
            return None
        if entry.mode == FOLDER:
            return self._store(folder).listing(entry.id, folder)
        if os.path.exists(os.path.join(folder, ".git")):
            with suppress(SkillhoneError):
                return self._stores.setdefault(folder, Objects(folder)).listing(entry.id, folder)
        return None

    def _store(self, path: str) -> Objects:
        return next(self._stores[top] for top in ancestors(path) if top in self._stores)


def index(top: str) -> GitTree:
    """What `git commit` would record now. Its `commit` is HEAD, and its `changes` are what is staged."""
    compare = ("diff-index", "--cached", "--ita-invisible-in-index")
    try:
        return GitTree(top, "HEAD", _differences(top, *compare, "HEAD"))
    except SkillhoneError:
        if git.git("rev-parse", "--revs-only", "HEAD", folder=top):
            raise
    nothing = git.git("hash-object", "-t", "tree", "--stdin", folder=top).decode().strip()
    return GitTree(top, None, _differences(top, *compare, nothing))  # The first commit.


def working_folder(top: str, commit: str) -> GitTree:
    """What `git add --all` would stage, as this commit with changes. Some may only have been touched."""
    changes = _differences(
        top, "diff-index", "--ignore-submodules=dirty", commit, settings=git.no_filters(top)
    )
    untracked = git.git("ls-files", "--others", "--exclude-standard", "-z", folder=top)
    for name in filter(None, os.fsdecode(untracked).split("\0")):
        if os.path.islink(path := resolve(top, name)):
            changes[path] = Entry(LINK, None)
        elif os.path.isfile(path):
            changes[path] = _working_file(path)
    return GitTree(top, commit, changes)


def links(top: str) -> list[str]:
    """The symbolic links in the index, which saves reading every folder."""
    listed = b"\0" + git.git("ls-files", "--stage", "-z", folder=top)
    return [resolve(top, os.fsdecode(name)) for name in re.findall(rb"\x00120000 [^\t]*\t([^\0]*)", listed)]


def between(top: str, old: str, new: str) -> GitTree:
    """The commit `new`, as `old` with changes."""
    return GitTree(top, old, _differences(top, "diff-tree", "-r", old, new))


def _working_file(path: str) -> Entry:
    return Entry(EXECUTABLE if os.access(path, os.X_OK) else FILE, None)


def _differences(
    top: str, command: str, *arguments: str, settings: Mapping[str, str] = {}
) -> dict[str, Entry | None]:
    options = ("-z", "--ignore-submodules=none", *arguments, "--")
    fields = git.git(command, *options, folder=top, settings=settings).split(b"\0")
    changes: dict[str, Entry | None] = {}
    for record, name in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, new_id, status = record.decode().split()
        path = resolve(top, os.fsdecode(name))
        if status == "U":  # The index holds each side of a conflict, and no version to commit.
            changes[path] = Entry(FILE, None) if os.path.isfile(path) else None
        else:
            changes[path] = None if status == "D" else Entry(mode, new_id if new_id.strip("0") else None)
    return changes
