"""Doubts about a cost, for one session or for many."""

import os
from collections.abc import Iterator

from skillhone.base.wording import count
from skillhone.claude.known.prices import FALLBACK_MODEL, price_of
from skillhone.transcripts.session import Session
from skillhone.transcripts.spending import Prices


class Doubts:
    def __init__(self, prices: Prices) -> None:
        self._prices = prices
        self._models: set[str] = set()
        self._unreadable_lines = 0
        self._undercounted_turns = 0
        self._missing_agents = 0
        self._missing_mains = 0

    def add(self, session: Session) -> None:
        self._models.update(*(thread.models for thread in (session.main, *session.agents)))
        self._models.update(reply.model for reply in session.compaction + session.overhead)
        self._unreadable_lines += session.unreadable_lines
        if not session.agrees_with_claude_code:
            self._undercounted_turns += sum(reply.is_undercounted for reply in session.replies())
        self._missing_agents += len(session.spawns_without_file())
        self._missing_mains += session.files.main == os.devnull

    @property
    def is_lower_bound(self) -> bool:
        return bool(self._undercounted_turns or self._missing_agents or self._missing_mains)

    def notes(self) -> Iterator[str]:
        for model in sorted(self._models):
            if price_of(model, self._prices) is None:
                yield f"unknown model {model or '(unnamed)'} priced as {FALLBACK_MODEL}"
        if self._unreadable_lines:
            yield f"skipped {count(self._unreadable_lines, 'half-written or corrupt line')}"
        gaps = (
            (self._undercounted_turns, "turn", "recorded no final output count"),
            (self._missing_agents, "subagent", "ran but left no file here"),
            (self._missing_mains, "session", "left only the files of subagents"),
        )
        for number, noun, gap in gaps:
            if number:
                yield f"{count(number, noun)} {gap}, so the totals are a lower bound"
