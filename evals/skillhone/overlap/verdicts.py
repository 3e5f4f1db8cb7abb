"""Verdicts already paid for, kept by model, prompt and what the judge saw of both skills."""

from collections.abc import Iterable
from functools import cache, lru_cache

from skillhone.jobs import store
from skillhone.overlap import prompt
from skillhone.overlap.catalog import Skill
from skillhone.overlap.prompt import Verdict
from skillhone.overlap.shortlist import Pair

Verdicts = dict[Pair, Verdict | None]


class VerdictCache:
    """One file for each skill, with its verdicts against the skills whose fingerprints sort after its own."""

    def __init__(self, model: str) -> None:
        self._folder = store.folder("overlap", "verdicts", store.digest(model, prompt.SYSTEM))
        self._file = cache(self._read)
        self._found: set[tuple[str, str]] = set()  # The keys that got a finding in this run.

    def check_writable(self) -> None:
        store.check_writable(self._folder)

    def find(self, pairs: Iterable[Pair]) -> Verdicts:
        keys = {pair: _key(pair) for pair in pairs}
        return {pair: self._file(a)[b] for pair, (a, b) in keys.items() if b in self._file(a)}

    def keep(self, verdicts: Verdicts) -> None:
        """Copies of a skill share their verdicts. If the judge tells them apart, its first finding stays."""
        for pair, verdict in verdicts.items():
            a, b = _key(pair)
            if (a, b) not in self._found:
                self._file(a)[b] = verdict
            if verdict:
                self._found.add((a, b))
        for name in {_key(pair)[0] for pair in verdicts}:
            store.save(self._folder / f"{name}.json", self._file(name))

    def _read(self, name: str) -> dict[str, Verdict | None]:
        return store.load(self._folder / f"{name}.json", dict[str, Verdict | None]) or {}


@lru_cache(maxsize=1 << 14)
def fingerprint(skill: Skill) -> str:
    """Changes when the judge would see the skill differently."""
    return store.digest(prompt.card(skill))


def _key(pair: Pair) -> list[str]:
    return sorted((fingerprint(pair.a), fingerprint(pair.b)))
