"""Hooks that mean to block, and do not."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.known.hook_output import PROTOCOLS
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.hook_output import interpret
from skillhone.lint import edits, restructure
from skillhone.lint.config import Config
from skillhone.lint.findings import Fix, Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.sources import (
    ENDS_AT_FAILURE,
    Source,
    is_check,
    is_complete,
    once_a_message,
    sources,
)
from skillhone.syntax.flow.steps import CHECK, MATCH, MODE, Step
from skillhone.syntax.flow.values import printed
from skillhone.syntax.shell import Command

# A flow shows what a script does, but not all that it may do. For that, its text is searched.
_EXIT = r"(?:\b|System)[eE]xit(?:\(| ++|Code ?= ?)"
_EXIT_2 = _EXIT + r"2\b"
_MAY_EXIT_2 = rf"{_EXIT}(?![01]\b|(?<=\()f?[\"']|main\(\))[\w$\"]|\breturn 2\b"
# A key, in JSON or in a program, perhaps inside a quoted string.
_IS = r"\\?[\"']?\]?\s*+[:=]\s*+"
_DECIDES = rf"permissionDecision|decision{_IS}|continue{_IS}[fF]alse"
# What a hook says when it refuses. This is a guess, so it gives no error.
_REFUSAL = (
    r"(?i:(?<!non-)(?<!not )\bblock(?:ed|ing)|refus|\bdenied|not (?:allowed|permitted)|forbid|prohibit)"
)
# What it says when it cannot do its own work.
_OWN_TROUBLE = r"(?i)failed to|could(?: not|n't)|unable to|not installed|usage:"
# After a `||`, these do not act on the status. An `echo` of JSON may.
_HIDES_STATUS = r"true|:|exit [01]|echo [^{$]*+"
_RELEASES = r"git(?: |\\s\+)\(?(?:commit|push)"
_EXIT_1_IS_NO_BLOCK = "Exit 1 only reports an error, and the action goes ahead. Exit 2 to block it."


@rule("hook-cannot-block", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_message
def hook_cannot_block(file: File, config: Config) -> Iterator[Problem]:
    """A hook is written as a guard, and cannot stop anything.

    Only exit 2 blocks, and only before the call. Exit 1 does not, nor does a hook that is `async`, whose
    status is lost to `|| true` or a pipe, or that runs on `PostToolUse`. Most test runners and linters
    fail with exit 1.

    Bad: .claude/settings.json
        {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
          {"type": "command", "command": "if grep -q 'rm -rf'; then echo Blocked >&2; exit 1; fi"}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
          {"type": "command", "command": "if grep -q 'rm -rf'; then echo Blocked >&2; exit 2; fi"}
        ]}]}}
    """
    for handler in handlers(file):
        found = sources(handler)
        if "blocking" in handler.fields:
            problem: Problem | None = _blocking_key(handler, found)
        elif found and _can_block(handler):
            problem = _in_background(handler, found) or _status_lost(found) or _wrong_status(handler, found)
        else:
            problem = _too_late(handler, found) if handler.event == "PostToolUse" else _no_veto(found)
        if problem:
            yield problem


def _can_block(handler: Handler) -> bool:
    protocol = PROTOCOLS[handler.event]
    return bool(protocol.block) and protocol.prevents and handler.event != "WorktreeCreate"


def _exits(found: list[Source], status: int) -> Iterator[tuple[Source, Step, bool]]:
    """Each exit with this status, and whether what is printed with it reads as a refusal."""
    for source in found:
        if not source.ends_hook or (status == 1 and _is_a_question(source)):
            continue
        for path in source.flow.paths:
            if path.exit and path.status == status and MODE not in path.exit.branches[-1:]:
                said = (step.value for step in path.prints if step.branches == path.exit.branches)
                yield source, path.exit, bool(re.search(_REFUSAL, "".join(said)))


def _is_a_question(source: Source) -> bool:
    """Whether the hook's command acts on this script's status, with an `if` or a `||`."""
    if not source.run:
        return False
    command, commands = source.run.start.command, sources(source.handler)[0].scripts[0].commands
    if any(command in block for head in commands if head.opener == "if" for block in head.blocks[:-1:2]):
        return True
    rest = commands[commands.index(command) :] if command in commands else []
    chain = list(takewhile(lambda one: one.after in ("&&", "||"), rest))
    is_hidden = all(re.fullmatch(_HIDES_STATUS, one.text) for one in rest[1:])
    return any(one.after == "||" for one in chain) and not is_hidden


def _has(pattern: str, found: list[Source]) -> bool:
    return any(source.search(pattern) for source in found)


def _blocking_key(handler: Handler, found: list[Source]) -> Problem:
    keys, document = (*handler.keys, "blocking"), handler.file.document
    asks = handler.fields["blocking"] and found and _can_block(handler)
    if not asks or "onFailure" in handler.fields or _has(f"{_EXIT_2}|{_DECIDES}", found):
        return Problem(keys, "`blocking` is ignored. Remove it.", severity="info")
    rename, value = (
        edits.rename_key(document, keys, "onFailure"),
        edits.set_value(document, keys, "block", ""),
    )
    fix = rename and value and restructure.fix("Set `onFailure` to `block`", rename.edits, value.edits)
    return Problem(keys, '`blocking` is ignored, and only exit 2 blocks. Write `"onFailure": "block"`.', fix)


def _in_background(handler: Handler, found: list[Source]) -> Problem | None:
    if handler.fields.get("async") is not True or handler.fields.get("asyncRewake"):
        return None
    printed_texts = (printed(step.value) for source in found for step in source.flow.of_kind("stdout"))
    denies = any(interpret(handler.event, 0, text).decision == "deny" for text in printed_texts)
    if not denies and not any(_exits(found, 2)):
        return None
    script = next((source for source in found if source.run), None)
    others = (user for user in (script.users if script else ()) if user.event != handler.event)
    if any(_can_block(user) and not user.in_background for user in others):
        return None  # The script refuses on that event, and only takes note of this one.
    keys = (*handler.keys, "async")
    fix = restructure.fix("Remove `async`", restructure.remove(handler.file.document, keys))
    return Problem(
        keys, "Nothing waits for an `async` hook, so its refusal blocks nothing. Remove `async`.", fix
    )


def _status_lost(found: list[Source]) -> Problem | None:
    inline, handler = found[0], found[0].handler
    commands = inline.scripts[0].commands
    for source in found[1:]:
        if not source.run or source.run.start.command not in commands:
            continue
        command = source.run.start.command
        following = commands[commands.index(command) + 1 :]
        if (
            not _swallows(command, following, inline.text)
            or not source.search(_EXIT_2)
            or source.search(_DECIDES)
        ):
            continue
        name, fix = code(source.run.written.rpartition("/")[2]), None
        if command.after != "|" and len(following) == 1 and following[0].text in ("true", ":", "exit 0"):
            kept = inline.text[: following[0].words[0].start].rstrip(" \n|;")
            fix = edits.set_value(handler.file.document, (*handler.keys, "command"), kept, "Keep the status")
        message = (
            f"What follows {name} hides its exit 2, so it blocks nothing. End the command with the script."
        )
        return inline.problem((0, 0), message, fix)
    return None


def _swallows(command: Command, following: list[Command], text: str) -> bool:
    if not following or command.inside or re.search(r"\$\?|pipefail|set -e|exit 2|exit$", text):
        return False
    return command.after in ("||", "|", ";", "") or following[-1].text in ("true", ":", "exit 0")


def _wrong_status(handler: Handler, found: list[Source]) -> Problem | None:
    if handler.fields.get("onFailure") == "block":
        return None
    problem = next(_refusals_with_another_status(handler, found), None) or _bare_check(handler, found)
    if not problem or not is_complete(found) or _has(_DECIDES, found):
        return None
    if not _has(_MAY_EXIT_2, found):
        return problem
    # Its author knows exit 2, so exit 1 may be a warning, unless it refuses this very input.
    for source, step, refuses in _exits(found, 1):
        if refuses and step.branches[-1:] == (MATCH,) and not source.search("trap "):
            return source.problem(step.spans[-1], _EXIT_1_IS_NO_BLOCK, _exit_2(source))
    return None


def _bare_check(handler: Handler, found: list[Source]) -> Problem | None:
    """A check before a commit or a push, whose own status is the hook's."""
    source = found[-1]
    if handler.event != "PreToolUse" or not source.ends_hook or not source.scripts:
        return None
    if not re.search(_RELEASES, handler.text("if")) and not source.search(_RELEASES):
        return None
    ends_at_failure = source.search(ENDS_AT_FAILURE) and not source.search(r"set \+e|trap ")
    for command in _untested(source.scripts[0].top, only_last=not ends_at_failure):
        # A function of its own may fail with any status.
        if is_check(command) and not source.search(rf"{re.escape(command.program)} ?\(\)"):
            message = (
                f"When {code(command.text)} fails, its status is as a rule not 2, so the call goes ahead."
            )
            span = (command.words[0].start, command.words[-1].end)
            return source.problem(span, f"{message} Add `>&2 || exit 2`.")
    return None


