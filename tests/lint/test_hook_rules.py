import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhone.claude.disk.workspace import Workspace
from skillhone.lint import fixes
from skillhone.lint.config import Config
from skillhone.lint.linter import Linter
from support.fixes import check_fixes, linter_at
from support.hooks import PLUGIN, SETTINGS, as_files, command, on
from support.linting import agent, faults, marketplace, rules_in, skill
from support.sandbox import write

SCRIPT = '"$CLAUDE_PROJECT_DIR/guard.sh"'
GUARD = "#!/bin/sh\nif jq -r .tool_input.command | grep -q 'rm -rf'; then\n  echo Refused >&2\n  exit 2\nfi\n"


def rules_for(project, hooks, **files):
    return rules_in(project, as_files({SETTINGS: {"hooks": hooks}, "guard.sh": GUARD, **files}))


def each(text):
    return [line.strip() for line in text.strip().split("\n")]


WORKING_MATCHERS = r"""
    Edit | Write
    Bash*
    Bash:*
    (?<t>Bash)
    mcp__*
    mcp__x__.*|Bash
    mcp__.*__(write|edit).*
    .*github.*
    Edit|Write|MultiEdit
    ^(Edit|MultiEdit)$
    Edit|apply_patch
    Notebook.*
    Web(Fetch|Search)
    Task(Create|Update)
    .*
"""
DEAD_MATCHERS = r"""
    bash
    Edit|Wirte
    ^(edit|write)$
    Edit | Write | Notebook.*
    Bash(*)
    Edit|Bash(git *)
    Write(*.py)
    *.py
    tool == "Bash"
    Bash:git.*
    (?i)bash
    (?P<t>Bash)
    Bash++
    ^mcp__x$
    mcp__x__
    mcp_github_.*
    MultiEdit
    **
"""


@pytest.mark.parametrize(
    ("rule", "hooks"),
    [
        ("hook-matcher-dead", on("SubagentStart", matcher="explore")),
        ("hook-unset-variable", on("PostToolUse", command("ruff format {{tool_input.file_path}}"))),
        ("hook-unset-variable", on("PreToolUse", command('"$PROJECT_DIR/guard.sh"'))),
        ("hook-cannot-block", on("PreToolUse", command("python3 -c 'import sys; sys.exit(\"Blocked\")'"))),
    ],
)
def test_a_habit_from_another_tool_is_reported_once(project, rule, hooks):
    assert rules_for(project, hooks) == [rule]
    check_fixes(project, rule)


@pytest.mark.parametrize("matcher", each(WORKING_MATCHERS))
def test_a_working_matcher_is_left_alone(project, matcher):
    assert rules_for(project, on("PreToolUse", matcher=matcher)) == []


@pytest.mark.parametrize("matcher", each(DEAD_MATCHERS))
def test_a_dead_matcher_is_reported_once(project, matcher):
    assert rules_for(project, on("PreToolUse", matcher=matcher)) == ["hook-matcher-dead"]
    check_fixes(project, "hook-matcher-dead")


DEAD_CONDITIONS = """
    Bash(a *), Bash(b *)
    Edit|Write
    Bash(a && b)
    Bash(curl * | sh)
    git *
    *
    !Bash(git *)
    Bash(!git *)
    mcp__x
    mcp__x__*
    bash(git *)
    Bash(run_in_background:true)
    Write($CLAUDE_PROJECT_DIR/*.py)
"""


@pytest.mark.parametrize("condition", each(DEAD_CONDITIONS))
def test_a_dead_condition_is_reported_once(project, condition):
    assert rules_for(project, on("PreToolUse", command(**{"if": condition}))) == ["hook-if-dead"]
    check_fixes(project, "hook-if-dead")


