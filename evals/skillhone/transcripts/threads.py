"""One conversation: the main thread, or a subagent's."""

import re
from collections import Counter
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from skillhone.claude.known.prices import Usage
from skillhone.transcripts import hooks
from skillhone.transcripts.records import Block, Message, Meta, Record, as_text, spawned_agent_id, texts
from skillhone.transcripts.spending import Prices, Reply, Spend, Tokens, settle

SPAWN_TOOLS = frozenset({"Agent", "Task"})
EDIT_TOOLS = frozenset({"Edit", "MultiEdit", "NotebookEdit", "Write"})

# The input that says what a call is about. For other tools it is `file_path`.
_TARGET = {
    "Agent": "subagent_type",
    "Bash": "command",
    "Glob": "pattern",
    "Grep": "path",
    "NotebookEdit": "notebook_path",
    "Skill": "skill",
    "Task": "subagent_type",
    "WebFetch": "url",
    "WebSearch": "query",
}
_LINES_READ = 2000  # By a Read without a limit.
_ASKS_THE_USER = frozenset({"AskUserQuestion", "ExitPlanMode"})
# Text that Claude Code puts into user records.
_NOT_TYPED = (
    "<bash-",
    "<ide_",
    "<local-command-",
    "<system-reminder>",
    "<task-notification>",
    "[Request interrupted",
)
_COMMAND = re.compile(r"<command-name>/?([^<]*)</command-name>")
_HEADER = re.compile(r"^## \[[^\]\n]+\]", re.MULTILINE)
_encode_sorted = msgspec.json.Encoder(order="sorted").encode


class Prompt(Struct):
    """What the user typed."""

    id: str
    text: str
    at: datetime | None
    # The agents named with `@`.
    mentions: list[str] = []


class Call(Struct, gc=False, array_like=True):
    id: str
    tool: str
    target: str
    # Equal for equal inputs, in whatever order their keys are.
    fingerprint: int
    at: datetime | None
    # Kept only for the use of a skill or an agent.
    origin: Prompt | None
    # None until its result is seen.
    succeeded: bool | None = None
    # Whether a Write holds a line such as `## [title]`.
    has_header: bool = False
    # The first line that a Read asks for, and the one after its last.
    lines: tuple[int, int] = (0, 0)


class Spawn(Struct):
    call: Call
    prompt: str
    description: str
    agent_id: str = ""


_unpack = msgspec.msgpack.Decoder(tuple[dict[str, Reply], dict[str, Call]]).decode