def _untested(block: Sequence[Command], *, only_last: bool) -> Iterator[Command]:
    """The commands whose failure no other one looks at."""
    for command in block[-1:] if only_last else block:
        if command.after in ("", ";"):
            yield command
            for branch in command.branches:
                yield from _untested(branch, only_last=only_last)


def _refusals_with_another_status(handler: Handler, found: list[Source]) -> Iterator[Problem]:
    for source, step, refuses in _exits(found, 1):
        # An exit that depends on the call is a verdict on it, unless the script just cannot do its work.
        is_verdict = (step.is_filtered or "if" in handler.fields) and step.branches[-1:] != (CHECK,)
        # A helper that ends in a bare exit has tested something of its own, such as an installed program.
        is_verdict = is_verdict and bool(step.branches or len(step.spans) == 1)
        is_verdict = is_verdict and handler.event in ("PreToolUse", "UserPromptSubmit")
        if refuses or (is_verdict and not _gives_up(source, step)):
            yield source.problem(step.spans[-1], _EXIT_1_IS_NO_BLOCK, _exit_2(source))
    for source in found:
        if span := _refusal_by_text(source):
            yield source.problem(span, _EXIT_1_IS_NO_BLOCK)
    for source, step, refuses in _exits(found, 0):
        # One that only prints is told so by `hook-message-lost`.
        if refuses and source.flow.acts and step.branches[-1:] == (MATCH,) and handler.event == "PreToolUse":
            yield source.problem(step.spans[-1], "With exit 0 the call goes ahead. Exit 2 to block it.")


