"""The lines of a transcript, decoded as far as a report needs them.

Most of a transcript's bytes are tool results and request dumps. No field here names them, so msgspec
skips them without building a string.
"""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Annotated, Any

import msgspec
from msgspec import Raw, Struct, field

from skillhone.claude.known.prices import Usage

_NULL = Raw(b"null")
# Request dumps and a subagent's attachments are a third of all lines. Only those of hooks are needed.
_is_noise = re.compile(
    rb'{"(?:type":"api-request|parentUuid":[^,]++,"isSidechain":true,"agentId":"a\w++","attachment"'
    rb'(?!:{"type":"hook_))'
).match


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = _NULL

    @property
    def is_preview(self) -> bool:
        """Of a result that was too large, and went to a file."""
        return bytes(memoryview(self.content)[:19]) == b'"<persisted-output>'


class Message(Struct, gc=False):
    id: str = ""
    model: str = ""
    content: str | list[Block] = ""
    usage: Usage | None = None
    stop_reason: str | None = None


class CallSide(Struct, gc=False):
    """The request or the response of a call made outside the conversation, such as compaction."""

    model: str = ""
    usage: Usage | None = None


class HookRun(Struct, gc=False, rename="camel"):
    """Several kinds of record name a hook in this way. Each has some of the fields."""

    type: str = ""
    hook_event: str = ""
    command: str = ""
    duration_ms: float | None = None


class Attachment(HookRun, gc=False, rename="camel"):
    names: list[str] = []
    added_types: list[str] = []
    agent_type: str = ""
    command_mode: str = ""
    prompt: str | list[Block] = ""
    source: Any = None
    sent: CallSide | None = None
    came: CallSide | None = None
    tool_use_id: str = field(default="", name="toolUseID")
    blocking_error: HookRun | str = ""


class Origin(Struct, gc=False):
    kind: str = ""


class Record(Struct, gc=False, rename="camel"):
    type: str = ""
    subtype: str = ""
    uuid: str = ""
    parent_uuid: str | None = None
    timestamp: Annotated[datetime, msgspec.Meta(tz=True)] | None = None
    message: Message | None = None
    attachment: Attachment | None = None
    origin: Origin | None = None
    prompt_id: str | None = None
    request_session_id: str | None = None
    attribution_skill: str | None = None
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False
    tool_use_result: Raw = _NULL
    total_cost_usd: float | None = field(default=None, name="totalCostUSD")
    content: Raw = _NULL
    data: HookRun | None = None
    tool_use_id: str = field(default="", name="toolUseID")
    hook_infos: list[HookRun] = []
    hook_errors: list[str] = []


class Header(Struct, rename="camel"):
    cwd: str = ""
    session_id: str = ""
    version: str = ""


class Meta(Struct, rename="camel"):
    """A subagent's `.meta.json`. Older versions write less of it, or none."""

    agent_type: str | None = None
    description: str | None = None
    is_built_in: bool | None = None
    tool_use_id: str | None = None
    spawn_depth: int | None = None
    request_shape: str | None = None


class _Spawned(Struct, rename="camel"):
    agent_id: str = ""


# Stands for a line that is half-written or corrupt.
UNREADABLE = Record(type="unreadable")
_decode = msgspec.json.Decoder(Record).decode
_DAMAGE = (msgspec.DecodeError, ValueError, RecursionError)
# So many unreadable lines in a row are no damage: the file is something else.
_MAX_UNREADABLE = 10_000


def read_records(path: str) -> Iterator[Record]:
    # Bytes, because U+2028 and U+0085 are written raw and do not end a line.
    with open(path, "rb", buffering=1 << 18) as file:
        unreadable = 0
        for line in file:
            if _is_noise(line) and line.endswith(b"}\n"):
                continue
            try:
                yield _decode(line)
                unreadable = 0
            except _DAMAGE:
                record = _salvage(line)
                if line.strip():
                    yield record
                unreadable = unreadable + 1 if record is UNREADABLE else 0
                if unreadable == _MAX_UNREADABLE:
                    return


def _salvage(line: bytes) -> Record:
    """For what msgspec refuses: half an emoji where an output was cut, or null for a field that is unset."""
    try:
        data = json.loads(line.decode("utf-8-sig", "replace"), object_pairs_hook=_without_nulls)
        return _decode(json.dumps(data, ensure_ascii=False).encode(errors="replace"))
    except msgspec.ValidationError:
        # Other kinds of record may use the same keys for something else.
        kind = data.get("type") if isinstance(data, dict) else None
        return UNREADABLE if kind in (None, "user", "assistant") else Record()
    except _DAMAGE:
        return UNREADABLE


def _without_nulls(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value for name, value in pairs if value is not None}


def read_header(path: str) -> Header:
    """Where and in which session the file was begun."""
    with open(path, "rb") as file:
        for line in islice(file, _MAX_UNREADABLE):
            try:
                header = msgspec.json.decode(line, type=Header)
            except _DAMAGE:
                continue
            if header.cwd:
                return header
    return Header()


def read_meta(agent_path: str) -> Meta:
    try:
        with open(agent_path.removesuffix(".jsonl") + ".meta.json", "rb") as file:
            return msgspec.json.decode(file.read().removeprefix(BOM_UTF8), type=Meta)
    except (OSError, *_DAMAGE):
        return Meta()


def spawned_agent_id(result: Record) -> str:
    try:
        return msgspec.json.decode(result.tool_use_result, type=_Spawned).agent_id
    except _DAMAGE:
        return ""


def as_text(value: Raw) -> str:
    """Empty for anything but a string."""
    try:
        return msgspec.json.decode(value, type=str)
    except _DAMAGE:
        return ""


def texts(content: str | list[Block]) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [block.text for block in content if block.type == "text"]
