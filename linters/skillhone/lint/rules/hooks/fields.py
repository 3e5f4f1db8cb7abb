"""Hooks that look for their input where it is not."""

import re
from collections.abc import Iterator

from skillhone.base.wording import code, did_you_mean, listed
from skillhone.claude.disk.components import File
from skillhone.claude.known.hook_input import FULLY_KNOWN, INPUTS
from skillhone.claude.known.hooks import COMMON_INPUT, EVENTS, TOOL, TOOL_INPUTS
from skillhone.claude.known.kinds import HOOK_HOLDERS, HOOK_KEYS
from skillhone.claude.setup import matchers
from skillhone.lint import edits
from skillhone.lint.config import Config
from skillhone.lint.findings import Fix, Problem
from skillhone.lint.guesses import MISTAKEN_INPUTS
from skillhone.lint.registry import rule
from skillhone.lint.rules.hooks.fallbacks import is_fallback, only_leaves_on_error
from skillhone.lint.rules.hooks.sources import Source, once_a_message, sources, sources_in
from skillhone.lint.suggest import near_miss
from skillhone.syntax.document import Span
from skillhone.syntax.flow.steps import MODE, Step

_OPERAND = r"[\w.?]++(?:\([^()]{0,80}\))?"
_FALLBACKS = rf"(?<![\w.?!]){_OPERAND}(?:\s++(?://|\|\||\?\?|or)\s++{_OPERAND})++"
_MOST_FIELDS = 60  # Each may cost a search of the script.
_OUTPUT_NAMES = ("output", "content", "result", "text")
_ZERO_IF_MISSING = r"""(?://|\|\||\?\?|,) "?0\b|typeof """
_TEST_FOR_ZERO = (
    r"""(?:(?P<differs>!==?|-ne)|==?|-eq) "?0\b(?P<leaves>\W++(?:then\s++)?(?:return|(?:\w++\.)?exit))?"""
)
_NEW_TEXT = {"Write": "content", "Edit": "new_string"}
_READS_FILE = r"-[fe] \"?\$|open\(|read_text|readFile\w*+\((?!0)"
_NEARBY = 1000  # Characters between reading a value and testing it.
_STATUS_NAMES = ("exit_code", "exitCode", "returncode", "exit_status")


@rule("hook-unknown-field", "error", on=HOOK_HOLDERS, keys=HOOK_KEYS)
@once_a_message
def hook_unknown_field(file: File, config: Config) -> Iterator[Problem]:
    """A hook reads a field that its input does not have.

    It gets `null`, so it acts on nothing, or lets everything through. Code that also tries the right
    field is left alone, and so is a second try, or a status that only serves to skip a call that failed.

    Bad: .claude/settings.json
        {"hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [
          {"type": "command", "command": "jq -r .tool_input.path | xargs ruff format"}
        ]}]}}
    Good: .claude/settings.json
        {"hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [
          {"type": "command", "command": "jq -r .tool_input.file_path | xargs ruff format"}
        ]}]}}
    """
    for source in sources_in(file):
        if not source.has_stdin or any(user.event not in FULLY_KNOWN for user in source.users):
            continue
        steps = [step for step in source.flow.of_kind("field") if MODE not in step.branches]
        firsts = {step.value[:2]: step for step in reversed(steps)}
        # The first is enough: the others tend to have the same cause.
        steps = [step for step in steps if firsts[step.value[:2]] is step][:_MOST_FIELDS]
        found = ((_top_field(source, step) or _tool_field(source, step), step) for step in steps)
        problems = [problem for problem, step in found if problem and not _is_harmless(source, step)]
        # One that is certain names the right field.
        yield from sorted(problems, key=lambda problem: problem.severity is not None)[:1]


def _is_harmless(source: Source, step: Step) -> bool:
    return is_fallback(source, step) or _only_skips_failures(source, step)


