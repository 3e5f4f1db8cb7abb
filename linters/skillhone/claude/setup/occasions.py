"""One event with its input, and the hooks that it sets off."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import Component
from skillhone.claude.known.hook_input import BASH_RESPONSE, CALL_FILLERS, INPUTS
from skillhone.claude.known.hooks import COMMON_INPUT
from skillhone.claude.known.permissions import MAIN_FIELDS, PATH_TOOLS
from skillhone.claude.known.tools import TOOL_ALIASES, TOOLS
from skillhone.claude.setup import matchers
from skillhone.claude.setup.decisions import paths
from skillhone.claude.setup.decisions.conditions import holds
from skillhone.claude.setup.decisions.policy import Call, Policy
from skillhone.claude.setup.handlers import Handler, fired_as, handlers
from skillhone.claude.setup.permissions import parse_rule
from skillhone.claude.setup.session import Setup


class Occasion(NamedTuple):
    event: str
    fields: dict[str, Any]  # Those of the event's own input.

    @property
    def call(self) -> Call | None:
        """On the events that are about a tool call."""
        if INPUTS[self.event].subject != "tool_name":
            return None
        return Call(self.fields["tool_name"], self.fields["tool_input"])

    @property
    def subject(self) -> str:
        field = INPUTS[self.event].subject
        value = str(self.fields.get(field, ""))
        return os.path.basename(value) if field == "file_path" else value


def occasion_for(event: str, call: Call) -> Occasion:
    fields = INPUTS[event].fields | {"tool_name": call.tool, "tool_input": call.input}
    if "tool_response" in fields:
        fields["tool_response"] = _response(call)
    return Occasion(event, fields)


def _response(call: Call) -> dict[str, Any]:
    """A likely result. It is empty for a tool whose result is not known here."""
    path = {"filePath": call.text("file_path")}
    patch = {"structuredPatch": [], "userModified": False}
    if call.tool == "Read":
        lines = {"content": "", "numLines": 1, "startLine": 1, "totalLines": 1}
        return {"type": "text", "file": path | lines}
    if call.tool == "Write":
        return {"type": "create", **path, "content": call.text("content"), "originalFile": None, **patch}
    if call.tool == "Edit":
        old, new = call.text("old_string"), call.text("new_string")
        edit = {"oldString": old, "newString": new, "replaceAll": call.input.get("replace_all", False)}
        return {**path, **edit, "originalFile": old, **patch}
    return BASH_RESPONSE if call.tool == "Bash" else {}


def read_occasion(
    policy: Policy, written: str | None, event: str | None, given: Mapping[str, Any]
) -> Occasion:
    """From what a user writes: a call such as `Bash(ls)`, an event, and fields for either."""
    event = event or "PreToolUse"
    example = {name: _in_project(policy, value) for name, value in INPUTS[event].fields.items()}
    if INPUTS[event].subject != "tool_name":
        if written:
            raise SkillhoneError(f"{event} is not about a tool call, so leave out {code(written)}")
        return Occasion(event, example | dict(given))
    # On PreToolUse all of them are the named tool's, which may well have a field such as `model`.
    of_event = {"tool_input"} if event == "PreToolUse" else {*example, *COMMON_INPUT}
    amended = {name: value for name, value in given.items() if name in of_event or not written}
    tool_input = amended.pop("tool_input", {} if written or "tool_name" in given else example["tool_input"])
    tool = amended.pop("tool_name", example["tool_name"])
    if not isinstance(tool_input, dict) or not isinstance(tool, str):
        raise SkillhoneError("`tool_name` must be a string, and `tool_input` an object")
    if written:
        tool_input = tool_input | {name: value for name, value in given.items() if name not in of_event}
    return Occasion(event, occasion_for(event, _call(policy, written or tool, tool_input)).fields | amended)


def _call(policy: Policy, written: str, fields: dict[str, Any]) -> Call:
    tool, argument = parse_rule(written.strip())
    if not re.fullmatch(r"[A-Za-z][\w-]*", tool):
        raise SkillhoneError(f"{code(written)} is not a call. Write it like `Bash(git push)` or `Read(.env)`")
    tool = TOOL_ALIASES.get(tool, tool)
    if tool not in TOOLS and (meant := next((name for name in TOOLS if name.lower() == tool.lower()), None)):
        raise SkillhoneError(f"{code(tool)} is not a tool.{did_you_mean(meant)}")
    main = MAIN_FIELDS.get(tool)
    if argument is not None:
        if not main:
            raise SkillhoneError(f"{code(tool)} takes nothing in parentheses. Give its fields as input")
        if tool == "WebFetch":
            argument = re.sub("^domain:", "https://", argument)
        fields = {main: argument} | CALL_FILLERS.get(tool, {}) | fields
    value = fields.get(main or "")
    if main and main not in ("path", "subagent_type") and not (isinstance(value, str) and value):
        raise SkillhoneError(f"{code(tool)} needs its {code(main)}, in parentheses or as input")
    if main and tool in PATH_TOOLS and isinstance(value, str):
        fields = fields | {main: paths.locate(policy, value)}
    return Call(tool, fields)


def _in_project(policy: Policy, value: Any) -> Any:
    return resolve(policy.project, value) if isinstance(value, str) and value.startswith("./") else value


def event_of(handler: Handler) -> str:
    return fired_as(handler.file, handler.event)


def hooks_on(
    setup: Setup, policy: Policy, occasion: Occasion, inside: Component | None = None
) -> Iterator[tuple[Handler, str | None]]:
    """Each hook for the event, with the reason if it does not fire."""
    seen = set()
    for file in setup.hook_files(inside):
        for handler in handlers(file):
            if event_of(handler) != occasion.event:
                continue
            why_not = _why_not(setup, policy, occasion, handler)
            if not why_not and file.kind == "settings":
                identity = json.dumps(
                    [handler.fields.get(key) for key in ("command", "args", "url", "prompt")]
                )
                why_not = "the same hook fires already" if identity in seen else None
                seen.add(identity)
            yield handler, why_not


def _why_not(setup: Setup, policy: Policy, occasion: Occasion, handler: Handler) -> str | None:
    if not matchers.fires(occasion.event, handler.matcher, occasion.subject):
        return f"its matcher {code(handler.matcher)} does not match {code(occasion.subject)}"
    if loss := setup.loss(handler):
        return loss.cause
    if condition := handler.text("if"):
        if not occasion.call:
            return "a hook with `if` fires only on a tool call"
        if not holds(policy, condition, occasion.call):
            return f"its `if`, {code(condition)}, does not match"
    return None
