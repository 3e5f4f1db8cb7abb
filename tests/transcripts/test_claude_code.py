"""Transcripts that the real Claude Code writes during the test."""

import json
import os
import re

import pytest

from skillhone.transcripts import locate
from support import sandbox
from support.standin import call, say
from support.transcripts import agent_file, skill_file


def claude(project, env, *arguments):
    options = ("--output-format", "json", "--allowedTools", "Skill,Agent,SendMessage,Write")
    result = json.loads(sandbox.run_claude("-p", *arguments, *options, cwd=project, env=env).stdout)
    return result[-1] if isinstance(result, list) else result


def respond(request):
    turn = sum(message["role"] == "assistant" for message in request.body["messages"])
    usage = {"input_tokens": 7, "output_tokens": 90 + turn, "cache_read_input_tokens": 120_000}
    spawn = {
        "subagent_type": "worker",
        "description": "Work",
        "prompt": "Write it.",
        "run_in_background": False,
    }
    if "WORKER" in json.dumps(request.body.get("system")):
        note = {"file_path": os.path.abspath("out.md"), "content": "x"}
        return say("**Status:** done", usage=usage) if turn else call("Write", note, usage=usage)
    if "Survey the code" in request.text and turn < 4 and "CRITICAL" not in request.text:
        resume = {
            "to": "".join(re.findall(r"agentId: (\w+)", request.text)),
            "message": "More.",
            "summary": "m",
        }
        steps = [
            ("Skill", {"skill": "survey"}),
            ("Skill", {"skill": "nope"}),
            ("Agent", spawn),
            ("SendMessage", resume),
        ]
        return call(*steps[turn])
    last = str([message for message in request.body["messages"] if message["role"] == "user"][-1])
    return call("Agent", spawn) if "@agent-worker" in last else say("ok")


def test_a_fresh_session(project, home, standin, skillhone):
    sandbox.write(
        project,
        agent_file("worker", "WORKER\nOutput: out.md\n**Status:** done", model="haiku", skills="[style]")
        | skill_file("style")
        | skill_file("idle")
        | skill_file("survey", more="context: fork")
        | {".claude/commands/ship.md": "Ship $ARGUMENTS"},
    )
    standin.respond = respond
    env = sandbox.clean_env(home, standin)
    session = claude(project, env, "Survey the code")["session_id"]
    for prompt in ("/survey the tests", "/compact", "/ship it", "@agent-worker again"):
        total = claude(project, env, prompt, "--resume", session)["total_cost_usd"]
    fork = claude(project, env, "One more", "--resume", session, "--fork-session")

    report = json.loads(skillhone("transcript", session).stdout)
    assert report["summary"]["session_cost_usd"] == pytest.approx(total)
    assert report["totals"]["compaction"]["cost_usd"] > 0
    assert report["notes"] == []
    assert [
        (agent["agent_type"], agent["result_status"], agent["wrote_artifact"]) for agent in report["agents"]
    ] == [
        ("general-purpose", None, None),
        ("worker", "done", True),
    ] * 2

    forked = json.loads(skillhone("transcript", "--last").stdout)
    assert forked["summary"]["session_cost_usd"] == pytest.approx(fork["total_cost_usd"] - total)

    usage = json.loads(skillhone("usage", "--format", "json").stdout)
    assert usage["cost_usd"] == pytest.approx(fork["total_cost_usd"])
    rows = {row["name"]: row for row in usage["skills"] + usage["agents"] if row["path"]}
    assert {name: (row["by_model"], row["by_user"], row["preloaded"]) for name, row in rows.items()} == {
        "survey": (1, 1, 0),
        "ship": (0, 1, 0),
        "style": (0, 0, 2),
        "idle": (0, 0, 0),
        "worker": (1, 1, 0),
    }
    assert not {"nope", "compact"} & {row["name"] for row in usage["skills"]}
    prompts = json.loads(skillhone("usage", "--export-evals", "survey", "--format", "json").stdout)["prompts"]
    assert [prompt["query"] for prompt in prompts] == ["Survey the code", "the tests"]


@pytest.mark.parametrize(
    ("folder", "variables"),
    [
        ("a.b_c d 🙂 e\u0301", {}),
        ("long-" * 30 + "/" + "é" * 60, {}),
        ("named", {"CLAUDE_CODE_PROJECT_DIR_NAME": "chosen"}),
    ],
)
def test_sessions_are_found_where_claude_code_puts_them(
    project, home, standin, monkeypatch, folder, variables
):
    (project / folder).mkdir(parents=True)
    (project / "link").symlink_to(project / folder)
    variables = {"CLAUDE_CONFIG_DIR": str(home / "config"), **variables}
    session = claude(project / "link", sandbox.clean_env(home, standin, **variables), "Hello")["session_id"]
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert [files.id for files in locate.project_sessions(str(project / "link"))] == [session]


def test_each_hooks_fires_blocks_errors_and_time(project, home, standin, skillhone):
    guard = "grep -q forbidden && exit 2; echo fine"
    once = "grep -q 'stop_hook_active.:false' && exit 2; echo fine"
    commands = {
        "UserPromptSubmit": [guard],
        "PreToolUse": [guard, "exit 1", "sleep 0.1; echo slow"],
        "PostToolUse": ["exit 2", "sleep 60"],
        "Stop": [once, "true"],
        "SubagentStop": [once],
    }

    def handler(command):
        return {"type": "command", "command": command, "timeout": 0.2 if command == "sleep 60" else 60}

    hooks = {event: [{"hooks": list(map(handler, found))}] for event, found in commands.items()}
    sandbox.write(project, {".claude/settings.json": json.dumps({"hooks": hooks})})

    def respond(request):
        turn = sum(message["role"] == "assistant" for message in request.body["messages"])
        steps = [("Bash", {"command": "echo forbidden"})]
        if "Begin" in request.text:
            steps.append(("Agent", {"prompt": "Go", "description": "Go", "run_in_background": False}))
        return call(*steps[turn]) if turn < len(steps) else say("ok")

    standin.respond = respond
    env = sandbox.clean_env(home, standin)
    session = claude(project, env, "Begin")["session_id"]
    claude(project, env, "forbidden", "--resume", session)

    rows = json.loads(skillhone("transcript", session).stdout)["hooks"]
    assert {(row["event"], row["command"]): (row["fires"], row["blocks"], row["errors"]) for row in rows} == {
        ("UserPromptSubmit", guard): (2, 1, 0),
        ("PreToolUse", guard): (3, 2, 0),
        ("PreToolUse", "exit 1"): (3, 0, 3),
        ("PreToolUse", "sleep 0.1; echo slow"): (3, 0, 0),
        ("PostToolUse", "exit 2"): (1, 1, 0),
        ("PostToolUse", None): (1, 0, 1),
        ("Stop", once): (2, 1, 0),
        ("Stop", "true"): (2, 0, 0),
        ("SubagentStop", once): (2, 1, 0),
    }
    assert next(row["duration_s"] for row in rows if "slow" in str(row["command"])) >= 0.3
    assert json.loads(skillhone("usage", "--format", "json").stdout)["hooks"] == rows

    # A fork holds copies of these records.
    claude(project, env, "forbidden", "--resume", session, "--fork-session")
    later = json.loads(skillhone("usage", "--format", "json").stdout)["hooks"]
    assert sum(row["fires"] for row in later) == sum(row["fires"] for row in rows) + 1
    forked = json.loads(skillhone("transcript", "--last").stdout)["hooks"]
    assert [row["event"] for row in forked] == ["UserPromptSubmit"]
