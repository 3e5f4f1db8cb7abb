"""Workflow scripts, which Claude Code lists among the skills and offers as slash commands."""

import os
from collections.abc import Iterator

from skillhone.base.memo import remembered
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.disk.scopes import Scope
from skillhone.syntax.document import Document


@remembered
def workflows_of(scope: Scope) -> list[Component]:
    """Each has the fields of a command. No rule checks one, so they are not among the scope's files.

    Claude Code takes a plugin's in the order of the disk, which no file tells. Here they go by name.
    """
    found = filter(None, (_workflow(scope, path) for path in workflow_scripts(scope)))
    return sorted(found, key=lambda workflow: workflow.stem)


def workflow_scripts(scope: Scope) -> Iterator[str]:
    places = [] if scope.kind == "loose" else [os.path.join(scope.root, "workflows")]
    if isinstance(scope, Plugin) and "workflows" in scope.fields:
        places = scope.declared("workflows")
    for place in places:
        if place.endswith(".js"):
            yield place
        names = scope.workspace.files.folder(place).files
        yield from (os.path.join(place, name) for name in names if name.endswith(".js"))


def _workflow(scope: Scope, path: str) -> Component | None:
    from skillhone.syntax.js_literal import exported_object

    try:
        document = Document(path, scope.workspace.files.read(path), "markdown")
    except OSError:
        return None
    meta = exported_object(document.text, "meta") or {}
    name, description, when = (meta.get(key) for key in ("name", "description", "whenToUse"))
    if not (name and isinstance(name, str) and description and isinstance(description, str)):
        return None
    document.data = {"description": description, "when_to_use": when if isinstance(when, str) else None}
    document.body_start = len(document.text)  # The model is not sent the script.
    workflow = Component(path, "workflow", scope, name)
    workflow.document, workflow.given_description = document, description
    return workflow
