import asyncio
import time

import pytest

from skillhone.base.errors import SkillhoneError
from skillhone.jobs import agent_sdk
from skillhone.jobs.spending import Spending
from support.standin import Reply, say


async def ask(timeout=60):
    with agent_sdk.scratch_folder() as folder:
        async with agent_sdk.start(agent_sdk.locked_options(folder, "sonnet"), Spending(1)) as session:
            _, result = await session.send("Count", timeout)
    return result.result


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(status=401), "Check ANTHROPIC_API_KEY"),
        (Reply(status=403, message="sk-ant-fake-key is barred"), r"\[hidden\] is barred"),
        (Reply(status=400, message="Your credit balance is too low"), "Credit balance"),
        (Reply(status=404, message="model: claude-sonnet-5-6"), "model"),
    ],
)
async def test_an_error_that_would_repeat_is_told_apart(standin, reply, message):
    standin.respond = lambda request: reply
    with pytest.raises(SkillhoneError, match=message) as raised:
        await ask()
    assert not isinstance(raised.value, agent_sdk.NoAnswer)
    assert {request.body["model"] for request in standin.requests} == {"claude-sonnet-5-6"}


async def test_waiting_for_a_rate_limit_does_not_count_as_a_timeout(standin):
    replies = iter([Reply(status=429, headers={"retry-after": "3"}), say("late")])
    standin.respond = lambda request: next(replies)
    assert await ask(timeout=2.9) == "late"


async def test_cancelling_does_not_wait_for_the_reply(standin):
    standin.respond = lambda request: say("late", delay=60)
    task = asyncio.create_task(ask())
    while not standin.requests:
        await asyncio.sleep(0.02)
    started = time.monotonic()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert time.monotonic() - started < 2
