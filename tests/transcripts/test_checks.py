"""Each check, where it fires and just short of that."""

import json

import pytest

from skillhone.transcripts.checks import CHECKS
from support.sandbox import write
from support.transcripts import Thread, agent_file, report_on, save_session, skill_file

WEB = {"package.json": "{}"}
WRITER = agent_file("w", "Output: docs/out.md\n\n**Status:** done | needs_retry")
STAGE = agent_file("w", "**Status:** complete | blocked")
FAN_OUT = (
    agent_file("w", "Spawn a and b.\n**Status:** complete")
    | agent_file("a", "**Status:** complete")
    | agent_file("b")
)
ORDERED = agent_file("a") | agent_file("b", description="Reviews. Invoked after a completes.")


def w(at=0, **options):
    return Thread("w", at=at, **options)


def turns(number, **usage):
    thread = w()
    for _ in range(number):
        thread.say(**usage)
    return thread


def peaks(*sizes):
    return [turns(1, cache_creation_input_tokens=size) for size in sizes]


def echoes(number):
    return w().bash(*(f"echo {n}" for n in range(number)))


def stuck(thread):
    return thread.bash("make", "make", "make")


def piped(runs):
    """With one agent that the others hand off to."""
    runs[-1].meta["agentType"] = "a"
    return runs


def during(*windows):
    return [w(start).say(wait=end - start) for start, end in windows]


def named(file, name):
    return {
        f".claude/agents/{file}.md": f"---\nname: {name}\ndescription: Use when there is work to do.\n---\n"
    }


def hook(event="PreToolUse", **handler):
    handler = {"type": "command", "command": "true"} | handler
    return {".claude/settings.json": json.dumps({"hooks": {event: [{"hooks": [handler]}]}})}


def nested():
    outer = w()
    inner = w(1, parent=outer).say()
    return [outer.say(wait=10), inner, w(20).say()]


