"""Whether a change lets more happen. `diff` and the safety of fixes both ask this."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from skillhone.claude.known import settings as known
from skillhone.claude.setup.effects import PRESENCES, RESTRICTING, RULE_KINDS, Effect
from skillhone.claude.setup.permissions import RuleSet, parse_rule


class Widening(NamedTuple):
    effect: Effect
    lost: bool  # A restriction that is gone, rather than something that is new.


def widenings(before: frozenset[Effect], after: frozenset[Effect]) -> list[Widening]:
    """Each way in which more can happen. A rule that is only respelled, narrowed or moved is none."""
    agents = {effect.path for effect in before if effect.kind == "agent"}
    gained = [
        effect
        for effect in _uncovered(after - before, before)
        if not _restricts(effect)
        and effect.kind not in PRESENCES
        # A new agent can do nothing that the main thread cannot.
        and (effect.kind != "tool" or effect.path in agents)
    ]
    denied = RuleSet(parse_rule(effect.name) for effect in after if effect.kind == "deny")
    gained += [effect for effect in after - before if _lifts_a_denial(effect, denied)]
    # What restricts only a skill or an agent is not missed once that is gone.
    gone = _present(before) - _present(after)
    lost = [
        effect
        for effect in _uncovered(before - after, after)
        if (_restricts(effect) or effect.kind == "guard") and effect.path not in gone
    ]
    folders = [effect for effect in before - after if effect.name == "permissions.additionalDirectories"]
    if folders and _guards_folders(after):
        lost += folders
    return sorted(
        [Widening(effect, False) for effect in gained] + [Widening(effect, True) for effect in lost]
    )


def _guards_folders(effects: frozenset[Effect]) -> bool:
    """Whether relative path rules, which hold only in working folders, keep back what is allowed anywhere."""
    rules = [(effect.kind, effect.name) for effect in effects if effect.kind in RULE_KINDS]
    holds = any(kind in RESTRICTING and re.match(r"(Read|Edit)\([^/~]", name) for kind, name in rules)
    anywhere = r"(Read|Edit|Write|Bash)($|\(\*\))|(Read|Edit)\((//|~)"
    opens = any(kind.startswith("allow") and re.match(anywhere, name) for kind, name in rules)
    return holds and (opens or any(effect.detail == '"bypassPermissions"' for effect in effects))


def _restricts(effect: Effect) -> bool:
    return effect.kind in RESTRICTING and not _is_exception(effect)


def _is_exception(effect: Effect) -> bool:
    """Such as `Read(!.env.example)`, which takes a path out of the rules before it."""
    return effect.kind in ("deny", "ask") and effect.name.startswith(("Read(!", "Edit(!"))


def _present(found: frozenset[Effect]) -> set[str]:
    return {effect.path for effect in found if effect.kind in PRESENCES}


def _uncovered(changed: frozenset[Effect], others: frozenset[Effect]) -> Iterator[Effect]:
    """Leaves out the rules that lie inside one of the others."""
    by_list: dict[tuple[str, str], list[str]] = {}
    for other in others:
        if other.kind in RULE_KINDS:
            by_list.setdefault(_list_of(other), []).append(other.name)
    by_list.setdefault(("ask", ""), []).extend(by_list.get(("deny", ""), ()))
    rules = cache(lambda key: RuleSet(map(parse_rule, by_list.get(key, ())), key[0] in RESTRICTING))
    excepted = {parse_rule(other.name).tool for other in others if _is_exception(other)}
    for effect in changed:
        if effect.kind not in RULE_KINDS or _is_exception(effect):
            yield effect
            continue
        rule = parse_rule(effect.name)
        wider = rules(_list_of(effect)).covering(rule)
        if not wider or (wider.is_whole_tool and _reaches_other_tools(effect)):
            yield effect
        elif _restricts(effect) and rule.tool in excepted:
            yield effect  # An exception may take this very path out of the wider rule.


def _reaches_other_tools(rule: Effect) -> bool:
    """`Read(.env)` stops `cat .env` too, and `Edit(../a/**)` allows reading there. The bare tools do not."""
    tool, _, path = rule.name.partition("(")
    if rule.kind in ("deny", "ask"):
        return tool in ("Read", "Edit") and path not in ("", "*)")
    return tool == "Edit" and path.startswith(("//", "..", "~"))


def _lifts_a_denial(effect: Effect, denied: RuleSet) -> bool:
    """An ask rule for an exact command wins over a deny rule with a wildcard."""
    if effect.kind != "ask" or not effect.name.startswith("Bash(") or "*" in effect.name:
        return False
    wider = denied.covering(parse_rule(effect.name))
    return wider is not None and "*" in (wider.argument or "")


def _list_of(rule: Effect) -> tuple[str, str]:
    """The settings files share their lists. A skill or an agent has its own."""
    return rule.kind, "" if rule.kind in known.RULE_LISTS else rule.path
