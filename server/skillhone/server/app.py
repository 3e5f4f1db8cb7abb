"""Ties each LSP method to the function that answers it."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from skillhone.server import protocol
from skillhone.server.capabilities import fit_answer
from skillhone.server.diagnostics import Publisher
from skillhone.server.jobs.messages import CANCEL_JOBS, JOBS
from skillhone.server.jobs.results import ResultsView
from skillhone.server.session import Session
from skillhone.server.sync import Sync

# Each is `module.function`, takes the session and the request's parameters, and is imported on first use
# so that the first finding does not wait for it.
REQUESTS = {
    types.TEXT_DOCUMENT_CODE_ACTION: "actions.code_actions",
    types.TEXT_DOCUMENT_COMPLETION: "completion.complete",
    types.TEXT_DOCUMENT_HOVER: "hover.hover",
    types.TEXT_DOCUMENT_DEFINITION: "navigation.definition",
    types.TEXT_DOCUMENT_REFERENCES: "navigation.references",
    types.TEXT_DOCUMENT_DOCUMENT_LINK: "navigation.document_links",
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: "symbols.in_document",
    types.WORKSPACE_SYMBOL: "symbols.in_workspace",
    types.TEXT_DOCUMENT_PREPARE_RENAME: "rename.prepare",
    types.TEXT_DOCUMENT_RENAME: "rename.rename",
}
_OPTIONS = {
    types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions([protocol.QUICK_FIX, protocol.FIX_ALL]),
    types.TEXT_DOCUMENT_COMPLETION: types.CompletionOptions(trigger_characters=list('"${/(:| ')),
}


def create() -> LanguageServer:
    server = LanguageServer(
        "skillhone",
        "",
        types.TextDocumentSyncKind.Full,
        protocol_cls=protocol.Protocol,
        converter_factory=protocol.converter,
    )
    session = Session(server)
    publisher = Publisher(session)
    sync = Sync(session, publisher)
    server.feature(types.INITIALIZE)(partial(Session.initialize, session))
    notifications: dict[str, Callable[[Sync, Any], None]] = {
        types.INITIALIZED: Sync.initialized,
        types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: Sync.folders_changed,
        types.WORKSPACE_DID_CHANGE_WATCHED_FILES: Sync.files_changed,
        types.TEXT_DOCUMENT_DID_OPEN: Sync.opened,
        types.TEXT_DOCUMENT_DID_CHANGE: Sync.changed,
        types.TEXT_DOCUMENT_DID_SAVE: Sync.saved,
        types.TEXT_DOCUMENT_DID_CLOSE: Sync.closed,
    }
    for method, follow in notifications.items():
        server.feature(method)(partial(follow, sync))
    for method in REQUESTS:
        server.feature(method, _OPTIONS.get(method))(partial(_answer, method, session))

    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(partial(ResultsView.lenses, publisher.results))
    running: dict[Any, Any] = {}
    for command in (*JOBS, CANCEL_JOBS):
        server.command(command)(partial(_call, "jobs.commands.execute", publisher.results, running, command))
    server.command(protocol.MAKE_EXECUTABLE)(partial(_call, "actions.make_executable", sync))
    server.command(protocol.APPLY_EDIT)(partial(_call, "actions.apply_edit", session))
    server.command(protocol.SHOW_FILE)(partial(_call, "actions.show_file", session))
    return server


def _answer(method: str, session: Session, params: Any) -> Any:
    return fit_answer(session, method, _call(REQUESTS[method], session, params))


def _call(name: str, *arguments: Any) -> Any:
    module, function = name.rsplit(".", 1)
    return getattr(importlib.import_module(f"skillhone.server.{module}"), function)(*arguments)
