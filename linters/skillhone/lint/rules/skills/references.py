"""References to skills and agents that do not resolve."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, product

from skillhone.base.limits import MAX_MATCHES
from skillhone.base.memo import remembered
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.dotfiles import is_for_home
from skillhone.claude.disk.installers import is_installed_by_script
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known.builtins import BUILTIN_AGENTS, BUILTIN_SKILLS
from skillhone.claude.setup import references
from skillhone.claude.setup.calls import callee, stands_for_any
from skillhone.claude.setup.references import NameReference
from skillhone.claude.setup.session import Setup
from skillhone.lint import edits
from skillhone.lint.causes import by_cause, by_cause_in_text
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Related, Severity
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.quoting import swallowed_comment
from skillhone.lint.suggest import Names, near_miss, same_word
from skillhone.syntax import markdown
from skillhone.syntax.document import Document

_MANY_NAMES = 3
_SUBSKILLS = ("subskills", "sub-skills")
_DOES_NOT_LOAD = " A file for it is there, and does not load."  # That file has the finding.
_CALL_NEARBY = r"(?i)skill|agent|\binvoke|\bdelegate"
# After a name: its arguments, and then the next cell or an arrow with what takes its place.
_REPLACED = r"[^|→`*]{0,40}[`*\s]*+(?:(?:\||→|->)[`*\s]*+/\w|→\s*$)"
# In these, a NUL stands for the name.
_CALLED = (
    r"(?i)/\0|\0\W{0,4}(?:\w+ )?(?:sub)?(?:skill|agent|command)"
    r"|(?:skills?|agents?|commands?|_type|\b(?:task|invoke|call|use|run|load|spawn|launch|dispatch|to|via|see))"
    r"(?: the| an?| tool)?(?: with)?[^\w,.;]{1,8}\0"
)
_FOR_EXAMPLE = r"(?i)(?:\be\.g\.|\bex\b|example|such as|例)\W{0,6}\Z"
_LISTED = r"(?:^|\|)[\W\d]*\0"
_CALL_BEFORE = r"(?i)(/|\b(use|call) \**)$"


def _candidates(component: File, name: str, *, agent: bool) -> list[str]:
    """The names that a reference like this one could use."""
    plugin = references.plugin_named(component.scope, name.partition(":")[0]) if ":" in name else None
    scopes = [plugin] if plugin else Setup.around(component).scopes
    found = (other for scope in scopes for other in scope.components[:MAX_MATCHES])
    peers = (other for other in found if (other.kind == "agent") == agent)
    return [other.qualified_name if plugin or agent else other.name for other in peers]


def _unresolved(
    component: Component, reference: NameReference, message: str, builtins: list[str]
) -> Iterator[Problem]:
    name = reference.name
    if name in builtins:
        return
    candidates = _candidates(component, name, agent=bool(reference.agent)) + builtins
    folder = os.path.basename(name.removesuffix("SKILL.md").removesuffix(".md").rstrip("/"))
    exact = next((form for form in (component.scope.prefix + name, folder) if form in candidates), None)
    meant = exact or near_miss(name, candidates)
    known_plugin = ":" in name and references.plugin_named(component.scope, name.partition(":")[0])
    if not meant and not known_plugin and (":" in name or component.scope.kind == "loose"):
        return  # It lives somewhere that we cannot see.
    if not meant and not reference.agent and (other := references.plugin_with(component, name, "skills")):
        message = f"{code(name)} is a skill of the plugin {code(other)}, which may not be installed."
        yield Problem(reference.span, message, severity="info")
        return
    if not meant and known_plugin and name.partition(":")[2] in _unloaded(known_plugin):
        yield Problem(reference.span, message + _DOES_NOT_LOAD, severity="info")
        return
    if not meant and known_plugin and _is_fetched(known_plugin, name.partition(":")[2]):
        return
    cause = "" if meant == component.scope.prefix + name else f"{component.scope.root}:{name}"
    fix = None
    if meant and component.document.text[reference.span.start : reference.span.end] == name:
        fix = edits.replace_text(reference.span, meant, safe=bool(exact) or same_word(name, meant))
    # Otherwise it may be one of the user's own.
    severity: Severity | None = None
    if not (meant or known_plugin):
        is_published = is_for_home(component.scope) and not component.scope.is_personal
        is_among_others = is_published or component.scope.is_copy or is_installed_by_script(component)
        severity = "info" if is_among_others else "warning"
    hint = did_you_mean(meant) or " Correct the name, or add what it refers to."
    yield Problem(reference.span, message + hint, fix, severity, cause=cause)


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
@by_cause
def preload_not_found(agent: Component, config: Config) -> Iterator[tuple[str, Problem]]:
    """An entry in an agent's `skills` cannot be preloaded.

    The agent starts without it. The entry must be a name, not a path, and the skill must not have
    `disable-model-invocation`. A name that may be one of the user's own skills is a warning, or an info in
    files that get installed into `~/.claude`, beside whatever is there.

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
            for problem in _unresolved(agent, reference, message, sorted(BUILTIN_SKILLS)):
                yield "absent" if problem.severity == "warning" else reference.name, problem
        elif not reference.target.model_invocable:
            message = (
                f"{code(reference.name)} has `disable-model-invocation`, so the agent starts without it."
            )
            related = Related(reference.target, ("disable-model-invocation",), "set here")
            path = reference.target.path
            yield path, Problem(reference.span, f"{message} Remove that key.", related=(related,), cause=path)


