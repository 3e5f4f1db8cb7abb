"""A progress bar on stderr."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from skillhone.base.escape import for_terminal
from skillhone.base.wording import excerpt
from skillhone.jobs.progress import Progress

_SECONDS_BETWEEN_LOG_LINES = 10


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar on a terminal; elsewhere a line now and then, so that a CI log shows life."""
    if not sys.stderr.isatty():
        yield _log_lines(title)
        return

    from rich import console, progress

    with progress.Progress(
        progress.TextColumn(title),
        progress.BarColumn(),
        progress.TaskProgressColumn("{task.completed}/{task.total}"),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, message: bar.update(
            task, completed=done, total=total or None, description=for_terminal(excerpt(message, 60))
        )


def _log_lines(title: str) -> Progress:
    last = time.monotonic()

    def report(done: int, total: int, message: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LOG_LINES:
            last = time.monotonic()
            print(f"{title}: {done}/{total or '?'} {for_terminal(message)}", file=sys.stderr)

    return report
