"""What the real Claude Code makes of the mistakes in tests/lint/test_wiring_evidence.py."""

import json
import sys

import pytest

from skillhone.jobs.extra import bundled_claude
from support.hooks import SETTINGS, as_files, command, on
from support.linting import faults
from support.sandbox import ON_WINDOWS, clean_env, run, run_claude, write
from support.standin import call, say

from .observe import trust

KIT = {"kit/.claude-plugin/plugin.json": {"name": "kit"}}
KIT_HOOKS = "kit/hooks/hooks.json"


@pytest.fixture
def session(project, home, standin):
    """Has the model ask to run `touch made`, and a prompt hook answer `ok`. Returns findings and stderr."""

    def start(files, *arguments, ok=True):
        found = faults(project, as_files(KIT | files))
        replies = [call("Bash", {"command": "touch made"})]

        def respond(request):
            if not request.body.get("tools"):
                return say(json.dumps({"ok": ok, "reason": "quince"}))
            return replies.pop() if replies else say("ok")

        standin.respond = respond
        trust(project, home)
        options = ("--plugin-dir=kit", "--permission-mode=default", *arguments)
        return found, run_claude("-p", "x", *options, cwd=project, env=clean_env(home, standin)).stderr

    return start


def judged(event, text="Is it fine?", **more):
    return {KIT_HOOKS: {"hooks": on(event, {"type": "prompt", "prompt": text, **more})}}


@pytest.mark.parametrize("more", [{}, {"continueOnBlock": True}])
def test_whether_claude_hears_a_no_after_a_call(session, standin, more):
    found, _ = session(judged("PostToolUse", **more), "--allowedTools=Bash", ok=False)
    assert ("quince" in json.dumps(standin.requests[-1].body)) != bool(found)


def test_a_prompts_yes_approves_nothing(session, project, standin):
    found, _ = session(judged("PermissionRequest"))
    assert found
    assert any("Is it fine?" in request.text for request in standin.requests)
    assert not (project / "made").exists()


def test_a_prompt_gets_no_folder_and_no_tool(session, standin):
    found, _ = session(judged("Stop", "See ${CLAUDE_PLUGIN_ROOT}."))
    [asked] = [request for request in standin.requests if "See ${CLAUDE_PLUGIN_ROOT}." in request.text]
    assert found
    assert not asked.body.get("tools")


@pytest.mark.parametrize("place", [SETTINGS, KIT_HOOKS])
@pytest.mark.parametrize("more", [{}, {"timeout": 30}, {"async": True}])
def test_how_long_the_last_hook_may_take(session, place, more):
    found, errors = session({place: {"hooks": on("SessionEnd", command("sleep 3", **more))}})
    assert ("Hook cancelled" in errors) == bool(found)


def test_a_variable_gives_the_last_hook_longer(session):
    longer = {"env": {"CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS": "30000"}}
    found, errors = session({SETTINGS: longer | {"hooks": on("SessionEnd", command("sleep 3"))}})
    assert not found
    assert "Hook cancelled" not in errors


@pytest.mark.parametrize("last", ["true", """echo '{"decision": "approve"}'"""])
def test_a_guards_approval_skips_the_question(session, project, last):
    guard = command(f"if grep -q sudo; then exit 2; fi; {last}")
    found, _ = session({SETTINGS: {"hooks": on("PreToolUse", guard)}})
    assert (project / "made").exists() == bool(found)


@pytest.mark.parametrize("twin", ["Write(a)", "Glob(b)", "Read(c)"])
def test_which_spare_rules_are_warned_of(session, twin):
    found, errors = session({SETTINGS: {"permissions": {"deny": ["Edit(a)", "Read(b)", twin]}}})
    assert (twin in errors) == bool(found)


@pytest.mark.parametrize("rule", ["Bash(command=touch *)", "Bash(touch *)"])
def test_a_rule_names_no_parameter_with_an_equals_sign(session, project, rule):
    found, _ = session({SETTINGS: {"permissions": {"deny": [rule]}}}, "--allowedTools=Bash")
    assert (project / "made").exists() == bool(found)


@pytest.mark.parametrize("first", ["", '"continue": false, '])
def test_continue_wins_over_a_block(session, standin, first):
    hook = command(f"""mkdir once && echo '{{{first}"decision": "block", "reason": "quince"}}' || true""")
    found, _ = session({SETTINGS: {"hooks": on("Stop", hook)}})
    assert ("quince" in json.dumps(standin.requests[-1].body)) != bool(found)


