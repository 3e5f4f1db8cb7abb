"""Hooks that stand in the wrong place, or under a name that is no event."""

import re
from collections.abc import Iterator
from typing import Any

from skillhone.base.wording import code, did_you_mean, listed
from skillhone.claude.disk import hooks
from skillhone.claude.disk.components import File
from skillhone.claude.known.hooks import EVENTS, GUARD_EVENTS, HOOKS_FILE
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS, KINDS
from skillhone.lint import edits, restructure
from skillhone.lint.config import Config
from skillhone.lint.consequences import guard_loss
from skillhone.lint.findings import Fix, Problem
from skillhone.lint.guesses import MISTAKEN_EVENTS
from skillhone.lint.mismatch import explain
from skillhone.lint.registry import rule
from skillhone.lint.suggest import is_parked, near_miss, same_word
from skillhone.syntax.document import KeyPath, Span
from skillhone.syntax.schema import Mismatch, as_dict

_TOP_KEYS = frozenset(("hooks", *EVENTS))
_NEVER_RUN = "These hooks never run."
_FILE = r"(?!http)\S+\.json"  # Its author takes it that more hooks are read from there.
_SHAPE = 'Write `"hooks": {"<Event>": [{"matcher": …, "hooks": [<handler>]}]}`.'


@rule("hook-unknown-event", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS, aliases="S12")
def hook_unknown_event(file: File, config: Config) -> Iterator[Problem]:
    """A key under `hooks` is not an event.

    Claude Code ignores the key, so its hooks never run. Event names are case-sensitive. A name that is
    near no known event may be newer than skillhone, and is a warning.

    Bad: .claude/settings.json
        {"hooks": {"postToolUse": [{"hooks": [{"type": "command", "command": "make lint"}]}]}}
    Good: .claude/settings.json
        {"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "make lint"}]}]}}
    """
    document = file.document
    fatal = _fatal_blocks(file)
    for keys, name, value in hooks.events(file):
        # A wrong layout has a rule of its own.
        if name in EVENTS or not value or _events_in(value) or keys[:-1] in fatal or is_parked(name):
            continue
        near = near_miss(name, EVENTS)
        if name == "matcher" and isinstance(value, str):
            message = "`matcher` filters nothing beside the events. Move it into an event's group."
            yield Problem(document.key_span(keys), message)
            continue
        if isinstance(value, str) and not near and (name == "$schema" or not re.fullmatch(_FILE, value)):
            continue  # A note.
        meant = near or MISTAKEN_EVENTS.get(near_miss(name, MISTAKEN_EVENTS) or "")
        # `PreEdit` and the like also need a matcher, which only the author can choose.
        renames = meant and (near or "tool" in name.lower() or "ToolUse" not in meant or _has_matchers(value))
        fix = None
        # An invalid entry that was ignored must not come to cost the whole file.
        if meant and renames and (meant not in GUARD_EVENTS or hooks.is_valid(meant, value)):
            fix = edits.rename_key(document, keys, meant, safe=same_word(name, meant))
        message = f"{code(name)} is not a hook event, so its hooks never run.{did_you_mean(meant)}"
        cause = "" if meant else file.path  # Several made-up names are one home-made format.
        yield Problem(document.key_span(keys), message, fix, None if meant else "warning", cause=cause)


def _has_matchers(groups: Any) -> bool:
    return isinstance(groups, list) and all(
        isinstance(group, dict) and "matcher" in group for group in groups
    )


def _fatal_blocks(file: File) -> set[KeyPath]:
    return {keys for keys, block in hooks.blocks(file) if hooks.is_fatal_block(file, block)}


