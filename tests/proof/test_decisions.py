"""Permission decisions and the answers of guards, against the real Claude Code."""

import json

import pytest

from proof import generated_calls, generated_hooks
from proof.decisions import compare
from proof.observe import in_terminal
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import Setup
from skillhone.lint.cases import Trial
from skillhone.trials.bench import Bench
from support.hooks import SETTINGS, command, on
from support.sandbox import write

WRITE = ("Write", {"file_path": "src/new.py", "content": "x"})


def bash(*commands):
    return [("Bash", {"command": text}) for text in commands]


def settings(**fields):
    return {SETTINGS: json.dumps(fields)}


def agreed(files, calls, *arguments, **options):
    """Claude Code's decisions, each of which must be ours or one that we call unknown."""
    results = list(compare(files, calls, *arguments, **options))
    wrong = [row for row in results if row[1].verdict not in (row[2].decision, "unknown")]
    assert wrong == []
    return [ours.verdict for _, ours, _ in results]


@pytest.mark.parametrize("seed", range(100, 110))
def test_generated_rules_and_calls(seed):
    files, calls = generated_calls.project(seed)
    verdicts = agreed(files, calls)
    assert verdicts.count("unknown") <= (len(calls) - 5 if '"plan"' in files[SETTINGS] else 1)


@pytest.mark.parametrize("seed", range(6))
def test_generated_hook_outputs(seed):
    assert "unknown" not in agreed(*generated_hooks.project(seed))


@pytest.mark.parametrize(
    "condition", ["Bash(git *)", "Bash(git push *)", "Write(*.py)", "Write(src/**)", "Edit"]
)
def test_the_if_of_a_hook(condition):
    files = settings(hooks=on("PreToolUse", command("exit 2", **{"if": condition})))
    calls = bash("ls", "A=1 git push", "ls && git pull", "echo $(date)", "/usr/bin/git push", "{ ls; }")
    calls += [WRITE, ("Write", {"file_path": "web/src/new.ts", "content": "x"})]
    assert "unknown" not in agreed(files, calls)


def test_a_search_is_a_read():
    files = generated_calls.FILES | settings(permissions={"deny": ["Read(.env)"], "ask": ["Read(docs/**)"]})
    calls = [("Grep", {"pattern": "x", "path": path}) for path in (".env", "docs", "../outside", "src")]
    assert agreed(files, calls, tools=["Grep"]) == ["deny", "ask", "ask", "allow"]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"deny": ["Read(*.txt)"]}, ["deny", "deny"]),
        ({"deny": ["Read(/*.txt)"], "allow": ["Edit(*.txt)"]}, ["allow", "ask"]),
    ],
)
def test_path_rules_in_an_additional_folder(rules, expected):
    files = generated_calls.FILES | settings(permissions=rules | {"additionalDirectories": ["../extra"]})
    assert agreed(files, [("Read(../extra/e.txt)", {}), ("Write(../extra/new.txt)", {})]) == expected


def test_rules_that_match_nothing():
    dead = ["bash(make)", " Bash(make)", "Bash (make)", "Write(src/**)", "WebFetch(a.test)"]
    dead += ["Write(content:*x*)", "WebFetch(prompt:Sum*)"]
    files = settings(permissions={"deny": [*dead, "Write(content:secret*)"]})
    calls = [*bash("make"), WRITE, ("WebFetch(https://a.test)", {}), ("Write(a)", {"content": "secret"})]
    assert agreed(files, calls) == ["ask", "ask", "ask", "deny"]


@pytest.mark.parametrize(("name", "expected"), [("local.json", ["ask", "allow"]), ("json", ["unknown"] * 2)])
def test_planning_without_auto_mode(name, expected):
    fields = {"permissions": {"defaultMode": "plan", "allow": ["Bash(python3 *)"]}}
    files = {f".claude/settings.{name}": json.dumps(fields | {"useAutoModeDuringPlan": False})}
    assert agreed(files, bash("make", "python3 a.py")) == expected


def test_a_model_decides_on_a_script_runner_while_planning():
    rules = {"defaultMode": "plan", "allow": ["Bash(npm run *)", "Bash(npm test *)"]}
    assert agreed(settings(permissions=rules), bash("npm run a", "npm test a")) == ["unknown", "allow"]


def test_the_first_answer_to_a_request_counts():
    def answer(behavior):
        output = {"hookEventName": "PermissionRequest", "decision": {"behavior": behavior}}
        return f"echo '{json.dumps({'hookSpecificOutput': output})}'"

    guard = command(f"if grep -q deploy; then {answer('deny')}; else {answer('allow')}; fi")
    files = settings(permissions={"deny": ["Bash(rm *)"]}, hooks=on("PermissionRequest", guard))
    assert agreed(files, bash("make", "make deploy", "rm a"), patience=20) == ["allow", "deny", "deny"]


