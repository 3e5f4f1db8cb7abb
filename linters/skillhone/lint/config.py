"""The settings in skillhone.toml, or in `[tool.skillhone]` of pyproject.toml, and where they are found."""

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from skillhone.base.paths import ancestors, is_inside
from skillhone.claude.disk.walk import Patterns
from skillhone.lint.findings import Severity
from skillhone.lint.registry import Rule, all_rules, rules_matching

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
    exclude: tuple[str, ...] = ()
    extra_tools: tuple[str, ...] = ()
    portable: bool = False
    listing_budget: int | None = None
    coverage_threshold: float | None = None
    intended_overlaps: tuple[tuple[str, str], ...] = ()
    prices: Mapping[str, "Price"] = {}
    baseline_path: str = ""  # Where it is, or would be written.
    baseline: "Baseline | None" = None

    def may_run(self, rule: Rule) -> bool:
        """Whether the rule is on for any file."""
        asked_for = self.portable or any(each.startswith("portable-") for each in self.select)
        if rule.name.startswith("portable-") and not asked_for:
            return False
        selected = not self.select or any(map(rule.answers_to, self.select))
        return selected and not any(map(rule.answers_to, self.ignore))

    def must_run(self, rule: Rule) -> bool:
        """To tell that a comment is unused, the rules that are not selected have to run as well."""
        judges_comments = self.may_run(all_rules()["suppression-unused"])
        return self.may_run(rule) or (judges_comments and self._replace(select=()).may_run(rule))

    def severity_of(self, rule: Rule, path: str, usual: Severity) -> Severity | None:
        """None when the rule is off for this file."""
        for paths, severities in reversed(self.overrides):
            if (severity := severities.get(rule.name)) and (not paths or self._matches(paths, path, False)):
                return None if severity == "off" else severity
        return usual

    def excluded(self, path: str, is_folder: bool) -> bool:
        return bool(self.exclude) and self._matches(self.exclude, path, is_folder)

    @property
    def exclusion(self) -> Callable[[str, bool], bool] | None:
        """`excluded` for a Workspace, which walks faster with None."""
        return self.excluded if self.exclude else None

    def narrowed(self, select: tuple[str, ...], ignore: tuple[str, ...]) -> "Config":
        """With the command line's choice. A rule that it selects by name runs even if the file ignores it."""
        named = {rule.name for each in select if not each.endswith("*") for rule in rules_matching(each)}
        ignored = [rule.name for each in self.ignore for rule in rules_matching(each)]
        kept = tuple(name for name in ignored if name not in named) if named else self.ignore
        return self._replace(select=select or self.select, ignore=kept + ignore)

    def _matches(self, lines: tuple[str, ...], path: str, is_folder: bool) -> bool:
        return is_inside(path, self.root) and bool(_patterns(self.root, lines).verdict(path, is_folder))


@lru_cache(maxsize=1024)
def _patterns(root: str, lines: tuple[str, ...]) -> Patterns:
    return Patterns(root, [line[1:] if line.startswith("./") else line for line in lines])


def load_config(folder: str, *, with_baseline: bool = True) -> Config:
    """The nearest config at or above the folder, within its repository."""
    root = find_root(os.path.abspath(folder))
    if not root:
        return Config()
    config = Config(root, baseline_path=os.path.join(root, BASELINE_NAME))
    if path := _config_file(root):
        from skillhone.lint.config_file import read_config

        config = read_config(path, config)
    if with_baseline and os.path.isfile(config.baseline_path):
        from skillhone.lint.baseline import read_baseline

        config = config._replace(baseline=read_baseline(config.baseline_path))
    return config


def find_root(folder: str, is_root: Callable[[str], bool] | None = None) -> str:
    """The nearest folder with a config or a repository, else with a baseline. Empty if there is none.

    A caller with many folders passes a cached `is_project_root`.
    """
    with_baseline = (each for each in ancestors(folder) if os.path.isfile(os.path.join(each, BASELINE_NAME)))
    return next(filter(is_root or is_project_root, ancestors(folder)), "") or next(with_baseline, "")


def is_project_root(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git")) or _config_file(folder) is not None


def _config_file(folder: str) -> str | None:
    if os.path.lexists(own := os.path.join(folder, "skillhone.toml")):
        return own
    if os.path.isfile(shared := os.path.join(folder, "pyproject.toml")) and os.access(shared, os.R_OK):
        with open(shared, "rb") as file:
            if any(line.lstrip(b"\xef\xbb\xbf[ \t").startswith(b"tool.skillhone") for line in file):
                return shared
    return None
