"""Permission rules, in settings and in `allowed-tools`."""

import os
import re
from collections.abc import Hashable, Iterator
from typing import Any

from skillhone.base.errors import SkillhoneError
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.dotfiles import is_own_project
from skillhone.claude.known.permissions import NEEDS_OPERAND, PATH_TOOLS
from skillhone.claude.known.settings import RULE_LISTS
from skillhone.claude.setup.permissions import Permission, RuleSet, flaw_of, parse_rule
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.tool_lists import tool_entries
from skillhone.lint import edits, restructure
from skillhone.lint.causes import by_cause, by_wording, wording
from skillhone.lint.config import Config
from skillhone.lint.dead_rules import Dead, why_dead
from skillhone.lint.findings import Problem, Related, Severity
from skillhone.lint.registry import rule
from skillhone.syntax.document import KeyPath
from skillhone.syntax.schema import as_list

_NO_EFFECT = {
    "allow": "The rule allows nothing.",
    "ask": "The rule never asks.",
    "deny": "The rule denies nothing.",
}
_SYSTEM_FOLDERS = (
    "Users", "home", "root", "etc", "tmp", "var", "usr", "opt", "private", "mnt", "proc", "dev",
)  # fmt: skip


def _entries(file: File, place: str) -> list[tuple[KeyPath, Any]]:
    rules = as_list(file.document.get(("permissions", place)))
    return [(("permissions", place, at), text) for at, text in enumerate(rules)]


def _rules(file: File, place: str) -> dict[Permission, KeyPath]:
    """The rules that work."""
    texts = [(keys, text) for keys, text in _entries(file, place) if isinstance(text, str)]
    return {parse_rule(text): keys for keys, text in texts if not why_dead(text, place)}


@rule("permission-dead-rule", "error", on="settings", keys="permissions")
@by_cause
def permission_dead_rule(file: File, config: Config) -> Iterator[tuple[Hashable, Problem]]:
    """A permission rule is invalid, or can match no tool call.

    Claude Code skips it, or keeps it and never applies it, so what it should deny goes through. The other
    rules stay in force. A dead rule beside one that does its job is only info, unless Claude Code warns of it
    at every start, as it does of `Write(path)`. So is an approval that Claude Code may have recorded itself,
    in `settings.local.json`, and an allow rule in personal settings that select `bypassPermissions`.

    Bad: .claude/settings.json
        {"permissions": {"deny": ["bash(rm *)", "Write(.env)", "Read($HOME/.ssh/**)"]}}
    Good: .claude/settings.json
        {"permissions": {"deny": ["Bash(rm *)", "Edit(.env)", "Read(~/.ssh/**)"]}}
    """
    # The first of a habit stands for the others, and a dead deny rule costs most.
    for place in ("deny", "ask", "allow"):
        others = None
        for keys, text in _entries(file, place):
            if not isinstance(text, str):
                message = f'A rule must be a string, such as `"Bash(rm *)"`. {_NO_EFFECT[place]}'
                yield place, Problem(keys, message)
            elif dead := why_dead(text, place, config.extra_tools):
                others = others or _in_force(file, place)
                why = _why_harmless(text, dead, place, others)
                if not why and place == "allow" and _never_asks(file):
                    why = "Sessions start in `bypassPermissions`, which needs no approval"
                if why and flaw_of(parse_rule(text), place) == "unconsulted":
                    message = f"Claude Code warns at every start that it never consults {code(text)}."
                    yield "start", Problem(keys, f"{message} {why}: remove it.", None, "warning")
                    continue
                if why:
                    yield why, Problem(keys, f"{dead.cause}. {why}: remove it.", None, "info")
                    continue
                steps = restructure.replace_item(file.document, keys, dead.meant) if dead.meant else ()
                fix = restructure.fix("Correct the rule", steps, safe=dead.safe)
                severity = "info" if _is_recorded(file, place, text) and not dead.safe else dead.severity
                yield wording(dead.cause), Problem(keys, dead.message(_NO_EFFECT[place]), fix, severity)


def _binding(file: File) -> list[File]:
    """Shared rules bind the local file. One person's local rules say nothing of the shared file."""
    shared = (other for other in Setup.of(file).settings.files if other.path.endswith("settings.json"))
    return list(dict.fromkeys([file, *shared]))


def _in_force(file: File, place: str) -> RuleSet:
    """The rules that could do the job of one in this list. What is denied needs no question."""
    places = ("ask", "deny") if place == "ask" else (place,)
    rules = (rule for source in _binding(file) for name in places for rule in _rules(source, name))
    return RuleSet(rules, restricts=place != "allow")


