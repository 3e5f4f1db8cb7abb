"""Workflow commands, which GitHub Actions shows as annotations on the changed lines."""

import os
from collections import Counter

from skillhone.base.escape import workflow_command
from skillhone.base.paths import is_inside, relative
from skillhone.cli.check.formats import CheckReport
from skillhone.cli.check.formats.order import costliest_first, fold
from skillhone.cli.check.formats.text import summary
from skillhone.lint.findings import Finding

_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}
_ANNOTATED = 10  # For each step.


def render(report: CheckReport) -> str:
    lines = [workflow_command("error", report.failure, title="skillhone")] if report.failure else []
    # So that one rule does not use up the annotations, its repeats come last.
    first, repeats = fold(costliest_first(report.workspace, report.shown))
    lines += map(_annotation, first + repeats)
    if any(number > _ANNOTATED for number in Counter(found.severity for found in report.shown).values()):
        lines.append(f"GitHub annotates only the first {_ANNOTATED} of each severity. This log has them all.")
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
