"""Reads a repository's objects."""

import errno
import os
import re
import subprocess
from contextlib import suppress
from typing import NamedTuple

from skillhone.base import git
from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.tree import check_size


class Entry(NamedTuple):
    mode: str
    id: str | None  # None for what is read from the working folder.


class Objects:
    """One `git cat-file` that hands out a repository's objects."""

    def __init__(self, top: str) -> None:
        self.top = top
        self._process: subprocess.Popen[bytes] | None = None
        self.unfetched: list[str] = []
        self._id_bytes = 20  # As in the last reply. SHA-256 has more.
        self._listings: dict[str, dict[str, Entry]] = {}

    def read(self, name: str, path: str, limit: int | None = None) -> bytes:
        """`path` is for the OSError."""
        process = self._process = self._process or git.start("cat-file", "--batch", folder=self.top)
        assert process.stdin and process.stdout
        try:
            with suppress(BrokenPipeError):
                os.write(process.stdin.fileno(), name.encode() + b"\n")
            header = process.stdout.readline()  # The id, the type and the size.
            size = header.strip().rpartition(b" ")[2]
            if not size.isdigit():
                self.unfetched.append(path)
                raise OSError(errno.EIO, "This clone has not fetched it", path)
            check_size(path, int(size), limit or int(size))
        except OSError:
            self.close()  # It has stopped, or is about to send an object that is too large.
            raise
        self._id_bytes = header.index(b" ") // 2
        return process.stdout.read(int(size) + 1)[:-1]

    def listing(self, name: str, folder: str) -> dict[str, Entry]:
        if name not in self._listings:
            try:
                content = self.read(name + "^{tree}", folder)
            except OSError as error:
                raise SkillhoneError(f"this clone has not fetched {folder} at {name[:12]}") from error
            records = re.findall(rb"(?s)0*(\d+) ([^\0]+)\0(.{%d})" % self._id_bytes, content)
            self._listings[name] = {
                os.fsdecode(child): Entry(mode.decode(), raw.hex()) for mode, child, raw in records
            }
        return self._listings[name]

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with process:
                process.kill()

    __del__ = close
