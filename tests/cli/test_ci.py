"""The formats for CI, and the GitHub Action."""

import json

import yaml

from support import sandbox, tools
from support.adoption import NEEDS_FORK, SKILL, skill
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
