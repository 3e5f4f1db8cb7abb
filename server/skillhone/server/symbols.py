"""The outline of one file, and the search for skills, agents, commands and scripts."""

import os
from collections.abc import Iterator

from lsprotocol import types

from skillhone.base.limits import MAX_PLACES
from skillhone.base.paths import relative
from skillhone.claude.disk.components import Component, File
from skillhone.server.folder import Folder
from skillhone.server.links import links_in
from skillhone.server.navigation import TOP, name_span
from skillhone.server.session import Session
from skillhone.syntax import markdown
from skillhone.syntax.document import Span

_KINDS = {
    "skill": types.SymbolKind.Function,
    "command": types.SymbolKind.Method,
    "agent": types.SymbolKind.Class,
}
_NOT_SCRIPTS = (".md", ".json", ".txt", ".pyc")


def in_document(
    session: Session, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
    spot = session.spot(params.text_document)
    if not spot:
        return None
    file, place = spot.file, spot.positions.range
    parts = sorted(_parts(file), key=lambda part: part[2])
    symbols = [types.DocumentSymbol(name, kind, place(*span), place(*span)) for name, kind, span in parts]
    if isinstance(file, Component):
        whole = place(0, len(file.document.text))
        name = file.qualified_name.strip() or file.kind
        own = types.DocumentSymbol(name, _KINDS[file.kind], whole, place(*name_span(file)), file.kind)
        own.children, symbols = symbols, [own]
    if session.supports("text_document.document_symbol.hierarchical_document_symbol_support"):
        return symbols
    return [
        types.SymbolInformation(types.Location(params.text_document.uri, part.range), part.name, part.kind)
        for symbol in symbols
        for part in (symbol, *(symbol.children or ()))
    ]


def in_workspace(session: Session, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    query = params.query.casefold()
    matches = [
        (name, file, folder)
        for folder in session.folders.values()
        for name, file in _named(folder)
        if _holds_in_order(name.casefold(), query)
    ]
    matches.sort(key=lambda match: (query not in match[0].casefold(), len(match[0])))
    return [_symbol(session, *match) for match in matches[:MAX_PLACES]]


def _parts(file: File) -> Iterator[tuple[str, types.SymbolKind, Span]]:
    document = file.document
    if document.syntax == "markdown":
        for key in filter(str.strip, map(str, file.fields)):
            yield key, types.SymbolKind.Property, document.key_span((key,))
        for _, title, span in markdown.headings(document):
            yield title, types.SymbolKind.String, span
    for link in links_in(file):
        if not link.target.endswith(_NOT_SCRIPTS) and os.path.isfile(link.target):
            yield os.path.basename(link.target), types.SymbolKind.File, link.span


def _named(folder: Folder) -> Iterator[tuple[str, Component | str]]:
    """Each component, and the path of each script."""
    script_folders: dict[str, None] = {}
    for file in folder.files():
        if isinstance(file, Component):
            yield file.qualified_name, file
        homes = [file.folder] if file.kind == "skill" else []
        if file.scope.kind != "loose":
            homes.append(file.scope.root)
        script_folders |= {home + os.sep + name: None for home in homes for name in ("scripts", "hooks")}
    for script_folder in script_folders:
        for path in folder.workspace.files.below(script_folder):
            if not path.endswith(_NOT_SCRIPTS):
                yield os.path.basename(path), path


def _symbol(session: Session, name: str, named: Component | str, folder: Folder) -> types.SymbolInformation:
    if isinstance(named, Component):
        location = session.location(named.document, name_span(named))
        return types.SymbolInformation(location, name, _KINDS[named.kind], container_name=named.kind)
    location, parent = types.Location(session.uri(named), TOP), relative(os.path.dirname(named), folder.root)
    return types.SymbolInformation(location, name, types.SymbolKind.File, container_name=parent)


def _holds_in_order(name: str, query: str) -> bool:
    rest = iter(name)
    return all(character in rest for character in query)
