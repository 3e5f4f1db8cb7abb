"""Makes cases from the eval files of the chosen skills and agents."""

import io
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import relative
from skillhone.base.wording import code, count, listed
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.session import line_of, loss_of, rivals, unlisted
from skillhone.jobs.naming import of_plugins
from skillhone.lint import eval_format, eval_queries
from skillhone.lint.eval_format import Query
from skillhone.lint.eval_queries import Coverage
from skillhone.lint.positions import locate
from skillhone.routing.results import Case
from skillhone.routing.stage import Stage
from skillhone.syntax.document import Document, KeyPath, Span


class Group(NamedTuple):
    """Cases whose skills load together."""

    stage: Stage
    cases: list[Case]


class EvalProblem(NamedTuple):
    path: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{relative(self.path, os.getcwd())}:{self.line}: {self.message}"


@dataclass
class Selection:
    groups: list[Group] = field(default_factory=list)
    coverage: Coverage = field(default_factory=lambda: Coverage(0, []))
    problems: list[EvalProblem] = field(default_factory=list)  # With any, some cases are missing: do not run.
    notes: list[str] = field(default_factory=list)

    @property
    def cases(self) -> list[Case]:
        return [case for group in self.groups for case in group.cases]


def subjects_at(workspace: Workspace, path: str) -> list[Component]:
    """The skills and agents in a folder, or the one that a file is or belongs to."""
    file = workspace.file(path)
    if file and file.kind == "evals":
        path = os.path.join(os.path.dirname(file.folder), "SKILL.md")
    found = (file for file in workspace.collect([path]) if isinstance(file, Component))
    return [subject for subject in found if subject.kind != "command" and not subject.misplaced]


def skills_at(workspace: Workspace, path: str) -> list[Component]:
    return [subject for subject in subjects_at(workspace, path) if subject.kind == "skill"]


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


def select(subjects: list[Component], within: str | None = None, source: Document | None = None) -> Selection:
    """Their cases, from their eval files or from `source`. Rivals lie `within` a folder."""
    selection = Selection()
    owners: dict[Document, list[Component]] = defaultdict(list)
    cases: dict[Component, list[Case]] = {subject: [] for subject in subjects}
    if source:
        owners[source] = _owners_of(source, subjects)
    else:
        for subject in subjects:
            for document in eval_queries.eval_files(subject):
                owners[document].append(subject)
    for document, its_owners in owners.items():
        found = eval_format.read(document)
        problems = [_problem(document, problem.at, problem.message) for problem in found.problems]
        for query in found.queries:
            for subject in _subjects(query, its_owners, subjects, problems):
                cases[subject].append(_case(subject, query))
        if source or _is_written_for_us(document, its_owners[0]):
            selection.problems += problems
        elif problems:
            selection.notes.append(
                f"Not read in full, with {count(len(problems), 'fault')}. The first is {problems[0]}"
            )
    if source:
        needing = list(filter(eval_queries.needs_evals, subjects))
        selection.coverage = Coverage(len(needing), [skill for skill in needing if not cases[skill]])
    else:
        selection.coverage = eval_queries.coverage(subjects)
        for subject in subjects:
            cases[subject] += [_case(subject, query) for query in eval_queries.suite_queries(subject)]
    _group(selection, cases, within)
    return selection


def select_query(
    subjects: list[Component], text: str, should_trigger: bool | None = None, within: str | None = None
) -> Selection:
    """The cases with this query. For one skill or agent, it may also be a query that no file holds."""
    selection = select_written(subjects, text, should_trigger, within)
    if not selection.groups:
        subject, *others = [subject for subject in subjects if subject.kind == "skill"] or subjects
        if others:
            raise SkillhoneError(
                "no eval file has this query. Name the one skill that it is for with --skill."
            )
        wanted, is_agent = should_trigger is not False, subject.kind == "agent"
        case = Case(subject.qualified_name, text, wanted, None, subject.path, 1, is_agent)
        _group(selection, {subject: [case]}, within)
    return selection


def select_written(
    subjects: list[Component], text: str, should_trigger: bool | None = None, within: str | None = None
) -> Selection:
    """The cases with this query that a file holds."""
    if reason := eval_format.why_unusable(text):
        raise SkillhoneError(reason)
    selection = Selection()
    for stage, cases in select(subjects, within).groups:
        if same := [
            case for case in cases if case.query == text and should_trigger in (None, case.should_trigger)
        ]:
            selection.groups.append(Group(stage, same))
    return selection


