"""Hooks that mean to block, and do not. Scripts come in any language, so these go by patterns in the text."""

import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.lint import edits, restructure
from skillhone.lint.config import Config
from skillhone.lint.consequences import BLOCKED
from skillhone.lint.findings import Fix, Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.sources import HOLDER_KEYS, HOLDERS, MAX_MATCHES, Source, is_complete, sources
from skillhone.syntax.shell import Command

_EXIT = r"(?:\b|System)[eE]xit(?:\(| ++|Code ?= ?)"
_MESSAGE = r"(?<=\()f?[\"']"  # Python's `sys.exit("…")` exits 1.
_EXIT_1, _EXIT_2 = rf"{_EXIT}(?:1\b|{_MESSAGE})", _EXIT + r"2\b"
_MAY_EXIT_2 = rf"{_EXIT}(?![01]\b|{_MESSAGE})[\w$\"]|\breturn 2\b"
# A key, in JSON or in a program, perhaps inside a quoted string.
_IS = r"\\?[\"']?\]?\s*+[:=]\s*+"
_QUOTE = r"\\?[\"']"
_DECIDES = rf"permissionDecision|decision{_IS}|continue{_IS}[fF]alse"
# The words near an exit tell a refusal of the call from a failure of the script itself.
_REFUSAL = r"(?i)\bblocked|\bblocking|refus|\bdenied|not (?:allowed|permitted)|forbid|prohibit"
_OWN_ERROR = (
    r"(?i)install|not found|missing|requir|invalid|usage|except|catch|command -v|pars|failed to|\bcd "
)


