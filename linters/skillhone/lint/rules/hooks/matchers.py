"""Matchers and `if` conditions that never match, or that filter nothing."""

import re
from collections.abc import Iterator

from skillhone.base.limits import MAX_LINE, MAX_SHOWN
from skillhone.base.wording import code, listed
from skillhone.claude.disk.components import File
from skillhone.claude.known.builtins import BUILTIN_AGENTS
from skillhone.claude.known.hooks import AGENT, COMMAND, EVENTS, TOOL
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.known.tools import RETIRED_TOOLS, TOOL_ALIASES, TOOLS
from skillhone.claude.setup import matchers
from skillhone.claude.setup.handlers import Group, Handler, fired_as, groups, handlers
from skillhone.claude.setup.permissions import parse_rule
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.tools import server_of
from skillhone.lint import edits, restructure
from skillhone.lint.causes import by_cause
from skillhone.lint.config import Config
from skillhone.lint.dead_rules import Dead, why_dead
from skillhone.lint.findings import Fix, Problem
from skillhone.lint.guesses import TOOL_NAMES, meant_tool
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.sources import once_a_message
from skillhone.lint.suggest import near_miss, same_word
from skillhone.syntax import jsregex

_NEVER = "The hook never runs."
_ALWAYS = ("all", "any", "always", "true", "**", ".+", "^.*$")


