"""The text that Claude chooses skills and agents by."""

import os
import re
from collections.abc import Iterator

from skillhone.base.memo import remembered
from skillhone.base.paths import relative
from skillhone.base.wording import code, count, listed
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known.components import AGENT
from skillhone.claude.setup.entries import full_text
from skillhone.claude.setup.outline import prompts_read
from skillhone.claude.setup.session import Setup, line_of, unlisted
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Fix, Problem, Related, Severity
from skillhone.lint.registry import rule
from skillhone.lint.rules.skills.meant import has_stand_in
from skillhone.syntax.document import KeyPath
from skillhone.syntax.js_text import length

_NOTES = ("readme", "claude", "agents", "changelog", "contributing", "license", "index")
_SENTENCE = 8  # A title of this many words says what a skill is for.


def _at_description(component: Component) -> KeyPath:
    return ("description",) if "description" in component.fields else ()


def _is_explained_elsewhere(component: Component, key: str) -> bool:
    """The key is misspelt, its value became a comment, or the frontmatter ended before it."""
    document = component.document
    if key in component.fields:
        return bool(re.match(r"[ \t]+#", document.text[document.span((key,)).end : document.body_start]))
    cut_early = document.frontmatter and document.text[document.frontmatter.end - 1] != "\n"
    return bool(cut_early) or has_stand_in(component, key)


def _as_text(component: Component) -> Fix | None:
    """For a description whose lines YAML took for a list or a map."""
    document = component.document
    key, value = document.key_span(("description",)), document.span(("description",))
    gap = document.text[key.end : value.start]
    if not isinstance(component.fields.get("description"), list | dict):
        return None
    if "\n" not in gap:
        return edits.set_value(
            document, ("description",), document.source(("description",)), "Quote it", safe=True
        )
    if gap.strip() != ":" or not gap.endswith(" "):
        return None
    return edits.replace_text(
        key._replace(end=key.end + 1), "description: >-", "Make it a block of text", safe=True
    )


@rule("description-missing", "error", on="skill command")
def description_missing(skill: Component, config: Config) -> Iterator[Problem]:
    """A skill or a command has no description text.

    In a plugin, the model is not told of it at all. In a project, the first line of the body stands in,
    which is fine for a command and rarely enough for a skill. A plugin's command with no frontmatter
    at all is taken to be only for typing, so that is an info. So is a template's `[TODO: …]`, a file
    that lies in a marketplace outside all its plugins, a title as long as a description, and a skill that
    CLAUDE.md lists.

    Bad: .claude/skills/triage/SKILL.md
        ---
        description:
          Use when: a job fails.
        ---
        # Triage
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        # Triage
    """
    if skill.declared_description or skill.misplaced or _is_explained_elsewhere(skill, "description"):
        return
    value = skill.fields.get("description")
    hidden = skill.in_plugin and skill.model_invocable and unlisted(skill)
    effect = "the model is never told of it" if hidden else f"{code(skill.description)} stands in for it"
    if isinstance(value, list | dict):
        message = (
            f"YAML reads this as a {'list' if isinstance(value, list) else 'map'}, not as text, so {effect}."
        )
        if skill.document.source(("description",)).startswith(("[TODO", "{{")):
            yield Problem(("description",), f"{message} Fill it in.", severity="info")
        else:
            yield Problem(("description",), f"{message} Quote it, or start it with `>-`.", _as_text(skill))
        return
    severity: Severity = "error" if hidden and skill.kind == "skill" else "warning"
    if (
        not skill.model_invocable
        or skill.fields.get("when_to_use")
        or (skill.kind == "command" and not (hidden and skill.document.frontmatter))
        or has_stand_in(skill, "when_to_use")
        or (
            not hidden and skill.body.lstrip().startswith("#") and len(skill.description.split()) >= _SENTENCE
        )
        or (skill.scope.kind == "loose" and skill.scope.workspace.marketplaces(skill.scope.root))
        or _may_be_notes(skill)
        or (not hidden and _is_listed_in_notes(skill))
    ):
        severity = "info"
    message = f"This {skill.kind} has no `description`, so {effect}. Add one."
    yield Problem(_at_description(skill), message, severity=severity)


def _is_listed_in_notes(skill: Component) -> bool:
    """CLAUDE.md tells Claude of it."""
    named = rf"(?<![\w./])/{re.escape(skill.name)}(?![\w/-])"
    return any(re.search(named, notes.document.text) for notes in skill.scope.of_kind("memory"))


