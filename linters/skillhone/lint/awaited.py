"""The skills that the graders of an eval case wait for."""

import re

from skillhone.claude.disk.components import Component
from skillhone.claude.disk.suites import Case, Grader, Value

# What patterns put around a skill's name: the JSON key, an optional prefix, wildcards, anchors and quotes.
_AROUND_NAME = (
    r"""\\?"?skill\\?"(?:\\s[*+]| )*+:|\([^()]*+\)\?|(?:\[[^][]*+\]|\\[swS]|\.)[*+]\??|\\b|[\^$"]"""
)


def callable_skills(case: Case) -> list[Component]:
    return [component for component in case.plugin.components if component.kind != "agent"]


def awaited_names(grader: Grader) -> tuple[Value | None, list[str]]:
    """A Skill grader's pattern, and the names that it spells out.

    The pattern is read, not run: a user's regular expression can take forever. An intricate one gives none.
    """
    pattern = grader.text("input_match")
    if grader.type != "tool_used" or grader.fields.get("tool") != "Skill" or not pattern:
        return None, []
    core = re.sub(_AROUND_NAME, " ", pattern.data).replace("\\-", "-").replace("\\:", ":").strip()
    choices = core.removeprefix("(?:").strip("()") if core.endswith(")") else core
    names = [name.strip() for name in choices.split("|")]
    return pattern, names if all(re.fullmatch(r"[\w:-]++", name) for name in names) else []


def matching_skills(case: Case, names: list[str]) -> list[Component]:
    skills = callable_skills(case)
    # An alias takes reading every skill.
    return [skill for skill in skills if any(name in skill.qualified_name for name in names)] or [
        skill
        for skill in skills
        if skill.alias and any(name in case.plugin.prefix + skill.alias for name in names)
    ]


def expected_skills(case: Case) -> list[Component]:
    """Those that must be called for the case to pass. A grader that several would satisfy gives none."""
    expected = []
    for grader in case.graders:
        found = matching_skills(case, names := awaited_names(grader)[1])
        if len(names) == 1:
            found = [skill for skill in found if names[0] in (skill.name, skill.qualified_name)] or found
        if grader.needs_call and len(found) == 1:
            expected += found
    return expected
