"""Tells a run that measured nothing from a run that scored badly. Claude Code gives both a low score."""

import re
from dataclasses import dataclass

from skillhone.suites.results import CaseResult, Run, Verdict


@dataclass(frozen=True)
class Cause:
    label: str  # One word, which stands in the table in place of a score.
    advice: str = ""
    suite_at_fault: bool = False
    hits_every_plugin: bool = False


LOAD_ERROR = Cause("load-error", "`skillhone check` shows the line.", suite_at_fault=True)
NOT_RUN = Cause("not-run")
_CEILING = Cause("ceiling", "Raise --max-cost-usd.")
_JUDGE_OUTAGE = Cause("judge-outage")
_BROKEN_GRADER = Cause("broken-grader", "`skillhone check` shows the line.", suite_at_fault=True)
_RUN_ERROR = Cause("run-error", suite_at_fault=True)

# Such a run is graded on what it got done.
_OUT_OF_BOUNDS = r"maximum number of turns|^timed out after|^aborted by mock"
_RUN_ERRORS = {
    r"^scaffold failed": Cause("scaffold-error", suite_at_fault=True),
    r"^case \"": _RUN_ERROR,
    r"^interrupted": Cause("interrupted"),
    r"shell tool|sandbox required|docker": Cause(
        "no-sandbox", "Pass --no-bash, or set EVALS_ALLOW_BASH=0.", hits_every_plugin=True
    ),
    r"authenticat|not logged in|invalid api key": Cause(
        "auth-failed", "Set ANTHROPIC_API_KEY, or log in to Claude Code.", hits_every_plugin=True
    ),
    r"\b429\b|rate.limit|usage limit|hit your": Cause(
        "rate-limited", "Lower --concurrency, or run it later."
    ),
    r"API Error|credit balance": Cause("api-error"),
}


@dataclass(frozen=True)
class LostRun:
    cause: Cause
    message: str


def of_run(run: Run, case: CaseResult) -> LostRun | None:
    """Why the run's score says nothing about the plugin, or None if it counts."""
    return of_agent(run) or next(
        (lost for verdict in run.graders if verdict.scored and (lost := of_grader(verdict, case))), None
    )


def of_agent(run: Run) -> LostRun | None:
    """Why Claude could not work on the prompt."""
    if not run.error or re.search(_OUT_OF_BOUNDS, run.error):
        return None
    causes = (cause for pattern, cause in _RUN_ERRORS.items() if re.search(pattern, run.error, re.IGNORECASE))
    return LostRun(next(causes, _RUN_ERROR), run.error)


def of_grader(verdict: Verdict, case: CaseResult) -> LostRun | None:
    """Why a grader gave no real verdict."""
    text = verdict.explanation
    if text.startswith("skipped: cost ceiling"):
        cause = _CEILING
    elif not text.startswith(("grader threw", "failed to read baseline")) or "grader focus file" in text:
        # A grader also throws when the run did not write the file that it reads. That is a real failure.
        return None
    elif "judge" in text or (text.startswith("grader threw") and _is_judged(verdict, case)):
        cause = _JUDGE_OUTAGE
    else:
        cause = _BROKEN_GRADER
    return LostRun(cause, f"{verdict.name}: {text}")


def _is_judged(verdict: Verdict, case: CaseResult) -> bool:
    return any(grader.name == verdict.name and grader.type in ("llm", "baseline") for grader in case.graders)
