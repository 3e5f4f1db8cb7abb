"""Keeps the secrets of a project's settings out of what is quoted from its transcripts."""

import contextlib
from pathlib import Path

from skillhone.base.redaction import remember
from skillhone.transcripts.locate import config_folder


def remember_settings(root: str) -> None:
    """A prompt or a command may hold a value that only these files show to be a secret."""
    paths = [*Path(root).glob(".claude/settings*.json"), Path(root, ".mcp.json")]
    for path in [*paths, Path(config_folder(), "settings.json")]:
        with contextlib.suppress(OSError):
            if path.is_file():
                remember(path.read_text(encoding="utf-8", errors="replace"))
