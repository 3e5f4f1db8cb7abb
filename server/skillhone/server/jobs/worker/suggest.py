"""Has the model draft queries for a skill, and adds them to its evals as an edit that can be undone."""

import json

from skillhone.base.errors import SkillhoneError
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.jobs.layout import budget
from skillhone.routing.plan import Options
from skillhone.routing.suggest import Drafting, Drafts
from skillhone.server.jobs.messages import Outcome, Snapshot, Target
from skillhone.server.jobs.worker.editor import Editor
from skillhone.server.jobs.worker.project import Project


async def run(editor: Editor, snapshot: Snapshot, target: Target) -> Outcome:
    project = Project(snapshot)
    skill = project.subject_of(target)
    options = Options(prices=project.config.prices)
    job = Drafting([skill], options)
    question = f"Have {options.model} draft eval queries for {code(skill.qualified_name)}?"
    price = f"This costs about {budget(job.estimate_usd)}, and stops at {budget(job.spending.limit_usd)}."
    await editor.confirm("Suggesting queries", [question, price, *project.unsaved_note()])
    drafts: Drafts = []

    async def keep(subject: Component, drafted: Drafts) -> None:
        drafts.extend(drafted)

    await job.run(keep, editor.progress)
    if job.shortfall:
        raise SkillhoneError(job.shortfall)
    if added := await editor.ask("add_queries", skill.path, drafts):
        path, number = added
        await editor.ask("show", path, True)
        return Outcome(
            "passed", f"added {number} model-drafted queries, for {job.spending.spend}. Read them, then save."
        )
    entries = [{"query": text, "should_trigger": wanted} for text, wanted in drafts]
    where = await editor.show_page("queries.json", json.dumps(entries, indent=2, ensure_ascii=False))
    return Outcome("failed", f"the editor did not take the edit, so copy the queries yourself.{where}")
