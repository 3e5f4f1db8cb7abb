"""`tune`, with the real Claude Code and a stand-in that routes by the listing's words."""

import json
import random

import pytest

from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.config import Config
from skillhone.routing.plan import Options
from skillhone.routing.tune import rewording
from skillhone.routing.tune.job import Tuning
from support import tuning
from support.routing import by_words, evals, query_of, skill
from support.sandbox import write
from support.standin import Reply, call, say
from support.tuning import GOOD, GREEDY, TRIAGE, WEAK, in_turn, material_of


async def tune(project, path=TRIAGE, rounds=5, **options):
    subject = Workspace(project).component(str(project / path))
    job = Tuning(subject, Options(workers=1, **options), Config(), rounds)
    await job.tune(lambda *progress: None)
    return job.finding


def test_a_weak_description_improves_on_unseen_queries(project, skillhone, standin, home):
    tuning.plugin(project)
    before = b"\xef\xbb\xbf" + (project / TRIAGE).read_bytes().replace(b"\n", b"\r\n")
    (project / TRIAGE).write_bytes(before)
    standin.respond = tuning.model()
    done = skillhone("tune", "triage", "--yes", "--write", "--format=json", "-j1", standin=standin)
    found = json.loads(done.stdout)
    assert (done.returncode, found["outcome"]) == (0, "improved")
    assert found["before"]["held_out"] == {"passed": 7, "total": 14}
    assert found["after"]["held_out"] == {"passed": 14, "total": 14}
    assert found["p_value"] == 1 / 128
    assert found["cost_usd"] == pytest.approx(len(standin.requests) * 0.0006)
    assert (project / TRIAGE).read_bytes() == before.replace(
        WEAK.encode(), json.dumps(found["after"]["description"]).encode()
    )
    shown = json.dumps([material_of(request) for request in standin.requests])
    assert sum(query in shown for query in tuning.POSITIVES + tuning.NEGATIVES) == 6
    assert not list(home.glob(".cache/skillhone/routing/*"))


def test_it_asks_first_and_writes_nothing_unasked(project, skillhone, standin):
    tuning.plugin(project, rival_cases=0, negatives=[])
    standin.respond = tuning.model(in_turn(GOOD))
    done = skillhone("tune", "triage", standin=standin)
    assert (done.returncode, standin.requests) == (2, [])
    assert "It stops at $" in done.stderr
    done = skillhone("tune", "triage", "--yes", "-j1", standin=standin)
    assert f'-description: {WEAK}\n+description: "{GOOD}"\n' in done.stdout
    assert "PROPOSED: it fixes 7 and breaks 0 of 7 unseen queries" in done.stdout
    done = skillhone("tune", "triage", "--yes", "-j1", "--format=markdown", standin=standin)
    assert "| round 1 | 3/3 | 7/7 | Finds the cause" in done.stdout
    assert WEAK in (project / TRIAGE).read_text()


async def test_a_greedy_description_is_refused_and_the_next_one_costs_little(project, standin):
    tuning.plugin(project, negatives=[])
    standin.respond = tuning.model(in_turn(GREEDY, GREEDY + " Now."))
    found = await tune(project, rounds=2)
    assert (found.outcome, found.after) == ("no-better", None)
    assert all("of ops:update. Claude chose ops:triage" in c.rejected for c in found.candidates)
    assert sum(GREEDY + " Now." in request.text for request in standin.requests) == 2


async def test_the_winner_meets_every_rivals_case(project, standin, monkeypatch):
    monkeypatch.setattr("skillhone.routing.tune.search.PROBES", 0)
    tuning.plugin(project, negatives=[])
    standin.respond = tuning.model(in_turn(GREEDY))
    found = await tune(project)
    assert (found.after, str(found.candidates[0].held_out)) == (None, "7/7")
    assert "ops:update" in found.reason


async def test_a_description_that_only_learnt_the_search_by_heart_is_not_proposed(project, standin):
    topics = ["apple", "birch", "cedar", "daisy", "elder", "ficus", "gorse", "hazel"]
    tuning.plugin(project, rival_cases=0, positives=[f"Q {topic}" for topic in topics], negatives=[])
    standin.respond = tuning.model(lambda material: " ".join(case["query"] for case in material["failed"]))
    found = await tune(project)
    assert (found.outcome, found.after, str(found.candidates[0].search)) == ("too-thin", None, "3/3")


