"""Saved results, put back on the graders and cases that they are about. For an editor."""

from dataclasses import dataclass
from pathlib import Path

from skillhone.base.paths import relative
from skillhone.claude.disk.suites import Case
from skillhone.lint.findings import Location
from skillhone.lint.positions import locate
from skillhone.suites import report, saved, table
from skillhone.suites.choose import Suite
from skillhone.suites.plan import fingerprints
from skillhone.suites.report import Row
from skillhone.syntax.document import Document, KeyPath


@dataclass(frozen=True)
class Mark:
    location: Location
    message: str
    is_failure: bool  # False for runs that measured nothing, as after a rate limit.


@dataclass(frozen=True)
class LastResult:
    path: str  # The case's prompt.md, or else its case.yaml.
    row: Row
    started_at: str
    threshold: float
    stale: bool | None  # None for results that skillhone did not write.
    marks: list[Mark]


def last_results(suite: Suite) -> list[LastResult]:
    """For each case that was ever run, its newest result with a score, or else its newest."""
    history = saved.history(Path(suite.plugin.workspace.root, saved.FOLDER), suite.name)
    if not history:
        return []
    runs = [
        (results, {row.folder: row for row in report.build(suite.name, results).rows}) for results in history
    ]
    found = []
    for case, fingerprint in zip(suite.cases, fingerprints(suite.cases), strict=True):
        folder = relative(case.folder, suite.plugin.root)
        candidates = [(results, rows[folder]) for results, rows in runs if folder in rows]
        if candidates:
            results, row = min(candidates, key=lambda candidate: candidate[1].score is None)
            then = next((case.fingerprint for case in results.skillhone.cases if case.dir == folder), None)
            stale = then != fingerprint if then else None
            threshold = results.suite.threshold
            found.append(
                LastResult(case.main.path, row, results.started_at, threshold, stale, _marks(case, row))
            )
    return found


def _marks(case: Case, row: Row) -> list[Mark]:
    places: dict[str, tuple[Document, KeyPath]] = {
        grader.name: (grader.document, (*grader.keys, "name" if grader.keys else "type"))
        for grader in case.graders
    }
    marks = [
        Mark(locate(*places[grader.name]), "\n".join(table.describe(grader)), True)
        for grader in row.failed_graders
        if grader.name in places
    ]
    return marks + [Mark(locate(case.main, ()), line, False) for line in table.describe_lost(row)]
