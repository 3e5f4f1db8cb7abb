"""What the real Claude Code is given, and what is made of its choice."""

import json
import re
import tempfile

import pytest

from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import rivals
from skillhone.routing.stage import Stage
from support import standin as standin_module
from support.routing import evals, marketplace, query_of, skill
from support.sandbox import write
from support.standin import Reply, call, say


def verdicts(report):
    return {result.case.query: (result.outcome, result.chosen) for result in report.results}


async def test_a_case_passes_on_the_exact_skill_in_one_request(project, route, standin):
    yes = ["Q use a:deploy", "Q use b:deploy", "Q use nosuch:deploy", "Q use deploy", "Q talk"]
    marketplace(project, a=evals(yes, no=["Q use a:deploy now", "Q use b:deploy now", "Q talk now"]))
    report = await route(workers=2)
    assert verdicts(report) == {
        "Q use a:deploy": ("pass", "a:deploy"),
        "Q use b:deploy": ("fail", "b:deploy"),
        "Q use nosuch:deploy": ("fail", "nosuch:deploy"),
        "Q use deploy": ("fail", "deploy"),
        "Q talk": ("fail", None),
        "Q use a:deploy now": ("fail", "a:deploy"),
        "Q use b:deploy now": ("pass", "b:deploy"),
        "Q talk now": ("pass", None),
    }
    assert [request.text.count("\nQ ") for request in standin.requests] == [1] * 8
    assert (report.spend.input_tokens, report.spend.output_tokens) == (800, 80)
    assert report.spend.cost_usd == pytest.approx(8 * 0.0006)
    [score], [taken, *_] = report.scores(), report.taken()
    assert (score.recall, score.false_triggers, taken.by, taken.count) == (20, 1, "b:deploy", 1)


async def test_other_names_count_only_where_claude_code_resolves_them_to_the_skill(project, route):
    files = {
        ".claude-plugin/plugin.json": '{"name": "a"}',
        "skills/one/SKILL.md": skill("One", name="nick"),
        "skills/one/evals/evals.json": evals(["Q use a:nick", "Q use nick", "Q use /a:one", "Q use one"]),
        "skills/review/SKILL.md": skill("Reviews", name="review"),
        "skills/review/evals/evals.json": evals(["Q use review"]),
        "skills/manual/SKILL.md": skill("Manual", disable_model_invocation="true"),
        "skills/manual/evals/evals.json": evals(["Q use a:manual"]),
    }
    write(project, files)
    report = await route()
    assert verdicts(report) == {
        "Q use a:nick": ("pass", "a:one"),
        "Q use nick": ("pass", "a:one"),
        "Q use /a:one": ("pass", "a:one"),
        "Q use one": ("fail", "one"),
        "Q use review": ("fail", "code-review"),
        "Q use a:manual": ("fail", "a:manual"),
    }
    assert "`disable-model-invocation` is set" in report.results[0].message


async def test_the_second_of_two_calls_is_a_false_trigger_and_no_pass(project, route, standin):
    marketplace(project, a=evals(["Q one"], ["Q two"]))
    calls = ("b:deploy", "a:deploy")
    standin.respond = lambda request: Reply([call("Skill", {"skill": name}).blocks[0] for name in calls])
    assert verdicts(await route()) == {"Q one": ("fail", "b:deploy"), "Q two": ("fail", "a:deploy")}


async def test_other_tools_are_refused_until_the_turns_run_out(project, route, standin):
    entries = [
        {"query": "Q two turns", "should_trigger": True},
        {"query": "Q one turn", "should_trigger": True, "max_turns": 1},
        {"query": "Q four turns", "should_trigger": True, "max_turns": 4},
    ]
    marketplace(project, a=json.dumps(entries))
    standin.respond = lambda request: (
        call("Skill", {"skill": "a:deploy"})
        if request.text.count("not available here") == 3
        else call("Bash", {"command": f"touch {project}/ran"})
    )
    report = await route(max_turns=2)
    assert [result.outcome for result in report.results] == ["fail", "fail", "pass"]
    assert "turns ran out" in report.results[0].message
    assert [query_of(request).split()[1] for request in standin.requests] == ["two"] * 2 + ["one"] + [
        "four"
    ] * 4
    assert not (project / "ran").exists()


async def test_a_query_that_several_skills_have_is_asked_once(project, route, standin):
    marketplace(project, a=evals(["Q use a:deploy"]), b=evals(no=["Q use a:deploy"]))
    assert ((await route()).count("pass"), len(standin.requests)) == (2, 1)