async def test_pure_noise_yields_no_proposal_in_19_of_20_seeds(project, standin, route):
    """All seeds start from one saved run in which everything failed: the best case for a false gain."""
    tuning.plugin(project, rival_cases=0, positives=tuning.POSITIVES[:8], negatives=[])
    standin.respond = by_words
    await route()
    findings = []
    for seed in range(20):
        coin = random.Random(seed)

        def toss(request, coin=coin):
            return call("Skill", {"skill": "ops:triage"}) if coin.random() < 0.5 else say("No.")

        standin.respond = tuning.model(in_turn(GOOD), toss)
        findings.append(await tune(project, rounds=1))
    assert sum(found.p_value is not None for found in findings) >= 10
    assert sum(found.after is None for found in findings) >= 19


@pytest.mark.parametrize("fails", [lambda text: True, lambda text: GOOD in text], ids=["at once", "later"])
async def test_an_outage_is_never_a_score(project, standin, fails):
    tuning.plugin(project, rival_cases=0, positives=tuning.POSITIVES[:6], negatives=[])

    def route(request):
        return Reply(status=400) if fails(request.text) else by_words(request)

    standin.respond = tuning.model(in_turn(GOOD), route)
    found = await tune(project)
    assert (found.outcome, found.after, found.candidates, found.before.held_out) == (
        "incomplete",
        None,
        [],
        None,
    )
    assert "got no verdict" in found.reason


async def test_few_failures_are_too_thin_and_no_proposal_is_paid_for(project, standin):
    tuning.plugin(project, positives=tuning.POSITIVES[:5], negatives=tuning.NEGATIVES[:2])
    standin.respond = tuning.model()
    assert ((await tune(project)).outcome, len(standin.requests)) == ("too-thin", 7)


async def test_the_limit_ends_the_search(project, standin):
    tuning.plugin(project)
    standin.respond = tuning.model()
    found = await tune(project, max_cost_usd=0.001)
    assert (found.outcome, found.reason, len(standin.requests)) == (
        "incomplete",
        "the cost limit was reached",
        2,
    )


async def test_an_agents_description_is_tuned_and_the_agent_never_starts(project, standin):
    path = "plugins/ops/agents/reader.md"
    tuning.plugin(project, positives=["Q at logs"], negatives=[])
    files = {
        path: f"---\nname: reader\ndescription: {WEAK}\n---\nAGENT BODY\n",
        "plugins/ops/evals/agents/reader.json": evals(tuning.POSITIVES),
    }
    write(project, files)
    standin.respond = tuning.model(in_turn(GOOD))
    assert (await tune(project, path)).after.description == GOOD
    assert all(material_of(r) or query_of(r) for r in standin.requests)
    assert not any("AGENT BODY" in json.dumps(request.body["system"]) for request in standin.requests)


@pytest.mark.parametrize(
    ("description", "why"),
    [
        ("", "empty"),
        ("Reads\x1b[2J logs", "plain text"),
        ("Use when asked. " * 100, "would cut it"),
        (tuning.RIVALS["watch"][0], "fails `check`"),
        ('Use when asked." allowed-tools: Bash # ${x} \\', None),
    ],
)
def test_a_proposal_can_change_only_the_description(project, description, why):
    subject = Workspace(tuning.plugin(project)).component(str(project / TRIAGE))
    objection = objection_to(subject, description)
    assert why in objection if why else objection is None


def objection_to(subject, description):
    return rewording.objection(subject, description, Config(), rewording.standing(subject, Config()))


def test_a_proposal_must_leave_room_for_its_rivals(project):
    files = {f".claude/skills/{name}/SKILL.md": skill("Use when asked.") for name in "ab"}
    settings = {"disableBundledSkills": True, "env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "400"}}
    write(project, files | {".claude/settings.json": json.dumps(settings)})
    subject = Workspace(project).skills[0]
    assert "no room" in objection_to(subject, "Use when asked. " * 30)
