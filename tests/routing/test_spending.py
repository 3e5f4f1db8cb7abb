"""Every billed request counts, the limit holds, and nothing goes on spending after we die."""

import asyncio
import os
import signal
import subprocess
import time

import pytest

from skillhone.jobs import agent_sdk
from skillhone.jobs.spending import LimitReached, Spending
from support import sandbox
from support.routing import claude_processes, evals, marketplace
from support.standin import Reply, call, say

FORTY_CENTS = {"input_tokens": 100_000, "output_tokens": 0}  # On Opus.
QUERIES = evals([f"Q use a:deploy {number}" for number in range(8)])


def look_around(**options):
    return call("Read", {"file_path": "/nowhere"}, **options)


@pytest.mark.parametrize(
    "reply",
    [lambda: Reply(usage=FORTY_CENTS), lambda: look_around(usage=FORTY_CENTS)],
    ids=["empty replies", "turn after turn"],
)
async def test_attempts_without_a_verdict_count_towards_the_limit(project, route, standin, reply):
    marketplace(project, a=QUERIES)
    standin.respond = lambda request: reply()
    report = await route(max_cost_usd=0.5)
    assert report.stopped == "the cost limit was reached"
    assert len(standin.requests) <= 3
    assert report.spend.cost_usd >= 0.4 * len(standin.requests)
    assert report.spend.cost_usd >= 0.8
    assert report.pass_rate is None


async def test_the_turns_before_a_timeout_are_counted(project, route, standin):
    marketplace(project, a=evals(["Q anything"]))
    replies = iter([look_around(usage=FORTY_CENTS), say("late", delay=60)])
    standin.respond = lambda request: next(replies)
    spend = (await route(timeout=4)).spend
    assert spend.cost_usd - spend.estimated_usd == pytest.approx(0.4, abs=0.001)
    assert spend.estimated_usd > 0


async def test_a_reply_without_counts_is_not_free(project, route, standin):
    marketplace(project, a=evals(no=["Q talk"]))
    standin.respond = lambda request: say("Hello.", usage={"input_tokens": 0, "output_tokens": 0})
    spend = (await route()).spend
    assert spend.cost_usd == spend.estimated_usd > 0.01
    assert str(spend).startswith("about $")


async def test_a_refused_request_is_free(project, route):
    marketplace(project, a=evals(["Q status 529"]))
    assert (await route(max_retries=0)).spend.cost_usd == 0


async def test_the_model_that_answered_sets_the_price(project, route, standin, monkeypatch):
    marketplace(project, a=evals(no=["Q talk"]))
    monkeypatch.setenv("ANTHROPIC_DEFAULT_HAIKU_MODEL", "claude-haiku-4-5-20251001")
    standin.respond = lambda request: say("Hi.", usage={"input_tokens": 10_000, "output_tokens": 1000})
    assert (await route(model="haiku")).spend.cost_usd == pytest.approx(0.015)


async def test_a_limit_of_nothing_sends_nothing(project, route, standin):
    marketplace(project, a=QUERIES)
    assert (await route(max_cost_usd=0, primed=True)).not_run == 8
    assert not standin.requests


@pytest.mark.parametrize(("must_fit", "sent"), [(False, 3), (True, 2)])
async def test_requests_side_by_side_share_the_limit(must_fit, sent):
    spending = Spending(1)

    async def request():
        async with spending.reserve(0.4, must_fit=must_fit):
            await asyncio.sleep(0)
            spending.add_cost(0.4)

    outcomes = await asyncio.gather(*(request() for _ in range(8)), return_exceptions=True)
    assert outcomes.count(None) == sent
    assert all(isinstance(outcome, LimitReached) for outcome in outcomes[sent:])


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_claude_code_does_not_outlive_us(project, standin, home, kill):
    marketplace(project, a=QUERIES)
    standin.respond = lambda request: look_around(delay=0.3)
    command = [sandbox.SKILLHONE, "routing", "--coverage-threshold=0", "--max-turns=100", "-j2"]
    with subprocess.Popen(command, env=sandbox.clean_env(home, standin), start_new_session=True) as ours:
        while not standin.requests and ours.poll() is None:
            time.sleep(0.05)
        kill(ours.pid, signal.SIGKILL)
    deadline = time.monotonic() + 3
    while claude_processes(home) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert standin.requests
    assert not claude_processes(home)


@pytest.mark.parametrize(("format", "free"), [("json", "--dry-run"), ("junit", "--threshold=0")])
def test_a_free_report_replaces_only_a_free_one(project, skillhone, standin, format, free):
    marketplace(project, a=evals(no=["Q talk"]))
    command = ("routing", "--coverage-threshold=0", "--format", format, "-o", "report.out")
    skillhone(*command, free)
    skillhone(*command, free)
    assert not (project / "report.unjudged.out").exists()
    assert skillhone(*command, standin=standin).returncode == 0
    paid = (project / "report.out").read_text()
    assert "report.unjudged.out" in skillhone(*command, free).stderr
    assert (project / "report.out").read_text() == paid != (project / "report.unjudged.out").read_text()


def test_an_unwritable_output_is_found_before_paying(project, skillhone, standin):
    marketplace(project, a=QUERIES)
    (project / "file").write_text("")
    done = skillhone("routing", "--coverage-threshold=0", "-o", "file/out.json", standin=standin)
    assert (done.returncode, standin.requests) == (2, [])
    assert "cannot write file/out.json" in done.stderr


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("CLAUDE_CODE_USE_BEDROCK", "0", "ANTHROPIC_API_KEY"),
        ("CLAUDE_CODE_USE_MANTLE", "True", "CLAUDE_CODE_USE_MANTLE"),
        ("CLAUDE_CODE_USE_ANTHROPIC_AWS", "1", "CLAUDE_CODE_USE_ANTHROPIC_AWS"),
    ],
)
def test_a_provider_that_is_switched_on_comes_before_a_key(monkeypatch, name, value, expected):
    monkeypatch.setenv(name, value)
    assert agent_sdk.credential() == expected