@rule("hook-cannot-block", "warning", on=HOLDERS, keys=HOLDER_KEYS)
def hook_cannot_block(file: File, config: Config) -> Iterator[Problem]:
    """A hook is written as a guard, and cannot stop anything.

    Only exit 2 blocks, and only before the call. Exit 1 does not, nor does a hook that is `async`, whose
    status is lost to `|| true` or a pipe, or that runs on `PostToolUse`.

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
        elif found and handler.event in BLOCKED:
            problem = _in_background(handler, found) or _status_lost(found) or _wrong_status(handler, found)
        else:
            problem = _too_late(handler, found) if handler.event == "PostToolUse" else None
        if problem:
            yield problem


def _has(pattern: str, found: list[Source]) -> bool:
    return any(re.search(pattern, source.text) for source in found)


def _blocking_key(handler: Handler, found: list[Source]) -> Problem:
    keys, document = (*handler.keys, "blocking"), handler.file.document
    asks = handler.fields["blocking"] and found and handler.event in BLOCKED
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
    if not _has(rf"{_EXIT_2}|[dD]ecision{_IS}{_QUOTE}(?:deny|block)", found):
        return None
    keys = (*handler.keys, "async")
    fix = restructure.fix("Remove `async`", restructure.remove(handler.file.document, keys))
    return Problem(
        keys, "Nothing waits for an `async` hook, so its refusal blocks nothing. Remove `async`.", fix
    )


def _status_lost(found: list[Source]) -> Problem | None:
    inline, handler = found[0], found[0].handler
    commands = inline.scripts[0].commands
    for source in found[1:]:
        if not source.run or source.run.command not in commands or not _has(_EXIT_2, [source]):
            continue
        command = source.run.command
        following = commands[commands.index(command) + 1 :]
        if _has(_DECIDES, [source]) or not _swallows(command, following, inline.text):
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
    if _has(f"{_MAY_EXIT_2}|{_DECIDES}", found) or not is_complete(found):
        return None
    inspects_call = handler.event == "PreToolUse" and ("if" in handler.fields or _has("tool_input", found))
    for source in found:
        for status in islice(re.finditer(_EXIT_1, source.text), MAX_MATCHES):
            near = source.around(status.start(), 3)
            if re.search(_REFUSAL, near) or (inspects_call and not re.search(_OWN_ERROR, near)):
                message = "Exit 1 only reports an error, and the action goes ahead. Exit 2 to block it."
                return source.problem(status.span(), message, _exit_2(source, status))
    return None


def _exit_2(source: Source, status: re.Match[str]) -> Fix | None:
    handler = source.handler
    is_only_exit = status[0].endswith("1") and len(re.findall(_EXIT_1, source.text)) == 1
    if source.run or "args" in handler.fields or not is_only_exit:
        return None
    new = source.text[: status.end() - 1] + "2" + source.text[status.end() :]
    return edits.set_value(handler.file.document, (*handler.keys, "command"), new, "Exit 2")


def _too_late(handler: Handler, found: list[Source]) -> Problem | None:
    """Exit 2 after a call is a fine way to give feedback, so this needs a refusal of the call itself."""
    if _has(r"tool_response|hook_event_name", found) or not _has("tool_input", found):
        return None
    refusal = _REFUSAL if _has(r"tool_input\W.{0,20}command", found) else r"(?i)\bblocked|refus|\bdenied"
    for source in found:
        statuses = re.finditer(_EXIT_2, source.text)
        refuses = any(re.search(refusal, source.around(each.start(), 3)) for each in statuses)
        if refuses or re.search(rf"permissionDecision{_IS}{_QUOTE}deny", source.text):
            keys, document = handler.group.keys[:-1], handler.file.document
            is_alone = len(document.get(keys)) == len(handler.group.fields["hooks"]) == 1
            fix = edits.rename_key(document, keys, "PreToolUse") if is_alone and not handler.loss else None
            message = "A hook here refuses a call that has already run. Move it to `PreToolUse`."
            return Problem(document.key_span(keys) if is_alone else handler.keys, message, fix)
    return None


@rule("hook-output-ignored", "error", on=HOLDERS, keys=HOLDER_KEYS)
def hook_output_ignored(file: File, config: Config) -> Iterator[Problem]:
    """A hook prints a decision in a shape that Claude Code ignores.

    The call goes ahead. A `permissionDecision` belongs in `hookSpecificOutput`, beside a `hookEventName`
    that names the event. The top-level `decision` takes `block`, not `deny`.

    With: .claude/settings.json
        {"hooks": {"PreToolUse": [{"matcher": "WebFetch", "hooks": [
          {"type": "command", "command": "${CLAUDE_PROJECT_DIR}/refuse.sh", "args": []}
        ]}]}}
    Bad: refuse.sh (executable)
        #!/bin/sh
        echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}'
    Good: refuse.sh (executable)
        #!/bin/sh
        echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}'
    """
    for handler in handlers(file):
        found = sources(handler)
        for source in found:
            if fault := _output_fault(source, found):
                where, cause, way_out = fault
                # With exit 2 the call is blocked all the same.
                blocks = re.search(_EXIT_2, source.text[where.end() : where.end() + 400])
                message = f"{cause}, so Claude Code ignores this output. {way_out}."
                yield source.problem(where.span(), message, severity="info" if blocks else None)


def _output_fault(source: Source, found: list[Source]) -> tuple[re.Match[str], str, str] | None:
    text, event = source.text, source.handler.event
    name_it = f'`"hookEventName": "{event}"`'
    wrapped = re.search(rf"hookSpecificOutput(?={_IS}\{{)", text)
    if wrapped and not _has("hookEventName", found):
        return wrapped, "`hookSpecificOutput` lacks `hookEventName`", f"Add {name_it}"
    names = list(re.finditer(rf"hookEventName{_IS}(?:{_QUOTE}(\w++){_QUOTE})?", text))
    serves_others = re.search("hook_event_name|argv", text) or (
        source.run and len(source.run.command.words) > 2
    )
    if names and all(name[1] and name[1] != event for name in names) and not serves_others:
        too_late = event == "PostToolUse" and "permissionDecision" in text
        cause = f"`hookEventName` is {code(names[0][1])}, and the hook runs on {event}"
        return None if too_late else (names[0], cause, f"Write {name_it}")
    if event == "PermissionRequest" and not serves_others and not _has("behavior", found):
        if other := re.search(rf"permissionDecision(?={_IS}{_QUOTE})", text):
            return other, "`permissionDecision` is for PreToolUse", 'Write `"decision": {"behavior": …}`'
    elif event == "PreToolUse":
        bare = re.search(rf"permissionDecision(?={_IS}{_QUOTE})", text)
        if bare and not _has("hookSpecificOutput", found):
            return (
                bare,
                "`permissionDecision` stands at the top level",
                f"Put it in `hookSpecificOutput`, with {name_it}",
            )
        if astray := re.search(r"permissionDecision[^\n]{0,300}'\s*+>&2", text):
            return astray, "The decision goes to stderr", "Print it to stdout"
        if wrong := re.search(rf"permissionDecision{_IS}{_QUOTE}(block|approve|reject|denied)\b", text):
            return wrong, f"{code(wrong[1])} is no `permissionDecision`", "Use `allow`, `deny` or `ask`"
    denies = re.search(rf"(?<=[{{,\s])\\?[\"']?decision\\?[\"']?\s*+:\s*+{_QUOTE}(deny|reject)\b", text)
    if denies and event in BLOCKED and not _has("permissionDecision", found):
        return denies, f"{code(denies[1])} is no `decision`", "Write `block`"
    return None
