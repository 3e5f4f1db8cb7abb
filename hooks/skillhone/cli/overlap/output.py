"""Writes an overlap report to its file."""

import sys

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.base.output import write_report
from skillhone.jobs.output import path_for_free_report
from skillhone.overlap.report import OverlapReport

# How a report or a page says that a model judged it. No skill's text can look like these: it is escaped.
# Two patterns, since a search for either of two starts is ten times slower.
_JUDGED = (rb'"pairs_judged":\s*[1-9]', rb'<p class="faint">\s*[1-9][\d,]* pairs? judged by')


def write(path: str, report: OverlapReport, content: str) -> None:
    """A report without a verdict goes beside one that was paid for."""
    try:
        is_free = report.offline or (report.not_judged and not report.pairs_judged)
        if is_free and (beside := path_for_free_report(path, *_JUDGED)) != path:
            print(for_terminal(f"Kept {path}, which a model judged."), file=sys.stderr)
            path = beside
        write_report(path, f"{content}\n")
    except OSError as error:
        raise SkillhoneError(f"cannot write {path}: {error.strerror}. Say where with --output.") from error
    print(for_terminal(f"Wrote {path}"), file=sys.stderr)
