"""Texts that ask for a skill or an agent in a way that Claude Code refuses."""

import os
import re
from collections.abc import Hashable, Iterator

from skillhone.base.limits import MAX_MATCHES, MAX_SHOWN
from skillhone.base.memo import remembered
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.dotfiles import is_for_home
from skillhone.claude.disk.installers import is_installed_by_script
from skillhone.claude.known.builtins import BUILTIN_AGENTS, BUILTIN_COMMANDS, BUILTIN_SKILLS
from skillhone.claude.setup.calls import Call, callee, calls, for_model, loose_form, stands_for_any
from skillhone.claude.setup.references import field_references, plugin_named, plugin_with
from skillhone.claude.setup.session import Setup
from skillhone.lint import edits
from skillhone.lint.asides import softened
from skillhone.lint.causes import by_cause_in_text, one_for_each_cause
from skillhone.lint.config import Config
from skillhone.lint.findings import Problem, Related
from skillhone.lint.registry import rule
from skillhone.lint.rules.calls.shortened import shortened_commands
from skillhone.lint.suggest import near_miss
from skillhone.syntax import markdown
from skillhone.syntax.document import Document, Span

# These are matched against the sentence up to the name.
_HANDS_OVER = (
    r"(?i)\b(?:invoke|call|launch|spawn|dispatch|run|use|load|start|trigger|(?:delegate|hand)s?\b.*\bto"
    r"|tool (?:with|for|on)|agent:\*\*)(?: (?:the|an?|one))? [`*\"/]*$"
)
_USES = r"(?i:\b(?:use|run)(?: the| an?)? )"
_NOT_FOR_CLAUDE = r"(?i)\b(?:users?|they|not|never|don't|cannot|suggest|recommend|offer|tell|instead|see)\b"
_POINTS_AWAY = r"""[`*"]*(?: \w+)? instead(?! of)"""  # After the name: where to go for another job.
_PLACEHOLDER = r"(?i)name|type|_|^(my|your|some|example|custom|agent|specialist|string)\b|^.{1,3}$"
_ABOUT_AUTHORING = r"skill|agent|command|hook|plugin"  # Such a text is full of made-up names.
_HAND_OVER_LENGTH = 400  # A body of two or three sentences.
_BUILT_IN_AGENTS = frozenset(map(loose_form, BUILTIN_AGENTS))


def is_instruction(document: Document, offset: int) -> bool:
    """Whether the sentence is for Claude to follow, and is no ban or advice for the user."""
    is_aside = markdown.in_comment(document, offset) or re.search(
        _NOT_FOR_CLAUDE, _sentence(document, offset)
    )
    return not is_aside


def _sentence(document: Document, offset: int) -> str:
    return re.split(r"[.!?] ", markdown.line_before(document.text, offset))[-1]


def _asks_for(document: Document, call: Call) -> bool:
    """As opposed to a text that just speaks of the skill or agent."""
    start = call.span.start
    line = markdown.line_at(document, start)
    if "❌" in line or (call.is_prose and _is_quoted(document, start)):
        return False  # It shows what not to write, or what to say to the user.
    if call.is_prose and re.match(_POINTS_AWAY, markdown.line_after(document.text, call.span.end)):
        return False
    if document.text.endswith('"skill": "', 0, start) and "Skill" not in markdown.around(document, start):
        return False  # A field of some other JSON.
    sentence = _sentence(document, start)
    # "Use the code-review agent" is how one speaks of any agent, and Claude takes it so.
    if call.agent and re.search(_USES + "$", sentence):
        return False
    hands_over = not call.is_prose or re.search(_HANDS_OVER, sentence)
    return bool(hands_over) and is_instruction(document, start)


def _is_quoted(document: Document, offset: int) -> bool:
    """In a block quote, or in a quotation that opens earlier in the paragraph."""
    if markdown.line_before(document.text, offset).lstrip().startswith("> "):
        return True
    before = document.text[max(offset - 300, document.body_start) : offset].rstrip('"/')
    return bool(re.search(r"""(?:^|\s)"\w[^"]*\Z""", re.split(r"\n\r?\n", before)[-1]))


def _write(span: Span, cause: str, meant: str) -> Problem:
    fix = edits.replace_text(span, meant)
    return Problem(span, f"{cause}. Write {code(meant)}.", fix)