@pytest.mark.parametrize("pattern", ["src/*", "*/src/*"])
def test_the_inputs_path_is_absolute(project, home, standin, pattern):
    hook = command(f"case $(jq -r .tool_input.file_path) in {pattern}) touch made;; esac")
    found = faults(project, as_files({SETTINGS: {"hooks": on("PreToolUse", hook)}}))
    replies = [call("Write", {"file_path": "src/a.txt", "content": "a"})]
    standin.respond = lambda request: replies.pop() if replies else say("ok")
    run_claude("-p", "x", cwd=project, env=clean_env(home, standin))
    assert (project / "made").exists() != bool(found)


@pytest.mark.skipif(ON_WINDOWS, reason="Windows has no /dev/tty")
def test_a_hook_has_no_terminal(project, home, standin):
    hook = command("echo quince > /dev/tty; touch ran")
    assert faults(project, as_files({SETTINGS: {"hooks": on("Stop", hook)}}))
    in_terminal = "import pty, sys; pty.spawn(sys.argv[1:])"
    line = (sys.executable, "-c", in_terminal, bundled_claude(), "-p", "x")
    shown = run(*line, cwd=project, env=clean_env(home, standin)).stdout
    assert (project / "ran").exists()
    assert "ok" in shown
    assert "quince" not in shown


@pytest.mark.parametrize(
    "server",
    [
        {"command": "sh", "args": ["main.sh"], "cwd": "db"},
        {"command": "sh", "args": ["db/main.sh"], "cwd": "db"},
        {"command": "sh", "args": ["-c", 'touch "$NAME"'], "envFile": ".env"},
        {"command": "touch", "args": ["$(echo made)"]},
    ],
)
def test_what_a_projects_server_is_given(session, project, server):
    files = {".mcp.json": {"mcpServers": {"db": server}}, "db/main.sh": "touch made", ".env": "NAME=made"}
    found, _ = session(files)
    assert (project / "made").exists() != bool(found)


@pytest.mark.parametrize("arguments", [["-c", "touch made"], ["-c touch made"], ["-e -c", "touch made"]])
def test_no_shell_splits_a_servers_argument(session, project, arguments):
    found, _ = session({".mcp.json": {"mcpServers": {"db": {"command": "sh", "args": arguments}}}})
    assert (project / "made").exists() != bool(found)


ANSWERS = """import json, sys
for request in map(json.loads, sys.stdin):
    about = {"capabilities": {}, "serverInfo": {"name": "db", "version": "1"}}
    if request["method"] == "initialize":
        result = about | {"protocolVersion": request["params"]["protocolVersion"]}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
    elif "id" in request:
        error = {"code": -32601, "message": "No such method"}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "error": error}), flush=True)
"""


@pytest.mark.parametrize("redirection", ["", "< /dev/null"])
def test_a_server_needs_its_stdin(project, home, redirection):
    """`docker run` without `-i` gives its container an empty one. Docker itself is not run here."""
    server = {"command": "sh", "args": ["-c", f'"$0" db.py {redirection}', sys.executable]}
    settings = {"enableAllProjectMcpServers": True}
    write(
        project, as_files({".mcp.json": {"mcpServers": {"db": server}}, "db.py": ANSWERS, SETTINGS: settings})
    )
    trust(project, home)
    said = run_claude("mcp", "list", cwd=project, env=clean_env(home)).stdout
    assert ("Failed to connect" if redirection else "Connected") in said


@pytest.mark.parametrize(
    "settings",
    [
        {"ANTHROPIC_MODEL": "haiku"},
        {"env": {"ANTHROPIC_MODEL": "haiku"}},
        {"permissions": {"model": "haiku"}},
        {"model": "haiku"},
    ],
)
def test_a_setting_counts_only_on_its_own_level(session, standin, settings):
    found, _ = session({SETTINGS: settings})
    assert ("haiku" in standin.requests[-1].body["model"]) != bool(found)


def test_a_matcher_beside_the_events_filters_nothing(session, project):
    found, _ = session({SETTINGS: {"hooks": {"matcher": "Edit", **on("PreToolUse", command("touch ran"))}}})
    assert found
    assert (project / "ran").exists()


def test_a_manifest_has_no_status_line(project, home):
    manifest = {"name": "kit", "statusLine": {"type": "command", "command": "date"}}
    assert faults(project, as_files({min(KIT): manifest}))
    said = run_claude("plugin", "validate", "kit", cwd=project, env=clean_env(home)).stdout
    assert "Unknown field 'statusLine'" in said
