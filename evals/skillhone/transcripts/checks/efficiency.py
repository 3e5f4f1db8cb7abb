"""F: what the agents spent."""

import itertools
import statistics
from collections.abc import Callable

from skillhone.base.wording import count
from skillhone.jobs.layout import dollars
from skillhone.transcripts.checks.base import (
    Evidence,
    Offence,
    Outcome,
    Status,
    check,
    judge_each,
    no_agent,
    skip,
)
from skillhone.transcripts.runs import Run
from skillhone.transcripts.text import duration
from skillhone.transcripts.threads import EDIT_TOOLS

_LARGEST_MODELS = ("opus", "fable", "mythos")
_LONGEST_CALL_SECONDS = 600


def _is_wasteful(run: Run) -> bool:
    """Tasks differ in size, so to be the largest is no fault in itself."""
    waste = run.waste
    needless = waste.repeated + waste.small + sum(times - 1 for _, times in waste.reread)
    return needless > len(run.calls) / 5 or _misses_cache(run)


def _uses_much_input(run: Run) -> bool:
    tokens = run.spend.tokens
    return run.turns >= 3 and tokens.billed - tokens.output >= 50_000


def _misses_cache(run: Run) -> bool:
    return _uses_much_input(run) and run.spend.tokens.cache_hit_ratio < 0.3


def _outliers(
    runs: list[Run], fewest: int, unit: str, measure: Callable[[Run], int], far: int, large: int
) -> Outcome:
    """From `far` times the usual size, a larger task no longer explains it. Under `large` it is cheap."""
    if len(runs) < fewest:
        return skip(f"needs {fewest} agents, and {len(runs)} ran")
    median = statistics.median(map(measure, runs))

    def fault(run: Run) -> str | None:
        value = measure(run)
        return f"{value:,} {unit} against a median of {median:,.10g}" if value > 2 * median else None

    def counts(run: Run) -> bool:
        return measure(run) >= large and (measure(run) >= far * median or _is_wasteful(run))

    return judge_each(runs, "ran", "WARN", fault, counts)


def _working_time(run: Run) -> float:
    """Without the calls that outlast any tool's timeout, which were waiting for a permission."""
    times = [at for at in (*(call.at for call in run.calls), run.end) if at]
    gaps = ((later - earlier).total_seconds() for earlier, later in itertools.pairwise(times))
    return (run.duration or 0) - sum(gap for gap in gaps if gap > _LONGEST_CALL_SECONDS)


@check("F1", "Turn outliers (>2× median)", "Split the task, or cap it with `maxTurns`.")
def turn_outliers(seen: Evidence) -> Outcome:
    return _outliers(seen.runs, 4, "turns", lambda run: run.turns, far=5, large=10)


@check("F3", "Cost per output artifact")
def cost_per_artifact(seen: Evidence) -> Outcome:
    if not seen.runs:
        return no_agent("ran")
    cost = sum(run.spend.cost_usd for run in seen.runs)
    writers = sum(bool(run.artifact_writes) for run in seen.runs)
    if not writers:
        return Outcome("INFO", None, f"{dollars(cost)} spent, and no declared artifact written")
    detail = f"{dollars(cost)} over {count(writers, 'agent')} that wrote one"
    return Outcome("INFO", cost / writers, detail)


@check(
    "F4",
    "Context outliers (>2× median peak)",
    "Name the files to read, and trim long command output, so that less enters the context.",
)
def context_outliers(seen: Evidence) -> Outcome:
    return _outliers(seen.runs, 2, "tokens at its peak", lambda run: run.peak_context, far=4, large=50_000)


@check("F5", "Duration spread", "Split the longest task, or fold the shortest into its caller.")
def duration_spread(seen: Evidence) -> Outcome:
    timed = sorted(((run.duration, run) for run in seen.runs if run.duration), key=lambda pair: pair[0])
    if len(timed) < 2:
        return skip("needs 2 agents with a duration")
    (least, quickest), (most, slowest) = timed[0], timed[-1]
    spread = most / least
    if spread <= 5:
        return Outcome("PASS", spread, f"from {duration(least)} to {duration(most)}")
    offence = Offence(f"ran for {duration(most)}, and {quickest.label} for {duration(least)}", slowest)
    # An agent of another type has another job, which explains more of a difference.
    second, runner_up = timed[-2]
    is_far = _working_time(slowest) >= second * (10 if runner_up.thread.type == slowest.thread.type else 20)
    status: Status = "WARN" if is_far or _is_wasteful(slowest) else "INFO"
    return Outcome(status, spread, f"the longest took {spread:.1f}× the shortest", [offence])


@check(
    "F6",
    "Cache hit ratio",
    "Check that prompt caching is on, and that no step outlasts the cache or changes the model or tools.",
)
def cache_hits(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        tokens = run.spend.tokens
        if not _misses_cache(run):
            return None
        sent = tokens.billed - tokens.output
        return f"read {tokens.cache_read:,} of {sent:,} tokens from the cache ({tokens.cache_hit_ratio:.0%})"

    eligible = list(filter(_uses_much_input, seen.runs))
    return judge_each(eligible, "had 3 turns and 50,000 input tokens", "WARN", fault)


@check("F7", "Model right-sizing", "Set `model: haiku` or `model: sonnet` for work that only records.")
def model_size(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        large = [model for model in run.models if any(name in model for name in _LARGEST_MODELS)]
        cost = dollars(run.spend.cost_usd, out_of=seen.session.cost)
        return f"{run.role} role on {large[0]}, for {cost}" if large else None

    eligible = [run for run in seen.runs if run.role in ("terminal", "writer")]
    return judge_each(eligible, "with a terminal or writer role ran", "WARN", fault)


@check("F8", "Tool churn ratio", "Batch the small calls, or give the agent a script that does them at once.")
def tool_churn(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        if run.churn <= 10:
            return None
        tool, calls = run.tools.most_common(1)[0]
        return f"{len(run.calls):,} calls to {count(len(run.tools), 'tool')}, {calls:,} of them to {tool}"

    eligible = [run for run in seen.runs if len(run.calls) >= 10]
    return judge_each(
        eligible, "made 10 calls", "WARN", fault, lambda run: run.churn >= 30 or bool(run.waste.small)
    )


@check("F9", "Time-to-first-tool", "Say in the prompt which step comes first, or lower `effort`.")
def time_to_first_tool(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        wait = run.time_to_first_tool or 0
        return f"first tool call after {duration(wait)}" if wait > 30 else None

    eligible = [run for run in seen.runs if run.time_to_first_tool is not None]
    # A first call that writes a file has spent the time on its content.
    return judge_each(
        eligible, "called a tool", "WARN", fault, lambda run: run.calls[0].tool not in EDIT_TOOLS
    )


@check(
    "F10",
    "Empty (no-tool) turns",
    "Look for a stop hook or follow-up messages that send the agent back, and ask for that up front.",
)
def empty_turns(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        too_many = run.empty_turns >= 3 and run.empty_turns / run.turns > 0.3
        return f"{run.empty_turns} of {run.turns} turns called no tool" if too_many else None

    return judge_each([run for run in seen.runs if run.turns >= 5], "had 5 turns", "WARN", fault)


CHECKS = [
    turn_outliers,
    cost_per_artifact,
    context_outliers,
    duration_spread,
    cache_hits,
    model_size,
    tool_churn,
    time_to_first_tool,
    empty_turns,
]
