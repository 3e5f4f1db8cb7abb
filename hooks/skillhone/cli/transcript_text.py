"""Transcript reports and choices, for a terminal."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from skillhone.claude.errors import SkillhoneError
from skillhone.cli.style import paint
from skillhone.lint.escape import for_terminal
from skillhone.lint.wording import count
from skillhone.transcripts.report import CheckResult, Report
from skillhone.transcripts.text import dollars, duration, excerpt, when

if TYPE_CHECKING:
    from skillhone.transcripts.listing import SessionRow

_MOST_AGENTS = 12
_MOST_FINDINGS = 3
_STYLES = {"FAIL": "error", "WARN": "warning"}


def summary(report: Report) -> str:
    totals = report.summary
    counts = ", ".join(f"{number} {status}" for status, number in totals.check_counts.items() if number)
    paragraphs = [
        [
            paint(f"{for_terminal(report.target)}  {when(report.date)}  DAG: {report.dag_shape}", "dim"),
            paint(f"Peak context {totals.total_peak_context_tokens:,} tokens", "bold")
            + f" over {count(totals.agents, 'agent')} (main thread: {report.main.peak_context_tokens:,})",
            f"Cost {dollars(totals.total_cost_usd)} for agents, {dollars(totals.session_cost_usd)} in all",
        ],
        list(_agents(report)),
        [line for check in report.recommendations() for line in _flagged(check)],
        [*(for_terminal(f"Note: {note}") for note in report.notes), f"{len(report.checks)} checks: {counts}"],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _agents(report: Report) -> Iterator[str]:
    largest = sorted(report.agents, key=lambda agent: -agent.peak_context_tokens)
    shown = largest[:_MOST_AGENTS] if len(largest) > _MOST_AGENTS else report.agents
    rows = [
        [
            *(agent.label, (agent.model or "-").removeprefix("claude-"), f"{agent.peak_context_tokens:,}"),
            *(f"{agent.cache_hit_ratio:.0%}", dollars(agent.cost_usd), str(agent.turns)),
            *(duration(agent.duration_s or 0), agent.result_status or "-"),
        ]
        for agent in shown
    ]
    if rows:
        yield table(["Agent", "Model", ">Peak", ">Cached", ">Cost", ">Turns", ">Time", "Result"], rows)
    if len(shown) < len(largest):
        yield f"and {len(largest) - len(shown):,} with a lower peak"


def _flagged(check: CheckResult) -> Iterator[str]:
    status = paint(check.status, _STYLES[check.status])
    yield f"{status} {check.id:<3} {check.name}: {for_terminal(check.headline)}"
    for finding in check.findings[:_MOST_FINDINGS]:
        text = for_terminal(f"{finding.agent}: {finding.detail}" if finding.agent else finding.detail)
        yield f"         {text}" + (f"  {paint(for_terminal(finding.place), 'dim')}" if finding.place else "")


def session_table(rows: list["SessionRow"], total: int) -> str:
    cells = [
        [
            str(n),
            when(row.date),
            row.session_id[:8],
            str(row.agents),
            dollars(row.cost_usd),
            excerpt(row.first_prompt, 50),
        ]
        for n, row in enumerate(rows, 1)
    ]
    more = f"\nand {total - len(rows):,} older; --limit 0 lists all" if total > len(rows) else ""
    return table([">#", "Date", "Session", ">Agents", ">Cost", "First prompt"], cells) + more


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    """A heading that starts with `>` aligns its column to the right."""
    lines = [[name.lstrip(">") for name in header], *([for_terminal(cell) for cell in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

    def pad(cell: str, name: str, width: int) -> str:
        gap = " " * (width - _width(cell))
        return gap + cell if name.startswith(">") else cell + gap

    return "\n".join("  ".join(map(pad, line, header, widths)).rstrip() for line in lines)


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask_numbers(question: str, total: int, several: bool) -> list[int]:
    """Asks on stderr, so that stdout can go to a file. Empty when the user declines."""
    while True:
        print(question, end="", file=sys.stderr, flush=True)
        try:
            picked = parse_numbers(sys.stdin.readline(), total)
        except SkillhoneError as error:
            print(for_terminal(str(error)), file=sys.stderr)
        else:
            if several or len(picked) <= 1:
                return picked


def parse_numbers(text: str, total: int) -> list[int]:
    """Indexes from an answer such as `1, 3-5` or `all`."""
    picked: set[int] = set()
    for part in text.lower().replace("all", f"1-{total}").replace(",", " ").split():
        found = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= first <= last <= total:
            raise SkillhoneError(f"{part} is not a number from 1 to {total}")
        picked.update(range(first - 1, last))
    return sorted(picked)
