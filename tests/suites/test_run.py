"""`skillhone suite` with the real `claude plugin eval`, and a stand-in for the model."""

import asyncio
import json
import os
import pty
import pwd
import signal
import subprocess
import tempfile
import time

import pytest

from skillhone.claude.disk.workspace import Workspace
from skillhone.suites import sandbox as bash_sandbox
from skillhone.suites.choose import choose_suites
from skillhone.suites.marks import last_results
from skillhone.suites.options import Options
from skillhone.suites.plan import plan_suites
from skillhone.suites.run import run_suites
from support import sandbox
from support.sandbox import write
from support.standin import Reply, call, say
from support.suites import CASE, GRADER, PROMPT, RESULTS, front, is_judge, model, plugin, under

SCAFFOLDED = {
    "case.yaml": 'schema_version: "1.1"\nname: entry\ncontext: {scaffold_script: scaffold.sh}\n',
    "scaffold.sh": 'cp "$(dirname "$0")/fixtures/seed.txt" .\n',
    "fixtures/seed.txt": "seeded",
    "graders/seed.md": front("type: regex\npattern: seeded\ntarget: {source: file, path: seed.txt}"),
}
DEAR = {"input_tokens": 1000, "output_tokens": 20_000}  # $0.404
JUDGED = {"plugins/notes/evals/entry/graders/quality.md": front("type: llm\ncriteria: Done?")}
NO_RETRY = {"x-should-retry": "false"}


@pytest.fixture
def env(home, standin, tmp_path_factory):
    standin.respond = model()
    # Claude Code keeps the folder of a failed run.
    return sandbox.clean_env(home, standin, TMPDIR=str(tmp_path_factory.mktemp("t")), EVALS_ALLOW_BASH="0")


@pytest.fixture
def suite(project, env):
    write(project / "plugins/notes", plugin(entry=CASE))

    def run(*arguments, **variables):
        return sandbox.run(sandbox.SKILLHONE, "suite", *arguments, cwd=project, env=env | variables)

    return run


@pytest.fixture
def saved(project):
    return project / "evals-results/notes.json"


def rows(result):
    return [line.split() for line in result.stdout.splitlines() if line.startswith("notes  ")]


def earlier_results(saved):
    write(saved.parent, {saved.name: (RESULTS / "full.json").read_bytes()})
    return saved.read_bytes()


def processes_in(folder):
    listing = subprocess.run(["ps", "-ww", "-eo", "args"], capture_output=True, text=True).stdout
    return [line for line in listing.splitlines() if str(folder) in line]


def test_both_arms(suite, project, standin, saved):
    write(project / "plugins/notes/evals/entry", SCAFFOLDED)
    result = suite("--yes", "--runs", "2")
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines()[0].split() == ["plugin", "case", "with", "without", "delta", "fired"]
    assert rows(result) == [["notes", "entry", "1", "0.33", "0.67", "2/2"]]
    assert "notes: 1 case, 4 runs, ceiling $10.00" in result.stderr
    assert "runs the script plugins/notes/evals/entry/scaffold.sh" in result.stderr
    assert {request.body["model"].split("-")[1] for request in standin.requests if is_judge(request)} == {
        "haiku"
    }

    results = json.loads(saved.read_text())
    assert (results["suite"]["threshold"], results["suite"]["concurrency"]) == (0.7, 2)
    assert f"notes: cost ${results['costUsd']:.6f}".rstrip("0") + "\n" in result.stdout
    assert suite("--report").stdout == result.stdout


