"""The skills that compete for a prompt."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.components import Component
from skillhone.claude.setup.session import loss_of, unlisted
from skillhone.overlap.catalog import Skill, read_skill
from skillhone.overlap.counts import Floats, Vocabulary, rarity
from skillhone.overlap.index import Match, best

# By name, description and body.
_FIELD_WEIGHTS = np.array([6, 4, 1])
_LENGTH_PENALTIES = np.array([0, 0.5, 0.75])
_SATURATION = 3


class Candidates(NamedTuple):
    prompt: str
    matches: list[Match]  # Best first.
    unlisted: list[tuple[Skill, str]]  # Those that would be among them, and why Claude is not told of each.


def candidates(
    prompts: Sequence[str], components: Sequence[Component], base: str, count: int
) -> list[Candidates]:
    if not all(prompt.strip() for prompt in prompts):
        raise SkillhoneError("give a prompt, such as a user might type. This one is empty.")
    skills = [read_skill(component, base) for component in components]
    results = []
    for prompt, scores in zip(prompts, coverage(prompts, skills), strict=True):
        found = Candidates(prompt, [], [])
        for rank, (position, score) in enumerate(best(scores, len(skills), 1e-4)):
            if len(found.matches) == count:
                break
            if not (reason := _why_unlisted(components[position])):
                found.matches.append(Match(skills[position], score))
            elif rank < count:
                found.unlisted.append((skills[position], reason))
        results.append(found)
    return results


def coverage(prompts: Sequence[str], skills: Sequence[Skill]) -> Iterator[Floats]:
    """For each prompt, how much of its wording each skill has, from 0 to 1. This is BM25F."""
    vocabulary = Vocabulary()
    counts = vocabulary.count(skills)
    rare = rarity(counts, len(skills))
    lengths = np.column_stack([np.bincount(counts.skills, field, len(skills)) for field in counts.by_field.T])
    usual = np.maximum(lengths.sum(axis=0), 1) / max(len(skills), 1)
    field_weights = _FIELD_WEIGHTS / (1 - _LENGTH_PENALTIES + _LENGTH_PENALTIES * lengths / usual)
    for prompt in prompts:
        asked = np.minimum(np.unique(vocabulary.terms_of(prompt)), len(rare) - 1)
        rows = np.flatnonzero(np.isin(counts.terms, asked))
        frequency = (counts.by_field[rows] * field_weights[counts.skills[rows]]).sum(axis=1)
        # A prompt's rarest words are often its particulars rather than its task, so rarity counts for less.
        shares = np.sqrt(rare[counts.terms[rows]]) * frequency / (frequency + _SATURATION)
        yield np.bincount(counts.skills[rows], shares, len(skills)) / (np.sqrt(rare[asked]).sum() or 1)


def _why_unlisted(skill: Component) -> str | None:
    # A skill with `paths` competes once a file is read.
    waits_for_a_file = skill.model_invocable and skill.conditional
    loss = loss_of(skill) or (None if waits_for_a_file else unlisted(skill))
    return loss.cause if loss else None
