"""`skillhone test`, and what `check` says of its files."""

import json
from xml.etree import ElementTree

import pytest

from proof import generated_calls
from support import guarded
from support.guarded import CASES, GUARD
from support.hooks import PLUGIN, SETTINGS, command, on
from support.linting import linter_at
from support.sandbox import write


def about_cases(project):
    found = linter_at(project).check()
    return [(one.rule, one.location.line) for one in found if one.rule.startswith("cases-")]


def test_a_case_fails_on_its_line_in_each_format(project, skillhone):
    write(project, guarded.FILES)
    done = skillhone("test")
    assert done.returncode == 1
    assert done.stdout.startswith(f"{CASES}:4: fail Bash(git reset --hard)\n  Expected deny, got allow.")
    assert "Claude should be told `Stash it`, and is told nothing." in done.stdout
    report = json.loads(skillhone("test", "--format", "json").stdout)
    rows = [[case[key] for key in ("path", "line", "expected", "got", "outcome")] for case in report["cases"]]
    assert rows == [[CASES, 2, "deny", "deny", "pass"], [CASES, 4, "deny", "allow", "fail"]]
    assert report["summary"] == {"cases": 2, "passed": 1, "failed": 1}
    assert skillhone("test", "--format", "github").stdout.startswith(f"::error file={CASES},line=4,")
    table = skillhone("test", "--format", "markdown").stdout
    assert f"| Bash(git reset --hard) | {CASES}:4 | Expected deny, got allow." in table
    skillhone("test", "--format", "junit", "-o", "cases.xml")
    suite = ElementTree.parse(project / "cases.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")

    write(project, {GUARD: guarded.MENDED})
    assert skillhone("test", CASES).returncode == 0


def test_each_plugin_is_tested_by_itself(project, skillhone):
    for name, status in (("strict", 2), ("easy", 0)):
        hooks = {"hooks": on("PreToolUse", command(f"exit {status}"))}
        cases = f"cases:\n  - {{call: Bash(ls), expect: {'deny' if status else 'allow'}}}\n"
        files = {"hooks/hooks.json": json.dumps(hooks), "skillhone-tests.yaml": cases}
        write(project / "plugins" / name, PLUGIN | files)
    assert skillhone("test").stdout == "2 cases: 2 passed, 0 failed.\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cases: [", "cannot be read"),
        ("cases: []", "holds no case"),
        ("- call: Bash(ls)", "must be an object"),
        ("cases: [{call: Bash(ls), expects: deny}]", "Did you mean `expect`?"),
        ("cases: [{call: Bash(ls)}]", "could never fail"),
        ("cases: [{expect: deny}]", "needs a `call` or an `event`"),
        ("cases: [{call: git push, expect: deny}]", "is not a call"),
        ("cases: [{call: Bash(ls), agent: gone, expect: deny}]", "no agent here is named"),
    ],
)
def test_a_faulty_file_runs_nothing(project, skillhone, text, message):
    write(project, guarded.FILES | {CASES: text})
    done = skillhone("test")
    assert done.returncode == 2 and message in done.stderr
    assert not (project / "ran").exists()


def test_no_file_is_no_pass(skillhone):
    assert skillhone("test").returncode == 2


def test_a_draft_passes_leaves_no_gap_and_is_never_overwritten(project, skillhone):
    deny = [
        "Bash(rm -rf *)",
        "Bash(git * main)",
        "Bash(npm publish:*)",
        'Bash(echo "a: #b")',
        "Read(**/.env.*)",
    ]
    deny += [
        "Edit(/dist/)",
        "Read(~/.ssh/**)",
        "WebFetch(domain:*.a.test)",
        "mcp__db",
        "WebSearch",
        "Task(Plan)",
    ]
    deny += ["Bash(run_in_background:true)", "Bash(rm *)"]
    hooks = on(
        "PreToolUse", command("exit 2", **{"if": "Write(*.lock)"}), command("true"), matcher="Edit|Write"
    )
    write(project, {SETTINGS: json.dumps({"permissions": {"deny": deny}, "hooks": hooks})})
    assert "Wrote 15 cases" in skillhone("test", "--init").stdout
    assert skillhone("test").stdout == "15 cases: 15 passed, 0 failed.\n"
    assert about_cases(project) == []
    assert "exists already" in skillhone("test", "--init").stderr


@pytest.mark.parametrize("seed", range(5))
def test_a_draft_for_any_rules_can_run(project, skillhone, seed):
    write(project, generated_calls.project(seed)[0])
    assert skillhone("test", "--init").returncode == 0
    assert [rule for rule, _ in about_cases(project) if rule != "cases-missing"] == []


def test_what_no_case_exercises_is_a_gap(project):
    write(project, guarded.FILES)
    assert about_cases(project) == []
    write(project, {CASES: "cases:\n  - {call: Read(README.md), expect: allow}\n"})
    assert about_cases(project) == [("cases-missing", 7), ("cases-missing", 15)]
    (project / CASES).unlink()
    assert about_cases(project) == []
