"""What it takes for a warning on a hook, a server or a permission rule, each beside a twin that has none."""

import pytest

from skillhone.claude.disk.files import Files
from support.hooks import PLUGIN, SETTINGS, as_files, command, on
from support.linting import faults, skill

ROOT = "${CLAUDE_PLUGIN_ROOT}"
HOOKS = "hooks/hooks.json"
STASH = {"skills/stash/SKILL.md": skill()}


def in_plugin(event, handler, more=None, **group):
    return {**PLUGIN, HOOKS: {"hooks": on(event, handler, **group)}, **(more or {})}


def in_project(event, *handlers, **group):
    return {SETTINGS: {"hooks": on(event, *handlers, **group)}}


def prompt(text, **more):
    return {"type": "prompt", "prompt": text, **more}


def script(text, more=None, event="SessionStart"):
    return in_plugin(event, command(f'bash "{ROOT}/a.sh"'), {"a.sh": text, **(more or {})})


def rules(**lists):
    return {SETTINGS: {"permissions": lists}}


def approved(rule):
    return {".claude/settings.local.json": {"permissions": {"allow": [rule]}}}


def mcp(**fields):
    return {".mcp.json": {"mcpServers": {"db": fields}}}


def server(*arguments):
    return mcp(command="db-server", args=arguments)


def packaged(setup):
    servers = {"mcpServers": {"db": {"command": "node", "args": [f"{ROOT}/db/main.mjs"]}}}
    page = f"---\ndescription: Gets it ready.\n---\n{setup}\n"
    return {**PLUGIN, ".mcp.json": servers, "db/main.mjs": 'import "zod";\n', "commands/prepare.md": page}


def at_home(other):
    hooks = in_project("Stop", command("~/.claude/a.sh"), command("~/.claude/b.sh"))
    return hooks | {".claude/a.sh": "true\n", ".claude/b.sh": other}


TRACKER = {".mcp.json": {"mcpServers": {"issue-tracker; eu": {"command": "tracker"}}}}
PAGE = {"notes.md": "One.\nTwo.\n"}
READS = f'notes=$(cat "{ROOT}/notes.md")\n'
PRINTS = 'echo "{\\"systemMessage\\": \\"$notes\\"}"\n'
BUILT = f'node "{ROOT}/dist/main.js"\n'
SOURCES = in_project("Stop", command('bash "$CLAUDE_PROJECT_DIR/a.sh"'))

