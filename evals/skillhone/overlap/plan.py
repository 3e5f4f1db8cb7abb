"""What a judged run would send, and what that should cost. Planning sends nothing."""

import json
import os
from dataclasses import dataclass

from skillhone.claude.known import prices
from skillhone.jobs import agent_sdk
from skillhone.overlap import prompt
from skillhone.overlap.catalog import Catalog
from skillhone.overlap.index import Index
from skillhone.overlap.shortlist import Pair, grouped, shortlist
from skillhone.overlap.verdicts import VerdictCache, Verdicts

_DEFAULT_MODEL = "sonnet"
_BYTES_PER_TOKEN = 4
_FIXED_BYTES = len(prompt.SYSTEM) + len(json.dumps(prompt.SCHEMA))


class Request:
    def __init__(self, pairs: list[Pair], attempt: int = 1) -> None:
        self.pairs = pairs
        self.attempt = attempt
        self.question = prompt.question(pairs)
        self.input_tokens = (_FIXED_BYTES + len(self.question.encode())) // _BYTES_PER_TOKEN
        # Thinking counts against this too. The SDK wants a stream for much more.
        self.max_tokens = min(3000 + 150 * len(pairs), 16000)

    @property
    def likely_usage(self) -> prices.Usage:
        """A guess: some thinking, and a finding for one pair in five."""
        return prices.Usage(self.input_tokens, 300 + 40 * len(self.pairs))

    @property
    def highest_usage(self) -> prices.Usage:
        """With a full-length answer, and text that takes twice the tokens of English prose."""
        return prices.Usage(2 * self.input_tokens, self.max_tokens)


@dataclass(frozen=True)
class Plan:
    catalog: Catalog
    index: Index
    model: str
    pairs: list[Pair]  # The whole shortlist.
    known: Verdicts  # Its pairs that need no request.
    requests: list[Request]

    @property
    def pairs_to_send(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair not in self.known]

    @property
    def input_tokens(self) -> int:
        return sum(request.input_tokens for request in self.requests)

    @property
    def estimated_cost_usd(self) -> float:
        return sum(self.cost(request.likely_usage) for request in self.requests)

    @property
    def price_is_known(self) -> bool:
        return prices.price_of(self.model, self.catalog.config.prices) is not None

    def cost(self, usage: prices.Usage) -> float:
        return prices.cost(self.model, usage, self.catalog.config.prices)


def make_plan(catalog: Catalog, model: str | None = None, *, use_cache: bool = True) -> Plan:
    model = _model_id(model or os.environ.get("ANTHROPIC_MODEL") or _DEFAULT_MODEL)
    index = Index(catalog.skills)
    pairs = shortlist(catalog, index)
    known = VerdictCache(model).find(pairs) if use_cache else {}
    requests = [Request(group) for group in grouped([pair for pair in pairs if pair not in known])]
    return Plan(catalog, index, model, pairs, known, requests)


def _model_id(name: str) -> str:
    """The API takes none of Claude Code's shorthands. Only Claude Code knows a cloud provider's ids."""
    name = name.removesuffix("[1m]")
    if (agent_sdk.credential() or "").startswith("CLAUDE_CODE_USE_"):
        return name
    return prices.MODEL_OF_ALIAS.get(name, name)
