"""Counts what a suite's runs spend while they work.

Claude Code looks at its ceiling only between runs, and has no cost for a run that it stops. But each run
writes a transcript as it goes.
"""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from skillhone.claude.known.prices import Price, Usage, price_of
from skillhone.jobs.spending import CHARACTERS_PER_TOKEN, Spending

_SECONDS_BETWEEN_READS = 0.05
# Claude Code's instructions and tools, which each request carries and no transcript holds.
_TOKENS_BEFORE_PROMPT = 15_000
_NO_MODEL = "<synthetic>"  # What Claude Code says by itself, as after an API error.


class _Reply(msgspec.Struct):
    id: str
    model: str
    usage: Usage
    stop_reason: str | None = None


class _Line(msgspec.Struct):
    message: _Reply


class Meter:
    def __init__(self, folder: Path, limit_usd: float, own_prices: Mapping[str, Price]) -> None:
        """`folder` is the one in which Claude Code makes a folder for each run."""
        self.spending = Spending(limit_usd, own_prices)
        self.used_own_prices = False
        self.would_pass_limit = False  # The limit is reached, and a run wants to go on.
        self.folder = folder
        self._own_prices = own_prices
        self._bytes_read: dict[Path, int] = {}
        self._costs: dict[str, float] = {}

    async def watch(self) -> None:
        """Returns when the runs must be stopped."""
        while not self.would_pass_limit:
            await asyncio.sleep(_SECONDS_BETWEEN_READS)
            self.read()

    def read(self) -> None:
        with suppress(OSError):  # A run's folder goes when the run ends.
            for path in self.folder.glob("*/config/projects/**/*.jsonl"):
                with path.open("rb") as transcript:
                    transcript.seek(self._bytes_read.get(path, 0))
                    while (line := transcript.readline()).endswith(b"\n"):
                        self._bytes_read[path] = transcript.tell()
                        with suppress(ValueError, msgspec.DecodeError):  # Most lines are not replies.
                            reply = msgspec.json.decode(line, type=_Line).message
                            self._count(reply, len(line), transcript.tell())

    def _count(self, reply: _Reply, line_bytes: int, transcript_bytes: int) -> None:
        if reply.model == _NO_MODEL:
            return
        usage = reply.usage
        has_counts = usage.input_tokens or usage.cache_read_input_tokens or usage.cache_creation_input_tokens
        if not has_counts:  # Some gateways count nothing, or only the output.
            sent = _TOKENS_BEFORE_PROMPT + transcript_bytes // CHARACTERS_PER_TOKEN
            usage = Usage(sent, usage.output_tokens or line_bytes // CHARACTERS_PER_TOKEN)
        # A reply has a line for each of its blocks, and its count may grow from one to the next.
        cost, counted = self.spending.price(reply.model, usage), self._costs.get(reply.id, 0)
        self._costs[reply.id] = max(cost, counted)
        price = price_of(reply.model, self._own_prices)
        self.used_own_prices |= price != price_of(reply.model)
        self.spending.add_cost(max(cost - counted, 0), exact=bool(has_counts and price))
        if not self.spending.left_usd and reply.stop_reason != "end_turn":
            self.would_pass_limit = True
