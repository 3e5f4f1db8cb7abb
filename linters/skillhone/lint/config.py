"""The settings in skillhone.toml, or in `[tool.skillhone]` of pyproject.toml."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from skillhone.base.paths import is_inside
from skillhone.claude.disk.walk import Exclusion, Patterns
from skillhone.lint.findings import Severity
from skillhone.lint.registry import Rule, all_rules, rule_named, rules_matching

if TYPE_CHECKING:
    from skillhone.claude.known.prices import Price
    from skillhone.lint.baseline import Baseline

BASELINE_NAME = "skillhone-baseline.json"


class Override(NamedTuple):
    paths: tuple[str, ...]  # Empty for every file.
    severities: Mapping[str, Severity | Literal["off"]]  # By the name of the rule.


class Config(NamedTuple):
    """Two are equal when they lead to the same findings, which is how the editor notices a change."""

    root: str = ""  # The folder that its paths are relative to.
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    overrides: tuple[Override, ...] = ()  # The last that applies wins.
    policies: tuple[Rule, ...] = ()
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    extra_tools: tuple[str, ...] = ()
    portable: bool = False
    listing_budget: int | None = None
    coverage_threshold: float | None = None
    intended_overlaps: tuple[tuple[str, str], ...] = ()
    prices: Mapping[str, "Price"] = {}
    baseline_path: str = ""  # Where it is, or would be written.
    baseline: "Baseline | None" = None
    notice: str = ""  # Something to tell the user, which does not stop the run.

    @property
    def rules(self) -> dict[str, Rule]:
        """skillhone's and the project's own, by name."""
        return all_rules() | {policy.name: policy for policy in self.policies}

    def rule(self, name: str) -> Rule:
        """One of `rules`, without loading them all."""
        return rule_named(name) or self.rules[name]

    def may_run(self, rule: Rule) -> bool:
        """Whether the rule is on for any file."""
        is_optional = rule.name.startswith("portable-") and not self.portable
        if is_optional and not any(selector.startswith("portable-") for selector in self.select):
            return False
        selected = not self.select or any(map(rule.answers_to, self.select))
        return selected and not any(map(rule.answers_to, self.ignore))

    def must_run(self, rule: Rule) -> bool:
        """To tell that a comment is unused, the rules that are not selected have to run as well."""
        if self.may_run(rule):
            return True
        return self.may_run(self.rule("suppression-unused")) and self._replace(select=()).may_run(rule)

    def severity_of(self, rule: Rule, path: str, usual: Severity) -> Severity | None:
        """None when the rule is off for this file."""
        for paths, severities in reversed(self.overrides):
            if (severity := severities.get(rule.name)) and (not paths or self.matches(paths, path, False)):
                return None if severity == "off" else severity
        return usual

    def excluded(self, path: str, is_folder: bool) -> bool:
        return bool(self.exclude) and self.matches(self.exclude, path, is_folder)

    @property
    def exclusion(self) -> Exclusion | None:
        """`exclude` and `include` for a Workspace, which walks faster with None."""
        return self._exclusion if self.exclude or self.include else None

    def _exclusion(self, path: str, is_folder: bool) -> bool | None:
        if self.excluded(path, is_folder):
            return True
        return False if self.include and self.matches(self.include, path, is_folder) else None

    def narrowed(self, select: tuple[str, ...], ignore: tuple[str, ...]) -> "Config":
        """With the command line's choice. A rule that it selects by name runs even if the file ignores it."""
        named = {
            rule.name
            for selector in select
            if not selector.endswith("*")
            for rule in rules_matching(selector, self.policies)
        }
        ignored = (rule.name for selector in self.ignore for rule in rules_matching(selector, self.policies))
        kept = tuple(name for name in ignored if name not in named) if named else self.ignore
        return self._replace(select=select or self.select, ignore=kept + ignore)

    def matches(self, lines: tuple[str, ...], path: str, is_folder: bool = False) -> bool:
        return is_inside(path, self.root) and bool(_patterns(self.root, lines).verdict(path, is_folder))


@lru_cache(maxsize=1024)
def _patterns(root: str, lines: tuple[str, ...]) -> Patterns:
    return Patterns(root, [line[1:] if line.startswith("./") else line for line in lines])