def test_a_failing_case_says_why_and_how_it_changed(suite, standin, project):
    assert suite("--yes").returncode == 0
    standin.respond = model(judge=lambda request: say("FAIL"))
    result = suite("--yes")
    assert result.returncode == 1
    assert rows(result) == [["notes", "entry", "0.5", "0", "0.5", "1/1"]]
    assert "notes/entry is below the threshold of 0.7" in result.stdout
    assert "quality failed in 1 of 1 run: judge votes: FAIL FAIL FAIL" in result.stdout
    assert "evidence: ## Added - CSV export" in result.stdout
    assert "notes/entry: 1 → 0.5 (-0.5)" in result.stdout
    assert suite("--report").stdout == result.stdout
    assert suite("--yes", "--threshold", "0.5").returncode == 0


def test_the_cost_ceiling(suite, project, standin, saved):
    write(project / "plugins/notes/evals/later", CASE)
    standin.respond = model(done=say("ok", usage=DEAR))
    result = suite("--yes", EVALS_MAX_COST_USD="0.1", EVALS_CONCURRENCY="1")
    assert result.returncode == 2
    assert rows(result) == [
        ["notes", "entry", "ceiling", "-", "-", "1/1"],
        ["notes", "later", "not-run", "-", "-", "-"],
    ]
    assert "(partial: cost ceiling or abort)" in result.stdout
    assert "below the threshold" not in result.stdout
    assert json.loads(saved.read_text())["partialReason"] == "cost_ceiling"


def test_a_run_in_flight_is_stopped_at_the_ceiling_and_counted(suite, standin):
    def respond(request):
        return call("Glob", {"pattern": "*"}, usage=DEAR, delay=0 if len(standin.requests) < 3 else 60)

    standin.respond = respond
    result = suite("--yes", "--max-cost-usd=0.5", "-j1")
    assert result.returncode == 2
    assert "cost $0.808 (partial: cost ceiling or abort)" in result.stdout
    assert len(standin.requests) <= 3


def test_claude_code_stops_when_skillhone_is_killed(suite, project, env, standin):
    standin.respond = lambda request: say("ok", delay=60)
    with subprocess.Popen(
        [sandbox.SKILLHONE, "suite", "--yes"], env=env, stderr=subprocess.DEVNULL
    ) as process:
        while len(standin.requests) < 2 and process.poll() is None:
            time.sleep(0.02)
        assert processes_in(env["TMPDIR"])
        process.kill()
    deadline = time.monotonic() + 10
    while processes_in(env["TMPDIR"]) + processes_in(project):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("respond", "label"),
    [
        (lambda request: Reply(status=401, headers=NO_RETRY), "auth-failed"),
        (lambda request: Reply(status=429, headers=NO_RETRY), "rate-limited"),
        (lambda request: Reply(status=529, headers=NO_RETRY), "api-error"),
        (model(judge=lambda request: Reply(status=400)), "judge-outage"),
    ],
)
def test_an_outage_is_no_score_and_keeps_the_good_results(respond, label, suite, standin, saved):
    good = earlier_results(saved)
    standin.respond = respond
    result = suite("--yes", CLAUDE_CODE_MAX_RETRIES="0")
    assert (result.returncode, rows(result)[0][2]) == (2, label)
    assert "below the threshold" not in result.stdout
    assert saved.read_bytes() == good
    assert "a later run was incomplete" in suite("--report").stdout


def test_a_bad_key_stops_the_other_plugins(suite, project, standin):
    write(project / "plugins/other", plugin(entry=CASE) | {".claude-plugin/plugin.json": '{"name": "other"}'})
    standin.respond = lambda request: Reply(status=401, headers=NO_RETRY)
    result = suite("--yes", CLAUDE_CODE_MAX_RETRIES="0")
    assert result.returncode == 2
    assert "Set ANTHROPIC_API_KEY" in result.stdout
    assert "the remaining plugins" in result.stdout
    assert not (project / "plugins/other/evals/results").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_stops_claude_code_and_keeps_the_good_results(stop, suite, project, env, standin, saved):
    good = earlier_results(saved)
    standin.respond = lambda request: say("ok", delay=60)
    command = [sandbox.SKILLHONE, "suite", "--yes"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, env=env, stdout=pipe, stderr=pipe, text=True, start_new_session=True
    ) as process:
        while len(standin.requests) < 2 and process.poll() is None:
            time.sleep(0.02)
        assert processes_in(project)
        os.killpg(process.pid, stop)  # As a terminal does.
        out, errors = process.communicate(timeout=10)
    assert process.returncode == 128 + stop
    assert "interrupted" in out
    assert "Traceback" not in errors
    assert processes_in(project) == []
    assert saved.read_bytes() == good
    assert json.loads((saved.parent / "incomplete/notes.json").read_text())["partial"]


