"""Runs real programs with a temporary HOME, a fake key and nothing else from this machine."""

import os
import subprocess
import sys
from pathlib import Path

from skillhone.jobs.extra import bundled_claude

REPOSITORY = Path(__file__).parents[2]
SKILLHONE = str(Path(sys.executable).with_name("skillhone"))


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


def clean_env(home, standin=None, **more):
    Path(home).mkdir(parents=True, exist_ok=True)
    env = {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", os.defpath]),
        "LANG": "C.UTF-8",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    if standin:
        env |= {"ANTHROPIC_BASE_URL": standin.url, "ANTHROPIC_API_KEY": "sk-ant-fake-key"}
    return env | more


def run(*command, cwd, env, input="", timeout=120):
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
    return run(bundled_claude(), *arguments, **options)
