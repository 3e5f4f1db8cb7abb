"""Puts one request to the model: over the Messages API with a key, and through Claude Code without one."""

from __future__ import annotations

import asyncio
import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.claude.known.prices import Usage, as_usage
from skillhone.jobs import agent_sdk, extra
from skillhone.overlap import prompt
from skillhone.overlap.plan import Request

if TYPE_CHECKING:
    from anthropic import APIStatusError, AsyncAnthropic

# For rate limits, overload and lost connections. The SDK backs off, and honours `retry-after`.
_HTTP_RETRIES = 4
_SECONDS_PER_REQUEST = 600
_API_CREDENTIALS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
_STOPS = {"max_tokens": "the answer was cut off", "refusal": "the model refused"}


class Reply(NamedTuple):
    text: str = ""
    usage: Usage | None = None  # None when the request may have been billed, but nothing says how much.
    problem: str = ""
    worth_retrying: bool = True


# Raises SkillhoneError for a failure that every other request would meet too.
Ask = Callable[[Request], Awaitable[Reply]]


@asynccontextmanager
async def connect(model: str) -> AsyncIterator[Ask]:
    variable = agent_sdk.credential() or ""
    if variable not in _API_CREDENTIALS:
        extra.require("claude_agent_sdk")
        yield partial(_ask_claude_code, model)
        return
    async with _client(variable) as client:
        yield partial(_ask_api, client, model)


def _client(variable: str) -> AsyncAnthropic:
    extra.require("anthropic")
    from anthropic import AsyncAnthropic
    from httpx2 import InvalidURL

    secret = os.environ[variable].strip()
    try:
        return AsyncAnthropic(
            api_key=secret if variable == "ANTHROPIC_API_KEY" else None,
            auth_token=secret if variable == "ANTHROPIC_AUTH_TOKEN" else None,
            # CI sets a variable to nothing when its secret is missing.
            base_url=os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com",
            max_retries=_HTTP_RETRIES,
        )
    except InvalidURL as error:
        raise SkillhoneError("ANTHROPIC_BASE_URL, or a proxy's address, is not a valid URL") from error


async def _ask_api(client: AsyncAnthropic, model: str, request: Request) -> Reply:
    import anthropic

    try:
        async with asyncio.timeout(_SECONDS_PER_REQUEST):
            message = await client.messages.create(
                model=model,
                max_tokens=request.max_tokens,
                system=prompt.SYSTEM,
                messages=[{"role": "user", "content": request.question}],
                output_config={"format": {"type": "json_schema", "schema": prompt.SCHEMA}},
            )
        text = "".join(block.text for block in message.content if block.type == "text")
        usage = as_usage(message.usage)
    except TimeoutError:
        return Reply(problem=f"no answer within {_SECONDS_PER_REQUEST} s", worth_retrying=False)
    except anthropic.APIStatusError as error:
        return _rejected(error)
    except anthropic.APIConnectionError as error:
        problem = agent_sdk.redact(
            f"no answer from {client.base_url.host or 'the API'}: {error.__cause__ or error}"
        )
        return Reply(problem=problem, worth_retrying=False)
    except (AttributeError, TypeError, ValueError):  # The SDK hands on whatever a gateway sent.
        return Reply(problem="the reply is not from the Messages API; check ANTHROPIC_BASE_URL")
    if message.stop_reason != "end_turn":
        stop = str(message.stop_reason)
        return Reply(usage=usage, problem=_STOPS.get(stop, f"the answer stopped early ({stop})"))
    return Reply(text, usage)


def _rejected(error: APIStatusError) -> Reply:
    match error.body:
        case {"error": {"message": str(detail)}}:
            pass
        case _:
            detail = error.message
    problem = f"HTTP {error.status_code}: {agent_sdk.redact(detail)[:300]}"
    if error.status_code in (401, 403):
        raise SkillhoneError(f"authentication failed ({problem}). Check {agent_sdk.credential()}.")
    if error.status_code == 404:
        raise SkillhoneError(f"{problem}. Check --model, ANTHROPIC_MODEL and ANTHROPIC_BASE_URL.")
    return Reply(usage=Usage(), problem=problem, worth_retrying=False)


async def _ask_claude_code(model: str, request: Request) -> Reply:
    try:
        answer = await agent_sdk.ask(
            request.question,
            model=model,
            system=prompt.SYSTEM,
            schema=prompt.SCHEMA,
            timeout=_SECONDS_PER_REQUEST,
        )
    except agent_sdk.NoAnswer as error:
        return Reply(problem=str(error))
    return Reply(json.dumps(answer.data), as_usage(answer.usage))
