"""Snapshots as the plain data of `show`'s JSON format."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from skillhone.base.redaction import redact_address
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.setup.snapshot import ComponentState, HookState, ServerState, Snapshot, TextState
from skillhone.cli import project

Row = dict[str, Any]


def describe(snapshots: Iterable[Snapshot], session: Iterable[Scope] = ()) -> dict[str, list[Row]]:
    """Each other row has the index of its row in `scopes`."""
    together = {(scope.root, scope.name) for scope in session}
    shown: dict[str, list[Row]] = {"scopes": []} | {key: [] for key in _ROWS}
    for index, snapshot in enumerate(snapshots):
        scope = snapshot.scope
        more = {"tokens": scope.tokens._asdict(), "in_session": (scope.path, scope.name) in together}
        shown["scopes"].append(_row(scope) | more)
        for key, as_row in _ROWS.items():
            shown[key] += [as_row(state) | {"scope": index} for state in getattr(snapshot, key)]
    return shown


def _row(state: Any) -> Row:
    return {**state._asdict(), "path": project.shown(state.path)}


def _component(state: ComponentState) -> Row:
    # YAML can spell infinity, which JSON cannot.
    fields = json.loads(json.dumps(state.fields), parse_constant=str)
    return _row(state) | {"fields": fields, "hidden_by": state.hidden_by and project.shown(state.hidden_by)}


def _hook(state: HookState) -> Row:
    row = {"if" if key == "condition" else key: value for key, value in _row(state).items()}
    runs = redact_address(state.runs) if state.type == "http" else state.runs
    return row | {"runs": runs}


def _server(state: ServerState) -> Row:
    return _row(state) | {"url": state.url and redact_address(state.url)}


def _text(state: TextState) -> Row:
    return _row(state) | {"imports": list(map(project.shown, state.imports))}


_ROWS: dict[str, Callable[[Any], Row]] = {
    "components": _component,
    "hooks": _hook,
    "permissions": _row,
    "servers": _server,
    "instructions": _text,
}