@rule("hook-matcher-ignored", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_message
def hook_matcher_ignored(file: File, config: Config) -> Iterator[Problem]:
    """A `matcher` stands on an event that has nothing to match.

    The hook runs every time: on each prompt, say, and not only on those with a certain word. One that only
    repeats the event, or means to match everything, is an info.

    Bad: .claude/settings.json
        {"hooks": {"Stop": [{"matcher": "Edit", "hooks": [{"type": "command", "command": "make"}]}]}}
    Good: .claude/settings.json
        {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [{"type": "command", "command": "make"}]}]}}
    """
    for group in groups(file):
        if not EVENTS[fired_as(file, group.event)].subject and not matchers.matches_all(group.matcher):
            message = (
                f"{group.event} ignores `matcher`, so the hook runs every time. Filter in the hook itself."
            )
            is_label = same_word(group.matcher.strip("^$"), group.event) or group.matcher.lower() in _ALWAYS
            yield Problem((*group.keys, "matcher"), message, severity="info" if is_label else None)


@rule("hook-matcher-dead", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@by_cause
def hook_matcher_dead(file: File, config: Config) -> Iterator[tuple[str, Problem]]:
    """A `matcher`, or a part of it, can never match.

    The hook does not run, and nothing says so. A matcher sees only the tool's name, never its arguments.
    It is a list of exact names if it holds only letters, digits, `_`, `-`, spaces, `,` and `|`. Anything
    else is a case-sensitive JavaScript regular expression. It is an info if a matcher that works runs the
    same handlers.

    Bad: .claude/settings.json
        {"hooks": {"PreToolUse": [{"matcher": "Bash(git commit *)", "hooks": [
          {"type": "command", "command": "make check"}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
          {"if": "Bash(git commit *)", "type": "command", "command": "make check"}
        ]}]}}
    """
    for group in groups(file):
        matcher, keys = group.matcher, (*group.keys, "matcher")
        subject = EVENTS[group.event].subject
        if matchers.matches_all(matcher) or subject in ("", "file name") or len(matcher) > MAX_LINE:
            continue
        if subject == TOOL and _is_permission_rule(matcher):
            parts = matchers.alternatives(matcher)
            loss = "That part never matches." if matchers.matched_tools(matcher) else _NEVER
            message = f"A matcher sees only the tool's name, not its arguments. {loss}"
            if _is_covered(file, group, [part.partition("(")[0].strip() for part in parts]):
                yield message, Problem(keys, message, severity="info")
                continue
            way_out = "Put the rule in the handler's `if`."
            yield message, Problem(keys, f"{message} {way_out}", _to_if(file, group))
        elif dead := _check_matcher(file, group, config):
            works = matchers.matching(matcher, TOOL_NAMES if subject == TOOL else EVENTS[group.event].values)
            loss = "That part never matches." if works or "|mcp" in matcher else _NEVER
            meant = [part.strip("^$") for whole in dead.meant for part in matchers.alternatives(whole)]
            if _is_spare(file, group) or _is_covered(file, group, meant):
                dead = dead._replace(meant=(), severity="info")
            yield dead.cause, Problem(keys, dead.message(loss), dead.fix(file.document, keys), dead.severity)


def _is_spare(file: File, group: Group) -> bool:
    """Whether it is for a retired tool, and another group has the tool that took its place."""
    if group.matcher not in RETIRED_TOOLS:
        return False
    successor = RETIRED_TOOLS[group.matcher][0]
    others = (other for other in groups(file) if other.event == group.event)
    return any(successor in (matchers.listed_names(other.matcher) or ()) for other in others)


def _is_covered(file: File, group: Group, meant: list[str]) -> bool:
    """Whether the same handlers run for all that it was meant to match, by this group or another."""
    same = (group.event, group.fields.get("hooks"))
    twins = [
        other.matcher
        for other in groups(file)[:MAX_SHOWN]
        if (other.event, other.fields.get("hooks")) == same
    ]
    return bool(meant) and all(any(matchers.matching(twin, [name]) for twin in twins) for name in meant)


def _is_permission_rule(matcher: str) -> bool:
    parts = (part.strip() for part in matchers.alternatives(matcher))
    calls = [part for part in parts if (found := re.match(r"(\w++) ?\(", part)) and found[1] in TOOL_NAMES]
    return any(matchers.matched_tools(part) == [] for part in calls)


def _to_if(file: File, group: Group) -> Fix | None:
    document, permission = file.document, parse_rule(group.matcher)
    inner = group.fields.get("hooks")
    if why_dead(group.matcher, "if") or permission.argument is None or not isinstance(inner, list):
        return None
    if any(not isinstance(handler, dict) or "if" in handler for handler in inner):
        return None
    fix = edits.set_value(document, (*group.keys, "matcher"), permission.tool, "Move the rule to `if`")
    targets = [] if permission.is_whole_tool else [(*group.keys, "hooks", at) for at in range(len(inner))]
    steps = [restructure.add(document, keys, "if", group.matcher) for keys in targets]
    return fix and restructure.fix(fix.title, fix.edits, *steps, safe=True)


def _check_matcher(file: File, group: Group, config: Config) -> Dead | None:
    matcher, event = group.matcher, EVENTS[group.event]
    names = matchers.listed_names(matcher)
    if names is None and (dead := _check_syntax(matcher)):
        return dead
    if names == []:
        return Dead("The matcher names nothing", ("",))
    parts = names or matchers.alternatives(matcher)
    dead_parts, distinct = {}, set(parts)
    for part in dict.fromkeys(parts):
        if event.subject == TOOL:
            dead = (
                _check_tool_name(part, distinct, config)
                if names
                else _check_tool_pattern(part, distinct, config)
            )
            dead = _check_server(file, part, matcher) or dead
        else:
            dead = _check_subject(file, group.event, part, exact=bool(names))
        if dead:
            dead_parts[part] = dead
    if not dead_parts:
        return None
    first = min(dead_parts.values(), key=lambda dead: dead.severity is not None)
    if not all(dead.meant for dead in dead_parts.values()):
        return first._replace(meant=())
    meant = "|".join(
        dict.fromkeys(dead_parts[part].meant[0] if part in dead_parts else part for part in parts)
    )
    return first._replace(meant=(meant,), safe=all(dead.safe for dead in dead_parts.values()))


def _check_syntax(matcher: str) -> Dead | None:
    if re.search(r"\\[AZz]", matcher):
        meant = re.sub(r"\\[Zz]", "$", matcher.replace(r"\A", "^"))
        return Dead(r"JavaScript reads `\A` and `\Z` as plain letters", (meant,), True)
    if not (error := jsregex.syntax_error(matcher)):
        return None
    meant = f"(?i:{matcher[4:]})" if matcher.startswith("(?i)") else matcher.replace("(?P<", "(?<")
    cause = f"This is not a valid JavaScript regular expression ({error[0].lower()}{error[1:]})"
    if re.match(r"\*+[./]", matcher):
        cause = "A matcher is compared with a name, never a path; test the path in the handler's `if`"
    return Dead(cause, () if jsregex.syntax_error(meant) else (meant,), True)


def _check_tool_name(name: str, others: set[str], config: Config) -> Dead | None:
    if name in TOOL_NAMES or name in config.extra_tools:
        return None
    if " " in name:
        known = all(word in TOOL_NAMES or word in RETIRED_TOOLS for word in name.split())
        meant = "|".join(name.split()) if known else near_miss(name, TOOLS)
        return Dead("A space does not separate names", (meant,) if meant else (), known)
    if name.startswith("mcp__"):
        whole = name.count("__") > 1 and not name.endswith("__")
        cause = f"{code(name)} is compared with a tool's whole name, `mcp__<server>__<tool>`"
        return None if whole else Dead(cause, (name.rstrip("_") + "__.*",), True)
    if name in RETIRED_TOOLS:
        harmless = not others <= RETIRED_TOOLS.keys()
        return None if harmless else Dead(f"{code(name)} is no longer a tool", RETIRED_TOOLS[name][:1])
    meant = meant_tool(name)
    if meant:
        # One file may serve several agents, and list each one's name for the same tool.
        return (
            None if meant in others else Dead(f"{code(name)} is not a tool", (meant,), same_word(name, meant))
        )
    harmless = not others.isdisjoint(TOOL_NAMES)
    return Dead(f"{code(name)} is not a known tool", severity="info" if harmless else "warning")


def _check_tool_pattern(part: str, others: set[str], config: Config) -> Dead | None:
    if matchers.matching(part, (*TOOL_NAMES, *config.extra_tools)) != []:
        return None
    if re.search(r"[^\w-]", matchers.needed_characters(part)):
        pieces = [piece for piece in re.split(r"[, ]+", part) if piece]
        if pieces and all(piece.startswith("mcp__") or matchers.matched_tools(piece) for piece in pieces):
            cause = "This is a regular expression, in which commas and spaces are plain text"
            return Dead(cause, ("|".join(pieces),), True)
        return Dead("A matcher is compared with the tool's name alone; test arguments in the handler's `if`")
    if re.search(r"mcp__\*_", part):
        return Dead(
            "In a regular expression, `*` repeats the `_` before it", (re.sub(r"_\*", "_.*", part),), True
        )
    if re.match(r"\^?mcp_[a-z]", part):
        meant = re.sub(r"_(?=\.\*)", "__", part.replace("mcp_", "mcp__", 1))
        return Dead("An MCP tool is named `mcp__<server>__<tool>`, with double underscores", (meant,))
    is_whole_name = re.fullmatch(r"\^\w++\$", part)
    if not is_whole_name and ("mcp" in part or matchers.matching(part, RETIRED_TOOLS)):
        return None
    if found := re.fullmatch(r"(\^?)(\w++)(\$?)", part):
        dead = _check_tool_name(found[2], others, config)
        return dead and dead._replace(meant=tuple(found[1] + name + found[3] for name in dead.meant))
    if not part.startswith(".") and matchers.matched_tools(f"(?i:{part})"):
        return Dead("Tool names are case-sensitive", (f"(?i:{part})",))
    return None


def _check_server(file: File, part: str, matcher: str) -> Dead | None:
    found = re.match(r"\^?mcp__([\w-]+?)(?:__|$)", part)
    if not found or "mcp__plugin_" in matcher:
        return None
    tool = Setup.of(file).tool("mcp__" + found[1])
    if tool.kind != "unscoped":
        return None
    scoped = server_of(tool.successors[0])
    meant = part[: found.start(1)] + scoped + (part[found.end(1) :] or "__.*")
    return Dead(f"The tools of this plugin's server start with {code(f'mcp__{scoped}__')}", (meant,), True)


def _check_subject(file: File, event: str, part: str, *, exact: bool) -> Dead | None:
    subject, values = EVENTS[event].subject, EVENTS[event].values
    compares = f"{event} compares its matcher with the {subject}"
    if values and matchers.matching(part, values) == []:
        started = [value for value in values if len(part) > 2 and value.startswith(part.lower())]
        meant = near_miss(part, values) or next(iter(started), None)
        cause = f"{compares}: {listed(values, 'or')}"
        return Dead(cause, (meant,), same_word(part, meant)) if meant else Dead(cause, severity="warning")
    if subject == COMMAND and part.lstrip("^").startswith("/"):
        return Dead(f"{compares}, which has no `/`", (part.replace("/", "", 1),), True)
    own = None
    if exact and subject in (AGENT, COMMAND):
        own = Setup.of(file).find(file.scope.prefix + part, agent=subject == AGENT)
    if own and file.scope.prefix:
        return Dead(f"{compares}, which includes the plugin", (f"^{own.qualified_name}$",), True)
    if exact and not own and part in TOOL_NAMES and subject != COMMAND:
        return Dead(f"{compares}, not a tool's name")
    if exact and not own and subject == AGENT:
        agents = [*BUILTIN_AGENTS, *(other.name for other in file.scope.components if other.kind == "agent")]
        if (meant := near_miss(part, agents)) and meant != part:
            return Dead(f"No agent is named {code(part)}", (meant,), same_word(part, meant))
    return None


@rule("hook-if-dead", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS, aliases="S14")
def hook_if_dead(file: File, config: Config) -> Iterator[Problem]:
    """A handler's `if` can never be true.

    The hook does not run, and nothing says so. `if` holds one permission rule, with no `&&`, `||`,
    negation or braces, and works only on tool events. Unlike in permissions, `Edit(…)` does not cover Write.

    Bad: .claude/settings.json
        {"hooks": {"PreToolUse": [{"hooks": [
          {"type": "command", "command": "make check", "if": "Bash(git commit *) || Bash(git push *)"}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"PreToolUse": [{"hooks": [
          {"type": "command", "command": "make check", "if": "Bash(git commit *)"},
          {"type": "command", "command": "make check", "if": "Bash(git push *)"}
        ]}]}}
    """
    for handler in handlers(file):
        condition, keys = handler.text("if"), (*handler.keys, "if")
        if not condition:
            continue
        if EVENTS[handler.event].subject != TOOL:
            yield Problem(
                keys, f"`if` tests a tool call, and {handler.event} has none. {_NEVER} Remove `if`."
            )
        elif dead := why_dead(condition, "if", config.extra_tools):
            if len(dead.meant) > 1:
                message = f"{dead.cause}. {_NEVER} Use one handler each for {listed(dead.meant, most=3)}."
                steps = restructure.repeat(file.document, keys, dead.meant)
                yield Problem(keys, message, restructure.fix("Repeat the handler", steps))
                continue
            yield Problem(keys, dead.message(_NEVER), dead.fix(file.document, keys), dead.severity)
        elif problem := _against_matcher(handler, condition):
            yield problem


def _against_matcher(handler: Handler, condition: str) -> Problem | None:
    keys, matcher = (*handler.keys, "if"), handler.matcher
    tool, argument = parse_rule(condition)
    selected = matchers.matched_tools(matcher) or []
    if selected and not matchers.fires(handler.event, matcher, TOOL_ALIASES.get(tool, tool)):
        return Problem(keys, f"`if` is for {code(tool)}, which the matcher does not select. {_NEVER}")
    if tool == "Edit" and argument and "Write" in selected and "Write" in matcher:
        siblings = (other.get("if") for other in handler.group.fields["hooks"] if isinstance(other, dict))
        if not any(str(sibling).startswith("Write") for sibling in siblings):
            message = (
                "In `if`, `Edit(…)` does not cover Write, so the hook misses files that are written whole."
            )
            return Problem(
                keys, f"{message} Add a handler with {code(f'Write({argument})')}.", None, "warning"
            )
    return None
