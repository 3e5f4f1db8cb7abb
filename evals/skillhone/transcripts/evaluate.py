"""From a session to its report."""

import os
from collections import Counter
from collections.abc import Iterator

from skillhone.base.errors import SkillhoneError
from skillhone.base.wording import count, excerpt
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.config import Config
from skillhone.transcripts import report
from skillhone.transcripts.checks import CHECKS, GROUPS
from skillhone.transcripts.checks.base import Check, Evidence, Offence, skip
from skillhone.transcripts.checks.spec import is_undeclared
from skillhone.transcripts.hooks import hook_rows
from skillhone.transcripts.notes import Doubts
from skillhone.transcripts.project import Declared, Project
from skillhone.transcripts.records import read_header
from skillhone.transcripts.runs import Run, labels
from skillhone.transcripts.session import Session
from skillhone.transcripts.spending import Reply
from skillhone.transcripts.text import some


def evaluate(
    session: Session, workspace: Workspace, config: Config, target: str = ""
) -> report.SessionReport:
    """Run every check."""
    files = session.files
    if not (session.main.start or session.agents or session.totals["session"].turns):
        raise SkillhoneError(f"{files.main} holds no conversation. Is it a Claude Code transcript?")
    project = Project(workspace, config, (agent.type for agent in session.agents))
    runs = [
        Run(agent, label, project.agents.get(agent.type))
        for agent, label in zip(session.agents, labels(session.agents), strict=True)
    ]
    header = read_header(files.main)
    seen = Evidence(session, project, runs, header.cwd and header.cwd.replace("\\", "/") + "/")
    checks = [_judge(check, seen) for check in CHECKS]
    main = Run(session.main, "main", None)
    doubts = Doubts(config.prices)
    doubts.add(session)
    return report.SessionReport(
        format=report.FORMAT,
        target=target or files.id,
        session_id=files.id,
        date=min((run.start for run in (main, *runs) if run.start), default=None),
        claude_code_version=header.version,
        dag_shape=project.dag_shape,
        project_types=project.types,
        discovered_agent_names=list(project.agents),
        notes=[*_project_notes(seen), *doubts.notes(), *_cost_notes(session)],
        summary=_summary(seen, checks, doubts),
        checks=checks,
        agents=[_agent(run, seen) for run in runs],
        main=_agent(main, seen),
        totals=session.totals,
        discovered_agents=[_discovered(name, agent) for name, agent in project.agents.items()],
        turns=_turns(session),
        hooks=hook_rows(session.hook_fires()),
    )


def _judge(check: Check, seen: Evidence) -> report.CheckResult:
    ignored = check.id in map(str.upper, seen.project.config.ignore)
    outcome = skip("ignored in the config") if ignored else check.judge(seen)
    if outcome.lacks_agents and not seen.runs and seen.session.spawns_without_file():
        outcome = skip("the agents' files are missing")
    findings = [_finding(offence, seen.project) for offence in outcome.offences]
    quoted = some(findings, separator="; ")
    return report.CheckResult(
        id=check.id,
        group=GROUPS[check.id[0]][0],
        name=check.name,
        status=outcome.status,
        value=None if outcome.value is None else round(outcome.value, 6),
        headline=outcome.detail,
        detail=f"{outcome.detail}. {quoted}" if quoted else outcome.detail,
        findings=findings,
        recommendation=check.advice if outcome.status in ("FAIL", "WARN") else None,
    )


def _finding(offence: Offence, project: Project) -> report.CheckFinding:
    run = offence.run
    if run:
        return report.CheckFinding(
            offence.detail, run.label, run.thread.type or run.label, run.thread.id, run.path, None
        )
    return report.CheckFinding(
        offence.detail, None, None, None, project.lookup.shown(offence.path or ""), offence.line
    )