def test_broken_cases_show_as_such_beside_the_others(suite, project):
    cases = {
        "bad": {"prompt.md": front("runs: 0", PROMPT), "graders/g.md": GRADER},
        "regex": {"prompt.md": front("runs: 1", PROMPT), "graders/g.md": front("type: regex\npattern: (")},
        "setup": CASE
        | SCAFFOLDED
        | {"prompt.md": front("runs: 1\nname: setup", PROMPT), "scaffold.sh": "exit 3"},
    }
    write(project / "plugins/notes", plugin(**cases))
    result = suite("--yes")
    assert result.returncode == 1
    assert {row[1]: row[2] for row in rows(result)} == {
        "entry": "1",
        "bad": "load-error",
        "regex": "broken-grader",
        "setup": "scaffold-error",
    }
    assert "runs: Number must be greater than 0" in result.stdout
    assert "graders/g.md:3:10: error[suite-regex]" in result.stderr


def test_a_suite_in_which_nothing_loads(suite, project, saved):
    write(project / "plugins/notes/evals/entry", {"prompt.md": ""})
    result = suite("--yes")
    assert (result.returncode, rows(result)) == (1, [["notes", "entry", "load-error", "-", "-", "-"]])
    assert not saved.exists()


def test_one_case_leaves_the_whole_suites_results(suite, project, standin, saved):
    write(project / "plugins/notes/evals/Other", CASE)
    suite("--yes")
    whole = saved.read_bytes()
    standin.respond = model(judge=lambda request: say("FAIL"))
    result = suite("notes", "--yes", "--case", "O*")
    assert rows(result) == [["notes", "Other", "0.5", "0", "0.5", "1/1"]]
    assert saved.read_bytes() == whole
    [found] = choose_suites(Workspace(project))
    assert {each.row.case: each.row.score for each in last_results(found)} == {"entry": 1, "Other": 0.5}


def test_a_plugin_does_not_run_the_suite_of_one_inside_it(suite, project):
    outer = project / "plugins/notes"
    write(outer / "extra", plugin(inner=CASE) | {".claude-plugin/plugin.json": '{"name": "extra"}'})
    result = suite("--yes", "notes")
    assert rows(result) == [["notes", "entry", "1", "0", "1", "1/1"]]


def test_nothing_is_paid_for_that_cannot_be_saved(suite, project, standin):
    write(project, {"evals-results": "A file."})
    result = suite("--yes")
    assert (result.returncode, standin.requests) == (2, [])
    assert "evals-results" in result.stderr


def test_a_suite_that_uses_bash_runs_to_a_score_in_the_sandbox(suite, project, standin):
    if problem := bash_sandbox.problem():
        # Some containers allow no sandbox. There the run must be refused, with that reason.
        refused = suite("--yes", "--bash")
        assert (refused.returncode, standin.requests, problem in refused.stderr) == (2, [], True)
        return
    command = f"echo $((6 * 7)) > CHANGELOG.md; touch {project}/escaped"

    def respond(request):
        has_run = any(message["role"] == "assistant" for message in request.body["messages"])
        return say("PASS") if has_run or is_judge(request) else call("Bash", {"command": command})

    standin.respond = respond
    figure = front("type: regex\npattern: '42'\ntarget: {source: file, path: CHANGELOG.md}")
    write(project / "plugins/notes/evals/entry", {"graders/figure.md": figure})
    assert "Bash will not be able to write" in suite("--bash", SKILLHONE_CACHE_DIR="/tmp/cache").stderr
    # Like a user's own cache, and unlike pytest's folders, this is outside /tmp.
    with tempfile.TemporaryDirectory(dir=pwd.getpwuid(os.getuid()).pw_dir) as cache:
        result = suite("--yes", "--bash", SKILLHONE_CACHE_DIR=cache)
    assert rows(result) == [["notes", "entry", "1", "1", "0", "0/1"]], result.stdout
    assert not (project / "escaped").exists()