def _never_asks(file: File) -> bool:
    mode = file.document.get(("permissions", "defaultMode"))
    return mode == "bypassPermissions" and not is_own_project(file.scope)


def _is_recorded(file: File, place: str, text: str) -> bool:
    """Claude Code writes such rules itself, when a user approves a call. A useless one costs a question."""
    is_local = file.path.endswith("settings.local.json")
    return is_local and place == "allow" and text.startswith(("Bash(", "Read(", "SlashCommand("))


def _why_harmless(text: str, dead: Dead, place: str, others: RuleSet) -> str | None:
    rule, meant = parse_rule(text), list(map(parse_rule, dead.meant))
    if place == "allow" and rule.is_whole_tool and dead.severity:
        return "Nothing is lost"  # There is no such tool to ask about.
    if not meant and rule.tool == "Bash" and not re.search(r"[|,&;]", rule.argument or "|"):
        # Whatever its end was to mean, it is about the command that it starts with.
        meant = [rule._replace(argument=re.sub(r"^([\w-]++):", r"\1 ", rule.argument or ""))]
    meant = meant or [Permission(rule.tool)]
    if place == "allow" and all(map(_reads_project, meant)):
        return "Reading in the project needs no approval"
    for permission in meant:
        # What Claude may not read, it may not overwrite.
        is_unreadable = (
            place == "deny"
            and permission.tool == "Edit"
            and others.covering(permission._replace(tool="Read"))
        )
        if not is_unreadable and not others.covering(permission):
            return None
    return "Another rule does its job"


def _reads_project(permission: Permission) -> bool:
    is_outside = (permission.argument or "/").startswith(("/", "~", "$", "..", "C:"))
    return PATH_TOOLS.get(permission.tool) == "Read" and not is_outside


@rule("permission-too-narrow", "warning", on="settings", keys="permissions")
@by_wording
def permission_too_narrow(file: File, config: Config) -> Iterator[Problem]:
    """A permission rule works, and covers less than it seems to.

    Without `*`, a Bash rule matches one exact command. `/x` starts at the project's root, and `//x` at the
    file system's. `Edit(path)` covers Write, but `Edit` alone does not.

    Bad: .claude/settings.json
        {"permissions": {"deny": ["Bash(rm -rf)", "Read(/etc/shadow)"]}}
    Good: .claude/settings.json
        {"permissions": {"deny": ["Bash(rm -rf *)", "Read(//etc/shadow)"]}}
    """
    for place in RULE_LISTS:
        rules = _rules(file, place)
        others = RuleSet(rules)
        for permission, keys in rules.items():
            found = _wider(file, permission, place)
            if found and not others.covering(found[0]):
                wider, cause, is_sure = found
                fix = None
                if is_sure and wider.tool == permission.tool:
                    fix = edits.set_value(file.document, keys, str(wider))
                way_out = "Write" if wider.tool == permission.tool else "Add"
                matters = is_sure and not _is_recorded(file, place, str(permission))
                matters = matters and not (place == "allow" and _never_asks(file))
                yield Problem(
                    keys, f"{cause}. {way_out} {code(str(wider))}.", fix, None if matters else "info"
                )


def _wider(file: File, permission: Permission, place: str) -> tuple[Permission, str, bool] | None:
    """The rule that was probably meant, the reason, and whether this one is all but useless."""
    tool, argument = permission
    if permission == Permission("Edit") and place == "deny":
        return Permission("Write"), "`Edit` alone does not cover the Write tool", True
    if argument is None:
        return None
    if tool == "Bash" and "*" not in argument and (words := argument.split()):
        no_operand = words[0] in NEEDS_OPERAND and all(word.startswith("-") for word in words[1:])
        useless = no_operand and words[-1] not in ("--version", "--help", "-v", "-V", "-h")
        if useless or (place != "allow" and words[-1].startswith("-")):
            cause = f"Without `*`, this matches only the exact command {code(argument)}"
            return Permission(tool, argument + " *"), cause, useless
    top = argument.split("/")[1] if argument.startswith("/") else ""
    if tool in PATH_TOOLS and top in _SYSTEM_FOLDERS:
        in_project = file.scope.workspace.files.exists(os.path.join(os.path.dirname(file.folder), top))
        cause = "One `/` starts at the project's root, so this does not match the absolute path"
        # Reading in an added folder needs no rule.
        added = as_list(file.document.get(("permissions", "additionalDirectories")))
        is_open = (tool, place) == ("Read", "allow") and any(
            argument.startswith(str(folder)) for folder in added
        )
        return None if in_project or is_open else (Permission(tool, "/" + argument), cause, True)
    return None


