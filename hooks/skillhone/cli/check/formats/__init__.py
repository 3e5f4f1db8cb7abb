"""The output formats of `check`. Each module has `render(report) -> str`."""

import os
from collections import Counter
from functools import cached_property
from typing import Any

from skillhone.base.paths import relative
from skillhone.claude.disk.unused import Unused
from skillhone.claude.disk.workspace import Workspace
from skillhone.lint.findings import Finding, Fix
from skillhone.lint.registry import Rule

FORMATS = ("text", "json", "markdown", "junit", "github", "sarif")


class CheckReport:
    def __init__(self, workspace: Workspace, kinds: list[str], findings: list[Finding]) -> None:
        self.workspace = workspace
        self.kinds = kinds  # Of each file that was checked.
        self.findings = findings
        self.skipped = workspace.skipped
        self.unused: Counter[Unused] = Counter()  # How many files were left alone in each folder.
        self.severities = Counter(finding.severity for finding in findings)
        self.policies: dict[str, Rule] = {}  # The house rules, by name.
        self.show_infos = False
        self.show_repeats = False
        self.show_statistics = False
        self.failing = {"error"}  # The severities that fail the run.
        self.fixed = 0
        self.failure = ""  # Why the run fails, apart from its findings.
        # Further results: the keys for JSON, and the same as sentences.
        self.summary: dict[str, Any] = {}
        self.notes: list[str] = []
        self.judged: dict[Finding, Fix] = {}  # So far. Ask `fix_of`.
        self._cwd = os.getcwd()

    @property
    def shown(self) -> list[Finding]:
        """What the formats for people list."""
        return [finding for finding in self.findings if self.show_infos or finding.severity != "info"]

    @property
    def statistics(self) -> list[tuple[tuple[str, str], int]]:
        """How many findings each rule has at each severity, the commonest first."""
        counts = Counter((finding.rule, finding.severity) for finding in self.findings)
        return sorted(counts.items(), key=lambda item: (-item[1], item[0]))

    def fix_of(self, finding: Finding) -> Fix:
        """As judged. That is slow, so it is done for a file only when one of its fixes is asked for."""
        from skillhone.lint.fixes import judged

        if finding not in self.judged:
            self.judged |= judged(self.workspace, self._fixable[finding.path])
        return self.judged[finding]

    @cached_property
    def _fixable(self) -> dict[str, list[Finding]]:
        by_path: dict[str, list[Finding]] = {}
        for finding in self.findings:
            if finding.fix:
                by_path.setdefault(finding.path, []).append(finding)
        return by_path

    def path(self, path: str) -> str:
        return relative(path, self._cwd)