@pytest.mark.parametrize(
    ("matcher", "conditions", "found"),
    [
        ("Write", ["Edit(*.py)"], ["hook-if-dead"]),
        ("Edit|Write", ["Edit(*.py)"], ["hook-if-dead"]),
        ("Edit|Write", ["Edit(*.py)", "Write(*.py)"], []),
        ("mcp__x__.*", ["mcp__x__add"], []),
        ("Task", ["Agent(Explore)"], []),
    ],
)
def test_a_condition_must_fit_its_matcher(project, matcher, conditions, found):
    handlers = [command(**{"if": condition}) for condition in conditions]
    assert rules_for(project, on("PreToolUse", *handlers, matcher=matcher)) == found


@pytest.mark.parametrize(
    ("handler", "found"),
    [
        (command("$CLAUDE_PROJECT_DIR/guard.sh"), "hook-path-quoting"),
        (command("cd ${CLAUDE_PROJECT_DIR} && ./guard.sh"), "hook-path-quoting"),
        (command('D=$CLAUDE_PROJECT_DIR; "$D/guard.sh"'), None),
        (command("sh -c '\"$CLAUDE_PROJECT_DIR\"/guard.sh'"), None),
        (command("sh '$CLAUDE_PROJECT_DIR/guard.sh'"), "hook-path-quoting"),
        (command('"${CLAUDE_PLUGIN_ROOT:-$CLAUDE_PROJECT_DIR}/guard.sh"'), None),
        (command("${CLAUDE_PLUGIN_ROOT}/guard.sh", args=[]), "hook-unset-variable"),
        (command('"$CLAUDE_PROJECT_ROOT/guard.sh"'), "hook-unset-variable"),
        (command("log", args=["${tool_input.command}"]), "hook-unset-variable"),
        (command('echo A=1 >> "$CLAUDE_ENV_FILE"'), "hook-unset-variable"),
        (command("python3 -c \"import os; os.environ['CLAUDE_TOOL_INPUT']\""), "hook-unset-variable"),
        (command("log 'not $TOOL_INPUT'"), None),
        (command("read -r TOOL_INPUT; log $TOOL_INPUT"), None),
        (command("jq -r .command | log"), "hook-unknown-field"),
        (command("jq -r .tool_input.cmd | log"), "hook-unknown-field"),
        (command("jq -r '.tool_input.cmd // .tool_input.command' | log"), None),
        (command("jq -r .command config.json"), None),
        (command('sh "$CLAUDE_PROJECT_DIR/gaurd.sh"'), "hook-script-missing"),
        (command("uv run --quiet hooks/check.py"), "hook-script-missing"),
        (command("bash -c 'cd \"$CLAUDE_PROJECT_DIR\" && ./gone.sh'"), "hook-script-missing"),
        (command("node_modules/.bin/tsc; ~/bin/check; /opt/check; python3 -m a.py; cd $X && ./b.sh"), None),
        (command("npx owner/tool; npx prettier --write a.js"), None),
        (command("make test || exit 1", **{"if": "Bash(git commit *)"}), "hook-cannot-block"),
        (command("cd /var/log || exit 1; jq .tool_input >> calls"), None),
        (command("bash guard.sh"), "hook-relative-script"),
        (command("sh", args=["guard.sh"]), "hook-relative-script"),
        (command("sh", args=["$CLAUDE_PROJECT_DIR/guard.sh"]), "hook-args-no-shell"),
        (command("make", args=["a", "&&", "make", "b"]), "hook-args-no-shell"),
        (command("bash", args=["-c", f"[[ -n a ]] && {SCRIPT}"]), None),
        (command("/opt/My Tools/check", args=[]), None),
        (command("grep -q a <<< b", shell="bash"), "hook-bash-only"),
        (command("if ($a) { b }", shell="powershell"), None),
        (command("echo it's"), "hook-shell-syntax"),
        (command(SCRIPT, **{"async": True}), "hook-cannot-block"),
        (command(f"{SCRIPT} 2>&1 | tee log"), "hook-cannot-block"),
        (command(f"{SCRIPT}; exit 0"), "hook-cannot-block"),
        (command(f"{SCRIPT} || exit 2"), None),
        (command("grep -q rm && exit 2 || true"), None),
        (command("make check", blocking=True), "hook-cannot-block"),
        (command(SCRIPT, blocking=True, enabled=True), None),
        (command("""echo '{"decision": "deny"}'"""), "hook-output-ignored"),
        (command("""echo '{"hookSpecificOutput": {"hookEventName": "Stop"}}'"""), "hook-output-ignored"),
        (command('node "%CLAUDE_PROJECT_DIR%"'), "hook-unset-variable"),
        (command("envsubst '$CLAUDE_PROJECT_DIR' < a > b"), None),
        (command('powershell.exe -File "$CLAUDE_PROJECT_DIR/gone.ps1"'), "hook-script-missing"),
        (command("jq .tool_input.allow_large,.tool_input.command >> log"), None),
        (command(timeout=3600), None),
        (command(timeout=5000.0), "hook-timeout-unit"),
        (command(timout=5), "hook-ignored-key"),
        ({"type": "prompt", "prompt": "Safe?", "async": True}, "hook-ignored-key"),
        ({"type": "command", "cmd": "make"}, "hook-invalid-entry"),
        ({"type": "shell", "command": "make"}, "hook-invalid-type"),
        ({"type": "http", "url": "http://${HOST}/a"}, "hook-http-request"),
    ],
)
def test_handlers(project, handler, found):
    assert rules_for(project, on("PreToolUse", handler, matcher="Bash")) == ([found] if found else [])
    if found:
        check_fixes(project, found)


