"""The settings in skillhone.toml, or in `[tool.skillhone]` of pyproject.toml, and where they are found."""

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import ancestors, is_inside, relative
from skillhone.claude.disk.files import MAX_BYTES
from skillhone.claude.disk.tree import Tree
from skillhone.claude.disk.walk import Exclusion, Patterns
from skillhone.lint.findings import Severity
from skillhone.lint.registry import Rule, all_rules, rules_matching

if TYPE_CHECKING:
    from skillhone.claude.known.prices import Price
    from skillhone.lint.baseline import Baseline

BASELINE_NAME = "skillhone-baseline.json"
_MAX_CONFIG_BYTES, _MAX_BASELINE_BYTES = 1_000_000, 100_000_000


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
            for each in select
            if not each.endswith("*")
            for rule in rules_matching(each, self.policies)
        }
        ignored = [rule.name for each in self.ignore for rule in rules_matching(each, self.policies)]
        kept = tuple(name for name in ignored if name not in named) if named else self.ignore
        return self._replace(select=select or self.select, ignore=kept + ignore)

    def matches(self, lines: tuple[str, ...], path: str, is_folder: bool = False) -> bool:
        return is_inside(path, self.root) and bool(_patterns(self.root, lines).verdict(path, is_folder))


@lru_cache(maxsize=1024)
def _patterns(root: str, lines: tuple[str, ...]) -> Patterns:
    return Patterns(root, [line[1:] if line.startswith("./") else line for line in lines])


class BrokenBaseline(SkillhoneError):
    def __init__(self, message: str, config: Config) -> None:
        super().__init__(message)
        self.config = config  # All the rest, which is sound.


def load_config(folder: str, *, with_baseline: bool = True, tree: Tree | None = None) -> Config:
    """The nearest config at or above the folder, within its repository.

    The config and the baseline are taken as they are in `tree`, if that holds them.
    """
    root = find_root(os.path.abspath(folder))
    if not root:
        return Config()
    usual_baseline = os.path.join(root, BASELINE_NAME)
    config = Config(root, baseline_path=usual_baseline)
    if path := _config_file(root):
        from skillhone.lint.config_file import parse_config

        config = parse_config(path, _read(path, _MAX_CONFIG_BYTES, tree), config)
    if not with_baseline:
        return config
    path = config.baseline_path
    if os.path.isfile(path) or (tree and tree.kind(path)):
        from skillhone.lint.baseline import parse_baseline

        try:
            return config._replace(baseline=parse_baseline(path, _read(path, _MAX_BASELINE_BYTES, tree)))
        except SkillhoneError as error:
            raise BrokenBaseline(str(error), config) from error
    if path != usual_baseline:
        name = relative(path, root)
        return config._replace(notice=f"The baseline {name} does not exist. --write-baseline creates it.")
    return config


def find_root(folder: str, is_root: Callable[[str], bool] | None = None) -> str:
    """The nearest folder with a config or a repository, else with a baseline. Empty if there is none.

    A caller with many folders passes a cached `is_project_root`.
    """
    with_baseline = (top for top in ancestors(folder) if os.path.isfile(os.path.join(top, BASELINE_NAME)))
    return next(filter(is_root or is_project_root, ancestors(folder)), "") or next(with_baseline, "")


def is_project_root(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git")) or _config_file(folder) is not None


def _config_file(folder: str) -> str | None:
    if os.path.lexists(own := os.path.join(folder, "skillhone.toml")):
        return own
    shared = os.path.join(folder, "pyproject.toml")
    if os.path.isfile(shared) and b"skillhone" in (content := _read(shared, MAX_BYTES)):
        from skillhone.lint.config_file import own_table

        return None if own_table(shared, content) is None else shared
    return None


def _read(path: str, limit: int, tree: Tree | None = None) -> bytes:
    try:
        return (tree if tree and tree.kind(path) else Tree()).read(path, limit)
    except OSError as error:
        reason = f"it cannot be read ({error.strerror})"
        raise SkillhoneError(
            f"{relative(path, os.getcwd())}: {reason}, and may hold settings for this run."
        ) from error
