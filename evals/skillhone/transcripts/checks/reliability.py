"""G: whether the agents delivered what their files declare."""

import functools
import glob
import itertools
import re

from skillhone.base.wording import count
from skillhone.transcripts.checks.base import Evidence, Outcome, check, judge_each, no_agent, skip
from skillhone.transcripts.contracts import as_glob
from skillhone.transcripts.runs import Run
from skillhone.transcripts.text import some

_QUOTED = re.compile(r"`([^`\n]{2,80})`")
_PATH = re.compile(r"(?<![\w./-])[\w./-]*[\w/]\w\.[A-Za-z]\w*")


def _cut_short(run: Run) -> str:
    if run.finished:
        return ""
    return ", and stopped on an API error" if run.thread.api_errors else ", and has not finished"


@check(
    "G1",
    "Silent failures",
    "Make writing the artifact with Write or Edit the last step, and check that `tools` allows it.",
)
def silent_failures(seen: Evidence) -> Outcome:
    @functools.cache
    def on_disk(path: str) -> str:
        exists = next(glob.iglob(as_glob(path), root_dir=seen.project.root), None)
        return f"{path} ({'on disk now' if exists else 'not on disk'})"

    def fault(run: Run) -> str | None:
        if run.artifact_writes:
            return None
        paths = some(run.artifacts, on_disk)
        return f"did not write {paths} in {count(len(run.calls), 'call')}{_cut_short(run)}"

    eligible = [run for run in seen.runs if run.artifacts]
    return judge_each(eligible, "that ran declares an artifact path", "FAIL", fault)


@check(
    "G2", "Result completeness", "Tell the agent to end every reply, even a failure, with its status line."
)
def result_completeness(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        if run.status:
            return None
        size = count(len(run.last_text), "character")
        return f"its last reply ({size}) lacks {run.handoffs[0]}{_cut_short(run)}"

    eligible = [run for run in seen.runs if run.handoffs]
    return judge_each(eligible, "that ran declares a handoff format", "WARN", fault)


@check("G3", "Retry rate")
def retry_rate(seen: Evidence) -> Outcome:
    if not seen.runs:
        return no_agent("ran")
    asked = sum("retry" in (run.status or "").lower() for run in seen.runs)
    threads = [seen.session.main, *seen.session.agents]
    detail = (
        f"{asked:,} of {count(len(seen.runs), 'agent')} asked for a retry; "
        f"{count(sum(thread.retries for thread in threads), 'API request')} retried, "
        f"{sum(thread.api_errors for thread in threads):,} given up"
    )
    return Outcome("INFO", asked / len(seen.runs), detail)


@check(
    "G4",
    "Unknown outcomes",
    "Have the caller check for the status line or the artifact, and run the agent again without one.",
)
def unknown_outcomes(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        if run.status or run.artifact_writes:
            return None
        return f"no status and no artifact after {count(run.turns, 'turn')}{_cut_short(run)}"

    eligible = [run for run in seen.runs if run.handoffs or run.artifacts]
    return judge_each(eligible, "that ran declares a handoff format or an artifact path", "FAIL", fault)


@check("G5", "Handoff content lineage")
def lineage(seen: Evidence) -> Outcome:
    if len(seen.runs) < 2:
        return skip(f"needs 2 agents, and {len(seen.runs)} ran")
    pairs = [(a, b) for a, b in itertools.pairwise(seen.runs) if a.end and b.start and a.end <= b.start]
    if not pairs:
        return Outcome("INFO", None, "no agent started after the one before it had ended")
    carried = sum(any(token in after.thread.prompt for token in _tokens(before)) for before, after in pairs)
    detail = (
        f"{carried:,} of {count(len(pairs), 'transition')} ({carried / len(pairs):.0%}) "
        "passed on a path, status or identifier from the last reply"
    )
    return Outcome("INFO", carried / len(pairs), detail)


def _tokens(run: Run) -> set[str]:
    return {*_QUOTED.findall(run.last_text), *_PATH.findall(run.last_text), run.status or ""} - {""}


CHECKS = [silent_failures, result_completeness, retry_rate, unknown_outcomes, lineage]