def _may_be_notes(skill: Component) -> bool:
    """A bare SKILL.md at the top of a repository whose README offers no skill."""
    workspace = skill.scope.workspace
    if skill.scope.kind != "loose" or skill.folder != workspace.top or skill.document.frontmatter:
        return False
    readme = workspace.files.document(os.path.join(workspace.top, "README.md")).text
    return bool(readme) and "skill" not in readme.replace("SKILL.md", "").lower()


@rule("agent-incomplete", "error", on="agent", aliases="S1")
def agent_incomplete(agent: Component, config: Config) -> Iterator[Problem]:
    """An agent lacks a `name` or a `description`.

    A project's agent is then skipped without a word. A plugin loads every Markdown file in `agents/`, a
    README too, with a placeholder description and every tool. Where another of its files gives the path of
    this one or of its folder, it is a prompt to be read and works as such, so that is an info. In a project
    such a file is left alone, and so is a subfolder of plain notes beside real agents.

    Bad: .claude/agents/auditor.md
        ---
        description: Audits a change. Use after each commit.
        ---
    Good: .claude/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        ---
    """
    has_name = agent.in_plugin or agent.fields.get("name") not in (None, "")
    present = {"name": has_name, "description": bool(agent.declared_description)}
    missing = [key for key in present if not present[key] and not _is_explained_elsewhere(agent, key)]
    if not missing or agent.misplaced:
        return
    document, stem = agent.document, os.path.basename(agent.path).removesuffix(".md")
    is_bare = not document.frontmatter or len(missing) == 2
    is_meant_as_agent = not agent.fields.keys().isdisjoint(AGENT.fields)
    is_note = is_bare and (stem.lower() in _NOTES or stem.isupper() or stem.startswith("_"))
    if agent.in_plugin and not document.frontmatter:
        way_out = (
            "Move it out of `agents/`." if is_note else "Give it frontmatter, or move it out of `agents/`."
        )
        message = f"Claude Code offers this file to the model as an agent with every tool. {way_out}"
        is_read = not is_note and _is_read_by_another(agent, f"{stem}.md", "")
        # A subfolder is moved as a whole.
        cause = "" if os.path.basename(agent.folder) == "agents" else agent.folder
        yield Problem((), message, severity="info" if is_read else None, cause=cause)
    elif agent.in_plugin:
        message = f"With no `description` text, the model is told only {code(agent.description)}. Add one."
        yield Problem(_at_description(agent), message, _as_text(agent), "warning")
    elif not is_note and (is_meant_as_agent or not _is_for_reading(agent)):
        fix = _as_text(agent)
        if missing == ["name"] and "name" not in agent.fields and document.frontmatter:
            top = document.frontmatter._replace(end=document.frontmatter.start)
            fix = edits.replace_text(
                top, f"name: {edits.literal(document, stem)}{document.newline}", f"Name it `{stem}`"
            )
        at = (missing[0],) if missing[0] in agent.fields else ()
        message = f"Claude Code skips an agent without {listed(missing)} text. Add it."
        yield Problem(at, message, fix)


def _is_for_reading(agent: Component) -> bool:
    """Another file gives its path, or it lies in a subfolder while all the real agents lie elsewhere."""
    path = relative(agent.path, os.path.join(agent.scope.root, "agents"))
    folders = _folders_with_agents(agent.scope)
    return _is_read_by_another(agent, path) or ("/" in path and bool(folders) and agent.folder not in folders)


@remembered
def _folders_with_agents(scope: Scope) -> set[str]:
    return {agent.folder for agent in scope.components if agent.kind == "agent" and agent.declared_name}


def _is_read_by_another(agent: Component, *names: str) -> bool:
    readers = _readers(agent.scope)
    return any(reader is not agent for name in names for reader in readers.get(name, ()))


@remembered
def _readers(scope: Scope) -> dict[str, list[Component]]:
    readers: dict[str, list[Component]] = {}
    for component in scope.components:
        for name in prompts_read(component):
            readers.setdefault(name, []).append(component)
    return readers


