"""The lists of skills and agents that the model chooses from, and the skill listing's budget."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from skillhone.claude.known import builtins
from skillhone.claude.setup.tool_lists import agent_lists
from skillhone.syntax.document import as_text
from skillhone.syntax.js_text import head, length, replace_invisible

if TYPE_CHECKING:
    from skillhone.claude.disk.components import Component
    from skillhone.claude.disk.scopes import Scope

_BRACKET_LOOKALIKES = "[˂ᐸᚲ‹≪≮≺⊀⋖⋘\u2329❬❮❰⟨⟪⦑⦓⧼⩹⪡⪦⫷\u3008︽︿﹤＜]"
_FRAMING_TAG = r"<(/?)(example|commentary)>"
# A flag, or a character with a style, a skin tone or others joined to it.
_EMOJI = r"[🇦-🇿]{1,2}|.(?:[\ufe0f\u20e3🏻-🏿]|\u200d[☀-⭕\U0001f000-\U0001faff])+"


class Fit(NamedTuple):
    budget: int
    size: int  # What the components need in full, without the built-in skills.
    dropped: list["Component"]  # Those listed by name alone.
    room: int  # What the built-in skills leave of the budget.

    def line(self, component: "Component") -> str | None:
        """The exact line that the model is given."""
        return bare_entry(component) if component in self.dropped else component.listing


def full_text(skill: "Component") -> str:
    """The description as it is listed, before it is cut."""
    text = skill.description
    more = skill.fields.get("when_to_use")
    if more is not None and as_text(more):
        text += " - " + as_text(more)
    return _without_lookalikes(_escaped(text)) if skill.in_plugin else _escaped(text)


def _escaped(text: str) -> str:
    return replace_invisible(text, " ").replace("<", "&lt;").replace(">", "&gt;")


def bare_entry(skill: "Component") -> str:
    if skill.alias and skill.scope.aliases.get(skill.alias) is skill:
        return f"- {skill.qualified_name} ({skill.scope.prefix}{skill.alias})"
    return f"- {skill.qualified_name}"


def is_cut(skill: "Component") -> bool:
    return (
        size_bound(skill) > builtins.MAX_LISTED_TEXT and length(full_text(skill)) > builtins.MAX_LISTED_TEXT
    )


def size_bound(skill: "Component") -> int:
    """At least the size of its entry, however counted, and far quicker to tell."""
    text = f"- {skill.qualified_name} ({skill.scope.prefix}{skill.alias}): {skill.description}\n"
    if "when_to_use" in skill.fields:
        text += " - " + as_text(skill.fields["when_to_use"])
    # A character grows to at most `&lt;`.
    return len(text) + 3 * (
        len(text) - len(text.encode("ascii", "ignore")) + text.count("<") + text.count(">")
    )


def skill_entry(skill: "Component") -> str:
    text = full_text(skill)
    if length(text) > builtins.MAX_LISTED_TEXT:
        text = head(text, builtins.MAX_LISTED_TEXT - 1)
        text = (text[:-1] + "\ufffd" if "\ud800" <= text[-1] <= "\udfff" else text) + "…"
    return f"{bare_entry(skill)}: {text}"


def why_unlisted(component: "Component") -> str | None:
    if component.kind == "agent":
        return component.unsafe_name if component.in_plugin else None
    if not component.model_invocable:
        return "`disable-model-invocation` is set"
    if component.in_plugin and not (component.declared_description or component.fields.get("when_to_use")):
        return "it has no description"
    return "no file that matches `paths` has been read" if component.conditional else None


def agent_entry(agent: "Component") -> str:
    allowed, denied = agent_lists(agent.document)
    refused = [entry.text for entry in denied]
    # An empty list reads as "All tools" too, although the agent then gets none.
    if allowed:
        tools = ", ".join(entry.text for entry in allowed if entry.text not in refused) or "None"
    else:
        tools = f"All tools except {', '.join(refused)}" if refused else "All tools"
    if agent.in_plugin:
        return f"- {agent.qualified_name}: {_defused(agent.description)} (Tools: {_escaped(tools)})"
    return f"- {agent.qualified_name}: {agent.description} (Tools: {tools})"


def _defused(text: str) -> str:
    """A plugin agent's description, which keeps its lines and, if they all pair up, its example tags."""
    parts = re.split("([\t\n])", re.sub("\r\n?|[\x85\u2028\u2029]", "\n", text))
    text = "".join(part if part in "\t\n" else replace_invisible(part, "") for part in parts)
    open_tags: list[str] = []
    for slash, tag in re.findall(_FRAMING_TAG, text):
        if slash and open_tags[-1:] == [tag]:
            open_tags.pop()
        else:
            open_tags.append(slash + tag)
    text = re.sub("<" if open_tags else f"(?!{_FRAMING_TAG})<", "&lt;", text)
    return _without_lookalikes(text)


def _without_lookalikes(text: str) -> str:
    if text.isascii():
        return text
    return re.sub(_BRACKET_LOOKALIKES, "&lt;", text).replace("《", "“").replace("》", "”")


def width(text: str) -> int:
    """Display columns, which is what the budget counts."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else unicodedata.category(c) not in ("Mn", "Me", "Cf")
        for c in re.sub(_EMOJI, "..", text)
    )


def budget_of(scope: "Scope", context_tokens: int = builtins.DEFAULT_CONTEXT_TOKENS) -> int:
    """The budget under the project's own settings, if it has any."""
    fraction, override = builtins.DEFAULT_BUDGET_FRACTION, ""
    for settings in scope.of_kind("settings"):
        from skillhone.claude.setup.settings import is_skipped

        if is_skipped(settings):
            continue
        value = settings.fields.get("skillListingBudgetFraction")
        if type(value) in (int, float) and value is not None and 0 < value <= 1:
            fraction = value
        override = str(settings.document.get(("env", "SLASH_COMMAND_TOOL_CHAR_BUDGET")) or override)
    if override.isdecimal() and len(override) < 12 and int(override):
        return int(override)
    return int(context_tokens * builtins.CHARACTERS_PER_TOKEN * fraction)


def in_listing_order(components: Iterable["Component"]) -> list["Component"]:
    """The skills and commands that load: a project's, then every plugin's commands, then their skills."""
    loaded = (each for each in components if each.kind != "agent" and each.loads)
    return sorted(loaded, key=lambda each: each.in_plugin + (each.in_plugin and each.kind == "skill"))


def fit(components: Iterable["Component"], budget: int) -> Fit:
    """Who keeps a description. Every name stays; descriptions go in whole, first come first served.

    `components` are in the order of loading, which is the order of `Scope.components`.
    """
    skills = in_listing_order(components)
    replaced = {each.qualified_name for each in skills if not each.conditional}
    built_in = {name: size for name, size in builtins.BUILTIN_ENTRY_SIZES.items() if name not in replaced}
    listed = [each for each in skills if not each.unlisted]
    size = sum(width(each.entry) + 1 for each in listed)
    left = room = budget + 1 - sum(built_in.values())  # The last line has no break.
    dropped = []
    if size > room:
        left += sum(
            built_in[name] - len(f"- {name}\n") for name in built_in.keys() & builtins.SHORTENED_BUILTINS
        )
        left -= sum(width(bare_entry(each)) + 1 for each in listed)
        for each in listed:
            cost = width(each.entry) - width(bare_entry(each))
            if cost <= left:
                left -= cost
            else:
                dropped.append(each)
    return Fit(budget, size, dropped, max(room, 0))
