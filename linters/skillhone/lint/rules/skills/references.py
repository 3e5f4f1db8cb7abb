"""References to skills, agents and files that do not resolve."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillhone.base.paths import is_inside, relative, resolve
from skillhone.base.wording import code, did_you_mean
from skillhone.claude.disk.components import Component
from skillhone.claude.known.builtins import BUILTIN_AGENTS, BUILTIN_SKILLS
from skillhone.claude.setup import references
from skillhone.claude.setup.references import NameReference, PathReference
from skillhone.claude.setup.session import Setup
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Related
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.quoting import swallowed_comment
from skillhone.lint.suggest import MAX_NAMES, near_miss, same_word
from skillhone.syntax import markdown
from skillhone.syntax.document import Span

# Before a path, these show that it is only an example, or optional.
_ILLUSTRATION = (
    r"(?i)example(?!s?/)|e\.g\.|such as|for instance|[├└→]|\ban? `$"
    r"|optional|\bif\b.*\b(exists?|present|available|has)\b"
)
# These may show that it is yet to be made, unless the path is then run.
_MAKING = r"(?i)\b((creat|writ|sav|generat|add|stor)(e|es|ed|ing|s)?|if)\b"
_RUNNING = r"(?i)\b(run|execute|with|using|python3?|bash|node) `?$"
_MAX_REFERENCES = 2_000  # Of each kind in one file. Far above real use.
_STAND_IN = r"path/to|(?<![a-z])(your|my|foo|xxx|name)(?![a-z])"
_COMMAND_BLOCKS = (None, "", "!", "bash", "sh", "shell", "console")


def _candidates(component: Component, name: str, agent: bool | None) -> list[str]:
    """The names that a reference like this one could use."""
    plugin = references.plugin_named(component.scope, name.partition(":")[0]) if ":" in name else None
    scopes = [plugin] if plugin else Setup.around(component).scopes
    near = (each for scope in scopes for each in scope.components[:MAX_NAMES])
    found = [each for each in near if agent in (None, each.kind == "agent")]
    return [each.qualified_name if plugin or agent else each.name for each in found]


def _unresolved(
    component: Component, reference: NameReference, message: str, builtins: list[str]
) -> Iterator[Problem]:
    name = reference.name
    if name in builtins:
        return
    candidates = _candidates(component, name, reference.agent) + builtins
    folder = os.path.basename(name.removesuffix("SKILL.md").removesuffix(".md").rstrip("/"))
    exact = next((each for each in (component.scope.prefix + name, folder) if each in candidates), None)
    meant = exact or near_miss(name, candidates)
    known_plugin = ":" in name and references.plugin_named(component.scope, name.partition(":")[0])
    if not meant and not known_plugin and (":" in name or component.scope.kind == "loose"):
        return  # It lives somewhere that we cannot see.
    fix = None
    if meant and component.document.text[reference.span.start : reference.span.end] == name:
        fix = edits.replace_text(
            reference.span, meant, f"Write `{meant}`", safe=bool(exact) or same_word(name, meant)
        )
    # Otherwise it may be one of the user's own.
    certain = meant or known_plugin
    hint = did_you_mean(meant) or " Correct the name, or add what it refers to."
    yield Problem(reference.span, message + hint, fix, None if certain else "warning")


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
    for reference in () if swallowed_comment(agent, "skills") else references.field_references(agent):
        if not reference.target:
            message = f"No skill is named {code(reference.name)}, so the agent starts without it."
            yield from _unresolved(agent, reference, message, sorted(BUILTIN_SKILLS))
        elif not reference.target.model_invocable:
            message = (
                f"{code(reference.name)} has `disable-model-invocation`, so the agent starts without it."
            )
            related = Related(reference.target, ("disable-model-invocation",), "set here")
            yield Problem(reference.span, f"{message} Remove that key.", related=(related,))


@rule("reference-not-found", "warning", on="skill command agent")
def reference_not_found(component: Component, config: Config) -> Iterator[Problem]:
    """A `plugin:name` in the text names nothing in that plugin.

    Claude's call fails, or the user is sent to a command that does not exist. Only plugins in the same
    marketplace are looked up.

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
    text = component.document.text
    in_fields: set[Span] | None = None
    for reference in islice(references.qualified_references(component), _MAX_REFERENCES):
        if reference.target:
            continue
        if in_fields is None:
            in_fields = {each.span for each in references.field_references(component)}
        if reference.span in in_fields:
            continue
        before = markdown.line_before(text, reference.span.start)
        around = before[-40:] + text[reference.span.end : reference.span.end + 12]
        meant = near_miss(reference.name, _candidates(component, reference.name, None))
        # `redis:latest` and `npm run docs:build` have the same shape.
        is_call = re.search(r"(?i)skill|agent|\binvoke|\bdelegate", around) or re.search(
            r"(?i)(/|\b(use|call) \**)$", before
        )
        if meant or is_call:
            plugin, _, name = reference.name.partition(":")
            message = (
                f"The plugin {code(plugin)} has no skill, command or agent {code(name)}, so calling it fails."
            )
            fix = edits.replace_text(reference.span, meant, f"Write `{meant}`") if meant else None
            yield Problem(
                reference.span, message + (did_you_mean(meant) or " Correct or remove the reference."), fix
            )


