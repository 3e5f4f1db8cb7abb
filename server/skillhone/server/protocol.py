"""The names that clients know us by, and how their messages are read."""

import re
from concurrent.futures import Future
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pygls.protocol import LanguageServerProtocol, default_converter

from skillhone.base.redaction import redact

SOURCE = "skillhone"
QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.skillhone"
MAKE_EXECUTABLE = "skillhone.makeExecutable"
# The fields that a person reads. An edit's text goes into the user's file, and must stay as it is.
_SHOWN = {"message", "title", "value", "contents", "detail", "documentation", "tooltip", "name"}


class Protocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        super().handle_message(message)
        # pygls keeps a future for every notification about a document: 2 kB a keystroke, for ever.
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]

    def _serialize_message(self, data: Any) -> Any:
        """All that goes to the client passes here. pygls has no public hook for it."""
        return _redacted(super()._serialize_message(data))

    def current_request(self) -> Future[Any] | None:
        """It is cancelled if the client withdraws the request. None if that has already happened."""
        return self._request_futures.get(self.msg_id) if self.msg_id is not None else None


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
