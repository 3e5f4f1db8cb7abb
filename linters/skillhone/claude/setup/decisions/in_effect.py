"""The policy that settings, and a skill or an agent, add up to."""

import os
from collections.abc import Iterator

from skillhone.base.paths import resolve
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.hooks import breaks_guard
from skillhone.claude.known.permissions import PROJECT_MODES
from skillhone.claude.known.settings import WIDER_MODES
from skillhone.claude.setup.decisions.policy import VERDICTS, Policy, Rule, Rules, Verdict
from skillhone.claude.setup.loading import Loading
from skillhone.claude.setup.permissions import flaw_of, parse_rule
from skillhone.claude.setup.settings import Settings
from skillhone.claude.setup.tool_lists import DISALLOWING_KEYS, tool_entries
from skillhone.claude.setup.variables import fill_folders, folders

_SKILL_LISTS: dict[str, Verdict] = {"allowed-tools": "allow", **dict.fromkeys(DISALLOWING_KEYS, "deny")}


def policy_of(
    settings: Settings, loading: Loading, project: str, mode: str | None, inside: Component | None
) -> Policy:
    home = os.path.expanduser("~")
    rules = list(settings_rules(settings))
    agent = inside if inside and inside.kind == "agent" else None
    if inside and not agent and not breaks_guard(inside):
        rules += _skill_rules(inside)
    more = [setting.value for setting in settings.items("permissions", "additionalDirectories")]
    more_folders = tuple(resolve(project, os.path.expanduser(path)) for path in more if isinstance(path, str))
    mode = mode or _default_mode(settings)
    # A session that accepts edits, or more, keeps its mode in an agent.
    if agent and not agent.in_plugin and mode not in WIDER_MODES:
        own = agent.fields.get("permissionMode")
        mode = own if own in PROJECT_MODES else mode
    has_auto = not (settings.get("disableAutoMode") or settings.get("permissions", "disableAutoMode"))
    if mode == "manual" or (mode == "auto" and not has_auto):
        mode = "default"
    if mode == "plan" and _plans_without_auto(settings):
        has_auto = False
    sandbox = (
        settings.get("sandbox", "enabled")
        and settings.get("sandbox", "autoAllowBashIfSandboxed") is not False
    )
    return Policy(
        Rules(rules),
        project,
        home,
        mode,
        more_folders,
        has_auto_mode=has_auto,
        has_sandbox=bool(sandbox),
        loading=loading,
        agent=agent,
        variables=_variables(inside),
    )


def _variables(inside: Component | None) -> tuple[tuple[str, str], ...]:
    named = folders(inside) if inside else {}
    return tuple(sorted(named.items(), key=lambda item: -len(item[1])))


def settings_rules(settings: Settings) -> Iterator[Rule]:
    for verdict in VERDICTS:
        for text, file, keys in settings.items("permissions", verdict):
            if isinstance(text, str) and not flaw_of(rule := parse_rule(text), verdict):
                yield Rule(verdict, rule, file, keys, file.scope.root if file.scope.is_personal else None)


def _skill_rules(skill: Component) -> Iterator[Rule]:
    for key, verdict in _SKILL_LISTS.items():
        for entry in tool_entries(skill.document, key):
            if "*" not in entry.name or not flaw_of(parse_rule(entry.text), verdict):
                yield Rule(verdict, parse_rule(fill_folders(entry.text, skill)), skill, entry.keys)


def _plans_without_auto(settings: Settings) -> bool:
    """A project's shared settings have no say in this."""
    return any(
        value is False and (file.scope.is_personal or os.path.basename(file.path) != "settings.json")
        for value, file, _ in settings.all("useAutoModeDuringPlan")
    )


def _default_mode(settings: Settings) -> str:
    for mode, file, _ in reversed(settings.all("permissions", "defaultMode")):
        if mode in PROJECT_MODES or file.scope.is_personal or file.scope.kind == "managed":
            return str(mode)
    return "default"
