"""A stand-in for the Messages API on loopback, so that real clients run without a model."""

import itertools
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.refusals import refusal

_ids = itertools.count(1)
_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def texts(self):
        """Every piece of text in the conversation, in order."""
        return list(_texts(self.body.get("messages", [])))

    @property
    def text(self):
        return "\n".join(self.texts)


@dataclass
class Reply:
    blocks: list = field(default_factory=list)
    status: int = 200
    message: str = "refused by the stand-in"
    delay: float = 0
    stop_reason: str | None = None
    usage: dict = field(default_factory=lambda: {"input_tokens": 100, "output_tokens": 10})
    headers: dict = field(default_factory=dict)
    model: str | None = None  # The one that answers, if not the one that was asked for.


def say(text, **options):
    return Reply([{"type": "text", "text": text}], **options)


def call(tool, arguments, **options):
    block = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": tool, "input": arguments}
    return Reply([block], **options)


class StandIn:
    """Answers requests with `respond(request) -> Reply`, unless the API would refuse it, and keeps them."""

    def __init__(self, respond=lambda request: say("ok")):
        self.respond = respond
        self.requests = []
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        standin = self.server.standin
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        if "count_tokens" in self.path:
            self._send(Reply(), "application/json", json.dumps({"input_tokens": len(str(body)) // 4}))
            return
        request = Request(self.path, {key.lower(): value for key, value in self.headers.items()}, body)
        standin.requests.append(request)
        if refused := refusal(request):
            reply = Reply(status=refused[0], message=refused[1])
        else:
            reply = standin.respond(request)
        standin.closing.wait(reply.delay)
        if reply.status != 200:
            error = {"type": _ERRORS.get(reply.status, "api_error"), "message": reply.message}
            self._send(reply, "application/json", json.dumps({"type": "error", "error": error}))
        elif body.get("stream"):
            events = (
                f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _events(_message(body, reply))
            )
            self._send(reply, "text/event-stream", "".join(events))
        else:
            self._send(reply, "application/json", json.dumps(_message(body, reply)))

    def _send(self, reply, content_type, text):
        payload = text.encode()
        headers = {"content-type": content_type, "request-id": f"req_{next(_ids)}", **reply.headers}
        try:
            self.send_response(reply.status)
            for key, value in {**headers, "content-length": len(payload)}.items():
                self.send_header(key, str(value))
            self.end_headers()
            self.wfile.write(payload)
        except ConnectionError:
            pass  # The client gave up, as tests of timeouts and cancelling want it to.


def _message(body, reply):
    calls_tool = any(block["type"] == "tool_use" for block in reply.blocks)
    return {
        "id": f"msg_{next(_ids)}",
        "type": "message",
        "role": "assistant",
        "model": reply.model or body.get("model"),
        "content": reply.blocks,
        "stop_reason": reply.stop_reason or ("tool_use" if calls_tool else "end_turn"),
        "stop_sequence": None,
        "usage": reply.usage,
    }


def _events(message):
    usage = message["usage"]
    start = {**message, "content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 1}}
    yield {"type": "message_start", "message": start}
    for index, block in enumerate(message["content"]):
        if (kind := block["type"]) in ("text", "thinking"):
            empty, delta = {**block, kind: ""}, {"type": f"{kind}_delta", kind: block[kind]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": usage}
    yield {"type": "message_stop"}


def _texts(content):
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        for part in content:
            yield from _texts(part)
    elif isinstance(content, dict):
        yield from _texts(content.get("text", content.get("content")))
