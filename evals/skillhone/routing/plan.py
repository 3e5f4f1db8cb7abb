"""What a run would ask and cost. Planning starts no process and sends nothing."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from skillhone.claude.known import models, prices
from skillhone.claude.known.prices import Price, Usage
from skillhone.jobs import agent_sdk, store
from skillhone.jobs.spending import CHARACTERS_PER_TOKEN, Spending, default_limit
from skillhone.routing import history
from skillhone.routing.cases import Group
from skillhone.routing.results import Case, Result
from skillhone.routing.stage import Stage
from skillhone.routing.worker import Question

# Variables that choose the endpoint or the model, or that change the request.
_SETUP_VARIABLES = re.compile(
    r"ANTHROPIC_(?!API_KEY|AUTH_TOKEN|.*_API_KEY)|CLAUDE_CODE_(USE_|DISABLE_|EFFORT_|MAX_|EXTRA_BODY)"
    r"|SLASH_COMMAND_|MAX_THINKING_|ENABLE_TOOL_SEARCH|AWS_REGION|CLOUD_ML_REGION"
)
# The parts of a request, in characters. Cases share the first; the second follows the query.
_TOOLS_AND_SYSTEM_PROMPT = 38_700
_ENVIRONMENT_AND_BUILT_INS = 11_000
_OUTPUT_TOKENS = 200
_LONG_PREAMBLE = 2000  # Characters.


def default_model() -> str:
    """What Claude Code uses under an API key. Left to itself, it varies with the way of signing in."""
    return os.environ.get("ANTHROPIC_MODEL") or "opus"


@dataclass(frozen=True)
class Options:
    model: str = field(default_factory=default_model)
    workers: int = 4
    timeout: float = 30
    max_retries: int = 1
    max_turns: int = 5
    runs: int = 1
    reuse: bool = True
    reuse_failures: bool = False
    save: bool = True
    primed: bool = False
    max_cost_usd: float | None = None
    prices: Mapping[str, Price] = field(default_factory=dict)

    def question(self, case: Case) -> Question:
        return Question(case.query, case.max_turns or self.max_turns, for_agent=case.agent or not case.skill)

    @property
    def has_price(self) -> bool:
        return prices.price_of(models.resolve(self.model, os.environ), self.prices) is not None

    def price(self, usage: Usage) -> float:
        return prices.cost(models.resolve(self.model, os.environ), usage, self.prices)

    def spending(self, estimate_usd: float) -> Spending:
        limit = default_limit(estimate_usd) if self.max_cost_usd is None else self.max_cost_usd
        return Spending(limit, self.prices)


@dataclass(frozen=True)
class Batch:
    """The cases that one pool of processes runs. Those with the same question share its answer."""

    stage: Stage
    questions: dict[Question, list[Case]]


class Estimate(NamedTuple):
    requests: int
    cost_usd: float  # If Claude decides in its first turn.
    max_cost_usd: float  # If every query takes all its turns.


@dataclass(frozen=True)
class Plan:
    options: Options
    cases: list[Case]
    reused: dict[Case, Result]
    batches: list[Batch]
    environment: str  # A digest of the endpoint and the Claude Code version.

    def setup(self, case: Case) -> str:
        """A digest of all that a verdict depends on, beside the case and the listing."""
        options = self.options
        return store.digest(self.environment, options.model, options.primed, options.question(case).max_turns)

    def estimate(self) -> Estimate:
        return total(_estimate(batch, self.options) for batch in self.batches)

    @cached_property
    def request_usd(self) -> float:
        requests, cost_usd, _ = self.estimate()
        return cost_usd / requests


def make_plan(groups: list[Group], options: Options) -> Plan:
    variables = {name: value for name, value in os.environ.items() if _SETUP_VARIABLES.match(name)}
    cases = [case for group in groups for case in group.cases]
    plan = Plan(options, cases, {}, [], store.digest(variables, agent_sdk.claude_version()))
    may_reuse = options.reuse and options.runs == 1
    for group in groups:
        questions: dict[Question, list[Case]] = {}
        for case in group.cases:
            saved = None
            if may_reuse:
                failures = options.reuse_failures
                saved = history.reusable(case, group.stage.digest, plan.setup(case), failures=failures)
            if saved:
                plan.reused[case] = saved
            else:
                questions.setdefault(options.question(case), []).append(case)
        if questions:
            asked = {
                _with_patience(question, its_cases): its_cases for question, its_cases in questions.items()
            }
            plan.batches.append(Batch(group.stage, asked))
    return plan


def total(estimates: Iterable[Estimate]) -> Estimate:
    return Estimate(*map(sum, zip(Estimate(0, 0, 0), *estimates, strict=True)))


def _with_patience(question: Question, cases: list[Case]) -> Question:
    """Where a skill is wanted, Claude gets far longer to come round to it."""
    return (
        question._replace(patience=_LONG_PREAMBLE) if any(case.should_trigger for case in cases) else question
    )


def _estimate(batch: Batch, options: Options) -> Estimate:
    def price(read: int, written: int) -> float:
        usage = Usage(
            output_tokens=_OUTPUT_TOKENS,
            cache_read_input_tokens=read // CHARACTERS_PER_TOKEN,
            cache_creation_input_tokens=written // CHARACTERS_PER_TOKEN,
        )
        return options.price(usage)

    whole = _TOOLS_AND_SYSTEM_PROMPT + _ENVIRONMENT_AND_BUILT_INS + batch.stage.listing_size
    shared = whole if options.primed else _TOOLS_AND_SYSTEM_PROMPT
    first_turns = sum(price(shared, whole - shared + len(question.query)) for question in batch.questions)
    later_turns = sum(question.max_turns - 1 for question in batch.questions) * price(whole, 1000)
    cost = price(0, shared) + options.runs * first_turns
    requests = options.runs * len(batch.questions) + options.primed
    return Estimate(requests, cost, cost + options.runs * later_turns)
