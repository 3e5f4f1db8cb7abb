"""An inverted index over the names, descriptions and first paragraphs of skills. It needs no model.

Two skills are compared by the cosine of their TF-IDF vectors, and a prompt is matched by BM25F. Each
question reads only the entries of its own terms, so one index serves every keystroke of an edit.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skillhone.overlap.catalog import Skill
from skillhone.overlap.words import stem, terms, words

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]

# Dropping the lightest terms, which most skills share, changes few rankings and most of the work.
_TERMS_PER_SKILL = 96
# Without these, a word that the only two skills of a project share would look too common to count.
_IMAGINED_SKILLS = 20
# BM25F, by name, description and body.
_FIELD_WEIGHTS = np.array([6, 4, 1])
_LENGTH_PENALTIES = np.array([0, 0.5, 0.75])
_SATURATION = 3


class Match(NamedTuple):
    skill: Skill
    score: float  # From 0 to 1.


class _Counts(NamedTuple):
    terms: Ints
    by_field: Ints  # A row for each term: its count in the name, the description and the body.


class _Vector(NamedTuple):
    terms: Ints
    weights: Floats


class _Postings:
    """For each term, the skills that have it and its weight in each."""

    def __init__(self, vectors: Sequence[_Vector], term_count: int) -> None:
        self._size = len(vectors)
        all_terms = np.concatenate([np.empty(0, np.intp), *(vector.terms for vector in vectors)])
        order = np.argsort(all_terms)
        self._skills = np.repeat(np.arange(self._size), [len(vector.terms) for vector in vectors])[order]
        self._weights = np.concatenate([np.empty(0), *(vector.weights for vector in vectors)])[order]
        self._lengths = np.bincount(all_terms, minlength=term_count)
        self._starts = self._lengths.cumsum() - self._lengths

    def dot(self, query: _Vector) -> Floats:
        """The product of the query with every skill."""
        lengths = self._lengths[query.terms]
        # The entries of each term, end to end.
        entries = np.arange(lengths.sum()) + np.repeat(
            self._starts[query.terms] - lengths.cumsum() + lengths, lengths
        )
        products = self._weights[entries] * np.repeat(query.weights, lengths)
        return np.asarray(np.bincount(self._skills[entries], products, self._size), np.float64)


class Index:
    def __init__(self, skills: Sequence[Skill]) -> None:
        self.skills = list(skills)
        # Below this similarity, two skills seldom do the same job. Among many, more are alike by chance.
        self.worth_a_look = 0.2 if len(skills) < 100 else 0.3
        self._position = {skill.path: position for position, skill in enumerate(skills)}
        fields = [_fields(skill) for skill in skills]
        vocabulary = dict.fromkeys(chain.from_iterable(chain.from_iterable(fields)))
        self._ids = {term: number for number, term in enumerate(vocabulary)}
        self._counts = [self._count(field) for field in fields]
        # The last id stands for every term that no skill had when the index was built.
        holders = np.zeros(len(self._ids) + 1)
        for counts in self._counts:
            holders[counts.terms] += 1
        self._rarity = np.log((len(skills) + _IMAGINED_SKILLS) / (holders + 0.5))
        self._vectors = [self._weigh(counts) for counts in self._counts]
        self._postings = _Postings(self._vectors, len(self._rarity))
        self._spellings: dict[Skill, dict[int | None, str]] = {}

    def similar(self, skill: Skill, count: int = 3, at_least: float | None = None) -> list[Match]:
        """The skills most like this one, best first. It may be new, or edited since the index was built."""
        scores = self._postings.dot(self._vector(skill))
        if skill.path in self._position:
            scores[self._position[skill.path]] = -1
        return self._best(scores, count, self.worth_a_look if at_least is None else at_least)

    def similarity(self, a: Skill, b: Skill) -> float:
        return round(float(self._shared(a, b).weights.sum()), 4)

    def shared_words(self, a: Skill, b: Skill, count: int = 6) -> list[str]:
        """The words that do most to make two skills alike, as `b`, one of the index's skills, spells them."""
        if b not in self._spellings:
            found = words(f"{b.body}\n{b.name}\n{b.description}")
            self._spellings[b] = dict(zip(map(self._ids.get, map(stem, found)), found, strict=True))
        shared = self._shared(a, b)
        heaviest = shared.terms[np.argsort(-shared.weights, kind="stable")[:count]]
        return [self._spellings[b][term] for term in heaviest.tolist()]

    def competing(self, prompts: Sequence[str], count: int = 5) -> list[list[Match]]:
        """For each prompt, the skills that share most with it, best first."""
        lengths = np.array([counts.by_field.sum(axis=0) for counts in self._counts]).reshape(-1, 3)
        usual = np.maximum(lengths.sum(axis=0), 1) / max(len(lengths), 1)
        field_weights = _FIELD_WEIGHTS / (1 - _LENGTH_PENALTIES + _LENGTH_PENALTIES * lengths / usual)
        vectors = []
        for counts, weights in zip(self._counts, field_weights, strict=True):
            frequency = counts.by_field @ weights
            vectors.append(_Vector(counts.terms, frequency / (frequency + _SATURATION)))
        postings = _Postings(vectors, len(self._rarity))
        return [self._best(postings.dot(self._query(prompt)), count, 1e-4) for prompt in prompts]

    def _query(self, prompt: str) -> _Vector:
        asked = self._count([terms(prompt), [], []]).terms
        # A prompt's rarest words are often its particulars rather than its task, so rarity counts for less.
        weights = np.sqrt(self._rarity[asked])
        return _Vector(asked, weights / (weights.sum() or 1))

    def _count(self, fields: list[list[str]]) -> _Counts:
        rows = {term: row for row, term in enumerate(dict.fromkeys(chain.from_iterable(fields)))}
        columns = [
            np.bincount(np.fromiter(map(rows.__getitem__, field), np.intp), minlength=len(rows))
            for field in fields
        ]
        unknown = len(self._ids)
        ids = np.array([self._ids.get(term, unknown) for term in rows], np.intp)
        return _Counts(ids, np.array(columns).T)

    def _weigh(self, counts: _Counts) -> _Vector:
        name, description, body = counts.by_field.T
        rarity = self._rarity[counts.terms]
        # What Claude is told about a skill weighs as much as its body, however long either is.
        weights = _unit(np.sqrt(2 * name + description) * rarity) + _unit(np.sqrt(body) * rarity)
        heaviest = np.argsort(-weights, kind="stable")[:_TERMS_PER_SKILL]
        return _Vector(counts.terms[heaviest], _unit(weights[heaviest]))

    def _vector(self, skill: Skill) -> _Vector:
        position = self._position.get(skill.path)
        if position is not None and self.skills[position] == skill:
            return self._vectors[position]
        return self._weigh(self._count(_fields(skill)))

    def _shared(self, a: Skill, b: Skill) -> _Vector:
        first, second = self._vector(a), self._vector(b)
        rows, columns = np.nonzero(first.terms[:, None] == second.terms)
        return _Vector(first.terms[rows], first.weights[rows] * second.weights[columns])

    def _best(self, scores: Floats, count: int, at_least: float) -> list[Match]:
        # Rounded, so that ties fall the same way on every machine.
        scores = scores.round(4)
        if count < len(scores):
            at_least = max(at_least, np.partition(scores, -count)[-count])
        found = np.flatnonzero(scores >= at_least)
        best = found[np.argsort(-scores[found], kind="stable")[:count]]
        return list(map(Match, map(self.skills.__getitem__, best.tolist()), scores[best].tolist()))


def _fields(skill: Skill) -> list[list[str]]:
    return [terms(skill.name), terms(skill.description), terms(skill.body)]


def _unit(weights: Floats) -> Floats:
    return weights / (float(weights @ weights) ** 0.5 or 1)
