"""One file, spelled in the several ways that Windows allows."""

import json

import pytest

from support import lsp
from support.linting import faults
from support.sandbox import write

SETTINGS = ".claude/settings.json"


def settings_running(command):
    return json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}})


def findings(done):
    return [(finding["path"], finding["rule"]) for finding in json.loads(done.stdout)["findings"]]


def test_a_path_may_be_typed_in_any_case(project, skillhone):
    write(project, {SETTINGS: "{", "docs/notes.txt": ""})
    expected = findings(skillhone("check", "--format", "json", SETTINGS))
    assert [path for path, _ in expected] == [SETTINGS]
    for typed in (r".Claude\Settings.json", str(project / SETTINGS).swapcase(), ".CLAUDE"):
        assert findings(skillhone("check", "--format", "json", typed)) == expected, typed
    done = skillhone("check", "--format", "json", project / SETTINGS, cwd=str(project).swapcase())
    assert findings(done) == expected


async def test_the_editor_knows_the_personal_folder(home):
    """A URI has its drive letter in lower case. Personal hooks run in projects that are not at hand."""
    write(home, {SETTINGS: settings_running('"$CLAUDE_PROJECT_DIR"/check.sh')})
    async with lsp.start(home, home) as editor:
        editor.type(SETTINGS)
        await editor.expect(SETTINGS, [])
        editor.type(SETTINGS, settings_running("~/.claude/check.sh"))
        await editor.until(lambda: len(editor.problems(SETTINGS)), 1)


def test_a_script_named_in_another_case_is_found_as_on_linux(project):
    command = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/Guard.sh'
    [finding] = faults(
        project, {SETTINGS: settings_running(command), ".claude/hooks/guard.sh": "#!/bin/sh\n"}
    )
    assert "Did you mean `.claude/hooks/guard.sh`?" in finding.message


@pytest.mark.parametrize(
    "command",
    [
        "powershell.exe -File gone.ps1",
        'powershell.exe -NoProfile -ExecutionPolicy Bypass -File "$CLAUDE_PROJECT_DIR/gone.ps1"',
    ],
)
def test_a_missing_powershell_script(command, project):
    assert "hook-script-missing" in [
        found.rule for found in faults(project, {SETTINGS: settings_running(command)})
    ]


@pytest.mark.parametrize(
    ("rule", "path"),
    [
        ("Read(./secrets/**)", r"Secrets\key.txt"),
        ("Read(/secrets/**)", r"{project}\secrets\key.txt"),
        ("Read(~/.ssh/**)", r"{home}\.ssh\id"),
        ("Read(//c/vault/**)", r"C:\vault\key.txt"),
        ("Read(//**/.env)", r"D:\app\.env"),
    ],
)
def test_a_path_rule_denies_in_any_case(rule, path, project, home, skillhone):
    write(project, {SETTINGS: json.dumps({"permissions": {"deny": [rule]}})})
    call = json.dumps({"file_path": path.format(project=project, home=home).swapcase()})
    assert (
        json.loads(skillhone("try", "Read", "--input", call, "--format", "json").stdout)["decision"] == "deny"
    )
