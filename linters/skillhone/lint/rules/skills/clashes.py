"""Names that are taken twice, or that are built in."""

import os
import re
from collections.abc import Iterator

from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known.builtins import (
    BUILTIN_AGENTS,
    BUILTIN_COMMANDS,
    BUILTIN_SKILLS,
    IRREPLACEABLE_SKILLS,
)
from skillhone.claude.setup.calls import for_model
from skillhone.claude.setup.losses import own_loss
from skillhone.claude.setup.session import Setup
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Related, Severity
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.names import at_name

_BUILTIN_NAMES = BUILTIN_SKILLS | BUILTIN_COMMANDS
_FULL_TEXT = 1000  # Characters. Of two shorter texts, neither sums up the other.
_WORD = r"\w{4,}"
_LINES_IN_A_COPY = 10  # Shorter texts may be alike because they say next to nothing.


@rule("agent-duplicate", "error", on="scope", aliases="S6")
def agent_duplicate(scope: Scope, config: Config) -> Iterator[Problem]:
    """Two agents have one name.

    Claude Code loads only one of them.

    With: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        ---
    Bad: .claude/agents/tester.md
        ---
        name: auditor
        description: Runs the tests. Use before each commit.
        ---
    Good: .claude/agents/tester.md
        ---
        name: tester
        description: Runs the tests. Use before each commit.
        ---
    """
    first: dict[str, Component] = {}
    agents = [
        component for component in scope.components if component.kind == "agent" and not own_loss(component)
    ]
    # The file that is named after the agent has the better claim.
    for agent in sorted(agents, key=lambda agent: not agent.stem.endswith(agent.name)):
        if (other := first.setdefault(agent.name, agent)) is not agent and not _same_file(agent, other):
            yield _clash(
                agent, other, f"Another agent is named {code(agent.name)}, and only one of them loads."
            )


@rule("skill-duplicate", "error", on="scope", aliases="S11")
def skill_duplicate(scope: Scope, config: Config) -> Iterator[Problem]:
    """Two skills, commands or workflows have one name.

    In a project a skill beats a command, and both beat a workflow. In a plugin the order is the reverse. A
    folder's name beats another skill's `name`. The user and Claude both get the winner, so a plugin's command
    that calls the skill of its name calls itself. With `disable-model-invocation` on that command, both work.
    It is an info where nothing is lost: the loser is a copy or a short form of the winner or only leads to
    it, the winner reads it by its path, a command stands alone and has the skill's description, or the skill
    loses only its `name`, to a command or to the skill that it is a variant of.

    With: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    Bad: .claude/commands/triage.md
        Label the open issues.
    Good: .claude/commands/label.md
        Label the open issues.
    """
    winners = Setup.of(scope).loading.winners
    aliases: dict[str, Component] = {}
    for skill in scope.components:
        if skill.kind == "agent" or own_loss(skill):
            continue
        other, name = winners[False, skill.qualified_name], skill.name
        if other is skill and skill.alias:
            name = skill.alias
            other = winners.get((False, scope.prefix + name)) or aliases.setdefault(name, skill)
        if other is skill or _same_file(skill, other):
            continue
        if name == skill.name and other.kind == "command" and for_model(other) is skill:
            continue
        message = f"{code('/' + scope.prefix + name)} runs another {other.kind} of that name, never this one."
        if isinstance(scope, Plugin) and not (scope.manifest or scope.entry):
            # It may be copied into a project instead, where the other one wins.
            message = f"Another {other.kind} is named {code(name)} too, and only one of them ever runs."
        problem = _clash(skill, other, message)
        # A variant, such as `tidy-v2`, keeps the name on purpose, and runs under its folder's.
        loses_only_alias = name != skill.name and (other.kind != "skill" or skill.name.startswith(name))
        yield problem._replace(severity="info") if loses_only_alias or _is_needless(skill, other) else problem


