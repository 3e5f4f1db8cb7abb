"""Tables, findings and amounts, as every job shows them. The first row of a table is its header."""

import math
from collections.abc import Container, Iterable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from skillhone.base.escape import COMMENT_BYTES, for_markdown, for_terminal
from skillhone.base.paths import relative
from skillhone.base.wording import count
from skillhone.claude.setup.entries import width

if TYPE_CHECKING:
    from skillhone.lint.findings import Finding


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


def bullets(lines: Iterable[str]) -> list[str]:
    return [f"- {for_markdown(line)}" for line in lines]


def as_comment(*parts: Sequence[str]) -> str:
    """The parts of a Markdown report, cut to fit a pull request's comment.

    Short parts stay whole, and the long ones share the room that is left.
    """
    room, shown = COMMENT_BYTES, list(parts)
    shortest_first = sorted(range(len(parts)), key=lambda number: sum(map(_bytes, parts[number])))
    for place, number in enumerate(shortest_first):
        kept, remark = cut(parts[number], room // (len(parts) - place))
        room -= sum(map(_bytes, kept))
        shown[number] = [*kept, "", remark] if remark else kept
    return "\n\n".join("\n".join(lines) for lines in shown if lines)


def cut(rows: Sequence[str], room: int = COMMENT_BYTES) -> tuple[Sequence[str], str]:
    """The first rows that fit in so many bytes, and a sentence about the others if there are any."""
    if left := sum(size > room for size in accumulate(map(_bytes, rows))):
        return rows[:-left], f"{count(left, 'more row')} would not fit. `--format json` has them all."
    return rows, ""


def _bytes(line: str) -> int:
    return len(line.encode()) + 1


def finding_line(finding: "Finding", folder: str) -> str:
    place = f"{relative(finding.path, folder)}:{finding.location.line}:{finding.location.column}"
    return f"{place}: {finding.severity}[{finding.rule}] {finding.message}"


def spent(amount: float, is_estimate: bool) -> str:
    return f"about {dollars(amount)}" if is_estimate else dollars(amount)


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
