import json
import shutil
import subprocess
import sys

import pytest

from skillhone.base import processes
from skillhone.cli.check import parallel
from skillhone.cli.check.formats import CheckReport
from skillhone.lint import registry
from skillhone.lint.linter import RuleCrash
from skillhone.lint.registry import all_rules
from support import sandbox
from support.fixes import linter_at
from support.linting import markdown, skill
from support.sandbox import REPOSITORY, write

SKILL = ".claude/skills/triage/SKILL.md"
CUT = markdown("description: é😀 in #ops. Use when a job fails.")


def test_text_underlines_the_fault(skillhone, project):
    write(project, {SKILL: CUT, "node_modules/x/SKILL.md": CUT})
    done = skillhone("check")
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        f"{SKILL}:2:20: error[value-cut] `#` starts a YAML comment, so the model never sees "
        "`#ops. Use when a job fails.`. Quote the `description`.",
        "    2 | description: é😀 in #ops. Use when a job fails.",
        "      |                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^",
        "      = fix: Quote the value",
        "",
        "Checked 1 skill. Skipped: 1 node_modules.",
        "1 error, 1 info (--info lists them).",
        "--fix repairs 1.",
    ]


def test_json_counts_characters_from_one_whatever_the_encoding_marks(skillhone, project):
    write(project, {SKILL: "\ufeff" + CUT.replace("\n", "\r\n")})
    report = json.loads(skillhone("check", "--format", "json", cwd=project / ".claude").stdout)
    [finding] = [each for each in report["findings"] if each["severity"] == "error"]
    place = [finding[key] for key in ("path", "line", "column", "end_line", "end_column", "fixable")]
    assert place == ["skills/triage/SKILL.md", 2, 20, 2, 47, True]
    assert [report["summary"][key] for key in ("files", "errors", "warnings", "infos")] == [1, 1, 0, 1]


def test_exit_codes(skillhone, project):
    write(project, {"skills/triage/SKILL.md": skill("fork: true")})
    statuses = [
        skillhone("check", *more).returncode for more in ([], ["--strict"], ["nowhere"], ["--nonsense"])
    ]
    assert statuses == [0, 1, 2, 2]


def test_a_file_cannot_send_escapes_to_the_terminal(skillhone, project):
    write(project, {".claude/skills/a\x1b[2J/SKILL.md": markdown("description: x #\x1b]0;title\x07")})
    output = skillhone("check").stdout
    assert "value-cut" in output
    assert "\x1b" not in output


def test_the_examples(skillhone, project):
    assert skillhone("check", "--strict", REPOSITORY / "examples/marketplace").returncode == 0
    report = json.loads(skillhone("check", "--format", "json", REPOSITORY / "examples/faulty").stdout)
    assert (report["summary"]["errors"], report["summary"]["warnings"]) == (7, 1)


def test_the_diff_is_a_patch_that_does_what_fix_does(skillhone, project, tmp_path):
    shutil.copytree(REPOSITORY / "examples/faulty", project, dirs_exist_ok=True)
    patched = shutil.copytree(project, tmp_path / "patched")
    diff = skillhone("check", "--diff", "--unsafe-fixes")
    assert diff.returncode == 1
    subprocess.run(["git", "apply"], input=diff.stdout.encode(), cwd=patched, check=True)
    assert "Fixed 7 findings" in skillhone("check", "--fix", "--unsafe-fixes").stdout
    assert subprocess.run(["diff", "-r", project, patched]).returncode == 0
    assert skillhone("check", "--diff", "--unsafe-fixes").returncode == 0


def test_a_closed_pipe_is_no_error(project, home):
    write(project, {f".claude/skills/s{n}/SKILL.md": CUT for n in range(400)})
    done = sandbox.run("sh", "-c", "skillhone check | head -1", cwd=project, env=sandbox.clean_env(home))
    assert (done.stdout.count("\n"), done.stderr) == (1, "")


def test_other_scripts_in_a_c_locale(skillhone, project):
    write(project, {"my skills/日本語/SKILL.md": CUT})
    done = skillhone("check", "my skills", env={"LANG": "C", "LC_ALL": "C"})
    assert "my skills/日本語/SKILL.md:2:20" in done.stdout


