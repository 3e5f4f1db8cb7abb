"""Runs a plan. Each pair ends with a verdict, or with the reason why it has none."""

import asyncio
import math
from collections import deque

from skillhone.base.errors import SkillhoneError
from skillhone.jobs.progress import Progress, no_progress
from skillhone.overlap import prompt
from skillhone.overlap.model import Ask, Reply, connect
from skillhone.overlap.plan import Plan, Request
from skillhone.overlap.report import Report, judged_report
from skillhone.overlap.shortlist import Pair
from skillhone.overlap.verdicts import VerdictCache

_ATTEMPTS = 3
# More than one request and all its retries, so that a single skill cannot end the run.
_FAILURES_IN_A_ROW = 12


async def judge(
    plan: Plan, progress: Progress = no_progress, *, workers: int = 4, max_cost_usd: float = math.inf
) -> Report:
    """Verdicts are kept as they arrive, so a cancelled run loses only the requests in flight."""
    run = _Run(plan, progress, max_cost_usd)
    if plan.requests:
        run.cache.check_writable()
        async with connect(plan.model) as ask:
            await run.send_all(ask, workers)
    unjudged = {
        pair: run.problems.get(pair) or run.stopped for pair in plan.pairs if pair not in run.verdicts
    }
    # Copies of a skill share their verdicts in the cache. Report what a repeat will find there.
    verdicts = run.verdicts | run.cache.find(run.verdicts)
    return judged_report(plan, verdicts, unjudged, run.spent)


class _Run:
    def __init__(self, plan: Plan, progress: Progress, max_cost_usd: float) -> None:
        self.plan = plan
        self.cache = VerdictCache(plan.model)
        self.verdicts = dict(plan.known)
        self.problems: dict[Pair, str] = {}
        self.stopped = ""  # Why no further request is sent.
        self.spent = 0.0
        self._progress = progress
        self._waiting = deque(plan.requests)
        self._failures = 0
        # What the cap leaves, if each request of unknown cost takes the most that it can.
        self._allowance = max_cost_usd

    async def send_all(self, ask: Ask, workers: int) -> None:
        running: set[asyncio.Task[None]] = set()
        try:
            while True:
                self._progress(
                    len(self.verdicts) + len(self.problems), len(self.plan.pairs), f"${self.spent:.2f}"
                )
                while len(running) < workers and (request := self._next()):
                    running.add(asyncio.create_task(self._send(ask, request)))
                if not running:
                    break
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.gather(*done)
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)
        if self._waiting and not self.stopped:
            highest = self.plan.cost(self._waiting[0].highest_usage)
            self.stopped = f"the next request could cost ${highest:.2f}, which would pass the cost limit"

    def _next(self) -> Request | None:
        if self.stopped or not self._waiting:
            return None
        highest = self.plan.cost(self._waiting[0].highest_usage)
        if highest > self._allowance:
            return None
        self._allowance -= highest
        return self._waiting.popleft()

    async def _send(self, ask: Ask, request: Request) -> None:
        try:
            reply = await ask(request)
        except SkillhoneError as error:
            self.stopped = str(error)
            return
        if reply.usage:
            cost = self.plan.cost(reply.usage)
            self.spent += cost
            self._allowance += self.plan.cost(request.highest_usage) - cost
        verdicts = None if reply.problem else prompt.read_answer(reply.text, request.pairs)
        if verdicts is None:
            self._failed(request, reply)
        else:
            self._failures = 0
            self.verdicts |= verdicts
            self.cache.keep(verdicts)

    def _failed(self, request: Request, reply: Reply) -> None:
        problem = reply.problem or "the answer was malformed"
        self._failures += 1
        if self._failures >= _FAILURES_IN_A_ROW and not self.stopped:
            self.stopped = problem
        if reply.worth_retrying and request.attempt < _ATTEMPTS:
            # Halves need shorter answers, and one of them may be without the skill that is at fault.
            middle = len(request.pairs) // 2
            halves = filter(None, (request.pairs[middle:], request.pairs[:middle]))
            self._waiting.extendleft(Request(half, request.attempt + 1) for half in halves)
        else:
            self.problems |= dict.fromkeys(request.pairs, problem)
