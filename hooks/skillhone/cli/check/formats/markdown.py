"""One table, for a pull request's comment or a job's summary."""

from skillhone.base.escape import for_markdown
from skillhone.cli.check.formats import CheckReport
from skillhone.cli.check.formats.order import costliest_first, fold
from skillhone.cli.check.formats.text import summary
from skillhone.cli.style import plain
from skillhone.jobs.layout import as_comment, markdown_table


def render(report: CheckReport) -> str:
    sentences = filter(None, [report.failure, *summary(report)])
    paragraphs = [[for_markdown(plain(sentence))] for sentence in sentences]
    # So that one rule does not fill the comment, its repeats come last.
    first, repeats = fold(costliest_first(report.workspace, report.shown))
    rows = [
        [found.severity, f"{report.path(found.path)}:{found.location.line}", found.rule, found.message]
        for found in first + repeats
    ]
    table = markdown_table([["Severity", "Place", "Rule", "Message"], *rows]) if rows else []
    return as_comment(["## skillhone check"], *paragraphs, table)