@rule("hook-misplaced", "error", on=HOOK_HOLDERS)
def hook_misplaced(file: File, config: Config) -> Iterator[Problem]:
    """Hooks are not laid out as `hooks`, then an event, then a list of groups.

    They never run. If they are for `PreToolUse`, `PermissionRequest` or `PreSkillShellCommand`, Claude
    Code also skips the whole settings file, or unloads the whole plugin or agent.

    With: .claude-plugin/plugin.json
        {"name": "tidy"}
    Bad: hooks/hooks.json
        {"PreToolUse": [{"hooks": [{"type": "command", "command": "make check"}]}]}
    Good: hooks/hooks.json
        {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "make check"}]}]}}
    """
    if file.kind not in ("settings", "hooks", "marketplace") and _TOP_KEYS.isdisjoint(file.fields):
        return
    document = file.document
    if file.kind == "hooks" and not isinstance(document.data, dict):
        loss = guard_loss(file) if hooks.breaks_guard(file) else "None of its hooks load."
        message = f"The file must hold an object. {loss} {_SHAPE}"
        yield Problem((), message, severity=None if document.data else "info")
    fatal, whole = _fatal_blocks(file), guard_loss(file)
    for keys, block in hooks.blocks(file):
        if keys in fatal or (block and not isinstance(block, dict)):
            loss = whole if keys in fatal else _NEVER_RUN
            yield Problem(keys, f"`hooks` must be an object whose keys are events. {loss} {_SHAPE}")
    fatal_parents = {keys[:-1] for keys in hooks.stray_guards(file)}
    for parent in dict.fromkeys([*_wrong_parents(file), *sorted(fatal_parents, key=str)]):
        if fatal.isdisjoint(parent[:end] for end in range(len(parent) + 1)):
            yield _stray_events(file, parent, whole if parent in fatal_parents else _NEVER_RUN)


def _events_in(value: Any) -> list[str]:
    return [key for key in as_dict(value) if key in EVENTS and value[key]]


def _wrong_parents(file: File) -> list[KeyPath]:
    """The objects that hold events by a common slip: one level too high or too low, or a misspelt `hooks`."""
    parents = [keys for keys, name, _ in hooks.events(file) if name not in EVENTS and not is_parked(name)]
    if file.kind in ("settings", "hooks"):
        parents += [
            (key,)
            for key in file.fields
            if key != "hooks" and not is_parked(key) and near_miss(key, ["hooks"])
        ]
    if not KINDS[file.kind].shapes_plugins:
        parents.append(())
    return [keys for keys in parents if _events_in(file.document.get(keys))]


def _stray_events(file: File, parent: KeyPath, loss: str) -> Problem:
    document = file.document
    names = _events_in(document.get(parent))
    what = f"{listed(names, most=3)} {'stands' if len(names) == 1 else 'stand'}"
    if not parent:
        if "hooks" in file.fields:
            steps = restructure.move(document, (names[0],), ("hooks",), names[0])
        else:
            steps = restructure.nest(document, (), [key for key in file.fields if key in EVENTS], "hooks")
        fix = restructure.fix("Move it under `hooks`", steps, safe=True)
        message = f"{what} outside `hooks`. {loss} Events go under a top-level `hooks` key."
        return Problem(document.key_span((names[0],)), message, fix)
    fix = None
    if parent[-1] == "hooks":
        way_out = "Remove the inner `hooks` key."
        fix = restructure.fix("Remove the inner `hooks`", restructure.unwrap(document, parent), safe=True)
    elif len(parent) == 1 and not is_parked(str(parent[0])) and near_miss(str(parent[0]), ["hooks"]):
        way_out = "Did you mean `hooks`?"
        fix = edits.rename_key(document, parent, "hooks", safe=True)
    else:
        way_out = "Events go directly under `hooks`. To turn them off, take them out of the file."
    where = f"under {code(parent[-1])}" if parent[-1] != "hooks" else "under a second `hooks`"
    return Problem(document.key_span(parent), f"{what} {where}. {loss} {way_out}", fix)


@rule("hooks-file-unreadable", "error", on="hooks")
def hooks_file_unreadable(file: File, config: Config) -> Iterator[Problem]:
    """A plugin's hooks file starts with a byte-order mark, or its `description` is not a string.

    None of its hooks load. The rest of the plugin does. Settings files may have the mark; this one may not.

    With: .claude-plugin/plugin.json
        {"name": "tidy"}
    Bad: hooks/hooks.json (BOM)
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make check"}]}]}}
    Good: hooks/hooks.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make check"}]}]}}
    """
    loss = "None of its hooks load."
    if file.document.bom:
        fix = Fix("Remove the byte-order mark", safe=True, drop_bom=True)
        yield Problem(Span(0, 1), f"The file starts with a byte-order mark. {loss} Save it without one.", fix)
    if not isinstance(description := file.fields.get("description", ""), str):
        mismatch = Mismatch("type", ("description",), HOOKS_FILE.fields["description"], description)
        yield explain(file.document, mismatch, loss)
