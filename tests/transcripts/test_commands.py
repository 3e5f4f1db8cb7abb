import json
import os
import pty
import subprocess
from html.parser import HTMLParser

import pytest

from support import sandbox
from support.transcripts import Thread, agent_file, save_session, skill_file, unpack_samples

MARKUP = "<script>x</script> | [a](http://b) \x1b[31m\u202e\n# h"


@pytest.fixture
def messy(tmp_path, skillhone):
    sample = unpack_samples(tmp_path) / "messy"
    env = {"CLAUDE_CONFIG_DIR": str(sample), "CLAUDE_CODE_PROJECT_DIR_NAME": "-home-dev-messy"}
    return lambda *arguments: skillhone(*arguments, cwd=sample / "project", env=env)


@pytest.fixture
def typing(project, home):
    """Runs the command with a terminal for its questions, and returns its stdout."""

    def run(answer, *arguments):
        ours, theirs = pty.openpty()
        with open(ours, "wb", buffering=0) as keyboard, open(theirs, "rb") as terminal:
            keyboard.write(answer.encode())
            options = {"stdin": terminal, "stderr": terminal, "env": sandbox.clean_env(home), "timeout": 60}
            return subprocess.run([sandbox.SKILLHONE, *arguments], stdout=subprocess.PIPE, **options).stdout

    return run


def test_json_is_the_default_in_a_pipe(messy):
    result = messy("transcript", "80b1948b", "checkout")
    report = json.loads(result.stdout)
    assert (result.returncode, report["target"]) == (1, "checkout")
    assert report["discovered_agent_names"] == ["shop-dev", "shop-pm", "shop-qa"]
    assert report["notes"] == ["agent price-checker spawned but not declared"]
    assert report["summary"]["total_peak_context_tokens"] == 223_320
    assert {"id", "group", "name", "status", "value", "detail"} <= report["checks"][0].keys()
    assert max(len(agent["first_user_prompt"]) for agent in report["agents"]) == 200


def test_output_dir_holds_the_three_formats(messy, tmp_path):
    result = messy("transcript", "--last", "../my run", "--output-dir", tmp_path / "out")
    assert sorted(os.listdir(tmp_path / "out")) == [
        "my-run-agent-eval.html",
        "my-run-agent-eval.md",
        "my-run.json",
    ]
    assert (tmp_path / "out/my-run.json").read_text() == result.stdout
    markdown = (tmp_path / "out/my-run-agent-eval.md").read_text()
    flagged, recommendations = markdown.split("## Flagged Agents")[1].split("## Recommendations")
    assert "| Total context tokens (peak, sum across agents) | 223,320 |" in markdown
    assert "### shop-dev — Fix rounding" in flagged
    assert "- H1: 3 reads of src/cart.js" in flagged
    counts = json.loads(result.stdout)["summary"]["check_counts"]
    assert len(recommendations.strip().splitlines()) == counts["FAIL"] + counts["WARN"]


def test_output_dir_keeps_a_file_that_is_not_a_report(project, skillhone):
    sandbox.write(project, {"package.json": "{}"})
    result = skillhone("transcript", save_session(project), "package", "--output-dir", ".")
    assert (result.returncode, (project / "package.json").read_text()) == (2, "{}")


def test_exit_status(project, skillhone):
    path = save_session(project, Thread("undeclared").say())
    assert [skillhone("transcript", path, *more).returncode for more in ([], ["--strict"])] == [0, 1]


def test_transcript_text_stays_text(project, skillhone):
    agent = Thread(MARKUP, MARKUP, description=MARKUP).bash(MARKUP, MARKUP).say(MARKUP, model=MARKUP)
    path = save_session(project, agent, main=Thread(prompt=MARKUP).say())
    text, markdown, html = (
        skillhone("transcript", path, MARKUP, "--format", format).stdout
        for format in ("text", "markdown", "html")
    )
    for output in (
        text,
        markdown,
        html,
        skillhone("usage").stdout,
        skillhone("transcript", "--format", "text").stdout,
    ):
        assert "script" in output
        assert not any(part in output for part in ("\x1b", "\u202e", "\n# h"))
    assert not any(part in markdown for part in ("<script", "[a](", "; | "))
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(html)
    assert "polyline" in dict(tags)
    assert "script" not in dict(tags)
    assert all("src" not in found and found.get("href", "#")[0] == "#" for _, found in tags)


