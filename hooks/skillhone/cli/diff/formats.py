"""The output of `diff`. `is_new` says that there is nothing to compare with."""

import json
import os
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from skillhone.base.escape import for_markdown, for_terminal
from skillhone.base.redaction import redact
from skillhone.base.wording import count, excerpt
from skillhone.claude.setup.comparison import Comparison
from skillhone.claude.setup.comparison.change import Change
from skillhone.cli.project import shown
from skillhone.cli.style import paint
from skillhone.jobs.layout import as_comment

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}
_COMPONENTS = ("skill", "command", "agent", "rule", "style")
_FEW = 3  # More alike changes than this share a row.
_LONGEST_TEXT, _LONGEST_COMMAND, _LONGEST_LIST = 100, 2000, 6000
_CAVEAT = "This is what the files declare. It does not judge the scripts, or what a skill tells Claude to do."


class Row(NamedTuple):
    widens: bool
    sign: str
    what: str
    path: str
    details: list[str]


def as_json(found: list[Comparison], is_new: bool) -> str:
    changes = [
        {
            "kind": change.kind,
            "name": change.name,
            "path": shown(change.path),
            "change": change.change,
            "widens": change.widens,
            "before": change.before,
            "after": change.after,
            "note": change.note,
        }
        for part in found
        for change in part.changes
    ]
    widening = sum(change.widens for part in found for change in part.changes)
    summary = {
        "changes": len(changes),
        "widening": widening,
        "always_on_tokens": _tokens(found),
        "edited": _edited(found),
    }
    return json.dumps({"changes": changes, "summary": summary}, indent=2)


def as_text(found: list[Comparison], is_new: bool) -> str:
    lines = []
    for title, rows in _sections(found):
        lines.append(paint(for_terminal(title), "bold"))
        for row in rows:
            mark = paint("widens ", "error") if row.widens else " " * len("widens ")
            line = f"{row.sign} {for_terminal(row.what)}  {paint(for_terminal(row.path), 'dim')}"
            lines.append(f"  {line}" if is_new else f"  {mark}{line}")
            indent = " " * (4 if is_new else 11)
            lines += (indent + for_terminal(detail) for detail in row.details)
        lines.append("")
    return "\n".join([*lines, _summary(found, is_new)])


def as_markdown(found: list[Comparison], is_new: bool) -> str:
    """What widens comes first, so that it is not what is cut."""
    rows = sorted((row for _, rows in _sections(found) for row in rows), key=lambda row: not row.widens)
    table = ["| | Change | File | Details |", "|---|---|---|---|"]
    for row in rows:
        cells = [
            for_markdown(f"{row.sign} {row.what}"),
            for_markdown(row.path),
            "<br>".join(map(for_markdown, row.details)),
        ]
        table.append(f"| {'**widens**' if row.widens and not is_new else ''} | {' | '.join(cells)} |")
    return as_comment(["## skillhone diff"], [_summary(found, is_new)], table if rows else [])


FORMATS = {"text": as_text, "json": as_json, "markdown": as_markdown}


def _sections(found: list[Comparison]) -> Iterator[tuple[str, list[Row]]]:
    """When many plugins change and keep their versions, that is reported once."""
    stale = [change for part in found for change in part.changes if change.kind == "version"]
    is_sweep = len(stale) > _FEW
    for part in found:
        changes = [change for change in part.changes if not is_sweep or change.kind != "version"]
        if rows := list(_rows(changes)):
            yield _title(part), rows
    if is_sweep:
        names = ", ".join(f"{change.name} {change.after}" for change in stale)
        folder = shown(os.path.commonpath([change.path for change in stale]))
        what = f"{len(stale)} plugins changed and kept their versions, so their users get nothing"
        yield "Versions", [Row(False, "~", what, folder, [excerpt(names, _LONGEST_LIST)])]


