"""The format that scripts read."""

import json
from typing import Any

from skillhone.cli.check.formats import CheckReport
from skillhone.lint.findings import SEVERITIES, Finding, Location


def render(report: CheckReport) -> str:
    summary = {
        "files": len(report.kinds),
        **{f"{severity}s": report.severities[severity] for severity in SEVERITIES},
        "fixed": report.fixed,
        "skipped": report.skipped,
        "left_alone": [
            {"path": report.path(folder), "reason": reason, "files": files}
            for (folder, reason), files in sorted(report.unused.items())
        ],
        **report.summary,
    }
    if report.show_statistics:
        summary["statistics"] = [
            {"rule": rule, "severity": severity, "count": number}
            for (rule, severity), number in report.statistics
        ]
    return json.dumps(
        {"findings": [_finding(report, found) for found in report.findings], "summary": summary}
    )


def _finding(report: CheckReport, finding: Finding) -> dict[str, Any]:
    fix = finding.fix and report.fix_of(finding)
    return {
        **_location(report, finding.location),
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "fixable": bool(fix and fix.safe),
        "fix": fix and {"title": fix.title, "safe": fix.safe},
        "related": [{**_location(report, place), "message": message} for place, message in finding.related],
    }


def _location(report: CheckReport, location: Location) -> dict[str, Any]:
    return {
        "path": report.path(location.path),
        "line": location.line,
        "column": location.column,
        "end_line": location.end_line,
        "end_column": location.end_column,
    }
