"""Shares questions among workers, and backs off when the API asks for it."""

import asyncio
import random
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from skillhone.base.errors import SkillhoneError
from skillhone.jobs.agent_sdk import NoAnswer
from skillhone.jobs.spending import LimitReached
from skillhone.routing.worker import Decision, Question, Worker

# After this many questions in a row without an answer, the rest would only wait for their timeouts.
ERRORS_IN_AN_OUTAGE = 10
_LONGEST_PAUSE = 60


class Pool:
    """Calls `on_answer` as each question ends."""

    def __init__(
        self,
        new_worker: Callable[[], Worker],
        on_answer: Callable[[Question, Decision | NoAnswer], None],
        max_retries: int,
    ) -> None:
        self._new_worker = new_worker
        self._on_answer = on_answer
        self._max_retries = max_retries
        self._warm = asyncio.Event()
        self._paused_until = 0.0
        self._errors_in_a_row = 0

    async def ask(self, questions: Iterable[Question], workers: int) -> None:
        """Raises SkillhoneError when going on is pointless, as with a bad key."""
        queue = deque(questions)
        try:
            async with asyncio.TaskGroup() as group:
                for index in range(min(workers, len(queue))):
                    group.create_task(self._work(queue, leads=index == 0))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _work(self, queue: deque[Question], leads: bool) -> None:
        worker = self._new_worker()
        try:
            if not leads:
                # The first question goes alone: it tries the key, and fills the prompt cache for the rest.
                with suppress(NoAnswer):
                    await worker.start()
                await self._warm.wait()
            while queue:
                question = queue.popleft()
                answer = await self._answer(worker, question)
                self._on_answer(question, answer)
                self._errors_in_a_row = self._errors_in_a_row + 1 if isinstance(answer, NoAnswer) else 0
                if queue and self._errors_in_a_row >= ERRORS_IN_AN_OUTAGE:
                    raise SkillhoneError(f"{ERRORS_IN_AN_OUTAGE} queries in a row got no answer: {answer}")
                self._warm.set()
        except LimitReached:
            pass  # The other workers' answers are paid for, so they finish.
        finally:
            queue.clear()  # Whatever ended this worker holds for the others.
            self._warm.set()
            await worker.close()

    async def _answer(self, worker: Worker, question: Question, attempt: int = 0) -> Decision | NoAnswer:
        await asyncio.sleep(self._paused_until - time.monotonic())
        try:
            return await worker.decide(question)
        except NoAnswer as error:
            if not error.worth_retrying or attempt >= self._max_retries:
                return error
        # A rate limit is on the account, so every worker waits.
        pause = min(2**attempt + random.random(), _LONGEST_PAUSE)
        self._paused_until = max(self._paused_until, time.monotonic() + pause)
        return await self._answer(worker, question, attempt + 1)
