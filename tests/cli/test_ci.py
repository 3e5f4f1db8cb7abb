"""The formats for CI, and the GitHub Action."""

import json
from xml.etree import ElementTree

import pytest
import yaml

from support import sandbox, tools
from support.adoption import DEAD_LINK, NEEDS_FORK, SKILL, skill
from support.git import commit
from support.sandbox import REPOSITORY, write

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())


def test_github_annotations_are_escaped_and_start_at_the_checkout(project, skillhone):
    write(project, {f"sub/a,b%\n::c/{SKILL}": skill(NEEDS_FORK)})
    done = skillhone(
        "check", "--format", "github", cwd=project / "sub", env={"GITHUB_WORKSPACE": str(project)}
    )
    [command] = [line for line in done.stdout.splitlines() if line.startswith("::")]
    assert command.startswith(
        f"::error file=sub/a%2Cb%25%0A%3A%3Ac/{SKILL},line=3,endLine=3,col=1,endColumn=5,"
        "title=skillhone (agent-needs-fork)::"
    )
    assert done.returncode == 1


def test_a_missed_threshold_is_an_annotation(project, skillhone):
    write(project, {SKILL: skill()})
    done = skillhone("check", "--format", "github", "--coverage-threshold", "50")
    assert "::error title=skillhone::Eval coverage is below the threshold of 50%25." in done.stdout


def test_markdown_keeps_a_path_as_text(project, skillhone):
    write(project, {f"[a]@b/{SKILL}": skill(NEEDS_FORK)})
    done = skillhone("check", "--format", "markdown")
    [row] = [line for line in done.stdout.splitlines() if line.startswith("| error")]
    assert row.startswith(f"| error | \\[a\\]@\u200bb/{SKILL}:3 | agent-needs-fork | ")
    assert (done.returncode, "1 error" in done.stdout) == (1, True)


def test_markdown_fits_a_comment_and_keeps_the_errors(project, skillhone):
    write(project, {f"a{number}/{SKILL}": skill(body=DEAD_LINK) for number in range(400)})
    write(project, {f"z/{SKILL}": skill(NEEDS_FORK)})
    table = skillhone("check", "--format", "markdown").stdout
    assert len(table) < 65_536
    assert "agent-needs-fork" in table
    assert f"{401 - table.count('SKILL.md:')} more rows would not fit" in table


@pytest.mark.parametrize(
    ("text", "options", "outcomes"),
    [
        (skill(), [], []),
        (skill(NEEDS_FORK), [], ["failure"]),
        (skill(body=DEAD_LINK), [], ["skipped"]),
        (skill(body=DEAD_LINK), ["--strict"], ["failure"]),
        (skill(), ["--coverage-threshold", "50", "--ignore", "evals-missing"], ["failure"]),
    ],
)
def test_junit_has_a_failure_exactly_when_the_run_fails(text, options, outcomes, project, skillhone):
    write(project, {SKILL: text})
    done = skillhone("check", "--format", "junit", *options)
    suite = ElementTree.fromstring(done.stdout).find("testsuite")
    assert suite.findall("testcase")
    assert [outcome.tag for outcome in suite.findall("testcase/*")] == outcomes
    assert done.returncode == outcomes.count("failure")


@pytest.mark.parametrize(("command", "format"), [("check", "sarif"), ("diff", "markdown")])
def test_output_takes_the_format_and_leaves_text_on_stdout(command, format, project, skillhone, tmp_path):
    write(commit(project, {SKILL: skill()}), {SKILL: skill(NEEDS_FORK)})
    done = skillhone(command, "--format", format, "-o", tmp_path / "report")
    assert done.stdout == skillhone(command).stdout
    assert (tmp_path / "report").read_text("utf-8") == skillhone(command, "--format", format).stdout


