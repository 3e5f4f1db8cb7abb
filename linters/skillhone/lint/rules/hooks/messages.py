"""Text that a hook prints, and that does not reach its reader."""

import re
from collections.abc import Iterator

from skillhone.claude.disk.components import File
from skillhone.claude.known.hook_output import PROTOCOLS
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup.handlers import handlers
from skillhone.claude.setup.hook_output import Ignored, Outcome, interpret
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.output import Lost, in_pieces, once_each, place_of, with_text
from skillhone.lint.rules.hooks.sources import Source, is_check, is_complete, once_a_message, sources
from skillhone.syntax.document import Span
from skillhone.syntax.flow.steps import CHECK, MODE, OTHER, Step
from skillhone.syntax.flow.values import UNKNOWN, is_literal, printed
from skillhone.syntax.shell import SHELLS

# How a text shows that it is for the model. This is a guess, so it gives no error.
_TO_THE_MODEL = (
    r"(?i)<system-reminder|\byou (?:must|should)\b|\bbefore you \w|\bClaude(?::|, | must| should)"
    r"|\b(?:use|using|call) (?:the )?\S++ tool\b"
)
_ADVICE = r"(?i:\bconsider \S|\breminder[:>]|\byou (?:must|should)\b)"
_WARNING = r"(?i:warnings?:)|⚠"
_ORDER = r"(?i:\bfix (?:the|these|them|it|this|before)\b|do not stop|before (?:stopping|finishing))"
_IS_HEARD = r"additionalContext|systemMessage|decision"
# On other events, a hook that only prints may well be writing to the debug log on purpose.
_ADVISING_EVENTS = (
    "PreToolUse",
    "PostToolUse",
    "PermissionRequest",
    "UserPromptSubmit",
    "SessionStart",
    "SubagentStart",
    "Stop",
    "TaskCompleted",
    "TeammateIdle",
)


