"""Questions through the real Claude Code, with a stand-in for the model."""

import json
import os
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhone.claude.known import models
from skillhone.jobs.agent_sdk import NoAnswer
from skillhone.jobs.ask import Model, Question, read_answer
from skillhone.jobs.spending import LimitReached, Spending
from support.routing import use_standin
from support.standin import Reply, StandIn, say

THREE = '{"n": 3}'


class Count(msgspec.Struct):
    n: int


@pytest.fixture
def model_says_three(standin, home, monkeypatch):
    use_standin(monkeypatch, home, standin)
    standin.respond = lambda request: say(THREE)


pytestmark = pytest.mark.usefixtures("model_says_three")


async def ask(text="Count", name="sonnet", spending=None):
    return (await Model(name, spending or Spending(9)).ask(Question("You count.", text, Count, 4000))).n


async def test_a_question_is_sent_as_typed_with_no_tools(standin, tmp_path, home):
    (tmp_path / "private.txt").write_text("the-private-text")
    assert await ask(f"/clear @{tmp_path}/private.txt") == 3
    [request] = standin.requests
    assert not request.body.get("tools")
    assert (request.body["output_config"], request.body["max_tokens"]) == ({"effort": "medium"}, 4000)
    assert "/clear @" in request.text
    assert "the-private-text" not in request.text
    assert "budget" not in request.text
    assert not list(home.rglob("*.jsonl"))


@pytest.mark.parametrize(
    ("name", "pinned"),
    [
        ("opusplan", ""),
        ("best", ""),
        ("default", "OPUS"),
        ("Sonnet", "SONNET"),
        ("haiku", "SONNET"),
        ("fable", "FABLE"),
        ("sonnet[1m]", ""),
        ("claude-haiku-4-5", ""),
    ],
)
async def test_a_name_gives_the_model_that_claude_code_uses(standin, monkeypatch, name, pinned):
    if pinned:
        monkeypatch.setenv(f"ANTHROPIC_DEFAULT_{pinned}_MODEL", "our-own")
    assert await ask(name=name) == 3
    assert [request.body["model"] for request in standin.requests] == [models.resolve(name, os.environ)]


async def test_a_gateway_gets_both_the_key_and_the_token(standin, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "gateway-token")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "x-mode: coding")
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "0")
    await ask()
    sent = [standin.requests[0].headers[name] for name in ("authorization", "x-api-key", "x-mode")]
    assert sent == ["Bearer gateway-token", "sk-ant-fake-key", "coding"]


@pytest.mark.parametrize(("provider", "address"), [("MANTLE", "BEDROCK_MANTLE"), ("ANTHROPIC_AWS", "AWS")])
async def test_a_provider_comes_before_a_key(standin, monkeypatch, provider, address):
    with StandIn(standin.respond) as cloud:
        monkeypatch.setenv(f"CLAUDE_CODE_USE_{provider}", "1")
        monkeypatch.setenv(f"CLAUDE_CODE_SKIP_{provider}_AUTH", "1")
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        monkeypatch.setenv(f"ANTHROPIC_{address}_BASE_URL", cloud.url + "/cloud")
        assert await ask() == 3
    assert standin.requests == []


@pytest.mark.parametrize("warned", [True, False])
async def test_a_gateway_that_knows_no_output_config(standin, monkeypatch, warned):
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", str(int(warned)))
    standin.respond = lambda request: Reply(status=400) if "output_config" in request.body else say(THREE)
    model, question = Model("sonnet", Spending(9)), Question("You count.", "Count", Count)
    assert await model.ask(question) == Count(3)
    assert (len(standin.requests) == 1) == warned
    standin.requests.clear()
    await model.ask(question)
    assert len(standin.requests) == 1


async def test_thinking_is_not_the_answer(standin):
    thinking = {"type": "thinking", "thinking": '{"n": 2}?', "signature": "x"}
    standin.respond = lambda request: Reply([thinking, {"type": "text", "text": THREE}])
    assert await ask() == 3


async def test_a_cut_off_answer_gets_more_room_and_is_paid_for(standin):
    standin.respond = lambda request: say(THREE, stop_reason="max_tokens", model="claude-opus-5-6")
    spending = Spending(9)
    with pytest.raises(NoAnswer, match="cut off"):
        await ask(spending=spending)
    assert [request.body["max_tokens"] for request in standin.requests] == [4000, 8000]
    assert spending.spend.cost_usd == pytest.approx(2 * (100 * 4 + 10 * 20) / 1e6)


async def test_nothing_is_sent_that_could_pass_the_limit(standin):
    usage = {"input_tokens": 400, "output_tokens": 4000}
    standin.respond = lambda request: say("{", stop_reason="max_tokens", usage=usage)
    with pytest.raises(LimitReached):
        await ask(spending=Spending(0.1))
    assert len(standin.requests) == 1


@given(st.text(st.characters(exclude_characters="{}")), st.integers(0, 99))
def test_an_answer_is_found_among_other_text(around, number):
    assert read_answer(f'{around}```json\n{{"n": {number}}}\n```{around}', Count) == Count(number)


@given(st.text() | st.sampled_from(['{"n": "many"}', "{}", '{"n": 3', "}{", '{"n": "\ud800"}']))
def test_any_other_text_is_no_answer(text):
    with pytest.raises(NoAnswer):
        read_answer(text, Count)


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"model": "Sonnet"}, 404),
        ({"max_tokens": None}, 400),
        ({"thinking": {"type": "enabled", "budget_tokens": 2000}}, 400),
        ({"model": "claude-haiku-4-5", "output_config": {"effort": "low"}}, 400),
        ({"messages": [{"role": "user", "content": " "}]}, 400),
        ({"messages": [{"role": "assistant", "content": "{"}]}, 400),
    ],
)
def test_the_stand_in_refuses_what_the_api_does(standin, change, status):
    body = {"model": "claude-sonnet-5-6", "max_tokens": 2000, "messages": [{"role": "user", "content": "Hi"}]}
    headers = {"x-api-key": "fake", "anthropic-version": "2023-06-01"}
    urlopen(Request(f"{standin.url}/v1/messages", json.dumps(body).encode(), headers)).close()
    with pytest.raises(HTTPError, match=str(status)) as refused:
        urlopen(Request(f"{standin.url}/v1/messages", json.dumps(body | change).encode(), headers))
    refused.value.close()


def test_braces_in_the_words_around_an_answer():
    assert read_answer('I read {each} one.\n```json\n{"n": 3}\n```\nNot {} or {"n', Count) == Count(3)
