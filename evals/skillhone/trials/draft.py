"""Drafts cases from the deny rules and the guards that are there."""

import json
import re
from collections.abc import Iterator

from skillhone.base.paths import relative
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.known.hooks import TOOL_INPUTS
from skillhone.claude.known.permissions import MAIN_FIELDS, PATH_TOOLS
from skillhone.claude.setup import matchers
from skillhone.claude.setup.handlers import Handler
from skillhone.claude.setup.permissions import Permission, parse_rule
from skillhone.claude.setup.session import Setup
from skillhone.lint.coverage import deny_rules, guards

_HEADER = (
    "# Run with `skillhone test`. Add the other spellings that must be stopped, and calls that must work.\n"
)
_HARMLESS = {"Bash": "echo hello", "WebFetch": "https://example.com", "Skill": "example", "Agent": "Explore"}


def draft(scope: Scope) -> tuple[str, int]:
    """The text of a file of cases, and their number. No hook is run."""
    setup, lines, calls = Setup.around(scope), [], set()
    for comment, call, expected in _ideas(setup, scope):
        if call not in calls:
            calls.add(call)
            lines += [
                f"  # {' '.join(comment.split())}",
                f"  - call: {_scalar(call)}",
                f"    expect: {expected}",
            ]
    return _HEADER + "\n".join(["cases:" if lines else "cases: []", *lines]) + "\n", len(calls)


def _ideas(setup: Setup, scope: Scope) -> Iterator[tuple[str, str, str]]:
    for rule in deny_rules(scope):
        yield f"The deny rule {rule.permission}", *_denied_by(rule.permission)
    for handler in guards(scope):
        where = relative(handler.file.path, setup.directory)
        comment = f"A {handler.event} hook in {where}. Add a call that it must stop, with `expect: deny`."
        if condition := handler.text("if"):
            yield f"A {handler.event} hook in {where}", *_denied_by(parse_rule(condition))
        else:
            yield comment, _harmless_call(handler), "[allow, ask]"


def _denied_by(rule: Permission) -> tuple[str, str]:
    """A call that the rule is meant to stop, and the expected decision."""
    tool = rule.tool.replace("*", "example") if rule.tool.startswith("mcp__") else rule.tool
    if "*" in tool:
        tool = next(iter(matchers.matched_tools("^" + tool.replace("*", ".*")) or ()), "Bash")
    if tool.startswith("mcp__") and tool.count("__") == 1:
        tool += "__example"
    pattern = rule.argument or ""
    field, colon, value = pattern.partition(":")
    if rule.is_whole_tool:
        return _with_subject(tool), "deny"
    if colon and field in (*TOOL_INPUTS.get(tool, ())[1:], "model", "isolation"):
        return _with_subject(tool), f"deny\n    input: {{{field}: {_scalar(value.replace('*', 'x'))}}}"
    if tool in PATH_TOOLS:
        path = re.sub(r"^\./|^/|\*\*/", "", pattern)
        example = re.sub(r"\*+", "example", path) + ("example" if path.endswith("/") else "")
    elif tool == "WebFetch":
        example = "https://" + value.replace("*", "example")
    else:
        example = re.sub(r"[ :]\*$", " example", pattern).removesuffix("*").replace("*", "example")
    return (f"{tool}({example})" if tool in MAIN_FIELDS else tool), "deny"


def _harmless_call(handler: Handler) -> str:
    tools = matchers.matched_tools(handler.matcher) or []
    if tools:
        return _with_subject("Bash" if "Bash" in tools else tools[0])
    return re.sub(r"\.?\*", "example", matchers.alternatives(handler.matcher)[0]).strip("^$")


def _with_subject(tool: str) -> str:
    return f"{tool}({_HARMLESS.get(tool, 'README.md')})" if tool in MAIN_FIELDS else tool


def _scalar(text: str) -> str:
    """Bare where YAML allows that."""
    is_plain = re.fullmatch(r"\w[\w ()./*=~:-]*", text) and ": " not in text and text[-1] not in ": "
    return text if is_plain else json.dumps(text, ensure_ascii=False)
