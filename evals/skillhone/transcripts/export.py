"""Turns the prompts that really led to a skill into its routing evals."""

from datetime import datetime

from msgspec import Struct

from skillhone.base.atomic import write_atomically
from skillhone.base.errors import SkillhoneError
from skillhone.base.redaction import redact
from skillhone.claude.disk.components import Component
from skillhone.jobs.naming import named_skill
from skillhone.jobs.progress import Progress, no_progress
from skillhone.lint import eval_format, eval_queries
from skillhone.transcripts.locate import SessionFiles
from skillhone.transcripts.project import Lookup
from skillhone.transcripts.usage import read_uses


class RealPrompt(Struct):
    query: str
    # "model" when Claude chose the skill for it, "user" when it was typed after the skill's command.
    how: str
    date: datetime | None
    in_evals: bool
    times: int = 0


def find_skill(name: str, lookup: Lookup) -> Component:
    """By the name that it is invoked with, or by its path."""
    found = lookup.find(name.lstrip("/")) or named_skill(name, lookup.workspace, lookup.workspace.skills)
    if found.kind != "skill":
        raise SkillhoneError(f"{name} is not a skill but a single {found.kind} file, which has no evals.json")
    return found


def real_prompts(
    sessions: list[SessionFiles], skill: Component, progress: Progress = no_progress
) -> list[RealPrompt]:
    """Each distinct prompt once. Oldest first, so that a new session moves no number."""
    names = {skill.qualified_name, skill.name, skill.alias}
    uses = [use for _, found in read_uses(sessions, {}, progress) for use in found if use.name in names]
    known = {eval_queries.plain(query.text) for query in eval_queries.queries_of(skill)}
    prompts: dict[str, RealPrompt] = {}
    for use in sorted(uses, key=lambda use: use.at.timestamp() if use.at else 0):
        text = use.origin.text if use.origin and use.kind == "skill" else ""
        # With its command, a prompt would run the skill without the model choosing it.
        query = "".join(text.split(maxsplit=1)[1:]) if use.how == "user" else text
        query = redact(query)
        if not eval_format.why_unusable(query):
            key = eval_queries.plain(query)
            prompts.setdefault(key, RealPrompt(query, use.how, use.at, key in known)).times += 1
    return list(prompts.values())


def add_to_evals(skill: Component, queries: list[str]) -> tuple[str, list[str]]:
    """The eval file's path, and the queries that it lacked."""
    addition = eval_queries.add_queries(skill, [(query, True) for query in queries])
    if addition.added:
        write_atomically(addition.document.path, addition.text.encode())
    return addition.document.path, [query for query, _ in addition.added]
