"""Secrets in skills, queries, hooks and a model's replies reach nothing that a job prints or saves."""

import json

import pytest

from support import overlap, routing, suites, tuning
from support.hooks import command, on
from support.planting import Planter
from support.sandbox import write
from support.standin import say


@pytest.fixture
def plant(request):
    return Planter(request.node.name)


@pytest.fixture
def run_all(plant, skillhone, project, home, standin):
    """Runs each command, and searches what it prints and every file that is new afterwards."""

    def files():
        return {path for folder in (project, home) for path in folder.rglob("*") if path.is_file()}

    def run(*commands):
        before = files()
        for line in commands:
            result = skillhone(*line.split(), standin=standin)
            shown = result.stdout + result.stderr
            assert result.returncode < 2, shown
            assert "[hidden" in shown.replace("\\", ""), line
            assert plant.leaks(shown) == [], line
        for path in files() - before:
            assert plant.leaks(path.read_text(errors="replace")) == [], path

    return run


def test_try_and_test(plant, run_all, project):
    # The hook's output is cut inside a secret.
    script = f'head -c 9990 /dev/zero | tr "\\0" " "; echo "$ANY"; echo "$ANY" {plant.shaped()!r} >&2; exit 2'
    settings = {
        "env": {"ANY": plant.value()},
        "permissions": {"deny": [f"Bash(run {plant.shaped()})" for _ in range(6)]},
        "hooks": on("PreToolUse", command(script)),
    }
    cases = [{"call": f"Bash(run {plant.shaped()})", "expect": "allow"} for _ in range(6)]
    write(project, {".claude/settings.local.json": json.dumps(settings)})
    write(project, {".claude/skillhone-tests.yaml": json.dumps({"cases": cases})})
    run_all(
        *(f"try Bash(ls) --run-hooks --format {name}" for name in ("text", "json")),
        *(f"test --format {name} -o cases.{name}" for name in ("json", "junit", "github")),
    )


def test_routing(plant, run_all, project, standin):
    routing.marketplace(project, a=routing.evals([f"Q {plant.shaped()}" for _ in range(6)]))
    write(project, {"plugins/a/skills/deploy/SKILL.md": routing.skill(json.dumps(plant.shaped()))})
    standin.respond = lambda request: say(f"{plant.shaped()} {plant.shaped()} {plant.shaped()}")
    run_all(
        "routing --skill a:deploy --dry-run --write-cases cases.yaml",
        "routing --skill a:deploy -j1 --debug --format junit -o report.xml",
        "routing --skill a:deploy -j1 --format json",
    )


def test_tune(plant, run_all, project, standin):
    tuning.plugin(project, rival_cases=0, negatives=[])
    write(project, {tuning.TRIAGE: routing.skill(json.dumps(f"{tuning.WEAK} {plant.shaped()}"))})
    standin.respond = tuning.model(lambda material: f"{tuning.GOOD} PGPASSWORD={plant.value()}")
    run_all("tune ops:triage --yes -j2")


def test_overlap(plant, run_all, project, standin):
    for folder, description in overlap.DESCRIPTIONS.items():
        overlap.add_skill(project, folder, f"{description} {plant.shaped()}", f"1. Run {plant.shaped()}")
    both = f"Opens a pull request for a branch with GITHUB_TOKEN={plant.value()}"
    for folder in (overlap.CREATE_PR, overlap.SUBMIT_PR):
        overlap.add_skill(project, folder, both)
    standin.respond = overlap.judge_that(text=plant.shaped())
    run_all(
        "overlap --dry-run --show-text",
        *(f"overlap --format {name}" for name in ("json", "github", "html")),
        "overlap --offline --format html",
    )


def test_suite(plant, run_all, project, standin):
    prompt = suites.front("runs: 1", f"{suites.PROMPT} postgres://admin:{plant.value()}@db.example.com/app")
    write(project, suites.plugin(entry=suites.CASE | {"prompt.md": prompt}))
    standin.respond = suites.model(
        judge=lambda request: say("FAIL"),
        content=f"{plant.shaped()} {plant.shaped()}",
        done=say(plant.shaped()),
    )
    run_all("suite --yes --no-bash", "suite --report --format json", "suite --report --format markdown")
