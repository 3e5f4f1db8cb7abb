"""One table, for a pull request's comment or a job's summary."""

from skillhone.base.escape import for_markdown
from skillhone.cli.check.formats import CheckReport
from skillhone.cli.check.formats.order import costliest_first, fold
from skillhone.cli.check.formats.text import summary
from skillhone.cli.output import comment_table
from skillhone.cli.style import plain


def render(report: CheckReport) -> str:
    lines = ["## skillhone check"]
    for sentence in filter(None, [report.failure, *summary(report)]):
        lines += ["", for_markdown(plain(sentence))]
    # So that one rule does not fill the comment, its repeats come last.
    first, repeats = fold(costliest_first(report.workspace, report.shown))
    rows = [
        [found.severity, f"{report.path(found.path)}:{found.location.line}", found.rule, found.message]
        for found in first + repeats
    ]
    if rows:
        lines += ["", *comment_table(["Severity", "Place", "Rule", "Message"], rows)]
    return "\n".join(lines)
