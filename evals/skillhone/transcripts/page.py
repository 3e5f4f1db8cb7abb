"""The report as one HTML page, with no script and nothing to fetch."""

import itertools
from collections import Counter
from collections.abc import Callable

from skillhone.jobs.pages import render
from skillhone.transcripts import text
from skillhone.transcripts.charts import Chart, Clock, Line, axis, chart
from skillhone.transcripts.checks import GROUPS
from skillhone.transcripts.report import AgentReport, SessionReport

_COLOURS = 8
_MOST_LANES = 40
_FILTERS: dict[str, Callable[..., str]] = {
    "duration": text.duration,
    "figure": text.figure,
    "some": text.some,
    "when": text.when,
    "number": "{:,}".format,
    "percent": "{:.0%}".format,
}


def to_html(report: SessionReport) -> str:
    costs: dict[str, float] = {}
    for agent in report.agents:
        costs[agent.agent_type] = costs.get(agent.agent_type, 0) + agent.cost_usd
    costs = dict(sorted(costs.items(), key=lambda pair: -pair[1]))
    colours = {name: min(rank, _COLOURS) for rank, name in enumerate(costs)}
    ends = (
        moment for agent in (report.main, *report.agents) for moment in (agent.started_at, agent.ended_at)
    )
    clock = Clock([*ends, *(turn.at for turns in report.turns.values() for turn in turns)])
    return render(
        "skillhone.transcripts",
        _FILTERS | {"dollars": report.dollars},
        hooks=text.hook_table(report.hooks),
        hooks_caveat=text.HOOKS_CAVEAT,
        report=report,
        groups=GROUPS,
        violations=report.violations(),
        costs=costs,
        spawns=Counter(agent.agent_type for agent in report.agents),
        colours=colours,
        clock=clock,
        lanes=_lanes(report),
        context_charts=[_agent_context(report, colours), _main_context(report, clock)],
        cost_chart=_cost(report, clock),
    )


def _lanes(report: SessionReport) -> list[tuple[str, list[AgentReport]]]:
    """One for each agent or, when they are many, as few for each type as keep its bars apart."""
    main = [("main", [report.main])] if report.main.started_at else []
    if len(report.agents) <= _MOST_LANES:
        return main + [
            (agent.label if agent.parent_id in (None, "main") else f"↳ {agent.label}", [agent])
            for agent in report.agents
            if agent.started_at
        ]
    by_type: dict[str, list[list[AgentReport]]] = {}
    for agent in report.agents:
        if start := agent.started_at:
            lanes = by_type.setdefault(agent.agent_type, [])
            free = next((lane for lane in lanes if (lane[-1].ended_at or start) <= start), None)
            if free or len(lanes) == _MOST_LANES:
                (free or lanes[-1]).append(agent)
            else:
                lanes.append([agent])
    return main + [
        ("" if n else name, lane) for name, lanes in by_type.items() for n, lane in enumerate(lanes)
    ]


def _tokens(amount: float) -> str:
    return f"{amount / 1000:,g}k" if amount >= 1000 else f"{amount:g}"


def _agent_context(report: SessionReport, colours: dict[str, int]) -> Chart:
    longest, ticks = axis(
        max((agent.turns for agent in report.agents), default=0), "{:g}".format, least_step=1
    )
    lines = [
        Line(
            agent.label,
            colours[agent.agent_type],
            [(100 * n / longest, turn.context) for n, turn in enumerate(report.turns[agent.agent_id], 1)],
        )
        for agent in report.agents
    ]
    return chart("Each agent's tokens, by turn", ticks, lines, _tokens)


def _main_context(report: SessionReport, clock: Clock) -> Chart:
    points = sorted(
        (clock.position(turn.at), float(turn.context)) for turn in report.turns["main"] if turn.at
    )
    return chart(
        "The main thread's tokens, over time", clock.ticks(), [Line("main", "main", points)], _tokens
    )


def _cost(report: SessionReport, clock: Clock) -> Chart:
    turns = sorted((turn.at, turn.cost) for turns in report.turns.values() for turn in turns if turn.at)
    totals = itertools.accumulate(cost for _, cost in turns)
    # Of the turns that fall on one pixel, the last is enough.
    points = {round(clock.position(at), 1): total for (at, _), total in zip(turns, totals, strict=True)}
    line = Line("session", "main", [(0, 0), *points.items()])
    return chart("The session's cost, over time", clock.ticks(), [line], "${:,g}".format)
