"""Looks at a file that a job will write, so that nothing that is paid for gets lost."""

import os
import re
import tempfile
from pathlib import Path

from skillhone.base.errors import SkillhoneError


def check_output(path: str) -> None:
    """Raises if the file could not be written. Nothing is created or changed."""
    target = Path(os.path.realpath(path))
    try:
        if os.path.isfile(path) or os.path.isdir(path):
            target.open("ab").close()
        elif os.path.exists(path):
            return  # A device or a pipe, such as /dev/stdout.
        tempfile.TemporaryFile(dir=next(folder for folder in target.parents if folder.exists())).close()
    except OSError as error:
        raise SkillhoneError(f"cannot write {path}: {error.strerror}") from error


def path_for_free_report(path: str, *signs_of_verdicts: bytes) -> str:
    """`path`, or a name beside it if the file there matches one of the patterns, and so was paid for."""
    content = Path(path).read_bytes() if os.path.isfile(path) else b""
    if any(re.search(sign, content) for sign in signs_of_verdicts):
        stem, extension = os.path.splitext(path)
        return f"{stem}.unjudged{extension}"
    return path
