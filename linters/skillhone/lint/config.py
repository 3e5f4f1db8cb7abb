"""skillhone.toml, or `[tool.skillhone]` in pyproject.toml."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from skillhone.claude.errors import SkillhoneError
from skillhone.claude.files import ancestors
from skillhone.claude.known.prices import Price
from skillhone.lint.findings import Severity
from skillhone.lint.registry import Rule, rules_matching


class Config(NamedTuple):
    root: str = ""  # The folder of the file, which its paths are relative to.
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    extra_tools: tuple[str, ...] = ()
    portable: bool = False
    listing_budget: int | None = None
    coverage_threshold: float | None = None
    intended_overlaps: tuple[tuple[str, str], ...] = ()
    prices: Mapping[str, Price] = {}

    def may_run(self, rule: Rule) -> bool:
        """Whether the rule is on for any file."""
        selected = not self.select or any(rule in rules_matching(each) for each in self.select)
        return selected and not any(rule in rules_matching(each) for each in self.ignore)

    def severity_of(self, rule: Rule, path: str, usual: Severity) -> Severity | None:
        """None when the rule is off for this file."""
        return usual

    def excluded(self, path: str, is_folder: bool) -> bool:
        return False


def load_config(folder: str) -> Config:
    """The nearest config at or above the folder."""
    for parent in ancestors(os.path.abspath(folder)):
        path = os.path.join(parent, "skillhone.toml")
        if os.path.isfile(path):
            import tomllib

            try:
                with open(path, encoding="utf-8-sig") as file:
                    table = tomllib.loads(file.read())
                return Config(parent, **{key.replace("-", "_"): value for key, value in table.items()})
            except (ValueError, TypeError) as error:
                raise SkillhoneError(f"{path}: {error}") from error
    return Config()
