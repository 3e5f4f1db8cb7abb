"""Runs the rules. The command line, the git hooks and the editor all come through here."""

from collections.abc import Collection, Iterable

from skillhone.base.errors import SkillhoneError
from skillhone.claude.disk.components import Component, File
from skillhone.claude.disk.scopes import Scope
from skillhone.claude.disk.workspace import Workspace
from skillhone.claude.setup.outline import outline, reach
from skillhone.lint.config import Config
from skillhone.lint.findings import Finding, Fix, Problem
from skillhone.lint.positions import locate
from skillhone.lint.registry import TOPICS, Rule, rules_about
from skillhone.syntax.conflicts import conflicts

Reported = list[tuple[Rule, Problem]]

# For one rule in one file. Each finding may cost a pass over the file.
MAX_PROBLEMS = 200


class RuleCrash(SkillhoneError):
    """A bug in skillhone, and no problem in the file."""


class Linter:
    def __init__(self, workspace: Workspace, config: Config) -> None:
        self.workspace = workspace
        self.config = config
        self._rules: dict[tuple[str, bool, frozenset[str]], list[Rule]] = {}
        self._scope_problems: dict[Scope, dict[str, Reported]] = {}
        self.baselined: dict[str, int] = {}  # How many findings the baseline hid, by path.
        self._baseline = None
        if config.baseline:
            from skillhone.lint.baseline import Filter

            self._baseline = Filter(config.baseline, workspace)

    def check(self, files: Iterable[File] | None = None) -> list[Finding]:
        """The findings in these files, or in the whole workspace."""
        chosen = self.workspace.all_files if files is None else files
        return once_in_each_script(finding for file in chosen for finding in self.check_file(file))

    def check_script(self, path: str) -> list[Finding]:
        """The findings in a script that some hook around it runs, or in a page that a skill bundles."""
        from skillhone.claude.setup.indirect import leading_to

        return [finding for finding in self.check(leading_to(self.workspace, path)) if finding.path == path]

    def check_file(self, file: File) -> list[Finding]:
        """The findings in one file, in order, and in the scripts that its hooks run.

        Those that a comment silences or the baseline holds are left out.
        """
        rules = self._rules_for(file.kind, file.document.fault is not None, _keys_of(file))
        reported = [*self._in_scope(file.scope).get(file.path, ()), *self._run(rules, file, file.path)]
        findings = self._findings(reported, file)
        if file.document.has("skillhone:") and file.document.syntax != "json":
            findings = self._after_comments(findings, file)
        if conflicts(file.document):
            # Nobody knows yet what the file will say, so nothing else is worth mending.
            unresolved = self._findings(self._run(self._rules_for("conflict"), file, file.path), file)
            findings = unresolved or [finding._replace(fix=None) for finding in findings]
        if self.config.select:  # Others have run as well, for the sake of the comments.
            findings = [found for found in findings if self.config.may_run(self.config.rule(found.rule))]
        if self._baseline:
            new = _kept(
                findings, self._baseline.new_findings(file, [finding.on_hook for finding in findings])
            )
            self.baselined[file.path] = len(findings) - len(new)
            findings = new
        return findings

    def flagged_in(self, scope: Scope) -> list[File]:
        """The files in which the rules that look at a whole scope found something."""
        return list(filter(None, map(self.workspace.file, self._in_scope(scope))))

    def edit(self, path: str, text: str | None) -> set[str] | None:
        """Lay unsaved text over a file, or lift it with None.

        Returns the paths whose findings may have changed, or None if that could be any file.
        """
        file = self.workspace.file(path)
        flagged, before = self._in_scope(file.scope) if file else {}, outline(file)
        had_hooks = bool(file and "hooks" in file.fields)
        self.workspace.edit(path, text)
        is_same_component = isinstance(file, Component) and self.workspace.file(path) is file
        reached = reach(self.workspace, path, before) if is_same_component else None
        # A hook's findings may stand in its scripts, which `reach` does not cover.
        if not file or reached is None or had_hooks or "hooks" in file.fields:
            self._forget()
            return None
        if outline(file) == before and path not in flagged:
            return {path}
        del self._scope_problems[file.scope]
        now = self._in_scope(file.scope)
        return {path, *reached} | {
            other for other in {*flagged, *now} if flagged.get(other) != now.get(other)
        }

    def reload(self, changed: Iterable[str] = ()) -> None:
        """Start over after these files or folders were changed, created or deleted on disk."""
        self.workspace.reload(changed)
        self._forget()

    def _rules_for(self, kind: str, broken: bool = False, keys: Collection[str] = ()) -> list[Rule]:
        topics = TOPICS.intersection(keys)
        if (kind, broken, topics) not in self._rules:
            known = (*rules_about(topics | {kind}), *self.config.policies)
            fitting = (rule for rule in known if kind in rule.on and rule.broken == broken)
            self._rules[kind, broken, topics] = list(filter(self.config.must_run, fitting))
        rules = self._rules[kind, broken, topics]
        return [rule for rule in rules if not rule.keys or not rule.keys.isdisjoint(keys)]

    def _forget(self) -> None:
        self._scope_problems.clear()
        if self._baseline:
            self._baseline.forget()

    def _after_comments(self, findings: list[Finding], file: File) -> list[Finding]:
        from skillhone.lint.suppressions import Suppressions

        suppressions = Suppressions(file.document, [finding.on_hook for finding in findings])
        reported = self._run(self._rules_for("suppressions"), suppressions, file.path)
        kept = _kept(findings, suppressions.kept)
        return sorted([*kept, *self._findings(reported, file)], key=lambda finding: finding.order)

    def _in_scope(self, scope: Scope) -> dict[str, Reported]:
        if scope not in self._scope_problems:
            reported = self._run(self._rules_for("scope"), scope, scope.root)
            by_path = self._scope_problems[scope] = {}
            for rule, problem in reported:
                assert problem.file, f"{rule.name} must name a file"
                by_path.setdefault(problem.file.path, []).append((rule, problem))
        return self._scope_problems[scope]

    def _run(self, rules: list[Rule], subject: object, path: str) -> Reported:
        reported, config = [], self.config
        for rule in rules:
            try:
                for problem in rule.check(subject, config):
                    reported.append((rule, problem))
                    if _is_full(reported) and not problem.file:
                        more = f" This rule stops after {MAX_PROBLEMS} findings in a file."
                        reported[-1] = (rule, problem._replace(message=problem.message + more))
                        break
            except Exception as error:
                raise RuleCrash(
                    f"the rule {rule.name} crashed on {path}: {error!r}\n"
                    f"This is a fault in skillhone. `--ignore {rule.name}` gets past it."
                ) from error
        return reported

    def _findings(self, reported: Reported, file: File) -> list[Finding]:
        findings = [found for rule, problem in reported if (found := self._finding(rule, problem, file))]
        return sorted(findings, key=lambda finding: finding.order)

    def _finding(self, rule: Rule, problem: Problem, file: File) -> Finding | None:
        severity = self.config.severity_of(rule, file.path, problem.severity or rule.severity)
        if severity is None:
            return None
        related = tuple((locate(other.file.document, other.at), other.message) for other in problem.related)
        fix = problem.fix if problem.fix and _has_effect(problem.fix, file.document.text) else None
        location = locate(file.document, problem.at)
        is_loose = file.scope.kind == "loose" and isinstance(file, Component)
        if not problem.in_script:
            return Finding(
                location, rule.name, severity, problem.message, fix, related, None, problem.cause, is_loose
            )
        path, span, label = problem.in_script
        severity = self.config.severity_of(rule, path, severity)
        if severity is None or self.config.excluded(path, False):
            return None
        place, link = locate(self.workspace.files.document(path), span), (location, label)
        return Finding(
            place, rule.name, severity, problem.message, None, (link,), location, problem.cause, is_loose
        )


