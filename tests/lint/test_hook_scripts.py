"""Mistakes in what a hook's script prints, reads and starts."""

import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhone.claude.setup.hook_output import interpret
from skillhone.syntax.flow.from_code import follow_code
from skillhone.syntax.flow.from_shell import follow_shell
from support.hooks import PLUGIN, SETTINGS, as_files, command, on, specific
from support.linting import faults

PYTHON, BASH = "check.py", "check.sh"
INTERPRETERS = {"py": "python3", "js": "node", "mjs": "node", "ts": "bun", "sh": "bash"}
DENY = json.dumps(specific("PreToolUse", permissionDecision="deny"))


def findings_for(root, event, name, text, more=None):
    """With the script in a plugin, as the one hook on this event."""
    line = f'{INTERPRETERS[name.rpartition(".")[2]]} "${{CLAUDE_PLUGIN_ROOT}}/{name}"'
    group = {"matcher": "Bash"} if "Tool" in event else {}
    files = {**PLUGIN, "hooks/hooks.json": {"hooks": on(event, command(line), **group)}, name: text}
    return faults(root / "kit", as_files(files | (more or {})))


def read_cases():
    for case in Path(__file__).with_name("hook_script_cases.txt").read_text("utf-8").split("\n== ")[1:]:
        heading, _, text = case.partition("\n")
        yield pytest.param(*heading.split(), text, id=heading)


MISTAKES = [case for case in read_cases() if case.values[0] != "none"]
WORKING = [case for case in read_cases() if case.values[0] == "none"]
SHARED = {"shared.sh": "true\n", "shared.py": "\n", "shared.js": "\n", "../shared.sh": "true\n"}


def version(text, side):
    first, *others = text.replace("☞", "").split("«")
    choices = (other.split("»") for other in others)
    return (first + "".join(choice.split("|")[side] + rest for choice, rest in choices)).replace("¦", "|")


@pytest.mark.parametrize(("rule", "event", "name", "text"), MISTAKES)
def test_a_mistake_is_found_on_its_line_and_its_twin_is_quiet(project, rule, event, name, text):
    line = text.partition("☞" if "☞" in text else "«")[0].count("\n") + 1
    found = findings_for(project, event, name, version(text, 0), SHARED)
    assert [(one.rule, one.path, one.location.line) for one in found] == [
        (rule, str(project / "kit" / name), line)
    ]
    assert findings_for(project, event, name, version(text, 1)) == []


@pytest.mark.parametrize(("rule", "event", "name", "text"), WORKING)
def test_a_working_guard_is_left_alone(project, rule, event, name, text):
    assert findings_for(project, event, name, text) == []


WRONG = 'echo \'{"decision": "deny"}\'\n'


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("bash -c 'top=$(git rev-parse --show-toplevel) && exec sh \"$top/guard.sh\"'", "guard.sh"),
        ('sh "$CLAUDE_PROJECT_DIR/launch.sh" guard', "guard.sh"),
        ('node "$CLAUDE_PROJECT_DIR/launch.js" "$CLAUDE_PROJECT_DIR/guard.sh"', "guard.sh"),
        ('uv run --with rich "$CLAUDE_PROJECT_DIR/guard.py"', "guard.py"),
        ('cd "$CLAUDE_PROJECT_DIR" && npx tsx guard.ts', "guard.ts"),
        ("sh ~/.claude/guard.sh", ".claude/guard.sh"),
        ('sh "$HOME/code/app/.claude/guard.sh"', ".claude/guard.sh"),
        ('node "$CLAUDE_PROJECT_DIR/launch.js" strict "$CLAUDE_PROJECT_DIR/guard.sh"', "guard.sh"),
        ('node -e "spawn(process.argv[1])" "$CLAUDE_PROJECT_DIR/guard.sh"', "guard.sh"),
        ('uv run --directory "$CLAUDE_PROJECT_DIR" python "$CLAUDE_PROJECT_DIR/guard.py"', "guard.py"),
        ('at="${CLAUDE_PROJECT_DIR%/}"; [ -f "$at/guard.sh" ] || at=/opt; sh "$at/guard.sh"', "guard.sh"),
        ('for at in "$TOOLS" "$CLAUDE_PROJECT_DIR"; do sh "$at/guard.sh"; done', "guard.sh"),
    ],
)
def test_a_launcher_is_followed_to_the_script_that_runs(project, line, name):
    files = {
        SETTINGS: {"hooks": on("PreToolUse", command(line))},
        "launch.sh": 'name=$1; shift\nexec sh "${0%/*}/$name.sh" "$@"\n',
        "launch.js": "require('child_process').spawnSync('sh', [process.argv[2]], {stdio: 'inherit'});",
        **dict.fromkeys(("guard.sh", ".claude/guard.sh"), WRONG),
        "guard.py": 'print(\'{"decision": "deny"}\')',
        "guard.ts": 'console.log(\'{"decision": "deny"}\')',
    }
    [finding] = faults(project, as_files(files))
    assert (finding.rule, finding.path) == ("hook-output-ignored", str(project / name))


