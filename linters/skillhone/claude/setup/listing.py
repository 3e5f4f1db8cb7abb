"""The lists of skills and agents that the model chooses from, and the skill listing's budget."""

from functools import cached_property

from skillhone.claude.disk.components import Component
from skillhone.claude.known import builtins
from skillhone.claude.setup.entries import agent_entry, full_text, width
from skillhone.claude.setup.loading import Loading
from skillhone.claude.setup.settings import Settings
from skillhone.syntax.js_text import head, length

# Whether it is a plugin's, and its kind.
_ORDER = (
    (False, "skill"), (False, "command"), (True, "workflow"), (False, "workflow"), (True, "command"),
    (True, "skill"),
)  # fmt: skip


def budget_under(settings: Settings, context_tokens: int = builtins.DEFAULT_CONTEXT_TOKENS) -> int:
    override = str(settings.get("env", builtins.BUDGET_VARIABLE))
    if override.isdecimal() and len(override) < 12 and int(override):
        return int(override)
    fraction = settings.get("skillListingBudgetFraction") or builtins.DEFAULT_BUDGET_FRACTION
    return int(context_tokens * builtins.CHARACTERS_PER_TOKEN * fraction)


class Listing:
    def __init__(self, loading: Loading, settings: Settings, budget: int) -> None:
        self._loading = loading
        self.budget = budget
        self.longest_text = int(settings.get("skillListingMaxDescChars") or builtins.MAX_LISTED_TEXT)

    def entry(self, component: Component) -> str:
        """Its line, were it listed and within the budget."""
        if component.kind == "agent":
            return agent_entry(component)
        if self._loading.override(component) == "name-only":
            return self._bare_entry(component)
        text = full_text(component)
        if length(text) > self.longest_text:
            text = head(text, self.longest_text - 1)
            if "\ud800" <= text[-1:] <= "\udfff":
                text = text[:-1] + "\ufffd"
            text += "…"
        return f"{self._bare_entry(component)}: {text}"

    def full_line(self, component: Component) -> str | None:
        """The line that the model is given, budget aside."""
        return self.entry(component) if self._is_listed(component) else None

    def line(self, component: Component) -> str | None:
        """The exact line that the model is given."""
        return self._bare_entry(component) if component in self.dropped else self.full_line(component)

    def cut_text(self, skill: Component) -> str:
        """The end of the description that is over the limit for one entry."""
        text = "" if skill.kind == "agent" else full_text(skill)
        if length(text) <= self.longest_text or self._loading.override(skill) != "on":
            return ""
        return text[len(head(text, self.longest_text - 1)) :]

    @cached_property
    def skills(self) -> list[Component]:
        """The skills, commands and workflows that load, in their order."""
        loading = self._loading
        loaded = (skill for skill in loading.components if skill.kind != "agent" and not loading.loss(skill))
        return sorted(loaded, key=lambda skill: _ORDER.index((skill.in_plugin, skill.kind)))

    @cached_property
    def size(self) -> int:
        """What the skills need in full, without the built-in ones."""
        return sum(self._sizes.values())

    @property
    def room(self) -> int:
        """What the built-in skills leave of the budget."""
        return max(self._room, 0)

    @cached_property
    def dropped(self) -> dict[Component, None]:
        """Those listed by name alone, in order. Descriptions go in whole, first come first served."""
        if self.size <= self._room:
            return {}
        bare = {skill: width(self._bare_entry(skill)) + 1 for skill in self._sizes}
        left = self._room - sum(bare.values())
        for name in self._built_in.keys() & builtins.SHORTENED_BUILTINS:
            left += self._built_in[name] - len(f"- {name}\n")
        dropped: dict[Component, None] = {}
        for skill, size in self._sizes.items():
            cost = size - bare[skill]
            if cost > max(left, 0):
                dropped[skill] = None
            else:
                left -= cost
        return dropped

    def _is_listed(self, component: Component) -> bool:
        return not (self._loading.loss(component) or self._loading.unlisted(component))

    def _bare_entry(self, skill: Component) -> str:
        alias = self._loading.override(skill) != "name-only" and self._loading.alias(skill)
        return f"- {skill.qualified_name} ({alias})" if alias else f"- {skill.qualified_name}"

    @cached_property
    def _sizes(self) -> dict[Component, int]:
        """Of each listed skill's entry, with its line break."""
        return {
            skill: width(self.entry(skill)) + 1 for skill in self.skills if not self._loading.unlisted(skill)
        }

    @cached_property
    def _built_in(self) -> dict[str, int]:
        """The size of each built-in skill's entry, for those that are listed."""
        replaced = {skill.qualified_name for skill in self.skills if not skill.conditional}
        sizes = {}
        for name, size in builtins.BUILTIN_ENTRY_SIZES.items():
            if name in replaced or not (self._loading.has_bundled_skills or name in builtins.ALWAYS_BUNDLED):
                continue
            override = self._loading.override_of(name)
            if override == "on":
                sizes[name] = min(size, len(f"- {name}: \n") + self.longest_text)
            elif override == "name-only":
                sizes[name] = len(f"- {name}\n")
        return sizes

    @property
    def _room(self) -> int:
        return self.budget + 1 - sum(self._built_in.values())  # The last line has no break.
