"""A !`command` in the body of a skill. Nobody is asked: unless it is allowed, the skill is aborted."""

import re

from skillhone.claude.disk.components import Component
from skillhone.claude.setup.body import argument_names
from skillhone.claude.setup.decisions.decide import decide
from skillhone.claude.setup.decisions.policy import Call, Decision, Rules
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.variables import fill_folders, variables


def decide_inline(skill: Component, commands: list[str]) -> list[Decision]:
    policy = Setup.around(skill).policy(inside=skill)
    # The skill's own `disallowed-tools` do not count yet.
    rules = Rules(rule for rule in policy.rules.all if rule.file is not skill or rule.verdict == "allow")
    policy = policy._replace(rules=rules, in_terminal=True)
    if skill.in_plugin or skill.scope.is_personal:
        policy = policy._replace(project=f"{skill.scope.root}-project")  # It lies outside any project.
    decided = {
        text: decide(policy, Call("Bash", {"command": _filled(text, skill)})) for text in set(commands)
    }
    return [decided[text] for text in commands]


def _filled(text: str, skill: Component) -> str:
    """A plain word stands in for each argument, and for each variable whose value only a session knows."""
    if "$" not in text:
        return text
    names = [r"ARGUMENTS(?:\[\d+\])?", r"\d", *map(re.escape, argument_names(skill))]
    placeholders = [rf"(?:{'|'.join(names)})(?!\w)", *(rf"\{{{name}\}}" for name in variables(skill))]
    return re.sub(rf"\$(?:{'|'.join(placeholders)}|\{{user_config\.\w+\}})", "1", fill_folders(text, skill))
