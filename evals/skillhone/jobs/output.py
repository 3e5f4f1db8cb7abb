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


def path_for_free_report(path: str, sign_of_verdicts: bytes) -> str:
    """`path`, or a name beside it if the file there matches the pattern, and so was paid for."""
    if os.path.isfile(path) and re.search(sign_of_verdicts, Path(path).read_bytes()):
        stem, extension = os.path.splitext(path)
        return f"{stem}.unjudged{extension}"
    return path
