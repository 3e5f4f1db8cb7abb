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
from skillhone.transcripts import saved
from skillhone.transcripts.listing import SessionRow
from skillhone.transcripts.text import when

_SESSIONS_LISTED = 20


async def run(editor: Editor, snapshot: Snapshot, target: Target) -> Outcome:
    # Reading saved results needs neither.
    from skillhone.transcripts.driver import Transcripts
    from skillhone.transcripts.markdown import to_markdown

    project = Project(snapshot)
    transcripts = Transcripts(project.workspace, project.config)
    await editor.begin("Transcript report")
    session = target.session
    if not session:
        rows, _ = transcripts.newest(_SESSIONS_LISTED, editor.progress_or_stop)
        chosen = await editor.choose("Report on which session?", list(map(_label, rows)))
        if chosen is None:
            raise Declined
        session = rows[chosen].path
    report = transcripts.report(session, editor.progress_or_stop)
    said = f"session {report.session_id[:8]}: {report.outline}"
    said += await editor.show_page(
        f"session-{re.sub(r'[^A-Za-z0-9-]', '', report.session_id)[:36]}.md", to_markdown(report)
    )
    return Outcome("failed" if report.summary.check_counts["FAIL"] else "passed", said)


def _label(row: SessionRow) -> str:
    facts = (when(row.date), row.first_prompt[:60], count(row.agents, "agent"), dollars(row.cost_usd))
    return " · ".join(filter(None, [*facts, row.session_id[:8]]))


def read(project: Project, results: Results) -> None:
    for finding in saved.load(project.workspace):
        if file := project.workspace.file(finding.absolute_path(project.workspace)):
            place, stale = Place.of(file.document, ("name",)), finding.is_stale(project.workspace)
            results.marks.append(Mark(place, "transcript", finding.check, "Warning", finding.message, stale))
    for agent in project.open_components("agent"):
        place = Place.of(agent.document, ("name",))
        results.lenses.append(Lens(place, "Report on a session…", TRANSCRIPT_REPORT, Target(agent.path)))
