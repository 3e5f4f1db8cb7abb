"""Cases, their results, and the figures over a run."""

from collections import Counter
from typing import Literal

import msgspec

from skillhone.jobs.spending import Spend

Outcome = Literal["pass", "fail", "error"]


class Case(msgspec.Struct, frozen=True):
    # As the listing names it: `plugin:folder`, or `folder` in a project. Empty for "what does Claude pick?".
    skill: str
    query: str
    should_trigger: bool
    max_turns: int | None
    # Where the query is written. For a query that is in no file, the skill's own file.
    path: str
    line: int
    agent: bool = False  # `skill` is an agent's name.

    @property
    def kind(self) -> str:
        return "agent" if self.agent else "skill"


class Result(msgspec.Struct):
    case: Case
    outcome: Outcome
    chosen: str | None = None
    message: str = ""  # Why it did not pass.
    cached: bool = False
    flaky: bool = False  # It has both passed and failed on the same inputs.
    runs: int = 1
    passes: int = 0
    # For a failure: how Claude's reply began, and the listing's lines for this skill and for the one chosen.
    reply: str = ""
    listed: list[str] = []
    change: Literal["fixed", "broken"] | None = None  # Since an earlier version.


class SkillScore(msgspec.Struct):
    skill: str
    positives: int
    triggered: int
    recall: float | None
    negatives: int
    false_triggers: int


class Taken(msgspec.Struct):
    """`by` won `count` of the queries that were meant for `skill`."""

    by: str
    skill: str
    count: int


class RoutingReport(msgspec.Struct):
    results: list[Result]
    not_run: int = 0
    stopped: str | None = None  # Why some cases were not run.
    spend: Spend = msgspec.field(default_factory=Spend)

    def count(self, outcome: Outcome) -> int:
        return sum(result.outcome == outcome for result in self.results)

    @property
    def pass_rate(self) -> float | None:
        """Percent of the scored cases. An error is not scored."""
        scored = self.count("pass") + self.count("fail")
        return 100 * self.count("pass") / scored if scored else None

    @property
    def complete(self) -> bool:
        """Whether every case got a verdict. No other run may count as passed."""
        return not (self.not_run or self.count("error"))

    def changed(self, change: str) -> list[Result]:
        return [result for result in self.results if result.change == change]

    def scores(self) -> list[SkillScore]:
        scored = [result for result in self.results if result.outcome != "error"]
        counts = Counter((result.case.skill, result.case.should_trigger, result.outcome) for result in scored)
        scores = []
        for skill in sorted({result.case.skill for result in scored}):
            triggered, false_triggers = counts[skill, True, "pass"], counts[skill, False, "fail"]
            positives = triggered + counts[skill, True, "fail"]
            negatives = false_triggers + counts[skill, False, "pass"]
            recall = 100 * triggered / positives if positives else None
            scores.append(SkillScore(skill, positives, triggered, recall, negatives, false_triggers))
        return scores

    def taken(self) -> list[Taken]:
        pairs = Counter(
            (result.chosen, result.case.skill)
            for result in self.results
            if result.outcome == "fail" and result.chosen and result.chosen != result.case.skill
        )
        return [Taken(by, skill, count) for (by, skill), count in pairs.most_common()]


def percent(value: float) -> str:
    # Rounded down, so that 94.99 never reads as "95% is below 95%".
    return f"{int(round(value * 10, 6)) / 10:g}%"