@pytest.mark.parametrize("disallowing", ["disallowed-tools", "disallowedTools"])
def test_inside_a_skill(disallowing):
    fields = f"allowed-tools: Bash(make *), Bash(rm *)\n{disallowing}: Write\n"
    hooks = json.dumps(on("PreToolUse", command("! grep -q deploy || exit 2")))
    files = {".claude/skills/ship/SKILL.md": f"---\ndescription: Ships.\n{fields}hooks: {hooks}\n---\nGo."}
    files |= settings(permissions={"deny": ["Bash(rm *)"]})
    calls = [*bash("make docs", "make deploy", "rm a", "npm test"), WRITE]
    verdicts = agreed(files, calls, Trial(skill="ship"), first=("Skill", {"skill": "ship"}))
    assert verdicts == ["allow", "deny", "deny", "ask", "deny"]


def test_inside_an_agent():
    fields = "name: fixer\ndescription: Fixes.\ntools: Bash, Read\npermissionMode: acceptEdits\n"
    hooks = json.dumps(on("PreToolUse", command("""! grep -q '"agent_type":"fixer".*docs' || exit 2""")))
    files = {".claude/agents/fixer.md": f"---\n{fields}hooks: {hooks}\n---\nGo."}
    launch = {"subagent_type": "fixer", "description": "a", "prompt": "a", "run_in_background": False}
    calls = [*bash("mkdir out", "mkdir docs", "make"), WRITE]
    assert agreed(files, calls, Trial(agent="fixer"), first=("Agent", launch)) == [
        "allow",
        "deny",
        "ask",
        "deny",
    ]


def test_a_terminal_asks_less_than_the_sdk(project, home):
    calls = bash(
        "ls\npwd", "NODE_ENV=test ls", "[ -f a ] && echo $HOME", "nohup ls", "FOO=1 ls", "echo $(ls)"
    )
    _, ran = in_terminal(project, "Go.", "--permission-mode", "dontAsk", home=home, calls=calls)
    with Bench(Setup.at(Workspace(project), str(project)), run_hooks=False) as bench:
        trials = [Trial(tool, input=fields, mode="dontAsk", host="terminal") for tool, fields in calls]
        ours = [bench.run(trial).decision.verdict == "allow" for trial in trials]
    assert ours == ran == [True, True, True, False, False, False]


def test_a_hook_is_given_the_same_input_and_variables(project, home):
    events = {
        *("Setup", "SessionStart", "InstructionsLoaded", "UserPromptSubmit", "UserPromptExpansion"),
        *("PreSkillShellCommand", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure"),
        *("PostToolBatch", "SubagentStart", "SubagentStop", "MessageDisplay", "Stop", "SessionEnd"),
        *("PreCompact", "PostCompact"),
    }
    variables = "$CLAUDE_PROJECT_DIR $PWD $STAGE ${CLAUDE_ENV_FILE:+file} $0"
    record = command(f'cat > "$(mktemp seen.XXXXXX)"; echo "{variables}" >> variables')
    hooks = {event: on(event, record)[event] for event in events}
    hooks |= on("PreSkillShellCommand", record | {"if": "Bash(*)"}, matcher="Bash")
    report = "---\ndescription: Reports.\nallowed-tools: Bash(echo *)\n---\n!`echo a`\n"
    files = {".claude/skills/report/SKILL.md": report, "CLAUDE.md": "Hi", "a.txt": "old"}
    write(project, files | settings(hooks=hooks, env={"STAGE": "test"}))
    path = {"file_path": str(project / "a.txt")}
    working = [*bash("ls"), ("Read", path), ("Edit", path | {"old_string": "old", "new_string": "new"})]
    working.append(("Write", {"file_path": str(project / "b.txt"), "content": "x"}))
    launch = {"description": "a", "prompt": "a", "run_in_background": False}
    others = [*bash("make"), ("Read", {"file_path": str(project / "none")}), ("Agent", launch)]

    def recorded():
        """The keys that each event always has, those of each tool's response, and the variables."""
        keys, responses = {}, {}
        for file in project.glob("seen.*"):
            fields = json.loads(file.read_text())
            file.unlink()
            keys.setdefault(fields["hook_event_name"], set(fields)).intersection_update(fields)
            if "tool_response" in fields and fields["tool_name"] != "Agent":
                responses[fields["tool_name"]] = set(fields["tool_response"])
        values = set((project / "variables").read_text().splitlines())
        (project / "variables").unlink()
        return keys, responses, values

    mode = ("--permission-mode", "acceptEdits")
    in_terminal(project, "/report", "--init", *mode, home=home, calls=working + others)
    in_terminal(project, "/compact", "--continue", home=home)
    real = recorded()
    with Bench(Setup.at(Workspace(project), str(project)), run_hooks=True) as bench:
        for event in events:
            bench.run(Trial(event=event))
        for tool, fields in working:
            bench.run(Trial(tool, "PostToolUse", fields))
    ours = recorded()
    assert ours == real
    assert set(ours[0]) == events
