"""Has the model draft queries for a skill, and adds them to its evals as an edit that can be undone."""

import json

from skillhone.base.errors import SkillhoneError
from skillhone.base.wording import code
from skillhone.claude.known import prices
from skillhone.jobs import extra
from skillhone.jobs.layout import dollars
from skillhone.lint import eval_queries
from skillhone.routing.plan import default_model
from skillhone.routing.suggest import draft
from skillhone.server.jobs.messages import Outcome, Snapshot, Target
from skillhone.server.jobs.worker.editor import Editor, estimate
from skillhone.server.jobs.worker.project import Project

# The skill, its neighbours' descriptions, some thinking and sixteen queries.
_USUAL_USAGE = prices.Usage(input_tokens=5000, output_tokens=2000)


async def run(editor: Editor, snapshot: Snapshot, target: Target) -> Outcome:
    project, model = Project(snapshot), default_model()
    skill, *others = project.skills_of(target)
    if others:
        raise SkillhoneError("open the skill that needs queries first.")
    eval_queries.add_queries(skill, [])  # Refuses a faulty file before any money is spent.
    extra.bundled_claude()
    question = f"Have {model} draft eval queries for {code(skill.qualified_name)}?"
    price = f"This costs about {estimate(prices.cost(model, _USUAL_USAGE, project.config.prices))}."
    await editor.confirm("Suggesting queries", [question, price, *project.unsaved_note()])
    drafts, answer = await draft(skill, model)
    cost = prices.cost(model, prices.as_usage(answer.usage), project.config.prices)
    if added := await editor.ask("add_queries", skill.path, drafts):
        path, number = added
        await editor.ask("show", path, True)
        return Outcome(
            "passed", f"added {number} model-drafted queries, for {dollars(cost)}. Read them, then save."
        )
    entries = [{"query": text, "should_trigger": wanted} for text, wanted in drafts]
    where = await editor.show_page("queries.json", json.dumps(entries, indent=2, ensure_ascii=False))
    return Outcome("failed", f"the editor did not take the edit, so copy the queries yourself.{where}")
