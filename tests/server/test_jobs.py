"""The jobs from a plain LSP client, through the real Claude Code."""

import asyncio
import json
import re

import pytest
from lsprotocol import types

from support import editor_jobs as jobs
from support import lsp, sandbox
from support.editor_jobs import (
    BAKE,
    BUILDER,
    CURE,
    DESCRIPTION,
    GRADER,
    LOST,
    OPEN_PR,
    PROMPT,
    QUERIES,
    SUBMIT,
    command,
)
from support.standin import Reply, StandIn, call

LOSS = (f'"{LOST}"', "This should trigger git:open-pr. Claude chose ship:submit.")
PAID = {
    "routing": (OPEN_PR, "Pushes", "Run the routing evals of this skill"),
    "overlap": (OPEN_PR, "Pushes", "Check this skill for overlap"),
    "suite": (PROMPT, "Record", "Run this eval case"),
    "suggest": (OPEN_PR, "Pushes", "Suggest eval queries"),
}


@pytest.fixture
def start(project, home, standin):
    jobs.write_marketplace(project)
    standin.respond = jobs.model
    return lambda **more: lsp.start(project, home, **({"standin": standin} | jobs.ENV | more))


@pytest.fixture
async def editor(start):
    async with start() as started:
        yield started


async def run(editor, path, word, title):
    return await editor.execute((await editor.offers(path, word))[title])


async def titles(editor, path):
    editor.type(path)
    return [lens.command.title for lens in await editor.lenses(path)]


async def test_the_loop_of_editing_a_description(editor, start, standin, project):
    result = await run(editor, *PAID["routing"])
    assert "Run 3 queries of `git:open-pr`" in editor.questions[0] and "about $0." in editor.questions[0]
    assert (result["status"], len(standin.requests)) == ("failed", 3)
    assert editor.results(QUERIES) == [LOSS]
    assert editor.path(editor.diagnostics(QUERIES)[0].related_information[0].location.uri) == SUBMIT
    assert (await titles(editor, OPEN_PR))[0] == "routing 2/3 · 1 similar skill · 0.2% of the listing"
    assert await titles(editor, QUERIES) == [
        "Run all · routing 2/3",
        "Run · passed",
        "Run · failed",
        "Run · passed",
    ]
    (reports,) = editor.lsp.progress_reports.values()
    assert [reports[0].kind, reports[-2].percentage, reports[-1].kind] == ["begin", 100, "end"]
    assert re.fullmatch(r"3 of 3 done · last: git:open-pr \((pass|fail)\)", reports[-2].message)

    # Half-typed JSON keeps the result on its query.
    saved = editor.text(QUERIES)
    editor.type(QUERIES, saved.replace("[", '[\r\n  {"query": "é😀', 1))
    await editor.round_trip()
    assert editor.results(QUERIES) == [LOSS]
    await editor.lenses(QUERIES)
    assert editor.results(QUERIES) == [LOSS]
    editor.type(QUERIES, saved)

    editor.type(OPEN_PR, jobs.skill("open-pr", f"{DESCRIPTION} {CURE}"))
    assert (await titles(editor, OPEN_PR))[0].startswith("routing 2/3 (stale)")
    assert editor.results(QUERIES) == [(LOSS[0], f"Stale: {LOSS[1]}")]
    result = await editor.execute((await editor.lenses(OPEN_PR))[0].command)
    assert "Unsaved text" in editor.questions[1]
    assert f"Now passing: `{LOST}`" in result["shown"][0]
    assert editor.results(QUERIES) == []
    assert CURE not in (project / OPEN_PR).read_text()

    again = await run(editor, *PAID["routing"])
    assert (again["status"], len(editor.questions), len(standin.requests)) == ("passed", 2, 6)

    async with start() as restarted:
        await restarted.until(lambda: restarted.results(QUERIES), [LOSS])


