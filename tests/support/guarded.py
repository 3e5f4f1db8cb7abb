"""A project with a deny rule, a guard that prints a line too many, and cases for both."""

import json

from support.hooks import SETTINGS, command, on

CASES, GUARD = ".claude/skillhone-tests.yaml", ".claude/hooks/guard.sh"
BLOCK = """echo '{"decision": "block", "reason": "Stash it instead."}'"""
MENDED = f"#!/bin/sh\ntouch ran\ngrep -q 'reset --hard' || exit 0\n{BLOCK}\n"
FILES = {
    SETTINGS: json.dumps(
        {
            "permissions": {"allow": ["Bash(git *)"], "deny": ["Bash(git push --force*)"]},
            "hooks": on("PreToolUse", command(f'"$CLAUDE_PROJECT_DIR"/{GUARD}'), matcher="Bash"),
        },
        indent=2,
    ),
    GUARD: MENDED.replace("echo", "echo checking; echo"),
    CASES: """\
cases:
  - call: Bash(git push --force)
    expect: deny
  - call: Bash(git reset --hard)
    expect: deny
    tells_claude: Stash it
""",
}
