"""Follows the editor's buffers and folders, and the disk."""

import os

from lsprotocol import types

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import ancestors, is_inside
from skillhone.server.diagnostics import Publisher
from skillhone.server.folder import NOT_SOURCES
from skillhone.server.session import Buffer, Session, path_of


class Sync:
    def __init__(self, session: Session, publisher: Publisher) -> None:
        self.session = session
        self.publisher = publisher
        self._client_watches = False

    def initialized(self, params: types.InitializedParams) -> None:
        workspace = self.session.server.workspace
        self._change_roots(list(workspace.folders) or [workspace.root_uri or ""], [])
        self._client_watches = self.session.supports(
            "workspace.did_change_watched_files.dynamic_registration"
        )
        if self._client_watches:
            # Any file can be a hook's script or a link's target, and a deleted folder is a single event.
            options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
            watch = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.session.server.client_register_capability(types.RegistrationParams([watch]))

    def folders_changed(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        event = params.event
        self._change_roots([folder.uri for folder in event.added], [folder.uri for folder in event.removed])

    def opened(self, params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        self._look_for_changes(document.uri)
        self._edit(document.uri, Buffer(document.uri, document.version, document.text))

    def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        # Each change is the whole text: pygls's incremental sync corrupts text that holds U+2028.
        document = params.text_document
        for change in params.content_changes[-1:]:
            self._edit(document.uri, Buffer(document.uri, document.version, change.text))

    def saved(self, params: types.DidSaveTextDocumentParams) -> None:
        uri = params.text_document.uri
        self._look_for_changes(uri)
        # Saving may have changed the encoding.
        if buffer := self.session.buffers.get(path_of(uri) or ""):
            self._edit(uri, buffer)

    def closed(self, params: types.DidCloseTextDocumentParams) -> None:
        self._edit(params.text_document.uri, None)
        self._look_for_changes(params.text_document.uri)
        if self.session.release():
            self.publisher.later()

    def files_changed(self, params: types.DidChangeWatchedFilesParams) -> None:
        paths = {path: change.type for change in params.changes if (path := path_of(change.uri))}
        for root, folder in list(self.session.folders.items()):
            inside = [path for path in paths if is_inside(path, root)]
            changed = [path for path in inside if NOT_SOURCES.isdisjoint(path[len(root) :].split(os.sep))]
            if folder.is_affected_by(changed):
                self.reload(root, changed)
        # A tab can outlive its file. The file counts as gone until it comes back or is typed in.
        for path, buffer in self.session.buffers.items():
            if changes := [paths[above] for above in ancestors(path) if above in paths]:
                gone = types.FileChangeType.Deleted in changes and not os.path.exists(path)
                self._apply_buffer(path, None if gone else buffer)

    def _change_roots(self, added: list[str], removed: list[str]) -> None:
        self.session.roots -= set(map(path_of, removed))
        for root in filter(None, map(path_of, added)):
            self.session.roots.add(root)
            self.session.add_folder(root)
        self.session.folders = {root: self.session.folders[root] for root in self.session.roots}
        for path in self.session.buffers:
            self.session.adopt(path)
        self.publisher.later()

    def _edit(self, uri: str, buffer: Buffer | None) -> None:
        if not (path := path_of(uri)):
            return
        if buffer:
            self.session.buffers[path] = buffer
            if self.session.adopt(path):
                self.publisher.later()
        else:
            self.session.buffers.pop(path, None)
        self._apply_buffer(path, buffer)
        self.publisher.publish(path, always=buffer is not None)

    def _apply_buffer(self, path: str, buffer: Buffer | None) -> None:
        for folder in [folder for root, folder in self.session.folders.items() if is_inside(path, root)]:
            try:
                self.publisher.later(folder.edit(path, buffer.text if buffer else None))
            except SkillhoneError as error:
                # A rule crashed halfway. Start over, or later edits would be worked out from old text.
                self.session.complain(str(error))
                del self.session.folders[folder.root]
                self.session.add_folder(folder.root, folder.walks)

    def _look_for_changes(self, uri: str) -> None:
        """Where the client reports no changes on disk, read the folder again."""
        folder = self.session.folder_of(path_of(uri) or "")
        if folder and not (self._client_watches and folder.root in self.session.roots):
            self.reload(folder.root, [folder.root])

    def reload(self, root: str, changed: list[str]) -> None:
        self.session.add_folder(root, self.session.folders[root].walks)
        self.session.folders[root].reload(changed)
        self.publisher.later()
