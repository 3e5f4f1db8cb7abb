"""The lists of skills and agents that the model chooses from, and the skill listing's budget."""

import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from skillhone.claude.document import as_text
from skillhone.claude.known import builtins
from skillhone.claude.tool_lists import strings, tool_entries

if TYPE_CHECKING:
    from skillhone.claude.components import Component
    from skillhone.claude.scopes import Scope


class Fit(NamedTuple):
    budget: int
    size: int  # What the components need in full, without the built-in skills.
    dropped: list["Component"]  # Those listed by name alone.

    @property
    def room(self) -> int:
        return max(self.budget - builtins.BUILTIN_LISTING_SIZE, 0)

    def line(self, component: "Component") -> str | None:
        """The exact line that the model is given."""
        return bare_entry(component) if component in self.dropped else component.listing


def full_text(skill: "Component") -> str:
    """The description as it is listed, before it is cut."""
    text = skill.description
    if more := skill.fields.get("when_to_use"):
        text += " - " + as_text(more)
    return " ".join(text.split()).replace("<", "&lt;").replace(">", "&gt;")


def bare_entry(skill: "Component") -> str:
    alias = skill.alias
    if alias is None or (False, alias) in skill.scope.winners:
        return f"- {skill.qualified_name}"
    return f"- {skill.qualified_name} ({skill.scope.prefix}{alias})"


def skill_entry(skill: "Component") -> str:
    text = full_text(skill)
    if len(text) > builtins.MAX_LISTED_TEXT:
        text = text[: builtins.MAX_LISTED_TEXT - 1] + "…"
    return f"{bare_entry(skill)}: {text}"


def why_unlisted(skill: "Component") -> str | None:
    if not skill.model_invocable:
        return "`disable-model-invocation` is set"
    if skill.in_plugin:
        described = skill.declared_description or skill.fields.get("when_to_use")
        return None if described else "it has no description"
    globs = {text.strip() for _, text in strings(skill.document, "paths")} - {"", "**"}
    return "no file that matches `paths` has been read" if globs and skill.kind == "skill" else None


def agent_entry(agent: "Component") -> str:
    allowed = [entry.text for entry in tool_entries(agent.document, "tools")]
    denied = [entry.text for entry in tool_entries(agent.document, "disallowedTools")]
    if "*" in allowed:
        allowed = []
    if allowed and agent.fields.get("memory") in ("user", "project", "local"):
        allowed += [tool for tool in ("Write", "Edit", "Read") if tool not in allowed]
    if allowed:
        tools = ", ".join(tool for tool in allowed if tool not in denied) or "None"
    else:
        tools = f"All tools except {', '.join(denied)}" if denied else "All tools"
    description = agent.description.replace("<", "&lt;") if agent.in_plugin else agent.description
    return f"- {agent.qualified_name}: {description} (Tools: {tools})"


def width(text: str) -> int:
    """Display columns, which is what the budget counts."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else unicodedata.category(c) not in ("Mn", "Me", "Cf")
        for c in text
    )


def budget_of(scope: "Scope", context_tokens: int = builtins.DEFAULT_CONTEXT_TOKENS) -> int:
    """The budget under the project's own settings, if it has any."""
    fraction, override = builtins.DEFAULT_BUDGET_FRACTION, ""
    for settings in scope.of_kind("settings"):
        value = settings.fields.get("skillListingBudgetFraction")
        if type(value) in (int, float) and value is not None and 0 < value <= 1:
            fraction = value
        override = str(settings.document.get(("env", "SLASH_COMMAND_TOOL_CHAR_BUDGET")) or override)
    if override.isdecimal() and len(override) < 12 and int(override):
        return int(override)
    return int(context_tokens * builtins.CHARACTERS_PER_TOKEN * fraction)


def fit(components: Iterable["Component"], budget: int) -> Fit:
    """Who keeps a description. Every name stays; descriptions go in whole, first come first served.

    `components` are in the order of loading, which is the order of `Scope.components`.
    """
    listed = [each for each in components if each.kind != "agent" and each.listing]
    size = sum(width(each.entry) + 1 for each in listed)
    left = budget - builtins.BUILTIN_LISTING_SIZE
    dropped = []
    if size > left:
        left -= sum(width(bare_entry(each)) + 1 for each in listed)
        for each in listed:
            cost = width(each.entry) - width(bare_entry(each))
            if cost <= left:
                left -= cost
            else:
                dropped.append(each)
    return Fit(budget, size, dropped)
