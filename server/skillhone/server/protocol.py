"""The names that clients know us by, and how their messages are read."""

import re
from concurrent.futures import Future
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pygls.protocol import LanguageServerProtocol, default_converter

SOURCE = "skillhone"
QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.skillhone"
MAKE_EXECUTABLE = "skillhone.makeExecutable"


class Protocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        super().handle_message(message)
        # pygls keeps a future for every notification about a document: 2 kB a keystroke, for ever.
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]

    def current_request(self) -> Future[Any] | None:
        """It is cancelled if the client withdraws the request. None if that has already happened."""
        return self._request_futures.get(self.msg_id) if self.msg_id is not None else None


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
