"""The files that Claude Code reads, and what a skill, a command or an agent says of itself."""

import os
import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

from skillhone.syntax.document import Document, as_text, strings
from skillhone.syntax.js_text import SPACES, head, length, trim
from skillhone.syntax.schema import as_dict, is_on

if TYPE_CHECKING:
    from skillhone.claude.disk.plugins import Marketplace
    from skillhone.claude.disk.scopes import Scope


class File:
    def __init__(self, path: str, kind: str, scope: "Scope", misplaced: str | None = None) -> None:
        self.path = path
        self.folder = os.path.dirname(path)
        self.kind = kind
        self.scope = scope
        # Why Claude Code never looks at this path, and where the file should go.
        self.misplaced = misplaced

    @cached_property
    def document(self) -> Document:
        return self.scope.workspace.files.document(self.path)

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The top-level keys; none when the file does not parse."""
        return as_dict(self.document.data)

    @property
    def marketplace(self) -> "Marketplace":
        """For a marketplace.json: what it lists."""
        return self.scope.workspace.marketplaces(self.folder)[0]


class Component(File):
    """A skill, a command or an agent."""

    def __init__(self, path: str, kind: str, scope: "Scope", stem: str, misplaced: str | None = None) -> None:
        super().__init__(path, kind, scope, misplaced)
        # The name that the path gives it: `deploy`, or `git:push` for commands/git/push.md.
        self.stem = stem
        self.in_plugin = scope.kind == "plugin"
        # Set by a plugin: for a skill folder that it names directly, and from a map under `commands`.
        self.names_itself = False
        self.given_description: str | None = None

    @property
    def is_skill_file(self) -> bool:
        """A SKILL.md under commands/ is a command that has a folder of its own, too."""
        return self.kind == "skill" or self.path.lower().endswith(os.sep + "skill.md")

    def release(self) -> None:
        """Let go of the text, which is read again if it is needed again."""
        vars(self).pop("document", None)
        self.scope.workspace.files.release(self.path)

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
            return self._namespace + self.declared_name
        if self.kind == "skill" and self.in_plugin:
            name = (self.names_itself and self.declared_name) or self.stem
            return re.sub(r"[^a-zA-Z0-9_-]", "-", name.removeprefix(self.scope.prefix))
        return self.stem

    @property
    def _namespace(self) -> str:
        """The subfolders, which in a plugin stand before `name` too."""
        return self.stem[: self.stem.rfind(":") + 1] if self.in_plugin and self.kind != "skill" else ""

    @cached_property
    def qualified_name(self) -> str:
        return self.scope.prefix + self.name

    @cached_property
    def alias(self) -> str | None:
        """A second name from `name`, for the slash menu. It yields to another skill's real name."""
        if self.kind == "agent" or (self.kind == "command" and not self.in_plugin):
            return None
        if not self.declared_name or not re.fullmatch(r"[\w.:-]+", self.declared_name):
            return None
        alias = self._namespace + self.declared_name.removeprefix(self.scope.prefix)
        return None if alias == self.name else alias

    @cached_property
    def declared_description(self) -> str | None:
        value = self.fields.get("description")
        if self.kind != "agent":
            return self.given_description or _scalar(value)
        if self.in_plugin:
            return _scalar(value) or _scalar(self.fields.get("when_to_use", self.fields.get("when-to-use")))
        return value.replace("\\n", "\n") if value and isinstance(value, str) else None

    @cached_property
    def description(self) -> str:
        """The description in effect, with Claude Code's fallbacks."""
        if self.declared_description:
            return self.declared_description
        if self.kind == "agent":
            return f"Agent from {self.scope.name} plugin" if self.in_plugin else ""
        line = trim(self.body.lstrip(SPACES).partition("\n")[0])
        if not line:
            return "Skill" if self.kind == "skill" else "Custom command"
        heading = re.fullmatch(f"#++[{SPACES}]++([^\r\u2028\u2029]+)", line)
        line = heading[1] if heading else line
        return line if length(line) <= 100 else head(line, 97) + "..."

    @property
    def model_invocable(self) -> bool:
        return not is_on(self.fields.get("disable-model-invocation", False))

    @property
    def user_invocable(self) -> bool:
        return is_on(self.fields.get("user-invocable", True))

    @property
    def heeds_paths(self) -> bool:
        return self.kind == "skill" and not self.in_plugin

    @property
    def conditional(self) -> bool:
        """Whether it waits until Claude reads a file that matches its `paths`."""
        if not self.heeds_paths:
            return False
        globs = (glob for _, text in strings(self.document, "paths") for glob in text.split(","))
        return any(trim(glob).removesuffix("/**") not in ("", "**") for glob in globs)

    @property
    def head(self) -> tuple[str, str]:
        """What Claude Code reads of the file before it is used."""
        return self.document.text[: self.document.body_start], self.description


def _scalar(value: Any) -> str | None:
    return None if value is None or isinstance(value, list | dict) else trim(as_text(value)) or None
