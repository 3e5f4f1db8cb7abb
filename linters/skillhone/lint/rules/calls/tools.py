"""Texts that tell Claude to use a tool which it does not get."""

import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES, MAX_PLACES
from skillhone.base.wording import code, listed
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.known.tools import REMOVED_TOOLS
from skillhone.claude.setup.calls import leads_sessions
from skillhone.claude.setup.references import variable_paths
from skillhone.claude.setup.servers import mcp_servers
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.tool_lists import agent_lists, tool_entries
from skillhone.claude.setup.tools import scoped_server, server_of
from skillhone.lint import edits
from skillhone.lint.asides import is_aside
from skillhone.lint.causes import by_cause_in_text
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Related
from skillhone.lint.guesses import SCRIPT_ENDINGS, meant_tool
from skillhone.lint.registry import rule
from skillhone.lint.rules.calls.in_text import is_instruction
from skillhone.lint.suggest import near_miss, same_word
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span, occurrences

_TOOL = "(Bash|Edit|Read|Skill|WebFetch|WebSearch|Write)"
_TOLD = rf"(?:[Uu]se|[Uu]sing|[Cc]all|via|with) the [`*]*+{_TOOL}[`*]*+\Z"
_RUNS_GIT = r"\b(?:[Rr]un|[Uu]se|from|via|with) `(git (?:diff|log|show|status|blame))\b"
_WRITES_FILE = r"(?m)^[ *\d.-]*+(?:Write|Save)\b[^.`\n]{0,50} to:? `([^` \n]{1,200}\.\w{2,4})`"
_IS_NO_TARGET = r"\b(?:according|refer\w*|conform\w*|relat\w+|similar|nothing|by \w+ing) to\b"
_MCP_TOOL = r"mcp__[\w-]+?__[\w-]++(?![*<{])"
_CALLS_MCP = r"\b(?:[Cc]all(?:s|ing)?|via) (?:the )?MCP (?:\w++ )?tools?\b"
_CALLS_SHORT_NAME = r"(?:\bCall|(?:,|\bthen|\band) call) `([a-z]++(?:_[a-z]++)++)`"
_ASK = "AskUserQuestion"
# A ban, or a table, which may well say what takes the tool's place.
_NO_ORDER = r"(?i)\b(?:not|never|don't|cannot|instead)\b|\|"
_WITHOUT_IT = (
    rf"(?i)(?:\bun|\bnot |n't )available|\bfall(?:s|ing)? ?back\b"
    rf"|{_ASK}\W*(?:tool )?(?:if |when |is )available"
    rf"|\b(?:without|no|(?:cannot|can't) (?:use|call)|not have) (?:the )?`?{_ASK}"
)
_CALLS = r"(?i)\b(?:use|call|using|with|via) (?:the )?`?$"


@rule("tool-removed", "warning", on="skill command agent")
def tool_removed(component: Component, config: Config) -> Iterator[Problem]:
    """The text tells Claude to call a tool that Claude Code no longer has.

    Claude cannot take that step, and has to guess how to go on.

    Bad: .claude/commands/review.md
        Call `TeamCreate`, and then start two reviewers.
    Good: .claude/commands/review.md
        Start two reviewers.
    """
    for tool in filter(component.document.has, REMOVED_TOOLS):
        if tool not in config.extra_tools and (span := _first_call(component.document, tool)):
            message = f"Claude Code no longer has {code(tool)}. Remove this step."
            yield Problem(span, message)
            return


@rule("tool-without-server", "warning", on="skill command agent")
@by_cause_in_text
def tool_without_server(component: Component, config: Config) -> Iterator[tuple[str, Problem]]:
    """A tool's name says that it comes from a server here, and no server has that name.

    No tool has that name, so a call fails, and in a list it does nothing. The name starts with this
    plugin's, or it is a declared server's but for its separators or a version.

    With: kit/.claude-plugin/plugin.json
        {"name": "kit", "mcpServers": {"db": {"command": "db-server"}}}
    Bad: kit/commands/count.md
        ---
        description: Counts the orders.
        ---
        Call `mcp__plugin_kit_orders__query`.
    Good: kit/commands/count.md
        ---
        description: Counts the orders.
        ---
        Call `mcp__plugin_kit_db__query`.
    """
    if component.document.has("mcp__"):
        yield from _misspelt_servers(component)
        if isinstance(component.scope, Plugin) and component.document.has("mcp__plugin_"):
            yield from _undeclared_servers(component, component.scope)


