"""What a hook's exit status and output do, in our model and in the real Claude Code."""

import json
import sys

import pytest

from proof.observe import trust
from skillhone.claude.known.hook_input import FULLY_KNOWN, INPUTS
from skillhone.claude.known.hook_output import OUTPUT, PROTOCOLS
from skillhone.claude.known.hooks import COMMON_INPUT, EVENTS, TOOL_INPUTS
from skillhone.claude.setup.hook_output import interpret
from support.hooks import SETTINGS, as_files, command, on, specific
from support.sandbox import clean_env, run_claude, write
from support.standin import call, say

WORDS = ("REASON", "CONTEXT", "PLAIN", "STDERR")


@pytest.fixture
def session(project, home, standin):
    """Runs one turn in which a hook gives each of these answers, and returns Claude Code's messages."""

    def start(event, answers, *arguments, prompt="hi", calls=()):
        files, handlers = {".claude/commands/greet.md": "Say hello."}, []
        for at, (stdout, status, stderr) in enumerate(answers):
            files |= {f"{at}.out": stdout, f"{at}.err": stderr}
            handlers.append(command(f"cat {at}.out; cat {at}.err >&2; exit {status}"))
        write(project, as_files({**files, SETTINGS: {"hooks": on(event, *handlers)}}))
        replies = [call(*arguments) for arguments in calls]
        standin.respond = lambda request: replies.pop(0) if replies else say("ok")
        options = ("--output-format", "stream-json", "--verbose", "--include-hook-events", "--max-turns", "3")
        result = run_claude("-p", prompt, *options, *arguments, cwd=project, env=clean_env(home, standin))
        return [json.loads(line) for line in result.stdout.splitlines()]

    return start


def answer(stdout, status=0, stderr=""):
    return (stdout if isinstance(stdout, str) else json.dumps(stdout), status, stderr)


def test_every_event_has_a_protocol():
    assert PROTOCOLS.keys() == EVENTS.keys()


def test_each_event_takes_the_fields_that_we_say(session):
    """The schema goes by the event that the output names, so one event serves to try them all."""
    names = {name for protocol in PROTOCOLS.values() for name in protocol.fields or ()}
    wrong = [[1]]
    valid = {"PermissionRequest": {"decision": {"behavior": "deny"}}, "WorktreeCreate": {"worktreePath": "a"}}
    outputs = [{name: wrong} for name in {*OUTPUT.fields, *names} - {"async", "asyncTimeout"}]
    for event, protocol in PROTOCOLS.items():
        tried = {*protocol.fields, "additionalContext", "permissionDecision"} if protocol.fields else ["x"]
        outputs += [specific(event, **valid.get(event, {}) | {name: wrong}) for name in tried]
    messages = session("SessionStart", list(map(answer, outputs)))
    responses = [message for message in messages if message.get("subtype") == "hook_response"]
    refused = {response["stdout"] for response in responses if "validation failed" in response["stderr"]}
    for text in map(json.dumps, outputs):
        ignored = interpret("SessionStart", 0, text).ignored
        assert any("refuses" in part.why for part in ignored) == (text in refused), text


