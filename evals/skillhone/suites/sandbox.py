"""Claude Code grants Bash only inside a sandbox."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from skillhone.jobs import store

# The namespaces that it needs, which a container or AppArmor may forbid.
_TRIAL = ["bwrap", "--ro-bind", "/", "/", "--unshare-pid", "--unshare-net", "true"]
# It hides these from a run, and then gives the run's own folder in them back read-only.
_HIDDEN = ("/tmp", "/var/tmp", "/dev/shm")
# Its sockets lie 67 bytes further down, and a socket's path may have 107.
_LONGEST_PATH = 40


def problem() -> str | None:
    """Why it would not work on this machine. macOS has its own."""
    if sys.platform == "win32":
        return "Windows has none"
    if sys.platform != "linux":
        return None
    if not (shutil.which("bwrap") and shutil.which("socat")):
        return "that needs `bubblewrap` and `socat` to be installed"
    trial = subprocess.run(_TRIAL, capture_output=True, text=True, errors="replace")
    return f"it cannot start here ({trial.stderr.strip()})" if trial.returncode else None


def place_for_runs() -> tuple[Path, bool]:
    """Where runs that may use Bash should work, and whether Bash can write there."""
    usual = Path(tempfile.gettempdir())
    if sys.platform != "linux":
        return usual, True
    for folder in (usual.resolve(), store.folder().resolve()):
        if len(bytes(folder)) <= _LONGEST_PATH and not any(map(folder.is_relative_to, _HIDDEN)):
            return folder, True
    return Path("/tmp"), False
