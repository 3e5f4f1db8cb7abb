"""Transcript reports and lists of sessions, for a terminal."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from skillhone.base.escape import for_terminal
from skillhone.base.wording import count, excerpt
from skillhone.cli.style import paint
from skillhone.jobs.layout import aligned, dollars
from skillhone.transcripts.report import CheckResult, SessionReport
from skillhone.transcripts.text import HOOKS_CAVEAT, duration, hook_table, when

if TYPE_CHECKING:
    from skillhone.transcripts.listing import SessionRow

_MOST_AGENTS = 12
_MOST_FINDINGS = 3
_STYLES = {"FAIL": "error", "WARN": "warning"}


def summary(report: SessionReport) -> str:
    totals = report.summary
    counts = ", ".join(f"{number} {status}" for status, number in totals.check_counts.items() if number)
    paragraphs = [
        [
            paint(for_terminal(f"{report.title}  {when(report.date)}  {report.session_id}"), "dim"),
            paint(f"Peak context {totals.total_peak_context_tokens:,} tokens", "bold")
            + f" over {count(totals.agents, 'agent')} (main thread: {report.main.peak_context_tokens:,})",
            f"Cost {report.dollars(totals.total_cost_usd)} for agents, "
            f"{report.dollars(totals.session_cost_usd)} in all",
        ],
        list(_agents(report)),
        [*aligned(hook_table(report.hooks), right=range(1, 5)), HOOKS_CAVEAT] if report.hooks else [],
        [line for check in report.recommendations() for line in _flagged(check)],
        [*(for_terminal(f"Note: {note}") for note in report.notes), f"{len(report.checks)} checks: {counts}"],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _agents(report: SessionReport) -> Iterator[str]:
    largest = sorted(report.agents, key=lambda agent: -agent.peak_context_tokens)
    shown = largest[:_MOST_AGENTS] if len(largest) > _MOST_AGENTS else report.agents
    rows = [
        [
            *(agent.label, (agent.model or "-").removeprefix("claude-"), f"{agent.peak_context_tokens:,}"),
            *(f"{agent.cache_hit_ratio:.0%}", report.dollars(agent.cost_usd), str(agent.turns)),
            *(duration(agent.duration_s or 0), agent.result_status or "-"),
        ]
        for agent in shown
    ]
    if rows:
        header = ["Agent", "Model", "Peak", "Cached", "Cost", "Turns", "Time", "Result"]
        yield from aligned([header, *rows], right=range(2, 7))
    if len(shown) < len(largest):
        yield f"and {len(largest) - len(shown):,} with a lower peak"


def _flagged(check: CheckResult) -> Iterator[str]:
    status = paint(check.status, _STYLES[check.status])
    yield f"{status} {check.id:<3} {check.name}: {for_terminal(check.headline)}"
    for finding in check.findings[:_MOST_FINDINGS]:
        text = for_terminal(f"{finding.agent}: {finding.detail}" if finding.agent else finding.detail)
        yield f"         {text}" + (f"  {paint(for_terminal(finding.place), 'dim')}" if finding.place else "")


def session_table(rows: list["SessionRow"], total: int) -> str:
    dearest = max(row.cost_usd for row in rows)
    cells = [
        [
            str(n),
            when(row.date),
            row.session_id[:8],
            str(row.agents),
            dollars(row.cost_usd, out_of=dearest),
            excerpt(row.first_prompt, 50),
        ]
        for n, row in enumerate(rows, 1)
    ]
    more = f"\nand {total - len(rows):,} older; --limit 0 lists all" if total > len(rows) else ""
    header = ["#", "Date", "Session", "Agents", "Cost", "First prompt"]
    return "\n".join(aligned([header, *cells], right=(0, 3, 4))) + more
