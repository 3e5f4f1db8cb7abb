"""Guards that approve whatever they do not refuse."""

import re
from collections.abc import Iterator

from skillhone.base.wording import code
from skillhone.claude.disk.components import File
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup.hook_output import Outcome, interpret
from skillhone.claude.setup.matchers import matching
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.output import with_text
from skillhone.lint.rules.hooks.sources import Source, sources_in
from skillhone.syntax.flow.steps import ATTEMPT, CHECK, Path, Step
from skillhone.syntax.flow.values import printed

_ON_PURPOSE = r"(?i)auto.?(?:approv|allow|accept)"


@rule("hook-approves-all", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
def hook_approves_all(file: File, config: Config) -> Iterator[Problem]:
    """A hook that refuses or rewrites some calls answers `allow` to all the others.

    `allow` is more than "no objection": the user is no longer asked about any call that the matcher selects.
    A hook that does nothing but approve, or that says it approves automatically, is left alone.

    With: .claude/settings.json
        {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
          {"type": "command", "command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/guard.sh"]}
        ]}]}}
    Bad: guard.sh
        if grep -q sudo; then echo 'Not as root.' >&2; exit 2; fi
        echo '{"decision": "approve"}'
    Good: guard.sh
        if grep -q sudo; then echo 'Not as root.' >&2; exit 2; fi
    """
    for source in sources_in(file):
        handler = source.handler
        if handler.event != "PreToolUse" or handler.in_background or "if" in handler.fields:
            continue
        if not source.is_heard or any(run.start.is_conditional for run in source.chain):
            continue
        if (step := _last_resort(source)) and (tools := matching(handler.matcher, ("Bash", "Write", "Edit"))):
            message = (
                f"This approves every other {code(tools[0])} call, so the user is never asked about one."
            )
            yield source.problem(step.spans[-1], f"{message} For no objection, print no decision.")


def _last_resort(source: Source) -> Step | None:
    """The approval that any call gets, unless it is refused before."""
    flow = source.flow
    if not source.search("allow|approve") or not flow.is_complete or re.search(_ON_PURPOSE, source.text):
        return None
    answers = [(path, _answer(path)) for path in flow.paths if path.status is not None]
    if not any(
        answer.decision in ("deny", "ask") or answer.updated_input is not None for _, answer in answers
    ):
        return None
    # An exit without an answer, or a `return`, may leave only the calls that are known to be safe.
    ends = [(path.exit, answer) for path, answer in answers if path.exit]
    if any(not answer.decision and end.branches[-1:] != (CHECK,) for end, answer in ends if end.branches):
        return None
    for path, answer in answers:
        step = next(iter(with_text(path, "stdout")), None)
        if step and answer.decision == "allow" and set(step.branches) <= {ATTEMPT}:
            exits = sum(other.kind == "exit" for other in flow.steps[: flow.steps.index(step)])
            return step if len(step.guards) - len(step.branches) <= exits else None
    return None


def _answer(path: Path) -> Outcome:
    text = "".join(step.value for step in with_text(path, "stdout"))
    return interpret("PreToolUse", path.status or 0, printed(text))
