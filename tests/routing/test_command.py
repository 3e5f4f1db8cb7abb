"""`skillhone routing` as a user runs it."""

import json
import os
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import pytest

from support import sandbox
from support.routing import claude_processes, evals, marketplace, skill
from support.sandbox import write
from support.standin import say

PASSES = evals(["Q use a:deploy"])
A_EVALS = "plugins/a/skills/deploy/evals/evals.json"


@pytest.fixture
def planned(skillhone):
    """The (skill, query, should_trigger) of each case that these arguments choose."""

    def run(*arguments, **options):
        done = skillhone(
            "routing", "--dry-run", "--format=json", "--coverage-threshold=0", *arguments, **options
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return [(c["skill"], c["query"], c["should_trigger"]) for c in json.loads(done.stdout)["cases"]]

    return run


def test_a_run_reports_scores_and_a_repeat_is_free(project, skillhone, standin):
    marketplace(
        project, a=evals(["Q use a:deploy", "Q use b:deploy"], ["Q talk"]), b=evals(["Q use b:deploy"])
    )
    done = skillhone("routing", "--format", "json", "-o", "out.json", standin=standin)
    assert done.returncode == 1
    for line in (
        'FAIL  a:deploy should trigger on "Q use b:deploy"',
        f"  {A_EVALS}:7: Claude chose b:deploy.",
        "a:deploy  1/2 (50%)   0/1",
        "b:deploy takes 1 prompt from a:deploy",
        "FAILED: pass rate 75% is below 95%",
    ):
        assert line in done.stdout.splitlines()
    failed = json.loads((project / "out.json").read_text())["cases"][1]
    expected = {
        "skill": "a:deploy",
        "should_trigger": True,
        "chosen": "b:deploy",
        "outcome": "fail",
        "cached": False,
    }
    assert failed.items() >= expected.items()

    standin.requests.clear()
    done = skillhone("routing", "--plugin", "b*", standin=standin)
    assert (done.returncode, standin.requests) == (0, [])
    assert "1 passed (1 reused)" in done.stdout


def test_an_error_never_lets_a_run_pass_and_ci_formats_keep_text_as_text(
    project, skillhone, standin, tmp_path
):
    marketplace(project, a=evals(["Q use a:deploy", "Q status 400", "Q talk <b>|\x1b[2J\n::error::x"]))
    flags = ("routing", "--plugin=a", "--threshold=1")
    done = skillhone(*flags, "--format=junit", standin=standin)
    suite = ElementTree.fromstring(done.stdout)[0]
    assert (done.returncode, [suite.get(key) for key in ("tests", "failures", "errors")]) == (
        2,
        ["3", "1", "1"],
    )

    plan = skillhone(*flags, "--dry-run", "--format=markdown").stdout
    assert plan.startswith("## Routing evals") and "- Estimated cost: " in plan
    page = tmp_path / "summary.md"
    done = skillhone(*flags, "--format=github", standin=standin, env={"GITHUB_STEP_SUMMARY": str(page)})
    starts = [line.partition("title=")[0] for line in done.stdout.splitlines()]
    assert starts == [f"::error file={A_EVALS},line=7,", f"::error file={A_EVALS},line=11,", "::error "]
    assert "&lt;b&gt;\\|" in page.read_text()
    assert "\x1b" not in done.stdout + page.read_text()


@pytest.mark.parametrize(
    ("env", "headers"),
    [
        ({"CLAUDE_CODE_OAUTH_TOKEN": "fake-secret"}, {"authorization": "Bearer fake-secret"}),
        (
            {
                "ANTHROPIC_AUTH_TOKEN": "fake-secret",
                "ANTHROPIC_MODEL": "gateway-model",
                "ANTHROPIC_CUSTOM_HEADERS": "x-mode: true\nx-key: other-secret",
                "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS": "1",
            },
            {"authorization": "Bearer fake-secret", "x-mode": "true", "x-key": "other-secret"},
        ),
    ],
)
def test_tokens_and_gateways_work_and_stay_out_of_the_log(project, skillhone, standin, env, headers):
    marketplace(project, a=PASSES)
    env = {**env, "ANTHROPIC_BASE_URL": standin.url, "CME_DEBUG": "1"}
    done = skillhone("routing", "--plugin=a", env=env)
    [request] = standin.requests
    assert done.returncode == 0
    assert request.headers.items() >= headers.items()
    assert request.body["model"] == env.get("ANTHROPIC_MODEL", "claude-opus-5-6")
    assert "- b:deploy: " in request.text
    assert "ToolUseBlock" in done.stderr
    assert "-secret" not in done.stderr


def test_a_stored_login_works_and_without_one_the_run_says_what_to_set(project, skillhone, standin, home):
    marketplace(project, a=PASSES)
    env = {"ANTHROPIC_BASE_URL": standin.url}
    done = skillhone("routing", "--plugin=a", env=env)
    assert (done.returncode, standin.requests) == (2, [])
    assert "Set ANTHROPIC_API_KEY" in done.stderr

    login = {"accessToken": "fake-login", "expiresAt": 2**45, "scopes": ["user:inference"]}
    files = {
        ".credentials.json": json.dumps({"claudeAiOauth": login}),
        "skills/own/SKILL.md": skill("PERSONAL"),
    }
    write(home / ".claude", files)
    assert skillhone("routing", "--plugin=a", env=env).returncode == 0
    [request] = standin.requests
    assert request.headers["authorization"] == "Bearer fake-login"
    assert "PERSONAL" not in request.text
    assert not list(home.rglob("*.jsonl"))


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_an_interrupt_keeps_finished_cases_and_leaves_nothing(project, standin, home, tmp_path, send, number):
    marketplace(project, a=evals(["Q use a:deploy", "Q hang 1", "Q hang 2"]))
    (tmp_path / "temp").mkdir()
    command = [sandbox.SKILLHONE, "routing", "--plugin=a", "--format=json", "-j2"]
    env = sandbox.clean_env(home, standin, TMPDIR=str(tmp_path / "temp"))
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, start_new_session=True) as process:
        while len(standin.requests) < 3 and process.poll() is None:
            time.sleep(0.02)
        send(process.pid, number)
        report = json.loads(process.communicate(timeout=10)[0])
    assert process.returncode == 128 + number
    assert ([case["outcome"] for case in report["cases"]], report["summary"]["not_run"]) == (["pass"], 2)
    assert not claude_processes(home)
    assert not list((tmp_path / "temp").glob("skillhone-*"))


