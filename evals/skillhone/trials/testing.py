"""Judges a case, for the command line and the editor alike."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from skillhone.base.wording import code
from skillhone.lint.cases import Case
from skillhone.lint.positions import locate
from skillhone.trials.bench import Bench
from skillhone.trials.results import Result


class Judged(NamedTuple):
    case: Case
    line: int
    got: str
    outcome: Literal["pass", "fail"]
    message: str


def judge(bench: Bench, case: Case) -> Judged:
    """For a case without faults."""
    result = bench.run(case.trial)
    line, got = locate(case.file.document, case.keys).line, result.decision.verdict
    if misses := list(_misses(case, result)):
        notes = [note for run in result.hooks for note in run.notes]
        return Judged(case, line, got, "fail", " ".join(misses + notes))
    return Judged(case, line, got, "pass", "")


def _misses(case: Case, result: Result) -> Iterator[str]:
    verdict = result.decision.verdict
    if case.expected and verdict not in case.expected:
        yield f"Expected {' or '.join(case.expected)}, got {verdict}. {result.decision.reason}"
    for who, wanted, told in (
        ("Claude", case.tells_claude, result.tells_claude),
        ("The user", case.tells_user, result.tells_user),
    ):
        if wanted and not any(wanted in text for text in told):
            instead = f"only {code(' '.join(told))}" if told else "nothing"
            yield f"{who} should be told {code(wanted)}, and is told {instead}."
