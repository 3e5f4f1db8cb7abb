"""`check` with a config, a baseline and a coverage threshold."""

import json
import sys

import pytest

from support import sandbox
from support.adoption import DEAD_LINK, NEEDS_FORK, SKILL, skill
from support.sandbox import write

EVALS = '[{"query": "Map this", "should_trigger": true}]'


def test_another_repository_is_checked_with_its_own_config(project, skillhone, tmp_path):
    write(project, {"skillhone.toml": 'select = ["agent-*"]', SKILL: skill(NEEDS_FORK)})
    other = write(tmp_path / "other", {"skillhone.toml": 'ignore = ["agent-*"]', SKILL: skill(NEEDS_FORK)})
    assert skillhone("check", other).returncode == 0
    assert skillhone("check", other / SKILL).returncode == 0
    both = json.loads(skillhone("check", other, ".", "--format", "json").stdout)
    assert [each["path"] for each in both["findings"] if each["severity"] == "error"] == [SKILL]


def test_a_named_file_is_excluded_too(project, skillhone):
    write(project, {"skillhone.toml": 'exclude = ["vendor/"]', f"vendor/{SKILL}": skill(NEEDS_FORK)})
    done = skillhone("check", f"vendor/{SKILL}")
    assert done.returncode == 0
    assert done.stdout.startswith("Found no skill")


def test_select_lists_infos_and_outranks_the_config(project, skillhone):
    write(project, {"skillhone.toml": 'ignore = ["evals-*"]', SKILL: skill(NEEDS_FORK)})
    done = skillhone("check", "--select", "evals-missing")
    assert done.returncode == 0
    assert "info[evals-missing]" in done.stdout


@pytest.mark.parametrize("option", ["--select", "--ignore"])
def test_a_mistyped_rule_is_refused(skillhone, option):
    done = skillhone("check", option, "S7,evals-mising")
    assert done.returncode == 2
    assert "Did you mean `evals-missing`?" in done.stderr


def test_statistics(project, skillhone):
    write(project, {f"{top}/{SKILL}": skill(NEEDS_FORK) for top in "ab"})
    assert "     2  error    agent-needs-fork\n" in skillhone("check", "--statistics").stdout
    summary = json.loads(skillhone("check", "--statistics", "--format", "json").stdout)["summary"]
    assert {"rule": "agent-needs-fork", "severity": "error", "count": 2} in summary["statistics"]


def test_a_baseline_from_writing_to_pruning(project, skillhone, home):
    def git(*arguments):
        assert sandbox.run("git", *arguments, cwd=project, env=sandbox.clean_env(home)).returncode == 0

    git("init")
    write(project, {SKILL: skill(NEEDS_FORK, DEAD_LINK)})
    assert "Recorded 2 findings" in skillhone("check", "--write-baseline", cwd=project / ".claude").stdout
    git("add", ".")
    for arguments in ([], [SKILL], ["--staged"]):
        done = skillhone("check", "--strict", *arguments)
        assert (done.returncode, "hides 2 findings" in done.stdout) == (0, True)
    assert skillhone("check", "--no-baseline").returncode == 1

    write(project, {SKILL: skill("allowed-tools: Raed\n", DEAD_LINK)})
    assert "Recorded 1 finding " in skillhone("check", "--prune-baseline").stdout
    write(project, {SKILL: skill(NEEDS_FORK + "allowed-tools: Raed\n", DEAD_LINK)})
    git("add", ".")
    done = skillhone("check", "--staged", "--statistics")
    assert "agent-needs-fork" in done.stdout
    assert "tool-unknown" in done.stdout
    assert "file-not-found" not in done.stdout


@pytest.mark.parametrize(
    ("config", "arguments"),
    [("", [".claude"]), ("", [SKILL]), ("", ["--select", "S7"]), ('baseline = "../outside.json"', [])],
)
def test_a_partial_or_misplaced_baseline_is_refused(project, skillhone, config, arguments):
    write(project, {"skillhone.toml": config, SKILL: skill(NEEDS_FORK)})
    assert skillhone("check", "--write-baseline", *arguments).returncode == 2
    assert not list(project.parent.rglob("*.json"))


def test_the_baseline_never_replaces_another_file(project, skillhone):
    write(project, {"skillhone.toml": 'baseline = "package.json"', "package.json": '{"version": "1.0"}'})
    assert skillhone("check", "--write-baseline").returncode == 2
    assert (project / "package.json").read_text() == '{"version": "1.0"}'


@pytest.fixture
def half_covered(project):
    untested = skill(description="description: Audits the code. Use when a release is near.\n")
    files = {SKILL: skill(), ".claude/skills/survey/evals/evals.json": EVALS}
    return write(project, files | {".claude/skills/audit/SKILL.md": untested})


def test_the_coverage_hook_and_a_later_threshold(half_covered, skillhone):
    hook = ["check", "--select", "evals-*", "--coverage-threshold", "100"]
    assert skillhone(*hook).returncode == 1
    missed = skillhone(*hook, "--coverage-threshold", "50.1")
    assert missed.returncode == 1
    assert "Eval coverage: 50% (1 of 2 skills)." in missed.stdout
    assert "Without evals: audit." in missed.stdout
    met = skillhone(*hook, "--coverage-threshold", "50", "--format", "json")
    assert met.returncode == 0
    coverage = json.loads(met.stdout)["summary"]["coverage"]
    assert (coverage["percent"], coverage["missing"]) == (50, [".claude/skills/audit/SKILL.md"])


def test_the_configs_threshold_is_for_folders_and_outlasts_a_baseline(half_covered, skillhone):
    write(half_covered, {"skillhone.toml": "coverage-threshold = 80"})
    assert skillhone("check", ".claude/skills/audit/SKILL.md").returncode == 0
    assert skillhone("check", "--select", "agent-*").returncode == 0
    skillhone("check", "--write-baseline")
    assert skillhone("check").returncode == 1


def test_a_plain_run_imports_none_of_this(project, home):
    write(project, {SKILL: skill(), "pyproject.toml": "[project]"})
    script = "import sys; from skillhone.cli.main import run; run(['check']); print(*sys.modules)"
    modules = sandbox.run(
        sys.executable, "-c", script, cwd=project, env=sandbox.clean_env(home)
    ).stdout.split()
    assert "skillhone.lint.linter" in modules
    extra = {"tomllib", "pathspec", "msgspec", "skillhone.lint.baseline", "skillhone.lint.suppressions"}
    assert extra.isdisjoint(modules)