def _only_skips_failures(source: Source, step: Step) -> bool:
    """Code that takes a missing status for success, and leaves on a failure, works as it is meant to."""
    if source.handler.event == "PostToolUse" and only_leaves_on_error(source, step.value[0]):
        return True
    if step.value[0] != "tool_response" or step.value[-1] not in _STATUS_NAMES:
        return False
    start = source.code.rfind("\n", 0, step.spans[-1][0]) + 1
    text = source.code[start : start + _NEARBY]
    is_success = re.search(_ZERO_IF_MISSING, text.partition("\n")[0])
    tested = re.search(_TEST_FOR_ZERO, text)
    return bool(is_success and tested and tested["differs"] and tested["leaves"])


def _reads(source: Source, field: str) -> bool:
    keys = tuple(field.split("."))
    if any(step.value[: len(keys)] == keys for step in source.flow.of_kind("field")):
        return True
    return bool(source.search(r"[.\"']" + r"\W{1,12}(?:get\W++)?".join(keys) + r"\b"))


def _is_one_of_several(source: Source, name: str, fields: list[str]) -> bool:
    """Whether it stands in a chain of fallbacks, with a field that is real."""
    chains = (set(re.findall(r"[.\"'](\w+)", chain)) for chain in re.findall(_FALLBACKS, source.code))
    return any(name in words and not words.isdisjoint(fields) for words in chains)


def _is_used_as(source: Source, name: str, meant: str) -> bool:
    """A vague name may be one more try at something that the hook has already."""
    if meant.partition(".")[0] not in (*COMMON_INPUT, *INPUTS[source.handler.event].fields):
        return False  # That is for another of the events that the script serves.
    if meant == "tool_input" and "tool" not in name:
        return any(step.value[0] == name and step.value[1:] for step in source.flow.of_kind("field"))
    return meant != "transcript_path" or not _reads(source, "last_assistant_message")


def _is_made_up(source: Source, name: str, fields: list[str]) -> bool:
    """Code that reads none of its event's own fields depends on this one, unless it makes such an object."""
    own = {*INPUTS[source.handler.event].fields, "transcript_path"}
    if (
        source.handler.event in ("SessionStart", "SessionEnd")
        or len({user.event for user in source.users}) > 1
    ):
        return False
    if any(_reads(source, field) for field in own) or _is_one_of_several(source, name, fields):
        return False
    is_set = rf"(?<![.\w]){re.escape(name)}[\"']?(?::|\] *=)"
    return not any(other.search(is_set) for other in sources(source.handler))


def _top_field(source: Source, step: Step) -> Problem | None:
    name, event = step.value[0], source.handler.event
    fields = [*COMMON_INPUT, *(field for user in source.users for field in INPUTS[user.event].fields)]
    if name in fields:
        return None
    guesses = [
        MISTAKEN_INPUTS.get(name),
        near_miss(name, fields),
        f"tool_input.{name}" if name in _tool_fields(source) else None,
    ]
    meant = next((guess for guess in guesses if guess and guess.partition(".")[0] in fields), None)
    lost = f"The input on {event} has no {code(name)}, so the hook gets nothing."
    if meant and not _reads(source, meant) and _is_used_as(source, name, meant):
        if _is_one_of_several(source, name, fields):
            return None
        fix = _renamed(source, rf"(?<![\w}}])\.{name}\b", "." + meant)
        return source.problem(_place(source, step, name), f"{lost} Read {code(meant)}.", fix)
    # A field that is read in another file may be for other hooks.
    if meant or name not in source.code or _reads(source, "hook_event_name"):
        return None
    owners = [other for other in FULLY_KNOWN if name in INPUTS[other].fields]
    if not owners and _is_made_up(source, name, fields):
        message = f"{lost} It has {listed(INPUTS[event].fields)}."
        return source.problem(_place(source, step, name), message, severity="warning")
    if name not in ("tool_input", "tool_response", "prompt"):
        return None
    own = INPUTS[event].fields.keys() - {*INPUTS[owners[0]].fields, *COMMON_INPUT}
    if any(_reads(source, field) for field in own):
        return None  # It knows this event too.
    message = f"{lost} It comes with {listed(owners, most=3)}."
    return source.problem(_place(source, step, name), message, severity="warning")


