"""The results of suites as JUnit XML, which is red exactly when the exit status is."""

from collections.abc import Iterator

from skillhone.cli.junit import Test, junit
from skillhone.suites.report import Row, SuiteReport
from skillhone.suites.table import describe, describe_lost


def as_junit(reports: list[SuiteReport]) -> str:
    return junit("skillhone suite", (test for report in reports for test in _tests(report)))


def _tests(report: SuiteReport) -> Iterator[Test]:
    for row in report.rows:
        yield Test(report.plugin, row.case, None, *_problem(row, report.threshold))
    if report.partial or not report.rows:
        yield Test(report.plugin, "the whole suite", None, "error", "Some runs are missing.")


def _problem(row: Row, threshold: float) -> tuple[str, str]:
    if row.lost:
        kind = "failure" if all(lost.cause.suite_at_fault for lost in row.lost) else "error"
        return kind, "; ".join(describe_lost(row))
    if row.is_below(threshold):
        graders = (describe(grader)[0] for grader in row.failed_graders)
        return "failure", "; ".join([f"{row.score:.2f} is below {threshold:g}", *graders])
    return "", ""
