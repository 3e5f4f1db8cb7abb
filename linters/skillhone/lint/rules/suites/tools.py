"""The tools that eval cases name."""

from collections.abc import Iterator

from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk import suites
from skillhone.claude.disk.components import File
from skillhone.claude.disk.suites import REJECTED, Grader, Value
from skillhone.claude.known import suites as known
from skillhone.claude.known.tools import TOOL_ALIASES, TOOLS
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem
from skillhone.lint.guesses import meant_tool
from skillhone.lint.registry import rule
from skillhone.syntax.document import Span


@rule("suite-unknown-tool", "error", on="suite")
def suite_unknown_tool(file: File, config: Config) -> Iterator[Problem]:
    """A grader or a case names a tool that does not exist.

    A grader counts calls by exact name, so it always fails or, with `max: 0`, always passes. In
    `allowed_tools` the entry does nothing, and in `disallowed_tools` it makes Claude Code reject the case.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: evals/entry/prompt.md
        Record that version 1.2 added CSV export.
    Bad: evals/entry/graders/saved.md
        ---
        type: tool_used
        tool: write
        ---
    Good: evals/entry/graders/saved.md
        ---
        type: tool_used
        tool: Write
        ---
    """

    def is_built_in(name: str) -> bool:
        return name in TOOLS or name in config.extra_tools

    for grader in suites.graders_in(file):
        for tool in grader.calls("tool"):
            if not is_built_in(tool.data) and not (tool.data.startswith("mcp__") and _is_bare(tool.data)):
                outcome = "fails in every run" if grader.needs_call else "always passes"
                yield _unknown(tool, f"No call is ever counted, so the grader {outcome}.")
    for tool in _entries(file, "allowed_tools"):
        name = tool.data.partition("(")[0]
        if not is_built_in(name) and name not in TOOL_ALIASES and not name.startswith("mcp__"):
            yield _unknown(tool._replace(data=name), "The entry does nothing.")
    for tool in _entries(file, "disallowed_tools"):
        if tool.data.startswith("mcp__") or tool.data in known.UNREMOVABLE_TOOLS:
            yield Problem(tool.at, f"{code(tool.data)} cannot be taken away from a run. {REJECTED}")
        elif not is_built_in(tool.data) and tool.data not in (*TOOL_ALIASES, "NotebookRead"):
            yield _unknown(tool, REJECTED)


@rule("suite-tool-withheld", "error", on="suite")
def suite_tool_withheld(file: File, config: Config) -> Iterator[Problem]:
    """A grader needs a tool that the run does not have.

    The case takes the tool away, or runs never offer it. A tool that only the command line can grant, such
    as WebFetch, is a warning until the case lists it in `allowed_tools`.

    With: .claude-plugin/plugin.json
        {"name": "notes"}
    With: evals/entry/graders/saved.md
        ---
        type: tool_used
        tool: Write
        ---
    Bad: evals/entry/prompt.md
        ---
        disallowed_tools: [Write]
        ---
        Record that version 1.2 added CSV export.
    Good: evals/entry/prompt.md
        Record that version 1.2 added CSV export.
    """
    if not (case := suites.case_of(file)):
        return
    removed = {TOOL_ALIASES.get(tool.data, tool.data) for tool in case.texts("disallowed_tools")}
    declared = {tool.data.partition("(")[0] for tool in case.texts("allowed_tools")}
    for grader in suites.graders_in(file):
        if _needs_file(grader) and removed.issuperset(known.WRITING_TOOLS):
            message = "The case takes away Write, Edit and Bash, so the run cannot create this grader's file."
            yield Problem((*grader.keys, "path"), message)
        if not grader.needs_call:
            continue
        for tool in grader.calls("tool"):
            name = code(tool.data)
            if tool.data in removed:
                yield Problem(
                    tool.at, f"The case's `disallowed_tools` has {name}, so the grader cannot pass."
                )
            elif tool.data in known.UNAVAILABLE_TOOLS:
                yield Problem(tool.at, f"No eval run has {name}, so the grader cannot pass.")
            elif tool.data in known.GATED_TOOLS and tool.data not in declared:
                message = (
                    f"A run has {name} only when it is granted, and otherwise the grader cannot pass. "
                    f"List it in `allowed_tools`, and run with `--allow-tool {tool.data}`."
                )
                yield Problem(tool.at, message, severity="warning")


def _entries(file: File, key: str) -> list[Value]:
    """A string in place of the list is another rule's finding."""
    return [tool for tool in suites.texts_in(file, key) if isinstance(tool.at[-1], int)]


def _needs_file(grader: Grader) -> bool:
    return grader.type == "file_exists" and grader.fields.get("exists") is not False


def _is_bare(name: str) -> bool:
    return not any(character in name for character in "(|*, ")


def _unknown(tool: Value, consequence: str) -> Problem:
    name: str = tool.data
    if not _is_bare(name):
        return Problem(tool.at, f"{code(name)} is not one tool's bare name, such as `Bash`. {consequence}")
    meant = TOOL_ALIASES.get(name) or meant_tool(name)
    fix = None
    if meant and not isinstance(tool.at, Span):
        fix = edits.replace_in_value(tool.document, tool.at, name, meant)
    message = f"No tool is called {code(name)}. {consequence}{did_you_mean(meant)}"
    return Problem(tool.at, message, fix, None if meant or not name else "warning")