CASES = {
    "a field's name as a variable": (
        "hook-unset-variable",
        in_project("PostToolUse", command('gofmt -w "$file_path"')),
        in_project("PostToolUse", command('gofmt -w "$GOPATH"')),
    ),
    "a variable that no README knows": (
        "hook-unset-variable",
        in_plugin("PostToolUse", command('touch "$CLAUDE_STAMP_FILE"')),
        in_plugin("PostToolUse", command('touch "$CLAUDE_STAMP_FILE"'), {"README.md": "CLAUDE_STAMP_FILE"}),
    ),
    "the plugin's root in a project's script": (
        "hook-unset-variable",
        SOURCES | {"a.sh": f'cd "{ROOT}" && make\n'},
        SOURCES | {"a.sh": f'[ "${{CLAUDE_PLUGIN_ROOT:-}}" ] || exit 0\ncd "{ROOT}" && make\n'},
    ),
    "a run bit that only one copy lacks": (
        "hook-script-cannot-start",
        at_home("#!/bin/sh\n"),
        at_home("true\n"),
    ),
    "a build behind a launcher": (
        "hook-script-missing",
        script(BUILT),
        script(f'if [ -n "$DEV" ]; then {BUILT}fi\n'),
    ),
    "a page pasted into JSON": (
        "hook-output-ignored",
        script(READS + PRINTS, PAGE),
        script(READS + 'notes=$(echo "$notes" | escape)\n' + PRINTS, PAGE),
    ),
    "a filter by its name": (
        "hook-ignored-key",
        in_project("PreToolUse", command(), command_pattern="git commit"),
        in_project("PreToolUse", command(), description="git commit"),
    ),
    "a filter by its value": (
        "hook-ignored-key",
        in_project("PostToolUse", command(only=["**/*.go"])),
        in_project("PostToolUse", command(note="For **/*.go")),
    ),
    "a matcher beside the events": (
        "hook-unknown-event",
        {SETTINGS: {"hooks": {"matcher": "Edit", **on("PostToolUse")}}},
        {SETTINGS: {"hooks": {"note": "Edit", **on("PostToolUse")}}},
    ),
    "a file in place of an event": (
        "hook-unknown-event",
        {SETTINGS: {"hooks": {"include": "more/hooks.json"}}},
        {SETTINGS: {"hooks": {"note": "See more/hooks.json"}}},
    ),
    "a prompt that is to read a file": (
        "hook-prompt-misused",
        in_plugin("Stop", prompt(f"Block unless {ROOT}/rules.md is followed.")),
        in_plugin("Stop", prompt("Block unless $ARGUMENTS shows a test.")),
    ),
    "a prompt that is to run a command": (
        "hook-prompt-misused",
        in_plugin("Stop", prompt("Save the work with /stash."), STASH),
        in_plugin("Stop", prompt("Block until the work is saved with /stash."), STASH),
    ),
    "a prompt that is to use a tool": (
        "hook-prompt-misused",
        in_plugin("Stop", prompt("Use the Read tool on the plan.")),
        in_plugin("Stop", prompt("Did it use the right tool on /health?")),
    ),
    "a prompt that is to approve": (
        "hook-prompt-misused",
        in_project("PermissionRequest", prompt("Is it safe?")),
        in_project("PreToolUse", prompt("Is it safe?")),
    ),
    "a timeout that a plugin does not get": (
        "hook-cut-short",
        in_plugin("SessionEnd", command("git push", timeout=30)),
        in_project("SessionEnd", command("git push", timeout=30)),
    ),
    "a long sleep": (
        "hook-cut-short",
        in_project("SessionEnd", command("sleep 20")),
        in_project("SessionEnd", command("sleep 1")),
    ),
    "slow work in the foreground": (
        "hook-cut-short",
        script("claude -p 'Sum up.' > notes 2>&1\n", event="SessionEnd"),
        script("claude -p 'Sum up.' > notes 2>&1 &\n", event="SessionEnd"),
    ),
    "a rule that is warned of at each start": (
        "permission-dead-rule",
        rules(deny=["Edit(.env)", "Write(.env)"]),
        rules(deny=["Edit(.env)", "edit(.env)"]),
    ),
    "an unknown tool": ("permission-dead-rule", rules(deny=["Browse"]), rules(allow=["Browse"])),
    "a retired tool": ("permission-dead-rule", rules(deny=["TodoRead"]), rules(allow=["TodoRead"])),
    "a dead approval": (
        "permission-dead-rule",
        rules(allow=["Bash(ls *.py:*)"]),
        approved("Bash(ls *.py:*)"),
    ),
    "a slip among approvals": (
        "permission-dead-rule",
        approved("Bash(ls:*, cat:*)"),
        approved("SlashCommand(/plan)"),
    ),
    "a narrow approval": (
        "permission-too-narrow",
        rules(allow=["Read(/home/a/**)"]),
        approved("Read(/home/a/**)"),
    ),
    "a dead rule without a wider one": (
        "permission-dead-rule",
        rules(allow=["Bash(make|just)"]),
        rules(allow=["Bash(make|just)", "Bash"]),
    ),
    "a parameter's name": (
        "permission-dead-rule",
        rules(deny=["Bash(command=rm *)"]),
        rules(deny=["Bash(timeout=5 rm *)"]),
    ),
    "paths with a bare comma": (
        "permission-dead-rule",
        rules(deny=["Read(*.pem,*.key)"]),
        rules(deny=["Read(*.pem,v)"]),
    ),
    "a flag with its value": ("server-command", server("--port 80"), server("--flags", "-o fast")),
    "a flag with its value, after a switch": (
        "server-command",
        mcp(command="docker", args=["run", "-i", "--rm", "--name db", "db"]),
        mcp(command="docker", args=["run", "-i", "--rm", "--name", "db", "db"]),
    ),
    "a container without stdin": (
        "server-command",
        mcp(command="docker", args=["run", "--rm", "db"]),
        mcp(command="docker", args=["run", "-it", "db"]),
    ),
    "a script under `cwd`": (
        "server-command",
        mcp(command="node", args=["main.js"], cwd="db") | {"db/main.js": ""},
        mcp(command="node", args=["db/main.js"], cwd="db") | {"db/main.js": ""},
    ),
    "a command in a value": (
        "server-variable",
        mcp(command="db", env={"KEY": "$(pass db)"}),
        mcp(command="sh", args=["-c", "db $(pass db)"]),
    ),
    "a server's name with two underscores": (
        "server-not-found",
        TRACKER | rules(deny=["mcp__issue_tracker__delete"]),
        TRACKER | rules(deny=["mcp__issue-tracker__eu__delete"]),
    ),
    "a file of variables": (
        "server-ignored-key",
        mcp(command="db", envFile=".env"),
        mcp(command="db", note="a"),
    ),
    "a variable among the settings": (
        "settings-ignored-key",
        {SETTINGS: {"ANTHROPIC_MODEL": "opus"}},
        {SETTINGS: {"NOTE": "opus"}},
    ),
    "a setting among the permissions": (
        "settings-ignored-key",
        rules(enableAllProjectMcpServers=True),
        rules(note=True),
    ),
    "the text of one tool in two": (
        "hook-unknown-field",
        in_project("PreToolUse", command("jq .tool_input.content >> log"), matcher="Edit|Write"),
        in_project(
            "PreToolUse", command("jq '.tool_input | .content // .new_string' >> log"), matcher="Edit|Write"
        ),
    ),
    "packages that no command installs": (
        "server-command",
        packaged("Run `npm install` in the user's project."),
        packaged(f"Run `cd {ROOT}/db && npm install`."),
    ),
}


