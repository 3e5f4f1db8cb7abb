"""The open Agent Skills format (agentskills.io), which is stricter than Claude Code. Off unless asked for."""

import os
import unicodedata
from collections.abc import Iterator

from skillhone.base.wording import code, listed
from skillhone.claude.disk.components import Component
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills import quoting
from skillhone.lint.rules.skills.names import MAX_SKILL_NAME

_FIELDS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
_MAX_LENGTHS = {"description": 1024, "compatibility": 500}
_CONSEQUENCE = "Other agents may refuse this skill."


@rule("portable-yaml", "warning", on="skill")
def portable_yaml(skill: Component, config: Config) -> Iterator[Problem]:
    """The frontmatter is not strict YAML.

    Claude Code reads it on a second, lenient attempt. An agent with an ordinary YAML parser drops the skill.

    With: skillhone.toml
        portable = true
    Bad: .claude/skills/survey/SKILL.md
        ---
        name: survey
        description: Maps the code. Use when: the user is new to it.
        ---
        List the modules.
    Good: .claude/skills/survey/SKILL.md
        ---
        name: survey
        description: "Maps the code. Use when: the user is new to it."
        ---
        List the modules.
    """
    if skill.document.rescued and not _said_by(skill, config, "comment-in-value"):
        keys = [entry.key for entry in quoting.invalid_entries(skill.document)]
        way_out = f"Mend {listed(keys)}, usually with quotes." if keys else "Indent with spaces."
        message = f"This frontmatter is not strict YAML. {_CONSEQUENCE} {way_out}"
        yield Problem(tuple(keys[:1]), message, quoting.quote_invalid(skill.document))


@rule("portable-name", "warning", on="skill")
def portable_name(skill: Component, config: Config) -> Iterator[Problem]:
    """A skill's `name` is missing, or breaks the Agent Skills format.

    The format needs up to 64 lowercase letters, digits and single inner hyphens, equal to the name of the
    folder. Claude Code goes by the folder alone, but other agents may refuse the skill.

    With: skillhone.toml
        portable = true
    Bad: .claude/skills/survey/SKILL.md
        ---
        description: Maps the code. Use when the user is new to it.
        ---
        List the modules.
    Good: .claude/skills/survey/SKILL.md
        ---
        name: survey
        description: Maps the code. Use when the user is new to it.
        ---
        List the modules.
    """
    if _said_by(skill, config, "skill-name"):
        return
    # macOS may store a folder's accents apart from their letters.
    name, folder = (
        unicodedata.normalize("NFKC", text)
        for text in (skill.declared_name or "", os.path.basename(skill.folder))
    )
    if not name:
        yield Problem((), f"The Agent Skills format needs a `name`. {_CONSEQUENCE} Add the folder's name.")
    elif len(name) > MAX_SKILL_NAME:
        yield Problem(
            ("name",), f"`name` has {len(name)} characters. {_CONSEQUENCE} Keep to {MAX_SKILL_NAME}."
        )
    elif name != name.lower() or not all(word.isalnum() for word in name.split("-")):
        way_out = "Use lowercase letters and digits, with single hyphens between words."
        yield Problem(("name",), f"{code(name)} is not a portable name. {_CONSEQUENCE} {way_out}")
    # A repository that is one skill is installed under a folder name that we cannot know.
    elif name != folder and skill.folder not in (skill.scope.root, skill.scope.workspace.root):
        yield Problem(
            ("name",), f"`name` is not the folder's, {code(folder)}. {_CONSEQUENCE} Rename one of them."
        )


@rule("portable-field", "warning", on="skill")
def portable_field(skill: Component, config: Config) -> Iterator[Problem]:
    """A field breaks the Agent Skills format's limits.

    `description` is needed and has at most 1,024 characters, `compatibility` at most 500, and `metadata`
    maps names to text. Claude Code accepts more, but other agents may refuse the skill.

    With: skillhone.toml
        portable = true
    Bad: .claude/skills/survey/SKILL.md
        ---
        name: survey
        description: Maps the code. Use when the user is new to it.
        metadata:
          version: 1.10
        ---
        List the modules.
    Good: .claude/skills/survey/SKILL.md
        ---
        name: survey
        description: Maps the code. Use when the user is new to it.
        metadata:
          version: "1.10"
        ---
        List the modules.
    """
    said = _said_by(skill, config, "description-missing") or _said_by(skill, config, "description-too-long")
    if "description" not in skill.fields and not said:
        yield Problem((), f"The Agent Skills format needs a `description`. {_CONSEQUENCE} Add one.")
    for key, most in _MAX_LENGTHS.items():
        if key not in skill.fields or (key == "description" and said):
            continue
        value = skill.fields[key]
        if not isinstance(value, str) or not value.strip():
            yield Problem((key,), f"`{key}` is empty or not text. {_CONSEQUENCE} Write it as a sentence.")
        elif len(value) > most:
            yield Problem((key,), f"`{key}` has {len(value):,} characters. {_CONSEQUENCE} Keep to {most:,}.")
    metadata = skill.fields.get("metadata", {})
    if not isinstance(metadata, dict):
        yield Problem(("metadata",), f"`metadata` is not a mapping. {_CONSEQUENCE} Write `key: value` lines.")
        return
    for key, value in metadata.items():
        if not isinstance(value, str):
            keys = ("metadata", key)
            fix = None
            if isinstance(value, int | float):
                fix = edits.set_value(
                    skill.document, keys, skill.document.source(keys), "Quote it", safe=True
                )
            yield Problem(
                keys, f"{code(key)} in `metadata` is not text. {_CONSEQUENCE} Make it a string.", fix
            )


@rule("portable-extension", "info", on="skill")
def portable_extension(skill: Component, config: Config) -> Iterator[Problem]:
    """A skill has fields outside the Agent Skills format.

    Other agents may ignore them, so a skill that only the user should start could be started by the model.
    The format's reference validator rejects them.

    With: skillhone.toml
        portable = true
    Bad: .claude/skills/survey/SKILL.md
        ---
        name: survey
        description: Maps the code. Use when the user is new to it.
        context: fork
        ---
        List the modules.
    Good: .claude/skills/survey/SKILL.md
        ---
        name: survey
        description: Maps the code. Use when the user is new to it.
        ---
        List the modules.
    """
    if extra := [key for key in skill.fields if key not in _FIELDS]:
        yield Problem(
            skill.document.key_span((extra[0],)),
            f"The Agent Skills format has no {listed(extra, 'or')}. Other agents may ignore that or refuse "
            "the skill, so do not rely on it there.",
        )


def _said_by(skill: Component, config: Config, name: str) -> bool:
    """Whether another rule gives an error or a warning for the same cause."""
    other = config.rule(name)
    if not config.may_run(other):
        return False
    problems = other.check(skill, config)
    severities = (
        config.severity_of(other, skill.path, problem.severity or other.severity) for problem in problems
    )
    return any(severity in ("error", "warning") for severity in severities)
