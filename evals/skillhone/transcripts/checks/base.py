"""What a check is given, and what it returns."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from skillhone.base.wording import count
from skillhone.transcripts.project import Project
from skillhone.transcripts.runs import Run
from skillhone.transcripts.session import Session

Status = Literal["PASS", "FAIL", "WARN", "INFO", "SKIP"]


class Evidence(Struct):
    session: Session
    project: Project
    runs: list[Run]
    # The launch directory with a closing `/`, which is left out of the paths that are quoted.
    launched_in: str


class Offence(Struct):
    """By a run, or at a place in one of the project's files."""

    detail: str
    run: Run | None = None
    path: str | None = None
    line: int | None = None


class Outcome(Struct):
    status: Status
    value: float | None
    detail: str
    offences: list[Offence] = []


class Check(Struct):
    id: str
    name: str
    judge: Callable[[Evidence], Outcome]
    # What to do about a FAIL or a WARN.
    advice: str


def check(id: str, name: str, advice: str = "") -> Callable[[Callable[[Evidence], Outcome]], Check]:
    return lambda judge: Check(id, name, judge, advice)


def skip(why: str) -> Outcome:
    return Outcome("SKIP", None, why)


def judge_each(runs: list[Run], who: str, status: Status, fault: Callable[[Run], str | None]) -> Outcome:
    """`status` if any of the eligible `runs` has a fault. `who` completes "no agent …"."""
    if not runs:
        return skip(f"no agent {who}")
    offences = [Offence(detail, run) for run in runs if (detail := fault(run))]
    detail = f"{count(len(runs), 'agent')} checked, {len(offences):,} flagged"
    return Outcome(status if offences else "PASS", len(offences), detail, offences)
