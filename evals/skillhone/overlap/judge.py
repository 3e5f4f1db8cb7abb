"""Runs a plan. Each pair ends with a verdict, or with the reason why it has none."""

import asyncio
from collections import deque

from skillhone.base.errors import SkillhoneError
from skillhone.jobs.agent_sdk import NoAnswer
from skillhone.jobs.ask import Model
from skillhone.jobs.progress import Progress
from skillhone.jobs.spending import Spending
from skillhone.overlap import prompt
from skillhone.overlap.plan import Plan, Request
from skillhone.overlap.report import OverlapReport, judged_report
from skillhone.overlap.shortlist import Pair
from skillhone.overlap.verdicts import VerdictCache

_ATTEMPTS = 3
# More than one request and all its retries, so that a single skill cannot end the run.
_FAILURES_IN_A_ROW = 12


class Judge:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.spending = Spending(plan.limit_usd, plan.catalog.config.prices)
        self.model = Model(plan.model_name, self.spending)
        self.cache = VerdictCache(plan.model)
        self.verdicts = dict(plan.known)
        self.problems: dict[Pair, str] = {}
        self.stopped = ""  # Why no further request is sent.
        self._waiting = deque(plan.requests)
        self._failures = 0

    def report(self) -> OverlapReport:
        left = (pair for pair in self.plan.pairs if pair not in self.verdicts)
        unjudged = {pair: self.problems.get(pair) or self.stopped for pair in left}
        # Copies of a skill share their verdicts in the cache. Report what a repeat will find there.
        verdicts = self.verdicts | self.cache.find(self.verdicts)
        return judged_report(self.plan, self.model.id, verdicts, unjudged, self.spending.spend)

    async def send_all(self, workers: int, progress: Progress) -> None:
        self.cache.check_writable()
        running: set[asyncio.Task[None]] = set()
        # The first goes alone: it shows whether the key works, and which model's prices apply.
        at_once = 1
        try:
            while True:
                settled = len(self.verdicts) + len(self.problems)
                progress(settled, len(self.plan.pairs), str(self.spending.spend))
                while self._waiting and len(running) < at_once and not self.stopped:
                    running.add(asyncio.create_task(self._send(self._waiting.popleft())))
                if not running:
                    return
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.gather(*done)
                at_once = workers
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def _send(self, request: Request) -> None:
        try:
            verdicts = prompt.verdicts_in(await self.model.ask(request.question), request.pairs)
        except NoAnswer as error:
            self._failed(request, request.pairs, str(error), error.worth_retrying)
            return
        except SkillhoneError as error:
            self.stopped = str(error)
            return
        if verdicts:
            self._failures = 0
            self.verdicts |= verdicts
            self.cache.keep(verdicts)
        if skipped := [pair for pair in request.pairs if pair not in verdicts]:
            self._failed(request, skipped, "the model gave no verdict", worth_retrying=True)

    def _failed(self, request: Request, pairs: list[Pair], problem: str, worth_retrying: bool) -> None:
        self._failures += 1
        if self._failures >= _FAILURES_IN_A_ROW and not self.stopped:
            self.stopped = problem
        if worth_retrying and request.attempt < _ATTEMPTS:
            # Halves need shorter answers, and one of them may be without the skill that is at fault.
            middle = len(pairs) // 2
            halves = filter(None, (pairs[middle:], pairs[:middle]))
            self._waiting.extendleft(Request(half, request) for half in halves)
        else:
            self.problems |= dict.fromkeys(pairs, problem)
