"""Makes cases from the eval files of the chosen skills."""

import io
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.base.wording import code, listed
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import loss_of, rivals, unlisted
from skillhone.jobs.naming import of_plugins
from skillhone.lint import eval_queries
from skillhone.lint.eval_queries import Coverage, Query
from skillhone.lint.positions import locate
from skillhone.routing.results import Case
from skillhone.routing.stage import Stage
from skillhone.syntax.document import Document, KeyPath, Span


class Group(NamedTuple):
    """Cases whose skills load together."""

    stage: Stage
    cases: list[Case]


class Fault(NamedTuple):
    path: str
    line: int
    message: str


@dataclass
class Selection:
    groups: list[Group] = field(default_factory=list)
    coverage: Coverage = field(default_factory=lambda: Coverage(0, []))
    faults: list[Fault] = field(default_factory=list)  # With any, some cases are missing: do not run.
    notes: list[str] = field(default_factory=list)

    @property
    def cases(self) -> list[Case]:
        return [case for group in self.groups for case in group.cases]


def skills_at(workspace: Workspace, path: str) -> list[Component]:
    """The skills in a folder, or the one that a SKILL.md or an eval file belongs to."""
    file = workspace.file(path)
    if file and file.kind == "evals":
        path = os.path.join(os.path.dirname(file.folder), "SKILL.md")
    found = workspace.collect([path])
    return [
        each for each in found if isinstance(each, Component) and each.kind == "skill" and not each.misplaced
    ]


def narrow(skills: list[Component], plugins: Sequence[str], names: Sequence[str]) -> list[Component]:
    """The skills that match one of the plugin globs, if there are any, and one of the name globs."""

    def matches(skill: Component) -> bool:
        spellings = (skill.qualified_name, skill.name, skill.alias or "")
        return not names or any(fnmatchcase(text, glob) for glob in names for text in spellings)

    in_plugins = of_plugins(skills, plugins)
    named = list(filter(matches, in_plugins))
    if names and not named:
        known = [skill.qualified_name for skill in in_plugins]
        raise SkillhoneError(f"no skill matches {listed(names, 'or')}. There is {listed(known)}.")
    return named


def select(skills: list[Component], within: str | None = None, source: Document | None = None) -> Selection:
    """The cases of these skills, from their eval files or from `source`. Rivals lie `within` a folder."""
    owners: dict[Document, list[Component]] = defaultdict(list)
    for skill in skills:
        for document in [source] if source else eval_queries.eval_files(skill):
            owners[document].append(skill)
    selection = Selection() if source else Selection(coverage=eval_queries.coverage(skills))
    cases: dict[Component, list[Case]] = {skill: [] for skill in skills}
    for document, its_skills in owners.items():
        found = eval_queries.read(document)
        selection.faults += [_fault(document, fault.at, fault.message) for fault in found.faults]
        for query in found.queries:
            for skill in _subjects(query, its_skills, skills, selection.faults):
                line = locate(document, query.keys).line
                name, turns = skill.qualified_name, query.max_turns
                cases[skill].append(Case(name, query.text, query.should_trigger, turns, document.path, line))
    _group(selection, cases, within)
    return selection


def select_query(
    skills: list[Component], text: str, should_trigger: bool | None = None, within: str | None = None
) -> Selection:
    """The cases with this query. For one skill, it may also be a query that no file holds."""
    if reason := eval_queries.why_unusable(text):
        raise SkillhoneError(reason)
    written = select(skills, within)
    groups = [
        Group(
            stage,
            [case for case in cases if case.query == text and should_trigger in (None, case.should_trigger)],
        )
        for stage, cases in written.groups
    ]
    selection = Selection([group for group in groups if group.cases])
    if not selection.groups:
        if len(skills) != 1:
            raise SkillhoneError(
                "no eval file has this query. Name the one skill that it is for with --skill."
            )
        case = Case(skills[0].qualified_name, text, should_trigger is not False, None, skills[0].path, 1)
        _group(selection, {skills[0]: [case]}, within)
    return selection


def as_yaml(cases: Iterable[Case]) -> str:
    """The cases as `tests`, which can be read back."""
    from ruamel.yaml import YAML

    tests = []
    for number, case in enumerate(cases, 1):
        name = "-".join([*re.findall(r"\w+", f"{case.skill} {case.query}".lower())[:8], str(number)])
        test: dict[str, object] = {"name": name, "prompt": case.query, "expected_skill": case.skill}
        if not case.should_trigger:
            test |= {"expected_skill": None, "unexpected_skill": case.skill}
        tests.append(test | ({"max_turns": case.max_turns} if case.max_turns else {}))
    yaml, text = YAML(), io.StringIO()
    yaml.width = 2**30
    yaml.dump({"tests": tests}, text)
    return text.getvalue()


def _subjects(
    query: Query, owners: list[Component], chosen: list[Component], faults: list[Fault]
) -> list[Component]:
    """The chosen skills that a query is about. `owners` are those whose eval files include the query's."""
    subjects = list(filter(query.is_about, owners)) or list(filter(query.is_about, chosen))
    if query.skill and len({each.qualified_name for each in subjects}) > 1:
        names = listed((each.qualified_name for each in subjects), "or")
        faults.append(_fault(query.document, query.keys, f"{code(query.skill)} could be {names}. Say which."))
        return []
    scope = owners[0].scope
    if not subjects and not any(query.is_about(each) for rival in rivals(scope) for each in rival.components):
        faults.append(_fault(query.document, query.keys, f"There is no skill {code(query.skill)}."))
    return subjects


def _group(selection: Selection, cases: dict[Component, list[Case]], within: str | None) -> None:
    by_scope: dict[Scope, list[Case]] = defaultdict(list)
    for skill, its_cases in cases.items():
        if not its_cases:
            continue
        if loss := loss_of(skill):
            selection.faults.append(Fault(skill.path, 1, f"This skill does not load: {loss.cause}."))
        elif unlisted(skill) and skill.model_invocable and not skill.in_plugin:
            selection.notes.append(
                f"{skill.name} is skipped: with `paths`, it is listed only after a file is read."
            )
        else:
            # A query that is written twice would count twice.
            by_scope[skill.scope] += {(case.query, case.should_trigger): case for case in its_cases}.values()
    by_rivals: dict[tuple[Scope, ...], list[Case]] = defaultdict(list)
    for scope, its_cases in by_scope.items():
        by_rivals[rivals(scope, within)] += its_cases
    selection.groups = [Group(Stage(scopes), its_cases) for scopes, its_cases in by_rivals.items()]


def _fault(document: Document, at: KeyPath | Span, message: str) -> Fault:
    return Fault(document.path, locate(document, at).line, message)