# The check, its status, the project's files and the agents that ran.
CASES = [
    ("F1", "WARN", {}, [turns(2), turns(2), turns(2), stuck(turns(7))]),
    ("F1", "INFO", {}, [turns(1), turns(1), turns(1), turns(9)]),
    ("F1", "INFO", {}, [turns(2), turns(2), turns(2), turns(5)]),
    ("F1", "WARN", {}, [turns(2), turns(2), turns(2), turns(10)]),
    ("F1", "PASS", {}, [turns(2), turns(2), turns(2), turns(4)]),
    ("F1", "SKIP", {}, [turns(1), turns(1), turns(9)]),
    ("F3", "INFO", WRITER, [w().write("/p/docs/out.md")]),
    ("F3", "SKIP", {}, []),
    ("F4", "WARN", {}, [*peaks(20_000, 20_000), stuck(*peaks(50_000))]),
    ("F4", "INFO", {}, [turns(1), turns(1), turns(1, cache_creation_input_tokens=111)]),
    ("F4", "WARN", {}, peaks(20_000, 20_000, 81_000)),
    ("F4", "INFO", {}, peaks(5000, 5000, 40_000)),
    ("F4", "PASS", {}, [turns(1), turns(1), turns(1, cache_creation_input_tokens=110)]),
    ("F5", "WARN", {}, [*during((0, 0.1)), stuck(w())]),
    ("F5", "INFO", {}, during((0, 0.1), (0, 0.6))),
    ("F5", "WARN", {}, during((0, 10), (0, 100))),
    ("F5", "INFO", {}, [*during((0, 10)), Thread("Plan").say(wait=100)]),
    ("F5", "INFO", {}, [*during((0, 10)), w().bash("rm a").say(wait=3600)]),
    ("F5", "WARN", {}, [*during((0, 10)), Thread("Plan").say(wait=200)]),
    ("F5", "PASS", {}, during((0, 1), (0, 5), (3, 3))),
    ("F6", "WARN", {}, [turns(3, cache_read_input_tokens=20_000, cache_creation_input_tokens=50_000)]),
    ("F6", "WARN", {}, [turns(3, cache_creation_input_tokens=90_000)]),
    ("F6", "PASS", {}, [turns(3, input_tokens=14_000, cache_read_input_tokens=6000)]),
    ("F6", "SKIP", {}, [turns(2, input_tokens=90_000), turns(3, input_tokens=16_000)]),
    ("F7", "WARN", agent_file("x-log"), [Thread("x-log").say(model="claude-fable-5-2")]),
    ("F7", "PASS", agent_file("x-pm"), [Thread("x-pm").say()]),
    ("F7", "SKIP", agent_file("x-dev"), [Thread("x-dev").say(model="claude-opus-5-6")]),
    ("F8", "WARN", {}, [echoes(11)]),
    ("F8", "INFO", {}, [w().bash(*(f"grep -r {word}" for word in "abcdefghijk"))]),
    ("F8", "WARN", {}, [w().bash(*(f"grep -r {number}" for number in range(30)))]),
    ("F8", "PASS", {}, [echoes(10)]),
    ("F9", "INFO", {}, [w().write("a.md", wait=30.5)]),
    ("F9", "WARN", {}, [w().call("Read", wait=30.5)]),
    ("F9", "PASS", {}, [w().call("Read", wait=30).call("Read", wait=99)]),
    ("F10", "WARN", {}, [echoes(6).say().say().say()]),
    ("F10", "PASS", {}, [echoes(7).say().say().say(), echoes(3).say().say()]),
    ("G1", "FAIL", WRITER, [w().write("/p/docs/out.md", fails=True)]),
    ("G1", "FAIL", WRITER, [w().write("/p/mydocs/out.md")]),
    ("G1", "PASS", WRITER, [w().call("Edit", file_path="C:\\p\\docs\\out.md")]),
    ("G1", "PASS", WRITER, [w().bash("cat > docs/out.md <<E\nx\nE")]),
    ("G1", "FAIL", WRITER, [w().bash("cat docs/out.md")]),
    ("G1", "SKIP", agent_file("w"), [w().say()]),
    ("G2", "WARN", WRITER, [w().say("**Status:** done").say("It is done.")]),
    ("G2", "WARN", WRITER, [w().say("**Status:** finished")]),
    ("G2", "PASS", WRITER, [w().say("**Status:** Done\n\nMore words.")]),
    ("G2", "SKIP", {}, [w().say()]),
    ("G3", "INFO", WRITER, [w().say("**Status:** needs_retry")]),
    ("G3", "SKIP", {}, []),
    ("G4", "FAIL", WRITER, [w().say()]),
    ("G4", "PASS", WRITER, [w().say("**Status:** done"), w().write("/p/docs/out.md")]),
    ("G4", "SKIP", agent_file("w"), [w().say()]),
    ("G5", "INFO", {}, during((0, 1), (2, 3))),
    ("G5", "SKIP", {}, during((0, 1))),
    ("H1", "INFO", WEB, [Thread("Explore").read("/p/src/App.tsx")]),
    ("H1", "INFO", WEB | STAGE, [w().read("/p/a.ts").write("/p/b.ts")]),
    (
        "H1",
        "PASS",
        WEB | STAGE,
        [w().bash("ls | grep -v node_modules", "grep -r --exclude-dir node_modules a .")],
    ),
    ("H1", "FAIL", WEB | STAGE, [w().read("/p/src/App.tsx")]),
    ("H1", "FAIL", {"index.js": ""} | STAGE, [w().bash("cd src && cat app.js | head")]),
    ("H1", "PASS", WEB, [w().read("/p/a.json").bash("node a.js", "cat > b.js <<E\ncat c.js\nE")]),
    ("H1", "FAIL", WEB | agent_file("x-qa"), [Thread("x-qa").read("/p/a.ts")]),
    ("H1", "FAIL", WEB | agent_file("w", "Never read the source code."), [w().read("/p/a.ts")]),
    ("H1", "FAIL", WEB, [w(prompt="Test it without looking at the source.").read("/p/a.ts")]),
    ("H1", "INFO", WEB | agent_file("w", "RESULT: PASS"), [w().read("/p/a.ts")]),
    ("H1", "SKIP", {"main.py": ""}, [w().read("/p/src/app.js")]),
    ("H2", "WARN", STAGE, [w().bash("ls | while read f; do wc $f; done")]),
    ("H2", "PASS", {}, [w().bash("git commit -m 'x; for now; do less; done'")]),
    (
        "H3",
        "WARN",
        WEB | agent_file("w", "Output: a.md\nBegin with ## [date]"),
        [w().write("/p/a.md", "## Title")],
    ),
    ("H3", "PASS", WEB | WRITER, [w().write("/p/docs/out.md", "## Title")]),
    ("H2", "WARN", {}, [w().bash("for x in y; do b; done")]),
    ("H2", "INFO", {}, [Thread("Explore").bash("for x in y; do b; done")]),
    ("H4", "WARN", {}, [w().call("WebFetch", url="a").write("b").call("WebFetch", url="a")]),
    ("H4", "WARN", {}, [w().bash("make", "ls", "make")]),
    ("H4", "WARN", {}, [w().read("a", fails=True).read("a", fails=True).read("a", fails=True)]),
    ("H4", "PASS", {}, [w().read("a", fails=True).read("a"), w().read("a").bash("git pull").read("a")]),
    ("H4", "PASS", {}, [w().call("TaskOutput").call("TaskOutput").bash("sleep 9; ls", "sleep 9; ls")]),
    ("H5", "PASS", {}, [w().read("a", limit=50).read("a", offset=45, limit=50).read("a", offset="90")]),
    ("H3", "PASS", WEB | WRITER, [w().write("/p/docs/out.md").write("/p/other.md", "x")]),
    ("H3", "SKIP", WRITER, [w().write("/p/docs/out.md", "x")]),
    ("H4", "WARN", {}, [w().call("Grep", a=1, b=2).call("Grep", b=2, a=1)]),
    ("H4", "WARN", {}, [w().read("a").write("b").read("a")]),
    ("H4", "WARN", {}, [w().write("b").write("b")]),
    ("H4", "PASS", {}, [w().bash("test").read("a").write("a").read("a").bash("test"), w().bash("test")]),
    ("H2", "WARN", STAGE, [w().bash("if a; then for x in y; do b; done; fi")]),
    ("H2", "WARN", STAGE, [w().bash("bash -c 'while a; do b; done'")]),
    ("H2", "WARN", STAGE, [w().bash("until a; do b; done; echo 'open")]),
    ("H2", "PASS", {}, [w().bash("cat <<'END' > f\nfor x in y; do b; done\nEND\nls")]),
    ("H5", "WARN", {}, [w().read("a").read("a", limit=1).write("b").read("a", limit=1)]),
    ("H5", "PASS", {}, [w().read("a").read("a").write("a").read("a").read("a")]),
    ("W1", "INFO", {}, during((0, 1))),
    ("W1", "SKIP", {}, []),
    ("W3", "WARN", FAN_OUT, piped(during((0, 1), (1, 2), (2, 3), (3, 4)))),
    ("W3", "WARN", {}, during((0, 1), (1, 2), (2, 3), (3, 4))),
    ("W3", "INFO", {}, [*during((0, 1), (1, 2), (2, 3)), w(3).write("a")]),
    ("W4", "INFO", {}, during((0, 1), (1, 2))),
    ("W4", "WARN", FAN_OUT, [Thread("a").write("a"), Thread("b", at=5).write("b")]),
    ("W5", "WARN", {}, during((0, 10), (251, 260))),
    ("W5", "INFO", {}, during((0, 10), (200, 210))),
    ("W3", "PASS", {}, during((0, 2), (1, 2), (2, 3), (3, 4))),
    ("W3", "INFO", WRITER, during((0, 1), (1, 2), (2, 3), (3, 4))),
    ("W4", "WARN", FAN_OUT, piped(nested())),
    ("W4", "PASS", {}, during((0, 2), (1, 2), (2, 3), (3, 4))),
    ("W4", "INFO", WRITER, during((0, 1), (1, 2))),
    ("W5", "WARN", FAN_OUT, piped(during((0, 4), (6.1, 10)))),
    ("W5", "INFO", {}, during((0, 4), (6.1, 10))),
    ("W5", "PASS", {}, during((0, 4), (1, 2), (6, 10))),
    ("W7", "FAIL", ORDERED, [Thread("b"), Thread("a", at=1), Thread("b", at=2)]),
    ("W7", "PASS", ORDERED, [Thread("a"), Thread("b", at=1), Thread("a", at=2)]),
    ("W7", "SKIP", ORDERED, [Thread("b")]),
    ("S1", "FAIL", {".claude/agents/a.md": "---\nname: a\n---\n"}, []),
    ("S1", "FAIL", {".claude/agents/a.md": "---\ndescription: Use when needed.\n---\n"}, []),
    ("S1", "FAIL", {".claude/agents/a.md": "You review code."}, []),
    ("S1", "FAIL", {".claude/agents/a.md": "---\nname: [a\n  b: {\n---\n"}, []),
    ("S1", "PASS", agent_file("a") | {".claude/agents/ROUTING.md": "Who does what."}, []),
    ("S2", "PASS", agent_file("a") | named("_new.template", "[name]"), []),
    ("S1", "SKIP", {}, []),
    ("S2", "FAIL", agent_file("My_Agent"), []),
    ("S3", "WARN", named("a", "b"), []),
    ("S4", "WARN", agent_file("a", model="gpt-4"), []),
    *(
        ("S5", "FAIL", agent_file("a", **{key: "nonsense"}), [])
        for key in ("permissionMode", "memory", "color", "effort", "isolation")
    ),
    ("S6", "FAIL", named("a", "a") | named("b", "a"), []),
    ("S7", "FAIL", skill_file("My_Skill"), []),
    ("S7", "FAIL", skill_file("a" * 65), []),
    ("S8", "WARN", skill_file("a", more="name: b"), []),
    ("S9", "WARN", skill_file("a", description="x " * 400, more="when_to_use: " + "y " * 400), []),
    ("S10", "INFO", skill_file("a", "line\n" * 501), []),
    ("S11", "FAIL", skill_file("a", more="name: a") | skill_file("b", more="name: a"), []),
    ("S12", "FAIL", hook("PreToolUs"), []),
    ("S12", "PASS", {}, []),
    ("S13", "FAIL", hook(type="shell"), []),
    ("S14", "FAIL", hook(command=["ls", "-l"]), []),
    ("S14", "FAIL", hook(**{"if": "Bash(ls) && Bash(pwd)"}), []),
    ("S15", "WARN", {}, [w()]),
    ("S15", "PASS", WRITER, [w(), Thread("Plan"), Thread("new", isBuiltIn=True), Thread("kit:x")]),
    *(
        ("S16", "FAIL", skill_file("a", more=f"{key}: nonsense"), [])
        for key in ("context", "shell", "effort", "model")
    ),
    ("S17", "WARN", agent_file("a", tools="read, Write"), []),
    ("S17", "PASS", agent_file("a", tools="Read, Glob, LS"), []),
    ("S17", "WARN", skill_file("a", more="allowed-tools: Bash git"), []),
    ("O2", "INFO", agent_file("w"), [echoes(9).call("Edit")]),
    ("O2", "WARN", STAGE, [echoes(9).call("Edit")]),
    ("O2", "WARN", agent_file("w"), [echoes(10)]),
    ("O2", "PASS", agent_file("w"), [echoes(9)]),
    ("O2", "PASS", agent_file("w", disallowedTools="Write"), [echoes(10)]),
    ("O3", "INFO", agent_file("w"), [w().call("Skill", skill="tidy")]),
    ("O3", "PASS", agent_file("w", skills="[tidy]"), [w().call("Skill", skill="tidy")]),
    ("O4", "WARN", agent_file("a", description="Use when needed."), []),
    ("O4", "WARN", agent_file("a", description="A very capable reviewer of all kinds of source code."), []),
    ("O4", "WARN", {".claude/agents/a.md": "---\nname: a\n---\n"}, []),
    ("O4", "PASS", agent_file("a", description="Backend architect. Delegate only when a design is due."), []),
    ("O4", "PASS", agent_file("a", description="Updates the documentation. Spawned after each ticket."), []),
    ("O4", "PASS", agent_file("a", description="バグを調べて直す。エラーが出た時に使う。"), []),
    ("O5", "INFO", {}, [w(prompt="x" * 5001)]),
    ("O5", "WARN", STAGE, [w(prompt="x" * 5001)]),
    ("O5", "WARN", {}, [w(prompt="x" * 10_000)]),
    ("O5", "PASS", {}, [w(prompt="x" * 5000)]),
    ("O6", "WARN", skill_file("a", description="Deploy the site."), []),
    ("O6", "WARN", skill_file("a", description="Use when the user wants to deploy the site."), []),
    ("O6", "WARN", skill_file("db-reset", description="Use it on a broken database, to reset that."), []),
    ("O6", "WARN", skill_file("a", description="Builds the whole site and deploys it."), []),
    ("O6", "INFO", skill_file("a", description="Reviews a given branch, commit SHA or patch."), []),
    ("O6", "INFO", skill_file("a", description="Explains how teams test and release software."), []),
    ("O6", "PASS", skill_file("a", description="Styles a dropdown."), []),
    (
        "O6",
        "PASS",
        skill_file("a", description="Deploy the site.", more="disable-model-invocation: true"),
        [],
    ),
]
SOUND = agent_file("a", model="sonnet", color="red", tools="Read, Bash") | skill_file("b") | hook()
CASES += [(id, "PASS", SOUND, []) for id in [*(f"S{n}" for n in range(1, 18) if n != 15), "O4"]]


