"""Commands with several folders, double clicks and outages, and the list of tests."""

import asyncio

import pytest

from support import editor_jobs as jobs
from support import lsp, sandbox
from support.editor_jobs import LOST, OPEN_PR, WON, command
from support.routing import evals
from support.standin import Reply


@pytest.fixture
def start(project, home, standin):
    standin.respond = jobs.model
    return lambda **more: lsp.start(project, home, standin=standin, **jobs.ENV, **more)


async def test_a_workspace_command_covers_every_folder(start, project):
    sandbox.write(project, {"a/README.md": "No skills.\n"})
    for name in ("b", "c"):
        skill = f"{name}/.claude/skills/{name}-job"
        files = {"SKILL.md": jobs.skill(f"{name}-job", "Does a job."), "evals/evals.json": evals(no=[name])}
        sandbox.write(project / skill, files)
    async with start(folders=["a", "b", "c"]) as editor:
        result = await editor.execute(command("runRouting", {"scope": "workspace"}))
        assert [verdict["group"] for verdict in result["verdicts"]] == ["b-job", "c-job"]
        assert [line[:15] for line in result["message"].splitlines()] == [
            "b: routing 1/1.",
            "c: routing 1/1.",
        ]

        editor.reply = str(project / "c")
        await editor.execute(command("whichSkills", {"scope": "workspace", "query": "a job"}))
        assert editor.questions[2] == "In which folder?"


async def test_a_double_click_asks_once(start, project):
    jobs.write_marketplace(project)
    async with start() as editor:
        editor.reply = "Cancel"
        click = command("runRouting", editor.uri(OPEN_PR))
        first = asyncio.create_task(editor.execute(click))
        await asyncio.sleep(0)
        assert (await editor.execute(click))["status"] == "cancelled"
        assert not first.done()
        await first
        assert len(editor.questions) == 1


async def test_an_outage_is_no_score(start, project, standin):
    jobs.write_marketplace(project)
    standin.respond = lambda request: Reply(status=400)
    async with start() as editor:
        await editor.execute(command("runRouting", {"uri": editor.uri(OPEN_PR), "query": WON}))
        editor.type(OPEN_PR)
        assert (await editor.lenses(OPEN_PR))[0].command.title.startswith("routing got no verdict")


async def test_the_list_of_tests_has_the_results_of_any_run(start, project, standin, skillhone):
    jobs.write_marketplace(project)
    async with start(options={"tests": True}) as editor:
        outcomes = {}

        @editor.lsp.feature("skillhone/tests")
        def listed(params):
            outcomes.update({test.name: test.last and test.last.outcome for test in params.tests})

        await asyncio.to_thread(skillhone, "routing", "--coverage-threshold=0", standin=standin)
        await editor.until(lambda: [outcomes.get(name) for name in (WON, LOST)], ["pass", "fail"])
