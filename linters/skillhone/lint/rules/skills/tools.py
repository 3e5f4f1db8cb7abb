"""The names and separators in tool lists."""

import re
from collections.abc import Iterator

from skillhone.base.limits import MAX_MATCHES, MAX_PLACES
from skillhone.base.memo import remembered
from skillhone.base.wording import code, listed
from skillhone.claude.disk.components import Component
from skillhone.claude.known.tools import MAIN_THREAD_TOOLS, REMOVED_TOOLS, RETIRED_TOOLS
from skillhone.claude.setup.calls import leads_sessions
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.tool_lists import DISALLOWING_KEYS, ToolEntry, split_tools, tool_entries
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Fix, Problem, Related, Severity
from skillhone.lint.guesses import TOOL_NAMES, meant_tool
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.meant import SELDOM_ASKED
from skillhone.lint.rules.skills.quoting import swallowed_comment
from skillhone.lint.suggest import near_miss, same_word
from skillhone.syntax.document import Document, KeyPath, strings

_SERVER_NAMES = (r"(?<![\w+-])([\w+-]{1,64}?)\W{1,3}mcp", r"mcp__([a-z\d-]++)")
_SKILL_LISTS = ("allowed-tools", *DISALLOWING_KEYS)
_AGENT_LISTS = ("tools", "disallowedTools")
_ANY_LIST = " ".join(_SKILL_LISTS + _AGENT_LISTS)
_FALSE_SEPARATORS = {";": "A semicolon", "\n": "A line break", "|": "A bar", "[": "A bracket in a string"}


def _lists(component: Component) -> list[str]:
    keys = _AGENT_LISTS if component.kind == "agent" else _SKILL_LISTS
    return [key for key in keys if key in component.fields and not swallowed_comment(component, key)]


def _effect(key: str) -> str:
    return {"tools": "the agent does not get it", "allowed-tools": "it pre-approves nothing"}.get(
        key, "it bars nothing"
    )


@rule("tool-list-syntax", "error", on="skill command agent", keys=_ANY_LIST, aliases="S17")
def tool_list_syntax(component: Component, config: Config) -> Iterator[Problem]:
    """A tool list is not split the way that it reads.

    Commas and spaces separate entries; semicolons and line breaks do not. So `Bash (git status)` is two
    entries, and the first pre-approves every command.

    Bad: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        tools: Read; Grep
        ---
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        tools: Read, Grep
        ---
    """
    document = component.document
    for key in _lists(component):
        value = component.fields[key]
        if key != "tools" and value and not strings(document, key):
            yield Problem(
                (key,), f"{code(key)} must be a list of names or one string. As it is, {_effect(key)}."
            )
        for keys, text in strings(document, key):
            if message := _wrong_separator(text, key):
                yield Problem(keys, message, _rejoin(document, keys, text))


def _wrong_separator(text: str, key: str) -> str | None:
    if " (" in text and (spaced := re.search(r"\b([A-Z]\w{1,30}) +\(", _outside_parentheses(text))):
        effect = f"this {'pre-approves' if key == 'allowed-tools' else 'means'} all of {code(spaced[1])}"
        return f"The space before `(` splits the rule, so {effect}. Remove the space."
    if not any(map(text.__contains__, _FALSE_SEPARATORS)):
        return None
    for entry in split_tools(text):
        if glue := re.search(r"[;\n|]|^\[", _outside_parentheses(entry)):
            effect = f"{code(entry)} is one name, and {_effect(key)}"
            return f"{_FALSE_SEPARATORS[glue[0]]} does not separate tools: {effect}. Use commas."
    return None


def _outside_parentheses(text: str) -> str:
    return re.sub(r"\([^)]*\)?", "(", text)


def _rejoin(document: Document, keys: KeyPath, text: str) -> Fix | None:
    entries = re.findall(r"(?:[^\s,;|(\[\]\"']++|(?<! ) *+\([^)]*+\)?)++", text)
    joined = ", ".join(re.sub(r"^(\w+) +\(", r"\1(", entry) for entry in entries if entry != "-")
    if _wrong_separator(joined, str(keys[0])):
        return None
    return edits.set_value(document, keys, joined, safe=True)


