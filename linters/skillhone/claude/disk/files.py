"""The disk as the model sees it: read once, with unsaved text laid over it."""

import errno
import os
import stat
from collections import Counter
from collections.abc import Iterator, KeysView, Mapping
from functools import cached_property
from typing import NamedTuple

from skillhone.base.paths import ancestors, is_inside, parent_of
from skillhone.claude.disk.frontmatter import parse_markdown
from skillhone.syntax.document import Document, Fault
from skillhone.syntax.json_text import parse_json
from skillhone.syntax.yaml_text import parse_yaml

# Claude Code skips larger Markdown files. The limit on other files is ours.
MAX_MARKDOWN_BYTES = 1_000_000
MAX_BYTES = 5_000_000
_MAX_FOLDER_DEPTH = 200  # Discovery recurses once for each level.
_MAX_VISITS = 8  # Of one folder, through links. Pairs of links in a chain would double them at each step.

# Without O_NONBLOCK, opening a FIFO waits for a writer.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Folder(NamedTuple):
    # Sorted, and quick to look up in.
    files: KeysView[str]
    folders: KeysView[str]
    links: set[str]  # Those of the above that are symbolic links. A broken one counts as a file.
    error: str | None = None


class Files:
    """Paths are absolute and normalised. In the overlay, None hides a file."""

    def __init__(self, overlay: Mapping[str, str | None] | None = None) -> None:
        self.overlay = dict(overlay or {})
        self.run_bits: dict[str, bool] = {}  # Laid over the disk's, like the text.
        self._folders: dict[str, Folder] = {}
        self._documents: dict[str, Document] = {}

    def read(self, path: str) -> str:
        """The text, BOM included, decoded as Claude Code decodes it. Raises OSError."""
        if path in self.overlay:
            text = self.overlay[path]
            if text is None:
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
            _check_size(path, len(text.encode(errors="replace")))
            return text
        descriptor = os.open(path, _READ_FLAGS)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise OSError(errno.EINVAL, "Not a regular file", path)
            _check_size(path, status.st_size)
            return os.read(descriptor, status.st_size).decode(errors="replace")
        finally:
            os.close(descriptor)

    def is_utf8(self, path: str) -> bool:
        """Whether each U+FFFD in the text is really in the file, and does not stand for a bad byte."""
        if path in self.overlay:
            return True
        with open(path, "rb") as file:
            return file.read() == self.read(path).encode()

    def document(self, path: str) -> Document:
        """The file, parsed according to its extension. Never raises."""
        if path not in self._documents:
            try:
                self._documents[path] = parse(path, self.read(path))
            except OSError as error:
                self._documents[path] = unreadable(path, _reason(path, error))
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
        return self.overlay[path] is not None if path in self.overlay else os.path.isfile(path)

    def is_folder(self, path: str) -> bool:
        below = self._overlaid.get(path, ())
        return os.path.isdir(path) or any(self.overlay.get(other) is not None for other in below)

    def is_executable(self, path: str) -> bool:
        """Always true on Windows, which has no run bit."""
        return self.run_bits[path] if path in self.run_bits else os.access(path, os.X_OK)

    def exists(self, path: str) -> bool:
        """By the folder's listing, which a walk has read already, and so in exact case on every system."""
        folder, name = self.folder(parent_of(path)), path.rpartition(os.sep)[2]
        if name in folder.links or folder.error or not name:
            return os.path.exists(path)
        return name in folder.files or name in folder.folders

    def forget(self, path: str) -> None:
        """Drop what was read from a file, or from everything in a folder."""
        if self._documents.pop(path, None) is None:
            self._documents = {key: kept for key, kept in self._documents.items() if not is_inside(key, path)}

    def release(self, path: str) -> None:
        """Free a document that has not changed."""
        self._documents.pop(path, None)

    def forget_folders(self) -> None:
        self._folders.clear()
        vars(self).pop("_overlaid", None)

    @cached_property
    def _overlaid(self) -> dict[str, list[str]]:
        """The overlay's paths under each folder. `--fix` may lay thousands of files over the disk."""
        below: dict[str, list[str]] = {}
        for path in self.overlay:
            for folder in ancestors(parent_of(path)):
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
            real = os.path.realpath(child)
            visits[real] += 1
            loops = real in seen or is_inside(os.path.realpath(path), real)
            if not loops and visits[real] <= _MAX_VISITS:
                yield from self._below(child, seen | {real}, visits)

    def _list(self, path: str) -> Folder:
        files: list[str] = []
        folders: list[str] = []
        links, failure = set(), None
        try:
            with os.scandir(path) as entries:
                if path.count(os.sep) > _MAX_FOLDER_DEPTH:
                    raise OSError(errno.ENAMETOOLONG, f"It is nested over {_MAX_FOLDER_DEPTH} folders deep")
                for entry in entries:
                    if entry.is_symlink():
                        links.add(entry.name)
                        (folders if os.path.isdir(entry) else files).append(entry.name)
                    else:
                        (folders if entry.is_dir() else files).append(entry.name)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            pass
        except OSError as error:
            failure = _reason(path, error)
        for other in self._overlaid.get(path, ()):
            name, deeper, _ = other[len(path) :].lstrip(os.sep).partition(os.sep)
            if self.overlay.get(other) is not None:
                (folders if deeper else files).append(name)
            elif other in self.overlay and not deeper and name in files:
                files.remove(name)
        return Folder(
            dict.fromkeys(sorted(files)).keys(), dict.fromkeys(sorted(folders)).keys(), links, failure
        )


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


def _check_size(path: str, size: int) -> None:
    limit = MAX_MARKDOWN_BYTES if path.endswith(".md") else MAX_BYTES
    if size > limit:
        raise OSError(errno.EFBIG, f"It has {size:,} bytes, over the limit of {limit:,}", path)


def _reason(path: str, error: OSError) -> str:
    if error.errno == errno.ELOOP:
        return "it is a symbolic link that loops"
    if error.errno == errno.ENOENT and os.path.islink(path):
        return f"it is a symbolic link to `{os.readlink(path)}`, which does not exist"
    reason = error.strerror or str(error)
    return reason[0].lower() + reason[1:]
