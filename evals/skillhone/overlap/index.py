"""An inverted index over the names, descriptions and first paragraphs of skills. It needs no model.

Two skills are compared by the cosine of their TF-IDF vectors. Each question reads only the entries of its
own terms, so one index serves every keystroke of an edit.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from skillhone.overlap.batches import in_batches
from skillhone.overlap.catalog import Skill
from skillhone.overlap.counts import Counts, Floats, Ints, Vocabulary, rarity

# Dropping the lightest terms, which most skills share, changes few rankings and most of the work.
_TERMS_PER_SKILL = 96


class Match(NamedTuple):
    skill: Skill
    score: float  # From 0 to 1.


class _Vector(NamedTuple):
    terms: Ints
    weights: Floats
    spellings: Ints


class Index:
    def __init__(self, skills: Sequence[Skill]) -> None:
        self.skills = list(skills)
        # Below this similarity, two skills seldom do the same job. Among many, more are alike by chance.
        self.worth_a_look = 0.2 if len(skills) < 100 else 0.3
        self._position = {skill.path: position for position, skill in enumerate(skills)}
        self._vocabulary = Vocabulary()
        counts = self._vocabulary.count(skills)
        self._rarity = rarity(counts.terms, self._vocabulary.term_count, len(skills))
        self._vectors = self._weigh(counts, len(skills))
        # For each term, the skills that have it and its weight in each.
        terms = np.concatenate([np.empty(0, np.intp), *(vector.terms for vector in self._vectors)])
        weights = np.concatenate([np.empty(0), *(vector.weights for vector in self._vectors)])
        holders = np.repeat(
            np.arange(len(skills), dtype=np.intp), [len(vector.terms) for vector in self._vectors]
        )
        order = np.argsort(terms)
        self._lengths = np.bincount(terms, minlength=len(self._rarity))
        self._holders = _split(holders[order], self._lengths)
        self._weights = _split(weights[order].astype(np.float32), self._lengths)

    def similar(self, skill: Skill, count: int = 3, at_least: float | None = None) -> list[Match]:
        """The skills most like this one, best first. It may be new, or edited since the index was built."""
        return [Match(self.skills[position], score) for position, score in self._near(skill, count, at_least)]

    def similar_to_each(self, skills: Sequence[Skill], count: int, at_least: float) -> list[list[Match]]:
        def find(batch: range) -> list[list[tuple[int, float]]]:
            return [self._near(skills[number], count, at_least) for number in batch]

        found = (near for batch in in_batches(find, len(skills)) for near in batch)
        return [[Match(self.skills[position], score) for position, score in near] for near in found]

    def _near(self, skill: Skill, count: int, at_least: float | None) -> list[tuple[int, float]]:
        vector = self._vector(skill)
        terms = vector.terms.tolist()
        holders = np.frombuffer(b"".join([self._holders[term] for term in terms]), np.intp)
        products = vector.weights.astype(np.float32).repeat(self._lengths[vector.terms])
        products *= np.frombuffer(b"".join([self._weights[term] for term in terms]), np.float32)
        scores = np.zeros(len(self.skills), np.float32)
        np.add.at(scores, holders, products)
        if skill.path in self._position:
            scores[self._position[skill.path]] = -1
        return best(scores, count, self.worth_a_look if at_least is None else at_least)

    def similarity(self, a: Skill, b: Skill) -> float:
        return round(float(self._products(self._vector(a), self._vector(b)).sum()), 4)

    def shared_words(self, a: Skill, b: Skill, count: int = 6) -> list[str]:
        """The words that do most to make two skills alike, as `b` spells them."""
        other = self._vector(b)
        products = self._products(self._vector(a), other)
        heaviest = (-products).argsort(kind="stable")[: min(count, np.count_nonzero(products))]
        return [self._vocabulary.words[number] for number in other.spellings[heaviest].tolist()]

    def _products(self, one: _Vector, other: _Vector) -> Floats:
        """For each term of the second skill, the product of its weights in the two."""
        weights = np.empty(len(self._rarity))
        weights[other.terms] = 0
        weights[one.terms] = one.weights
        weights[-1] = 0
        return weights[other.terms] * other.weights

    def _vector(self, skill: Skill) -> _Vector:
        position = self._position.get(skill.path)
        if position is not None and self.skills[position] == skill:
            return self._vectors[position]
        return self._weigh(self._vocabulary.count([skill]), 1)[0]

    def _weigh(self, counts: Counts, skill_count: int) -> list[_Vector]:
        def unit(weights: Floats) -> Floats:
            lengths = np.sqrt(np.bincount(counts.skills, weights * weights))
            return weights / np.where(lengths, lengths, 1)[counts.skills]

        terms = np.minimum(counts.terms, len(self._rarity) - 1)
        name, description, body = counts.by_field.T
        rare = self._rarity[terms]
        # What Claude is told about a skill weighs as much as its body, however long either is.
        weights = unit(np.sqrt(2 * name + description) * rare) + unit(np.sqrt(body) * rare)
        vectors = []
        for start, end in pairwise(counts.skills.searchsorted(np.arange(skill_count + 1)).tolist()):
            rows = start + (-weights[start:end]).argsort(kind="stable")[:_TERMS_PER_SKILL]
            kept = weights[rows]
            vectors.append(
                _Vector(
                    terms[rows].astype(np.intp), kept / ((kept @ kept) ** 0.5 or 1), counts.spellings[rows]
                )
            )
        return vectors


def _split(values: Ints | Floats, lengths: Ints) -> list[bytes]:
    """As bytes, since the many short pieces would take thrice the memory as arrays."""
    data, ends = values.tobytes(), (lengths.cumsum() * values.itemsize).tolist()
    return [data[start:end] for start, end in pairwise([0, *ends])]


def best(scores: Floats, count: int, at_least: float) -> list[tuple[int, float]]:
    """The positions with the highest scores, which are rounded so that ties fall alike on every machine."""
    found = np.flatnonzero(scores >= at_least - 5e-5)
    scores = scores[found].astype(np.float64).round(4)
    if count < len(scores):
        at_least = max(at_least, np.partition(scores, -count)[-count])
    high = np.flatnonzero(scores >= at_least)
    order = high[(-scores[high]).argsort(kind="stable")[:count]]
    return list(zip(found[order].tolist(), scores[order].tolist(), strict=True))
