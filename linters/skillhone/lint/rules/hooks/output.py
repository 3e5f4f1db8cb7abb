"""What a hook prints, held against what Claude Code reads on its event."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from skillhone.base.limits import MAX_SHOWN
from skillhone.claude.disk.components import File
from skillhone.claude.known.hook_output import PROTOCOLS
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup.hook_output import Ignored, Outcome, interpret
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Severity
from skillhone.lint.output_keys import ignored_parts
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.sources import Source, once_a_message, sources, sources_in
from skillhone.syntax.document import Span
from skillhone.syntax.flow.steps import CHECK, MODE, OTHER, Path, Step
from skillhone.syntax.flow.values import FROM_INPUT, UNKNOWN, VERBATIM, is_literal, printed
from skillhone.syntax.shell import SHELLS

_CHANGES_INPUT = r"""jq [^\n|]{0,100}?["'](\.tool_input\.[\w$]++) *+[|+]?=(?!=)"""
# That it did nothing, or passes on an exception's text. Nobody waits for that.
_STATUS_NOTE = rf'"status": ?"(?:skipped"|error", ?"message": ?"{UNKNOWN}+")'
# What a hook asks for, after which its test of git or of a file passes. This is a guess.
_CLEARS_CONDITION = r"(?i)\b(?:commit|push|stash|delete|remove)\b"


class Lost(NamedTuple):
    span: Span
    why: str
    severity: Severity | None = None


def once_each(source: Source, found: Iterable[Lost]) -> Iterator[Problem]:
    """A script tends to repeat one mistake wherever it prints."""
    places: dict[tuple[str, Severity | None], set[Span]] = {}
    for lost in found:
        places.setdefault((lost.why, lost.severity), set()).add(lost.span)
    for (why, severity), spans in places.items():
        more = f" ({len(spans) - 1:,} more like it in this script.)" if len(spans) > 1 else ""
        yield source.problem(min(spans), why + more, severity=severity)


def with_text(path: Path, stream: str) -> list[Step]:
    """The prints to a stream that are sure to hold something."""
    return [
        step for step in path.prints if step.kind == stream and printed(step.value).strip(UNKNOWN + " \n")
    ]


def _is_object(text: str) -> bool:
    """Whether it stands in braces, and nothing unknown in it could add to its structure."""
    bare = re.sub(r'(?s)"(?:[^"\\]|\\.)*+"', "", text).strip()
    return bare.startswith("{") and bare.endswith("}") and UNKNOWN not in bare


def _has_effect(outcome: Outcome) -> bool:
    return bool(
        outcome.decision or outcome.context or outcome.message or outcome.updated_input or outcome.stops
    )


@rule("hook-output-ignored", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_message
def hook_output_ignored(file: File, config: Config) -> Iterator[Problem]:
    """A hook prints JSON that Claude Code refuses, or a field that it does not read there.

    A guard lets the call through, and context never reaches Claude. Stdout must hold one JSON object and
    nothing else. `permissionDecision` and `additionalContext` belong in `hookSpecificOutput`, beside a
    `hookEventName` that names the event. One wrong value, such as `"decision": "deny"`, voids all of it.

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
    for source in sources_in(file):
        if source.is_heard:
            found = [lost for path in source.flow.paths for lost in _ignored_on(source, path)]
            yield from once_each(source, found)
            yield from once_each(source, _input_printed_back(source))


def _input_printed_back(source: Source) -> Iterator[Lost]:
    if source.handler.event != "PreToolUse" or "updatedInput" in source.code:
        return
    change = source.search(_CHANGES_INPUT)
    if change and any(step.value.strip() == FROM_INPUT for step in source.flow.of_kind("stdout")):
        why = (
            "Claude Code does not read the input back, so the call runs unchanged. "
            "Print the new `tool_input` as `hookSpecificOutput.updatedInput`."
        )
        yield Lost(Span(*change.span(1)), why, "warning")


def in_pieces(step: Step) -> list[Step]:
    """A line of text and then an object, from one print. After more lines, the object may be an example."""
    line, _, rest = step.value.partition("\n")
    if _is_object(printed(rest)) and line.strip()[:1] not in ("", "{", "[") and is_literal(line[:1]):
        return [step._replace(value=line + "\n"), step._replace(value=rest)]
    return [step]


def _stands_in(first: Step, second: Step) -> bool:
    """In `main().catch(handler)`, the handler prints where `main` did not get that far."""
    if second.branches[-1:] != (CHECK,) or CHECK in first.branches:
        return False
    calls = (span for span in second.spans[:-1] if span not in first.spans)
    return any(call.start <= span.start < call.end for call in calls for span in first.spans)


def _ignored_on(source: Source, path: Path) -> Iterator[Lost]:
    event = source.handler.event
    steps = [piece for step in with_text(path, "stdout") for piece in in_pieces(step)]
    objects = [step for step in steps if _is_object(printed(step.value))]
    whole = printed("".join(step.value for step in steps))
    if any(re.match(r'\s*+(?:[{}\]"]|\[\s*+$)', step.value) for step in steps if step not in objects):
        # It is printed in pieces, some of which may be missing here.
        if _is_json(whole):
            yield from _ignored_in(source, path, steps[0], whole)
        return
    for step in objects:
        yield from _ignored_in(source, path, step, printed(step.value))
        if VERBATIM in step.value and path.status != 2:
            why = (
                "Text from the input goes into this JSON as it is. With a quote or a line break in it, "
                "Claude Code refuses the output. Build it with an encoder, such as `jq -n --arg`."
            )
            yield Lost(step.spans[-1], why, "warning")
    is_fallback = len(objects) == 2 and _stands_in(*objects)
    if objects and len(steps) > 1 and not is_fallback and not any(MODE in step.branches for step in steps):
        alone = interpret(event, path.status or 0, printed(objects[0].value))
        together = interpret(event, path.status or 0, whole)
        is_still_told = together.context and not _has_effect(alone._replace(context=""))
        if len(objects) > 1 or (_has_effect(alone) and not is_still_told and path.status != 2):
            culprit = objects[1] if len(objects) > 1 else next(step for step in steps if step not in objects)
            span = next((span for span in culprit.spans if span not in objects[0].spans), culprit.spans[-1])
            yield from (Lost(span, part.why) for part in together.ignored if part.cause == "syntax")
    if path.status in (0, 1) and not objects:
        for step in with_text(path, "stderr"):
            text = printed(step.value)
            if _is_object(text) and _has_effect(interpret(event, 0, text)):
                why = "This JSON goes to stderr, where Claude Code does not look for it. Print it to stdout."
                yield Lost(step.spans[-1], why)


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def _ignored_in(source: Source, path: Path, step: Step, text: str) -> Iterator[Lost]:
    event = source.handler.event
    outcome = interpret(event, 0, text)
    # One script may serve several events, or other programs than Claude Code.
    others = {user.event for user in source.users} - {event}
    if step.branches and any(not interpret(other, 0, text).ignored for other in others):
        return
    for part in sorted(ignored_parts(event, outcome), key=lambda part: part.cause in ("unread", "mistaken")):
        is_for_us = f'"{event}"' in text or part.why.startswith("`hookSpecificOutput` lacks")
        is_repeated = part.cause == "misplaced" and _has_effect(outcome) and _is_also_spelt(text, part)
        is_repeated = is_repeated or (part.cause == "misplaced" and _has_right_twin(source, step, part))
        if part.cause != "unknown" and not is_repeated and (is_for_us or MODE not in step.branches):
            is_log = part.keys == ("message",) and re.search(_STATUS_NOTE, text)
            yield Lost(
                place_of(source, step, part), part.why, "info" if is_log else _severity(event, path, part)
            )
            return


def _is_also_spelt(text: str, part: Ignored) -> bool:
    """Whether the object has the key twice, in any case and with or without underscores."""
    return text.replace("_", "").lower().count(f'"{part.keys[-1]}"'.replace("_", "").lower()) > 1


def _has_right_twin(source: Source, step: Step, part: Ignored) -> bool:
    """Whether its function prints the field rightly in another branch, so this is for another program."""
    if len(step.spans) < 2 or step.branches[-1:] != (OTHER,):
        return False
    twins = (other for other in source.flow.of_kind("stdout") if other.spans[:-1] == step.spans[:-1])
    texts = (printed(twin.value) for twin in twins if f'"{part.keys[-1]}"' in twin.value)
    return any(not interpret(source.handler.event, 0, text).ignored for text in islice(texts, MAX_SHOWN))


def _severity(event: str, path: Path, part: Ignored) -> Severity | None:
    if path.status == 2 and PROTOCOLS[event].block:
        return "info"  # It blocks all the same.
    if part.cause == "unread" and len(part.keys) == 1:
        return "info" if part.keys == ("systemMessage",) else "warning"
    return "warning" if part.cause == "mistaken" else None


@lru_cache(maxsize=64)
def _keys_in(text: str, name: str) -> list[Span]:
    pattern = rf"(?<![\w/-]){re.escape(name)}(?=\\?[\"']|[:=,])"
    return [Span(*key.span()) for key in re.finditer(pattern, text)]


def place_of(source: Source, step: Step, part: Ignored) -> Span:
    """Where the key is written: in the print, in a call that leads to it, or else last before one of them."""
    if part.keys:
        found = _keys_in(source.code, str(part.keys[-1]))
        for span in reversed(step.spans):
            if inside := [key for key in found if span.start <= key.start < span.end]:
                return inside[0]
        if found:
            return max((key for key in found if key.start < step.spans[-1].start), default=found[0])
    return step.spans[-1]


@rule("hook-never-stops", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
def hook_never_stops(file: File, config: Config) -> Iterator[Problem]:
    """A `Stop` or `SubagentStop` hook sends Claude back to work, and has no way to let it go.

    The hook fires again when Claude next stops, so the turn goes round and spends tokens. The input's
    `stop_hook_active` is true from the second time on. A hook with a condition is left alone if it runs a
    program, writes a file, reads what Claude said, or asks for what ends the condition, such as a commit.

    Bad: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo 'Review it.' >&2; exit 2"}]}]}}
    Good: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "jq -e .stop_hook_active || { echo 'Review it.' >&2; exit 2; }"}
        ]}]}}
    """
    for source in sources_in(file):
        handler = source.handler
        if handler.event not in ("Stop", "SubagentStop") or {"once", "async"} & handler.fields.keys():
            continue
        if (
            not source.is_heard
            or not source.ends_hook
            or any(run.start.is_conditional for run in source.chain)
        ):
            continue
        for path in source.flow.paths:
            stdout = with_text(path, "stdout")
            outcome = interpret(
                handler.event, path.status or 0, printed("".join(step.value for step in stdout))
            )
            cause = path.exit if path.status == 2 else next(iter(stdout), None)
            if not cause or not (outcome.decision or outcome.context) or outcome.stops:
                continue
            is_gate = any(re.search(_CLEARS_CONDITION, step.value) for step in path.prints)
            if not cause.guards or (
                MODE not in cause.branches and not is_gate and _has_no_memory(source, outcome)
            ):
                when = "While its condition holds, this" if cause.guards else "This"
                message = (
                    f"{when} runs each time, so {PROTOCOLS[handler.event].block}. "
                    "Print nothing and exit 0 when the input's `stop_hook_active` is true."
                )
                yield source.problem(cause.spans[-1], message)
                break


def _has_no_memory(source: Source, outcome: Outcome) -> bool:
    """Whether it neither runs a check nor leaves a mark, and cannot tell the second stop from the first."""
    if source.flow.acts or not source.flow.is_complete:
        return False
    if outcome.decision and source.language not in SHELLS:
        return False  # Any function from elsewhere may run a check.
    tells = "stop_hook_active|last_assistant_message|transcript_path"
    return not any(other.search(tells) for other in sources(source.handler))
