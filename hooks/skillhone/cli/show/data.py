"""Snapshots as the plain data of `show`'s JSON format."""

import json
from collections.abc import Iterable
from typing import Any

from skillhone.base.redaction import redact_address
from skillhone.claude.setup.snapshot import ComponentState, HookState, Snapshot
from skillhone.cli import project

Row = dict[str, Any]


def describe(snapshots: Iterable[Snapshot]) -> dict[str, list[Row]]:
    """Each component and hook has the index of its row in `scopes`."""
    shown: dict[str, list[Row]] = {"scopes": [], "components": [], "hooks": []}
    for index, snapshot in enumerate(snapshots):
        shown["scopes"].append(snapshot.scope._asdict() | {"path": project.shown(snapshot.scope.path)})
        shown["components"] += [_component(state) | {"scope": index} for state in snapshot.components]
        shown["hooks"] += [_hook(state) | {"scope": index} for state in snapshot.hooks]
    return shown


def _component(state: ComponentState) -> Row:
    # YAML can spell infinity, which JSON cannot.
    fields = json.loads(json.dumps(state.fields), parse_constant=str)
    return state._asdict() | {"path": project.shown(state.path), "fields": fields}


def _hook(state: HookState) -> Row:
    row = {"if" if key == "condition" else key: value for key, value in state._asdict().items()}
    runs = redact_address(state.runs) if state.type == "http" else state.runs
    return row | {"path": project.shown(state.path), "runs": runs}
