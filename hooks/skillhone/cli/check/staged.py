"""`check --staged`: judges the commit that is being made, whatever the working folder holds."""

import os
from typing import TYPE_CHECKING

from skillhone.base import git
from skillhone.base.errors import SkillhoneError
from skillhone.base.paths import relative
from skillhone.claude.disk import git_tree
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.indirect import kind_of
from skillhone.cli.check.formats import CheckReport
from skillhone.cli.check.framework import Framework
from skillhone.cli.check.parallel import Checked, check_paths, with_scripts
from skillhone.lint import changes
from skillhone.lint.config import Config
from skillhone.lint.linter import Linter, once_in_each_script

if TYPE_CHECKING:
    from skillhone.lint.fixes import Fixed


class Commit:
    def __init__(self, named: list[str]) -> None:
        self.top = top = git.top_folder()
        self.framework = Framework() if os.environ.get("PRE_COMMIT") else None
        old, new = self.framework.refs if self.framework else (None, None)
        if old and new:
            self.tree = git_tree.between(top, git.branch_point(old, top, new), git.find_commit(new, top))
        else:
            self.tree = git_tree.index(top)
        for path in named:
            if not self.framework and not os.path.lexists(path) and not self.tree.kind(path):
                raise SkillhoneError(f"{relative(path, os.getcwd())}: no such file or folder")
        self.changed = set(self.tree.changes)
        self.run_bits: dict[str, bool] = {}
        # A framework names every staged file, which is not the user's wish to have each one checked.
        self.named = set() if self.framework else set(named)
        self.own = self._own_paths(named)
        if self.framework and not self.changed.issuperset(named):
            # With --all-files or --files, it means the files as they are now.
            self.tree = self.tree.with_working_files(named)

    def take_in(self, fixed: "list[Fixed]") -> None:
        """Go on as if these files were staged, so as to report what is left."""
        self.tree = self.tree.with_working_files(file.path for file in fixed)
        self.run_bits = {path: True for file in fixed for path in file.executables}

    def annotate(self, report: CheckReport) -> None:
        if report.fixed:
            report.failure = "The fixes are in the working folder only. Review them, then `git add` them."
        elif report.severities["error"]:
            report.notes.append("This is what git holds: a change, a new file or a run bit needs `git add`.")
        elif not (self.changed or self.named or self.framework):
            report.notes.append("Nothing is staged. Run `git add` first, or leave out --staged.")

    def check(self, config: Config) -> Checked:
        """All findings in the commit's own files, and the new ones in any other."""
        now = Workspace(self.top, excluded=config.exclusion, tree=self.tree)
        now.files.run_bits |= self.run_bits
        linter = Linter(now, config)
        own = now.candidates(now.without_copies(self.tree.with_aliases(self.own)))
        outcome, skipped = with_scripts(linter, check_paths(linter, own, self.named), self.own), now.skipped

        then = Workspace(self.top, excluded=config.exclusion, tree=self.tree.without_changes())
        suspects = changes.suspects(linter, then, self.tree.with_aliases(self.changed))
        others = check_paths(linter, sorted(set(now.candidates(suspects)) - set(own)), self.named)
        caused = [
            found for found in changes.new_among(others.findings, linter, then) if self._covers(found.path)
        ]
        bystanders = frozenset(found.path for found in caused)
        kinds = outcome.kinds | {path: others.kinds.get(path) or kind_of(path) for path in sorted(bystanders)}
        findings = sorted(once_in_each_script([*outcome.findings, *caused]), key=lambda found: found.order)
        return Checked(linter, outcome._replace(kinds=kinds, findings=findings), skipped, bystanders)

    def _own_paths(self, named: list[str]) -> set[str]:
        """The files whose findings all count, old or new. A submodule or a linked folder is none."""
        staged = {path: entry for path, entry in self.tree.changes.items() if entry}
        if not self.framework:
            own = set(named or staged)
        elif named or self.framework.passes_names:
            links = (path for path, entry in staged.items() if entry.mode == git_tree.LINK)
            own = {*named, *filter(self._covers, links)}  # It never names a link.
        else:
            own = set(filter(self._covers, staged))
        return {path for path in own if path in self.named or self.tree.kind(path) != "folder"}

    def _covers(self, path: str) -> bool:
        return not self.framework or self.framework.covers(path)