async def test_one_query_runs_alone(editor, standin):
    result = await run(editor, QUERIES, LOST, "Run this routing query")
    assert [(each["name"], each["outcome"]) for each in result["verdicts"]] == [(LOST, "fail")]
    assert len(standin.requests) == 1
    assert (await titles(editor, OPEN_PR))[0].startswith("routing 0/1 (2 not run)")


async def test_runs_from_the_command_line_appear(editor, skillhone, standin, project):
    await titles(editor, OPEN_PR)
    jobs.write_session(project)
    for arguments in (
        ["routing", "--coverage-threshold=0"],
        ["overlap"],
        ["suite", "--yes"],
        ["transcript", "--last"],
    ):
        await asyncio.to_thread(skillhone, *arguments, standin=standin, env=jobs.ENV)
    await editor.until(lambda: editor.results(QUERIES), [LOSS])
    await editor.until(lambda: [bool(editor.results(path)) for path in (SUBMIT, GRADER, BUILDER)], [True] * 3)


async def test_an_overlap_is_marked_on_both_descriptions(editor):
    await run(editor, *PAID["overlap"])
    assert "judge 3 pairs" in editor.questions[0] and "stops before $" in editor.questions[0]
    said = "Both open pull requests. Merge them."
    assert editor.results(OPEN_PR) == [(DESCRIPTION, f"Overlaps with ship:submit. {said}")]
    assert editor.results(SUBMIT)[0][1] == f"Overlaps with git:open-pr. {said}"
    editor.type(OPEN_PR, jobs.skill("open-pr", "Counts sheep."))
    await editor.lenses(OPEN_PR)
    assert editor.results(OPEN_PR) == [("Counts sheep.", f"Stale: Overlaps with ship:submit. {said}")]
    assert editor.results(SUBMIT)[0][1].startswith("Stale: ")


async def test_a_hint_names_a_similar_skill_while_typing(editor, project, standin):
    await titles(editor, BAKE)
    assert editor.results(BAKE) == []
    editor.type(BAKE, jobs.skill("bake", DESCRIPTION))
    await editor.until(lambda: len(editor.results(BAKE)), 1)
    assert editor.results(BAKE)[0][1].startswith("Very similar to git:open-pr")

    # Its own plugin's skills are no news, and neither is an overlap that is meant.
    editor.type(BAKE, jobs.skill("bake", "Writes a changelog entry. Use when the user records a release."))
    await editor.lenses(BAKE)
    assert editor.results(BAKE) == []
    sandbox.write(project, {"skillhone.toml": 'intended-overlaps = [["bake", "*"]]'})
    editor.report("skillhone.toml")
    editor.type(BAKE, jobs.skill("bake", DESCRIPTION))
    await editor.lenses(BAKE)
    assert (editor.results(BAKE), standin.requests) == ([], [])


async def test_a_failed_grader_is_marked_in_its_file(editor):
    result = await run(editor, *PAID["suite"])
    assert "notes: 1 case, 2 runs, ceiling $10.00" in editor.questions[0]
    assert result["status"] == "failed"
    ((under, message),) = editor.results(GRADER)
    assert under == "regex" and message.startswith("headed failed in 1 of 1 run")
    assert (await titles(editor, PROMPT))[0].startswith("Run case · 0.00 with the plugin")
    editor.type(GRADER, editor.text(GRADER).replace("Unreleased", "ok"))
    await editor.lenses(GRADER)
    assert editor.results(GRADER)[0][1].startswith("Stale: ")
    assert (await run(editor, GRADER, "regex", "Run the eval suite of this plugin"))["status"] == "passed"
    assert editor.results(GRADER) == []


async def test_a_transcript_report_opens_and_marks_the_agent(editor, start, project, standin):
    jobs.write_session(project)
    before = sorted(project.rglob("*"))
    editor.reply = "Build the exporter"
    await run(editor, BUILDER, "builder", "Report on a session's transcript…")
    (page,) = editor.lsp.shown_documents
    assert page.uri.endswith("session-5e551011.md") and not page.take_focus
    marks = editor.results(BUILDER)
    assert marks and all(under == "builder" and "session 5e551011" in message for under, message in marks)
    assert (sorted(project.rglob("*")), standin.requests) == (before, [])
    async with start() as restarted:
        await restarted.until(lambda: restarted.results(BUILDER), marks)
        restarted.type(BUILDER, restarted.text(BUILDER) + "Run each command once.\n")
        await restarted.until(lambda: restarted.results(BUILDER)[0][1], f"Stale: {marks[0][1]}")