@pytest.mark.parametrize(("rule", "bad", "good"), CASES.values(), ids=CASES)
def test_a_mistake_is_found_and_its_twin_is_quiet(project, rule, bad, good):
    assert [finding.rule for finding in faults(project / "bad", as_files(bad))] == [rule]
    assert faults(project / "good", as_files(good)) == []


@pytest.mark.parametrize(
    "files",
    [
        mcp(command="docker", args=["run", "-a", "stdin", "-a", "stdout", "db"]),
        mcp(command="docker", args=["run", "${FLAGS:--i}", "db"]),
        mcp(command="docker", args=["run", "-Pi", "db"]),
        mcp(command="docker", args=["run", "-i", "db", "sh", "-c", "db $(cat key)"]),
        mcp(command="docker", args=["run", "-i", "db", "node", "main.js"], cwd="db") | {"db/main.js": ""},
        mcp(command="node", args=["main.js"], cwd="${HOME}/db") | {"db/main.js": ""},
        mcp(command="ssh", args=["host", "db $(cat key)"]),
        mcp(command="bash", args=["-lic", "db $(cat key)"]),
        server("-o", "-c search_path=app"),
    ],
)
def test_a_server_that_may_well_work_is_quiet(project, files):
    assert faults(project, as_files(files)) == []


LONGER = {"env": {"CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS": "30000"}}
RELATIVE = "case $(jq -r .tool_input.file_path) in src/*) make;; esac"


@pytest.mark.parametrize(
    "files",
    [
        {SETTINGS: {"hooks": {"$schema": "./hooks.schema.json", **on("Stop")}}},
        in_project("PostToolUse", command(description="*.py files are formatted")),
        in_project("Stop", prompt("Did Claude use the Bash tool to run the tests?")),
        {SETTINGS: LONGER | {"hooks": on("SessionEnd", command("git push"))}},
        script("case $1 in start) git pull;; end) rm -f lock;; esac\n", event="SessionEnd"),
        script("git push > log 2>&1 &\t# Later.\n", event="SessionEnd"),
        script('set -e\nset +o pipefail\nn=$(grep a b | head -1)\nif [ -n "$n" ]; then make; fi\n'),
        in_project("PreToolUse", command(RELATIVE), matcher="mcp__files__write"),
        script("grep -q 'git commit' || exit 0\nlint() { make lint; }\nlint\n", event="PreToolUse"),
        in_project("PostToolUse", command('date >> "$HOOK_LOG_FILE"')),
        SOURCES | {"a.sh": f'if [ -d "{ROOT}/lib" ]; then make; fi\n'},
        script("git diff --quiet && exit 0\necho 'Commit first.' >&2; exit 2\n", event="Stop"),
    ],
)
def test_a_hook_that_may_well_work_is_quiet(project, files):
    assert faults(project, as_files(files)) == []