@rule("reference-not-found", "warning", on="skill command agent readme")
@by_cause_in_text
def reference_not_found(component: File, config: Config) -> Iterator[tuple[str, Problem]]:
    """A `plugin:name` in the text names nothing in that plugin.

    Claude's call fails, or the user is sent to a command that does not exist. Only plugins in the same
    marketplace are looked up. It is an info where the file is there but does not load, and in a
    block or an example, for another plugin. So it is where a skill has several names with
    the prefix and none is the plugin's, since another program may use that prefix too; where a
    text tells of a plugin of the same name in another marketplace; and for a name that is never called, as a
    label is not. A skill that the plugin keeps out of git is left alone if it has a hook that may fetch it.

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
    every = list(islice(references.qualified_references(component), MAX_MATCHES))
    dead = [reference for reference in every if not reference.target and _may_be_a_call(component, reference)]
    if not dead:
        return
    written = {reference.name for reference in every if reference.target}
    live = {name.partition(":")[0] for name in written}
    names_with = Counter(name.partition(":")[0] for name in {reference.name for reference in dead})
    for reference in dead:
        (start, end), (prefix, _, name) = reference.span, reference.name.partition(":")
        plugin = references.plugin_named(component.scope, prefix)
        # An entry that leads to no plugin has its own finding.
        if not plugin or not (plugin.manifest or plugin.components):
            continue
        if callee(Setup.of(plugin), reference.name, agent=True):
            continue
        # Without the prefix, whose length would let any two short names pass for a slip.
        names, full_names = _spellings(plugin)
        meant = (slip := names.nearest(name)) and full_names[slip]
        if not meant and _is_fetched(plugin, name):
            continue
        before = markdown.line_before(document.text, start)
        # `redis:latest` and `npm run docs:build` have the same shape.
        around = before[-40:] + document.text[end : end + 12]
        is_call = re.search(_CALL_NEARBY, around) or re.search(_CALL_BEFORE, before)
        # With more in the same code span, as in a marker or a label, it is likely no name at all.
        is_name = not markdown.in_code(document, start) or before.endswith(("`", '"', "'", "("))
        if not is_call and not (meant and is_name):
            continue
        # Beside the real name, one that is like it and is never called is a label or the like.
        line = f"{before[-60:]}\0{markdown.line_after(document.text, end)[:30]}"
        is_label = not re.search(_CALLED, line) and (
            meant in written if meant else not re.search(_LISTED, line)
        )
        message = (
            f"The plugin {code(prefix)} has no skill, command or agent {code(name)}, so calling it fails."
        )
        hint = did_you_mean(meant) or " Correct or remove the reference."
        is_doubtful = is_label or (component.kind != "readme" and _has_namesake(plugin, document))
        if name in _unloaded(plugin):
            meant, hint, is_doubtful = None, _DOES_NOT_LOAD, True
        elif not meant and component.kind != "readme":
            is_own = plugin is component.scope and not before.endswith("→ /")
            is_shown = re.search(_FOR_EXAMPLE, before) or markdown.in_fence(document, start)
            may_be_output = not is_own and before.endswith("/") and bool(is_shown)
            may_be_foreign = prefix not in live and names_with[prefix] >= _MANY_NAMES
            is_doubtful = is_doubtful or may_be_output or may_be_foreign
        fix = edits.replace_text(reference.span, meant) if meant else None
        # A part of the plugin was dropped or never shipped, or all its names have one more part.
        is_habit = meant.endswith(f":{name}") if meant else names_with[prefix] >= _MANY_NAMES
        cause = prefix if is_habit else reference.name
        # If the target's `name` repeats the prefix, one edit there mends all.
        shared = "" if meant and is_habit and not meant.startswith(f"{prefix}:" * 2) else cause
        # One that became a skill with the plugin's name in front needs an edit of its own.
        is_dropped = not meant and before.endswith("/") and f"{prefix}-{name}" not in full_names
        yield (
            prefix if is_dropped and _lost_its_commands(plugin, live) else cause,
            Problem(reference.span, message + hint, fix, "info" if is_doubtful else None, cause=shared),
        )


def _has_namesake(plugin: Scope, document: Document) -> bool:
    """The text or the plugin tells of a plugin with the same name in another marketplace."""
    return _names_namesake(plugin, document) or _tells_of_namesake(plugin)


@remembered
def _tells_of_namesake(plugin: Scope) -> bool:
    return any(_names_namesake(plugin, other.document) for other in plugin.components[:MAX_MATCHES])


def _names_namesake(plugin: Scope, document: Document) -> bool:
    catalogs = _catalogs_named(document).get(plugin.name, ())
    own = " ".join(str(found.data.get("name")) for found in plugin.workspace.marketplaces(plugin.root))
    return bool(own) and any(name not in own and name != "latest" for name in catalogs)


@remembered
def _catalogs_named(document: Document) -> dict[str, set[str]]:
    """For each `plugin@marketplace` in the text, the marketplaces by plugin."""
    named: dict[str, set[str]] = {}
    if document.has("@"):
        for plugin, catalog in re.findall(r"(?<![\w/@-])([\w-]++)@([a-z][\w-]++)(?!\.\w)", document.text):
            named.setdefault(plugin, set()).add(catalog)
    return named


def _lost_its_commands(plugin: Scope, live: set[str]) -> bool:
    """It has none, and no name that the text gives it works."""
    return plugin.name not in live and not plugin.of_kind("command")


def _may_be_a_call(file: File, reference: NameReference) -> bool:
    document, (start, end) = file.document, reference.span
    if start < document.body_start and not _is_in_description(file, start):
        return False
    if stands_for_any(reference.name):
        return False
    # A README's sentences also tell of commands that are gone.
    if file.kind == "readme" and not re.fullmatch(
        r"\W*(claude \W*)?/", markdown.line_before(document.text, start)
    ):
        return False
    is_old_name = re.match(_REPLACED, markdown.line_after(document.text, end))
    # A project's commands/ops/go.md is `ops:go` too.
    return not is_old_name and not Setup.around(file).find(reference.name)


@remembered
def _spellings(plugin: Scope) -> tuple[Names, dict[str, str]]:
    """Each name, with and without its subfolders, and the full one that it stands for."""
    components = plugin.components[:MAX_MATCHES]
    short = {other.name.rpartition(":")[2]: other.qualified_name for other in components}
    full_names = short | {other.name: other.qualified_name for other in components}
    return Names(full_names), full_names


@remembered
def _unloaded(plugin: Scope) -> set[str]:
    """The names of skills, commands and agents that lie where the plugin does not look for them."""
    names = set()
    for parent, top in product(("", ".claude-plugin"), ("skills", "commands", "agents")):
        for path in plugin.workspace.files.below(os.path.join(plugin.root, parent, top)):
            folder, name = os.path.split(path)
            if path not in plugin.files and name.lower() == "skill.md":
                names.add(os.path.basename(folder))
            elif path not in plugin.files and (top != "skills" or folder.endswith(_SUBSKILLS)):
                names.add(name.removesuffix(".md"))
    return names


def _is_fetched(plugin: Scope, name: str) -> bool:
    """The plugin keeps that skill out of git, and has a hook that may bring it."""
    return f"skills/{name}" in _ignored_paths(plugin) and bool(plugin.of_kind("hooks"))


@remembered
def _ignored_paths(plugin: Scope) -> set[str]:
    text = plugin.workspace.files.document(os.path.join(plugin.root, ".gitignore")).text
    return {line.strip().strip("/") for line in text.splitlines()}


def _is_in_description(component: File, offset: int) -> bool:
    """`name` refers to nothing, and `agent` and `skills` have rules of their own."""
    spans = (
        component.document.span((key,)) for key in ("description", "when_to_use") if key in component.fields
    )
    return any(start <= offset < end for start, end in spans)