def result(project, id, files, agents, **options):
    write(project, files)
    report = report_on(save_session(project, *agents, **options), project)
    return next(check for check in report.checks if check.id == id)


@pytest.mark.parametrize(("id", "status", "files", "agents"), CASES, ids=[f"{c[0]}-{c[1]}" for c in CASES])
def test_status(project, id, status, files, agents):
    assert result(project, id, files, agents).status == status


def test_every_check_has_a_case_that_fires_and_one_that_does_not():
    firing = {id for id, status, *_ in CASES if status not in ("PASS", "SKIP")}
    quiet = {id for id, status, *_ in CASES if status in ("PASS", "SKIP")}
    assert firing == quiet == {check.id for check in CHECKS}
    assert len(CHECKS) == 46


@pytest.mark.parametrize(
    ("id", "agents", "value"),
    [
        ("F3", [w().write("/p/docs/out.md"), w().say()], 0.0006),
        ("G3", [w().say("**Status:** NEEDS_RETRY"), w().say()], 0.5),
        ("G5", [w().say("See a/b.md."), w(2, prompt="Read a/b.md").say("`x_y`"), w(4).say(), w(4.5)], 0.5),
        ("W1", during((0, 4), (1, 7)), 7),
    ],
)
def test_value(project, id, agents, value):
    assert result(project, id, WRITER, agents).value == value


