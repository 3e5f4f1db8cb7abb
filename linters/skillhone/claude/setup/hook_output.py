"""What a hook's exit status and output mean on an event, and which parts of them have no effect."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillhone.base.wording import code, listed
from skillhone.claude.known.hook_output import OUTPUT, PROTOCOLS
from skillhone.syntax import js_text
from skillhone.syntax.document import KeyPath
from skillhone.syntax.flow.values import UNKNOWN
from skillhone.syntax.schema import Mismatch, Shape, mismatches

SPECIFIC = "hookSpecificOutput"
_TOP_DECISIONS = {"block": "deny", "approve": "allow"}


class Ignored(NamedTuple):
    """A part of the output that has no effect."""

    # "refused": all of the JSON, for a wrong field.    "syntax": all of it, since it is not one JSON object.
    # "misplaced": a field on the wrong level.          "unread": a field that this event does not read.
    # "unknown": any other key.                         "text": plain text with exit 0.
    # "reason": stdout beside exit 2.                   "status": the exit status.
    cause: str
    why: str  # Whole sentences, with the way out.
    keys: KeyPath = ()  # The field, where one is to blame.
    value: Any = None  # Of an unknown key.


class Outcome(NamedTuple):
    # "deny" blocks what the event is about, and "feedback" gives Claude a reason after the fact.
    # "allow", "ask" and "defer" answer for a permission. Empty when the hook decides nothing.
    decision: str = ""
    reason: str = ""
    context: str = ""  # What Claude is told besides.
    message: str = ""  # What the user is shown.
    updated_input: dict[str, Any] | None = None
    stops: bool = False  # The turn ends. On PreToolUse the call still runs, unless it is denied too.
    failed: bool = False  # Claude Code reports a hook error, and goes on.
    ignored: tuple[Ignored, ...] = ()


def interpret(event: str, status: int, stdout: str, stderr: str = "") -> Outcome:
    """For a command hook that Claude Code waited for. `async` and `onFailure` are left to the caller.

    Output that was read from a script may hold UNKNOWN. A string with it passes for any value, and a key
    with it for any further keys.
    """
    protocol, text = PROTOCOLS[event], js_text.trim(stdout)
    if event == "WorktreeCreate":  # Its stdout is the path of the new worktree.
        return Outcome("deny", stderr.strip()) if status else Outcome()
    data = _parsed(text)
    outcome = _from_json(event, data) if isinstance(data, dict) else _from_text(event, status, text)
    if status == 2 and protocol.block:
        ignored = outcome.ignored
        if outcome.decision in ("deny", "feedback"):
            return outcome
        if text and not stderr.strip() and not outcome.context:
            why = "With exit 2 the reason is read from stderr, so this text is lost. Print it to stderr."
            ignored += (Ignored("reason", why),)
        return outcome._replace(decision=_block(event), reason=stderr.strip(), failed=False, ignored=ignored)
    if status and not isinstance(data, dict):
        why = f"Exit {status} blocks nothing on {event}."
        if protocol.block:
            why = f"Exit {status} only reports an error. Only exit 2 counts as a refusal."
        return outcome._replace(failed=True, ignored=(*outcome.ignored, Ignored("status", why)))
    if not status and not text and stderr.strip():
        return Outcome(
            ignored=(Ignored("text", "With exit 0, stderr goes only to the debug log." + how_to_tell(event)),)
        )
    return outcome


def how_to_tell(event: str) -> str:
    protocol = PROTOCOLS[event]
    if protocol.reads_text:
        return " To tell Claude, print plain text to stdout."
    if "additionalContext" in (protocol.fields or ()) and protocol.shows_message and "Stop" not in event:
        return f" Print JSON with `{SPECIFIC}.additionalContext` for Claude, or `systemMessage` for the user."
    return " To tell the user, print JSON with `systemMessage`." if protocol.shows_message else ""


def _block(event: str) -> str:
    return "deny" if PROTOCOLS[event].prevents else "feedback"


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=int)  # `int` refuses NaN, as JavaScript does.
    except (ValueError, RecursionError):
        return None


def is_answer(data: Any) -> bool:
    """Whether this is JSON that was written for Claude Code, and not a line of some log."""
    return isinstance(data, dict) and (not data or any(key in OUTPUT.fields for key in data))


def _from_text(event: str, status: int, text: str) -> Outcome:
    if not text:
        return Outcome()
    lines = [_parsed(line) for line in text.split("\n") if line.strip()]
    is_log = all(isinstance(line, dict) and not is_answer(line) for line in lines)
    # Lines of JSON that would each be refused pass for plain text, too.
    has_answer = not all(isinstance(line, dict) and any(_refusals(event, line)) for line in lines)
    if text.startswith("{") and text.endswith("}") and not is_log and has_answer:
        if _objects_in(text) > 1:
            why = "Stdout holds more than one JSON object, so Claude Code refuses them all. Print only one."
        else:
            why = "Stdout is not valid JSON, so Claude Code refuses it. Build it with a JSON encoder."
        return Outcome(failed=True, ignored=(Ignored("syntax", why),))
    context = text if PROTOCOLS[event].reads_text and status == 0 else ""
    if _objects_in(text) and not is_log and any(f'"{key}"' in text for key in OUTPUT.fields):
        why = (
            "Stdout holds other text beside the JSON, so Claude Code takes it all for plain text and "
            "acts on no field. Print that text to stderr."
        )
        return Outcome(context=context, ignored=(Ignored("syntax", why),))
    if context or status == 2:
        return Outcome(context=context)
    why = f"Plain stdout on {event} goes only to the debug log.{how_to_tell(event)}"
    return Outcome(ignored=(Ignored("text", why),))


def _objects_in(text: str) -> int:
    """How many JSON objects start a line or follow one another, up to two."""
    found, at, decoder = 0, 0, json.JSONDecoder()
    while found < 2 and at < len(text):
        if text[at] == "{":
            try:
                at, found = decoder.raw_decode(text, at)[1], found + 1
            except (ValueError, RecursionError):
                break
        else:
            at = text.find("\n{", at) + 1 or len(text)
    return found


def _from_json(event: str, data: dict[str, Any]) -> Outcome:
    protocol = PROTOCOLS[event]
    if refused := next(_refusals(event, data), None):
        return Outcome(failed=True, ignored=(refused,))
    ignored = tuple(_unread(event, data))
    specific = data.get(SPECIFIC)
    if not isinstance(specific, dict):
        specific = {}
    elif (named := specific.get("hookEventName", UNKNOWN)) != event and not _is_unknown(named):
        way_out = f'Write `"hookEventName": "{event}"`.' if protocol.fields else _takes_none(event)
        why = f"`hookEventName` is {code(named)} and the hook runs on {event}, so the fields beside it "
        ignored = (Ignored("refused", f"{why}are lost. {way_out}", (SPECIFIC, "hookEventName")),)
        if data.get("decision") != "block":
            return Outcome(failed=True, ignored=ignored)
        specific = {}
    read = {key: value for key, value in specific.items() if key in (protocol.fields or ())}
    decision, reason, updated_input = _decision(event, data, read)
    return Outcome(
        decision,
        reason,
        read.get("additionalContext", ""),
        data.get("systemMessage", "") if protocol.shows_message else "",
        updated_input if isinstance(updated_input, dict) else None,
        stops=protocol.can_stop and data.get("continue") is False,
        ignored=ignored,
    )


def _decision(event: str, data: dict[str, Any], specific: dict[str, Any]) -> tuple[str, str, Any]:
    """The decision, its reason, and the input that replaces the tool's."""
    if isinstance(answer := specific.get("decision"), dict):
        return answer.get("behavior", ""), answer.get("message", ""), answer.get("updatedInput")
    reason = specific.get("permissionDecisionReason") or data.get("reason", "")
    if data.get("decision") == "block" and PROTOCOLS[event].block:
        return _block(event), reason, None
    decision = specific.get("permissionDecision", "")
    if event == "PreToolUse" and not decision:
        decision = _TOP_DECISIONS.get(data.get("decision", ""), "")
    return decision, reason if decision else "", specific.get("updatedInput")