def _misspelt_servers(component: Component) -> Iterator[tuple[str, Problem]]:
    """Those in the body. `server-not-found` has the frontmatter's."""
    document, servers = component.document, mcp_servers(Setup.around(component))
    if not servers or component.in_plugin:
        return
    for found in islice(
        re.compile(r"mcp__([\w-]+?)__\w").finditer(document.text, document.body_start), MAX_MATCHES
    ):
        stem = re.sub(r"[-_]v\d+$", "", found[1])
        meant = next((name for name in servers if same_word(stem, name)), None)
        if meant and found[1] not in servers and not document.has(f"mcp__{meant}__"):
            message = f"No server here is called {code(found[1])}, so this is no tool. Write {code(meant)}."
            span = Span(*found.span(1))
            yield meant, Problem(span, message, edits.replace_text(span, meant))


def _undeclared_servers(component: Component, plugin: Plugin) -> Iterator[tuple[str, Problem]]:
    document = component.document
    # A bundle names its server inside the archive.
    if plugin.manifest and plugin.manifest.document.has(".mcpb", ".dxt"):
        return
    start = scoped_server(plugin.name, "")
    servers = {scoped_server(plugin.name, server) for server in plugin.servers}
    for found in islice(re.finditer(rf"mcp__({re.escape(start)}([\w-]+?))__", document.text), MAX_PLACES):
        # `server-not-found` has a misspelt name in the frontmatter.
        if found[1] in servers or (found.start() < document.body_start and near_miss(found[1], servers)):
            continue
        # The text may give the server's name in another plugin too, and use whichever is there.
        has_other = document.text.count(f"_{found[2]}__") > document.text.count(found[0])
        if not has_other and is_instruction(document, found.start()):
            message = (
                f"The plugin {code(plugin.name)} has no server {code(found[2])}, so this is no tool. "
                "Declare the server, or correct the name."
            )
            yield found[1], Problem(Span(*found.span(1)), message, cause=f"{plugin.root}:{found[1]}")


@rule("cannot-ask-user", "warning", on="skill command agent", keys="context tools")
def cannot_ask_user(component: Component, config: Config) -> Iterator[Problem]:
    """A forked skill or an agent counts on `AskUserQuestion`.

    Only the main thread has that tool, whatever a list says. Claude guesses the answer, or stops short.
    It is an info where a fork lists the tool, and its text never asks. So it is for an agent that lists
    `Agent` too, which may well lead the session, and where the text says what to do without the tool.

    Bad: .claude/commands/release.md
        ---
        context: fork
        ---
        Confirm the version with AskUserQuestion.
    Good: .claude/commands/release.md
        Confirm the version with AskUserQuestion.
    """
    document, is_agent = component.document, component.kind == "agent"
    if not document.has(_ASK) or not (is_agent or component.fields.get("context") == "fork"):
        return
    entries = tool_entries(document, "tools" if is_agent else "allowed-tools")
    in_list = next((document.find(entry.keys, _ASK) for entry in entries if entry.tool == _ASK), None)
    call = _first_call(document, _ASK)
    has_fallback = _has_fallback(document)
    if not is_agent and (span := call or in_list):
        message = f"A fork does not get `{_ASK}`, so nobody is asked. Remove `context: fork`."
        asks = call or re.search(r"(?i)\bask", component.body)
        yield Problem(span, message, severity=None if asks and not has_fallback else "info")
    # Agents' lists are often copied whole, and their texts may be about writing skills.
    elif call and in_list and not leads_sessions(component):
        message = f"A subagent does not get `{_ASK}`, so nobody is asked. Have it return its questions."
        may_lead = any(entry.tool == "Agent" for entry in entries)
        yield Problem(call, message, severity="info" if may_lead or has_fallback else None)


def _has_fallback(document: Document) -> bool:
    places = islice(occurrences(document.text, _ASK, document.body_start), MAX_MATCHES)
    return any(re.search(_WITHOUT_IT, markdown.line_at(document, at)) for at in places)


def _first_call(document: Document, tool: str) -> Span | None:
    for start in islice(occurrences(document.text, tool, document.body_start), MAX_MATCHES):
        before, end = markdown.line_before(document.text, start), start + len(tool)
        is_call = document.text.startswith("(", end) or re.search(_CALLS, before)
        if is_call and not re.search(_NO_ORDER, before) and not markdown.in_comment(document, start):
            return Span(start, end)
    return None


