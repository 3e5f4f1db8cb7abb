"""Counts the terms in many skills at once."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skillhone.overlap.catalog import Skill
from skillhone.overlap.words import pieces, stem, words

Ints = NDArray[np.signedinteger]
Floats = NDArray[np.floating]

_BATCH = 128  # So that the working arrays stay in the processor's cache.
_FIELDS = 3  # The name, the description and the body.
# Without these, a word that the only two skills of a project share would look too common to count.
_IMAGINED_SKILLS = 20


class Counts(NamedTuple):
    """A row for each term of each skill, in the order of the skills."""

    skills: Ints
    terms: Ints
    spellings: Ints  # A word that the skill has for the term.
    by_field: Ints


class Vocabulary(dict[bytes, bytes]):
    """Numbers words and terms as it meets them. For a piece of text, it keeps the numbers of its words."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self._word_numbers: dict[str, int] = {}
        self._term_numbers: dict[str, int] = {}

    def __missing__(self, piece: bytes) -> bytes:
        numbers = array("i")
        for word in words(piece.decode()):
            if word not in self._word_numbers:
                self._word_numbers[word] = len(self.words)
                self.words.append(word)
            numbers.append(self._term_numbers.setdefault(stem(word), len(self._term_numbers)))
            numbers.append(self._word_numbers[word])
        self[piece] = numbers.tobytes()
        return self[piece]

    @property
    def term_count(self) -> int:
        return len(self._term_numbers)

    def terms_of(self, text: str) -> Ints:
        return np.frombuffer(self._numbers(text), np.intc)[::2]

    def count(self, skills: Sequence[Skill]) -> Counts:
        batches = [
            self._count(skills[start : start + _BATCH], start) for start in range(0, len(skills) or 1, _BATCH)
        ]
        return Counts(*(np.concatenate(parts, dtype=np.intc) for parts in zip(*batches, strict=True)))

    def _count(self, skills: Sequence[Skill], start: int) -> Counts:
        texts = [
            self._numbers(text) for skill in skills for text in (skill.name, skill.description, skill.body)
        ]
        terms, spellings = np.frombuffer(b"".join(texts), np.intc).reshape(-1, 2).T
        skill, field = np.divmod(np.arange(len(texts)), _FIELDS)
        # One number for each word holds its skill, term, field and spelling, so one sort groups them.
        bits = len(self.words).bit_length()
        word_counts = np.fromiter(map(len, texts), np.intp) // 8
        keys = np.repeat(skill << (2 * bits + 2) | field << bits, word_counts)
        keys |= terms.astype(np.intp) << (bits + 2)
        keys |= spellings
        keys.sort()
        is_first = np.diff(keys >> (bits + 2), prepend=-1) != 0
        first, mask = keys[is_first], (1 << bits) - 1
        cells = (is_first.cumsum() - 1) * _FIELDS + (keys >> bits & 3)
        by_field = np.bincount(cells, minlength=_FIELDS * len(first)).reshape(-1, _FIELDS)
        return Counts(start + (first >> (2 * bits + 2)), first >> (bits + 2) & mask, first & mask, by_field)

    def _numbers(self, text: str) -> bytes:
        return b"".join(map(self.__getitem__, pieces(text)))


def rarity(terms: Ints, term_count: int, skill_count: int) -> Floats:
    """By term, where `terms` has those of each skill once. A last entry is for a term that no skill has."""
    holders = np.bincount(terms, minlength=term_count + 1)
    return np.asarray(np.log((skill_count + _IMAGINED_SKILLS) / (holders + 0.5)))
