"""The queries that `skillhone routing` runs. Claude Code itself never reads these files."""

import re
from collections.abc import Iterator

from skillhone.base.wording import code
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.scopes import Scope
from skillhone.lint import eval_format, eval_queries
from skillhone.lint.causes import by_wording
from skillhone.lint.config import Config
from skillhone.lint.eval_format import Query
from skillhone.lint.findings import Problem, Related
from skillhone.lint.registry import rule
from skillhone.syntax.schema import as_dict

_CONSEQUENCE = "Until then, the skill counts as having no evals and `skillhone routing` does not run."
_SETUP = r"(?i)files|setup|fixture|context|history|^(?:turns|given|env|cwd|workspace)|state$|precondition"


@rule("evals-missing", "info", on="skill")
def evals_missing(skill: Component, config: Config) -> Iterator[Problem]:
    """A skill has no routing evals.

    Nothing tests whether Claude picks it, so an edit to any description can take its prompts unnoticed.
    With a coverage threshold this is a warning, and at 100 an error. A skill that only the user can
    invoke needs none.

    With: .claude/skills/deploy/SKILL.md
        ---
        description: Deploys the service. Use when the user wants to ship.
        ---
    Bad: .claude/skills/deploy/evals/README.md
        To do.
    Good: .claude/skills/deploy/evals/evals.json
        [{"query": "Ship this to staging", "should_trigger": true}]
    """
    if not eval_queries.needs_evals(skill) or eval_queries.has_evals(skill):
        return
    if any(eval_format.read(document).problems for document in eval_queries.own_eval_files(skill)):
        return  # That file has the finding.
    threshold = config.coverage_threshold
    yield Problem(
        (),
        "This skill has no evals, so nothing tests whether Claude picks it. Add `evals/evals.json` beside "
        "it, or draft one with `skillhone routing --suggest`.",
        severity=None if not threshold else "error" if threshold >= 100 else "warning",
    )


@rule("evals-unreadable", "warning", on="evals", broken=True)
def evals_unreadable(file: File, config: Config) -> Iterator[Problem]:
    """An eval file does not parse.

    None of its queries can run, and its skill counts as having no evals.

    With: .claude/skills/deploy/SKILL.md
        ---
        description: Deploys the service. Use when the user wants to ship.
        ---
    Bad: .claude/skills/deploy/evals/evals.json
        [{"query": "Ship this to staging", "should_trigger": true},]
    Good: .claude/skills/deploy/evals/evals.json
        [{"query": "Ship this to staging", "should_trigger": true}]
    """
    for problem in eval_format.read(file.document).problems:
        yield problem._replace(message=f"{problem.message} Repair it. {_CONSEQUENCE}")


@rule("evals-malformed", "warning", on="evals")
@by_wording
def evals_malformed(file: File, config: Config) -> Iterator[Problem]:
    """An eval file, or one of its entries, has none of the known shapes.

    `skillhone routing` refuses to run, and the skill counts as having no evals. Cases for another runner,
    such as those with `turns`, are left alone.

    With: .claude/skills/deploy/SKILL.md
        ---
        description: Deploys the service. Use when the user wants to ship.
        ---
    Bad: .claude/skills/deploy/evals/evals.json
        [{"query": "Ship this to staging", "should_trigger": "yes"}]
    Good: .claude/skills/deploy/evals/evals.json
        [{"query": "Ship this to staging", "should_trigger": true}]
    """
    found = eval_format.read(file.document)
    if not found.empty:
        for problem in found.problems:
            yield problem._replace(message=f"{problem.message} {_CONSEQUENCE}")


@rule("evals-empty", "warning", on="evals")
def evals_empty(file: File, config: Config) -> Iterator[Problem]:
    """An `evals.json` has no entries.

    It tests nothing, and the skill counts as having no evals.

    With: .claude/skills/deploy/SKILL.md
        ---
        description: Deploys the service. Use when the user wants to ship.
        ---
    Bad: .claude/skills/deploy/evals/evals.json
        []
    Good: .claude/skills/deploy/evals/evals.json
        [{"query": "Ship this to staging", "should_trigger": true}]
    """
    found = eval_format.read(file.document)
    if found.empty:
        yield found.problems[0]._replace(message=f"{found.problems[0].message} {_CONSEQUENCE}")


