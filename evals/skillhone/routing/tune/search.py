"""The search: propose, test on one part of the queries, and judge the winner once on the rest."""

from typing import Literal, Protocol

import msgspec

from skillhone.base.wording import code
from skillhone.lint.eval_queries import plain
from skillhone.routing.results import Case, Result
from skillhone.routing.tune import evidence

# The rivals' cases that each new leader must pass. Only the winner meets them all.
PROBES = 4


class Score(msgspec.Struct):
    passed: int
    total: int

    def __str__(self) -> str:
        return f"{self.passed}/{self.total}"


class Candidate(msgspec.Struct):
    description: str
    search: Score | None = None  # None if it was dropped before all those queries had run.
    held_out: Score | None = None
    rejected: str | None = None  # Why.


class Finding(msgspec.Struct):
    """Filled in as the search goes, so that a stopped one still has what was measured."""

    before: Candidate
    after: Candidate | None = None
    candidates: list[Candidate] = []
    outcome: Literal["improved", "no-failures", "too-thin", "no-better", "incomplete"] = "incomplete"
    reason: str = "interrupted"
    p_value: float | None = None


class Bench(Protocol):
    async def run(self, description: str, cases: list[Case], *, reuse: bool = False) -> list[Result]:
        """A pass or a failure for each case, in order. Raises SkillhoneError if one gets neither."""

    async def propose(self, best: Candidate, results: list[Result], tried: list[Candidate]) -> str:
        """`results` are those of `best` on the search's queries."""

    def objection(self, description: str) -> str | None:
        """Why it cannot be used, whatever it would score."""


class Search:
    def __init__(self, bench: Bench, description: str, own: list[Case], rivals: list[Case]) -> None:
        """`rivals` has the nearest cases first."""
        self.finding = Finding(Candidate(description))
        self._bench = bench
        self._present = description
        self._own = own
        self._rivals = rivals
        self._passed_before: dict[Case, bool] = {}
        self._stolen: list[Case] = []

    async def run(self, rounds: int) -> None:
        finding = self.finding
        first = await self._bench.run(self._present, self._own, reuse=True)
        failures = len(first) - _score(first).passed
        if not failures:
            finding.outcome, finding.reason = "no-failures", f"all {len(first)} queries pass already"
        elif failures < evidence.FEWEST_FAILURES:
            finding.outcome = "too-thin"
            finding.reason = (
                f"with {failures} of {len(first)} queries failing, the evidence is too thin to tell a better "
                f"description from chance. That takes {evidence.FEWEST_FAILURES} failures: add harder queries"
            )
        else:
            search, held_out = evidence.split(first)
            unseen = [result.case for result in held_out]
            best = await self._find_best(search, unseen, rounds)
            if best is finding.before:
                finding.outcome, finding.reason = (
                    "no-better",
                    "no usable candidate beat the present description",
                )
            else:
                await self._judge(best, unseen)

    async def _find_best(self, results: list[Result], unseen: list[Case], rounds: int) -> Candidate:
        best, tried = self.finding.before, self.finding.candidates
        best.search = _score(results)
        # A rival's query is often also one of our near misses, and must then stay unseen too.
        hidden = {plain(case.query) for case in unseen}
        probes = [case for case in self._rivals if case.should_trigger and plain(case.query) not in hidden]
        for _ in range(rounds):
            if all(result.outcome == "pass" for result in results):
                break
            candidate = Candidate(await self._bench.propose(best, results, tried))
            if candidate.description in (earlier.description for earlier in (self.finding.before, *tried)):
                candidate.rejected = "it was tried before"
            else:
                candidate.rejected = self._bench.objection(candidate.description)
            if not candidate.rejected:
                new_results = await self._challenge(candidate, results, probes[:PROBES])
                if not candidate.rejected:
                    best, results = candidate, new_results
            tried.append(candidate)
        return best

    async def _challenge(
        self, candidate: Candidate, to_beat: list[Result], probes: list[Case]
    ) -> list[Result]:
        """The likeliest ways to lose come first, so that a loser costs few requests."""
        failed, passed = (
            [result.case for result in to_beat if result.outcome == outcome] for outcome in ("fail", "pass")
        )
        candidate.rejected = await self._harm(candidate, self._stolen)
        if candidate.rejected:
            return []
        results = await self._bench.run(candidate.description, failed)
        if not _score(results).passed:
            candidate.rejected = "it fixes no failure"
            return []
        results += await self._bench.run(candidate.description, passed)
        candidate.search = _score(results)
        if candidate.search.passed <= len(passed):
            candidate.rejected = "it breaks as many as it fixes, or more"
        else:
            candidate.rejected = await self._harm(
                candidate, [case for case in probes if case not in self._stolen]
            )
        return results

    async def _harm(self, candidate: Candidate, cases: list[Case]) -> str | None:
        """Names a rival's case that passes now and fails twice with the candidate."""
        failed = [
            result.case
            for result in await self._bench.run(candidate.description, cases)
            if result.outcome == "fail"
        ]
        unknown = [case for case in failed if case not in self._passed_before]
        for result in await self._bench.run(self._present, unknown, reuse=True):
            self._passed_before[result.case] = result.outcome == "pass"
        for case in filter(self._passed_before.get, failed):
            [again] = await self._bench.run(candidate.description, [case])
            if again.outcome == "fail":
                if case not in self._stolen:
                    self._stolen.append(case)
                return f"it breaks the case {code(case.query)} of {case.skill}. {again.message}".rstrip(". ")
        return None

    async def _judge(self, winner: Candidate, unseen: list[Case]) -> None:
        finding = self.finding
        # Afresh on both sides. These queries were dealt out by their first verdicts, and a failure that was
        # bad luck would pass now under any wording.
        before = await self._bench.run(self._present, unseen)
        after = await self._bench.run(winner.description, unseen)
        pairs = [(old.outcome, new.outcome) for old, new in zip(before, after, strict=True)]
        gained = [case for case, pair in zip(unseen, pairs, strict=True) if pair == ("fail", "pass")]
        # A gain must repeat, and a loss need not. That can only make the test stricter.
        fixed = _score(await self._bench.run(winner.description, gained)).passed
        broken = pairs.count(("pass", "fail"))
        finding.before.held_out = _score(before)
        winner.held_out = Score(_score(after).passed - len(gained) + fixed, len(unseen))
        finding.p_value = evidence.chance(fixed, broken)
        figures = (
            f"fixes {fixed} and breaks {broken} of {len(unseen)} unseen queries (p = {finding.p_value:.2g})"
        )
        if finding.p_value > evidence.SIGNIFICANCE:
            thin = f"{figures}, which is too thin to tell from chance"
            winner.rejected = f"it {thin}"
            finding.outcome, finding.reason = "too-thin", f"the best candidate {thin}"
        elif harm := await self._harm(winner, self._rivals):
            winner.rejected = harm
            finding.outcome, finding.reason = "no-better", f"the best candidate is refused: {harm}"
        else:
            finding.after, finding.outcome = winner, "improved"
            finding.reason = (
                f"it {figures}, and breaks none of its rivals' cases ({len(self._rivals)} were run)"
            )


def _score(results: list[Result]) -> Score:
    return Score(sum(result.outcome == "pass" for result in results), len(results))
