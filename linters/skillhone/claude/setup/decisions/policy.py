"""A call, the rules that it meets, and the answer."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from skillhone.base.paths import is_inside
from skillhone.base.wording import code
from skillhone.claude.disk.components import Component, File
from skillhone.claude.known.tools import TOOL_ALIASES
from skillhone.claude.setup.loading import Loading
from skillhone.claude.setup.path_patterns import PathIndex, PathPattern, path_pattern
from skillhone.claude.setup.permissions import Permission
from skillhone.syntax.document import KeyPath

Verdict = Literal["allow", "ask", "deny", "unknown"]
VERDICTS: tuple[Verdict, ...] = ("deny", "ask", "allow")  # Of rules, in the order in which they count.
_STRICTNESS = ("allow", "unknown", "ask", "deny")


class Call(NamedTuple):
    tool: str
    input: Mapping[str, Any]

    def text(self, field: str) -> str:
        """A field that holds a string; empty if it is absent or holds anything else."""
        value = self.input.get(field)
        return value if isinstance(value, str) else ""


class Rule(NamedTuple):
    verdict: Verdict
    permission: Permission
    file: File | None = None
    keys: KeyPath = ()
    root: str | None = None  # Where its `/path` starts, if not in the project.

    @property
    def pattern(self) -> str:
        return self.permission.argument or ""

    @property
    def path(self) -> PathPattern:
        return path_pattern(self.pattern.removeprefix("!"), self.verdict != "allow")

    def on(self, what: str) -> "Decision":
        """The decision that it makes by matching."""
        reason = f"The {self.verdict} rule {code(str(self.permission))} matches {what}."
        return Decision(self.verdict, reason, self, firm=self.verdict != "allow")


class Decision(NamedTuple):
    verdict: Verdict
    reason: str  # Whole sentences.
    rule: Rule | None = None
    firm: bool = False  # Neither a mode, nor a rule for the whole tool, nor a hook's "allow" lifts it.
    # It asks, but in some sessions it does not, so it must never be reported as refused.
    may_run: bool = False
    lacks_rule: bool = False  # It asks only for want of an allow rule.
    parts: tuple[tuple[str, "Decision"], ...] = ()  # Each command of a compound one.


def strictest(decisions: Iterable[Decision]) -> Decision:
    """Of several that are as strict, the first that is firm or has a rule to show."""
    return max(decisions, key=lambda found: (_STRICTNESS.index(found.verdict), found.firm, bool(found.rule)))


class Policy(NamedTuple):
    """The rules, the mode and the folders of a session."""

    rules: "Rules"
    project: str
    home: str
    mode: str = "default"
    more_folders: tuple[str, ...] = ()
    # In an app that is built on the Agent SDK, fewer commands count as read-only than in a terminal.
    in_terminal: bool = False
    has_auto_mode: bool = True  # False only where a setting turns it off. It also depends on the account.
    has_sandbox: bool = False  # The settings let a sandboxed command run unasked.
    loading: Loading | None = None  # Knows the skill that a Skill call names.
    agent: Component | None = None  # Makes the call, with the tools that it has.
    variables: tuple[tuple[str, str], ...] = ()  # A skill's names for folders, the innermost first.

    def quote(self, text: str) -> str:
        """A command or a path for a reason, with the skill's variables in place of this machine's folders."""
        for name, folder in self.variables:
            text = re.sub(rf"{re.escape(folder)}(?![\w.-])", f"${{{name}}}", text)
        return code(text)

    def in_working_folder(self, path: str) -> bool:
        return any(is_inside(path, folder) for folder in (self.project, *self.more_folders))

    def patterns(self, verdict: Verdict, tool: str) -> list[Rule]:
        """The rules that have a pattern for this tool."""
        return self.rules.by_tool.get((verdict, tool), [])


class Rules:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self.all = list(rules)
        self.for_whole_tools = [rule for rule in self.all if rule.permission.is_whole_tool]
        self.by_tool: dict[tuple[str, str], list[Rule]] = {}
        # Lists grow to thousands, so Bash rules are filed by their first word too, or under `*`.
        self.by_program: dict[tuple[str, str], list[Rule]] = {}
        self.with_colon: dict[tuple[str, str], list[Rule]] = {}  # These may test a field.
        for rule in self.all:
            if rule.permission.tool == "Bash" and not rule.permission.is_whole_tool:
                first = rule.pattern.removesuffix(":*").partition(" ")[0]
                self.by_program.setdefault((rule.verdict, "*" if "*" in first else first), []).append(rule)
            if not rule.permission.is_whole_tool:
                tool = TOOL_ALIASES.get(rule.permission.tool, rule.permission.tool)
                self.by_tool.setdefault((rule.verdict, tool), []).append(rule)
                if ":" in rule.pattern:
                    self.with_colon.setdefault((rule.verdict, tool), []).append(rule)
        self._indexes: dict[tuple[str, str], PathIndex] = {}

    def near(self, verdict: Verdict, tool: str, path: str) -> list[Rule]:
        """The Read or Edit rules that may match the path, in their order."""
        key = (verdict, tool)
        rules = self.by_tool.get(key, [])
        if key not in self._indexes:
            self._indexes[key] = PathIndex(rule.path for rule in rules)
        return [rules[position] for position in self._indexes[key].candidates(path)]