@rule("call-not-found", "warning", on="skill command agent memory rule")
def call_not_found(file: File, config: Config) -> Iterator[Problem]:
    """The text calls a skill or an agent by a name that nothing answers to.

    The call fails, and Claude has to guess again. A plugin's agent needs the plugin's prefix, and so does its
    skill or command unless that has a `name`. An agent answers to its `name`, not its file's, and is no
    skill. A name that no agent has counts too, in a plugin or beside the names of real ones. Where a sentence
    names a real agent, Claude mostly picks it from its list. That is an info, unless the hand-over is about
    all that the text says. So is a missing prefix in the shorthand `Task(name)`, or in a plugin whose install
    script puts the files into `~/.claude`, where they have none. "Run /deploy" counts in a project whose
    only such command is `ops-deploy`. That is an info unless more names start with `ops-`, and where the
    project enables plugins. So is an agent that the text or the README places in `~/.claude/agents`.

    With: kit/.claude-plugin/plugin.json
        {"name": "kit"}
    With: kit/agents/auditor.md
        ---
        name: auditor
        description: Audits a change. Use after each commit.
        ---
    Bad: kit/commands/review.md
        ---
        description: Reviews the last commit.
        ---
        Call the Agent tool with subagent_type: "auditor".
    Good: kit/commands/review.md
        ---
        description: Reviews the last commit.
        ---
        Call the Agent tool with subagent_type: "kit:auditor".
    """
    if file.scope.kind == "loose":
        return iter(())
    return one_for_each_cause(file, [*failing_calls(file, calls(file.document)), *shortened_commands(file)])


def failing_calls(file: File, found: list[Call]) -> Iterator[tuple[Hashable, Problem]]:
    for call in found:
        # In prose, Claude picks a skill from its list.
        if (call.is_prose and not call.agent) or _is_built_in(call) or stands_for_any(call.name):
            continue
        setup = Setup.around(file)
        is_failing = not callee(setup, call.name, agent=call.agent) and _asks_for(file.document, call)
        if is_failing and (why := _why_failing(file, setup, call)):
            yield from softened(file.document, [why])


def _is_built_in(call: Call) -> bool:
    if call.agent:
        return loose_form(call.name) in _BUILT_IN_AGENTS
    return call.name in BUILTIN_SKILLS or call.name in BUILTIN_COMMANDS


def _why_failing(file: File, setup: Setup, call: Call) -> tuple[str, Problem] | None:
    """With the kind of cause. Claude follows a text that gives the right call too."""
    document, name, prefix = file.document, call.name, file.scope.prefix
    noun, other_tool = ("agent", "Skill") if call.agent else ("skill", "Agent")
    lost = f"No {noun} answers to {code(name)}, so a call by that name fails"
    near = markdown.around(document, call.span.start)
    is_shorthand = call.agent and document.text.endswith("(", 0, call.span.start)
    peers = [other for other in setup.components[:MAX_MATCHES] if (other.kind == "agent") == call.agent]
    for other in peers:
        if name in (other.name, other.stem, other.name.rpartition(":")[2]):
            is_given = document.has(other.qualified_name) if call.is_prose else other.qualified_name in near
            if other is file or (other.in_plugin and is_given):
                return None
            problem = _write(call.span, lost, other.qualified_name)
            if name == other.name:
                may_work = is_shorthand or is_installed_by_script(other)
                problem = problem._replace(severity="info" if may_work else None)
            return noun, problem if _is_taken_as_written(file, call) else problem._replace(severity="info")
    if not call.is_prose:
        other_kind = setup.find(prefix + name.removeprefix(prefix), agent=not call.agent)
        if other_kind is file:
            return "own name", _calls_own_name(file, call, lost, peers)
        if other_kind:
            message = f"{lost}. Start the {other_kind.kind} of that name with the {other_tool} tool."
            related = (Related(other_kind, Span(0, 0), f"the {other_kind.kind}"),)
            right = re.search(rf"{other_tool}\(.*{re.escape(other_kind.name)}", near)
            problem = Problem(call.span, message, None, "info" if is_shorthand else None, related)
            return None if right else ("kind", problem)
        if ":" not in name and (alike := near_miss(name, (other.name for other in peers))):
            return name, _write(call.span, lost, prefix + alike)
    has_agents = peers or (prefix and not call.is_prose)
    if has_agents and not re.search(rf":[\w-]*{name}", near) and _is_nowhere(file, setup, call):
        problem = Problem(call.span, f"{lost}. Add the agent, or correct the name.", cause=f":{name}")
        return "gone", problem._replace(severity="info") if _is_personal_agent(file, name) else problem
    return None


def _is_personal_agent(file: File, name: str) -> bool:
    """Users bring it themselves, as the file or the README says."""
    readme = file.scope.workspace.files.document(os.path.join(file.scope.root, "README.md"))
    return name in _personal_agents(file.document) or name in _personal_agents(readme)


