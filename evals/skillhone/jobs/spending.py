"""What a paid job has spent, and the limit at which it sends no more."""

import asyncio
import math
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

import msgspec

from skillhone.base.errors import SkillhoneError
from skillhone.claude.known import prices
from skillhone.claude.known.prices import Price, Usage
from skillhone.jobs.layout import budget, spent

# For estimates. English takes about four, code and other scripts fewer.
CHARACTERS_PER_TOKEN = 3


class LimitReached(SkillhoneError):
    def __init__(self, message: str = "the cost limit was reached") -> None:
        super().__init__(message)


class Spend(msgspec.Struct):
    input_tokens: int = 0
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0
    # The part of the cost that is a guess: the API gave no count, or the model's price is not known.
    estimated_usd: float = 0

    def __str__(self) -> str:
        return spent(self.cost_usd, bool(self.estimated_usd))


def default_limit(estimate_usd: float) -> float:
    """For a job that was given no limit: far enough above its estimate to stop only a runaway."""
    return max(1, math.ceil(2 * estimate_usd))


class Spending:
    """One for each job. All its requests are counted here, whether or not they gave an answer."""

    def __init__(self, limit_usd: float, own_prices: Mapping[str, Price] | None = None) -> None:
        self.limit_usd = limit_usd
        self.spend = Spend()
        self._prices = own_prices
        self._reserved: list[float] = []
        self._released = asyncio.Event()

    @property
    def left_usd(self) -> float:
        return max(self.limit_usd - self.spend.cost_usd, 0)

    def check(self) -> None:
        """Call this before each request."""
        if not self.left_usd:
            raise LimitReached

    def price(self, model: str, usage: Usage) -> float:
        return prices.cost(model, usage, self._prices)

    def add(self, model: str, usage: Usage, *, exact: bool = True) -> None:
        """Count one reply. `model` is the one that answered, which need not be the one asked for."""
        spend = self.spend
        spend.input_tokens += usage.input_tokens
        spend.cache_write_tokens += usage.cache_creation_input_tokens or 0
        spend.cache_read_tokens += usage.cache_read_input_tokens or 0
        spend.output_tokens += usage.output_tokens
        has_price = prices.price_of(model, self._prices) is not None
        self.add_cost(self.price(model, usage), exact=exact and has_price)

    def add_cost(self, cost_usd: float, *, exact: bool = True) -> None:
        """Count what is known only in dollars."""
        self.spend.cost_usd += cost_usd
        if not exact:
            self.spend.estimated_usd += cost_usd

    @asynccontextmanager
    async def reserve(self, cost_usd: float, *, must_fit: bool = False) -> AsyncIterator[None]:
        """Wait for room under the limit, so that requests side by side do not all spend its last dollar.

        A request starts if something will be left after those under way. With `must_fit`, all of
        `cost_usd` must be left, so the limit is never passed.
        """
        needed = cost_usd if must_fit else 0
        while self._reserved and self.left_usd - sum(self._reserved) <= needed:
            self._released.clear()
            await self._released.wait()
        self.check()
        if needed > self.left_usd:
            raise LimitReached(
                f"the next request could cost {budget(needed)}, which would pass the cost limit"
            )
        self._reserved.append(cost_usd)
        try:
            yield
        finally:
            self._reserved.remove(cost_usd)
            self._released.set()