@pytest.mark.parametrize(
    ("script", "found", "line"),
    [
        (GUARD.replace("exit 2", "exit 1"), "hook-cannot-block", 4),
        (GUARD.replace("\n", "\r\n"), "hook-script-cannot-start", 1),
        (GUARD.replace("fi\n", "done\n"), "hook-shell-syntax", 5),
        ("#!/bin/sh\n# not $TOOL_NAME\n[[ -n a ]]\n", "hook-bash-only", 3),
        ("#!/usr/bin/env python3\nimport os\nos.getenv('CLAUDE_FILE_PATH')\n", "hook-unset-variable", 3),
        ("#!/usr/bin/env node\nconsole.log({permissionDecision: 'deny'})\n", "hook-output-ignored", 2),
    ],
)
def test_a_fault_in_a_script_points_at_its_line(project, script, found, line):
    files = {SETTINGS: {"hooks": on("PreToolUse", command(SCRIPT))}, "guard.sh": script}
    [finding] = faults(project, as_files(files))
    [(hook, _)] = finding.related
    assert (finding.rule, finding.path, finding.location.line) == (found, str(project / "guard.sh"), line)
    assert hook.path == str(project / SETTINGS)


def test_a_permission_request_is_answered_in_its_own_shape(project):
    output = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "permissionDecision": "allow"}}
    hooks = on("PermissionRequest", command(f"echo '{json.dumps(output)}'"))
    assert rules_for(project, hooks) == ["hook-output-ignored"]


def test_feedback_after_a_call_is_no_guard(project):
    lint = '#!/usr/bin/env bash\n[[ -n a ]]\nruff check "$(jq -r .tool_input.file_path)" >&2 || exit 2\n'
    assert rules_for(project, on("PostToolUse", command(SCRIPT)), **{"guard.sh": lint}) == []


@pytest.mark.parametrize(
    "body", ['. "$LIB"\necho "$TOOL_NAME"', '[ -n "$TOOL_NAME" ] && echo "$TOOL_NAME" || jq .tool_name']
)
def test_a_script_may_get_a_variable_elsewhere(project, body):
    assert rules_for(project, on("PreToolUse", command(SCRIPT)), **{"guard.sh": f"#!/bin/sh\n{body}\n"}) == []


