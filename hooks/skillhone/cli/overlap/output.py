"""Writes an overlap report to its file."""

import os
import re
import sys
from pathlib import Path

from skillhone.base.errors import SkillhoneError
from skillhone.base.escape import for_terminal
from skillhone.base.output import write_report
from skillhone.overlap.report import Report

# How a report or a page says that a model judged it. No skill's text can look like these: it is escaped.
_JUDGED = rb'"pairs_judged":\s*[1-9]|<p class="faint">\s*[1-9][\d,]* pairs? judged by'


def write(path: str, report: Report, content: str) -> None:
    """A report without a verdict goes beside one that was paid for."""
    try:
        if (report.offline or (report.not_judged and not report.pairs_judged)) and _was_paid_for(path):
            print(for_terminal(f"Kept {path}, which a model judged."), file=sys.stderr)
            stem, extension = os.path.splitext(path)
            path = f"{stem}.unjudged{extension}"
        write_report(path, f"{content}\n")
    except OSError as error:
        raise SkillhoneError(f"cannot write {path}: {error.strerror}. Say where with --output.") from error
    print(for_terminal(f"Wrote {path}"), file=sys.stderr)


def _was_paid_for(path: str) -> bool:
    return os.path.isfile(path) and bool(re.search(_JUDGED, Path(path).read_bytes()))