def test_check_imports_nothing_heavy(project, home):
    write(project, {SKILL: skill()})
    script = "import sys; from skillhone.cli import main; main.run(['check']); print(*sys.modules)"
    modules = sandbox.run(
        sys.executable, "-c", script, cwd=project, env=sandbox.clean_env(home)
    ).stdout.split()
    assert "skillhone.lint.linter" in modules
    heavy = {
        "pygls",
        "numpy",
        "rich",
        "msgspec",
        "pathspec",
        "regress",
        "dataclasses",
        "subprocess",
        "tomllib",
        "urllib",
    }
    assert heavy.isdisjoint(modules)
    unneeded = (
        "skillhone.syntax.shell",
        "skillhone.syntax.flow",
        "skillhone.claude.setup.decisions",
        "urllib",
    )
    assert not [module for module in modules if module.startswith(unneeded)]
    assert "skillhone.lint.rules.plugins" not in modules


def test_no_rule_waits_for_less_than_it_checks():
    for rule in all_rules().values():
        waits_for = set(registry._modules()[rule.check.__module__.removeprefix("skillhone.lint.rules.")])
        if waits_for:
            assert waits_for >= set(rule.on) or (rule.keys and waits_for >= rule.keys), rule.name


@pytest.mark.parametrize("can_fork", [True, False])
def test_several_processes_find_what_one_does(project, monkeypatch, can_fork):
    monkeypatch.setattr(processes, "CAN_FORK", can_fork)
    folders = [f"{group}/s{number}" for group in (".claude/skills", "a", "b") for number in range(100)]
    write(project, {f"{folder}/SKILL.md": CUT for folder in folders})
    monkeypatch.setattr(processes, "cores", lambda: 2)
    monkeypatch.setattr(parallel, "_PATHS_WORTH_A_PROCESS", 100)
    linter = linter_at(project)
    assert (
        parallel.check_paths(linter, linter.workspace.candidates([str(project)])).findings
        == linter_at(project).check()
    )


def test_one_process_lists_a_script_under_its_own_path_as_several_do(project):
    hook = {"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR"/z.sh'}
    settings = json.dumps({"hooks": {"PreToolUse": [{"matcher": "Edit", "hooks": [hook]}]}})
    write(
        project, {".claude/settings.json": settings, "z.sh": "cat $CLAUDE_FILE_PATH\n", "a/s/SKILL.md": CUT}
    )
    linter = linter_at(project)
    paths = [
        found.path
        for found in parallel.check_paths(linter, linter.workspace.candidates([str(project)])).findings
    ]
    assert paths == sorted(paths)
    assert paths[-1].endswith("z.sh")


def test_several_processes_judge_fixes_as_one_does(project, monkeypatch):
    grants = "---\ndescription: Ships it. Use when asked.\nallowed_tools: Bash(make *)\n---\nGo.\n"
    write(project, {f"g{number}/s/SKILL.md": grants for number in range(4)})
    monkeypatch.setattr(processes, "cores", lambda: 2)
    monkeypatch.setattr(parallel, "_PATHS_WORTH_A_PROCESS", 2)
    linter = linter_at(project)
    outcome = parallel.check_paths(linter, linter.workspace.candidates([str(project)]))
    alone = CheckReport(linter_at(project).workspace, [], outcome.findings)
    assert [fix.safe for fix in outcome.judged.values()] == [False] * 4
    assert outcome.judged == {finding: alone.fix_of(finding) for finding in outcome.judged}


def test_a_crash_in_another_process_is_reported(project, monkeypatch):
    write(project, {f"g{number}/s/SKILL.md": skill() for number in range(300)})
    monkeypatch.setattr(processes, "cores", lambda: 2)
    monkeypatch.setattr(parallel, "_PATHS_WORTH_A_PROCESS", 100)
    crashing = all_rules()["skill-name"]._replace(
        check=lambda file, config: 1 // ("g7/" not in file.path) and []
    )
    monkeypatch.setitem(registry._RULES, "skill-name", crashing)
    linter = linter_at(project)
    with pytest.raises(RuleCrash, match="g7/s/SKILL"):
        parallel.check_paths(linter, linter.workspace.candidates([str(project)]))
