"""Go to definition, find references, and document links."""

import os
from collections.abc import Iterator
from urllib.parse import quote

from lsprotocol import types

from skillhone.claude.disk.components import Component, File
from skillhone.server.bundled import bundled_files, text_of
from skillhone.server.folder import Folder
from skillhone.server.links import link_at, links_in
from skillhone.server.session import Session, Spot
from skillhone.syntax.document import Span

TOP = types.Range(types.Position(0, 0), types.Position(0, 0))


def definition(session: Session, params: types.DefinitionParams) -> types.Location | None:
    spot = session.spot(params.text_document, params.position)
    link = spot and link_at(spot.file, spot.offset)
    return _declaration(session, spot.folder, link.target) if spot and link else None


def references(session: Session, params: types.ReferenceParams) -> list[types.Location] | None:
    spot = session.spot(params.text_document, params.position)
    if not spot or not (target := target_at(spot)):
        return None
    found = [
        session.location(file.document, link.span)
        for file in files_naming(spot.folder, target)
        for link in links_in(file)
        if link.target == target
    ]
    declaration = params.context.include_declaration and _declaration(session, spot.folder, target)
    return [declaration, *found] if declaration else found


def document_links(session: Session, params: types.DocumentLinkParams) -> list[types.DocumentLink] | None:
    spot = session.spot(params.text_document)
    if not spot:
        return None
    return [
        types.DocumentLink(spot.positions.range(*link.span), session.uri(link.target))
        for link in links_in(spot.file)
        if spot.folder.workspace.files.is_file(link.target)
    ]


def target_at(spot: Spot) -> str | None:
    """What the cursor refers to. Elsewhere in a component's frontmatter, that is the component itself."""
    if link := link_at(spot.file, spot.offset):
        return link.target
    in_head = spot.offset <= spot.file.document.body_start
    return spot.file.path if in_head and isinstance(spot.file, Component) else None


def files_naming(folder: Folder, target: str) -> Iterator[File]:
    """Every file that could name the target. Most can be passed over unparsed."""
    component = folder.workspace.component(target)
    names = [component.name, component.stem, component.alias or ""] if component else []
    words = {name.rpartition(":")[2] for name in names if name} | {os.path.basename(target)}
    words |= {quote(word, errors="replace") for word in words}
    for file in (*folder.files(), *bundled_files(folder)):
        text = text_of(folder.workspace.files, file.path)
        if any(word in text for word in words):
            yield file


def name_span(component: Component) -> Span:
    document = component.document
    return document.find(("name",), component.declared_name) if component.declared_name else Span(0, 0)


def _declaration(session: Session, folder: Folder, path: str) -> types.Location | None:
    if component := folder.workspace.component(path):
        return session.location(component.document, name_span(component))
    return types.Location(session.uri(path), TOP) if folder.workspace.files.is_file(path) else None