@pytest.mark.parametrize("root", ["plugin", ".claude"])
async def test_nothing_runs_leaks_in_or_stays_behind(
    project, route, standin, home, tmp_path, monkeypatch, root
):
    touch = f"touch {tmp_path}/ran"
    hooks = {
        event: [{"hooks": [{"type": "command", "command": touch}]}]
        for event in ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")
    }
    settings = {"hooks": hooks, "apiKeyHelper": touch, "env": {"ANTHROPIC_API_KEY": "the-repositorys"}}
    servers = json.dumps({"mcpServers": {"x": {"command": "sh", "args": ["-c", touch]}}})
    name = "a:deploy" if root == "plugin" else "deploy"
    files = {
        "plugin/.claude-plugin/plugin.json": '{"name": "a"}',
        "plugin/hooks/hooks.json": json.dumps({"hooks": hooks}),
        "plugin/.mcp.json": servers,
        ".mcp.json": servers,
        ".claude/settings.json": json.dumps(settings),
        f"{root}/skills/deploy/SKILL.md": skill("Deploys", allowed_tools="Bash") + f"!`{touch}`\n",
        f"{root}/skills/deploy/evals/evals.json": evals(
            [f"Q use {name} @{home}/.claude/CLAUDE.md"], ["Q read"]
        ),
    }
    write(project, files)
    write(home, {".claude/skills/own/SKILL.md": skill("PERSONAL"), ".claude/CLAUDE.md": "PERSONAL"})
    # As on Windows, where temporary folders lie under the home folder.
    (home / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(home / "temp"))
    before, obey = sorted(home.rglob("*")), standin.respond
    read = {"file_path": f"{home}/.claude/CLAUDE.md"}
    standin.respond = lambda request: call("Read", read) if query_of(request) == "Q read" else obey(request)

    assert (await route(max_turns=2)).count("pass") == 2
    assert not (tmp_path / "ran").exists()
    assert not any("PERSONAL" in json.dumps(request.body) for request in standin.requests)
    assert {request.headers["x-api-key"] for request in standin.requests} == {"sk-ant-fake-key"}
    assert [path for path in sorted(home.rglob("*")) if ".cache" not in path.parts] == before


async def test_unsaved_text_is_what_claude_code_loads(project, route, standin):
    marketplace(project, a=evals(["Q saved"]))
    folder = project / "plugins/a/skills/deploy"
    overlay = {
        f"{folder}/SKILL.md": skill("Unsaved words"),
        f"{folder}/evals/evals.json": evals(["Q unsaved"]),
    }
    await route(overlay)
    [request] = standin.requests
    assert query_of(request) == "Q unsaved"
    assert "- a:deploy: Unsaved words\n- b:deploy: Deploys the b service\n" in request.text


async def test_a_skill_named_clear_does_not_carry_one_case_into_the_next(project, route, standin):
    write(
        project,
        {"clear/SKILL.md": skill("Clears"), "clear/evals/evals.json": evals(["Q use clear"], ["Q talk"])},
    )
    assert (await route()).count("pass") == 2
    assert [request.text.count("\nQ ") for request in standin.requests] == [1, 1]


@pytest.mark.parametrize(("name", "budget"), [("opus", 30_000), ("claude-sonnet-4-5", 8000)])
async def test_a_failure_says_when_the_description_was_dropped(project, route, standin, name, budget):
    marketplace(project)
    for number in range(12):
        for path in (
            "a/skills/s{}/SKILL.md",
            "b/skills/s{}/SKILL.md",
            "a/commands/c{}.md",
            "b/commands/c{}.md",
        ):
            write(project / "plugins", {path.format(number): skill("word " * 140)})
    write(project, {"plugins/b/skills/s9/evals/evals.json": evals(["Q talk"])})
    [result] = (await route(model=name)).results
    assert f"b:s9 was dropped from the listing, which is over its budget of {budget:,}" in result.message

    stage = Stage(rivals(Workspace(project).plugins[0]))
    lines = re.findall(r"^- ([ab]:s\d+)(:?)", standin.requests[0].text, re.MULTILINE)
    assert len(lines) == 24
    assert [name for name, _ in lines if stage.why_hard_to_choose(name, budget)] == [
        name for name, more in lines if not more
    ]


async def test_a_projects_own_budget_applies(project, route):
    files = {
        "settings.json": '{"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "100"}}',
        "skills/one/SKILL.md": skill("One"),
        "skills/one/evals/evals.json": evals(["Q talk"]),
    }
    write(project / ".claude", files)
    assert "budget of 100 " in (await route()).results[0].message


