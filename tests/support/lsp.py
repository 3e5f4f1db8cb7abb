"""An editor for tests: pytest-lsp's client, with buffers and with files named by relative path."""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from pathlib import Path

import pytest_lsp
from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path

from skillhone.server.positions import Positions
from support import sandbox

CURSOR = "‸"


@asynccontextmanager
async def start(
    root,
    home,
    *,
    folders=None,
    encoding="utf-16",
    client="visual-studio-code",
    standin=None,
    options=None,
    capabilities=None,
    **env,
):
    """Yields an `Editor`. `folders` are relative to `root`; by default `root` is the only one."""
    lsp = pytest_lsp.make_test_lsp_client()
    lsp.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: None)
    await lsp.start_io(sandbox.SKILLHONE, "server", env=sandbox.clean_env(home, standin, **env))
    editor = Editor(lsp, Path(root), encoding)
    lsp.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda params: None)
    lsp.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: editor.answer(params))
    lsp.feature(types.WORKSPACE_APPLY_EDIT)(lambda params: editor.take(params.edit))
    capabilities = capabilities or (
        pytest_lsp.client_capabilities(client) if client else types.ClientCapabilities()
    )
    capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
    folders = [
        types.WorkspaceFolder(editor.uri(each), each) for each in (["."] if folders is None else folders)
    ]
    await lsp.initialize_session(
        types.InitializeParams(capabilities, workspace_folders=folders, initialization_options=options)
    )
    try:
        yield editor
    finally:
        await lsp.shutdown_session()
        await lsp.stop()
    assert not lsp.messages, lsp.messages


class Editor:
    def __init__(self, lsp, root, encoding):
        self.lsp = lsp
        self.root = root
        self.encoding = encoding
        self.buffers = {}
        self.version = 0
        self.questions = []
        self.reply = "Run"  # Part of the answer to choose.

    def uri(self, path):
        return from_fs_path(os.path.normpath(self.root / path))

    def path(self, uri):
        return Path(to_fs_path(uri)).relative_to(self.root).as_posix()

    def document(self, path):
        return types.TextDocumentIdentifier(self.uri(path))

    def text(self, path):
        return (
            self.buffers[path]
            if path in self.buffers
            else (self.root / path).read_bytes().decode("utf-8-sig")
        )

    def type(self, path, text=None):
        """Opens the file if need be, and sets its text. Returns the place of a ‸ in it."""
        marked = self.text(path) if text is None else text
        text = marked.replace(CURSOR, "")
        self.version += 1
        if path in self.buffers:
            document = types.VersionedTextDocumentIdentifier(self.version, self.uri(path))
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.lsp.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            item = types.TextDocumentItem(self.uri(path), "markdown", self.version, text)
            self.lsp.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.buffers[path] = text
        position = Positions(text, self.encoding).position(max(marked.find(CURSOR), 0))
        return {"text_document": self.document(path), "position": position}

    def at(self, path, word):
        """Opens the file, and returns the place just inside the first `word`."""
        return self.type(path, self.text(path).replace(word, word[0] + CURSOR + word[1:], 1))

    def save(self, path):
        sandbox.write(self.root, {path: self.buffers[path]})
        self.lsp.text_document_did_save(types.DidSaveTextDocumentParams(self.document(path)))

    def close(self, path):
        del self.buffers[path]
        self.lsp.text_document_did_close(types.DidCloseTextDocumentParams(self.document(path)))

    def report(self, *paths, change=types.FileChangeType.Changed):
        events = [types.FileEvent(self.uri(path), change) for path in paths]
        self.lsp.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(events))

    def diagnostics(self, path):
        return list(self.lsp.diagnostics.get(self.uri(path), ()))

    def problems(self, path):
        """The text under each error and warning."""
        serious = [
            each for each in self.diagnostics(path) if each.severity <= types.DiagnosticSeverity.Warning
        ]
        return [self.under(path, each.range) for each in serious]

    def under(self, path, where):
        start, end = self._offsets(self.text(path), where)
        return self.text(path)[start:end]

    async def until(self, probe, expected):
        """Waits until `probe()` equals `expected`."""
        deadline = time.monotonic() + 20
        while probe() != expected and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        assert probe() == expected, f"{probe()} is not {expected}"

    async def expect(self, path, problems):
        await self.round_trip()
        await self.until(lambda: self.problems(path), problems)

    async def round_trip(self):
        """Returns once the server has handled all that was sent before."""
        await self.lsp.text_document_document_link_async(types.DocumentLinkParams(self.document("nothing")))

    def edited(self, path, edits):
        text = self.text(path)
        for (start, end), new in sorted(
            ((self._offsets(text, e.range), e.new_text) for e in edits), reverse=True
        ):
            text = text[:start] + new + text[end:]
        return text

    def apply(self, edit):
        """Applies a workspace edit to the disk, and closes every buffer."""
        for uri, edits in (edit.changes or {}).items():
            sandbox.write(self.root, {self.path(uri): self.edited(self.path(uri), edits)})
        for change in edit.document_changes or ():
            if isinstance(change, types.RenameFile):
                os.rename(to_fs_path(change.old_uri), to_fs_path(change.new_uri))
            elif isinstance(change, types.CreateFile):
                sandbox.write(self.root, {self.path(change.uri): ""})
            else:
                path = self.path(change.text_document.uri)
                sandbox.write(self.root, {path: self.edited(path, change.edits)})
        for path in list(self.buffers):
            self.close(path)
        self.report(".")

    def answer(self, question):
        self.questions.append(question.message)
        return next((each for each in question.actions if self.reply in each.title), None)

    def take(self, edit):
        self.apply(edit)
        return types.ApplyWorkspaceEditResult(applied=True)

    async def lenses(self, path):
        return await self.lsp.text_document_code_lens_async(types.CodeLensParams(self.document(path)))

    async def offers(self, path, word):
        """The commands of the code actions at a word, by title."""
        at = self.at(path, word)["position"]
        params = types.CodeActionParams(self.document(path), types.Range(at, at), types.CodeActionContext([]))
        actions = await self.lsp.text_document_code_action_async(params)
        return {each.title: each for each in actions if isinstance(each, types.Command)}

    async def execute(self, command):
        """Returns the command's result, with the messages that it showed under "shown"."""
        params = types.ExecuteCommandParams(command.command, command.arguments)
        result = await self.lsp.workspace_execute_command_async(params)
        shown, self.lsp.messages = self.lsp.messages, []
        return result | {"shown": [each.message for each in shown]}

    def results(self, path):
        """The text under each of the jobs' diagnostics, with its message."""
        found = [each for each in self.diagnostics(path) if each.source != "skillhone"]
        return [(self.under(path, each.range), each.message) for each in found]

    def _offsets(self, text, where):
        positions = Positions(text, self.encoding)
        return positions.offset(where.start), positions.offset(where.end)
