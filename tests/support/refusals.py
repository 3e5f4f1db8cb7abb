"""The requests that the Messages API refuses, by its reference and its page on errors."""

import re

_LARGEST_REQUEST = 32_000_000
_MOST_OUTPUT_TOKENS = 128_000
_EFFORTS = (None, "low", "medium", "high", "xhigh", "max")
# Only Claude Code knows these names. Any other is taken, as a gateway's own may be.
_SHORTHAND = r"(?i)(haiku|sonnet|opus|fable|best|opusplan|default|.*\[1m\])"
# These have no effort and no adaptive thinking, and still take a prefilled answer.
_OLDER_MODEL = r"claude-(3-|haiku-4-5|sonnet-4-(5|2025)|opus-4-(1|2025))"


def refusal(request):
    """(status, message), or None for a request that the API would answer."""
    headers, model = request.headers, request.body.get("model")
    if not request.path.startswith("/v1/messages"):
        return None  # A cloud provider's own protocol.
    if not (headers.get("x-api-key") or headers.get("authorization")):
        return 401, "x-api-key header is required"
    if int(headers.get("content-length", 0)) > _LARGEST_REQUEST:
        return 413, "the request is too large"
    if re.fullmatch(_SHORTHAND, str(model)):
        return 404, f"model: {model}"
    mistake = next(_mistakes(request), None)
    return mistake and (400, mistake)


def _mistakes(request):
    body = request.body
    if "anthropic-version" not in request.headers:
        yield "anthropic-version: header is required"
    for key in ("model", "max_tokens", "messages"):
        if body.get(key) in (None, "", []):
            yield f"{key}: field required"
    is_older = re.match(_OLDER_MODEL, body["model"])
    yield from _mistakes_in_options(body, is_older)
    yield from _mistakes_in_messages(body["messages"])
    if body["messages"][-1]["role"] == "assistant" and not is_older:
        yield "this model does not support a prefilled answer"
    parts = [*body.get("tools", []), *_blocks(body.get("system", []))]
    parts += [block for message in body["messages"] for block in _blocks(message["content"])]
    if sum("cache_control" in part for part in parts) > 4:
        yield "at most 4 blocks may have cache_control"


def _mistakes_in_options(body, is_older):
    thinking, output = body.get("thinking", {}), body.get("output_config", {})
    if not 0 <= body["max_tokens"] <= _MOST_OUTPUT_TOKENS:
        yield "max_tokens: more than the model can write"
    if thinking.get("type") == "enabled" and not 1024 <= thinking["budget_tokens"] < body["max_tokens"]:
        yield "thinking.budget_tokens: must be at least 1024 and less than max_tokens"
    if output.get("effort") not in _EFFORTS:
        yield "output_config.effort: not a level"
    if is_older and (output.get("effort") or thinking.get("type") == "adaptive"):
        yield "this model does not support the effort parameter or adaptive thinking"


def _mistakes_in_messages(messages):
    calls = set()
    for message in messages:
        blocks = _blocks(message["content"])
        if any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            yield "messages: text blocks must not be empty"
        if message["role"] == "assistant":
            calls |= {block["id"] for block in blocks if block["type"] == "tool_use"}
        elif message["role"] == "user":
            if calls != {block["tool_use_id"] for block in blocks if block["type"] == "tool_result"}:
                yield "messages: each tool_use needs its tool_result in the next message"
            calls = set()


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
