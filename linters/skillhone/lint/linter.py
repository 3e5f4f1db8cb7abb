"""Runs the rules. The command line, the git hooks and the editor all come through here."""

from collections.abc import Iterable

from skillhone.claude.components import KINDS, Component, File
from skillhone.claude.errors import SkillhoneError
from skillhone.claude.scopes import Scope
from skillhone.claude.workspace import Workspace
from skillhone.lint.config import Config
from skillhone.lint.findings import Finding, Problem
from skillhone.lint.positions import locate
from skillhone.lint.registry import Rule, all_rules

Reported = list[tuple[Rule, Problem]]


class RuleCrash(SkillhoneError):
    def __init__(self, rule: Rule, path: str, error: Exception) -> None:
        super().__init__(
            f"the rule {rule.name} crashed on {path}: {error!r}\n"
            f"This is a fault in skillhone. `--ignore {rule.name}` gets past it."
        )


class Linter:
    def __init__(self, workspace: Workspace, config: Config) -> None:
        self.workspace = workspace
        self.config = config
        rules = [rule for rule in all_rules().values() if config.may_run(rule)]
        self._rules = {
            (kind, broken): [rule for rule in rules if kind in rule.on and rule.broken == broken]
            for kind in (*KINDS, "scope")
            for broken in (False, True)
        }
        self._scope_problems: dict[Scope, dict[str, Reported]] = {}

    def check(self, files: Iterable[File] | None = None) -> list[Finding]:
        """The findings in these files, or in the whole workspace."""
        chosen = self.workspace.all_files if files is None else files
        return [finding for file in chosen for finding in self.check_file(file)]

    def check_file(self, file: File) -> list[Finding]:
        """The findings in one file, in order, with those that its neighbours cause."""
        fields = file.fields
        reported = [*self._in_scope(file.scope).get(file.path, ())]
        for rule in self._rules[file.kind, file.document.fault is not None]:
            if not rule.keys or not rule.keys.isdisjoint(fields):
                self._run(rule, file, file.path, reported)
        findings = [found for rule, problem in reported if (found := self._finding(rule, problem, file))]
        return sorted(findings, key=lambda finding: finding.order)

    def flagged_in(self, scope: Scope) -> list[File]:
        """The files in which the rules that look at a whole scope found something."""
        return list(filter(None, map(self.workspace.file, self._in_scope(scope))))

    def edit(self, path: str, text: str | None) -> set[str] | None:
        """Lay unsaved text over a file, or lift it with None.

        Returns the paths whose findings may have changed, or None if that could be any file.
        """
        file = self.workspace.file(path)
        before = self._in_scope(file.scope) if file else {}
        if self.workspace.edit(path, text) or not isinstance(file, Component):
            self._scope_problems.clear()
            return None
        del self._scope_problems[file.scope]
        after = self._in_scope(file.scope)
        return {path} | {other for other in {*before, *after} if before.get(other) != after.get(other)}

    def reload(self, changed: Iterable[str] = ()) -> None:
        """Start over after these files or folders were changed, created or deleted on disk."""
        self.workspace.reload(changed)
        self._scope_problems.clear()

    def _in_scope(self, scope: Scope) -> dict[str, Reported]:
        if scope not in self._scope_problems:
            reported: Reported = []
            for rule in self._rules["scope", False]:
                self._run(rule, scope, scope.root, reported)
            by_path = self._scope_problems[scope] = {}
            for rule, problem in reported:
                assert problem.file, f"{rule.name} must name a file"
                by_path.setdefault(problem.file.path, []).append((rule, problem))
        return self._scope_problems[scope]

    def _run(self, rule: Rule, subject: File | Scope, path: str, reported: Reported) -> None:
        try:
            for problem in rule.check(subject, self.config):
                reported.append((rule, problem))
        except Exception as error:
            raise RuleCrash(rule, path, error) from error

    def _finding(self, rule: Rule, problem: Problem, file: File) -> Finding | None:
        severity = self.config.severity_of(rule, file.path, problem.severity or rule.severity)
        if severity is None:
            return None
        related = tuple((locate(other.file.document, other.at), other.message) for other in problem.related)
        return Finding(
            locate(file.document, problem.at), rule.name, severity, problem.message, problem.fix, related
        )
