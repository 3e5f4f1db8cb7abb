"""What `skillhone suite` does for free: --dry, options and choosing plugins."""

import json
import subprocess
import sys

import pytest

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.workspace import Workspace
from skillhone.suites.choose import choose_suites
from skillhone.suites.options import Options, from_environment
from skillhone.suites.plan import describe, plan_suites
from support.sandbox import write
from support.suites import CASE, PLUGIN, RESULTS, front, plugin, under


@pytest.fixture
def marketplace(project):
    bare = PLUGIN | {".claude-plugin/plugin.json": '{"name": "bare"}'}
    return write(project, under("plugins/notes", plugin(entry=CASE)) | under("plugins/bare", bare))


def test_dry_lists_the_cases(marketplace, skillhone):
    result = skillhone("suite", "--dry")
    assert (result.returncode, result.stdout) == (
        0,
        "plugin  case   runs  graders\n"
        "notes   entry  1     artifact fired quality\n\n"
        "1 case in 1 plugin.\n"
        "Without a suite: bare.\n",
    )


@pytest.mark.parametrize(
    ("prompt", "rule"),
    [("Run /notes:changelog", "suite-prompt-names-skill"), (front("runs: 0", "Hi"), "suite-invalid-field")],
)
def test_dry_fails_on_a_named_skill_and_on_errors(prompt, rule, marketplace, skillhone):
    write(marketplace, {"plugins/notes/evals/entry/prompt.md": prompt})
    result = skillhone("suite", "--dry", "--format", "json")
    [finding] = json.loads(result.stdout)["findings"]
    assert (result.returncode, finding["rule"], finding["path"]) == (
        1,
        rule,
        "plugins/notes/evals/entry/prompt.md",
    )
    assert skillhone("suite", "--dry", "bare").returncode == 0


@pytest.mark.parametrize(
    ("flag", "status"), [("--dry", 0), ("--report", 0), ("--init=notes:changelog", 0), ("-y", 2)]
)
def test_only_a_run_needs_the_extra(flag, status, marketplace):
    write(marketplace, {"evals-results/notes.json": (RESULTS / "full.json").read_bytes()})
    program = (
        "import sys; sys.modules.update(claude_agent_sdk=None);"
        "from skillhone.cli.main import main; sys.exit(main())"
    )
    result = subprocess.run([sys.executable, "-c", program, "suite", flag], capture_output=True, text=True)
    assert (result.returncode, "`evals` extra" in result.stderr) == (status, status == 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["notse"], "Did you mean `notes`?"),
        (["bare"], "`bare` has no eval suite"),
        (["--case", "other"], "no case is called `other`"),
        (["-j", "9"], "from 1 to 8"),
        (["--max-cost-usd", "nan"], "number of dollars"),
        (["--threshold", "70"], "from 0 to 1"),
    ],
)
def test_bad_arguments(arguments, message, marketplace, skillhone):
    result = skillhone("suite", *arguments)
    assert result.returncode == 2
    assert message in result.stderr


def test_flags_win_over_variables_and_those_over_defaults():
    variables = {"EVALS_MAX_COST_USD": "3", "EVALS_CONCURRENCY": "4", "EVALS_ALLOW_BASH": "0"}
    assert from_environment(dict.fromkeys(variables, "")) == Options(10, 2, True, 0.7)
    assert from_environment(variables, concurrency=None) == Options(3, 4, False)
    assert from_environment(variables, max_cost_usd=0, allow_bash=True) == Options(0, 4, True)


@pytest.mark.parametrize("name", ["EVALS_MAX_COST_USD", "EVALS_CONCURRENCY", "EVALS_ALLOW_BASH"])
def test_a_variable_that_makes_no_sense_is_not_passed_over(name):
    with pytest.raises(SkillhoneError, match=name):
        from_environment({name: "2,5"})


def test_each_plugin_has_its_own_results_file_inside_the_folder(project):
    odd = PLUGIN | {".claude-plugin/plugin.json": '{"name": "../x"}'}
    write(project, under("a/notes", PLUGIN) | under("b/notes", PLUGIN) | under("c", odd))
    assert [suite.name for suite in choose_suites(Workspace(project))] == ["a-notes", "b-notes", "x"]
    assert [suite.name for suite in choose_suites(Workspace(project), ["b/notes"])] == ["b-notes"]


def test_the_plan_names_every_script_even_in_a_folder_that_git_ignores(project):
    case = CASE | {"case.yaml": 'schema_version: "1.1"\nname: x\ncontext: {scaffold_script: go.sh}'}
    files = {".gitignore": "build\n", "hooks/hooks.json": "{}", **under("build/evals/x", case)}
    write(project, plugin(entry=CASE) | files)
    plans = plan_suites(choose_suites(Workspace(project)), Options(max_cost_usd=0.005))
    assert describe(plans, str(project))[:3] == [
        "notes: 2 cases, 4 runs, ceiling $0.005",
        "  runs the script build/evals/x/go.sh",
        "  runs the hooks in hooks/hooks.json",
    ]


def test_a_dry_run_names_only_some_of_many_plugins_without_a_suite(skillhone, project):
    for number in range(300):
        write(project, {f"plugins/p{number}/.claude-plugin/plugin.json": f'{{"name": "p{number}"}}'})
    assert max(map(len, skillhone("suite", "--dry").stdout.splitlines())) < 200
    assert len(json.loads(skillhone("suite", "--dry", "--format=json").stdout)["without_suite"]) >= 300


@pytest.mark.parametrize("saved", sorted(RESULTS.glob("*.json")), ids=lambda path: path.stem)
def test_junit_agrees_with_the_status(saved, marketplace, skillhone):
    write(marketplace, {"evals-results/notes.json": saved.read_bytes()})
    [report] = json.loads(skillhone("suite", "--report", "--format=json").stdout)["plugins"]
    assert skillhone("suite", "--report", "--format=junit", "-o", "out.xml").stdout.startswith("plugin ")
    written = (marketplace / "out.xml").read_text()
    assert (2 if "<error" in written else int("<failure" in written)) == report["status"]
