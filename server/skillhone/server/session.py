"""What the server knows: the open buffers, and the folders that they lie in."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from lsprotocol import types
from pygls import uris
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.base.paths import is_inside, normalised
from skillhone.claude.disk.components import File
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.config import Config
from skillhone.lint.config_search import BrokenBaseline, load_config
from skillhone.lint.findings import Edit
from skillhone.server.folder import Folder
from skillhone.server.positions import Positions
from skillhone.syntax.document import Document, Span


class Buffer(NamedTuple):
    uri: str  # As the client spells it.
    version: int
    text: str


class Spot(NamedTuple):
    """The place that a request is about."""

    folder: Folder
    file: File
    positions: Positions
    offset: int


def path_of(uri: str) -> str | None:
    path = uris.to_fs_path(uri)
    return normalised(path) if path and "\0" not in path else None


def as_text(message: str) -> str:
    """VS Code would turn `[text](command:…)` in a query or a name into a link."""
    return "\n".join(map(for_terminal, message.replace("](", "] (").split("\n")))


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.buffers: dict[str, Buffer] = {}
        self.folders: dict[str, Folder] = {}
        # The client's own folders. Any other is there for the sake of a file that is open.
        self.roots: set[str] = set()
        self.options: dict[str, Any] = {}
        self._complaints: set[str] = set()

    def initialize(self, params: types.InitializeParams) -> None:
        if isinstance(params.initialization_options, dict):
            self.options = params.initialization_options

    @property
    def trusted(self) -> bool:
        return self.options.get("trusted", True) is True

    def supports(self, capability: str) -> Any:
        value: Any = self.server.client_capabilities
        for name in capability.split("."):
            value = value and getattr(value, name)
        return value

    def can(self, operation: str) -> bool:
        """Whether an edit may "create" or "rename" a file."""
        return operation in (self.supports("workspace.workspace_edit.resource_operations") or ())

    def complain(self, message: str) -> None:
        """Show an error, and do not repeat it on every keystroke."""
        if message not in self._complaints:
            self._complaints.add(message)
            self.tell(message, types.MessageType.Error)

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.server.window_show_message(types.ShowMessageParams(kind, as_text(f"skillhone: {message}")))

    async def ask(self, kind: types.MessageType, question: str, options: list[str]) -> int | None:
        """Which option the user chose, if any."""
        titles = list(map(for_terminal, options))
        actions = [types.MessageActionItem(title) for title in titles]
        try:
            answer = await self.server.window_show_message_request_async(
                types.ShowMessageRequestParams(kind, as_text(question), actions)
            )
        except JsonRpcException:
            self.complain("this editor cannot ask questions. Use the command line.")
            return None
        return titles.index(answer.title) if answer and answer.title in titles else None

    async def show(self, path: str, take_focus: bool) -> bool:
        """Opens a file. False if the client cannot."""
        if self.supports("window.show_document.support"):
            params = types.ShowDocumentParams(self.uri(path), take_focus=take_focus)
            with suppress(JsonRpcException):
                return (await self.server.window_show_document_async(params)).success
        return False

    def folder_of(self, path: str) -> Folder | None:
        """The innermost folder around a path."""
        return self.folders.get(
            max((root for root in self.folders if is_inside(path, root)), key=len, default="")
        )

    def files(self) -> Iterator[File]:
        for folder in list(self.folders.values()):
            yield from (file for file in folder.files() if self.folder_of(file.path) is folder)

    def spot(self, document: types.TextDocumentIdentifier, at: types.Position | None = None) -> Spot | None:
        """None in a file that is nothing to Claude Code."""
        path = path_of(document.uri)
        if not path or not (folder := self.folder_of(path)) or not (file := folder.file(path)):
            return None
        positions = self.positions(file.document)
        return Spot(folder, file, positions, positions.offset(at) if at else 0)

    def positions(self, document: Document) -> Positions:
        buffer = self.buffers.get(document.path)
        bom = buffer is not None and buffer.text.startswith("\ufeff")
        return Positions(document.text, self.server.workspace.position_encoding or "utf-16", bom)

    def uri(self, path: str) -> str:
        if path in self.buffers:
            return self.buffers[path].uri
        # A name that is not UTF-8 has no URI that an editor could open.
        return uris.from_fs_path(path.encode(errors="replace").decode()) or path

    def location(self, document: Document, span: Span) -> types.Location:
        return types.Location(self.uri(document.path), self.positions(document).range(*span))

    def changes(self, document: Document, edits: Iterable[Edit]) -> types.TextDocumentEdit:
        """Edits that the client applies only to the version that they were worked out for."""
        buffer = self.buffers.get(document.path)
        positions = self.positions(document)
        return types.TextDocumentEdit(
            types.OptionalVersionedTextDocumentIdentifier(self.uri(document.path), buffer and buffer.version),
            [types.TextEdit(positions.range(*edit.span), edit.text) for edit in edits],
        )

    def edit(self, changes: list[types.TextDocumentEdit]) -> types.WorkspaceEdit:
        if self.supports("workspace.workspace_edit.document_changes") or self.can("rename"):
            return types.WorkspaceEdit(document_changes=changes)
        return types.WorkspaceEdit({change.text_document.uri: change.edits for change in changes})  # type: ignore[misc]

    def add_folder(self, root: str, walks: bool = True) -> None:
        """Also starts a folder over if its config has changed. A broken config leaves the last good one."""
        current = self.folders.get(root)
        try:
            config = load_config(root)
            if config.notice:
                self.complain(config.notice)
        except BrokenBaseline as error:
            self.complain(str(error))
            config = error.config
        except SkillhoneError as error:
            self.complain(str(error))
            config = current.config if current else Config()
        if not current or (config, walks) != (current.config, current.walks):
            texts = {path: buffer.text for path, buffer in self.buffers.items() if is_inside(path, root)}
            self.folders[root] = Folder(root, config, texts, walks)

    def adopt(self, path: str) -> bool:
        """Give a file outside every folder one: its marketplace, plugin or project. True if it got one."""
        if self.folder_of(path):
            return False
        workspace = Workspace(os.path.dirname(path), {path: self.buffers[path].text})
        file = workspace.file(path)
        if not file:
            return False
        marketplaces = workspace.marketplaces(file.folder)
        if marketplaces and (file.scope.kind == "plugin" or file.kind == "marketplace"):
            self.add_folder(marketplaces[0].root)
        elif file.scope.kind == "loose":
            self.add_folder(file.folder, walks=False)
        else:
            self.add_folder(file.scope.root)
        return True

    def release(self) -> bool:
        """Drop the folders that are needed no more. True if there were any."""
        needed = self.roots | {folder.root for path in self.buffers if (folder := self.folder_of(path))}
        unneeded = self.folders.keys() - needed
        for root in unneeded:
            del self.folders[root]
        return bool(unneeded)