def _tools(source: Source) -> list[str]:
    """Those that the code is run for, if we know the input of each."""
    tools: list[str] = []
    for user in source.users:
        matched = matchers.matched_tools(user.matcher) if "mcp" not in user.matcher else None
        if EVENTS[user.event].subject != TOOL or not matched or not TOOL_INPUTS.keys() >= set(matched):
            return []
        tools += matched
    return list(dict.fromkeys(tools))


def _tool_fields(source: Source) -> list[str]:
    return list(dict.fromkeys(field for tool in _tools(source) for field in TOOL_INPUTS[tool]))


def _tool_field(source: Source, step: Step) -> Problem | None:
    if len(step.value) < 2 or not (tools := _tools(source)):
        return None
    holder, name = step.value[:2]
    if (
        holder == "tool_response"
        and name in _STATUS_NAMES
        and {user.event for user in source.users} == {"PostToolUse"}
    ):
        message = (
            f"`tool_response` has no {code(name)}, and a call that fails does not come here. "
            "Use `PostToolUseFailure`, whose input has `error`."
        )
        return source.problem(_place(source, step, name), message, severity="warning")
    if (
        holder == "tool_response"
        and name in _OUTPUT_NAMES
        and tools == ["Bash"]
        and "stdout" not in source.code
    ):
        message = f"The result of `Bash` has no {code(name)}, so the hook gets nothing. Read `stdout`."
        return source.problem(
            _place(source, step, name), message, _renamed(source, rf"(?<=response\.){name}\b", "stdout")
        )
    if holder == "tool_input" and (why := _misses_one_writer(source, tools, name)):
        return source.problem(_place(source, step, name), why, severity="warning")
    fields = _tool_fields(source)
    if holder != "tool_input" or name in fields:
        return None
    meant = near_miss(name, fields) or ("file_path" if re.search("path|file", name) else None)
    meant = meant if meant in fields else None
    # Code that knows a real field serves several tools, or tries several spellings.
    if any(re.search(rf"[.\"']{field}\b", source.code) for field in ([meant] if meant else fields)):
        return None
    lost = f"The input of {listed(tools, 'or')} has no {code(name)}, so the hook gets nothing."
    fix = _renamed(source, rf"(?<=tool_input\.){name}\b", meant) if meant else None
    way_out = did_you_mean(meant) or f" It has {listed(fields)}."
    return source.problem(_place(source, step, name), lost + way_out, fix)


def _misses_one_writer(source: Source, tools: list[str], name: str) -> str | None:
    """Write and Edit carry their text under different names."""
    if name not in _NEW_TEXT.values() or not _NEW_TEXT.keys() <= set(tools) or source.flow.tools:
        return None
    tool, other = next(pair for pair in _NEW_TEXT.items() if pair[1] != name)
    hook = sources(source.handler)
    if any(script.search(rf"[.\"']{other}\b|tool_name|{_READS_FILE}") for script in hook):
        return None
    return (
        f"The input of {code(tool)} has no {code(name)}, so the hook misses its text. Read {code(other)} too."
    )


def _place(source: Source, step: Step, name: str) -> Span:
    at = source.text.find(name, *step.spans[-1])
    return Span(at, at + len(name)) if at >= 0 else step.spans[-1]


def _renamed(source: Source, pattern: str, new: str) -> Fix | None:
    handler = source.handler
    command = re.sub(pattern, new, handler.text("command"))
    if source.run or command == handler.text("command"):
        return None
    return edits.set_value(handler.file.document, (*handler.keys, "command"), command, f"Use {code(new)}")
