"""A finding in a hook's script stands there, and is still the hook's to hide."""

import json

import pytest

from support.git import commit, git
from support.hooks import SETTINGS, as_files, command, on
from support.linting import skill
from support.sandbox import write

HOOKS = on("PreToolUse", command('sh "$CLAUDE_PROJECT_DIR/guard.sh"'))
WRONG = """echo '{"decision": "deny"}'\n"""
FOUND = [("guard.sh", "hook-output-ignored")]
# As 0.1.0 wrote it, when the finding stood on the hook.
OLD_BASELINE = {
    "version": 1,
    "files": {
        ".claude/settings.json": {
            "identity": "0287bcda",
            "sample": "15d54739 4a89f5eb 5333a6a9 9679f85f ad17d897 b1a47517 c7d8c2c4 fcb6e20c",
            "findings": ["hook-output-ignored 8dad3053"],
        }
    },
}


@pytest.fixture
def check(skillhone, project):
    commit(project, as_files({SETTINGS: {"hooks": HOOKS}, "guard.sh": WRONG}))

    def run(*arguments, files=None):
        write(project, as_files(files or {}))
        git(project, "add", "--all")
        findings = json.loads(skillhone("check", "--format", "json", *arguments, cwd=project).stdout)[
            "findings"
        ]
        return [(found["path"], found["rule"]) for found in findings if found["severity"] != "info"]

    return run


@pytest.mark.parametrize("paths", [(), ("guard.sh",), (SETTINGS,), (SETTINGS, "guard.sh")])
def test_it_is_found_once_from_the_hook_or_the_script(check, paths):
    assert check(*paths) == FOUND


def test_a_commit_answers_for_it_when_the_script_is_staged(check):
    assert check("--staged", files={"notes.txt": "a"}) == []
    assert check("--staged", files={"guard.sh": WRONG + "exit 0\n"}) == FOUND


def test_a_commit_answers_for_a_script_behind_a_launcher(check, project):
    commit(project, {"guard.sh": 'sh "$(dirname "$0")/inner.sh"\n', "inner.sh": "true\n"})
    assert check("--staged", files={"inner.sh": WRONG}) == [("inner.sh", "hook-output-ignored")]


@pytest.mark.parametrize("path", [SETTINGS, "guard.sh"])
def test_an_override_for_either_file_hides_it(check, path):
    config = f'[[overrides]]\npaths = ["{path}"]\nseverity = {{ hook-output-ignored = "off" }}\n'
    assert check(files={"skillhone.toml": config}) == []


def test_a_baseline_from_the_first_release_hides_it(check):
    assert check(files={"skillhone-baseline.json": OLD_BASELINE}) == []
    assert check("--no-baseline") == FOUND


def test_a_new_baseline_hides_it_and_no_other(check, skillhone, project):
    skillhone("check", "--write-baseline", cwd=project)
    assert check() == check("guard.sh") == []
    assert check(files={"guard.sh": WRONG + "jq .toolName\n"}) == [("guard.sh", "hook-unknown-field")]


def test_a_comment_on_a_skills_hook_hides_it(check):
    line = f"hooks: {json.dumps(HOOKS)}"
    files = {SETTINGS: {}, ".claude/skills/a/SKILL.md": skill(line)}
    assert check(files=files) == FOUND
    files[".claude/skills/a/SKILL.md"] = skill(f"{line}  # skillhone: ignore[hook-output-ignored]")
    assert check(files=files) == []
