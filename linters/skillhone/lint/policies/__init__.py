"""House rules: each `[[policy]]` of the config becomes a rule like any other. They run no code."""

import json
import textwrap
from collections.abc import Iterator
from functools import partial
from typing import Any

from skillhone.base.wording import code, listed
from skillhone.claude.disk.components import File
from skillhone.claude.known.kinds import KINDS
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.policies.checks import CHECKS, forbid_text
from skillhone.lint.policies.patterns import TooSlow, why_unusable
from skillhone.lint.registry import Rule, rules_matching


class Policy(dict[str, Any]):
    """A policy's table, as the `check` of a rule. It compares by value, so the editor sees a change."""

    def __call__(self, file: File, config: Config) -> Iterator[Problem]:
        if "paths" in self and not config.matches(tuple(self["paths"]), file.path):
            return
        advice = " ".join(self["message"].split())
        checks = CHECKS | {"forbid-text": partial(forbid_text, allowed=self.get("allow-text", []))}
        for key in [key for key in checks if key in self]:
            try:
                for place, message in checks[key](file, self[key]):
                    yield Problem(place, f"{message} {advice}")
            except TooSlow as error:
                yield Problem((), f"The pattern {code(error.args[0])} is too slow on this file. Simplify it.")


def as_rule(table: dict[str, Any]) -> Rule:
    kinds = tuple(table.get("kinds", ["skill"]))
    return Rule(table["name"], table.get("severity", "error"), kinds, _doc(table, kinds), Policy(table))


def problems_in(tables: list[dict[str, Any]]) -> Iterator[str]:
    """What the config's Shape cannot say of its policies."""
    names = [table["name"] for table in tables]
    for index, table in enumerate(tables):
        policy = f"the policy {code(table['name'])}"
        if rules_matching(table["name"]) or names.index(table["name"]) < index:
            yield f"{policy} has the name of another rule."
        if not any(table.get(key) for key in CHECKS):
            yield f"{policy} checks nothing. Give it {listed(CHECKS, 'or', most=len(CHECKS))}."
        for key in ("kinds", "paths"):
            if table.get(key) == []:
                yield f"{policy} has no `{key}`, so it applies to no file."
        for pattern, is_searched_for in _patterns(table):
            if reason := why_unusable(pattern, is_searched_for):
                yield f"in {policy}, the pattern {code(pattern)} {reason}."


def _patterns(table: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    """Each with whether it is searched for, or else has to match a whole value."""
    for key in ("require-text", "forbid-text", "allow-text"):
        for pattern in table.get(key, ()):
            yield pattern, True
    if "name-pattern" in table:
        yield table["name-pattern"], False
    for limits in table.get("fields", {}).values():
        if "pattern" in limits:
            yield limits["pattern"], False


def _doc(table: dict[str, Any], kinds: tuple[str, ...]) -> str:
    """As a rule's docstring. What the config says is indented, so that Markdown leaves it as text."""
    nouns = " and ".join(f"{KINDS[kind].noun}s" for kind in kinds)
    terms = [
        f"{key}: {json.dumps(table[key], ensure_ascii=False)}"
        for key in ("paths", *CHECKS, "allow-text")
        if key in table
    ]
    said = textwrap.indent("\n".join([" ".join(table["message"].split()), "", *terms]), "    ")
    return f"A house rule for {nouns}.\n\nThis project's config says:\n\n{said}"
