"""The one way to put a question to a model.

It goes through Claude Code, so models, providers, gateways and credentials work as they do there. The
answer is JSON in plain text, since many gateways have no structured output.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

import msgspec

from skillhone.claude.known import models
from skillhone.claude.known.prices import Usage
from skillhone.jobs import agent_sdk, extra
from skillhone.jobs.agent_sdk import NoAnswer
from skillhone.jobs.spending import Spending

if TYPE_CHECKING:
    from claude_agent_sdk import ClaudeAgentOptions

T = TypeVar("T")

_SECONDS_PER_REQUEST = 600
_BYTES_PER_TOKEN = 4
# Claude Code adds its own name and a note on the machine.
_ADDED_TOKENS = 300
_NO_BETAS = "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"
_ENV = {
    # It would tell the model of the budget that `_options` sets.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_EFFORT_LEVEL": "medium",
    # No question is asked twice, and writing to the cache costs extra.
    "DISABLE_PROMPT_CACHING": "1",
    # An older model could otherwise think until no room is left for the answer.
    "MAX_THINKING_TOKENS": "2000",
}
_PLAIN_ENV = {_NO_BETAS: "1", "CLAUDE_CODE_EFFORT_LEVEL": "unset"}


@dataclass(frozen=True)
class Question(Generic[T]):
    system: str
    text: str
    answer: type[T]  # A msgspec.Struct. The model is shown its schema.
    max_tokens: int = 8000  # Thinking counts too.

    @property
    def instructions(self) -> str:
        schema = json.dumps(msgspec.json.schema(self.answer), separators=(",", ":"))
        return f"{self.system}\n\nAnswer with nothing but one JSON object that fits this schema: {schema}"

    @property
    def input_tokens(self) -> int:
        size = len(f"{self.instructions}{self.text}".encode(errors="replace"))
        return size // _BYTES_PER_TOKEN + _ADDED_TOKENS

    @property
    def highest_usage(self) -> Usage:
        """With a full-length answer, and text that takes twice the tokens of English prose."""
        return Usage(2 * self.input_tokens, self.max_tokens)


class Model:
    """One job's model. No request is sent unless the most that it can cost fits under the limit."""

    def __init__(self, name: str, spending: Spending) -> None:
        self.id = models.resolve(name, os.environ)  # Later, that of the model that answered.
        self._name = name
        self._spending = spending
        self._plain = agent_sdk.is_switched_on(_NO_BETAS)

    async def ask(self, question: Question[T]) -> T:
        """Raises NoAnswer if another question may do better, and any other SkillhoneError if none will."""
        text, stop_reason = await self._send(question)
        if stop_reason == "max_tokens":
            text, stop_reason = await self._send(replace(question, max_tokens=2 * question.max_tokens))
        if stop_reason != "end_turn":
            problems = {"max_tokens": "the answer was cut off", "refusal": "the model refused"}
            problem = problems.get(stop_reason, f"the answer stopped early ({stop_reason})")
            raise NoAnswer(problem, worth_retrying=True)
        return read_answer(text, question.answer)

    async def _send(self, question: Question[T]) -> tuple[str, str]:
        """The reply's text, and why it ended."""
        if not self._plain:
            try:
                return await self._request(question, _ENV)
            except NoAnswer as error:
                if error.status not in (400, 422):
                    raise
                # A gateway refuses fields that it does not know, and bills nothing for that.
                self._plain = True
        return await self._request(question, _ENV | _PLAIN_ENV)

    async def _request(self, question: Question[T], env: dict[str, str]) -> tuple[str, str]:
        extra.bundled_claude()
        from claude_agent_sdk import AssistantMessage, TextBlock

        highest = self._spending.price(self.id, question.highest_usage)
        async with self._spending.reserve(highest, must_fit=True):
            with agent_sdk.scratch_folder() as folder:
                async with agent_sdk.start(self._options(question, folder, env), self._spending) as session:
                    messages, result = await session.send(question.text, _SECONDS_PER_REQUEST, highest)
        texts = []
        for message in messages:
            if isinstance(message, AssistantMessage) and not message.error:
                self.id = message.model or self.id
                texts += [block.text for block in message.content if isinstance(block, TextBlock)]
        return "".join(texts), result.stop_reason or "end_turn"

    def _options(self, question: Question[T], folder: Path, env: dict[str, str]) -> ClaudeAgentOptions:
        options = agent_sdk.locked_options(folder, self._name)
        options.system_prompt = question.instructions
        options.tools = []
        options.verbatim_prompts = True
        options.max_turns = 1
        # Stops it at the first billed reply. After a cut-off it would pay for three more.
        options.max_budget_usd = 1e-9
        options.env |= env | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(question.max_tokens)}
        return options


def read_answer(text: str, shape: type[T]) -> T:
    """The longest JSON object in a reply. Models like to put a fence or a sentence around it."""
    try:
        return msgspec.json.decode(max(_objects_in(text), key=len), type=shape, strict=False)
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise NoAnswer("the answer was malformed", worth_retrying=True) from None


def _objects_in(text: str) -> Iterator[str]:
    end = 0
    while (start := text.find("{", end)) >= 0:
        try:
            end = json.JSONDecoder().raw_decode(text, start)[1]
            yield text[start:end]
        except json.JSONDecodeError as error:
            end = max(error.pos, start + 1)
