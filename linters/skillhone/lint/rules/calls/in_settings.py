"""Settings that name a skill or an agent which is not there."""

from collections.abc import Iterator

from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import File
from skillhone.claude.disk.dotfiles import is_for_home
from skillhone.claude.known.builtins import BUILTIN_AGENTS, BUILTIN_COMMANDS, BUILTIN_SKILLS
from skillhone.claude.setup.references import plugin_named
from skillhone.claude.setup.session import Setup
from skillhone.lint import edits
from skillhone.lint.causes import by_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Severity
from skillhone.lint.registry import rule
from skillhone.lint.suggest import near_miss
from skillhone.syntax.schema import as_dict


def _is_shared(file: File) -> bool:
    """Only then is a name that leads nowhere unlikely to be one of the user's own."""
    return (
        file.scope.kind == "project" and file.path.endswith("settings.json") and not is_for_home(file.scope)
    )


@rule("override-not-found", "warning", on="settings", keys="skillOverrides")
@by_cause
def override_not_found(file: File, config: Config) -> Iterator[tuple[str, Problem]]:
    """A key of `skillOverrides` reaches no skill.

    The skill that was meant stays as it is. Overrides do not reach a plugin's skills. In personal and local
    settings, a name that resembles no skill here may be one of the user's own, and is left alone.

    With: .claude/skills/deploy-app/SKILL.md
        ---
        description: Ships the app. Use when a release is due.
        ---
    Bad: .claude/settings.json
        {"skillOverrides": {"deploy_app": "off"}}
    Good: .claude/settings.json
        {"skillOverrides": {"deploy-app": "off"}}
    """
    overrides, setup = as_dict(file.fields["skillOverrides"]), Setup.around(file)
    known = {name for is_agent, name in setup.loading.namesakes if not is_agent}
    enabled = {key.partition("@")[0] for key in setup.settings.members("enabledPlugins")}
    for name in overrides:
        if name in known or name in BUILTIN_SKILLS or name in BUILTIN_COMMANDS or not name[:1].isalnum():
            continue
        keys, (prefix, colon, _) = ("skillOverrides", name), name.partition(":")
        at = file.document.key_span(keys)
        if colon and (prefix in enabled or plugin_named(file.scope, prefix)):
            message = f"`skillOverrides` does not reach a plugin's skills, so {code(name)} stays as it is."
            yield "plugin", Problem(at, f"{message} Deny it with a `Skill(…)` rule.", severity="error")
            continue
        aliased = setup.find(name)
        meant = aliased.name if aliased else near_miss(name, sorted(known))
        message = f"No skill's folder here is called {code(name)}, so this has no effect."
        if meant:
            fix = edits.rename_key(file.document, keys, meant)
            yield name, Problem(at, message + did_you_mean(meant), fix)
        elif _is_shared(file):
            yield "gone", Problem(at, f"{message} Remove it.")


@rule("main-agent-not-found", "error", on="settings", keys="agent")
def main_agent_not_found(file: File, config: Config) -> Iterator[Problem]:
    """The `agent` setting names no agent.

    The session starts without it, with the usual prompt and every tool. In a project's shared file, a name
    that resembles no agent here is a warning, since each user would need an agent of their own by that name.

    With: .claude/agents/lead.md
        ---
        name: team-lead
        description: Splits the work. Use at the start of each task.
        ---
    Bad: .claude/settings.json
        {"agent": "lead"}
    Good: .claude/settings.json
        {"agent": "team-lead"}
    """
    name, setup = file.fields["agent"], Setup.around(file)
    if not name or not isinstance(name, str) or ":" in name or name in BUILTIN_AGENTS:
        return
    if setup.find(name, agent=True):
        return
    by_file = {agent.stem: agent.name for agent in setup.components if agent.kind == "agent"}
    meant = by_file.get(name) or near_miss(name, [*by_file.values(), *BUILTIN_AGENTS])
    if meant or _is_shared(file):
        message = f"No agent is named {code(name)}, so the session starts without it."
        fix = edits.set_value(file.document, ("agent",), meant) if meant else None
        severity: Severity | None = None if meant else "warning"
        yield Problem(("agent",), message + (did_you_mean(meant) or " Add it to `agents/`."), fix, severity)
