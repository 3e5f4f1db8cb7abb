"""The `@rule` decorator, and the list of all rules."""

import importlib
import os
from collections.abc import Callable, Iterable, Sequence, Set
from functools import cache
from typing import Any, NamedTuple, TypeVar

from skillhone.base.wording import code, did_you_mean
from skillhone.claude.known.kinds import KINDS
from skillhone.lint.findings import Problem, Severity

Check = Callable[[Any, Any], Iterable[Problem]]
C = TypeVar("C", bound=Check)

# These judge a session, so no rule stands for them. `ignore` turns them off all the same.
TRANSCRIPT_CHECKS = (
    "F1", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10", "G1", "G2", "G3", "G4", "G5",
    "H1", "H2", "H3", "H4", "H5", "W1", "W3", "W4", "W5", "W7", "S15", "O2", "O3", "O5",
)  # fmt: skip

# These folders and modules of `rules/` are imported only once a file of such a kind, or with such a top-level
# key, is met. A module's own row goes before its folder's. All others are imported at once.
_WAITS_FOR = {
    "calls.in_settings": "skillOverrides agent",
    "hooks": "hooks",
    "hooks.layout": "",
    "instructions": "memory rule style outputStyle",
    "plugins": "plugin marketplace",
    "plugins.repository": "plugin marketplace mcp",
    "servers.entries": "mcp lsp plugin marketplace mcpServers plugins",
    "settings": "settings allowed-tools",
    "shipping.copy_steps": "readme",
    "shipping.install_steps": "readme",
    "shipping.readme": "readme",
    "suites": "suite",
    "suites.files": "",
}
TOPICS = frozenset(" ".join(_WAITS_FOR.values()).split())


class Rule(NamedTuple):
    name: str
    severity: Severity
    on: tuple[str, ...]
    doc: str
    check: Check
    keys: frozenset[str] = frozenset()
    aliases: tuple[str, ...] = ()
    broken: bool = False

    def answers_to(self, selector: str) -> bool:
        return selects(selector, self.name) or selector.upper() in self.aliases


def selects(selector: str, name: str) -> bool:
    """Whether it is this name, or a prefix of it such as `hook-*`."""
    return name.startswith(selector[:-1]) if selector.endswith("*") else selector == name


_RULES: dict[str, Rule] = {}


def rule(
    name: str, severity: Severity, *, on: str, keys: str = "", aliases: str = "", broken: bool = False
) -> Callable[[C], C]:
    """Register `check(file, config)`, which yields Problems. The options are space-separated words.

    on: the kinds of file to check; or "scope", for `check(scope, config)`, whose Problems name a file;
        or "suppressions", for a file's `Suppressions`; or "conflict", for any file with conflict markers.
    keys: run only on files with one of these top-level keys. In a marketplace, an entry's keys count too.
    aliases: other ids, such as "S12". Several rules may share one.
    broken: run only on files that cannot be read or parsed. Other rules never see those.
    """

    assert set(on.split()) <= {*KINDS, "scope", "suppressions", "conflict"}, f"{name} is on an unknown kind"

    def register(check: C) -> C:
        kinds, doc = tuple(on.split()), check.__doc__ or ""
        _RULES[name] = Rule(
            name, severity, kinds, doc, check, frozenset(keys.split()), tuple(aliases.split()), broken
        )
        return check

    return register


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule in every module below `rules/`, by name."""
    return {known.name: known for known in rules_about(TOPICS)}


def rules_about(topics: Set[str]) -> list[Rule]:
    """At least the rules for a file whose kind and top-level keys are these, by name."""
    for module, waits_for in _modules().items():
        if not waits_for or not topics.isdisjoint(waits_for):
            _load(module)
    return [_RULES[name] for name in sorted(_RULES)]


def import_common_rules() -> None:
    """Those that wait for no topic."""
    rules_about(frozenset())


def rule_named(name: str) -> Rule | None:
    """The modules that wait for a topic are imported only as far as it takes."""
    if name not in _RULES:
        import_common_rules()
    for module in _modules():
        if name in _RULES:
            break
        _load(module)
    return _RULES.get(name)


@cache
def _modules() -> dict[str, list[str]]:
    """Each module below `rules/`, with the topics that it waits for."""
    top, found = os.path.join(os.path.dirname(__file__), "rules", ""), {}
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        package = folder.removeprefix(top)
        for name in sorted(names):
            if name.endswith(".py") and not name.startswith("_"):
                module = os.path.join(package, name.removesuffix(".py")).replace(os.sep, ".")
                found[module] = _WAITS_FOR.get(module, _WAITS_FOR.get(package, "")).split()
    return found


@cache
def _load(module: str) -> None:
    importlib.import_module(f"skillhone.lint.rules.{module}")


def rules_matching(selector: str, policies: Sequence[Rule] = ()) -> list[Rule]:
    """The rules that a name, an alias, a prefix such as `hook-*`, or `*` stands for."""
    named = None if selector.endswith("*") else rule_named(selector)
    candidates = [named] if named else all_rules().values()
    return [known for known in (*candidates, *policies) if known.answers_to(selector)]


def why_unknown(
    selector: str, policies: Sequence[Rule] = (), *, or_transcript_check: bool = False
) -> str | None:
    """None when it stands for some rule."""
    is_transcript_check = selector.upper() in TRANSCRIPT_CHECKS
    if rules_matching(selector, policies) or (is_transcript_check and or_transcript_check):
        return None
    if is_transcript_check:
        return f"{code(selector)} is a check of `skillhone transcript`, not a rule."
    hint = did_you_mean(nearest_rule(selector, policies)) or " `skillhone rules` lists them."
    return f"there is no rule {code(selector)}.{hint}"


def nearest_rule(selector: str, policies: Sequence[Rule] = ()) -> str | None:
    groups = sorted({name.partition("-")[0] + "-*" for name in all_rules()})
    return nearest(selector, [*all_rules(), *(policy.name for policy in policies), *groups])


def nearest(word: str, known: Iterable[str]) -> str | None:
    """Looser than `suggest.near_miss`, since the word is already known to be wrong."""
    import difflib

    return next(iter(difflib.get_close_matches(word.lower()[:100], list(known), n=1)), None)
