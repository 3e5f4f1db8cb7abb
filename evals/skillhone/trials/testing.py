"""Runs a file of cases, for the command line and the editor alike."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skillhone.base.wording import code
from skillhone.lint.cases import Case
from skillhone.lint.positions import locate
from skillhone.trials.bench import Bench
from skillhone.trials.results import Result


class Judged(NamedTuple):
    case: Case
    line: int
    got: str
    outcome: str  # "pass" or "fail"
    message: str


def run_cases(bench: Bench, cases: Iterable[Case]) -> Iterator[Judged]:
    """For cases without faults."""
    for case in cases:
        result = bench.run(case.trial)
        misses = list(_misses(case, result))
        notes = [note for run in result.hooks for note in run.notes] if misses else []
        line, outcome = locate(case.file.document, case.keys).line, "fail" if misses else "pass"
        yield Judged(case, line, result.decision.verdict, outcome, " ".join(misses + notes))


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
