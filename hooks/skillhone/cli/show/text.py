"""The text format of `skillhone show`."""

import json
import shlex
from collections.abc import Iterator
from itertools import groupby

from skillhone.base.escape import for_terminal
from skillhone.base.wording import count
from skillhone.claude.known.tools import CORE_TOOLS, NAMED_ONLY_TOOLS
from skillhone.cli.show.data import Row
from skillhone.cli.show.sizes import size_table
from skillhone.cli.style import paint

_MOST_IN_FULL = 100
# These have a line of their own, or are part of the listing.
_SHOWN_ELSEWHERE = ("name", "description", "when_to_use", "tools", "allowed-tools", "hooks")


def render(shown: dict[str, list[Row]], in_full: bool = True) -> str:
    components, hooks = shown["components"], shown["hooks"]
    if not shown["scopes"]:
        return "No skills, commands, agents or hooks here."
    kinds = [row["kind"] for row in components] + ["hook"] * len(hooks)
    totals = ", ".join(count(kinds.count(kind), kind) for kind in ("skill", "command", "agent", "hook"))
    if "workflow" in kinds:
        totals += ", " + count(kinds.count("workflow"), "workflow")
    lost = sum(not row["loads"] for row in components + hooks + shown["servers"])
    dropped = sum(row["dropped"] for row in components)
    summary = f"{totals}. Not loaded: {lost:,}. Descriptions dropped: {dropped:,}."
    table = "\n".join(size_table(shown))
    if len(components) > _MOST_IN_FULL and not in_full:
        return f"{table}\n\n{summary}\nName a folder or a file to see its lines, or add --all."
    sections = [list(_scope(scope)) for scope in shown["scopes"]]
    for key, lines_of in (
        ("components", _component),
        ("hooks", _hook),
        ("servers", _server),
        ("instructions", _text),
    ):
        for row in shown[key]:
            sections[row["scope"]] += ["", *lines_of(row)]
    for (scope, path), rows in groupby(shown["permissions"], lambda row: (row["scope"], row["path"])):
        sections[scope] += ["", *_permissions(path, list(rows))]
    return "\n\n".join([table, *map("\n".join, sections), summary])


def _heading(kind: str, name: str, path: str) -> str:
    return f"{kind} {paint(for_terminal(name), 'bold')}  {paint(for_terminal(path), 'dim')}"


def _line(label: str, text: str, style: str = "dim") -> str:
    value = ("\n" + " " * 16).join(map(for_terminal, text.split("\n")))
    return f"    {paint(label.ljust(11), style)} {value}"


def _scope(scope: Row) -> Iterator[str]:
    yield _heading(scope["kind"], scope["name"], scope["path"])
    if scope["kind"] == "loose":
        yield _line("note", "nothing loads this folder; shown as if copied into a project")
    if scope["marketplace_fault"]:
        yield _line("note", f"its marketplace cannot be added: {scope['marketplace_fault']}", "error")
    if scope["reason"]:
        yield _line("not loaded", scope["reason"], "error")
    elif scope["size"] and not scope["in_session"]:
        size, budget, room = scope["size"], scope["budget"], scope["room"]
        share = f"{size:,} of {budget:,} characters ({size / max(budget, 1):.0%})"
        yield _line("budget", f"{share}; the built-in skills leave {room:,}")
    if scope["dropped"]:
        yield _line("dropped", ", ".join(scope["dropped"]), "error")


def _component(row: Row) -> Iterator[str]:
    yield "  " + _heading(row["kind"], row["name"], row["path"])
    if not row["loads"]:
        yield _line("not loaded", row["reason"], "error")
        if row["hidden_by"]:
            yield _line("hidden by", row["hidden_by"])
    elif row["listing"] is None:
        yield _line("not listed", row["reason"], "warning")
    else:
        yield _line("listing", row["listing"])
    if row["frontmatter_fault"]:
        yield _line("frontmatter", f"not read: {row['frontmatter_fault']}", "error")
    if row["dropped"]:
        yield _line("dropped", "its description does not fit in the budget", "error")
    elif row["cut"]:
        yield _line("cut", "the model does not see the end of its description", "warning")
    if row["loads"]:
        yield from _in_effect(row)


def _in_effect(row: Row) -> Iterator[str]:
    if row["kind"] == "agent":
        yield _line("tools", _tools(row["tools"]), "dim" if row["tools"] else "error")
    if row["pre_approved_tools"]:
        yield _line("approves", ", ".join(row["pre_approved_tools"]))
    fields = [
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in row["fields"].items()
        if key not in _SHOWN_ELSEWHERE
    ]
    if fields:
        yield _line("fields", "\n".join(fields))
    if row["ignored_fields"]:
        yield _line("no effect", ", ".join(row["ignored_fields"]), "warning")
    yield _line(
        "size", f"{count(row['listing_size'], 'character')} in the listing, {row['body_size']:,} in the body"
    )


def _tools(tools: list[str] | None) -> str:
    if tools is None:
        return "none that exists, so Claude Code refuses to launch it"
    if tools == [tool for tool in CORE_TOOLS if tool not in NAMED_ONLY_TOOLS]:
        return "all"
    return ", ".join(tools) or "none"


def _hook(row: Row) -> Iterator[str]:
    yield "  " + _heading("hook", row["event"], row["path"])
    if not row["loads"]:
        yield _line("not loaded", row["reason"], "error")
    else:
        conditions = [row["when"]]
        if row["matcher"]:
            known = "" if row["matches"] is None else f" (built in: {', '.join(row['matches']) or 'none'})"
            conditions.append(f"if the {row['subject']} matches `{row['matcher']}`{known}")
        if row["if"]:
            conditions.append(f"if the call matches `{row['if']}`")
        if row["only_while"]:
            conditions.append(f"while {row['only_while']} is in use")
        yield _line("fires", ", ".join(conditions))
    yield _line("runs", f"{row['type'] or 'no type'}: {row['runs']}")


def _server(row: Row) -> Iterator[str]:
    yield "  " + _heading(f"{row['protocol'].upper()} server", row["name"], row["path"])
    if not row["loads"]:
        yield _line("not loaded", row["reason"], "error")
    if row["command"]:
        yield _line("runs", shlex.join(row["command"]))
    if row["url"]:
        yield _line("at", row["url"])


def _text(row: Row) -> Iterator[str]:
    yield "  " + _heading(row["kind"], row["name"], row["path"])
    yield _line("loads", f"once {row['waits_until']}" if row["waits_until"] else "in every session")
    if row["imports"]:
        yield _line("imports", ", ".join(row["imports"]))
    yield _line("size", count(row["size"], "character"))


def _permissions(path: str, rows: list[Row]) -> Iterator[str]:
    yield "  " + _heading("permission", "rules", path)
    if not rows[0]["loads"]:
        yield _line("not loaded", "Claude Code takes no rules from this file", "error")
    for decision, rules in groupby(rows, lambda row: row["decision"]):
        yield _line(decision, "\n".join(row["rule"] for row in rules))
