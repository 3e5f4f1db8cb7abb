"""Hooks that read from, or write to, a place where nothing is."""

import re
from collections.abc import Iterator

from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.known.hooks import EVENTS, TOOL
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup.hook_commands import command_line
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.fallbacks import is_fallback, is_optional_argument
from skillhone.lint.rules.hooks.sources import once_a_file, once_a_message, sources_in
from skillhone.syntax.flow.steps import DEVICES, MODE
from skillhone.syntax.shell import SHELLS

_IN_SHELL = ("Read it with a plain `cat`", "Write `>&1`", "Write `>&2`")
# It tests for one, or has another way than to give up.
_DOES_WITHOUT_TERMINAL = r"terminalSequence|(?:if|\[|!|\|\|) .{0,200}/dev/tty|/dev/tty.{0,40}\|\| (?!true|:)"


@rule("hook-input-empty", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_file
def hook_input_empty(file: File, config: Config) -> Iterator[Problem]:
    """A hook reads stdin a second time, or expects its input as an argument.

    It gets an empty value, so it acts on nothing, or lets everything through. The input comes once, as JSON
    on stdin.

    Bad: .claude/settings.json
        {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [
          {"type": "command", "command": "ruff format \\"$1\\""}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [
          {"type": "command", "command": "ruff format \\"$(jq -r .tool_input.file_path)\\""}
        ]}]}}
    """
    for source in sources_in(file):
        reads = source.flow.of_kind("stdin") if source.has_stdin else []
        # A function may read stdin only for want of an argument, so one that reads in a branch is no proof.
        later = (step for step in reads[1:] if len(step.spans) == 1 or not step.branches)
        again = next((step for step in later if reads[0].guards <= step.guards), None)
        if programs := source.flow.of_kind("program"):
            message = (
                "This program is given on stdin, so it finds nothing more to read there. "
                "Put it in a file or after `-c`, or pass the input in a variable."
            )
            yield source.problem(programs[0].spans[-1], message)
        elif again and not is_fallback(source, again):
            message = "Stdin has been read already, so this gets nothing. Read it once, into a variable."
            yield source.problem(again.spans[-1], message)
        elif EVENTS[source.handler.event].subject == TOOL or source.handler.event == "UserPromptSubmit":
            missing = [step for step in source.flow.of_kind("argument") if step.value == "1"]
            is_passed = source.reads_stdin or (source.run and "xargs" in command_line(source.handler))
            if missing and not is_passed and not is_optional_argument(source, missing[0]):
                message = (
                    "The hook is given no argument, so this is empty. Its input is JSON on stdin, "
                    "as in `jq -r .tool_input`."
                )
                yield source.problem(missing[0].spans[-1], message, severity="warning")


@rule("hook-stream-path", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_message
def hook_stream_path(file: File, config: Config) -> Iterator[Problem]:
    """A hook opens `/dev/stdin`, `/dev/stdout`, `/dev/stderr` or `/dev/tty`.

    On Linux a hook's streams are sockets, which cannot be opened by a path. The hook gets no input, or
    its message is lost. A hook has no terminal, even when Claude Code runs in one.

    Bad: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "cat /dev/stdin >> stops.log"}]}]}}
    Good: .claude/settings.json
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "cat >> stops.log"}]}]}}
    """
    for source in sources_in(file):
        uses = [step for step in source.flow.of_kind("terminal") if MODE not in step.branches]
        if uses and not source.search(_DOES_WITHOUT_TERMINAL):
            message = (
                "A hook has no terminal, so it cannot open `/dev/tty`. Print JSON with `terminalSequence` "
                "or `systemMessage`, or with the decision `ask`."
            )
            yield source.problem(uses[0].spans[-1], message)
        # A launcher or a pipe may give it streams of another kind.
        if source.run and (
            source.run.launcher or re.search(r"(?<!\|)\|(?!\|)|[<>]", command_line(source.handler))
        ):
            continue
        for step in source.flow.of_kind("device")[:1]:
            number = DEVICES.index(step.value)
            way_out = f"Use descriptor {number}" if source.language not in SHELLS else _IN_SHELL[number]
            message = f"On Linux a hook cannot open {code(step.value)}, so this fails. {way_out}."
            yield source.problem(step.spans[-1], message)
