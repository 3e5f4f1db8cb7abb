"""Prices, measured from the totals that Claude Code reports for scripted usage.

`cost` is the one place where a usage becomes dollars.
"""

import functools
import re
from collections.abc import Mapping
from typing import Annotated, NamedTuple

import msgspec


class Price(NamedTuple):
    """US dollars per million tokens."""

    input: float
    output: float
    cache_read: float
    write_5m: float
    write_1h: float
    fast_factor: float = 1
    long_prompt_factor: float = 1


PRICES = {
    "claude-fable-5-2": Price(8, 40, 0.2, 10, 16, fast_factor=2),
    "claude-fable-5-1": Price(10, 50, 0.25, 12.5, 20),
    "claude-fable-5": Price(10, 50, 1, 12.5, 20),
    "claude-mythos-5-2": Price(8, 40, 0.2, 10, 16, fast_factor=2),
    "claude-mythos-5-1": Price(10, 50, 0.25, 12.5, 20),
    "claude-mythos-5": Price(10, 50, 1, 12.5, 20),
    "claude-opus-5-6": Price(4, 20, 0.2, 5, 8, fast_factor=2),
    "claude-opus-5-5": Price(4, 20, 0.2, 5, 8, fast_factor=2),
    "claude-opus-5": Price(5, 25, 0.5, 6.25, 10, fast_factor=2),
    "claude-opus-4-8": Price(5, 25, 0.5, 6.25, 10, fast_factor=2),
    "claude-opus-4-7": Price(5, 25, 0.5, 6.25, 10, fast_factor=6),
    "claude-opus-4-6": Price(5, 25, 0.5, 6.25, 10, fast_factor=6),
    "claude-opus-4-5-20251101": Price(5, 25, 0.5, 6.25, 10),
    "claude-opus-4-1-20250805": Price(15, 75, 1.5, 18.75, 30),
    "claude-opus-4-20250514": Price(15, 75, 1.5, 18.75, 30),
    "claude-sonnet-5-6": Price(2, 10, 0.1, 2.5, 4),
    "claude-sonnet-5-5": Price(2, 10, 0.1, 2.5, 4),
    "claude-sonnet-5": Price(2, 10, 0.2, 2.5, 4),
    "claude-sonnet-4-6": Price(3, 15, 0.3, 3.75, 6),
    "claude-sonnet-4-5-20250929": Price(3, 15, 0.3, 3.75, 6),
    "claude-sonnet-4-20250514": Price(3, 15, 0.3, 3.75, 6),
    "claude-3-7-sonnet-20250219": Price(3, 15, 0.3, 3.75, 6),
    "claude-3-5-sonnet-20241022": Price(3, 15, 0.3, 3.75, 6),
    "claude-haiku-5-5": Price(0.1, 0.5, 0.01, 0.125, 0.2, long_prompt_factor=5),
    "claude-haiku-4-5-20251001": Price(1, 5, 0.1, 1.25, 2),
    "claude-3-5-haiku-20241022": Price(0.8, 4, 0.08, 1, 1.6),
}

MODEL_OF_ALIAS = {
    "opus": "claude-opus-5-6",
    "sonnet": "claude-sonnet-5-6",
    "haiku": "claude-haiku-5-5",
    "fable": "claude-fable-5-2",
}
US_INFERENCE_FACTOR = 1.1
WEB_SEARCH_USD = 0.01
LONG_PROMPT_TOKENS = 100_000
FALLBACK_MODEL = MODEL_OF_ALIAS["sonnet"]


# JSON has whole numbers that no float can hold.
Count = Annotated[int, msgspec.Meta(ge=-(2**53), le=2**53)]


class CacheWrites(msgspec.Struct, gc=False):
    ephemeral_1h_input_tokens: Count = 0


class ServerToolUse(msgspec.Struct, gc=False):
    web_search_requests: Count = 0


class Usage(msgspec.Struct, gc=False):
    """The `usage` of one reply, as the Messages API spells it."""

    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    # Splits the count above by lifetime. It is not more tokens.
    cache_creation: CacheWrites | None = None
    server_tool_use: ServerToolUse | None = None
    speed: str | None = None
    inference_geo: str | None = None


def as_usage(usage: object) -> Usage:
    """From the dict that Claude Code reports."""
    return msgspec.convert(usage, Usage)


def price_of(model: str, overrides: Mapping[str, Price] | None = None) -> Price | None:
    """The price for an alias or any provider's spelling of an id. None when the model is unknown."""
    family = _family(model)
    known = _PRICE_OF_FAMILY.get(family)
    for name, price in (overrides or {}).items():
        if _family(name) == family:
            # A user sets the five rates. The surcharges stay those of the model.
            return Price(*price[:5], *(known or price)[5:])
    return known


def cost(model: str, usage: Usage, overrides: Mapping[str, Price] | None = None) -> float:
    """US dollars for one reply. An unknown model is priced as FALLBACK_MODEL."""
    price = price_of(model, overrides) or price_of(FALLBACK_MODEL, overrides)
    assert price is not None
    read = usage.cache_read_input_tokens or 0
    written = usage.cache_creation_input_tokens or 0
    for_an_hour = min(written, usage.cache_creation.ephemeral_1h_input_tokens) if usage.cache_creation else 0
    dollars = (
        usage.input_tokens * price.input
        + usage.output_tokens * price.output
        + read * price.cache_read
        + (written - for_an_hour) * price.write_5m
        + for_an_hour * price.write_1h
    ) / 1e6
    if usage.input_tokens + read + written > LONG_PROMPT_TOKENS:
        dollars *= price.long_prompt_factor
    if usage.speed == "fast":
        dollars *= price.fast_factor
    if usage.inference_geo == "us":
        dollars *= US_INFERENCE_FACTOR
    if usage.server_tool_use:
        dollars += usage.server_tool_use.web_search_requests * WEB_SEARCH_USD
    return dollars


@functools.cache
def _family(model: str) -> str:
    """Drops what does not change the price: a provider's prefix, a date, a revision and `[1m]`."""
    name = model.lower().removesuffix("[1m]")
    name = MODEL_OF_ALIAS.get(name, name)
    name = name[max(name.rfind("claude-"), 0) :]
    return re.sub(r"(-0|-latest|(-v\d)?([-@]\d{8})?(-v\d(:\d)?)?)$", "", name)


_PRICE_OF_FAMILY = {_family(model): price for model, price in PRICES.items()}
