"""W: how the agents' work was laid out in time."""

import heapq
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from skillhone.base.wording import count
from skillhone.transcripts.checks.base import Evidence, Offence, Outcome, check, is_stage, no_agent, skip
from skillhone.transcripts.runs import Run
from skillhone.transcripts.text import duration
from skillhone.transcripts.threads import EDIT_TOOLS, SPAWN_TOOLS, Thread

Window = tuple[datetime, datetime]


def _windows(runs: list[Run]) -> list[Window]:
    return [(run.start, run.end) for run in runs if run.start and run.end]


def _covered(windows: Iterable[Window]) -> float:
    """The seconds that lie in at least one window."""
    seconds, reached = 0.0, None
    for start, end in sorted(windows):
        start = max(start, reached or start)
        if end > start:
            seconds, reached = seconds + (end - start).total_seconds(), end
    return seconds


def _span(windows: list[Window]) -> Window:
    return min(start for start, _ in windows), max(end for _, end in windows)


def _concurrency(runs: list[Run]) -> tuple[int, int]:
    """The most agents at work at once, and how many ran alone throughout.

    An agent that waits for its own subagent is not at work.
    """
    ends: list[tuple[datetime, int, Thread]] = []
    children: Counter[Thread | None] = Counter()
    running: set[Thread] = set()
    working: set[Thread] = set()
    alone = {run.thread for run in runs if run.start}
    newcomers: set[Thread] = set()
    peak = 0
    for number, run in enumerate(runs):
        if not (run.start and run.end):
            continue
        while ends and ends[0][0] <= run.start:
            ended = heapq.heappop(ends)[2]
            running.discard(ended)
            working.discard(ended)
            children[ended.parent] -= 1
            if ended.parent and ended.parent in running and not children[ended.parent]:
                working.add(ended.parent)
                newcomers.add(ended.parent)
        heapq.heappush(ends, (run.end, number, run.thread))
        for group in (running, working, newcomers):
            group.add(run.thread)
        children[run.thread.parent] += 1
        working -= {run.thread.parent}
        peak = max(peak, len(working))
        if len(working) > 1:
            alone -= newcomers & working
            newcomers.clear()
    return peak, len(alone)


def _is_pipeline(seen: Evidence) -> bool:
    """Whether stages ran whose files link them. Otherwise the main thread does the work."""
    links = {run.thread.type: run.declared.links for run in seen.runs if run.declared and is_stage(run)}
    return any(name in links for link in links.values() for name in (*link.upstreams, *link.downstreams))


def _only_delegates(seen: Evidence) -> bool:
    """Whether the main thread did nothing of its own between the first agent and the last."""
    if seen.session.spawns_without_file():
        return False  # Those agents may have filled the gaps.
    first, last = _span(_windows(seen.runs))
    calls = seen.session.main.calls.values()
    return not any(call.at and first < call.at < last and call.tool not in SPAWN_TOOLS for call in calls)


def _could_run_together(seen: Evidence) -> bool:
    """Branches of the declared DAG could. So could agents that ran in a row and only looked."""
    ran = {run.thread.type for run in seen.runs}
    if any(len(ran.intersection(agent.links.downstreams)) > 1 for agent in seen.project.agents.values()):
        return True
    first, last = _span(_windows(seen.runs))
    user_spoke = any(first < end < last for _, end in seen.session.main.waits)
    edited = any(EDIT_TOOLS.intersection(run.tools) for run in seen.runs)
    return len(seen.runs) > 2 and _only_delegates(seen) and not (user_spoke or edited)


def _unless_sequential(seen: Evidence, is_bad: bool, value: float, detail: str) -> Outcome:
    if seen.project.dag_shape == "sequential":
        return Outcome("INFO", value, f"{detail}; the declared pipeline is sequential")
    if is_bad and not (_is_pipeline(seen) or _could_run_together(seen)):
        return Outcome("INFO", value, f"{detail}; each may have needed the work before it")
    return Outcome("WARN" if is_bad else "PASS", value, detail)


@check("W1", "Total workflow duration")
def total_duration(seen: Evidence) -> Outcome:
    if not (windows := _windows(seen.runs)):
        return no_agent("ran")
    wall = _covered([_span(windows)])
    total = sum(run.duration or 0 for run in seen.runs)
    return Outcome("INFO", wall, f"{duration(wall)} of wall time, {duration(total)} of agent time")


@check("W3", "Parallel efficiency", "Spawn the agents that do not need each other's results in one message.")
def parallel_efficiency(seen: Evidence) -> Outcome:
    if (total := len(_windows(seen.runs))) < 2:
        return skip(f"needs 2 agents, and {total} ran")
    peak, _ = _concurrency(seen.runs)
    detail = f"at most {peak:,} of {total:,} agents ran at once ({peak / total:.0%})"
    return _unless_sequential(seen, peak / total < 0.3, peak / total, detail)


@check(
    "W4",
    "Sequential bottlenecks",
    'Run independent agents in the background. If the order is needed, declare it with "Invoked after X".',
)
def bottlenecks(seen: Evidence) -> Outcome:
    if (total := len(_windows(seen.runs))) < 2:
        return skip(f"needs 2 agents, and {total} ran")
    _, alone = _concurrency(seen.runs)
    detail = f"{alone:,} of {total:,} agents ran alone ({alone / total:.0%})"
    return _unless_sequential(seen, alone / total > 0.5, alone / total, detail)


@check("W5", "Idle time", "Shorten what the main thread does between agents, or spawn the next one sooner.")
def idle_time(seen: Evidence) -> Outcome:
    if not (windows := _windows(seen.runs)):
        return no_agent("ran")
    first, last = _span(windows)
    waits = [(max(start, first), min(end, last)) for start, end in seen.session.main.waits]
    idle = max(_covered([(first, last)]) - _covered(windows + waits), 0)
    wall = _covered(windows) + idle
    share = idle / wall if wall else 0
    detail = f"no agent ran for {duration(idle)} of {duration(wall)} ({share:.0%}), waits for the user aside"
    # To read a result and write the next prompt can take minutes.
    is_stalled = share > 0.5 and idle > 240 * (len(windows) - 1) and _only_delegates(seen)
    if share > 0.2 and not (is_stalled or _is_pipeline(seen)):
        return Outcome("INFO", share, f"{detail}; the main thread was at work")
    return Outcome("WARN" if share > 0.2 else "PASS", share, detail)


@check("W7", "Spawn-order vs declared DAG", "Give the caller the order, or correct the agent's description.")
def spawn_order(seen: Evidence) -> Outcome:
    first = {run.thread.type: run for run in reversed(seen.runs)}
    edges = [
        (first[name], run)
        for run in reversed(first.values())
        if run.declared
        for name in run.declared.links.upstreams
        if name in first
    ]
    if not edges:
        return skip("no declared upstream ran together with the agent that declares it")
    offences = [
        Offence(
            f"started {duration((upstream.start - run.start).total_seconds())} before {upstream.label}", run
        )
        for upstream, run in edges
        if upstream.start and run.start and upstream.start > run.start
    ]
    detail = f"{len(offences)} of {count(len(edges), 'declared edge')} out of order"
    return Outcome("FAIL" if offences else "PASS", len(offences), detail, offences)


CHECKS = [total_duration, parallel_efficiency, bottlenecks, idle_time, spawn_order]