def select_open(subjects: list[Component], text: str, within: str | None = None) -> Selection:
    """The query as a case that expects no skill, once for each set of scopes that load together."""
    together = dict.fromkeys(
        rivals(scope, within) for scope in dict.fromkeys(component.scope for component in subjects)
    )
    groups = [Group(Stage(scopes), [Case("", text, False, None, scopes[0].root, 1)]) for scopes in together]
    return Selection(groups)


def rivals_of(subjects: Sequence[Component], within: str | None = None) -> list[Component]:
    """The other skills and agents that load with these."""
    chosen = set(subjects)
    own_scopes = dict.fromkeys(subject.scope for subject in subjects)
    scopes = dict.fromkeys(rival for scope in own_scopes for rival in rivals(scope, within))
    others = (other for scope in scopes for other in scope.components if other not in chosen)
    return [other for other in others if other.kind != "command" and line_of(other)]


def as_yaml(cases: Iterable[Case]) -> str:
    """The cases as `tests`, which can be read back."""
    from ruamel.yaml import YAML

    tests = []
    for number, case in enumerate(cases, 1):
        name = "-".join([*re.findall(r"\w+", f"{case.skill} {case.query}".lower())[:8], str(number)])
        expected = f"expected_{case.kind}"
        test: dict[str, object] = {"name": name, "prompt": case.query, expected: case.skill}
        if not case.should_trigger:
            test |= {expected: None, f"un{expected}": case.skill}
        tests.append(test | ({"max_turns": case.max_turns} if case.max_turns else {}))
    yaml, text = YAML(), io.StringIO()
    yaml.width = 2**30
    yaml.dump({"tests": tests}, text)
    return text.getvalue()


def _owners_of(source: Document, subjects: list[Component]) -> list[Component]:
    """Whom a file that the user named is about."""
    if eval_queries.names_subjects(source) or len(subjects) == 1 or source.fault:
        return subjects
    owners = [subject for subject in subjects if source in eval_queries.eval_files(subject)]
    owners = owners or eval_queries.subjects_of(source, os.path.dirname(source.path), subjects)
    if not owners:
        raise SkillhoneError("this file does not say which skill it is for. Name that one with --skill.")
    return owners


def _is_written_for_us(document: Document, owner: Component) -> bool:
    """A file in another place may be for another tool, so its problems must not stop the run."""
    folder = os.path.basename(os.path.dirname(document.path))
    if eval_queries.names_subjects(document):
        return folder == "evals"
    return folder == "agents" or document in eval_queries.own_eval_files(owner)


def _case(subject: Component, query: Query) -> Case:
    path, line = query.document.path, locate(query.document, query.at).line
    is_agent = subject.kind == "agent"
    return Case(
        subject.qualified_name, query.text, query.should_trigger, query.max_turns, path, line, is_agent
    )


def _subjects(
    query: Query, owners: list[Component], chosen: list[Component], problems: list[EvalProblem]
) -> list[Component]:
    """The chosen skills that a query is about. `owners` are those whose eval files include the query's."""
    subjects = list(filter(query.is_about, owners)) or list(filter(query.is_about, chosen))
    if query.name and len({component.qualified_name for component in subjects}) > 1:
        names = listed((component.qualified_name for component in subjects), "or")
        problems.append(
            _problem(query.document, query.keys, f"{code(query.name)} could be {names}. Say which.")
        )
        return []
    scope = owners[0].scope
    if (
        query.name
        and not subjects
        and not any(query.is_about(component) for rival in rivals(scope) for component in rival.components)
    ):
        problems.append(_problem(query.document, query.keys, f"There is no {query.kind} {code(query.name)}."))
    return subjects


def _group(selection: Selection, cases: dict[Component, list[Case]], within: str | None) -> None:
    by_scope: dict[Scope, list[Case]] = defaultdict(list)
    for skill, its_cases in cases.items():
        if not its_cases:
            continue
        if loss := loss_of(skill):
            selection.problems.append(
                EvalProblem(skill.path, 1, f"This {skill.kind} does not load: {loss.cause}.")
            )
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


def _problem(document: Document, at: KeyPath | Span, message: str) -> EvalProblem:
    return EvalProblem(document.path, locate(document, at).line, message)
