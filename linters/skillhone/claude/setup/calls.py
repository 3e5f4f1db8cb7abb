"""Where a text asks for a skill or an agent by name, and what the Skill and Agent tools make of a name."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from skillhone.base.limits import MAX_MATCHES, MAX_PLACES
from skillhone.base.memo import remembered
from skillhone.claude.disk.components import Component
from skillhone.claude.disk.plugins import Plugin
from skillhone.claude.setup.loading import Name
from skillhone.claude.setup.session import Setup
from skillhone.claude.setup.tool_lists import tool_entries
from skillhone.syntax.document import Document, Span, occurrences

_NAME = r"/?(?P<name>[A-Za-z][\w:-]*+)(?![/.]\w|[<{$\[])"
_QUOTED_NAME = rf"""["'`]{_NAME}["'`]"""
_SKILL_FIELD = rf"""skill(?<!\wskill)(?<!\(skill)"?[:=] ?"{_NAME}\""""
# The forms of a call, under a word that each match holds.
_FORMS = {
    "subagent_type": (
        rf"""subagent_type["'`*]*+(?: ?[:=]| of| set to| )[ *]*+(?:{_QUOTED_NAME})""",
        rf"subagent_type ?[:=] ?{_NAME}(?=[,)`]|[ \t]*+[\r\n])",
    ),
    "Task(": (rf"""Task\((?<!\wTask\()["']?{_NAME}["']?\)""",),
    "Agent(": (rf"""Agent\((?<!\wAgent\()["']?{_NAME}["']?\)""",),
    "Skill(": (rf"""Skill\((?<!\wSkill\()[{{\s]*+(?:"?skill"? ?[:=] ?)?["']?{_NAME}["']?(?=[,)]| \}})""",),
    "\nSkill: ": (rf"Skill: (?<=\nSkill: ){_NAME}(?=[ \t]*+[\r\n])",),
    **dict.fromkeys(('skill: "', 'skill:"', 'skill="', 'skill":'), (_SKILL_FIELD,)),
}
# In a sentence, a name stands in backticks, quotes or bold, or is plainly one for its hyphen.
_MARK = r"(?:`|\*\*|\")"
_SPOKEN_NAME = rf"(?:{_MARK}++/?|(?<![\w/`-])/?(?=\w++[:-]))(?P<name>[A-Za-z][\w:-]*+){_MARK}*+"
# The words after a name and those before one, and whether they speak of an agent.
_AFTER_NAME = {" skill": False, " agent": True, " subagent": True, " sub-agent": True}
_BEFORE_NAME = {
    "Skill tool": False,
    "nvoke ": False,
    "Agent tool": True,
    "Task tool": True,
    "elegate to ": True,
    "Agent:** ": True,
}
_BETWEEN = rf"(?: (?:with|to \w++|for|on) )?(?:the )?(?={_MARK}|/)"


class Call(NamedTuple):
    span: Span
    name: str
    agent: bool
    is_prose: bool  # As in "the `review` skill", which need not ask for a call.


@remembered
def calls(document: Document) -> list[Call]:
    return sorted({*written_out(document), *islice(_in_prose(document), MAX_MATCHES)})


def written_out(document: Document) -> list[Call]:
    """Those in the form of a call."""
    found: list[Call] = []
    if not document.has(*_FORMS):
        return found
    for word in filter(document.has, _FORMS):
        for pattern in _FORMS[word]:
            for call in islice(re.compile(pattern).finditer(document.text, document.body_start), MAX_PLACES):
                found.append(Call(Span(*call.span("name")), call["name"], "kill" not in word, is_prose=False))
    return found


def _in_prose(document: Document) -> Iterator[Call]:
    text, start = document.text, document.body_start
    for word in filter(document.has, _AFTER_NAME):
        for at in islice(occurrences(text, word, start), MAX_MATCHES):
            last = text[max(at - 80, 0) : at].rpartition(" ")[2]
            may_be_name = last.endswith(("`", "*", '"')) or "-" in last
            if may_be_name and (named := re.compile(_SPOKEN_NAME).fullmatch(text, at - len(last), at)):
                yield Call(Span(*named.span("name")), named["name"], _AFTER_NAME[word], is_prose=True)
    for word in filter(document.has, _BEFORE_NAME):
        for at in islice(occurrences(text, word, start), MAX_MATCHES):
            if named := re.compile(_BETWEEN + _SPOKEN_NAME).match(text, at + len(word)):
                yield Call(Span(*named.span("name")), named["name"], _BEFORE_NAME[word], is_prose=True)


def stands_for_any(name: str) -> bool:
    """As `review-X` and `kit:foo` do."""
    return bool(re.search(r"(?:^|[-:])(?:[A-Z]|xxx|XXX|xyz|foo|name|NAME)$", name))


def loose_form(agent_name: str) -> str:
    """The Agent tool overlooks case, spaces, `_` and `-`."""
    return "".join(agent_name.lower().split()).replace("_", "").replace("-", "")


def for_model(holder: Component) -> Component | None:
    """What the Skill tool starts under this name. In a plugin, it passes over what only users may start."""
    if holder.model_invocable:
        return holder
    if not holder.in_plugin:
        return None
    namesakes = Setup.of(holder).loading.namesakes.get((False, holder.qualified_name), ())
    return next((other for other in namesakes if other.model_invocable), None)


def callee(setup: Setup, name: str, *, agent: bool) -> Component | None:
    """What the Agent tool, or else the Skill tool or a slash command, finds under this name."""
    if found := setup.find(name, agent=agent):
        return found
    if agent:
        return _other_names(setup).get((True, loose_form(name)))
    return None if ":" in name else _other_names(setup).get((False, name))


@remembered
def _other_names(setup: Setup) -> dict[Name, Component]:
    names: dict[Name, Component] = {}
    for component in setup.components:
        if component.kind == "agent":
            names.setdefault((True, loose_form(component.qualified_name)), component)
        # Only `name` lets a plugin's skill or command be called without its prefix.
        elif component.in_plugin and component.declared_name:
            names.setdefault((False, component.declared_name), component)
    return names


def leads_sessions(agent: Component) -> bool:
    """Whether it is meant for the main thread. Only there does `Agent(name)` limit anything."""
    chosen = [Setup.of(agent).settings.get("agent")]
    if isinstance(plugin := agent.scope, Plugin):
        chosen.append(plugin.workspace.files.document(plugin.default("settings.json")).get(("agent",)))
        chosen.append(plugin.manifest and plugin.manifest.document.get(("settings", "agent")))
    names_agents = any(
        entry.tool == "Agent" and entry.argument for entry in tool_entries(agent.document, "tools")
    )
    return (
        "initialPrompt" in agent.fields
        or names_agents
        or agent.name in chosen
        or agent.qualified_name in chosen
    )
