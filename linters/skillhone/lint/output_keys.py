"""What the unknown keys in a hook's output were meant to be."""

from skillhone.base.wording import code, listed
from skillhone.claude.known.hook_output import OUTPUT, PROTOCOLS
from skillhone.claude.setup.hook_output import SPECIFIC, Ignored, Outcome, how_to_tell
from skillhone.lint.guesses import MISTAKEN_OUTPUTS


def ignored_parts(event: str, outcome: Outcome) -> list[Ignored]:
    """An unknown key that seems to stand for a field gets the cause "misplaced", "unread" or "mistaken"."""
    return [_with_guess(event, part) if part.cause == "unknown" else part for part in outcome.ignored]


def _with_guess(event: str, unknown: Ignored) -> Ignored:
    keys, value = unknown.keys, unknown.value
    key, fields = str(keys[-1]), PROTOCOLS[event].fields or {}
    spelled = key.replace("_", "").lower()
    names = [*OUTPUT.fields, *(name for protocol in PROTOCOLS.values() for name in protocol.fields or ())]
    meant = next((name for name in names if name.lower() == spelled), None)
    cause = "misplaced" if meant else "mistaken"
    if not meant and value:
        refuses = value in ("block", "blocked", "deny") or (
            value is True and spelled.startswith(("block", "deny"))
        )
        meant = "decision" if refuses else MISTAKEN_OUTPUTS.get(key)
        if not meant and len(keys) > 1 and spelled.endswith("context"):
            meant = "additionalContext"
    if meant == "decision" and cause == "mistaken" and not PROTOCOLS[event].block:
        return Ignored(
            cause, f"{code(key)} blocks nothing, as {event} cannot block.{how_to_tell(event)}", keys
        )
    if meant in ("reason", "decision") and "permissionDecision" in fields and len(keys) > 1:
        meant = "permissionDecisionReason" if meant == "reason" else "permissionDecision"
    if meant == "systemMessage" and cause == "mistaken":
        advice = " Give a decision's text as `reason`." if PROTOCOLS[event].block else ""
        return Ignored(
            cause,
            f"{code(key)} means nothing to Claude Code, so this text is lost.{how_to_tell(event)}{advice}",
            keys,
        )
    if meant in fields:
        way_out = f"Write `{SPECIFIC}.{meant}`"
        if len(keys) == 1:
            way_out += f', beside `"hookEventName": "{event}"`'
    elif meant in OUTPUT.fields:
        way_out = f"Write {code(meant)} at the top level"
    elif meant in names and meant not in ("action", "content", "retry"):
        readers = [name for name, protocol in PROTOCOLS.items() if meant in (protocol.fields or ())]
        why = f"{event} does not read {code(key)}. It is for {listed(readers, most=3)}."
        return Ignored("unread" if cause == "misplaced" else cause, why, keys)
    else:
        return unknown
    place = "at the top level" if len(keys) == 1 else f"in `{SPECIFIC}`"
    what = f"{code(key)} {place}" if cause == "misplaced" else code(key)
    return Ignored(cause, f"Claude Code ignores {what}. {way_out}.", keys)
