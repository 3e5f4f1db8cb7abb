"""Tokens and dollars."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from msgspec import Struct, structs

from skillhone.claude.known.prices import Price, Usage, cost

Prices = Mapping[str, Price]
# Twice what English prose has, and code has fewer.
_MOST_CHARACTERS_A_TOKEN = 8


class Reply(Struct, gc=False):
    model: str
    usage: Usage
    at: datetime | None
    # The skill that Claude Code attributes it to.
    skill: str | None
    calls_a_tool: bool = False
    ended: bool = False
    # Of its text and of its calls' input.
    characters: int = 0
    # These two are set once the usage is final.
    context: int = 0
    cost: float = 0

    @property
    def is_undercounted(self) -> bool:
        """An interrupted reply keeps the output count from its start. So do most in 2.0.64 to 2.1.42."""
        output = self.usage.output_tokens
        return self.characters > _MOST_CHARACTERS_A_TOKEN * (output + 1) or (output <= 1 and not self.ended)


class Tokens(Struct):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_5m: int = 0
    cache_write_1h: int = 0

    @property
    def billed(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    @property
    def cache_hit_ratio(self) -> float:
        """Writes count as misses: an agent that rewrites its cache on every turn gains nothing by it."""
        return self.cache_read / (self.input + self.cache_read + self.cache_write or 1)


class Spend(Struct):
    turns: int
    tokens: Tokens
    cost_usd: float


def settle(replies: Collection[Reply], prices: Prices) -> Spend:
    """Give each reply its context size and its cost, and add them up."""
    fresh = output = read = written = for_an_hour = 0
    dollars = 0.0
    for reply in replies:
        usage = reply.usage
        reads, writes = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
        reply.context = usage.input_tokens + usage.output_tokens + reads + writes
        reply.cost = cost(reply.model, usage, prices)
        dollars += reply.cost
        fresh += usage.input_tokens
        output += usage.output_tokens
        read += reads
        written += writes
        for_an_hour += usage.cache_creation.ephemeral_1h_input_tokens if usage.cache_creation else 0
    tokens = Tokens(fresh, output, read, written, written - for_an_hour, for_an_hour)
    return Spend(len(replies), tokens, round(dollars, 10))


def total(spends: Iterable[Spend]) -> Spend:
    parts = list(spends)
    tokens = Tokens(*map(sum, zip(*(structs.astuple(part.tokens) for part in parts), strict=True)))
    return Spend(sum(part.turns for part in parts), tokens, round(sum(part.cost_usd for part in parts), 10))
