"""Saved results and caches, kept outside the repository."""

import hashlib
import os
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import platformdirs

from skillhone.base.errors import SkillhoneError
from skillhone.base.output import write_report
from skillhone.jobs.encoding import encode

T = TypeVar("T")
FORMAT = 1


class _Envelope(msgspec.Struct):
    format: int
    data: msgspec.Raw


def folder(*parts: str) -> Path:
    """A folder under the user's cache, or under SKILLHONE_CACHE_DIR. It may not exist yet."""
    return Path(os.environ.get("SKILLHONE_CACHE_DIR") or platformdirs.user_cache_dir("skillhone"), *parts)


def digest(*inputs: Any) -> str:
    """A file name that changes whenever one of the inputs does."""
    return hashlib.sha256(ascii(msgspec.to_builtins(inputs, order="sorted")).encode()).hexdigest()[:32]


def write(path: Path, text: str) -> None:
    """For every file in the cache. It may quote the user's files, so only its owner can read it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_report(path, text, private=True)


def save(path: Path, data: object) -> None:
    try:
        write(path, encode({"format": FORMAT, "data": data}).decode())
    except OSError as error:
        raise SkillhoneError(
            f"cannot save results in {folder()}: {error.strerror}. "
            "Set SKILLHONE_CACHE_DIR to a writable folder."
        ) from error


def check_writable(folder: Path) -> None:
    """Fail before money is spent on results that could not be kept."""
    save(folder / "writable.json", None)


def load(path: Path, shape: type[T]) -> T | None:
    """What `save` wrote, or None when it is missing, damaged or from a newer skillhone."""
    try:
        envelope = msgspec.json.decode(path.read_bytes(), type=_Envelope)
        return msgspec.json.decode(envelope.data, type=shape) if envelope.format == FORMAT else None
    except (OSError, ValueError, msgspec.DecodeError):
        return None