def test_a_variable_from_settings_is_set(project):
    hooks = on("Stop", command('log "$TOOL_NAME"'))
    assert rules_in(project, as_files({SETTINGS: {"env": {"TOOL_NAME": "a"}, "hooks": hooks}})) == []


INVALID = on("PreToolUse", command(timeout="5"))
LINE = f"hooks: {json.dumps(INVALID)}"
KIT = {**PLUGIN, "skills/a/SKILL.md": skill()}


@pytest.mark.parametrize(
    ("files", "loss"),
    [
        (
            {SETTINGS: {"permissions": {"deny": ["Bash", "Read"]}, "hooks": INVALID}},
            "2 deny rules and 1 hook",
        ),
        ({SETTINGS: {"hooks": {"Stop": INVALID["PreToolUse"]}}}, "drops this handler"),
        ({SETTINGS: {"disabledHooks": on("PreToolUse")}}, "skips this whole file"),
        ({SETTINGS: {"hook": on("Stop")}}, "These hooks never run"),
        ({**KIT, "hooks/hooks.json": {"hooks": INVALID}}, "whole plugin, its 1 skill"),
        ({**KIT, "hooks/hooks.json": {"hooks": []}}, "whole plugin"),
        ({".claude-plugin/plugin.json": {"name": "kit", "hooks": [INVALID]}}, "whole plugin"),
        ({".claude-plugin/plugin.json": {"name": "kit", "hooks": {"hooks": on("Stop")}}}, "never run"),
        (
            {
                **KIT,
                ".claude-plugin/marketplace.json": marketplace(
                    {"name": "kit", "source": "./", "hooks": INVALID}
                ),
            },
            "whole plugin",
        ),
        ({".claude/agents/a.md": agent("a", LINE)}, "does not load this agent"),
        ({".claude/agents/a.md": agent("a", "hooks: []")}, "does not load this agent"),
        ({".claude/agents/a.md": agent("a", "PreToolUse: [{hooks: []}]")}, "does not load this agent"),
        ({".claude/skills/a/SKILL.md": skill("allowed-tools: Read", LINE)}, "or its `allowed-tools`"),
    ],
)
def test_one_finding_says_how_much_is_lost(project, files, loss):
    [finding] = faults(project, as_files(files))
    assert loss in finding.message
    check_fixes(project, finding.rule)


@pytest.mark.parametrize(
    ("hooks", "found"),
    [
        (on("PreToolUse", matcher="mcp__notes__.*"), "hook-matcher-dead"),
        (on("PreToolUse", matcher="mcp__plugin_kit_notes__.*|mcp__other__.*"), None),
        (on("SubagentStop", matcher="helper"), "hook-matcher-dead"),
        (on("SubagentStop", matcher="kit:helper|Explore"), None),
        (on("Stop", command("sh scripts/run.sh")), "hook-relative-script"),
        (on("Stop", command('sh "$CLAUDE_PROJECT_DIR/scripts/run.sh"')), "hook-relative-script"),
        (on("Stop", command("./gradlew check")), None),
    ],
)
def test_what_a_plugin_brings_is_named_through_the_plugin(project, hooks, found):
    files = {
        ".mcp.json": {"notes": {"command": "notes"}},
        "agents/helper.md": agent("helper"),
        "scripts/run.sh": "true\n",
    }
    files |= {**PLUGIN, "hooks/hooks.json": {"hooks": hooks}}
    assert rules_in(project, as_files(files)) == ([found] if found else [])
    assert not found or check_fixes(project, found) == 1


def frontmatter(data, **style):
    return skill(yaml.safe_dump(data, sort_keys=False, **style).rstrip())