class Thread:
    """Built by `add`, one record at a time, and `close`. It keeps no tool output and no file content."""

    def __init__(self, id: str, meta: Meta, seen: set[str], origins: dict[str, Prompt]) -> None:
        self.id = id
        self.meta = meta
        self.type = meta.agent_type or ""
        self.description = meta.description or ""
        self.parent: Thread | None = None
        self.spawn: Spawn | None = None
        self.prompt = ""
        self.prompted_at: datetime | None = None
        # The user's prompt that the work in hand goes back to.
        self.origin: Prompt | None = None
        self.replies: dict[str, Reply] = {}
        # The text blocks of the last reply.
        self.last_texts: list[str] = []
        self.calls: dict[str, Call] = {}
        self.spawns: dict[str, Spawn] = {}
        self.preloaded: list[str] = []
        self.hook_fires: hooks.Fires = {}
        self.unreadable_lines = 0
        self.retries = 0
        self.api_errors = 0
        self.waits: list[tuple[datetime, datetime]] = []
        self.spend = Spend(0, Tokens(), 0)
        self.models: list[str] = []  # The most used first.
        self.start: datetime | None = None
        self.end: datetime | None = None
        self._times: list[datetime] = []
        # These two are shared by all the threads of a session.
        self._seen = seen
        self._origins = origins

    def __getstate__(self) -> dict[str, Any]:
        """For the way back from another process. pickle alone would take as long as the reading did."""
        packed = msgspec.msgpack.encode((self.replies, self.calls))
        return vars(self) | {"replies": packed, "calls": {}, "_seen": set(), "_origins": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.replies, self.calls = _unpack(state["replies"])

    def add(self, record: Record) -> None:
        kind, message = record.type, record.message
        if kind == "assistant" and message:
            if not self._add_reply(record, message):
                return
        elif kind == "user" and message:
            self._add_user(record, message.content)
        else:
            self._add_other(record)
            return
        if record.timestamp:
            self._times.append(record.timestamp)

    def close(self, prices: Prices) -> None:
        # Timestamps run backwards in places.
        self.start, self.end = min(self._times, default=None), max(self._times, default=None)
        self._times.clear()
        self.spend = settle(self.replies.values(), prices)
        models = Counter([reply.model for reply in self.replies.values()])
        self.models = [model for model, _ in models.most_common()]

    def _add_reply(self, record: Record, message: Message) -> bool:
        """A reply is spread over one record for each block. False when it is another thread's."""
        if message.model == "<synthetic>":
            self.api_errors += record.is_api_error_message
            return True
        key = message.id or record.uuid
        usage = message.usage or Usage()
        reply = self.replies.get(key)
        if reply is None:
            if key in self._seen:
                return False
            self._seen.add(key)
            reply = self.replies[key] = Reply(
                message.model, usage, record.timestamp, record.attribution_skill
            )
            self.last_texts = []
        elif usage.output_tokens >= reply.usage.output_tokens:
            reply.usage = usage
        if message.stop_reason:
            reply.ended = True
        content = message.content
        for block in [Block("text", content)] if isinstance(content, str) else content:
            if block.type == "tool_use":
                self._add_call(block, reply, record.timestamp)
            elif block.type == "text":
                reply.characters += len(block.text)
                self.last_texts.append(block.text)
        return True

    def _add_call(self, block: Block, reply: Reply, at: datetime | None) -> None:
        tool = block.name
        given = block.input if isinstance(block.input, dict) else {}
        target = str(given.get(_TARGET.get(tool, "file_path")) or "")
        encoded = _encode_sorted(given)
        reply.calls_a_tool = True
        reply.characters += len(encoded)
        origin = self.origin if tool == "Skill" or tool in SPAWN_TOOLS else None
        call = Call(block.id, tool, target, hash((tool, encoded)), at, origin)
        self.calls[block.id] = call
        if tool == "Write":
            call.has_header = bool(_HEADER.search(str(given.get("content"))))
        elif tool == "Read":
            first = _whole_number(given.get("offset")) or 1
            call.lines = first, first + (_whole_number(given.get("limit")) or _LINES_READ)
        elif tool in SPAWN_TOOLS:
            self.spawns[block.id] = Spawn(
                call, str(given.get("prompt", "")), str(given.get("description", ""))
            )

    def _add_user(self, record: Record, content: str | list[Block]) -> None:
        has_text = isinstance(content, str)
        blocks = [] if isinstance(content, str) else content
        for block in blocks:
            if block.type != "tool_result":
                has_text = True
            elif call := self.calls.get(block.tool_use_id):
                call.succeeded = not block.is_error
                if block.is_error:
                    hooks.add_block(self.hook_fires, as_text(record.tool_use_result), call.id)
                if call.tool == "Read" and block.is_preview:
                    call.lines = (0, 0)
                elif call.tool in SPAWN_TOOLS:
                    self.spawns[call.id].agent_id = spawned_agent_id(record)
                elif call.tool in _ASKS_THE_USER and call.at and record.timestamp:
                    self.waits.append((call.at, record.timestamp))
        if has_text and not record.is_compact_summary:
            self._add_text(record, texts(content))

    def _add_text(self, record: Record, parts: list[str]) -> None:
        self.origin = self._origins.get(record.prompt_id or "", self.origin)
        first = parts[0] if parts else ""
        if record.is_meta and "<skill-format>" in first and (skill := _COMMAND.search(first)):
            self.preloaded.append(skill[1])
        elif record.is_meta and self.replies:
            hooks.add_subagent_feedback(self.hook_fires, first, record.uuid)
        elif not self.prompt:
            self.prompt, self.prompted_at = "\n".join(parts), record.timestamp

    def _add_other(self, record: Record) -> None:
        self.retries += record.subtype == "api_error"
        hooks.add_record(self.hook_fires, record)


class MainThread(Thread):
    """Also knows what the user typed, and what was on offer."""

    def __init__(self, seen: set[str], origins: dict[str, Prompt]) -> None:
        super().__init__("main", Meta(), seen, origins)
        # The slash commands that ran a skill.
        self.commands: list[Prompt] = []
        self.listed_skills: set[str] = set()
        self.listed_agents: set[str] = set()
        self._command: Prompt | None = None

    def _add_text(self, record: Record, parts: list[str]) -> None:
        command, self._command = self._command, None
        text = _typed(parts)
        if text and record.is_meta and command:
            # A skill's body follows its command. Built-in commands, such as /compact, have none.
            self.commands.append(command)
            self._begin(command)
        elif text and not record.is_meta and (not record.origin or record.origin.kind == "human"):
            if self._times and record.timestamp:
                self.waits.append((self._times[-1], record.timestamp))
            prompt = Prompt(record.uuid, _untagged(text), record.timestamp)
            self._origins[record.prompt_id or prompt.id] = prompt
            if text.startswith("<command-"):
                self._command = prompt
            else:
                self._begin(prompt)
        if record.prompt_id and self.origin:
            # A task notification opens a new id, but it goes on with the last prompt.
            self._origins[record.prompt_id] = self._command or self.origin

    def _begin(self, prompt: Prompt) -> None:
        self.prompt = self.prompt or prompt.text
        self.origin = prompt

    def _add_other(self, record: Record) -> None:
        attachment = record.attachment
        if not attachment or attachment.hook_event:
            super()._add_other(record)
        elif attachment.type == "skill_listing":
            self.listed_skills.update(attachment.names)
        elif attachment.type == "agent_listing_delta":
            self.listed_agents.update(attachment.added_types)
        elif attachment.type == "agent_mention" and self.origin:
            self.origin.mentions.append(attachment.agent_type)
        elif attachment.command_mode == "prompt" and (text := _typed(texts(attachment.prompt))):
            # Typed while Claude was working.
            self._begin(Prompt(record.uuid, text, record.timestamp))


def _whole_number(value: object) -> int:
    """Models also write numbers as strings."""
    text = str(value)
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _typed(parts: list[str]) -> str:
    return "\n".join(part for part in parts if not part.lstrip().startswith(_NOT_TYPED)).strip()


def _untagged(text: str) -> str:
    """A slash command as it was typed."""
    name = text.startswith("<command-") and _COMMAND.search(text)
    if not name:
        return text
    arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
    return f"/{name[1]} {arguments}".strip()
