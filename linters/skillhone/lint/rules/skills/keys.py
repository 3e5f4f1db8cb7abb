"""Frontmatter keys that Claude Code ignores."""

import re
from collections.abc import Iterator
from itertools import pairwise

from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.installers import is_installed_by_script
from skillhone.claude.known.components import FRONTMATTER, IGNORED_IN_PLUGIN_AGENTS
from skillhone.claude.known.tools import READING_TOOLS
from skillhone.claude.setup.servers import mcp_servers
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.tool_lists import agent_lists, tool_entries
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Edit, Fix, Problem, Severity
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.meant import SELDOM_ASKED, continues_description, intended_key
from skillhone.lint.suggest import same_word
from skillhone.syntax.document import Span, strings
from skillhone.syntax.schema import as_dict, is_on

_LOST = {
    "allowed-tools": "nothing is pre-approved",
    "description": "the model never sees this text",
    "disable-model-invocation": "Claude can still start this by itself",
    "disallowedTools": "the agent keeps these tools",
    "paths": "the skill is always listed",
    "tools": "the agent gets every tool",
    "user-invocable": "this stays in the slash menu",
    "when_to_use": "the model never sees this text",
}
_IN_PLUGINS = {
    "hooks": "Move them to hooks/hooks.json.",
    "mcpServers": "Move them to the plugin's .mcp.json.",
    "permissionMode": "The agent runs in the session's mode; limit it with `tools`.",
}
_NO_PATHS = "`paths` works only in a project's or a user's skills. This one is always listed."
_AGENTS_ONLY = ("permissionMode", "maxTurns", "mcpServers", "isolation")
_SKILLS_ONLY = ("disable-model-invocation", "paths", "when_to_use")
_CHANGE_NOTHING = (*READING_TOOLS, "AskUserQuestion", "LSP", "Skill", "TodoWrite", "WebFetch", "WebSearch")
_MADE_UP_MODES = ("mode", "run_mode", "runMode", "execution")
_WHEN_NESTED = ("disable-model-invocation", "user-invocable", "allowed-tools", "when_to_use", "argument-hint")


@rule("unknown-key", "error", on="skill command agent")
def unknown_key(component: Component, config: Config) -> Iterator[Problem]:
    """A frontmatter key is a near miss of a real one.

    Keys are case-sensitive, and Claude Code ignores those that it does not know. Skills say
    `allowed-tools` and agents say `tools`. Keys of your own, such as `author`, are left alone.
    It is an info where nothing is lost: a colour, a flag's default, tools that seldom need approval, or a
    `tools` list with none of Claude Code's names.

    Bad: .claude/skills/tag/SKILL.md
        ---
        description: Tags a version. Use when the user asks for one.
        disable_model_invocation: true
        ---
    Good: .claude/skills/tag/SKILL.md
        ---
        description: Tags a version. Use when the user asks for one.
        disable-model-invocation: true
        ---
    """
    document, known = component.document, FRONTMATTER[component.kind].fields
    taken = set()
    for key in component.fields:
        if key not in known and (meant := intended_key(component, key)):
            lost = f", so {_LOST[meant]}" if meant in _LOST else ""
            message = f"Claude Code ignores {code(key)}{lost}. The key is {code(meant)}."
            fix = edits.rename_key(document, (key,), meant, safe=same_word(key, meant))
            severity: Severity | None = None
            if meant == "paths" and not component.heeds_paths:
                # No key would do better, and this one may be there for another program.
                message, fix, severity = f"Claude Code ignores {code(key)}. {_NO_PATHS}", None, "info"
            if meant == "when_to_use" and component.kind == "agent":
                if "description" not in component.fields:
                    continue  # `agent-incomplete` has that, unless this stands in, as in a plugin it may.
                message, fix = f"Claude Code ignores {code(key)}{lost}. Put it in `description`.", None
            if _loses_nothing(component, key, meant):
                message, severity = f"Claude Code ignores {code(key)}. The key is {code(meant)}.", "info"
            yield Problem(document.key_span((key,)), message, None if meant in taken else fix, severity)
            taken.add(meant)


