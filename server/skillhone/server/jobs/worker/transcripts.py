"""A report on a session: opens it, and puts its findings on the agents' files."""

import re

from skillhone.base.wording import count
from skillhone.jobs.layout import dollars
from skillhone.server.jobs.messages import (
    TRANSCRIPT_REPORT,
    Lens,
    Mark,
    Outcome,
    Place,
    Results,
    Snapshot,
    Target,
)
from skillhone.server.jobs.worker.editor import Declined, Editor
from skillhone.server.jobs.worker.project import Project
from skillhone.transcripts import locate, saved
from skillhone.transcripts.listing import SessionRow, list_sessions
from skillhone.transcripts.privacy import remember_settings

_SESSIONS_LISTED = 20


async def run(editor: Editor, snapshot: Snapshot, target: Target) -> Outcome:
    from skillhone.transcripts.evaluate import evaluate
    from skillhone.transcripts.markdown import to_markdown

    project = Project(snapshot)
    remember_settings(project.root)
    await editor.begin("Transcript report")
    files = locate.find_session(target.session or await _pick(editor, project), project.root)
    report = evaluate(files, project.workspace, project.config, "", editor.progress_or_stop)
    saved.save(report, project.workspace)
    checks, cost = report.summary.check_counts, report.summary.session_cost_usd
    said = f"session {files.id[:8]} cost {dollars(cost)}."
    said += f" Checks: {checks['FAIL']} failed, {checks['WARN']} warned."
    said += await editor.show_page(
        f"session-{re.sub(r'[^A-Za-z0-9-]', '', files.id)[:36]}.md", to_markdown(report)
    )
    return Outcome("failed" if checks["FAIL"] else "passed", said)


async def _pick(editor: Editor, project: Project) -> str:
    sessions = locate.project_sessions(project.root)[:_SESSIONS_LISTED]
    rows = list_sessions(sessions, project.config.prices, editor.progress_or_stop)
    chosen = await editor.choose("Report on which session?", list(map(_label, rows)))
    if chosen is None:
        raise Declined
    return rows[chosen].path


def _label(row: SessionRow) -> str:
    date = f"{row.date.astimezone():%Y-%m-%d %H:%M}" if row.date else "undated"
    facts = (
        date,
        row.first_prompt[:60],
        count(row.agents, "agent"),
        f"{dollars(row.cost_usd)}",
        row.session_id[:8],
    )
    return " · ".join(filter(None, facts))


def read(project: Project, results: Results) -> None:
    for finding in saved.load(project.workspace):
        if file := project.workspace.file(finding.absolute_path(project.workspace)):
            place, stale = Place.of(file.document, ("name",)), finding.is_stale(project.workspace)
            results.marks.append(Mark(place, "transcript", finding.check, "Warning", finding.message, stale))
    for agent in project.open_components("agent"):
        place = Place.of(agent.document, ("name",))
        results.lenses.append(Lens(place, "Report on a session…", TRANSCRIPT_REPORT, Target(agent.path)))
