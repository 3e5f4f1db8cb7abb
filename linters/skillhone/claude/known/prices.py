"""Prices, measured from the totals that Claude Code reports for scripted usage."""

from typing import NamedTuple


class Price(NamedTuple):
    """US dollars per million tokens."""

    input: float
    output: float
    cache_read: float
    write_5m: float
    write_1h: float
    fast_factor: float = 1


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
    "claude-haiku-5-5": Price(0.1, 0.5, 0.01, 0.125, 0.2),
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
