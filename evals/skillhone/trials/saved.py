"""The last result of each case, kept for the editor."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.components import File
from skillhone.claude.setup.hook_commands import script_paths
from skillhone.claude.setup.session import Setup
from skillhone.jobs import store
from skillhone.lint.cases import Case, cases_in
from skillhone.trials.testing import Judged


class Saved(NamedTuple):
    passed: bool
    message: str
    setup: str  # Tells whether the rules and hooks are still the same.


def save(file: File, judged: list[Judged]) -> None:
    now, present = fingerprint(file), set(map(key_of, cases_in(file)))
    kept = {key: saved for key, saved in load(file).items() if key in present}
    kept |= {key_of(result.case): Saved(result.outcome == "pass", result.message, now) for result in judged}
    # The run cost nothing, so a cache that cannot be written does not fail it.
    with suppress(SkillhoneError):
        store.save(_path(file), kept)


def load(file: File) -> dict[str, Saved]:
    return store.load(_path(file), dict[str, Saved]) or {}


def key_of(case: Case) -> str:
    return store.digest(repr((case.trial, case.expected, case.tells_claude, case.tells_user)))


def fingerprint(file: File) -> str:
    setup = Setup.around(file)
    names = {(case.trial.skill, case.trial.agent) for case in cases_in(file)}
    insides = [
        setup.find(agent or skill or "", agent=bool(agent)) for skill, agent in names if skill or agent
    ]
    holders = [*setup.hook_files(), *filter(None, insides)]
    paths = {path for holder in holders for path in (holder.path, *script_paths(holder))}
    return store.digest([file.scope.workspace.files.document(path).text for path in sorted(paths)])


def _path(file: File) -> Path:
    return store.folder("cases", f"{store.digest(file.path)}.json")
