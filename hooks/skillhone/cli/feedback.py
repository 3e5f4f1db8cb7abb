"""Tell Claude the errors and warnings in a file that it just wrote.

This is a PostToolUse hook, which the plugin in editors/claude-code installs. It reads the event on stdin,
and prints nothing for a file that is fine or is not one of Claude Code's.

Examples:
  echo '{"tool_input": {"file_path": ".claude/settings.json"}}' | skillhone feedback
"""

import argparse
import json
import os
import sys

from skillhone.base.errors import SkillhoneError
from skillhone.base.limits import MAX_SHOWN
from skillhone.base.paths import absolute, is_inside


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    cwd = os.getcwd()
    try:
        path = absolute(json.loads(sys.stdin.buffer.read())["tool_input"]["file_path"])
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise SkillhoneError("expected a hook event with `tool_input.file_path` on stdin") from error
    if path.lower().endswith((".md", ".json", ".yaml", ".yml")) and (report := _report(path, cwd)):
        output = {"hookEventName": "PostToolUse", "additionalContext": report}
        print(json.dumps({"hookSpecificOutput": output}))
    return 0


def _report(path: str, cwd: str) -> str | None:
    from skillhone.claude.disk.workspace import Workspace

    root = cwd if is_inside(path, cwd) else os.path.dirname(path)
    workspace = Workspace(root)
    if not (file := workspace.file(path)):
        return None

    from skillhone.jobs.layout import finding_line
    from skillhone.lint.config_search import load_config
    from skillhone.lint.linter import Linter

    config = load_config(root)
    findings = [] if config.excluded(path, False) else Linter(workspace, config).check_file(file)
    lines = [
        finding_line(finding, cwd)
        for finding in sorted(findings, key=lambda finding: finding.severity != "error")
        if finding.severity != "info"
    ]
    if len(lines) > MAX_SHOWN:
        lines[MAX_SHOWN:] = [f"`skillhone check` lists {len(lines) - MAX_SHOWN} more."]
    return "\n".join(["skillhone checked the file that you just wrote:", *lines]) if lines else None
