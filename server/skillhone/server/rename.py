"""Renames a skill, a command or an agent: its folder or file, its `name`, and every resolved reference."""

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from skillhone.base.paths import is_inside
from skillhone.claude.disk.components import Component, File
from skillhone.claude.setup.session import Setup
from skillhone.lint import edits
from skillhone.lint.findings import Edit
from skillhone.server.folder import Folder
from skillhone.server.links import Link, link_at
from skillhone.server.navigation import links_near, name_span, target_at
from skillhone.server.session import Session, Spot
from skillhone.syntax import yaml_text
from skillhone.syntax.document import Span


class Refusal(JsonRpcException):
    """The client shows the message."""

    CODE = types.LSPErrorCodes.RequestFailed.value


def prepare(session: Session, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    spot = session.spot(params.text_document, params.position)
    component = _component_at(spot)
    if not spot or not component:
        return None
    link = link_at(spot.file, spot.offset)
    start, end = link.span if link else name_span(component)
    if not start <= spot.offset <= end:
        start = end = spot.offset
    return types.PrepareRenamePlaceholder(spot.positions.range(start, end), component.name.rpartition(":")[2])


def rename(session: Session, params: types.RenameParams) -> types.WorkspaceEdit | None:
    if stale := session.spot(params.text_document):
        # An edit worked out from an old copy of a closed file would damage it.
        stale.folder.reload([stale.folder.root])
    spot = session.spot(params.text_document, params.position)
    component = _component_at(spot)
    if not spot or not component:
        return None
    name = params.new_name.strip()
    old = component.folder if component.is_skill_file else component.path
    new = os.path.join(os.path.dirname(old), name if component.is_skill_file else name + ".md")
    _check_name(component, name)
    if new != old:
        _check_move(session, component, old, new)
    by_file: dict[File, set[Edit]] = {}
    for file, edit in _edits(spot.folder, component, name, old, new):
        by_file.setdefault(file, set()).add(edit)
    changes = [session.changes(file.document, sorted(found)) for file, found in by_file.items()]
    if new == old:
        return session.edit(changes)
    # The move goes first: VS Code saves an edited file after a rename, which would bring the old one back.
    for file, change in zip(by_file, changes, strict=True):
        if is_inside(file.path, old):
            moved = session.uri(new + file.path[len(old) :])
            change.text_document = types.OptionalVersionedTextDocumentIdentifier(moved)
    move = types.RenameFile(session.uri(old), session.uri(new))
    return types.WorkspaceEdit(document_changes=[move, *changes])


def _component_at(spot: Spot | None) -> Component | None:
    target = spot and target_at(spot)
    return spot.folder.workspace.component(target) if spot and target else None


def _check_name(component: Component, name: str) -> None:
    plain = re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name) and "---" not in name
    if not plain or yaml_text.load(name)[0] != name:
        raise Refusal(
            "A name has up to 64 letters, digits, hyphens and underscores, and YAML must read it as text."
        )
    folders = component.name[: component.name.rfind(":") + 1]
    other = Setup.of(component).find(component.scope.prefix + folders + name, agent=component.kind == "agent")
    if other and other is not component:
        raise Refusal(f"The {other.kind} in {other.path} has that name already.")


def _check_move(session: Session, component: Component, old: str, new: str) -> None:
    if not session.can("rename"):
        raise Refusal("This editor cannot rename files for a language server.")
    if old == component.scope.root or old in session.roots:
        raise Refusal(f"{old} is the whole plugin or workspace. Rename it outside the editor.")
    # Where file names ignore case, `Deploy` and `deploy` are one file.
    if os.path.lexists(new) and not (os.path.lexists(old) and os.path.samestat(os.lstat(old), os.lstat(new))):
        raise Refusal(f"{new} exists already.")


def _edits(
    folder: Folder, component: Component, name: str, old: str, new: str
) -> Iterator[tuple[File, Edit]]:
    if component.declared_name and (fix := edits.set_value(component.document, ("name",), name, "")):
        yield from ((component, edit) for edit in fix.edits)
    for file, link in links_near(folder, component.path):
        written = file.document.text[link.span.start : link.span.end]
        if not link.path and link.target == component.path:
            yield file, Edit(Span(link.span.start + written.rfind(":") + 1, link.span.end), name)
        elif link.path and (span := _segment(link, written, old)):
            yield file, Edit(span, os.path.basename(new))


def _segment(link: Link, written: str, moved: str) -> Span | None:
    """The part of a written path that names the moved file or folder. A path from inside it has none."""
    parts = list(re.finditer(r"[^/]+", written))
    depth = link.path.count(os.sep) - moved.count(os.sep)
    if not is_inside(link.path, moved) or depth >= len(parts):
        return None
    part = parts[-1 - depth]
    start = link.span.start
    return (
        Span(start + part.start(), start + part.end())
        if unquote(part[0]) == os.path.basename(moved)
        else None
    )
