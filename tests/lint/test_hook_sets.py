"""Mistakes that show only in several hooks or scripts together."""

import pytest

from support.hooks import PLUGIN, SETTINGS, as_files, command, on
from support.linting import faults, markdown

ROOT = "${CLAUDE_PLUGIN_ROOT}"
START = on("SessionStart", command(f'sh "{ROOT}/hooks/start.sh"'))
UNWIRED = {
    "README.md": "`stop.sh` runs the tests, and `prompt.sh` the time.",
    "hooks/hooks.json": {"hooks": START},
    "hooks/start.sh": "make\n",
    "hooks/stop.sh": "# Stop hook\nmake test\n",
}


def rules_in_plugin(project, files):
    return [finding.rule for finding in faults(project / "kit", as_files(PLUGIN | files))]


def test_a_script_for_an_event_without_hooks_is_reported(project):
    assert rules_in_plugin(project, UNWIRED) == ["hook-not-wired"]


@pytest.mark.parametrize(
    "change",
    [
        {"README.md": "It greets you."},
        {"README.md": "`stop.sh` is optional."},
        {"hooks/stop.sh": "# Stop hook (opt-in)\n"},
        {"hooks/stop.sh": "# Git hook\n"},
        {"hooks/start.sh": "register stop\n"},
        {"install.sh": "cp hooks/stop.sh ~/.claude\n"},
        {"hooks/prompt.sh": "# UserPromptSubmit hook\n"},
        {"hooks/hooks.json": {"hooks": START | on("Stop", command())}},
    ],
)
def test_a_script_may_be_unwired_on_purpose(project, change):
    assert rules_in_plugin(project, UNWIRED | change) == []


@pytest.mark.parametrize(
    ("export", "line", "env", "is_found"),
    [
        ("STAGE=test", 'make "$STAGE"', {}, True),
        ("STAGE=test", 'make "$STAGE"', {"STAGE": "test"}, False),
        ("STAGE=test", 'STAGE=${STAGE:-$(cat stage)}; make "$STAGE"', {}, False),
        ("TMUX_PANE=$TMUX_PANE", 'make "$TMUX_PANE"', {}, False),
        ("CLAUDE_PROJECT_DIR=$PWD", 'make "$CLAUDE_PROJECT_DIR"', {}, False),
    ],
)
def test_what_a_hook_exports_is_missed_only_without_another_source(project, export, line, env, is_found):
    hooks = on("SessionStart", command(f'echo "export {export}" >> "$CLAUDE_ENV_FILE"'))
    found = faults(project, as_files({SETTINGS: {"env": env, "hooks": hooks | on("Stop", command(line))}}))
    assert [finding.rule for finding in found] == (["hook-env-file"] if is_found else [])


def test_a_package_is_missed_behind_a_launcher(project):
    files = {
        "hooks/hooks.json": {"hooks": on("Stop", command(f'node "{ROOT}/run.js" "{ROOT}/work.cjs"'))},
        "run.js": "require('child_process').spawnSync(runtime, process.argv.slice(2));",
        "work.cjs": "const zod = require('zod');",
    }
    assert rules_in_plugin(project, files) == ["hook-import-fails"]


@pytest.mark.parametrize(("arguments", "found"), [("", ["hook-message-lost"]), (" watch", [])])
def test_a_lost_reason_may_be_another_subcommands(project, arguments, found):
    files = {
        "hooks/hooks.json": {"hooks": on("Stop", command(f'node "{ROOT}/cli.js"{arguments}'))},
        "cli.js": "if (process.argv[2] === 'add') { console.log('Give a name.'); process.exit(2); }",
    }
    assert rules_in_plugin(project, files) == found


@pytest.mark.parametrize(("first", "found"), [("", []), (" >> $LOG", ["hook-folder-missing"])])
def test_a_folder_may_be_made_at_the_start_unless_it_is_needed_there(project, first, found):
    log = '"$CLAUDE_PROJECT_DIR/logs/all"'
    start = on("SessionStart", command(f'sh "{ROOT}/start.sh"' + first.replace("$LOG", log)))
    hooks = start | on("Stop", command(f"date >> {log}"))
    files = {"hooks/hooks.json": {"hooks": hooks}, "start.sh": "mkdir -p logs\n"}
    assert rules_in_plugin(project, files) == found


@pytest.mark.parametrize("line", [f"make -C {ROOT}", "cat ${CLAUDE_SKILL_DIR}/../../notes.md"])
def test_a_refusal_names_no_folder_of_this_machine(project, line):
    text = markdown("description: Builds it. Use when asked to build.", body=f"State: !`{line}`")
    files = as_files(PLUGIN | {"skills/build/SKILL.md": text, "notes.md": ""})
    [finding] = faults(project / "kit", files)
    assert finding.message.count("${CLAUDE_") == 2 and "pytest" not in finding.message


@pytest.mark.parametrize(("joiner", "found"), [("|", ["hook-folder-missing"]), ("&&", [])])
def test_a_script_may_make_the_folder_for_a_later_command(project, joiner, found):
    line = f'sh "{ROOT}/start.sh" {joiner} cat >> "$CLAUDE_PROJECT_DIR/logs/all"'
    files = {"hooks/hooks.json": {"hooks": on("Stop", command(line))}, "start.sh": "mkdir -p logs\n"}
    assert rules_in_plugin(project, files) == found


@pytest.mark.parametrize(("ending", "loss"), [("", "The hook fails"), (" || true", "That step is skipped")])
def test_a_missing_script_fails_the_hook_unless_that_is_caught(project, ending, loss):
    hooks = on("Stop", command(f'bash "$CLAUDE_PROJECT_DIR/gone.sh"{ending}'))
    [finding] = faults(project, as_files({SETTINGS: {"hooks": hooks}}))
    assert loss in finding.message
