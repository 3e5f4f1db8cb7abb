"""`check --write-baseline` and `check --prune-baseline`."""

import os

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.base.paths import is_inside, relative
from skillhone.base.wording import count
from skillhone.claude.disk.workspace import Workspace
from skillhone.cli.project import refuse_unread_exclusions
from skillhone.lint.baseline import Filter, write_baseline
from skillhone.lint.config import BASELINE_NAME, Config
from skillhone.lint.linter import Linter


def record(folder: str, config: Config, *, prune: bool) -> None:
    """Accept every error and warning in the project or, to prune, only those that are accepted already."""
    path = config.baseline_path or os.path.join(folder, BASELINE_NAME)
    name = relative(path, os.getcwd())
    if folder != (config.root or folder) or not os.path.isdir(folder):
        top = relative(config.root or os.path.dirname(folder), os.getcwd())
        raise SkillhoneError(
            f"a baseline covers the whole project. Give its folder, `{top}`, as the only path."
        )
    if not is_inside(os.path.realpath(path), os.path.realpath(folder)) or not path.endswith(".json"):
        raise SkillhoneError(f"the baseline must be a .json file inside the project, and {name} is not")
    if prune and not config.baseline:
        raise SkillhoneError(f"there is no {name} to prune. --write-baseline creates it.")
    workspace = Workspace(folder, excluded=config.exclusion)
    linter = Linter(workspace, config._replace(baseline=None))
    found = {file: linter.check_file(file) for file in workspace.all_files}
    refuse_unread_exclusions(workspace)
    if prune and config.baseline:
        old = Filter(config.baseline, workspace)
        found = {file: [*set(every) - set(old.new_findings(file, every))] for file, every in found.items()}
    recorded = write_baseline(path, workspace, [finding for own in found.values() for finding in own])
    what = count(recorded, "finding")
    print(for_terminal(f"Recorded {what} in {name}. Commit it; `check` now reports only others."))
