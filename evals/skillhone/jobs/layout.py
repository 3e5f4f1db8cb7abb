"""Tables and amounts, as every job shows them. The first row of a table is its header."""

import math
from collections.abc import Container, Iterable, Sequence

from skillhone.base.escape import for_markdown, for_terminal
from skillhone.claude.setup.entries import width


def aligned(rows: Iterable[Sequence[object]], right: Container[int] = ()) -> list[str]:
    """Lines for a terminal, with the cells in columns. `right` numbers the columns that hold figures."""
    cells = [[for_terminal(str(cell)) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]

    def padded(column: int, text: str) -> str:
        gap = " " * (widths[column] - width(text))
        return gap + text if column in right else text + gap

    return ["  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in cells]


def markdown_table(rows: Sequence[Sequence[object]]) -> list[str]:
    header, *body = map(markdown_row, rows)
    return [header, "|---" * len(rows[0]) + "|", *body]


def markdown_row(cells: Iterable[object]) -> str:
    return f"| {' | '.join(for_markdown(str(cell)) for cell in cells)} |"


def dollars(amount: float, out_of: float | None = None) -> str:
    """What was spent. The parts of one total, `out_of`, all get the same number of decimals."""
    largest = amount if out_of is None else out_of
    if largest >= 1 or not largest:
        return "<$0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"
    return f"${amount:.4f}"


def budget(amount: float) -> str:
    """An estimate or a limit, in whole cents and rounded up, unless it is under a cent."""
    if 0.0001 <= amount < 0.01:
        return dollars(amount).rstrip("0")
    return f"${math.ceil(round(amount * 100, 6)) / 100:,.2f}"
