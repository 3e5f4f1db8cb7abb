"""A job's data as JSON."""

import json

import msgspec


def encode(data: object) -> bytes:
    try:
        return msgspec.json.encode(data)
    except UnicodeEncodeError:  # A file's name need not be UTF-8.
        return json.dumps(msgspec.to_builtins(data), ensure_ascii=False).encode(errors="replace")


def indented(data: object) -> str:
    return msgspec.json.format(encode(data)).decode()
