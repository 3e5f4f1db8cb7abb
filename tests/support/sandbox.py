"""Runs real programs with a temporary HOME, a fake key and nothing else from this machine."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from skillhone.jobs.extra import bundled_claude

REPOSITORY = Path(__file__).parents[2]
SKILLHONE = str(Path(sysconfig.get_path("scripts"), "skillhone"))
ON_WINDOWS = sys.platform == "win32"


def write(root, files):
    """Create files from {relative path: text or bytes}. Those that start with #! can be run."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes(data)
        if data.startswith(b"#!"):
            path.chmod(0o755)
    return Path(root)


def home_variables(home):
    """On Windows, Python ignores HOME, and platformdirs asks the system unless it is told otherwise."""
    if not ON_WINDOWS:
        return {"HOME": str(home)}
    local = str(Path(home, "AppData", "Local"))
    return {"HOME": str(home), "USERPROFILE": str(home), "WIN_PD_OVERRIDE_LOCAL_APPDATA": local}


def clean_env(home, standin=None, **more):
    Path(home).mkdir(parents=True, exist_ok=True)
    env = {
        **home_variables(home),
        "PATH": os.pathsep.join([os.path.dirname(SKILLHONE), "/usr/local/bin", os.defpath]),
        "LANG": "C.UTF-8",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    if ON_WINDOWS:  # Python cannot start without these.
        env |= {name: os.environ[name] for name in ("SYSTEMROOT", "PATH")}
    if standin:
        env |= {"ANTHROPIC_BASE_URL": standin.url, "ANTHROPIC_API_KEY": "sk-ant-fake-key"}
    return env | more


def run(*command, cwd, env, input="", timeout=120):
    if ON_WINDOWS and not str(command[0]).startswith(sys.prefix):
        pytest.skip(f"wine has no {command[0]}")
    return subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=env,
        input=input,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )


def run_claude(*arguments, **options):
    if ON_WINDOWS:
        pytest.skip("wine cannot run Claude Code")
    return run(bundled_claude(), *arguments, **options)
