"""A call or an event that meets a given rule or hook."""

import re

from skillhone.claude.disk.components import Component
from skillhone.claude.known.hook_input import INPUTS
from skillhone.claude.known.hooks import EVENTS
from skillhone.claude.setup import matchers
from skillhone.claude.setup.decisions.examples import example_for
from skillhone.claude.setup.handlers import Handler
from skillhone.claude.setup.occasions import event_of
from skillhone.claude.setup.permissions import Permission, parse_rule
from skillhone.lint.cases import Trial


def for_rule(rule: Permission) -> Trial:
    written, fields = example_for(rule)
    return Trial(written, input=fields)


def for_hook(handler: Handler) -> Trial:
    event, file = event_of(handler), handler.file
    subject, values = INPUTS[event].subject, EVENTS[event].values
    if subject == "tool_name" and handler.text("if"):
        trial = for_rule(parse_rule(handler.text("if")))
    elif subject == "tool_name":
        tools = matchers.matched_tools(handler.matcher) or [_first_name(handler.matcher)]
        trial = for_rule(Permission("Bash" if "Bash" in tools else tools[0]))
    elif subject and not matchers.matches_all(handler.matcher):
        matching = matchers.matching(handler.matcher, values) or [_first_name(handler.matcher)]
        trial = Trial(input={subject: matching[0]})
    else:
        trial = Trial()
    if isinstance(file, Component) and file.kind == "agent":
        trial = trial._replace(agent=file.qualified_name)
    elif isinstance(file, Component):
        trial = trial._replace(skill=file.qualified_name)
    return trial._replace(event=None if event == "PreToolUse" else event)


def _first_name(matcher: str) -> str:
    return re.sub(r"[^\w.:-]", "", re.sub(r"\.?\*|\.\+", "example", matchers.alternatives(matcher)[0]))