def test_a_function_from_a_sourced_file_is_followed_where_it_is_called(project):
    text = '. "$(dirname "$0")/lib.sh"\n\nrefuse\n'
    [finding] = findings_for(project, "PreToolUse", BASH, text, {"lib.sh": f"refuse() {{ {WRONG}}}"})
    assert (finding.path, finding.location.line) == (str(project / "kit" / BASH), 3)


JS_HELPER = "function refuse() { console.log(JSON.stringify({decision: 'deny'})); }\n"
PY_HELPER = "import json, sys\ndef refuse():\n    json.dump({'decision': 'deny'}, sys.stdout)\n"


@pytest.mark.parametrize(
    ("name", "text", "helper"),
    [
        ("check.js", "const {refuse} = require('./lib/io');\nrefuse();", {"lib/io.js": JS_HELPER}),
        ("check.js", "const io = require('./io.cjs');\nio.refuse();", {"io.cjs": JS_HELPER}),
        ("check.mjs", "import {refuse as no} from './io.mjs';\nno();", {"io.mjs": "export " + JS_HELPER}),
        ("check.ts", "import * as io from './io.js';\nio.refuse();", {"io.ts": "export " + JS_HELPER}),
        (PYTHON, "from answers import refuse\nrefuse()", {"answers.py": PY_HELPER}),
        (PYTHON, "from lib import answers\nanswers.refuse()", {"lib/answers.py": PY_HELPER}),
        (PYTHON, "import answers as say\nsay.refuse()", {"lib/answers.py": PY_HELPER}),
    ],
)
def test_a_function_from_an_imported_module_is_followed_where_it_is_called(project, name, text, helper):
    [finding] = findings_for(project, "PreToolUse", name, text, helper)
    assert (finding.rule, finding.path) == ("hook-output-ignored", str(project / "kit" / name))
    assert finding.location.line == 2


def test_a_module_that_cannot_be_parsed_is_reported_on_its_own_line(project):
    helper = {"answers.py": PY_HELPER + "if True\n"}
    [finding] = findings_for(project, "PreToolUse", PYTHON, "from answers import refuse\nrefuse()", helper)
    assert (finding.rule, finding.path) == ("hook-script-syntax", str(project / "kit" / "answers.py"))


@pytest.mark.parametrize(("call", "found"), [("given", ["hook-unset-variable"]), ("true", [])])
def test_a_variable_in_a_library_counts_only_if_the_hook_gets_there(project, call, found):
    library = {"lib.sh": 'given() { make "$CLAUDE_TOOL_INPUT"; }'}
    findings = findings_for(project, "PreToolUse", BASH, f'. "${{0%/*}}/lib.sh"\n{call}', library)
    assert [finding.rule for finding in findings] == found


@pytest.mark.parametrize("start", ["PLUGIN_ROOT", "plugins/kit", ".claude"])
def test_a_relative_path_that_ends_in_a_file_of_the_plugin_is_meant_for_it(project, start):
    hooks = {"hooks": on("Stop", command(f"sh {start}/hooks/check.sh"))}
    [finding] = faults(project, as_files({**PLUGIN, "hooks/hooks.json": hooks, "hooks/check.sh": "make"}))
    assert (finding.rule, finding.severity, finding.fix.safe) == ("hook-relative-script", "warning", False)


ROOT = "${CLAUDE_PLUGIN_ROOT}"
SCRIPT = {"hooks/check.sh": "make"}


