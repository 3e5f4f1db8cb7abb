"""Lists the skills that compete for a prompt, and opens the one that is chosen."""

from skillhone.base.wording import code
from skillhone.overlap.candidates import candidates
from skillhone.server.jobs.messages import Outcome, Snapshot, Target
from skillhone.server.jobs.worker.editor import Editor
from skillhone.server.jobs.worker.project import Project

_LISTED = 8


async def run(editor: Editor, snapshot: Snapshot, target: Target) -> Outcome:
    project = Project(snapshot)
    (found,) = candidates([target.query], project.skills(), project.root, _LISTED).by_prompt
    rows = [(skill, f"{score:.2f}") for skill, score in found.matches]
    rows += [(skill, f"not offered to Claude: {why}") for skill, why in found.unlisted]
    if not rows:
        return Outcome("passed", f"no skill shares a word with {code(target.query)}.")
    options = [f"{skill.qualified_name} · {remark} · {skill.folder}" for skill, remark in rows]
    chosen = await editor.choose(f"These skills share most words with {code(target.query)}", options)
    if chosen is not None:
        await editor.ask("show", rows[chosen][0].path, True)
    return Outcome("passed")
