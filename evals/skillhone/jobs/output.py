"""Checks a file that a job will write, before the job is paid for."""

import os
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