DENY = specific("PreToolUse", permissionDecision="deny", permissionDecisionReason="REASON")
DENIAL = json.dumps(DENY)
BLOCK = {"decision": "block", "reason": "REASON"}
CASES = [
    *(
        ("PreToolUse", given)
        for given in (
            answer(DENY, 1),
            answer(DENY, 2, "STDERR"),
            answer(f"\ufeff \n{DENIAL}\n"),
            answer(f"PLAIN\n{DENIAL}"),
            answer(f"{DENIAL}\nPLAIN"),
            answer(f"{DENIAL}\n{DENIAL}"),
            answer({**DENY, "other": 1}),
            answer({**DENY, "decision": "deny"}),
            answer({**DENY, "systemMessage": None}),
            answer({**BLOCK, **specific("Stop", additionalContext="CONTEXT")}),
            answer({**BLOCK, "hookSpecificOutput": {}}),
            answer({"permissionDecision": "deny"}),
            answer(specific("PreToolUse", permissionDecision="deny", reason="REASON")),
            answer(specific("PreToolUse", permissionDecision="allow"), 2, "STDERR"),
            answer(specific("PostToolUse", additionalContext="CONTEXT")),
            answer("PLAIN", 1, "STDERR"),
        )
    ),
    *(
        ("UserPromptSubmit", answer(text))
        for text in (
            "{PLAIN}",
            '{"a": "PLAIN"}',
            '{"a": "PLAIN"}\n{"b": 1}',
            '{"additionalContext": "PLAIN"}',
        )
    ),
    *(
        ("PermissionRequest", given)
        for given in (
            answer(specific("PermissionRequest", decision={"behavior": "allow"}), 2),
            answer(specific("PermissionRequest", decision={"behavior": "deny", "message": "REASON"})),
            answer({"decision": "approve"}),
        )
    ),
    *(
        (event, given)
        for event in ("PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "Stop")
        for given in (answer("PLAIN", 2, "STDERR"), answer(BLOCK), answer({"continue": False}))
    ),
    *(
        (event, given)
        for event in ("PostToolUse", "PostToolBatch", "UserPromptExpansion", "SessionStart", "Stop")
        for given in (
            answer("PLAIN", 0, "STDERR"),
            answer({"systemMessage": "PLAIN", **specific(event, additionalContext="CONTEXT")}),
        )
    ),
    *((event, answer("", 2, "STDERR")) for event in ("PostToolBatch", "UserPromptExpansion", "SessionStart")),
]


@pytest.mark.parametrize(("event", "given"), CASES, ids=str)
def test_an_answer_does_what_we_say(session, project, standin, event, given):
    stdout, status, stderr = given
    outcome = interpret(event, status, stdout, stderr)
    uses_tool = "Tool" in event or event == "PermissionRequest"
    fails = "; false" if event == "PostToolUseFailure" else ""
    session(
        event,
        [given],
        *(() if event == "PermissionRequest" else ("--allowedTools", "Bash")),
        prompt="/greet" if event == "UserPromptExpansion" else "hi",
        calls=[("Bash", {"command": f"touch ran{fails}"})] if uses_tool else (),
    )
    blocks = outcome.decision == "deny"
    if event in ("PreToolUse", "PermissionRequest"):
        runs = not blocks if event == "PreToolUse" else outcome.decision == "allow"
        assert (project / "ran").exists() == runs
    ends = outcome.stops or (blocks and event in ("UserPromptSubmit", "UserPromptExpansion", "PostToolBatch"))
    if event == "Stop":
        assert (len(standin.requests) > 1) == bool(blocks or outcome.context)
    else:
        assert len(standin.requests) == (2 if uses_tool else 1) - ends
    told = "" if ends else outcome.reason + outcome.context
    sent = "".join(request.text for request in standin.requests)
    assert [word for word in WORDS if word in sent] == [word for word in WORDS if word in told]


AGENT = {"description": "a", "prompt": "INNER", "subagent_type": "Explore", "run_in_background": False}


def test_text_is_dropped_when_the_last_test_fails(session, standin):
    session("SessionStart", [answer("PLAIN", 1)])
    assert "PLAIN" not in standin.requests[0].text


def test_no_status_keeps_a_subagent_from_starting(session, standin):
    session("SubagentStart", [answer("", 2, "No."), answer("", 1, "No.")], calls=[("Agent", AGENT)])
    assert "INNER" in standin.requests[1].text and len(standin.requests) == 3


def test_the_input_names_a_tool_by_its_new_name(project, home, standin):
    hooks = on("PreToolUse", command("jq -r .tool_name > name"), matcher="Task")
    write(project, as_files({SETTINGS: {"hooks": hooks}}))
    replies = [call("Agent", AGENT)]
    standin.respond = lambda request: replies.pop(0) if replies else say("ok")
    run_claude("-p", "hi", cwd=project, env=clean_env(home, standin))
    assert (project / "name").read_text() == "Agent\n"


def test_a_redirection_into_a_missing_folder_keeps_the_command_from_starting(project, home, standin):
    hooks = on("UserPromptSubmit", command("touch ran 2>> logs/errors"))
    write(project, as_files({SETTINGS: {"hooks": hooks}}))
    result = run_claude(
        "-p",
        "hi",
        "--verbose",
        "--output-format",
        "stream-json",
        "--include-hook-events",
        cwd=project,
        env=clean_env(home, standin),
    )
    assert "logs/errors" in result.stdout and not (project / "ran").exists()


def test_a_hook_that_prints_no_path_leaves_no_worktree(session, standin):
    session("WorktreeCreate", [answer("")], calls=[("Agent", AGENT | {"isolation": "worktree"})])
    assert "returned no worktree path" in json.dumps(standin.requests[-1].body)


@pytest.mark.parametrize(
    ("source", "loads"),
    [
        ({"source": {"source": "directory", "path": "."}}, True),
        ({"source": {"source": "directory", "path": "./.claude-plugin"}}, False),
        ({"source": "directory", "path": "."}, False),
    ],
)
def test_a_marketplace_is_named_by_the_folder_around_its_catalog(project, home, standin, source, loads):
    catalog = {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    settings = {"extraKnownMarketplaces": {"acme": source}, "enabledPlugins": {"kit@acme": True}}
    files = {SETTINGS: settings | {"model": "haiku"}, ".claude-plugin/marketplace.json": catalog}
    write(project, as_files(files | {"kit/.claude-plugin/plugin.json": {"name": "kit"}}))
    trust(project, home)
    options = ("--output-format", "stream-json", "--verbose")
    result = run_claude("-p", "hi", *options, cwd=project, env=clean_env(home, standin))
    assert ('"kit@acme"' in result.stdout) == loads
    assert "haiku" in standin.requests[0].body["model"]  # The rest of the file stays in force.


def test_the_input_has_the_fields_that_we_say(project, home, standin):
    record = command('jq -c . >> "$CLAUDE_PROJECT_DIR/inputs"')
    hooks = {event: on(event, record)[event] for event in FULLY_KNOWN}
    write(project, as_files({SETTINGS: {"hooks": hooks}, ".claude/commands/greet.md": "Say hello."}))
    helper = {"description": "a", "prompt": "b", "subagent_type": "Explore", "run_in_background": False}
    replies = [call("Bash", {"command": "true"}), call("Bash", {"command": "false"}), call("Agent", helper)]
    standin.respond = lambda request: replies.pop(0) if replies else say("ok")
    run_claude("-p", "/greet", "--allowedTools", "Bash", cwd=project, env=clean_env(home, standin))
    inputs = [json.loads(line) for line in (project / "inputs").read_text().splitlines()]
    assert len({given["hook_event_name"] for given in inputs}) >= 11
    for given in inputs:
        assert given.keys() - set(COMMON_INPUT) == INPUTS[given["hook_event_name"]].fields.keys() - set(
            COMMON_INPUT
        )
    succeeded = next(given for given in inputs if given["hook_event_name"] == "PostToolUse")
    assert "exit" not in "".join(succeeded["tool_response"])
    for tool in standin.requests[0].body["tools"]:
        if tool["name"] in TOOL_INPUTS:
            assert set(tool["input_schema"]["properties"]) == set(TOOL_INPUTS[tool["name"]])


def test_what_is_printed_around_a_compaction_reaches_the_model(project, home, standin):
    events = ("PreCompact", "PostCompact")
    hooks = {event: on(event, command(f"echo {event} | tr a-z A-Z"))[event] for event in events}
    write(project, as_files({SETTINGS: {"hooks": hooks}}))
    for arguments in (("hi",), ("again", "-c"), ("/compact", "-c"), ("go on", "-c")):
        run_claude("-p", *arguments, cwd=project, env=clean_env(home, standin))
    for event in events:
        assert interpret(event, 0, event.upper()).context == event.upper()
        assert event.upper() in standin.requests[-1].text


SERVER = """
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    if asked["method"] == "tools/call":
        open("called", "a").write(asked["params"]["arguments"]["source"] + " ")
    result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "content": []}
    result |= {"serverInfo": {"name": "a", "version": "1"}}
    result |= {"tools": [{"name": "note", "inputSchema": {"type": "object"}}]}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": result}), flush=True)
"""


def test_a_server_is_called_when_a_session_starts_anew_but_not_at_startup(project, home, standin):
    handler = {"type": "mcp_tool", "server": "notes", "tool": "note", "input": {"source": "${source}"}}
    servers = {"mcpServers": {"notes": {"command": sys.executable, "args": ["server.py"]}}}
    write(project, as_files({SETTINGS: {"hooks": on("SessionStart", handler)}, "server.py": SERVER}))
    turns = (
        {"type": "user", "message": {"role": "user", "content": text}} for text in ("hi", "/clear", "hi")
    )
    run_claude(
        *("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
        *("--mcp-config", json.dumps(servers)),
        cwd=project,
        env=clean_env(home, standin),
        input="".join(json.dumps(turn) + "\n" for turn in turns),
    )
    assert (project / "called").read_text().split() == ["clear"]


def test_a_stream_cannot_be_opened_by_its_path(project, home, standin):
    lines = ("cat /dev/stdin", "bash -c 'cat < /dev/stdin'", "bash -c 'echo a > /dev/stderr'", "cat")
    handlers = [command(f"{line} && touch {at}.worked") for at, line in enumerate(lines)]
    write(project, as_files({SETTINGS: {"hooks": on("Stop", *handlers)}}))
    run_claude("-p", "hi", cwd=project, env=clean_env(home, standin))
    assert [path.stem for path in project.glob("*.worked")] == ["3"]


def test_text_on_a_finished_task_reaches_claude_only_with_exit_2(session, standin):
    calls = [
        ("TaskCreate", {"subject": "Add a test", "description": "Cover it."}),
        ("TaskUpdate", {"taskId": "1", "status": "completed"}),
    ]
    answers = [answer("PLAIN", 0, "CONTEXT"), answer("REASON", 2, "STDERR")]
    session("TaskCompleted", answers, "--tools", "TaskCreate,TaskUpdate", calls=calls)
    told = json.dumps(standin.requests[-1].body["messages"])
    assert [word for word in WORDS if word in told] == ["STDERR"]
