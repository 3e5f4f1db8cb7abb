"""A hook's `if`. It is written like a permission rule, and errs towards running the hook."""

import os
import re

from skillhone.claude.known.permissions import MAIN_FIELDS, PATH_TOOLS
from skillhone.claude.known.tools import TOOL_ALIASES
from skillhone.claude.setup.decisions import paths
from skillhone.claude.setup.decisions.command_line import CommandLine
from skillhone.claude.setup.decisions.policy import Call, Policy, Rule
from skillhone.claude.setup.decisions.unchecked import unreadable
from skillhone.claude.setup.permissions import command_match, parse_rule


def holds(policy: Policy, condition: str, call: Call) -> bool:
    permission = parse_rule(condition)
    if TOOL_ALIASES.get(permission.tool, permission.tool) != call.tool:
        return False
    if permission.is_whole_tool:
        return True
    rule, subject = Rule("allow", permission), call.text(MAIN_FIELDS.get(call.tool, ""))
    if call.tool in PATH_TOOLS:
        path = paths.locate(policy, subject)
        if not policy.in_working_folder(path):  # There, a bare name still matches.
            policy = policy._replace(project=os.path.dirname(path))
        return paths.matches(policy, rule, path)
    return call.tool == "Bash" and _on_command(rule.pattern, CommandLine(subject))


def _on_command(pattern: str, line: CommandLine) -> bool:
    spellings = (text for part in line.parts for text in part.deny_spellings(by_any_path=False))
    if any(command_match(pattern, text) for text in spellings):
        return True
    if any(part.command.opener == "for" for part in line.parts):
        return True
    if not unreadable(line):
        return False
    # A pattern that only names a program is ruled out if every program in the call is known.
    knows_programs = not line.fault and all(
        part.command.opener in ("", "(") and not re.search("[$`]", part.command.program)
        for part in line.parts
    )
    return not (knows_programs and re.fullmatch(r"[^\s*]+[ :]\*", pattern))
