"""The names that clients know us by, and how their messages are read."""

import re
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, default_converter

from skillhone.base.redaction import redact

SOURCE = "skillhone"
QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.skillhone"
MAKE_EXECUTABLE = "skillhone.makeExecutable"
APPLY_EDIT = "skillhone.applyEdit"
SHOW_FILE = "skillhone.showFile"
# The fields that a person reads. An edit's text goes into the user's file, and must stay as it is.
_SHOWN = {"message", "title", "value", "contents", "detail", "documentation", "tooltip", "name"}
_ABOUT_DOCUMENTS = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
)


class Protocol(LanguageServerProtocol):
    def __init__(self, server: LanguageServer, converter: Converter) -> None:
        super().__init__(server, converter)
        self._stage = "new"  # Then "running", then "shut down".
        # The session keeps the buffers. pygls's own handlers would also hold 2 kB a keystroke, for ever.
        for method in _ABOUT_DOCUMENTS:
            del self.fm.builtin_features[method]
        self.fm.builtin_features[types.WORKSPACE_EXECUTE_COMMAND] = self._execute

    def handle_message(self, message: Any) -> None:
        """pygls leaves a request unanswered after `shutdown`, and takes any before `initialize`."""
        refusal = self._refusal(getattr(message, "method", None))
        if refusal is None:
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._send_response(message.id, error=refusal)

    def _refusal(self, method: str | None) -> types.ResponseError | None:
        if method in (None, types.EXIT):
            return None
        if self._stage == "shut down":
            return types.ResponseError(types.ErrorCodes.InvalidRequest, "The server has shut down.")
        if method == types.INITIALIZE:
            if self._stage == "running":
                return types.ResponseError(types.ErrorCodes.InvalidRequest, "It is initialized already.")
            self._stage = "running"
        elif self._stage == "new":
            return types.ResponseError(types.ErrorCodes.ServerNotInitialized, "Send `initialize` first.")
        elif method == types.SHUTDOWN:
            self._stage = "shut down"
        return None

    async def _execute(self, params: types.ExecuteCommandParams) -> Any:
        """Cancelling the request cancels this task. pygls's would answer, and let a job go on spending."""
        if params.command not in self.fm.commands:
            raise JsonRpcInvalidParams(f"There is no command {params.command}.")
        return await self.fm.commands[params.command](*params.arguments or ())

    def _serialize_message(self, data: Any) -> Any:
        """All that goes to the client passes here. pygls has no public hook for it."""
        return _redacted(super()._serialize_message(data))


def _redacted(data: Any, field: str = "") -> Any:
    if isinstance(data, dict):
        return {name: _redacted(value, name) for name, value in data.items()}
    if isinstance(data, list | tuple):
        return [_redacted(item, field) for item in data]
    return redact(data) if isinstance(data, str) and field in _SHOWN else data


class _Capabilities:
    """Reads like lsprotocol's classes. Generating the code to fill those is a tenth of the start-up."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    def __getattr__(self, name: str) -> Any:
        value = self._data.get(re.sub("_(.)", lambda found: found[1].upper(), name))
        return _Capabilities(value) if isinstance(value, dict) else value


def converter() -> Converter:
    usual: Converter = default_converter()  # type: ignore[no-untyped-call]
    usual.register_structure_hook(types.ClientCapabilities, lambda data, _: _Capabilities(data or {}))
    return usual
