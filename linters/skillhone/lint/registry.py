"""The `@rule` decorator, and the list of all rules."""

import importlib
import os
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple, TypeVar

from skillhone.lint.findings import Problem, Severity

Check = Callable[[Any, Any], Iterable[Problem]]
C = TypeVar("C", bound=Check)


class Rule(NamedTuple):
    name: str
    severity: Severity
    on: tuple[str, ...]
    keys: frozenset[str]
    aliases: tuple[str, ...]
    broken: bool
    check: Check

    @property
    def doc(self) -> str:
        return self.check.__doc__ or ""


_RULES: dict[str, Rule] = {}


def rule(
    name: str, severity: Severity, *, on: str, keys: str = "", aliases: str = "", broken: bool = False
) -> Callable[[C], C]:
    """Register `check(file, config)`, which yields Problems. The options are space-separated words.

    on: the kinds of file to check; or "scope", for `check(scope, config)`, whose Problems name a file.
    keys: run only on files with one of these top-level keys.
    aliases: other ids, such as "S12". Several rules may share one.
    broken: run only on files that cannot be read or parsed. Other rules never see those.
    """

    def register(check: C) -> C:
        _RULES[name] = Rule(
            name, severity, tuple(on.split()), frozenset(keys.split()), tuple(aliases.split()), broken, check
        )
        return check

    return register


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule in every module of `rules/`, by name."""
    for module in sorted(os.listdir(os.path.join(os.path.dirname(__file__), "rules"))):
        if module.endswith(".py") and not module.startswith("_"):
            importlib.import_module(f"skillhone.lint.rules.{module.removesuffix('.py')}")
    return dict(sorted(_RULES.items()))


def rules_matching(selector: str) -> list[Rule]:
    """The rules that a name, an alias, a prefix such as `hook-*`, or `*` stands for."""
    if selector.endswith("*"):
        return [each for each in all_rules().values() if each.name.startswith(selector[:-1])]
    return [
        each for each in all_rules().values() if selector == each.name or selector.upper() in each.aliases
    ]
