"""References to skills and agents that do not resolve."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.memo import remembered
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known.builtins import BUILTIN_AGENTS, BUILTIN_SKILLS
from skillhone.claude.setup import references
from skillhone.claude.setup.references import NameReference
from skillhone.claude.setup.session import Setup
from skillhone.lint import edits
from skillhone.lint.causes import by_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Related
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.quoting import swallowed_comment
from skillhone.lint.suggest import near_miss, same_word
from skillhone.syntax import markdown


def _candidates(component: File, name: str, agent: bool | None) -> list[str]:
    """The names that a reference like this one could use."""
    plugin = references.plugin_named(component.scope, name.partition(":")[0]) if ":" in name else None
    scopes = [plugin] if plugin else Setup.around(component).scopes
    found = [component for scope in scopes for component in _by_sort(scope)[agent]]
    return [component.qualified_name if plugin or agent else component.name for component in found]


@remembered
def _by_sort(scope: Scope) -> dict[bool | None, list[Component]]:
    """Under True the agents, under False the others, and under None both."""
    near = scope.components[:MAX_MATCHES]
    agents = [component for component in near if component.kind == "agent"]
    return {None: near, True: agents, False: [component for component in near if component.kind != "agent"]}


def _unresolved(
    component: Component, reference: NameReference, message: str, builtins: list[str]
) -> Iterator[Problem]:
    name = reference.name
    if name in builtins:
        return
    candidates = _candidates(component, name, reference.agent) + builtins
    folder = os.path.basename(name.removesuffix("SKILL.md").removesuffix(".md").rstrip("/"))
    exact = next((form for form in (component.scope.prefix + name, folder) if form in candidates), None)
    meant = exact or near_miss(name, candidates)
    known_plugin = ":" in name and references.plugin_named(component.scope, name.partition(":")[0])
    if not meant and not known_plugin and (":" in name or component.scope.kind == "loose"):
        return  # It lives somewhere that we cannot see.
    if not meant and not reference.agent and (other := _plugin_with_skill(component, name)):
        message = f"{code(name)} is a skill of the plugin {code(other)}, which may not be installed."
        yield Problem(reference.span, message, severity="info")
        return
    fix = None
    if meant and component.document.text[reference.span.start : reference.span.end] == name:
        fix = edits.replace_text(reference.span, meant, safe=bool(exact) or same_word(name, meant))
    # Otherwise it may be one of the user's own.
    certain = meant or known_plugin
    hint = did_you_mean(meant) or " Correct the name, or add what it refers to."
    yield Problem(reference.span, message + hint, fix, None if certain else "warning")


def _plugin_with_skill(component: Component, name: str) -> str | None:
    """Another plugin of the marketplace that has a skill of this name."""
    workspace = component.scope.workspace
    for marketplace in workspace.marketplaces(component.scope.root):
        for plugin, folder in marketplace.folders.items():
            if name in workspace.files.folder(os.path.join(folder, "skills")).folders:
                return plugin
    return None


@rule("agent-not-found", "error", on="skill command", keys="agent")
def agent_not_found(skill: Component, config: Config) -> Iterator[Problem]:
    """A forked skill's `agent` names no agent.

    It runs in `general-purpose` instead, with every tool. Names are case-sensitive, and a plugin's own agent
    needs the plugin's prefix. A name that may be one of the user's own agents is a warning.

    Bad: .claude/skills/survey/SKILL.md
        ---
        description: Maps the code. Use when the user is new to it.
        context: fork
        agent: explore
        ---
    Good: .claude/skills/survey/SKILL.md
        ---
        description: Maps the code. Use when the user is new to it.
        context: fork
        agent: Explore
        ---
    """
    if skill.fields.get("context") == "fork" and not swallowed_comment(skill, "agent"):
        for reference in references.field_references(skill):
            if not reference.target:
                message = (
                    f"No agent is named {code(reference.name)}, so this runs in `general-purpose`, "
                    "with every tool."
                )
                yield from _unresolved(skill, reference, message, list(BUILTIN_AGENTS))


@rule("preload-not-found", "error", on="agent", keys="skills")
def preload_not_found(agent: Component, config: Config) -> Iterator[Problem]:
    """An entry in an agent's `skills` cannot be preloaded.

    The agent starts without it. The entry must be a name, not a path, and the skill must not have
    `disable-model-invocation`. A name that may be one of the user's own skills is a warning.

    With: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    Bad: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        skills: [traige]
        ---
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        skills: [triage]
        ---
    """
    if swallowed_comment(agent, "skills"):
        return
    for reference in references.field_references(agent):
        if not reference.target:
            message = f"No skill is named {code(reference.name)}, so the agent starts without it."
            yield from _unresolved(agent, reference, message, sorted(BUILTIN_SKILLS))
        elif not reference.target.model_invocable:
            message = (
                f"{code(reference.name)} has `disable-model-invocation`, so the agent starts without it."
            )
            related = Related(reference.target, ("disable-model-invocation",), "set here")
            yield Problem(reference.span, f"{message} Remove that key.", related=(related,))


@rule("reference-not-found", "warning", on="skill command agent readme")
@by_cause
def reference_not_found(component: File, config: Config) -> Iterator[tuple[str, Problem]]:
    """A `plugin:name` in the text names nothing in that plugin.

    Claude's call fails, or the user is sent to a command that does not exist. Only plugins in the same
    marketplace are looked up. Outside a README, a `/plugin:name` in a block may be sample output, so that is
    an info unless it is close to a real name.

    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    Bad: kit/commands/start.md
        ---
        description: Starts the day.
        ---
        Run /kit:begin again tomorrow.
    Good: kit/commands/start.md
        ---
        description: Starts the day.
        ---
        Run /kit:start again tomorrow.
    """
    document = component.document
    for reference in islice(references.qualified_references(component), MAX_MATCHES):
        start, end = reference.span
        if reference.target or (start < document.body_start and not _is_in_description(component, start)):
            continue
        before = markdown.line_before(document.text, start)
        # A README's sentences also tell of commands that are gone.
        if component.kind == "readme" and not re.fullmatch(r"\W*(claude \W*)?/", before):
            continue
        if re.match(r"[`*\s]*(\||→|->)[`*\s]*/\w", markdown.line_after(document.text, end)):
            continue  # An old name, followed by the new one.
        plugin, _, name = reference.name.partition(":")
        # Without the prefix, whose length would let any two short names pass for a slip.
        names = (other.partition(":")[2] for other in _candidates(component, reference.name, None))
        meant = (slip := near_miss(name, names)) and f"{plugin}:{slip}"
        # `redis:latest` and `npm run docs:build` have the same shape.
        around = before[-40:] + document.text[end : end + 12]
        is_call = re.search(r"(?i)skill|agent|\binvoke|\bdelegate", around) or re.search(
            r"(?i)(/|\b(use|call) \**)$", before
        )
        # With more in the same code span, as in a marker or a label, it is likely no name at all.
        is_name = not markdown.in_code(document, start) or before.endswith(("`", '"', "'", "("))
        if (meant and is_name) or is_call:
            message = (
                f"The plugin {code(plugin)} has no skill, command or agent {code(name)}, so calling it fails."
            )
            hint = did_you_mean(meant) or " Correct or remove the reference."
            fix = edits.replace_text(reference.span, meant) if meant else None
            is_shown = before.endswith("/") and markdown.in_fence(document, start)
            may_be_output = is_shown and not meant and component.kind != "readme"
            yield (
                reference.name,
                Problem(reference.span, message + hint, fix, "info" if may_be_output else None),
            )


def _is_in_description(component: File, offset: int) -> bool:
    """`name` refers to nothing, and `agent` and `skills` have rules of their own."""
    spans = (
        component.document.span((key,)) for key in ("description", "when_to_use") if key in component.fields
    )
    return any(start <= offset < end for start, end in spans)