def _is_needless(loser: Component, winner: Component) -> bool:
    """Whether Claude gets the loser's text, or what that text leads to, all the same."""
    if winner.kind == "command" and f"{loser.stem}/skill.md" in winner.body.lower():
        return True
    if loser.kind == "command" and winner.name in loser.body and len(loser.body) * 8 < len(winner.body):
        return True
    if loser.kind == "command" and winner.kind == "skill" and _hands_over(loser, winner):
        return True
    if loser.kind != winner.kind and _are_twins(loser, winner):
        return True
    lines = set(loser.body.splitlines())
    return len(lines) > _LINES_IN_A_COPY and len(lines.difference(winner.body.splitlines())) * 5 < len(lines)


def _are_twins(loser: Component, winner: Component) -> bool:
    """One job written down twice, as for Codex, which has no commands. The winner needs no more."""
    if winner.kind == "workflow" or len(winner.body) * 2 < len(loser.body):
        return False
    if winner.kind == "command" and _names_skill(winner, loser):
        return False
    is_for_codex = loser.scope.workspace.files.is_file(os.path.join(loser.folder, "agents", "openai.yaml"))
    is_described_alike = bool(loser.declared_description) and loser.description == winner.description
    return is_for_codex or is_described_alike or _is_summary(loser, winner)


def _is_summary(short: Component, full: Component) -> bool:
    """A short text that has few of the long one's words does another job."""
    if len(full.body) <= max(len(short.body) * 2, _FULL_TEXT):
        return False
    words = set(re.findall(_WORD, short.body.lower()))
    return len(words.intersection(re.findall(_WORD, full.document.text.lower()))) * 3 >= len(words)


def _hands_over(command: Component, skill: Component) -> bool:
    return len(command.body) * 2 < len(skill.body) and _names_skill(command, skill)


def _names_skill(command: Component, skill: Component) -> bool:
    """As a skill, not as the `/name` that runs the command itself."""
    name = re.escape(skill.name)
    as_a_skill = rf"`[\w-]++:{name}`|(?<![/\w-]){name}[`*]* [Ss]kill\b|[Ss]kill:? `{name}`|/{name}/SKILL\.md"
    return bool(re.search(as_a_skill, command.body))


def _same_file(one: Component, other: Component) -> bool:
    files = one.scope.workspace.files
    return files.real_path(one.path) == files.real_path(other.path)


def _clash(loser: Component, other: Component, message: str) -> Problem:
    related = (Related(other, at_name(other), f"the other {other.kind}"),)
    # Loose files clash only for someone who installs both.
    severity: Severity | None = "warning" if loser.scope.kind == "loose" else None
    return Problem(at_name(loser), f"{message} Rename one.", None, severity, related, loser)


@rule("shadows-builtin", "info", on="skill command agent")
def shadows_builtin(component: Component, config: Config) -> Iterator[Problem]:
    """A skill, command or agent has the name of a built-in one.

    In a project, one hides the other, and a plugin's must be called with its prefix. A few built-in skills
    cannot be replaced, so the project's own is skipped; that is an error.

    Bad: .claude/skills/simplify/SKILL.md
        ---
        description: Shortens a text. Use when a draft is too long.
        ---
    Good: .claude/skills/shorten/SKILL.md
        ---
        description: Shortens a text. Use when a draft is too long.
        ---
    """
    name = component.name
    builtins = BUILTIN_AGENTS if component.kind == "agent" else _BUILTIN_NAMES
    if name not in builtins or component.misplaced:
        return
    if component.qualified_name in IRREPLACEABLE_SKILLS and component.scope.kind == "project":
        message = f"The built-in {code(name)} cannot be replaced, so Claude Code skips this one. Rename it."
        yield Problem(at_name(component), message, severity="error")
        return
    if component.in_plugin:
        message = (
            f"Plain {code(name)} means the built-in; this one must be called "
            f"{code(component.qualified_name)}."
        )
    else:
        message = (
            f"{code(name)} is also built into Claude Code, and one hides the other. Rename it, "
            "unless you mean that."
        )
    yield Problem(at_name(component), message)
