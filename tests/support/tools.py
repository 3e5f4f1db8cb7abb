"""Finds the programs that `tests/install-tools` installs."""

import os
import shutil
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / ".tools" / "conda" / "bin"


def find(*names):
    """The path of the first of these programs that is installed. With none, the test skips."""
    folders = os.pathsep.join(
        [*map(str, TOOLS.parents[1].glob("python*/bin")), str(TOOLS), os.environ.get("PATH", os.defpath)]
    )
    for name in names:
        if path := shutil.which(name, path=folders):
            return path
    pytest.skip(f"{names[0]} is not installed: run tests/install-tools, or put it on PATH")
