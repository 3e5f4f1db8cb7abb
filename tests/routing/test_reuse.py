import shutil
from pathlib import Path

import pytest

from skillhone.claude.disk.workspace import Workspace
from skillhone.jobs import agent_sdk, store
from skillhone.routing import cases
from skillhone.routing.plan import Options, make_plan
from skillhone.routing.saved import saved_results
from support.routing import evals, marketplace, obey, query_of, skill
from support.sandbox import write
from support.standin import Reply, say

QUERY = "Q use a:deploy"


async def test_only_passes_are_reused(project, route, standin):
    marketplace(project, a=evals([QUERY, "Q talk", "Q status 400"]))
    before = sorted(project.rglob("*"))
    await route()
    standin.requests.clear()
    report = await route()
    assert [(r.outcome, r.cached) for r in report.results] == [
        ("pass", True),
        ("fail", False),
        ("error", False),
    ]
    assert {query_of(request) for request in standin.requests} == {"Q talk", "Q status 400"}
    assert sorted(project.rglob("*")) == before


async def test_a_pass_holds_only_while_its_inputs_do(project, route, monkeypatch):
    marketplace(project, a=evals([QUERY]))
    await route()

    def reused(files=None, env=None, **options):
        overlay = {str(project / "plugins" / name): text for name, text in (files or {}).items()}
        with pytest.MonkeyPatch.context() as patch:
            for name, value in (env or {}).items():
                patch.setenv(name, value)
            return bool(
                make_plan(cases.select(Workspace(project, overlay).skills).groups, Options(**options)).reused
            )

    assert reused()
    assert reused({"a/skills/deploy/SKILL.md": skill("Deploys the a service") + "More.\n"})
    assert reused(env={"ANTHROPIC_API_KEY": "another"}, workers=9)
    assert not reused({"b/skills/deploy/SKILL.md": skill("Deploys anything")})
    assert not reused({"b/commands/ship.md": skill("Ships")})
    assert not reused({"b/agents/shipper.md": skill("Ships")})
    assert not reused({"a/skills/deploy/evals/evals.json": evals(no=[QUERY])})
    for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_DEFAULT_OPUS_MODEL", "SLASH_COMMAND_TOOL_CHAR_BUDGET"):
        assert not reused(env={name: "1"})
    for options in ({"model": "haiku"}, {"max_turns": 2}, {"primed": True}, {"reuse": False}, {"runs": 2}):
        assert not reused(**options)
    monkeypatch.setattr(agent_sdk, "claude_version", lambda: "9.0.0")
    assert not reused()


async def test_a_case_that_failed_and_passed_is_flaky_and_never_reused(project, route, standin):
    marketplace(project, a=evals([QUERY]))
    seen = []
    for respond in (lambda _: say("No."), obey, lambda _: Reply(status=400), obey):
        standin.respond = respond
        [result] = (await route()).results
        seen.append((result.outcome, result.flaky, result.cached))
    assert seen == [
        ("fail", False, False),
        ("pass", True, False),
        ("error", True, False),
        ("pass", True, False),
    ]


async def test_every_run_of_a_case_must_pass(project, route, standin):
    marketplace(project, a=evals([QUERY, f"{QUERY} steady"]))
    standin.respond = lambda request: say("No.") if len(standin.requests) == 2 else obey(request)
    results = (await route(runs=3)).results
    assert [(r.outcome, r.passes, r.runs, r.flaky) for r in results] == [
        ("fail", 2, 3, True),
        ("pass", 3, 3, False),
    ]
    assert [result.cached for result in (await route()).results] == [False, True]


async def test_saved_results_follow_their_queries_and_go_stale(project, route):
    marketplace(project, a=evals([QUERY, "Q talk"]))
    await route()
    write(project, {"plugins/a/skills/deploy/evals/evals.json": evals(["Q new", "Q talk", QUERY])})

    def saved(overlay=None):
        found = saved_results(Workspace(project, overlay).skills[:1])
        return [(each.result.case.line, each.result.outcome, each.stale) for each in found]

    assert saved() == [(7, "fail", False), (11, "pass", False)]
    edited = {str(project / "plugins/b/skills/deploy/SKILL.md"): skill("Other words")}
    assert saved(edited) == [(7, "fail", True), (11, "pass", True)]


def test_results_that_0_1_0_saved_open_whole(project):
    marketplace(project, a=evals(["Q use a:deploy", "Q use b:deploy"]))
    shutil.copytree(Path(__file__).with_name("saved-0.1.0"), store.folder("routing"))
    saved = saved_results(Workspace(project).skills)
    assert [(it.result.outcome, it.result.chosen, it.result.message, it.stale) for it in saved] == [
        ("pass", "a:deploy", "", False),
        ("fail", "b:deploy", "Claude chose b:deploy.", False),
    ]
