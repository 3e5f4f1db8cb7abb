"""`routing --suggest`."""

import json
import re

import pytest

from support.routing import evals, marketplace, skill
from support.sandbox import write
from support.standin import Reply, say

DRAFTS = json.dumps({"positives": ["Roll it out"], "negatives": ["Read it out"]})


@pytest.fixture(autouse=True)
def skills(project, standin):
    marketplace(project, a=evals(["Ship it"]))
    files = {f"plugins/b/skills/s{number}/SKILL.md": skill(f"Job {number}") for number in range(3)}
    write(
        project,
        files | {"plugins/a/skills/manual/SKILL.md": skill("Manual", disable_model_invocation="true")},
    )
    standin.respond = lambda request: say(DRAFTS)


def drafted(project):
    return sorted(path.parts[-3] for path in project.glob("plugins/b/skills/*/evals/evals.json"))


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["--suggest"], ["b:deploy", "b:s0", "b:s1", "b:s2"]),
        (["--suggest", "b"], ["b:deploy", "b:s0", "b:s1", "b:s2"]),
        (["--suggest", "plugins/b"], ["b:deploy", "b:s0", "b:s1", "b:s2"]),
        (["--suggest", "s[01]"], ["b:s0", "b:s1"]),
        (["--suggest", "a:deploy"], ["a:deploy"]),
        (["--plugin=a", "--suggest"], []),
    ],
)
def test_a_dry_run_says_who_would_get_drafts(skillhone, standin, arguments, names):
    done = skillhone("routing", "--dry-run", *arguments, standin=standin)
    assert (done.returncode, re.findall(r"(?m)^draft  (.*)", done.stdout), standin.requests) == (0, names, [])


def test_one_limit_covers_all_and_a_second_run_goes_on(project, skillhone, standin):
    standin.respond = lambda request: say(DRAFTS, usage={"input_tokens": 10_000, "output_tokens": 5000})
    done = skillhone("routing", "--suggest", "--max-cost-usd=0.35", "--format=json", standin=standin)
    report = json.loads(done.stdout)
    assert (done.returncode, len(drafted(project)), len(report["not_drafted"])) == (2, 2, 2)
    assert report["cost_usd"] == pytest.approx(0.28)
    assert skillhone("routing", "--suggest", standin=standin).returncode == 0
    assert (drafted(project), len(standin.requests)) == (["deploy", "s0", "s1", "s2"], 4)
    assert skillhone("routing", "--threshold=0").returncode == 0


def test_one_bad_answer_or_file_does_not_stop_the_rest(project, skillhone, standin):
    write(project, {"plugins/b/skills/s2/evals/evals.json": "[{"})
    standin.respond = lambda request: say("No." if '"skill": "- b:s0' in request.text else DRAFTS)
    done = skillhone("routing", "--suggest", standin=standin)
    assert (done.returncode, drafted(project)) == (2, ["deploy", "s1", "s2"])
    assert (project / "plugins/b/skills/s2/evals/evals.json").read_text() == "[{"


@pytest.mark.parametrize(("limit", "requests"), [("0", 0), ("5", 1)])
def test_no_limit_left_or_a_bad_key_stops_at_once(skillhone, standin, limit, requests):
    standin.respond = lambda request: Reply(status=401)
    done = skillhone("routing", "--suggest", "--max-cost-usd", limit, standin=standin)
    assert (done.returncode, len(standin.requests)) == (2, requests)


def test_an_unwritable_file_is_found_before_paying(project, skillhone, standin):
    write(project, {"plugins/b/skills/s2/evals": "a file"})
    done = skillhone("routing", "--suggest", standin=standin)
    assert (done.returncode, standin.requests, "cannot write" in done.stderr) == (2, [], True)


def test_an_agents_drafts_become_its_cases(project, skillhone, standin):
    write(project, {"plugins/a/agents/reader.md": "---\nname: reader\ndescription: Reads\n---\nRead.\n"})
    assert (
        "plugins/a/evals/agents/reader.json"
        in skillhone("routing", "--suggest=reader", standin=standin).stdout
    )
    done = skillhone("routing", "--agent=reader", "--dry-run")
    assert 'a:reader should trigger on "Roll it out"' in done.stdout


def test_skills_that_do_not_load_are_left_out_and_counted(project, skillhone):
    write(project, {"plugins/b/.claude-plugin/plugin.json": '{"name": "b",}'})
    done = skillhone("routing", "--suggest", "--dry-run")
    assert ("draft  " in done.stdout, "Left out: 4 skills" in done.stderr) == (False, True)


def test_by_default_it_drafts_only_where_a_run_would_test(project, skillhone):
    write(project, {".claude/skills/own/SKILL.md": skill("Tooling")})
    done = skillhone("routing", "--dry-run", "--suggest")
    assert ("draft  own" in done.stdout, "1 skill outside plugins/" in done.stderr) == (False, True)
    assert "draft  own" in skillhone("routing", "--dry-run", "--suggest", ".").stdout
