"""Writes a file so that a failure never leaves half of it."""

import os
import stat
from functools import partial


def write_atomically(path: str | os.PathLike[str], content: bytes, *, private: bool = False) -> None:
    """Replace the file, keeping its owner, its mode and any links to it. Missing folders are created.

    A `private` file can be read by its owner alone, whatever its mode was.
    """
    if private and os.path.isfile(path):
        os.chmod(path, 0o600)
    old = os.stat(path) if os.path.exists(path) else None
    try:
        if old and not stat.S_ISREG(old.st_mode):
            with open(path, "wb") as device:  # Such as /dev/stdout.
                device.write(content)
        elif (old and old.st_nlink > 1) or not _replace(os.path.realpath(path), content, old, private):
            _overwrite(path, content)
    except OSError as error:
        error.filename = os.fspath(path)  # The draft's name would mean nothing to the user.
        raise


def _replace(target: str, content: bytes, old: os.stat_result | None, private: bool) -> bool:
    """Rename a draft over the file. False, with nothing changed, if the draft cannot get the old owner."""
    folder, name = os.path.split(target)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".{name[:100]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
            if old:
                if not _give_to_owner(draft, old):
                    return False
                os.chmod(draft, stat.S_IMODE(old.st_mode))
            file.write(content)
        os.replace(draft, target)
        return True
    finally:
        if os.path.exists(draft):
            os.remove(draft)


def _give_to_owner(draft: str, old: os.stat_result) -> bool:
    new = os.stat(draft)
    try:
        if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
            os.chown(draft, old.st_uid, old.st_gid)
    except OSError:
        return False
    return True


def _overwrite(path: str | os.PathLike[str], content: bytes) -> None:
    """Write in place, and put the old bytes back on failure. Their room on the disk is never given up."""
    with open(path, "rb") as file:
        before = file.read()
    try:
        _write_over(path, content)
    except BaseException:
        _write_over(path, before)
        raise


def _write_over(path: str | os.PathLike[str], content: bytes) -> None:
    with open(path, "r+b") as file:
        file.write(content)
        file.truncate()
