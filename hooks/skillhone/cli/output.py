"""What the commands' formats share: `--output`."""

from collections.abc import Callable

from skillhone.base.output import write_report
from skillhone.cli.style import plain


def print_result(render: Callable[[str], str], format: str, path: str | None) -> None:
    """`render` takes the name of a format. With a path, the format goes there and stdout gets text."""
    if path:
        write_report(path, plain(render(format)) + "\n")
    print(render("text" if path else format))
