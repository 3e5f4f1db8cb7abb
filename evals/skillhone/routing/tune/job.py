"""Tuning from start to end, for the command line and the editor. It changes no file and saves no result."""

from dataclasses import replace
from functools import cached_property

from skillhone.base.errors import SkillhoneError
from skillhone.base.wording import count
from skillhone.claude.disk.components import Component
from skillhone.claude.known.prices import Usage
from skillhone.claude.setup.session import rivals, unlisted
from skillhone.jobs.agent_sdk import NoAnswer
from skillhone.jobs.ask import Model
from skillhone.jobs.layout import budget
from skillhone.jobs.progress import Progress, no_progress
from skillhone.lint.config import Config
from skillhone.lint.description import description_edit
from skillhone.lint.eval_queries import plain
from skillhone.routing import cases
from skillhone.routing.cases import Group
from skillhone.routing.nearest import entry_of, nearest_first
from skillhone.routing.plan import Options, make_plan
from skillhone.routing.results import Case, Result
from skillhone.routing.run import Run
from skillhone.routing.stage import Stage
from skillhone.routing.tune import evidence, proposals, rewording
from skillhone.routing.tune.search import PROBES, Candidate, Search

ROUNDS = 5
_PROPOSAL_TOKENS = 1000  # With some thinking.
_ATTEMPTS = 2


class Tuning:
    """Creating it sends nothing, and raises if there are no queries. It is the search's `Bench`."""

    def __init__(self, subject: Component, options: Options, config: Config, rounds: int = ROUNDS) -> None:
        self._subject, self._config, self._rounds = subject, config, rounds
        self._options = replace(options, save=False, reuse_failures=True)
        self._progress: Progress = no_progress
        self._done = 0
        own = _own_cases(subject)
        others = _cases_of(cases.rivals_of([subject]))
        others = nearest_first(f"{entry_of(subject)} {subject.body}", others, lambda case: case.query)
        self._stages = {subject.description: Stage(rivals(subject.scope))}
        self._search = Search(self, subject.description, own, others)
        self.finding = self._search.finding

        # Each query once, the search's share in each round, and three runs at most of the held-out rest.
        self._requests = round(len(own) * (3 + rounds / 3)) + rounds * min(PROBES, len(others)) + len(others)
        one_run = make_plan([Group(self._stages[subject.description], own)], replace(options, reuse=False))
        question = proposals.question(subject, self.finding.before, [], [])
        proposing = rounds * options.price(Usage(question.input_tokens, _PROPOSAL_TOKENS))
        self.estimate_usd = self._requests * one_run.request_usd + proposing
        self.spending = options.spending(self.estimate_usd)
        self._model = Model(options.model, self.spending)
        self.quote = [
            f"Look for a better description of {subject.qualified_name} with {options.model}, in up to "
            f"{count(rounds, 'round')}, on {count(len(own), 'case')} and {len(others)} of its rivals'?",
            f"This takes up to about {self._requests} requests and {budget(self.estimate_usd)}. "
            f"It stops at {budget(self.spending.limit_usd)}.",
        ]
        if len(own) < evidence.FEWEST_FAILURES:
            self.finding.outcome = "too-thin"
            self.finding.reason = (
                f"with {count(len(own), 'case')}, the evidence is too thin to tell a better description from "
                f"chance. That takes {evidence.FEWEST_FAILURES} failures: write or draft more queries"
            )

    @property
    def is_pending(self) -> bool:
        """False from the start when there are too few queries for any verdict."""
        return self.finding.outcome == "incomplete"

    async def tune(self, progress: Progress) -> None:
        self._progress = progress
        try:
            await self._search.run(self._rounds)
        except SkillhoneError as error:
            self.finding.reason = str(error)

    async def run(self, description: str, cases: list[Case], *, reuse: bool = False) -> list[Result]:
        def progress(done: int, total: int, message: str) -> None:
            self._progress(
                min(self._done + done, self._requests), self._requests, f"requests, {self.spending.spend}"
            )

        if description not in self._stages:
            self._stages[description] = Stage(rivals(rewording.reworded(self._subject, description).scope))
        options = replace(self._options, reuse=reuse and self._options.reuse)
        results: dict[Case, Result] = {}
        waiting = cases
        for _ in range(_ATTEMPTS):
            plan = make_plan([Group(self._stages[description], waiting)], options)
            report = await Run(plan, progress, self.spending).execute()
            if report.stopped:
                raise SkillhoneError(report.stopped)
            self._done += len(waiting)
            results |= {result.case: result for result in report.results}
            waiting = [case for case in cases if results[case].outcome == "error"]
            if not waiting:
                return [results[case] for case in cases]
        raise SkillhoneError(f"{count(len(waiting), 'case')} got no verdict: {results[waiting[0]].message}")

    async def propose(self, best: Candidate, results: list[Result], tried: list[Candidate]) -> str:
        question = proposals.question(self._subject, best, results, tried)
        try:
            proposal = await self._model.ask(question)
        except NoAnswer as error:
            if not error.worth_retrying:
                raise
            proposal = await self._model.ask(question)
        return " ".join(proposal.description.split())

    def objection(self, description: str) -> str | None:
        return rewording.objection(self._subject, description, self._config, self._standing)

    @cached_property
    def _standing(self) -> rewording.Standing:
        return rewording.standing(self._subject, self._config)


def _own_cases(subject: Component) -> list[Case]:
    name = subject.qualified_name
    if loss := unlisted(subject):
        raise SkillhoneError(f"no description can help {name}, which is not in the listing: {loss.cause}")
    description_edit(subject, "A trial")  # Raises if the file cannot be edited.
    # A query that is written twice could be on both sides of the split.
    own = {plain(case.query): case for case in _cases_of([subject])}
    if not own:
        raise SkillhoneError(f"{name} has no queries. Draft some with `skillhone routing --suggest {name}`.")
    return list(own.values())


def _cases_of(subjects: list[Component]) -> list[Case]:
    selection = cases.select(subjects)
    if selection.problems:
        raise SkillhoneError(f"nothing was run. {selection.problems[0]}")
    return selection.cases
