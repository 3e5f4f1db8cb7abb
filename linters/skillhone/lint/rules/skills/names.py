"""The names of skills, commands and agents."""

import re
from collections.abc import Iterator

from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.known.builtins import BUILTIN_AGENTS
from skillhone.claude.setup.losses import UNSAFE_NAME, has_unsafe_name, own_loss
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.quoting import swallowed_comment
from skillhone.lint.suggest import same_word
from skillhone.syntax.document import KeyPath

_SLUG = re.compile(r"[a-z][a-z0-9-]*")
_IN_WORDS = "lower-case letters, digits and hyphens"
MAX_SKILL_NAME = 64


def at_name(component: Component) -> KeyPath:
    return ("name",) if "name" in component.fields else ()


@rule("agent-name", "warning", on="agent", keys="name", aliases="S2")
def agent_name(agent: Component, config: Config) -> Iterator[Problem]:
    """An agent's name is not lower-case letters, digits and hyphens.

    That is the documented format. A name that loads all the same is an info: a call that misses it has its
    own finding. A project's agent does not load if its name holds `:`, starts with `-`, or is a number; that
    is an error.

    Bad: .claude/agents/auditor.md
        ---
        name: qa:auditor
        description: Audits a change. Use after each commit.
        ---
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        ---
    """
    name, document = agent.fields["name"], agent.document
    if name is None or name in BUILTIN_AGENTS or swallowed_comment(agent, "name"):
        return
    if not isinstance(name, str) and not agent.in_plugin:
        text = document.source(("name",))
        fix = None
        if not isinstance(name, list | dict):
            fix = edits.set_value(document, ("name",), text, "Quote it", safe=True)
        yield Problem(
            ("name",), "`name` must be a string. Claude Code does not load this agent.", fix, "error"
        )
    elif isinstance(name, str) and name and not _SLUG.fullmatch(name):
        if (":" in name or name.startswith("-")) and not agent.in_plugin:
            message = "Claude Code does not load an agent whose name holds `:` or starts with `-`."
            yield Problem(("name",), f"{message} Use {_IN_WORDS}.", severity="error")
        elif agent.in_plugin and name.startswith(agent.scope.prefix):
            message = f"Claude Code adds the prefix itself, so this is {code(agent.qualified_name)}."
            yield Problem(("name",), f"{message} Remove it here.", severity="info")
        else:
            message = (
                f"{code(name)} loads, but must be typed exactly so. The documented format is {_IN_WORDS}."
            )
            yield Problem(("name",), message, severity="info")


@rule("agent-name-differs", "info", on="agent", keys="name", aliases="S3")
def agent_name_differs(agent: Component, config: Config) -> Iterator[Problem]:
    """An agent's name differs from its file's.

    It works under `name`, and is harder to find.

    Bad: .claude/agents/checker.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        ---
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        ---
    """
    name = agent.declared_name
    if name and name != agent.stem.rpartition(":")[2]:
        yield Problem(("name",), f"The agent is called {code(name)}, not after its file.")


@rule("skill-name", "info", on="skill", aliases="S7")
def skill_name(skill: Component, config: Config) -> Iterator[Problem]:
    """A skill's name or folder is not up to 64 lower-case letters, digits and hyphens.

    That is the documented format, and other agents enforce it, but such a name works in Claude Code. A folder
    with a space cannot be typed as a slash command; that is an error.

    Bad: .claude/skills/Log Triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    Good: .claude/skills/log-triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    """
    if skill.misplaced or swallowed_comment(skill, "name"):
        return
    # A repository that is one skill is installed under a folder name that we cannot know.
    folder = None if skill.folder in (skill.scope.root, skill.scope.workspace.root) else skill.stem
    if has_unsafe_name(skill) and own_loss(skill):
        yield Problem(
            at_name(skill), f"Claude Code skips this skill: {UNSAFE_NAME}. Rename it.", None, "error"
        )
        return
    if folder and " " in skill.name:
        message = f"The folder {code(folder)} has a space, so the skill cannot be typed as a slash command."
        yield Problem(at_name(skill), f"{message} Rename it.", severity="error")
        return
    if skill.declared_name and not _is_skill_name(skill.declared_name):
        name, fix = skill.declared_name, None
        # Any other folder's name may be shared, as where each skill lies in a folder called `skill`.
        if folder and _is_skill_name(folder) and same_word(re.sub(r"\W", "", name), folder):
            fix = edits.set_value(skill.document, ("name",), folder, f"Name it `{folder}`, as its folder")
        yield _off_format(skill, "name", name, usable=not re.search(r" |^\d+$", name))._replace(fix=fix)
    elif folder and not _is_skill_name(folder):
        yield _off_format(skill, "folder name", folder, usable=True)


def _is_skill_name(name: str) -> bool:
    return bool(_SLUG.fullmatch(name)) and len(name) <= MAX_SKILL_NAME


def _off_format(skill: Component, what: str, name: str, *, usable: bool) -> Problem:
    # The open Agent Skills format allows a leading digit.
    if usable and name[0].isdigit() and _is_skill_name("a" + name[1:]):
        message = f"The {what} {code(name)} works, though names are documented to start with a letter."
        return Problem(at_name(skill), message)
    effect = "It loads here, but other agents refuse it." if usable else "The slash menu shows the folder's."
    message = f"The {what} {code(name)} is not up to {MAX_SKILL_NAME} {_IN_WORDS}. {effect}"
    return Problem(at_name(skill), message)


@rule("skill-name-differs", "info", on="skill", keys="name", aliases="S8")
def skill_name_differs(skill: Component, config: Config) -> Iterator[Problem]:
    """A skill's name differs from its folder's.

    Both work in Claude Code. The model is shown both, and other agents want them equal.

    Bad: .claude/skills/triage/SKILL.md
        ---
        name: log-triage
        description: Groups log errors. Use when a job fails.
        ---
    Good: .claude/skills/triage/SKILL.md
        ---
        name: triage
        description: Groups log errors. Use when a job fails.
        ---
    """
    if skill.declared_name and skill.declared_name != skill.stem and not skill.misplaced:
        yield Problem(
            ("name",), f"The name differs from the folder's, {code(skill.stem)}. The model is shown both."
        )


@rule("command-name-ignored", "error", on="command", keys="name")
def command_name_ignored(command: Component, config: Config) -> Iterator[Problem]:
    """A project's command has a `name` that differs from its file's.

    Only the file's name counts, so typing the other one does not run it. A mere title is an info, and so is
    a name that the file's only puts a prefix before.

    Bad: .claude/commands/explain-issue.md
        ---
        name: explain
        ---
        Explain issue $ARGUMENTS.
    Good: .claude/commands/explain.md
        Explain issue $ARGUMENTS.
    """
    name = command.declared_name
    if (
        command.scope.kind == "project"
        and name
        and name.lstrip("/") != command.name
        and not command.misplaced
    ):
        # `review` in git/review.md or git-review.md is the file's own name, as far as it goes.
        looks_typed = re.fullmatch(r"/?[a-z][a-z0-9_:-]*", name) and not command.name.endswith(
            (":" + name, "-" + name)
        )
        message = (
            f"A project's command ignores `name`: this one is {code('/' + command.name)}. Rename the file."
        )
        yield Problem(("name",), message, severity=None if looks_typed else "info")
