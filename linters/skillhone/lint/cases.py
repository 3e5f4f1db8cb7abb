"""The cases that `skillhone test` runs. Claude Code itself never reads them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.base.memo import remembered
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component, File
from skillhone.claude.known.cases import CASES
from skillhone.claude.setup.decisions.policy import Policy
from skillhone.claude.setup.occasions import Occasion, read_occasion
from skillhone.claude.setup.session import Setup
from skillhone.lint.findings import Problem
from skillhone.syntax.document import KeyPath
from skillhone.syntax.schema import as_list, mismatches

_REFUSAL = "`skillhone test` refuses to run."


class Trial(NamedTuple):
    """What to try, as a user writes it."""

    call: str | None = None
    event: str | None = None
    input: Mapping[str, Any] = {}
    mode: str | None = None
    skill: str | None = None
    agent: str | None = None
    host: str = "sdk"

    @property
    def title(self) -> str:
        return " ".join(filter(None, [self.event, self.call]))

    def inside(self, setup: Setup) -> Component | None:
        if not (name := self.agent or self.skill):
            return None
        if self.agent and self.skill:
            raise SkillhoneError("name a skill or an agent, not both")
        noun = "agent" if self.agent else "skill"
        spellings = (prefix + name for prefix in ("", *(scope.prefix for scope in setup.scopes)))
        found = next(filter(None, (setup.find(name, agent=bool(self.agent)) for name in spellings)), None)
        if not found:
            raise SkillhoneError(f"no {noun} here is named {code(name)}")
        if loss := setup.loss(found):
            raise SkillhoneError(f"the {noun} {code(name)} does not load: {loss.cause}")
        return found

    def occasion(self, policy: Policy) -> Occasion:
        return read_occasion(policy, self.call, self.event, self.input)

    def policy(self, setup: Setup) -> Policy:
        return setup.policy(self.mode, self.inside(setup))._replace(in_terminal=self.host == "terminal")


class Case(NamedTuple):
    file: File
    keys: KeyPath
    name: str
    trial: Trial
    expected: tuple[str, ...]  # Any of these decisions passes.
    tells_claude: str
    tells_user: str


@remembered
def cases_in(file: File) -> list[Case]:
    """Those that have the right shape, each under a name of its own."""
    broken = {mismatch.keys[:2] for mismatch in mismatches(CASES, file.document.data)}
    found: list[Case] = []
    names: Counter[str] = Counter()
    for index, entry in enumerate(as_list(file.fields.get("cases"))):
        if ("cases", index) not in broken:
            case = _case(file, ("cases", index), entry)
            names[case.name] += 1
            found.append(
                case._replace(name=f"{case.name} ({names[case.name]})") if names[case.name] > 1 else case
            )
    return found


def _case(file: File, keys: KeyPath, entry: dict[str, Any]) -> Case:
    trial = Trial(**{key: value for key, value in entry.items() if key in Trial._fields})
    expect = entry.get("expect", [])
    expected = (expect,) if isinstance(expect, str) else tuple(expect)
    told = (entry.get("tells_claude", ""), entry.get("tells_user", ""))
    return Case(file, keys, entry.get("name") or trial.title, trial, expected, *told)


def problems_in(file: File) -> Iterator[Problem]:
    """What keeps the file from running."""
    document = file.document
    if document.fault:
        yield Problem(document.fault.span, f"This file cannot be read: {document.fault.message}. {_REFUSAL}")
        return
    for mismatch in mismatches(CASES, document.data):
        from skillhone.lint.mismatch import explain

        yield explain(document, mismatch, _REFUSAL)
    setup = Setup.around(file)
    policy = setup.policy()
    for case in cases_in(file):
        try:
            _check(case, setup, policy)
        except SkillhoneError as error:
            yield Problem(case.keys, f"This case cannot run: {error}.".replace("?.", "?"))


def _check(case: Case, setup: Setup, policy: Policy) -> None:
    if not case.trial.title:
        raise SkillhoneError("it needs a `call` or an `event`")
    if not (case.expected or case.tells_claude or case.tells_user):
        raise SkillhoneError("without `expect`, `tells_claude` or `tells_user` it could never fail")
    case.trial.inside(setup)
    case.trial.occasion(policy)