@pytest.mark.parametrize(
    ("line", "files", "found"),
    [
        ("sh ~/.claude/plugins/kit/hooks/check.sh", SCRIPT, "hook-relative-script"),
        ("sh ~/.claude/plugins/marketplaces/acme/hooks/check.sh", SCRIPT, None),
        ('sh "$CLAUDE_PROJECT_DIR/.claude/hooks/check.sh"', SCRIPT, "hook-relative-script"),
        (f'sh "{ROOT}/hooks/a.sh"', SCRIPT | {"hooks/a.sh": ". ./check.sh"}, "hook-relative-script"),
        (f'sh "{ROOT}/hooks/a.sh"', SCRIPT | {"hooks/a.sh": 'cd "${0%/*}"; . ./check.sh'}, None),
        (f'node "{ROOT}/dist/a.js"', {}, "hook-script-missing"),
        (f'node "{ROOT}/dist/a.js"', {"scripts/setup.sh": "npm install"}, None),
        (f'sh "{ROOT}/a.py"', {"a.py": "import os"}, "hook-script-cannot-start"),
        (f'node "{ROOT}/a.cjs"', {"a.cjs": "import fs from 'fs';"}, "hook-import-fails"),
        (f'python3 "{ROOT}/a.py"', {"a.py": "import lib.io", "lib/__init__.py": ""}, "hook-import-fails"),
        (f'python3 "{ROOT}/a.py"', {"a.py": "import yaml", "requirements.txt": "pyyaml"}, None),
        (f'node "{ROOT}/dist/a.js"', {"package.json": '{"files": ["dist"]}'}, None),
        (f'"{ROOT}/node_modules/.bin/tsc"', {}, None),
        (f'for at in "{ROOT}/a" /opt; do [ -d "$at" ] && break; done; sh "$at/run.sh"', {}, None),
        ('c=$(jq -r .tool_input.command); [ -n "$c" ] && audit "$c"', {}, None),
        (f'"$HOME/venv/bin/python" "{ROOT}/a.py"', {"a.py": "import yaml"}, None),
        (f'uv run python "{ROOT}/a.py"', {"a.py": "import yaml"}, None),
        (f'uv run "{ROOT}/a.py"', {"a.py": "import yaml"}, None),
        (f'sh "{ROOT}/a.sh" "$FILE_PATH"', {"a.sh": "FILE_PATH=$1; make"}, "hook-unset-variable"),
        (f'sh "{ROOT}/a.sh"', {"a.sh": 'make "$FILE_PATH"'}, "hook-unset-variable"),
        (f'FILE_PATH=. sh "{ROOT}/a.sh"', {"a.sh": 'make "$FILE_PATH"'}, None),
        (
            f'sh "{ROOT}/a.sh" 2>> "${{CLAUDE_PROJECT_DIR:-.}}/logs/e"',
            {"a.sh": "mkdir logs"},
            "hook-folder-missing",
        ),
        ("date >> .claude/calls.log", {}, None),
        ("cat plan.md | head -30", {}, "hook-message-lost"),
    ],
)
def test_a_plugins_hook_has_only_what_is_installed_with_it(project, line, files, found):
    hooks = {"hooks/hooks.json": {"hooks": on("PreToolUse", command(line))}}
    findings = faults(project, as_files(PLUGIN | hooks | files))
    assert [finding.rule for finding in findings] == ([found] if found else [])


def test_a_path_that_no_file_can_have_is_passed_over(project):
    hooks = on("Stop", command('sh "$CLAUDE_PROJECT_DIR/a\ud83d/check.sh"'))
    assert faults(project, {SETTINGS: json.dumps({"hooks": hooks})}) == []


def test_a_plugin_cannot_import_itself_by_its_name(project):
    name = json.loads(as_files(PLUGIN)[".claude-plugin/plugin.json"])["name"]
    text = f"import sys\nsys.path.insert(0, '..')\nfrom {name}.core import rules\n"
    line = command('python3 "$CLAUDE_PLUGIN_ROOT/check.py"')
    files = {**PLUGIN, "hooks/hooks.json": {"hooks": on("Stop", line)}, PYTHON: text, "core/rules.py": ""}
    assert [finding.rule for finding in faults(project / "other", as_files(files))] == ["hook-import-fails"]


@pytest.mark.parametrize(
    ("line", "events", "found"),
    [
        ("track event", ["WorktreeCreate", "Stop", "SessionStart"], 1),
        ("track event", ["WorktreeCreate"], 0),
        ('at=$(mktemp -d); git worktree add "$at" >&2; echo "$at"', ["WorktreeCreate"], 0),
    ],
)
def test_a_logger_cannot_create_a_worktree(project, line, events, found):
    hooks = {event: on(event, command(line))[event] for event in events}
    assert len(faults(project, as_files({SETTINGS: {"hooks": hooks}}))) == found


def test_a_script_that_several_hooks_run_is_reported_once(project):
    hooks = on("PreToolUse", command('sh "$CLAUDE_PROJECT_DIR/guard.sh"'))
    files = {SETTINGS: {"hooks": hooks}, ".claude/settings.local.json": {"hooks": hooks}}
    [finding] = faults(project, as_files(files | {"guard.sh": WRONG}))
    assert [place.path for place, _ in finding.related] == [str(project / name) for name in files]


