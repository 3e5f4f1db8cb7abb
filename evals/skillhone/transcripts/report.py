"""A session's report, as plain data. Paths are relative to the project."""

from datetime import datetime

import msgspec
from msgspec import Struct

from skillhone.base.wording import count, excerpt
from skillhone.jobs.encoding import indented
from skillhone.jobs.layout import dollars
from skillhone.transcripts.checks.base import Status
from skillhone.transcripts.hooks import HookRow
from skillhone.transcripts.spending import Reply, Spend, Tokens

FORMAT = 1


class CheckFinding(Struct):
    detail: str
    # The run's label, type and id. Findings in a file alone have none.
    agent: str | None
    agent_type: str | None
    agent_id: str | None
    # The agent's file, or the file at fault.
    path: str | None
    line: int | None

    def __str__(self) -> str:
        return f"{self.agent or self.place}: {self.detail}"

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path or ""


class CheckResult(Struct):
    id: str
    group: str
    name: str
    status: Status
    value: float | None
    headline: str
    # The headline and the first few findings, on one line.
    detail: str
    findings: list[CheckFinding]
    recommendation: str | None

    @property
    def is_flagged(self) -> bool:
        return self.status in ("FAIL", "WARN")

    @property
    def subjects(self) -> list[str]:
        """Where to make the change: each file once, and the agents that have none."""
        return list(dict.fromkeys(finding.place or finding.agent_type or "" for finding in self.findings))


class AgentReport(Struct):
    label: str
    agent_id: str
    agent_type: str
    description: str
    path: str | None
    parent_id: str | None
    background: bool
    role: str
    model: str | None
    models: list[str]
    started_at: datetime | None
    ended_at: datetime | None
    duration_s: float | None
    turns: int
    empty_turns: int
    tool_calls: int
    tools: dict[str, int]
    tool_churn_ratio: float
    repeated_tool_calls: int
    time_to_first_tool_s: float | None
    skills_invoked: list[str]
    tokens: Tokens
    peak_context_tokens: int
    billed_tokens: int
    cache_hit_ratio: float
    cost_usd: float
    result_status: str | None
    # None when it declares no artifact.
    wrote_artifact: bool | None
    artifacts_written: list[str]
    prompt_chars: int
    first_user_prompt: str
    last_text: str

    @property
    def wrote(self) -> str:
        return {True: "yes", False: "no", None: "n/a"}[self.wrote_artifact]


class DiscoveredAgent(Struct):
    name: str
    path: str
    role: str
    has_handoff: bool
    handoff_patterns: list[str]
    artifact_paths: list[str]
    upstreams: list[str]
    downstreams: list[str]


class Summary(Struct):
    """All but the last six are about the subagents."""

    agents: int
    total_peak_context_tokens: int
    total_billed_tokens: int
    tokens: Tokens
    workflow_cache_hit_ratio: float
    total_cost_usd: float
    status_counts: dict[str, int]
    check_counts: dict[str, int]
    session_cost_usd: float
    claude_code_cost_usd: float | None
    unreadable_lines: int
    agents_without_file: int = 0
    cost_is_lower_bound: bool = False


class SessionReport(Struct):
    format: int
    target: str
    session_id: str
    date: datetime | None
    claude_code_version: str
    dag_shape: str
    project_types: list[str]
    discovered_agent_names: list[str]
    notes: list[str]
    summary: Summary
    checks: list[CheckResult]
    agents: list[AgentReport]
    main: AgentReport
    # Of `main`, `subagents`, `compaction`, `overhead` and the whole `session`.
    totals: dict[str, Spend]
    discovered_agents: list[DiscoveredAgent]
    # By agent id, for the charts. Calls outside any thread are under "".
    turns: dict[str, list[Reply]] = {}
    hooks: list[HookRow] = []

    @property
    def title(self) -> str:
        """The label that it was given, or else what the user first asked for."""
        if self.target != self.session_id:
            return self.target
        return excerpt(self.main.first_user_prompt, 70) or f"Session {self.session_id[:8]}"

    @property
    def outline(self) -> str:
        """What happened, in two sentences."""
        summary = self.summary
        agents = summary.agents + summary.agents_without_file
        ran = f"{count(agents, 'subagent')} ran" if agents else "No subagent ran"
        at_least = "at least " if summary.cost_is_lower_bound else ""
        failed, warned = summary.check_counts["FAIL"], summary.check_counts["WARN"]
        checks = (
            f"{count(failed, 'check')} failed and {warned} warned" if failed + warned else "No check failed"
        )
        return f"{ran}, and the session cost {at_least}{self.dollars(summary.session_cost_usd)}. {checks}."

    def dollars(self, amount: float) -> str:
        return dollars(amount, out_of=self.summary.session_cost_usd)

    def recommendations(self) -> list[CheckResult]:
        """The FAILs, then the WARNs."""
        return sorted((check for check in self.checks if check.is_flagged), key=lambda check: check.status)

    def violations(self) -> dict[str, list[tuple[CheckResult, CheckFinding]]]:
        """The findings of each FAIL and WARN, by agent id."""
        found: dict[str, list[tuple[CheckResult, CheckFinding]]] = {}
        for check in self.checks:
            for finding in check.findings:
                if check.is_flagged and finding.agent_id:
                    found.setdefault(finding.agent_id, []).append((check, finding))
        return found


def to_json(report: SessionReport) -> str:
    fields = msgspec.structs.asdict(report)
    del fields["turns"]
    return indented(fields) + "\n"
