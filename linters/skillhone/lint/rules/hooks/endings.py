"""Hooks that do their work, and end in a way that Claude Code takes for a failure."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from skillhone.base.limits import MAX_SHOWN
from skillhone.claude.disk.components import File
from skillhone.claude.known.hook_output import PROTOCOLS
from skillhone.claude.known.hooks import GUARD_EVENTS
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup.handlers import Handler, handlers
from skillhone.claude.setup.hook_commands import runs
from skillhone.claude.setup.variables import variables
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.sources import (
    ENDS_AT_FAILURE,
    Source,
    is_complete,
    once_a_file,
    sources,
    sources_in,
)
from skillhone.syntax.flow.steps import Step
from skillhone.syntax.shell import Command
from skillhone.syntax.shell_words import Substitution, Word

_TESTS = ("[", "[[", "test", "grep")


@rule("hook-ends-in-error", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_file
def hook_ends_in_error(file: File, config: Config) -> Iterator[Problem]:
    """A hook ends with a status other than 0 or 2 when nothing has gone wrong.

    Claude Code shows a hook error, and drops the text that the hook printed. The usual cause is a last
    command of the form `test && action`, whose status is 1 whenever the test fails. Another is
    `((count++))` or a `grep` that finds nothing under `set -e`, or a last `exit 1` that stands for
    "no opinion".

    Bad: .claude/settings.json
        {"hooks": {"SessionStart": [{"hooks": [
          {"type": "command", "command": "git status -s; [ -f NOTES.md ] && cat NOTES.md"}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"SessionStart": [{"hooks": [
          {"type": "command", "command": "git status -s; if [ -f NOTES.md ]; then cat NOTES.md; fi"}
        ]}]}}
    """
    for source in sources_in(file):
        handler = source.handler
        if (
            handler.in_background
            or "onFailure" in handler.fields
            or not PROTOCOLS[handler.event].shows_message
        ):
            continue
        if not source.flow.is_complete or not _has_last_word(source) or source.search("trap "):
            continue
        exits = source.flow.of_kind("exit")
        if exits and _is_certain_error(source, exits[0]):
            message = f"This always ends with exit {exits[0].value}, which Claude Code shows as a hook error."
            yield source.problem(exits[0].spans[-1], f"{message} Exit 0.")
        elif _abstains_with_error(source):
            message = "Input that no branch decides on ends with exit 1, which is shown as a hook error."
            yield source.problem(exits[-1].spans[-1], f"{message} Exit 0 for no opinion, or 2 to block.")
        elif counter := _counter_from_zero(source):
            message = "Under `set -e`, this ends the script with status 1 while the counter is 0."
            yield source.problem(counter.span(1), f"{message} Write `{counter[2]}=$(({counter[2]} + 1))`.")
        elif search := _search_that_ends_it(source):
            message = "Under `set -e`, the script ends here with status 1 when `grep` finds nothing."
            yield source.problem(search, f"{message} Add `|| true`.")
        elif all(step.guards for step in exits) and (test := _last_test(source, _top(source))):
            message = "When this test fails, the hook ends with status 1, which is shown as a hook error."
            span = (test.words[1].start, test.words[-1].end)
            yield source.problem(span, f"{message} Write it with `if`.")


def _top(source: Source) -> Sequence[Command]:
    return source.scripts[0].top if source.scripts else ()


def _is_certain_error(source: Source, first_exit: Step) -> bool:
    if first_exit.guards or first_exit.value in (None, 0, 2):
        return False
    if source.search(r"(?m)exec|source |^\. "):  # Code that we do not see may end the script first.
        return False
    # Exit 1 is the usual end of a chain of attempts, and before a call it is `hook-cannot-block`'s.
    return first_exit.value != 1 or not (source.flow.acts or source.handler.event in GUARD_EVENTS)


def _abstains_with_error(source: Source) -> bool:
    """Whether a guard prints a decision for some input, and falls through to a silent exit 1."""
    if source.handler.event not in GUARD_EVENTS:
        return False
    last = next((path for path in source.flow.paths if path.exit and not path.exit.branches), None)
    if not last or last.status != 1 or last.prints:
        return False
    return any("decision" in step.value.lower() for step in source.flow.of_kind("stdout"))


def _counter_from_zero(source: Source) -> re.Match[str] | None:
    """A statement such as `((count++))` fails when its value is 0."""
    if source.language != "bash" or "++" not in source.code or not source.search(ENDS_AT_FAILURE):
        return None
    counter = source.search(r"(?m)^[ \t]*+(\(\( ?(\w++)\+\+ ?\)\))[ \t]*+$")
    if not counter or source.search(r"set \+e"):
        return None
    before, name = source.code[: counter.start()], counter[2]
    if not source.search(rf"\b{name}=0\b") or re.search(rf"\b{name}(?:=[^0]|\+)|\+{name}\b", before):
        return None
    # In a function whose status is tested, `set -e` does not apply.
    functions = re.findall(r"(?m)^(\w++) ?\(\)", before.rpartition("\n}")[2])
    is_tested = functions and source.search(
        rf"(?:if|!) {functions[-1]}\b|\b{functions[-1]}\b.{{0,200}}(?:\|\||&&)"
    )
    return None if is_tested else counter


def _search_that_ends_it(source: Source) -> tuple[int, int] | None:
    """As in `found=$(grep …)`, where the next command is ready for an empty value."""
    if "grep" not in source.code or not source.search(ENDS_AT_FAILURE) or source.search(r"set \+e"):
        return None
    has_pipefail = source.search(r"(?m)^set -.*pipefail") and not source.search(r"\+o pipefail")
    for command, following in _neighbours(_top(source)):
        if command.words or len(command.assignments) != 1 or command.after not in ("", ";"):
            continue
        word = command.assignments[0]
        inner = word.parts[-1].commands if isinstance(word.parts[-1], Substitution) else ()
        if any(piece.after != "|" for piece in inner[:-1]):
            continue
        test = following.blocks[0][0] if following.opener == "if" and following.blocks[0] else following
        is_ready = re.search(rf"-[zn] \$\{{?{re.escape(word.value.partition('=')[0])}\b", test.text)
        for piece in inner if has_pipefail else inner[-1:]:
            if is_ready and piece.program == "grep" and not _was_tried(source, piece):
                return word.start, word.end
    return None


def _neighbours(block: Sequence[Command]) -> Iterator[tuple[Command, Command]]:
    """Each command with the next, in the block and in its branches, where `set -e` holds too."""
    yield from pairwise(block)
    for command in block:
        if command.after in ("", ";"):
            for branch in command.branches:
                yield from _neighbours(branch)


def _was_tried(source: Source, grep: Command) -> bool:
    """Whether the script has looked for this pattern or its start before, and so knows that it is there."""
    pattern = _pattern(grep)
    if source.code.find(source.text[pattern.start : pattern.end], 0, pattern.start) >= 0:
        return True
    earlier = (_pattern(other) for other in source.scripts[0].commands if other.program == "grep")
    return any(
        word.start < pattern.start and len(word.value) > 3 and pattern.value.startswith(word.value)
        for word in earlier
    )


def _pattern(grep: Command) -> Word:
    return next((word for word in grep.words[1:] if not word.value.startswith("-")), grep.words[0])


def _has_last_word(source: Source) -> bool:
    """Whether the hook's command ends with this code."""
    if not source.run:
        return True
    top = _top(sources(source.handler)[0])
    return not source.run.launcher and top[-1:] == (source.run.start.command,)


def _last_test(source: Source, block: Sequence[Command]) -> Command | None:
    """The test in a last `test && action`, which may be in a branch of a last `if`."""
    first = len(block) - 1
    while first > 0 and block[first - 1].after in ("&&", "||", "|"):
        first -= 1
    chain = block[first:] if block else ()
    if len(chain) == 1 and chain[0].opener == "if":
        return next(filter(None, (_last_test(source, branch) for branch in chain[0].branches)), None)
    if any(command.after in ("||", "&") for command in chain):
        return None
    tests = (command for command in chain if command.after == "&&" and command.program in _TESTS)
    return next((test for test in tests if test.words[1:] and _may_fail(source, test)), None)


def _may_fail(source: Source, test: Command) -> bool:
    """In ordinary use, which a test for the hook's own script, variables or input does not."""
    handler, names = source.handler, {variable.name for word in test.words for variable in word.variables}
    if test.words[1].value in ("-n", "-f", "-e") and any(
        source.search(rf"\b{name}=.*\.tool_input") for name in names if name.isidentifier()
    ):
        return False
    operator, operand = test.words[1].value, "".join(word.value for word in test.words[2:3])
    is_given = operand.strip("${}") in variables(handler.file, handler.keys)
    if operator == "-x" or (operator in ("-n", "-d") and is_given):
        return False
    return not any(run.written in test.text for run in runs(handler))


@rule("hook-no-worktree", "warning", on=HOOK_HOLDERS, keys=HOOK_KEYS)
def hook_no_worktree(file: File, config: Config) -> Iterator[Problem]:
    """A `WorktreeCreate` hook only takes note of the event.

    Such a hook runs in place of `git worktree add`, and must print the path of the folder that it made.
    If none does, `--worktree` fails, and so does every agent with `isolation: worktree`.

    Bad: .claude/settings.json
        {"hooks": {"WorktreeCreate": [{"hooks": [{"type": "command", "command": "cat >> events.log"}]}]}}
    Good: .claude/settings.json
        {"hooks": {"WorktreeRemove": [{"hooks": [{"type": "command", "command": "cat >> events.log"}]}]}}
    """
    found = [handler for handler in handlers(file) if handler.event == "WorktreeCreate"]
    if found and all(map(_only_watches, found[:MAX_SHOWN])):
        message = (
            "This hook takes the place of `git worktree add` and prints no path, so no worktree can be "
            "created. Remove it, or have it make the folder and print its path."
        )
        yield Problem(file.document.key_span(found[0].group.keys[:-1]), message)


def _only_watches(handler: Handler) -> bool:
    hook = sources(handler)
    if not hook or any(source.search(r"worktree\W++add|worktreePath") for source in hook):
        return False
    # A child process may print the path.
    may_print = hook[-1].flow.of_kind("stdout") or hook[-1].search(r"subprocess|spawn|exec|os\.system")
    if is_complete(hook) and hook[-1].flow.is_complete and not may_print:
        return True
    # One command that is wired to many events is a logger.
    alike = {other.event for other in handlers(handler.file) if _generic(other) == _generic(handler)}
    return len(alike) > 2 and not any(source.search("WorktreeCreate") for source in hook[1:])


def _generic(handler: Handler) -> str:
    return f"{handler.text('command')} {handler.fields.get('args')}".replace(handler.event, "")