@rule("agent-lacks-tool", "warning", on="agent", keys="tools")
def agent_lacks_tool(agent: Component, config: Config) -> Iterator[Problem]:
    """An agent's text tells it to use a tool that its `tools` leaves out.

    It cannot take that step, and may report that it did. The tools of MCP servers must be listed too, also
    where the text calls them by their short names, unless the agent edits files and may mean functions. To
    run one of its plugin's scripts it needs Bash, and to save a file Write, Edit or Bash.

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
    missing: dict[str, Span] = {}
    for tool, span in _unlisted_tools(agent):
        if (
            tool not in missing
            and is_instruction(agent.document, span.start)
            and not is_aside(agent.document, span)
        ):
            missing[tool] = span
    if not missing:
        return
    (tool, span), *others = missing.items()
    names = listed(missing) if others else code(tool)
    way_out = "Add them there" if others else "Add it there"
    if any("_" in name and "__" not in name for name in missing):
        way_out += ", as `mcp__server__tool`"
    related = [Related(agent, at, "left out too") for _, at in others]
    yield Problem(
        span,
        f"`tools` leaves out {names}, so the agent cannot do this. {way_out}.",
        related=(Related(agent, ("tools",), "the list"), *related),
    )


def _unlisted_tools(agent: Component) -> Iterator[tuple[str, Span]]:
    document = agent.document
    told = [*islice(_told_tools(document), MAX_MATCHES), *_runs_own_scripts(agent)]
    saves = list(islice(_saves(document), MAX_MATCHES))
    short = list(islice(_short_names(document), MAX_MATCHES))
    if not (told or saves or short) or not (entries := agent_lists(document)[0]):
        return
    # A slip in the list has a finding of its own, so what it means counts.
    names = set(re.findall(r"[\w*-]+", " ".join(entry.name for entry in entries))[:MAX_PLACES])
    given = {name.removesuffix("*").removesuffix("__").rpartition("__")[2] for name in names}
    given |= {meant_tool(name) or name for name in names if "__" not in name}
    if "*" in names:
        return
    if "memory" not in agent.fields and given.isdisjoint(("Bash", "Edit", "Write")):
        told += saves
    has_server = "mcpServers" in agent.fields or any("mcp" in name.lower() for name in names)
    # For an agent that writes code, such a name may be a function's.
    if not has_server and given.isdisjoint(("Edit", "Write")):
        told += short
    for tool, span in told:
        # A server's tool also counts under another server's name, and where its whole server is listed.
        if given.isdisjoint((tool.rpartition("__")[2], server_of(tool))):
            yield tool, span


def _short_names(document: Document) -> Iterator[tuple[str, Span]]:
    """The steps that call a name like `file_issue`, in a text that speaks of calling MCP tools."""
    told = islice(re.finditer(_CALLS_MCP, document.text), MAX_PLACES) if document.has("MCP") else ()
    if any(is_instruction(document, found.start()) for found in told):
        for found in re.compile(_CALLS_SHORT_NAME).finditer(document.text, document.body_start):
            if not markdown.in_fence(document, found.start()):
                yield found[1], Span(*found.span(1))


def _runs_own_scripts(agent: Component) -> Iterator[tuple[str, Span]]:
    """Other shell blocks are as often samples, or what to search for."""
    document = agent.document
    for path in variable_paths(agent) if document.has("```") else ():
        in_shell = markdown.fence_language(document, path.span.start) in markdown.SHELL_FENCES
        if in_shell and path.target.endswith(SCRIPT_ENDINGS) and _is_block_for_claude(document, path.span):
            yield "Bash", path.span
            return


def _is_block_for_claude(document: Document, inside: Span) -> bool:
    """By the sentence that leads up to it."""
    fence = markdown.fence_start(document, inside.start) or 0
    start = max(fence - 200, 0)
    return is_instruction(document, start + len(document.text[start:fence].rstrip()))


def _saves(document: Document) -> Iterator[tuple[str, Span]]:
    if document.has(" to `", " to: `"):
        for found in re.compile(_WRITES_FILE).finditer(document.text, document.body_start):
            if not markdown.in_fence(document, found.start()) and not re.search(_IS_NO_TARGET, found[0]):
                yield "Write", Span(*found.span(1))


def _told_tools(document: Document) -> Iterator[tuple[str, Span]]:
    text, start = document.text, document.body_start
    if document.has(" tool"):
        for end in occurrences(text, " tool", start):
            found = re.compile(_TOLD).search(text, max(end - 25, 0), end)
            if found and not markdown.in_fence(document, end):
                yield found[1], Span(*found.span(1))
    if document.has("`git "):
        for found in re.compile(_RUNS_GIT).finditer(text, start):
            if not markdown.in_fence(document, found.start()):
                yield "Bash", Span(*found.span(1))
    if document.has("mcp__"):
        for found in re.compile(_MCP_TOOL).finditer(text, start):
            # After a quote or a comment's mark, it is part of a sample.
            if not re.search(r"""["'#>]|//""", markdown.line_before(text, found.start())):
                yield found[0], Span(*found.span())
