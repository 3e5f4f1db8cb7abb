"""Groups and handlers that Claude Code rejects, and keys in them that it ignores."""

import re
from collections.abc import Hashable, Iterator
from typing import Any

from skillhone.base.wording import code, did_you_mean, listed
from skillhone.claude.disk import hooks
from skillhone.claude.disk.components import File
from skillhone.claude.known.hooks import DEAD_HANDLER_KEYS, EVENTS, GROUP, GUARD_EVENTS, HANDLER, TOOL
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup.handlers import Group, Handler, groups, handlers
from skillhone.claude.setup.matchers import fires, matched_tools
from skillhone.lint import edits, restructure
from skillhone.lint.causes import by_cause, one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.consequences import guard_loss
from skillhone.lint.dead_rules import why_dead
from skillhone.lint.findings import Fix, Problem, Severity
from skillhone.lint.mismatch import explain, meant_key
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.sources import once_a_message
from skillhone.lint.suggest import same_word
from skillhone.syntax.document import Document, KeyPath
from skillhone.syntax.schema import Mismatch, as_list, mismatches

_HANDLER_KEYS = {key for shape in (HANDLER, *HANDLER.variants.values()) for key in shape.fields}
_KEYS = _HANDLER_KEYS | GROUP.fields.keys()
# A key that is meant to choose calls or files. This is a guess, so it gives no error.
_FILTER = r"(?i)(?:[a-z]\w*?)?(?:pattern|filter|glob|regex)s?|paths?|files|when"


@rule("hook-invalid-type", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS, aliases="S13")
@once_a_message
def hook_invalid_type(file: File, config: Config) -> Iterator[Problem]:
    """A handler's `type` is missing, unknown, or one that its event does not run.

    The handler never runs. A missing or unknown type under `PreToolUse`, `PermissionRequest` or
    `PreSkillShellCommand` also costs the whole settings file, plugin or agent.

    Bad: .claude/settings.json
        {"hooks": {"PreToolUse": [{"hooks": [{"command": "make check"}]}]}}
    Good: .claude/settings.json
        {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "make check"}]}]}}
    """
    yield from one_for_each_cause(file, _invalid_entries(file, of_type=True))
    for handler in handlers(file):
        types = EVENTS[handler.event].types
        if handler.type in HANDLER.variants and handler.type not in types:
            message = (
                f"{code(handler.type)} handlers do not run on {handler.event}. Use {listed(types, 'or')}."
            )
            yield Problem((*handler.keys, "type"), message)
        elif (handler.type, handler.event) == ("mcp_tool", "SessionStart") and fires(
            handler.event, handler.matcher, "startup"
        ):
            runs_later = any(fires(handler.event, handler.matcher, way) for way in ("clear", "compact"))
            message = "No server is connected at startup, so this handler runs only on `clear` and `compact`."
            yield Problem((*handler.keys, "type"), message, severity="info" if runs_later else None)


@rule("hook-invalid-entry", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS, aliases="S14")
def hook_invalid_entry(file: File, config: Config) -> Iterator[Problem]:
    """An event, a group or a handler lacks a field, or has a value of the wrong kind.

    Claude Code drops that entry. Under `PreToolUse`, `PermissionRequest` and `PreSkillShellCommand` it
    skips the whole settings file, deny rules included, or unloads the whole plugin or agent.

    Bad: .claude/settings.json
        {"hooks": {"Stop": [{"type": "command", "command": "make check"}]}}
    Good: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make check"}]}]}}
    """
    return one_for_each_cause(file, _invalid_entries(file, of_type=False))


def _invalid_entries(file: File, *, of_type: bool) -> Iterator[tuple[Hashable, Problem]]:
    """Those that cost the most come first, to stand for the others."""
    found = [pair for pair in hooks.invalid_entries(file) if (pair[1].keys[-1] == "type") == of_type]
    whole = guard_loss(file) if found else ""
    for event, mismatch in sorted(found, key=lambda pair: pair[0] not in GUARD_EVENTS):
        cause = (
            mismatch.kind,
            mismatch.shape.types,
            mismatch.keys[-1] if mismatch.keys[-1] in _KEYS else None,
        )
        yield cause, _invalid(file.document, event, mismatch, whole)


