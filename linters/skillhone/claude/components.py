"""The files that Claude Code reads, and what it makes of a skill, a command or an agent."""

import os
import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

from skillhone.claude import listing
from skillhone.claude.document import Document, as_text
from skillhone.claude.schema import is_on

if TYPE_CHECKING:
    from skillhone.claude.scopes import Scope

COMPONENT_KINDS = ("skill", "command", "agent")
# A stray is a file that is only wrongly placed or named. An unreadable is a folder or link that we met.
KINDS = (
    *COMPONENT_KINDS,
    "settings",
    "hooks",
    "plugin",
    "marketplace",
    "evals",
    "suite",
    "stray",
    "unreadable",
)


class File:
    def __init__(self, path: str, kind: str, scope: "Scope", misplaced: str | None = None) -> None:
        self.path = path
        self.kind = kind
        self.scope = scope
        # Why Claude Code never looks at this path, and where the file should go.
        self.misplaced = misplaced

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)

    @cached_property
    def document(self) -> Document:
        return self.scope.workspace.files.document(self.path)

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The top-level keys; none when the file does not parse."""
        data = self.document.data
        return data if isinstance(data, dict) else {}

    def refresh(self) -> None:
        forget_cached(self)


class Component(File):
    """A skill, a command or an agent."""

    def __init__(self, path: str, kind: str, scope: "Scope", stem: str, misplaced: str | None = None) -> None:
        super().__init__(path, kind, scope, misplaced)
        # The name that the path gives it: `deploy`, or `git:push` for commands/git/push.md.
        self.stem = stem

    @property
    def in_plugin(self) -> bool:
        return self.scope.kind == "plugin"

    @property
    def is_skill_file(self) -> bool:
        """A SKILL.md under commands/ is a command that has a folder of its own, too."""
        return self.kind == "skill" or os.path.basename(self.path) == "SKILL.md"

    @property
    def body(self) -> str:
        return self.document.text[self.document.body_start :]

    @cached_property
    def declared_name(self) -> str | None:
        name = self.fields.get("name")
        return None if name is None else as_text(name) or None

    @cached_property
    def name(self) -> str:
        """The name that it loads under, without its plugin's prefix."""
        if self.kind == "agent" and self.declared_name:
            folders = self.stem[: self.stem.rfind(":") + 1] if self.in_plugin else ""
            return folders + self.declared_name
        if self.kind == "skill" and self.in_plugin:
            return re.sub(r"[^a-zA-Z0-9_-]", "-", self.stem)
        return self.stem

    @cached_property
    def qualified_name(self) -> str:
        return self.scope.prefix + self.name

    @cached_property
    def alias(self) -> str | None:
        """A second name from `name`, for the slash menu. It yields to another skill's real name."""
        ignored = self.kind == "agent" or (self.kind == "command" and not self.in_plugin)
        return None if ignored or self.declared_name == self.name else self.declared_name

    @cached_property
    def declared_description(self) -> str | None:
        value = self.fields.get("description")
        if self.kind == "agent" and not self.in_plugin:
            return value.replace("\\n", "\n") if value and isinstance(value, str) else None
        if value is None and self.kind == "agent":
            value = self.fields.get("when_to_use")
        return None if value is None or isinstance(value, list | dict) else as_text(value).strip() or None

    @cached_property
    def description(self) -> str:
        """The description in effect, with Claude Code's fallbacks."""
        if self.declared_description:
            return self.declared_description
        if self.kind == "agent":
            return f"Agent from {self.scope.name} plugin" if self.in_plugin else ""
        first = re.match(r"\s*+(?:#++[ \t]++)?(.+)", self.body)
        if not first:
            return "Skill" if self.kind == "skill" else "Custom command"
        line = first[1].strip()
        return line if len(line) <= 100 else line[:97] + "..."

    @property
    def model_invocable(self) -> bool:
        return not is_on(self.fields.get("disable-model-invocation", False))

    @property
    def user_invocable(self) -> bool:
        return is_on(self.fields.get("user-invocable", True))

    @cached_property
    def defect(self) -> str | None:
        """Why this file does not load, whatever the files around it."""
        fault = self.document.fault
        if fault and fault.cause == "unreadable":
            return fault.message
        if self.misplaced or self.kind != "agent" or self.in_plugin:
            return self.misplaced
        name = self.fields.get("name")
        if fault:
            return "its frontmatter does not parse"
        if not name:
            return "it has no `name`"
        if not isinstance(name, str) or ":" in name or name.startswith("-"):
            return "its `name` is not text, starts with `-` or holds `:`"
        return None if self.declared_description else "it has no `description` text"

    @property
    def obstacle(self) -> str | None:
        """Why it does not load. For a loose file: why it would not, once copied into a project."""
        if self.defect or self.scope.rejection:
            return self.defect or self.scope.rejection
        winner = self.scope.winners.get((self.kind == "agent", self.name), self)
        return None if winner is self else f"another {winner.kind} has the same name"

    @property
    def loads(self) -> bool:
        return self.obstacle is None

    @cached_property
    def entry(self) -> str:
        """Its line in the list that the model chooses from, were it listed in full."""
        return listing.agent_entry(self) if self.kind == "agent" else listing.skill_entry(self)

    @cached_property
    def unlisted(self) -> str | None:
        """Why the model is not told of it, although it loads."""
        return None if self.kind == "agent" else listing.why_unlisted(self)

    @property
    def listing(self) -> str | None:
        """The line that the model is given, budget aside; `listing.fit` applies the budget."""
        return self.entry if self.loads and not self.unlisted else None

    @property
    def outline(self) -> tuple[object, ...]:
        """All that a reference from another file depends on."""
        return (self.name, self.alias, self.defect, self.model_invocable)


def forget_cached(holder: object) -> None:
    """Drop the values of an object's cached properties."""
    for name in list(vars(holder)):
        if isinstance(getattr(type(holder), name, None), cached_property):
            delattr(holder, name)