def test_coverage_needs_no_key_and_no_extra(project, home):
    marketplace(project, a=PASSES)
    script = "import sys; sys.modules['claude_agent_sdk'] = None; import skillhone.cli.__main__"

    def run(*arguments):
        return sandbox.run(
            sys.executable, "-c", script, "routing", *arguments, cwd=project, env=sandbox.clean_env(home)
        )

    done = run("--threshold=0")
    assert done.returncode == 1
    assert "1/2 skills have evals (50%)\n  no evals: plugins/b/skills/deploy" in done.stdout
    assert run("--threshold=0", "--coverage-threshold=50").returncode == 0
    done = run("--coverage-threshold=50")
    assert (done.returncode, "pip install" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({A_EVALS: '[{"query": "/clear", "should_trigger": true}]'}, "starts with `/name`"),
        ({A_EVALS: PASSES.encode("utf-16")}, "UTF-16"),
        ({"plugins/a/.claude-plugin/plugin.json": '{"name": "a",}'}, "does not load"),
        ({"plugins/a/evals/t.yaml": "tests: [{prompt: x, expected_skill: gone}]"}, "no skill `gone`"),
    ],
)
def test_a_faulty_file_fails_before_anything_is_spent(project, skillhone, standin, files, message):
    marketplace(project, a=PASSES)
    write(project, files)
    done = skillhone("routing", "--coverage-threshold=0", standin=standin)
    assert (done.returncode, message in done.stdout, standin.requests) == (1, True, [])