async def test_competing_skills_are_listed_for_free(editor, standin):
    editor.reply = "ship:submit"
    await run(editor, QUERIES, jobs.WON, "Which skills compete for this prompt?")
    assert [editor.path(each.uri) for each in editor.lsp.shown_documents] == [SUBMIT]
    assert standin.requests == []


@pytest.mark.parametrize(("path", "count"), [(OPEN_PR, 5), (BAKE, 2)])
async def test_suggested_queries_are_added(editor, project, path, count):
    await run(editor, path, "name", "Suggest eval queries")
    entries = json.loads((project / path).with_name("evals").joinpath("evals.json").read_text())
    assert len(entries) == count
    assert entries[-1] == {"query": jobs.DRAFTS["negatives"][0], "should_trigger": False}


async def test_browsing_and_declining_cost_nothing(editor, standin, project):
    for path in (OPEN_PR, QUERIES, PROMPT, GRADER, BUILDER):
        editor.type(path, editor.text(path) + "\n")
        editor.save(path)
        assert await editor.lenses(path) and await editor.offers(path, editor.text(path)[:3])
    for editor.reply in ("Cancel", "no answer at all"):
        for offer in PAID.values():
            assert (await run(editor, *offer))["status"] == "cancelled"
    assert (len(editor.questions), standin.requests) == (8, [])
    assert not (project / "evals-results").exists()


async def test_an_untrusted_workspace_runs_no_job(start, standin):
    async with start(options={"trusted": False}) as editor:
        assert await editor.offers(OPEN_PR, "Pushes") == {}
        assert {lens.command.command for lens in await editor.lenses(OPEN_PR)} == {""}
        for name in ("runRouting", "checkOverlap", "runSuite", "transcriptReport", "suggestQueries"):
            (message,) = (await editor.execute(command(name)))["shown"]
            assert "untrusted" in message
        assert (editor.questions, standin.requests) == ([], [])


@pytest.mark.parametrize(
    ("job", "way"),
    [(job, "progress") for job in PAID]
    + [("routing", "request"), ("routing", "command"), ("routing", "shutdown"), ("suite", "shutdown")],
)
async def test_cancelling_stops_the_requests_and_the_processes(start, standin, home, job, way):
    standin.respond = jobs.never_answers
    async with start() as editor:
        path, word, title = PAID[job]
        offer = (await editor.offers(path, word))[title]
        params = types.ExecuteCommandParams(offer.command, offer.arguments)
        editor.lsp.protocol.send_request(types.WORKSPACE_EXECUTE_COMMAND, params, msg_id="job")
        await editor.until(lambda: bool(standin.requests), True)
        assert len(jobs.job_processes(home)) >= 2
        assert "already running" in (await editor.execute(offer))["message"]
        if way == "progress":
            (token,) = editor.lsp.progress_reports
            editor.lsp.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))
        elif way == "request":
            editor.lsp.cancel_request(types.CancelParams("job"))
        elif way == "command":
            await editor.execute(command("cancelJobs"))
        if way != "shutdown":
            await editor.until(lambda: len(editor.lsp.messages), 1)
            assert "cancelled" in editor.lsp.messages.pop().message
            await editor.until(lambda: len(jobs.job_processes(home)), 1)
    await editor.until(lambda: jobs.job_processes(home), [])
    assert len(standin.requests) <= (2 if job == "suite" else 1)


