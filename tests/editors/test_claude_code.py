import json

from support import sandbox
from support.editor_files import REVIEWER, agent
from support.standin import call, say

PLUGIN = sandbox.REPOSITORY / "editors" / "claude-code"
AGENT = "agents/reviewer.md"


def test_claude_hears_of_a_fault_that_it_wrote_and_of_nothing_else(project, home, standin):
    path = str(project / AGENT)
    replies = [
        call("Write", {"file_path": str(project / "notes.md"), "content": "tools: Gerp"}),
        call("Write", {"file_path": path, "content": agent("reviewer", "tools: Read, Gerp\n")}),
        call("Edit", {"file_path": path, "old_string": "Gerp", "new_string": "Grep"}),
        say("Done."),
    ]
    heard = []

    def respond(request):
        if not request.body.get("tools"):
            return say("ok")
        heard.append(request.text.count("skillhone checked"))
        return replies.pop(0)

    standin.respond = respond
    options = {"cwd": project, "env": sandbox.clean_env(home, standin)}
    for command in (["marketplace", "add", PLUGIN], ["install", "skillhone@skillhone"]):
        done = sandbox.run_claude("plugin", *command, **options)
        assert done.returncode == 0, done.stdout + done.stderr
    done = sandbox.run_claude("-p", "Write an agent.", "--permission-mode", "acceptEdits", **options)
    assert done.returncode == 0, done.stderr
    assert heard == [0, 0, 1, 1]
    assert f"{AGENT}:4:14: error[tool-unknown] `Gerp`" in standin.requests[-1].text


def test_the_plugin_passes_its_own_linter(skillhone):
    done = skillhone("check", "--strict", cwd=PLUGIN)
    assert done.returncode == 0, done.stdout


def test_feedback_names_the_script_that_a_finding_is_in(project, skillhone):
    hook = {"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR/guard.sh"'}
    settings = json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}})
    sandbox.write(project, {".claude/settings.json": settings, "guard.sh": "true\ntrue\necho 'open\n"})
    event = json.dumps({"tool_input": {"file_path": str(project / ".claude/settings.json")}})
    assert "guard.sh:3:6: error[hook-shell-syntax]" in skillhone("feedback", input=event).stdout


def test_feedback_follows_the_config_and_refuses_other_input(project, skillhone):
    sandbox.write(project, {REVIEWER: agent("reviewer", "tools: Read, Gerp\n")})
    event = json.dumps({"tool_input": {"file_path": str(project / REVIEWER)}})
    assert "Gerp" in skillhone("feedback", input=event).stdout
    sandbox.write(project, {"skillhone.toml": 'ignore = ["tool-unknown"]'})
    assert skillhone("feedback", input=event).stdout == ""
    refused = skillhone("feedback", input="[]")
    assert refused.returncode == 2
    assert "tool_input.file_path" in refused.stderr