@pytest.mark.parametrize(
    ("programs", "says"), [((), "`bubblewrap` and `socat`"), (("bwrap", "socat"), "No permissions")]
)
def test_a_missing_sandbox_is_found_before_the_run(suite, project, programs, says):
    write(project / "bin", dict.fromkeys(programs, "#!/bin/sh\necho No permissions >&2; exit 1"))
    result = suite("--yes", "--bash", PATH=str(project / "bin"))
    assert result.returncode == 2
    assert says in result.stderr and "--no-bash" in result.stderr
    assert not (project / "evals-results").exists()


def test_the_ceiling_holds_behind_a_gateway_that_counts_no_tokens(suite, standin):
    def respond(request):
        delay = 0 if len(standin.requests) < 2 else 60
        return call("Glob", {"pattern": "*"}, usage={"input_tokens": 0, "output_tokens": 0}, delay=delay)

    standin.respond = respond
    result = suite("--yes", "--max-cost-usd=0.01", "-j1")
    assert "notes: cost about $0." in result.stdout
    assert "stopped at the cost ceiling" in result.stdout
    assert len(standin.requests) <= 2


def test_nothing_runs_without_consent(suite, project, standin):
    write(project / "plugins/notes/evals/entry", SCAFFOLDED | {"scaffold.sh": f"touch '{project}/ran'"})
    result = suite()
    assert result.returncode == 2
    assert "scaffold.sh" in result.stderr
    assert "--yes" in result.stderr
    assert not standin.requests
    assert not (project / "ran").exists()


@pytest.mark.parametrize(("answer", "status"), [("y\n", 0), ("\n", 2), ("\x04", 2)])
def test_it_asks_on_a_terminal(answer, status, suite, env, standin):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer.encode())
    result = subprocess.run(
        [sandbox.SKILLHONE, "suite"], env=env, stdin=terminal, capture_output=True, timeout=60
    )
    os.close(keyboard)
    os.close(terminal)
    assert b"Run? [y/N]" in result.stderr
    assert (result.returncode, bool(standin.requests)) == (status, status == 0)


def test_an_editor_runs_unsaved_text_and_marks_the_failed_grader(project, env, standin, monkeypatch):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    root = write(project / "my plugins/notes", plugin(entry=CASE))
    grader = str(root / "evals/entry/graders/artifact.md")
    workspace = Workspace(project, {grader: front("type: file_exists\npath: NEWS.md")})
    plans = plan_suites(
        choose_suites(workspace, [str(root)], "entry"), Options(case="entry", allow_bash=False)
    )
    steps = []
    [report] = asyncio.run(run_suites(plans, lambda done, total, message: steps.append((done, total))))
    assert steps == [(0, 2), (1, 2), (2, 2)]
    assert report.rows[0].score == 0.5

    [last] = last_results(choose_suites(workspace)[0])
    [mark] = last.marks
    assert (last.stale, mark.location.path, mark.location.line) == (False, grader, 2)
    assert "NEWS.md missing" in mark.message
    assert last_results(choose_suites(Workspace(project))[0])[0].stale
    workspace.edit(str(root / "skills/changelog/SKILL.md"), "Another skill.")
    assert last_results(choose_suites(workspace)[0])[0].stale


