"""What differs in what loads, and in what the model is told of it."""

import json
from collections.abc import Iterator

from skillhone.base.redaction import redact_data
from skillhone.claude.setup.comparison.change import Change
from skillhone.claude.setup.snapshot import ComponentState

# These show in the listing, or in what runs and what is allowed.
_SHOWN_ELSEWHERE = frozenset(
    {"name", "description", "when_to_use", "allowed-tools", "disallowed-tools", "disallowedTools", "tools"}
    | {"hooks", "mcpServers", "permissionMode", "disable-model-invocation"}
)
# These are for people, and Claude never sees them.
_WITHOUT_BEARING = frozenset({"argument-hint", "color", "compatibility", "license", "metadata", "version"})
_DROPPED = "It is listed by name alone, as the listing's budget is used up."


def component_changes(old: ComponentState | None, new: ComponentState | None) -> Iterator[Change]:
    state = new or old
    assert state
    if not (old and old.loads and new and new.loads):
        if (old and old.loads) or (new and (new.loads or not old)):
            note = f"It does not load: {new.reason}." if new and not new.loads else ""
            if new and new.dropped:
                note = _DROPPED
            was = (_line(old) or "") if old and old.loads else None
            now = (_line(new) or "") if new and (new.loads or not old) else None
            yield Change(state.kind, state.name, state.path, was, now, note=note)
        return
    if old.name != new.name:
        yield Change(new.kind, new.name, new.path, old.name, new.name, note="It is renamed.")
    if _description(old) != _description(new):
        yield Change("listing", new.name, new.path, _line(old), _line(new), note=_listing_note(old, new))
    fields = {*old.fields, *new.fields} - _SHOWN_ELSEWHERE - _WITHOUT_BEARING
    if differing := sorted(name for name in fields if old.fields.get(name) != new.fields.get(name)):
        yield Change(new.kind, new.name, new.path, _fields(old, differing), _fields(new, differing))


def _line(state: ComponentState) -> str | None:
    """An agent's line ends in its tools, whose changes are reported separately."""
    return (
        state.listing.rpartition(" (Tools: ")[0] if state.listing and state.kind == "agent" else state.listing
    )


def _description(state: ComponentState) -> str | None:
    line = _line(state)
    return line and line.partition(": ")[2]


def _listing_note(old: ComponentState, new: ComponentState) -> str:
    if not new.listing:
        return f"Claude is no longer told of it: {new.reason}."
    if new.dropped != old.dropped:
        return _DROPPED if new.dropped else "Its description fits again."
    return "Its description is cut short." if new.cut and not old.cut else ""


def _fields(state: ComponentState, names: list[str]) -> str:
    fields = redact_data({name: state.fields.get(name) for name in names})
    written = {name: value if isinstance(value, str) else json.dumps(value) for name, value in fields.items()}
    return ", ".join(f"no {name}" if fields[name] is None else f"{name}: {written[name]}" for name in written)
