"""What differs in what runs and what is allowed, in words."""

import json
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from skillhone.base.paths import relative
from skillhone.base.redaction import redact_address, redact_data
from skillhone.base.wording import listed
from skillhone.claude.setup.comparison.change import Change
from skillhone.claude.setup.effects import EVERY_MCP_TOOL, PRESENCES, RULE_KINDS, Effect
from skillhone.claude.setup.widening import widenings

_KINDS = {
    "guard": "hook",
    "command": "shell",
    "restriction": "setting",
    "skill": "trigger",
    "plugin": "offer",
}
_WHAT_RUNS = ("command", "url", "prompt", "tool")


def effect_changes(before: frozenset[Effect], after: frozenset[Effect], top: str) -> Iterator[Change]:
    """Paths in the words start at `top`."""
    wider = {widening.effect for widening in widenings(before, after)}
    for old, new in _paired(sorted(before - after), sorted(after - before)):
        effect = new or old
        assert effect
        if effect.kind in PRESENCES:
            continue
        kind = "permission" if effect.kind in RULE_KINDS and effect.kind != "tool" else effect.kind
        name = "every MCP tool" if (effect.kind, effect.name) == ("tool", EVERY_MCP_TOOL) else effect.name
        was, now = (side and _in_words(side, top) for side in (old, new))
        notes = [_script_note(old, new), _host_note(old, new)]
        if was == now and not any(notes):
            notes.append("A value that is hidden here has changed.")
        widens = old in wider or new in wider
        yield Change(
            _KINDS.get(kind, kind), name, effect.path, was, now, widens, " ".join(filter(None, notes))
        )


def _paired(removed: list[Effect], added: list[Effect]) -> Iterator[tuple[Effect | None, Effect | None]]:
    """Puts each with the one that took its place, if that is clear. The surest signs are tried first."""
    signs: list[Callable[[Effect], object]] = [
        lambda effect: effect.detail,
        lambda effect: _hook_field(effect, *_WHAT_RUNS),
        lambda effect: _hook_field(effect, "matcher"),
    ]
    for sign in signs:
        groups: dict[object, tuple[list[Effect], list[Effect]]] = {}
        for side, effects in enumerate((removed, added)):
            for effect in effects:
                key = (_KINDS.get(effect.kind, effect.kind), effect.name, effect.path, sign(effect))
                groups.setdefault(key, ([], []))[side].append(effect)
        removed, added = [], []
        for old, new in groups.values():
            if len(old) == len(new) == 1:
                yield old[0], new[0]
            else:
                removed += old
                added += new
    yield from ((effect, None) for effect in removed)
    yield from ((None, effect) for effect in added)


def _hook_field(effect: Effect, *names: str) -> str:
    fields = json.loads(effect.detail) if effect.kind in ("guard", "hook") else {}
    return next((str(fields[name]) for name in names if name in fields), "")


def _in_words(effect: Effect, top: str) -> str:
    if effect.kind in RULE_KINDS:
        return "" if effect.kind == "tool" else effect.kind
    if effect.kind == "skill":
        return "Claude can start it, with its tools, commands and hooks"
    if not effect.detail:
        return ""
    value = json.loads(effect.detail)
    if effect.kind in ("setting", "restriction"):
        # Under its name, which can show that it is a secret.
        name = effect.name.rpartition(".")[2]
        return _plain(*redact_data({name: _without_addresses(value)}).values())
    if not isinstance(value, dict):
        return _plain(redact_data(_without_addresses(value)))
    fields = redact_data(_without_addresses(value))
    if effect.kind == "plugin" and isinstance(fields["source"], str):
        fields["source"] = "./" + relative(fields["source"], top)
    if fields.get("type") in ("command", "stdio"):
        del fields["type"]
    command = [fields.pop("command", None)]
    if isinstance(fields.get("args"), list):
        command += fields.pop("args")
    parts = [" ".join(_plain(word) for word in command if word is not None)]
    parts += [f"{name}: {_plain(member)}" for name, member in fields.items() if name != "matcher"]
    matcher = f"on {fields['matcher']}: " if "matcher" in fields else ""
    return matcher + ", ".join(filter(None, parts))


def _without_addresses(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_addresses(member) for name, member in value.items() if member not in ({}, [])}
    is_address = isinstance(value, str) and re.fullmatch(r"\w+://\S+", value) and not value.endswith(".git")
    return redact_address(value) if is_address else value


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _script_note(old: Effect | None, new: Effect | None) -> str:
    if not new:
        return ""
    was = {script.path: script for script in old.scripts} if old else {}
    now = {script.path: script for script in new.scripts}
    found: dict[str, list[str]] = {}
    for path in sorted({*was, *now}):
        if path not in now:
            verb = "No longer runs"
        elif path not in was:
            verb = "May now run" if old else "May run"
        elif was[path].text != now[path].text:
            verb = "Edited:"
        elif was[path].is_executable != now[path].is_executable:
            verb = "Now executable:" if now[path].is_executable else "No longer executable:"
        else:
            continue
        found.setdefault(verb, []).append(os.path.basename(path))
    return " ".join(f"{verb} {listed(dict.fromkeys(names))}." for verb, names in found.items())


def _host_note(old: Effect | None, new: Effect | None) -> str:
    hosts = sorted(_hosts(new) - _hosts(old))
    return f"Its scripts name {listed(hosts, most=20)}." if hosts else ""


def _hosts(effect: Effect | None) -> set[str]:
    """Where data may go. A script can also put an address together, which this does not show."""
    texts = (script.text for script in effect.scripts) if effect else ()
    return {
        host for text in texts for host in re.findall(r"(?:https?|wss?)://(?:[^/@\s]*+@)?(\w[\w.-]*\w)", text)
    }
