"""Puts one query after another to a real Claude Code, and sees which skill it reaches for."""

from __future__ import annotations

import re
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from skillhone.jobs import agent_sdk
from skillhone.jobs.spending import LimitReached, Spending

if TYPE_CHECKING:
    from claude_agent_sdk import ClaudeAgentOptions, HookJSONOutput, Message

_REFUSAL = "This tool is not available here. Go on without it."


class Question(NamedTuple):
    query: str
    max_turns: int


class SkillCall(NamedTuple):
    name: str
    accepted: bool  # False when Claude Code knows no such skill, or bars the model from it.


@dataclass(frozen=True)
class Decision:
    calls: list[SkillCall]  # Those of the first reply that has any.
    out_of_turns: bool
    budget: int | None  # Of the listing, if it overflowed.


class Worker:
    """A long-lived process that is cleared between queries, and started again after an error."""

    def __init__(
        self,
        options: ClaudeAgentOptions,
        aliases: dict[str, str],
        timeout: float,
        spending: Spending,
        request_usd: float,
    ) -> None:
        from claude_agent_sdk import HookMatcher

        # The SDK passes on PostToolBatch, though its types lack it.
        hooks: dict[Any, list[HookMatcher]] = {
            "PreToolUse": [HookMatcher(hooks=[self._refuse_tool], on_failure="block")],
            "PostToolBatch": [HookMatcher(hooks=[self._end_turn])],
        }
        self._options = replace(
            options,
            hooks=hooks,
            # Only its log tells the budget, which varies with the model, the settings and the environment.
            extra_args=options.extra_args | {"debug-to-stderr": None},
            stderr=self._read_log,
        )
        self._budget: int | None = None
        self._aliases = aliases
        self._timeout = timeout
        self._spending = spending
        self._request_usd = request_usd
        self._exit = AsyncExitStack()
        self._session: agent_sdk.Session | None = None
        self._used = False
        self._turns_left = 0
        self._accepted: set[str | None] = set()

    async def start(self) -> agent_sdk.Session:
        if self._session is None:
            self._session = await self._exit.enter_async_context(
                agent_sdk.start(self._options, self._spending)
            )
            self._used = False
        return self._session

    async def close(self) -> None:
        self._session = None
        await self._exit.aclose()

    async def decide(self, question: Question) -> Decision:
        try:
            async with self._spending.reserve(self._request_usd):
                session = await self._empty_session()
                self._turns_left, self._accepted = question.max_turns, set()
                messages, _ = await session.send(question.query, self._timeout, self._request_usd)
        except agent_sdk.NoAnswer:
            await self.close()
            raise
        return self._decision(messages, session.info["commands"])

    async def _empty_session(self) -> agent_sdk.Session:
        # Clearing would lose a primed process's greeting, and a skill can take over the command.
        if self._used and (self._options.resume or "clear" in self._aliases):
            await self.close()
        session = await self.start()
        if self._used:
            await session.send("/clear", self._timeout)
        self._used = True
        return session

    def _decision(self, messages: list[Message], commands: list[dict[str, Any]]) -> Decision:
        from claude_agent_sdk import AssistantMessage, TextBlock, ToolUseBlock

        replies = [message for message in messages if isinstance(message, AssistantMessage)]
        blocks = [block for reply in replies for block in reply.content]
        calls = [
            self._call(str(block.input.get("skill", "")), block.id in self._accepted, commands)
            for block in blocks
            if isinstance(block, ToolUseBlock) and block.name == "Skill"
        ]
        answered = blocks and isinstance(blocks[-1], TextBlock) and blocks[-1].text.strip()
        out_of_turns = not calls and self._turns_left == 0
        if not (calls or answered or out_of_turns):
            if not self._spending.left_usd:
                raise LimitReached
            # Scored, a gateway that answers nothing would pass every negative.
            raise agent_sdk.NoAnswer("the model's reply was empty")
        return Decision(calls, out_of_turns, self._budget)

    def _call(self, name: str, accepted: bool, commands: list[dict[str, Any]]) -> SkillCall:
        """Name the skill as the listing does. A built-in wins a short name that a plugin also has."""
        name = name.strip().removeprefix("/")
        if not accepted:
            return SkillCall(name, accepted)
        if self._aliases.get(name) != name:
            owners = (c["name"] for c in commands if name in (c["name"], *c.get("aliases", ())))
            name = next(owners, name)
        return SkillCall(self._aliases.get(name, name), accepted)

    def _read_log(self, line: str) -> None:
        agent_sdk.trace("log", line)
        if overflow := re.search(r"Skill listing over budget: \d+ skills, \d+ chars > (\d+)", line):
            self._budget = int(overflow[1])

    async def _refuse_tool(self, event: Any, tool_use_id: str | None, context: object) -> HookJSONOutput:
        # Only a call that Claude Code would have run gets this far.
        self._accepted.add(tool_use_id)
        return {
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": _REFUSAL,
            }
        }

    async def _end_turn(self, event: Any, tool_use_id: str | None, context: object) -> HookJSONOutput:
        # Unlike PreToolUse, this also fires for a skill or tool that does not exist.
        self._turns_left -= 1
        chose = any(call["tool_name"] == "Skill" for call in event["tool_calls"])
        return {"continue_": not chose and self._turns_left > 0 and self._spending.left_usd > 0}