@rule("description-too-long", "error", on="skill command", aliases="S9")
def description_too_long(skill: Component, config: Config) -> Iterator[Problem]:
    """`description` and `when_to_use` together pass 1,536 characters, or `skillListingMaxDescChars`.

    The listing cuts them there, and the end is usually the part that says when to use the skill. Each `<`
    and `>` counts as four.

    Bad: .claude/skills/triage/SKILL.md
        ---
        description: &long Knows the log format of <billing>, <search>, <login>, <mail>, <maps>, <chat>,
          <feed>, <ads>, <pay>, <cart>, <auth>, <files>, <video>, <audio>, <sync>, <push>, <admin>, <docs>,
          <help>, <news>, <jobs>, <shop>, <bank>, <tax>, <geo>, <sms>, <cdn>, <dns>, <vpn>, <sso>, <crm>,
          <erp>, <hr>, <bi>, <ml>, <qa>, <ci>, <cd>, <db>, <mq>, <kv>, <s3>, <ux>, <ui>, <os>, <io>, <id>,
          <wiki>, <blog>, <forum>, <store>, <queue>, <cache>, <proxy>, <vault>, <audit> and <stats>.
        when_to_use: *long
        ---
    Good: .claude/skills/triage/SKILL.md
        ---
        description: Knows the log format of every service. Use when a job fails.
        ---
    """
    listing = Setup.of(skill).listing()
    if "when_to_use" not in skill.fields and len(skill.description) * 4 <= listing.longest_text:
        return
    if (lost := listing.cut_text(skill)) and skill.model_invocable:
        message = (
            f"This is {length(full_text(skill)):,} characters as listed, and Claude Code cuts it at "
            f"{listing.longest_text:,}. The model never sees {code('…' + lost)}. Shorten it."
        )
        yield Problem(skill.document.key_span(("description",)), message)


@rule("description-duplicate", "warning", on="scope")
def description_duplicate(scope: Scope, config: Config) -> Iterator[Problem]:
    """Two skills, or two agents, that load together have the same description.

    Claude has only their names to tell them apart. All the copies of one description are one finding.
    `skillhone overlap` finds the near matches.

    With: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    Bad: .claude/skills/trace/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
        Explain each frame of the stack trace.
    Good: .claude/skills/trace/SKILL.md
        ---
        description: Reads one stack trace. Use when a crash needs a close look.
        ---
    """
    if scope.kind == "loose":
        return
    first: dict[tuple[object, ...], Component] = {}
    for component in scope.components:
        if not component.declared_description or component.kind == "command":
            continue
        # The same agent on another model is chosen by its name.
        rest = (str(component.fields.get(key)) for key in ("when_to_use", "model"))
        key = (component.kind, component.description.lower(), *rest)
        other = first.setdefault(key, component)
        if component.name != other.name and line_of(component) and line_of(other):
            message = f"{code(other.name)} has the same description, so Claude cannot tell them apart."
            related = (Related(other, ("description",), "the same description"),)
            message += " Give each its own."
            yield Problem(("description",), message, related=related, file=component, cause=other.path)


@rule("listing-overflow", "error", on="scope")
def listing_overflow(scope: Scope, config: Config) -> Iterator[Problem]:
    """A project's or a plugin's descriptions do not fit in the skill listing.

    Claude Code then lists some skills by name alone, and the model rarely picks those. The budget is 30,000
    characters unless the config or the project's settings say otherwise; the built-in skills take a share.

    With: .claude/skills/triage/SKILL.md
        ---
        description: Groups log errors. Use when a job fails.
        ---
    Bad: .claude/settings.json
        {"skillListingBudgetFraction": 0.001}
    Good: .claude/settings.json
        {"skillListingBudgetFraction": 0.01}
    """
    if scope.kind == "loose":
        return
    listing = Setup.of(scope).listing(config.listing_budget)
    # A workflow is no file that gets findings, so another stands in where only workflows are dropped.
    dropped = [skill for skill in listing.dropped if skill.scope is scope]
    places = [skill for skill in dropped if skill.kind != "workflow"] or scope.components[:1]
    if dropped and places:
        whole = "session" if scope in scope.workspace.together else scope.kind
        first, *others = places
        message = (
            f"This {whole}'s skill listing needs {listing.size:,} characters, and the built-in skills "
            f"leave {listing.room:,} of {listing.budget:,}. Claude Code drops "
            f"{count(len(dropped), 'description')}: {listed(skill.name for skill in dropped)}. "
            "Shorten descriptions, or set `disable-model-invocation` on skills that users start by hand."
        )
        related = tuple(
            Related(skill, _at_description(skill), "also listed by name alone") for skill in others[:20]
        )
        yield Problem(_at_description(first), message, related=related, file=first)
