"""Finds the config and the baseline that apply in a folder."""

import os
from collections.abc import Callable

from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import ancestors, relative
from skillhone.claude.disk.files import MAX_BYTES
from skillhone.claude.disk.tree import Tree
from skillhone.lint.config import BASELINE_NAME, Config

_MAX_BASELINE_BYTES = 100_000_000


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

        config = parse_config(path, _read(path, MAX_BYTES, tree), config)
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
