"""Finds the files of a project's sessions."""

import glob
import mmap
import os
import re
import struct
import unicodedata
from collections import defaultdict
from typing import NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import is_same
from skillhone.claude.disk.walk import config_folder
from skillhone.transcripts.records import read_header

_LONGEST_SLUG = 200
_TIMESTAMP = re.compile(rb'"timestamp"\s*:\s*"([^"]*)"')


class SessionFiles(NamedTuple):
    id: str
    main: str
    agents: list[str]
    # Calls made outside the conversation, such as compaction.
    side_calls: list[str]

    @property
    def paths(self) -> list[str]:
        return [self.main, *self.agents, *self.side_calls]


def slug(folder: str) -> str:
    """The name that Claude Code gives to the transcripts of a launch directory."""
    units = [unit for (unit,) in struct.iter_unpack("<H", folder.encode("utf-16-le", "surrogatepass"))]
    name = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_SLUG:
        return name
    code = 0
    for unit in units:
        code = (code * 31 + unit) % 2**32
    code = min(code, 2**32 - code)  # The absolute value of a signed 32-bit number.
    digits = ""
    while code:
        code, digit = divmod(code, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_LONGEST_SLUG]}-{digits or 0}"


def projects_folder() -> str:
    return os.path.join(config_folder(), "projects")


def transcripts_folder(root: str) -> str:
    named = os.environ.get("CLAUDE_CONFIG_DIR") and os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    return os.path.join(projects_folder(), named or slug(_launch_directory(root)))


def project_sessions(root: str) -> list[SessionFiles]:
    """The sessions that were started in `root`, newest first. Having none is an error."""
    folder = transcripts_folder(root)
    here = _launch_directory(root)

    def collides(cwd: str) -> bool:
        # `a.b` and `a-b` share a folder. Any other cwd is this project's, from before it was moved.
        return slug(cwd) == slug(here) and not is_same(cwd, here)

    sessions = [files for files in sessions_in(folder) if not collides(read_header(files.main).cwd)]
    if not sessions:
        raise SkillhoneError(
            f"no sessions of this project in {folder}\n"
            "Run this in the folder where you start Claude Code, with the same CLAUDE_CONFIG_DIR."
        )
    return sessions


def sessions_in(folder: str) -> list[SessionFiles]:
    """Newest first, without the files that hold no conversation."""
    loose = _loose_agents(folder)
    dated = [
        (last, path)
        for path in _glob(folder, "*.jsonl")
        if not os.path.basename(path).startswith("agent-") and (last := _last_timestamp(path))
    ]
    return [_files(path, loose) for _, path in sorted(dated, reverse=True)]


def without_main_file(folder: str) -> list[SessionFiles]:
    """The sessions of which only the agents' files are left."""
    loose = _loose_agents(folder)
    names = {os.path.basename(os.path.dirname(path)) for path in _glob(folder, "*/subagents")} | set(loose)
    paths = [os.path.join(folder, f"{name}.jsonl") for name in sorted(names)]
    found = [_files(path, loose) for path in paths if not _last_timestamp(path)]
    return [files._replace(main=os.devnull) for files in found if files.agents]


def find_session(name: str, root: str) -> SessionFiles:
    """By its path, its id or the start of its id. Sessions of `root` come before those of other projects."""
    for path in (name, os.path.abspath(name) + ".jsonl"):
        if os.path.isfile(path):
            return _session_at(os.path.abspath(path))
    if os.path.isdir(name) and os.path.basename(name) != name:
        raise SkillhoneError(f"{name} is a folder. Give a session's id, or the path of its .jsonl file.")
    if not re.fullmatch(r"[\w.-]+", name):
        raise SkillhoneError(f"no such transcript: {name}")
    pattern = name.removesuffix(".jsonl") + "*.jsonl"
    found = _glob(transcripts_folder(root), pattern) or _glob(projects_folder(), f"*/{pattern}")
    found = [path for path in found if os.path.basename(path) == f"{name}.jsonl"] or found
    if not found:
        raise SkillhoneError(f"no session {name} in {projects_folder()}. `skillhone transcript` lists them.")
    if len(found) > 1:
        raise SkillhoneError("\n  ".join([f"{name} matches {len(found)} sessions:", *found[:10]]))
    return _session_at(found[0])


def _session_at(path: str) -> SessionFiles:
    return _files(path, _loose_agents(os.path.dirname(path)))


def _files(path: str, loose: dict[str, list[str]]) -> SessionFiles:
    folder = path.removesuffix(".jsonl")
    name = os.path.basename(folder)
    agents = _glob(folder, "**/agent-*.jsonl") + loose.get(name, [])
    return SessionFiles(name, path, agents, _glob(folder, "**/model-calls/*.record"))


def _loose_agents(folder: str) -> dict[str, list[str]]:
    """Claude Code 2.0 wrote the subagents of all sessions side by side."""
    agents = defaultdict(list)
    for path in _glob(folder, "agent-*.jsonl"):
        agents[read_header(path).session_id].append(path)
    return agents


def _last_timestamp(path: str) -> bytes | None:
    """Copying a file changes its date, so the date comes from its last record."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return None
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        at = len(content)
        while (at := content.rfind(b'"timestamp"', 0, at)) >= 0:
            if found := _TIMESTAMP.match(content[at : at + 64]):
                return found[1]
    return None


def _launch_directory(root: str) -> str:
    """Accents are composed in the slug on some systems, and not on Linux."""
    real = os.path.realpath(root)
    composed = unicodedata.normalize("NFC", real)
    return real if os.path.isdir(os.path.join(projects_folder(), slug(real))) else composed


def _glob(folder: str, pattern: str) -> list[str]:
    return [
        os.path.join(folder, name) for name in sorted(glob.glob(pattern, root_dir=folder, recursive=True))
    ]