def _invalid(document: Document, event: str, mismatch: Mismatch, whole: str) -> Problem:
    keys = mismatch.keys
    # 0 is the event's list, 1 a group, 2 a group's field, 3 a handler and 4 a handler's field.
    depth = len(keys) - 1 - keys.index(event)
    entry = "event" if depth == 0 else "group" if depth < 3 else "handler"
    loss = whole if event in GUARD_EVENTS else f"Claude Code drops this {entry}, so it never runs."
    if mismatch.kind == "missing":
        return _missing(document, mismatch, entry, loss)
    problem = explain(document, mismatch, loss)
    fix, way_out = _reshape(document, mismatch, depth)
    if way_out:
        # The generic suggestion would be a worse one.
        message = problem.message[: problem.message.index(loss) + len(loss)]
        return problem._replace(message=f"{message} {way_out}", fix=fix)
    return problem


def _missing(document: Document, mismatch: Mismatch, entry: str, loss: str) -> Problem:
    parent, key = mismatch.keys[:-1], str(mismatch.keys[-1])
    fields = document.get(parent)
    for other in fields:
        unknown = Mismatch("unknown", (*parent, other), mismatch.shape)
        swapped = {key, other} == {"prompt", "command"}
        if other not in mismatch.shape.fields and (swapped or meant_key(unknown) == key):
            # A sentence under `command` in a prompt handler is a prompt. The reverse would be run by a shell.
            safe = same_word(other, key) or (key == "prompt" and str(fields[other])[:1].isupper())
            fix = edits.rename_key(document, unknown.keys, key, safe=safe)
            message = f"This {entry} needs {code(key)}, not {code(other)}. {loss}"
            return Problem(document.key_span(unknown.keys), message, fix)
    if key == "hooks" and not _HANDLER_KEYS.isdisjoint(fields):
        steps = restructure.nest(
            document, parent, [name for name in fields if name != "matcher"], key, in_list=True
        )
        message = f'A handler must stand in a group\'s `hooks` list. {loss} Wrap it in `"hooks": [{{…}}]`.'
        at = (*parent, next(name for name in fields if name in _HANDLER_KEYS))
        return Problem(document.key_span(at), message, restructure.fix("Wrap the handler", steps, safe=True))
    message = f"This {entry} needs {code(key)}. {loss}"
    if key == "type" and (types := _fitting_types(fields)):
        steps = restructure.add(document, parent, key, types[0])
        fix = restructure.fix(f"Add the type `{types[0]}`", steps, safe=len(types) == 1)
        return Problem(parent, f"{message} Set it to {listed(types, 'or')}.", fix)
    return Problem(parent, message)


def _fitting_types(fields: dict[str, Any]) -> list[str]:
    return [name for name, shape in HANDLER.variants.items() if all(key in fields for key in shape.required)]