@pytest.mark.parametrize("saved", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")])
def test_a_script_is_read_however_it_was_saved(project, saved):
    text = "# é😀\nimport json\nprint(json.dumps({'additionalContext': 'a'}))\n"
    [finding] = findings_for(project, "SessionStart", PYTHON, saved(text))
    assert (finding.location.line, finding.location.column) == (3, 20)


_LINES = st.sampled_from(
    [
        *(f"echo '{DENY}'", "echo note", "echo note >&2", "printf '%s\\n' \"$x\"", "x=$(echo '{}')"),
        *("say() { echo \"$1\"; }; say '{}'", "{ echo a; } >&2", "(echo b; exit 1)", "exit 2", "x=text"),
        *('[ "$x" = text ] && exit 0', "echo c | cat", "case $x in t*) echo d;; esac"),
    ]
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(_LINES, max_size=5))
def test_what_is_said_to_be_certain_is_what_bash_does(lines):
    text = "\n".join(['x=""', *lines, "exit 0"])
    flow, _ = follow_shell(text, "bash", {}, ["script"], lambda path: "")
    path = next(iter(flow.paths))
    said = "".join(step.value for step in path.prints if step.kind == "stdout")
    done = subprocess.run(["bash", "-c", text], capture_output=True, text=True)
    assert (path.status, said.split()) == (done.returncode, done.stdout.split())


_PIECES = [
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    '"',
    "'",
    "`",
    "$",
    "${",
    ".",
    ",",
    ";",
    ":",
    "=",
    "=>",
    "\\",
    "\n",
    "f",
    "x",
    "1",
    "if",
    "def",
    "return",
    "print(",
    "jq",
    "echo",
    "cat",
    "<<",
    "case",
    "in",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*_PIECES, " "])), st.sampled_from(["python", "javascript", "typescript"]))
def test_any_text_is_followed_with_spans_inside_it(pieces, language):
    text = "".join(pieces)
    shell, _ = follow_shell(text, "bash", {}, ["script"], lambda path: "")
    for step in (*shell.steps, *follow_code(text, language, 0).steps):
        assert all(0 <= span.start <= span.end <= len(text) for span in step.spans)
    assert interpret("PreToolUse", 2, text).decision == "deny"


@pytest.mark.parametrize("language", ["bash", "python"])
def test_a_script_that_doubles_its_work_on_each_line_is_cut_short(language):
    if language == "bash":
        text = (
            "f0() { a=$a$a; }\na=1x\n" + "".join(f"f{n + 1}() {{ f{n}; f{n}; }}\n" for n in range(40)) + "f40"
        )
        flow, _ = follow_shell(text, language, {}, ["script"], lambda path: "")
    else:
        text = (
            "a = {}\ndef f0(): a['b'] = 1\n"
            + "".join(f"def f{n + 1}(): f{n}(); f{n}()\n" for n in range(40))
            + "f40()"
        )
        flow = follow_code(text, language, 0)
    assert not flow.is_complete


def test_a_function_that_prints_nothing_is_followed_once():
    text = "def f0(): log()\n" + "".join(f"def f{n + 1}(): f{n}(); f{n}()\n" for n in range(40)) + "f40()"
    assert follow_code(text, "python", 0).is_complete


@pytest.mark.parametrize(
    "text",
    [
        "def end(how):\n  if how == 'no': exit(2)\nend('yes')\nend('no')",
        "refuses = False\ndef end():\n  if refuses: exit(2)\nend()\nrefuses = True\nend()",
        "end = 0\ndef note(new):\n  global end\n  end = new\nnote(2)\nend = 0\nnote(2)\nexit(end)",
        "def same(text): return text\nsame('')\nif same('no'): exit(2)",
    ],
)
def test_a_call_is_followed_again_where_it_may_go_otherwise(text):
    assert [step.value for step in follow_code(text, "python", 0).of_kind("exit")] == [2]


@pytest.mark.parametrize(
    ("text", "found"), [('exec sh "$at"', ["hook-cannot-block"]), ('sh "$at" || log', [])]
)
def test_a_status_counts_only_where_the_launcher_passes_it_on(project, text, found):
    inner = {"inner.sh": "make || { echo Blocked. >&2; exit 2; }"}
    findings = findings_for(project, "SessionStart", BASH, f'at="${{0%/*}}/inner.sh"\n{text}', inner)
    assert [finding.rule for finding in findings] == found


@pytest.mark.parametrize(("text", "found"), [(f"echo '{DENY}'", 1), ("log \"decision: 'deny', exit 2\"", 0)])
def test_a_hook_in_the_background_is_a_guard_only_if_it_refuses(project, text, found):
    hooks = on("PreToolUse", command(text, **{"async": True}))
    assert len(faults(project, as_files({SETTINGS: {"hooks": hooks}}))) == found