@rule("hook-message-lost", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_message
def hook_message_lost(file: File, config: Config) -> Iterator[Problem]:
    """A hook prints a message that does not reach its reader.

    With exit 2, Claude is given stderr and not stdout. With exit 0, text on either goes only to the debug
    log, but for stdout on a few events, such as `SessionStart` and `UserPromptSubmit`. `systemMessage`
    goes to the user and never to Claude. From a hook that does other work too, only advice and warnings
    count.

    Bad: .claude/settings.json
        {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
          {"type": "command", "command": "if grep -q 'rm -rf'; then echo 'Use trash.'; exit 2; fi"}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
          {"type": "command", "command": "if grep -q 'rm -rf'; then echo 'Use trash.' >&2; exit 2; fi"}
        ]}]}}
    """
    for handler in handlers(file):
        found = sources(handler)
        if not found or handler.fields.get("async") or handler.fields.get("asyncRewake"):
            continue
        for source in found:
            if source.is_heard:
                yield from once_each(source, _reasons_lost(source))
                yield from once_each(source, _meant_for_the_model(source))
        own = [source for source in found if not source.is_imported]
        if own[-1].is_heard and is_complete(found) and len(own) < 3:
            lost = list(_only_talks(own[-1])) or _advice_lost(own[-1], found)
            yield from once_each(own[-1], [*lost, *_orders_lost(own[-1], found), *_page_lost(own[-1])])


def _reasons_lost(source: Source) -> Iterator[Lost]:
    errors = source.flow.of_kind("stderr")
    for path in source.flow.paths:
        steps = with_text(path, "stdout")
        if not path.exit or path.status != 2 or not steps or not source.ends_hook:
            continue
        if _is_in_subcommand(source, path.exit):
            continue
        may_explain = any(
            step.guards >= steps[0].guards or step.guards <= path.exit.guards for step in errors
        )
        text = printed("".join(step.value for step in steps))
        if not may_explain:
            own = next((step for step in steps if step.branches == path.exit.branches), steps[-1])
            ignored = interpret(source.handler.event, 2, text).ignored
            yield from (Lost(own.spans[-1], part.why) for part in ignored if part.cause == "reason")


def _is_in_subcommand(source: Source, step: Step) -> bool:
    """Outside shell code an argument's value is not followed, so this hook may ask for another one."""
    has_arguments = bool(source.run and source.run.arguments)
    return has_arguments and source.language not in SHELLS and MODE in step.branches


def _meant_for_the_model(source: Source) -> Iterator[Lost]:
    event = source.handler.event
    if "additionalContext" not in (PROTOCOLS[event].fields or ()) or "additionalContext" in source.code:
        return
    for step in source.flow.of_kind("stdout"):
        if "systemMessage" not in step.value or _is_in_subcommand(source, step):
            continue
        outcome = interpret(event, 0, printed(step.value))
        # Nobody wants to be shown the same line after each prompt.
        is_constant = event == "UserPromptSubmit" and not step.guards and is_literal(outcome.message)
        if (
            outcome.message
            and not outcome.decision
            and (is_constant or re.search(_TO_THE_MODEL, outcome.message))
        ):
            why = (
                "`systemMessage` is shown to the user, and Claude never sees it. "
                "To tell Claude, write `hookSpecificOutput.additionalContext`."
            )
            yield Lost(place_of(source, step, Ignored("", "", ("systemMessage",))), why)


def _only_talks(source: Source) -> Iterator[Lost]:
    """Code that does nothing but print, where nobody reads it."""
    flow, event = source.flow, source.handler.event
    if (
        event not in _ADVISING_EVENTS
        or flow.acts
        or not flow.is_complete
        or any(step.value != 0 for step in flow.of_kind("exit"))
    ):
        return
    pieces = (piece for step in flow.of_kind("stdout", "stderr") for piece in in_pieces(step))
    if any(piece.value.lstrip()[:1] in ("{", UNKNOWN) for piece in pieces):
        return
    if PROTOCOLS[event].reads_text and flow.of_kind("stdout"):
        return
    if event in ("SubagentStart", "TaskCompleted", "TeammateIdle") and not flow.of_kind("stdout"):
        return  # There, a note on stderr is for the log.
    steps = [
        step for step in flow.of_kind("stdout", "stderr") if step.branches[-1:] not in ((CHECK,), (MODE,))
    ]
    step = max(steps, key=lambda step: len(step.value), default=None)
    if step and re.search(r"\w", step.value):
        for part in _alone(event, step).ignored:
            yield Lost(step.spans[-1], part.why)


def _advice_lost(source: Source, hook: list[Source]) -> Iterator[Lost]:
    """Advice from code that does other work too, and shows no sign of knowing how to be heard."""
    event = source.handler.event
    if event not in _ADVISING_EVENTS or PROTOCOLS[event].reads_text:
        return
    paths = source.flow.paths
    may_be_heard = {id(step) for path in paths if path.status != 0 for step in path.prints}
    lost = {id(step) for path in paths for step in path.prints} - may_be_heard
    advice = (step for step in source.flow.steps if id(step) in lost and _is_advice(step))
    if (step := next(advice, None)) and not any(other.search(_IS_HEARD) for other in hook):
        yield from (
            Lost(step.spans[-1], part.why) for part in _alone(event, step).ignored if part.cause == "text"
        )


def _orders_lost(source: Source, hook: list[Source]) -> Iterator[Lost]:
    """After a call or a turn, what Claude is to do, with a status that keeps it from Claude."""
    if source.handler.event not in ("PostToolUse", "Stop", "SubagentStop") or not source.ends_hook:
        return
    for path in source.flow.paths:
        if not path.exit or path.status != 1 or MODE in path.exit.branches:
            continue
        said = "".join(step.value for step in path.prints if step.branches == path.exit.branches)
        is_verdict = said and path.exit.branches[-1:] == (OTHER,) and _runs_check(source)
        if (is_verdict or re.search(_ORDER, said)) and not any(
            other.search(rf"{_IS_HEARD}|[eE]xit\W2") for other in hook
        ):
            why = "With exit 1 this is a hook error, and Claude is told nothing. Print to stderr and exit 2."
            yield Lost(path.exit.spans[-1], why)


def _runs_check(source: Source) -> bool:
    return any(is_check(command) for script in source.scripts for command in script.commands)


def _page_lost(source: Source) -> Iterator[Lost]:
    """A command that only shows a page of text."""
    event, commands = source.handler.event, source.scripts[0].commands if not source.run else []
    if event not in _ADVISING_EVENTS or source.flow.acts or not source.flow.of_kind("stdout"):
        return
    if all(command.program in ("cat", "head", "tail", "true") for command in commands):
        pages = [
            word for command in commands for word in command.words if word.value.endswith((".md", ".txt"))
        ]
        for word in pages[:1]:
            yield from (
                Lost(Span(word.start, word.end), part.why) for part in interpret(event, 0, "text").ignored
            )


def _is_advice(step: Step) -> bool:
    # A warning may be the hook's own trouble, which belongs in the log.
    is_warning = step.kind == "stdout" and step.branches[-1:] != (CHECK,) and re.search(_WARNING, step.value)
    return MODE not in step.branches and bool(is_warning or re.search(_ADVICE, step.value))


def _alone(event: str, step: Step) -> Outcome:
    """What follows if this is all that a hook prints."""
    text = printed(step.value)
    return interpret(event, 0, text) if step.kind == "stdout" else interpret(event, 0, "", text)