def _is_unknown(value: Any) -> bool:
    return isinstance(value, str) and UNKNOWN in value


def _takes_none(event: str) -> str:
    return f"{event} takes no `{SPECIFIC}`: remove it."


def _specific_shape(event: str) -> Shape:
    fields = {"hookEventName": Shape("string"), **(PROTOCOLS[event].fields or {})}
    return Shape("object", fields=fields, required=("hookEventName", *PROTOCOLS[event].required))


def _refusals(event: str, data: dict[str, Any]) -> Iterator[Ignored]:
    """What fails Claude Code's schema, which goes by the event that the output names."""
    found = list(mismatches(OUTPUT, data))
    if isinstance(specific := data.get(SPECIFIC), dict):
        named = specific.get("hookEventName", event)
        if _is_unknown(named):
            named = event
        if isinstance(named, str) and named in PROTOCOLS and PROTOCOLS[named].fields:
            found += mismatches(_specific_shape(named), specific, (SPECIFIC,))
        elif not PROTOCOLS[event].fields:
            why = f"Claude Code refuses this output. {_takes_none(event)}"
            yield Ignored("refused", why, (SPECIFIC,))
        else:
            found.append(Mismatch("value", (SPECIFIC, "hookEventName"), Shape(values=(event,)), named))
    for mismatch in found:
        holder = data
        for key in mismatch.keys[:-1]:
            holder = holder[key]  # type: ignore[index]
        may_be_there = mismatch.kind == "missing" and any(map(_is_unknown, holder))
        if mismatch.kind != "unknown" and not _is_unknown(mismatch.value) and not may_be_there:
            yield _refusal(event, mismatch)