def test_listing_scanning_and_choosing(project, skillhone, typing):
    save_session(project, Thread("Plan").say(), name="old")
    save_session(project, main=Thread(prompt="Newer", at=99).say(), name="new")

    def listed():
        rows = json.loads(skillhone("transcript").stdout)["sessions"]
        return [(row["session_id"], row["first_prompt"], row["agents"], row["cost_usd"]) for row in rows]

    assert listed() == [("new", "Newer", 0, 0.0003), ("old", "Do it.", 1, 0.0006)]
    save_session(project, main=Thread(prompt="Newer", at=99).say().say(), name="new")
    assert listed()[0] == ("new", "Newer", 0, 0.0006)
    assert json.loads(skillhone("transcript", "--last").stdout)["session_id"] == "new"
    assert json.loads(skillhone("transcript", "new", "--scan").stdout)["session_id"] == "old"
    assert json.loads(typing("9\n2\n", "transcript"))["session_id"] == "old"
    assert os.listdir(project) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["transcript"], "no sessions of this project"),
        (["usage"], "no sessions of this project"),
        (["transcript", "notes.txt"], "holds no conversation"),
        (["usage", "--pick", "1"], "goes with --export-evals"),
    ],
)
def test_errors(project, skillhone, arguments, message):
    sandbox.write(project, {"notes.txt": "hello"})
    result = skillhone(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_usage_of_a_sample(messy):
    usage = json.loads(messy("usage", "--format", "json").stdout)
    skills = {
        row["name"]: (row["by_model"], row["by_user"]) for row in usage["skills"] if not row["never_used"]
    }
    assert skills == {"shop-ship": (0, 1), "shop-log": (1, 0), "shop-style": (1, 0)}
    assert next(row["cost_usd"] for row in usage["agents"] if row["name"] == "shop-dev") == 1.90741
    assert "Other agents, listed and never used: Plan, claude" in messy("usage").stdout


def test_export_writes_only_what_was_picked(project, skillhone, typing):
    sandbox.write(project, skill_file("tidy") | agent_file("w"))
    main = Thread(prompt="Räume auf,\nbitte").call("Skill", skill="tidy")
    main.user("My secret", promptId="p2").call("Skill", skill="tidy").user("Via an agent", promptId="p3")
    main.user("<task-notification>done</task-notification>", promptId="p4")
    agent = Thread("w", at=50).call("Skill", skill="tidy")
    agent.records[0]["promptId"] = "p4"
    save_session(project, agent, main=main)
    evals = project / ".claude/skills/tidy/evals/evals.json"

    assert "  2. " in skillhone("usage", "--export-evals", "tidy").stdout
    assert skillhone("usage", "--export-evals", "tidy", "--pick", "1,4").returncode == 2
    assert "Did you mean `tidy`?" in skillhone("usage", "--export-evals", "tiddy").stderr
    typing("\n", "usage", "--export-evals", "tidy")
    assert not evals.parent.exists()
    typing("1\n", "usage", "--export-evals", "tidy")
    assert "Added 1 new prompt" in skillhone("usage", "--export-evals", "tidy", "--pick", "1,3").stdout
    assert json.loads(evals.read_text()) == [
        {"query": "Räume auf,\nbitte", "should_trigger": True},
        {"query": "Via an agent", "should_trigger": True},
    ]


def test_junit_fails_what_the_exit_status_does(messy):
    counts = json.loads(messy("transcript", "80b1948b").stdout)["summary"]["check_counts"]
    assert (
        f'tests="46" failures="{counts["FAIL"]}"' in messy("transcript", "80b1948b", "--format=junit").stdout
    )
    strict = messy("transcript", "80b1948b", "--format=junit", "--strict").stdout
    assert f'failures="{counts["FAIL"] + counts["WARN"]}"' in strict


def test_usage_as_markdown(messy):
    assert "| Agent | By model | By user |" in messy("usage", "--format=markdown").stdout