def _loses_nothing(component: Component, key: str, meant: str) -> bool:
    if meant == "allowed-tools":
        # Names in lower case are another program's, and would approve nothing under the right key either.
        entries = tool_entries(component.document, key)
        is_foreign = key == "tools" and not any(entry.tool for entry in entries)
        return is_foreign or all(entry.tool in SELDOM_ASKED for entry in entries)
    return meant == "color" or _is_the_default(meant, component.fields[key])


def _is_the_default(key: str, value: object) -> bool:
    """Then nothing is lost where the key is ignored."""
    is_flag = key in ("user-invocable", "disable-model-invocation")
    return is_flag and is_on(value) == (key == "user-invocable")


@rule("key-without-effect", "warning", on="skill command agent")
def key_without_effect(component: Component, config: Config) -> Iterator[Problem]:
    """A real key stands in a kind of file where it does nothing.

    Plugin agents ignore `permissionMode`, `hooks` and `mcpServers`. Commands and plugin skills ignore
    `paths`. Skills and agents ignore each other's keys. `background` needs `context: fork`, and so does
    `model` in a skill that only Claude can start, which is an info. So is a plugin's key where an
    install script puts the file into `~/.claude`, since it works there, `mcpServers` that only names
    servers which the agent has anyway, a `permissionMode` that bears on none of the agent's tools, and
    `paths` that would change nothing or only lists the skill's own folders.

    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    Bad: kit/agents/auditor.md
        ---
        description: Audits a change. Use after each commit.
        permissionMode: plan
        ---
    Good: kit/agents/auditor.md
        ---
        description: Audits a change. Use after each commit.
        disallowedTools: Write, Edit
        ---
    """
    ignored = _ignored_in_agent if component.kind == "agent" else _ignored_in_skill
    for key, message, severity in ignored(component):
        yield Problem(component.document.key_span((key,)), message, severity=severity)


def _ignored_in_skill(skill: Component) -> Iterator[tuple[str, str, Severity]]:
    fields = skill.fields
    for key in filter(fields.get, _AGENTS_ONLY):
        message = f"Only agents have `{key}`; here it is ignored."
        yield key, f"{message} Fork to an `agent` that sets it.", "warning"
    if fields.get("paths") and not skill.heeds_paths:
        yield "paths", _NO_PATHS, "error" if _needs_paths(skill) else "info"
    if "context" in fields:
        return
    for key in ("fork", "background"):
        if fields.get(key) is True:
            yield key, f"This runs inline, whatever `{key}` says. Add `context: fork`.", "warning"
    if fields.get("model") not in (None, "inherit") and fields.get("user-invocable") is False:
        message = "`model` applies only when the user types the command, which nobody can here."
        yield "model", f"{message} Remove it, or add `context: fork`.", "info"


def _needs_paths(skill: Component) -> bool:
    """Whether the key was to keep the skill out of the listing."""
    globs = [glob.strip() for _, text in strings(skill.document, "paths") for glob in text.split(",")]
    if not skill.model_invocable or not {"*", "**", "**/*"}.isdisjoint(globs):
        return False
    # Some list the skill's own folders and the user's, as if `paths` granted access.
    folders = skill.scope.workspace.files.folder(skill.folder).folders
    if all(glob.startswith("~/") or glob.rstrip("/") in (".", *folders) for glob in globs):
        return False
    return skill.kind == "command" or not is_installed_by_script(skill)


