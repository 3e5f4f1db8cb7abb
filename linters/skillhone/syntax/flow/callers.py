"""Branches that a hook never takes, since they are for a run by hand or for another agent."""

import re

from skillhone.base.other_agents import OTHER_AGENTS

OTHER_AGENT = f"(?i:{'|'.join(OTHER_AGENTS)})(?:-cli)?"
_FOR_OTHER_AGENT = rf"""[\w.]++ ===? ["']{OTHER_AGENT}["']"""
_FLAG = r"""["'](--?[a-z][\w-]*+)["']"""
_ASKS_FOR_FLAG = rf"\S++ ===? {_FLAG}|{_FLAG} in \S++|\S+\.includes\({_FLAG}\)"
_HAS_ARGUMENTS = r"len\(sys\.argv\) (?:> 1|>= 2)|process\.argv\.length (?:> 2|>= 3)"


def is_for_another_caller(
    condition: str, script: str, flags: frozenset[str] | None, *, is_setting: bool
) -> bool:
    """For a condition in Python or JavaScript that does not depend on the input.

    `flags` are those on the hook's command line, with "" for any other argument. None if they are not known.
    """
    if len(condition) > 200 or " or " in condition or "||" in condition:
        return False
    for part in re.split(" and | && ", condition):
        if re.fullmatch(_FOR_OTHER_AGENT, part):
            return True
        if flags is None or not (is_setting or ".argv" in part):
            continue
        if not flags and re.fullmatch(_HAS_ARGUMENTS, part):
            return True
        if (asked := re.fullmatch(_ASKS_FOR_FLAG, part)) and flags.isdisjoint(asked.groups()):
            return True
        if not flags and (option := re.fullmatch(r"\w++\.(\w++)", part)):
            switch = rf"""--{option[1].replace("_", "[-_]")}["'][^()]{{0,200}}store_true"""
            if re.search(switch, script):
                return True
    return False