@rule("evals-duplicate", "warning", on="evals")
@by_wording
def evals_duplicate(file: File, config: Config) -> Iterator[Problem]:
    """An eval file holds the same query twice, but for case and spacing.

    The copy tests nothing new. Often it was meant to be edited after pasting. Cases with files or a setup of
    their own, and tasks that check different things, are left alone.

    With: .claude/skills/deploy/SKILL.md
        ---
        description: Deploys the service. Use when the user wants to ship.
        ---
    Bad: .claude/skills/deploy/evals/evals.json
        [{"query": "Ship it", "should_trigger": true}, {"query": "Ship it", "should_trigger": true}]
    Good: .claude/skills/deploy/evals/evals.json
        [{"query": "Ship it", "should_trigger": true}, {"query": "Roll it out", "should_trigger": true}]
    """
    seen: dict[tuple[object, ...], Query] = {}
    for query in filter(_stands_alone, eval_format.read(file.document).queries):
        case = (eval_queries.plain(query.text), query.should_trigger, query.name, _rest_of_task(query))
        first = seen.setdefault(case, query)
        if first is not query:
            yield Problem(
                query.keys,
                f"{code(query.text)} is already in this file, so it tests nothing new. Reword or remove it.",
                related=(Related(file, first.keys, "It is first here."),),
            )


@rule("evals-contradiction", "warning", on="scope")
def evals_contradiction(scope: Scope, config: Config) -> Iterator[Problem]:
    """One query should and should not trigger a skill, or should trigger two skills that load together.

    Claude makes one choice, so one of the two cases always fails.

    With: .claude/skills/deploy/SKILL.md
        ---
        description: Deploys the service. Use when the user wants to ship.
        ---
    Bad: .claude/skills/deploy/evals/evals.json
        [{"query": "Ship it", "should_trigger": true}, {"query": "Ship it", "should_trigger": false}]
    Good: .claude/skills/deploy/evals/evals.json
        [{"query": "Ship it", "should_trigger": true}, {"query": "Test it", "should_trigger": false}]
    """
    said: dict[tuple[Component, str, bool], Query] = {}
    claimed: dict[str, tuple[Component, Query]] = {}
    for skill, query in _queries_in(scope):
        text = eval_queries.plain(query.text)
        if said.setdefault((skill, text, query.should_trigger), query) is not query:
            continue
        if opposite := said.get((skill, text, not query.should_trigger)):
            yield from _clash(scope, query, opposite, "both should and should not trigger this skill")
        elif query.should_trigger and not _is_task(query):
            owner, first = claimed.setdefault(text, (skill, query))
            if owner is not skill:
                yield from _clash(scope, query, first, f"should also trigger {code(owner.qualified_name)}")


def _queries_in(scope: Scope) -> Iterator[tuple[Component, Query]]:
    for skill in scope.components:
        for document in eval_queries.own_eval_files(skill):
            for query in eval_format.read(document).queries:
                if query.is_about(skill) and _stands_alone(query):
                    yield skill, query


def _clash(scope: Scope, query: Query, other: Query, clash: str) -> Iterator[Problem]:
    file, other_file = (scope.workspace.file(case.document.path) for case in (query, other))
    if file and other_file:
        yield Problem(
            query.keys,
            f"{code(query.text)} {clash}, so one of the two cases always fails. Reword or remove one.",
            related=(Related(other_file, other.keys, "The other case is here."),),
            file=file,
        )


def _is_task(query: Query) -> bool:
    """Its author runs it with the skill named, so several skills may share one."""
    entry = query.document.get(query.entry)
    return isinstance(entry, dict) and eval_format.is_task(entry, query.entry)


def _stands_alone(query: Query) -> bool:
    """With input files or another setup, the same words can be another case."""
    entry = as_dict(query.document.get(query.entry))
    return not any(value and re.search(_SETUP, str(key)) for key, value in entry.items())


def _rest_of_task(query: Query) -> str:
    """Tasks with one prompt may check different things."""
    entry = query.document.get(query.entry) if _is_task(query) else {}
    return str({key: value for key, value in entry.items() if key not in ("id", "name", query.keys[-1])})
