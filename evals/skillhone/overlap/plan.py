"""What a judged run would send, and what that should cost. Planning sends nothing."""

import math
import os
from dataclasses import dataclass

from skillhone.claude.known import models, prices
from skillhone.jobs.ask import Question
from skillhone.overlap import prompt
from skillhone.overlap.catalog import Catalog
from skillhone.overlap.index import Index
from skillhone.overlap.shortlist import Pair, grouped, shortlist
from skillhone.overlap.verdicts import VerdictCache, Verdicts

_DEFAULT_MODEL = "sonnet"


class Request:
    def __init__(self, pairs: list[Pair], earlier: "Request | None" = None) -> None:
        """A retry has fewer pairs than the `earlier` request, and as much room for its answer."""
        self.pairs = pairs
        self.attempt: int = earlier.attempt + 1 if earlier else 1
        max_tokens: int = earlier.question.max_tokens if earlier else min(4000 + 150 * len(pairs), 16000)
        self.question: Question[prompt.Answer] = prompt.question(pairs, max_tokens)

    @property
    def likely_usage(self) -> prices.Usage:
        """A guess: some thinking, and a finding for one pair in five."""
        return prices.Usage(self.question.input_tokens, 500 + 40 * len(self.pairs))


@dataclass(frozen=True)
class Plan:
    catalog: Catalog
    index: Index
    model_name: str  # As the user gave it.
    model: str
    pairs: list[Pair]  # The whole shortlist.
    known: Verdicts  # Its pairs that need no request.
    requests: list[Request]
    max_cost_usd: float | None

    @property
    def pairs_to_send(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair not in self.known]

    @property
    def input_tokens(self) -> int:
        return sum(request.question.input_tokens for request in self.requests)

    @property
    def estimated_cost_usd(self) -> float:
        return sum(self.cost(request.likely_usage) for request in self.requests)

    @property
    def limit_usd(self) -> float:
        """By default, enough for every answer to be as long as it may, so that it stops only a runaway."""
        if self.max_cost_usd is not None:
            return self.max_cost_usd
        return max(1, math.ceil(sum(self.cost(request.question.highest_usage) for request in self.requests)))

    @property
    def price_is_known(self) -> bool:
        return prices.price_of(self.model, self.catalog.config.prices) is not None

    def cost(self, usage: prices.Usage) -> float:
        return prices.cost(self.model, usage, self.catalog.config.prices)


def make_plan(
    catalog: Catalog, model: str | None = None, *, use_cache: bool = True, max_cost_usd: float | None = None
) -> Plan:
    name = model or os.environ.get("ANTHROPIC_MODEL") or _DEFAULT_MODEL
    model = models.resolve(name, os.environ)
    index = Index(catalog.skills)
    pairs = shortlist(catalog, index)
    known = VerdictCache(model).find(pairs) if use_cache else {}
    requests = [Request(group) for group in grouped([pair for pair in pairs if pair not in known])]
    return Plan(catalog, index, name, model, pairs, known, requests, max_cost_usd)
