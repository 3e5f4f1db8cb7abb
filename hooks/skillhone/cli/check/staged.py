"""What git has staged, and what those files were before."""

import io
import os

from skillhone.base.git import git
from skillhone.base.paths import resolve
from skillhone.claude.disk.files import MAX_BYTES
from skillhone.lint.changes import Before

_REGULAR, _EXECUTABLE = b":100644", b":100755"


def staged_changes(top: str) -> tuple[dict[str, Before], list[str]]:
    """Each staged path with its earlier state, and those that the commit deletes."""
    fields = git("-C", top, "diff", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev").split(b"\0")
    records = {
        resolve(top, os.fsdecode(name)): record.split()
        for record, name in zip(fields[::2], fields[1::2], strict=False)
    }
    blobs = {path: record[2] for path, record in records.items() if record[0] in (_REGULAR, _EXECUTABLE)}
    # A large file is no input of ours, so it is enough to know that it was there.
    texts = _read([blob for path, blob in blobs.items() if _is_worth_reading(path)])
    changes = {
        path: Before(texts.get(blobs[path], "") if path in blobs else None, record[0] == _EXECUTABLE)
        for path, record in records.items()
    }
    return changes, [path for path, record in records.items() if record[4] == b"D"]


def _is_worth_reading(path: str) -> bool:
    if os.path.isfile(path):
        return os.path.getsize(path) <= MAX_BYTES
    return path.endswith((".md", ".json", ".sh", ".py", ".js"))


def _read(blobs: list[bytes]) -> dict[bytes, str]:
    replies = io.BytesIO(git("cat-file", "--batch", input=b"\n".join(blobs) + b"\n") if blobs else b"")
    texts = {}
    for blob in blobs:
        header = replies.readline().split()
        if header[-1].isdigit():
            texts[blob] = replies.read(int(header[-1]) + 1)[:-1].decode(errors="replace")
    return texts