def _refusal(event: str, mismatch: Mismatch) -> Ignored:
    name, shape, keys = code(mismatch.keys[-1]), mismatch.shape, mismatch.keys
    if mismatch.kind == "missing":
        cause, keys = f"{code(keys[-2])} lacks {name}", keys[:-1]
        way_out = f'Add `"hookEventName": "{event}"`' if name == "`hookEventName`" else "Add it"
    else:
        cause = f"{name} cannot be {code(mismatch.value)}"
        wanted = listed(shape.values, "or") if shape.values else f"a JSON {shape.types}"
        way_out = f"Write {wanted}, or leave the field out"
    return Ignored("refused", f"{cause}, so Claude Code refuses the whole output. {way_out}.", keys)


def _unread(event: str, data: dict[str, Any]) -> Iterator[Ignored]:
    protocol = PROTOCOLS[event]
    for key in data:
        if key not in OUTPUT.fields:
            yield _unknown((key,), data[key])
    if isinstance(specific := data.get(SPECIFIC), dict):
        for key in specific:
            if key not in _specific_shape(event).fields:
                yield _unknown((SPECIFIC, key), specific[key])
    decision = data.get("decision")
    if event == "PermissionRequest" and decision:
        why = f"{event} does not read this `decision`. Write `{SPECIFIC}.decision.behavior`."
        yield Ignored("misplaced", why, ("decision",))
    elif decision == "block" and not protocol.block:
        yield Ignored("unread", f"Nothing can be blocked on {event}.", ("decision",))
    if data.get("ok") is False and "reason" in data and not decision and event in ("Stop", "SubagentStop"):
        why = 'Only a `prompt` or `agent` handler answers with `ok`. Write `"decision": "block"`.'
        yield Ignored("unread", why, ("ok",))
    if data.keys() == {"reason"} and data["reason"]:
        why = f"Without a `decision`, nobody is given this `reason`.{how_to_tell(event)}"
        yield Ignored("unread", why, ("reason",))
    if data.keys() == {"continue", "reason"} and data["continue"] is False and protocol.can_stop:
        why = "This ends the turn, and `reason` is lost. Write `stopReason`, or refuse with a `decision`."
        yield Ignored("unread", why, ("reason",))
    if data.get("continue") is False and decision == "block" and event in ("Stop", "SubagentStop"):
        why = '`"continue": false` wins over `"decision": "block"`, so Claude stops. Remove it.'
        yield Ignored("unread", why, ("continue",))
    if data.get("continue") is False and not protocol.can_stop:
        yield Ignored("unread", f"`continue` stops nothing on {event}.", ("continue",))
    if data.get("systemMessage") and not protocol.shows_message:
        yield Ignored("unread", f"`systemMessage` is not shown on {event}.", ("systemMessage",))


def _unknown(keys: KeyPath, value: Any) -> Ignored:
    return Ignored("unknown", f"{code(keys[-1])} means nothing to Claude Code.", keys, value)
