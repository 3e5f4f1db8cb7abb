"""The skills that compete for a prompt."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.components import Component
from skillhone.claude.setup.session import loss_of, unlisted
from skillhone.overlap.batches import in_batches
from skillhone.overlap.catalog import Skill, fault_of, read_skill
from skillhone.overlap.counts import Floats, Ints, Vocabulary, rarity
from skillhone.overlap.index import Match, best

# By name, description and body.
_FIELD_WEIGHTS = np.array([6, 4, 1])
_LENGTH_PENALTIES = np.array([0, 0.5, 0.75])
_SATURATION = 3


class Candidates(NamedTuple):
    prompt: str
    matches: list[Match]  # Best first.
    unlisted: list[tuple[Skill, str]]  # Those that would be among them, and why Claude is not told of each.


class Ranking(NamedTuple):
    by_prompt: list[Candidates]
    faulty: list[Component]  # Those whose text could not all be read.


def candidates(prompts: Sequence[str], components: Sequence[Component], base: str, count: int) -> Ranking:
    if not all(prompt.strip() for prompt in prompts):
        raise SkillhoneError("give a prompt, such as a user might type. This one is empty.")
    scorer = Scorer(prompts)

    def read(batch: range) -> tuple[Tally, list[int]]:
        skills = [read_skill(components[position], base) for position in batch]
        return scorer.tally(skills, batch.start), [at for at in batch if fault_of(components[at])]

    tallies, faulty = zip(*in_batches(read, len(components)), strict=True)
    results = []
    for prompt, scores in zip(prompts, scorer.scores(tallies), strict=True):
        found = Candidates(prompt, [], [])
        for rank, (position, score) in enumerate(best(scores, len(components), 1e-4)):
            if len(found.matches) == count:
                break
            component = components[position]
            if not (reason := _why_unlisted(component)):
                found.matches.append(Match(read_skill(component, base), score))
            elif rank < count:
                found.unlisted.append((read_skill(component, base), reason))
        results.append(found)
    return Ranking(results, [components[position] for batch in faulty for position in batch])


class Tally(NamedTuple):
    """What the scores need of some skills. All but `lengths` have a row for each asked term of each."""

    lengths: Floats  # By skill and field.
    skills: Ints
    terms: Ints
    by_field: Ints


class Scorer:
    """Says how much of a prompt's wording each skill has, from 0 to 1. This is BM25F."""

    def __init__(self, prompts: Sequence[str]) -> None:
        self._vocabulary = Vocabulary()
        # They get the lowest numbers, which are thus the same in every process.
        self._asked = [np.unique(self._vocabulary.terms_of(prompt)) for prompt in prompts]
        self._asked_count = self._vocabulary.term_count

    def tally(self, skills: Sequence[Skill], start: int = 0) -> Tally:
        """`start` is the position of the first."""
        counts = self._vocabulary.count(skills)
        lengths = [np.bincount(counts.skills, field, len(skills)) for field in counts.by_field.T]
        rows = np.flatnonzero(counts.terms < self._asked_count)
        return Tally(
            np.column_stack(lengths), start + counts.skills[rows], counts.terms[rows], counts.by_field[rows]
        )

    def scores(self, tallies: Sequence[Tally]) -> Iterator[Floats]:
        """For each prompt, by skill."""
        lengths, skills, terms, by_field = map(np.concatenate, zip(*tallies, strict=True))
        # A prompt's rarest words are often its particulars rather than its task, so rarity counts for less.
        rare = np.sqrt(rarity(terms, self._asked_count, len(lengths)))
        usual = np.maximum(lengths.sum(axis=0), 1) / max(len(lengths), 1)
        field_weights = _FIELD_WEIGHTS / (1 - _LENGTH_PENALTIES + _LENGTH_PENALTIES * lengths / usual)
        for asked in self._asked:
            rows = np.flatnonzero(np.isin(terms, asked))
            frequency = (by_field[rows] * field_weights[skills[rows]]).sum(axis=1)
            shares = rare[terms[rows]] * frequency / (frequency + _SATURATION)
            yield np.bincount(skills[rows], shares, len(lengths)) / (rare[asked].sum() or 1)


def _why_unlisted(skill: Component) -> str | None:
    # A skill with `paths` competes once a file is read.
    waits_for_a_file = skill.model_invocable and skill.conditional
    loss = loss_of(skill) or (None if waits_for_a_file else unlisted(skill))
    return loss.cause if loss else None
