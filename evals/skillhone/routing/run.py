"""Carries out a plan."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from skillhone.base.errors import SkillhoneError
from skillhone.jobs import agent_sdk
from skillhone.jobs.agent_sdk import NoAnswer
from skillhone.jobs.progress import Progress, no_progress
from skillhone.jobs.spending import LimitReached, Spending
from skillhone.routing import history, verdict
from skillhone.routing.plan import Batch, Plan
from skillhone.routing.pool import Pool
from skillhone.routing.results import RoutingReport
from skillhone.routing.worker import Decision, Question, Worker

if TYPE_CHECKING:
    from claude_agent_sdk import ClaudeAgentOptions

_OnAnswer = Callable[[Question, Decision | NoAnswer], None]
_GREETING = "Hello. I will tell you what I need in my next message."


class Run:
    """Each result is saved as it comes in, and `report` has those so far, also after a cancel."""

    def __init__(
        self, plan: Plan, progress: Progress = no_progress, spending: Spending | None = None
    ) -> None:
        self._plan = plan
        self._options = plan.options
        self._progress = progress
        self._results = dict(plan.reused)
        self._spending = spending or plan.options.spending(plan.estimate().max_cost_usd)
        self._stopped = "interrupted"

    async def execute(self) -> RoutingReport:
        self._progress(len(self._results), len(self._plan.cases), "starting Claude Code")
        try:
            for batch in self._plan.batches:
                if self._options.save:
                    history.check_writable()
                self._spending.check()
                await self._run_batch(batch)
            self._stopped = str(LimitReached())
        except SkillhoneError as error:
            self._stopped = str(error)
        return self.report()

    def report(self) -> RoutingReport:
        results = [self._results[case] for case in self._plan.cases if case in self._results]
        not_run = len(self._plan.cases) - len(results)
        return RoutingReport(results, not_run, self._stopped if not_run else None, self._spending.spend)

    async def _run_batch(self, batch: Batch) -> None:
        answers: dict[Question, list[Decision | NoAnswer]] = defaultdict(list)
        to_confirm = []

        def keep(question: Question, answer: Decision | NoAnswer) -> None:
            answers[question].append(answer)
            if len(answers[question]) == self._options.runs:
                self._finish(batch, question, answers[question])

        def keep_if_passed(question: Question, answer: Decision | NoAnswer) -> None:
            cases = batch.questions[question]
            if isinstance(answer, NoAnswer) or all(verdict.passes(case, answer) for case in cases):
                keep(question, answer)
            else:
                to_confirm.append(question)

        questions = [question for question in batch.questions for _ in range(self._options.runs)]
        with agent_sdk.scratch_folder() as folder:
            claude = batch.stage.set_up(folder, self._options.model)
            if self._options.primed:
                # After a greeting the query is a second turn, where Claude may choose otherwise.
                await self._ask(batch, await self._primed(batch, claude), questions, keep_if_passed)
                questions = to_confirm
            await self._ask(batch, claude, questions, keep)

    async def _ask(
        self, batch: Batch, claude: ClaudeAgentOptions, questions: Iterable[Question], on_answer: _OnAnswer
    ) -> None:
        pool = Pool(lambda: self._worker(batch, claude), on_answer, self._options.max_retries)
        await pool.ask(questions, self._options.workers)

    async def _primed(self, batch: Batch, claude: ClaudeAgentOptions) -> ClaudeAgentOptions:
        """Options that fork a conversation which already holds the listing, so that it is cached."""
        if not agent_sdk.credential():
            # The greeting has to be saved, and a stored login would put it among the user's own sessions.
            raise SkillhoneError(
                "--primed needs a key or token in the environment, such as CLAUDE_CODE_OAUTH_TOKEN"
            )
        # Without the betas, the listing gets its cache mark only from the next message.
        greetings = 2 if os.environ.get("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS") else 1
        worker = self._worker(batch, replace(claude, extra_args={}))
        try:
            session = await worker.start()
            for _ in range(greetings):
                _, result = await session.send(_GREETING, self._options.timeout, self._plan.request_usd)
        finally:
            await worker.close()
        return replace(claude, resume=result.session_id, fork_session=True)

    def _finish(self, batch: Batch, question: Question, answers: list[Decision | NoAnswer]) -> None:
        stage = batch.stage
        for case in batch.questions[question]:
            result = verdict.judge(case, answers, stage)
            if self._options.save and case.skill:
                failed = result.passes < sum(isinstance(answer, Decision) for answer in answers)
                setup = self._plan.setup(case)
                result = history.record(result, stage.digest, setup, self._options.model, failed=failed)
            self._results[case] = result
            self._progress(
                len(self._results), len(self._plan.cases), f"last: {case.skill} ({result.outcome})"
            )

    def _worker(self, batch: Batch, claude: ClaudeAgentOptions) -> Worker:
        return Worker(claude, batch.stage, self._options.timeout, self._spending, self._plan.request_usd)