def _gives_up(source: Source, end: Step) -> bool:
    """Whether the script's own work has failed there, whatever the input was."""
    said = (step.value for step in source.flow.of_kind("stdout", "stderr") if step.guards == end.guards)
    return end.branches[-1:] != (MATCH,) and bool(re.search(_OWN_TROUBLE, "".join(said)))


def _refusal_by_text(source: Source) -> tuple[int, int] | None:
    """Ruby, Perl and PHP have no flow. There, an exit 1 counts on the line of a refusal or on the next."""
    if source.language or not source.ends_hook:
        return None
    found = re.search(rf"{_REFUSAL}.{{0,300}}?(?:\n\s*+)?({_EXIT}1\b)", source.code)
    return found.span(1) if found else None


def _exit_2(source: Source) -> Fix | None:
    handler = source.handler
    new, replaced = re.subn(rf"({_EXIT})1\b", r"\g<1>2", source.text)
    if source.run or "args" in handler.fields or replaced != 1:
        return None
    return edits.set_value(handler.file.document, (*handler.keys, "command"), new, "Exit 2")


def _no_veto(found: list[Source]) -> Problem | None:
    for source, step, refuses in (*_exits(found, 2), *_exits(found, 1)):
        event = source.handler.event
        if any(PROTOCOLS[user.event].block for user in source.users):
            continue
        if event == "PermissionRequest" and (refuses or step.value == 2):
            way_out = (
                'Print `hookSpecificOutput` with `"decision": {"behavior": "deny"}`, or use `PreToolUse`.'
            )
            return source.problem(step.spans[-1], f"Exit {step.value} denies nothing on {event}. {way_out}")
        if refuses and MODE not in step.branches and (step.value == 2 or CHECK not in step.branches[-1:]):
            way_out = " Refuse the `Agent` call on `PreToolUse`." if event == "SubagentStart" else ""
            return source.problem(
                step.spans[-1], f"Nothing can be blocked on {event}, whatever the status.{way_out}"
            )
    return None


def _too_late(handler: Handler, found: list[Source]) -> Problem | None:
    """Exit 2 after a call is a fine way to give feedback, so this needs a refusal of the call itself."""
    fields = {step.value[0] for source in found for step in source.flow.of_kind("field")}
    if "tool_input" not in fields or fields & {"tool_response", "hook_event_name"}:
        return None
    is_shared = any(user.event == "PreToolUse" for source in found for user in source.users)
    # One that looks at the written file, or does work of its own, belongs after the call.
    if found[-1].flow.acts or _has(r"-[fes] \"?\$|open\(|read_text|readFile", found):
        return None
    if is_shared or not any(refuses and step.is_filtered for _, step, refuses in _exits(found, 2)):
        return None
    keys, document = handler.group.keys[:-1], handler.file.document
    is_alone = len(document.get(keys)) == len(handler.group.fields["hooks"]) == 1
    fix = edits.rename_key(document, keys, "PreToolUse") if is_alone and not handler.loss else None
    message = "A hook here refuses a call that has already run. Move it to `PreToolUse`."
    return Problem(document.key_span(keys) if is_alone else handler.keys, message, fix)
