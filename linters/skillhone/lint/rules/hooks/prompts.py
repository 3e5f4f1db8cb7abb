"""`prompt` handlers that are taken for a way to instruct Claude."""

import re
from collections.abc import Iterator

from skillhone.base.limits import MAX_SHOWN
from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.known.hooks import PATH_VARIABLES
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.known.tools import TOOLS
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.session import Setup
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.sources import once_a_file

_FOLDER = rf"\$\{{?(?:{'|'.join(PATH_VARIABLES)})\b\}}?"
_WORK = r"(?<![^\s`(])/([a-z][\w:-]++)|\b(?:[Uu]se|[Cc]all) (?:the )?(\w++) tool\b"
# With a verdict, the work may be for Claude, which is given the reason. This is only a guess.
_VERDICT = r"(?i)\b(?:ok|block|deny|approve|allow|reason)\b"
_ONLY_JUDGES = "A `prompt` handler asks another model, which has no tools, for a yes or a no."


@rule("hook-prompt-misused", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_file
def hook_prompt_misused(file: File, config: Config) -> Iterator[Problem]:
    """A `prompt` handler is asked for more than a yes or a no.

    Its text goes to another model, which has no tools, and never to Claude. A yes does nothing, and approves
    nothing. After a tool call, a no ends the turn unless `continueOnBlock` is set. Only `$ARGUMENTS` is
    filled in.

    Bad: .claude/settings.json
        {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [
          {"type": "prompt", "prompt": "Point out any name that is unclear."}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [
          {"type": "prompt", "prompt": "Is each name clear?", "continueOnBlock": true}
        ]}]}}
    """
    for handler in handlers(file):
        if handler.type == "prompt" and not handler.loss and (message := _misuse(handler)):
            yield Problem((*handler.keys, "prompt"), message)


def _misuse(handler: Handler) -> str | None:
    text = handler.text("prompt")
    if folder := re.search(_FOLDER, text):
        return f"{code(folder[0])} is not filled in. {_ONLY_JUDGES} To read files, use a `command` handler."
    if not re.search(_VERDICT, text) and (work := _work_in(handler.file, text)):
        return f"{_ONLY_JUDGES} It cannot use {code(work)}. To tell Claude, use a `command` handler."
    if handler.event == "PostToolUse" and "continueOnBlock" not in handler.fields:
        return (
            "Claude hears nothing from this handler: a yes is dropped, and a no ends the turn. "
            'Add `"continueOnBlock": true`, or print `additionalContext` from a `command` handler.'
        )
    if handler.event == "PermissionRequest":
        return "A `prompt` handler's yes approves nothing. Print the decision from a `command` handler."
    return None


def _work_in(file: File, text: str) -> str | None:
    """A command of its own plugin or project or a tool that it is told to use, and not only asked about."""
    sentences = re.split(r"(?<=[.!?])\s|\n", text)
    orders = " ".join(sentence for sentence in sentences if not sentence.endswith("?"))
    for command, tool in re.findall(_WORK, orders)[:MAX_SHOWN]:
        if tool in TOOLS or tool.startswith("mcp__"):
            return str(tool)
        if command and Setup.of(file).find(command if ":" in command else file.scope.prefix + command):
            return f"/{command}"
    return None