def _title(part: Comparison) -> str:
    if part.kind == "catalog":
        return "Loose files"
    growth = part.tokens[1] - part.tokens[0]
    tokens = f", {growth:+,} always-on tokens" if growth else ""
    return f"{part.kind.capitalize()} {part.name} ({shown(part.path)}){tokens}"


def _edited(found: list[Comparison]) -> list[str]:
    return sorted({shown(path) for part in found for path in part.edited})


def _tokens(found: list[Comparison]) -> int:
    return sum(part.tokens[1] - part.tokens[0] for part in found)


def _summary(found: list[Comparison], is_new: bool) -> str:
    changes = [change for part in found for change in part.changes]
    widening, growth = sum(change.widens for change in changes), _tokens(found)
    tokens = f" Always-on tokens: {growth:+,} (an estimate)." if growth else ""
    if is_new:
        return _CAVEAT + tokens
    edited = len(_edited(found))
    unread = f" Read `git diff` for the text of {count(edited, 'edited file')}." if edited else ""
    if not changes:
        return f"No change to what loads, starts by itself or is allowed.{tokens}{unread}"
    verdict = {0: "none widens", 1: "1 widens"}.get(widening, f"{widening:,} widen")
    return f"{count(len(changes), 'change')}; {verdict}.{tokens}{unread}"


def _rows(every: list[Change]) -> Iterator[Row]:
    groups: dict[object, list[Change]] = {}
    for number, change in enumerate(sorted(every, key=lambda change: (not change.widens, change.path))):
        groups.setdefault(_alike(change) or number, []).append(change)
    for changes in groups.values():
        first, names = changes[0], ", ".join(change.name for change in changes)
        sign = _SIGNS[first.change]
        if first.kind == "permission" or (first.kind == "tool" and not first.after):
            label = first.after or first.before or "tool"
            yield Row(first.widens, sign, f"{label} {excerpt(names, _LONGEST_LIST)}", shown(first.path), [])
        elif first.kind == "hook":
            yield _row(first._replace(name=", ".join(dict.fromkeys(change.name for change in changes))))
        elif len(changes) > _FEW:
            folder = shown(os.path.commonpath([change.path for change in changes]))
            details = [excerpt(names, _LONGEST_LIST), *filter(None, [first.note])]
            what = count(len(changes), first.kind.replace("listing", "listing line"))
            yield Row(first.widens, sign, what, folder, details)
        else:
            yield from map(_row, changes)


def _alike(change: Change) -> object:
    """What changes have in common if they can share a row."""
    if change.kind in ("permission", "tool"):
        return change.kind, change.path, change.before, change.after, change.widens
    if change.kind == "hook":
        return change._replace(name="")
    if change.kind in ("listing", "offer", *_COMPONENTS) and not change.widens:
        is_field = change.kind in _COMPONENTS and change.change == "changed" and not change.note
        return change.kind, change.change, change.note, (change.before, change.after) if is_field else None
    return None


def _row(change: Change) -> Row:
    length = _LONGEST_TEXT if change.kind in ("listing", *_COMPONENTS) else _LONGEST_COMMAND
    before, after = (
        redact(text or "").removeprefix(f"- {change.name}: ") for text in (change.before, change.after)
    )
    if change.note and (change.kind in ("version", "listing") or after == f"- {change.name}"):
        details = []
    elif before and after and before != after:
        # A long text is shown from where it starts to differ.
        same = sum(1 for _ in takewhile(bool, map(str.__eq__, before, after)))
        start = max(same - 20, 0) if max(len(before), len(after)) > length else 0
        lead = "…" if start else ""
        details = [
            f"{label}: {lead}{excerpt(text[start:], length)}"
            for label, text in (("was", before), ("now", after))
        ]
    elif change.kind in _COMPONENTS and not after:
        details = []
    else:
        details = [excerpt(after or before, length)]
    what = f"{change.kind} {excerpt(change.name, _LONGEST_COMMAND)}"
    details = list(filter(None, [*details, change.note]))
    return Row(change.widens, _SIGNS[change.change], what, shown(change.path), details)