def _ignored_in_agent(agent: Component) -> Iterator[tuple[str, str, Severity]]:
    fields = agent.fields
    for key in filter(fields.get, _SKILLS_ONLY):
        # Without a description, `agent-incomplete` has it.
        if key != "when_to_use" or (not agent.in_plugin and "description" in fields):
            yield key, f"Only skills have `{key}`; in an agent it is ignored. Remove it.", "warning"
    for key in _MADE_UP_MODES:
        if fields.get(key) == "background" and "background" not in fields:
            yield key, f"Claude Code ignores `{key}`. Write `background: true`.", "warning"
    if not agent.in_plugin:
        return
    for key in filter(fields.get, IGNORED_IN_PLUGIN_AGENTS):
        message = f"Claude Code ignores `{key}` in a plugin's agents. {_IN_PLUGINS[key]}"
        yield key, message, "info" if _is_so_anyway(agent, key) or is_installed_by_script(agent) else "error"


def _is_so_anyway(agent: Component, key: str) -> bool:
    """A mode that changes nothing, or names of servers that the plugin starts or the agent inherits."""
    value = agent.fields[key]
    if key == "mcpServers" and isinstance(value, list):
        started = [server.name for server in mcp_servers(Setup.of(agent)).values()]
        inherits = "tools" not in agent.fields
        return all(isinstance(name, str) and (inherits or name in started) for name in value)
    if key == "permissionMode" and (entries := agent_lists(agent.document)[0]) is not None:
        # These two modes are about changes. The others also decide whether the user is asked.
        unaffected = _CHANGE_NOTHING if value in ("plan", "acceptEdits") else READING_TOOLS
        if all(entry.tool in unaffected for entry in entries):
            return True
    return value in ("default", "manual")


@rule("key-misplaced", "error", on="skill command", keys="metadata")
def key_misplaced(skill: Component, config: Config) -> Iterator[Problem]:
    """A key that changes behaviour stands under `metadata`.

    Claude Code does not look inside `metadata`. For `argument-hint` only a hint in the menu is lost,
    so that is an info.

    Bad: .claude/skills/tag/SKILL.md
        ---
        description: Tags a version. Use when the user asks for one.
        metadata:
          disable-model-invocation: true
        ---
    Good: .claude/skills/tag/SKILL.md
        ---
        description: Tags a version. Use when the user asks for one.
        disable-model-invocation: true
        ---
    """
    document, metadata = skill.document, as_dict(skill.fields["metadata"])
    for key in _WHEN_NESTED:
        if key in metadata and key not in skill.fields and not _is_the_default(key, metadata[key]):
            keys = ("metadata", key)
            start, end = document.key_span(keys).start, document.span(keys).end
            line = document.text.rfind("\n", 0, start)
            fix = None
            if not document.text[line:start].strip() and "\n" not in document.text[start:end]:
                rest = re.compile(r"[^\n]*\n").match(document.text, start)
                top = document.key_span(("metadata",)).start
                assert rest
                moves = (Edit(Span(top, top), rest[0]), Edit(Span(line + 1, rest.end()), ""))
                fix = Fix("Move it to the top level", moves)
            message = f"Claude Code ignores {code(key)} under `metadata`. Move it to the top level."
            yield Problem(document.key_span(keys), message, fix, "info" if key == "argument-hint" else None)


@rule("description-split", "warning", on="skill command agent", keys="description")
def description_split(component: Component, config: Config) -> Iterator[Problem]:
    """A description's next line is not indented, and reads as a key of its own.

    Claude Code ignores that key, so the model never sees the line.

    Bad: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors by cause.
        Use when: a job fails.
        ---
    Good: .claude/skills/triage/SKILL.md
        ---
        description: >-
          Groups log errors by cause.
          Use when: a job fails.
        ---
    """
    for previous, key in pairwise(component.fields):
        if previous == "description" and continues_description(component, key):
            document = component.document
            start, end = document.span(("description",)).start, document.span((key,)).end
            lines = [line.strip() for line in document.text[start:end].split("\n")]
            fix = None
            if len(lines) == 2 and lines[0] == component.fields["description"]:
                block = (document.newline + "  ").join([">-", *lines])
                fix = edits.replace_text(Span(start, end), block, "Make it part of the description")
            message = f"YAML reads {code(key)} as a new key, so the model never sees this line."
            way_out = "Make it part of the description."
            yield Problem(document.key_span((key,)), f"{message} {way_out}", fix)
