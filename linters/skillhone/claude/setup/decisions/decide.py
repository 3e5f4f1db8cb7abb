"""The order in which rules and the mode decide on any tool call."""

import json
import re
from collections.abc import Callable

from skillhone.base.wording import code
from skillhone.claude.disk.components import Component
from skillhone.claude.known.commands import RUNS_ANY_CODE
from skillhone.claude.known.permissions import ASKING_SKILL_KEYS, ASKING_TOOLS, MAIN_FIELDS, PATH_TOOLS
from skillhone.claude.known.tools import TOOLS
from skillhone.claude.setup.decisions import paths
from skillhone.claude.setup.decisions.bash import decide_command
from skillhone.claude.setup.decisions.policy import VERDICTS, Call, Decision, Policy, Rule, Verdict, strictest
from skillhone.claude.setup.permissions import Permission, covers, domain_match, wildcard_match
from skillhone.claude.setup.tool_lists import ToolEntry, agent_lists


def decide(policy: Policy, call: Call) -> Decision:
    """What happens if no hook has a say."""
    return under_mode(policy, call, by_rules(policy, call))


def by_rules(policy: Policy, call: Call) -> Decision:
    """What the rules say, before a mode answers in the user's place."""
    if policy.agent and not _has_tool(policy.agent, call.tool):
        return Decision("deny", f"The agent {code(policy.agent.name)} does not have this tool.", firm=True)
    own = _by_pattern(policy, call)
    for verdict in ("deny", "ask"):
        if own.verdict != "deny" and (rule := _on_any_tool(policy, verdict, call)):
            return rule.on("the call")._replace(parts=own.parts)
    if own.verdict == "allow" or own.firm:
        return own
    if policy.mode == "bypassPermissions":
        return Decision("allow", "bypassPermissions mode allows it.")
    could_edit = PATH_TOOLS.get(call.tool) == "Edit" or call.tool.startswith("mcp__")
    rule = None if policy.mode == "plan" and could_edit else _whole_tool_rule(policy, "allow", call.tool)
    return rule.on("every call of the tool") if rule else own


def is_withheld(policy: Policy, call: Call) -> bool:
    """Whether Claude is not even offered the tool, so that no hook sees the call."""
    lacks_it = policy.agent is not None and not _has_tool(policy.agent, call.tool)
    return lacks_it or _whole_tool_rule(policy, "deny", call.tool) is not None


def under_mode(policy: Policy, call: Call, decision: Decision) -> Decision:
    """In some modes a question never reaches the user."""
    if policy.has_sandbox and call.tool == "Bash" and decision.verdict == "ask" and not decision.firm:
        reason = f"{decision.reason} But it runs unasked on a machine where the sandbox can hold it."
        return decision._replace(verdict="unknown", reason=reason)
    if policy.mode == "dontAsk" and decision.verdict == "ask":
        verdict: Verdict = "unknown" if decision.may_run else "deny"
        return decision._replace(verdict=verdict, reason=f"{decision.reason} dontAsk mode denies what asks.")
    if policy.mode in ("auto", "plan") and policy.has_auto_mode and _is_classified(policy, call, decision):
        reason = f"{decision.reason} But in {policy.mode} mode a model decides, if the account has auto mode."
        return decision._replace(verdict="unknown", reason=reason)
    return decision


def _is_classified(policy: Policy, call: Call, decision: Decision) -> bool:
    if decision.verdict == "allow":
        # The model's check sets aside the rules that let any code run.
        rules = [part.rule for part in (decision, *dict(decision.parts).values()) if part.rule]
        is_broad = call.tool == "Bash" and any(re.match(RUNS_ANY_CODE, rule.pattern) for rule in rules)
        return is_broad or call.tool == "Agent"
    is_plain_edit = PATH_TOOLS.get(call.tool) == "Edit" and not decision.firm
    stays_with_user = policy.mode == "plan" and (is_plain_edit or call.tool.startswith("mcp__"))
    return decision.verdict == "ask" and not decision.rule and not stays_with_user


def _has_tool(agent: Component, tool: str) -> bool:
    def names(entries: list[ToolEntry]) -> bool:
        return any(covers(Permission(entry.name), Permission(tool)) for entry in entries)

    allowed, denied = agent_lists(agent.document)
    return (allowed is None or names(allowed)) and not names(denied)


def _whole_tool_rule(policy: Policy, verdict: Verdict, tool: str) -> Rule | None:
    rules = (rule for rule in policy.rules.for_whole_tools if rule.verdict == verdict)
    return next((rule for rule in rules if covers(Permission(rule.permission.tool), Permission(tool))), None)


