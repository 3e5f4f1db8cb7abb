"""Running hooks. Stopping one cannot be tested here, since the taskkill of wine 8 lacks /T."""

import json
import sys

from support.sandbox import write


def settings_running(script):
    handler = {"type": "command", "command": sys.executable, "args": ["-c", script]}
    return {".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [{"hooks": [handler]}]}})}


def test_a_hook_reads_the_call_and_blocks_it(project, skillhone):
    script = (
        "import json, sys; print(json.load(sys.stdin)['tool_input']['command'], file=sys.stderr); exit(2)"
    )
    write(project, settings_running(script))
    report = json.loads(skillhone("try", "Bash(make it)", "--run-hooks", "--format", "json").stdout)
    assert report["decision"] == "deny"
    assert "make it" in report["reason"]
