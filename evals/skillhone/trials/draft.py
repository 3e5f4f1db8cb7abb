"""Drafts cases from the deny rules and the guards that are there. No hook is run."""

import json
import re
from collections.abc import Iterator

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.setup.session import Setup
from skillhone.lint.cases import Trial
from skillhone.lint.coverage import deny_rules, guards
from skillhone.trials import examples

_HEADER = "# Run with `skillhone test`. Add the other spellings to stop, and the calls that must work."


def draft(scope: Scope) -> tuple[str, int]:
    """The text of a file of cases, and their number."""
    policy = Setup.around(scope).policy()
    cases: dict[tuple[str, ...], list[str]] = {}
    for comment, trial, expected in _ideas(scope):
        try:
            trial.occasion(policy)
        except SkillhoneError:
            continue  # The rule or the matcher is one that `check` reports.
        lines = [f"  # {for_terminal(comment)}", f"  - call: {_scalar(trial.call or '')}"]
        if trial.input:
            lines.append(f"    input: {json.dumps(trial.input)}")
        cases.setdefault(tuple(lines[1:]), [*lines, f"    expect: {expected}"])
    body = [line for lines in cases.values() for line in lines]
    return "\n".join([_HEADER, "cases:" if cases else "cases: []", *body, ""]), len(cases)


def _ideas(scope: Scope) -> Iterator[tuple[str, Trial, str]]:
    for rule in deny_rules(scope):
        yield f"The deny rule {rule.permission}", examples.for_rule(rule.permission), "deny"
    for handler in guards(scope):
        trial = examples.for_hook(handler)
        if handler.event == "PreToolUse" and handler.text("if"):
            yield f"The hook for {handler.text('if')}", trial, "deny"
        else:
            todo = f"A {handler.event} hook sees this call. Add one that it must stop, with `expect: deny`."
            yield todo, trial, "[allow, ask]"


def _scalar(text: str) -> str:
    """Bare where YAML allows that."""
    return text if re.fullmatch(r"(?:[\w ()./*=~-]|:(?! ))+", text) else json.dumps(text)
