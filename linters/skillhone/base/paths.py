"""Absolute, normalised paths, kept as strings."""

import os
from collections.abc import Iterator


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is the folder or lies in it."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def resolve(folder: str, relative: str) -> str:
    return os.path.normpath(os.path.join(folder, relative))


def absolute(typed: str) -> str:
    """Spelled as the working directory is. `$PWD` may lead there through a link, as /tmp does on macOS."""
    path, here = os.path.abspath(typed), os.getcwd()
    if is_inside(path, here):
        return path
    for folder in ancestors(path):
        if is_inside(here, real := os.path.realpath(folder)):
            return resolve(real, os.path.relpath(path, folder))
    return path


def relative(path: str, folder: str) -> str:
    """The path from the folder, with `/`. Absolute where there is none, as between Windows drives."""
    if path.startswith(folder + os.sep):
        path = path[len(folder) + 1 :]
    elif os.path.splitdrive(path)[0] == os.path.splitdrive(folder)[0]:
        path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")


def ancestors(folder: str) -> Iterator[str]:
    """The folder, then each one above it."""
    yield folder
    while os.sep in (parent := folder.rpartition(os.sep)[0]):
        yield (folder := parent)
    while (parent := os.path.dirname(folder)) != folder:  # Up to the root, or the drive.
        yield (folder := parent)
