"""Puts one query after another to a real Claude Code, and sees which skill or agent it reaches for."""

from __future__ import annotations

import re
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from skillhone.jobs import agent_sdk
from skillhone.jobs.spending import Spending
from skillhone.routing.stage import Stage

if TYPE_CHECKING:
    from claude_agent_sdk import ClaudeAgentOptions, HookJSONOutput, Message

_REFUSAL = "This tool is not available here. Go on without it."
_AGENT_TOOLS = ("Agent", "Task")


class Question(NamedTuple):
    query: str
    max_turns: int
    # For a skill, a built-in agent is one more way of looking around. For an agent it is a rival.
    for_agent: bool = False
    # After this many characters of text in one reply, Claude is plainly answering by itself.
    patience: int = 500


class Call(NamedTuple):
    name: str
    accepted: bool = True  # False when Claude Code knows no such skill, or bars the model from it.
    agent: bool = False


@dataclass(frozen=True)
class Decision:
    calls: list[Call]  # Those of the first reply that has any.
    out_of_turns: bool
    said: str
    budget: int | None  # Of the listing, if it overflowed.


class Worker:
    """A long-lived process that is cleared between queries, and started again after an error."""

    def __init__(
        self,
        options: ClaudeAgentOptions,
        stage: Stage,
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
        self._aliases = stage.aliases
        self._agents = stage.agents
        self._timeout = timeout
        self._spending = spending
        self._request_usd = request_usd
        self._exit = AsyncExitStack()
        self._session: agent_sdk.Session | None = None
        self._used = False
        self._question = Question("", 0)
        self._turns_left = 0
        self._said = ""  # In the latest reply.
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
                self._question, self._turns_left = question, question.max_turns
                self._said, self._accepted = "", set()
                messages, _ = await session.send(
                    question.query, self._timeout, self._request_usd, self._is_answering
                )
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

    def _is_answering(self, message: Message) -> bool:
        match getattr(message, "event", None):
            case {"type": "message_start"}:
                self._said = ""
            case {"delta": {"type": "text_delta", "text": str(text)}}:
                self._said += text
        return len(self._said) > self._question.patience

    def _decision(self, messages: list[Message], commands: list[dict[str, Any]]) -> Decision:
        from claude_agent_sdk import AssistantMessage, TextBlock, ToolUseBlock

        replies = [message for message in messages if isinstance(message, AssistantMessage)]
        blocks = [block for reply in replies if not reply.error for block in reply.content]
        cut_short = len(self._said) > self._question.patience
        calls = []
        for block in blocks:
            if not isinstance(block, ToolUseBlock) or not self._is_choice(block.name, block.input):
                continue
            if block.name == "Skill":
                # A call that came in after we had stopped listening was never put to the hook.
                accepted = block.id in self._accepted or cut_short
                calls.append(self._call(str(block.input.get("skill", "")), accepted, commands))
            else:
                calls.append(Call(_agent_in(block.input), agent=True))
        answered = cut_short or (blocks and isinstance(blocks[-1], TextBlock) and blocks[-1].text.strip())
        out_of_turns = not calls and self._turns_left == 0
        if not (calls or answered or out_of_turns):
            self._spending.check()
            # Scored, a gateway that answers nothing would pass every negative.
            raise agent_sdk.NoAnswer("the model's reply was empty")
        said = " ".join(block.text for block in blocks if isinstance(block, TextBlock)) or self._said
        return Decision(calls, out_of_turns, said, self._budget)

    def _is_choice(self, tool: str, arguments: dict[str, Any]) -> bool:
        if tool in _AGENT_TOOLS:
            return self._question.for_agent or _agent_in(arguments) in self._agents
        return tool == "Skill"

    def _call(self, name: str, accepted: bool, commands: list[dict[str, Any]]) -> Call:
        """Name the skill as the listing does. A built-in wins a short name that a plugin also has."""
        name = name.strip().removeprefix("/")
        if not accepted:
            return Call(name, accepted)
        if self._aliases.get(name) != name:
            owners = (
                command["name"]
                for command in commands
                if name in (command["name"], *command.get("aliases", ()))
            )
            name = next(owners, name)
        return Call(self._aliases.get(name, name), accepted)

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
        chose = any(self._is_choice(call["tool_name"], call["tool_input"]) for call in event["tool_calls"])
        return {"continue_": not chose and self._turns_left > 0 and self._spending.left_usd > 0}


def _agent_in(arguments: dict[str, Any]) -> str:
    return str(arguments.get("subagent_type") or "general-purpose")
