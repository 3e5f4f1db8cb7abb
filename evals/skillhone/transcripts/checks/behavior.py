"""H: how the agents used their tools."""

import itertools
import re
from collections.abc import Iterator

from skillhone.base.wording import count, excerpt
from skillhone.syntax import shell
from skillhone.transcripts.checks.base import Evidence, Outcome, check, judge_each, skip
from skillhone.transcripts.runs import Run
from skillhone.transcripts.text import some
from skillhone.transcripts.threads import EDIT_TOOLS, Call

_SOURCE = re.compile(r"\.(?:[cm]?[jt]s|[jt]sx)\b(?!\.\w)|node_modules")
_READERS = frozenset({"awk", "bat", "cat", "grep", "head", "less", "more", "nl", "rg", "sed", "tail"})
_LOOPS = frozenset({"for", "while", "until"})
_KEEP_OUT = re.compile(
    r"(?:\bnever|\bnot|n't|\bwithout) (?:read|open|look|inspect)\w* "
    r"(?:(?:at|the|any|its|app's) )*source\b",
    re.I,
)
# Built in to survey many files, and with instructions that no author can change.
_SEARCHERS = ("Explore", "Plan")
_SHELLS = frozenset({"bash", "sh", "zsh"})


def _commands(script: str, nested: bool = False) -> Iterator[shell.Command]:
    """With those that it hands to `bash -c`."""
    for command in shell.parse(script).commands:
        yield command
        words = [word.value for word in command.words]
        if not nested and command.program in _SHELLS and len(words) > 2 and words[1].endswith("c"):
            yield from _commands(words[2], nested=True)


def _quote(call: Call, root: str) -> str:
    return excerpt(call.target.replace("\\", "/").removeprefix(root) if call.tool != "Bash" else call.target)


def _quote_all(calls: list[Call], seen: Evidence) -> str:
    return some({call.target: call for call in calls}.values(), lambda call: _quote(call, seen.launched_in))


@check(
    "H1",
    "Source code reading",
    "If the agent should judge only the running app, say so and deny it the source. "
    'If it needs the code, add "H1" to `ignore` in skillhone.toml.',
)
def source_reading(seen: Evidence) -> Outcome:
    if "web" not in seen.project.types:
        return skip("not a web project")

    def fault(run: Run) -> str | None:
        reads = [
            call
            for call in run.calls
            if _SOURCE.search(call.target) and _reads_source(call.tool, call.target)
        ]
        return f"{count(len(reads), 'read')} of {_quote_all(reads, seen)}" if reads else None

    def should_not_read(run: Run) -> bool:
        if any(call.tool in EDIT_TOOLS and _SOURCE.search(call.target) for call in run.calls):
            return False
        instructions = run.thread.prompt + (run.declared.component.body if run.declared else "")
        return run.role != "unknown" or bool(_KEEP_OUT.search(instructions))

    return judge_each(seen.runs, "ran", "FAIL", fault, should_not_read)


def _reads_source(tool: str, target: str) -> bool:
    if tool != "Bash":
        return tool in ("Read", "Grep")
    if _READERS.isdisjoint(re.findall(r"\w+", target)):  # Far quicker than parsing.
        return False
    reading = (command for command in _commands(target) if command.program in _READERS)
    return any(_SOURCE.search(path) for command in reading for path in _files_read(command))


def _files_read(command: shell.Command) -> list[str]:
    """Without the options, and without the pattern or script that some programs take first."""
    operands = []
    for before, word in itertools.pairwise(word.value for word in command.words):
        if not word.startswith("-") and before not in ("--exclude", "--exclude-dir", "-g", "--glob"):
            operands.append(word)
    return operands[1:] if command.program in ("awk", "grep", "rg", "sed") else operands


@check("H2", "Shell loop usage", "Pass all the files to one command, or move the loop into a script.")
def shell_loops(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        loops = [
            call
            for call in run.calls
            if call.tool == "Bash" and "done" in call.target and _loops(call.target)
        ]
        return f"{count(len(loops), 'loop')}: {_quote_all(loops, seen)}" if loops else None

    return judge_each(seen.runs, "ran", "WARN", fault, lambda run: run.thread.type not in _SEARCHERS)


def _loops(script: str) -> bool:
    return any(_LOOPS.intersection(command.inside) for command in _commands(script))


@check("H3", "Output artifact format", "Show the agent the header to write, such as `## [2026-01-31] Title`.")
def artifact_format(seen: Evidence) -> Outcome:
    if "web" not in seen.project.types:
        return skip("not a web project")

    def written(run: Run) -> list[Call]:
        return [call for call in run.artifact_writes if call.tool == "Write" and call.target.endswith(".md")]

    def fault(run: Run) -> str | None:
        assert run.declared
        bare = [call for call in written(run) if not call.has_header and run.declared.needs_header]
        return (
            f"{count(len(bare), 'write')} with no ## [title] header: {_quote_all(bare, seen)}"
            if bare
            else None
        )

    return judge_each([run for run in seen.runs if written(run)], "wrote a Markdown artifact", "WARN", fault)


@check("H4", "Repeated identical tool calls", "Tell the agent to reuse a result that it already has.")
def repeated_calls(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        if not run.waste.repeated:
            return None
        distinct = [run.thread.calls[id] for id in run.waste.repeats]
        quoted = some(distinct, lambda call: f"{call.tool} {_quote(call, seen.launched_in)}".strip())
        return f"{run.waste.repeated:,} of {len(run.calls):,} calls repeated an earlier one: {quoted}"

    return judge_each(seen.runs, "ran", "WARN", fault)


@check(
    "H5",
    "File re-read without edit",
    "Have the file read once in full, or put the part needed in the prompt.",
)
def rereads(seen: Evidence) -> Outcome:
    def fault(run: Run) -> str | None:
        reads = [(run.thread.calls[id], times) for id, times in run.waste.reread]
        return some(reads, lambda read: f"read {_quote(read[0], seen.launched_in)} {read[1]} times")

    return judge_each(seen.runs, "ran", "WARN", fault)


CHECKS = [source_reading, shell_loops, artifact_format, repeated_calls, rereads]