def _entries(component: Component, key: str) -> list[ToolEntry] | None:
    """None when the list's syntax is wrong, which has its own finding."""
    if any(_wrong_separator(text, key) for _, text in strings(component.document, key)):
        return None
    return tool_entries(component.document, key)


def _resolves(component: Component, entry: ToolEntry, config: Config) -> bool:
    # Only the name of a server's tool depends on where the file is.
    tool = Setup.of(component).tool(entry.name).tool if entry.name.startswith("mcp__") else entry.tool
    return bool(tool) or entry.text == "*" or entry.name in config.extra_tools


def _meant(component: Component, entry: ToolEntry) -> str | None:
    return next(iter(Setup.of(component).tool(entry.name).successors), None) or meant_tool(entry.name)


@rule("tool-unknown", "warning", on="skill command agent", keys=_ANY_LIST, aliases="S17")
def tool_unknown(component: Component, config: Config) -> Iterator[Problem]:
    """An entry in a tool list names no tool.

    Claude Code drops it without a word. Names are case-sensitive and take no wildcard. A near miss is an
    error, and so is a retired tool. A plugin's own MCP tool without the plugin's part works for those who add
    the server themselves, so that is a warning. It is an info where the tool that was meant is listed too,
    and for a name that may be another version's, in `allowed-tools` or beside all of `Bash`. So is a program
    beside `Bash`, and an old name in `allowed-tools` for a tool that seldom needs approval. Declare new tools
    in `extra-tools`.

    Bad: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        tools: Read, Gerp
        ---
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        tools: Read, Grep
        ---
    """
    for key in _lists(component):
        entries = _entries(component, key) or []
        dead = [entry for entry in entries if not _resolves(component, entry, config)]
        if not dead or (key == "tools" and len(dead) == len(entries)):
            continue
        names = {entry.tool for entry in entries}
        del dead[MAX_MATCHES:]
        # A list may give both names of a server's tool, for users who add that server themselves.
        dead = [entry for entry in dead if not entry.tool or _meant(component, entry) not in names]
        has_shell = key not in DISALLOWING_KEYS and any(entry.text == "Bash" for entry in entries)
        covered = [entry for entry in dead if _is_covered(component, entry, names, key, has_shell=has_shell)]
        if covered:
            names_given = listed((entry.name for entry in covered), "or")
            message = f"Claude Code has no tool {names_given}. Nothing is lost by that; remove it."
            yield Problem(component.document.find(covered[0].keys, covered[0].text), message, severity="info")
        if dead := [entry for entry in dead if entry not in covered]:
            what = "is not a tool" if len(dead) == 1 else "are not tools"
            effect = _effect(key) if len(dead) == 1 else "Claude Code drops them"
            unknown = [entry for entry in dead if not entry.tool]
            certain = any(_meant(component, entry) or "*" in entry.name for entry in unknown)
            message = f"{listed(entry.text for entry in dead)} {what}, so {effect}."
            yield _with_suggestions(component, dead, names, message, "error" if certain else "warning")


def _is_covered(
    component: Component, entry: ToolEntry, names: set[str | None], key: str, *, has_shell: bool
) -> bool:
    meant, only_approves = _meant(component, entry), key == "allowed-tools"
    is_needless = only_approves and meant in SELDOM_ASKED and not near_miss(entry.name, TOOL_NAMES)
    is_needless = is_needless or (only_approves and entry.name in ("Task*", "Team*"))
    if is_needless or entry.name in REMOVED_TOOLS:
        return True
    successors = next((tools for old, tools in RETIRED_TOOLS.items() if same_word(old, entry.name)), ())
    if successors or meant:
        return not names.isdisjoint(successors or [meant])
    if has_shell and not only_approves and re.fullmatch(r"[a-z][a-z\d+-]*+", entry.text):
        # A program, which Bash runs, unless the text takes it for a server.
        return "mcp" not in entry.text and entry.text not in _called_servers(component)
    return (has_shell or only_approves) and entry.text.isalpha() and entry.text[0].isupper()


@remembered
def _called_servers(component: Component) -> set[str]:
    """The names in "the Figma MCP" and `mcp__figma__get_file`."""
    text = component.document.text.lower()
    return {name for pattern in _SERVER_NAMES for name in re.findall(pattern, text)}


