"""Looks for a better description, and makes it an edit that can be undone."""

from skillhone.base.wording import code
from skillhone.routing.plan import Options
from skillhone.routing.tune.job import Tuning
from skillhone.server.jobs.messages import Outcome, Snapshot, Target
from skillhone.server.jobs.worker.editor import Editor
from skillhone.server.jobs.worker.project import Project


async def run(editor: Editor, snapshot: Snapshot, target: Target) -> Outcome:
    project = Project(snapshot)
    subject = project.subject_of(target)
    job = Tuning(subject, Options(prices=project.config.prices), project.config)
    if job.is_pending:
        await editor.confirm("Improving the description", [*job.quote, *project.unsaved_note()])
        await job.tune(editor.progress)
    before, after, reason = job.finding.before, job.finding.after, job.finding.reason
    cost = f"It cost {job.spending.spend}."
    if not after:
        message = f"{code(subject.qualified_name)} keeps its description: {reason.rstrip('.')}. {cost}"
        if job.is_pending:
            return Outcome("error", message)
        return Outcome("passed" if job.finding.outcome == "no-failures" else "failed", message)
    scores = f"{before.held_out} before and {after.held_out} after on unseen queries: {reason}. {cost}"
    if await editor.ask("set_description", subject.path, before.description, after.description):
        return Outcome("passed", f"reworded the description. It scores {scores} Read it, then save or undo.")
    where = await editor.show_page("description.md", after.description + "\n")
    return Outcome(
        "failed", f"the file has not been changed, so copy the description. It scores {scores}{where}"
    )