def test_waiting_for_the_user_is_not_idle_time(project):
    main = Thread().say(wait=10).user("Go on.", wait=500).call("AskUserQuestion", wait=0)
    main.records[-1]["timestamp"] = Thread(at=900).records[0]["timestamp"]
    assert result(project, "W5", {}, during((0, 9), (900, 910)), main=main).value == 0.05


@pytest.mark.parametrize("id", ["W3", "W4", "W5"])
def test_agents_between_which_the_main_thread_works_are_ordinary(project, id):
    agents = during((0, 1), (100, 101), (200, 201), (300, 301))
    assert result(project, id, {}, agents, main=Thread().call("Edit", wait=50)).status == "INFO"


def test_an_agent_without_a_file_may_have_filled_the_idle_time(project):
    main = Thread().call("Agent", wait=20, subagent_type="Plan", prompt="Plan it.")
    assert result(project, "W5", {}, during((0, 10), (300, 310)), main=main).status == "INFO"


def test_a_finding_names_the_agents_file_and_what_is_on_disk(project):
    (finding,) = result(project, "G1", WRITER | {"docs/out.md": ""}, [w().bash("make docs")]).findings
    assert finding.path == ".claude/agents/w.md"
    assert finding.detail == "did not write docs/out.md (on disk now) in 1 call, and has not finished"


