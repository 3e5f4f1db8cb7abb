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
    lacks_agents: bool = False  # Why it was skipped.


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


def no_agent(who: str) -> Outcome:
    return Outcome("SKIP", None, f"no agent {who}", lacks_agents=True)


def judge_each(
    runs: list[Run],
    who: str,
    status: Status,
    fault: Callable[[Run], str | None],
    counts: Callable[[Run], bool] = lambda _: True,
) -> Outcome:
    """`status` if any of the eligible `runs` has a fault. `who` completes "no agent …".

    What is ordinary work for most agents is a fault only in those for which it `counts`. If only others
    show it, the status is INFO.
    """
    if not runs:
        return no_agent(who)
    noted = [Offence(detail, run) for run in runs if (detail := fault(run))]
    offences = [offence for offence in noted if offence.run and counts(offence.run)]
    checked = f"{count(len(runs), 'agent')} checked"
    if noted and not offences:
        return Outcome("INFO", len(noted), f"{checked}, {len(noted):,} noted as ordinary work", noted)
    return Outcome(
        status if offences else "PASS", len(offences), f"{checked}, {len(offences):,} flagged", offences
    )


def is_stage(run: Run) -> bool:
    """Whether its file makes it a stage of a pipeline, and so holds it to a pipeline's conventions."""
    return run.role != "unknown" or bool(run.handoffs or run.artifacts)
