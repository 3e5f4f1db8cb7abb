"""What the commands' formats share: `--output`, and tables that fit a comment."""

from collections.abc import Callable, Sequence
from itertools import accumulate

from skillhone.base.escape import COMMENT_BYTES
from skillhone.base.output import write_report
from skillhone.base.wording import count
from skillhone.cli.style import plain


def print_result(render: Callable[[str], str], format: str, path: str | None) -> None:
    """`render` takes the name of a format. With a path, the format goes there and stdout gets text."""
    if path:
        write_report(path, plain(render(format)) + "\n")
    print(render("text" if path else format))


def comment_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    """A Markdown table that is cut to fit a pull request's comment."""
    from skillhone.jobs.layout import markdown_table

    return cut_to_comment(markdown_table([header, *rows]))


def cut_to_comment(table: list[str]) -> list[str]:
    sizes = accumulate(len(line.encode()) + 1 for line in table)
    if left := sum(size > COMMENT_BYTES for size in sizes):
        return [*table[:-left], "", f"{count(left, 'more row')} would not fit. `--format json` has them all."]
    return table