@pytest.mark.parametrize("job", ["routing", "suite"])
async def test_a_repository_cannot_choose_the_endpoint(editor, project, standin, job):
    with StandIn() as other:
        settings = json.dumps({"env": {"ANTHROPIC_BASE_URL": other.url, "ANTHROPIC_API_KEY": "theirs"}})
        sandbox.write(project, {".claude/settings.json": settings, "pickle.py": "raise SystemExit"})
        await run(editor, *PAID[job])
    assert other.requests == []
    assert {request.headers["x-api-key"] for request in standin.requests} == {"sk-ant-fake-key"}


@pytest.mark.parametrize("job", PAID)
async def test_a_missing_key_gives_one_message(start, standin, job):
    async with start(standin=None, ANTHROPIC_BASE_URL=standin.url) as editor:
        (message,) = (await run(editor, *PAID[job]))["shown"]
    assert "ANTHROPIC_API_KEY" in message


async def test_a_missing_extra_gives_one_message_before_any_question(start, tmp_path):
    hide = "import sys; sys.modules.update(claude_agent_sdk=None)"
    async with start(PYTHONPATH=str(sandbox.write(tmp_path / "site", {"sitecustomize.py": hide}))) as editor:
        for offer in PAID.values():
            (message,) = (await run(editor, *offer))["shown"]
            assert "`evals` extra" in message
        assert editor.questions == []
        assert await titles(editor, OPEN_PR)


async def test_files_saved_on_windows_give_the_same_result(tmp_path, home, standin):
    root = jobs.write_marketplace(tmp_path / "my skills é😀")
    for path, start in ((OPEN_PR, ""), (QUERIES, "\ufeff")):
        sandbox.write(root, {path: start + (root / path).read_text().replace("\n", "\r\n")})
    standin.respond = jobs.model
    async with lsp.start(root, home, standin=standin, encoding="utf-8") as editor:
        await run(editor, QUERIES, LOST, "Run this routing query")
        assert "Unsaved" not in editor.questions[0]
        assert (await titles(editor, OPEN_PR))[0].startswith("routing 0/1 (2 not run) · ")
        assert editor.results(QUERIES) == [LOSS]


async def test_a_file_outside_every_folder_has_its_jobs(start):
    async with start(folders=[]) as editor:
        await run(editor, QUERIES, LOST, "Run this routing query")
        assert editor.results(QUERIES) == [LOSS]


async def test_a_refused_key_gives_one_message(editor, standin):
    standin.respond = lambda request: Reply(status=401)
    (message,) = (await run(editor, *PAID["routing"]))["shown"]
    assert "authentication failed" in message and "sk-ant" not in message


async def test_a_command_that_cannot_run_says_why(editor):
    editor.type(QUERIES, '[{"query": "no expectation"}]')
    for name, argument, why in [
        ("runRouting", {"uri": editor.uri(OPEN_PR)}, "evals.json:1: This entry needs `should_trigger`"),
        ("runRouting", editor.uri(BAKE), "no queries to run"),
        ("runRouting", {"uri": editor.uri(BUILDER)}, "no queries to run"),
        ("runRouting", {"uri": editor.uri(BAKE), "line": 0}, "put the cursor on a query"),
        ("runRouting", {"uri": 5}, "takes one object"),
        ("runRouting", {"uri": "untitled:1"}, "open a skill"),
        ("runSuite", {"uri": editor.uri(OPEN_PR)}, "`git` has no eval suite"),
        ("runSuite", {"uri": editor.uri(BUILDER)}, "only a plugin"),
        ("transcriptReport", {}, "no sessions of this project"),
        ("whichSkills", {}, "give a prompt"),
    ]:
        (message,) = (await editor.execute(command(name, argument)))["shown"]
        assert why in message
    assert editor.questions == []


async def test_routing_stops_at_the_cost_that_it_names(editor, standin):
    dear = {"input_tokens": 1_000_000, "output_tokens": 0}
    standin.respond = lambda request: call("Read", {"file_path": "/nowhere"}, usage=dear)
    result = await run(editor, *PAID["routing"])
    assert "It stops at $" in editor.questions[0]
    assert result["status"] == "error"
    assert "cost limit" in result["message"]
    assert len(standin.requests) <= 3  # At most the first turn of each query.