def _on_any_tool(policy: Policy, verdict: Verdict, call: Call) -> Rule | None:
    """A rule for the whole tool, or for one value of a field, such as `Agent(model:opus)`."""
    for rule in policy.rules.with_colon.get((verdict, call.tool), ()):
        field, _, pattern = (text.strip() for text in rule.pattern.partition(":"))
        value = call.input.get(field)
        is_field = field != MAIN_FIELDS.get(call.tool) and isinstance(value, str | int | float)
        if is_field and wildcard_match(pattern, value if isinstance(value, str) else json.dumps(value)):
            return rule
    return _whole_tool_rule(policy, verdict, call.tool)


def _by_pattern(policy: Policy, call: Call) -> Decision:
    subject = call.text(MAIN_FIELDS.get(call.tool, ""))
    if call.tool in ("Bash", "Monitor"):
        return decide_command(policy, subject)
    if call.tool in PATH_TOOLS:
        return _file(policy, call.tool, paths.locate(policy, subject))
    if call.tool == "Grep":
        return paths.reading(policy, paths.locate(policy, subject))
    if call.tool == "WebFetch":
        return _fetch(policy, subject)
    if call.tool == "Skill":
        return _skill(policy, subject.removeprefix("/"))
    if call.tool == "Agent":
        name = subject or "general-purpose"
        denied = next((rule for rule in policy.patterns("deny", "Agent") if rule.pattern == name), None)
        return denied.on(code(name)) if denied else Decision("allow", "Starting an agent needs no approval.")
    if call.tool == "PowerShell":
        return Decision("unknown", "skillhone does not read PowerShell.", firm=True)
    if call.tool in ASKING_TOOLS or call.tool.startswith("mcp__"):
        return Decision("ask", f"No rule allows {code(call.tool)}.", lacks_rule=True)
    if call.tool in TOOLS:
        return Decision("allow", f"{code(call.tool)} needs no approval.")
    return Decision("unknown", f"{code(call.tool)} is not a tool that skillhone knows.")


def _first_match(policy: Policy, tool: str, matches: Callable[[str], bool]) -> Rule | None:
    rules = (rule for verdict in VERDICTS for rule in policy.patterns(verdict, tool))
    return next((rule for rule in rules if matches(rule.pattern)), None)


def _file(policy: Policy, tool: str, path: str) -> Decision:
    if PATH_TOOLS[tool] == "Read":
        return paths.reading(policy, path)
    found = [paths.writing(policy, path)]
    # What Claude may not read, it may not overwrite.
    if tool != "NotebookEdit":
        if (read := paths.reading(policy, path)).verdict == "deny":
            found.append(read)
        elif rule := _whole_tool_rule(policy, "deny", "Read"):
            found.append(rule.on("every file"))
    return strictest(found)


def _fetch(policy: Policy, url: str) -> Decision:
    from urllib.parse import urlsplit

    try:
        host = (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        host = ""
    if not host:
        return Decision("deny", f"{code(url)} is not a URL.", firm=True)
    if rule := _first_match(policy, "WebFetch", lambda pattern: domain_match(pattern, host)):
        return rule.on(code(host))
    if re.search(r"(?:^|\.)(?:test|example|invalid|localhost|example\.\w+|\d+)$", host):
        return Decision("ask", f"No rule allows {code(host)}.", lacks_rule=True)
    return Decision(
        "ask",
        f"No rule allows {code(host)}. Some documentation sites need none.",
        may_run=True,
        lacks_rule=True,
    )


def _skill(policy: Policy, name: str) -> Decision:
    loading = policy.loading
    skill = loading.find(name) if loading else None
    loss = loading and skill and (loading.loss(skill) or loading.unlisted(skill))
    if skill and loss and (loss.extent != "listing" or not skill.model_invocable):
        return Decision("deny", f"Claude cannot use {code(name)}: {loss.cause}.", firm=True)
    names = {name}
    if skill:
        names |= {skill.qualified_name, skill.scope.prefix + (skill.alias or skill.name)}

    def matches(pattern: str) -> bool:
        start = re.sub(r"[ :]\*$", "", pattern.removeprefix("/"))
        return (
            start in names
            if start == pattern.removeprefix("/")
            else any(name.startswith(start) for name in names)
        )

    rule = _first_match(policy, "Skill", matches)
    if rule and rule.verdict != "ask":
        return rule.on(code(name))
    if not skill:
        return Decision("unknown", f"No skill here is named {code(name)}. One may be installed elsewhere.")
    if key := next((key for key in ASKING_SKILL_KEYS if skill.fields.get(key)), None):
        return Decision("ask", f"A skill with {code(key)} needs approval, and no rule allows {code(name)}.")
    return Decision("allow", "A skill that only gives instructions needs no approval.")