def test_a_lint_finding_has_its_line(project):
    (finding,) = result(project, "S4", agent_file("a", model="gpt-4"), []).findings
    assert finding.place == ".claude/agents/a.md:4"


@pytest.mark.parametrize("id", ["H1", "S3", "S15", "O5"])
def test_ignore_in_the_config(project, id):
    files = WEB | named("a", "b") | {"skillhone.toml": f'ignore = ["{id}"]'}
    assert result(project, id, files, [w(prompt="x" * 6000).read("a.js")]).status == "SKIP"


def test_personal_and_plugin_agents_are_declared(project, home):
    write(home, WRITER)
    plugin = {
        "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
        "kit/agents/x.md": "---\nname: x\ndescription: d\n---\nOutput: x.md",
    }
    agents = [w().say(), Thread("kit:x").say()]
    assert result(project, "S15", plugin, agents).status == "PASS"
    assert [finding.agent for finding in result(project, "G1", {}, agents).findings] == ["w", "kit:x"]


def test_a_parent_is_back_at_work_when_its_subagent_ends(project):
    outer = w()
    inner = w(1, parent=outer).say()
    agents = [outer.say(wait=10), inner, w(5).say()]
    assert [result(project, id, {}, agents).value for id in ("W3", "W4")] == [0.666667, 0.333333]


def test_agents_of_a_session_from_another_machine_are_not_called_undeclared(project):
    assert result(project, "S15", {}, [w()], cwd="/home/someone/else").status == "SKIP"


def test_paging_after_a_read_that_gave_only_a_preview_is_no_rereading(project):
    agent = w().read("a")
    agent.records[-1]["message"]["content"][0]["content"] = "<persisted-output>\nOutput too large"
    assert result(project, "H5", {}, [agent.read("a", limit=9).read("a", limit=9)]).status == "PASS"
