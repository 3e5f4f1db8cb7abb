"""A tree as the model sees it: read once, with unsaved text laid over it."""

import errno
import os
from collections import Counter
from collections.abc import Iterator, KeysView, Mapping, Set
from functools import cached_property
from typing import NamedTuple

from skillhone.base.paths import ancestors, is_inside
from skillhone.claude.disk.frontmatter import parse_markdown
from skillhone.claude.disk.source_names import has_attribute, installed_name, may_be_managed
from skillhone.claude.disk.tree import Tree, check_size
from skillhone.syntax.document import Document, Fault
from skillhone.syntax.json_text import parse_json
from skillhone.syntax.yaml_text import parse_yaml

# Claude Code skips larger Markdown files. The limit on other files is ours.
MAX_MARKDOWN_BYTES = 1_000_000
MAX_BYTES = 5_000_000
_MAX_FOLDER_DEPTH = 200  # Discovery recurses once for each level.
_MAX_VISITS = 8  # Of one folder, through links. Pairs of links in a chain would double them at each step.


class Folder(NamedTuple):
    # Sorted, and quick to look up in.
    files: KeysView[str]
    folders: KeysView[str]
    links: set[str]  # Those of the above that are symbolic links. A broken one counts as a file.
    error: str | None = None


class Files:
    """Paths are absolute and normalised. In the overlay, None hides a file.

    A folder lists the names that are on disk. A file is also found by the name that it is installed as.
    """

    def __init__(self, overlay: Mapping[str, str | None] | None = None, tree: Tree | None = None) -> None:
        self.tree = tree or Tree()
        self.overlay = dict(overlay or {})
        self.run_bits: dict[str, bool] = {}  # Laid over the tree's, like the text.
        self._folders: dict[str, Folder] = {}
        self._real_paths: dict[str, str] = {}
        self._documents: dict[str, Document] = {}
        self._installed_names: dict[str, dict[str, str]] = {}
        self._unfetched: dict[str, bool] = {}

    def copy(self, texts: Mapping[str, str]) -> "Files":
        """With new texts for files that exist. What was read of the others is shared."""
        copy = Files({**self.overlay, **texts}, self.tree)
        copy.run_bits, copy._folders = dict(self.run_bits), dict(self._folders)
        copy._documents = dict(self._documents)
        for path in texts:
            copy.release(path)
        return copy

    def take_over(self, other: "Files", changed: Set[str]) -> None:
        """Share what was parsed of another tree, which differs only at the `changed` paths."""
        for path in other._documents.keys() - self._documents.keys():
            real = self.real_path(path)
            if real == other.real_path(path) and changed.isdisjoint(ancestors(real)):
                self._documents[path] = other._documents[path]

    def read(self, path: str) -> str:
        """The text, BOM included, decoded as Claude Code decodes it. Raises OSError."""
        path = self.source(path)
        if path in self.overlay:
            text = self.overlay[path]
            if text is None:
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
            check_size(path, len(text.encode(errors="replace")), _limit(path))
            return text
        return self.tree.read(path, _limit(path)).decode(errors="replace")

    def is_utf8(self, path: str) -> bool:
        """Whether each U+FFFD in the text is really in the file, and does not stand for a bad byte."""
        return path in self.overlay or self.tree.read(path, _limit(path)) == self.read(path).encode()

    def document(self, path: str) -> Document:
        """The file, parsed according to its extension. Never raises."""
        path = self.source(path)
        if path not in self._documents:
            try:
                self._documents[path] = parse(path, self.read(path))
            except OSError as error:
                self._documents[path] = unreadable(path, self._reason(path, error))
        return self._documents[path]

    def folder(self, path: str) -> Folder:
        """The sorted names in a folder; none if it does not exist."""
        if path not in self._folders:
            self._folders[path] = self._list(path)
        return self._folders[path]

    def below(self, path: str) -> Iterator[str]:
        """Every file under a folder, following links but not loops."""
        return self._below(path, frozenset(), Counter())

    def is_file(self, path: str) -> bool:
        path = self.source(path)
        return self.overlay[path] is not None if path in self.overlay else self.tree.kind(path) == "file"

    def is_folder(self, path: str) -> bool:
        path = self.source(path)
        below = self._overlaid.get(path, ())
        return self.tree.kind(path) == "folder" or any(self.overlay.get(other) is not None for other in below)

    def is_executable(self, path: str) -> bool:
        """Always true on Windows, which has no run bit."""
        path = self.source(path)
        if may_be_managed(path) and has_attribute(os.path.basename(path), "executable", "symlink"):
            return True
        if path in self.run_bits:
            return self.run_bits[path]
        return self.tree.is_executable(path) or self.is_out_of_sight(path)

    def exists(self, path: str) -> bool:
        """By the folder's listing, which a walk has read already, and so in exact case on every system.

        What is out of sight is taken to be there.
        """
        parent, name = os.path.split(self.source(path))
        folder = self.folder(parent)
        if name in folder.links or folder.error or not name:
            return self.tree.kind(path) is not None
        return name in folder.files or name in folder.folders or self.is_out_of_sight(path)

    def is_out_of_sight(self, path: str) -> bool:
        """Whether it lies in a submodule that is not checked out, or behind a link that chezmoi makes."""
        empty = None
        for above in ancestors(os.path.dirname(self.source(path))):
            listed = self.folder(above)
            if listed.files or listed.folders:
                break
            empty = above
        if empty is None:
            return False
        name = os.path.basename(empty)
        if name not in listed.folders and name not in listed.links:
            return may_be_managed(empty) and has_attribute(name, "symlink")
        if empty not in self._unfetched:
            self._unfetched[empty] = self.tree.is_unfetched(empty)
        return self._unfetched[empty]

    def source(self, path: str) -> str:
        """Where a repository of dotfiles keeps it, such as `dot_claude/executable_x.sh`. Else the path."""
        if not may_be_managed(path):
            return path
        folder, *names = path.split(os.sep)
        for name in names:
            if may_be_managed(folder) and folder not in self._installed_names:
                listed = self.folder(folder)
                kept = (*listed.files, *listed.folders)
                self._installed_names[folder] = {installed_name(one): one for one in kept} | {
                    one: one for one in kept
                }
            folder += os.sep + self._installed_names.get(folder, {}).get(name, name)
        return folder

    def real_path(self, path: str) -> str:
        """With every link followed. Where a folder's listing shows none, that takes no system call."""
        if path not in self._real_paths:
            folder, name = os.path.split(path)
            if name and folder in self._folders and name not in self._folders[folder].links:
                self._real_paths[path] = self.real_path(folder).rstrip(os.sep) + os.sep + name
            else:
                self._real_paths[path] = self.tree.real_path(path) if name else path
        return self._real_paths[path]

    def forget(self, path: str) -> None:
        """Drop what was read from a file, or from everything in a folder."""
        if self._documents.pop(path, None) is None:
            self._documents = {key: kept for key, kept in self._documents.items() if not is_inside(key, path)}

    def release(self, path: str) -> None:
        """Free a document that has not changed."""
        self._documents.pop(path, None)

    def forget_folders(self) -> None:
        self._folders.clear()
        self._real_paths.clear()
        self._installed_names.clear()
        self._unfetched.clear()
        self.tree.forget()
        vars(self).pop("_overlaid", None)

    @cached_property
    def _overlaid(self) -> dict[str, list[str]]:
        """The overlay's paths under each folder. `--fix` may lay thousands of files over the disk."""
        below: dict[str, list[str]] = {}
        for path in self.overlay:
            for folder in ancestors(os.path.dirname(path)):
                below.setdefault(folder, []).append(path)
        return below

    def _below(self, path: str, seen: frozenset[str], visits: Counter[str]) -> Iterator[str]:
        folder = self.folder(path)
        for name in folder.files:
            yield path + os.sep + name
        for name in folder.folders:
            child = path + os.sep + name
            if name not in folder.links:
                yield from self._below(child, seen, visits)
                continue
            real = self.real_path(child)
            visits[real] += 1
            loops = real in seen or is_inside(self.real_path(path), real)
            if not loops and visits[real] <= _MAX_VISITS:
                yield from self._below(child, seen | {real}, visits)

    def _list(self, path: str) -> Folder:
        files: list[str] = []
        folders: list[str] = []
        links: set[str] = set()
        failure = None
        try:
            if path.count(os.sep) > _MAX_FOLDER_DEPTH and self.tree.kind(path) == "folder":
                raise OSError(errno.ENAMETOOLONG, f"It is nested over {_MAX_FOLDER_DEPTH} folders deep")
            files, folders, links = self.tree.entries(path)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            pass
        except OSError as error:
            failure = self._reason(path, error)
        for other in self._overlaid.get(path, ()):
            name, deeper, _ = other[len(path) :].lstrip(os.sep).partition(os.sep)
            if self.overlay.get(other) is not None:
                (folders if deeper else files).append(name)
            elif other in self.overlay and not deeper and name in files:
                files.remove(name)
        return Folder(
            dict.fromkeys(sorted(files)).keys(), dict.fromkeys(sorted(folders)).keys(), links, failure
        )

    def _reason(self, path: str, error: OSError) -> str:
        if error.errno == errno.ELOOP:
            return "it is a symbolic link that loops"
        if error.errno == errno.ENOENT and (target := self.tree.link_target(path)):
            return f"it is a symbolic link to `{target}`, which does not exist"
        reason = error.strerror or str(error)
        return reason[0].lower() + reason[1:]


def parse(path: str, text: str) -> Document:
    if is_binary(text):
        return unreadable(path, "it is UTF-16 or binary, and Claude Code reads only UTF-8")
    if path.endswith(".json"):
        return parse_json(path, text)
    return parse_yaml(path, text) if path.endswith((".yaml", ".yml")) else parse_markdown(path, text)


def is_binary(text: str) -> bool:
    """UTF-16 counts, since it reads as UTF-8 with a NUL beside each letter."""
    return "\0" in text[:200]


def unreadable(path: str, reason: str) -> Document:
    document = Document(path, "", "markdown")
    document.fault = Fault("unreadable", reason)
    return document


def _limit(path: str) -> int:
    return MAX_MARKDOWN_BYTES if path.endswith(".md") else MAX_BYTES
