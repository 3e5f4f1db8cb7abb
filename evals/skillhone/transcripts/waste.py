"""The calls that an agent had no need to make."""

import functools
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from skillhone.transcripts.threads import EDIT_TOOLS, Call

# Their answer does not depend on the project's files.
_REMOTE_TOOLS = frozenset({"WebFetch", "WebSearch"})
_LOOKING_TOOLS = frozenset({"Glob", "Grep", "LS", "Read", "TodoWrite", "ToolSearch"}) | _REMOTE_TOOLS
# Other tools are called again to poll, to click or to take a new snapshot.
_STEADY_TOOLS = frozenset({"Bash", "Glob", "Grep", "LS", "Read", "Write"}) | _REMOTE_TOOLS
_LOOKING_PROGRAMS = frozenset({"cat", "cd", "echo", "for", "grep", "head", "ls", "pwd", "rg", "seq", "wc"})
# A command that watches something, or a file that something else writes.
_POLLS = re.compile(r"(?<![^\s;&|])(?:sleep|tail|curl|ps|date|gh|docker|kubectl)(?!\S)|\.(?:log|output)\b")


class Waste(NamedTuple):
    """Calls are given by their ids."""

    repeated: int
    repeats: list[str]  # One for each input that was repeated.
    # A call that read the file, and how often the same lines were read.
    reread: list[tuple[str, int]]
    small: int


def waste_in(calls: list[Call]) -> Waste:
    repeated = _repeated_calls(calls)
    repeats = {call.fingerprint: call.id for call in repeated}
    return Waste(len(repeated), list(repeats.values()), _reread_files(calls), _small_calls(calls))


@functools.lru_cache(maxsize=1000)
def only_looks(command: str) -> bool:
    """Whether a shell command surely changes no file."""
    if re.search(r">(?! ?/dev/null|&)", command):
        return False
    from skillhone.syntax import shell

    return all(part.program in _LOOKING_PROGRAMS for part in shell.parse(command).commands)


def _may_change_any_file(call: Call) -> bool:
    if call.tool == "Bash":
        return not only_looks(call.target)
    return call.tool not in _LOOKING_TOOLS and call.tool not in EDIT_TOOLS


def _repeated_calls(calls: list[Call]) -> list[Call]:
    """Those with the input of an earlier one, when nothing since can have changed the answer."""
    if len({call.fingerprint for call in calls}) == len(calls):
        return []
    repeats = []
    last_made: dict[int, int] = {}
    last_edit: dict[str, int] = {}
    retried: set[int] = set()
    any_edit = any_change = -1
    for now, call in enumerate(calls):
        changed = max(any_change, last_edit.get(call.target, -1) if call.tool == "Read" else any_edit)
        before = last_made.get(call.fingerprint)
        if before is not None and (before >= changed or call.tool in _REMOTE_TOOLS):
            if not calls[before].succeeded and call.fingerprint not in retried:
                retried.add(call.fingerprint)  # One more try after a failure is fair.
            elif call.tool in _STEADY_TOOLS and not _POLLS.search(call.target):
                repeats.append(call)
        last_made[call.fingerprint] = now
        if call.tool in EDIT_TOOLS and call.succeeded:
            any_edit = last_edit[call.target] = now
        elif _may_change_any_file(call):
            any_change = now
    return repeats


def _reread_files(calls: list[Call]) -> list[tuple[str, int]]:
    """The unchanged files of which the same lines were read three times. Paging reads new lines."""
    reads = Counter(call.target for call in calls if call.tool == "Read")
    if max(reads.values(), default=0) < 3:
        return []
    ranges: dict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
    worst: dict[str, tuple[str, int]] = {}
    for call in calls:
        if call.tool == "Read" and call.succeeded and not _POLLS.search(call.target):
            earlier = ranges[call.target]
            earlier[call.lines] += 1
            first, end = call.lines
            times = sum(number for lines, number in earlier.items() if lines[0] <= first and end <= lines[1])
            if times > worst.get(call.target, (call.id, 2))[1]:
                worst[call.target] = call.id, times
        elif call.tool in EDIT_TOOLS and call.succeeded:
            ranges.pop(call.target, None)
        elif _may_change_any_file(call):
            ranges.clear()
    return list(worst.values())


def _small_calls(calls: list[Call]) -> int:
    """How many shell commands begin alike, if there are over ten and they are most of the calls."""
    alike: Counter[str] = Counter()
    for command, times in Counter([call.target for call in calls if call.tool == "Bash"]).items():
        words = command[:200].rpartition("&&")[2].split(maxsplit=2)[:2]
        # A search is not counted, since what it finds decides the next one.
        if words and words[0] in _LOOKING_PROGRAMS and words[0] not in ("grep", "rg"):
            alike[" ".join(words).rstrip("0123456789")] += times
    most = max(alike.values(), default=0)
    return most if most > max(10, len(calls) / 2) else 0
