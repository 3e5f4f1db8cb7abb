"""The report as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from skillhone.base.escape import for_markdown
from skillhone.jobs.layout import markdown_table
from skillhone.transcripts.checks import GROUPS
from skillhone.transcripts.report import AgentReport, SessionReport
from skillhone.transcripts.spending import Tokens
from skillhone.transcripts.text import HOOKS_CAVEAT, figure, hook_table, some


def to_markdown(report: SessionReport) -> str:
    sections = (_head, _summary, _checks, _agents, _hooks, _flagged, _recommendations)
    return "\n\n".join(paragraph for section in sections for paragraph in section(report)) + "\n"


def _head(report: SessionReport) -> Iterator[str]:
    yield f"# Agent Eval: {for_markdown(report.target)}"
    yield _fields(
        ("Date", report.date.isoformat(timespec="seconds") if report.date else "-"),
        ("Session", report.session_id),
        ("DAG", report.dag_shape),
        ("Agents evaluated", len(report.agents)),
    )


def _summary(report: SessionReport) -> Iterator[str]:
    summary = report.summary
    yield "## Summary"
    yield report.outline
    yield _table(
        ["Metric", "Value"],
        [
            ["Total context tokens (peak, sum across agents)", f"{summary.total_peak_context_tokens:,}"],
            ["Token breakdown", _breakdown(summary.tokens, " · ")],
            ["Workflow cache hit ratio", f"{summary.workflow_cache_hit_ratio:.0%}"],
            ["Total billed tokens (cost basis)", f"{summary.total_billed_tokens:,}"],
            ["Total cost", report.dollars(summary.total_cost_usd)],
            ["Session cost (with the main thread and compaction)", report.dollars(summary.session_cost_usd)],
            [
                "Result statuses",
                ", ".join(f"{name}: {n}" for name, n in summary.status_counts.items()) or "-",
            ],
        ],
    )
    yield (
        "**Headline = peak context, not billed tokens.** The peak is each agent's largest single turn, "
        "the figure that Claude Code shows when an agent returns. Billed tokens count the cached context "
        "again on every turn, so they only explain the cost."
    )
    if report.notes:
        yield "\n".join(f"- Note: {for_markdown(note)}" for note in report.notes)


def _checks(report: SessionReport) -> Iterator[str]:
    yield "## Check Results"
    for letter, (group, heading) in GROUPS.items():
        yield f"### {letter}: {heading}"
        rows = (
            [check.id, check.status, figure(check.value), f"{check.name}: {check.detail}"]
            for check in report.checks
            if check.group == group
        )
        yield _table(["Check", "Status", "Value", "Detail"], rows)


def _agents(report: SessionReport) -> Iterator[str]:
    def row(agent: AgentReport) -> list[object]:
        return [
            *(agent.label, agent.agent_type, agent.role, ", ".join(agent.models) or "-"),
            *(
                f"{agent.peak_context_tokens:,}",
                f"{agent.cache_hit_ratio:.0%}",
                report.dollars(agent.cost_usd),
            ),
            *(agent.turns, agent.result_status or "-", agent.wrote),
        ]

    yield "## Per-Agent Detail"
    header = ["Agent", "Type", "Role", "Model", "Peak context", "Cache hit", "Cost", "Turns", "Result"]
    yield (_table([*header, "Wrote artifact"], map(row, report.agents)) if report.agents else "None to show.")


def _hooks(report: SessionReport) -> Iterator[str]:
    if report.hooks:
        yield "## Hooks"
        yield "\n".join(markdown_table(hook_table(report.hooks)))
        yield HOOKS_CAVEAT


def _flagged(report: SessionReport) -> Iterator[str]:
    yield "## Flagged Agents"
    violations = report.violations()
    if not violations:
        yield "None."
    for agent in (agent for agent in report.agents if agent.agent_id in violations):
        yield "### " + for_markdown(" — ".join(filter(None, [agent.label, agent.description])))
        billed = f"{agent.billed_tokens:,} ({_breakdown(agent.tokens, ', ')})"
        written = f" ({some(agent.artifacts_written)})" if agent.artifacts_written else ""
        yield "  \n".join(
            [
                _fields(("Type", agent.agent_type), ("File", agent.path or "-"), ("Role", agent.role)),
                _fields(("Model", ", ".join(agent.models) or "-")),
                f"**Peak context:** {agent.peak_context_tokens:,} | **Billed:** {billed}",
                _fields(
                    ("Cache hit ratio", f"{agent.cache_hit_ratio:.0%}"),
                    ("Cost", report.dollars(agent.cost_usd)),
                    ("Turns", agent.turns),
                    ("Result", agent.result_status or "-"),
                    ("Wrote artifact", agent.wrote + written),
                ),
                "**Violations:**",
            ]
        )
        yield "\n".join(
            f"- {check.id}: {for_markdown(found.detail)}" for check, found in violations[agent.agent_id]
        )


def _recommendations(report: SessionReport) -> Iterator[str]:
    yield "## Recommendations"
    lines = []
    for number, check in enumerate(report.recommendations(), 1):
        where = f" ({for_markdown(some(check.subjects))})" if check.subjects else ""
        found = some(check.findings, most=2, separator="; ")
        what = for_markdown(found or check.detail).rstrip(".")
        lines.append(f"{number}. **{check.id} {check.status}**{where}: {what}. {check.recommendation}")
    yield "\n".join(lines) or "None: no check failed or warned."


def _breakdown(tokens: Tokens, separator: str) -> str:
    parts = {
        "input": tokens.input,
        "output": tokens.output,
        "cache_r": tokens.cache_read,
        "cache_w": tokens.cache_write,
    }
    return separator.join(f"{name}: {amount:,}" for name, amount in parts.items())


def _fields(*pairs: tuple[str, object]) -> str:
    # Two spaces keep each on a line of its own.
    return "  \n".join(f"**{name}:** {for_markdown(str(value))}" for name, value in pairs)


def _table(header: list[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(markdown_table([header, *rows]))
