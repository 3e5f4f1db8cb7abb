"""An outage is not a verdict."""

import asyncio
import os
import signal
import time

import pytest

from support.routing import claude_processes, evals, marketplace, obey, query_of
from support.standin import Reply


def outcomes(report):
    return [result.outcome for result in report.results]


async def test_a_bad_key_stops_the_run_at_the_first_case(project, route, standin, home):
    marketplace(project, a=evals([f"Q status 401 {number}" for number in range(5)]))
    report = await route(workers=3)
    assert (report.results, report.not_run, report.complete) == ([], 5, False)
    assert "ANTHROPIC_API_KEY" in report.stopped
    assert len(standin.requests) == 1
    assert not claude_processes(home)


@pytest.mark.parametrize(("retries", "outcome"), [(0, "error"), (1, "pass")])
async def test_a_rate_limit_is_tried_again_after_a_pause(project, route, standin, retries, outcome):
    marketplace(project, a=evals(["Q use a:deploy"]))
    times = []

    def respond(request):
        times.append(time.monotonic())
        return Reply(status=429) if len(times) <= 3 else obey(request)

    standin.respond = respond
    assert outcomes(await route(max_retries=retries)) == [outcome]
    assert len(times) == 3 + retries
    assert not retries or times[3] - times[2] >= 1


async def test_a_hang_an_api_error_and_an_empty_reply_are_not_scored(project, route, standin, home):
    marketplace(project, a=evals(no=["Q hang", "Q status 400", "Q empty", "Q talk"]))
    standin.respond = lambda request: Reply() if query_of(request) == "Q empty" else obey(request)
    report = await route(timeout=3)
    assert outcomes(report) == ["error", "error", "error", "pass"]
    assert (report.pass_rate, report.complete) == (100, False)
    assert report.results[0].message == "no answer within 3 s"
    assert not claude_processes(home)


@pytest.mark.parametrize(("retries", "outcome"), [(0, "error"), (1, "pass")])
async def test_a_killed_worker_is_replaced(project, route, standin, home, retries, outcome):
    marketplace(project, a=evals(["Q use a:deploy", "Q use a:deploy again"]))

    def respond(request):
        if len(standin.requests) == 1:
            [worker] = claude_processes(home)
            os.kill(worker, signal.SIGKILL)
        return obey(request)

    standin.respond = respond
    assert outcomes(await route(max_retries=retries)) == [outcome, "pass"]


async def test_a_long_outage_ends_the_run(project, route):
    marketplace(project, a=evals([f"Q status 400 {number}" for number in range(30)]))
    report = await route()
    assert (outcomes(report), report.not_run) == (["error"] * 10, 20)


async def test_the_cost_limit_leaves_partial_results(project, route):
    marketplace(project, a=evals([f"Q use a:deploy {number}" for number in range(5)]))
    report = await route(max_cost_usd=0.001)
    assert (outcomes(report), report.not_run, report.stopped) == (
        ["pass"] * 2,
        3,
        "the cost limit was reached",
    )


@pytest.mark.parametrize(("requests", "frozen"), [(0, False), (3, False), (3, True)])
async def test_cancelling_stops_every_process_in_time(project, route, standin, home, requests, frozen):
    marketplace(project, a=evals(["Q use a:deploy", "Q hang 1", "Q hang 2"]))
    task = asyncio.create_task(route(workers=2))
    while len(standin.requests) < requests or not claude_processes(home):
        await asyncio.sleep(0.01)
    for worker in claude_processes(home) if frozen else []:
        os.kill(worker, signal.SIGSTOP)
    started = time.monotonic()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert time.monotonic() - started < 2
    assert not claude_processes(home)