@pytest.mark.parametrize(
    "arguments",
    [
        ["nowhere"],
        ["--plugin=z*"],
        ["--skill=z"],
        ["--query=new", "--should-not-trigger"],
        ["-j0"],
        ["--threshold=nan"],
        ["--suggest=deploy"],
    ],
)
def test_a_bad_argument_is_exit_2(project, skillhone, arguments):
    marketplace(project, a=PASSES)
    done = skillhone("routing", *arguments)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)


def test_cases_are_chosen_by_path_name_or_query(project, planned, tmp_path):
    marketplace(project, a=evals(["one"], ["two"]), b=evals(["two"]))
    write(
        project,
        {".claude/skills/own/SKILL.md": skill("Own"), ".claude/skills/own/evals/evals.json": evals(["3"])},
    )
    one, not_two, two = ("a:deploy", "one", True), ("a:deploy", "two", False), ("b:deploy", "two", True)
    assert planned() == [one, not_two, two]
    assert planned(".claude/skills") == planned("--skill=own") == [("own", "3", True)]
    assert (
        planned(A_EVALS) == planned(project / "plugins/a", cwd=tmp_path / "project/.claude") == [one, not_two]
    )
    assert planned("--query=two") == [not_two, two]
    assert planned("--skill=b:*", "--query=new", "--should-not-trigger") == [("b:deploy", "new", False)]


def test_written_cases_read_back_the_same(project, planned):
    marketplace(project, a=evals(["no", 'x: "y"\n# 日本語 '], ["null"]), b=evals(["null"]))
    assert planned("--write-cases", "out/cases.yaml") == planned("out/cases.yaml") != []


def test_the_estimate_is_near_the_size_of_the_real_request(project, skillhone, standin):
    marketplace(project, a=PASSES)
    flags = ("routing", "--plugin=a", "--format=json")
    estimate = json.loads(skillhone(*flags, "--dry-run", standin=standin).stdout)["summary"]["estimate"]
    assert (estimate["requests"], standin.requests) == (1, [])
    skillhone(*flags, standin=standin)
    tokens = int(standin.requests[0].headers["content-length"]) / 3
    assert estimate["cost_usd"] == pytest.approx(tokens * 5 / 1e6, rel=0.25)


def test_suggestions_are_added_after_the_existing_queries(project, skillhone, standin):
    marketplace(project, a=evals(["Ship it"]))
    drafts = {"positives": ["Roll out a", "/deploy"], "negatives": ["ship it", "Roll out b"]}
    standin.respond = lambda request: say(json.dumps(drafts))
    done = skillhone("routing", "--suggest", "a:deploy", standin=standin)
    assert f"Added 2 to {A_EVALS}" in done.stdout
    assert json.loads((project / A_EVALS).read_text()) == json.loads(
        evals(["Ship it", "Roll out a"], ["Roll out b"])
    )
    assert "Deploys the b service" in standin.requests[0].text


def test_a_query_without_a_skill_says_what_claude_picks(project, skillhone, standin):
    marketplace(project)
    done = skillhone("routing", "--query", "Q use b:deploy", standin=standin)
    assert (done.returncode, done.stdout.splitlines()[:2]) == (
        0,
        ["Claude chose b:deploy.", "  Listed:  b:deploy: Deploys the b service"],
    )
    assert skillhone("routing", "--query", "Q status 400", standin=standin).returncode == 2


def test_a_long_markdown_report_fits_a_comment(project, skillhone, standin):
    marketplace(project, a=evals([f"Q talk {number} {'on and ' * 4000}" for number in range(3)]))
    comment = skillhone("routing", "--plugin=a", "--format=markdown", standin=standin).stdout
    assert len(comment.encode()) < 65_536
    assert "- FAILED" in comment and "1 more row would not fit" in comment and "| Skill | Recall" in comment
