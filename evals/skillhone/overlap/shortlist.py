"""Chooses the pairs worth comparing, and groups them so that a skill is sent to the judge few times."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillhone.overlap.catalog import Catalog, Skill
from skillhone.overlap.index import Index, Match

_NEIGHBOURS = 12
# One new skill is cheap enough to meet a whole catalog, which also finds a copy in other words.
_NEIGHBOURS_OF_NEW_SKILL = 200
# So few skills are all compared, which also finds those that share no word.
_SMALL_CATALOG = 25
_SKILLS_PER_GROUP = 40
_PAIRS_PER_GROUP = 100


class Pair(NamedTuple):
    a: Skill  # The new skill, when only one is new.
    b: Skill
    similarity: float

    @property
    def same_description(self) -> bool:
        return _wording(self.a) == _wording(self.b) != ""


def shortlist(catalog: Catalog, index: Index, *, offline: bool = False) -> list[Pair]:
    """Each skill to check with its nearest neighbours, most similar first. Intended pairs are left out."""
    at_least = index.worth_a_look if offline else 0
    count = _NEIGHBOURS if offline or catalog.new is None else _NEIGHBOURS_OF_NEW_SKILL
    if len(catalog.skills) <= _SMALL_CATALOG:
        count = _SMALL_CATALOG
    worded = defaultdict(list)
    for skill in catalog.skills:
        worded[_wording(skill)].append(skill)
    worded.pop("", None)

    pairs: dict[frozenset[str], Pair] = {}
    neighbours = index.similar_to_each(catalog.to_check, count, at_least)
    for skill, near in zip(catalog.to_check, neighbours, strict=True):
        # Skills with the same description are paired, however much their bodies differ.
        for twin in worded.get(_wording(skill), ()):
            if twin is not skill and not catalog.is_intended(skill, twin):
                near.append(Match(twin, index.similarity(skill, twin)))
                break
        for other, similarity in near:
            key = frozenset((skill.path, other.path))
            if key not in pairs and not catalog.is_intended(skill, other):
                pairs[key] = Pair(skill, other, similarity)
    return sorted(pairs.values(), key=lambda pair: -pair.similarity)


def grouped(pairs: Sequence[Pair]) -> Iterator[list[Pair]]:
    """Every pair once. A group starts at the first pair left, and takes in the skill that adds most pairs."""
    left: dict[str, dict[str, Pair]] = defaultdict(dict)
    for pair in pairs:
        left[pair.a.path][pair.b.path] = left[pair.b.path][pair.a.path] = pair
    first = 0
    while first < len(pairs):
        group: list[Pair] = []
        members: set[str] = set()
        gains: Counter[str] = Counter()
        while first < len(pairs) and len(members) < _SKILLS_PER_GROUP and len(group) < _PAIRS_PER_GROUP:
            joining = max(gains, key=gains.__getitem__, default=pairs[first].a.path)
            members.add(joining)
            del gains[joining]
            for other in list(left[joining]):
                if other in members:
                    group.append(left[joining].pop(other))
                    del left[other][joining]
                else:
                    gains[other] += 1
            while first < len(pairs) and pairs[first].b.path not in left[pairs[first].a.path]:
                first += 1
        yield group


def _wording(skill: Skill) -> str:
    return skill.description.casefold()
