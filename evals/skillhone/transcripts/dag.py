"""Who hands work to whom, as the agents' files word it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_SENTENCE_END = re.compile(r"[.;!?]\s|\n")
_HANDS_OFF = re.compile(
    r"\b(?:spawns?|invokes?|delegates? to|hands?[ -]?off to|hands? (?:it|this) off to)\b", re.I
)
_AFTER = re.compile(r"\b((?:invoked?|used?|runs?|called|spawned) )?after\b", re.I)
_FINISHES = re.compile(r"(?:has |have |is |are )?(?:complete|finish|done)", re.I)
_NEGATED = re.compile(r"(?:\bnot|n't|\bnever) $", re.I)
_ON_FAILURE = re.compile(r"\b(?:fail|back\b|block|reject|retry|rework|again\b)", re.I)
_WORD = re.compile(r"[\s,`*@'\"/&+]*([\w:-]*\w)[`*'\"]*\s?")
_FILLERS = frozenset({"agent", "agents", "and", "both", "either", "or", "subagent", "the", "then"})


class Links(NamedTuple):
    upstreams: list[str]
    downstreams: list[str]
    # The downstreams that are only called when something went wrong.
    on_failure: set[str]


def links(own_name: str, description: str, body: str, spellings: Mapping[str, str]) -> Links:
    """`spellings` gives the declared agent that a word stands for."""
    upstreams = []
    for found in _AFTER.finditer(description):
        names, end = _names_at(description, found.end(), spellings)
        if found[1] or _FINISHES.match(description, end):
            upstreams += names
    usual: list[str] = []
    on_failure: list[str] = []
    for sentence in _SENTENCE_END.split(f"{description}\n{body}"):
        names = [
            name
            for found in _HANDS_OFF.finditer(sentence)
            if not _NEGATED.search(sentence, max(found.start() - 8, 0), found.start())
            for name in _names_at(sentence, found.end(), spellings)[0]
        ]
        (on_failure if names and _ON_FAILURE.search(sentence) else usual).extend(names)

    def others(names: list[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if name != own_name]

    return Links(others(upstreams), others(usual + on_failure), set(on_failure) - set(usual))


def _names_at(text: str, at: int, known: Mapping[str, str]) -> tuple[list[str], int]:
    """The names in a phrase such as "the `a` and `b` agents", and where it ends."""
    names = []
    while (word := _WORD.match(text, at)) and (word[1] in known or word[1].lower() in _FILLERS):
        at = word.end()
        if word[1] in known:
            names.append(known[word[1]])
    return names, at


def shape(agents: Mapping[str, Links]) -> str:
    """`branching` when an agent has two downstreams that do not lead back to it."""
    if not agents:
        return "unknown"
    followers = {name: set(links.downstreams) - links.on_failure for name, links in agents.items()}
    for name, links in agents.items():
        for upstream in links.upstreams:
            followers[upstream].add(name)
    for name, links in agents.items():
        forward = [
            target
            for target in links.downstreams
            if name in agents[target].upstreams or not _reaches(followers, target, name)
        ]
        if len(forward) >= 2:
            return "branching"
    return "sequential"


def _reaches(followers: Mapping[str, set[str]], start: str, goal: str) -> bool:
    seen, todo = {start}, [start]
    while todo and goal not in seen:
        new = followers[todo.pop()] - seen
        seen |= new
        todo += new
    return goal in seen
