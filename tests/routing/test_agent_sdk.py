import asyncio
import time

import pytest

from skillhone.base.errors import SkillhoneError
from skillhone.jobs import agent_sdk
from support.standin import Reply, call, say

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


def ask(prompt="Count", **options):
    return agent_sdk.ask(prompt, model="sonnet", system="You count.", **options)


async def test_a_question_is_sent_as_typed_with_no_tools(standin, tmp_path, home):
    (tmp_path / "private.txt").write_text("the-private-text")
    answer = await ask(f"/clear @{tmp_path}/private.txt")
    [request] = standin.requests
    assert (answer.text, answer.usage["input_tokens"], answer.cost_usd) == (
        "Hello.",
        100,
        pytest.approx(0.0003),
    )
    assert not request.body.get("tools")
    assert "/clear @" in request.text
    assert "the-private-text" not in request.text
    assert not list(home.rglob("*.jsonl"))


async def test_an_answer_that_matches_the_schema_takes_one_request(standin):
    standin.respond = lambda request: call("StructuredOutput", {"n": 3})
    assert (await ask(schema=SCHEMA)).data == {"n": 3}
    assert len(standin.requests) == 1


@pytest.mark.parametrize("reply", [lambda: say("three"), lambda: call("StructuredOutput", {"n": "x"})])
async def test_an_answer_that_misses_the_schema_is_no_answer(standin, reply):
    standin.respond = lambda request: reply()
    with pytest.raises(agent_sdk.NoAnswer):
        await ask(schema=SCHEMA)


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
    assert (await ask(timeout=2.9)).text == "late"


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