@pytest.mark.parametrize("long", ["--long", "--no-long"])
def test_a_filled_in_draft_loads_and_passes(long, suite, project, standin):
    skill = front(
        "description: Writes an entry. Use when the user records a release.",
        "## Output\n\nSave it to `notes/<project>/entry.md`, with these sections:\n\n"
        "- **Added**\n- **Q&A (a+b)**\n",
    )
    write(project / "plugins/notes", {"skills/changelog/SKILL.md": skill})
    assert suite("--init", "changelog", long).returncode == 0
    case = project / "plugins/notes/evals/changelog"
    assert rows(suite("--yes", "--case", "changelog"))[0][2] == "load-error"

    prompt = (case / "prompt.md").read_text().replace("TODO: describe what the agent should do", PROMPT)
    write(case, {"prompt.md": prompt})
    for facts in case.glob("graders/facts.md"):
        facts.write_text(
            facts.read_text().replace("TODO: list a figure or a name that the prompt gives", "csv")
        )
    standin.respond = model(path="notes/demo/entry.md", content="# Entry\n## Added\nCSV\n## Q&A\n")
    result = suite("--yes", "--case", "changelog")
    assert rows(result) == [["notes", "changelog", "1", "0", "1", "2/2"]]
    assert "[suite-" not in result.stderr


def test_what_claude_code_is_given(project, env, monkeypatch):
    """A spy in its place, since the real one shows neither its arguments nor its variables."""
    spy = '#!/bin/sh\necho "$@" "docker=$DOCKER_CONFIG" "holds=$(ls -A "$DOCKER_CONFIG" 2>&1)." >&2\n'
    write(project, under("notes", plugin(entry=CASE)) | {"spy": spy, "mine/config.json": "{}"})
    monkeypatch.setattr("skillhone.suites.run.bundled_claude", lambda: project / "spy")
    plans = plan_suites(choose_suites(Workspace(project)), Options())
    monkeypatch.delenv("DOCKER_CONFIG", raising=False)
    [report] = asyncio.run(run_suites(plans))
    assert report.status == 2
    for part in ("--no-publish", "--max-cost-usd=10.0", "--allow-tools Write Edit Bash docker=/", "holds=."):
        assert part in report.remarks[0]
    monkeypatch.setenv("DOCKER_CONFIG", str(project / "mine"))
    assert "holds=config.json." in asyncio.run(run_suites(plans))[0].remarks[0]


def test_results_that_the_first_release_wrote_open_whole(skillhone, project):
    results = (RESULTS / "written-by-0.1.0.json").read_bytes()
    write(project, plugin(entry=CASE) | {"evals-results/notes.json": results})
    report = skillhone("suite", "--report")
    assert rows(report) == [["notes", "entry", "1", "0", "1", "1/1"]]
    assert f"cost ${json.loads(results)['costUsd']:.6f}".rstrip("0") in report.stdout
    [last] = last_results(choose_suites(Workspace(project))[0])
    assert not last.stale


def from_a_house_model(request):
    # While it waits for the judge, the run's transcript is there to be counted.
    return say("PASS", delay=1) if is_judge(request) else say("Done.", usage=DEAR, model="house-model")


@pytest.mark.parametrize(("rate", "cost"), [(100, "$4.2"), (1, "$0.042")])
def test_the_cost_goes_by_the_prices_of_the_config(rate, cost, suite, project, standin):
    write(project, {"skillhone.toml": f"[prices.house-model]\ninput = {rate}\noutput = {rate}\n"})
    write(project, JUDGED)
    standin.respond = from_a_house_model
    assert f"notes: cost about {cost}" in suite("--yes", "--model=house-model").stdout
    assert f"notes: cost about {cost}" in suite("--report").stdout


def test_the_cost_of_a_model_with_no_price_is_a_guess(suite, project, standin):
    write(project, JUDGED)
    standin.respond = from_a_house_model
    assert "notes: cost about $" in suite("--yes", "--model=house-model").stdout