@rule("file-not-found", "warning", on="skill command agent")
def file_not_found(component: Component, config: Config) -> Iterator[Problem]:
    """A link or a bundled file does not exist.

    Claude tries to read or run it, fails, and goes on without it. Examples and files that the skill creates
    are left alone.

    With: .claude/skills/triage/references/codes.md
        E1 is a timeout.
    Bad: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Look each one up in [the table](references/code.md).
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Look each one up in [the table](references/codes.md).
    """
    files = component.scope.workspace.files
    missing: dict[str, PathReference] = {}
    for reference in references.path_references(component)[:_MAX_REFERENCES]:
        if (
            reference.target not in missing
            and not files.exists(reference.target)
            and _is_needed(component, reference)
        ):
            missing[reference.target] = reference
    for reference in missing.values():
        folder, name = os.path.split(reference.target)
        meant = near_miss(name, files.folder(folder).files)
        fix = None
        if meant and reference.written.endswith(name) and " " not in meant:
            span = Span(reference.span.end - len(name), reference.span.end)
            fix = edits.replace_text(span, meant, f"Write `{meant}`", safe=name.lower() == meant.lower())
        message = f"{code(reference.written)} does not exist, so Claude cannot read or run it."
        hint = did_you_mean(meant) or " Add the file, or correct the path."
        yield Problem(reference.span, message + hint, fix, "error" if reference.form == "variable" else None)


def _is_needed(component: Component, reference: PathReference) -> bool:
    """Whether the text counts on this very file."""
    document, start = component.document, reference.span.start
    has_extension = re.search(r"\.[A-Za-z]\w{0,5}$", reference.target)
    if not has_extension or re.search(_STAND_IN, reference.written) or markdown.in_comment(document, start):
        return False
    if reference.form == "link":
        is_bundled = component.is_skill_file or reference.written.startswith("../")
        return (
            is_bundled and not markdown.in_code(document, start) and not _is_elsewhere(component, reference)
        )
    if reference.form == "variable" and '"command": "' in document.text:
        return False  # A guide to writing plugins.
    if reference.form == "mention" and _is_elsewhere(component, reference):
        return False
    before = markdown.line_before(document.text, start)
    is_output = before.rstrip(" \"'").endswith((">", "-o", "--output"))
    is_made = re.search(_MAKING, before) and not re.search(_RUNNING, before)
    if is_output or is_made or re.search(_ILLUSTRATION, before):
        return False
    return markdown.fence_language(document, start) in _COMMAND_BLOCKS


def _is_elsewhere(component: Component, reference: PathReference) -> bool:
    """The model resolves a plain path against the project or the plugin just as readily."""
    scope, files = component.scope, component.scope.workspace.files
    roots = [scope.root, os.path.dirname(scope.root), scope.workspace.root]
    if reference.form == "mention":
        has_folder = files.is_folder(resolve(component.folder, reference.written.partition("/")[0]))
        if not has_folder and "clone" in component.document.text:
            return True  # In the repository that it has the user clone.
        if scope.kind != "loose" and scope.bundles(reference.written):
            return True
    return any(files.exists(resolve(root, reference.written)) for root in roots)


@rule("attachment-not-found", "error", on="skill")
def attachment_not_found(skill: Component, config: Config) -> Iterator[Problem]:
    """An `@path` names a file beside the skill.

    Claude Code looks for it from the project's root, so nothing is attached.

    With: .claude/skills/triage/codes.md
        E1 is a timeout.
    Bad: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Use the codes in @codes.md.
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Use the codes in @${CLAUDE_SKILL_DIR}/codes.md.
    """
    document, files = skill.document, skill.scope.workspace.files
    listed = files.folder(skill.folder)
    if len(listed.files) + len(listed.folders) < 2 or "@" not in document.text:
        return
    for found in re.compile(r"@(?<=\s@)((?:\./)?\w[\w./-]*\.[a-z]{1,5})\b").finditer(
        document.text, document.body_start
    ):
        target = resolve(skill.folder, found[1])
        in_project = files.is_file(resolve(os.path.dirname(skill.scope.root), found[1]))
        if files.is_file(target) and is_inside(target, skill.folder) and not in_project:
            better = "@${CLAUDE_SKILL_DIR}/" + relative(target, skill.folder)
            message = f"`@` paths start at the project, not the skill, so {code(found[1])} is not attached."
            fix = edits.replace_text(Span(*found.span()), better, "Start the path at `${CLAUDE_SKILL_DIR}`")
            yield Problem(Span(*found.span()), f"{message} Write `{better}`.", fix)
