"""The files that Claude Code reads, and what it makes of a skill, a command or an agent."""

import os
import re
import unicodedata
from typing import TYPE_CHECKING, Any

from skillhone.base.cached import cached_property, forget_cached
from skillhone.base.paths import parent_of
from skillhone.claude.known.builtins import IRREPLACEABLE_SKILLS
from skillhone.claude.known.components import FRONTMATTER, IGNORED_IN_PLUGIN_AGENTS, WITHOUT_EFFECT
from skillhone.claude.setup import listing
from skillhone.claude.setup.tool_lists import strings
from skillhone.syntax.document import Document, as_text
from skillhone.syntax.js_text import SPACES, head, length, trim
from skillhone.syntax.schema import departure, is_on

if TYPE_CHECKING:
    from skillhone.claude.disk.scopes import Scope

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
        self.folder = parent_of(path)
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
        data = self.document.data
        return data if isinstance(data, dict) else {}

    @property
    def breaks_guard(self) -> bool:
        """Whether a hook that could block something is invalid, which costs far more than that hook."""
        if self.kind != "hooks" and self.fields.keys().isdisjoint(
            ("hooks", "PreToolUse", "PermissionRequest")
        ):
            return False
        from skillhone.claude.disk.hooks import breaks_guard

        return breaks_guard(self)

    def refresh(self) -> None:
        forget_cached(self)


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
    def conditional(self) -> bool:
        """Whether it waits until Claude reads a file that matches its `paths`."""
        if self.kind != "skill" or self.in_plugin:
            return False
        globs = (glob for _, text in strings(self.document, "paths") for glob in text.split(","))
        return any(trim(glob).removesuffix("/**") not in ("", "**") for glob in globs)

    @property
    def fields_in_effect(self) -> dict[str, Any]:
        """The fields that Claude Code knows, accepts and applies in a file of this kind and place."""
        ignored = {*WITHOUT_EFFECT}
        if self.kind == "agent":
            ignored.update(IGNORED_IN_PLUGIN_AGENTS if self.in_plugin else ["when_to_use"])
        else:
            ignored.update([] if self.fields.get("context") == "fork" else ["agent", "background"])
            ignored.update([] if self.conditional else ["paths"])
            ignored.update(["name"] if self.kind == "command" and not self.in_plugin else [])
            ignored.update(["hooks", "allowed-tools"] if self.breaks_guard else [])
        shapes = FRONTMATTER[self.kind].fields
        # A flag is always read: anything but a word for true turns it off.
        return {
            key: is_on(value) if shapes[key].types == "flag" else value
            for key, value in self.fields.items()
            if key in shapes and key not in ignored
            if shapes[key].types == "flag" or not departure(shapes[key], value)
        }

    @property
    def unsafe_name(self) -> str | None:
        """Why Claude Code will not put its name before the model."""
        name = self.qualified_name
        safe = name.isprintable() and name == name.strip() and "<" not in name and ">" not in name
        return None if safe else "its name holds `<`, `>`, an invisible character or an outer space"

    @cached_property
    def defect(self) -> str | None:
        """Why this file does not load, whatever the files around it."""
        fault = self.document.fault
        if fault and fault.cause == "unreadable":
            return fault.message
        if self.misplaced or (self.kind == "agent" and self.in_plugin):
            return self.misplaced
        if self.kind != "agent":
            yields = self.qualified_name in IRREPLACEABLE_SKILLS
            return "a built-in skill has the same name" if yields else self.unsafe_name
        name = self.fields.get("name")
        if fault:
            return "its frontmatter does not parse"
        if not name:
            return "it has no `name`"
        if not isinstance(name, str) or ":" in unicodedata.normalize("NFKC", name) or name.startswith("-"):
            return "its `name` is not text, starts with `-` or holds `:`"
        if not self.declared_description:
            return "it has no `description` text"
        return "a hook for a guard event in it is invalid" if self.breaks_guard else None

    @property
    def obstacle(self) -> str | None:
        """Why it does not load. For a loose file: why it would not, once copied into a project."""
        if self.defect or self.scope.rejection:
            return self.defect or self.scope.rejection
        if original := self.scope.repeats.get(self):
            return f"the same file loads as `{original.qualified_name}`"
        winner = self.scope.winners.get((self.kind == "agent", self.name), self)
        # The model gets the first of a name among those that are listed.
        if winner is self or (winner.unlisted and not self.unlisted):
            return None
        return f"another {winner.kind} has the same name"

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
        return listing.why_unlisted(self)

    @property
    def listing(self) -> str | None:
        """The line that the model is given, budget aside; `listing.fit` applies the budget."""
        return self.entry if self.loads and not self.unlisted else None

    @property
    def outline(self) -> tuple[object, ...]:
        """All that a reference from another file depends on."""
        return (self.name, self.alias, self.defect, self.model_invocable)


def _scalar(value: Any) -> str | None:
    return None if value is None or isinstance(value, list | dict) else trim(as_text(value)) or None
