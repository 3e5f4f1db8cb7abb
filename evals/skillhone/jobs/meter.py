"""Counts Claude Code's requests as their replies stream in.

Its own total comes only with a result, which a timeout, a crash or a cancel never gives.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from skillhone.claude.known.prices import as_usage
from skillhone.jobs.spending import CHARACTERS_PER_TOKEN, Spending

if TYPE_CHECKING:
    from claude_agent_sdk import Message


@dataclass
class _Reply:
    model: str
    usage: dict[str, Any]
    characters: int = 0


class Meter:
    """For one prompt. A request that gets no count from the API is taken to cost `expected_usd`."""

    def __init__(self, spending: Spending, expected_usd: float) -> None:
        self._spending = spending
        self._expected_usd = expected_usd
        self._waiting = False  # For the start of a reply.
        self._reply: _Reply | None = None
        self._seen: set[str | None] = set()

    def read(self, message: Message) -> None:
        """Raises LimitReached when Claude Code is about to send a request that the limit does not allow."""
        from claude_agent_sdk import AssistantMessage, StreamEvent, SystemMessage

        match message:
            case SystemMessage(data={"status": "requesting"} | {"subtype": "api_retry"}):
                self._waiting = False  # The API does not bill a request that it refuses.
                self.close()
                # A first request is on its way as we read this. A retry waits, so it can still be stopped.
                self._waiting = message.subtype == "status"
                self._spending.check()
                self._waiting = True
            case StreamEvent(event=event):
                self._read_event(event)
            case AssistantMessage(error=None) if message.message_id not in self._seen:
                # After a broken stream, Claude Code asks again without one.
                self._begin(message.message_id, message.model, message.usage)
                self._count(exact=True)
            case AssistantMessage():
                self._waiting = False

    def close(self) -> None:
        """Count the request that was under way."""
        if self._reply:
            written = self._reply.characters // CHARACTERS_PER_TOKEN
            self._reply.usage["output_tokens"] = max(written, self._reply.usage.get("output_tokens", 0))
            self._count(exact=False)
        elif self._waiting:
            self._spending.add_cost(self._expected_usd, exact=False)
        self._waiting = False

    def _read_event(self, event: dict[str, Any]) -> None:
        match event:
            case {"type": "message_start", "message": dict(start)}:
                self._begin(start.get("id"), str(start.get("model")), start.get("usage"))
            case {"type": "content_block_delta", "delta": dict(delta)} if self._reply:
                texts = (delta.get(key) or "" for key in ("text", "thinking", "partial_json"))
                self._reply.characters += sum(map(len, texts))
            case {"type": "message_delta"} if self._reply:
                self._reply.usage |= _counts(event.get("usage"))
                # Claude Code makes one up, with no reason, to end a reply that was broken off.
                if event.get("delta", {}).get("stop_reason"):
                    self._count(exact=True)

    def _begin(self, message_id: str | None, model: str, usage: dict[str, Any] | None) -> None:
        self._waiting = False
        self.close()
        self._seen.add(message_id)
        self._reply = _Reply(model, _counts(usage))

    def _count(self, *, exact: bool) -> None:
        assert self._reply
        usage = as_usage(self._reply.usage)
        if usage.input_tokens or usage.cache_read_input_tokens or usage.cache_creation_input_tokens:
            self._spending.add(self._reply.model, usage, exact=exact)
            # A later request for the same prompt sends all of this again.
            self._expected_usd = max(self._expected_usd, self._spending.price(self._reply.model, usage))
        else:  # Some gateways count nothing, or only the output.
            known = self._spending.price(self._reply.model, usage)
            self._spending.add_cost(max(known, self._expected_usd), exact=False)
        self._reply = None


def _counts(usage: dict[str, Any] | None) -> dict[str, Any]:
    """A later event gives null or 0 for a count that it does not update."""
    return {name: value for name, value in (usage or {}).items() if value}