def _with_suggestions(
    component: Component, dead: list[ToolEntry], present: set[str | None], message: str, severity: Severity
) -> Problem:
    document = component.document
    meant = {
        entry: name
        for entry in dead[:MAX_PLACES]
        if (name := _meant(component, entry)) and name not in present
    }
    fixes = [
        edits.replace_in_value(document, entry.keys, entry.name, name, "", safe=same_word(entry.name, name))
        for entry, name in meant.items()
    ]
    changes = {fix.edits[0].span: fix.edits[0] for fix in fixes if fix}
    safe = all(fix and fix.safe for fix in fixes)
    fix = (
        Fix(f"Write {listed(meant.values())}", tuple(changes.values()), safe)
        if len(meant) == len(dead)
        else None
    )
    if meant:
        hint = f" Did you mean {listed(meant.values())}?"
    else:
        hint = " Use Claude Code's names, such as `Read`, `Bash(git *)` or `mcp__server__tool`."
    first, *others = (document.find(entry.keys, entry.text) for entry in dead[:MAX_PLACES])
    related = tuple(Related(component, span, "not a tool either") for span in others)
    return Problem(first, message + hint, fix, severity, related)


@rule("agent-no-tools", "error", on="agent", keys="tools", aliases="S17")
def agent_no_tools(agent: Component, config: Config) -> Iterator[Problem]:
    """An agent's `tools` leaves it with none.

    If no name resolves, as with another editor's tool names, Claude Code refuses to launch the agent. If the
    value is blank or a map, the agent starts with no tool. Leave the key out to give it all of them.
    `tools: []` asks for none, so that is an info.

    Bad: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        tools: read, grep
        ---
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        tools: Read, Grep
        ---
    """
    entries = _entries(agent, "tools")
    if entries is None or "tools" not in _lists(agent):
        return
    if any(_resolves(agent, entry, config) for entry in entries):
        barred = {entry.text for entry in tool_entries(agent.document, "disallowedTools")}
        if all(entry.name in barred for entry in entries):
            message = "`disallowedTools` takes away every tool in `tools`, so the agent has none."
            yield Problem(("disallowedTools",), f"{message} Keep one of the two keys.")
    elif entries:
        message = (
            "Claude Code refuses to launch this agent, "
            f"as it has no tool named {listed((entry.text for entry in entries), 'or', 4)}."
        )
        if entries[0].text.lower() == "all":
            fix = edits.set_value(agent.document, ("tools",), "*", 'Write `"*"`')
            yield Problem(("tools",), f'{message} For every tool, write `"*"` or leave the key out.', fix)
        else:
            yield _with_suggestions(agent, entries, set(), message, "error")
    else:
        message = (
            "The agent starts with no tool at all. List their names, or leave `tools` out to give it all."
        )
        yield Problem(("tools",), message, severity="info" if agent.fields["tools"] == [] else None)


@rule("agent-tool-ignored", "error", on="agent", keys="tools disallowedTools")
def agent_tool_ignored(agent: Component, config: Config) -> Iterator[Problem]:
    """An agent's tool list asks for something that agents cannot have.

    Agents get or lose whole tools: `Bash(git *)` in `tools` gives all of Bash, and in `disallowedTools`
    removes all of it. Limit commands with permission rules or a hook. Some tools are the main thread's alone,
    which is fine for an agent that has an `initialPrompt`, or that the `agent` setting names.

    Bad: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        disallowedTools: Bash(rm *)
        ---
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        disallowedTools: Write, Edit
        ---
    """
    for key in _lists(agent):
        entries = _entries(agent, key) or []
        whole = {entry.tool for entry in entries if entry.argument in (None, "*", "**", "**/*", "domain:*")}
        for entry in entries:
            if entry.tool and entry.tool not in whole and entry.tool != "Agent":
                whole.add(entry.tool)  # One finding for each tool.
                effect = "gets all of" if key == "tools" else "loses all of"
                message = (
                    f"Agents take whole tools, so this one {effect} {code(entry.name)}. "
                    "Use a permission rule or a hook."
                )
                yield Problem(agent.document.find(entry.keys, entry.text), message)
            elif key == "tools" and entry.tool in MAIN_THREAD_TOOLS and not leads_sessions(agent):
                message = (
                    f"Only the main thread has {code(entry.name)}; as a subagent, this one does not get it."
                )
                yield Problem(agent.document.find(entry.keys, entry.text), message, severity="warning")