def _agent(run: Run, seen: Evidence) -> report.AgentReport:
    thread, tokens = run.thread, run.spend.tokens
    written = (call.target.replace("\\", "/").removeprefix(seen.launched_in) for call in run.artifact_writes)
    return report.AgentReport(
        label=run.label,
        agent_id=thread.id,
        agent_type=thread.type or "unknown",
        description=excerpt(thread.description),
        path=run.path,
        parent_id=thread.parent.id if thread.parent else None,
        background=thread.meta.request_shape == "background",
        role=run.role,
        model=next(iter(run.models), None),
        models=run.models,
        started_at=run.start,
        ended_at=run.end,
        duration_s=run.duration,
        turns=run.turns,
        empty_turns=run.empty_turns,
        tool_calls=len(run.calls),
        tools=dict(run.tools),
        tool_churn_ratio=round(run.churn, 4),
        repeated_tool_calls=len(run.calls) - run.distinct_calls,
        time_to_first_tool_s=run.time_to_first_tool,
        skills_invoked=run.skills,
        tokens=tokens,
        peak_context_tokens=run.peak_context,
        billed_tokens=tokens.billed,
        cache_hit_ratio=round(tokens.cache_hit_ratio, 4),
        cost_usd=run.spend.cost_usd,
        result_status=run.status and excerpt(run.status),
        wrote_artifact=bool(run.artifact_writes) if run.artifacts else None,
        artifacts_written=list(dict.fromkeys(written)),
        prompt_chars=len(thread.prompt),
        first_user_prompt=excerpt(thread.prompt, 200),
        last_text=excerpt(run.last_text, 200),
    )


def _discovered(name: str, agent: Declared) -> report.DiscoveredAgent:
    return report.DiscoveredAgent(
        name=name,
        path=agent.path,
        role=agent.role,
        has_handoff=bool(agent.handoffs),
        handoff_patterns=[handoff.pattern for handoff in agent.handoffs],
        artifact_paths=agent.artifacts,
        upstreams=agent.links.upstreams,
        downstreams=agent.links.downstreams,
    )


def _summary(seen: Evidence, checks: list[report.CheckResult], doubts: Doubts) -> report.Summary:
    totals = seen.session.totals
    tokens = totals["subagents"].tokens
    statuses = Counter(check.status for check in checks)
    return report.Summary(
        agents=len(seen.runs),
        total_peak_context_tokens=sum(run.peak_context for run in seen.runs),
        total_billed_tokens=tokens.billed,
        tokens=tokens,
        workflow_cache_hit_ratio=round(tokens.cache_hit_ratio, 4),
        total_cost_usd=totals["subagents"].cost_usd,
        status_counts=dict(Counter(excerpt(run.status or "none") for run in seen.runs).most_common()),
        check_counts={status: statuses[status] for status in ("FAIL", "WARN", "INFO", "PASS", "SKIP")},
        session_cost_usd=totals["session"].cost_usd,
        claude_code_cost_usd=seen.session.reported_cost,
        unreadable_lines=seen.session.unreadable_lines,
        agents_without_file=len(seen.session.spawns_without_file()),
        cost_is_lower_bound=doubts.is_lower_bound,
    )


def _turns(session: Session) -> dict[str, list[Reply]]:
    turns = {thread.id: list(thread.replies.values()) for thread in (session.main, *session.agents)}
    return turns | {"": session.compaction + session.overhead}


def _project_notes(seen: Evidence) -> Iterator[str]:
    if os.path.isdir(seen.launched_in) and not os.path.samefile(seen.launched_in, seen.project.root):
        yield f"the session ran in {seen.launched_in}, but the agents' files were read from this folder"
    for name in sorted({run.thread.type for run in seen.runs if is_undeclared(run)}):
        yield f"agent {name} spawned but not declared"
    for name in sorted({run.thread.type for run in seen.runs if ":" in run.thread.type and not run.declared}):
        yield f"agent {name} is from a plugin elsewhere, so the checks that need its file skip it"
    for file in seen.project.files:
        if file.document.fault:
            path = seen.project.lookup.shown(file.path)
            yield f"{path} does not parse, so its fields were not checked; skillhone check says why"
    if not (seen.runs or seen.session.spawns_without_file()):
        yield "no subagent ran in this session, so only the project's files were checked"


def _cost_notes(session: Session) -> Iterator[str]:
    if session.inherited:
        yield f"forked session: left out {count(len(session.inherited), 'turn')} that the original paid for"
    elif session.reported_cost is not None and not (session.agrees_with_claude_code or session.went_on):
        yield f"Claude Code counted ${session.reported_cost:,.6f}, and this report ${session.cost:,.6f}"