LAYOUTS = {
    "json": (SETTINGS, lambda data: json.dumps(data, indent=2)),
    "json on one line": (SETTINGS, json.dumps),
    "json with tabs and CRLF": (SETTINGS, lambda data: json.dumps(data, indent="\t").replace("\n", "\r\n")),
    "yaml": (".claude/skills/a/SKILL.md", frontmatter),
    "yaml with CRLF": (".claude/skills/a/SKILL.md", lambda data: frontmatter(data).replace("\n", "\r\n")),
    "yaml with braces": (
        ".claude/skills/a/SKILL.md",
        lambda data: frontmatter(data, default_flow_style=None),
    ),
}
GIT = command(**{"if": "Bash(git *)"})


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("broken", "repaired"),
    [
        ({"hooks": {"Stop": [command()]}}, on("Stop")),
        ({"hooks": {"PreToolUse": [{"matcher": "Bash", **command()}]}}, on("PreToolUse", matcher="Bash")),
        ({"hooks": {"Stop": {"hooks": command()}}}, on("Stop")),
        ({"hooks": {"Stop": command()}}, on("Stop")),
        ({"hooks": {"Stop": "make check"}}, on("Stop")),
        ({"hooks": {"hooks": on("Stop")}}, on("Stop")),
        (on("Stop") | on("Setup"), on("Stop") | on("Setup")),
        ({"hooks": on("Stop", {"command": "make check"}, matcher=None)}, on("Stop")),
        ({"hooks": on("Stop", command(["make", "a"]))}, on("Stop", command("make", args=["a"]))),
        ({"hooks": on("PreToolUse", matcher="Bash(git *)")}, on("PreToolUse", GIT, matcher="Bash")),
        ({"hooks": on("PreToolUse", **{"if": "Bash(git *)"})}, on("PreToolUse", GIT)),
        (
            {"hooks": on("PreToolUse", command(matcher="Edit, Write"))},
            on("PreToolUse", matcher="Edit, Write"),
        ),
    ],
)
def test_fixes_restructure_any_layout(project, layout, broken, repaired):
    name, dump = LAYOUTS[layout]
    path = str(write(project, {name: dump(broken)}) / name)
    fixes.write(fixes.fix_file(linter_at(project), path, unsafe=True))
    assert faults(project) == []
    assert Workspace(project).file(path).fields["hooks"] == repaired


@pytest.mark.parametrize(
    "hooks",
    [
        on("preToolUse", command(shell="zsh")),
        on("PreToolUse", command(Timeout="soon")),
        on("PreToolUse", command(matcher="*.py")),
        on("PreToolUse", **{"if": "a && b"}),
    ],
)
def test_no_safe_fix_turns_off_what_runs(project, hooks):
    path = str(write(project, as_files({SETTINGS: {"hooks": hooks}})) / SETTINGS)
    assert faults(project)
    assert fixes.fix_file(linter_at(project), path).findings == []


def test_a_yaml_comment_survives_a_move(project):
    text = skill("hooks:", "  Stop:", "    - type: command  # why", "      # more", "      command: make")
    path = str(write(project, {".claude/skills/a/SKILL.md": text}) / ".claude/skills/a/SKILL.md")
    after = fixes.fix_file(linter_at(project), path, unsafe=True).after
    assert (
        "    - hooks:\n        - type: command  # why\n          # more\n          command: make\n" in after
    )


_KEYS = "hooks PreToolUse Stop matcher type command args if timeout url headers permissions deny env blocking"
_WORDS = st.sampled_from(
    ["command", "http", "", " ", "Bash(", "a b", "./a.sh", "'$CLAUDE_PLUGIN_ROOT'", "http://a"]
)
_VALUES = st.recursive(
    _WORDS | st.none() | st.booleans() | st.integers(-1, 2) | st.text('aB(*|\\"$ :,{}\0', max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_KEYS.split()), inner, max_size=3)
    ),
    max_leaves=6,
)
_FIELDS = st.dictionaries(st.sampled_from(_KEYS.split()), _VALUES, max_size=2)