def test_sarif(project, skillhone):
    write(project, {f"é #1/{SKILL}": skill(NEEDS_FORK)})
    log = json.loads(skillhone("check", "--format", "sarif").stdout)
    [run] = log["runs"]
    [result] = run["results"]
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert (log["version"], run["columnKind"]) == ("2.1.0", "unicodeCodePoints")
    assert (rule["id"], result["ruleId"], result["level"]) == (
        "agent-needs-fork",
        "agent-needs-fork",
        "error",
    )
    assert "Good: " in rule["help"]["markdown"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": f"%C3%A9%20%231/{SKILL}", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 3, "startColumn": 1, "endLine": 3, "endColumn": 6},
    }
    with_infos = json.loads(skillhone("check", "--format", "sarif", "--info").stdout)
    assert "note" in [each["level"] for each in with_infos["runs"][0]["results"]]


def test_a_sarif_message_doubles_its_braces(project, skillhone):
    write(project, {SKILL: skill("model: '{0}'\n")})
    [result] = json.loads(skillhone("check", "--format", "sarif").stdout)["runs"][0]["results"]
    assert "`{{0}}`" in result["message"]["text"]


def test_actionlint_accepts_the_action(project, home):
    """It reads an action's metadata through a workflow that uses it, and its steps only as a job's."""
    job = {"runs-on": "ubuntu-latest"}
    caller = job | {"steps": [{"uses": "./", "with": dict.fromkeys(ACTION["inputs"], "x")}]}
    workflow = {
        "on": {"workflow_call": {"inputs": {name: {"type": "string"} for name in ACTION["inputs"]}}},
        "jobs": {"caller": caller, "steps": job | {"steps": ACTION["runs"]["steps"]}},
    }
    files = {".github/workflows/test.yml": yaml.safe_dump(workflow), ".git/HEAD": ""}
    write(project, files | {"action.yml": (REPOSITORY / "action.yml").read_text()})
    done = sandbox.run(tools.find("actionlint"), cwd=project, env=sandbox.clean_env(home))
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_no_input_is_pasted_into_a_script():
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


def test_the_check_step_takes_its_inputs_as_text(project, home):
    def check(**inputs):
        env = sandbox.clean_env(home, SKILLHONE=sandbox.SKILLHONE, **{"ARGS": "", "SARIF_FILE": ""} | inputs)
        script = ACTION["runs"]["steps"][-1]["run"]
        return sandbox.run("bash", "-eo", "pipefail", "-c", script, cwd=project, env=env)

    write(project, {f"{top}/{SKILL}": skill(NEEDS_FORK) for top in ("$(touch x) y", "-z", "left-out")})
    done = check(PATHS="$(touch x) y\n-z\n", ARGS="--select\nagent-* --strict", SARIF_FILE="out/a.sarif")
    assert (done.returncode, done.stdout.count("::error ")) == (1, 2)
    assert len(json.loads((project / "out/a.sarif").read_text())["runs"][0]["results"]) == 2
    assert not (project / "x").exists()
    assert check(PATHS=".", ARGS="--ignore agent-*").returncode == 0
    assert check(PATHS="missing", SARIF_FILE="b.sarif").returncode == 2
    assert not (project / "b.sarif").exists()


def test_the_diff_step_writes_the_job_summary(project, home, tmp_path):
    def diff(**inputs):
        [script] = [step["run"] for step in ACTION["runs"]["steps"] if step.get("name") == "Diff"]
        env = sandbox.clean_env(home, SKILLHONE=sandbox.SKILLHONE, GITHUB_STEP_SUMMARY=str(summary), **inputs)
        return sandbox.run("bash", "-eo", "pipefail", "-c", script, cwd=project, env=env).returncode

    summary = tmp_path / "summary.md"
    commit(commit(project), {".claude/settings.json": '{"permissions": {"allow": ["Bash"]}}'})
    assert diff(REF="HEAD~...", FAIL_ON="") == 0
    assert "| **widens** | + allow Bash |" in summary.read_text()
    assert diff(REF="HEAD~...", FAIL_ON="widened") == 1
    assert diff(REF="$(echo HEAD)", FAIL_ON="") == 2