def _reshape(document: Document, mismatch: Mismatch, depth: int) -> tuple[Fix | None, str]:
    """A fix and a way out, for the slips that are particular to hooks."""
    keys, value = mismatch.keys, mismatch.value
    key = keys[-1]
    words = value if isinstance(value, list) and all(isinstance(item, str) for item in value) else None

    def write(new: Any, way_out: str, safe: bool = True) -> tuple[Fix | None, str]:
        return edits.set_value(document, keys, new, way_out.rstrip("."), safe=safe), way_out

    if isinstance(value, dict) and mismatch.shape.types == "list" and depth < 3:
        steps = restructure.make_list(document, keys) if {"hooks", "type", "command"} & set(value) else ()
        return restructure.fix("Put it in a list", steps, safe=True), "Put it in `[…]`."
    if isinstance(value, str) and value and depth < 4 and key != "matcher":
        handler = {"type": "command", "command": value}
        shaped = ([{"hooks": [handler]}], {"hooks": [handler]}, [handler], handler)[depth]
        return write(shaped, "Make it a `command` handler.", " " in value or "/" in value)
    if key == "matcher" and words:
        return write("|".join(words), "Join the names with `|`.")
    if value is None and depth in (2, 4) and key not in ("hooks", "type", "command", "prompt", "url"):
        steps = restructure.remove(document, keys)
        return restructure.fix(f"Remove `{key}`", steps, safe=True), "Leave it out."
    if key == "command" and words and len(words) > 1:
        return _into_args(document, keys, words), "Give the program as `command` and the rest as `args`."
    if key == "timeout" and (seconds := _seconds(value)):
        return write(seconds, f"Write `{seconds:g}`, in seconds.")
    if key == "timeout" and value == 0:
        return restructure.fix("Remove `timeout`", restructure.remove(document, keys)), "Leave it out."
    if key == "type" and len(types := _fitting_types(document.get(keys[:-1]))) == 1:
        return write(types[0], f"Write `{types[0]}`.", isinstance(value, str) and same_word(value, types[0]))
    return None, ""


def _into_args(document: Document, keys: KeyPath, words: list[str]) -> Fix | None:
    program = edits.set_value(document, keys, words[0], "Move the arguments to `args`")
    if not program or "args" in document.get(keys[:-1]):
        return None
    rest = restructure.add_after(document, keys, "args", words[1:])
    # Words with spaces may be whole command lines.
    return restructure.fix(program.title, program.edits, rest, safe=not any(" " in word for word in words))


def _seconds(value: Any) -> float | None:
    """What a text such as `30s` or `500ms` comes to."""
    if not isinstance(value, str) or not (found := re.fullmatch(r"(\d{1,9}) ?(ms|s|m)", value)):
        return None
    seconds = int(found[1]) * {"ms": 1, "s": 1000, "m": 60_000}[found[2]] / 1000
    return int(seconds) if seconds.is_integer() else seconds