@rule("permission-shadowed", "warning", on="settings", keys="permissions")
@by_cause
def permission_shadowed(file: File, config: Config) -> Iterator[tuple[Hashable, Problem]]:
    """An allow or ask rule lies wholly inside a stricter rule.

    `deny` wins over `ask`, and `ask` over `allow`, however narrow the other rule is. The one exception is an
    ask rule for an exact command, which goes before a deny rule with a wildcard. An ask rule under a deny
    rule is an info, since the call is held back either way.

    Bad: .claude/settings.json
        {"permissions": {"allow": ["Bash(git push origin docs)"], "deny": ["Bash(git push *)"]}}
    Good: .claude/settings.json
        {"permissions": {"allow": ["Bash(git push origin docs)"], "deny": ["Bash(git push --force *)"]}}
    """
    sources = _binding(file)
    reported = set()
    for strict, place in (("deny", "allow"), ("deny", "ask"), ("ask", "allow")):
        for source in sources:
            rules = _rules(source, strict)
            winners = RuleSet(rules)
            for narrow, keys in _rules(file, place).items():
                winner = None if keys in reported else winners.covering(narrow)
                if winner and not _still_decides(file, (place, narrow), (strict, winner)):
                    reported.add(keys)
                    message = f"The {strict} rule {code(str(winner))} wins, so this rule never applies."
                    related = (Related(source, rules[winner], f"The {strict} rule"),)
                    message += " Narrow that rule, or remove this one."
                    problem = Problem(keys, message, None, "info" if place == "ask" else None, related)
                    # Rules that stand in both lists are one habit.
                    yield strict if winner == narrow else winner, problem


def _still_decides(file: File, *rivals: tuple[Any, Permission]) -> bool:
    """Whether the first rule wins on a call of its own, as an ask rule for one exact command does."""
    from skillhone.claude.setup.decisions.decide import by_rules
    from skillhone.claude.setup.decisions.examples import example_for
    from skillhone.claude.setup.decisions.policy import Policy, Rule, Rules
    from skillhone.claude.setup.occasions import read_occasion

    rules = [Rule(*rival) for rival in rivals]
    policy = Policy(Rules(rules), os.path.dirname(file.folder), os.path.expanduser("~"))
    written, fields = example_for(rules[0].permission)
    try:
        call = read_occasion(policy, written, None, fields).call
    except SkillhoneError:
        return False
    return call is not None and by_rules(policy, call).rule is rules[0]


@rule("allowed-tools-dead-rule", "error", on="skill command", keys="allowed-tools")
@by_cause
def allowed_tools_dead_rule(skill: Component, config: Config) -> Iterator[tuple[str, Problem]]:
    """An entry of `allowed-tools` has a pattern that matches nothing, or is empty.

    The command still needs approval. `Bash()`, on the other hand, approves every command. A dead entry
    beside one that does its job is only info.

    Bad: .claude/skills/changes/SKILL.md
        ---
        description: Sums up the working tree. Use when the user asks what changed.
        allowed-tools: Bash(git status:*, git diff:*)
        ---
    Good: .claude/skills/changes/SKILL.md
        ---
        description: Sums up the working tree. Use when the user asks what changed.
        allowed-tools: Bash(git status:*), Bash(git diff:*)
        ---
    """
    document = skill.document
    entries = tool_entries(document, "allowed-tools")
    others = None
    for entry in entries:
        text, fix = entry.text, None
        severity: Severity | None = None
        if entry.argument == "" and entry.tool:
            cause = "()"
            message = (
                f"Empty parentheses approve all of {code(entry.name)}. Give a pattern, or leave them out."
            )
        elif text == "*":
            cause, message = text, "`*` approves nothing here. Name each tool."
        elif entry.tool and ")" not in text[:-1] and (dead := why_dead(text, "allow")):
            cause, message = dead.cause, dead.message("The entry approves nothing.")
            others = others or RuleSet(
                parse_rule(other.text) for other in entries if not why_dead(other.text, "allow")
            )
            if why := _why_harmless(text, dead, "allow", others):
                message, severity = f"{dead.cause}. {why}: remove it.", "info"
            elif meant := ", ".join(dead.meant):
                fix = edits.replace_in_value(
                    document, entry.keys, text, meant, "Correct the rule", safe=dead.safe
                )
        else:
            continue
        yield cause, Problem(document.find(entry.keys, text), message, fix, severity)