@remembered
def _personal_agents(document: Document) -> set[str]:
    """The names on lines about `~/.claude/agents`."""
    lines = (line for line in document.text.splitlines() if "~/.claude/agents" in line)
    return {name for line in lines for name in re.findall(r"(?:`|agents/)([\w-]++)", line)}


def _calls_own_name(file: File, call: Call, lost: str, peers: list[Component]) -> Problem:
    """It means one of the other kind, likely the only one that the text names."""
    named = [other for other in peers if other.stem in _joined_words(file.document)]
    if len(named) == 1:
        return _write(call.span, lost, named[0].qualified_name)
    way_out = f"That is this {file.kind}'s own name. Write the {'agent' if call.agent else 'skill'}'s."
    return Problem(call.span, f"{lost}. {way_out}")


@remembered
def _joined_words(document: Document) -> set[str]:
    return {word for word in re.findall(r"[\w-]++", document.text) if "-" in word}


def _is_taken_as_written(file: File, call: Call) -> bool:
    """It has the form of a call, or the text only hands over, to a name that it sets off."""
    document = file.document
    if not call.is_prose:
        return True
    if file.kind not in ("skill", "command") or len(document.text) - document.body_start > _HAND_OVER_LENGTH:
        return False
    loose = rf"""(?:[^`*"]|^|{_USES}\*\*|:\*\* `)$"""
    return not re.search(loose, _sentence(document, call.span.start))


def _is_nowhere(file: File, setup: Setup, call: Call) -> bool:
    """Whether a shared file, which cannot count on a user's own agents, takes this for one of its own."""
    if not call.agent or ":" in call.name or re.search(_PLACEHOLDER, call.name) or is_for_home(file.scope):
        return False
    if not isinstance(file, Component) or re.search(_ABOUT_AUTHORING, file.name):
        return False
    if file.scope.workspace.files.is_file(
        os.path.join(file.scope.root, ".claude-plugin", "agents", call.name + ".md")
    ):
        return False  # That file has the finding.
    before = markdown.line_before(file.document.text, call.span.start)
    if not call.is_prose:
        return "subagent_type" in before[-20:]
    if "-" not in call.name or file.kind == "agent" or setup.find(file.scope.prefix + call.name):
        return False
    if "agent" not in markdown.line_at(file.document, call.span.start).lower():
        return False
    if plugin_with(file, call.name, "agents") or plugin_with(file, call.name, "skills"):
        return False
    # In a project, the sign is that the text names agents that it does have.
    names = (file.scope.prefix + other.name for other in calls(file.document)[:MAX_SHOWN] if other.agent)
    has_others = any(setup.find(name, agent=True) for name in names)
    return before.endswith(("`", "**")) if has_others else file.in_plugin and before.endswith("`")


@rule("call-user-only", "warning", on="skill command agent memory rule")
@by_cause_in_text
def call_user_only(file: File, config: Config) -> Iterator[tuple[Component, Problem]]:
    """The text hands over to a skill that only the user may start.

    The Skill tool refuses a skill with `disable-model-invocation`, and the work stops there. Where an agent
    preloads that skill too, `preload-not-found` reports it instead.

    With: .claude/skills/file-ticket/SKILL.md
        ---
        description: Files a ticket. Use when a cause is known.
        disable-model-invocation: true
        ---
    Bad: .claude/commands/triage.md
        Find the cause, then invoke the `file-ticket` skill.
    Good: .claude/commands/triage.md
        Find the cause, then ask the user to run /file-ticket.
    """
    if file.scope.kind == "loose":
        return
    for call in calls(file.document):
        if call.agent:
            continue
        plugin = plugin_named(file.scope, call.name.partition(":")[0]) if ":" in call.name else None
        setup = Setup.of(plugin) if plugin else Setup.around(file)
        skill = setup.find(call.name) or setup.find(file.scope.prefix + call.name)
        if not skill or skill is file or for_model(skill):
            continue
        if _asks_for(file.document, call) and not _preloads(file, skill):
            message = (
                f"{code(call.name)} has `disable-model-invocation`, so Claude's call is refused. "
                "Remove that key, or have Claude ask the user to run it."
            )
            related = Related(skill, Span(0, 0), "the skill")
            yield skill, Problem(call.span, message, related=(related,), cause=skill.path)


def _preloads(file: File, skill: Component) -> bool:
    if not isinstance(file, Component) or file.kind != "agent":
        return False
    return any(reference.target is skill for reference in field_references(file))
