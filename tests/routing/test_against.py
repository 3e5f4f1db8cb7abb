"""`routing --against REF`."""

import json

import pytest

from support import tuning
from support.git import commit
from support.routing import by_words, evals, skill
from support.sandbox import write
from support.standin import Reply
from support.tuning import GOOD, GREEDY, TRIAGE, WEAK


@pytest.fixture
def against(project, skillhone, standin):
    tuning.plugin(project, rival_cases=1, positives=["Q why this crash", "Q nothing fits"], negatives=[])
    commit(project, {})
    standin.respond = by_words

    def run(description, *flags):
        standin.requests.clear()
        write(project, {TRIAGE: skill(description, name="triage")})
        done = skillhone(
            "routing", "--against=HEAD", "--format=json", "-o", "out.json", "-j1", *flags, standin=standin
        )
        cases = json.loads((project / "out.json").read_text())["cases"]
        return done, {case["query"]: case["change"] for case in cases if case["change"]}

    return run


def test_fixed_and_stolen_cases_are_listed_and_saved_verdicts_are_reused(against, standin):
    done, changes = against(GREEDY, "--skill=triage", "--fail-on=broken")
    assert changes == {"Q why this crash": "fixed", "Q do the deploy to staging, no. 0": "broken"}
    assert (done.returncode, len(standin.requests)) == (1, 10)
    assert 'BROKEN  ops:update should trigger on "Q do the deploy' in done.stdout
    assert f"  Listed:  ops:triage: {GREEDY}" in done.stdout

    done, changes = against(GOOD, "--fail-on=broken")
    assert (done.returncode, changes, len(standin.requests)) == (0, {"Q why this crash": "fixed"}, 5)
    done, _ = against(GOOD)
    assert (done.returncode, standin.requests) == (1, [])
    assert "pass rate 80% is below 95%" in done.stdout


def test_an_unchanged_listing_is_run_once(against, standin):
    done, changes = against(WEAK, "--fail-on=broken")
    assert (done.returncode, changes, len(standin.requests)) == (0, {}, 5)


def test_a_new_skill_can_break_old_cases_and_has_none_to_fix(against, project):
    folder = "plugins/ops/skills/alpha"
    write(
        project,
        {f"{folder}/SKILL.md": skill("A changelog"), f"{folder}/evals/evals.json": evals(["Q changelog"])},
    )
    assert against(WEAK)[1] == {"Q do the changelog, no. 0": "broken"}


def test_an_outage_on_the_earlier_version_is_no_change(against, standin):
    standin.respond = lambda request: Reply(status=400) if WEAK in request.text else by_words(request)
    done, changes = against(GOOD, "--fail-on=broken")
    assert (done.returncode, changes) == (2, {})
    assert "no verdict on the earlier version" in done.stderr


def test_an_unknown_commit_costs_nothing(against, skillhone, standin):
    done = skillhone("routing", "--against=nowhere", standin=standin)
    assert (done.returncode, standin.requests) == (2, [])
    assert "no commit `nowhere`" in done.stderr
