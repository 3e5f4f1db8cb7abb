"""Evals are found where authors keep them, and what is not read is said."""

import json

import pytest

from support.routing import evals, skill
from support.sandbox import write

ONE = {
    "plugins/p/.claude-plugin/plugin.json": '{"name": "p"}',
    "plugins/p/skills/log/SKILL.md": skill("Logs"),
}
TWO = ONE | {"plugins/p/skills/other/SKILL.md": skill("Other")}
TASKS = '{"skill_name": "log", "evals": [{"id": 1, "prompt": "a", "expected_output": "x"}]}'
TESTS = "tests:\n- {prompt: a, expected_skill: log}\n"
GRADER = "---\ntype: tool_used\ntool: Skill\ninput_match: log\n{}---\n"


@pytest.fixture
def planned(project, skillhone):
    def run(files, *arguments):
        write(project, files)
        done = skillhone("routing", "--dry-run", "--format=json", "--coverage-threshold=0", *arguments)
        report = json.loads(done.stdout)
        return [(case["skill"], case["query"]) for case in report["cases"]], report["summary"]

    return run


@pytest.mark.parametrize(
    ("skills", "path", "text"),
    [
        (ONE, "plugins/p/evals.json", evals(["a"])),
        (ONE, "evals/trigger-evals.json", '{"should_trigger": ["a"]}'),
        (ONE, "evals/triggers.json", '{"cases": [{"query": "a", "should_trigger": true}]}'),
        (TWO, "plugins/p/skills/log/evals.json", evals(["a"])),
        (TWO, "plugins/p/evals/evals.json", TASKS),
        (TWO, "plugins/p/evals/log/evals.json", evals(["a"])),
        (TWO, "evals/log-trigger-evals.json", evals(["a"])),
        (TWO, "evals/test-cases/skill-routing.yaml", TESTS),
        (TWO, "evals/triggers.json", '[{"query": "a", "should_trigger": true, "skill": "p:log"}]'),
        (TWO, "plugins/p/evals.json", '[{"prompt": "a", "should_trigger": true, "target": "skills/log"}]'),
        (
            TWO,
            "plugins/p/skills/log/evals/evals.json",
            '[{"query": "a", "should_trigger": true, "target": "x"}]',
        ),
    ],
)
def test_a_file_is_found_and_can_be_named(planned, skills, path, text):
    cases, summary = planned(skills | {path: text})
    assert (cases, summary["notes"]) == ([("p:log", "a")], [])
    assert "plugins/p/skills/log" not in summary["missing_evals"]
    assert planned({}, path)[0] == cases


@pytest.mark.parametrize(
    ("path", "text", "why"),
    [
        ("plugins/p/evals/evals.json", evals(["a"]), "cannot tell whose"),
        ("plugins/p/evals/evals.json", TASKS.replace("log", "gone"), "means by `gone`"),
        ("evals/test-cases/routing.yaml", TESTS.replace("log", "gone"), "no skill `gone`"),
        ("tests/triggers/log.json", evals(["a"]), "cannot tell whose"),
        ("evals/log.json", '{"x": [{"text": "a", "should_trigger": true}]}', "known shapes"),
        ("evals/log.json", '[{"query": "a", "should_trigger": "yes"}]', "without quotes"),
        (
            "plugins/p/skills/log/evals/a.jsonl",
            '{"query": "a", "should_trigger": true}',
            "Only JSON and YAML",
        ),
        ("evals/log.csv", "prompt,should_trigger\na,true\n", "Only JSON and YAML"),
    ],
)
def test_a_file_that_is_not_read_is_named_and_stops_nothing(planned, path, text, why):
    cases, summary = planned(TWO | {path: text, "plugins/p/skills/other/evals/evals.json": evals(["b"])})
    [note] = summary["notes"]
    assert (cases, summary["exit_code"], path in note, why in note) == ([("p:other", "b")], 0, True, True)


def test_each_entry_goes_to_the_skill_that_it_names(planned):
    entries = [{"query": name, "should_trigger": True, "skill": name} for name in ("log", "other", "gone")]
    cases, summary = planned(TWO | {"plugins/p/evals/evals.json": json.dumps(entries)})
    assert cases == [("p:log", "log"), ("p:other", "other")]
    assert "no skill `gone`" in summary["notes"][0]


def test_a_file_from_anywhere_runs_for_the_skill_that_is_named(planned):
    assert planned(TWO | {"x/q.json": evals(["a"])}, "x/q.json", "--skill=other")[0] == [("p:other", "a")]


def test_results_and_a_programs_own_evals_are_not_cases(planned):
    files = {
        ".claude/skills/log/SKILL.md": skill("Logs"),
        "evals/answers.json": '[{"query": "a", "expected_output": "b"}]',
        "evals/log/run.json": '{"results": [{"query": "a", "should_trigger": true, "pass": false}]}',
    }
    assert planned(files)[0] == []


@pytest.mark.parametrize(("more", "cases"), [("", [("p:log", "Note it down")]), ("min: 0\nmax: 0\n", [])])
def test_a_suites_prompt_that_expects_a_skill_is_a_case(planned, more, cases):
    files = {
        "plugins/p/evals/c/prompt.md": "Note it down\n",
        "plugins/p/evals/c/graders/g.md": GRADER.format(more),
    }
    assert planned(TWO | files)[0] == cases


def test_one_file_covers_only_the_skills_that_it_names(planned):
    assert planned(TWO | {"cases.yaml": TESTS}, "cases.yaml")[1]["coverage"] == 50


@pytest.mark.parametrize("flags", [[], ["--dry-run"], ["--format=junit"]])
def test_a_run_with_no_case_is_not_a_pass(project, skillhone, flags):
    write(project, ONE)
    done = skillhone("routing", "--coverage-threshold=0", *flags)
    assert (done.returncode, "PASSED" in done.stdout, "no case to run" in done.stdout) == (2, False, True)
