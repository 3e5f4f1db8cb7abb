"""JUnit XML with a test for each finding. One that does not fail the run is a skipped test."""

from skillhone.cli.check.formats import CheckReport
from skillhone.cli.junit import Test, junit

_TITLE = "skillhone check"


def render(report: CheckReport) -> str:
    # Always there, since some CI servers reject a report without tests.
    tests = [Test(_TITLE, "the run", None, "failure" if report.failure else "", report.failure)]
    for finding in report.shown:
        path, at = report.path(finding.path), finding.location
        kind = "failure" if finding.severity in report.failing else "skipped"
        message = f"{finding.severity}: {finding.message}"
        tests.append(Test(path, f"{finding.rule} at {at.line}:{at.column}", path, kind, message))
    return junit(_TITLE, tests)
