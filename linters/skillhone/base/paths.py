"""Absolute, normalised paths, kept as strings.

Windows ignores case, and programs there spell one folder in several ways. So a path that comes from outside
goes through `absolute` or `normalised`, and two that came by different ways are compared with `is_same`.
"""

import os
from collections.abc import Iterator
from functools import lru_cache
from os.path import normcase


def is_same(path: str, other: str) -> bool:
    return normcase(path) == normcase(other)


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is the folder or lies in it."""
    return normcase(path + os.sep).startswith(normcase(folder.rstrip(os.sep) + os.sep))


def is_home(folder: str) -> bool:
    return is_same(folder, os.path.expanduser("~"))


def resolve(folder: str, relative: str) -> str:
    return os.path.normpath(os.path.join(folder, relative))


def normalised(path: str) -> str:
    """With a drive letter in upper case, as Windows itself gives it. Editors send it in lower case."""
    path = os.path.abspath(path)
    return path[0].upper() + path[1:]


def absolute(typed: str) -> str:
    """Spelled as the working directory is, as far as the two run together, and then as on the disk.

    `$PWD` may lead to the working directory through a link, as /tmp does on macOS.
    """
    path, here = normalised(typed), os.getcwd()
    if is_inside(path, here):
        return _as_on_disk(here, path[len(here) :])
    for folder in ancestors(path):
        if is_inside(here, real := os.path.realpath(folder)):
            return _as_on_disk(here[: len(real)], path[len(folder) :])
    return _as_on_disk(folder, path[len(folder) :])


def _as_on_disk(folder: str, rest: str) -> str:
    """Only a file system that ignores case, as on Windows and macOS, finds a name under another spelling."""
    for name in filter(None, rest.split(os.sep)):
        if all(os.path.lexists(os.path.join(folder, spelling)) for spelling in (name.swapcase(), name)):
            names = _names(folder, os.stat(folder).st_mtime_ns)
            if name not in names:
                name = next((real for real in names if real.lower() == name.lower()), name)
        folder = os.path.join(folder, name)
    return folder


@lru_cache
def _names(folder: str, changed_at: int) -> frozenset[str]:
    """Kept until the folder changes, since a git hook may name thousands of files in it."""
    try:
        return frozenset(os.listdir(folder))
    except OSError:
        return frozenset()


def relative(path: str, folder: str) -> str:
    """The path from the folder, with `/`. Absolute where there is none, as between Windows drives."""
    if path.startswith(folder + os.sep):
        path = path[len(folder) + 1 :]
    elif is_same(os.path.splitdrive(path)[0], os.path.splitdrive(folder)[0]):
        path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")


def ancestors(folder: str) -> Iterator[str]:
    """The folder, then each one above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:  # Up to the root, or the drive.
        yield (folder := parent)