@settings(max_examples=150)
@given(top=_FIELDS, group=_FIELDS, handler=_FIELDS, layout=st.sampled_from(["json", "yaml"]))
def test_any_hooks_are_checked_and_their_fixes_settle(project, top, group, handler, layout):
    name, dump = LAYOUTS[layout]
    path = str(project / name)
    text = dump({"hooks": {"PreToolUse": [{"hooks": [command() | handler]} | group]}} | top)
    for _ in range(2):
        linter = Linter(Workspace(project, {path: text}), Config())
        fixed = fixes.fix_file(linter, path, unsafe=True)
        text = fixed.after
    assert fixed.findings == []


TOOL_CALL = {"type": "mcp_tool", "server": "notes", "tool": "add"}


@pytest.mark.parametrize(
    ("hooks", "found"),
    [
        (on("SessionStart", TOOL_CALL, matcher="startup"), ["hook-invalid-type"]),
        (on("SessionStart", TOOL_CALL, matcher="clear|compact"), []),
        (on("SessionEnd", TOOL_CALL) | on("InstructionsLoaded", TOOL_CALL), []),
        ({"_PreToolUse": on("Stop")["Stop"], "_old": on("Stop")}, []),
    ],
)
def test_events_and_what_runs_on_them(project, hooks, found):
    assert rules_for(project, hooks) == found


@pytest.mark.parametrize(
    ("handler", "rule"),
    [
        (command("$CLAUDE_PROJECT_DIR/guard.sh"), "hook-path-quoting"),
        (command(timeout=5000), "hook-timeout-unit"),
    ],
)
def test_one_habit_is_one_finding_with_one_fix(project, handler, rule):
    assert rules_for(project, on("PreToolUse", handler) | on("PostToolUse", handler, handler)) == [rule]
    assert check_fixes(project, rule) == 1
    assert faults(project) == []


def test_a_path_that_is_only_tried_first_is_no_error(project):
    tried = 'at="$CLAUDE_SKILL_DIR/a.sh"; [ -f "$at" ] || at=$(command -v a.sh); sh "$at"'
    assert rules_for(project, on("Stop", command(tried))) == []


STARTS = command('node "${CLAUDE_PLUGIN_ROOT}/start.js"')


@pytest.mark.parametrize(
    ("rule", "wrong"),
    [
        ("hook-misplaced", on("PreToolUse", STARTS)),
        ("hook-invalid-entry", {"hooks": {"PreToolUse": [STARTS]}}),
        ("hook-invalid-entry", {"hooks": on("PreToolUse", STARTS, matcher={"tools": ["Bash"]})}),
        ("hook-invalid-entry", {"hooks": on("PreToolUse", command(["node", "start.js"]))}),
        ("hook-matcher-dead", {"hooks": on("PreToolUse", STARTS, matcher="tools:Write AND paths:*.ts")}),
        ("hook-relative-script", {"hooks": on("PreToolUse", command("node ./start.js"))}),
        ("hook-unset-variable", {"hooks": on("PreToolUse", command('node "${PLUGIN_ROOT}/start.js"'))}),
        ("hook-path-quoting", {"hooks": on("PreToolUse", command("node ${CLAUDE_PLUGIN_ROOT}/start.js"))}),
        ("hook-bash-only", {"hooks": on("PreToolUse", command(STARTS["command"] + " <<< '{}'"))}),
        ("hook-script-cannot-start", {"hooks": on("PreToolUse", command('"$CLAUDE_PLUGIN_ROOT/start.js"'))}),
        (
            "hook-script-missing",
            {"hooks": on("PreToolUse", command(STARTS["command"] + ' "$CLAUDE_PLUGIN_ROOT/gone.js"'))},
        ),
    ],
)
def test_what_keeps_a_plugins_script_from_starting(project, rule, wrong):
    files = {**PLUGIN, "start.js": "require('child_process').spawnSync('node', process.argv.slice(2));"}
    assert set(rules_in(project, as_files(files | {"hooks/hooks.json": wrong}))) == {rule}
    assert rules_in(project, as_files({"hooks/hooks.json": {"hooks": on("PreToolUse", STARTS)}})) == []
