"""Hooks that misbehave are stopped and reported, and leave nothing running."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import sandbox
from support.hooks import SETTINGS, command, on

CHILD = "sleep 300 & echo $! > child"


def with_guard(project, text, **more):
    sandbox.write(project, {SETTINGS: json.dumps({"hooks": on("PreToolUse", command(text, **more))})})


def eventually(probe):
    deadline = time.monotonic() + 30
    while not probe() and time.monotonic() < deadline:
        time.sleep(0.02)
    return probe()


def is_gone(project):
    try:
        return " Z " in Path(f"/proc/{int((project / 'child').read_text())}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.parametrize(
    ("text", "more", "decision", "note"),
    [
        (f"{CHILD}; wait", {"timeout": 1}, "allow", "stopped at its timeout of 1 s"),
        (f"{CHILD}; wait", {"timeout": 1, "onFailure": "block"}, "deny", "that failure is a refusal"),
        (f"trap '' TERM; {CHILD}; wait", {}, "unknown", "Claude Code would wait 600 s"),
        (f"{CHILD}; yes", {}, "unknown", "printed more than 1,000,000 bytes"),
        (f"{CHILD}; exit 2", {}, "deny", "left a process running"),
        ("setsid sh -c 'echo $$ > child; exec sleep 300' >&- 2>&- & sleep .3", {}, "allow", "left a process"),
    ],
)
def test_nothing_is_left_running(project, skillhone, text, more, decision, note):
    with_guard(project, text, **more)
    report = json.loads(skillhone("try", "Glob", "--run-hooks", "--timeout", "2", "--format", "json").stdout)
    assert report["decision"] == decision
    assert note in " ".join(report["hooks"][0]["notes"])
    assert (project / "child").exists() and eventually(lambda: is_gone(project))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_hook_ends_with_skillhone(project, home, stop):
    with_guard(project, f"sleep .5; {CHILD}; wait")
    env = sandbox.clean_env(home, TMPDIR=str(home))
    with subprocess.Popen([sandbox.SKILLHONE, "try", "Bash(ls)", "--run-hooks"], env=env) as process:
        assert eventually(lambda: (project / "child").exists() and (project / "child").read_text())
        process.send_signal(stop)
    assert eventually(lambda: is_gone(project))


def test_a_hook_need_not_read_a_large_input(project, skillhone):
    with_guard(project, "exit 2")
    cases = {"cases": [{"call": "Write(a)", "input": {"content": "x" * 900_000}, "expect": "deny"}]}
    sandbox.write(project, {".claude/skillhone-tests.yaml": json.dumps(cases)})
    assert skillhone("test").stdout == "1 case: 1 passed, 0 failed.\n"
