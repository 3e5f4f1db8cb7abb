"""Advice on files that work."""

import re
from collections.abc import Iterator

from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule

_MAX_BODY_LINES = 500
_MIN_DESCRIPTION = 40
_TRIGGER = (
    r"\b(?:(?:use|invoke|call|trigger|spawn|delegate|dispatch|launch|activate|run)(?:e?d)?\b[^.]{0,40}?"
    r"\b(?:for|to|after|before|if|during|between|by|via|at|once)|when(?:ever)?|proactively|triggers)\b"
)
_DESTRUCTIVE = (
    "deploy", "commit", "push", "delete", "migrate", "release", "drop", "truncate", "reset", "publish"
)  # fmt: skip
# Where a verb stands: at the start of a clause. In "Formats release notes" it is a noun.
_AS_VERB = r"(?:^|[.,;:]\s+|\b(?:and|or|then|to|that|does a)\s+)(?:\w+ly\s+)?"
_DESTROYS = rf"{_AS_VERB}((?:{'|'.join(_DESTRUCTIVE)})(?:e?s)?)\b(?!-)"


@rule("skill-body-long", "info", on="skill", aliases="S10")
def skill_body_long(skill: Component, config: Config) -> Iterator[Problem]:
    """A skill's body has more than 500 lines.

    It loads, and all of it enters the context on each use. Files beside it are read only when needed.

    Bad: .claude/skills/triage/SKILL.md (last line 501 times)
        ---
        description: Groups log errors. Use when a job fails.
        ---
        One more error code and its meaning.
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        The error codes are in codes.md.
    """
    text = skill.document.text
    lines = (
        text.count("\n", skill.document.body_start) - text.endswith("\n") + (not skill.document.frontmatter)
    )
    if lines > _MAX_BODY_LINES:
        yield Problem(
            (), f"All {lines:,} lines enter the context on each use. Move reference text to other files."
        )


@rule("agent-description-vague", "info", on="agent", keys="description", aliases="O4")
def agent_description_vague(agent: Component, config: Config) -> Iterator[Problem]:
    """An agent's description is under 40 characters, or does not say when to use it.

    Claude decides on delegation from this text alone.

    Bad: .claude/agents/auditor.md
        ---
        name: auditor
        description: An auditor.
        ---
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change for risks. Use after each commit.
        ---
    """
    text = agent.declared_description
    if text and not text.isascii() and len(re.findall(r"[^\W\d_a-zA-Z]", text)) > 2:
        return  # Both tests hold only for English.
    if text and len(text) < _MIN_DESCRIPTION:
        yield Problem(
            ("description",),
            f"{len(text)} characters give Claude little to go by. Say when to use the agent.",
        )
    elif text and not re.search(_TRIGGER, text.lower()):
        yield Problem(("description",), 'Claude delegates by this text. Say when to, as in "Use when …".')


@rule("skill-side-effects", "info", on="skill", keys="description", aliases="O6")
def skill_side_effects(skill: Component, config: Config) -> Iterator[Problem]:
    """A skill that deploys, pushes or deletes can be started by Claude on its own.

    This goes by the verbs in the description, so judge each case.

    Bad: .claude/skills/ship/SKILL.md
        ---
        description: Deploys the site. Use when the user asks for that.
        ---
    Good: .claude/skills/ship/SKILL.md
        ---
        description: Deploys the site. Use when the user asks for that.
        disable-model-invocation: true
        ---
    """
    text = skill.description.lower()
    verb = re.search(_DESTROYS, text) if any(map(text.__contains__, _DESTRUCTIVE)) else None
    if verb and skill.model_invocable:
        message = f"The description says {code(verb[1])}, and Claude may start this skill unasked."
        yield Problem(
            ("description",), f"{message} If it has side effects, set `disable-model-invocation: true`."
        )
