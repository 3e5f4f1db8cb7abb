"""The skills that compete for a prompt."""

from collections.abc import Sequence
from typing import NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.components import Component
from skillhone.claude.setup.session import loss_of, unlisted
from skillhone.overlap.catalog import Skill, read_skill
from skillhone.overlap.index import Index, Match


class Candidates(NamedTuple):
    prompt: str
    matches: list[Match]  # Best first.
    unlisted: list[tuple[Skill, str]]  # Those that would be among them, and why Claude is not told of each.


def candidates(
    prompts: Sequence[str], components: Sequence[Component], base: str, count: int
) -> list[Candidates]:
    if not all(prompt.strip() for prompt in prompts):
        raise SkillhoneError("give a prompt, such as a user might type. This one is empty.")
    reasons = {component.path: reason for component in components if (reason := _why_unlisted(component))}
    index = Index([read_skill(component, base) for component in components])
    return [
        Candidates(
            prompt,
            [match for match in matches if match.skill.path not in reasons][:count],
            [(skill, reasons[skill.path]) for skill, _ in matches[:count] if skill.path in reasons],
        )
        for prompt, matches in zip(prompts, index.competing(prompts, count + len(reasons)), strict=True)
    ]


def _why_unlisted(skill: Component) -> str | None:
    # A skill with `paths` competes once a file is read.
    waits_for_a_file = skill.model_invocable and skill.conditional
    loss = loss_of(skill) or (None if waits_for_a_file else unlisted(skill))
    return loss.cause if loss else None
