"""Workflow commands, which GitHub Actions shows as annotations on the changed lines."""

import os

from skillhone.base.escape import workflow_command
from skillhone.base.paths import is_inside, relative
from skillhone.cli.check.formats import Report
from skillhone.cli.check.formats.text import summary
from skillhone.lint.findings import Finding

_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}


def render(report: Report) -> str:
    lines = [_annotation(finding) for finding in report.shown]
    if report.failure:
        lines.append(workflow_command("error", report.failure, title="skillhone"))
    # The runner obeys its older `##[command]` form anywhere in a line.
    return "\n".join([*lines, *(line.replace("##[", "## [") for line in summary(report))])


def checkout_path(path: str) -> str:
    """GitHub wants the path from the top of the checkout, whatever the step's working directory."""
    top = os.environ.get("GITHUB_WORKSPACE")
    return relative(path, top if top and is_inside(path, top) else os.getcwd())


def _annotation(finding: Finding) -> str:
    at = finding.location
    path = checkout_path(at.path)
    # Columns are allowed only within one line, and the last one is included.
    columns = (
        {"col": at.column, "endColumn": max(at.column, at.end_column - 1)} if at.line == at.end_line else {}
    )
    return workflow_command(
        _COMMANDS[finding.severity],
        f"{path}:{at.line}:{at.column}: {finding.message}",  # The log shows only the message.
        file=path,
        line=at.line,
        endLine=at.end_line,
        **columns,
        title=f"skillhone ({finding.rule})",
    )