def once_in_each_script(findings: Iterable[Finding]) -> list[Finding]:
    """Several hooks may run one script."""
    first: dict[object, Finding] = {}
    for number, finding in enumerate(findings):
        key = (finding.location, finding.rule) if finding.hook else number
        kept = first.setdefault(key, finding)
        if kept is not finding:
            first[key] = kept._replace(related=tuple(dict.fromkeys(kept.related + finding.related)))
    return list(first.values())


def _keys_of(file: File) -> Collection[str]:
    entries = file.fields.get("plugins") if file.kind == "marketplace" else None
    if not isinstance(entries, list):
        return file.fields
    return {*file.fields, *(key for entry in entries if isinstance(entry, dict) for key in entry)}


def _kept(findings: list[Finding], on_hooks: list[Finding]) -> list[Finding]:
    """Those that a filter let through, which saw each of them on its hook."""
    kept = set(on_hooks)
    return [finding for finding in findings if finding.on_hook in kept]


def _is_full(reported: Reported) -> bool:
    return len(reported) >= MAX_PROBLEMS and reported[-MAX_PROBLEMS][0] is reported[-1][0]


def _has_effect(fix: Fix, text: str) -> bool:
    """On odd input a rule may mean to write just what stands there, which would be fixed for ever."""
    return not fix.edits or any(text[start:end] != new for (start, end), new in fix.edits)
