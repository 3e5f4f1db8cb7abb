"""Agents that are told to use a tool which they do not get."""

import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.setup.tool_lists import tool_entries
from skillhone.lint.causes import by_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Related
from skillhone.lint.registry import rule
from skillhone.lint.rules.calls.in_text import is_instruction
from skillhone.syntax import markdown
from skillhone.syntax.document import Span, occurrences

_TOOL = "(Bash|Edit|Read|Skill|WebFetch|WebSearch|Write)"
_TOLD = rf"(?:[Uu]se|[Uu]sing|[Cc]all|via|with) the [`*]*+{_TOOL}[`*]*+\Z"


@rule("agent-lacks-tool", "warning", on="agent", keys="tools")
@by_cause
def agent_lacks_tool(agent: Component, config: Config) -> Iterator[tuple[str, Problem]]:
    """An agent's text tells it to use a tool that its `tools` leaves out.

    It cannot take that step, and may report that it did.

    Bad: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        tools: Read
        ---
        Save the report with the Write tool.
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        tools: Read, Write
        ---
        Save the report with the Write tool.
    """
    document = agent.document
    # A slip in the list has a finding of its own, so any mention there counts.
    listed = " ".join(entry.text for entry in tool_entries(document, "tools")).lower()
    if agent.fields.get("memory"):
        listed += " read write edit"
    if not listed or "*" in listed.split():
        return
    for end in islice(occurrences(document.text, " tool", document.body_start), MAX_MATCHES):
        if not (found := re.compile(_TOLD).search(document.text, max(end - 25, 0), end)):
            continue
        tool, at = found[1], found.start(1)
        if tool.lower() in listed or not is_instruction(document, at) or markdown.in_fence(document, at):
            continue
        message = f"`tools` leaves out {code(tool)}, so the agent cannot do this. Add it there."
        related = (Related(agent, ("tools",), "the list"),)
        yield tool, Problem(Span(*found.span(1)), message, related=related)