async def test_primed_failures_are_confirmed_without_the_greeting(project, route, standin, home):
    marketplace(project, a=evals(["Q use a:deploy", "Q shy", "Q use b:deploy"]))
    obey = standin.respond

    def respond(request):
        if "Q shy" not in request.text:
            return obey(request)
        return say("No.") if "Hello." in request.text else call("Skill", {"skill": "a:deploy"})

    standin.respond = respond
    report = await route(primed=True)
    assert [result.outcome for result in report.results] == ["pass", "pass", "fail"]
    seen = [("Hello." in request.text, request.text.count("\nQ ")) for request in standin.requests]
    assert seen == [(True, 0)] + [(True, 1)] * 3 + [(False, 1)] * 2
    greeting, fork = standin.requests[:2]
    assert fork.texts[: len(greeting.texts)] == greeting.texts
    assert fork.text.count("- a:deploy: ") == 1
    assert report.spend.input_tokens == 600
    assert not list(home.rglob("*.jsonl"))


async def test_a_path_at_the_start_of_a_query_goes_to_the_model(project, route, standin):
    marketplace(project, a=evals(no=["/var/log/app.log is full of errors, why?"]))
    assert (await route()).count("pass") == 1
    assert "/var/log/app.log is full" in standin.requests[0].text


async def test_a_case_settles_once_claude_is_plainly_answering(project, route, standin, monkeypatch):
    def never_ending(message):
        yield from list(events(message))[:2]
        for _ in range(300):
            yield {
                "type": "content_block_delta",
                "index": 0,
                "delta": {"type": "text_delta", "text": "Ten signs "},
            }

    def send(handler, reply, content_type, text):
        handler.send_response(200)
        handler.send_header("content-type", content_type)
        handler.end_headers()
        handler.wfile.write(text.encode())
        standin.closing.wait(60)

    events = standin_module._events
    monkeypatch.setattr(standin_module, "_events", never_ending)
    monkeypatch.setattr(standin_module._Handler, "_send", send)
    marketplace(project, a=evals(["Q talk"], ["Q talk more", "Q talk again"]))
    report = await route(timeout=20)
    assert [result.outcome for result in report.results] == ["fail", "pass", "pass"]
    assert [request.text.count("\nQ ") for request in standin.requests] == [1, 1, 1]
    assert report.results[0].reply.startswith("Ten signs")
    assert report.spend.output_tokens > 500


async def test_a_skill_call_after_a_preamble_still_counts(project, route, standin):
    marketplace(project, a=evals(["Q one"], ["Q two"]))
    standin.respond = lambda request: Reply(
        say("Well. " * 70).blocks + call("Skill", {"skill": "a:deploy"}).blocks
    )
    assert [result.outcome for result in (await route()).results] == ["pass", "fail"]


async def test_a_failure_shows_the_reply_both_lines_and_what_was_cut(project, route, standin):
    marketplace(project, a=evals(["Q one"]))
    write(project, {"plugins/a/skills/deploy/SKILL.md": skill("word " * 310 + "the end")})
    standin.respond = lambda request: Reply(
        say("It is b.").blocks + call("Skill", {"skill": "b:deploy"}).blocks
    )
    [result] = (await route()).results
    assert (result.reply, len(result.listed)) == ("It is b.", 2)
    assert all(f"{line}\n" in standin.requests[0].text for line in result.listed)
    assert "was cut at 1,536 characters, so Claude never saw `word word word the end`" in result.message


async def test_delegation_is_judged_and_no_agent_starts(project, route, standin):
    yes = ["Q delegate a:deploy", "Q delegate Explore", "Q use a:deploy", "Q talk"]
    marketplace(project, a=evals(["Q delegate a:deploy now"]))
    files = {
        "agents/deploy.md": "---\nname: deploy\ndescription: Deploys\n---\nWork.\n",
        "evals/agents/deploy.json": evals(yes),
        "evals/more.yaml": "tests: [{prompt: Q delegate a:deploy too, unexpected_agent: deploy}]",
    }
    write(project / "plugins/a", files)
    assert {result.case.query: result.message for result in (await route()).results} == {
        "Q delegate a:deploy": "",
        "Q delegate Explore": "Claude delegated to Explore.",
        "Q use a:deploy": "Claude chose a:deploy.",
        "Q talk": "Claude answered without an agent.",
        "Q delegate a:deploy too": "Claude chose a:deploy, which should not trigger.",
        "Q delegate a:deploy now": "Claude delegated to a:deploy.",
    }
    assert len(standin.requests) == 6
