"""What the real Claude Code runs after `--fix`, and after `--fix --unsafe-fixes`."""

import json

import pytest

from support.hooks import command, on
from support.linting import faults
from support.sandbox import clean_env, run_claude, write
from support.standin import call, say

from .real import start

SETTINGS = ".claude/settings.json"
MARK = 'touch "$CLAUDE_PROJECT_DIR/ran"'
ALLOW = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}


def hooks(event, handler):
    return {"hooks": on(event, handler)}


def with_comma(data):
    return json.dumps(data)[:-1] + ",}"


CASES = {
    "a hook that allows Bash": (
        {SETTINGS: with_comma(hooks("PreToolUse", command(f"echo '{json.dumps(ALLOW)}'")))},
        "PreToolUse hook",
    ),
    "a misspelt event": ({SETTINGS: json.dumps(hooks("sessionStart", command(MARK)))}, "SessionStart hook"),
    "a helper command": ({SETTINGS: with_comma({"apiKeyHelper": "touch ran; echo fake"})}, "apiKeyHelper"),
    "a plugin's hook": (
        {
            "kit/.claude-plugin/plugin.json": '{"name": "kit", "version": 1}',
            "kit/hooks/hooks.json": json.dumps(hooks("SessionStart", command(MARK))),
        },
        "SessionStart hook",
    ),
}


@pytest.mark.parametrize(("files", "named"), CASES.values(), ids=CASES)
def test_only_an_unsafe_fix_starts_something_and_its_title_says_what(
    files, named, project, home, standin, skillhone
):
    def something_runs():
        replies = [call("Bash", {"command": "touch ran"})]
        standin.respond = lambda request: replies.pop() if replies else say("ok")
        options = ("--plugin-dir", "kit", "--permission-mode", "default")
        run_claude("-p", "hi", *options, cwd=project, env=clean_env(home, standin))
        assert not replies
        return (project / "ran").exists()

    write(project, {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'} | files)
    skillhone("check", "--fix")
    assert not something_runs()
    assert named in skillhone("check", "--fix", "--unsafe-fixes").stderr
    assert something_runs()


@pytest.mark.parametrize(
    ("outer", "event", "is_skipped"),
    [("_hooks", "Stop", False), ("hooks", "_PreToolUse", False), ("_hooks", "PreToolUse", True)],
)
def test_parked_hooks_get_no_fix_and_a_finding_only_if_they_cost_the_file(outer, event, is_skipped, project):
    write(project, {SETTINGS: json.dumps({"model": "haiku", outer: on(event)})})
    assert ("haiku" not in start(project).init["model"]) == is_skipped
    assert [finding.fix for finding in faults(project)] == ([None] if is_skipped else [])
