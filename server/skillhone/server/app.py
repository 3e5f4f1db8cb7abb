"""Ties each LSP method to the function that answers it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from skillhone.server import actions, completion, hover, navigation, rename, symbols
from skillhone.server.diagnostics import Publisher
from skillhone.server.session import Session
from skillhone.server.sync import Sync


def create() -> LanguageServer:
    server = LanguageServer("skillhone", "", text_document_sync_kind=types.TextDocumentSyncKind.Full)
    session = Session(server)
    sync = Sync(session, Publisher(session))

    def on(method: str, handler: Callable[..., Any], *bound: object, options: object = None) -> None:
        server.feature(method, options)(partial(handler, *bound))

    on(types.INITIALIZED, sync.initialized)
    on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, sync.folders_changed)
    on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, sync.files_changed)
    on(types.TEXT_DOCUMENT_DID_OPEN, sync.opened)
    on(types.TEXT_DOCUMENT_DID_CHANGE, sync.changed)
    on(types.TEXT_DOCUMENT_DID_SAVE, sync.saved)
    on(types.TEXT_DOCUMENT_DID_CLOSE, sync.closed)

    on(types.TEXT_DOCUMENT_CODE_ACTION, actions.code_actions, session, options=actions.OPTIONS)
    on(types.TEXT_DOCUMENT_COMPLETION, completion.complete, session, options=completion.OPTIONS)
    on(types.TEXT_DOCUMENT_HOVER, hover.hover, session)
    on(types.TEXT_DOCUMENT_DEFINITION, navigation.definition, session)
    on(types.TEXT_DOCUMENT_REFERENCES, navigation.references, session)
    on(types.TEXT_DOCUMENT_DOCUMENT_LINK, navigation.document_links, session)
    on(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, symbols.in_document, session)
    on(types.WORKSPACE_SYMBOL, symbols.in_workspace, session)
    on(types.TEXT_DOCUMENT_PREPARE_RENAME, rename.prepare, session)
    on(types.TEXT_DOCUMENT_RENAME, rename.rename, session)
    server.command(actions.MAKE_EXECUTABLE)(partial(actions.make_executable, sync))
    return server