@rule("hook-ignored-key", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@by_cause
def hook_ignored_key(file: File, config: Config) -> Iterator[tuple[Hashable, Problem]]:
    """A group or a handler has a key that looks as if it worked, and that Claude Code ignores there.

    The hook runs as if the key were absent: for every tool, say, or although `enabled` is false.
    Notes such as `description` are left alone.

    Bad: .claude/settings.json
        {"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "make", "matcher": "Edit"}]}]}}
    Good: .claude/settings.json
        {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [{"type": "command", "command": "make"}]}]}}
    """
    for group in groups(file):
        for key in group.fields:
            if key not in GROUP.fields and "hooks" in group.fields:
                yield from ((key, problem) for problem in _on_group(file.document, group, key))
    for handler in handlers(file):
        found = list(mismatches(HANDLER, handler.fields, handler.keys))
        # A missing key has its own finding, and is often this one misspelt.
        if all(mismatch.kind != "missing" for mismatch in found):
            for mismatch in found:
                if mismatch.kind == "unknown":
                    yield from ((mismatch.keys[-1], problem) for problem in _on_handler(handler, mismatch))
        if handler.fields.get("once") is True and file.kind not in ("skill", "command"):
            message = "`once` works only in a skill's frontmatter. Here the hook runs every time."
            yield "once", Problem((*handler.keys, "once"), message, severity=_of_once(handler.event))


def _of_once(event: str) -> Severity | None:
    """These events hardly come twice."""
    return "info" if event in ("SessionStart", "SessionEnd", "Setup") else None


def _on_group(document: Document, group: Group, key: str) -> Iterator[Problem]:
    keys = (*group.keys, key)
    if key in _HANDLER_KEYS:
        only = len(as_list(group.fields["hooks"])) == 1
        # A value that was ignored must not become an invalid entry.
        valid = key in HANDLER.fields and not any(mismatches(HANDLER.fields[key], group.fields[key]))
        steps = restructure.move(document, keys, (*group.keys, "hooks", 0), key) if only and valid else ()
        effect = ", so the hooks run for every call that the matcher selects" if key == "if" else ""
        message = f"{code(key)} is ignored on a group{effect}. Move it into each handler."
        # A condition that is never true would turn a running hook off.
        is_tool = EVENTS[group.event].subject == TOOL
        safe = key != "if" or (valid and is_tool and not why_dead(group.fields[key], "if"))
        if not safe and is_tool:
            message += " There it must be one permission rule, such as `Edit(*.py)`."
        yield Problem(
            document.key_span(keys),
            message,
            restructure.fix("Move it", steps, safe=safe),
            _of_once(group.event) if key == "once" else None,
        )
    else:
        yield from _dead_or_misspelt(document, Mismatch("unknown", keys, GROUP, group.fields[key]))


def _on_handler(handler: Handler, mismatch: Mismatch) -> Iterator[Problem]:
    document, keys = handler.file.document, mismatch.keys
    key = str(keys[-1])
    if key == "matcher":
        if mismatch.value not in (handler.matcher, "", "*"):
            only = len(handler.group.fields["hooks"]) == 1 and isinstance(mismatch.value, str)
            steps = restructure.move(document, keys, handler.group.keys, key) if only else ()
            message = "`matcher` is ignored on a handler, so it filters nothing. Move it beside `hooks`."
            fix = restructure.fix("Move it", steps, safe=only and _selects_tools(mismatch.value))
            yield Problem(document.key_span(keys), message, fix)
    elif key in _HANDLER_KEYS and not meant_key(mismatch):
        types = [name for name, shape in HANDLER.variants.items() if key in shape.fields]
        message = f"{code(key)} is ignored here: only {listed(types)} handlers have it."
        # After a command's refusal, Claude goes on anyway.
        is_lost = mismatch.value and key != "continueOnBlock"
        yield Problem(document.key_span(keys), message, severity="warning" if is_lost else "info")
    else:
        yield from _dead_or_misspelt(document, mismatch)


def _selects_tools(matcher: Any) -> bool:
    """One that selects nothing would turn a running hook off."""
    return all(matched_tools(str(part)) for part in (matcher if isinstance(matcher, list) else [matcher]))


def _dead_or_misspelt(document: Document, mismatch: Mismatch) -> Iterator[Problem]:
    keys = mismatch.keys
    key, at = str(keys[-1]), document.key_span(keys)
    if key in DEAD_HANDLER_KEYS:
        # `enabled: true` and the like ask for what happens anyway.
        as_meant = bool(mismatch.value) == (key == "enabled")
        message = f"{code(key)} is ignored: {DEAD_HANDLER_KEYS[key]}."
        yield Problem(at, message, severity="info" if as_meant else None)
    elif meant := meant_key(mismatch):
        effect = ", so the hooks run for everything" if meant == "matcher" else ""
        safe = same_word(key.removesuffix("s"), meant) and (
            meant != "matcher" or _selects_tools(mismatch.value)
        )
        fix = edits.rename_key(document, keys, meant, safe=safe)
        if fix and isinstance(mismatch.value, list) and meant == "matcher":
            joined = edits.set_value(document, keys, "|".join(map(str, mismatch.value)), "")
            fix = joined and fix._replace(edits=fix.edits + joined.edits)
        elif any(mismatches(mismatch.shape.fields[meant], mismatch.value)):
            fix = None  # It would turn an ignored key into an invalid entry.
        yield Problem(at, f"{code(key)} is ignored{effect}.{did_you_mean(meant)}", fix)
    elif mismatch.value and (re.fullmatch(_FILTER, key) or _is_pattern(mismatch.value)):
        message = (
            f"{code(key)} is ignored, so it filters nothing. Use the handler's `if`, or test in the hook."
        )
        yield Problem(at, message, severity="warning")


def _is_pattern(value: Any) -> bool:
    """A glob or a regular expression, and no sentence."""
    first = value[0] if isinstance(value, list) else value
    return isinstance(first, str) and bool(re.match(r"\^|(?=\S++\Z).*?(?:\*[./]|/\*|\\\.)", first))
