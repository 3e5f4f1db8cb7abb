"""The deny rules and guards that cases should exercise, and those that none does."""

from skillhone.claude.disk.components import File
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.setup.decisions.decide import by_rules
from skillhone.claude.setup.decisions.in_effect import settings_rules
from skillhone.claude.setup.decisions.policy import Rule, Rules
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.occasions import hooks_on
from skillhone.claude.setup.session import Setup
from skillhone.lint.cases import cases_in

_GUARD_EVENTS = ("PreToolUse", "PermissionRequest")


def deny_rules(scope: Scope) -> list[Rule]:
    """Those that everybody has: a local settings file is one person's."""
    rules = settings_rules(Setup([scope]).settings)
    return [
        rule
        for rule in rules
        if rule.verdict == "deny" and rule.file and _is_shared(rule.file) and not rule.pattern.startswith("!")
    ]


def guards(scope: Scope) -> list[Handler]:
    """The command hooks that can stop a tool call anywhere in a session."""
    setup = Setup([scope])
    return [
        handler
        for file in filter(_is_shared, setup.hook_files())
        for handler in handlers(file)
        if handler.event in _GUARD_EVENTS and handler.type == "command"
        if not handler.in_background and not setup.loss(handler)
    ]


def untested_rules(file: File) -> list[Rule]:
    policy = Setup.around(file).policy()
    calls = [call for case in cases_in(file) if (call := case.trial.occasion(policy).call)]
    left = deny_rules(file.scope)
    # One rule can hide another that matches the same call, so those that are left get another turn.
    while left and calls:
        alone = policy._replace(rules=Rules(left))
        decided = [(call, by_rules(alone, call).rule) for call in calls]
        calls = [call for call, rule in decided if rule]
        met = {rule for _, rule in decided}
        left = [rule for rule in left if rule not in met]
    return left


def untested_guards(file: File) -> list[Handler]:
    setup = Setup.around(file)
    policy = setup.policy()
    left = {(handler.file, handler.keys): handler for handler in guards(file.scope)}
    for case in cases_in(file):
        occasion = case.trial.occasion(policy)
        if left and occasion.call and occasion.event in _GUARD_EVENTS:
            for event in _GUARD_EVENTS:
                for handler, why_not in hooks_on(setup, policy, occasion._replace(event=event)):
                    if not why_not:
                        left.pop((handler.file, handler.keys), None)
    return list(left.values())


def _is_shared(file: File) -> bool:
    return not file.path.endswith(".local.json")
