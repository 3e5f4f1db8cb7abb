"""Rows of text as a table."""

from collections.abc import Sequence

from skillhone.claude.listing import width
from skillhone.lint.escape import for_markdown, for_terminal


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines with the cells in columns."""
    cells = [[(text := for_terminal(cell), width(text)) for cell in row] for row in rows]
    widths = [max(size for _, size in column) for column in zip(*cells, strict=True)]
    return [
        "  ".join(text + " " * (room - size) for (text, size), room in zip(row, widths, strict=True)).rstrip()
        for row in cells
    ]


def markdown_table(rows: Sequence[Sequence[str]]) -> list[str]:
    header, *body = rows
    return [f"| {' | '.join(map(for_markdown, row))} |" for row in (header, ["---"] * len(header), *body)]