IN_SHELL = "path=$(jq -r .tool_input.file_path)\n"
IN_PYTHON = "import json, sys\npath = json.load(sys.stdin)['tool_input']['file_path']\n"


@pytest.mark.parametrize(
    ("text", "is_dead"),
    [
        (IN_SHELL + 'if [[ "$path" == src/* ]]; then make; fi', True),
        (IN_SHELL + 'if [ "$path" = docs/index.md ]; then make; fi', True),
        (IN_SHELL + 'case "$path" in src/*|lib/*) make;; *) ;; esac', True),
        (IN_PYTHON + "if path.startswith('src/'): build()", True),
        (IN_SHELL + 'case "$path" in src/*|*.go) make;; esac', False),
        (IN_SHELL + 'if [[ "$path" =~ src/ ]]; then make; fi', False),
        (IN_SHELL + 'if [[ "$path" == src/* ]] || [[ "$path" == */src/* ]]; then make; fi', False),
        (IN_SHELL + 'if [[ "$path" == src/* ]] || [[ "$path" == "$PWD"/src* ]]; then make; fi', False),
        (IN_SHELL + 'if [[ -n "$path" && -f src/main.go ]]; then make; fi', False),
        (IN_SHELL + 'if [ "$path" -nt build/stamp ]; then make; fi', False),
        (IN_SHELL + "[[ $path != /* ]] || path=${path#$PWD/}\nif [[ $path == src/* ]]; then make; fi", False),
        (IN_PYTHON + "if 'src/' in path: build()", False),
    ],
)
def test_the_inputs_path_is_never_relative(project, text, is_dead):
    program, name = ("python3", "a.py") if text.startswith("import") else ("bash", "a.sh")
    files = in_plugin("PostToolUse", command(f'{program} "{ROOT}/{name}"'), {name: text}, matcher="Edit")
    assert [finding.rule for finding in faults(project, as_files(files))] == [
        "hook-relative-pattern"
    ] * is_dead


@pytest.mark.parametrize("name", ["a\ud800.js", "a\0.js"], ids=["half a character", "NUL"])
def test_a_script_whose_name_no_file_can_have_is_not_read(project, name):
    files = Files()
    assert files.document(str(project / name)).fault.cause == "unreadable"
    assert not files.is_executable(str(project / name))


def test_a_refusal_on_an_event_that_cannot_block_is_shown_at_its_key(project):
    text = "const result = {\n  status: 'blocked',\n  next: ['/kit-status'],\n};\n"
    text += "console.log(JSON.stringify(result));\n"
    files = in_plugin("SessionStart", command(f'node "{ROOT}/a.js"'), {"a.js": text})
    (finding,) = faults(project, as_files(files))
    assert finding.location.line == 2
    assert "SessionStart cannot block" in finding.message


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("import sys\nif len(sys.argv) == 2:\n    open(sys.argv[1])\n", []),
        ("import sys\nopen(sys.argv[1])\n", ["hook-input-empty"]),
    ],
)
def test_a_script_may_count_its_arguments(project, text, rules):
    files = in_plugin("PostToolUse", command(f'python3 "{ROOT}/a.py"'), {"a.py": text}, matcher="Edit")
    assert [finding.rule for finding in faults(project, as_files(files))] == rules


@pytest.mark.parametrize(("inner", "rules"), [("additionalContext", []), ("other", ["hook-output-ignored"])])
def test_context_may_be_spelt_for_another_program_as_well(project, inner, rules):
    specific = f'{{"hookEventName": "SessionStart", "{inner}": "Hi"}}'
    files = script(f"""echo '{{"additional_context": "Hi", "hookSpecificOutput": {specific}}}'\n""")
    assert [finding.rule for finding in faults(project, as_files(files))] == rules


@pytest.mark.parametrize(
    ("more", "rules"),
    [({"expected_output": "A plan"}, []), ({"should_trigger": True}, ["evals-contradiction"])],
)
def test_two_skills_may_share_a_task(project, more, rules):
    files = {}
    for name in ("plan", "build"):
        files[f".claude/skills/{name}/SKILL.md"] = f"---\ndescription: Does the {name}.\n---\nGo.\n"
        files[f".claude/skills/{name}/evals/evals.json"] = {"evals": [{"prompt": "Add a cache", **more}]}
    assert [finding.rule for finding in faults(project, as_files(files))] == rules
